"""A seeded multistart search. It finds good points, and proves nothing about the others."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.values import approximate, reportable
from kktlab.solve.numeric.certify import certified
from kktlab.solve.numeric.multistart import Estimate, Explorer
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status

__all__ = ["Estimate", "local_optima", "search"]


def local_optima(
    program: Program, deadline: Deadline, starts: int | None = None
) -> Iterator[Estimate]:
    """Yield each new stationary point that a descent reaches, until more starts find no better."""
    return (e for e in Explorer(program).landings(deadline, starts) if e.is_stationary)


def search(known: Solution, deadline: Deadline) -> Solution:
    """Look for a better feasible point than is known."""
    explorer = Explorer(known.program)
    drifted: list[Estimate] = []
    with suppress(OutOfTime):
        for estimate in explorer.landings(deadline.share(0.8)):
            if estimate.is_stationary:
                known = _offer(known, estimate, explorer, deadline)
            else:
                drifted.append(estimate)
    with suppress(OutOfTime):
        for estimate in sorted(drifted, key=lambda e: e.height)[:5]:
            known = _offer(known, estimate, explorer, deadline)
    return known


def _offer(known: Solution, estimate: Estimate, explorer: Explorer, deadline: Deadline) -> Solution:
    # A descent that stalled is only roughly feasible, so it must be clearly better.
    if not _improves(known, estimate.height, 1e-11 if estimate.is_stationary else 1e-7):
        return known
    point = certified(known.program, estimate, deadline, explorer)
    return known if point is None else with_best(known, point)


def with_best(known: Solution, point: Point) -> Solution:
    """Make a feasible point the best found, unless one is known that is as good."""
    if not _improves(known, approximate(point.height), 1e-12):
        return known
    optimum = reportable(point.objective)
    known = known if known.all_kkt_points else known.with_points([point])
    return replace(known, status=Status.BEST_FOUND, optimum=optimum, optimizers=(point,))


def _improves(known: Solution, height: float, margin: float) -> bool:
    heights = (approximate(point.height) for point in known.optimizers)
    return all(height < best - margin * abs(best) - 1e-30 for best in heights)

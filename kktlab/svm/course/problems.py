"""The problems of the course, as a book states them. Everything else is derived from this text."""

from dataclasses import dataclass
from functools import cache, cached_property

from kktlab.deadline import Deadline
from kktlab.derive.kkt import KKT
from kktlab.duality import Derivation
from kktlab.errors import DataError, LimitError
from kktlab.model.values import approximate
from kktlab.problem import Problem, parse
from kktlab.solve.exactify import exact_point
from kktlab.solve.point import Point
from kktlab.solve.solution import Solution, Status

DATA = "given x_i in R^d, y_i in {-1, 1} for i = 1..N"

HARD_MARGIN = f"""{DATA}
over w in R^d, b in R
minimize 1/2 w^T w
subject to y_i (w^T x_i + b) >= 1 for i = 1..N [lambda]"""

WITH_SLACK = """over w in R^d, b in R, xi in R^N
subject to
    y_i (w^T x_i + b) >= 1 - xi_i for i = 1..N [lambda]
    xi_i >= 0 for i = 1..N [mu]"""

# What a soft margin pays for its slack.
PENALTIES = {
    "sum": "C sum_i xi_i",
    "squared-sum": "C (sum_i xi_i)^2",
    "sum-of-squares": "C sum_i xi_i^2",
}


@dataclass(frozen=True)
class Margin:
    """One form of the maximum-margin problem, for any N and d. A hard margin has no penalty."""

    penalty: str | None

    @cached_property
    def primal(self) -> Problem:
        if self.penalty is None:
            return parse(HARD_MARGIN)
        objective = f"minimize 1/2 w^T w + {PENALTIES[self.penalty]}"
        return parse(with_slack("given C > 0", objective))

    @cached_property
    def kkt(self) -> KKT:
        return self.primal.kkt()

    @cached_property
    def dual(self) -> Problem:
        return self.primal.dual()

    @property
    def derivation(self) -> Derivation:
        assert self.dual.derivation
        return self.dual.derivation


def with_slack(given: str, objective: str) -> str:
    """Return the text of a problem in which a point may fall short of the margin by ξᵢ."""
    return f"{DATA}\n{given}\n{WITH_SLACK}".replace("subject to", f"{objective}\nsubject to")


@cache
def margin_problem(penalty: str | None = None) -> Margin:
    if penalty is not None and penalty not in PENALTIES:
        raise DataError(f"There is no penalty '{penalty}'. Choose from {', '.join(PENALTIES)}.")
    return Margin(penalty)


def exact_optimizer(solution: Solution, time_limit: float) -> Point:
    """Return a proved optimiser of a convex quadratic program, in rational numbers."""
    point = solution.optimizers[0] if solution.status is Status.OPTIMAL else None
    if point is not None and not point.is_exact:
        # The solver allows exactness only a moment before it settles for proved enclosures.
        near = list(map(approximate, point.coordinates))
        point = exact_point(point.program, near, point.binding, Deadline.after(time_limit))
    if point is None or point.prices is None:
        raise LimitError(
            f"No exact solution was proved within {time_limit:g} s. Use fewer or rounder numbers, "
            "scale them to lie near 1, or allow more time. kktlab.svm.SVC fits any data in floats."
        )
    return point

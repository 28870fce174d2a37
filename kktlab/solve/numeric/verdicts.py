"""What a search tree proves, as a solution with its argument."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import isfinite

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.document import Inline, Math, Sentence, listing, say
from kktlab.model.expr import INFINITY, Approximate, Expr, as_expr
from kktlab.model.values import Undecided, ball, compare, reportable
from kktlab.solve.decide import rational
from kktlab.solve.numeric.branching import Tree
from kktlab.solve.numeric.search import with_best
from kktlab.solve.numeric.symmetry import are_mirror_images
from kktlab.solve.phrases import joined, rounded
from kktlab.solve.point import Point
from kktlab.solve.solution import Solution, Status

_WIDEST = fmpq(1, 10**9)  # the relative width of an enclosure that may be called the optimum
_METHOD = "interval branch and bound"
_NEARLY = "is better by as much as one part in a billion"


def progress(known: Solution, tree: Tree) -> Solution:
    """Return the best point and the bound, from a search that is unfinished."""
    for incumbent in tree.incumbents.best[:1]:
        known = with_best(known, incumbent.point)
    if not isfinite(floor := tree.floor):
        return known
    direction = known.program.direction
    if known.bound is not None and ball(direction * known.bound) > floor:
        return known
    work = say("Interval branch and bound examined {}, with rigorous rounding.", _boxes(tree))
    bound = Approximate(direction * rational(floor).value, fmpq(0))
    return replace(known, bound=bound, argument=(work,))


def conclusion(known: Solution, tree: Tree, deadline: Deadline) -> Solution:
    """Return the verdict of a search in which every box is discarded or settled."""
    program, incumbents = known.program, tree.incumbents
    if not incumbents.all:
        return replace(
            known,
            status=Status.INFEASIBLE,
            optimum=program.direction * INFINITY,
            all_optimizers=True,
            all_kkt_points=True,
            reason=say("{} rules out every point", _METHOD),
            argument=tuple(_search(tree, "no point in it is feasible")),
        )
    brief = deadline.within(2)
    points, are_equal = _lowest([incumbents.made_exact(i, brief) for i in incumbents.best])
    if tree.is_exhausted and not tree.periodic:
        # One of the points is optimal, so its images are too, and every optimiser is listed.
        are_equal = are_equal or all(are_mirror_images(points[0], p) for p in points[1:])
    optimum = reportable(points[0].objective)
    if not (tree.is_exhausted and are_equal):
        optimum = _enclosure(points, None if tree.is_exhausted else tree.floor)
    if isinstance(optimum, Approximate) and not _is_narrow(optimum):
        reason = "it is too near 0 to be enclosed to 9 digits"
        return replace(progress(known, tree), reason=reason)
    known = known if known.all_kkt_points else known.with_points(points)
    is_whole = tree.is_exhausted and are_equal and not tree.periodic
    if not (tree.is_exhausted and are_equal):
        points = [replace(point, is_estimate=True) for point in points]
    exactly = "is better" if are_equal else "is better than the best of these"
    reason = exactly if tree.is_exhausted else _NEARLY
    return replace(
        known.proved_optimal(points, say("{} shows that no point {}", _METHOD, reason), is_whole),
        optimum=optimum,
        bound=optimum,
        argument=tuple(_argument(tree, optimum, len(points), are_equal)),
    )


def _is_narrow(number: Approximate) -> bool:
    return number.radius is not None and 2 * number.radius <= _WIDEST * abs(number.middle)


def _lowest(points: list[Point]) -> tuple[list[Point], bool]:
    """Drop the points that are proved higher than another, and say if the rest are proved equal."""
    heights = [ball(point.height, 512) for point in points]
    kept = [p for p, h in zip(points, heights, strict=True) if not any(h > g for g in heights)]
    with suppress(Undecided):
        return kept, all(compare(point.height, kept[0].height) == 0 for point in kept[1:])
    return kept, False


def _enclosure(points: list[Point], floor: float | None) -> Approximate:
    """Return the first point's value, with a radius that reaches every value still possible."""
    heights = [ball(point.height, 256) for point in points]
    middle = heights[0].mid().fmpq()
    radii = [abs(h.mid().fmpq() - middle) + h.rad().fmpq() for h in heights]
    radii += [] if floor is None else [middle - rational(floor).value]
    return Approximate(points[0].program.direction * middle, max(radii))


def _argument(tree: Tree, optimum: Expr, count: int, are_equal: bool) -> Iterator[Sentence]:
    goal, these = tree.region.program.goal, "this point" if count == 1 else "these points"
    if tree.is_exhausted:
        yield from _search(tree, say("no other point in it is as good as {}", these))
        yield say(
            "Next to {}, where bounds alone cannot tell, that follows from the Lagrangian's "
            "second-order expansion.",
            these,
        )
    else:
        yield from _search(tree, say("no point in it {}", _NEARLY))
        yield say("The boxes that come so close are closed and bounded, so a {} exists.", goal)
    if isinstance(optimum, Approximate) and optimum.radius is not None:
        # The margin covers the rounding of both numbers for print.
        error = as_expr(fmpq(11, 10) * (optimum.radius + abs(optimum.middle) / 10**14))
        enclosure = joined(rounded(optimum, 15), Math("±", r"\pm"), rounded(error, 2))
        yield say("The {} lies within {}.", goal, enclosure)
    if not tree.is_exhausted:
        yield say("So does the value at {}, though the exact optimiser may lie elsewhere.", these)
    elif not are_equal:
        yield say("At least one of these points attains it; their values could not be told apart.")


def _search(tree: Tree, finding: Inline) -> Iterator[Sentence]:
    if tree.periodic:
        names = listing((tree.region.program.variables[i] for i in tree.periodic), last=" and ")
        yield say("The problem repeats itself, so it is enough to search one period of {}.", names)
    yield say(
        "The search examined {}, with every rounding error bounded. It set a box aside only on "
        "proof that {}.",
        _boxes(tree),
        finding,
    )


def _boxes(tree: Tree) -> str:
    return "1 box" if tree.examined == 1 else f"{tree.examined:,} boxes"

"""From candidates to a global verdict. The argument that a student can read most easily is first.

To add an argument, write a function of this shape and add it to ARGUMENTS.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from kktlab.deadline import Deadline
from kktlab.document import Inline, say
from kktlab.model.expr import Expr, add, as_expr, terms
from kktlab.model.intervals import enclose
from kktlab.model.statement import Relation
from kktlab.model.values import (
    UNSURE,
    Undecided,
    approximate,
    ball,
    compare,
    exact,
    reportable,
    sign,
)
from kktlab.solve.classify import classify, curvature_signs, hessian
from kktlab.solve.continua import distinct_points
from kktlab.solve.decide import impossible
from kktlab.solve.examine import normals
from kktlab.solve.existence import why_attained
from kktlab.solve.point import Point
from kktlab.solve.pseudoconvexity import is_pseudoconvex
from kktlab.solve.solution import Solution, Status

Argument = Callable[[Solution, Point, Deadline], Inline | None]


def conclude(known: Solution, deadline: Deadline) -> Solution:
    """Prove the best of the known points optimal, or else report it as the best found."""
    points = [p for p in (*known.candidates, *known.optimizers) if p.is_certain]
    points.sort(key=lambda point: not point.is_exact)
    if not points:
        return known
    best, is_settled = _lowest(points)
    for argument in ARGUMENTS:
        # Only the comparison of all candidates depends on having ranked them beyond doubt.
        if is_settled or argument is not _best_of_all_candidates:
            for point in best[:4] if argument is _lagrangian_is_convex else best[:1]:
                with suppress(*UNSURE):
                    if _is_precise(point) and (reason := argument(known, point, deadline)):
                        return _optimal(known, best, reason, is_settled, deadline)
    if (
        known.optimizers
        and not known.optimizers[0].is_certain
        and _beats(known.optimizers[0], best[0])
    ):
        return known
    value = reportable(best[0].objective)
    return replace(known, status=Status.BEST_FOUND, optimum=value, optimizers=tuple(best))


def _lowest(points: Sequence[Point]) -> tuple[list[Point], bool]:
    """Return the points of least F, and whether every comparison was decided."""
    best, is_settled = [points[0]], True
    for point in points[1:]:
        if any(point.coincides_with(other) for other in best):
            continue
        try:
            order = compare(point.height, best[0].height)
        except Undecided:
            is_settled = False
            best = [point] if point.is_exact and not best[0].is_exact else best
            continue
        best = [point] if order < 0 else [*best, point] if order == 0 else best
    return best, is_settled


def _is_precise(point: Point) -> bool:
    """An optimal value that is not exact must be enclosed to nine digits."""
    return point.is_exact or ball(point.height, 128).rel_accuracy_bits() >= 32


def _beats(estimate: Point, point: Point) -> bool:
    height = approximate(point.height)
    return approximate(estimate.height) < height - 1e-7 * (1 + abs(height))


def _convex(known: Solution, point: Point, deadline: Deadline) -> Inline | None:
    program = known.program
    problem = program.objective, program.statement.constraints
    if point.prices is None or not (program.is_convex or program.convexity.is_conic(*problem)):
        return None
    strictly = "strictly " if program.is_strictly_convex else ""
    if program.direction > 0:
        return say("the problem is {}convex", strictly)
    return say("the objective is {}concave and the feasible set is convex", strictly)


def _convex_along_equalities(known: Solution, point: Point, deadline: Deadline) -> Inline | None:
    """xy is not concave, but it is along the line x + y = 1."""
    program = known.program
    if point.prices is None or not program.equalities or program.degree(program.objective) != 2:
        return None
    if any(program.degree(c.h) > 1 for c in program.constraints):
        return None
    directions = exact.kernel(normals(point, program.equalities), len(program.variables))
    if -1 in curvature_signs(hessian(point), directions):
        return None
    shape = "convex" if program.direction > 0 else "concave"
    return say("the constraints are linear, and along the equalities the objective is {}", shape)


def _best_of_all_candidates(known: Solution, point: Point, deadline: Deadline) -> Inline | None:
    if known.all_candidates and (why := why_attained(known.program, point, deadline)):
        return say(
            "{}, so a {} exists, and no other candidate does better", why, known.program.goal
        )
    return None


def _lagrangian_is_convex(known: Solution, point: Point, deadline: Deadline) -> Inline | None:
    """If x* minimises L at its own multipliers, then F(x) ≥ L(x) ≥ L(x*) = F(x*) when feasible."""
    program = known.program
    if point.prices is None:
        return None
    priced = zip(program.constraints, point.prices, strict=True)
    parts = [price * term for c, price in priced if price != 0 for term in terms(c.h)]
    objective = terms(program.objective)
    if not program.convexity.is_convex(add(*objective, *parts)):
        return None
    shape, verb = (
        ("convex", "minimises") if program.lagrangian.direction > 0 else ("concave", "maximises")
    )
    return say("at these multipliers the Lagrangian is {}, so this point {} it", shape, verb)


def _convex_after_transform(known: Solution, point: Point, deadline: Deadline) -> Inline | None:
    program = known.program
    if point.prices is None:
        return None
    sides = [(c.h, sign(price)) for c, price in zip(program.constraints, point.prices, strict=True)]
    if all(
        is_pseudoconvex(u, side, point.at, program.convexity)
        for u, side in [(program.objective, 1), *sides]
        if side
    ):
        return (
            "after a monotone change such as a logarithm, the objective and the constraints "
            "that have a nonzero multiplier make a convex problem, so this KKT point is optimal"
        )
    return None


def _reaches_evident_bound(known: Solution, point: Point, deadline: Deadline) -> Inline | None:
    program = known.program
    varying: list[Expr] = [term for term in terms(program.objective) if term.symbols]
    if not varying:
        return "the objective is constant"
    if all(enclose(term, program.box).low >= 0 and sign(point.at(term)) == 0 for term in varying):
        word = "negative" if program.direction > 0 else "positive"
        return say(
            "at a feasible point no varying term of the objective is {}, and here each is zero",
            word,
        )
    return None


def _nothing_is_better(
    known: Solution, point: Point, deadline: Deadline, share: float = 0.025
) -> Inline | None:
    program = known.program
    better = Relation(program.objective, "<", as_expr(point.height))
    if point.is_exact and impossible([*program.conditions, better], deadline.share(share)):
        return "an exact decision procedure for real inequalities (Z3) finds no better point"
    return None


def by_long_decision(known: Solution, deadline: Deadline) -> Solution:
    """Z3 is either quick or very slow, so it gets a long turn only once other ways have failed."""
    best = list(known.optimizers[:1])
    reason = _nothing_is_better(known, best[0], deadline, share=1) if best else None
    return _optimal(known, best, reason, False, deadline) if reason else known


ARGUMENTS: list[Argument] = [
    _convex,
    _convex_along_equalities,
    _reaches_evident_bound,
    _best_of_all_candidates,
    _lagrangian_is_convex,
    _convex_after_transform,
    _nothing_is_better,
]


def _optimal(
    known: Solution, best: list[Point], reason: Inline, is_settled: bool, deadline: Deadline
) -> Solution:
    """Make the claim, and find out whether there are other optimisers."""
    program = known.program
    are_all = False
    with suppress(*UNSURE):
        if known.all_candidates and is_settled:
            are_all = all(compare(s.samples[0].height, best[0].height) for s in known.continua)
        elif len(best) == 1 and _is_unique(known, best[0], deadline):
            # The KKT points of a convex problem are its optimisers.
            are_all, known = True, replace(known, all_kkt_points=program.is_convex)
        elif all(point.is_exact for point in best):
            as_good = Relation(program.objective, "<=", as_expr(best[0].height))
            start = [point.at for point in best]
            brief = deadline.within(0.5)
            best, more = distinct_points(program, [*program.conditions, as_good], start, brief)
            are_all, known = not more, known.with_points(best)
    return known.proved_optimal(best, reason, are_all)


def _is_unique(known: Solution, point: Point, deadline: Deadline) -> bool:
    """Where the optimisers form a convex set, a strict local one is the only one."""
    program = known.program
    if point.prices is None:
        return False
    if program.is_strictly_convex:
        return True
    if not classify(point, deadline.within(0)).is_strict:
        return False
    is_firm = all(sign(point.prices[k]) for k in point.binding)
    return bool(
        program.is_convex
        or (is_firm and _convex_after_transform(known, point, deadline))
        or (
            _lagrangian_is_convex(known, point, deadline) and exact.signature(hessian(point)) == {1}
        )
    )

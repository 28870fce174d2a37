"""Strategies that let a numerical search point the way, and then prove what it found."""

from itertools import islice

from kktlab.deadline import Deadline
from kktlab.model.expr import ONE, Call, Expr, Symbol
from kktlab.model.functions import FUNCTIONS
from kktlab.model.statement import Constraint, Relation
from kktlab.model.values import approximate, compare
from kktlab.solve.exactify import exact_point
from kktlab.solve.examine import examine
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution

_SECONDS_FOR_EXACT_POINT = 1.0


def one_kkt_point(known: Solution, deadline: Deadline) -> Solution:
    """In a convex problem one KKT point is enough, so only its own case need be solved."""
    if known.all_candidates or not known.program.is_convex or known.program.kinks:
        return known
    point = _kkt_point(known.program, deadline)
    return known if point is None else known.with_points([point])


def _kkt_point(program: Program, deadline: Deadline) -> Point | None:
    from kktlab.solve.numeric.certify import certified
    from kktlab.solve.numeric.search import local_optima

    for estimate in islice(local_optima(program, deadline, starts=5), 3):
        brief = deadline.share(0.7).within(_SECONDS_FOR_EXACT_POINT)
        point = exact_point(program, estimate.x, estimate.binding, brief)
        if point is None or point.prices is None:
            point = certified(program, estimate, deadline)
        if point is not None and point.prices is not None:
            return point
    return None


def without_kinks(known: Solution, deadline: Deadline) -> Solution:
    """Put a new variable t in place of each kink max(a, b), with t ≥ a and t ≥ b.

    That only relaxes the problem. So a feasible point that matches its optimum is optimal.
    """
    program = known.program
    if not program.kinks or not program.is_convex:
        return known
    smooth = epigraph(program)
    if not smooth.is_convex or (relaxed := _kkt_point(smooth, deadline)) is None:
        return known
    at = program.at(relaxed.coordinates[: len(program.variables)])
    if (
        not relaxed.is_exact
        or program.violated(at)
        or compare(at(program.objective), relaxed.height)
    ):
        return known
    point = examine(program, at)
    reason = (
        "the problem is convex, and once each kink is replaced by a variable that bounds it, "
        "this point satisfies the KKT conditions"
    )
    is_unique = program.is_strictly_convex
    return known.with_points([point]).proved_optimal([point], reason, is_unique)


def epigraph(program: Program) -> Program:
    bounds: dict[Expr, Symbol] = {}
    extra: list[Constraint] = []

    def smoothed(expr: Expr) -> Expr:
        expr = expr.map(smoothed)
        if not isinstance(expr, Call) or not (kink := FUNCTIONS[expr.name].kink):
            return expr
        if expr.symbols.isdisjoint(program.variables):
            return expr
        if expr not in bounds:
            t = bounds[expr] = Symbol(f" t{len(bounds)}")
            is_maximum = FUNCTIONS[expr.name].curvature == "convex"
            branches = kink(*expr.operands)[1:]
            extra.extend(Constraint(Relation(t, ">=" if is_maximum else "<=", b)) for b in branches)
        return bounds[expr]

    statement = program.statement.map(smoothed)
    return program.restated(
        objective=statement.objective,
        variables=(*statement.variables, *bounds.values()),
        constraints=(*statement.constraints, *extra),
    )


def least_violation(program: Program, deadline: Deadline) -> Point | None:
    """For convex constraints, minimise t ≥ −1 subject to h ≤ t; the last coordinate is t.

    If t ≤ 0 the point is feasible. If not, the multipliers combine the constraints into a
    contradiction, as in Farkas's lemma.
    """
    t = Symbol(" t")
    eased = [
        c.constraint if c.is_equality else Constraint(Relation(c.h, "<=", t))
        for c in program.constraints
    ]
    constraints = (*eased, Constraint(Relation(t, ">=", -ONE)))
    phase_one = program.restated(
        sense="min", objective=t, variables=(*program.variables, t), constraints=constraints
    )
    return _kkt_point(phase_one, deadline) if phase_one.is_convex else None


def best_by_search(known: Solution, deadline: Deadline) -> Solution:
    """Search numerically, then find the exact point behind the best estimate."""
    from kktlab.solve.numeric.search import search

    known = search(known, deadline.share(0.6))
    if not known.optimizers or known.optimizers[0].is_exact:
        return known
    best = known.optimizers[0]
    x = list(map(approximate, best.coordinates))
    point = exact_point(known.program, x, best.binding, deadline.within(_SECONDS_FOR_EXACT_POINT))
    return known if point is None else known.with_points([point])

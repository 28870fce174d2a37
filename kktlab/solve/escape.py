"""No optimum: the objective falls for ever, or towards a bound that it never meets."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.document import Inline, say
from kktlab.model.expr import INFINITY, Expr, as_expr
from kktlab.model.statement import Constraint, Relation
from kktlab.model.values import UNSURE, At, Value, approximate
from kktlab.solve import path_search, paths
from kktlab.solve.decide import EPSILON, however_small, impossible, witness
from kktlab.solve.exactify import simplest
from kktlab.solve.examine import examine, satisfies_mfcq
from kktlab.solve.existence import is_compact
from kktlab.solve.phrases import located
from kktlab.solve.pieces import at_kink
from kktlab.solve.point import Irregularity
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status, Strategy

_BY_Z3 = "An exact decision procedure for real inequalities (Z3) shows that"


def along_a_path(known: Solution, deadline: Deadline) -> Solution:
    """Look for a feasible path on which F tends to −∞, or to a bound that no point reaches."""
    program = known.program
    if is_compact(program):
        return known
    sources = [path_search.guesses(program, deadline), _rays(program, deadline)]
    # Among linear constraints a ray is quick to find, but a guess reads better in a few variables.
    is_small_and_curved = len(program.variables) <= 3 and program.degree(program.objective) > 1
    if not is_small_and_curved and all(program.degree(c.h) <= 1 for c in program.constraints):
        sources.reverse()
    tried: set[Expr] = set()
    for coordinates in chain(*sources):
        path = paths.proved(program, coordinates, deadline.within(1))
        if path is None or path.limit in tried:
            continue
        tried.add(path.limit)
        if path.limit == -INFINITY:
            return without_optimum(known, path.limit, path.told(program))
        if _is_never_reached(known, path.limit, deadline.share(0.5)):
            reason = say("No feasible point reaches it. {}", path.told(program))
            return without_optimum(known, path.limit, reason)
    return known


def _rays(program: Program, deadline: Deadline) -> Iterator[list[Expr]]:
    with suppress(*UNSURE):
        yield from path_search.rays(program, deadline.share(0.7))


def at_an_open_edge(solve: Strategy) -> Strategy:
    """With strict inequalities, the bound is often the optimum of the problem with ≤ for <."""

    def strategy(known: Solution, deadline: Deadline) -> Solution:
        program = known.program
        if not any(c.relation.is_strict for c in program.statement.constraints):
            return known
        constraints = tuple(map(_closed, program.statement.constraints))
        closed = solve(Solution(program.restated(constraints=constraints)), deadline.share(0.7))
        if closed.status is not Status.OPTIMAL or not closed.optimizers[0].is_exact:
            return known
        if inside := [p for p in closed.optimizers if not program.violated(p.at)]:
            points = [examine(program, p.at) for p in inside]
            reason = say(
                "it is optimal even if the strict inequalities may be equalities, as {}",
                closed.reason,
            )
            return known.with_points(points).proved_optimal(points, reason, closed.all_optimizers)
        bound = as_expr(closed.optimizers[0].height)
        if not (closed.all_optimizers or _is_never_reached(known, bound, deadline.share(0.5))):
            return known
        for edge in closed.optimizers:
            place = located(program.variables, edge.coordinates)
            why = say("It would be reached at {}, which a strict inequality excludes.", place)
            active = [edge.program.constraints[k].h for k in edge.binding]
            is_smooth = edge.irregularity is not Irregularity.EDGE and not any(
                at_kink(h, edge.at) for h in active
            )
            if is_smooth and satisfies_mfcq(edge):
                near = "Feasible points come arbitrarily near there, since MFCQ holds."
                return without_optimum(known, bound, say("{} {}", why, near))
        if _is_approached(program, bound, deadline):
            reason = say("{} {} feasible points come arbitrarily near it.", why, _BY_Z3)
            return without_optimum(known, bound, reason)
        return known

    return strategy


def _closed(constraint: Constraint) -> Constraint:
    relation = constraint.relation
    op = "<=" if relation.op == "<" else ">=" if relation.op == ">" else relation.op
    return replace(constraint, relation=Relation(relation.left, op, relation.right))


def by_decision(known: Solution, deadline: Deadline) -> Solution:
    """With no path to show, bracket the infimum, guess it, and have Z3 confirm the guess."""
    program = known.program
    if is_compact(program) or not (
        start := witness(program.conditions, program.variables, deadline)
    ):
        return known

    def below(level: Value) -> At | None:
        lower = Relation(program.objective, "<", as_expr(level))
        return witness([*program.conditions, lower], program.variables, deadline)

    high = simplest(approximate(start(program.objective)), 0.1) + 1
    low = -(10**6) * (1 + abs(high))
    if below(low):
        falls = Relation(program.objective * EPSILON, "<", as_expr(-1))
        if however_small([*program.conditions, falls], deadline):
            reason = say("{} the objective passes any bound at some feasible point.", _BY_Z3)
            return without_optimum(known, -INFINITY, reason)
        return known
    high += abs(high)
    while high - low > fmpq(1, 10**10):
        middle = simplest(float((low + high) / 2), float((high - low) / (4 + 4 * abs(low + high))))
        low, high = (low, middle) if below(middle) else (middle, high)
    bound = as_expr(simplest(float(low), 1e-9))
    reaching = Relation(program.objective, "<=", bound)
    if at := witness([*program.conditions, reaching], program.variables, deadline):
        return replace(
            known,
            optimizers=(examine(program, at),),
            optimum=as_expr(at(program.statement.objective)),
            status=Status.BEST_FOUND,
        )
    if _is_approached(program, bound, deadline):
        reason = say(
            "{} feasible points come arbitrarily near it, and that none reaches it.", _BY_Z3
        )
        return without_optimum(known, bound, reason)
    return replace(known, bound=as_expr(program.direction * low))


def _is_never_reached(known: Solution, bound: Expr, deadline: Deadline) -> bool:
    program = known.program
    level = approximate(bound)
    if any(
        approximate(p.height) < level - 1e-6 * abs(level) - 1e-12
        for p in (*known.candidates, *known.optimizers)
    ):
        return False
    with suppress(*UNSURE):
        return impossible([*program.conditions, Relation(program.objective, "<=", bound)], deadline)
    return False


def _is_approached(program: Program, bound: Expr, deadline: Deadline) -> bool:
    near = Relation(program.objective, "<", bound + EPSILON)
    return however_small([*program.conditions, near], deadline)


def without_optimum(known: Solution, infimum: Expr, reason: Inline) -> Solution:
    value = known.program.direction * infimum
    status = Status.UNBOUNDED if infimum == -INFINITY else Status.NOT_ATTAINED
    return replace(
        known,
        status=status,
        optimum=value,
        bound=value,
        optimizers=(),
        all_optimizers=True,
        reason=reason,
        argument=(),
    )

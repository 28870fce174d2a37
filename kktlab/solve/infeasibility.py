"""Proving that nothing is feasible, and naming as few constraints as will do."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kktlab.deadline import Deadline, OutOfTime
from kktlab.document import Inline, listing, say
from kktlab.model.expr import INFINITY
from kktlab.model.intervals import implied_box
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import Relation
from kktlab.model.values import sign
from kktlab.solve.decide import impossible
from kktlab.solve.estimates import least_violation
from kktlab.solve.phrases import shown
from kktlab.solve.solution import Solution, Status

_MOST_NAMED = 8


def by_contradiction(known: Solution, deadline: Deadline) -> Solution:
    program = known.program
    if known.optimizers or known.candidates or not _contradictory(program.conditions, deadline):
        return known
    conflict = [constraint.relation for constraint in program.statement.constraints]
    domain, brief = program.domain, deadline.within(1)
    with suppress(OutOfTime):
        for relation in conflict[::-1]:
            fewer = [r for r in conflict if r is not relation]
            conflict = fewer if _contradictory([*fewer, *domain], brief) else conflict
        domain = () if _contradictory(conflict, brief) else domain
    reason = say("no point satisfies {}", _named(conflict)) if conflict else say("no point lies")
    if domain:
        reason = say("{} within the domain, where {}", reason, _named(domain))
    return _infeasible(known, reason)


def by_least_violation(known: Solution, deadline: Deadline) -> Solution:
    program = known.program
    if known.optimizers or known.candidates or not program.has_convex_constraints:
        return known
    point = least_violation(program, deadline)
    if point is None or point.prices is None or sign(point.height) <= 0:
        return known
    conflict = [
        c.relation
        for c, price in zip(program.constraints, point.prices, strict=False)
        if price != 0
    ]
    reason = say(
        "no point satisfies {}. The worst violation is a convex function, with minimum {}",
        _named(conflict),
        shown(point.height),
    )
    return _infeasible(known, reason)


def _contradictory(relations: Sequence[Relation], deadline: Deadline) -> bool:
    if any(low > high for low, high in implied_box(relations).values()):
        return True
    with suppress(NotAlgebraic):
        return impossible(relations, deadline)
    return False


def _named(relations: Sequence[Relation]) -> Inline:
    if len(relations) > _MOST_NAMED:
        return say("a set of {} of the conditions", len(relations))
    return listing(relations, last=" and ")


def _infeasible(known: Solution, reason: Inline) -> Solution:
    optimum = known.program.direction * INFINITY
    return replace(
        known,
        status=Status.INFEASIBLE,
        optimum=optimum,
        all_optimizers=True,
        all_kkt_points=True,
        reason=reason,
    )

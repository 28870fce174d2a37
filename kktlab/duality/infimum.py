"""The dual function: the infimum of L, taken over each variable, or knot of variables, in turn."""

from collections.abc import Sequence

from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import say
from kktlab.duality.edges import Quotient, can_hold, settle
from kktlab.duality.kept import minimise_over_kept_set
from kktlab.duality.norms import minimise_jointly
from kktlab.duality.preparation import Setting
from kktlab.duality.quadratics import minimise_quadratic
from kktlab.duality.separable import is_separable, minimise_separably
from kktlab.duality.working import Condition, NoClosedForm, Working
from kktlab.model.arrays import entry
from kktlab.model.expr import Symbol
from kktlab.model.functions import domain
from kktlab.model.gradients import axes, gradient
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.statement import Constraint, Relation


def infimum(setting: Setting, lagrangian: Lagrangian) -> Working:
    """Return the finished working, or raise NoClosedForm."""
    variables = setting.statement.variables
    signed = [p.multiplier for p in lagrangian.priced if not p.is_equality]
    working = Working(
        setting,
        lagrangian.notation,
        lagrangian.direction,
        setting.facts.also(Constraint(Relation(m, ">=")) for m in signed),
        (normal(lagrangian.formula) * lagrangian.direction).expanded(variables, highest=2),
        [p.multiplier for p in lagrangian.priced],
    )
    for m in signed:
        at = axes(m)
        working.conditions.append(Condition(normal(entry(m, *(r.index for r in at))), ">=", at))
    # The linear variables go first, since the equations that they give simplify the others.
    groups = sorted(_knots(working.remainder, variables), key=lambda g: _degree(working, g) > 1)
    waiting: list[Quotient] = []
    stuck = None
    for group in groups:
        earlier = list(working.conditions)
        try:
            waiting += _minimise(working, group)
        except NoClosedForm as error:
            stuck = stuck or error
        if any(working.fails(c) for c in working.conditions if not any(c is e for e in earlier)):
            stuck, waiting = None, []  # g is −∞ everywhere, whatever the other variables do
            break
    if stuck:
        raise stuck
    settle(working, waiting)
    if working.has_open_edge and not can_hold(working, [c for c in working.conditions if not c.at]):
        raise NoClosedForm(variables[0])  # the edge that was left out is all that there is
    return working


def _minimise(working: Working, group: Sequence[Symbol]) -> list[Quotient]:
    x, terms = group[0], working.remainder.split(group)[0]
    kept = [c for c in working.setting.kept if c.relation.symbols & set(group)]
    if kept and minimise_over_kept_set(working, group, kept):
        return []
    if is_separable(terms, x, frozenset(group[1:])):
        return minimise_separably(working, x)
    if not all(_says_only_that_a_root_is_real(c, terms) for c in kept):
        raise NoClosedForm(x)
    if _degree(working, group) <= 2:
        return minimise_quadratic(working, group)
    if not _has_free_slope(working, group, terms):
        minimise_jointly(working, group)
    return []


def _says_only_that_a_root_is_real(kept: Constraint, terms: Form) -> bool:
    """Say whether a kept constraint, such as x ≥ 0 beside √x, is part of L's domain anyway."""
    return (
        any(c.standard == kept.relation.standard for c in domain(terms.expr) if c.op != "!=")
        and kept.relation.op != "="
    )


def _has_free_slope(working: Working, group: Sequence[Symbol], terms: Form) -> bool:
    """Notice a variable in which L is linear, with a slope that the others can make nonzero."""
    variables = frozenset(group)
    if any(x.shape for x in group) or _degree(working, group) > 12:
        return False
    for x in group:
        if degree(terms.expr, frozenset([x])) == 1:
            monomials: dict[str, list[Term]] = {}
            for t in gradient(terms, x).expanded(group).terms:
                held = tuple(pair for pair in t.factors if pair[0] in variables)
                rest = Term(t.coefficient, tuple(p for p in t.factors if p not in held))
                monomials.setdefault(Term(t.coefficient, held).key, []).append(rest)
            vanishing = [Condition(Form.of(parts), "=") for parts in monomials.values()]
            if impossible := list(filter(working.fails, vanishing)):
                reason = say("This is linear in {}, and its slope is not always 0.", x)
                working.explain(group, terms, reason, working.unless(working.require(impossible)))
                return True
    return False


def _degree(working: Working, group: Sequence[Symbol]) -> float:
    terms = working.remainder.split(group)[0].terms
    return max((degree(term.expr, frozenset(group)) for term in terms), default=0)


def _knots(form: Form, variables: Sequence[Symbol]) -> list[list[Symbol]]:
    """Return the variables in groups, such that no term holds variables of two groups."""
    group = {x: frozenset([x]) for x in variables}
    for term in form.terms:
        joined = frozenset().union(*(group[x] for x in term.symbols if x in group))
        group |= dict.fromkeys(joined, joined)
    return [[x for x in variables if x in knot] for knot in dict.fromkeys(group.values())]

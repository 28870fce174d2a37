"""Leaving a dual as a person would: without slack multipliers, and with its bounds together."""

from kktlab.document import Block, say
from kktlab.duality.working import Condition, Working, brief
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Entry, entry
from kktlab.model.expr import ZERO, Expr, Symbol
from kktlab.model.functions import domain
from kktlab.model.gradients import axes, gradient
from kktlab.model.normal import Form, normal
from kktlab.model.statement import Constraint, Relation


def tidy_dual(working: Working) -> list[Block]:
    """Simplify the dual in place, and return the reasons."""
    reasons: list[Block] = []
    for m in working.unknowns[::-1]:
        at = axes(m)
        wanted = Condition(normal(entry(m, *(r.index for r in at))), ">=", at)
        holding = [c for c in working.conditions if m in c.form.symbols]
        given = working.setting.facts
        signs = [c for c in holding if c.follows(wanted, given) and wanted.follows(c, given)]
        others = [c for c in holding if c not in signs]
        if signs and working.unknowns[1:]:
            reason = _slack(working, m, signs[0], others[0]) if len(others) == 1 else None
            if reason := reason or (None if others else _useless(working, m, signs[0])):
                working.conditions.remove(signs[0])
                working.unknowns.remove(m)
                reasons.append(reason)
    return reasons


def _slack(working: Working, m: Symbol, sign: Condition, equation: Condition) -> Block | None:
    """An equation that only gives the value of μ ≥ 0 says that this value is ≥ 0."""
    held, rest = equation.form.split([m])
    member = (
        normal(entry(m, *(r.index for r in equation.at)))
        if len(equation.at) == len(m.shape)
        else Form()
    )
    is_whole = [(r.start, r.stop) for r in equation.at] == [(r.start, r.stop) for r in sign.at]
    ratio = held.ratio(member)
    if equation.op != "=" or not ratio or not is_whole or m in working.remainder.symbols:
        return None
    value = rest * (-1 / ratio)
    if not value.symbols & set(working.unknowns):
        return None
    inequality = Condition(value, ">=", equation.at)
    working.recovery[m] = [
        working.notation.constraint(member, "=", value.gains_first(), equation.at)
    ]
    working.conditions.remove(equation)
    working.require([inequality])
    return say(
        "{} appears only in {} and {}, which together say {}.",
        *(m, working.said(equation), working.said(sign), working.said(inequality)),
    )


def _useless(working: Working, m: Symbol, sign: Condition) -> Block | None:
    """A multiplier that is in no other constraint, and can only make the bound worse, is best 0."""
    slopes = (gradient(Form((term,)), m, sign.at) for term in working.remainder.terms)
    try:
        is_harmful = all(working.facts.is_non_negative(-slope) for slope in slopes)
    except UnsupportedError:
        return None
    if not is_harmful or any(m in c.symbols for c in domain(working.remainder.expr)):
        return None
    working.remainder = normal(working.remainder.expr.replace({m: ZERO}))
    for formulas in working.recovery.values():
        formulas[:] = [c.map(lambda side: side.replace({m: ZERO})) for c in formulas]
    working.recovery[m] = [working.notation.constraint(sign.form, "=", Form(), sign.at)]
    return say(
        "Raising {} can never improve the bound, so take {}.", m, brief(working.recovery[m][0])
    )


def arranged(working: Working) -> tuple[Constraint, ...]:
    """Return the conditions with the plain bounds last, and with 0 ≤ λ next to λ ≤ C."""
    found: list[Constraint] = []
    bounds: dict[Expr, list[Constraint]] = {m: [] for m in working.unknowns}
    for c in map(working.written, working.conditions):
        left = c.relation.left
        m = left.base if isinstance(left, Entry) else left
        (bounds[m] if m in bounds and c.relation.op != "=" else found).append(c)
    for group in bounds.values():
        lows = [c for c in group if c.relation.op[0] == ">"]
        highs = [c for c in group if c not in lows]
        if lows and highs:
            low, high = lows[-1].relation, highs[0]
            # A bound of 0 reads the same on a vector and on each of its entries.
            is_whole = not brief(high).ranges and not brief(lows[-1]).ranges
            is_alike = (low.left, lows[-1].ranges) == (high.relation.left, high.ranges)
            if is_alike or (
                is_whole and low.right == ZERO and bool(high.ranges) and not low.left.children
            ):
                turned = Relation(low.right, "<" if low.is_strict else "<=", high.relation.left)
                lows[-1] = Constraint(turned, None, high.ranges)
        found += lows + highs
    return tuple(found)

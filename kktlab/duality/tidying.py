"""Removing the multipliers that a person would remove."""

from math import inf

from kktlab.document import Block, say
from kktlab.duality.working import Condition, Working
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import entry
from kktlab.model.expr import ZERO, Symbol
from kktlab.model.gradients import axes, gradient
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, normal


def tidy_dual(working: Working) -> list[Block]:
    """Simplify the dual in place, and return the reasons."""
    reasons: list[Block] = []
    for m in working.unknowns[::-1]:
        at = axes(m)
        wanted = Condition(normal(entry(m, *(r.index for r in at))), ">=", at)
        holding = [c for c in working.conditions if m in c.form.symbols]
        signs = [c for c in holding if c.repeats(wanted) and wanted.repeats(c)]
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
    formula = working.notation.constraint(
        member, "=", Form(tuple(sorted(value.terms, key=lambda t: t.coefficient < 0))), equation.at
    )
    working.recovery[m] = [formula]
    place = working.conditions.index(equation)
    working.conditions[place : place + 1] = (
        [] if working.holds(inequality) else [inequality.narrowed()]
    )
    return say(
        "{} is only a slack: {}. So it can go, and {} becomes {}.",
        *(m, formula, working.written(sign), working.written(inequality)),
    )


def _useless(working: Working, m: Symbol, sign: Condition) -> Block | None:
    """A multiplier that is in no other constraint, and can only make the bound worse, is best 0."""
    try:
        slope = gradient(working.remainder, m, sign.at)
    except UnsupportedError:
        return None
    if not working.facts.is_non_negative(-slope) or not _is_polynomial_in(working, m):
        return None
    working.remainder = normal(working.remainder.expr.replace({m: ZERO}))
    for formulas in working.recovery.values():
        formulas[:] = [c.map(lambda side: side.replace({m: ZERO})) for c in formulas]
    working.recovery[m] = [working.notation.constraint(sign.form, "=", Form(), sign.at)]
    return say("Raising {} can never improve the bound, so take {}.", m, working.recovery[m][0])


def _is_polynomial_in(working: Working, m: Symbol) -> bool:
    return degree(working.remainder.expr, frozenset([m])) < inf

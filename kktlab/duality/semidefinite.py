"""Minimising a convex quadratic whose matrix may have no inverse."""

from collections.abc import Sequence

from kktlab.derive.convexity import Convexity
from kktlab.document import Inline, listing, say
from kktlab.duality.working import Condition, NoClosedForm, Working
from kktlab.model.expr import Symbol
from kktlab.model.gradients import axes, gradient
from kktlab.model.normal import Form


def require_convex(working: Working, group: Sequence[Symbol], square: Form) -> None:
    is_convex = Convexity(frozenset(group), working.facts.box).is_convex
    if not working.setting.is_convex and not is_convex(square.expr):
        raise NoClosedForm(group[0])


def at_a_stationary_point(
    working: Working, group: Sequence[Symbol], terms: Form, square: Form, reason: Inline = ""
) -> None:
    """If Hu + s = 0 for some u then the least value is −½uᵀHu, and otherwise there is none."""
    stand_ins = {x: working.new_unknown("uvzpqh", x.shape) for x in group}
    working.notation.subscripts.update(
        {u: working.notation.subscripts.get(x, 0) for x, u in stand_ins.items()}
    )
    level = []
    for x in group:
        at = axes(x)
        level.append(Condition(gradient(terms, x, at).replace(stand_ins), "=", at))
    needed = working.require(level)
    value = -square.replace(stand_ins)
    working.remainder += value
    working.explain(
        group,
        terms,
        reason
        or say(
            "This is a {} quadratic, but its matrix may have no inverse.",
            working.word("convex", "concave"),
        ),
        say(
            "Its {} unless its gradient is 0 at some point {}: {}.",
            working.word("infimum is −∞", "supremum is +∞"),
            listing(stand_ins.values()),
            working.said(*needed),
        ),
        say("At every such point it is {}.", working.shown(value)),
    )

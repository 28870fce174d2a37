"""Minimising L over a ball or a simplex, when the user keeps one out of the Lagrangian."""

from collections.abc import Sequence

from kktlab.document import listing, say
from kktlab.duality.conjugates import log
from kktlab.duality.norms import dual_norm
from kktlab.duality.preparation import bounded_variable
from kktlab.duality.working import Working
from kktlab.model.arrays import Dot, Norm, Range, Sum, entry
from kktlab.model.expr import HALF, ONE, Expr, Pow, Symbol, as_expr, call
from kktlab.model.gradients import axes, gradient
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, normal
from kktlab.model.signs import of_every_entry
from kktlab.model.statement import Constraint, Relation


def minimise_over_kept_set(
    working: Working, group: Sequence[Symbol], kept: Sequence[Constraint]
) -> bool:
    """Take a vector out of L and return True, if a rule here fits."""
    x, terms = group[0], working.remainder.split(group)[0]
    if group[1:] or len(x.shape) != 1:
        return False
    (k,) = axes(x)
    linear = Form(tuple(t for t in terms.terms if degree(t.expr, frozenset(group)) == 1))
    others = [c for c in kept if of_every_entry(c) != Relation(x, ">=")]
    if (
        len(others) != 1
        or others[0].ranges
        or bounded_variable(others[0], working.setting.variables)
    ):
        return False
    if others[0].relation.gap.shape:
        return False
    relation, slope = others[0].relation, gradient(linear, x, [k])
    if terms - linear:
        value = _entropy_on_simplex(working, x, terms - linear, slope, k, relation)
    else:
        value = None if kept[1:] else _linear_on_ball(working, x, slope, k, relation)
    if value is None:
        return False
    working.take(group)
    working.remainder += normal(value)
    bound = working.word("infimum", "supremum")
    working.explain(
        group,
        terms,
        say(
            "Its {} over {} is {}.",
            bound,
            listing(kept, last=" and "),
            working.shown(normal(value)),
        ),
    )
    return True


def _linear_on_ball(working: Working, x: Symbol, s: Form, k: Range, ball: Relation) -> Expr | None:
    size, limit = (ball.left, ball.right) if ball.op in ("<=", "<") else (ball.right, ball.left)
    if (
        ball.op == "="
        or limit.symbols & working.setting.variables
        or not working.facts.is_non_negative(limit)
    ):
        return None
    if not normal(size) - normal(Dot(x, x)):
        is_square = isinstance(limit, Pow) and limit.exponent == as_expr(2)
        root = (
            limit.children[0]
            if is_square and working.facts.is_non_negative(limit.children[0])
            else limit**HALF
        )
        size, limit = Norm(x, as_expr(2)), root
    if not isinstance(size, Norm) or size.operand != x:
        return None
    return -limit * dual_norm(working, s, size.order, [k])


def _entropy_on_simplex(
    working: Working, x: Symbol, curved: Form, s: Form, k: Range, total: Relation
) -> Expr | None:
    member = entry(x, k.index)
    ratio = curved.ratio(normal(Sum(call("xlogx", member), k)))
    if (
        total.op != "="
        or not normal(total.gap).ratio(normal(Sum(member, k) - ONE))
        or not ratio
        or ratio < 0
    ):
        return None
    weight = call("exp", working.notation.bracket(s * (-1 / ratio), [k]))
    partition = working.notation.scalar(normal(weight).summed([k]))
    working.recover(x, weight / partition, [k])
    return -ratio * log(partition)

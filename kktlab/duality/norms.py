"""Minimising L over entries that meet in one function: a norm, log Σ exp, or a product."""

from collections.abc import Sequence

from flint import fmpq

from kktlab.document import Inline, say
from kktlab.duality.conjugates import log, simplest, xlogx
from kktlab.duality.edges import Quotient
from kktlab.duality.working import Condition, NoClosedForm, Working
from kktlab.model.arrays import Dot, MatMul, Norm, Range, Sum, dot, entry, inverse, times
from kktlab.model.expr import (
    HALF,
    INFINITY,
    ONE,
    Expr,
    Number,
    Pow,
    Symbol,
    add,
    as_expr,
    call,
    mul,
    power,
    split_coefficient,
)
from kktlab.model.gradients import axes, gradient
from kktlab.model.keys import key
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.statement import Trait
from kktlab.model.traits import has_trait


def dual_order(p: Expr) -> Expr:
    """Return the q with 1/p + 1/q = 1."""
    return INFINITY if p == ONE else ONE if p == INFINITY else p / (p - 1)


def dual_norm(working: Working, s: Form, p: Expr, at: Sequence[Range]) -> Expr:
    """Return the greatest value of sᵀx where the p-norm of x is 1."""
    s, q = working.notation.factored(s).upright(), dual_order(p)
    if any(r.index in s.symbols for r in at):
        return Norm(working.notation.array(s, at), q)
    count = ONE if q == INFINITY else mul(*(r.stop for r in at)) ** (1 / q)  # all entries are equal
    return count * simplest(call("abs", working.notation.scalar(s)), working.facts)


def minimise_jointly(working: Working, group: Sequence[Symbol]) -> None:
    """Take the variables out of L, which is a·f(x) + sᵀx in them."""
    whole, variables = working.take(group), frozenset(group)
    linear = Form(tuple(t for t in whole.terms if degree(t.expr, variables) == 1))
    if len({x.shape for x in group}) > 1:
        raise NoClosedForm(group[0])
    at = axes(group[0])
    if not at and (found := _product_of_powers(working, group, whole - linear)):
        working.explain(group, whole, *_cobb_douglas(working, *found, linear))
        return
    function, a, own = _one_function(whole - linear, group, at)
    slopes = [gradient(linear, x, at) for x in group]
    inner = at[len(own) :]
    base, exponent = function.operands if isinstance(function, Pow) else (function, ONE)
    members = [entry(x, *(r.index for r in at)) for x in group]
    if isinstance(base, Norm) and base.operand == entry(group[0], *(r.index for r in own)):
        sentences = _norm(working, base, exponent, a, slopes[0], own, inner)
    elif exponent == HALF and not normal(base) - normal(_total([m**2 for m in members], inner)):
        size = Form.of(t for s in slopes for t in normal(Quotient.square(working, s, at)).terms)
        sentences = _bounded(working, a, working.notation.scalar(size.summed(inner)) ** HALF, own)
    elif exponent == HALF and len(at) == 1 and (matrix := _metric(base, group)) is not None:
        s = working.notation.array(working.notation.factored(slopes[0]).upright(), at)
        sentences = _bounded(working, a, dot(s, times(inverse(matrix), s)) ** HALF, own)
    elif key(function) == key(log(_total([call("exp", m) for m in members], inner))):
        sentences = _log_sum_exp(working, a, slopes, own, inner, group[0])
    else:
        raise NoClosedForm(group[0])
    working.explain(group, whole, *sentences)


def _metric(square: Expr, group: Sequence[Symbol]) -> Expr | None:
    """Return Q, if this is xᵀQx and Q is positive definite."""
    match square:
        case Dot(u, MatMul(q, v)) if [u] == [v] == list(group) and has_trait(q, Trait.DEFINITE):
            return q
    return None


def _total(parts: Sequence[Expr], over: Sequence[Range]) -> Expr:
    return Sum(add(*parts), over[0]) if over else add(*parts)


def _one_function(
    curved: Form, group: Sequence[Symbol], at: tuple[Range, ...]
) -> tuple[Expr, Form, tuple[Range, ...]]:
    """Return f, its weight, and the index of the family if there is one f to each member."""
    found: dict[str, tuple[Expr, Form, tuple[Range, ...]]] = {}
    for term in curved.terms:
        held = [(f, n) for f, n in term.factors if f.symbols & set(group)]
        over = [r for r in term.over if r.index in held[0][0].symbols]
        own = at[: len(over)]
        limits = [[(r.start, r.stop) for r in ranges] for ranges in (over, own)]
        if len(held) > 1 or limits[0] != limits[1]:
            raise NoClosedForm(group[0])
        indices = {r.index: k.index for r, k in zip(over, own, strict=True)}
        function = power(*held[0]).replace(indices)
        rest = tuple(pair for pair in term.factors if pair not in held)
        weight = Term(term.coefficient, rest, tuple(r for r in term.over if r not in over))
        earlier = found.get(key(function), (function, Form(), own))[1]
        found[key(function)] = function, earlier + Form.of([weight.replace(indices)]), own
    if len(found) != 1:
        raise NoClosedForm(group[0])
    return next(iter(found.values()))


def _norm(
    working: Working,
    norm: Norm,
    power: Expr,
    a: Form,
    s: Form,
    own: tuple[Range, ...],
    inner: tuple[Range, ...],
) -> list[Inline]:
    size = dual_norm(working, s, norm.order, inner)
    if power == ONE:
        return _bounded(working, a, size, own)
    if not isinstance(power, Number) or power.value < 1 or not working.facts.is_positive(a):
        raise NoClosedForm(min(norm.symbols & working.setting.variables, key=str))
    # On the sphere of radius r the least value is a·rᵖ − r‖s‖.
    weight = working.notation.bracket(a, own)
    q = dual_order(power)
    value = normal((1 - power) * weight * size**q / (power * weight) ** q).summed(own)
    working.remainder += value
    bound = working.word("infimum", "supremum")
    return [say("By Hölder's inequality, its {} is {}.", bound, working.shown(value))]


def _bounded(working: Working, a: Form, size: Expr, own: tuple[Range, ...]) -> list[Inline]:
    needed = working.require([Condition(a - normal(size), ">=", own)])
    return [
        say("This is linear along every ray from 0. {}", working.unless(needed)),
        say("Then its {} is 0, by Hölder's inequality.", working.word("infimum", "supremum")),
    ]


def _log_sum_exp(
    working: Working,
    a: Form,
    slopes: list[Form],
    own: tuple[Range, ...],
    inner: tuple[Range, ...],
    x: Symbol,
) -> list[Inline]:
    if not working.facts.is_non_negative(a):
        raise NoClosedForm(x)
    at = (*own, *inner)
    total = Form.of(t for s in slopes for t in s.summed(inner).terms)
    needed = working.require(
        [*(Condition(-s, ">=", at) for s in slopes), Condition(a + total, "=", own)]
    )
    entropy = add(*(xlogx(working.notation.bracket(-s, at)) for s in slopes if s))
    value = normal(xlogx(working.notation.bracket(a, own))).summed(own) - normal(entropy).summed(at)
    working.remainder += value
    return [
        say("This is {}. {}", working.word("convex", "concave"), working.unless(needed)),
        say("Then its {} is {}.", working.word("infimum", "supremum"), working.shown(value)),
    ]


def _product_of_powers(
    working: Working, group: Sequence[Symbol], curved: Form
) -> tuple[Expr, dict[Symbol, fmpq]] | None:
    """Return a and the exponents, if this is −a·Πxᵖ with a > 0, each p > 0 and Σp ≤ 1."""
    if curved.terms[1:]:
        return None
    weight, exponents = as_expr(-curved.terms[0].coefficient), {}
    for factor, n in curved.terms[0].factors:
        match factor:
            case _ if not factor.symbols & set(group):
                weight *= factor**n
            case Pow((Symbol() as x, Number(p))) if x not in exponents and p * n > 0:
                exponents[x] = p * n
            case _:
                return None
    is_concave = exponents.keys() == set(group) and sum(exponents.values()) <= 1
    return (weight, exponents) if is_concave and working.facts.is_positive(weight) else None


def _cobb_douglas(
    working: Working, a: Expr, exponents: dict[Symbol, fmpq], linear: Form
) -> list[Inline]:
    """Minimise sᵀx − a·Πxᵖ, by the inequality of the weighted means."""
    slopes = {x: gradient(linear, x) for x in exponents}
    costs = {x: working.notation.bracket(slopes[x], ()) / p for x, p in exponents.items()}
    limits = [Condition(s, ">") for s in slopes.values()]
    spare = 1 - sum(exponents.values(), fmpq(0))
    value = Form()
    if spare:
        height = _powers([(a, 1 / spare), *((costs[x], -p / spare) for x, p in exponents.items())])
        value = normal(height) * -spare
        for x in exponents:
            working.recover(x, height / costs[x], ())
    else:
        unit_cost = _powers([(costs[x], p) for x, p in exponents.items()])
        limits.append(Condition(normal(unit_cost - a), ">="))
    working.remainder += value
    return [
        say(
            "This is {}. {}",
            working.word("convex", "concave"),
            working.unless(working.require(limits)),
        ),
        say("Then its {} is {}.", working.word("infimum", "supremum"), working.shown(value)),
    ]


def _powers(pairs: list[tuple[Expr, fmpq]]) -> Expr:
    """Return the product of powers of positive bases, with like bases gathered."""
    exponents: dict[Expr, fmpq] = {}
    for base, p in pairs:
        number, rest = split_coefficient(base)
        for part in (as_expr(number), rest) if number > 0 else (base,):
            exponents[part] = exponents.get(part, fmpq(0)) + p
    return mul(
        *(
            power(base, p)
            for base, p in sorted(exponents.items(), key=lambda pair: bool(pair[0].symbols))
        )
    )

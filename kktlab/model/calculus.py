"""Derivatives of scalar expressions, in the user's own order of terms."""

from flint import fmpq

from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    call,
    factors,
    is_integer,
    mul,
    power,
    split_coefficient,
    terms,
)
from kktlab.model.functions import FUNCTIONS


def derivative(expr: Expr, x: Symbol) -> Expr:
    """Return ∂expr/∂x, for an expression without arrays.

    >>> x, y = Symbol("x"), Symbol("y")
    >>> derivative((x - 3) ** 2 + x * y, x)
    2*(x - 3) + y
    """
    if x not in expr.symbols:
        return ZERO
    if isinstance(expr, Symbol):
        return ONE
    inner = {i: derivative(u, x) for i, u in enumerate(expr.children) if x in u.symbols}
    return add(*(chain(expr, i, du) for i, du in inner.items() if du != ZERO))


def chain(expr: Expr, i: int, du: Expr) -> Expr:
    """Return the change in `expr` when its i-th operand changes by du."""
    if isinstance(expr, Add):
        return du
    if isinstance(expr, Mul):
        return mul(*expr.operands[:i], du, *expr.operands[i + 1 :])
    if isinstance(expr, Pow):
        if i == 1:
            return mul(expr, call("log", expr.base), du)
        if expr.exponent == ZERO:
            return ZERO
        return mul(expr.exponent, du, power(expr.base, expr.exponent - 1))
    if isinstance(expr, Call):
        slope = FUNCTIONS[expr.name].slopes(*expr.operands)[i]
        return ZERO if slope == ZERO else mul(du, slope)
    raise TypeError(f"{expr} must be expanded to scalars first")


def logarithm(factor: Expr) -> Expr:
    """Return the log of a positive factor, with a power or an exponential undone."""
    if isinstance(factor, Pow):
        return factor.exponent * call("log", factor.base)
    is_exponential = isinstance(factor, Call) and factor.name == "exp"
    return factor.children[0] if is_exponential else call("log", factor)


def tidy(expr: Expr) -> Expr:
    """Gather like terms and like factors. The value is the same wherever `expr` is defined.

    >>> x, y = Symbol("x"), Symbol("y")
    >>> tidy(x * y + x * x / x + y * x)
    2*x*y + x
    """
    expr = expr.map(tidy)
    if isinstance(expr, Add):
        return _gather_terms(expr)
    if isinstance(expr, Mul | Pow):
        return _gather_factors(expr)
    return expr


def _gather_terms(expr: Expr) -> Expr:
    like: dict[frozenset[Expr], list[Expr]] = {}
    for term in terms(expr):
        like.setdefault(frozenset(factors(split_coefficient(term)[1])), []).append(term)
    gathered = []
    for group in like.values():
        total = sum((split_coefficient(term)[0] for term in group), fmpq(0))
        if total:
            gathered.append(mul(total, split_coefficient(group[0])[1]) if group[1:] else group[0])
    return add(*gathered)


def _gather_factors(expr: Expr) -> Expr:
    exponents: dict[Expr, list[Expr]] = {}

    def collect(factor: Expr, exponent: Expr) -> None:
        # (uv)ⁿ = uⁿvⁿ and (uᵃ)ⁿ = uᵃⁿ are safe for a whole n only.
        if isinstance(factor, Mul) and is_integer(exponent):
            for operand in factor.operands:
                collect(operand, exponent)
        elif isinstance(factor, Pow) and is_integer(exponent):
            collect(factor.base, factor.exponent * exponent)
        else:
            exponents.setdefault(factor, []).append(exponent)

    collect(expr, ONE)
    if ZERO in factors(expr):
        return ZERO
    powers = {base: _gather_terms(add(*found)) for base, found in exponents.items()}
    product = mul(*(power(base, n) for base, n in powers.items() if n != ZERO))
    first, *rest = factors(product)
    if isinstance(first, Number) and first.value == -1 and len(rest) == 1:
        return add(*(-term for term in terms(rest[0])))
    return product

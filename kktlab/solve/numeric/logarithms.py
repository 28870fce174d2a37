"""Sums of products of powers are far tamer in the logarithms of their variables.

With x = eᵗ, a product such as x²/√y becomes the exponential of something linear, which is convex.
"""

from collections.abc import Sequence
from itertools import product
from math import prod

from flint import fmpq

from kktlab.model.expr import (
    ONE,
    Call,
    Expr,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    call,
    factors,
    mul,
    split_coefficient,
    terms,
)

_MOST_TERMS = 12  # a product of sums is multiplied out only if that makes no more than this


def in_long_products(exprs: Sequence[Expr], fewest: int) -> set[Symbol]:
    """Return the variables of products that have `fewest` of them, or two with a root."""
    found: set[Symbol] = set()
    for node in (node for expr in exprs for node in expr.walk() if isinstance(node, Mul)):
        powers = [power for u in node.operands if (power := _as_power(u))]
        variables = {x for x, _ in powers}
        if len(variables) >= fewest or (len(variables) == 2 and any(n.q > 1 for _, n in powers)):
            found |= variables
    return found


def in_logarithms(
    objective: Expr, constraints: Sequence[Expr], logged: Sequence[Symbol]
) -> tuple[Expr, list[Expr]]:
    """Rewrite F and each h, letting the name of each logged variable stand for its logarithm."""

    def rewritten(expr: Expr) -> Expr:
        if expr in logged:
            return call("exp", expr)
        match expr := expr.map(rewritten):
            case Mul(operands) if 1 < prod(len(terms(u)) for u in operands) <= _MOST_TERMS:
                return add(*(_merged(mul(*parts)) for parts in product(*map(terms, operands))))
            case Mul():
                return _merged(expr)
            case Pow((Call((u,), "exp"), n)):
                return call("exp", n * u)
            case Call((Call((u,), "exp"),), "log"):
                return u
        return expr

    return rewritten(objective), [_straightened(rewritten(h)) for h in constraints]


def _as_power(factor: Expr) -> tuple[Symbol, fmpq] | None:
    match factor:
        case Symbol():
            return factor, fmpq(1)
        case Pow((Symbol() as x, Number(n))):
            return x, n
    return None


def _merged(term: Expr) -> Expr:
    exponentials = [u for u in factors(term) if isinstance(u, Call) and u.name == "exp"]
    if len(exponentials) < 2:
        return term
    exponent = add(*(u.operands[0] for u in exponentials))
    return mul(*(u for u in factors(term) if u not in exponentials), call("exp", exponent))


def _straightened(h: Expr) -> Expr:
    """Turn a·eᵘ − b into b·(u − log(b/a)), which has the same sign, and the same slope at 0."""
    match sorted(map(split_coefficient, terms(h)), key=lambda term: term[1] == ONE):
        case [(a, Call((u,), "exp")), (b, Number())] if a * b < 0:
            return -b * (u - call("log", -b / a))
    return h

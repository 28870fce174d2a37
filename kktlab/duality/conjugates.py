"""The least value of a·f(u) + s·u, for each convex function f of one variable that has a formula.

This is −a·f*(−s/a), where f* is the conjugate. To add a function, add a case to `recognised`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from flint import fmpq

from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Number,
    Pow,
    add,
    as_expr,
    call,
    is_integer,
    mul,
    power,
    split_coefficient,
    terms,
)
from kktlab.model.signs import Facts


@dataclass(frozen=True)
class Least:
    value: Expr
    point: Expr | None = None  # where it is reached, if that is one point
    at_least_zero: tuple[Expr, ...] = ()  # what must be ≥ 0 for the value to be finite
    positive: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Convex:
    """sign · f(argument) is convex. `least` takes a, s and −s, each in its tidiest form."""

    argument: Expr
    least: Callable[[Expr, Expr, Expr], Least]
    sign: int = 1
    domain_starts_at_zero: bool = False
    needs_bound: bool = False  # it is convex only if a kept constraint says u ≥ 0
    allows_zero_weight: bool = False  # the formula holds for a = 0 too


def log(u: Expr) -> Expr:
    return ZERO if u == ONE else call("log", u)


def xlogx(u: Expr) -> Expr:
    return ZERO if u in (ZERO, ONE) else call("xlogx", u)


def recognised(f: Expr, is_bounded: Callable[[Expr], bool]) -> Convex | None:
    """Return the rule for a function. `is_bounded` says whether an argument is kept ≥ 0."""
    match f:
        case Call((u,), "abs"):
            return Convex(u, _absolute, allows_zero_weight=True)
        case Pow((Pow((u, Number(m))), Number(n))) if m == 2 and m * n == 1:
            return Convex(u, _absolute, allows_zero_weight=True)
        case Call((u,), "exp"):
            return Convex(u, _exponential)
        case Call((u,), "xlogx"):
            return Convex(u, _entropy, domain_starts_at_zero=True)
        case Call((Add((one, Call((u,), "exp"))) | Add((Call((u,), "exp"), one)),), "log") if (
            one == ONE
        ):
            return Convex(u, _logistic, allows_zero_weight=True)
        case Call((u,), "log"):
            return Convex(u, _logarithm, -1, domain_starts_at_zero=True)
        case Pow((Call((u,), "abs"), Number(p))) if p > 1:
            return Convex(u, partial(_even_power, p))
        case Pow((u, Number(p))) if p > 1 and is_integer(as_expr(p / 2)) and not is_bounded(u):
            return Convex(u, partial(_even_power, p))
        case Pow((u, Number(p))):
            rule = partial(_growing_power if p > 1 else _falling_power, p)
            return Convex(u, rule, -1 if 0 < p < 1 else 1, True, needs_bound=p.q == 1)
    return None


def _absolute(a: Expr, s: Expr, t: Expr) -> Least:
    return Least(ZERO, None, (a + s, a + t))


def _exponential(a: Expr, s: Expr, t: Expr) -> Least:
    return Least(t - xlogx(t) + t * log(a), log(t / a), (t,))


def _entropy(a: Expr, s: Expr, t: Expr) -> Least:
    point = call("exp", t / a - 1)
    return Least(-a * point, point)


def _logarithm(a: Expr, s: Expr, t: Expr) -> Least:
    return Least(a + a * log(s / a), a / s, positive=(s,))


def _logistic(a: Expr, s: Expr, t: Expr) -> Least:
    return Least(xlogx(a) - xlogx(t) - xlogx(a - t), log(t / (a - t)), (t, a - t))


def _even_power(p: fmpq, a: Expr, s: Expr, t: Expr) -> Least:
    size = call("abs", min(s, t, key=lambda e: str(e).count("-"))) / (p * a)
    return Least((1 - p) * a * size ** (p / (p - 1)), call("sign", t) * size ** (1 / (p - 1)))


def _growing_power(p: fmpq, a: Expr, s: Expr, t: Expr) -> Least:
    size = call("max", t, 0) / (p * a)
    return Least((1 - p) * a * size ** (p / (p - 1)), size ** (1 / (p - 1)))


def _falling_power(p: fmpq, a: Expr, s: Expr, t: Expr) -> Least:
    """For uᵖ with p < 0, and for −uᵖ with 0 < p < 1."""
    q = 1 / (1 - p)
    point = (abs(p) * a / s) ** q
    if p < 0:
        return Least((1 - p) * a**q * (s / -p) ** (1 - q), point, (s,))
    return Least((p - 1) * a * (p * a / s) ** (q - 1), point, positive=(s,))


def simplest(expr: Expr, facts: Facts) -> Expr:
    """Simplify what the rules above produce: |u| for u ≥ 0, √(4u), and exp(u + log q)."""
    expr = expr.map(lambda child: simplest(child, facts))
    match expr:
        case Call((u, v), "max" | "min" as name) if ZERO in (u, v):
            if facts.is_non_negative(other := u + v):
                return other if name == "max" else ZERO
            if facts.is_non_negative(-other):
                return ZERO if name == "max" else other
        case Call((u,), "abs" | "sign" as name) if not {-1, 1} <= facts.signs(u):
            return (-1 if -1 in facts.signs(u) else 1) * (u if name == "abs" else ONE)
        case Call((u,), "exp"):
            logs = [
                t
                for t in terms(u)
                if isinstance(t, Call) and t.name == "log" and facts.is_positive(t.operands[0])
            ]
            rest = add(*(t for t in terms(u) if t not in logs))
            return mul(*(t.children[0] for t in logs), ONE if rest == ZERO else call("exp", rest))
        case Pow((base, Number() as n)) if split_coefficient(base)[0] > 0:
            number, rest = split_coefficient(base)
            if isinstance(root := power(number, n), Number):
                return root * power(rest, n)
    return expr

"""Bounds on powers and elementary functions over arrays of intervals, and on their inverses.

These rest on one assumption beyond IEEE arithmetic: that NumPy's and SciPy's functions have a
relative error below ACCURACY. They aim at 1e-15 or better; the tests compare them with Arb.
"""

from functools import cache, reduce
from operator import add, mul

import numpy as np
from flint import fmpq

from kktlab.model.expr import Add, Call, Expr, Mul, Number, Pow
from kktlab.model.functions import FUNCTIONS
from kktlab.solve.numeric.arithmetic import EPSILON, TINY, Intervals, widened
from kktlab.solve.numeric.tape import U, derivatives, floats_around

ACCURACY = 2e-14

_EVERYTHING, _NON_NEGATIVE = Intervals.everything(), Intervals(np.array(0.0), np.array(np.inf))
_NOTHING = Intervals(np.array(np.inf), np.array(-np.inf))
_UNIT = Intervals(np.array(-1.0), np.array(1.0))
_DOMAINS = {"log": _NON_NEGATIVE, "xlogx": _NON_NEGATIVE, "asin": _UNIT, "acos": _UNIT}
_INVERSES = {"exp": "log", "log": "exp"}


def image(formula: Expr, u: Intervals) -> Intervals:
    """Bound a formula in U, at the points of u where it is defined."""
    match formula:
        case _ if not formula.symbols:
            return _constant(formula)
        case Add(operands) | Mul(operands):
            return reduce(add if isinstance(formula, Add) else mul, [image(e, u) for e in operands])
        case Pow((base, Number(n))):
            return _power(image(base, u), n)
        case Call((operand,), name):
            return _function(name, image(operand, u).meet(_DOMAINS.get(name, _EVERYTHING)))
    assert formula == U
    return u


def bend(formula: Expr, u: Intervals) -> Intervals:
    """Bound the second derivative, so that Taylor's theorem holds between any two points of u."""
    found = image(derivatives(formula)[2], u)
    match formula:
        case Call(_, "abs"):
            return found.where(u.excludes_zero, _NON_NEGATIVE)
        case Call(_, "tan"):
            return found.where(_function("cos", u).excludes_zero, _EVERYTHING)
        case Pow((_, Number(n))) if n < 0:
            return found.where((u.low >= 0) | (u.high <= 0), _EVERYTHING)
    return found.where(u.low <= u.high, _EVERYTHING)


def preimage(formula: Expr, w: Intervals, u: Intervals) -> Intervals:
    """Bound the points of u at which a power or a function of U takes a value in w."""
    match formula:
        case Pow((_, Number(n))):
            if n < 0:
                w, n = (w if n.q == 1 and n.p % 2 else w.meet(_NON_NEGATIVE)).reciprocal(), -n
            right = _positive_power(w, 1 / n)
            if n.q != 1:
                return right
            return _either(right, -(_positive_power(-w, 1 / n) if n.p % 2 else right), u)
        case Call(_, "abs"):
            return _either(w, -w, u)
        case Call(_, name) if name in _INVERSES:
            return _function(_INVERSES[name], w.meet(_DOMAINS.get(_INVERSES[name], _EVERYTHING)))
    assert isinstance(formula, Call)
    u = u.meet(_DOMAINS.get(formula.name, _EVERYTHING))
    # With no inverse to hand, cut u in pieces and keep those whose images meet w.
    inner = np.clip(
        u.low + u.width * np.arange(1, 16).reshape(-1, *[1] * u.low.ndim) / 16, u.low, u.high
    )
    pieces = Intervals(np.r_[u.low[None], inner], np.r_[inner, u.high[None]])
    common = image(formula, pieces).meet(w)
    kept = pieces.where(common.low <= common.high, _NOTHING)
    return Intervals(kept.low.min(axis=0), kept.high.max(axis=0)).where(np.isfinite(u.width), u)


def quotient(w: Intervals, v: Intervals, u: Intervals) -> Intervals:
    """Bound the points of u whose product with some point of v lies in w."""
    if v.excludes_zero.all():
        return w * v.reciprocal()
    above = (w * v.meet(_NON_NEGATIVE).reciprocal()).where(v.high > 0, _NOTHING)
    below = (w * v.meet(-_NON_NEGATIVE).reciprocal()).where(v.low < 0, _NOTHING)
    return _either(above, below, u).where(w.excludes_zero | v.excludes_zero, _EVERYTHING)


def _either(a: Intervals, b: Intervals, u: Intervals) -> Intervals:
    """Bound the points of u that lie in a or in b."""
    a, b = a.meet(u), b.meet(u)
    return a.hull(b).where(a.low <= a.high, b).where(b.low <= b.high, a)


@cache
def _constant(number: Expr) -> Intervals:
    return Intervals(*map(np.array, floats_around(number)))


def _power(u: Intervals, n: fmpq) -> Intervals:
    if n < 0:
        return (u if n == -1 else _power(u, -n)).reciprocal()
    if n.q != 1 or n.p % 2 == 0:
        return _positive_power(u if n.q != 1 else abs(u), n)
    right, left = _positive_power(u, n), -_positive_power(-u, n)
    return Intervals(
        np.where(u.low < 0, left.low, right.low), np.where(u.high > 0, right.high, left.high)
    )


def _positive_power(u: Intervals, n: fmpq) -> Intervals:
    """Bound uⁿ over u ≥ 0, for n > 0."""
    exponent, low, high = float(n), np.maximum(u.low, 0), np.maximum(u.high, 0)
    # Rounding n changes uⁿ by a factor of 1 + ε·log(uⁿ), and log(uⁿ) is below 710.
    error = 2 * EPSILON if n in (1, 2) else ACCURACY + 710 * EPSILON * (int(n.q) not in (1, 2, 4))
    found = widened(low**exponent, high**exponent, error, TINY)
    return Intervals(np.maximum(found.low, 0), np.where(u.high > 0, found.high, u.high))


def _function(name: str, u: Intervals) -> Intervals:
    function = FUNCTIONS[name]
    limits = Intervals(*map(np.array, function.range))
    match name:
        case "abs":
            return abs(u)
        case "sign":
            return Intervals(np.where(u.low > 0, 1.0, -1.0), np.where(u.high < 0, -1.0, 1.0))
        case "sin" | "cos":
            return _wave(name, u).meet(limits)
        case "tan":
            return _function("sin", u) * _function("cos", u).reciprocal()
        case "cosh":
            u = abs(u)
        case "xlogx":
            ends = [Intervals.exactly(end) for end in (u.low, u.high)]
            found = Intervals.hull(*(end * _function("log", end) for end in ends))
            has_bottom = (u.low < 0.36788) & (u.high > 0.36787)  # 1/e lies between these
            return Intervals(np.where(has_bottom, -0.36788, found.low), found.high)
        case _ if name == "LambertW" or not function.monotone:  # W is inaccurate near −1/e
            return limits.where(u.low <= u.high, limits)
    low, high = function.array(np, u.low), function.array(np, u.high)
    ordered = (high, low) if function.monotone == "decreasing" else (low, high)
    return widened(*ordered, ACCURACY, TINY).meet(limits)


def _wave(name: str, u: Intervals) -> Intervals:
    a, b = getattr(np, name)(u.low), getattr(np, name)(u.high)
    # Near a zero the error is in proportion to the argument, if that was reduced carelessly.
    slack = ACCURACY * np.minimum(u.magnitude, 1) + 4 * EPSILON * u.magnitude + TINY
    ends = widened(np.minimum(a, b), np.maximum(a, b), ACCURACY, slack)
    shift = 0.25 if name == "sin" else 0.0  # in turns, so that the crests are at whole numbers
    turns = widened(u.low / (2 * np.pi) - shift, u.high / (2 * np.pi) - shift, 1e-14, 1e-14)
    has_crest = np.ceil(turns.low) <= turns.high
    has_trough = np.ceil(turns.low - 0.5) <= turns.high - 0.5
    return Intervals(np.where(has_trough, -1.0, ends.low), np.where(has_crest, 1.0, ends.high))

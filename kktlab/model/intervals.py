"""Bounds on an expression, and on variables, that are rough and quick but never wrong."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import accumulate
from math import inf, isinf, isnan, nextafter
from typing import NamedTuple

from flint import arb, fmpq

from kktlab.model.arrays import Dot, Entry, Norm, Sum
from kktlab.model.expr import Add, Call, Expr, Mul, Number, Pow, Symbol
from kktlab.model.functions import FUNCTIONS, domain
from kktlab.model.statement import Relation
from kktlab.model.values import ball


class Interval(NamedTuple):
    """Closed, and rounded outwards. What is exact stays so: x ≥ 1 gives x − 1 ≥ 0."""

    low: float = -inf
    high: float = inf

    @property
    def is_bounded(self) -> bool:
        return -inf < self.low and self.high < inf

    def meet(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def plus(self, other: "Interval") -> "Interval":
        return Interval(_sum(self.low, other.low, _down), _sum(self.high, other.high, _up))

    def negated(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def times(self, other: "Interval") -> "Interval":
        pairs = [(a, b) for a in self for b in other]
        return Interval(
            min(_product(a, b, _down) for a, b in pairs),
            max(_product(a, b, _up) for a, b in pairs),
        )

    def magnitude(self) -> "Interval":
        return Interval(max(self.low, -self.high, 0.0), max(self.high, -self.low))

    def power(self, n: fmpq) -> "Interval":
        """Bound uⁿ where it is defined."""
        if n.q == 1 and n.p % 2 and self.low < 0:
            if self.high <= 0:
                return self.negated().power(n).negated()
            sides = Interval(0.0, -self.low).power(n), Interval(0.0, self.high).power(n)
            return Interval(-sides[0].high, sides[1].high)
        base = self.magnitude() if n.q == 1 else Interval(max(self.low, 0.0), max(self.high, 0.0))
        ends = [_power(end, n) for end in base]
        return Interval(max(0.0, min(end.low for end in ends)), max(end.high for end in ends))


NON_NEGATIVE, NON_POSITIVE = Interval(0.0, inf), Interval(-inf, 0.0)
Box = Mapping[Symbol, Interval]


def _down(x: float) -> float:
    return -inf if isnan(x) else nextafter(x, -inf)


def _up(x: float) -> float:
    return inf if isnan(x) else nextafter(x, inf)


def _sum(a: float, b: float, outwards: Callable[[float], float]) -> float:
    total = a + b
    return total if total - a == b and total - b == a else outwards(total)


def _product(a: float, b: float, outwards: Callable[[float], float]) -> float:
    if not (a and b):
        return 0.0
    return a * b if 1 in (abs(a), abs(b)) else outwards(a * b)


def _around(x: arb) -> Interval:
    if x.is_finite() and x == float(x):
        return Interval(float(x), float(x))
    return Interval(_down(float(x.lower())), _up(float(x.upper())))


def _power(x: float, n: fmpq) -> Interval:
    if n and (x == 0 or isinf(x)):
        limit = inf if (x > 0) == (n > 0) else 0.0
        return Interval(limit, limit)
    return _around(arb(x) ** n) if n else Interval(1.0, 1.0)


def enclose(expr: Expr, box: Box) -> Interval:
    """Bound an expression, or every entry of an array, wherever it is defined in the box."""
    if isinstance(expr, Symbol):
        return box.get(expr, Interval())
    if not expr.symbols and not expr.shape:
        return _around(ball(expr))
    match expr:
        case Add(operands):
            return reduce(Interval.plus, [enclose(u, box) for u in operands])
        case Mul(operands):
            return reduce(Interval.times, [enclose(u, box) for u in operands])
        case Pow((base, Number(n))):
            return enclose(base, box).power(n)
        case Pow() | Norm():
            return NON_NEGATIVE
        case Dot(left, right) if left == right:
            return NON_NEGATIVE
        case Entry(base, _):
            return enclose(base, box)
        case Sum(body, _):
            return enclose(body, box).times(NON_NEGATIVE)
        case Call(operands, name):
            return _call(name, [enclose(u, box) for u in operands])
    return Interval()


def _call(name: str, operands: list[Interval]) -> Interval:
    function = FUNCTIONS[name]
    if name == "abs":
        return operands[0].magnitude()
    if name in ("min", "max"):
        return Interval(*map(min if name == "min" else max, *operands))
    image = Interval()
    if function.monotone:
        ends = [Interval() if isinf(u) else _around(function.ball(arb(u))) for u in operands[0]]
        low, high = ends if function.monotone == "increasing" else ends[::-1]
        image = Interval(low.low, high.high)
    return image.meet(Interval(*function.range))


def implied_box(relations: Iterable[Relation], thorough: bool = False) -> dict[Symbol, Interval]:
    """Return bounds on the variables that hold wherever the relations do.

    >>> x, y = Symbol("x"), Symbol("y")
    >>> [round(end, 6) for end in implied_box([Relation(x**2 + y**2 - 4, "=")])[x]]
    [-2.0, 2.0]
    """
    given = list(relations)
    given += [c for r in given for side in (r.left, r.right) for c in domain(side)]
    wanted = [
        (r.standard, Interval(0.0, 0.0) if r.op == "=" else NON_POSITIVE)
        for r in sorted(dict.fromkeys(given), key=lambda r: len(r.symbols))
        if r.op != "!="
    ]
    box: dict[Symbol, Interval] = {}
    everything = 2 * len({s for r in given for s in r.symbols})
    for _ in range(6 if thorough else 3):
        before = _finite_ends(box)
        for expr, target in wanted:
            narrow(expr, target, box)
        if not thorough and _finite_ends(box) in (before, everything):
            break
    return box


def _finite_ends(box: Box) -> int:
    return sum(not isinf(end) for interval in box.values() for end in interval)


def narrow(expr: Expr, target: Interval, box: dict[Symbol, Interval]) -> None:
    """Shrink the box, keeping every point at which `expr` lies in `target`."""
    if target == Interval() or not expr.symbols:
        return
    match expr:
        case Symbol():
            box[expr] = box.get(expr, Interval()).meet(target)
        case Add(operands):
            others = _all_but_one([enclose(u, box) for u in operands], Interval.plus)
            for u, rest in zip(operands, others, strict=True):
                narrow(u, target.plus(rest.negated()), box)
        case Mul(operands):
            others = _all_but_one([enclose(u, box) for u in operands], Interval.times)
            for u, rest in zip(operands, others, strict=True):
                if rest.magnitude().low > 0 or target.magnitude().low > 0:
                    narrow(u, target.times(rest.power(fmpq(-1))), box)
        case Pow((base, Number(n))) if n:
            above = target.power(1 / n) if target.high >= 0 and n.p > 0 else NON_NEGATIVE
            if n.q != 1 or enclose(base, box).low >= 0:
                narrow(base, target.meet(NON_NEGATIVE).power(1 / n), box)
            elif n.p % 2 == 0:
                narrow(base, Interval(-above.high, above.high), box)
        case Call((u,), "abs"):
            narrow(u, Interval(-target.high, target.high), box)
        case Call((u,), "exp" | "log" as name):
            narrow(u, _call("log" if name == "exp" else "exp", [target]), box)
        case Call(operands, "max" | "min" as name):
            side = Interval(-inf, target.high) if name == "max" else Interval(target.low, inf)
            for u in operands:
                narrow(u, side, box)


def _all_but_one(
    items: list[Interval], combine: Callable[[Interval, Interval], Interval]
) -> list[Interval]:
    """Return, for each item, the combination of all the others."""
    before = list(accumulate(items[:-1], combine))
    after = list(accumulate(items[:0:-1], combine))[::-1]
    return [after[0], *map(combine, before[:-1], after[1:]), before[-1]]

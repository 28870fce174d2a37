"""Formulas as a textbook prints them: the shortest of a few equal forms."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from math import lcm

from flint import fmpq

from kktlab.model.expr import (
    HALF,
    ONE,
    ZERO,
    Add,
    Call,
    E,
    Expr,
    Mul,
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
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import SIGNS, Relation
from kktlab.model.values import Undefined
from kktlab.solve.parametric.normal_form import Product, negated, order
from kktlab.solve.parametric.region import OPERATORS, Region, flipped

_MOST_TERMS_TO_COLLECT = 24


class Writer:
    """Rewrites formulas by identities that hold throughout a region."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self._written: dict[Expr, Expr] = {}

    def __call__(self, expr: Expr) -> Expr:
        if not expr.children:
            return expr
        if expr not in self._written:
            form = self.region.factored(expr)
            options = [self._arranged(form)]
            with suppress(NotAlgebraic, Undefined):
                # Trial forms are not worth a question to Z3.
                quick = self.region.given([], expr.symbols)
                options += self._collected(form, quick)
                options += self._as_given(expr)
                options += self._beyond_a_letter(form, quick)
                options += self._absorbed(form)
            self._written[expr] = min(options, key=_length)
        return self._written[expr]

    def relation(self, relation: Relation) -> Relation:
        """Return a relation between a formula and zero, balanced, with each term rewritten."""

        def side(expr: Expr) -> Expr:
            # Where a − b = 0 is given, the normal form of a − b is 0.
            if any(self.region.is_zero(u) for u in expr.walk() if u.symbols):
                return expr
            return _positive_first(list(map(self, terms(expr))))

        return balanced(relation).map(side)

    def _as_given(self, expr: Expr) -> Iterator[Expr]:
        """Yield the formula in the shape that it came in, so that log(am/p) stays whole."""
        if isinstance(expr, Add):
            parts = Counter(map(self, expr.operands))
            yield _positive_first([count * part for part, count in parts.items()])
        elif (isinstance(expr, Call) and expr.name != "xlogx") or (
            isinstance(expr, Mul) and any(isinstance(u, Call) for u in expr.walk())
        ):
            yield expr.map(self)

    def _beyond_a_letter(self, form: Product, quick: Region) -> Iterator[Expr]:
        """Yield forms such as g + a(m − gp − hq)/p: a starting point, and a step from it."""
        if _length(form.expr) > 10 and all(map(is_integer, form.powers.values())):
            for start in sorted(form.expr.symbols, key=str):
                yield add(start, self._arranged(quick.factored(form.expr - start)))

    def _absorbed(self, form: Product) -> Iterator[Expr]:
        """Yield the formula with powers moved inside a bracket that has their like, as in CES."""
        for bracket, n in form.powers.items():
            if isinstance(bracket, Add):
                inside = self.region.monomials(bracket)
                like = {b for m in inside for b, k in m.powers.items() if k.symbols}
                movable = sorted((b for b in like if b in form.powers), key=order)
                for size in range(1, min(len(movable), 3) + 1):
                    for chosen in combinations(movable, size):
                        moved = {b: self.region.simplify(form.powers[b] / n) for b in chosen}
                        rest = {b: k for b, k in form.powers.items() if b not in (bracket, *chosen)}
                        parts = (self.region.times([m, Product(fmpq(1), moved)]) for m in inside)
                        whole = _positive_first(list(map(self._arranged, parts)))
                        if 0 not in self.region.signs(n * mul(*chosen)):
                            yield self._arranged(
                                Product(form.coefficient, rest)
                            ) * whole ** self._exponent(n)

    def _collected(self, form: Product, quick: Region) -> Iterator[Expr]:
        """Yield the formula as a sum, with its terms gathered by the powers of one base."""
        sums = [b for b, n in form.powers.items() if isinstance(b, Add) and n == ONE]
        if len(sums) != 1 or len(terms(sums[0])) > _MOST_TERMS_TO_COLLECT:
            return
        outside = Product(form.coefficient, {b: n for b, n in form.powers.items() if b != sums[0]})
        monomials = self.region.monomials(sums[0])
        bases = sorted({b for m in monomials for b in m.powers}, key=order)
        keys: list[list[object]] = [[m.powers.get(base) for m in monomials] for base in bases]
        keys.append(
            [
                (
                    frozenset(p for p in m.powers.items() if not _is_log(p[0])),
                    any(map(_is_log, m.powers)),
                )
                for m in monomials
            ]
        )
        for key in (list(range(len(monomials))), *keys):
            groups: dict[object, Expr] = {}
            for name, m in zip(key, monomials, strict=True):
                groups[name] = groups.get(name, ZERO) + m.expr
            parts = list(map(quick.factored, groups.values()))
            yield _positive_first([self._arranged(quick.times([outside, p])) for p in parts])
            inside = _positive_first(list(map(self._arranged, parts)))
            front = self._arranged(outside)
            if _is_negative(front) and _has_minus(inside):
                front, inside = -front, _positive_first(terms(negated(inside)))
            yield mul(front, inside)

    def _arranged(self, form: Product) -> Expr:
        """Return a product with equal powers under one bracket, and roots under one sign."""
        coefficient, powers = form.coefficient, dict(form.powers)
        for base, n in powers.items():  # 2^(2/3)/2 is 2^(−1/3)
            if (
                isinstance(base, Number)
                and isinstance(n, Number)
                and coefficient.q % base.value.p == 0
            ):
                coefficient, powers[base] = coefficient * base.value, n - 1
        whole: list[Expr] = []
        roots: dict[Expr, fmpq] = {}
        groups: dict[Expr, list[Expr]] = {}
        turned = self._to_turn(powers) if coefficient < 0 else None
        for base, n in sorted(powers.items(), key=lambda pair: order(pair[0])):
            coefficient *= -1 if base == turned else 1
            written = self._base(negated(base) if base == turned else base)
            if isinstance(base, Pow) and n == HALF and base.exponent == as_expr(2):
                whole.append(call("abs", self._base(base.base)))
            elif base == E:
                whole.append(power(E, self(n)))
            elif is_integer(n):
                whole.append(power(written, n))
            elif isinstance(n, Number):
                roots[written] = n.value
            else:
                up, down = self._exponent(n), self._exponent(-n)
                has_partner = self.region.simplify(-n) in powers.values()
                is_down = all(map(_is_negative, terms(up))) or (
                    has_partner
                    and not all(map(_is_negative, terms(down)))
                    and (self.region.sign(n), str(up)) < (self.region.sign(-n), str(down))
                )
                groups.setdefault(down if is_down else up, []).append(
                    1 / written if is_down else written
                )
        bracketed = [_raised(bases, n) for n, bases in groups.items()]
        return mul(coefficient, *whole, *_under_one_root(roots), *bracketed)

    def _to_turn(self, powers: dict[Expr, Expr]) -> Expr | None:
        """Choose a bracket to absorb a minus sign, but leave one that is known to be positive."""
        odd = [b for b, n in powers.items() if is_integer(n) and not is_integer(n / 2)]
        options = [b for b in odd if _has_minus(b)]
        if list(powers.values()) != [ONE]:
            options = [
                b for b in options if -1 in self.region.signs_of_base(b) or _is_log(self._base(b))
            ]
        return min(options, key=lambda b: _is_negative(powers[b]), default=None)

    def _exponent(self, n: Expr) -> Expr:
        """Return an exponent with no minus sign in front, as in ρ/(ρ − 1), if it can have none."""
        written = self(n)
        if _is_negative(written):
            for u in written.walk():
                if _has_minus(u) and self.region.is_zero(
                    n + (turned := written.replace({u: _positive_first(terms(negated(u)))}))
                ):
                    return -turned
        return written

    def _base(self, base: Expr) -> Expr:
        if isinstance(base, Add):
            monomials = self.region.monomials(base)
            logs = [
                (m.coefficient, u)
                for m in monomials
                for u in m.powers
                if m.powers == {u: ONE} and _is_log(u)
            ]
            if len(logs) == len(monomials) and all(k.q == 1 for k, _ in logs):
                return call("log", self(mul(*(u.children[0] ** k for k, u in logs))))
            return _positive_first(list(map(self._arranged, monomials)))
        return base.map(self) if isinstance(base, Call) else base


def balanced(relation: Relation) -> Relation:
    """Move the negative terms across, and put a lone letter first, as in m ≥ gp + hq.

    >>> m = Symbol("m")
    >>> str(balanced(Relation(1 - 2 * m, "<")))
    'm > 1/2'
    """

    def plainness(side: list[Expr]) -> tuple[bool, int, int]:
        return not any(u.symbols for u in side), len(side), _length(add(*side)) > 1

    parts, signs = terms(relation.gap), frozenset(SIGNS[relation.op])
    left = [u for u in parts if not _is_negative(u)]
    right = [-u for u in parts if _is_negative(u)]
    if plainness(right) < plainness(left):
        left, right, signs = right, left, flipped(signs)
    if not any(u.symbols for u in right):
        right += [-u for u in left if not u.symbols]
        left = [u for u in left if u.symbols]
        scale = split_coefficient(left[0])[0] if len(left) == 1 else fmpq(1)
        left, right = [u / scale for u in left], [u / scale for u in right]
    return Relation(add(*left), OPERATORS[signs], add(*right))


def _under_one_root(roots: dict[Expr, fmpq]) -> list[Expr]:
    if len(roots) <= 1:
        return [power(base, n) for base, n in roots.items()]
    k = lcm(*(int(n.q) for n in roots.values()))
    apart: dict[fmpq, list[Expr]] = {}
    for base, n in roots.items():
        apart.setdefault(abs(n), []).append(base if n > 0 else 1 / base)
    options = [[_raised(bases, as_expr(n)) for n, bases in apart.items()]]
    if k <= 4:
        together = _raised([power(base, n * k) for base, n in roots.items()], as_expr(fmpq(1, k)))
        options.insert(0, [together])
    return min(options, key=lambda option: _length(mul(*option)))


def _raised(bases: list[Expr], n: Expr) -> Expr:
    """Return (Π bases)ⁿ, as a denominator if each of the bases is one."""

    def inverse(u: Expr) -> Expr | None:
        if isinstance(u, Number):
            return 1 / u if u.value < 1 else None
        return (
            power(u.base, -u.exponent) if isinstance(u, Pow) and _is_negative(u.exponent) else None
        )

    below = [v for u in bases if (v := inverse(u)) is not None]
    if len(below) < len(bases):
        return power(mul(*bases), n)
    return power(mul(*below), -n) if isinstance(n, Number) else 1 / power(mul(*below), n)


def _is_negative(term: Expr) -> bool:
    return bool(split_coefficient(term)[0] < 0)


def _is_log(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.name == "log"


def _has_minus(expr: Expr) -> bool:
    return isinstance(expr, Add) and any(map(_is_negative, expr.operands))


def _positive_first(parts: Iterable[Expr]) -> Expr:
    """Return the sum, written 1 + r and m − 1."""
    found = (u for part in parts for u in terms(part))
    return add(*sorted(found, key=lambda u: (_is_negative(u), u != ONE)))


def _length(expr: Expr) -> int:
    """Count the letters, numbers and operations, with a division as dearer than a product."""
    if isinstance(expr, Number):
        return 1 + (expr.value.q > 1) + expr.value.height_bits() // 7 - (expr.value == -1)
    own = 4 if isinstance(expr, Call) else 0 if expr.children else 1
    own += isinstance(expr, Mul) and _is_negative(expr) and isinstance(expr.operands[1], Add)
    own += isinstance(expr, Pow) and expr.exponent == -ONE
    return own + sum(map(_length, expr.children))

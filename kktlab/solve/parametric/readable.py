"""Formulas as a textbook prints them: the shortest of a few equal forms."""

from collections.abc import Iterator
from contextlib import suppress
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
from kktlab.model.statement import Relation
from kktlab.model.values import Undefined
from kktlab.solve.parametric.normal_form import Product, negated, order
from kktlab.solve.parametric.region import Region, flipped, OPERATORS
from kktlab.model.statement import SIGNS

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
                options += self._collected(form)
                options += self._as_given(expr)
            self._written[expr] = min(options, key=_length)
        return self._written[expr]

    def relation(self, relation: Relation) -> Relation:
        """Return "m ≥ 1" or "2p ≤ q" for a relation between a formula and zero."""
        parts, signs = terms(relation.gap), frozenset(SIGNS[relation.op])
        left = [u for u in parts if not _is_negative(u)]
        right = [-u for u in parts if _is_negative(u)]
        if not any(u.symbols for u in left):
            left, right, signs = right, left, flipped(signs)
        varying = [u for u in left if u.symbols]
        if not any(u.symbols for u in right):
            right += [-u for u in left if not u.symbols]
            scale = split_coefficient(varying[0])[0] if len(varying) == 1 else fmpq(1)
            left, right = [u / scale for u in varying], [u / scale for u in right]
        sides = (add(*map(self._term, side)) for side in (left, right))
        return Relation(next(sides), OPERATORS[signs], next(sides))

    def _term(self, term: Expr) -> Expr:
        # Within a regime that a − b = 0 defines, the normal form of a − b would be 0.
        return term if any(map(_is_zero_in(self.region), term.walk())) else self(term)

    def _as_given(self, expr: Expr) -> Iterator[Expr]:
        """Yield the formula in the shape that it came in, so that log(am/p) stays whole."""
        if isinstance(expr, Add):
            yield _positive_first([self(term) for term in expr.operands])
        elif isinstance(expr, Call) and expr.name != "xlogx" or (
            isinstance(expr, Mul) and any(isinstance(u, Call) for u in expr.walk())
        ):
            yield expr.map(self)

    def _collected(self, form: Product) -> Iterator[Expr]:
        """Yield the formula as a sum, with its terms gathered by the powers of one base."""
        sums = [b for b, n in form.powers.items() if isinstance(b, Add) and n == ONE]
        if len(sums) != 1 or len(terms(sums[0])) > _MOST_TERMS_TO_COLLECT:
            return
        outside = Product(form.coefficient, {b: n for b, n in form.powers.items() if b != sums[0]})
        monomials = self.region.monomials(sums[0])
        bases = sorted({b for m in monomials for b in m.powers}, key=order)
        keys = [[m.powers.get(base) for m in monomials] for base in bases]
        for key in (list(range(len(monomials))), *keys):
            groups: dict[object, Expr] = {}
            for name, m in zip(key, monomials, strict=True):
                groups[name] = groups.get(name, ZERO) + m.expr
            parts = list(map(self.region.factored, groups.values()))
            yield _positive_first([self._arranged(self.region.times([outside, p])) for p in parts])
            inside = _positive_first(list(map(self._arranged, parts)))
            yield mul(self._arranged(outside), inside)

    def _arranged(self, form: Product) -> Expr:
        """Return a product with equal powers under one bracket, and roots under one sign."""
        coefficient, powers = form.coefficient, dict(form.powers)
        for base, n in powers.items():  # 2^(2/3)/2 is 2^(−1/3)
            if isinstance(base, Number) and isinstance(n, Number) and coefficient.q % base.value.p == 0:
                coefficient, powers[base] = coefficient * base.value, n - 1
        whole: list[Expr] = []
        roots: dict[Expr, fmpq] = {}
        groups: dict[Expr, list[Expr]] = {}
        turned = self._to_turn(powers) if coefficient < 0 else None
        for base, n in sorted(powers.items(), key=lambda pair: order(pair[0])):
            written = self._base(base)
            if isinstance(base, Pow) and n == HALF and base.exponent == as_expr(2):
                whole.append(call("abs", self._base(base.base)))
            elif base == E:
                whole.append(power(E, self(n)))
            elif is_integer(n):
                if base == turned:
                    coefficient, written = -coefficient, _positive_first(terms(negated(written)))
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
                groups.setdefault(down if is_down else up, []).append(1 / written if is_down else written)
        bracketed = [_raised(bases, n) for n, bases in groups.items()]
        return mul(coefficient, *whole, *_under_one_root(roots), *bracketed)

    def _to_turn(self, powers: dict[Expr, Expr]) -> Expr | None:
        """Choose a bracket to absorb a minus sign, but leave one that is known to be positive."""
        odd = [b for b, n in powers.items() if is_integer(n) and not is_integer(n / 2)]
        options = [b for b in odd if _has_minus(b) and -1 in self.region.signs_of_base(b)]
        return min(options, key=lambda b: _is_negative(powers[b]), default=None)

    def _exponent(self, n: Expr) -> Expr:
        """Return an exponent with no minus sign in front, as in ρ/(ρ − 1), if it can have none."""
        written = self(n)
        if _is_negative(written):
            for u in written.walk():
                if _has_minus(u) and self.region.is_zero(n + (turned := written.replace({u: _positive_first(terms(negated(u)))}))):
                    return -turned
        return written

    def _base(self, base: Expr) -> Expr:
        if isinstance(base, Add):
            return _positive_first([self._arranged(m) for m in self.region.monomials(base)])
        return base.map(self) if isinstance(base, Call) else base


def _is_zero_in(region: Region):
    return region.is_zero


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
        return power(u.base, -u.exponent) if isinstance(u, Pow) and _is_negative(u.exponent) else None

    below = [v for u in bases if (v := inverse(u)) is not None]
    if len(below) < len(bases):
        return power(mul(*bases), n)
    return power(mul(*below), -n) if isinstance(n, Number) else 1 / power(mul(*below), n)


def _is_negative(term: Expr) -> bool:
    return bool(split_coefficient(term)[0] < 0)


def _has_minus(expr: Expr) -> bool:
    return isinstance(expr, Add) and any(map(_is_negative, expr.operands))


def _positive_first(parts: "list[Expr] | tuple[Expr, ...]") -> Expr:
    return add(*sorted((u for part in parts for u in terms(part)), key=_is_negative))


def _length(expr: Expr) -> int:
    """Count the letters, numbers and operations, with a division as dearer than a product."""
    if isinstance(expr, Number):
        return 1 + (expr.value.q > 1) + expr.value.height_bits() // 7 - (expr.value == -1)
    own = 4 if isinstance(expr, Call) else 0 if expr.children else 1
    own += isinstance(expr, Mul) and _is_negative(expr) and isinstance(expr.operands[1], Add)
    own += isinstance(expr, Pow) and expr.exponent == -ONE
    return own + sum(map(_length, expr.children))

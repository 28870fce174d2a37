"""Formulas as a textbook prints them: the shortest of a few equal forms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from flint import fmpq

from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Mul,
    add,
    is_integer,
    mul,
    split_coefficient,
    terms,
)
from kktlab.model.statement import SIGNS, Relation
from kktlab.solve.parametric.layout import (
    Layout,
    has_minus,
    is_log,
    is_negative,
    length,
    positive_first,
)
from kktlab.solve.parametric.normal_form import Product, negated, order
from kktlab.solve.parametric.region import DECLINES, OPERATORS, Region, flipped

_MOST_TERMS_TO_COLLECT = 24
_LONGEST_TO_SHIFT = 40


class Writer(Layout):
    """Rewrites formulas by identities that hold throughout a region."""

    def __init__(self, region: Region) -> None:
        super().__init__(region)
        self._written: dict[Expr, Expr] = {}
        self._brackets: dict[Expr, Expr] = {}

    def __call__(self, expr: Expr) -> Expr:
        if not expr.children:
            return expr
        if expr not in self._written:
            form = self.region.factored(expr)
            options, given = [self._arranged(form, self._regrouped)], list[Expr]()
            with suppress(*DECLINES):
                # Trial forms are not worth a question to Z3.
                quick = self.region.given([], expr.symbols)
                options += self._collected(form, quick)
                options += (given := list(self._as_given(expr)))
                options += self._beyond_a_letter(form, quick)
                options += self._absorbed(form)
            # A sum of logarithms reads best with a term for each of the user's own.
            kept = given if sum(map(is_log, expr.walk())) > 1 and expr.symbols else []
            self._written[expr] = min(options, key=lambda u: length(u) * (3 if u in kept else 4))
        return self._written[expr]

    def relation(self, relation: Relation) -> Relation:
        """Return a relation between a formula and zero, balanced, with each term rewritten."""

        def side(expr: Expr) -> Expr:
            # Where a − b = 0 is given, the normal form of a − b is 0.
            if any(self.region.is_zero(u) for u in expr.walk() if u.symbols):
                return expr
            by_terms = positive_first(list(map(self, terms(expr))))
            return min(by_terms, self(expr), key=length)

        written = balanced(relation).map(side)
        if len(terms(relation.gap)) > 4 and not self.region.is_zero(relation.gap):
            whole = Relation(self(relation.gap), relation.op)
            if all(map(is_negative, terms(whole.left))):
                whole = balanced(whole)
            return min(written, whole, key=lambda r: length(r.gap))
        return written

    def _as_given(self, expr: Expr) -> Iterator[Expr]:
        """Yield the formula in the shape that it came in, so that log(am/p) stays whole."""
        if isinstance(expr, Add):
            parts = Counter(map(self, expr.operands))
            yield positive_first([count * part for part, count in parts.items()])
        elif (isinstance(expr, Call) and expr.name != "xlogx") or (
            isinstance(expr, Mul) and any(isinstance(u, Call) for u in expr.walk())
        ):
            yield expr.map(self)

    def _beyond_a_letter(self, form: Product, quick: Region) -> Iterator[Expr]:
        """Yield forms such as g + a(m − gp − hq)/p: a starting point, and a step from it."""
        is_rational = all(map(is_integer, form.powers.values()))
        if is_rational and 10 < length(form.expr) < _LONGEST_TO_SHIFT:
            for start in sorted(form.expr.symbols, key=str):
                if length((step := quick.factored(form.expr - start)).expr) < length(form.expr):
                    yield add(start, self._arranged(step))
                    # The step may be short only because it was multiplied out.
                    yield self._arranged(quick.factored(step.expr + start))

    def _absorbed(self, form: Product) -> Iterator[Expr]:
        """Yield the formula with powers moved inside a bracket that has their like, as in CES."""
        for bracket, n in form.powers.items():
            inside = self.region.monomials(bracket) if isinstance(bracket, Add) else []
            like = {b for m in inside for b, k in m.powers.items() if k.symbols}
            movable = sorted(like & form.powers.keys(), key=order)
            for chosen in (c for size in (1, 2, 3) for c in combinations(movable, size)):
                if 0 not in self.region.signs(n * mul(*chosen)):
                    moved = {b: self.region.simplify(form.powers[b] / n) for b in chosen}
                    rest = {b: k for b, k in form.powers.items() if b not in (bracket, *chosen)}
                    parts = (self.region.times([m, Product(fmpq(1), moved)]) for m in inside)
                    whole = positive_first(map(self._arranged, parts)) ** self._exponent(n)
                    yield self._arranged(Product(form.coefficient, rest)) * whole

    def _collected(self, form: Product, quick: Region) -> Iterator[Expr]:
        """Yield the formula as a sum, with its terms gathered by the powers of one base."""
        sums = [b for b, n in form.powers.items() if isinstance(b, Add) and n == ONE]
        if len(sums) != 1 or len(terms(sums[0])) > _MOST_TERMS_TO_COLLECT:
            return
        outside = Product(form.coefficient, {b: n for b, n in form.powers.items() if b != sums[0]})
        for parts in self._groupings(sums[0], quick):
            yield positive_first([self._arranged(quick.times([outside, p])) for p in parts])
            inside = positive_first(list(map(self._arranged, parts)))
            front = self._arranged(outside, self._regrouped)
            if is_negative(front) and has_minus(inside):
                front, inside = -front, positive_first(terms(negated(inside)))
            yield mul(front, inside)

    def _groupings(self, base: Expr, quick: Region) -> Iterator[list[Product]]:
        """Yield a sum's terms one by one, then gathered in several ways, each group factored."""
        monomials = self.region.monomials(base)
        bases = sorted({b for m in monomials for b in m.powers}, key=order)
        keys: list[Sequence[object]] = [range(len(monomials))]
        keys += [[m.powers.get(b) for m in monomials] for b in bases]
        keys.append([frozenset(is_log(p[0]) or p for p in m.powers.items()) for m in monomials])
        for key in keys:
            groups: dict[object, Expr] = {}
            for name, m in zip(key, monomials, strict=True):
                groups[name] = groups.get(name, ZERO) + m.expr
            if len(groups) > 1:
                yield list(map(quick.factored, groups.values()))

    def _regrouped(self, base: Expr) -> Expr:
        """Return a base with squares that were multiplied out taken back, as in (a + b)² + c²."""
        if base not in self._brackets:
            plain, options = self._base(base), []
            if 3 < len(terms(base)) <= _MOST_TERMS_TO_COLLECT:
                groupings = self._groupings(base, self.region.given([], base.symbols))
                options = [positive_first(map(self._arranged, parts)) for parts in groupings]
            self._brackets[base] = min([plain, *options], key=lambda u: length(u) - (u is plain))
        return self._brackets[base]


def balanced(relation: Relation) -> Relation:
    """Move the negative terms across, and put a lone letter first, as in m ≥ gp + hq.

    >>> from kktlab.model.expr import Symbol
    >>> m = Symbol("m")
    >>> str(balanced(Relation(1 - 2 * m, "<")))
    'm > 1/2'
    """

    def plainness(side: list[Expr]) -> tuple[bool, int, int]:
        return not any(u.symbols for u in side), len(side), length(add(*side)) > 1

    parts, signs = terms(relation.gap), frozenset(SIGNS[relation.op])
    left = [u for u in parts if not is_negative(u)]
    right = [-u for u in parts if is_negative(u)]
    if plainness(right) < plainness(left):
        left, right, signs = right, left, flipped(signs)
    if not any(u.symbols for u in right):
        right += [-u for u in left if not u.symbols]
        left = [u for u in left if u.symbols]
        scale = split_coefficient(left[0])[0] if len(left) == 1 else fmpq(1)
        left, right = [u / scale for u in left], [u / scale for u in right]
    return Relation(add(*left), OPERATORS[signs], add(*right))

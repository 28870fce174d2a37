"""Adding products of powers: multiply out, gather like terms, and factor the result with FLINT."""

from collections.abc import Sequence
from functools import cmp_to_key, reduce

from flint import fmpq

from kktlab.algebra.polynomials import Poly, ring
from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Expr,
    Mul,
    Number,
    Pow,
    add,
    as_expr,
    is_integer,
    mul,
    power,
)
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.values import exact
from kktlab.solve.parametric.normal_form import NormalForm, Product, order

# FLINT cannot be interrupted while it factors.
_MOST_TERMS = 2000
_HIGHEST_DEGREE_TO_FACTOR = 40


class Algebra(NormalForm):
    """The normal form, completed with its rule for sums."""

    def _sum(self, parts: Sequence[Product]) -> Product:
        parts = [part for part in parts if part.coefficient]
        while (opened := self._multiplied_out(parts)) is not None:
            parts = opened
        parts = _gathered(parts)
        for base in _bases(parts):
            if isinstance(base, Add):
                parts = _gathered(self._regathered(parts, base))
        return self._factorised(parts)

    def _regathered(self, parts: list[Product], base: Expr) -> list[Product]:
        """Take back a bracket that was multiplied out, if it occurs under a root elsewhere."""
        groups: dict[Expr, list[Product]] = {}
        for part in parts:
            groups.setdefault(part.powers.get(base, ZERO), []).append(part)
        if len(groups) == 1:
            return parts
        found = []
        for n, group in groups.items():
            form = self._factorised(group)
            if form.powers.get(base, ZERO) != n:
                new = [b for b in form.powers if b != base and b not in _bases(group)]
                rest = Product(
                    form.coefficient, {b: k for b, k in form.powers.items() if b not in new}
                )
                inside = self.monomials(new[0]) if new else [Product(fmpq(1))]
                if len(new) <= 1 and all(form.powers[b] == ONE for b in new):
                    group = [self.times([rest, term]) for term in inside]
            found += group
        return found

    def _multiplied_out(self, parts: Sequence[Product]) -> list[Product] | None:
        """Open brackets until no two powers of one differ by a whole number; None if none do."""
        kept = [dict(part.powers) for part in parts]
        brackets: list[list[Expr]] = [[] for _ in parts]
        for base in _bases(parts):
            if isinstance(base, Add | Mul | Pow | Number):
                exponents = [part.powers.get(base, ZERO) for part in parts]
                distinct = list(dict.fromkeys(exponents))
                excess = {n: max(self._excess(n, other) for other in distinct) for n in distinct}
                for i, n in enumerate(exponents):
                    if excess[n]:
                        kept[i][base] = self.simplify(n - excess[n])
                        brackets[i].append(power(base, excess[n]))
        if not any(brackets):
            return None
        whole = [mul(*found) for found in brackets]
        lifting = Lifting(_opaque(whole))
        atoms = list(map(self.factored, lifting.meanings))
        opened: list[Product] = []
        for part, powers, expr in zip(parts, kept, whole, strict=True):
            top, bottom = lifting.fraction(expr)
            if len(opened) + len(top) > _MOST_TERMS:
                raise NotAlgebraic
            outside = [Product(part.coefficient, powers)]
            if not bottom.is_one():
                outside.append(self.factored(1 / lifting.expr(bottom)))
            opened += [self.times([*outside, term]) for term in self._terms(top, atoms)]
        return opened

    def _excess(self, a: Expr, b: Expr) -> int:
        gap = ZERO if a == b else self.simplify(a - b)
        return int(gap.value.p) if isinstance(gap, Number) and is_integer(gap) else 0

    def _terms(self, p: Poly, atoms: Sequence[Product]) -> list[Product]:
        def raised(atom: Product, k: int) -> Product:
            return atom if k == 1 else self.raised(atom, as_expr(k))

        self.deadline.check()
        return [
            self.times(
                [Product(c), *(raised(u, int(k)) for u, k in zip(atoms, m, strict=False) if k)]
            )
            for m, c in p.terms()
        ]

    def _factorised(self, parts: Sequence[Product]) -> Product:
        """Factor a sum as a polynomial in suitable powers of its bases."""
        if len(parts) <= 1:
            return parts[0] if parts else Product(fmpq(0))
        common, atoms, columns = {}, [], []
        for base in _bases(parts):
            common[base], steps = self.lattice([part.powers.get(base, ZERO) for part in parts])
            for step, counts in steps:
                atoms.append(Product(fmpq(1), {base: step}))
                columns.append(counts)
        coefficients = {tuple(c[i] for c in columns): u.coefficient for i, u in enumerate(parts)}
        if len(coefficients) < len(parts):  # one exponent was spelt in two ways
            raise NotAlgebraic
        p = ring(len(atoms)).from_dict(coefficients)
        content, factors = p.factor() if p.total_degree() <= _HIGHEST_DEGREE_TO_FACTOR else (0, [])
        if sum(count for _, count in factors) <= 1:
            return self._irreducible(parts)
        found = [
            self.raised(self._irreducible(self._terms(factor, atoms)), as_expr(int(count)))
            for factor, count in factors
        ]
        return self.times([Product(fmpq(content), common), *found])

    def lattice(self, exponents: Sequence[Expr]) -> tuple[Expr, list[tuple[Expr, list[int]]]]:
        """Write each exponent as start + Σ count · step, with whole counts ≥ 0.

        Return the start, and each step with its count in every exponent.
        """
        start, basis = exponents[0], list[Expr]([ONE])
        gaps = {n: self.simplify(n - start) for n in exponents}
        if all(isinstance(gap, Number) for gap in gaps.values()):
            weights = {n: [gap.value] for n, gap in gaps.items() if isinstance(gap, Number)}
        else:
            spanning = [ONE, *gaps.values()]
            rows, pivots = exact.echelon(_coefficients(spanning))
            basis = [spanning[j] for j in pivots]
            weights = {n: [row[j + 1] for row in rows] for j, n in enumerate(gaps)}
        steps = []
        for j, direction in enumerate(basis):
            column = [weights[n][j] for n in exponents]
            least = min(column)
            start += least * direction
            if size := reduce(fmpq.gcd, (weight - least for weight in column)):
                size = fmpq(1) if size.q == 1 else size
                counts = [int((weight - least) / size) for weight in column]
                steps.append((self.simplify(size * direction), counts))
        return self.simplify(start), steps

    def _irreducible(self, parts: Sequence[Product]) -> Product:
        """Return a sum as one base, spelt the same way whatever multiple of it was given."""
        if len(parts) == 1:
            return parts[0]
        common = {
            base: min({part.powers.get(base, ZERO) for part in parts}, key=cmp_to_key(self._lead))
            for base in _bases(parts)
        }
        inverse = Product(fmpq(1), {b: self.simplify(-n) for b, n in common.items() if n != ZERO})
        rests = [self.times([part, inverse]) for part in parts] if inverse.powers else list(parts)
        rests.sort(key=lambda p: (not p.powers, order(Product(fmpq(1), p.powers).expr)[2]))
        content = reduce(fmpq.gcd, (rest.coefficient for rest in rests))
        content *= 1 if rests[0].coefficient > 0 else -1
        scaled = [Product(rest.coefficient / content, rest.powers) for rest in rests]
        exprs = [term.expr for term in scaled]
        self._forms |= zip(exprs, scaled, strict=True)
        form = self.oriented(add(*exprs))
        for base in form.powers:
            self._forms.setdefault(base, Product(fmpq(1), form.powers))
        return self.times([Product(content, common), form])

    def _lead(self, a: Expr, b: Expr) -> int:
        """Order exponents by the leading coefficient of a − b, so that a shift changes nothing."""
        gap = self.simplify(a - b)
        if isinstance(gap, Number):
            return (gap.value > 0) - (gap.value < 0)
        top, _ = Lifting(_opaque([gap])).fraction(gap)
        return 1 if top.leading_coefficient() > 0 else -1


def _gathered(parts: Sequence[Product]) -> list[Product]:
    like: dict[frozenset[tuple[Expr, Expr]], fmpq] = {}
    for part in parts:
        key = frozenset(part.powers.items())
        like[key] = like.get(key, fmpq(0)) + part.coefficient
    return [Product(c, dict(key)) for key, c in like.items() if c]


def _bases(parts: Sequence[Product]) -> list[Expr]:
    return sorted({base for part in parts for base in part.powers}, key=order)


def _opaque(exprs: Sequence[Expr]) -> list[Expr]:
    """Return the largest parts of which the expressions are rational functions."""
    found: set[Expr] = set()

    def scan(expr: Expr) -> None:
        if isinstance(expr, Add | Mul) or (isinstance(expr, Pow) and is_integer(expr.exponent)):
            for child in expr.children:
                scan(child)
        elif not isinstance(expr, Number):
            found.add(expr)

    for expr in exprs:
        scan(expr)
    return sorted(found, key=order)


def _coefficients(exprs: Sequence[Expr]) -> list[list[fmpq]]:
    """Return a matrix whose columns have the same rational dependences as the expressions."""
    fractions = list(map(Lifting(_opaque(exprs)).fraction, exprs))
    common = reduce(lambda a, b: a * b / a.gcd(b), (bottom for _, bottom in fractions))
    cleared = [(top * (common / bottom)).to_dict() for top, bottom in fractions]
    return [[p.get(m, fmpq(0)) for p in cleared] for m in {m for p in cleared for m in p}]

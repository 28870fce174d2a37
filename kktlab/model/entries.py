"""Arrays of known size written out, entry by entry, as the scalars that a solver works on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, product
from math import prod
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from kktlab.errors import DataError, LimitError, ShapeError, UnsupportedError
from kktlab.model.arrays import (
    Array,
    Dot,
    Entry,
    Inverse,
    MatMul,
    Norm,
    Ones,
    Range,
    Sum,
    Transpose,
    as_column,
)
from kktlab.model.expr import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Call,
    Expr,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    as_expr,
    call,
    factors,
    is_integer,
    mul,
    power,
    split_coefficient,
    terms,
)
from kktlab.model.names import entry_name
from kktlab.model.statement import Constraint, Relation, Trait

Position: TypeAlias = tuple[int, ...]  # of an entry, counting from 1
Indices: TypeAlias = Mapping[Symbol, int]  # the values of the indices that are in force

MOST_STEPS = 500_000
_LARGEST_SYMBOLIC_MATRIX = 6


class Entries:
    """Works out entries, and remembers them.

    >>> x = Symbol("x", (as_expr(2),))
    >>> Entries().entry(Dot(x, x - 1))
    x_1*(x_1 - 1) + x_2*(x_2 - 1)
    """

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Expr] = {}
        self._inverses: dict[tuple[tuple[Expr, ...], ...], list[list[Expr]]] = {}
        self._steps = 0

    def members(self, symbol: Symbol) -> list[Symbol]:
        """Return the distinct scalars that make up a declared array."""
        return list(dict.fromkeys(_member(symbol, at) for at in self.positions(symbol)))

    def positions(self, expr: Expr) -> Iterator[Position]:
        sizes = [self._whole(size, {}) for size in expr.shape]
        self._spend(prod(sizes))
        return product(*(range(1, size + 1) for size in sizes))

    def entries(self, expr: Expr, indices: Indices | None = None) -> list[Expr]:
        """Return every entry, row by row."""
        return [self.entry(expr, at, indices) for at in self.positions(expr)]

    def matrix(self, expr: Expr, indices: Indices | None = None) -> list[list[Expr]]:
        entries, width = self.entries(expr, indices), self._whole(expr.shape[1], {})
        return [entries[k : k + width] for k in range(0, len(entries), width)]

    def rows(self, constraint: Constraint) -> Iterator[Constraint]:
        """Yield the scalar constraints that a family, or a relation between arrays, stands for."""
        relation, name = constraint.relation, constraint.multiplier
        skipped = len(relation.gap.shape) - len(as_column(relation.gap).shape)  # a row's 1
        for place, indices in self._settings(constraint.ranges, {}):
            for at in self.positions(relation.left if relation.left.shape else relation.right):
                left, right = (self.entry(s, at, indices) for s in (relation.left, relation.right))
                multiplier = entry_name(name, (*place, *at[skipped:])) if name else None
                yield Constraint(Relation(left, relation.op, right), multiplier)

    def declared(self, symbol: Symbol) -> Iterator[Relation]:
        """Yield what a symbol's traits say of its entries."""
        if Trait.SIGN in symbol.traits:
            yield from (Relation(y**2, "=", ONE) for y in self.members(symbol))
        if Trait.SEMIDEFINITE in symbol.traits:  # Sylvester's criterion
            rows, definite = self.matrix(symbol), Trait.DEFINITE in symbol.traits
            for k in range(1, len(rows) + 1):
                for chosen in [range(k)] if definite else combinations(range(len(rows)), k):
                    minor = determinant([[rows[i][j] for j in chosen] for i in chosen], len(rows))
                    yield Relation(minor, ">" if definite else ">=")

    def entry(self, expr: Expr, at: Position = (), indices: Indices | None = None) -> Expr:
        """Return one entry of an expression. A scalar serves as every entry."""
        indices, at = indices or {}, at if expr.shape else ()
        if isinstance(expr, Symbol):
            return as_expr(indices[expr]) if expr in indices else _member(expr, at)
        if not expr.children:
            return expr
        key = (expr, at, *((i, k) for i, k in indices.items() if i in expr.symbols))
        if key not in self._known:
            self._spend(1)
            self._known[key] = self._work_out(expr, at, indices)
        return self._known[key]

    def _work_out(self, expr: Expr, at: Position, indices: Indices) -> Expr:
        def of(part: Expr, *place: int) -> Expr:
            return self.entry(part, place, indices)

        match expr:
            case Array(entries):
                return of(entries[at[0] - 1], *at[1:])
            case Ones():
                return ONE
            case Entry(base, subscripts):
                place = [self._whole(i, indices) for i in subscripts]
                for k, size in zip(place, base.shape, strict=False):
                    if not 1 <= k <= self._whole(size, {}):
                        raise ShapeError(
                            f"{expr.math().text} reaches entry {k}, but the entries run from 1 to "
                            f"{size}. Check the range of the index."
                        )
                return of(base, *place, *at)
            case Sum(body, over):
                self._spend(0, ahead=_nested_terms(expr))
                parts = (self.entry(body, at, i) for _, i in self._settings([over], indices))
                return _gathered(add(*parts))
            case Transpose(operand):
                return of(operand, *at[::-1][: len(operand.shape)])
            case Inverse(operand):
                return self._inverse(operand, indices)[at[0] - 1][at[1] - 1]
            case Dot(left, right):
                return add(*(_product(of(left, *k), of(right, *k)) for k in self.positions(left)))
            case MatMul(left, right) if len(left.shape) == 1:  # a column times a row
                return _product(of(left, at[0]), of(right, 1, at[1]))
            case MatMul(left, right):
                inner = range(1, self._whole(right.shape[0], {}) + 1)
                self._spend(len(inner))
                return add(*(_product(of(left, at[0], k), of(right, k, *at[1:])) for k in inner))
            case Norm(operand, order):
                return _norm(self.entries(operand, indices), of(order), ONE)
            case Pow((Norm(operand, order), Number(n) as exponent)) if n > 0:
                return _norm(self.entries(operand, indices), of(order), exponent)
            case Mul(operands):
                return _product(*(of(u, *at) for u in operands))
        return expr.rebuilt(tuple(of(child, *at) for child in expr.children))

    def _inverse(self, operand: Expr, indices: Indices) -> list[list[Expr]]:
        rows = self.matrix(operand, indices)
        key = tuple(map(tuple, rows))
        if key not in self._inverses:
            try:
                self._inverses[key] = _inverse(rows)
            except ZeroDivisionError:
                raise DataError(
                    f"{operand.math().text} has no inverse for this data. Check its entries."
                ) from None
        return self._inverses[key]

    def _settings(
        self, ranges: Sequence[Range], indices: Indices
    ) -> Iterator[tuple[Position, Indices]]:
        """Yield each setting of the indices, with its place in the family."""
        if not ranges:
            yield (), indices
            return
        first, *others = ranges
        start, stop = self._whole(first.start, indices), self._whole(first.stop, indices)
        self._spend(max(stop - start + 1, 0))
        for k in range(start, stop + 1):
            for place, inner in self._settings(others, {**indices, first.index: k}):
                yield (k - start + 1, *place), inner

    def _whole(self, expr: Expr, indices: Indices) -> int:
        value = self.entry(expr, (), indices)
        if value.symbols:
            size = min(s.name for s in value.symbols)
            raise UnsupportedError(
                f"The size {size} has no value. Give the data, or the size itself as in "
                f'problem.subs({{"{size}": 3}}). The KKT conditions and the dual need neither.'
            )
        if not isinstance(value, Number) or not is_integer(value):
            raise ShapeError(f"An index or a size must be a whole number, and {value} is not.")
        return int(value.value.p)

    def _spend(self, steps: int, ahead: int = 0) -> None:
        self._steps += steps
        if self._steps + ahead > MOST_STEPS:
            raise LimitError(
                f"Written out in scalars, this problem has more than {MOST_STEPS:,} terms. "
                "Use less data, or a numerical solver."
            )


def _nested_terms(expr: Expr) -> int:
    """Return how many terms ΣΣ… will have at least, so that too many can be refused at once."""
    if not isinstance(expr, Sum) or not isinstance(
        length := expr.over.stop - expr.over.start, Number
    ):
        return 1
    return max(int(length.value), 0) * _nested_terms(expr.body)


def _member(symbol: Symbol, at: Position) -> Symbol:
    if Trait.SYMMETRIC in symbol.traits:
        at = (*at[:-2], *sorted(at[-2:]))
    return Symbol(entry_name(symbol.name, at)) if at else symbol


def _product(*operands: Expr) -> Expr:
    """Return the product, with x·x written x²."""
    uses = Counter(factors(mul(*operands)))
    return mul(*(power(factor, n) for factor, n in uses.items()))


def _gathered(total: Expr) -> Expr:
    """Add up the multiples of one product of names, such as λ₁λ₂ and λ₂λ₁."""
    like: dict[object, tuple[Expr, Expr]] = {}
    for k, term in enumerate(terms(total)):
        rest = split_coefficient(term)[1]
        names = Counter(factors(rest))
        kind = frozenset(names.items()) if all(isinstance(u, Symbol) for u in names) else k
        number = factors(term)[0] if rest != term else ONE
        before, first = like.get(kind, (None, rest))
        like[kind] = number if before is None else before + number, first
    return add(*(number * rest for number, rest in like.values()))


def _norm(entries: list[Expr], order: Expr, exponent: Expr) -> Expr:
    """Return ‖entries‖ to a power, with no root where the power undoes it."""
    even = is_integer(order * HALF)
    sizes = [u if even else _magnitude(u) for u in entries if u != ZERO] or [ZERO]
    if order != INFINITY and (sizes[1:] or is_integer(exponent / order)):
        return power(add(*(power(u, order) for u in sizes)), exponent / order)
    return power(call("max", *sizes) if sizes[1:] else _magnitude(sizes[0]), exponent)


def _magnitude(u: Expr) -> Expr:
    if isinstance(u, Call) and u.name == "abs":
        return u
    return Number(abs(u.value), u.decimal) if isinstance(u, Number) else call("abs", u)


def _inverse(rows: list[list[Expr]]) -> list[list[Expr]]:
    n = len(rows)
    numbers = [u.value for row in rows for u in row if isinstance(u, Number)]
    if len(numbers) == n * n:
        return [list(map(as_expr, row)) for row in fmpq_mat(n, n, numbers).inv().tolist()]

    def cofactor(i: int, j: int) -> Expr:
        minor = [row[:j] + row[j + 1 :] for k, row in enumerate(rows) if k != i]
        return mul(fmpq(-1) ** (i + j), determinant(minor, n))

    whole = determinant(rows, n)
    return [[cofactor(j, i) / whole for j in range(n)] for i in range(n)]


def determinant(rows: list[list[Expr]], whole_size: int = 0) -> Expr:
    """Expand along the rows. This is for matrices that have letters in them, and so are small."""
    if whole_size > _LARGEST_SYMBOLIC_MATRIX:
        raise LimitError(
            f"A matrix with letters in it can be written out up to size "
            f"{_LARGEST_SYMBOLIC_MATRIX}, not {whole_size}. Give its entries with subs()."
        )

    @cache
    def minor(columns: tuple[int, ...]) -> Expr:
        if not columns:
            return ONE
        row = rows[-len(columns)]
        rest = [columns[:k] + columns[k + 1 :] for k in range(len(columns))]
        return add(*(_product(row[j] * (-1) ** k, minor(rest[k])) for k, j in enumerate(columns)))

    return minor(tuple(range(len(rows))))

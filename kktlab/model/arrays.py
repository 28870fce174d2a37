"""Vectors, matrices and indexed families, of numeric or symbolic size. Indices start at 1."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kktlab.document import Math
from kktlab.errors import ShapeError
from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Mul,
    Pow,
    Shape,
    Symbol,
    as_expr,
    mul,
    shape_error,
)


@dataclass(frozen=True)
class Range:
    """index = start..stop, both ends included."""

    index: Symbol
    start: Expr
    stop: Expr

    def math(self) -> Math:
        from kktlab.model.printing import typeset

        return typeset(self)


@dataclass(frozen=True, eq=False, repr=False)
class Array(Expr):
    """A vector written out, or a matrix written as a vector of rows.

    Data that was put in for a parameter keeps the parameter's name, by which formulas show it.
    """

    entries: tuple[Expr, ...]
    name: str = ""
    traits: frozenset[str] = frozenset()  # those that the parameter was declared with

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.entries

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return Array(children, self.name, self.traits)

    @cached_property
    def shape(self) -> Shape:
        return (as_expr(len(self.entries)), *self.entries[0].shape)


@dataclass(frozen=True, eq=False, repr=False)
class Entry(Expr):
    """xᵢ or Aᵢⱼ. One index on a matrix, or on a family of vectors, gives a (column) vector."""

    base: Expr
    indices: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.base, *self.indices)

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return entry(*children)

    @cached_property
    def shape(self) -> Shape:
        return self.base.shape[len(self.indices) :]


@dataclass(frozen=True, eq=False, repr=False)
class Sum(Expr):
    """Σ body, as the index runs over a range."""

    body: Expr
    over: Range

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.body, self.over.start, self.over.stop)

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        body, start, stop = children
        return ZERO if body == ZERO else Sum(body, Range(self.over.index, start, stop))

    @cached_property
    def shape(self) -> Shape:
        return self.body.shape

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        limits = self.over.start.symbols | self.over.stop.symbols
        return (self.body.symbols - {self.over.index}) | limits

    def replace(self, values: Mapping[Any, Expr]) -> Expr:
        """Replace as any expression does, but never touch or capture the sum's own index."""
        if self in values:
            return values[self]
        index, body = self.over.index, self.body
        inner = {old: new for old, new in values.items() if index not in old.symbols}
        arriving = {
            s for old, new in inner.items() if old.symbols <= body.symbols for s in new.symbols
        }
        if index in arriving:
            index = fresh_index(arriving | body.symbols)
            body = body.replace({self.over.index: index})
        limits = self.over.start.replace(values), self.over.stop.replace(values)
        return Sum(body.replace(inner), Range(index, *limits))


@dataclass(frozen=True, eq=False, repr=False)
class _Unary(Expr):
    operand: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.operand,)


class Transpose(_Unary):
    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return transpose(*children)

    @cached_property
    def shape(self) -> Shape:
        shape = self.operand.shape
        return (ONE, *shape) if len(shape) == 1 else shape[::-1]


class Inverse(_Unary):
    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return Inverse(*children)

    @cached_property
    def shape(self) -> Shape:
        return self.operand.shape


class Ones(_Unary):
    """The vector of ones in A𝟏. Its operand is its size."""

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return Ones(*children)

    @cached_property
    def shape(self) -> Shape:
        return (self.operand,)


@dataclass(frozen=True, eq=False, repr=False)
class Norm(Expr):
    """The p-norm of an array's entries; `order` is a number p ≥ 1 or INFINITY."""

    operand: Expr
    order: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.operand, self.order)

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return Norm(*children)


@dataclass(frozen=True, eq=False, repr=False)
class _Product(Expr):
    left: Expr
    right: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.left, self.right)


class Dot(_Product):
    """The inner product leftᵀright of two vectors; uᵀQv is Dot(u, Qv)."""

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return dot(*children)


class MatMul(_Product):
    """A matrix product whose result is not a scalar."""

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return times(*children)

    @cached_property
    def shape(self) -> Shape:
        return (self.left.shape[0], *self.right.shape[1:])


def fresh_index(taken: set[Symbol] | frozenset[Symbol]) -> Symbol:
    names = [*"ijklpqrs", *(f"i{k}" for k in range(1, len(taken) + 2))]
    return next(Symbol(name) for name in names if Symbol(name) not in taken)


def unshadowed(expr: Expr, taken: frozenset[Symbol]) -> Expr:
    """Rename the index of any sum whose letter is in use outside it."""
    if isinstance(expr, Sum):
        old = expr.over.index
        index = fresh_index(taken | expr.body.symbols) if old in taken else old
        body = unshadowed(expr.body.replace({old: index}), taken | {index})
        return Sum(body, Range(index, expr.over.start, expr.over.stop))
    return expr.map(lambda child: unshadowed(child, taken))


def entry(base: Expr, *indices: Expr) -> Expr:
    if base == ZERO:  # what is left of an array that was multiplied by 0
        return ZERO
    if isinstance(base, Ones) and indices:
        return ONE
    if isinstance(base, Entry):
        return entry(base.base, *base.indices, *indices)
    if len(indices) > len(base.shape):
        raise ShapeError(
            f"{base} takes {len(base.shape)} indices, not {len(indices)}. Check its declaration."
        )
    return Entry(base, indices) if indices else base


def component(expr: Expr, at: tuple[Expr, ...]) -> Expr:
    """Return an entry as it is best read: xᵢ − 1 and log xᵢ, but (Ax − b)ᵢ. A scalar is its own."""
    if not expr.shape:
        return expr
    is_plain = not any(isinstance(node, MatMul | Sum) and node.shape for node in expr.walk())
    if isinstance(expr, Mul | Pow | Call) or (isinstance(expr, Add) and is_plain):
        return expr.map(lambda operand: component(operand, at))
    return entry(expr, *at)


def transpose(x: Expr) -> Expr:
    if isinstance(x, Transpose):
        return x.operand
    if not x.shape or (isinstance(x, Symbol) and "symmetric" in x.traits):
        return x
    if len(x.shape) == 2 and x.shape[0] == ONE and isinstance(x, MatMul):
        return times(transpose(x.right), transpose(x.left))  # a row becomes a plain vector
    return Transpose(x)


def as_column(expr: Expr) -> Expr:
    """Return yᵀA − cᵀ as Aᵀy − c. Anything but a row is left as it is."""

    def turned(u: Expr) -> Expr:
        return u.map(turned) if isinstance(u, Add | Mul) else transpose(u)

    is_row = len(expr.shape) == 2 and expr.shape[0] == ONE
    with suppress(ShapeError):
        return column if is_row and len((column := turned(expr)).shape) == 1 else expr
    return expr


def inverse(matrix: Expr) -> Expr:
    return matrix.operand if isinstance(matrix, Inverse) else Inverse(matrix)


def dot(u: Expr, v: Expr) -> Expr:
    if ZERO in (u, v):
        return ZERO
    if u.shape != v.shape or len(u.shape) > 1:
        raise shape_error("take the inner product of", u, v)
    return Dot(u, v) if u.shape else mul(u, v)


def times(left: Expr, right: Expr) -> Expr:
    """Return what writing two things side by side means: scaling, an inner or a matrix product."""
    if not left.shape or not right.shape:
        return mul(left, right)
    (a, left), (b, right) = _scale_and_array(left), _scale_and_array(right)
    inner = left.shape[1] if len(left.shape) == 2 else ONE
    is_row = isinstance(left, Transpose) and len(left.operand.shape) == 1
    if is_row and len(right.shape) == 1:
        return mul(a, b, dot(transpose(left), right))
    if inner != right.shape[0] or len(left.shape) + len(right.shape) not in (3, 4):
        raise shape_error("multiply", left, right)
    if isinstance(left, MatMul):  # to the right, so that uᵀQv is an inner product
        return mul(a, b, times(left.left, times(left.right, right)))
    return mul(a, b, MatMul(left, right))


def _scale_and_array(x: Expr) -> tuple[Expr, Expr]:
    if not isinstance(x, Mul):
        return ONE, x
    return mul(*(f for f in x.operands if not f.shape)), mul(*(f for f in x.operands if f.shape))

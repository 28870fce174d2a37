"""Expressions as the user wrote them: terms keep their order and nothing is expanded.

Build them with `add`, `mul`, `power`, `call` and the operators, which fold numbers but never cancel
anything that could be undefined, so an expression keeps the domain it was typed with.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq, fmpz

from kktlab.algebra.numbers import Algebraic
from kktlab.errors import LimitError, ShapeError

if TYPE_CHECKING:
    from kktlab.document import Math

Shape: TypeAlias = "tuple[Expr, ...]"  # () a scalar, (n,) a column, (1, n) a row, (m, n) a matrix
Operand: TypeAlias = "Expr | int | fmpq | Algebraic"

LARGEST_NUMBER_BITS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Expr:
    """A node of an immutable tree. Two trees are equal if they are written alike."""

    @property
    def children(self) -> tuple["Expr", ...]:
        return ()

    def rebuilt(self, children: tuple["Expr", ...]) -> "Expr":
        """Return the same operation on other children."""
        return self

    @property
    def shape(self) -> Shape:
        return ()

    @cached_property
    def symbols(self) -> frozenset["Symbol"]:
        """The names on which the value depends."""
        return frozenset().union(*[child.symbols for child in self.children])

    def walk(self) -> Iterator["Expr"]:
        """Yield every subexpression, inner ones first."""
        for child in self.children:
            yield from child.walk()
        yield self

    def map(self, change: Callable[["Expr"], "Expr"]) -> "Expr":
        """Return the same operation on changed children."""
        old = self.children
        new = tuple(map(change, old))
        return self if all(a is b for a, b in zip(old, new, strict=True)) else self.rebuilt(new)

    def replace(self, values: Mapping[Any, "Expr"]) -> "Expr":
        """Return the expression with other expressions in place of some of its parts."""
        return values[self] if self in values else self.map(lambda child: child.replace(values))

    def math(self) -> "Math":
        from kktlab.model.printing import typeset

        return typeset(self)

    def __str__(self) -> str:
        from kktlab.model.printing import source

        return source(self)

    __repr__ = __str__

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        return (type(self), *[getattr(self, f.name) for f in fields(self) if f.compare])

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Expr) and type(self) is type(other) and self._key == other._key
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # A cached hash would be wrong in another process.
        return type(self), tuple(getattr(self, f.name) for f in fields(self))

    def __add__(self, other: Operand) -> "Expr":
        return add(self, other)

    def __radd__(self, other: Operand) -> "Expr":
        return add(other, self)

    def __sub__(self, other: Operand) -> "Expr":
        return add(self, mul(-1, other))

    def __rsub__(self, other: Operand) -> "Expr":
        return add(other, -self)

    def __neg__(self) -> "Expr":
        return mul(-1, self)

    def __mul__(self, other: Operand) -> "Expr":
        return mul(self, other)

    def __rmul__(self, other: Operand) -> "Expr":
        return mul(other, self)

    def __truediv__(self, other: Operand) -> "Expr":
        return mul(self, power(other, -1))

    def __rtruediv__(self, other: Operand) -> "Expr":
        return mul(other, power(self, -1))

    def __pow__(self, other: Operand) -> "Expr":
        return power(self, other)


@dataclass(frozen=True, eq=False, repr=False)
class Number(Expr):
    """A rational number. One that was typed as a decimal prints as a decimal."""

    value: fmpq
    decimal: bool = field(default=False, compare=False)

    def __hash__(self) -> int:
        return hash((self.value.p, self.value.q))


@dataclass(frozen=True, eq=False, repr=False)
class Irrational(Expr):
    """A real root of a polynomial, held exactly."""

    value: Algebraic


@dataclass(frozen=True, eq=False, repr=False)
class Approximate(Expr):
    """A number proved to lie within `radius` of `middle`; with no radius, a mere estimate."""

    middle: fmpq
    radius: fmpq | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Expr):
    """pi, e, or oo for infinity."""

    name: str


@dataclass(frozen=True, eq=False, repr=False)
class Symbol(Expr):
    """A variable, parameter, multiplier, size or index. Its name alone identifies it.

    A family such as xᵢ ∈ ℝᵈ for i = 1..N is one symbol with sizes (N, d).
    `traits` are what was declared of it beyond relations: see `model.statement.Trait`.
    """

    name: str
    sizes: Shape = field(default=(), compare=False)
    traits: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def shape(self) -> Shape:
        return self.sizes

    @cached_property
    def symbols(self) -> frozenset["Symbol"]:
        return frozenset([self])

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class _Operation(Expr):
    """An operation that works entry by entry; a scalar operand serves every entry."""

    operands: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.operands

    @cached_property
    def shape(self) -> Shape:
        return next((operand.shape for operand in self.operands if operand.shape), ())


class Add(_Operation):
    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return add(*children)


class Mul(_Operation):
    """A product, with its rational coefficient first. For matrix products see `arrays.times`."""

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return mul(*children)


class Pow(_Operation):
    """A power; also a root, and with a negative exponent a denominator."""

    @property
    def base(self) -> Expr:
        return self.operands[0]

    @property
    def exponent(self) -> Expr:
        return self.operands[1]

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return power(*children)


@dataclass(frozen=True, eq=False, repr=False)
class Call(_Operation):
    """One of `functions.FUNCTIONS`, applied to its operands."""

    name: str

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return call(self.name, *children)


ZERO, ONE, HALF = Number(fmpq(0)), Number(fmpq(1)), Number(fmpq(1, 2))
PI, E, INFINITY = Constant("pi"), Constant("e"), Constant("oo")


def as_expr(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    return Irrational(value) if isinstance(value, Algebraic) else Number(fmpq(value))


def terms(expr: Expr) -> tuple[Expr, ...]:
    return expr.operands if isinstance(expr, Add) else (expr,)


def factors(expr: Expr) -> tuple[Expr, ...]:
    return expr.operands if isinstance(expr, Mul) else (expr,)


def split_coefficient(expr: Expr) -> tuple[fmpq, Expr]:
    """Return the rational coefficient, and what it multiplies."""
    first, *rest = factors(expr)
    if not isinstance(first, Number):
        return fmpq(1), expr
    return first.value, Mul(tuple(rest)) if len(rest) > 1 else rest[0] if rest else ONE


def is_integer(expr: Expr) -> bool:
    return isinstance(expr, Number) and expr.value.q == 1


def add(*operands: Operand) -> Expr:
    """Return the sum, with its numbers gathered where the first of them stood."""
    found: list[Expr] = []
    place, total, decimal = None, fmpq(0), False
    for operand in operands:
        for term in terms(as_expr(operand)):
            if isinstance(term, Number):
                place = len(found) if place is None and term.value else place
                total, decimal = total + term.value, decimal or term.decimal
            else:
                found.append(term)
    if total or not found:
        found.insert(place or 0, _number(total, decimal))
    return found[0] if len(found) == 1 else Add(_matching(found, "add"))


def mul(*operands: Operand) -> Expr:
    """Return the product, entry by entry if more than one factor is an array."""
    found: list[Expr] = []
    coefficient, decimal = fmpq(1), False
    for operand in operands:
        for factor in factors(as_expr(operand)):
            if isinstance(factor, Number):
                coefficient, decimal = coefficient * factor.value, decimal or factor.decimal
            else:
                found.append(factor)
    if not found or (not coefficient and all(map(_always_defined, found))):
        return _number(coefficient, decimal)
    for log in [f for f in found if isinstance(f, Call) and f.name == "log"]:
        scale, u = split_coefficient(log.operands[0])
        # u log u is a function in its own right: it is 0 at 0
        has_u = all(found.count(f) >= factors(u).count(f) for f in factors(u))
        if has_u and scale and scale in (1, coefficient):
            found[found.index(log)] = Call(log.operands, "xlogx")
            coefficient /= scale
            for f in factors(u):
                found.remove(f)
    if coefficient != 1:
        found.insert(0, _number(coefficient, decimal))
    return found[0] if len(found) == 1 else Mul(_matching(found, "multiply"))


def power(base: Operand, exponent: Operand) -> Expr:
    base, exponent = as_expr(base), as_expr(exponent)
    if base == E:
        return call("exp", exponent)
    if not isinstance(exponent, Number):
        return Pow((base, exponent))
    n = exponent.value
    if n == 1:
        return base
    if n == 0 and _always_defined(base):
        return ONE
    if isinstance(base, Number) and (base.value or n > 0):
        if base.value.height_bits() * abs(n) > LARGEST_NUMBER_BITS:
            raise _too_large()
        if (root := _rational_root(base.value, n.q)) is not None:
            return _number(root ** int(n.p), base.decimal)
    return Pow((base, exponent))


def call(name: str, *operands: Operand) -> Expr:
    arguments = tuple(map(as_expr, operands))
    if len(arguments) > 2:  # min and max of many are nested pairs
        half = len(arguments) // 2
        pair = [
            a[0] if len(a) == 1 else call(name, *a) for a in (arguments[:half], arguments[half:])
        ]
        return call(name, *pair)
    return Call(arguments, name)


def _rational_root(x: fmpq, n: fmpz) -> fmpq | None:
    if n == 1 or x in (0, 1):
        return x
    if x < 0 or n > x.height_bits():
        return None
    root = fmpq(x.p.root(int(n)), x.q.root(int(n)))
    return root if root ** int(n) == x else None


def _number(value: fmpq, decimal: bool) -> Number:
    if value.height_bits() > LARGEST_NUMBER_BITS:
        raise _too_large()
    return Number(value, decimal)


def _too_large() -> LimitError:
    return LimitError("A number here has more than 30,000 digits. Rescale the problem.")


def _always_defined(expr: Expr) -> bool:
    from kktlab.model.functions import domain

    return not domain(expr)


def _matching(operands: list[Expr], verb: str) -> tuple[Expr, ...]:
    arrays = [operand for operand in operands if operand.shape]
    for other in arrays[1:]:
        if other.shape != arrays[0].shape:
            raise shape_error(verb, arrays[0], other)
    return tuple(operands)


def shape_error(verb: str, *operands: Expr) -> ShapeError:
    def described(expr: Expr) -> str:
        sizes = " × ".join(map(str, expr.shape))
        kind = ("a number", f"a vector of size {sizes}", f"a matrix of size {sizes}")
        return f"{expr} ({kind[min(len(expr.shape), 2)]})"

    return ShapeError(
        f"Cannot {verb} {' and '.join(map(described, operands))}. "
        "Check the declared sizes and the transposes."
    )

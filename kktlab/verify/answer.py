"""An answer as a student states it. A decimal stands for every number that rounds to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, nextafter

from flint import fmpq

from kktlab.document import Math
from kktlab.model.expr import Approximate, Expr, Symbol, as_expr
from kktlab.model.intervals import Interval
from kktlab.model.statement import Relation
from kktlab.model.values import Undecided, Value, approximate, compare
from kktlab.solve.phrases import shown
from kktlab.solve.point import Point
from kktlab.solve.solution import Status

NO_SOLUTION = frozenset([Status.INFEASIBLE, Status.UNBOUNDED, Status.NOT_ATTAINED])


@dataclass(frozen=True)
class Typed:
    """A number at face value, and how far the number meant may lie from it."""

    value: Value
    slack: fmpq = field(default_factory=fmpq)  # half a unit in the last place; 0 if exact
    digits: str = ""  # a decimal as it was typed, with its trailing zeros

    @property
    def ends(self) -> tuple[Value, Value]:
        return self.value - self.slack, self.value + self.slack

    @property
    def interval(self) -> Interval:
        low, high = map(approximate, self.ends)
        for _ in range(4):  # `approximate` may be out in the last bit
            low, high = nextafter(low, -inf), nextafter(high, inf)
        return Interval(low, high)

    def fits(self, true: Value) -> bool:
        """Say whether `true` is this number or rounds to it; a tie may round either way."""
        if isinstance(true, Expr) and any(map(_is_estimate, true.walk())):
            raise Undecided
        if not self.slack:
            return compare(true, self.value) == 0
        low, high = self.ends
        return compare(true, low) >= 0 and compare(true, high) <= 0

    def bounds(self, expr: Expr) -> list[Relation]:
        """Return the relations that say that `expr` fits."""
        if not self.slack:
            return [Relation(expr, "=", as_expr(self.value))]
        low, high = map(as_expr, self.ends)
        # Along a line of optimisers there is always a tie. Count it only if rounding away from
        # zero, or to an even digit, would give these digits.
        is_odd = (self.value / (4 * self.slack)).q == 2
        return [
            Relation(expr, ">" if is_odd and self.value < 0 else ">=", low),
            Relation(expr, "<" if is_odd and self.value > 0 else "<=", high),
        ]

    def widened(self, factor: int) -> "Typed":
        return Typed(self.value, factor * self.slack, self.digits)

    def negated(self) -> "Typed":
        digits = (
            self.digits[1:] if self.digits.startswith("-") else self.digits and f"-{self.digits}"
        )
        return Typed(-self.value, self.slack, digits)

    def math(self) -> Math:
        if not self.digits:
            return shown(self.value)
        return Math(self.digits.replace("-", "−"), self.digits.replace("…", r"\ldots"))


def _is_estimate(node: Expr) -> bool:
    return isinstance(node, Approximate) and node.radius is None


@dataclass(frozen=True)
class Stated:
    """One point of an answer. Whatever the student left out is missing here."""

    coordinates: Mapping[Symbol, Typed]
    prices: Mapping[int, Typed] = field(default_factory=dict)  # by place in `program.constraints`
    value: Typed | None = None

    @property
    def is_rounded(self) -> bool:
        return any(typed.slack for typed in self.coordinates.values())

    @property
    def bounds(self) -> list[Relation]:
        """The relations that say that a point rounds to this one."""
        return [r for x, typed in self.coordinates.items() for r in typed.bounds(x)]

    def face_value(self, variables: Sequence[Symbol]) -> tuple[Value, ...]:
        """Return the coordinates as typed; none, unless all are given."""
        is_whole = len(self.coordinates) == len(variables)
        return tuple(self.coordinates[x].value for x in variables) if is_whole else ()

    def fits(self, point: Point) -> bool:
        """Say whether a point rounds to the coordinates given."""
        return all(typed.fits(point.at(x)) for x, typed in self.coordinates.items())

    def numbers(self) -> Iterator[Typed]:
        yield from (*self.coordinates.values(), *self.prices.values())
        if self.value:
            yield self.value


@dataclass(frozen=True)
class Answer:
    """Some points, or the claim that there is no solution."""

    points: tuple[Stated, ...] = ()
    claim: frozenset[Status] = frozenset()  # the statuses under which the claim would be true
    bound: Typed | None = None  # the infimum or supremum that comes with the claim
    is_reversed: bool = False  # the claim is about the maximum of a minimisation, or the reverse
    # The further points that (±1, ±1) stands for if its signs are chosen independently.
    implied: tuple[Stated, ...] = ()
    renamed: Mapping[str, Symbol] = field(default_factory=dict)  # the student's multipliers

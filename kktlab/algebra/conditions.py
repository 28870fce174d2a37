"""Sign conditions on polynomials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from flint import fmpq

from kktlab.algebra.numbers import Algebraic, Real, Root, precisions, sign
from kktlab.algebra.polynomials import Poly, evaluate, polynomial_in


@dataclass(frozen=True)
class Condition:
    """The polynomial has one of these signs: (0,) is an equation, (-1, 0) is p ≤ 0, and so on."""

    poly: Poly
    signs: tuple[int, ...]

    def negated(self) -> "Condition":
        return Condition(self.poly, tuple(s for s in (-1, 0, 1) if s not in self.signs))

    def holds(self, point: Sequence[Real]) -> bool:
        return sign(evaluate(self.poly, point)) in self.signs

    @staticmethod
    def isolating(p: Poly, x: Real) -> list["Condition"]:
        """Return conditions with rational coefficients that together say p = x."""
        if not isinstance(x, Algebraic):
            return [Condition(p - x, (0,))]
        low, high = _isolating_interval(x.root)
        return [
            Condition(polynomial_in(x.root.coefficients, p), (0,)),
            Condition(p - low, (1,)),
            Condition(p - high, (-1,)),
        ]


@dataclass(frozen=True)
class Either:
    """At least one of the options holds."""

    options: tuple[Condition, ...]


Formula: TypeAlias = Condition | Either


def _isolating_interval(root: Root) -> tuple[fmpq, fmpq]:
    # Arb's ball holds this root and no other.
    enclosure = root.ball(next(precisions()))
    middle, radius = enclosure.mid().fmpq(), enclosure.rad().fmpq()
    return middle - radius, middle + radius

"""Interval arithmetic on whole arrays, rounded outwards.

It assumes IEEE double precision, in which + − × ÷ are correctly rounded. An end may be infinite,
but is never nan.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kktlab.solve.numeric.tape import Array

EPSILON = 2.0**-52  # twice the largest relative error of one operation
TINY = 1e-150  # far more than underflow can lose, and its square is not slow, as subnormals are
_LARGEST = 1e308


def up(x: Array) -> Array:
    """Round up a result that is not negative."""
    return x * (1 + 2 * EPSILON) + TINY


@dataclass(frozen=True, slots=True)
class Intervals:
    """An array of closed intervals. Zero stays exact, so that signs survive."""

    low: Array
    high: Array

    @staticmethod
    def exactly(x: Any) -> "Intervals":
        return _known(x, x)

    @classmethod
    def everything(cls, *shape: int) -> "Intervals":
        return cls(np.full(shape, -np.inf), np.full(shape, np.inf))

    @staticmethod
    def around(middle: Array, radius: Array) -> "Intervals":
        return widened(middle - radius, middle + radius, EPSILON, 0.0)

    def __getitem__(self, index: Any) -> "Intervals":
        return Intervals(self.low[index], self.high[index])

    def __setitem__(self, index: Any, other: "Intervals") -> None:
        self.low[index], self.high[index] = other.low, other.high

    def transposed(self, *axes: int) -> "Intervals":
        return Intervals(self.low.transpose(*axes), self.high.transpose(*axes))

    @property
    def middle(self) -> Array:
        return self.low / 2 + self.high / 2

    @property
    def radius(self) -> Array:
        """At least the distance from `middle` to either end."""
        middle = self.middle
        return up(np.maximum(self.high - middle, middle - self.low))

    @property
    def width(self) -> Array:
        return self.high - self.low

    @property
    def magnitude(self) -> Array:
        return np.maximum(-self.low, self.high)

    @property
    def excludes_zero(self) -> Array:
        return (self.low > 0) | (self.high < 0)

    def meet(self, other: "Intervals") -> "Intervals":
        return Intervals(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    def hull(self, other: "Intervals") -> "Intervals":
        return Intervals(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def where(self, condition: Array, otherwise: "Intervals") -> "Intervals":
        return Intervals(
            np.where(condition, self.low, otherwise.low),
            np.where(condition, self.high, otherwise.high),
        )

    def __neg__(self) -> "Intervals":
        return Intervals(-self.high, -self.low)

    def __abs__(self) -> "Intervals":
        return Intervals(np.maximum(np.maximum(self.low, -self.high), 0.0), self.magnitude)

    def __add__(self, other: "Intervals") -> "Intervals":
        return widened(self.low + other.low, self.high + other.high, EPSILON, 0.0)

    def __sub__(self, other: "Intervals") -> "Intervals":
        return self + -other

    def __mul__(self, other: "Intervals") -> "Intervals":
        a, b, c, d = self.low, self.high, other.low, other.high
        # 0 · ∞ is nan, which fmin and fmax pass over: the other corners say as much.
        ac, ad, bc, bd = a * c, a * d, b * c, b * d
        low = np.fmin(np.fmin(ac, ad), np.fmin(bc, bd))
        high = np.fmax(np.fmax(ac, ad), np.fmax(bc, bd))
        can_be_negative = (a < 0) & (d > 0) | (b > 0) & (c < 0)
        can_be_positive = (b > 0) & (d > 0) | (a < 0) & (c < 0)
        product = widened(low, high, EPSILON, TINY)
        return Intervals(
            np.fmax(product.low, np.where(can_be_negative, -np.inf, 0.0)),
            np.fmin(product.high, np.where(can_be_positive, np.inf, 0.0)),
        )

    def reciprocal(self) -> "Intervals":
        """Bound 1/u wherever u is not 0."""
        straddles = (self.low < 0) & (self.high > 0)
        ends = widened(1 / self.high, 1 / self.low, EPSILON, TINY)
        low = np.where(straddles | (self.high == 0), -np.inf, ends.low)
        high = np.where(straddles | (self.low == 0), np.inf, ends.high)
        return Intervals(
            np.where((self.low >= 0) & (self.high > 0), np.maximum(low, 0), low),
            np.where((self.high <= 0) & (self.low < 0), np.minimum(high, 0), high),
        )

    def __matmul__(self, other: "Intervals") -> "Intervals":
        """Multiply stacks of bounded matrices, as midpoints and radii."""
        a, b, spread = self.middle, other.middle, other.radius
        rounding = (a.shape[-1] + 4) * EPSILON
        radius = np.abs(a) @ (spread + rounding * np.abs(b)) + self.radius @ (np.abs(b) + spread)
        return Intervals.around(a @ b, radius * (1 + rounding) + TINY)

    def sum(self, axis: int) -> "Intervals":
        rounding = self.low.shape[axis] * EPSILON
        return _known(
            self.low.sum(axis) - rounding * np.abs(self.low).sum(axis),
            self.high.sum(axis) + rounding * np.abs(self.high).sum(axis),
        )


def joined(parts: Sequence[Intervals], axis: int) -> Intervals:
    return Intervals(
        np.concatenate([part.low for part in parts], axis),
        np.concatenate([part.high for part in parts], axis),
    )


def widened(low: Array, high: Array, relative: float, absolute: Array | float) -> Intervals:
    """Allow for an error in each end. An end that overflowed inwards is pulled back."""
    low, high = np.minimum(low, _LARGEST), np.maximum(high, -_LARGEST)
    return _known(
        low - (relative * np.abs(low) + absolute), high + (relative * np.abs(high) + absolute)
    )


def _known(low: Array, high: Array) -> Intervals:
    """An end that is nan says nothing, so it becomes infinite."""
    return Intervals(np.fmax(low, -np.inf), np.fmin(high, np.inf))

"""Orders of growth rule out distant points where intervals see only ∞ − ∞ or 0 · ∞.

Write the unbounded variables as R·u, where R is the largest of their sizes, so that the
direction u lies on the surface of a cube. For a small box of directions, each node is some power
of R times an interval. That shows, for instance, that x⁴ outgrows 3x³ and that x·e⁻ˣ dies away.
A variable of degree d may be written as u·R^(1/d) instead, to put unlike powers on a level.
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.model.expr import Call, Expr, Number, Pow, call
from kktlab.solve.numeric.arithmetic import TINY, Intervals, joined, widened
from kktlab.solve.numeric.elementary import image
from kktlab.solve.numeric.splitting import halves
from kktlab.solve.numeric.tape import Array, Curves, Products, Sums, Tape, U

_ONE = 3600  # exponents are held exactly, as whole multiples of 1/3600
_STEEP = 10  # for k ≥ 1 and t ≥ 0, both eᵗ and cosh t exceed (t/k)ᵏ; this is the k that is used
_NONE = -(10**9)  # the exponent of a term that is 0
_SLICES, _MOST_BOXES = 4, 20_000


@dataclass(frozen=True)
class FarAway:
    """The points of a box at which R ≥ `start`, where R is the largest |xᵢ|^degreeᵢ."""

    tape: Tape
    box: Intervals
    start: float
    degrees: Array  # for each variable: whole numbers that divide 3600

    def is_empty(self, deadline: Deadline) -> bool:
        """Search the directions, shaving off slices that are ruled out and halving what is left."""
        k = len(self._unbounded)
        directions = Intervals(-np.ones((k, 2 * k)), np.ones((k, 2 * k)))
        directions[np.tile(range(k), 2), range(2 * k)] = Intervals.exactly(np.repeat([1, -1], k))
        work = 0
        for _ in range(40):
            deadline.check()
            if (
                not directions.low.size
                or (work := work + _SLICES * directions.low.size) > _MOST_BOXES
            ):
                break
            shaved = self._shaved(directions)
            is_left = (shaved.low <= shaved.high).all(axis=0)
            is_cut = is_left & (shaved.width == directions.width).all(axis=0)
            cut = shaved[:, is_cut]
            directions = joined([shaved[:, is_left & ~is_cut], halves(cut, cut.width.argmax(0))], 1)
        return not directions.low.size

    @property
    def _unbounded(self) -> Array:
        return np.flatnonzero(np.isinf(self.box.width[: self.tape.n, 0]))

    def _shaved(self, u: Intervals) -> Intervals:
        k, count = u.low.shape
        ends = np.linspace(u.low, u.high, _SLICES + 1, axis=1)
        slices = Intervals(ends[:, :-1], ends[:, 1:])
        trials = slices[None].where(np.eye(k, dtype=bool)[..., None, None], u[:, None, None])
        is_out = self._is_ruled_out(
            Intervals(trials.low.reshape(k, -1), trials.high.reshape(k, -1))
        )
        is_out = is_out.reshape(k, _SLICES, count)
        low, high = np.where(is_out, np.inf, slices.low), np.where(is_out, -np.inf, slices.high)
        return Intervals(low.min(axis=1), high.max(axis=1))

    def _is_ruled_out(self, directions: Intervals) -> Array:
        """Each node is Rᵖ·c, and lies in z. Say where the two cannot both be so."""
        z, c = (joined([self.box] * directions.low.shape[1], axis=1) for _ in range(2))
        p, x = np.zeros(z.low.shape, dtype=int), self._unbounded
        p[x] = _ONE // self.degrees[x, None]
        c[x] = directions.meet(z[x] * self._scale(-p[x]))
        z[x] = z[x].meet(c[x] * self._scale(p[x]))
        for layer in self.tape.layers:
            match layer:
                case Sums(nodes, operands):
                    weights = Intervals(*layer.ends[..., None])
                    terms = weights * c[operands]
                    p[nodes], c[nodes] = self._sum(p[operands], terms)
                    plain = (
                        (weights * z[operands]).sum(axis=1).meet(self._range(p[operands], terms))
                    )
                case Products(nodes, left, right):
                    p[nodes], c[nodes] = p[left] + p[right], c[left] * c[right]
                    plain = z[left] * z[right]
                case Curves(nodes, operands, formula):
                    p[nodes], c[nodes] = self._curve(formula, p[operands], c[operands], z[operands])
                    plain = image(formula, z[operands])
            z[nodes] = z[nodes].meet(plain).meet(c[nodes] * self._scale(p[nodes]))
            is_level = (p[nodes] >= 0) & np.isfinite(z[nodes].width) | (
                np.abs(p[nodes]) > -_NONE / 2
            )
            p[nodes], c[nodes] = np.where(is_level, 0, p[nodes]), z[nodes].where(is_level, c[nodes])
        return np.asarray((z.low > z.high).any(axis=0) | (c[x].low > c[x].high).any(axis=0))

    def _scale(self, p: Array) -> Intervals:
        """Return the range of Rᵖ."""
        first = self.start ** (p / _ONE)
        near = widened(first, first, 1e-12, TINY)
        low, high = np.where(p < 0, 0, near.low), np.where(p > 0, np.inf, near.high)
        return Intervals(np.maximum(low, 0), high).where(p != 0, Intervals.exactly(1.0))

    def _sum(self, p: Array, terms: Intervals) -> tuple[Array, Intervals]:
        top = np.where(terms.magnitude > 0, p, _NONE).max(axis=1)
        return top, (terms * self._scale(p - top[:, None])).sum(axis=1)

    def _range(self, p: Array, terms: Intervals) -> Intervals:
        """Bound a sum by its terms' lower ends, then the upper: an end of 0 hides nothing."""
        least, most = (
            self._sum(p, Intervals(end, end).where(np.isfinite(end), terms))
            for end in (terms.low, terms.high)
        )
        return Intervals(
            (least[1] * self._scale(least[0])).low, (most[1] * self._scale(most[0])).high
        )

    def _curve(
        self, formula: Expr, p: Array, c: Intervals, z: Intervals
    ) -> tuple[Array, Intervals]:
        level = image(formula, z)
        match formula:
            case Pow((_, Number(n))) if n.height_bits() < 20:
                is_exact = p * int(n.p) % int(n.q) == 0
                return is_exact * (p * int(n.p) // int(n.q)), image(formula, c).where(
                    is_exact, level
                )
            case Call(_, "abs"):
                return p, abs(c)
            case Call(_, "xlogx"):
                return p, c * image(call("log", U), z)
            case Call(_, "exp" | "cosh" as name):
                c = abs(c) if name == "cosh" else c
                side = np.where(p > 0, 1 * (c.low > 0) - (c.high < 0), 0)
                least = image((U / _STEEP) ** _STEEP, Intervals.exactly(abs(c).low)).low
                rising = Intervals(least, np.full_like(least, np.inf))
                found = rising.where(side > 0, rising.reciprocal().where(side < 0, level))
                return side * _STEEP * p, found
            case Call(_, "log"):
                # For t ≥ 1, log t lies between 0 and 4·t^(1/4).
                is_large = (z.low >= 1) & (p > 0) & (p % 4 == 0)
                most = image(4 * U ** fmpq(1, 4), c).hull(Intervals.exactly(0.0))
                return is_large * (p // 4), most.where(is_large, level)
        return np.zeros_like(p), level

"""A linear relaxation of each box, which bounds F and the nodes far better than intervals do.

Each product lies between McCormick's four planes, and each curve between its tangents and its
chord. The simplex method suggests multipliers in plain floating point. The bound that they give is
then worked out with allowance for rounding, as Neumaier and Shcherbina do, so it holds however
poor they are.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kktlab.deadline import Deadline
from kktlab.model.expr import Expr
from kktlab.solve.numeric.arithmetic import EPSILON, TINY, Intervals, joined, up
from kktlab.solve.numeric.elementary import bend, image
from kktlab.solve.numeric.propagation import narrow
from kktlab.solve.numeric.simplex import Simplex
from kktlab.solve.numeric.tape import Array, Curves, Layer, Products, Sums, Tape, derivatives

_WIDEST = 1e60  # a node that may be larger is left out, so that nothing overflows


@dataclass(frozen=True)
class Cuts:
    """Rows that say: low ≤ node − a·left − b·right ≤ high, with a number for each box."""

    nodes: Array
    left: Array
    right: Array
    a: Array
    b: Array
    within: Intervals


@dataclass(frozen=True)
class Relaxed:
    """Where the relaxation of each box is lowest, and what each node's cuts are worth there."""

    point: Array
    prices: Array


class Relaxation:
    """The columns are the nodes that are not sums, each scaled to lie between −1 and 1."""

    def __init__(self, tape: Tape, goals: Array, with_cuts: bool = True) -> None:
        """`goals` are the nodes to be bounded: first F, from below, and the rest on both sides."""
        self.tape, self.simplex, self._cut = tape, Simplex(), tape.layers if with_cuts else []
        weights = Intervals.exactly(np.eye(tape.size))
        is_row = np.zeros(tape.size, bool)
        for layer in tape.layers:
            if isinstance(layer, Sums):
                real = layer.ends.any(axis=0)
                places = np.broadcast_to(layer.nodes[:, None], real.shape)[real]
                weights[places, layer.operands[real]] = Intervals(*layer.ends)[real]
                is_row[layer.nodes] = (real & (layer.operands != tape.one)).sum(axis=1) > 1
        is_row[goals] = True
        self.columns = np.flatnonzero(~tape.is_sum)
        self.weights = weights[:, self.columns]
        self.rows = np.r_[self.columns, np.flatnonzero(is_row & tape.is_sum)]
        self.goals = np.array([self.rows.tolist().index(node) for node in goals], dtype=np.int64)

    def tighten(self, boxes: Intervals, hint: Array, deadline: Deadline) -> Relaxed:
        """Shrink the boxes in place. `hint` has a value of each node at which to draw a tangent."""
        slopes, offsets = self._linear(boxes)
        cuts = [cut for layer in self._cut for cut in _cuts(layer, boxes, hint)]
        blocks = [(slopes[:, self.rows], boxes[self.rows].transposed() - offsets[:, self.rows])]
        blocks += [_rows(cut, slopes, offsets) for cut in cuts]
        matrix = np.concatenate([rows for rows, _ in blocks], axis=1)
        reach = np.abs(matrix).sum(axis=2) * (1 + len(self.columns) * EPSILON) + TINY
        limits = joined([limits for _, limits in blocks], axis=1).meet(Intervals(-reach, reach))

        goals, multipliers, t = self._solve(matrix, limits, reach, deadline)
        found = _proved_range(matrix, limits, reach, goals, multipliers)
        conflict = found.meet(limits[np.arange(len(goals))[:, None], goals])
        nodes = self.rows[np.tile(self.goals, 2)]
        is_goal = goals == np.tile(self.goals, 2)
        found = (found + offsets[:, nodes]).where(is_goal, Intervals.everything())
        narrow(boxes, nodes, found.transposed())
        boxes.low[self.tape.one, (conflict.low > conflict.high).any(axis=1)] = np.inf

        prices = np.zeros_like(boxes.low)
        owners = np.concatenate([self.rows[:0], *(cut.nodes for cut in cuts)])
        np.add.at(prices, owners, np.abs(multipliers[:, 0, len(self.rows) :]).T)
        return Relaxed((offsets.middle + (slopes @ t[..., None])[..., 0]).T, prices)

    def _linear(self, boxes: Intervals) -> tuple[Array, Intervals]:
        """Write each node of each box as slopes · t + offset, with a little room for rounding."""
        column = boxes[self.columns].transposed()
        is_wide = ~(column.magnitude < _WIDEST)
        column = column.where(~is_wide, Intervals.exactly(0.0))
        weights = self.weights.middle
        doubt = (len(self.columns) + 16) * EPSILON * np.abs(weights) + 2 * self.weights.radius
        errors = up(column.magnitude) @ doubt.T + TINY
        errors[is_wide * 1.0 @ (self.weights.magnitude > 0).T > 0] = np.inf
        return weights * column.radius[:, None], Intervals.around(column.middle @ weights.T, errors)

    def _solve(
        self, matrix: Array, limits: Intervals, reach: Array, deadline: Deadline
    ) -> tuple[Array, Array, Array]:
        """Return rows to be bounded, each as a rough combination of all rows, and the lowest t."""
        count, m, n = matrix.shape
        explore = self.simplex.function(count, m, n, deadline)
        columns = np.ascontiguousarray(matrix.transpose(0, 2, 1) / reach[:, None])
        columns[:, :, :n] = np.eye(n)
        low, high = np.ascontiguousarray([limits.low / reach, limits.high / reach])
        low[:, self.goals[0]] = -1  # or the multipliers might say nothing of where to cut
        goals, t = np.tile(self.goals, (count, 2)), np.zeros((count, n))
        weights = np.zeros((count, 2 * len(self.goals), m))
        for k in range(count):
            deadline.check()
            if (refuted := explore(columns[k], low[k], high[k], self.goals, weights[k], t[k])) >= 0:
                goals[k, 0] = refuted
        weights *= np.take_along_axis(reach, goals, axis=1)[..., None] / reach[:, None]
        return goals, weights, t


def _proved_range(
    matrix: Array, limits: Intervals, reach: Array, goals: Array, multipliers: Array
) -> Intervals:
    """Bound goal · t, which is y · (rows · t) + (goal − y · rows) · t for any multipliers y."""
    each, sizes = np.arange(len(goals))[:, None], np.abs(multipliers)
    residual = np.abs(matrix[each, goals] - multipliers @ matrix).sum(axis=2)
    total = (sizes @ (reach + limits.magnitude)[..., None])[..., 0] + reach[each, goals]
    rounding = 4 * (sum(matrix.shape[1:]) + 4) * EPSILON * total
    spread = (sizes @ limits.radius[..., None])[..., 0] + residual + rounding
    return Intervals.around((multipliers @ limits.middle[..., None])[..., 0], up(spread))


def _rows(cut: Cuts, slopes: Array, offsets: Intervals) -> tuple[Array, Intervals]:
    """Return cuts in terms of t. The room in the offsets covers the rounding of these rows."""
    is_usable = (np.abs(cut.a) < _WIDEST) & (np.abs(cut.b) < _WIDEST)
    a, b = np.where(is_usable, cut.a, 0).T, np.where(is_usable, cut.b, 0).T
    rows = slopes[:, cut.nodes] - a[..., None] * slopes[:, cut.left]
    rows -= b[..., None] * slopes[:, cut.right]
    shift = Intervals.exactly(a) * offsets[:, cut.left] - offsets[:, cut.nodes]
    shift += Intervals.exactly(b) * offsets[:, cut.right]
    return rows, cut.within.where(is_usable, Intervals.everything()).transposed() + shift


def _cuts(layer: Layer, z: Intervals, hint: Array) -> Iterator[Cuts]:
    match layer:
        case Products(nodes, left, right):
            # uv − b·u − a·v = (u − a)(v − b) − ab, whose sign is known if (a, b) is a corner.
            u, v = z[np.tile(left, 4)], z[np.tile(right, 4)]
            a = np.concatenate([z.low[left], z.low[left], z.high[left], z.high[left]])
            b = np.concatenate([z.low[right], z.high[right], z.low[right], z.high[right]])
            at_a, at_b = Intervals.exactly(a), Intervals.exactly(b)
            within = (u - at_a) * (v - at_b) - at_a * at_b
            yield Cuts(np.tile(nodes, 4), np.tile(left, 4), np.tile(right, 4), b, a, within)
        case Curves(nodes, operands, formula):
            slopes, within = _lines(formula, z[operands], hint[operands, None])
            nodes, operands = np.tile(nodes, len(slopes)), np.tile(operands, len(slopes))
            shape = (len(nodes), -1)
            within = Intervals(within.low.reshape(shape), within.high.reshape(shape))
            slopes = slopes.reshape(shape)
            yield Cuts(nodes, operands, operands, slopes, np.zeros_like(slopes), within)


def _lines(formula: Expr, u: Intervals, hint: Array) -> tuple[Array, Intervals]:
    """Return some slopes s, and for each a bound on φ(u) − s·u.

    The interval is cut at a few points. On each piece the bound comes from Taylor's theorem at
    either end, and from the chord, above or below which φ strays by at most φ″·width²/8.
    """
    near = np.where((hint > u.low) & (hint < u.high), hint, 0.7 * u.low + 0.3 * u.high)
    inner = np.clip([(u.low + near) / 2, near, (near + u.high) / 2], u.low, u.high)
    knots = np.concatenate([u.low[None], np.sort(inner, axis=0), u.high[None]])
    at = Intervals.exactly(knots)
    heights, tangents = image(formula, at), image(derivatives(formula)[1], at)
    tangents = tangents.where(np.isfinite(knots), Intervals.everything())
    chord = (heights.middle[-1] - heights.middle[0]) / u.width
    slopes = np.concatenate([tangents.middle, chord[None]])
    s = Intervals.exactly(slopes[:, None])
    heights, tangents = heights - s * at, tangents - s
    bends = bend(formula, at[:-1].hull(at[1:]))
    step = (at[1:] - at[:-1]).hull(Intervals.exactly(0.0))
    sag = bends * step * step * Intervals.exactly(0.5)
    pieces = heights[:, :-1].hull(heights[:, 1:]) - sag * Intervals.exactly(0.25)
    pieces = pieces.meet(heights[:, :-1] + tangents[:, :-1] * step + sag)
    pieces = pieces.meet(heights[:, 1:] - tangents[:, 1:] * step + sag)
    within = Intervals(pieces.low.min(axis=1), pieces.high.max(axis=1))
    return slopes, within.where(np.isfinite(u.width), Intervals.everything())

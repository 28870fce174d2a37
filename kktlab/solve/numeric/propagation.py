"""Constraint propagation (HC4): bounds flow from operands to results, and back again.

A batch of boxes has an interval for each node of the tape and each box. A step may drop only those
points at which some node would fall outside its interval.
"""

import numpy as np

from kktlab.solve.numeric.arithmetic import EPSILON, Intervals
from kktlab.solve.numeric.elementary import image, preimage, quotient
from kktlab.solve.numeric.tape import Array, Curves, Products, Sums, Tape


def propagate(tape: Tape, boxes: Intervals, rounds: int) -> None:
    """Shrink the boxes in place, until a round achieves little."""
    forwards(tape, boxes)
    for _ in range(rounds):
        before = boxes.width
        _backwards(tape, boxes)
        forwards(tape, boxes)
        if not ((boxes.width < 0.9 * before).any(axis=0) & ~is_empty(boxes)).mean() > 0.25:
            return


def is_empty(boxes: Intervals) -> Array:
    return np.asarray((boxes.low > boxes.high).any(axis=0))


def forwards(tape: Tape, z: Intervals) -> None:
    for layer in tape.layers:
        match layer:
            case Sums(_, operands):
                found = (_weights(layer) * z[operands]).sum(axis=1)
            case Products(_, left, right):
                found = z[left] * z[right]
            case Curves(_, operands, formula):
                found = image(formula, z[operands])
        z[layer.nodes] = z[layer.nodes].meet(found)


def _backwards(tape: Tape, z: Intervals) -> None:
    for layer in reversed(tape.layers):
        w = z[layer.nodes]
        match layer:
            case Sums(_, operands):
                weights = _weights(layer)
                rest = _all_but_one(weights * z[operands])
                found = (w[:, None] - rest) * weights.reciprocal()
                narrow(z, operands, found.where(weights.excludes_zero, Intervals.everything()))
            case Products(_, left, right):
                narrow(z, left, quotient(w, z[right], z[left]))
                narrow(z, right, quotient(w, z[left], z[right]))
            case Curves(_, operands, formula):  # no two have the same operand
                z[operands] = z[operands].meet(preimage(formula, w, z[operands]))


def narrow(z: Intervals, nodes: Array, found: Intervals) -> None:
    """Intersect some nodes' intervals with others. A node may be named more than once."""
    assert z.low.flags.c_contiguous and z.high.flags.c_contiguous
    count = z.low.shape[1]
    places = (nodes[..., None] * count + np.arange(count)).ravel()
    np.maximum.at(z.low.ravel(), places, found.low.ravel())
    np.minimum.at(z.high.ravel(), places, found.high.ravel())


def _weights(layer: Sums) -> Intervals:
    return Intervals(*layer.ends[..., None])


def _all_but_one(terms: Intervals) -> Intervals:
    """Return, for each term along the second axis, the sum of the others."""

    def least(low: Array) -> Array:
        is_infinite = np.isinf(low)
        finite = np.where(is_infinite, 0, low)
        rounding = (low.shape[1] + 2) * EPSILON * np.abs(finite).sum(axis=1, keepdims=True)
        others = finite.sum(axis=1, keepdims=True) - finite - rounding
        unknown = (is_infinite.sum(axis=1, keepdims=True) > is_infinite) | ~np.isfinite(others)
        return np.where(unknown, -np.inf, others)

    return Intervals(least(terms.low), -least(-terms.high))

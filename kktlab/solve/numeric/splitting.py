"""Where to cut a box in two. Any choice is sound; a good one saves work."""

import numpy as np

from kktlab.solve.numeric.arithmetic import Intervals, joined
from kktlab.solve.numeric.region import Region
from kktlab.solve.numeric.relaxation import Relaxed
from kktlab.solve.numeric.tape import Array, Curves, Products, evaluated

_FARTHEST, _NARROWEST = 1e30, 1e-30


def can_be_cut(boxes: Intervals) -> Array:
    """Say of each node of each box whether floating point can still do anything with it."""
    is_wide = boxes.width >= 1e-12 * boxes.magnitude + _NARROWEST
    return np.asarray(is_wide & (abs(boxes).low < _FARTHEST))


def choices(region: Region, boxes: Intervals, relaxed: Relaxed, scale: Array) -> Array:
    """Return the node to cut in each box, or −1 if there is none. `scale` has typical widths."""
    size = np.zeros_like(boxes.low)
    size[region.operands] = _sizes(boxes[region.operands], scale[region.operands, None])
    # Mostly cut where the relaxation's error costs most, but never neglect a node for ever.
    weight = np.sqrt(_shares(size))
    scores = weight * (_shares(_costs(region, relaxed, size)) + 0.1 * weight)
    # Little is gained while a variable is unbounded: cut the one that comes nearest to 0.
    n, x = region.tape.n, boxes[: region.tape.n]
    scores[:n] = np.where(np.isinf(x.width), 2 + 1 / (1 + abs(x).low), scores[:n])
    scores[~can_be_cut(boxes)] = 0
    is_lost = (abs(x).low >= _FARTHEST).any(axis=0)
    return np.where((scores > 0).any(axis=0) & ~is_lost, scores.argmax(axis=0), -1)


def halves(boxes: Intervals, nodes: Array) -> Intervals:
    """Cut each box in the middle; but a range that spans many powers of ten, nearer to 0."""
    each = np.arange(len(nodes))
    cut = boxes[nodes, each]
    near, far = abs(cut).low, cut.magnitude
    step = np.minimum(np.sqrt((near + 1) * far), np.where(far > 1e9, 4 * near + near**1.5 + 4, far))
    outwards = np.where(cut.high >= -cut.low, step, -step)
    middle = np.where(far > 1e3 * (near + 1), outwards, cut.middle)
    both = joined([boxes, boxes], axis=1)
    both.high[nodes, each] = both.low[nodes, each + len(nodes)] = middle
    return both


def _sizes(z: Intervals, scale: Array) -> Array:
    """Return each width as a share of the typical one, on a linear or a logarithmic scale."""
    scale = np.where(np.isfinite(scale) & (scale > 0), scale, 1)
    spans = (np.arcsinh(z.high) - np.arcsinh(z.low)) / np.arcsinh(scale)
    return np.asarray(np.clip(np.nan_to_num(np.maximum(z.width / scale, spans)), 0, 1e3))


def _costs(region: Region, relaxed: Relaxed, size: Array) -> Array:
    z, costs = relaxed.point, np.zeros_like(size)
    for layer in region.tape.layers:
        match layer:
            case Products(nodes, left, right):
                error = relaxed.prices[nodes] * np.abs(z[nodes] - z[left] * z[right])
                for operands in (left, right):
                    np.add.at(costs, operands, error * size[operands] / (size[left] + size[right]))
            case Curves(nodes, operands, formula):
                error = np.abs(z[nodes] - evaluated(formula, z[operands]))
                costs[operands] += relaxed.prices[nodes] * error
    return np.nan_to_num(costs, posinf=0)


def _shares(amounts: Array) -> Array:
    return np.asarray(np.nan_to_num(amounts / amounts.max(axis=0)))

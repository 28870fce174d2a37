"""Bounds for variables that propagation alone leaves unbounded."""

from itertools import product

import numpy as np

from kktlab.deadline import Deadline
from kktlab.model.expr import Number, Pow
from kktlab.solve.numeric.arithmetic import Intervals
from kktlab.solve.numeric.basin import Basin
from kktlab.solve.numeric.growth import FarAway
from kktlab.solve.numeric.periods import periods
from kktlab.solve.numeric.propagation import propagate
from kktlab.solve.numeric.region import Region
from kktlab.solve.numeric.relaxation import Relaxation
from kktlab.solve.numeric.tape import Array, Curves, Tape


def to_one_period(region: Region, box: Intervals, z: Array) -> list[int]:
    """Keep each periodic variable near its value in z, and return their positions."""
    if region.is_bounded(box)[0]:
        return []
    lengths = {i: p for i, p in periods(region.program).items() if not region.is_logged[i]}
    for i, length in lengths.items():
        box[i] = box[i].meet(Intervals.around(np.nan_to_num(z[i]), np.array(length / 2)))
    propagate(region.tape, box, rounds=10)
    return list(lengths)


def to_the_centre(region: Region, box: Intervals, basin: Basin) -> None:
    """Fix the variables in which the Lagrangian is strictly convex, if it is linear in the rest."""
    curved = region.tape.variables_in(region.operands)
    if 0 < len(curved) < region.tape.n and basin.pins(box, curved):
        box[curved] = box[curved].meet(basin.centre[curved, None])
        propagate(region.tape, box, rounds=10)


def to_a_polytope(region: Region, box: Intervals, z: Array, deadline: Deadline) -> None:
    """Use the sums together, as in |x + y| ≤ 1 and |x − y| ≤ 1, given one point z of the box.

    The sums confine the nodes to a convex set. If its part within a wide fence about z keeps clear
    of that fence, then it has no part outside.
    """
    fence = Intervals.around(z[:, None], 1e6 * (1 + np.abs(z[:, None])))
    is_fenced = np.isinf(box.width[:, 0]) & ~region.tape.is_sum
    while not region.is_bounded(box)[0] and is_fenced.any():
        fenced = box.meet(fence).where(is_fenced[:, None], box)
        goals = np.r_[region.height, np.flatnonzero(is_fenced)]
        Relaxation(region.tape, goals, with_cuts=False).tighten(fenced, z, deadline)
        is_clear = ((fenced.low > fence.low) & (fenced.high < fence.high))[:, 0]
        if is_clear[is_fenced].all():
            box[:] = fenced
            propagate(region.tape, box, rounds=10)
            return
        is_fenced &= is_clear


def by_growth(region: Region, box: Intervals, z: Array, deadline: Deadline) -> None:
    """Bound the variables by the first of a few sizes beyond which nothing can lie."""
    n = region.tape.n
    plain, highest = np.ones(n, dtype=int), _highest_powers(region.tape)
    for degrees, factor in product([plain, highest][: 1 + (highest > 1).any()], (16, 1e3, 1e8)):
        if region.is_bounded(box)[0]:
            return
        is_unbounded = np.isinf(box.width[:n])
        start = factor * max(1, *np.abs(np.nan_to_num(z[:n]) ** degrees)[is_unbounded[:, 0]])
        if start < 1e30 and FarAway(region.tape, box, start, degrees).is_empty(deadline):
            size = 1.01 * start ** (1 / degrees[:, None])
            box[:n] = box[:n].meet(Intervals(-size, size)).where(is_unbounded, box[:n])
            propagate(region.tape, box, rounds=10)


def _highest_powers(tape: Tape) -> Array:
    """Return the highest power, up to 6, to which each variable is raised by itself."""
    degrees = np.ones(tape.size, dtype=int)
    for layer in tape.layers:
        match layer:
            case Curves(_, operands, Pow((_, Number(n)))):
                degrees[operands] = np.maximum(degrees[operands], min(int(n.floor()), 6))
    return degrees[: tape.n]

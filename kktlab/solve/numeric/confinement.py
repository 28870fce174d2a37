"""Bounds for variables that propagation alone leaves unbounded."""

from contextlib import suppress
from math import ceil

import numpy as np

from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.expr import as_expr
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import Relation
from kktlab.solve.decide import impossible
from kktlab.solve.numeric.arithmetic import Intervals
from kktlab.solve.numeric.periods import periods
from kktlab.solve.numeric.propagation import propagate
from kktlab.solve.numeric.region import Region
from kktlab.solve.numeric.relaxation import Relaxation
from kktlab.solve.numeric.tape import Array


def to_one_period(region: Region, box: Intervals, z: Array) -> list[int]:
    """Keep each periodic variable near its value in z, and return their positions."""
    if region.is_bounded(box)[0]:
        return []
    lengths = {i: p for i, p in periods(region.program).items() if not region.is_logged[i]}
    for i, length in lengths.items():
        box[i] = box[i].meet(Intervals.around(np.nan_to_num(z[i]), np.array(length / 2)))
    propagate(region.tape, box, rounds=10)
    return list(lengths)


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


def by_decision(region: Region, box: Intervals, z: Array, deadline: Deadline) -> None:
    """Ask Z3 whether the far points are ruled out, as they are where x⁴ outgrows 3x³."""
    program, ceiling = region.program, box.high[region.height, 0]
    level = [Relation(program.objective, "<=", as_expr(ceil(ceiling)))] if ceiling < np.inf else []
    facts = [*program.conditions, *level]
    size = ceil(max(1, *np.abs(np.nan_to_num(region.original(z)))))
    with suppress(OutOfTime, NotAlgebraic):
        for i, x in enumerate(program.variables):
            for side, end in ((-1, box.low), (1, box.high)) if not region.is_logged[i] else ():
                for far in (16 * size, 10**4 * size):
                    if np.isinf(end[i, 0]) and impossible(
                        [*facts, Relation(side * x, ">", as_expr(far))], deadline
                    ):
                        end[i, 0] = side * float(far) * 1.001
                        propagate(region.tape, box, rounds=10)

"""Branch and bound: shrink boxes, discard those that cannot hold a better point, cut the rest."""

from heapq import heappop, heappush
from itertools import count

import numpy as np

from kktlab.deadline import Deadline
from kktlab.solve.numeric.arithmetic import Intervals, joined
from kktlab.solve.numeric.incumbents import Incumbents
from kktlab.solve.numeric.propagation import propagate
from kktlab.solve.numeric.relaxation import Relaxation
from kktlab.solve.numeric.splitting import choices, halves
from kktlab.solve.numeric.tape import Array

_MOST_INTERVALS = 30_000_000  # in all the boxes that are kept: about 500 MB


class Stuck(Exception):
    """More time would not help. The message says why."""


class Tree:
    """Each feasible point of the root that is as good as the incumbents is one, or is in a box."""

    def __init__(self, root: Intervals, incumbents: Incumbents, periodic: list[int]) -> None:
        self.region = region = incumbents.region
        self.incumbents, self.periodic, self.examined = incumbents, periodic, 0
        self._relaxation = Relaxation(region.tape, np.r_[region.height, region.operands])
        self._batch = int(np.clip(1e6 / region.tape.size**2, 1, 128))
        self._scale = np.full(region.tape.size, np.inf)
        self._waiting: list[tuple[float, int, Intervals]] = []  # lowest first, then newest
        self._settled: list[Intervals] = []  # compact, and within the tolerance of the best
        self._order, self._idle = count(0, -1), 0
        self._push(root)

    @property
    def is_exhausted(self) -> bool:
        return not self._waiting and not self._settled

    @property
    def floor(self) -> float:
        """No feasible point has a lower F."""
        boxes = [*self._settled, *(box for *_, box in self._waiting[:1])]
        return min([self.incumbents.floor, *(float(b.low[self.region.height, 0]) for b in boxes)])

    def grow(self, tolerance: float, deadline: Deadline) -> None:
        """Work until no box may beat the best point by this fraction; if 0, until none is left."""
        if not tolerance and self._settled:
            self._push(joined(self._settled, axis=1))
            self._settled.clear()
        while self._waiting:
            deadline.check()
            deadline.report(f"bounding boxes: {self.examined} done, {len(self._waiting)} waiting")
            kept = len(self._waiting) + len(self._settled)
            if kept * (self.region.tape.size + 40) > _MOST_INTERVALS:
                raise Stuck("too many boxes were left to hold in memory")
            taken = [heappop(self._waiting) for _ in range(min(self._batch, len(self._waiting)))]
            boxes = joined([box for *_, box in taken], axis=1)
            try:
                boxes = self._divided(boxes, tolerance, deadline)
            finally:  # if the work is cut short, `floor` must still count these
                self._push(boxes)

    def _push(self, boxes: Intervals) -> None:
        for k, low in enumerate(boxes.low[self.region.height].tolist()):
            heappush(self._waiting, (low, next(self._order), _chosen(boxes, [k])))

    def _divided(self, boxes: Intervals, tolerance: float, deadline: Deadline) -> Intervals:
        """Return smaller boxes that hold all that matters in these."""
        region, incumbents = self.region, self.incumbents
        self.examined += boxes.low.shape[1]
        boxes = _chosen(boxes, self._sift(boxes, tolerance, rounds=3))
        # Where the Lagrangian is convex, the first box is the last.
        if not boxes.low.size or (self.examined == 1 and incumbents.dominate(boxes).all()):
            return boxes[:, :0]
        before = boxes[region.operands].width
        relaxed = self._relaxation.tighten(boxes, incumbents.hint, deadline)
        is_left = self._sift(boxes, tolerance, rounds=1)
        is_left[is_left] = ~incumbents.dominate(boxes[:, is_left])
        if not is_left.any():
            return boxes[:, :0]
        widths = boxes.width[:, is_left].max(axis=1)
        self._scale = np.where(np.isinf(self._scale), widths, self._scale)
        nodes = choices(region, boxes, relaxed, self._scale)
        # A box that has shrunk by much will shrink again without being cut.
        shrinkage = np.fmin(boxes[region.operands].width / before, 1).sum(axis=0)
        is_cut = is_left & (shrinkage >= 0.7 * len(before))
        if (is_stuck := is_cut & (nodes < 0)).any():
            if not incumbents.look_in(boxes[:, is_stuck], relaxed.point[:, is_stuck], deadline):
                raise Stuck(self._obstacle(boxes[:, is_stuck]))
            is_cut &= ~is_stuck
        else:
            self._look_now_and_then(boxes[:, is_left], relaxed.point[:, is_left], deadline)
        return joined([boxes[:, is_left & ~is_cut], halves(boxes[:, is_cut], nodes[is_cut])], 1)

    def _look_now_and_then(self, boxes: Intervals, points: Array, deadline: Deadline) -> None:
        """Look for a better point, less often while that finds nothing."""
        self._idle += 1
        if self._idle in (1, 2) or self._idle % 3 == 0:
            self._idle *= not self.incumbents.look_in(boxes, points, deadline)

    def _sift(self, boxes: Intervals, tolerance: float, rounds: int) -> Array:
        """Propagate, and say which boxes are neither empty nor settled."""
        region, ceiling = self.region, self.incumbents.ceiling
        boxes.high[region.height] = np.minimum(boxes.high[region.height], ceiling)
        propagate(region.tape, boxes, rounds)
        is_left = ~region.is_empty(boxes)
        if tolerance and ceiling < np.inf:
            is_high = boxes.low[region.height] >= ceiling - tolerance * abs(ceiling)
            is_settled = is_left & is_high & region.is_compact(boxes)
            self._settled += [_chosen(boxes, [k]) for k in np.flatnonzero(is_settled).tolist()]
            is_left &= ~is_settled
        return is_left

    def _obstacle(self, boxes: Intervals) -> str:
        if not self.region.is_bounded(boxes).all():
            return "better points far away could not be ruled out"
        if not self.region.is_compact(boxes).all():
            return "better points next to an open edge could not be ruled out"
        return "floating point is too coarse to rule out every better point"


def _chosen(boxes: Intervals, which: Array | list[int]) -> Intervals:
    """Return a copy, laid out as propagation needs it."""
    return Intervals(*(np.ascontiguousarray(end[:, which]) for end in (boxes.low, boxes.high)))

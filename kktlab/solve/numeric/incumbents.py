"""The best feasible points that branch and bound knows, and what they rule out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.values import approximate
from kktlab.solve.exactify import exact_point
from kktlab.solve.numeric.arithmetic import Intervals
from kktlab.solve.numeric.basin import Basin
from kktlab.solve.numeric.certify import certified
from kktlab.solve.numeric.multistart import Estimate, Explorer
from kktlab.solve.numeric.recognition import recognised
from kktlab.solve.numeric.region import Region, height_of
from kktlab.solve.numeric.tape import Array
from kktlab.solve.point import Point

_TIE = 1e-11  # heights that differ by a smaller fraction may be the same


@dataclass(frozen=True)
class Incumbent:
    point: Point
    x: Array
    height: Intervals
    basin: Basin | None


class Incumbents:
    def __init__(self, region: Region, points: Sequence[Point], deadline: Deadline) -> None:
        self.region, self.explorer = region, Explorer(region.program)
        self.all: list[Incumbent] = []  # the best first; each was about the best when it came
        self._random = np.random.default_rng(0)
        self._given = {id(point): point for point in points}
        for point in sorted(points, key=lambda p: (float(height_of(p).high), not p.is_exact)):
            self.add(point, deadline)

    @property
    def ceiling(self) -> float:
        """Some feasible point has an F that is no higher."""
        return float(self.all[0].height.high) if self.all else np.inf

    @property
    def floor(self) -> float:
        return min((float(i.height.low) for i in self.all), default=np.inf)

    @property
    def best(self) -> list[Incumbent]:
        """Those whose heights cannot be told from the lowest."""
        return [i for i in self.all if i.height.low <= self.ceiling]

    @property
    def are_strict(self) -> bool:
        """Whether each of the best is proved to be a strict local minimiser."""
        return all(incumbent.basin for incumbent in self.best)

    @property
    def hint(self) -> Array:
        """Each node's value at the best point."""
        x = self.all[0].x if self.all else np.full(self.region.tape.n, np.nan)
        return self.region.tape.values(np.where(self.region.is_logged, np.log(x), x))

    def add(self, point: Point, deadline: Deadline) -> None:
        """Take note of a point that is proved feasible."""
        height = height_of(point)
        if not (height.low <= self.ceiling and np.isfinite(height.width)):
            return
        if any(point.coincides_with(incumbent.point) for incumbent in self.all):
            return
        incumbent = self._described(point)
        if point.prices is None and not point.is_exact:
            # Exact arithmetic can settle what intervals cannot, such as a multiplier of exactly 0.
            exact = self._exact(incumbent, deadline.within(0.3), may_solve=True)
            incumbent = exact if exact and exact.height.low <= height.high else incumbent
        self.all = sorted([*self.all, incumbent], key=lambda i: float(i.height.high))

    def made_exact(self, incumbent: Incumbent, deadline: Deadline) -> Point:
        """Return the point in exact numbers, if they can be found and proved to be the same."""
        if incumbent.basin and not incumbent.point.is_exact:
            # Other strategies have already tried to solve the cases of the points they gave.
            was_tried = any(not i.point.is_exact and id(i.point) in self._given for i in self.best)
            exact = self._exact(incumbent, deadline, may_solve=not was_tried)
            if exact and exact.basin:
                # Were they different points, each would be worse than the other.
                both = exact.basin.centre.hull(incumbent.basin.centre)[:, None]
                if exact.basin.covers(both)[0] and incumbent.basin.covers(both)[0]:
                    return exact.point
        return incumbent.point

    def _exact(self, near: Incumbent, deadline: Deadline, may_solve: bool) -> Incumbent | None:
        with suppress(OutOfTime), deadline.in_force():
            deadline.check()
            point = recognised(near.point)
            if point is None and may_solve:
                program, x = self.region.program, near.x.tolist()
                point = exact_point(program, x, near.point.binding, deadline)
            return None if point is None else self._described(point)
        return None

    def _described(self, point: Point) -> Incumbent:
        x = np.array([approximate(value) for value in point.coordinates])
        return Incumbent(point, x, height_of(point), self.region.basin(point))

    def dominate(self, boxes: Intervals) -> Array:
        """Say of each box whether it is proved to hold nothing as good as a known point, but it."""
        covered = np.zeros(boxes.low.shape[1], dtype=bool)
        for basin in (i.basin for i in self.best if i.basin):
            near = ~covered & self._is_near(boxes, basin)
            if near.any():
                covered[near] = basin.covers(boxes[:, near])
        return covered

    def _is_near(self, boxes: Intervals, basin: Basin) -> Array:
        z, centre = boxes[self.region.operands], basin.centre[self.region.operands, None]
        distance = np.maximum(abs(z - centre).low - 1e-6 * centre.magnitude - 1e-12, 0)
        return np.asarray(distance.sum(axis=0) <= 3 * z.width.sum(axis=0))

    def look_in(self, boxes: Intervals, points: Array, deadline: Deadline) -> bool:
        """Descend from a point in one of the lowest boxes, and say whether that found anything."""
        count, n = len(self.all), self.region.tape.n
        is_unexplored = np.ones(points.shape[1], dtype=bool)
        for basin in (i.basin for i in self.best if i.basin):
            is_unexplored &= (boxes[:n] - basin.centre[:n, None]).excludes_zero.any(axis=0)
        if is_unexplored.any():
            k = self._random.choice(np.flatnonzero(is_unexplored)[:16])
            z = np.clip(np.nan_to_num(points[:, k]), boxes.low[:, k], boxes.high[:, k])
            estimate = self.explorer.descend(self.region.original(z), deadline)
            if estimate and self._is_news(estimate):
                point = certified(self.region.program, estimate, deadline, self.explorer)
                if point is not None:
                    self.add(point, deadline)
        return len(self.all) > count

    def _is_news(self, estimate: Estimate) -> bool:
        """Say whether it is lower, or else a new point that ties with strict minimisers."""
        margin = _TIE * abs(self.ceiling) + 1e-25 if self.all else 0
        if estimate.height < self.ceiling - margin:
            return True
        return (
            estimate.is_stationary
            and estimate.height <= self.ceiling + margin
            and all(i.basin and not np.allclose(i.x, estimate.x, 1e-7, 1e-10) for i in self.best)
        )

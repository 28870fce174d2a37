"""The part of space that a picture shows, chosen from the problem's own lengths."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kktlab.errors import DataError
from kktlab.model.calculus import derivative
from kktlab.model.expr import Expr, Pow, terms
from kktlab.model.intervals import Box, Interval
from kktlab.model.statement import Relation
from kktlab.plot.fields import Floats, Mask, Space, finite, satisfied, settle
from kktlab.solve.program import Program

_MOST_EDGES = 40
_FAR = 300  # a feasible point this many typical lengths away makes the region count as unbounded
_MOST_STRETCH = 10  # past this ratio of width to height, equal scales would show a mere sliver


@dataclass(frozen=True)
class Window:
    low: Floats
    high: Floats

    @classmethod
    def given(cls, limits: Sequence[float], dimension: int) -> "Window":
        """Read (left, right, bottom, top), with a pair of limits for each axis."""
        ends = np.empty(0)
        with suppress(TypeError, ValueError):
            ends = np.asarray(limits, float).ravel()
        if len(ends) != 2 * dimension or not (
            np.isfinite(ends).all() and (ends[::2] < ends[1::2]).all()
        ):
            raise DataError(
                f"The window needs {2 * dimension} numbers: the lower and then the upper limit "
                f"of each axis, as in {', '.join(['-2, 2'] * dimension)}."
            )
        return cls(ends[::2], ends[1::2])

    @property
    def size(self) -> Floats:
        return self.high - self.low

    @property
    def middle(self) -> Floats:
        return (self.low + self.high) / 2

    @property
    def has_equal_scales(self) -> bool:
        return bool(self.size.max() <= 3 * self.size.min())

    @property
    def unit(self) -> Floats:
        """The step along each axis that is as long, on the page, as the picture."""
        return np.full_like(self.size, self.size.max()) if self.has_equal_scales else self.size

    def holds(self, points: Floats) -> Mask:
        return np.asarray(((points >= self.low) & (points <= self.high)).all(axis=-1))

    def grid(self, count: int, through: Floats | None = None) -> Floats:
        """Return a grid over the window. One with lines `through` a cusp does not miss its tip."""
        step = self.size / count
        origin = self.middle if through is None or not self.holds(through) else through
        first = np.floor((self.low - origin) / step)
        lines = origin + (first + np.arange(count + 2)[:, None]) * step
        return np.stack(np.meshgrid(*lines.T, indexing="ij"), axis=-1)


def frame(program: Program, space: Space, chief: Floats, others: Floats) -> Window:
    """Return a window on the `chief` points, with as much as fits of the other points, the
    feasible set, the objective's centre and the constraints."""
    origin = np.zeros((1, len(space.axes)))
    known = np.concatenate([chief, others, origin])
    focus, unit = known[:1], np.ones(len(space.axes))
    unit *= np.abs(focus).max() or np.abs(known).max() or 1.0
    edges = [Relation(c.gap, "=") for c in program.conditions if space(c.gap).varies][:_MOST_EDGES]
    feet, bases = _feet(space, edges, focus, unit)
    region = _extremes(space, program.box, program.conditions, focus, unit)
    # An empty region, or a single point, is explained by the shapes that cut it out.
    if region is not None and not len(region):
        shapes = [_extremes(space, {}, [edge], focus, unit) for edge in edges[:8]]
        others = np.vstack([others, *(shape for shape in shapes if shape is not None)])
    corners = origin[:0] if region is None else region
    centres = _centres(program.statement.objective, space, focus, unit)
    points = chief if len(chief) else np.concatenate([others, corners, feet, origin])[:1]
    # Each kind of landmark may stretch the picture so many times, and no more.
    points = _taking_in(points, others, 30, unit)
    if region is None and not len(chief):  # with no optimum to show, show where the region starts
        rims = [settle(space, [edge, *program.conditions], focus, unit) for edge in edges[:8]]
        points = _taking_in(points, finite(np.vstack([origin[:0], *rims])), 10, unit)
    spread = np.ptp(points, axis=0).max() or np.inf
    if len(corners) and np.ptp(corners, axis=0).max() < 1000 * spread:
        points = np.vstack([points, corners])
        if _is_sliver(np.ptp(corners, axis=0)):
            return around(points, chief, 0.1, is_whole=True, is_sliver=True)
    reaches = (2, 0.6, 0.6) if len(corners) else (5, 10, 10)
    for landmarks, reach in zip((centres, feet, bases), reaches, strict=True):
        points = _taking_in(points, landmarks, reach, unit)
    if len(corners):
        return around(points, chief, 0.1, is_whole=True)
    # With no optimum, what matters happens far away.
    return around(points, chief, 0.9 if region is None and not len(chief) else 0.3)


def around(
    points: Floats, chief: Floats, margin: float, is_whole: bool = False, is_sliver: bool = False
) -> Window:
    """Return a window of pleasing shape on the points, with room for arrows at the chief ones.

    If the points span the whole feasible set, little is shown beyond them. A sliver is stretched.
    """
    low, high = points.min(axis=0), points.max(axis=0)
    size = high - low
    if size.max() <= 1e-9 * np.abs(points).max():
        size = np.full_like(size, 2 * np.abs(points).max() or 2.0)
        low, high = low - size / 2, high + size / 2
    unit = size if is_sliver else np.full_like(size, size.max())
    low, high = low - margin * unit, high + margin * unit
    room = unit * (0.33 if len(size) == 2 else 0.2) if is_whole else unit * 0.7
    for point in chief[:1]:
        low, high = np.minimum(low, point - room), np.maximum(high, point + room)
    size = high - low
    if not is_sliver:
        shape = np.array([1, 0.8]) if len(size) == 2 else 1.0
        size = np.maximum(size, size.max() * shape)
    return Window((low + high - size) / 2, (low + high + size) / 2)


def _feet(
    space: Space, edges: Sequence[Relation], focus: Floats, unit: Floats
) -> tuple[Floats, Floats]:
    """Return each curve's point nearest the focus; and the origin, with each one's nearest that."""
    origin = np.zeros_like(focus)
    starts = focus + np.outer([0, 0.37, -0.41], unit)  # the focus may be at a circle's centre
    feet = [finite(settle(space, [edge], starts, unit))[:1] for edge in edges]
    bases = [finite(settle(space, [edge], origin, unit)) for edge in edges]
    return np.vstack([origin[:0], *feet]), np.vstack([origin, *bases])


def _is_sliver(size: Floats) -> bool:
    return bool(1e-6 * size.max() < size.min() < size.max() / _MOST_STRETCH)


def _taking_in(points: Floats, landmarks: Floats, reach: float, unit: Floats) -> Floats:
    """Add the landmarks that are within reach. They set the scale, if there is none yet."""
    distances = np.abs(landmarks[:, None] - points).max(axis=2).min(axis=1)
    spread, noise = np.ptp(points, axis=0).max(), 1e-6 * np.abs(points).max() or 1e-11 * unit.max()
    if spread <= noise and (distances > noise).any():
        spread = np.quantile(distances[distances > noise], 0.5, method="higher") / 3
    return np.vstack([points, landmarks[(distances <= reach * spread) & (distances > noise)]])


def _extremes(
    space: Space, box: Box, relations: Sequence[Relation], focus: Floats, unit: Floats
) -> Floats | None:
    """Return opposite corners of a box round the set; none if it is at most a point, and None if
    it seems unbounded."""
    random = np.random.default_rng(0)
    shape = (300, len(unit))
    reach = 10 ** (random.uniform(-1, 5, (shape[0], 1)) - random.exponential(0.6, shape))
    cloud = focus + unit * reach * random.choice([-1, 1], shape)
    bounds = [box.get(x, Interval()) for x in space.axes]
    cloud = cloud.clip(*np.transpose(bounds))
    found = finite(settle(space, relations, cloud, unit))
    is_boxed = all(bound.is_bounded for bound in bounds)
    if not len(found):
        return found
    if np.abs(found - focus).max() > _FAR * unit.max() and not is_boxed:
        return None
    # A second cloud, of the set's own size, reaches the parts that face away from the first.
    cloud = found.mean(axis=0) + np.ptp(found, axis=0) * random.normal(size=shape)
    found = np.vstack([found, finite(settle(space, relations, cloud, unit))])
    # Points that merely close in on a tangency are not feasible at the scale of their own spread.
    spread = np.full_like(unit, np.ptp(found, axis=0).max())
    if spread[0] < 1e-3 * unit.max() and not (
        spread[0] > 1e-9 * np.abs(found).max()
        and satisfied(space, relations, found, spread / 100).mean() > 0.9
    ):
        return found[:0]
    return np.array([found.min(axis=0), found.max(axis=0)])


def _centres(f: Expr, space: Space, focus: Floats, unit: Floats) -> Floats:
    """Return where f is stationary, and where each distance in it is measured from."""
    radicands = [n.base for t in terms(f) for n in t.walk() if isinstance(n, Pow) and n.symbols]
    found = [focus[:0]]
    for u in [f, *[r for r in radicands if r.symbols >= set(space.axes)][:4]]:
        level = [Relation(derivative(u, x), "=") for x in space.axes]
        if all(space(r.left).varies for r in level):
            found.append(finite(settle(space, level, focus, unit)))
    return np.concatenate(found)

"""Two variables: the feasible set, the constraints and the level curves, computed but not drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from kktlab.model.statement import Relation
from kktlab.model.values import approximate
from kktlab.plot.curves import extent, joined, kept, level_curve, pieces, zero_curve
from kktlab.plot.fields import Floats, Mask, excess, finite, length, satisfied, settle
from kktlab.plot.scene import Limit, Scene

_CELLS = 220
_LEVELS = 9


@dataclass(frozen=True)
class Boundary:
    limit: Limit
    curve: Floats
    feasible: Floats  # the part of the curve at which every other condition holds


@dataclass(frozen=True)
class Plane:
    scene: Scene

    @cached_property
    def grid(self) -> Floats:
        marks = self.scene.marks
        cusps = [m for m in marks if m.point.irregularity] or marks
        return self.scene.window.grid(_CELLS, cusps[0].place if cusps else None)

    @cached_property
    def depth(self) -> Floats:
        """On the grid, about how far inside the feasible region each point is; negative outside."""
        scene = self.scene
        conditions = [c for c in scene.program.conditions if scene.space(c.gap).varies]
        worst = np.full(self.grid.shape[:2], -1.0)
        if scene.solution.status == "infeasible" or any(c.op == "=" for c in conditions):
            return worst
        for condition in conditions:
            if condition.op != "!=":
                # Where one condition is undefined, a condition of the domain is broken.
                distance = excess(scene.space, condition, self.grid, scene.window.unit)
                worst = np.fmax(worst, distance)
        return np.asarray(-worst.clip(-1, 1))

    @property
    def has_area(self) -> bool:
        return bool((self.depth > 1e-9).any())

    def is_inside(self, point: Floats) -> bool:
        """Say whether a point lies in the shaded region."""
        node = (point - self.grid[0, 0]) / self.scene.window.size * _CELLS
        return bool(self.depth[tuple(node.round().clip(0, _CELLS).astype(int))] > 0)

    @cached_property
    def boundaries(self) -> list[Boundary]:
        curves = [
            zero_curve(self.scene.space, k.relation.gap, self.grid) for k in self.scene.limits
        ]
        return [
            Boundary(limit, curve, self._feasible_part(curve, limit))
            for limit, curve in zip(self.scene.limits, curves, strict=True)
        ]

    def _feasible_part(self, curve: Floats, own: Limit | None = None) -> Floats:
        scene = self.scene
        others = [c for c in scene.program.conditions if not own or c.gap != own.relation.gap]
        holds = satisfied(scene.space, others, curve, scene.window.unit)
        return kept(curve, holds & (scene.solution.status != "infeasible"))

    @cached_property
    def feasible_curve(self) -> Floats:
        """The parts of the feasible set that have length but no area."""
        closed = [b.feasible for b in self.boundaries if not b.limit.relation.is_strict]
        curve = joined(closed)
        if self.has_area:
            curve = kept(curve, ~self._is_near(curve, self.grid[self.depth > 1e-9], 10))
            # The tip of a cusp is thin too, but it is part of the region.
            curve = joined([p for p in pieces(curve) if extent(p, self.scene.window.unit) > 0.15])
        return curve if extent(curve, self.scene.window.unit) > 0.02 else curve[:0]

    @cached_property
    def feasible_dots(self) -> Floats:
        """Feasible points that lie in no region and on no curve that the grid has found."""
        scene, window = self.scene, self.scene.window
        if scene.solution.status == "infeasible":
            return np.empty((0, 2))
        starts = window.grid(14).reshape(-1, 2)
        found = settle(scene.space, scene.program.conditions, starts, window.unit)
        found = np.vstack([found, *(mark.place for mark in scene.marks)])
        found = found[window.holds(found)]
        edges = [finite(b.feasible) for b in self.boundaries if self.has_area]
        drawn = np.vstack([self.grid[self.depth > 1e-9], finite(self.feasible_curve), *edges])
        found = found[~self._is_near(found, drawn, 4)]
        return found[np.unique(self._cell(found), axis=0, return_index=True)[1]]

    def _cell(self, points: Floats) -> NDArray[np.int_]:
        window = self.scene.window
        return np.array(np.nan_to_num((points - window.low) / window.size).clip(0, 1) * _CELLS, int)

    def _is_near(self, points: Floats, others: Floats, cells: int) -> Mask:
        taken = np.zeros((_CELLS + 2, _CELLS + 2), int)
        taken[tuple(self._cell(others).T + 1)] = 1
        total = taken.cumsum(0).cumsum(1)
        (x0, y0), (x1, y1) = (
            (self._cell(points) + k).clip(0, _CELLS + 1).T for k in (-cells, cells)
        )
        return np.asarray(total[x1, y1] - total[x0, y1] - total[x1, y0] + total[x0, y0] > 0)

    @cached_property
    def optimal_curve(self) -> Floats:
        scene = self.scene
        if scene.level is None or not scene.f.varies:
            return np.empty((0, 2))
        if scene.level == 0:
            return zero_curve(scene.space, scene.f.expr, self.grid)
        curve = level_curve(scene.f, scene.level, self.grid)
        if scene.best and scene.window.holds(scene.best.place):
            # At a pit or a peak the level set is a point, and far branches would only distract.
            near = kept(curve, length((curve - scene.best.place) / scene.window.unit) < 0.05)
            return curve if extent(near, scene.window.unit) > 0.005 else curve[:0]
        return curve

    @cached_property
    def level_curves(self) -> dict[float, Floats]:
        grid = self.scene.window.grid(_CELLS // 2)
        f = self.scene.f
        chosen = levels(f(grid), self.scene.level, self.scene.program.degree(f.expr) <= 1)
        return {level: level_curve(f, level, grid) for level in chosen}

    @cached_property
    def continua(self) -> list[tuple[Floats, Mask, bool]]:
        """Each infinite set of candidates: as a curve, as an area of the grid, and if optimal."""
        scene, found = self.scene, []
        best = [p.height for p in scene.solution.optimizers[:1] if scene.is_proved]
        for continuum in scene.solution.continua:
            is_optimal = continuum.samples[0].height in best
            known = set(scene.program.variables)
            relations = [r for r in continuum.relations if r.symbols <= known]
            # Any feasible point at the optimal level is optimal, so no condition can be missed.
            if is_optimal or len(relations) == len(continuum.relations):
                level = approximate(continuum.samples[0].objective)
                relations += [*scene.program.conditions]
                equations = [r for r in relations if r.op == "=" and scene.space(r.gap).varies]
                curve = joined([zero_curve(scene.space, r.gap, self.grid) for r in equations[:2]])
                curve = kept(curve, self._belongs(curve, relations, level))
                area = np.zeros_like(self.depth, bool)
                area = area if equations else self._belongs(self.grid, relations, level)
                found.append((curve, area, is_optimal))
        return found

    def _belongs(self, points: Floats, relations: list[Relation], level: float) -> Mask:
        f, unit = self.scene.f, self.scene.window.unit
        slope = np.nan_to_num(length(f.gradient(points) * unit), posinf=0)
        is_level = np.abs(f(points) - level) <= 1e-9 * abs(level) + 1e-7 * slope + 1e-15
        return satisfied(self.scene.space, relations, points, unit) & is_level


def levels(values: Floats, picked: float | None, is_linear: bool) -> list[float]:
    """Return round values: evenly spaced, unless that would leave much of the picture empty."""
    values = np.sort(values[np.isfinite(values)])
    if not len(values) or values[-1] - values[0] <= 1e-12 * np.abs(values).max():
        return []
    even = np.asarray(MaxNLocator(_LEVELS + 4, steps=[1, 2, 5, 10]).tick_values(*values[[0, -1]]))
    if np.diff(np.searchsorted(values, even)).max() < 0.2 * len(values) or is_linear:
        gap = even[1] - even[0]
        return [float(f"{v:.12g}") + 0 for v in even if picked is None or abs(v - picked) > gap / 5]
    shares = np.linspace(0, 1, _LEVELS + 2) ** 1.25
    if picked is not None and values[0] < picked < values[-1]:
        own = np.searchsorted(values, picked) / len(values)
        shares = shares[(np.abs(shares - own) > 0.035) | (shares % 1 == 0)]
    rough = np.quantile(values, shares)
    gaps = np.minimum(np.diff(rough)[:-1], np.diff(rough)[1:])
    pairs = zip(rough[1:-1], gaps, strict=True)
    found = {round(float(v), -int(np.floor(np.log10(gap * 0.7)))) + 0.0 for v, gap in pairs if gap}
    return sorted(found - {picked})

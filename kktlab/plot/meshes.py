"""Surfaces in space as arrays of triangles, by marching tetrahedra."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from kktlab.model.expr import Expr
from kktlab.plot.curves import crossings, extended, simple_factors
from kktlab.plot.fields import Field, Floats, Space

# A cube is six tetrahedra: one for each way from (0, 0, 0) to (1, 1, 1) along its edges.
_TETRAHEDRA = np.array(
    [np.cumsum([[0, 0, 0], *steps], axis=0) for steps in permutations(np.eye(3, dtype=int))]
)
# With the corners in order of value, and so many of them at or below zero: the edges that are cut.
_CUTS = (
    (1, ((0, 1), (0, 2), (0, 3))),
    (2, ((0, 2), (0, 3), (1, 3))),
    (2, ((0, 2), (1, 3), (1, 2))),
    (3, ((0, 3), (1, 3), (2, 3))),
)


def zero_surface(space: Space, expr: Expr, grid: Floats) -> Floats:
    """Return the surface expr = 0, including the parts across which it keeps its sign."""
    sheets = [level_surface(space(u), 0.0, grid) for u in simple_factors(expr)]
    return np.concatenate([np.empty((0, 3, 3)), *sheets])


def level_surface(f: Field, level: float, grid: Floats) -> Floats:
    wide = f.space(extended(f.expr))
    values = wide(grid) - level
    cubes = np.argwhere(np.ones(np.subtract(values.shape, 1)))
    sides = (values > 0)[
        tuple(np.moveaxis(cubes[:, None] + np.argwhere(np.ones((2, 2, 2))), -1, 0))
    ]
    cubes = cubes[sides.any(axis=1) & ~sides.all(axis=1)]
    index = tuple(np.moveaxis((cubes[:, None, None] + _TETRAHEDRA).reshape(-1, 4, 3), -1, 0))
    corners, heights = _in_order(grid[index], values[index])
    below = (heights <= 0).sum(axis=1)
    edges = np.concatenate([corners[below == count][:, cut] for count, cut in _CUTS])
    a, b = edges.reshape(-1, 2, 3).transpose(1, 0, 2)
    points, is_root = crossings(lambda p: wide(p) - level, a, b, halvings=20)
    is_sound = (is_root & ~np.isnan(f(points))).reshape(-1, 3).all(axis=1)
    return np.asarray(points.reshape(-1, 3, 3)[is_sound])


def clipped(triangles: Floats, h: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Return the part of a surface where h ≤ 0, and the segments along which it was cut."""
    corners, values = _in_order(triangles, np.nan_to_num(h(triangles), nan=1e30).clip(-1e30, 1e30))
    inside = (values <= 0).sum(axis=1)

    def cut(i: int, j: int) -> Floats:
        share = values[:, i] / (values[:, i] - values[:, j])
        return np.asarray(corners[:, i] + share[:, None] * (corners[:, j] - corners[:, i]))

    a, b, ab, ac, bc = corners[:, 0], corners[:, 1], cut(0, 1), cut(0, 2), cut(1, 2)

    def where(count: int, *points: Floats) -> Floats:
        return np.asarray(np.stack(points, axis=1)[inside == count])

    parts = [corners[inside == 3], where(1, a, ab, ac), where(2, a, b, bc), where(2, a, bc, ac)]
    return np.concatenate(parts), np.concatenate([where(1, ab, ac), where(2, bc, ac)])


def _in_order(corners: Floats, values: Floats) -> tuple[Floats, Floats]:
    order = values.argsort(axis=1)
    return np.take_along_axis(corners, order[..., None], 1), np.take_along_axis(values, order, 1)

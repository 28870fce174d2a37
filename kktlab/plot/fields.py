"""Expressions as functions of the one, two or three variables that a picture shows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from kktlab.model.calculus import derivative
from kktlab.model.expr import Expr, Symbol
from kktlab.model.floats import numeric
from kktlab.model.statement import Relation

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

_STEPS = 70
_P = ParamSpec("_P")
_R = TypeVar("_R")


def quietly(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Silence NumPy's warnings: in a picture, nan and infinity mark where there is nothing."""

    @wraps(function)
    def quiet(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)

    return quiet


@dataclass(frozen=True)
class Space:
    """The variables on the axes, and the values at which a slice holds the others."""

    axes: tuple[Symbol, ...]
    held: Mapping[Symbol, float] = field(default_factory=dict)
    _fields: dict[Expr, "Field"] = field(default_factory=dict, compare=False, repr=False)

    def __call__(self, expr: Expr) -> "Field":
        return self._fields.setdefault(expr, Field(expr, self))


@dataclass(frozen=True)
class Field:
    """A function of points, whose coordinates lie along the last axis of an array."""

    expr: Expr
    space: Space

    def __call__(self, points: Floats) -> Floats:
        return self._at(self._value, points)[..., 0]

    def gradient(self, points: Floats) -> Floats:
        return self._at(self._slopes, points)

    @property
    def varies(self) -> bool:
        return not self.expr.symbols.isdisjoint(self.space.axes)

    @cached_property
    def _value(self) -> Any:
        return numeric([self.expr], [*self.space.axes, *self.space.held])

    @cached_property
    def _slopes(self) -> Any:
        slopes = [derivative(self.expr, x) for x in self.space.axes]
        return numeric(slopes, [*self.space.axes, *self.space.held])

    def _at(self, function: Any, points: Floats) -> Floats:
        columns = [points[..., k] for k in range(points.shape[-1])]
        values = function([*columns, *self.space.held.values()])
        result = np.empty((*points.shape[:-1], len(values)))
        for k, value in enumerate(values):
            result[..., k] = value
        return result


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def excess(space: Space, relation: Relation, points: Floats, unit: Floats) -> Floats:
    """Return about how far each point is from satisfying a relation, with `unit` as 1 on each axis.

    It is negative inside an inequality. Dividing by the gradient makes it blind to scaling.
    """
    h = space(relation.standard)
    value = h(points)
    if relation.op == "!=":
        return np.where(value == 0, np.inf, -np.inf)
    slope = length(h.gradient(points) * unit)
    distance = np.where(value == 0, 0, value / np.where(np.isfinite(slope), slope, 1))
    return np.abs(distance) if relation.op == "=" else distance


def satisfied(space: Space, relations: Iterable[Relation], points: Floats, unit: Floats) -> Mask:
    """Say which points satisfy every relation, but for rounding error."""
    result = np.array(np.isfinite(points).all(axis=-1))
    for relation in relations:
        if space(relation.gap).varies and len(left := points[result]):
            distance = excess(space, relation, left, unit)
            near = distance <= 1e-7
            # Where the slope is infinite the distance seems small, though the value is not.
            if (doubtful := near & (distance > 0)).any():
                near[doubtful] = _is_nearly_zero(space(relation.standard), left[doubtful], unit)
            result[result.copy()] = near
    return result


def _is_nearly_zero(h: Field, points: Floats, unit: Floats) -> Mask:
    step = 1e-4 * unit * np.sqrt(np.arange(2, 2 + len(unit)))
    value = h(points)
    change = np.fmax(np.abs(h(points + step) - value), np.abs(h(points - step) - value))
    return ~(np.abs(value) > change / 10)


def settle(space: Space, relations: Sequence[Relation], points: Floats, unit: Floats) -> Floats:
    """Move points onto the set where the relations hold, by Gauss–Newton; nan where that fails."""
    limits = [r for r in relations if r.op != "!=" and space(r.gap).varies]
    points, size = points.copy(), len(unit)
    moving = np.arange(len(points) if limits else 0)
    for _ in range(_STEPS):
        if not len(moving):
            break
        here = points[moving]
        pull, stiffness = np.zeros_like(here), np.zeros((len(here), size, size))
        for relation in limits:
            h = space(relation.standard)
            value, slope = h(here), h.gradient(here) * unit
            steepness = length(slope)
            pulls = np.isfinite(value / steepness + steepness) & (
                (value > 0) | (relation.op == "=")
            )
            normal = np.where(pulls[:, None], slope / steepness[:, None], 0)
            pull += normal * np.where(pulls, value / steepness, 0)[:, None]
            stiffness += normal[:, :, None] * normal[:, None, :]
        step: Any = np.linalg.solve(stiffness + 1e-9 * np.eye(size), pull[..., None])[..., 0]
        points[moving] -= step * unit
        moving = moving[length(step) > 1e-12]
    return np.where(satisfied(space, relations, points, unit)[:, None], points, np.nan)


def finite(points: Floats) -> Floats:
    return points[np.isfinite(points).all(axis=-1)]

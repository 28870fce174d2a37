"""Where a function is zero. A curve is an array of points, with a row of nan between its pieces."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from contourpy import contour_generator

from kktlab.errors import LimitError
from kktlab.model.expr import Call, Expr, Mul, Number, Pow, call, is_integer
from kktlab.model.lifting import Lifting, NotAlgebraic, degree
from kktlab.plot.fields import Field, Floats, Mask, Space, finite, length

_HIGHEST_DEGREE_TO_FACTOR = 24


def zero_curve(space: Space, expr: Expr, grid: Floats) -> Floats:
    """Return the curve expr = 0, including the parts across which it keeps its sign."""
    curve = joined([level_curve(space(u), 0.0, grid) for u in simple_factors(expr)])
    return kept(curve, ~np.isnan(space(extended(expr))(curve)))


def simple_factors(expr: Expr) -> list[Expr]:
    """Return expressions that vanish where this one does, and change sign there if any can.

    >>> from kktlab.model.expr import Symbol
    >>> x, y = Symbol("x"), Symbol("y")
    >>> simple_factors(x**2 - 2 * x * y + y**2)
    [x - y]
    """
    match expr:
        case _ if not expr.symbols:
            return []
        case Mul(operands):
            return list(dict.fromkeys(u for factor in operands for u in simple_factors(factor)))
        case Pow((base, Number(exponent))):
            return simple_factors(base) if exponent > 0 else []
        case Call((u,), "abs"):
            return simple_factors(u)
    if 2 <= degree(expr, expr.symbols) <= _HIGHEST_DEGREE_TO_FACTOR:
        with suppress(NotAlgebraic, LimitError):
            lifting = Lifting(sorted(expr.symbols, key=str), [expr])
            _, factors = lifting.numerator(expr).factor()
            if len(factors) > 1 or any(times > 1 for _, times in factors):
                return [u for p, _ in factors if (u := lifting.expr(p)).symbols]
    return [expr]


def level_curve(f: Field, level: float, grid: Floats) -> Floats:
    """Return the curve f = level, found on the grid's edges and then made accurate."""
    wide = f.space(extended(f.expr))
    values = wide(grid) - level
    sides = np.ma.masked_where(np.isnan(values), values > 0).astype(float)
    pieces = contour_generator(z=sides.T, corner_mask=False, line_type="Separate").lines(0.5)
    if not len(pieces):
        return np.empty((0, 2))
    edges = joined(list(map(np.asarray, pieces)))
    is_break = np.isnan(edges[:, 0])
    a, b = (
        grid[tuple(end(np.nan_to_num(edges).round(3)).astype(int).T)] for end in (np.floor, np.ceil)
    )
    points, is_root = crossings(lambda p: wide(p) - level, a, b)
    return kept(points, is_root & ~is_break & ~np.isnan(f(points)))


def crossings(
    f: Callable[[Floats], Floats], a: Floats, b: Floats, halvings: int = 36
) -> tuple[Floats, Mask]:
    """Bisect segments on which f changes sign. Say which hold a root, and not a pole or a jump."""
    ends = np.abs([f(a), f(b)])
    size = np.where(np.isfinite(ends), ends, 0).max(axis=0)
    side = f(a) > 0
    for _ in range(halvings):
        middle = (a + b) / 2
        is_past = ((f(middle) > 0) != side)[:, None]
        a, b = np.where(is_past, a, middle), np.where(is_past, middle, b)
    return a, np.abs(f(a)) <= 0.01 * size


def extended(expr: Expr) -> Expr:
    """Continue roots and logarithms past their domain, so that a curve runs up to its edge."""
    expr = expr.map(extended)
    if isinstance(expr, Pow) and expr.base.symbols and not is_integer(expr.exponent):
        return Pow((call("max", expr.base, 0), expr.exponent))
    if isinstance(expr, Call) and expr.name in ("log", "xlogx"):
        return call(expr.name, call("max", expr.operands[0], 0))
    return expr


def joined(curves: list[Floats]) -> Floats:
    gap = np.full((1, 2), np.nan)
    return np.concatenate([gap[:0], *(part for curve in curves for part in (curve, gap))])


def kept(curve: Floats, mask: Mask) -> Floats:
    return np.where(mask[:, None], curve, np.nan)


def pieces(curve: Floats) -> list[Floats]:
    """Return the unbroken pieces of a curve."""
    parts = np.split(curve, np.flatnonzero(np.isnan(curve[:, 0])))
    return [piece for part in parts if len(piece := part[~np.isnan(part[:, 0])]) > 1]


def extent(curve: Floats, unit: Floats) -> float:
    """Return a curve's length."""
    return float(np.nansum(length(np.diff(curve / unit, axis=0))))


def quiet_part(curve: Floats, others: list[Floats], unit: Floats) -> Floats:
    """Return the points of a curve at which a label would not be taken for another curve's."""
    points = finite(curve)
    points = points[:: len(points) // 100 + 1]
    rivals = finite(np.vstack([points[:0], *(other[::3] for other in others)]))
    room = length((points[:, None] - rivals) / unit).min(axis=1, initial=0.2)
    return np.asarray(points[room >= 0.7 * room.max(initial=0)])

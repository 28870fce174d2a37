"""The Lagrangian as a surface over one direction of x and one multiplier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kktlab.derive.convexity import Convexity
from kktlab.document import Inline, listing, say
from kktlab.errors import UnsupportedError
from kktlab.model.expr import Expr, Symbol, add, as_expr
from kktlab.model.intervals import implied_box
from kktlab.model.values import approximate
from kktlab.plot.fields import Floats, Space, quietly
from kktlab.plot.labels import Labels
from kktlab.plot.prices import optimiser, priced_constraint
from kktlab.plot.scene import Scene, stated
from kktlab.plot.solid import plain_panes, projection
from kktlab.plot.style import BLUE, GREEN, INK, ORANGE, RED, SKY, Key, dress, key, new_axes
from kktlab.solve.point import Point
from kktlab.solve.solution import Solution

_LINES = 41


@dataclass(frozen=True)
class Saddle:
    x: Symbol
    multiplier: Symbol
    surface: Floats  # (x, multiplier, L) on a grid
    centre: Floats


def lagrangian_surface(point: Point, k: int) -> Saddle:
    """Return L over the variable that moves constraint k most, and its multiplier."""
    program, priced = point.program, point.program.constraints[k]
    names = [*program.variables, *(c.multiplier for c in program.constraints)]
    values = dict(
        zip(names, map(approximate, (*point.coordinates, *(point.prices or ()))), strict=True)
    )
    slopes = [abs(approximate(point.at(slope))) for slope in program.gradient(priced.h)]
    x = program.variables[int(np.argmax(slopes))]
    axes = x, priced.multiplier
    space = Space(axes, {name: v for name, v in values.items() if name not in axes})
    L = space(_formula(point))
    centre = np.array([values[name] for name in axes])
    reach = 0.7 * (abs(centre[0]) or max(abs(values[v]) for v in program.variables) or 1)
    # A range of prices that moves L as much as the range of x does makes the shape plain.
    steps = np.array([[reach, 0], [-reach, 0]])
    bend = np.nanmax(np.abs(L(centre + steps) - L(centre)), initial=0)
    tilt = np.nanmax(np.abs(space(priced.h)(centre + steps)), initial=0)
    spread = 1.2 * bend / tilt if bend > 1e-9 * tilt * abs(centre[1]) and tilt else 0
    spread = spread or abs(centre[1]) or 1
    lowest = centre[1] - spread if priced.is_equality else max(0, centre[1] - spread)
    lines = (
        np.linspace(centre[0] - reach, centre[0] + reach, _LINES),
        np.linspace(lowest, centre[1] + spread, _LINES),
    )
    grid = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)
    return Saddle(*axes, np.dstack([grid, L(grid)]), np.append(centre, L(centre)))


def _formula(point: Point) -> Expr:
    """Return L with every constraint priced, even in a convention that leaves some out."""
    lagrangian = point.program.lagrangian
    return add(lagrangian.objective, *(c.term for c in lagrangian.priced))


def is_saddle_point(point: Point) -> bool:
    """True if proved: the KKT point optimises L over all x, because L is convex in x."""
    program = point.program
    pairs = zip(program.constraints, point.prices or (), strict=True)
    at_prices = add(program.objective, *(as_expr(price) * c.h for c, price in pairs))
    whole_space = Convexity(frozenset(program.variables), implied_box(program.domain))
    return point.is_exact and whole_space.is_convex(at_prices)


@quietly
def plot_saddle(
    solution: Solution, *, ax: Axes | None = None, constraint: int | None = None
) -> Axes:
    """Draw L around the optimum, over one variable and one multiplier, on 3D axes."""
    point, k = optimiser(solution), priced_constraint(solution, constraint)
    if point.prices is None:
        raise UnsupportedError(
            "The optimum has no multipliers, so the Lagrangian has no saddle there. "
            "Draw the problem's geometry to see why."
        )
    saddle, program = lagrangian_surface(point, k), solution.program
    axes: Any = new_axes(ax, solid=True)
    axes.computed_zorder = False
    labels, L = Labels(axes, projection(axes)), program.lagrangian.symbol
    x, m, z = np.moveaxis(saddle.surface, -1, 0)
    axes.plot_surface(x, m, z, color=SKY, alpha=0.3, linewidth=0, rasterized=True)
    axes.plot_wireframe(x, m, z, rstride=4, cstride=4, color=BLUE, linewidth=0.3)
    # L is linear in the multiplier, so this cut is exact.
    share = (saddle.centre[1] - m[0, 0]) / (m[0, -1] - m[0, 0])
    over_x = (1 - share) * saddle.surface[:, 0] + share * saddle.surface[:, -1]
    over_price = saddle.surface[_LINES // 2]
    price, place = stated(saddle.multiplier, point.prices[k]), stated(saddle.x, point.at(saddle.x))
    entries = Key()
    for curve, held, colour in ((over_x, price, RED), (over_price, place, GREEN)):
        (entries[say("{} at {}", L, held)],) = axes.plot(
            *curve.T, color=colour, linewidth=2.2, zorder=4
        )
        labels.avoid(curve, 5)
    axes.plot(
        *saddle.centre[:, None], "o", color=ORANGE, markeredgecolor=INK, zorder=5, gid="saddle"
    )
    value = program.direction * program.lagrangian.direction * point.objective
    labels.add(stated(L, value), saddle.centre, clearance=8, fontsize=12)
    axes.view_init(24, -66)
    plain_panes(axes)
    scene = Scene(solution, Space(program.variables))
    dress(axes, [saddle.x, saddle.multiplier, L], scene.task, *_moral(point, saddle))
    key(axes, entries)
    return axes  # type: ignore[no-any-return]


def _moral(point: Point, saddle: Saddle) -> list[Inline]:
    program = point.program
    L = program.lagrangian.symbol
    lines: list[Inline] = [say("{} is stationary here; it is not proved to be a saddle point", L)]
    if is_saddle_point(point):
        least, most = ["least", "greatest"][:: program.lagrangian.direction]
        claim = "A saddle point: {} is {} over {} and {} over {}"
        lines = [say(claim, L, least, saddle.x, most, saddle.multiplier)]
    names = [*program.variables, *(c.multiplier for c in program.constraints)]
    if others := [name for name in names if name not in (saddle.x, saddle.multiplier)]:
        fixed = listing(others) if len(others) <= 6 else "the other variables and multipliers"
        lines.append(say("with {} held at the solution", fixed))
    return lines

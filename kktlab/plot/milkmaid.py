"""The milkmaid's problem: the shortest way from P to C by way of a river.

The points with |PM| + |MC| = s form an ellipse with foci P and C. The best M is where the growing
ellipses first touch the river, and an ellipse's tangent makes equal angles with the two foci.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from kktlab.document import Math, say
from kktlab.errors import UnsupportedError
from kktlab.model.expr import HALF, Pow, terms
from kktlab.plot.curves import simple_factors
from kktlab.plot.fields import Floats, finite, length, quietly
from kktlab.plot.geometry import space_of
from kktlab.plot.labels import Labels
from kktlab.plot.marks import marker
from kktlab.plot.plane import Plane
from kktlab.plot.region import inside, show_window
from kktlab.plot.scene import Scene, equated, short
from kktlab.plot.style import BLUE, FAINT, GREEN, GREY, INK, RED, SKY, Key, dress, key, new_axes
from kktlab.plot.window import around
from kktlab.solve.solution import Solution

_ELLIPSES = 4


def foci(scene: Scene) -> Floats:
    """Return P and C, if the problem is to minimise the distance from P plus that from C."""
    found = []
    for term in terms(scene.f.expr):
        centre = np.full(2, np.nan)
        if isinstance(term, Pow) and term.exponent == HALF and len(scene.program.variables) == 2:
            square, probes = scene.space(term.base), np.random.default_rng(0).normal(size=(8, 2))
            guess = -square.gradient(np.zeros(2)) / 2
            probes *= np.abs(guess).max() or 1
            is_distance = np.allclose(square(probes), length(probes - guess) ** 2, 1e-9, 0)
            centre = guess if is_distance and scene.program.degree(term.base) == 2 else centre
        found.append(centre)
    if len(found) != 2 or np.isnan(found).any() or scene.program.direction < 0:
        raise UnsupportedError(
            "The milkmaid's picture needs a sum of two distances to minimise, in two variables, as "
            "in: min sqrt(x^2 + (y-3)^2) + sqrt((x-6)^2 + (y-5)^2) s.t. x - 2y = 2."
        )
    return np.array(found)


def ellipse(p: Floats, c: Floats, total: float) -> Floats:
    """Return the points whose distances from p and c add up to `total`."""
    turn, tilt = np.linspace(0, 2 * np.pi, 241), np.arctan2(*(c - p)[::-1])
    minor = np.sqrt(max(total**2 - float(length(c - p)) ** 2, 0))
    z = (total * np.cos(turn) + 1j * minor * np.sin(turn)) / 2 * np.exp(1j * tilt)
    return np.asarray((p + c) / 2 + np.column_stack([z.real, z.imag]))


def bank_direction(scene: Scene) -> Floats | None:
    """Return the river's unit tangent at the best point, unless that is a corner."""
    if not scene.best or len(active := scene.best.point.active) != 1:
        return None
    place = scene.best.place
    normals = [scene.space(u).gradient(place) for u in simple_factors(active[0].gap)]
    if len(normals) != 1 or not length(normals[0]) > 0:
        return None
    return np.asarray(normals[0][::-1] * [-1, 1] / length(normals[0]))


@quietly
def plot_milkmaid(
    solution: Solution, *, ax: Axes | None = None, window: Sequence[float] | None = None
) -> Axes:
    """Draw the river, the path from P to C, the confocal ellipses and the equal angles."""
    scene = Scene(solution, space_of(solution))
    p, c = foci(scene)
    if scene.best is None or scene.level is None:
        raise UnsupportedError(f"There is no path to draw. {scene.outcome}.")
    m, shortest = scene.best.place, scene.level
    touching = ellipse(p, c, shortest)
    near = [k.place for k in scene.marks if length(k.place - m) < 0.7 * shortest]
    framed = around(np.vstack([touching, *near]), m[None], 0.1, is_whole=True)
    limits = np.column_stack([framed.low, framed.high]).ravel().tolist()
    scene = Scene(solution, scene.space, limits if window is None else window)
    ax = new_axes(ax)
    labels, entries = Labels(ax), Key()

    route = np.array([p, m, c])
    (entries["the path"],) = ax.plot(*route.T, color=INK, linewidth=1.8, zorder=7, gid="route")
    labels.avoid(route, 8)
    ax.plot(*route[::2].T, "o", color=INK, zorder=8, gid="foci")
    assert scene.best
    ax.plot(*m[:, None], gid="stop", **marker(scene, scene.best))
    labels.avoid(route, 30, joined=False)
    for name, place in zip("PC", (p, c), strict=True):
        labels.add(Math(name, name), place, clearance=5, fontsize=14)
    stop = equated(Math("M", "M"), scene.position(scene.best.point))
    entries |= _draw_angles(ax, labels, scene, route)
    labels.add(stop, m, clearance=9, fontsize=12)
    _draw_river(ax, labels, scene)

    total = Math("PM + MC", "PM + MC")
    # Equal steps in the minor axis space the ellipses evenly.
    direct = float(length(c - p))
    for share in np.arange(1, _ELLIPSES + 1) / (_ELLIPSES + 1):
        size = float(np.sqrt(direct**2 + share**2 * max(shortest**2 - direct**2, 0)))
        curve = ellipse(p, c, size)
        (entries[say("ellipses of constant {}", total)],) = ax.plot(
            *curve.T, color=FAINT, linewidth=0.9
        )
        labels.avoid(curve, 0.4)
        far_side = max(curve[45:76], curve[165:196], key=lambda arc: float(length(arc[15] - m)))
        labels.add(f"{size:.3g}", far_side, clearance=None, optional=True, color=GREY, fontsize=8.5)
    first = "the first to reach the river" if scene.is_proved else "the smallest found to reach it"
    (entries[first],) = ax.plot(*touching.T, color=RED, linewidth=1.6, zorder=6, gid="ellipse")
    labels.avoid(touching, 5)
    show_window(ax, scene.window)
    dress(ax, scene.space.axes, say("minimize {} = {}", scene.f_name, total), scene.outcome)
    key(ax, entries)
    return ax


def _draw_river(ax: Axes, labels: Labels, scene: Scene) -> None:
    plane = Plane(scene)
    if plane.has_area:
        ax.contourf(*np.moveaxis(plane.grid, -1, 0), plane.depth, [0, 2], colors=[SKY], alpha=0.3)
    for boundary in plane.boundaries:
        if boundary.limit.name and len(finite(bank := inside(boundary.feasible, scene.window))):
            ax.plot(*boundary.feasible.T, color=SKY, linewidth=7, alpha=0.45, zorder=2)
            ax.plot(*boundary.feasible.T, color=BLUE, linewidth=1.4, zorder=3, gid="river")
            labels.avoid(bank, 8)
            labels.add(
                short(say("river:  {}", boundary.limit.relation), "river"),
                bank,
                color=BLUE,
                clearance=7,
            )


def _draw_angles(ax: Axes, labels: Labels, scene: Scene, route: Floats) -> Key:
    """Mark the angle between each leg and the river, if the two are equal."""
    tangent, m, reach = bank_direction(scene), route[1], scene.window.unit[0]
    legs = route[::2] - m
    if tangent is None or not (length(legs) > 1e-6 * reach).all():
        return {}
    side = 1 if legs[0] @ tangent >= 0 else -1
    banks = complex(*tangent) * side * np.array([1, -1])
    angles = np.angle((legs[:, 0] + 1j * legs[:, 1]) / banks)
    if abs(abs(angles[0]) - abs(angles[1])) > 1e-5:
        return {}
    rule = m + np.outer([-1, 1], tangent) * 0.2 * reach
    ax.plot(*rule.T, "--", color=GREEN, linewidth=1, zorder=6)
    labels.avoid(rule, 4)
    theta = Math("θ", r"\theta")
    for bank, angle in zip(banks, angles, strict=True):
        z = 0.085 * reach * bank * np.exp(1j * np.linspace(0, angle, 21))
        arc = np.column_stack([z.real, z.imag])
        (wedge,) = ax.fill(
            *np.vstack([m, m + arc]).T, color=GREEN, alpha=0.3, zorder=4, gid="angle"
        )
        labels.add(theta, m + 1.3 * arc[10], clearance=None, color=GREEN, fontsize=13, bbox=None)
    return {say("equal angles: {} ≈ {}°", theta, f"{np.degrees(abs(angles[0])):.1f}"): wedge}

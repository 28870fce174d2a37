"""Why ∇f = λ∇g: walk along a constraint, and f is level just where ∇f is normal to the path."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes

from kktlab.document import say
from kktlab.errors import UnsupportedError
from kktlab.model.calculus import derivative
from kktlab.model.expr import Expr
from kktlab.model.statement import Relation
from kktlab.plot.curves import extent, pieces, simple_factors
from kktlab.plot.fields import Floats, finite, length, quietly, settle
from kktlab.plot.geometry import space_of
from kktlab.plot.gradients import Arrow, draw_arrow, nabla
from kktlab.plot.labels import Labels
from kktlab.plot.line import heights
from kktlab.plot.plane import Boundary, Plane
from kktlab.plot.region import draw_constraints, draw_levels, draw_region, inside, show_window
from kktlab.plot.scene import Scene, chosen_constraint
from kktlab.plot.style import GREY, INK, RED, arrow_handle, dress, key, new_figure
from kktlab.solve.solution import Solution

_STATIONS = 14  # how many gradients are drawn along the way
_MOST_NAMED = 12


@dataclass(frozen=True)
class Walk:
    """An unbroken, feasible piece of one constraint's curve."""

    scene: Scene
    g: Expr
    points: Floats

    @cached_property
    def distance(self) -> Floats:
        return np.concatenate([[0], length(np.diff(self.points, axis=0)).cumsum()])

    def nearest(self, point: Floats) -> int:
        return int(length((self.points - point) / self.scene.window.unit).argmin())

    @cached_property
    def level_points(self) -> Floats:
        """Where ∇f has no component along the path, in the order in which they are passed."""
        space, unit, f = self.scene.space, self.scene.window.unit, self.scene.f
        (fx, fy), (gx, gy) = ([derivative(u, x) for x in space.axes] for u in (f.expr, self.g))
        cross = fx * gy - fy * gx
        steepness = length(space(self.g).gradient(self.points))
        rate = np.abs(space(cross)(self.points)) / steepness
        pull = np.nanmax(length(f.gradient(self.points)))
        if not np.nanmax(rate) > 1e-7 * pull:
            return self.points[:0]  # f is level all the way
        padded = np.pad(rate, 1, constant_values=np.inf)
        dips = self.points[(rate <= padded[:-2]) & (rate <= padded[2:])]
        conditions = [Relation(self.g, "="), Relation(cross, "="), *self.scene.program.conditions]
        found = finite(settle(space, conditions[:2], dips, unit))
        # At a cusp the product vanishes only because ∇g does.
        found = found[length(space(self.g).gradient(found)) > 1e-4 * np.nanmedian(steepness)]
        kept: list[Floats] = []
        for point in sorted(found, key=self.nearest):
            gaps = [length((point - other) / unit) for other in kept]
            is_on_path = length((self.points[self.nearest(point)] - point) / unit) < 0.006
            if is_on_path and min(gaps, default=1) > 0.005:
                kept.append(point)
        return np.reshape(kept, (-1, 2))


def walk_along(plane: Plane, constraint: int | None = None) -> Walk:
    """Return the walk that passes the optimiser, or else the longest."""
    scene = plane.scene
    unit = scene.window.unit
    boundaries: list[Boundary] = [b for b in plane.boundaries if b.limit.name]
    if constraint is not None:
        relation = chosen_constraint(scene.program, constraint)
        boundaries = [b for b in boundaries if b.limit.relation == relation]
    options = [(b, piece) for b in boundaries for piece in pieces(inside(b.feasible, scene.window))]
    options = [(b, piece) for b, piece in options if extent(piece, unit) > 0.02]
    if not options:
        raise UnsupportedError(
            "There is no feasible stretch of a constraint to walk along. "
            "Draw the problem's geometry to see why."
        )

    def worth(option: tuple[Boundary, Floats]) -> tuple[bool, float]:
        piece = option[1]
        passes = scene.best and length((piece - scene.best.place) / unit).min() < 0.01
        return bool(passes), extent(piece, unit)

    boundary, piece = max(options, key=worth)
    factors = simple_factors(boundary.limit.relation.gap)
    g = min(factors, key=lambda u: float(np.nanmedian(np.abs(scene.space(u)(piece)))))
    return Walk(scene, g, _started(piece, scene))


def _started(piece: Floats, scene: Scene) -> Floats:
    """Go left to right; or round a loop anticlockwise, starting where f is not level."""
    if length((piece[0] - piece[-1]) / scene.window.unit) > 1e-6:
        return piece if tuple(piece[0]) < tuple(piece[-1]) else piece[::-1]
    x, y = piece.T
    loop = piece[1:] if x[:-1] @ y[1:] > x[1:] @ y[:-1] else piece[:0:-1]
    values = scene.f(loop)
    loop = np.roll(loop, -int(np.abs(values - values.mean()).argmin()), axis=0)
    return np.vstack([loop, loop[:1]])


@quietly
def plot_path(
    solution: Solution,
    *,
    ax: Axes | Sequence[Axes] | None = None,
    constraint: int | None = None,
    over: Sequence[str] | None = None,
    window: Sequence[float] | None = None,
) -> Axes:
    """Draw f along a constraint's curve, beside the plane. Return the axes of that graph.

    `ax` is a pair of axes, or one for the graph alone. `constraint` counts from 1.
    """
    scene = Scene(solution, space_of(solution, over), window)
    if len(scene.space.axes) != 2:
        raise UnsupportedError(
            "A path along a constraint needs two variables. Choose two with 'over'."
        )
    plane = Plane(scene)
    walk = walk_along(plane, constraint)
    *left, right = np.ravel(np.array(new_figure((10.5, 5.6)).subplots(1, 2) if ax is None else ax))
    for region in left:
        _draw_walk(region, plane, walk)
    _draw_profile(right, walk)
    return right  # type: ignore[no-any-return]


def _draw_walk(ax: Axes, plane: Plane, walk: Walk) -> None:
    scene, labels, unit = plane.scene, Labels(ax), plane.scene.window.unit
    draw_region(ax, labels, plane)
    ax.plot(*walk.points.T, color=INK, linewidth=2.2, zorder=7, gid="path")
    spaced = np.searchsorted(walk.distance, np.linspace(0, walk.distance[-1], _STATIONS + 2)[1:-1])
    level = walk.level_points[:_MOST_NAMED]
    stations = [p for p in walk.points[spaced] if (length((level - p) / unit) > 0.04).all()]
    for k, point in enumerate([*level, *stations]):
        slope = scene.f.gradient(point) * unit
        is_level = k < len(level)
        if length(slope) > 1e-6 * np.nanmax(length(scene.f.gradient(walk.points) * unit)):
            step = slope / length(slope) * unit * (0.13 if is_level else 0.075)
            arrow = Arrow("", step, RED if is_level else GREY, 1.6 if is_level else 0.6)
            draw_arrow(ax, labels, point, arrow, f"{'normal' if is_level else 'oblique'}-{k}")
    _name_points(ax, labels, level)
    ahead = walk.points[np.searchsorted(walk.distance, 0.02 * walk.distance[-1])] - walk.points[0]
    draw_arrow(
        ax, labels, walk.points[0], Arrow("", ahead / length(ahead / unit) * 0.05, INK, 2), ""
    )
    labels.add("start", walk.points[0], clearance=6, fontsize=10)
    draw_constraints(ax, labels, plane)
    draw_levels(ax, labels, plane)
    show_window(ax, scene.window)
    dress(ax, scene.space.axes, scene.task, *scene.title[2:])
    gradient = nabla(scene.f_name)
    key(
        ax,
        {
            say("{} normal to the path", gradient): arrow_handle(RED),
            say("{} partly along the path", gradient): arrow_handle(GREY),
        },
    )


def _draw_profile(ax: Axes, walk: Walk) -> None:
    scene, labels = walk.scene, Labels(ax)
    profile = np.column_stack([walk.distance, scene.f(walk.points)])
    ax.plot(*profile.T, color=INK, linewidth=2.2, gid="profile")
    labels.avoid(profile, 4)
    level = walk.level_points[:_MOST_NAMED]
    places = np.column_stack([walk.distance[list(map(walk.nearest, level))], scene.f(level)])
    for place in places:
        tangent = place + np.outer([-1, 1], [0.07 * walk.distance[-1], 0])
        ax.plot(*tangent.T, color=RED, linewidth=1.4)
        labels.avoid(tangent, 4)
    _name_points(ax, labels, places)
    ax.set(xlim=(0, walk.distance[-1]), ylim=heights(profile[:, 1], places[:, 1]))
    gradient = nabla(scene.f_name)
    moral = say("{} is level just where {} is normal to the path", scene.f_name, gradient)
    if not len(level):
        is_flat = np.ptp(finite(profile)[:, 1]) <= 1e-7 * np.abs(finite(profile)[:, 1]).max()
        moral = say(
            "{} is level {} this path", scene.f_name, "all along" if is_flat else "nowhere on"
        )
    dress(ax, ["distance along the path", scene.f_name], moral)


def _name_points(ax: Axes, labels: Labels, places: Floats) -> None:
    ax.plot(*places.T, "o", color=RED, markeredgecolor="white", zorder=10, gid="level-points")
    for letter, place in zip(ascii_uppercase, places, strict=False):
        labels.avoid(place, 30, joined=False)
        labels.add(letter, place, clearance=6, color=RED, fontsize=12)

"""Drawing the plane: region, constraints, level curves, candidates and gradients."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from kktlab.document import say
from kktlab.plot.curves import extent, kept, quiet_part
from kktlab.plot.fields import Floats, excess, finite
from kktlab.plot.gradients import draw_gradients
from kktlab.plot.labels import Labels
from kktlab.plot.marks import draw_marks
from kktlab.plot.plane import Plane
from kktlab.plot.scene import Scene
from kktlab.plot.style import FAINT, FEASIBLE, GREY, ORANGE, RED, SKY, Key
from kktlab.plot.window import Window

_MOST_TINTS = 8


def draw_plane(ax: Axes, scene: Scene) -> tuple[Labels, Key]:
    plane, labels = Plane(scene), Labels(ax)
    entries = draw_region(ax, labels, plane)
    gradients: Key = {}
    if scene.best and scene.window.holds(scene.best.place):
        gradients = draw_gradients(ax, labels, scene, scene.best.point)
    entries |= draw_marks(ax, labels, scene)
    entries |= draw_constraints(ax, labels, plane)
    entries |= draw_levels(ax, labels, plane)
    show_window(ax, scene.window)
    return labels, entries | gradients


def show_window(ax: Axes, window: Window) -> None:
    ax.set(xlim=(window.low[0], window.high[0]), ylim=(window.low[1], window.high[1]))
    ax.set_aspect(window.unit[0] / window.unit[1])


def draw_region(ax: Axes, labels: Labels, plane: Plane) -> Key:
    """Shade the feasible set, be it a region, a curve or a few points."""
    handle: Artist | None = None
    glow: dict[str, Any] = {"color": SKY, "alpha": 0.4, "zorder": 1}
    if len(dots := plane.feasible_dots):
        size = 18 if len(dots) < 20 else 7
        glow_dots = {"markersize": size, "markeredgewidth": 0, **glow}
        (handle,) = ax.plot(*dots.T, "o", gid="feasible-points", **glow_dots)
    if len(plane.feasible_curve):
        (handle,) = ax.plot(*plane.feasible_curve.T, linewidth=8, gid="feasible-curve", **glow)
    if plane.has_area:
        x, y = np.moveaxis(plane.grid, -1, 0)
        ax.contourf(x, y, plane.depth, [0, 2], colors=[FEASIBLE], zorder=0).set_gid("feasible")
        handle = Patch(color=FEASIBLE)
        labels.backdrop = lambda point: FEASIBLE if plane.is_inside(point) else "white"
    entries: Key = {"feasible set": handle} if handle else {}
    if plane.scene.solution.status == "infeasible":
        entries |= _draw_sides(ax, plane)
    return entries | _draw_continua(ax, plane)


def _draw_continua(ax: Axes, plane: Plane) -> Key:
    entries = Key()
    for curve, area, is_optimal in plane.continua:
        words, colour = ("optimal points", ORANGE) if is_optimal else ("other candidates", GREY)
        if extent(curve, plane.scene.window.unit) > 0.02:
            (entries[words],) = ax.plot(*curve.T, color=colour, linewidth=5, zorder=4, label=words)
        if area.any():
            x, y = np.moveaxis(plane.grid, -1, 0)
            ax.contourf(x, y, area, [0.5, 2], colors=[colour], alpha=0.5, zorder=1).set_gid("area")
            entries[words] = Patch(color=colour, alpha=0.5)
    return entries


def _draw_sides(ax: Axes, plane: Plane) -> Key:
    """Tint what each inequality allows, to show that the tints have no point in common."""
    scene, entries = plane.scene, Key()
    for limit in scene.limits[:_MOST_TINTS]:
        if limit.name and limit.relation.op != "=":
            depth = -excess(scene.space, limit.relation, plane.grid, scene.window.unit).clip(-1, 1)
            tint = to_rgba(limit.colour, 0.16)
            ax.contourf(*np.moveaxis(plane.grid, -1, 0), depth, [0, 2], colors=[tint], zorder=0)
            entries[say("allowed by {}", limit.name)] = Patch(facecolor=tint)
    return entries


def draw_constraints(ax: Axes, labels: Labels, plane: Plane) -> Key:
    """Draw each boundary: bold where it is feasible, and dashed if it does not belong."""
    window = plane.scene.window
    missing, is_empty = [], plane.scene.solution.status == "infeasible"
    for boundary in plane.boundaries:
        limit, curve = boundary.limit, inside(boundary.curve, window)
        if not len(finite(curve)):
            missing += [limit] if limit.name and limit.label else []
            continue
        style: dict[str, Any] = {"color": limit.colour, "zorder": 5}
        style["linestyle"] = (0, (4, 2.5)) if limit.relation.is_strict else "-"
        width = 1.6 if is_empty else 0.8 if len(plane.boundaries) < 9 else 0.3
        if not limit.label:  # one of very many: only its share of the boundary is drawn
            ax.plot(*boundary.feasible.T, linewidth=2, **style)
            continue
        ax.plot(*boundary.curve.T, linewidth=width, label=str(limit.relation), **style)
        if not limit.relation.is_strict:
            ax.plot(*boundary.feasible.T, linewidth=2, **style)
        labels.avoid(curve, 5 * width)
        labels.avoid(bold := inside(boundary.feasible, window), 4)
        others = [b.curve for b in plane.boundaries if b is not boundary]
        enough = 0.02 if limit.label is limit.name else 0.3  # a short label fits a short edge
        anchors = _quiet_part(plane, bold if extent(bold, window.unit) > enough else curve, others)
        labels.add(limit.label, anchors, color=limit.colour, fontsize=11 if limit.name else 9.5)
    if len(missing) > 2:
        return {say("{} constraints have no curve in view", len(missing)): None}
    return {say("no curve in view for {}", m.label): None for m in missing}


def draw_levels(ax: Axes, labels: Labels, plane: Plane) -> Key:
    scene, entries = plane.scene, Key()
    if extent(curve := inside(plane.optimal_curve, scene.window), scene.window.unit) > 0.02:
        ax.plot(*plane.optimal_curve.T, color=RED, linewidth=1.5, zorder=6, gid="optimal-level")
        labels.avoid(curve, 4)
        anchors = _quiet_part(plane, curve, [b.curve for b in plane.boundaries])
        labels.add(scene.level_label, anchors, color=RED)
    for level, curve in plane.level_curves.items():
        (entries[say("level curves of {}", scene.f_name)],) = ax.plot(
            *curve.T, color=FAINT, linewidth=0.7, zorder=2
        )
        labels.avoid(curve, 0.25)
        number = f"{level:.10g}".replace("-", "−")
        labels.add(number, curve, clearance=None, optional=True, color=GREY, fontsize=8.5)
    return entries


def _quiet_part(plane: Plane, curve: Floats, others: list[Floats]) -> Floats:
    marks = [mark.place[None] for mark in plane.scene.marks]
    return quiet_part(curve, [*others, *marks], plane.scene.window.unit)


def inside(curve: Floats, window: Window) -> Floats:
    return kept(curve, window.holds(curve))

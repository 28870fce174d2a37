"""Drawing the plane: region, constraints, level curves, candidates and gradients."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from kktlab.document import listing, say
from kktlab.plot.curves import extent, kept
from kktlab.plot.fields import Floats, finite
from kktlab.plot.gradients import draw_gradients
from kktlab.plot.labels import Labels
from kktlab.plot.marks import draw_marks
from kktlab.plot.plane import Plane
from kktlab.plot.scene import Scene
from kktlab.plot.style import FAINT, FEASIBLE, GREY, ORANGE, RED, SKY, Key
from kktlab.plot.window import Window


def draw_plane(ax: Axes, scene: Scene) -> tuple[Labels, Key]:
    plane, labels = Plane(scene), Labels(ax)
    entries = draw_region(ax, plane)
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


def draw_region(ax: Axes, plane: Plane) -> Key:
    """Shade the feasible set, be it a region, a curve or a few points."""
    handle: Artist | None = None
    glow: dict[str, Any] = {"color": SKY, "alpha": 0.4, "zorder": 1}
    if len(dots := plane.feasible_dots):
        size = 20 if len(dots) < 20 else 7
        glow_dots = {"markersize": size, "markeredgewidth": 0, **glow}
        (handle,) = ax.plot(*dots.T, "o", gid="feasible-points", **glow_dots)
    if len(plane.feasible_curve):
        (handle,) = ax.plot(*plane.feasible_curve.T, linewidth=8, gid="feasible-curve", **glow)
    if plane.has_area:
        x, y = np.moveaxis(plane.grid, -1, 0)
        ax.contourf(x, y, plane.depth, [0, 2], colors=[FEASIBLE], zorder=0).set_gid("feasible")
        handle = Patch(color=FEASIBLE)
    entries: Key = {"feasible set": handle} if handle else {}
    for curve, is_optimal in plane.continua:
        words = "optimal points" if is_optimal else "a curve of candidates"
        colour = ORANGE if is_optimal else GREY
        (entries[words],) = ax.plot(*curve.T, color=colour, linewidth=5, zorder=4, label=words)
    return entries


def draw_constraints(ax: Axes, labels: Labels, plane: Plane) -> Key:
    """Draw each boundary: bold where it is feasible, and dashed if it does not belong."""
    window = plane.scene.window
    missing = []
    for boundary in plane.boundaries:
        limit, curve = boundary.limit, inside(boundary.curve, window)
        if not len(finite(curve)):
            missing += [limit] if limit.name else []
            continue
        style: dict[str, Any] = {"color": limit.colour, "zorder": 5}
        style["linestyle"] = (0, (4, 2.5)) if limit.relation.is_strict else "-"
        ax.plot(*boundary.curve.T, linewidth=0.8, label=str(limit.relation), **style)
        if not limit.relation.is_strict:
            ax.plot(*boundary.feasible.T, linewidth=2, **style)
        labels.avoid(curve, 4)
        bold = inside(boundary.feasible, window)
        anchors = bold if extent(bold, window.unit) > 0.5 else curve
        labels.add(limit.label, anchors, color=limit.colour, fontsize=11 if limit.name else 9.5)
    if len(missing) > 2:
        return {say("{} constraints have no curve in view", len(missing)): None}
    return {say("no curve in view for {}", listing([m.label])): None for m in missing}


def draw_levels(ax: Axes, labels: Labels, plane: Plane) -> Key:
    scene, entries = plane.scene, Key()
    if extent(curve := inside(plane.optimal_curve, scene.window), scene.window.unit) > 0.02:
        ax.plot(*plane.optimal_curve.T, color=RED, linewidth=1.5, zorder=6, gid="optimal-level")
        labels.avoid(curve, 4)
        labels.add(scene.level_label, curve, color=RED)
    for level, curve in plane.level_curves.items():
        (entries[say("level curves of {}", scene.f_name)],) = ax.plot(
            *curve.T, color=FAINT, linewidth=0.7, zorder=2
        )
        labels.avoid(curve, 0.25)
        number = f"{level:.10g}".replace("-", "−")
        labels.add(number, curve, clearance=None, optional=True, color=GREY, fontsize=8.5)
    return entries


def inside(curve: Floats, window: Window) -> Floats:
    return kept(curve, window.holds(curve))

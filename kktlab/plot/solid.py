"""Three variables: the constraints' surfaces, and the level surface that touches them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import proj3d
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from kktlab.document import Inline, say
from kktlab.model.statement import Relation
from kktlab.plot.fields import Floats, excess, finite, length
from kktlab.plot.gradients import Arrow, arrow_key, arrows, draw_arrow
from kktlab.plot.labels import Labels
from kktlab.plot.marks import draw_marks
from kktlab.plot.meshes import clipped, level_surface, zero_surface
from kktlab.plot.scene import Limit, Scene
from kktlab.plot.style import INK, RED, Key
from kktlab.plot.window import Window

_CELLS = 22
_PATCH = 0.3  # the radius of the piece of level surface that is shown, as a share of the picture


@dataclass(frozen=True)
class Face:
    limit: Limit
    triangles: Floats
    rims: dict[Limit, Floats]  # the segments along which other constraints meet it


def faces(scene: Scene) -> list[Face]:
    """Return each equality's surface within the inequalities, or else the faces of the solid."""
    space, window = scene.space, scene.window
    grid = _grid(window)
    named = [k for k in scene.limits if k.relation.op != "!="]
    equalities = [limit for limit in named if limit.relation.op == "="]
    is_empty = scene.solution.status == "infeasible"

    def beyond(limit: Limit, points: Floats) -> Floats:
        # The allowance keeps a face that lies in another constraint's boundary.
        return excess(space, Relation(limit.relation.standard, "<="), points, window.unit) - 1e-6

    # With no feasible set to show, each constraint is shown within the simple bounds.
    bounds = [k for k in named if len(k.relation.symbols) == 1]
    cutting = named if not is_empty else bounds if len(bounds) < len(named) else []
    found = []
    for limit in named if is_empty else equalities or named:
        triangles, rims = zero_surface(space, limit.relation.gap, grid), {}
        others = [k for k in cutting if k.relation.gap != limit.relation.gap]
        for other in sorted(others, key=lambda k: k in equalities):
            inner, rim = clipped(triangles, partial(beyond, other))
            triangles = triangles if other in equalities else inner
            for rest in others if len(rim) else ():
                rim = rim[(excess(space, rest.relation, rim, window.unit) < 0.01).all(axis=1)]
            rims[other] = rim
        found.append(Face(limit, triangles, rims))
    return found


def _grid(window: Window) -> Floats:
    return window.grid(_CELLS, through=window.low)[:-1, :-1, :-1]


def level_patch(scene: Scene, level: float | None) -> tuple[Floats, Floats]:
    """Return a level surface near the optimiser, and the rim of that piece."""
    if level is None or not scene.f.varies:
        return np.empty((0, 3, 3)), np.empty((0, 2, 3))
    window = scene.window
    centre = scene.best.place if scene.best else window.middle
    reach = 1.05 * _PATCH * window.unit
    triangles = level_surface(scene.f, level, _grid(Window(centre - reach, centre + reach)))
    return clipped(triangles, lambda p: length((p - centre) / window.unit) - _PATCH)


def _nearby_level(scene: Scene) -> float | None:
    """Return a round value of f whose surface wraps an optimum that is a pit or a peak."""
    assert scene.best
    around = scene.f(scene.best.place + np.eye(3) * scene.window.unit * _PATCH * 0.8)
    rise = np.nanmin(np.abs(np.append(around - (scene.level or 0), np.inf)))
    if not 0 < rise < np.inf:
        return None
    level = (scene.level or 0) + scene.program.direction * rise
    return round(float(level), 1 - int(np.floor(np.log10(rise))))


def draw_solid(ax: Any, scene: Scene) -> tuple[Labels, Key]:
    window = scene.window
    labels = Labels(ax, projection(ax))
    labels.backdrop = lambda _: "none"
    ax.computed_zorder = False
    found = arrows(scene, scene.best.point) if scene.best else []
    for k, arrow in enumerate(found):
        assert scene.best
        draw_arrow(
            ax, labels, scene.best.place, replace(arrow, step=1.7 * arrow.step), f"gradient-{k}"
        )
    entries = draw_marks(ax, labels, scene, most_labelled=1)
    surfaces = faces(scene)
    entries |= _draw_outlines(ax, labels, scene, surfaces)
    sheets = [(face.triangles, face.limit.colour, 0.3) for face in surfaces]
    patch, rim = level_patch(scene, scene.level)
    level: Inline = scene.level_label
    if scene.best and not len(patch) and (near := _nearby_level(scene)) is not None:
        patch, rim = level_patch(scene, near)
        level = say("{} = {}, nearby", scene.f_name, f"{near:g}".replace("-", "−"))
    if len(patch):
        sheets.append((patch, RED, 0.42))
        _draw_rim(ax, labels, rim, RED, 0.7)
        entries[say("level surface {}", level)] = Patch(color=RED, alpha=0.45)
    ax.view_init(*_viewpoint(scene, found))
    _draw_sheets(ax, sheets, window.unit)
    ax.set(**{f"{a}lim": ends for a, *ends in zip("xyz", window.low, window.high, strict=True)})
    ax.set_box_aspect(window.size / window.unit, zoom=1.04)
    plain_panes(ax)
    return labels, entries | arrow_key(scene, found)


def _draw_outlines(ax: Any, labels: Labels, scene: Scene, surfaces: list[Face]) -> Key:
    """Draw the edges, and name each constraint on its face or along the edge that it makes."""
    entries = Key()
    shapes = {face.limit: face.triangles for face in surfaces if len(face.triangles)}
    handles = {limit: Patch(color=limit.colour, alpha=0.4, linewidth=0) for limit in shapes}
    for face in surfaces:
        for other, rim in face.rims.items():
            if len(rim):
                is_feasible_set = other.relation.op == "="
                line = _draw_rim(ax, labels, rim, INK, 2.2 if is_feasible_set else 0.7)
                entries |= {"feasible set": line} if is_feasible_set else {}
                shapes.setdefault(other, rim)
    for limit in scene.limits:
        if not limit.label:
            continue
        if limit.name or limit in handles:
            entries[limit.label] = handles.get(limit)
        if limit.name and limit in shapes and len(shapes) > 1:
            middles = shapes[limit].mean(axis=1)
            central = np.argsort(length((middles - middles.mean(axis=0)) / scene.window.unit))
            anchors = middles[central[: len(central) // 4 + 1]]
            labels.add(limit.name, anchors, clearance=None if limit in handles else 2, fontsize=12)
    return entries


def projection(ax: Any) -> Callable[[Floats], Floats]:
    """Return the map from space to the page, as the axes are turned when it is called."""
    return lambda points: np.column_stack(proj3d.proj_transform(*points.T, ax.M)[:2])


def plain_panes(ax: Any) -> None:
    ax.grid(False)
    ax.locator_params(nbins=5)
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.pane.set(facecolor="#fafafa", edgecolor="#999999")
        axis.line.set_linewidth(0.5)


def _draw_rim(ax: Any, labels: Labels, segments: Floats, colour: str, width: float) -> Any:
    line = np.pad(segments, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 3)
    if len(finite(line)):
        labels.avoid(line, 2)
    return ax.plot(*line.T, color=colour, linewidth=width, solid_capstyle="round", zorder=3)[0]


def _draw_sheets(ax: Any, sheets: Iterable[tuple[Floats, str, float]], unit: Floats) -> None:
    """Draw all the surfaces as one collection, so that they are sorted by depth together."""
    shapes, colours = [np.empty((0, 3, 3))], [np.empty((0, 4))]
    lamp = _direction(np.radians(ax.elev + 20), np.radians(ax.azim - 20))  # over the left shoulder
    for triangles, colour, alpha in sheets:
        a, b, c = (triangles / unit).transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        light = np.nan_to_num(np.abs(normals @ lamp) / length(normals))[:, None]
        base = np.array(to_rgba(colour, alpha))
        shapes.append(triangles)
        colours.append(base + (np.array([1, 1, 1, alpha]) - base) * 0.7 * light**3)
    if len(every := np.concatenate(shapes)):
        surface = Poly3DCollection(every, facecolors=np.concatenate(colours).clip(0, 1))
        # Thousands of triangles would bloat an SVG or a PDF.
        surface.set(linewidth=0, rasterized=True, zorder=2, gid="surfaces")
        ax.add_collection3d(surface, autolim=False)


def _direction(elevation: Floats, azimuth: Floats) -> Floats:
    level = np.cos(elevation)
    return np.stack([np.cos(azimuth) * level, np.sin(azimuth) * level, np.sin(elevation)], axis=-1)


def _viewpoint(scene: Scene, found: list[Arrow]) -> tuple[float, float]:
    """Return the elevation and azimuth from which the contact is seen obliquely, from outside."""
    elevation, azimuth = np.radians(np.meshgrid([20, 28], np.arange(-150, 180, 30) + 5.0))
    eyes = _direction(elevation, azimuth)
    cost = np.abs(np.sin(2 * azimuth)) * -0.3 + 0.02 * np.abs(azimuth + 1)
    for arrow in found:
        if (step := arrow.step / scene.window.unit).any():
            cost += np.abs(np.abs(eyes @ step) / length(step) - 0.4) / len(found) * 2
    if scene.best:
        cost -= 0.8 * eyes @ ((scene.best.place - scene.window.middle) / scene.window.unit)
    best = np.unravel_index(cost.argmin(), cost.shape)
    return float(np.degrees(elevation[best])), float(np.degrees(azimuth[best]))

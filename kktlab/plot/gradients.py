"""The gradients at a point, as arrows, and the cone that the active ones span."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Patch, Polygon

from kktlab.document import Inline, Math, say
from kktlab.model.expr import Expr
from kktlab.model.values import Undecided, Undefined, approximate
from kktlab.plot.fields import Floats, length
from kktlab.plot.labels import Labels
from kktlab.plot.scene import Scene
from kktlab.plot.style import ORANGE, RED, Key, arrow_handle, plain
from kktlab.solve.pieces import at_kink
from kktlab.solve.point import Point

# Lengths are shares of the picture. They differ, so that parallel arrows all show.
_OBJECTIVE_LENGTH, _NORMAL_LENGTH, _CONE_RADIUS = 0.2, 0.125, 0.165
_SHORTENING = 0.68


@dataclass(frozen=True)
class Arrow:
    label: Inline
    step: Floats  # from tail to tip; zero if there is only something to say
    colour: str
    width: float
    spans: tuple[int, ...] = ()  # the signs with which it is a generator of the cone


class ArrowPatch(FancyArrowPatch):
    """An arrow between `ends` in the plane or in space."""

    def __init__(self, ends: Floats, labels: Labels, **style: Any) -> None:
        super().__init__(*map(tuple, ends[:, :2]), **style)
        self.ends, self._project = ends, labels.project

    def draw(self, renderer: Any) -> None:
        tail, tip = self.get_transform().transform(self._project(self.ends))
        if np.hypot(*(tip - tail)) > 1:  # Matplotlib cannot shape an arrow shorter than a pixel
            super().draw(renderer)

    def do_3d_projection(self) -> float:
        self.set_positions(*map(tuple, self._project(self.ends)))
        return 0.0


def nabla(name: Expr, before: str = "", after: str = "") -> Math:
    math = name.math()
    text = f"{before}∇{math.text}{after}".replace("-", "−")
    return Math(text, rf"{before}\nabla {math.latex}{after}".replace("≈", r"\approx"))


def arrows(scene: Scene, point: Point) -> list[Arrow]:
    """Return ∇g for each active constraint, written as g = 0 or g ≤ 0, and then ∇f."""
    found: list[Arrow] = []
    unit = scene.window.unit
    for limit in scene.limits:
        if limit.name and limit.relation in point.active:
            label, heading = _heading(scene, point, limit.relation.standard, limit.name)
            twins = sum(_is_along(a.step / unit, heading) for a in found)
            step = heading * unit * _NORMAL_LENGTH * _SHORTENING**twins
            spans = (1, -1) if limit.relation.op == "=" else (1,)
            found.append(Arrow(label, step, limit.colour, 2.8 + 1.1 * twins, spans))
    label, heading = _heading(scene, point, scene.f.expr, scene.f_name)
    step = heading * unit * _OBJECTIVE_LENGTH
    # At a minimum it is −∇f that lies in the cone of the outward normals.
    if scene.program.direction > 0 and step.any() and any(a.spans == (1,) for a in found):
        found.append(Arrow(nabla(scene.f_name, "-"), -step, RED, 1.5))
        return [*found, Arrow(label, step * 0.9, RED, 0.9)]
    return [*found, Arrow(label, step, RED, 1.5)]


def _is_along(a: Floats, heading: Floats) -> bool:
    return bool(a.any() and a @ heading > 0.995 * length(a))


def _heading(scene: Scene, point: Point, expr: Expr, name: Expr) -> tuple[Inline, Floats]:
    """Return a label, and the unit vector on the page that is normal to expr's level set."""
    variables, axes, unit = scene.program.variables, scene.space.axes, scene.window.unit
    slopes = dict(zip(variables, scene.program.gradient(expr), strict=True))
    nothing = np.zeros(len(axes))
    with suppress(Undecided, Undefined):
        if not at_kink(expr, point.at):
            gradient = np.array([approximate(point.at(slopes[x])) for x in axes]) * unit
            beside = scene.space(expr).gradient(scene.place(point) + 1e-4 * unit) * unit
            if not gradient.any() or (not point.is_exact and length(gradient) < length(beside) / 9):
                zero = nabla(name, after=" = 0" if point.is_exact else " ≈ 0")
                return say("{} in this slice", zero) if scene.space.held else zero, nothing
            if np.isfinite(gradient).all():
                return nabla(name), gradient / length(gradient)
    return say("no {} here", nabla(name)), nothing


def cone(found: list[Arrow], unit: Floats) -> Floats:
    """Return the rim of the cone that the normals span, if it is more than a line."""
    rays = [sign * a.step / unit for a in found if a.step.any() for sign in a.spans]
    angles = np.sort([np.arctan2(ray[1], ray[0]) for ray in rays])
    if len(rays) < 2 or np.allclose(np.sin(angles - angles[0]), 0, atol=1e-9):
        return np.empty((0, 2))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    widest = gaps.argmax()
    spread = 2 * np.pi - (gaps[widest] if gaps[widest] > np.pi - 1e-9 else 0)
    turn = angles[widest] + gaps[widest] + np.linspace(0, spread, 60)
    return np.asarray(np.column_stack([np.cos(turn), np.sin(turn)]) * unit * _CONE_RADIUS)


def draw_arrow(ax: Axes, labels: Labels, tail: Floats, arrow: Arrow, gid: str) -> None:
    tip = tail + arrow.step
    if arrow.step.any():
        patch = ArrowPatch(
            np.array([tail, tip]),
            labels,
            arrowstyle=f"simple,tail_width={arrow.width},head_width={4 + 1.5 * arrow.width},"
            "head_length=9",
            shrinkA=0,
            shrinkB=0,
            facecolor=arrow.colour,
            edgecolor="white",
            linewidth=0.3,
            zorder=8 + arrow.width / 10,  # the short, wide arrows go on top
            gid=gid,
            label=plain(arrow.label),
        )
        ax.add_artist(patch).set_in_layout(False)
        labels.avoid([tail, tip], 12)
    clearance = 4 if arrow.step.any() else 9
    if arrow.label:
        labels.add(arrow.label, tip, color=arrow.colour, clearance=clearance, gid=f"{gid}-label")


def draw_gradients(ax: Axes, labels: Labels, scene: Scene, point: Point) -> Key:
    """Draw the arrows and the cone at a point of the plane, and return their legend."""
    tail, found = scene.place(point), arrows(scene, point)
    for k, arrow in enumerate(found):
        draw_arrow(ax, labels, tail, arrow, f"gradient-{k}")
    entries = arrow_key(scene, found)
    if len(rim := cone(found, scene.window.unit)):
        labels.avoid(tail + rim, 2)
        shade = {"facecolor": ORANGE, "alpha": 0.3, "linewidth": 0}
        ax.add_artist(Polygon([tail, *(tail + rim)], zorder=3, gid="gradient-cone", **shade))  # type: ignore[arg-type]
        entries["cone of the active gradients"] = Patch(**shade)  # type: ignore[arg-type]
    return entries


def arrow_key(scene: Scene, found: list[Arrow]) -> Key:
    if not any(a.step.any() for a in found):
        return {}
    words = "direction only" if scene.window.has_equal_scales else "in the axes' unequal scales"
    entries: Key = {f"gradients ({words})": arrow_handle(RED)}
    if any(a.spans == (1,) and a.step.any() for a in found):
        standard = Math(f"{scene.g_name} ≤ 0", rf"{scene.g_name} \le 0")
        entries[say("each inequality taken as {}", standard)] = None
    return entries

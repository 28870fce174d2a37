"""One variable: the graph of the objective over the feasible set."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kktlab.document import say
from kktlab.model.statement import Relation
from kktlab.plot.curves import kept, pieces
from kktlab.plot.fields import Floats, Mask, finite, satisfied, settle
from kktlab.plot.labels import Labels
from kktlab.plot.marks import draw_marks
from kktlab.plot.scene import Scene
from kktlab.plot.style import BLUE, FAINT, FEASIBLE, INK, RED, Key

_SAMPLES = 900
_MOST_RULED = 4  # a constraint with more roots than this in view is not ruled at each of them


def roots(scene: Scene, relation: Relation) -> Floats:
    """Return the points in view at which the two sides of a relation are equal."""
    window = scene.window
    found = settle(scene.space, [Relation(relation.gap, "=")], window.grid(60), window.unit)
    found = np.sort(found[window.holds(found)], axis=0)
    is_new: Mask = np.diff(found[:, 0], prepend=-np.inf) > 1e-5 * window.size[0]
    return found[is_new]


def graph(scene: Scene) -> tuple[Floats, Floats]:
    """Return the graph of f, broken at its poles, and the part of it over feasible points."""
    window, space, program = scene.window, scene.space, scene.program
    ends = [roots(scene, limit.relation) for limit in scene.limits]
    x = np.unique(
        np.vstack([window.grid(_SAMPLES), *ends, *(m.place for m in scene.marks)]), axis=0
    )
    curve = np.column_stack([x, scene.f(x)])
    is_defined = np.isfinite(curve[:, 1])
    for condition in program.domain:
        if condition.op == "!=":
            is_defined[1:] &= np.diff(np.sign(space(condition.gap)(x))) == 0
    curve = kept(curve, is_defined)
    return curve, kept(curve, satisfied(space, program.conditions, x, window.unit))


def heights(values: Floats, wanted: Floats) -> tuple[float, float]:
    """Return limits that show the wanted values and most of the others, but do not chase a pole."""
    values, wanted = values[np.isfinite(values)], wanted[np.isfinite(wanted)]
    if len(values):
        lower, upper = np.quantile(values, [0.15, 0.85])
        values = values.clip(lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower))
    both = np.concatenate([values, wanted]) if len(values) + len(wanted) else np.zeros(1)
    margin = 0.14 * (np.ptp(both) or np.abs(both).max() or 1)
    return float(both.min() - margin), float(both.max() + margin)


def draw_line(ax: Axes, scene: Scene) -> tuple[Labels, Key]:
    labels, entries = Labels(ax), Key()
    curve, feasible = graph(scene)
    places = [np.append(mark.place, scene.f(mark.place)) for mark in scene.marks]
    shown = [place[1] for place in places if scene.window.holds(place[:1])]
    wanted = np.array([*shown, *(scene.f(p) for p in scene.extra), scene.level], float)
    values = feasible if pieces(feasible) or len(finite(feasible)) > 1 else curve
    limits = heights(values[:, 1], wanted)
    ax.set(xlim=(scene.window.low[0], scene.window.high[0]), ylim=limits)

    (entries[say("{} at infeasible points", scene.f_name)],) = ax.plot(*curve.T, color=FAINT)
    labels.avoid(curve, 3)
    for piece in pieces(feasible):
        entries["feasible set"] = ax.axvspan(*piece[[0, -1], 0], color=FEASIBLE, linewidth=0)
    spans = [piece[[0, -1], 0] for piece in pieces(feasible)]
    labels.backdrop = lambda p: FEASIBLE if any(a <= p[0] <= b for a, b in spans) else "white"
    ax.plot(*feasible.T, color=INK, linewidth=2, gid="feasible-graph")
    is_gap = np.pad(np.isnan(feasible[:, 0]), 1)
    if len(alone := finite(feasible[is_gap[:-2] & is_gap[2:]])):
        dots: dict[str, Any] = {"color": BLUE, "markersize": 5, "gid": "feasible-points"}
        (entries["isolated feasible points"],) = ax.plot(*alone.T, "o", **dots)
    entries |= draw_marks(ax, labels, scene, places)
    entries |= _draw_limits(ax, labels, scene, limits)
    if scene.level is not None:
        rule = np.column_stack([np.linspace(*ax.get_xlim(), 30), np.full(30, scene.level)])
        ax.plot(*rule.T, color=RED, linewidth=1, gid="optimal-level")
        labels.avoid(rule, 4)
        labels.add(scene.level_label, rule, color=RED)
    return labels, entries


def _draw_limits(ax: Axes, labels: Labels, scene: Scene, heights: tuple[float, float]) -> Key:
    notes = Key()
    ruled: list[float] = []
    for limit in scene.limits:
        ends = roots(scene, limit.relation)[:, 0]
        if not limit.label:
            continue
        if not 0 < len(ends) <= _MOST_RULED:
            notes |= {limit.label: None} if limit.name else {}
            continue
        rules = [np.column_stack([np.full(20, x), np.linspace(*heights, 20)]) for x in ends]
        for rule in rules:
            is_taken = np.isclose(ruled, rule[0, 0]).any()  # then the earlier rule must show too
            dashes = "--" if limit.relation.is_strict else ":" if is_taken else "-"
            ruled.append(rule[0, 0])
            ax.plot(*rule.T, dashes, color=limit.colour, linewidth=2.5 if dashes == ":" else 1)
            labels.avoid(rule, 4)
        labels.add(limit.label, np.vstack([rule[14:] for rule in rules]), color=limit.colour)
    return notes

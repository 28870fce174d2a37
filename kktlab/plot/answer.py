"""A checked answer: the student's point, and what is wrong with it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from kktlab.document import say
from kktlab.errors import UnsupportedError
from kktlab.model.statement import Relation
from kktlab.model.values import approximate
from kktlab.plot.curves import zero_curve
from kktlab.plot.fields import Floats, finite, length, quietly, settle
from kktlab.plot.geometry import axes_for, draw_scene, space_of
from kktlab.plot.gradients import Arrow, draw_arrow
from kktlab.plot.labels import Labels
from kktlab.plot.scene import Scene, brief, short
from kktlab.plot.style import INK, PURPLE, Key, arrow_handle, key
from kktlab.solve.phrases import bracketed
from kktlab.solve.solution import Solution
from kktlab.verify.verdict import CheckedPoint, Verdict

_MOST_POINTS = 6


def answer_scene(
    verdict: Verdict, over: Sequence[str] | None = None, window: Sequence[float] | None = None
) -> tuple[Scene, list[CheckedPoint]]:
    """Return a view through the student's points. With hints only, it knows of no solution."""
    program = verdict.program
    if program is None or program.statement.parameters:
        raise UnsupportedError("An answer with parameters has no picture. Give them values.")
    solution = verdict.solution or Solution(program)
    given = [p for p in verdict.points if p.coordinates][:_MOST_POINTS]
    # A rounded answer is drawn at the point that it stands for.
    meant = [p.point.coordinates if p.point else p.coordinates for p in given]
    places = [dict(zip(program.variables, map(approximate, p), strict=True)) for p in meant]
    space = space_of(solution, over, np.array(list(places[0].values())) if given else None)
    shown = [k for k, p in enumerate(places) if all(p[x] == v for x, v in space.held.items())]
    word = {True: "correct", False: "not correct", None: "undecided"}[verdict.correct]
    extra = [np.array([places[k][x] for x in space.axes]) for k in shown]
    return Scene(solution, space, window, extra, f"Your answer is {word}"), [
        given[k] for k in shown
    ]


@quietly
def plot_answer(
    verdict: Verdict,
    *,
    ax: Axes | None = None,
    over: Sequence[str] | None = None,
    window: Sequence[float] | None = None,
) -> Axes:
    """Draw the student's points, each with the constraint it breaks or a way to improve on it."""
    return draw_answer(*answer_scene(verdict, over, window), ax)


def draw_answer(scene: Scene, points: list[CheckedPoint], ax: Axes | None = None) -> Axes:
    ax = axes_for(scene, ax)
    labels, entries = draw_scene(ax, scene)
    own = Key()
    with labels.first():
        for checked, place in zip(points, scene.extra, strict=True):
            own |= _draw_point(ax, labels, scene, checked, place)
    key(ax, own | entries)
    return ax


def _draw_point(
    ax: Axes, labels: Labels, scene: Scene, checked: CheckedPoint, place: Floats
) -> Key:
    entries, axes, unit = Key(), scene.space.axes, scene.window.unit
    positions = [scene.program.variables.index(x) for x in axes]
    spot = place
    if len(axes) == 1:  # on the graph; or, where f is undefined, on the axis
        spot = np.append(place, np.nan_to_num(scene.f(place), False, *[ax.get_ylim()[0]] * 3))
    (entries["your point"],) = ax.plot(
        *spot[:, None], "o", markersize=11, markerfacecolor="none", markeredgecolor=INK,
        markeredgewidth=1.8, zorder=11, in_layout=False, clip_on=len(axes) > 1, gid="answer",
    )  # fmt: skip
    ax.plot(*spot[:, None], ".", color=INK, zorder=9)
    labels.avoid(spot, 30, joined=False)
    typed = [checked.stated.coordinates[x] for x in axes]
    shown = brief([t.value for t in typed])
    if checked.stated.is_rounded:
        shown = bracketed([t.math() for t in typed])
    words = say("yours: {}", short(shown, "here"))
    if checked.violated:
        words = say("{} breaks {}", words, short(checked.violated, "a constraint"))
        entries |= _draw_breach(ax, labels, scene, checked, place)
    if checked.direction:
        step = np.array([approximate(checked.direction[k]) for k in positions])
        # Part of a direction need not be feasible or improving, so only a whole one is drawn.
        if np.count_nonzero(step) == sum(approximate(d) != 0 for d in checked.direction):
            step *= (0.16 if len(axes) < 3 else 0.3) / length(step / unit)
            step = step if len(axes) > 1 else np.append(step * 0.6, 0)
            draw_arrow(ax, labels, spot, Arrow("better", step, INK, 2), "improvement")
            entries["improves, feasible to first order"] = arrow_handle(INK)
    labels.add(words, spot, clearance=9)
    return entries


def _draw_breach(
    ax: Axes, labels: Labels, scene: Scene, checked: CheckedPoint, place: Floats
) -> Key:
    """Pick out the broken constraint, and join the point to it."""
    assert checked.violated
    if len(place) == 1:
        return {}
    gap, entries = checked.violated.gap, Key()
    if len(place) == 2 and len(
        finite(curve := zero_curve(scene.space, gap, scene.window.grid(200)))
    ):
        (entries["the broken constraint"],) = ax.plot(
            *curve.T, color=PURPLE, alpha=0.3, linewidth=7, zorder=4, gid="violated"
        )
    foot = settle(scene.space, [Relation(gap, "=")], place[None], scene.window.unit)[0]
    ax.plot(*np.array([place, foot]).T, ":", color=INK, zorder=7, gid="breach")
    labels.avoid([place, foot], 5)
    return entries

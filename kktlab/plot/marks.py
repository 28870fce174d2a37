"""Candidates, each with the marker of its kind."""

from typing import Any

from matplotlib.axes import Axes

from kktlab.plot.fields import Floats
from kktlab.plot.labels import Labels
from kktlab.plot.scene import Mark, Scene
from kktlab.plot.style import INK, ORANGE, Key
from kktlab.solve.point import Kind

_MARKERS = {
    Kind.MINIMUM: "v",
    Kind.MAXIMUM: "^",
    Kind.SADDLE: "D",
    Kind.FLAT: "s",
    Kind.UNDETERMINED: "o",
}


def marker(scene: Scene, mark: Mark) -> dict[str, Any]:
    """Return the style of a mark. Only a proved optimum earns a star, and only a KKT point ink."""
    if mark.kind is None:
        shape, size, face = ("*", 15, ORANGE) if scene.is_proved else ("P", 9, ORANGE)
    else:
        shape, size, face = _MARKERS[mark.kind], 7, INK
    return {
        "marker": shape,
        "markersize": size,
        "markerfacecolor": "white" if mark.point.irregularity and not mark.is_best else face,
        "markeredgecolor": INK,
        "markeredgewidth": 0.8,
        "linestyle": "",
        "zorder": 10,
    }


def draw_marks(
    ax: Axes,
    labels: Labels,
    scene: Scene,
    places: list[Floats] | None = None,
    most_labelled: int = 6,
) -> Key:
    """Draw the candidates, at other `places` if the axes are not the variables'. Return a key."""
    entries: Key = {}
    hidden = 0
    for k, mark in enumerate(scene.marks):
        if not scene.window.holds(mark.place):
            hidden += 1
            continue
        place = mark.place if places is None else places[k]
        (entries[mark.meaning],) = ax.plot(
            *place[:, None], label=mark.meaning, **marker(scene, mark)
        )
        labels.avoid(place, 30, joined=False)
        if k < most_labelled:
            size = 11 if mark.is_best else 9.5
            labels.add(
                scene.position(mark.point), place, clearance=7, optional=k > 1, fontsize=size
            )
    if hidden:
        entries[f"{hidden} more candidate{'s' * (hidden > 1)} out of view"] = None
    return entries

"""Labels that keep clear of each other and of the drawing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform
from numpy.typing import ArrayLike

from kktlab.document import Inline
from kktlab.plot.fields import Floats, quietly
from kktlab.plot.style import FONT, INK, typeset

_CELL = 2.0  # points: the grain of the map of what is already drawn
_TAKEN = 1000.0  # the cost of covering one cell of another label
_MOST_ANCHORS = 60
_TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False) + np.pi / 4
_AROUND = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_GAPS = (0.0, 6.0, 16.0, 30.0, 48.0)  # points; past the second, a line leads to the label


@dataclass(frozen=True)
class _Label:
    text: Text
    leader: Line2D
    anchors: Floats
    clearance: float | None  # None: centred on an anchor
    optional: bool


class Labels(Artist):
    """Text that finds room for itself each time the axes are drawn, at whatever size.

    Say what to `avoid`, then `add` labels, the most important first. `project` takes the points
    of three-dimensional axes to the plane. `backdrop` gives the colour behind a point, which a
    label takes for its own background.
    """

    def __init__(self, ax: Axes, project: Callable[[Floats], Floats] = lambda p: p) -> None:
        super().__init__()
        self._ax, self.project = ax, project
        self.backdrop: Callable[[Floats], str] = lambda _: "white"
        self._labels: list[_Label] = []
        self._obstacles: list[tuple[Floats, float, bool]] = []
        self.set(zorder=-1, in_layout=False)  # drawn first, so that it moves the text in time
        ax.add_artist(self)

    def avoid(self, points: ArrayLike, weight: float = 1.0, *, joined: bool = True) -> None:
        """Keep labels off a line through the points (nan breaks it), or off markers at them."""
        self._obstacles.append((np.atleast_2d(np.asarray(points, float)), weight, joined))

    def add(
        self,
        words: Inline,
        anchors: ArrayLike,
        *,
        clearance: float | None = 4.0,
        optional: bool = False,
        **style: Any,
    ) -> Text:
        """Put a label beside whichever anchor has most room, or on it if `clearance` is None.

        An optional label is left out if there is no room. `style` is as for `Text`.
        """
        points = np.atleast_2d(np.asarray(anchors, float))
        points = points[np.isfinite(points).all(axis=1)]
        backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.6}
        style = {"color": INK, "fontsize": 11, "bbox": backing, "zorder": 20, **FONT, **style}
        pixels: dict[str, Any] = {"transform": IdentityTransform(), "in_layout": False}
        text = Text(0, 0, typeset(words), ha="center", va="center", **pixels, **style)
        leader = Line2D([], [], color=style["color"], linewidth=0.5, zorder=19, **pixels)
        self._ax.add_artist(text).set_clip_on(False)
        self._ax.add_artist(leader).set_gid(text.get_gid() and f"{text.get_gid()}-leader")
        stride = len(points) // _MOST_ANCHORS + 1
        self._labels.append(_Label(text, leader, points[::stride], clearance, optional))
        return text

    @contextmanager
    def first(self) -> Iterator[None]:
        """Give the labels that are added within this block their choice of place first."""
        later, self._labels = self._labels, []
        yield
        self._labels += later

    @quietly
    def draw(self, renderer: RendererBase) -> None:
        cell = float(renderer.points_to_pixels(_CELL))  # type: ignore[arg-type]
        corner = self._ax.bbox.min

        def in_cells(points: Floats) -> Floats:
            return np.asarray((self._ax.transData.transform(self.project(points)) - corner) / cell)

        ink = np.zeros([max(int(side / cell), 1) for side in self._ax.bbox.size])
        for points, weight, joined in self._obstacles:
            spots = _filled_in(in_cells(points)) if joined else _blots(in_cells(points))
            x, y = spots[((spots >= 0) & (spots < ink.shape)).all(axis=1)].astype(int).T
            ink[x, y] += weight
        for label in self._labels:
            label.text.set_visible(True)
            half = np.array(label.text.get_window_extent(renderer).size) / cell / 2
            half += 1.5 if label.optional else 0.5  # a number too close would read as an exponent
            place = _best_place(ink, in_cells(label.anchors), half, label)
            label.text.set_visible(place is not None)
            label.leader.set_data([], [])
            if place is not None:
                centre, anchor = place
                label.text.set_position(tuple(corner + centre * cell))
                if backing := label.text.get_bbox_patch():
                    spot = self._ax.transData.inverted().transform(corner + centre * cell)
                    backing.set_facecolor(self.backdrop(spot))
                low, high = _cells(centre, half, ink)
                ink[low[0] : high[0], low[1] : high[1]] += _TAKEN
                nearest = np.clip(anchor, centre - half, centre + half)
                if np.hypot(*(nearest - anchor)) * _CELL > (label.clearance or 0) + _GAPS[1] + 1:
                    label.leader.set_data(*(corner + np.array([anchor, nearest]) * cell).T)


def _best_place(
    ink: Floats, anchors: Floats, half: Floats, label: _Label
) -> tuple[Floats, Floats] | None:
    """Return the centre of the cheapest box, and the anchor that it belongs to."""
    anchors = anchors[((anchors >= -1) & (anchors <= np.add(ink.shape, 1))).all(axis=1)]
    if not len(anchors):
        return None
    offsets, distance = np.zeros((1, 2)), np.zeros(1)
    if label.clearance is not None:
        gaps = np.array(_GAPS[: 2 if label.optional else None])
        to_edge = np.clip(_AROUND * 1.5, -1, 1) * half
        offsets = np.concatenate([to_edge + _AROUND * (label.clearance + g) / _CELL for g in gaps])
        distance = np.repeat(gaps, len(_AROUND))
    centres = anchors[:, None] + offsets
    (x0, y0), (x1, y1) = (np.moveaxis(c, -1, 0) for c in _cells(centres, half, ink))
    total = np.pad(ink, ((1, 0), (1, 0))).cumsum(0).cumsum(1)  # any box's sum, by four look-ups
    covered = total[x1, y1] - total[x0, y1] - total[x1, y0] + total[x0, y0]
    outside = np.maximum(np.maximum(half - centres, centres + half - ink.shape), 0).sum(axis=-1)
    crowding = covered + 10 * _TAKEN * outside
    # Of equally free places, take the one nearest the middle of what is labelled.
    off_middle = np.abs(np.linspace(-1, 1, len(anchors)))[:, None]
    cost = crowding + 0.9 * distance + 2 * off_middle
    a, k = np.unravel_index(cost.argmin(), cost.shape)
    # A label that cannot move aside is left out rather than written over another.
    bearable = 12 if label.optional else _TAKEN if label.clearance is None else np.inf
    return (centres[a, k], anchors[a]) if crowding[a, k] < bearable else None


def _cells(centres: Floats, half: Floats, ink: Floats) -> tuple[Any, Any]:
    low, high = np.floor(centres - half), np.ceil(centres + half)
    return np.clip(low, 0, ink.shape).astype(int), np.clip(high, 0, ink.shape).astype(int)


def _filled_in(line: Floats) -> Floats:
    """Return points along a broken line, about one to a cell."""
    steps = np.diff(line, axis=0)
    counts = np.ceil(np.nan_to_num(np.hypot(*steps.T), posinf=0).clip(0, 1000)).astype(int)
    segment = np.repeat(np.arange(len(steps)), counts)
    share = (np.arange(len(segment)) - (counts.cumsum() - counts)[segment]) / counts[segment]
    return np.asarray(line[segment] + share[:, None] * steps[segment])


def _blots(points: Floats) -> Floats:
    around = np.mgrid[-2:3, -2:3].reshape(2, -1).T
    return np.asarray((points[:, None] + around).reshape(-1, 2))

"""Figures in the plane: noise discs, shattering, the enclosing ball and the lift to a parabola."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from kktlab.document import Math, say
from kktlab.errors import DataError, UnsupportedError
from kktlab.plot.scene import stated
from kktlab.plot.style import FAINT, FONT, GREEN, GREY, dress, figure_of, key, new_axes, new_figure
from kktlab.svm.course import pictures
from kktlab.svm.course.exact import solve
from kktlab.svm.course.pictures import CLASSES, COORDINATES, draw_points, draw_separator, frame

if TYPE_CHECKING:
    from kktlab.svm.course.capacity import Capacity
    from kktlab.svm.course.lifting import Lift
    from kktlab.svm.course.robustness import Robustness
    from kktlab.svm.course.shattering import Shattering

_MOST_SHATTERED = 5


def panels(
    axes: Sequence[Axes] | None, count: int, across: int, size: tuple[float, float]
) -> list[Axes]:
    """Return the caller's axes, or a new figure's. `size` is one panel's, in inches."""
    if axes is not None:
        if len(found := list(np.ravel(np.array(axes, dtype=object)))) != count:
            raise DataError(f"This figure has {count} panels. Give that many axes, or none.")
        return found
    down = -(-count // across)
    figure = new_figure((across * size[0], down * size[1] + 0.4))
    return [figure.add_subplot(down, across, k + 1) for k in range(count)]


def plot_robustness(result: "Robustness", axes: Sequence[Axes] | None = None) -> list[Axes]:
    X, y, radii = result.X, result.y, result.radii
    pictures.check_drawable(X, (2,))
    found = panels(axes, len(radii), min(len(radii), 3), (3.0, 2.9))
    for ax, u, radius in zip(found, result.separators, radii, strict=True):
        frame(ax, np.vstack([X - radii[-1], X + radii[-1]]), room=0.04)
        for x, label in zip(X, y, strict=True):
            colour = CLASSES[label][0]
            ax.add_patch(Circle(x, radius, facecolor=f"{colour}22", edgecolor=colour, lw=0.6))
        draw_points(ax, X, y, 4)
        draw_separator(ax, u, linewidth=1.5)
        dress(ax, (), f"{'The SVM bears' if ax is found[-1] else 'Bears'} noise of {radius:.3g}")
    return found


def plot_shattering(result: "Shattering", axes: Sequence[Axes] | None = None) -> list[Axes]:
    X, labellings = np.array(result.points, float), result.labellings
    pictures.check_drawable(X, (2,))
    if len(X) > _MOST_SHATTERED:
        raise UnsupportedError(
            f"There are too many labellings to draw. Give {_MOST_SHATTERED} points or fewer."
        )
    found = panels(
        axes, len(labellings), min(len(labellings), 4 if len(X) < 4 else 8), (1.15, 1.15)
    )
    for ax, labelling in zip(found, labellings, strict=True):
        y, corners = np.array(labelling), frame(ax, X, room=0.3)
        draw_points(ax, X, y, 6)
        if labelling in result.impossible:
            for label, (colour, _, _) in CLASSES.items():
                ax.fill(
                    *pictures.outline(X[y == label]).T, facecolor=f"{colour}22", edgecolor=colour
                )
            pictures.draw_star(ax, np.array(result.impossible[labelling], float), 11)
            ax.set_facecolor(pictures.BAND)
        elif np.ptp(y):
            best = solve(result.points, labelling).optimum
            assert best
            draw_separator(ax, np.array([best.b, *best.w], float), linewidth=1.2)
        else:  # a line that passes by them all
            level = 0.9 * corners[0, 1] + 0.1 * corners[1, 1]
            draw_separator(ax, np.array([-level, 0, 1]), linewidth=1.2)
        dress(ax, ())
        ax.set(xticks=[], yticks=[])
    if axes is None:
        possible = len(labellings) - len(result.impossible)
        title = f"Lines give {possible} of the {len(labellings)} labellings"
        star = "" if result.is_shattered else ". A star is in both convex hulls"
        figure_of(found[0]).suptitle(title + star, fontsize=12, **FONT)
    return found


def plot_capacity(result: "Capacity", ax: Axes | None = None) -> Axes:
    drawing = replace(pictures.drawing_of(result.svm), captions={})
    pictures.check_drawable(drawing.X, (2,))
    ax = new_axes(ax)
    centre, radius = np.array(result.ball.middle, float), float(result.ball.squared_radius) ** 0.5
    entries = pictures.in_plane(
        ax, drawing, frame(ax, np.array([centre - radius, centre + radius]), 0.06)
    )
    circle = ax.add_patch(Circle(tuple(centre), radius, fill=False, edgecolor=GREEN, linewidth=1.5))
    (entries["smallest enclosing ball"],) = ax.plot(*centre, "+-", color=circle.get_edgecolor())
    ratio = stated(Math("R²/γ²", r"R^2/\gamma^2"), result.ratio)
    bound = Math(f"h ≤ {result.h}", rf"h \le {result.h}")
    dress(ax, COORDINATES, say("{} and {}, so {}", ratio, Math("d = 2", "d = 2"), bound))
    key(ax, entries)
    return ax


def plot_lift(result: "Lift", ax: Axes | None = None) -> Axes:
    sample = result.lifted.task.sample
    ax, X, y = new_axes(ax), np.array(sample.x, float), np.array(sample.y)
    room = 0.15 * (np.ptp(X[:, 0]) or 1), 0.15 * (X[:, 1].max() or 1)
    corners = np.array([np.subtract([X[:, 0].min(), 0], room), X.max(axis=0) + room])
    ax.set(xlim=corners[:, 0], ylim=corners[:, 1])
    if result.lifted.optimum:
        drawing = replace(pictures.drawing_of(result.lifted), captions={})
        entries, title = pictures.in_plane(ax, drawing, corners), "separate"
    else:
        entries, title = draw_points(ax, X, y), "still do not separate"
    across = np.linspace(corners[0, 0], corners[1, 0], 200)
    (entries["the parabola"],) = ax.plot(across, across**2, color=GREEN, linewidth=1.2)
    ax.axhline(0, color=GREY, linewidth=1)
    ax.vlines(X[:, 0], 0, X[:, 1], color=FAINT, linestyle=":", linewidth=1.1)
    for label, (colour, marker, _) in CLASSES.items():
        below = X[y == label, 0]
        ax.plot(below, 0 * below, marker, color=colour, markerfacecolor="white", zorder=4)
    dress(ax, (Math("x", "x"), Math("x²", "x^2")), f"Lifted to a parabola, the classes {title}")
    key(ax, entries)
    return ax

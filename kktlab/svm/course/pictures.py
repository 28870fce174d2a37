"""A classifier's picture: its boundary, its band, its support vectors and their slack."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from kktlab.document import Inline, Math, say
from kktlab.errors import DataError, LimitError, UnsupportedError
from kktlab.plot.labels import Labels
from kktlab.plot.scene import stated
from kktlab.plot.style import BLUE, GREY, INK, ORANGE, PURPLE, RED, Key, dress, key, new_axes
from kktlab.svm.arrays import Array
from kktlab.svm.course.exact import ExactSVM, price_of_slack, solve
from kktlab.svm.course.experiment import in_floats, starting_sigma
from kktlab.svm.course.kernel_matrix import exact_kernel
from kktlab.svm.course.optimum import MARGIN
from kktlab.svm.course.rationals import positive

CLASSES = {1: (BLUE, "o", "class +1"), -1: (RED, "s", "class −1")}
BAND = "#f6e7bf"
COORDINATES = Math("x₁", "x_1"), Math("x₂", "x_2")
_MOST_LABELLED = 8
_MOST_DRAWN_EXACTLY, _MOST_WITH_FORMULA = 15, 1000
_GRID = 240


@dataclass(frozen=True)
class Drawing:
    """What a picture needs of a classifier, in floats."""

    X: Array
    y: Array
    f: Callable[[Array], Array]
    multipliers: Array
    w: Array | None  # with a kernel, there is none to draw
    title: Inline
    captions: dict[int, Inline]


def plot_margin(model: Any, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Draw a two-class `SVC` on the points, of one or two coordinates, that it was fitted on."""
    X, signs = in_floats(X, y)
    if model.kernel == "precomputed":
        raise UnsupportedError("A precomputed kernel has no points to draw. Fit on the points.")
    multipliers = model.multipliers_
    if len(model.classes_) != 2 or X.shape != model.shape_fit_:
        raise DataError("Give a model of two classes, with the X and y that it was fitted on.")
    if not isinstance(y, str):
        signs = np.where(np.ravel(y) == model.classes_[1], 1, -1)
    w = model.coef_[0] if model.kernel == "linear" else None
    name = model.kernel if isinstance(model.kernel, str) else "given"
    price = "hard margin" if np.inf == model.C else f"C = {model.C:g}"
    title = f"{name} kernel, {price}: {np.count_nonzero(multipliers)} support vectors"
    title += "" if model.converged_ else " (not converged)"
    drawing = Drawing(X, signs, model.decision_function, multipliers, w, title, {})
    return finished(new_axes(ax), drawing)


def plot_data(X: Any, y: Any, C: Any, penalty: str | None, kernel: str, **parameters: Any) -> Axes:
    """Solve and draw: exactly if there are few points, and with the estimator if there are many."""
    points, signs = in_floats(X, y)
    check_drawable(points)
    if (
        len(points) <= _MOST_DRAWN_EXACTLY
        or penalty not in (None, "sum")
        or kernel == "precomputed"
    ):
        return solve(X, y, C, penalty=penalty, kernel=kernel, **parameters).plot()

    from kktlab.svm.estimator import SVC

    def spread() -> Any:
        return positive(starting_sigma(points, signs), "sigma") ** 2

    chosen = exact_kernel(kernel, points.shape[1], spread, **parameters)
    model = SVC(kernel=chosen.floats, C=float(price_of_slack(C, penalty) or np.inf))
    if chosen.is_linear:
        model.set_params(kernel="linear")
    elif named := chosen.in_table:
        model.set_params(
            kernel=named.name, gamma=named.gamma, coef0=named.coef0, degree=named.degree
        )
    elif len(points) > _MOST_WITH_FORMULA:
        raise LimitError(
            f"A typed kernel is drawn on up to {_MOST_WITH_FORMULA:,} points. Name one."
        )
    return plot_margin(model.fit(points, signs), points, signs)


def plot_exact(result: ExactSVM, ax: Axes | None = None) -> Axes:
    if result.task.kernel.is_precomputed:
        raise UnsupportedError("A precomputed kernel has no points to draw. Give the points.")
    check_drawable(np.array(result.task.sample.x, float))
    if result.optimum is None:
        return _hulls(new_axes(ax), result)
    return finished(new_axes(ax), drawing_of(result))


def drawing_of(result: ExactSVM) -> Drawing:
    task, found = result.task, result.optimum
    assert found
    X = np.array(task.sample.x, float)
    w = np.array(found.w, float) if task.kernel.is_linear else None
    title: Inline = "w = 0: there is no boundary"
    if found.margin is not None:
        title = say("Margin {}", stated(MARGIN, found.margin))
    if not task.kernel.is_linear and task.kernel.formula is not None:
        title = task.kernel.definition
    if task.C is not None:
        title = say("{}, with {}", title, stated(Math("C", "C"), task.C))
    names = {i: Math(f"λ{i + 1}", rf"\lambda_{{{i + 1}}}") for i in result.support}
    captions: dict[int, Inline] = {i: stated(name, found.prices[i]) for i, name in names.items()}
    prices = np.array(found.prices, float)
    return Drawing(X, np.array(task.sample.y), result.decision_function, prices, w, title, captions)


def check_drawable(X: Array, dimensions: tuple[int, ...] = (1, 2)) -> None:
    if X.shape[1] not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise UnsupportedError(
            f"This picture needs points with {wanted} coordinates, and these have {X.shape[1]}. "
            "Choose the columns to draw."
        )


def finished(ax: Axes, drawing: Drawing) -> Axes:
    check_drawable(drawing.X)
    on_line = drawing.X.shape[1] == 1
    entries = (_along_a_line if on_line else in_plane)(ax, drawing)
    dress(ax, (Math("x", "x"), Math("f(x)", "f(x)")) if on_line else COORDINATES, drawing.title)
    key(ax, entries)
    return ax


def frame(ax: Axes, X: Array, room: float = 0.22) -> Array:
    """Show the points with room round them, at one scale on both axes. Return the two corners."""
    extent = np.ptp(X, axis=0)
    longest = extent.max() or 1
    half = np.maximum(extent, 0.5 * longest) / 2 + room * longest
    corners = (X.min(axis=0) + X.max(axis=0)) / 2 + np.outer([-1, 1], half)
    ax.set(xlim=corners[:, 0], ylim=corners[:, 1], aspect="equal")
    return np.asarray(corners)


def _window(ax: Axes, X: Array) -> Array:
    """Frame the points. Coordinates in very different units each get their own scale."""
    extent = np.ptp(X, axis=0)
    if not 0 < 20 * extent.min() < extent.max():
        return frame(ax, X)
    corners = np.array([X.min(axis=0) - 0.2 * extent, X.max(axis=0) + 0.2 * extent])
    ax.set(xlim=corners[:, 0], ylim=corners[:, 1])
    return corners


def draw_points(ax: Axes, X: Array, y: Array, size: float | None = None) -> Key:
    size = size or (7 if len(y) < 40 else 4.5 if len(y) < 400 else 2)
    entries: Key = {}
    for label, (colour, marker, name) in CLASSES.items():
        style: dict[str, Any] = {"marker": marker, "markersize": size, "color": colour}
        (entries[name],) = ax.plot(*X[y == label].T, linestyle="", zorder=5, label=name, **style)
    return entries


def draw_separator(ax: Axes, u: Array, **style: Any) -> Line2D:
    """Draw the line b + wᵀx = 0, for u = (b, w), across axes whose limits are set."""
    limits = np.array([ax.get_xlim(), ax.get_ylim()])
    middle, length = limits.mean(axis=1), np.linalg.norm(u[1:])
    foot = middle - (u[0] + u[1:] @ middle) * u[1:] / length**2
    along = np.array([-u[2], u[1]]) / length * np.ptp(limits, axis=1).sum()
    ends = np.array([foot - along, foot + along])
    return ax.plot(*ends.T, scalex=False, scaley=False, **{"color": INK, **style})[0]


def in_plane(ax: Axes, drawing: Drawing, corners: Array | None = None) -> Key:
    X, labels = drawing.X, Labels(ax)
    corners = _window(ax, X) if corners is None else corners
    grid = np.meshgrid(*np.linspace(corners[0], corners[1], _GRID).T)
    F = drawing.f(np.column_stack([axis.ravel() for axis in grid])).reshape(_GRID, _GRID)
    entries = draw_points(ax, X, drawing.y)
    if np.nanmax(F) > np.nanmin(F):
        levels, colours = [-np.inf, -1, 1, np.inf], ["#fdf3ed", BAND, "#eef5fa"]
        ax.contourf(*grid, F, levels, colors=colours, zorder=-2)
        style: dict[str, Any] = {"linestyles": ["--", "-", "--"], "linewidths": [0.9, 1.7, 0.9]}
        lines = ax.contour(*grid, F, [-1, 0, 1], colors=[GREY, INK, GREY], **style)
        for piece in (piece for level in lines.allsegs for piece in level if len(piece)):
            labels.avoid(piece)
        entries["boundary"] = Line2D([], [], color=INK, linewidth=1.7)
        band = Patch(facecolor=BAND, edgecolor=GREY, linestyle="--")
        entries[say("band, {}", Math("|f(x)| ≤ 1", r"|f(x)| \le 1"))] = band
    entries |= _support(ax, labels, X, drawing)
    if drawing.w is not None and drawing.w.any():
        # Moving a point by ξᵢyᵢw/‖w‖² would take it to the edge of the band on its own side.
        shifts = np.outer(drawing.y * _slacks(drawing), drawing.w / (drawing.w @ drawing.w))
        entries |= _segments(ax, labels, X, shifts, Math("ξᵢ/‖w‖", r"\xi_i/\|w\|"))
    return entries


def _along_a_line(ax: Axes, drawing: Drawing) -> Key:
    x, labels = drawing.X[:, 0], Labels(ax)
    room = 0.2 * (np.ptp(x) or 1)
    across = np.linspace(x.min() - room, x.max() + room, _GRID)
    curve = np.column_stack([across, drawing.f(across[:, None])])
    places = np.column_stack([x, drawing.f(drawing.X)])
    height = max(1, np.abs(places[:, 1]).max()) * 1.4
    ax.set(xlim=across[[0, -1]], ylim=(-height, height))
    entries = draw_points(ax, places, drawing.y)
    (entries[Math("f(x)", "f(x)")],) = ax.plot(*curve.T, color=INK, linewidth=1.5)
    band = ax.axhspan(-1, 1, facecolor=BAND, edgecolor=GREY, linestyle="--", zorder=-2)
    entries[say("band, {}", Math("|f(x)| ≤ 1", r"|f(x)| \le 1"))] = band
    ax.axhline(0, color=GREY, linewidth=0.7)
    labels.avoid(curve)
    shifts = np.outer(drawing.y * _slacks(drawing), [0, 1])
    entries |= _support(ax, labels, places, drawing)
    return entries | _segments(ax, labels, places, shifts, Math("ξᵢ", r"\xi_i"))


def _slacks(drawing: Drawing) -> Array:
    shortfall = 1 - drawing.y * drawing.f(drawing.X)
    return np.where((shortfall > 1e-6) & (drawing.multipliers > 0), shortfall, 0)


def _support(ax: Axes, labels: Labels, places: Array, drawing: Drawing) -> Key:
    used = np.flatnonzero(drawing.multipliers)
    least, more = (80, 420) if len(used) < 25 else (30, 120)
    areas = least + more * drawing.multipliers[used] / drawing.multipliers.max()
    ring: dict[str, Any] = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.9}
    ax.scatter(places[used, 0], places[used, 1], areas, zorder=6, label="support vectors", **ring)
    labels.avoid(places, 30, joined=False)
    if len(drawing.captions) <= _MOST_LABELLED:
        for (i, words), area in zip(drawing.captions.items(), areas, strict=False):
            labels.add(words, places[i], clearance=area**0.5 / 2 + 2)
    handle = Line2D([], [], marker="o", markersize=11, color=INK, fillstyle="none", linestyle="")
    return {say("support vector, sized by {}", Math("λᵢ", r"\lambda_i")): handle}


def _segments(ax: Axes, labels: Labels, places: Array, shifts: Array, length: Math) -> Key:
    moved = shifts.any(axis=1)
    if not moved.any():
        return {}
    path = np.stack([places, places + shifts, np.full_like(places, np.nan)], 1)[moved].reshape(
        -1, 2
    )
    labels.avoid(path)
    style: dict[str, Any] = {"color": PURPLE, "linewidth": 1.4, "scalex": False, "scaley": False}
    return {say("slack, {}", length): ax.plot(*path.T, zorder=4, label="slack", **style)[0]}


def _hulls(ax: Axes, result: ExactSVM) -> Axes:
    """Draw the points whose means coincide. With a kernel, they do so only among the features."""
    sample, weights = result.task.sample, np.array(result.meeting, float)
    X, y = np.array(sample.x, float), np.array(sample.y)
    on_line = X.shape[1] == 1
    X = np.column_stack([X, 0 * y]) if on_line else X
    frame(ax, X)
    entries = draw_points(ax, X, y)
    if result.task.kernel.is_linear:
        for label, (colour, _, _) in CLASSES.items():
            ax.fill(*outline(X[y == label]).T, facecolor=f"{colour}22", edgecolor=colour)
        entries["a point in both convex hulls"] = draw_star(ax, weights * (y > 0) @ X)
    dress(ax, [Math("x", "x")] if on_line else COORDINATES, "No hard margin exists")
    ax.yaxis.set_visible(not on_line)
    key(ax, entries)
    return ax


def draw_star(ax: Axes, point: Array, size: float = 15) -> Line2D:
    style: dict[str, Any] = {"color": ORANGE, "markeredgecolor": INK, "markeredgewidth": 0.7}
    return ax.plot(*point, "*", markersize=size, zorder=7, **style)[0]


def outline(X: Array) -> Array:
    """Return the corners of the convex hull, in order."""
    from scipy.spatial import ConvexHull

    # QJ jogs the points, so that a flat hull is no error.
    return X if len(X) < 4 else np.asarray(X[ConvexHull(X, qhull_options="QJ").vertices])

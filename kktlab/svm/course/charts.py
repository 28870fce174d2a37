"""Charts of the experiments: the risk bound, the perceptrons and the trade of error for size."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from kktlab.document import Math, say
from kktlab.plot.style import BLUE, GREEN, GREY, INK, RED, WIDE, Key, dress, key, new_axes
from kktlab.svm.course.figures import panels
from kktlab.svm.course.pictures import draw_points, draw_separator, draw_star, frame

if TYPE_CHECKING:
    from kktlab.svm.course.perceptron import Perceptrons
    from kktlab.svm.course.regularisation import Regularisation
    from kktlab.svm.course.risk import StructuralRisk

_MOST_LINES = 60


def plot_risk(result: "StructuralRisk", ax: Axes | None = None) -> Axes:
    ax, levels = new_axes(ax, WIDE), result.levels
    h = [level.h for level in levels]
    curves: dict[str, tuple[list[Any], str, str]] = {
        "bound on the risk": ([m.bound for m in levels], INK, "o-"),
        "its square-root term": ([m.bound - m.training_error for m in levels], GREEN, "^--"),
        "training error": ([m.training_error for m in levels], BLUE, "s-"),
        "test error": ([m.test_error for m in levels], RED, "D:"),
    }
    entries: Key = {
        name: ax.plot(h, np.array(values), style, color=colour, markersize=4, linewidth=1.3)[0]
        for name, (values, colour, style) in curves.items()
        if None not in values
    }
    entries["least bound"] = draw_star(ax, np.array([result.best.h, result.best.bound]))
    ax.set_xticks(h, [f"{m.h} ({m.degree})" for m in levels])
    ax.set_ylim(bottom=0)
    title = f"Structural risk minimisation on {result.size:,} points"
    dress(ax, (say("VC dimension {} (degree)", Math("h", "h")), "error"), title)
    key(ax, entries)
    return ax


def plot_perceptrons(result: "Perceptrons", axes: Sequence[Axes] | None = None) -> list[Axes]:
    measures = {"margin": result.margins, "test error": result.test_errors}
    charts = {name: values for name, values in measures.items() if values is not None}
    count = len(charts) + (is_plane := result.X.shape[1] == 2)
    found = panels(axes, count, count, (3.2, 2.9))
    if is_plane:
        frame(ax := found[0], result.X, room=0.06)
        for u in result.separators[:-1][:_MOST_LINES]:
            draw_separator(ax, u, color=GREY, linewidth=0.5, alpha=0.4)
        draw_separator(ax, result.separators[-1], color=GREEN, linewidth=2.2)
        draw_points(ax, result.X, result.y, 5)
        dress(ax, (), "Perceptrons, and the SVM in green")
    for ax, (name, values) in zip(found[is_plane:], charts.items(), strict=True):
        ax.hist(values[:-1], 20, range=(0, 1.05 * values.max() or 1), color=GREY, alpha=0.6)
        ax.axvline(values[-1], color=GREEN, linewidth=2.2)
        dress(ax, (name, "orders of the data"), f"The SVM's {name} is {values[-1]:.3g}")
    return found


def plot_regularisation(result: "Regularisation", ax: Axes | None = None) -> Axes:
    ax = new_axes(ax, WIDE)
    entries: Key = {}
    name = say("soft margins, as {} rises", Math("C", "C"))
    (entries[name],) = ax.plot(result.budgets, result.errors, ".-", color=BLUE, linewidth=1.3)
    if result.reaches_zero:
        end = result.budgets[-1]
        ax.plot([end, 1.25 * end], [0, 0], color=BLUE, linewidth=1.3, linestyle="--")
        entries["the hard margin"] = draw_star(ax, np.array([end, 0]))
    budget = say("budget for {}", Math("wᵀw", r"w^{\top} w"))
    error = say("least error {}", Math("Σξᵢ", r"\Sigma\, \xi_i"))
    dress(ax, (budget, error), "A larger budget buys a smaller error")
    key(ax, entries)
    return ax

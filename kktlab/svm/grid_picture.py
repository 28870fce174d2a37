"""The picture of a search: accuracy over C and γ, a panel to a kernel."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from kktlab.plot.style import FONT, INK, RED, dress

if TYPE_CHECKING:
    from kktlab.svm.tuning import Tuning

_CELL = 0.55  # inches
_ACROSS = 4


def draw_grid(tuning: "Tuning", figure: Figure | None = None) -> Figure:
    panels, scores = tuning.panels, 100 * tuning.scores
    across = min(len(panels) // len({trial.pca for trial in tuning.trials}), _ACROSS)
    down = -(-len(panels) // across)
    tallest = max(map(len, panels.values()))
    if figure is None:
        from matplotlib import pyplot

        size = max(across * (_CELL * len(tuning.Cs) + 1), 4.5), down * (_CELL * tallest + 1.1) + 0.5
        figure = pyplot.figure(figsize=size, layout="constrained")
    # A few hopeless settings would otherwise leave all the good ones the same colour.
    high = np.nanmax(scores)
    low = min(np.nanpercentile(scores, 15), high - 1)
    for place, (title, trials) in enumerate(panels.items(), 1):
        ax = figure.add_subplot(down, across, place)
        ax.imshow(scores[trials], cmap="Blues", vmin=low, vmax=high, origin="lower")
        gammas = [tuning.gamma_text(t) for t in trials]
        ax.set_xticks(range(len(tuning.Cs)), [f"{C:g}" for C in tuning.Cs])
        ax.set_yticks(range(len(trials) * any(gammas)), gammas * any(gammas))
        dress(ax, ["C", "γ" * any(gammas)], title)
        for (row, column), score in np.ndenumerate(scores[trials]):
            colour = "white" if score > low + 0.6 * (high - low) else INK
            text = "–" if np.isnan(score) else f"{score:.1f}"
            ax.text(column, row, text, ha="center", va="center", color=colour, size=10, **FONT)
            if (trials[row], column) == tuning.best:
                corner = (column - 0.5, row - 0.5)
                ax.add_patch(
                    Rectangle(corner, 1, 1, fill=False, color=RED, lw=3, clip_on=False, zorder=3)
                )
    title = f"Accuracy (%) in {tuning.folds}-fold cross-validation; the best is outlined"
    figure.suptitle(title, fontsize=12, **FONT)
    return figure

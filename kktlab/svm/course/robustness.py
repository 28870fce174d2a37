"""Robustness: how much noise in its measurements can a separator bear?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kktlab.document import Document, Explained, Section, Table, say
from kktlab.errors import DataError
from kktlab.svm.arrays import Array
from kktlab.svm.course.experiment import in_floats, margins, widest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHARES = (0.2, 0.55)  # of the greatest margin, for the separators that are shown beside it


@dataclass(frozen=True, repr=False, eq=False)
class Robustness(Explained):
    """Separators u = (b, w), of which the last is the SVM's, and the noise that each can bear."""

    X: Array
    y: Array
    separators: Array

    @property
    def radii(self) -> Array:
        """Every point may move less than this, in any direction, and keep its class."""
        return margins(self.separators, self.X, self.y)

    def plot(self, axes: "list[Axes] | None" = None) -> "list[Axes]":
        from kktlab.svm.course.figures import plot_robustness

        return plot_robustness(self, axes)

    def document(self) -> Document:
        names = [*map(str, range(1, len(self.separators))), "SVM"]
        rows = tuple(
            (name, f"{u[0]:.4g}", ", ".join(f"{c:.4g}" for c in u[1:]), f"{radius:.4g}")
            for name, u, radius in zip(names, self.separators, self.radii, strict=True)
        )
        answer = say(
            "A point keeps its class if noise moves it less than its distance from the boundary. "
            "The SVM bears noise up to about {}, and no separator bears more.",
            f"{self.radii[-1]:.4g}",
        )
        signed = tuple(tuple(cell.replace("-", "−") for cell in row) for row in rows)
        return Document((answer, Section("Separators", (Table(signed, ("", "b", "w", "noise")),))))

    def as_data(self) -> dict[str, Any]:
        return {"separators": self.separators.tolist(), "radii": self.radii.tolist()}


def robustness(X: Any, y: Any, separators: Any = None) -> Robustness:
    """Compare separators (b, w₁, w₂, …) with the SVM. By default, two thinner ones are made.

    >>> robustness([(0, 0), (2, 2), (2, 0), (3, 0)], [-1, -1, 1, 1]).radii.round(3)
    array([0.141, 0.389, 0.707])
    """
    X, y = in_floats(X, y)
    best = widest(X, y)
    try:
        others = (
            _thinner(best, X, y) if separators is None else np.array(separators, float, ndmin=2)
        )
        U = np.vstack([others, best])
    except (TypeError, ValueError):
        raise DataError(f"Give each separator as {len(best)} numbers: b, and then w.") from None
    for k in np.flatnonzero(~(np.array([(y * (u[0] + X @ u[1:])).min() for u in U]) > 0)):
        raise DataError(f"Separator {k + 1} does not separate the classes. Check its b and w.")
    return Robustness(X, y, U)


def _thinner(best: Array, X: Array, y: Array) -> Array:
    """Turn the SVM's hyperplane, or on a line slide it, until its margin is a share of the best."""
    away = np.zeros_like(best)
    if X.shape[1] == 1:
        away[0] = 1
    else:
        away[1:] = np.linalg.svd(best[None, 1:])[2][1] * np.linalg.norm(best[1:])
        away[0] = -away[1:] @ X[y * (best[0] + X @ best[1:]) < 1 + 1e-6].mean(axis=0)
    (greatest,) = margins(best[None], X, y)
    found = []
    for side, share in zip((1, -1), _SHARES, strict=True):
        low, high = 0.0, side * np.pi / 2
        for _ in range(50):
            angle = (low + high) / 2
            u = np.cos(angle) * best + np.sin(angle) * away
            low, high = (angle, high) if margins(u[None], X, y) > share * greatest else (low, angle)
        found.append(u)
    return np.array(found)

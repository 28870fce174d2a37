"""Search kernels, C and γ by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from kktlab.document import Document, Explained, Section, Sentence, Table, say
from kktlab.errors import DataError
from kktlab.svm.arrays import Array
from kktlab.svm.cross_validation import Progress, Protocol, Trial, cross_predict
from kktlab.svm.data.cells import numbered
from kktlab.svm.data.dataset import Dataset
from kktlab.svm.data.preprocessing import Preprocessing
from kktlab.svm.estimator import SVC
from kktlab.svm.kernels import KERNELS, Kernel
from kktlab.svm.reports import Confusion, describe, pca_words, percent
from kktlab.svm.training import default_gamma
from kktlab.svm.validation import check_parameters, labelled_points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_KERNELS = ("linear", "poly", "rbf")
DEFAULT_C = (0.1, 1.0, 10.0, 100.0)


@dataclass(frozen=True)
class Tuning(Explained):
    """`scores[t, c]` is the share of held-out rows that trial t got right with the c-th C."""

    trials: tuple[Trial, ...]
    Cs: tuple[float, ...]
    scores: Array  # NaN where a fit did not converge
    best: tuple[int, int]
    confusion: Confusion  # of the best
    folds: int
    notes: tuple[Sentence, ...]

    @property
    def best_score(self) -> float:
        return float(self.scores[self.best])

    @property
    def best_pca(self) -> float | None:
        return self.trials[self.best[0]].pca

    @property
    def best_params(self) -> dict[str, Any]:
        """The keywords for `SVC`."""
        return self._params(*self.best)

    @cached_property
    def panels(self) -> dict[str, list[int]]:
        """The trials, grouped so that only γ varies within a group."""
        groups: dict[str, list[int]] = {}
        for t, trial in enumerate(self.trials):
            kernel, title = trial.kernel, trial.kernel.name
            title += f", degree {kernel.degree}" if "degree" in kernel.family.parameters else ""
            title += f", {pca_words(trial.pca)}" if trial.pca else ""
            groups.setdefault(title, []).append(t)
        return groups

    def gamma_text(self, t: int) -> str:
        kernel = self.trials[t].kernel
        return f"{kernel.gamma:.4g}" if "gamma" in kernel.family.parameters else ""

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Draw the grid, a panel to a kernel."""
        from kktlab.svm.grid_picture import draw_grid

        return draw_grid(self, figure)

    def document(self) -> Document:
        t, c = self.best
        best = say(
            "Best: {}{}. Its accuracy is {} in {}-fold cross-validation.",
            describe(self.trials[t].kernel, self.Cs[c]),
            f", after {pca_words(self.best_pca)}" if self.best_pca else "",
            percent(self.best_score),
            self.folds,
        )
        caveat = say("As the best of {} tries, it may do less well on new rows.", self.scores.size)
        rows = tuple(
            (title if t == trials[0] else "", self.gamma_text(t), *map(percent, self.scores[t]))
            for title, trials in self.panels.items()
            for t in trials
        )
        grid: list[Table | Sentence] = [
            Table(rows, ("kernel", "γ", *(f"C = {C:g}" for C in self.Cs)))
        ]
        if np.isnan(self.scores).any():
            grid.append(say("A dash means that a fit did not converge, or found no hard margin."))
        return Document(
            (
                best,
                *[caveat] * (self.scores.size > 1),
                *[Section("Data", self.notes)] * bool(self.notes),
                Section("Grid", tuple(grid)),
                self.confusion.section(),
            )
        )

    def as_data(self) -> dict[str, Any]:
        grid = [
            {**self._params(t, c), "pca": self.trials[t].pca, "accuracy": float(score)}
            for (t, c), score in np.ndenumerate(self.scores)
        ]
        best = {**self.best_params, "pca": self.best_pca}
        return {"best": best, "folds": self.folds, **self.confusion.as_data(), "grid": grid}

    def _params(self, t: int, c: int) -> dict[str, Any]:
        kernel = self.trials[t].kernel
        own = {name: getattr(kernel, name) for name in kernel.family.parameters}
        return {"kernel": kernel.name, "C": self.Cs[c], **own}


def tune(
    X: Any,
    y: Any = None,
    *,
    kernel: str | Sequence[str] = DEFAULT_KERNELS,
    C: float | Sequence[float] = DEFAULT_C,
    gamma: float | Sequence[float] | None = None,
    degree: int | Sequence[int] = 3,
    coef0: float | None = None,
    pca: float | Sequence[float | None] | None = None,
    groups: Any = None,
    folds: int = 5,
    scale: bool = True,
    balanced: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Try every combination on features X and labels y, or on a `Dataset`.

    Features are scaled within each fold unless `scale` is False. By default γ runs in steps of 4
    around scikit-learn's "scale", and `coef0` is 1 for a polynomial and otherwise 0. Of equally
    good combinations, the one with the least C wins, and then the first. The work goes through
    joblib, so `joblib.parallel_config(backend="dask")` takes it to a cluster.
    """
    data = X if isinstance(X, Dataset) else Dataset.of_arrays(*labelled_points(X, y, groups))
    names, classes = numbered(data.labels)
    if len(names) < 2:
        raise DataError("An SVM needs two classes or more, but the labels are all the same.")
    for name, values in {
        "kernel": kernel,
        "C": C,
        "gamma": gamma,
        "degree": degree,
        "coef0": coef0,
    }.items():
        for value in _listed(values, name) if values is not None else ():
            check_parameters(SVC(**{name: value}))
            if (name == "kernel" and value not in KERNELS) or (
                name == "gamma" and isinstance(value, str)
            ):
                raise DataError(
                    f"tune cannot search {name}={value!r}. Give numbers and named kernels."
                )
    trials: list[Trial] = []
    for reduced in _listed(pca, "pca"):
        gammas = _listed(gamma, "gamma") if gamma is not None else _gammas(data, scale, reduced)
        for name, g, p in product(_listed(kernel, "kernel"), gammas, _listed(degree, "degree")):
            offset = float(name == "poly" if coef0 is None else coef0)
            given = {"gamma": float(g), "degree": int(p), "coef0": offset}
            used: dict[str, Any] = {key: given[key] for key in KERNELS[name].parameters}
            trials.append(Trial(Kernel(name, **used), reduced))
    trials, Cs = list(dict.fromkeys(trials)), tuple(sorted(set(map(float, _listed(C, "C")))))

    protocol = Protocol(folds, scale, balanced, seed, n_jobs)
    predicted, converged, folds = cross_predict(data, classes, trials, Cs, protocol, progress)
    if not converged.any():
        raise DataError("No setting could be fitted on every fold. Scale the features, or lower C.")
    scores = np.where(converged, (predicted == classes).mean(axis=2), np.nan)
    c, t = divmod(int(np.nanargmax(scores.T)), len(trials))
    confusion = Confusion.of(names, classes, predicted[t, c])
    return Tuning(tuple(trials), Cs, scores, (t, c), confusion, folds, data.notes)


def _listed(values: Any, name: str) -> list[Any]:
    listed = [values] if values is None or np.isscalar(values) or callable(values) else list(values)
    if not listed:
        raise DataError(f"{name} is empty. Give at least one value to try.")
    return listed


def _gammas(data: Dataset, scale: bool, pca: float | None) -> list[float]:
    X = Preprocessing.learn(data, scale, pca).apply(data)
    middle = default_gamma(X, np.ones(X.shape[0]))
    return [float(f"{middle * 4.0**step:.2g}") for step in (-2, -1, 0, 1)]

"""Predict each row with models that never saw it. Even the scaling comes from the other folds."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy import sparse

from kktlab.errors import DataError
from kktlab.svm.arrays import Array, Points
from kktlab.svm.classifier import count_votes
from kktlab.svm.data.dataset import Dataset
from kktlab.svm.data.preprocessing import Preprocessing
from kktlab.svm.kernels import Kernel
from kktlab.svm.solver.path import solve_path
from kktlab.svm.threads import own_threads
from kktlab.svm.training import centred_gram

Progress = Callable[[int, int], None]  # told how many tasks are done, and how many there are
_WORTH_THREADS = 500  # rows


@dataclass(frozen=True)
class Trial:
    """A kernel, after PCA or not, to be tried with every C."""

    kernel: Kernel
    pca: float | None = None


@dataclass(frozen=True)
class Protocol:
    """How to cross-validate."""

    folds: int = 5
    scale: bool = True
    balanced: bool = False  # weigh each class inversely to its size
    seed: int = 0
    n_jobs: int | None = None  # for joblib. By default, all cores unless the data is small


def split(classes: Array, groups: Array | None, folds: int, seed: int) -> list[tuple[Array, Array]]:
    """Return training and held-out rows: shuffled, in the classes' proportions, groups kept whole.

    There are fewer folds than were asked for if the rows or the groups are too few.
    """
    from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

    if folds < 2:
        raise DataError(f"folds is {folds}. Cross-validation needs 2 or more.")
    folds = min(folds, len(classes if groups is None else set(groups)))
    if folds < 2:
        raise DataError("Cross-validation needs two groups or more. Group by another column.")
    if folds <= np.bincount(classes).max():
        splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    else:  # too few rows to keep any proportions, as in leave-one-out
        splitter = KFold if groups is None else GroupKFold
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that a rare class misses some folds
        found = splitter(folds, shuffle=True, random_state=seed).split(classes, classes, groups)
        return [(train, test) for train, test in found if len(test)]


def cross_predict(
    data: Dataset,
    classes: Array,
    trials: Sequence[Trial],
    Cs: Sequence[float],
    protocol: Protocol,
    progress: Progress | None = None,
) -> tuple[Array, Array, int]:
    """Return the classes predicted by trial, C and row; which converged; and how many folds."""
    splits = split(classes, data.groups, protocol.folds, protocol.seed)
    predicted = np.empty((len(trials), len(Cs), len(classes)), dtype=np.int16)
    converged = np.ones((len(trials), len(Cs)), dtype=bool)
    order = sorted(range(len(trials)), key=lambda t: trials[t].pca or 0)

    def tasks() -> Iterator[Any]:
        for train, test in splits:
            known, new = data.rows(train), data.rows(test)
            X, pca = None, None
            for trial in (trials[t] for t in order):
                if X is None or trial.pca != pca:
                    pca = trial.pca
                    X = _prepared(known, new, Preprocessing.learn(known, protocol.scale, pca))
                yield delayed(_predict)(trial.kernel, X, classes[train], Cs, protocol.balanced)

    n_jobs = protocol.n_jobs
    if n_jobs is None and effective_n_jobs(None) == 1 and len(classes) > _WORTH_THREADS:
        n_jobs = -1
    places = [(t, test) for _, test in splits for t in order]
    with own_threads(wanted=False):
        results = Parallel(n_jobs, prefer="threads", return_as="generator")(tasks())
        for done, ((t, test), (winners, fine)) in enumerate(zip(places, results, strict=True), 1):
            predicted[t][:, test] = winners
            converged[t] &= fine
            if progress:
                progress(done, len(places))
    return predicted, converged, len(splits)


def _prepared(known: Dataset, new: Dataset, preprocessing: Preprocessing) -> Points:
    """Return the training rows, with the held-out rows below them."""
    parts = [preprocessing.apply(known), preprocessing.apply(new)]
    return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def _predict(
    kernel: Kernel, X: Points, classes: Array, Cs: Sequence[float], balanced: bool
) -> tuple[Array, Array]:
    """Train on the rows with classes. For each C, classify the rest and say if it converged."""
    n = len(classes)
    gram, _ = centred_gram(kernel, X, np.arange(X.shape[0]) < n)
    held_out, sizes = np.arange(n, X.shape[0]), np.bincount(classes)
    present = sizes.nonzero()[0]
    weights = n / len(present) / sizes[classes] if balanced else np.ones(n)
    pairs = list(combinations(present, 2))
    values, converged = np.empty((len(Cs), len(held_out), len(pairs))), np.ones(len(Cs), bool)
    for p, (first, second) in enumerate(pairs):
        rows = np.flatnonzero((classes == first) | (classes == second))
        y = np.where(classes[rows] == first, 1.0, -1.0)
        path = solve_path(gram.among(rows), y, weights[rows], Cs)
        betas, intercepts, fine = map(np.array, zip(*path, strict=True))
        support = np.flatnonzero(betas.any(axis=0))  # one pass over the kernel serves every C
        values[:, :, p] = (gram.times(betas[:, support].T, rows[support], held_out) + intercepts).T
        converged &= fine
    return present[count_votes(values, len(present)).argmax(axis=-1)], converged

"""Fill gaps, scale, encode categories and reduce by PCA, with what the training rows alone say."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from kktlab.errors import DataError, LimitError
from kktlab.svm.arrays import Array, Points
from kktlab.svm.data.dataset import Dataset

_WIDEST_FOR_PCA = 5000
_MOST_ENTRIES = 2**28


@dataclass(frozen=True)
class Preprocessing:
    """x ↦ ((x or its fill) − shift) / scale, a 0 or 1 for each category, then any projection."""

    fill: Array
    shift: Array | None  # None keeps sparse data sparse
    scale: Array
    levels: list[list[str]]
    mean: Array | None = None
    components: Array | None = None  # one to a row

    @classmethod
    def learn(cls, data: Dataset, scale: bool = True, pca: float | None = None) -> "Preprocessing":
        """Learn from these rows. `pca` is a number of components, or the share of variance to keep.

        Dense features get mean 0 and variance 1. Sparse ones are divided by their largest size.
        """
        X = data.numbers
        n, d = X.shape
        levels = [sorted(set(column)) for column in data.categories.T]
        fill, shift, size = np.zeros(d), None, np.ones(d)
        if sparse.issparse(X) and 2 * X.nnz < n * d:
            size = abs(X).max(axis=0).toarray().ravel() if scale else size
        else:
            X = X.toarray() if sparse.issparse(X) else X
            known = ~np.isnan(X)
            fill = np.where(known, X, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
            shift = fill if scale else np.zeros(d)
            if scale:
                size = np.where(known, X - fill, 0).std(axis=0)
                size[size <= 1e-14 * np.abs(fill)] = 0  # a constant, apart from rounding
        if not np.isfinite(size).all():
            raise DataError("Some numbers are too large to square in float64. Use larger units.")
        learnt = cls(fill, shift, np.where(size > 0, size, 1), levels)
        return learnt if pca is None else learnt._with_pca(learnt.apply(data), pca)

    def apply(self, data: Dataset) -> Points:
        X = data.numbers
        if self.shift is None:
            X = sparse.csr_array(sparse.csr_array(X) @ sparse.diags_array(1 / self.scale))
            X.sort_indices()
        else:
            X = X.toarray() if sparse.issparse(X) else X
            X = (np.where(np.isnan(X), self.fill, X) - self.shift) / self.scale
        if self.levels:
            X = np.hstack([X, self._indicators(data.categories)])
        if self.components is None or self.mean is None:
            return X
        return X @ self.components.T - self.components @ self.mean

    @property
    def width(self) -> int:
        """How many features come out."""
        if self.components is not None:
            return len(self.components)
        return len(self.scale) + sum(map(len, self.levels))

    def _indicators(self, categories: Array) -> Array:
        """A category that the training rows never had gets all zeros."""
        n, width = len(categories), sum(map(len, self.levels))
        if n * width > _MOST_ENTRIES:
            raise LimitError(f"The categories would make {width:,} features. Drop some columns.")
        ones, start = np.zeros((n, width + 1)), 0
        for column, levels in zip(categories.T, self.levels, strict=True):
            place = {level: start + i for i, level in enumerate(levels)}
            ones[np.arange(n), [place.get(value, width) for value in column]] = 1
            start += len(levels)
        return ones[:, :width]

    def _with_pca(self, X: Points, pca: float) -> "Preprocessing":
        n, d = X.shape
        if d > _WIDEST_FOR_PCA:
            raise LimitError(
                f"PCA takes at most {_WIDEST_FOR_PCA} features, not {d}. Leave it out."
            )
        if not (0 < pca < 1 or (1 <= pca <= d and pca == int(pca))):
            raise DataError(
                f"pca is {pca:g}. Give a number of components from 1 to {d}, "
                "or a share of the variance such as 0.95."
            )
        mean = np.asarray(X.mean(axis=0)).ravel()
        if sparse.issparse(X):
            scatter = (X.T @ X).toarray() - n * np.outer(mean, mean)
        else:
            scatter = (X - mean).T @ (X - mean)
        variances, axes = np.linalg.eigh(scatter)
        kept = variances[::-1].cumsum()
        count = int(pca) if pca >= 1 else 1 + np.count_nonzero(kept < pca * kept[-1])
        return replace(self, mean=mean, components=axes[:, ::-1][:, :count].T.copy())

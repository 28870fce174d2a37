"""Matrices of kernel values, never held whole: their tiles are computed as they are needed."""

from dataclasses import dataclass

import numpy as np

from kktlab.svm.arrays import Array, Points, inner_products, moved, pick, squared_norms
from kktlab.svm.kernels import Kernel, lifted
from kktlab.svm.threads import spread

_TILE = 2**17  # entries: few enough to stay in the processor's cache from one pass to the next
TILE_WIDTH = 512


@dataclass(frozen=True)
class KernelGram:
    """The matrix of K(xᵢ, xⱼ). Rounding disturbs an entry by about ε·magnitudeᵢ·magnitudeⱼ."""

    kernel: Kernel
    points: Points  # lifted
    magnitudes: Array

    def among(self, rows: Array) -> "KernelGram":
        """Return the Gram matrix of some of the points."""
        return KernelGram(self.kernel, pick(self.points, rows), self.magnitudes[rows])

    def rough(self) -> "KernelGram":
        """Return the matrix in float32, at twice the speed, unless that would lose too much."""
        largest = self.magnitudes.max()
        if not 1e-6 < largest < (30 if self.kernel.family.radial else 1e6):
            return self
        if not 1e-20 < self.kernel.gamma < 1e20:
            return self
        return KernelGram(self.kernel, self.points.astype(np.float32), self.magnitudes)

    def whole(self) -> Array:
        """Return every entry."""
        n = len(self.magnitudes)
        if n * n <= _TILE:
            return self.kernel.entries(self.points, self.kernel.partners(self.points))
        K = np.empty((n, n), dtype=self.points.dtype)
        self.write_rows(np.arange(n), K)
        return K

    def write_rows(self, rows: Array, out: Array) -> None:
        """Put these rows of the matrix at the top of `out`."""
        U, V = self.points, self.kernel.partners(pick(self.points, rows))
        bands = _bands(len(rows), max(128, _tile(U) // U.shape[0]))
        spread(lambda band: np.copyto(out[band], self.kernel.entries(V[band], U)), bands)

    def times(self, weights: Array, columns: Array, rows: Array | None = None) -> Array:
        """Return K[rows, columns] @ weights."""
        U = self.points if rows is None else pick(self.points, rows)
        return expansion(self.kernel, U, pick(self.points, columns), weights)


@dataclass(frozen=True)
class LinearGram:
    """The matrix XXᵀ, whose products with a vector need no entries at all."""

    points: Points
    magnitudes: Array

    def among(self, rows: Array) -> "LinearGram":
        return LinearGram(pick(self.points, rows), self.magnitudes[rows])

    def rough(self) -> "LinearGram":
        return self

    def whole(self) -> Array:
        return inner_products(self.points, self.points)

    def times(self, weights: Array, columns: Array, rows: Array | None = None) -> Array:
        X, few = self.points, len(self.magnitudes) // 8  # more take longer to copy than to skip
        if len(columns) <= few:
            w = pick(X, columns).T @ weights
        else:
            padded = np.zeros((X.shape[0], *weights.shape[1:]))
            padded[columns] = weights
            w = X.T @ padded
        if rows is not None and len(rows) <= few:
            return np.asarray(pick(X, rows) @ w)
        return np.asarray(X @ w if rows is None else (X @ w)[rows])


@dataclass(frozen=True)
class StoredGram:
    """Some rows, and the same columns, of a matrix that has been computed already."""

    matrix: Array
    points: Array  # their places in the matrix
    magnitudes: Array

    @classmethod
    def of(cls, K: Array) -> "StoredGram":
        return cls(K, np.arange(len(K)), np.sqrt(np.maximum(K.max(axis=1), -K.min(axis=1))))

    def among(self, rows: Array) -> "StoredGram":
        return StoredGram(self.matrix, self.points[rows], self.magnitudes[rows])

    def rough(self) -> "StoredGram":
        return self

    def whole(self) -> Array:
        return np.asarray(self.matrix[self.points[:, None], self.points])

    def times(self, weights: Array, columns: Array, rows: Array | None = None) -> Array:
        total = np.zeros(len(self.matrix))
        for band in _bands(len(columns), max(1, _TILE // len(total))):  # rows, by symmetry
            total += weights[band] @ self.matrix[self.points[columns[band]]]
        return np.asarray(total[self.points if rows is None else self.points[rows]])


Gram = KernelGram | LinearGram | StoredGram


def gram_of(kernel: Kernel, X: Points, origin: Array | float = 0.0) -> Gram:
    """Return the Gram matrix of the rows of X, measured from `origin`."""
    if kernel.name == "linear":
        points = moved(X, origin)
        return LinearGram(points, np.sqrt(squared_norms(points)))
    U = lifted(X, origin)
    norms = U[:, -2] if isinstance(U, np.ndarray) else U[:, [-2]].toarray().ravel()
    return KernelGram(kernel, U, kernel.magnitudes(norms))


def expansion(kernel: Kernel, U: Points, centres: Points, weights: Array) -> Array:
    """Return Σⱼ weightⱼ·K(x, centreⱼ) for each x. The points and the centres are lifted."""
    V, weights = kernel.partners(centres), weights.astype(U.dtype, copy=False)
    strips = [(V[band], weights[band]) for band in _bands(len(weights), TILE_WIDTH)]
    total = np.zeros((U.shape[0], *weights.shape[1:]))

    def add_up(band: slice) -> None:
        points = U[band]
        for strip, strip_weights in strips:
            total[band] += kernel.entries(points, strip) @ strip_weights

    spread(add_up, _bands(len(total), _tile(U) // min(len(weights) + 1, TILE_WIDTH)))
    return total


def _tile(U: Points) -> int:
    return _TILE if isinstance(U, np.ndarray) else 8 * _TILE  # a sparse product is slow to start


def _bands(n: int, most: int) -> list[slice]:
    """Cut range(n) into nearly equal slices, none longer than `most`."""
    count = -(-n // most)
    return [slice(n * i // count, n * (i + 1) // count) for i in range(count)]

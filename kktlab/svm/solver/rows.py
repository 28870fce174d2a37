"""Rows of a working set's Gram matrix, in float32, computed when SMO first asks for them.

SMO touches few of the rows, so this saves most of the matrix. It is done for the linear,
polynomial and Gaussian kernels on dense data. Otherwise SMO is handed every row at the start.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, int32

from kktlab.svm.arrays import Array
from kktlab.svm.gram import Gram, KernelGram, LinearGram
from kktlab.svm.solver.compiled import compiled

_GAUSSIAN = -1  # in place of a polynomial's degree
_MANY_FEATURES = 48
_NOTHING = np.empty((0, 0), float32)


class Rows(NamedTuple):
    """Row i is `store[place[i]]`. While its place is −1, it is link(partnerᵢ · features)."""

    store: Array
    place: Array  # one longer than a row: the last entry counts the rows in store
    diagonal: Array
    features: Array = _NOTHING  # the lifted points, as columns
    partners: Array = _NOTHING
    degree: int = 0


def every_row(K: Array) -> Rows:
    K = np.ascontiguousarray(K, dtype=float32)
    return Rows(K, np.arange(len(K) + 1), K.diagonal().copy())


def rows_of(gram: Gram, needed: Array) -> Rows:
    """Return the rows of `gram`. Those marked as `needed` are sure to be asked for."""
    U = gram.points
    if isinstance(gram, LinearGram) and isinstance(U, np.ndarray) and U.shape[1] < len(U):
        U = U.astype(float32, order="C")
        return _on_demand(U, U, 1)
    dense = isinstance(U, np.ndarray) and U.dtype == float32
    if not (isinstance(gram, KernelGram) and dense and gram.kernel.name in ("rbf", "poly")):
        return every_row(gram.whole())
    degree = _GAUSSIAN if gram.kernel.name == "rbf" else int(gram.kernel.degree)
    rows = _on_demand(U, gram.kernel.partners(U), degree)
    if U.shape[1] > _MANY_FEATURES:  # then one matrix product is quicker than a row at a time
        first = needed.nonzero()[0]
        gram.write_rows(first, rows.store)
        rows.place[first], rows.place[-1] = np.arange(len(first)), len(first)
    return rows


def _on_demand(U: Array, V: Array, degree: int) -> Rows:
    return Rows(np.empty((len(U), len(U)), float32), *_no_rows_yet(U, V, degree), V, degree)


@compiled
def _no_rows_yet(U: Array, V: Array, degree: int) -> tuple[Array, Array, Array]:
    n, d = U.shape
    place, diagonal, features = np.full(n + 1, -1), np.zeros(n, float32), np.empty((d, n), float32)
    place[n] = 0
    for i in range(n):
        for f in range(d):
            features[f, i] = U[i, f]
            diagonal[i] += U[i, f] * V[i, f]
    _link(diagonal, degree)
    return place, diagonal, features


@compiled
def fill(rows: Rows, i: int) -> None:
    """Compute row i, in the next empty place."""
    rows.place[i] = rows.place[-1]
    rows.place[-1] += 1
    row, v, F = rows.store[rows.place[i]], rows.partners[i], rows.features
    row[:] = 0
    for f in range(0, len(v) - 3, 4):  # four features to a pass: twice the speed of BLAS here
        a, b, c, d = v[f], v[f + 1], v[f + 2], v[f + 3]
        A, B, C, D = F[f], F[f + 1], F[f + 2], F[f + 3]
        for k in range(len(row)):
            row[k] += a * A[k] + b * B[k] + c * C[k] + d * D[k]
    for f in range(len(v) // 4 * 4, len(v)):
        a, A = v[f], F[f]
        for k in range(len(row)):
            row[k] += a * A[k]
    _link(row, rows.degree)


@compiled
def _link(t: Array, degree: int) -> None:
    if degree == _GAUSSIAN:
        for k in range(len(t)):
            t[k] = _exp(t[k])
    elif degree != 1:
        base = t.copy()
        t[:] = 1
        for _ in range(degree):
            for k in range(len(t)):
                t[k] *= base[k]


@compiled
def _exp(t: float32) -> float32:
    """Return eᵗ for t ≤ 0, as 2ᵏeʳ with r small. Unlike a call to the C library, it vectorises."""
    t = max(t, float32(-60))
    k = np.rint(t * float32(1.442695041))
    r = t - k * float32(0.693359375) + k * float32(2.12194440e-4)  # ln 2, in two parts
    series = float32(1 / 5040)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * r + float32(coefficient)
    return float32(series * int32((int32(k) + 127) << 23).view(float32))

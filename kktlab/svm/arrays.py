"""Points, dense or sparse, and the few operations that differ between the two."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Points: TypeAlias = Any  # a point to a row: a NumPy array, or a SciPy sparse array in CSR form


def in_quickest_form(X: Points, linear: bool = False) -> Points:
    """Return sparse points as a dense array if that is quicker to work with, and not too large."""
    if isinstance(X, np.ndarray):
        return X
    n, d = X.shape
    if linear:
        return X.toarray() if 3 * X.nnz >= n * d else X
    return X.toarray() if 8 * X.nnz >= n * d or (d <= 256 and n * d <= 2**24) else X


def squared_norms(X: Points) -> Array:
    if isinstance(X, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", X, X))
    return np.asarray(X.power(2) @ np.ones(X.shape[1]))


def largest(values: Array) -> float:
    """Return `values.max()`, which takes three times as long on a short array."""
    return float(values.item(values.argmax()))


def pick(X: Points, rows: Array) -> Points:
    """Return X[rows], the quick way."""
    return X.take(rows, axis=0) if isinstance(X, np.ndarray) else X[rows]


def inner_products(U: Points, V: Points) -> Array:
    """Return UVᵀ as a dense array."""
    if isinstance(U, np.ndarray):
        return np.asarray(U @ V.T)
    if U.shape[0] < V.shape[0]:
        return inner_products(V, U).T
    # Sparse times dense is several times quicker than sparse times sparse, if it is not too big.
    used = np.unique(V.indices)
    if V.shape[0] * len(used) > 2**22:
        return np.asarray((U @ V.T).toarray())
    return np.asarray(U[:, used] @ V[:, used].T.toarray(order="C"))


def middle(X: Points, shares: Array) -> Array:
    """Return a weighted mean of the points, but 0 in those sparse columns that lie around 0."""
    mean = np.asarray(shares @ X)
    if not isinstance(X, np.ndarray):
        mean[mean**2 < 0.99 * (shares @ X.power(2))] = 0  # so they stay sparse when moved
    return mean


def moved(X: Points, origin: Array | float) -> Points:
    """Return the points as measured from `origin`."""
    if isinstance(X, np.ndarray):
        return X - origin
    if not np.any(origin):
        return X
    ones = sparse.csr_array(np.ones((X.shape[0], 1)))
    return sparse.csr_array(X) - ones @ sparse.csr_array(np.atleast_2d(origin))

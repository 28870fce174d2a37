"""The kinds of array that the SVM code passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Points: TypeAlias = Any  # a point to a row: a NumPy array, or a SciPy sparse array in CSR form


def in_quickest_form(X: Points) -> Points:
    """Return sparse points as a dense array if that is quicker to work with, and not too large."""
    if isinstance(X, np.ndarray):
        return X
    n, d = X.shape
    return X.toarray() if 8 * X.nnz >= n * d or (d <= 256 and n * d <= 2**24) else X

"""What the numerical experiments share: data in floats, and the estimator's hard margin."""

from typing import Any

import numpy as np

from kktlab.errors import DataError, ShapeError
from kktlab.svm.arrays import Array
from kktlab.svm.course.sample import read_labels, read_points


def in_floats(X: Any, y: Any) -> tuple[Array, Array]:
    """Return points as rows of floats, and labels as ±1."""
    rows = read_points(X, len(X)) if isinstance(X, str) else X
    try:
        points = np.array(rows.toarray() if hasattr(rows, "toarray") else rows, float)
    except (TypeError, ValueError):
        raise DataError("Give the points as rows of numbers, all of one length.") from None
    labels = np.array(read_labels(y)[0])
    if points.ndim not in (1, 2) or len(points) != len(labels):
        raise ShapeError(f"There are {len(labels)} labels. Give a row of numbers for each.")
    if not np.isfinite(points).all():
        raise DataError("A coordinate is missing or infinite. Fill it in, or leave the point out.")
    return points.reshape(len(labels), -1), labels


def held_out(test: tuple[Any, Any] | None, X: Array) -> tuple[Array, Array] | None:
    """Return test points and their labels, which must be like the training points X."""
    found = test and in_floats(*test)
    if found and found[0].shape[1] != X.shape[1]:
        raise ShapeError(f"Give each test point {X.shape[1]} coordinates, like the others.")
    return found


def starting_sigma(X: Any, y: Any) -> float:
    """Return a first σ for a Gaussian kernel: the least distance, but 0, between the classes.

    >>> starting_sigma([(0, 0), (3, 4), (9, 9)], [-1, 1, 1])
    5.0
    """
    from scipy.spatial import KDTree

    X, y = in_floats(X, y)
    distances = KDTree(np.unique(X[y > 0], axis=0)).query(X[y < 0], k=2)[0]
    if (least := distances[distances > 0].min(initial=np.inf)) == np.inf:
        raise DataError("Every point is in the same place, so the data suggests no σ. Give one.")
    return float(least)


def widest(X: Array, y: Array) -> Array:
    """Return u = (b, w) for the hard margin. If there is none, the estimator says why."""
    from kktlab.svm.estimator import SVC

    model = SVC(kernel="linear", C=np.inf).fit(X, y)
    return np.append(model.intercept_, model.coef_)


def margins(U: Array, X: Array, y: Array) -> Array:
    """Return minᵢ yᵢ(wᵀxᵢ + b)/‖w‖ for each row u = (b, w). It is negative if u errs."""
    return np.asarray(
        (y * (U[:, :1] + U[:, 1:] @ X.T)).min(axis=1) / np.hypot.reduce(U[:, 1:], 1, initial=0)
    )

"""Check the estimator's parameters and data, and say what is wrong in a DataError."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_consistent_length, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from kktlab.errors import DataError
from kktlab.svm.arrays import Array, Points
from kktlab.svm.kernels import KERNELS


def _number(value: Any) -> bool:
    return isinstance(value, float | int | Real) and math.isfinite(value)


def _one_of(value: Any, *names: str) -> bool:
    return isinstance(value, str) and value in names


_RULES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "C": (
        lambda C: (_number(C) and C > 0) or (np.isscalar(C) and math.inf == C),
        "a positive number, or inf",
    ),
    "kernel": (
        lambda kernel: callable(kernel) or _one_of(kernel, *KERNELS, "precomputed"),
        f"one of {', '.join(KERNELS)}, precomputed, or a function",
    ),
    "degree": (
        lambda p: isinstance(p, int | Integral) and 0 <= int(p) <= 1000,
        "a whole number from 0 to 1000",
    ),
    "gamma": (
        lambda gamma: _one_of(gamma, "scale", "auto") or (_number(gamma) and gamma >= 0),
        "a number that is not negative, 'scale' or 'auto'",
    ),
    "coef0": (_number, "a number"),
    "tol": (lambda tol: _number(tol) and tol > 0, "a positive number"),
    "cache_size": (lambda size: _number(size) and size > 0, "a positive number of megabytes"),
    "class_weight": (
        lambda given: given is None or isinstance(given, Mapping) or _one_of(given, "balanced"),
        "a dict of weights, 'balanced' or None",
    ),
    "max_iter": (lambda n: isinstance(n, int | Integral) and int(n) >= -1, "a whole number, or -1"),
    "decision_function_shape": (lambda shape: _one_of(shape, "ovr", "ovo"), "'ovr' or 'ovo'"),
    "solver": (lambda name: _one_of(name, "auto", "primal", "dual"), "'auto', 'primal' or 'dual'"),
}


def check_parameters(model: Any) -> None:
    for name, (allowed, wanted) in _RULES.items():
        if not allowed(getattr(model, name)):
            raise DataError(f"{name} is {getattr(model, name)!r}. It must be {wanted}.")
    if model.solver == "primal" and model.kernel != "linear":
        raise DataError("solver='primal' needs w itself, so kernel='linear'. Use solver='dual'.")


def training_data(model: Any, X: Any, y: Any) -> tuple[Points, Array]:
    """Return X and y as arrays, and note the features on `model`."""
    plain_labels = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubU"
    if plain_labels and _is_plain(X) and len(X) == len(y):  # the checks cost more than a small fit
        model.n_features_in_ = X.shape[1]
        vars(model).pop("feature_names_in_", None)
        return X, y
    try:
        X, y = validate_data(model, X, y, accept_sparse="csr", dtype=np.float64)
        if not plain_labels:
            check_classification_targets(y)
    except ValueError as error:
        raise DataError(str(error)) from None
    return _canonical(X), y


def labelled_points(X: Any, y: Any, groups: Any) -> tuple[Points, Array, Any]:
    """Return X and y as arrays for a search, in which NaN marks a gap in dense data."""
    finite = True if sparse.issparse(X) else "allow-nan"
    try:
        X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float64, ensure_all_finite=finite)
        check_classification_targets(y)
        check_consistent_length(y, groups)
    except ValueError as error:
        raise DataError(str(error)) from None
    return _canonical(X), y, groups


def new_points(model: Any, X: Any) -> Points:
    """Return X as an array with the features that `model` was fitted on."""
    if (
        _is_plain(X)
        and X.shape[1] == model.n_features_in_
        and not hasattr(model, "feature_names_in_")
    ):
        return X
    try:
        return _canonical(
            validate_data(model, X, accept_sparse="csr", dtype=np.float64, reset=False)
        )
    except ValueError as error:
        raise DataError(str(error)) from None


def row_weights(sample_weight: Any, n: int) -> Array:
    if sample_weight is None:
        return np.ones(n)
    try:
        given = np.full(n, sample_weight) if np.isscalar(sample_weight) else sample_weight
        weights: Array = check_array(given, ensure_2d=False, dtype=np.float64)
    except ValueError as error:
        raise DataError(f"Cannot use sample_weight: {error}") from None
    if weights.shape != (n,):
        raise DataError(
            f"sample_weight has shape {weights.shape}. Give one weight to each of {n} rows."
        )
    if weights.min() < 0 or not weights.any():
        raise DataError("Each sample weight must be zero or more, and at least one above zero.")
    return weights


def class_weights(given: Any, labels: Array, totals: Array) -> Array:
    """Return each class's factor on C, given the total weight of its rows."""
    if given is None:
        return np.ones(len(labels))
    if given == "balanced":
        present = totals > 0
        return np.where(present, totals[present].mean() / np.where(present, totals, 1), 0)
    names = labels.tolist()
    strangers = [key for key in given if key not in names]
    if strangers and not all(name in given for name in names):
        raise DataError(f"class_weight names {strangers}, but the classes are {names}.")
    weights = [given.get(name, 1.0) for name in names]
    if not all(isinstance(weight, Real) and float(weight) >= 0 for weight in weights):
        raise DataError("Each class_weight must be a number, zero or more.")
    return np.array(weights, dtype=float)


def kernel_values(K: Any, shape: tuple[int, int]) -> Array:
    """Return what a user's function or matrix gave as an array of this shape."""
    values = np.asarray(K.toarray() if sparse.issparse(K) else K, dtype=float)
    if values.shape != shape:
        raise DataError(
            f"The kernel matrix has shape {values.shape}, not {shape}. It needs an entry K(x, z) "
            "for every pair of rows; a kernel function takes two matrices and returns them all."
        )
    if not np.isfinite(values).all():
        raise DataError("The kernel matrix holds NaN or infinity. Scale the features.")
    return values


def symmetric(K: Array) -> Array:
    """Return K without the asymmetry that rounding, even in float32, may have left."""
    if np.abs(K - K.T).max() > 1e-5 * np.abs(K).max():
        raise DataError("The kernel matrix is not symmetric. A kernel needs K(x, z) = K(z, x).")
    return np.asarray((K + K.T) / 2)


def _is_plain(X: Any) -> bool:
    if not (type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size):
        return False
    return bool(np.isfinite(X).all())


def _canonical(X: Points) -> Points:
    if not sparse.issparse(X) or X.has_canonical_format:
        return X
    X = X.copy()
    X.sum_duplicates()
    return X

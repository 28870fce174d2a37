"""The hard margin, C = ∞, which has a solution only if the classes can be separated.

A soft-margin solution in which no multiplier reaches C solves the hard-margin problem too, so C
is raised until that happens. Classes cannot be separated exactly when their convex hulls meet,
and a point in both hulls is the witness.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from kktlab.errors import DataError
from kktlab.svm.arrays import Array, Points
from kktlab.svm.gram import Gram, LinearGram, StoredGram
from kktlab.svm.solver.binary import Settings, Solution, solve
from kktlab.svm.solver.dual import EPSILON

_CURE = "Give C a finite value, such as C=1, or use another kernel."


class InseparableError(DataError):
    """No hard margin exists, or none that float64 can find.

    `weights` maps rows to weights that add up to 1 in each class. The two weighted means, taken
    in the kernel's feature space, are `distance` apart: 0 means the same point, up to rounding.
    It is NaN if an indefinite kernel makes its square negative.
    """

    weights: dict[int, float]
    distance: float


def solve_any(gram: Gram, y: Array, C: Array, settings: Settings, rows: Array) -> Solution:
    """Solve with bounds C that may be infinite. `rows` are the points' numbers, for the witness."""
    hard = np.isinf(C).nonzero()[0]
    if not len(hard):
        return solve(gram, y, C, settings)
    linear = isinstance(gram, LinearGram)

    def refuse_if(find: Callable[[Gram, Array], Array | None]) -> None:
        weights = find(gram.among(hard), y[hard]) if np.ptp(y[hard]) else None
        if weights is not None:
            raise _inseparable(rows[hard], y[hard], weights, 0.0)

    refuse_if(_common_row)
    unit = 1 / (np.mean(gram.magnitudes**2) or 1)  # the size of a typical multiplier
    steps = 0
    for bound in unit * np.array([1e3, 1e6, 1e9, 1e12, 1e15]):
        found = solve(gram, y, np.where(np.isinf(C), bound, C), settings)
        steps += found.steps
        if np.abs(found.beta[hard]).max() < bound:
            return replace(found, steps=steps)
        if 0 <= settings.max_iter <= steps:
            return replace(found, steps=steps, converged=False)
        if linear and bound == unit * 1e6:  # separable data has nearly always been solved by now
            refuse_if(_common_point)
        if not found.converged:
            break
    weights = 2 * np.abs(found.beta) / np.abs(found.beta).sum()
    support = weights.nonzero()[0]
    signed = (y * weights)[support]
    squared = signed @ gram.times(signed, support, support)
    rounding = 10 * EPSILON * (weights @ gram.magnitudes) ** 2
    distance = np.nan if squared < -rounding else np.sqrt(max(squared, rounding))
    raise _inseparable(rows, y, weights, float(distance))


def _common_point(gram: Gram, y: Array) -> Array | None:
    """Look for weights μ ≥ 0 with Σμᵢyᵢxᵢ = 0 and a total of 1 in each class: a linear program."""
    from scipy.optimize import linprog

    signed = sparse.csr_array(gram.points).T.multiply(y).tocsr()
    sizes = abs(signed).max(axis=1).toarray().ravel()
    signed = sparse.diags_array(1 / np.where(sizes > 0, sizes, 1)) @ signed
    A = sparse.vstack([signed, sparse.csr_array(np.array([y > 0, y < 0], dtype=float))])
    wanted = np.append(np.zeros(len(sizes)), [1, 1])
    weights = linprog(np.zeros(len(y)), A_eq=A, b_eq=wanted).x
    # The library's own tolerance, 1e-7, would let through classes that are only very close.
    if weights is None or weights.min() < 0 or np.abs(A @ weights - wanted).max() > 1e-12:
        return None
    return np.asarray(weights)


def _common_row(gram: Gram, y: Array) -> Array | None:
    """Look for one point with both labels, which no kernel can separate."""
    X: Points = gram.matrix[gram.points] if isinstance(gram, StoredGram) else gram.points
    first_with: dict[bytes, int] = {}
    for i, x in enumerate(X):
        key = (
            (x + 0.0).tobytes()
            if isinstance(x, np.ndarray)
            else x.data.tobytes() + x.indices.tobytes()
        )
        j = first_with.setdefault(key, i)
        if y[j] != y[i]:
            return np.isin(np.arange(len(y)), [i, j]).astype(float)
    return None


def _inseparable(rows: Array, y: Array, weights: Array, distance: float) -> InseparableError:
    one, other = (_mixture(rows[y == side], weights[y == side]) for side in (1, -1))
    if np.isnan(distance):
        finding = f"The hard margin's dual is unbounded: the kernel is indefinite, and puts {one}"
        finding += f" in one class and {other} in the other at a negative squared distance."
    elif distance:
        finding = f"Found no hard margin: {one} in one class and {other} in the other are about"
        finding += f" {distance:.1e} apart in the kernel's feature space, too near for float64."
    else:
        finding = f"No hard margin exists: {one} in one class is, to within rounding, the same"
        finding += f" point of the feature space as {other} in the other."
    error = InseparableError(f"{finding} {_CURE}")
    error.weights = {int(rows[i]): float(weights[i]) for i in weights.nonzero()[0]}
    error.distance = distance
    return error


def _mixture(rows: Array, weights: Array) -> str:
    used = weights.nonzero()[0]
    if len(used) == 1:
        return f"X[{rows[used[0]]}]"
    if len(used) > 6:
        return f"a weighted mean of {len(used)} rows"
    return " + ".join(f"{weights[i]:.6g}·X[{rows[i]}]" for i in used)

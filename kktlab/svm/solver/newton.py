"""Solve a small dual problem exactly, in float64, given its whole Gram matrix.

Once we know which multipliers are free, the KKT conditions are linear: Kβ + b = y on the free
points, and Σβ = 0. Both methods here search for that set. The first is bold and usually needs a
handful of guesses; the second never lets the objective fall, so it cannot go round in circles.
"""

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dposv, dpotrf

from kktlab.svm.arrays import Array
from kktlab.svm.solver.dual import EPSILON, Budget, Dual

_GUESSES = 15
_ROUNDS = 60
_RIDGE = 1e-13  # added to K's diagonal, in proportion, so that a singular K can be factorised


def guess_and_solve(K: Array, dual: Dual, tol: float, budget: Budget) -> bool:
    """Try the semismooth Newton method. If it fails, return False and leave `dual` as it was.

    Solve for the free multipliers as if they had no box. Pin those that left it, release the
    pinned ones whose points ask for another b, and solve again.
    """
    beta, g, low, high = dual.beta, dual.g, dual.low, dual.high
    least, greatest = dual.interval()
    b, total = (least + greatest) / 2, beta.sum()
    faults = len(beta) + 1
    for guess in range(min(_GUESSES, budget.left)):
        budget.spent += 1
        pull = g - b
        inside = ((beta > low) | (pull > tol / 2)) & ((beta < high) | (pull < -tol / 2))
        trial = np.minimum(np.maximum(beta, low), high)
        free = (inside & (trial == beta)).nonzero()[0]
        if not len(free):
            return False
        rows = K.take(free, axis=0)
        sides = np.ones((2, len(free)))
        sides[0] = g[free] - rows @ (trial - beta)
        _, solved, failed = dposv(_ridged(rows.take(free, axis=1)), sides.T, 1, 1, 1)
        if failed:
            return False
        towards_g, towards_one = solved.sum(axis=0)
        b = (towards_g + trial.sum() - total) / towards_one
        trial[free] += solved[:, 0] - b * solved[:, 1]
        beta, g = trial, dual.g - K @ (trial - dual.beta)
        outside = np.count_nonzero((beta < low) | (beta > high))
        if not outside and Dual(beta, g, low, high).violation() <= tol:
            dual.beta[:], dual.g[:] = beta, g
            return True
        if guess > 2 and outside > faults:
            return False
        faults = max(outside, 4)
    return False


def active_set(K: Array, dual: Dual, tol: float, budget: Budget) -> bool:
    """Climb from face to face of the box. Return False if K turns out to be indefinite."""
    for _ in range(_ROUNDS):
        at_least, at_most = dual.demands()
        least, greatest = at_least.max(), at_most.min()
        if least - greatest <= tol or not budget.left:
            break
        budget.spent += 1
        free = dual.free
        b = dual.g[free].mean() if free.any() else (least + greatest) / 2
        complaint = np.where(free, np.inf, np.maximum(at_least - b, b - at_most))
        complaint[[at_least.argmax(), at_most.argmin()]] = np.inf
        face = np.argsort(-complaint)[: np.count_nonzero(complaint > 0)]
        rows = K.take(face, axis=0)
        L, failed = dpotrf(_ridged(rows.take(face, axis=1)), 1, 0, 1)
        if failed:
            return False
        part = dual.part(face)
        _walk(L, part.beta, part.g - b, part.low, part.high)
        dual.g -= (part.beta - dual.beta[face]) @ rows
        dual.beta[face] = part.beta
    return True


def _walk(L: Array, beta: Array, g: Array, low: Array, high: Array) -> None:
    """Head for the top of the objective, pinning each multiplier as it meets its bound.

    With K = LLᵀ, the objective's contours are spheres in the coordinates Lᵀβ. There the way to
    the top is the gradient, and each new constraint just projects one direction out of it.
    """
    n = len(beta)
    moving = np.ones(n)
    barred = np.empty((n, n))  # orthonormal rows: the directions that the constraints forbid
    way = dtrsv(L, g, lower=1)
    normal = np.ones(n)  # the first constraint is Σβ = 0
    for count in range(n - 1):
        v = dtrsv(L, normal, lower=1)
        for _ in range(2):  # once is not enough in floating point
            v -= (barred[:count] @ v) @ barred[:count]
        barred[count] = v = v / np.sqrt(v @ v)
        way -= (v @ way) * v
        direction = dtrsv(L, way, lower=1, trans=1) * moving
        direction -= direction.sum() / (n - count) * moving
        edge = np.where(direction > 0, high, low)
        reach = np.divide(edge - beta, direction, out=np.full(n, np.inf), where=direction != 0)
        first = reach.argmin()
        step = min(max(reach[first], 0), 1)
        beta += step * direction
        if step == 1:
            break
        beta[first], moving[first] = edge[first], 0
        way *= 1 - step
        normal = np.zeros(n)
        normal[first] = 1
    np.clip(beta, low, high, out=beta)


def _ridged(K: Array) -> Array:
    """Return the symmetric K, overwritten with a ridge, in the order that LAPACK likes."""
    diagonal = K.reshape(-1)[:: len(K) + 1]
    diagonal += _RIDGE * diagonal + EPSILON * (diagonal.mean() or 1)
    return K.T

"""Solve a small dual problem exactly, in float64, given its whole Gram matrix.

Once we know which multipliers are free, the KKT conditions are linear: Kβ + b = y on the free
points, and Σβ = 0. Both methods here search for that set. The first is bold and usually needs a
handful of guesses; the second never lets the objective fall, so it cannot go round in circles.
"""

import numpy as np
from scipy.linalg.blas import dasum, dtrsv
from scipy.linalg.lapack import dposv, dpotrf

from kktlab.svm.arrays import Array, largest
from kktlab.svm.solver.dual import EPSILON, Budget, Dual

_GUESSES = 15
_ROUNDS = 60
_RIDGE = 1e-13


def guess_and_solve(K: Array, dual: Dual, free: Array, tol: float, budget: Budget) -> bool:
    """Try the semismooth Newton method. If it fails, return False and leave `dual` as it was.

    Solve for the free multipliers as if they had no box. Pin those that left it, release the
    pinned ones whose points ask for another b, and solve again.
    """
    start, low, high, ridge = dual.beta, dual.low, dual.high, _ridge(K)
    beta, faults, ones = start.copy(), len(start), np.ones(len(start))
    sides = np.ones((len(start), 2))
    for guess in range(min(_GUESSES, budget.left)):
        if not len(free):
            return False
        budget.spent += 1
        # Solve K·change = g − b on the free points: for g and for 1, and then mix to keep Σβ.
        rows, moved = K.take(free, axis=0), beta - start
        sides[: len(free), 0] = dual.g[free] - rows.dot(moved)
        _, solved, failed = dposv(_face(rows, free, ridge), sides[: len(free)], 1, 1)
        if failed:
            return False
        towards_g, towards_one = ones[: len(free)].dot(solved).tolist()
        beta[free] += solved.dot((1.0, -(moved.dot(ones) + towards_g) / towards_one))
        g = dual.g - K.dot(beta - start)
        b = g.item(free[0])

        boxed = np.minimum(np.maximum(beta, low), high)
        can_rise, can_fall = boxed < high, boxed > low
        complains = (can_rise & (g > b + tol / 2)) | (can_fall & (g < b - tol / 2))
        strayed = boxed != beta
        beta, last_faults, faults = boxed, faults, int(np.count_nonzero(complains | strayed))
        if not faults:
            if not abs((beta - start).dot(ones)) <= 1e-13 * largest(np.abs(beta)):
                return False  # a nearly singular matrix gave an answer that only looks right
            dual.beta[:], dual.g[:] = beta, g
            return True
        if guess > 1 and faults > max(last_faults, 4):
            return False
        free = (complains | (can_rise & can_fall)).nonzero()[0]
    return False


def active_set(K: Array, dual: Dual, tol: float, budget: Budget) -> bool:
    """Climb from face to face of the box. Return False if K turns out to be indefinite."""
    ridge, stuck = _ridge(K), False
    for _ in range(20 + 2 * len(K)):
        at_least, at_most = dual.demands()
        least, greatest = at_least.max(), at_most.min()
        if least - greatest <= tol or not budget.left:
            break
        budget.spent += 1
        # Work on the free multipliers and the few whose points complain most about b.
        free = dual.free
        count = np.count_nonzero(free)
        b = dual.g[free].mean() if count else (least + greatest) / 2
        complaint = np.where(free, np.inf, np.maximum(at_least - b, b - at_most))
        worst = np.array([at_least.argmax(), at_most.argmin()])
        complaint[worst] = np.inf
        size = min(np.count_nonzero(complaint > 0), count + 6 + count // 4)
        # At a corner a step may be blocked at once. The worst pair alone can always move.
        face = worst if stuck else np.argsort(-complaint)[:size]
        rows = K.take(face, axis=0)
        L, failed = dpotrf(_face(rows, face, ridge), 1, 0, 1)
        if failed:
            return False
        part = dual.part(face)
        _walk(L, part.beta, part.g - b, part.low, part.high)
        change = part.beta - dual.beta[face]
        stuck = not stuck and np.abs(change).max() <= _RIDGE * np.abs(part.beta).max()
        dual.g -= change @ rows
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


def _ridge(K: Array) -> Array:
    """Return a little to add to K's diagonal, so that a singular K can be factorised."""
    diagonal = K.diagonal()
    return np.asarray(_RIDGE * diagonal + EPSILON * (largest(diagonal) or 1))


def _face(rows: Array, face: Array, ridge: Array) -> Array:
    """Return K[face, face], given those rows of K, made ready to factorise.

    While Σβ is fixed, adding a constant to every entry changes only b. It makes the matrix
    definite in the one direction, (1, ..., 1), in which centring the data left it singular.
    """
    square = rows.take(face, axis=1)
    diagonal = square.reshape(-1)[:: len(face) + 1]
    square += dasum(diagonal) / len(face) ** 2
    diagonal += ridge[face]
    return square.T

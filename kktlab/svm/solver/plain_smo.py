"""Sequential minimal optimisation in plain NumPy, for problems too small to be worth compiling.

Read this before smo.py, which takes the same steps at fifty times the speed.
"""

import numpy as np
from scipy.linalg.blas import daxpy

from kktlab.svm.arrays import Array, largest
from kktlab.svm.solver.dual import EPSILON, Budget, Dual


def plain_smo(K: Array, dual: Dual, tol: float, most_steps: int, budget: Budget) -> None:
    """Move the best pair of multipliers, again and again, until the violation is at most `tol`."""
    beta, low, high = dual.beta.tolist(), dual.low.tolist(), dual.high.tolist()
    at_least, at_most = dual.demands()
    n, diagonal = len(K), K.diagonal().copy()
    flat = EPSILON * abs(diagonal).max() + 1e-100
    distances: dict[int, Array] = {}  # in feature space, from each point that has been picked
    for _ in range(min(most_steps, budget.left)):
        i = int(at_least.argmax())  # the point that asks for the highest b
        if i not in distances:
            distances[i] = np.sqrt(np.maximum(diagonal + diagonal[i] - 2 * K[i], flat))
        # Raising βᵢ and lowering βⱼ by t gains t(gᵢ − gⱼ) − ½t²·distanceᵢⱼ².
        gaps = at_least.item(i) - at_most
        j = int((gaps / distances[i]).argmax())  # the partner with which it gains most
        gap, room_i, room_j = gaps.item(j), high[i] - beta[i], beta[j] - low[j]
        if gap <= tol and largest(gaps) <= tol:
            break
        budget.spent += 1
        t = min(gap / distances[i].item(j) ** 2, room_i, room_j)
        beta[i] = high[i] if t == room_i else min(beta[i] + t, high[i])
        beta[j] = low[j] if t == room_j else max(beta[j] - t, low[j])
        change = K[i] - K[j]
        daxpy(change, at_least, n, -t)  # at_least −= t·change, in a third of NumPy's time
        daxpy(change, at_most, n, -t)
        at_most[i], at_least[j] = at_least[i], at_most[j]  # now each can move back
        if t == room_i:
            at_least[i] = -np.inf
        if t == room_j:
            at_most[j] = np.inf
    dual.beta[:], dual.g[:] = beta, np.where(at_least > -np.inf, at_least, at_most)

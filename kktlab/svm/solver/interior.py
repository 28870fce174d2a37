"""The primal problem of a linear SVM, by Mehrotra's interior-point method.

    minimise  ½wᵀw + ΣCᵢξᵢ   subject to   sᵢ = yᵢ(wᵀxᵢ + b) − 1 + ξᵢ ≥ 0  [λᵢ],   ξᵢ ≥ 0  [μᵢ]

Newton's method is applied to the KKT conditions, with slackness relaxed to λᵢsᵢ = μᵢξᵢ = τ and τ
driven to 0. Everything but u = (w, b) can be eliminated, so a step solves d + 1 equations, however
many points there are. The number of steps hardly depends on C or on the scale of the data.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from kktlab.svm.arrays import Array
from kktlab.svm.solver.dual import EPSILON, Budget, Dual
from kktlab.svm.threads import spread

_MOST_STEPS = 200
_GAP = 1e-10
_BAND = 2**17  # entries of X that are weighted and multiplied while they are in the cache


def solve_primal(X: Array, y: Array, dual: Dual, budget: Budget) -> None:
    """Put the multipliers of the primal problem's solution into `dual`."""
    n, d = X.shape
    C = dual.high - dual.low
    Z = np.empty((d + 1, n))  # column i is yᵢ(xᵢ, 1)
    Z[:d], Z[d] = X.T * y, y
    penalised = np.append(np.ones(d), 0)
    u = np.zeros(d + 1)
    multipliers, slacks = np.array([C, C]) / 2, np.full((2, n), 2.0)  # (λ, μ) and (s, ξ)
    pinned = np.zeros((2, n), dtype=bool)

    for _ in range(min(_MOST_STEPS, budget.left)):
        budget.spent += 1
        gap = np.vdot(multipliers, slacks)
        if gap <= _GAP * multipliers[0].sum():
            break
        ratios = slacks / multipliers
        theta = 1 / (ratios[0] + ratios[1])
        L, failed = dpotrf(_normal_matrix(Z, theta, penalised))
        if failed:
            break
        unstationary = Z @ multipliers[0] - penalised * u
        shortfall = 1 - u @ Z

        # Predict with τ = 0. Then correct, with τ set by how far the prediction could go.
        aim = np.zeros((2, n))
        for correcting in (False, True):
            wanted = theta * (shortfall + aim[0] - aim[1])
            du = dpotrs(L, unstationary + Z @ wanted)[0]
            dlambda = wanted - theta * (du @ Z)
            rise = np.array([dlambda, -dlambda])
            growth = rise / multipliers  # each change, as a fraction of what changes
            slack_growth = aim / slacks - 1 - growth
            step = min(1, -0.995 / min(growth.min(), slack_growth.min(), -EPSILON))
            if not correcting:
                second_order = slacks * growth * slack_growth
                predicted = (1 - step) * gap + step**2 * np.vdot(second_order, multipliers)
                aim = (predicted / gap) ** 2 * gap / (2 * n) / multipliers - second_order
        u += step * du
        multipliers += step * rise
        slacks *= 1 + step * slack_growth
        pinned = growth < slack_growth  # of each pair, the one that falls faster is bound for 0

    dual.beta[:] = y * np.where(pinned[0], 0, np.where(pinned[1], C, np.minimum(multipliers[0], C)))
    dual.rebalance(dual.beta.sum())
    _settle(X, y, dual)


def _normal_matrix(Z: Array, theta: Array, penalised: Array) -> Array:
    """Return Z·diag(θ)·Zᵀ + diag(penalised)."""
    root, width = np.sqrt(theta), max(256, _BAND // len(Z))

    def share(start: int) -> Array:
        weighted = Z[:, start : start + width] * root[start : start + width]
        return np.asarray(weighted @ weighted.T)

    matrix = np.sum(spread(share, range(0, len(theta), width)), axis=0)
    return np.asarray(matrix + np.diag(penalised + 10 * EPSILON * matrix.diagonal()))


def _settle(X: Array, y: Array, dual: Dual) -> None:
    """Put the free points exactly on the margin, by the least change to their multipliers."""
    dual.g[:] = y - X @ (dual.beta @ X)
    free = dual.free.nonzero()[0]
    if len(free) < 2:
        return
    # Centring the free points removes b from their equations, and keeps Σβ as it is.
    U, singular, _ = np.linalg.svd(X[free] - X[free].mean(axis=0), full_matrices=False)
    kept = singular > 1e-10 * singular[0]
    pull = dual.g[free] - dual.g[free].mean()
    change = U[:, kept] @ (pull @ U[:, kept] / singular[kept] ** 2)
    settled = dual.beta[free] + change - change.mean()
    if np.all((dual.low[free] <= settled) & (settled <= dual.high[free])):
        dual.beta[free] = settled
        dual.g[:] = y - X @ (dual.beta @ X)

"""The dual problem of a linear SVM on sparse data, one multiplier at a time.

With w = Σβᵢxᵢ kept up to date, a step costs only the non-zeros of one point (Hsieh and others,
2008). A single βᵢ cannot move under Σβ = 0, so that constraint goes into an augmented Lagrangian,

    yᵀβ − ½wᵀw − bΣβ − ½ρ(Σβ)²,

whose multiplier is the intercept b. After each sweep the method of multipliers adds ρΣβ to b.
"""

import numpy as np

from kktlab.svm.arrays import Array, Points
from kktlab.svm.gram import Gram
from kktlab.svm.solver.compiled import compiled
from kktlab.svm.solver.dual import Budget, Dual

_MOST_SWEEPS = 1000


def coordinate_ascent(gram: Gram, y: Array, dual: Dual, tol: float, budget: Budget) -> None:
    """Bring `dual` to a violation of about `tol`, or as near as a bounded effort can."""
    X: Points = gram.points
    norms = gram.magnitudes**2
    limit = min(_MOST_SWEEPS * len(y), budget.left)
    w = X.T @ dual.beta
    budget.spent += _sweeps(
        X.data, X.indices, X.indptr, norms, w, y, dual.beta, dual.low, dual.high, tol, limit
    )
    dual.rebalance(dual.beta.sum())
    dual.g[:] = y - X @ (X.T @ dual.beta)


@compiled
def _sweeps(
    values: Array,
    columns: Array,
    starts: Array,
    norms: Array,
    w: Array,
    y: Array,
    beta: Array,
    low: Array,
    high: Array,
    tol: float,
    limit: int,
) -> int:
    n = len(y)
    rho = 0.1 * norms.mean() + 1e-300
    order, in_play = np.arange(n), n  # the first `in_play` points of `order` are visited
    b = total = 0.0
    worst, steps, seed = np.inf, 0, 1
    while steps + in_play <= limit:
        steps += in_play
        last_worst, worst, visited, place = worst, 0.0, in_play, 0
        while place < in_play:
            seed = seed * 48271 % 2147483647  # a fresh order each sweep converges far faster
            other = place + seed % (in_play - place)
            i = order[other]
            order[other], order[place] = order[place], i
            row = range(np.uint64(starts[i]), np.uint64(starts[i + 1]))
            pull = y[i] - b - rho * total
            for k in row:
                pull -= values[k] * w[np.uint64(columns[k])]
            if beta[i] >= high[i] if pull > 0 else beta[i] <= low[i]:
                if abs(pull) > last_worst:  # pressed hard against its bound: set it aside
                    in_play -= 1
                    order[place], order[in_play] = order[in_play], i
                    continue
            else:
                worst = max(worst, abs(pull))
                moved = min(max(beta[i] + pull / (norms[i] + rho), low[i]), high[i])
                change, beta[i] = moved - beta[i], moved
                total += change
                for k in row:
                    w[np.uint64(columns[k])] += change * values[k]
            place += 1
        b += rho * total
        settled = max(worst, rho * abs(total)) <= tol / 4
        if settled and visited == n:
            break
        if settled or not worst:  # look again at the points that were set aside
            in_play, worst = n, np.inf
    return steps

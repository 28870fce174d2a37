"""The dual problem of a linear SVM on sparse data, one multiplier at a time.

With w = Σβᵢxᵢ kept up to date, a step costs only the non-zeros of one point (Hsieh and others,
2008). A single βᵢ cannot move under Σβ = 0, so that constraint goes into an augmented Lagrangian,

    yᵀβ − ½wᵀw − bΣβ − ½ρ(Σβ)²,

whose multiplier is the intercept b. After each sweep the method of multipliers adds ρΣβ to b.

Under Σβ = 0 the origin does not matter, and the steps are far better when it is at the points'
mean m. Subtracting m would fill in the zeros, so its terms are added to each inner product:

    (xᵢ − m)ᵀ(w − mΣβ) = xᵢᵀw − mᵀw + (mᵀm − xᵢᵀm)Σβ.
"""

import numpy as np

from kktlab.svm.arrays import Array, Points
from kktlab.svm.gram import Gram
from kktlab.svm.solver.compiled import compiled
from kktlab.svm.solver.dual import Budget, Dual

_MOST_SWEEPS = 1000
_OVERSHOOT = 1.4  # any factor under 2 still climbs, and this one zigzags less than 1
_SLOW, _FEW_MOVING, _NEAR = 200, 1000, 0.01  # sweeps, points and a pull: time for Newton's method


def coordinate_ascent(gram: Gram, y: Array, dual: Dual, tol: float, budget: Budget) -> None:
    """Bring `dual` to a violation of about `tol`, or near enough for Newton's method."""
    X: Points = gram.points
    rows, box = (X.data, X.indices, X.indptr), (dual.low, dual.high)
    limit, by_column = min(_MOST_SWEEPS * len(y), budget.left), X.T
    along = X @ (by_column @ np.full(len(y), 1 / len(y)))  # xᵢᵀm
    norms = np.maximum(gram.magnitudes**2 - 2 * along + along.mean(), 0)
    w = by_column @ dual.beta
    budget.spent += _sweeps(rows, norms, along, w, y, dual.beta, box, tol, limit)
    dual.rebalance(dual.beta.sum())
    dual.g[:] = y - X @ (by_column @ dual.beta)


@compiled
def _sweeps(
    rows: tuple[Array, Array, Array],
    norms: Array,
    along: Array,
    w: Array,
    y: Array,
    beta: Array,
    box: tuple[Array, Array],
    tol: float,
    limit: int,
) -> int:
    (values, columns, starts), (low, high), n = rows, box, len(y)
    mm, mw = along.mean(), (along * beta).sum()
    typical = norms.mean() + 1e-10 * mm + 1e-300
    rho = 0.005 * typical
    order, in_play = np.arange(n), n  # the first `in_play` points of `order` are visited
    b = total = goal = 0.0
    worst, steps, sweeps, seed = np.inf, 0, 0, 1
    while steps + in_play <= limit:
        steps, sweeps = steps + in_play, sweeps + 1
        for place in range(in_play):  # a fresh order each sweep converges far faster
            seed = (1664525 * seed + 1013904223) % 2**32
            other = seed * (place + 1) >> 32
            order[place], order[other] = order[other], order[place]
        total_before = total
        hard, worst, visited, in_play, moving = 0.3 * worst, 0.0, in_play, 0, 0
        for place in range(visited):
            i = order[place]
            row = range(np.uint64(starts[i]), np.uint64(starts[i + 1]))
            pull = y[i] - b - (rho + mm - along[i]) * total + mw
            for k in row:
                pull -= values[k] * w[np.uint64(columns[k])]
            if beta[i] >= high[i] if pull > 0 else beta[i] <= low[i]:
                if abs(pull) > hard:  # pressed hard against its bound: set it aside
                    continue
            else:
                worst, moving = max(worst, abs(pull)), moving + 1
                moved = min(max(beta[i] + _OVERSHOOT * pull / (norms[i] + rho), low[i]), high[i])
                change, beta[i] = moved - beta[i], moved
                total += change
                mw += change * along[i]
                for k in row:
                    w[np.uint64(columns[k])] += change * values[k]
            order[place], order[in_play] = order[in_play], i
            in_play += 1
        b += rho * total
        # A small ρ leaves the multipliers freest, but then b may be slow to bring Σβ to 0.
        lagging = total * total_before > total_before**2 / 2
        rho = min(2 * rho, typical) if lagging else max(rho / 2, 0.005 * typical)
        worst = max(worst, typical * abs(total) / 2)  # as Σβ must be put right at the end
        enough = _NEAR if sweeps > _SLOW and moving < _FEW_MOVING else tol / 4
        if visited == n:
            if worst <= enough:
                break
            goal = worst / 10
        if (
            worst <= max(goal, 0.7 * enough) or not in_play
        ):  # look again at the points that were set aside
            in_play = n
    return steps

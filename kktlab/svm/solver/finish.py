"""Turn a rough solution into an exact one, in float64."""

import numpy as np

from kktlab.svm.arrays import Array
from kktlab.svm.gram import Gram
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.newton import active_set, guess_and_solve

ROUGH_TOL = 1e-3
WORST_ROUNDING = 1e-4  # if float64 cannot do better than this, a fit has not converged
_CHEAP_TO_FACTORISE = 600
_TRIES = 5


def finish_whole(K: Array, sizes: Array, y: Array, dual: Dual, tol: float, budget: Budget) -> None:
    """Recompute the gradient, which has gathered rounding errors, and mend what that shows up."""
    for remaining in reversed(range(_TRIES)):
        dual.snap(sizes)
        dual.g = y - K @ dual.beta
        if dual.violation() <= tol or not remaining:
            return
        solve_exactly(K, dual, _attainable(tol, dual, sizes), budget)


def finish(gram: Gram, y: Array, dual: Dual, tol: float, largest: int, budget: Budget) -> None:
    """Do the same for a large problem, whose gradient may have come from float32."""
    sizes = gram.magnitudes
    dual.snap(sizes)
    if tol >= ROUGH_TOL and _passes_spot_check(gram, y, dual, tol):
        return
    _refresh(gram, y, dual, np.arange(len(y)))
    for _ in range(_TRIES):
        if dual.violation() <= tol:
            return
        from kktlab.svm.solver.decomposition import Decomposition

        rounds = 1000 + len(y) // 10
        precise = Decomposition(_precisely, budget, largest, rounds, newcomers=64, reduction=0)
        precise.solve(gram, dual, _attainable(tol, dual, sizes))
        dual.snap(sizes)
        # Every gradient is now good to float64's rounding, which matters only near the margin.
        _refresh(gram, y, dual, _near_margin(dual, ROUGH_TOL).nonzero()[0])


def _passes_spot_check(gram: Gram, y: Array, dual: Dual, tol: float) -> bool:
    """At a loose tolerance float32 may be good enough. Test it near the margin and on a sample."""
    sizes = gram.magnitudes
    doubt = ROUGH_TOL + 2 * np.finfo(np.float32).eps * sizes * (np.abs(dual.beta) @ sizes)
    tested = _near_margin(dual, doubt)
    tested[:: 1 + len(y) // 16] = tested[(sizes * (dual.beta != 0)).argmax()] = True
    rows = tested.nonzero()[0]
    before = dual.g[rows]
    _refresh(gram, y, dual, rows)
    return bool(np.abs(dual.g[rows] - before).max() <= tol / 4) and dual.violation() <= tol


def _near_margin(dual: Dual, doubt: Array | float) -> Array:
    at_least, at_most = dual.demands()
    return np.asarray((at_least + doubt >= at_most.min()) | (at_most - doubt <= at_least.max()))


def _refresh(gram: Gram, y: Array, dual: Dual, rows: Array) -> None:
    support = dual.beta.nonzero()[0]
    dual.g[rows] = y[rows] - gram.times(dual.beta[support], support, rows)


def solve_exactly(K: Array, dual: Dual, tol: float, budget: Budget) -> None:
    """Try the bold method, then the safe one. If K is indefinite, SMO still finds a KKT point."""
    free = dual.free.nonzero()[0]
    if guess_and_solve(K, dual, free, tol, budget) or active_set(K, dual, tol, budget):
        return
    for _ in range(10 * _TRIES):
        if _refine(K, dual, tol, budget) or not budget.left:
            return


def _attainable(tol: float, dual: Dual, sizes: Array) -> float:
    return max(tol, min(dual.rounding(sizes) / 16, WORST_ROUNDING))


def _precisely(gram: Gram, dual: Dual, tol: float, enough: float, budget: Budget) -> bool:
    """Solve a working set by the quickest method that works. Return False if it gets nowhere."""
    K, before = gram.whole(), dual.violation()
    if len(K) <= _CHEAP_TO_FACTORISE or not _refine(K, dual, tol, budget):
        solve_exactly(K, dual, tol / 2, budget)
    return dual.violation() <= max(tol, before / 2)


def _refine(K: Array, dual: Dual, tol: float, budget: Budget) -> bool:
    """Get float64 precision from SMO, by correcting its gradient after every few digits."""
    from kktlab.svm.solver.rows import every_row
    from kktlab.svm.solver.smo import smo

    if not 1e-14 < np.abs(K.diagonal()).max() < 1e14:  # float32 could overflow or underflow
        return False
    rows = every_row(K)
    for _ in range(_TRIES):
        beta, g, goal = dual.beta.copy(), dual.g.copy(), max(0.9 * tol, dual.violation() / 1000)
        finished = smo(rows, dual, goal, goal, budget)
        dual.g[:] = g - K @ (dual.beta - beta)
        if not finished or dual.violation() <= tol:
            break
    return dual.violation() <= tol

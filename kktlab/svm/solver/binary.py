"""Solve one two-class problem: get near the answer by a fast method, then finish in float64.

    few points                a guess, or a few steps of SMO in NumPy (plain_smo.py)
    linear, dense, not easy   an interior-point method on the primal (interior.py)
    linear, sparse            coordinate ascent on the dual (coordinate.py)
    anything else             SMO in float32 (smo.py) on working sets (decomposition.py)

Newton's method (newton.py) then makes the answer exact, and the verdict on convergence rests on
a gradient computed afresh.
The modules that need Numba are imported where they are used, so small fits never load it.
"""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from kktlab.svm.arrays import Array, Points
from kktlab.svm.gram import Gram, LinearGram
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.interior import solve_primal
from kktlab.svm.solver.newton import active_set, guess_and_solve
from kktlab.svm.solver.plain_smo import plain_smo

FEW_POINTS = 300
FEW_FEATURES = 600
ROUGH_TOL = 1e-3
_WORST_ROUNDING = 1e-4  # if float64 cannot do better than this, the fit has not converged
_CHEAP_TO_FACTORISE = 600
_WORTH_A_TRY = 2500  # points, for SMO on a linear problem
_NEAR_ENOUGH = 0.2  # a violation that Newton's method mends quickly
_FINISHES = 5


@dataclass(frozen=True)
class Settings:
    tol: float = 1e-8
    max_iter: int = -1
    cache_size: float = 200  # megabytes for a working set's Gram matrix
    solver: str = "auto"

    @property
    def largest_working_set(self) -> int:
        # An entry takes 12 bytes: it is held in float64 and in float32. SMO takes 8192 points.
        return min(max(isqrt(int(self.cache_size * 2**20 / 12)), 64), 8192)


@dataclass(frozen=True)
class Solution:
    """The classifier f(x) = ΣβᵢK(xᵢ, x) + b, with the gradient g = y − Kβ at the end."""

    beta: Array
    b: float
    g: Array
    violation: float
    tolerance: float  # tol, plus an allowance for rounding
    converged: bool
    steps: int


def solve(gram: Gram, y: Array, C: Array, settings: Settings) -> Solution:
    """Solve for labels y = ±1 and finite bounds C."""
    n, tol = len(y), settings.tol
    dual = Dual.at_zero(y, C)
    budget = Budget(settings.max_iter if settings.max_iter >= 0 else 2**62, rounds=5000 + n // 4)
    if n <= FEW_POINTS and settings.solver != "primal":
        _solve_whole(gram, y, dual, tol, budget)
    else:
        _get_near(gram, y, dual, settings, budget)
        _finish(gram, y, dual, settings, budget)

    least, greatest = dual.interval()
    violation, rounding = max(least - greatest, 0), dual.rounding(gram.magnitudes)
    tolerance = tol + min(rounding, _WORST_ROUNDING)
    converged = max(violation, rounding / 8) <= tolerance and dual.is_balanced()
    b = (least + greatest) / 2
    return Solution(dual.beta, b, dual.g, violation, tolerance, converged, budget.spent)


def fits_float32(gram: Gram) -> bool:
    """Can SMO work on this matrix with no overflow or underflow?"""
    return bool(1e-7 < gram.magnitudes.max() < 1e7)


def _solve_whole(gram: Gram, y: Array, dual: Dual, tol: float, budget: Budget) -> None:
    K = gram.whole()
    # A linear kernel's matrix has too low a rank for a bold guess to come off.
    if isinstance(gram, LinearGram) or not guess_and_solve(K, dual, _borderline(K, y), tol, budget):
        plain_smo(K, dual, 0.1, 2 * len(K), budget)
        _exactly(K, dual, tol, budget)
    for remaining in reversed(range(_FINISHES)):
        dual.snap(gram.magnitudes)
        dual.g = y - K @ dual.beta
        if dual.violation() <= tol or not remaining:
            return
        _exactly(K, dual, _attainable(tol, dual, gram.magnitudes), budget)


def _borderline(K: Array, y: Array) -> Array:
    """Guess the support vectors: the third of the points that lean most to the other class."""
    share = 1 / (len(y) + y * y.sum())  # so that each class adds up to ½
    f = K @ (y * share)
    return np.asarray((y * (f - f @ share)).argsort()[: len(y) // 3 + 2])


def _get_near(gram: Gram, y: Array, dual: Dual, settings: Settings, budget: Budget) -> None:
    tol = 0.8 * max(settings.tol, ROUGH_TOL)  # leave room for rounding
    X: Points = gram.points
    n, dense = len(y), isinstance(X, np.ndarray)
    linear = isinstance(gram, LinearGram)
    narrow = linear and settings.solver == "auto" and X.shape[1] <= min(FEW_FEATURES, n // 2)
    primal = settings.solver == "primal" or (narrow and dense and n > _WORTH_A_TRY)
    if not primal:
        # The dual methods are quickest on easy problems. If the primal is at hand, be impatient.
        effort = (
            Budget(min(budget.left, n * (3 if dense else 150)), budget.rounds) if narrow else budget
        )
        if linear and not dense:
            from kktlab.svm.solver.coordinate import coordinate_ascent

            coordinate_ascent(gram, y, dual, tol, effort)
        elif fits_float32(gram):
            from kktlab.svm.solver.decomposition import Decomposition

            rough = Decomposition(_roughly, 1024, 0.2, settings.largest_working_set, effort)
            rough.solve(gram.rough(), dual, tol)
        budget.spent += effort.spent if narrow else 0
        primal = narrow and budget.left > 0 and dual.violation() > _NEAR_ENOUGH
    if primal:
        solve_primal(X if dense else X.toarray(), y, dual, budget)


def _finish(gram: Gram, y: Array, dual: Dual, settings: Settings, budget: Budget) -> None:
    """Recompute the gradient wherever rounding could matter, and mend what that shows up."""
    tol, sizes = settings.tol, gram.magnitudes

    def refresh(rows: Array) -> Array:
        support, before = dual.beta.nonzero()[0], dual.g[rows]
        dual.g[rows] = y[rows] - gram.times(dual.beta[support], support, rows)
        return np.asarray(np.abs(dual.g[rows] - before))

    doubt = ROUGH_TOL + 2 * np.finfo(np.float32).eps * sizes * (np.abs(dual.beta) @ sizes)
    error = 0.0  # the largest seen in a gradient, for a point of magnitude 1
    for remaining in reversed(range(_FINISHES)):
        dual.snap(sizes)
        at_least, at_most = dual.demands()
        near = (at_least + doubt >= at_most.min()) | (at_most - doubt <= at_least.max())
        rows = near.nonzero()[0]
        error = max(error, (refresh(rows) / (sizes[rows] + 1e-200)).max(initial=0))
        if dual.violation() <= tol or not remaining:
            break
        from kktlab.svm.solver.decomposition import Decomposition

        precise = Decomposition(_precisely, 64, 0, settings.largest_working_set, budget)
        precise.solve(gram, dual, _attainable(tol, dual, sizes))
    # The other support vectors give the slacks and the objective.
    inexact = (tol < ROUGH_TOL) | (error * sizes > tol / 4)
    rows = (inexact & ~near & (dual.beta != 0)).nonzero()[0]
    if len(rows):
        refresh(rows)


def _attainable(tol: float, dual: Dual, magnitudes: Array) -> float:
    return max(tol, min(dual.rounding(magnitudes) / 4, _WORST_ROUNDING))


def _roughly(gram: Gram, dual: Dual, tol: float, enough: float, budget: Budget) -> bool:
    from kktlab.svm.solver.rows import rows_of
    from kktlab.svm.solver.smo import smo

    return smo(rows_of(gram, dual.free), dual, tol, enough, budget)


def _precisely(gram: Gram, dual: Dual, tol: float, enough: float, budget: Budget) -> bool:
    """Solve a working set in float64, by the quickest method that works."""
    K, before = gram.whole(), dual.violation()
    if len(K) <= _CHEAP_TO_FACTORISE or not _refine(K, dual, tol, budget):
        _exactly(K, dual, tol / 2, budget)
    return dual.violation() <= max(tol, before / 2)


def _exactly(K: Array, dual: Dual, tol: float, budget: Budget) -> None:
    if not (
        guess_and_solve(K, dual, dual.free.nonzero()[0], tol, budget)
        or active_set(K, dual, tol, budget)
    ):
        _refine(K, dual, tol, budget)  # K is indefinite, but SMO still climbs to a KKT point


def _refine(K: Array, dual: Dual, tol: float, budget: Budget) -> bool:
    """Get float64 precision from SMO, by correcting its gradient after every few digits."""
    from kktlab.svm.solver.rows import every_row
    from kktlab.svm.solver.smo import smo

    if not 1e-14 < np.abs(K.diagonal()).max() < 1e14:
        return False
    rows = every_row(K)
    for _ in range(_FINISHES):
        beta, g, goal = dual.beta.copy(), dual.g.copy(), max(0.9 * tol, dual.violation() / 1000)
        finished = smo(rows, dual, goal, goal, budget)
        dual.g[:] = g - K @ (dual.beta - beta)
        if not finished or dual.violation() <= tol:
            break
    return dual.violation() <= tol

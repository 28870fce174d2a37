"""Solve one two-class problem: get near the answer by a fast method, then finish in float64.

    few points              a guess, or some steps of SMO in NumPy (plain_smo.py)
    linear and sparse       coordinate ascent on the dual (coordinate.py)
    linear, large or hard   an interior-point method on the primal (interior.py)
    anything else           SMO in float32 (smo.py) on working sets (decomposition.py)

Newton's method (newton.py) then makes the answer exact, and the verdict on convergence rests on
a gradient computed afresh (finish.py). The modules that need Numba are imported where they are
used, so that small fits never load it.
"""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from kktlab.errors import LimitError
from kktlab.svm.arrays import Array, Points
from kktlab.svm.gram import Gram, LinearGram
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.finish import ROUGH_TOL, WORST_ROUNDING, finish, finish_whole, solve_exactly
from kktlab.svm.solver.interior import solve_primal
from kktlab.svm.solver.newton import guess_and_solve
from kktlab.svm.solver.plain_smo import plain_smo

FEW_POINTS = 300
_WORTH_A_GUESS = 150
_FEW_FEATURES = 600
_MOST_FOR_PRIMAL = 5000
_WORTH_A_TRY = 2500  # points, for SMO on a linear problem
_NEAR_ENOUGH = 0.2  # a violation that Newton's method mends quickly


@dataclass(frozen=True)
class Settings:
    tol: float = 1e-8
    max_iter: int = -1
    cache_size: float = 200  # megabytes for a working set's Gram matrix
    solver: str = "auto"
    few_points: int = FEW_POINTS  # so few are solved without compiled code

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
    tol, dual = settings.tol, Dual.at_zero(y, C)
    budget = Budget(settings.max_iter) if settings.max_iter >= 0 else Budget()
    if len(y) <= settings.few_points and settings.solver != "primal":
        _solve_small(gram, y, dual, tol, budget)
    else:
        approach = _approach_linear if isinstance(gram, LinearGram) else _approach_dual
        approach(gram, y, dual, settings, budget)
        finish(gram, y, dual, tol, settings.largest_working_set, budget)

    least, greatest = dual.interval()
    violation, rounding = max(least - greatest, 0), dual.rounding(gram.magnitudes)
    tolerance = tol + min(rounding, WORST_ROUNDING)
    converged = max(violation, rounding / 16) <= tolerance and dual.is_balanced()
    b = (least + greatest) / 2
    return Solution(dual.beta, b, dual.g, violation, tolerance, converged, budget.spent)


def fits_float32(gram: Gram) -> bool:
    """Can SMO work on this matrix with no overflow or underflow?"""
    return bool(1e-7 < gram.magnitudes.max() < 1e7)


def _solve_small(gram: Gram, y: Array, dual: Dual, tol: float, budget: Budget) -> None:
    K = gram.whole()
    # A bold guess seldom comes off with many points, or with a linear kernel's low rank.
    bold = len(y) <= _WORTH_A_GUESS and not isinstance(gram, LinearGram)
    if not (bold and guess_and_solve(K, dual, _borderline(K, y), tol, budget)):
        plain_smo(K, dual, 0.1, 2 * len(K), budget)
        solve_exactly(K, dual, tol, budget)
    finish_whole(K, gram.magnitudes, y, dual, tol, budget)


def _borderline(K: Array, y: Array) -> Array:
    """Guess the support vectors: the third of the points that lean most to the other class."""
    share = 1 / (len(y) + y * y.sum())  # so that each class adds up to ½
    f = K.dot(y * share)
    return np.asarray((y * (f - f.dot(share))).argsort()[: len(y) // 3 + 2])


def _approach_linear(gram: Gram, y: Array, dual: Dual, settings: Settings, budget: Budget) -> None:
    X: Points = gram.points
    (n, d), dense = X.shape, isinstance(X, np.ndarray)
    if settings.solver == "primal" and d > _MOST_FOR_PRIMAL:
        raise LimitError(f"The primal takes at most {_MOST_FOR_PRIMAL} features. Solve the dual.")
    if settings.solver == "dual" or (settings.solver == "auto" and d > min(_FEW_FEATURES, n // 2)):
        _approach_dual(gram, y, dual, settings, budget)
        return
    if settings.solver == "auto" and not (dense and n > _WORTH_A_TRY):
        # The dual methods win on easy problems. Give them about the time that the primal takes.
        trial = Budget(min(budget.left, n * (3 if dense else 150)))
        _approach_dual(gram, y, dual, settings, trial)
        budget.spent += trial.spent
        if dual.violation() <= _NEAR_ENOUGH or not budget.left:
            return
    solve_primal(X if dense else X.toarray(), y, dual, budget)


def _approach_dual(gram: Gram, y: Array, dual: Dual, settings: Settings, budget: Budget) -> None:
    tol = 0.8 * max(settings.tol, ROUGH_TOL)  # leave room for rounding
    if isinstance(gram, LinearGram) and not isinstance(gram.points, np.ndarray):
        from kktlab.svm.solver.coordinate import coordinate_ascent

        coordinate_ascent(gram, y, dual, tol, budget)
    elif fits_float32(gram):
        from kktlab.svm.solver.decomposition import Decomposition

        largest, rounds = settings.largest_working_set, 300 + len(y) // 10
        rough = Decomposition(_roughly, budget, largest, rounds, newcomers=1024, reduction=0.2)
        rough.solve(gram.rough(), dual, tol)


def _roughly(gram: Gram, dual: Dual, tol: float, enough: float, budget: Budget) -> bool:
    from kktlab.svm.solver.rows import rows_of
    from kktlab.svm.solver.smo import smo

    return smo(rows_of(gram, dual.free), dual, tol, enough, budget)

"""Solve one two-class problem for several values of C, as a search needs."""

from collections.abc import Iterator, Sequence

import numpy as np

from kktlab.svm.arrays import Array
from kktlab.svm.gram import Gram, LinearGram
from kktlab.svm.solver.binary import FEW_POINTS, Settings, fits_float32
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.finish import ROUGH_TOL, finish
from kktlab.svm.solver.hard_margin import InseparableError, solve_any

_LARGEST_WHOLE = 2500


def solve_path(
    gram: Gram, y: Array, weights: Array, Cs: Sequence[float]
) -> Iterator[tuple[Array, float, bool]]:
    """Yield β, b and whether they converged, for each C in increasing order, to a loose tolerance.

    A modest problem keeps its rows of K, and its β, from one C to the next.
    """
    quick = len(Cs) > 1 and fits_float32(gram)
    quick &= len(y) <= (FEW_POINTS if isinstance(gram, LinearGram) else _LARGEST_WHOLE)
    if quick:
        from kktlab.svm.solver.rows import rows_of
        from kktlab.svm.solver.smo import smo

        dual, budget = Dual.at_zero(y, weights), Budget()
        rows, low, high = rows_of(gram.rough(), dual.free), dual.low, dual.high
        float32_error = np.finfo(np.float32).eps * gram.magnitudes.max() ** 2 * weights.max()
    for C in Cs:
        if quick := quick and np.inf > C:
            dual.low, dual.high = C * low, C * high
            quick = smo(rows, dual, ROUGH_TOL, ROUGH_TOL, budget)
        if quick and C * float32_error > ROUGH_TOL:
            finish(gram, y, dual, ROUGH_TOL, _LARGEST_WHOLE, budget)
            quick = dual.violation() <= ROUGH_TOL
        if quick:
            yield dual.beta.copy(), sum(dual.interval()) / 2, True
            continue
        try:
            found = solve_any(gram, y, C * weights, Settings(ROUGH_TOL), np.arange(len(y)))
        except InseparableError:  # one setting with no solution must not end a search
            yield np.zeros(len(y)), 0.0, False
        else:
            yield found.beta, found.b, found.converged

"""Sequential minimal optimisation: move the best pair of multipliers, again and again.

The pair is chosen by the second-order rule of Fan, Chen and Lin (2005). Both passes over the
points are in float32 and have no branches, so that the compiler can vectorise them.
"""

from numpy import float32, int32

from kktlab.svm.arrays import Array
from kktlab.svm.solver.compiled import compiled
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.rows import Rows, fill

_INDEX = 2**13 - 1  # the bits of a key that hold an index, so there are at most 8192 points
_BARRED = float32(1e30)
_DRIFT = 4.0  # in violations


def smo(K: Rows, dual: Dual, tol: float, enough: float, budget: Budget) -> bool:
    """Lower the violation to `tol`, or just to `enough` if that is already slow work.

    Give up, and return False, after about the time that Newton's method would have taken.
    """
    n = len(dual.beta)
    limit = min(n * (50 + min(n, 1000) // 8), budget.left)
    steps = _steps(K, dual.beta, dual.g, dual.low, dual.high, float(tol), float(enough), limit)
    budget.spent += steps
    return steps < limit


@compiled
def _steps(
    K: Rows, beta: Array, g64: Array, low: Array, high: Array, tol: float, enough: float, limit: int
) -> int:
    n, diagonal = len(beta), K.diagonal
    cannot_rise, cannot_fall = (beta >= high) * _BARRED, (beta <= low) * _BARRED
    # Only differences matter and float32 is finest near zero, so g is measured from a b that
    # follows the highest demand. It does not follow an outlier's, which would cost others' digits.
    b = (g64 - cannot_rise).max()
    b = b if abs(b) > _DRIFT * (b - (g64 + cannot_fall).min()) else 0.0
    g = (g64 - b).astype(float32)
    Ki = Kj = diagonal
    step = shift = float32(0)
    for steps in range(limit + 1):
        # Apply the last step, and find the point i that asks for the highest b.
        best = int32(-(2**31))
        for k in range(n):
            g[k] -= step * (Ki[k] - Kj[k]) + shift
            best = max(best, _key(g[k] - cannot_rise[k], k))
        b += shift
        i = int(best & _INDEX)
        if K.place[i] < 0:
            fill(K, i)
        Ki, Kii, gi = K.store[K.place[i]], diagonal[i], g[i] - cannot_rise[i]

        # Find the partner j that gains most.
        best = widest = int32(0)
        for k in range(n):
            gap = max(gi - g[k] - cannot_fall[k], float32(0))
            best = max(best, _key(gap * gap / _curvature(Kii, diagonal[k], Ki[k]), k))
            widest = max(widest, float32(gap).view(int32))
        j, violation = int(best & _INDEX), int32(widest).view(float32)
        if violation <= (tol if 2 * steps < n else enough) or best <= _INDEX or steps == limit:
            break
        if K.place[j] < 0:
            fill(K, j)
        Kj = K.store[K.place[j]]

        # Raise βᵢ and lower βⱼ alike, to the top of the parabola or the edge of the box.
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        move = min((gi - g[j]) / _curvature(Kii, diagonal[j], Ki[j]), room_i, room_j)
        beta[i] = high[i] if move == room_i else min(beta[i] + move, high[i])
        beta[j] = low[j] if move == room_j else max(beta[j] - move, low[j])
        for k in (i, j):
            cannot_rise[k] = _BARRED if beta[k] >= high[k] else 0
            cannot_fall[k] = _BARRED if beta[k] <= low[k] else 0
        step, shift = float32(move), gi if abs(gi) > _DRIFT * violation else float32(0)
    for k in range(n):
        g64[k] = g[k] + b
    return steps


@compiled
def _curvature(Kii: float32, Kjj: float32, Kij: float32) -> float32:
    """Return ‖φ(xᵢ) − φ(xⱼ)‖², or the rounding error in it if that is larger."""
    rounding = float32(1e-7) * abs(Kii + Kjj) + float32(1e-30)
    return max(Kii + Kjj - float32(2) * Kij, rounding)


@compiled
def _key(value: float32, index: int) -> int32:
    """Return an integer that sorts as `value` does, with the index in place of its last bits.

    The greatest key then gives an argmax, and a maximum of integers vectorises.
    """
    bits = float32(value).view(int32)
    ordered = int32(bits ^ int32(int32(bits >> 31) & int32(0x7FFFFFFF)))
    return int32(int32(ordered & int32(~_INDEX)) | int32(index))

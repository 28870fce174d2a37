"""The simplex method, for many small linear programs. It only suggests; its answers are checked.

`explore` is plain NumPy. Once a problem has proved hard, Numba compiles that same function.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import numpy as np

from kktlab.deadline import Deadline, OutOfTime
from kktlab.solve.numeric.tape import Array

_TOLERANCE = 1e-10
_SMALLEST_PIVOT = 1e-8
_SECONDS_BEFORE_COMPILING = 0.25


def explore(
    columns: Array, low: Array, high: Array, goals: Array, weights: Array, point: Array
) -> int:
    """Find the least and the greatest value of each goal row, subject to low ≤ rows · t ≤ high.

    The first rows are the coordinates t. At a vertex every row is a combination of the rows that
    are tight there, and that is the proof of a bound: it goes in `weights`, two for each goal.
    `point` gets the first vertex. If no t will do, return the row that `weights[0]` refutes.
    """
    n, m = columns.shape
    tableau, tight = columns.copy(), np.arange(n)
    inwards, values = np.ones(n), np.zeros(m)  # how each tight row may move; every row's value
    for j in range(n):
        inwards[j] = 1.0 if tableau[j, goals[0]] >= 0 else -1.0
        start = low[j] if inwards[j] > 0 else high[j]
        for i in range(m):
            values[i] += start * tableau[j, i]
    least, greatest, pivot = np.ones(m), -np.ones(m), np.zeros(m)
    for task in range(2 * len(goals)):
        goal, sense = goals[task % len(goals)], 1.0 if task < len(goals) else -1.0
        spare = least[goal] - low[goal] if sense > 0 else high[goal] - greatest[goal]
        if task == len(goals) or (task and spare < 0.02 * (high[goal] - low[goal])):
            continue  # a vertex already visited shows that there is little to gain
        for _ in range(6 * n + 20):
            row, column, best, target = -1, -1, _TOLERANCE, 0.0
            for i in range(m if task == 0 else 0):
                if max(low[i] - values[i], values[i] - high[i]) > best:
                    row, best = i, max(low[i] - values[i], values[i] - high[i])
            if row >= 0:  # dual simplex: tighten the row that is most broken
                side = 1.0 if values[row] < low[row] else -1.0
                best = np.inf
                for j in range(n):
                    rate = side * inwards[j] * tableau[j, row]
                    if rate > _SMALLEST_PIVOT and abs(tableau[j, goal]) + 1e-9 < best * rate:
                        column, best = j, (abs(tableau[j, goal]) + 1e-9) / rate
                if column < 0:
                    for j in range(n):
                        weights[0, tight[j]] = tableau[j, row]
                    return row
            else:  # primal simplex: loosen the row that gains most
                for j in range(n):
                    gain = -sense * inwards[j] * tableau[j, goal] * (high[tight[j]] - low[tight[j]])
                    if gain > best:
                        column, best = j, gain
                if column < 0:
                    break
                best, side = np.inf, 0.0
                for i in range(m):
                    rate = inwards[column] * tableau[column, i]
                    if abs(rate) > _SMALLEST_PIVOT:
                        room = max(high[i] - values[i] if rate > 0 else values[i] - low[i], 0.0)
                        if room + _TOLERANCE < best * abs(rate):
                            row, best, side = i, (room + _TOLERANCE) / abs(rate), -np.sign(rate)
            target = (low[row] if side > 0 else high[row]) - values[row]
            scale = 1 / tableau[column, row]
            for i in range(m):
                pivot[i] = tableau[column, i] * scale
                values[i] += target * pivot[i]
            for j in range(n):
                factor = tableau[j, row] - (j == column)
                if factor != 0:
                    for i in range(m):
                        tableau[j, i] -= factor * pivot[i]
                    tableau[j, row] = j == column
            tight[column], inwards[column] = row, side
        for i in range(m):
            least[i], greatest[i] = min(least[i], values[i]), max(greatest[i], values[i])
        for j in range(n):
            weights[task, tight[j]] = tableau[j, goal]
            if task == 0:
                point[j] = values[j]
    return -1


@cache
def _compiled() -> "Future[Callable[..., int]]":
    """Compile in a thread, so that the time limit holds. The machine code is kept on disk."""

    def compile_it() -> Callable[..., int]:
        import numba

        signature = "i8(f8[:, ::1], f8[::1], f8[::1], i8[::1], f8[:, ::1], f8[::1])"
        return numba.njit(signature, cache=True, error_model="numpy")(explore)  # type: ignore[no-any-return]

    return ThreadPoolExecutor(1).submit(compile_it)


class Simplex:
    """Runs `explore`, compiled as soon as that is worth the wait."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def function(self, size: int, deadline: Deadline) -> Callable[..., int]:
        """Return the function for a batch whose tableaux have this many entries in all."""
        self._seconds += 1e-5 * size
        if self._seconds < _SECONDS_BEFORE_COMPILING and not _compiled.cache_info().currsize:
            return explore
        try:
            return _compiled().result(min(deadline.remaining, 1e6))
        except TimeoutError:
            raise OutOfTime from None

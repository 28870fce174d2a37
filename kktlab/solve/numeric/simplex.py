"""The simplex method, for many small linear programs. It only suggests; its answers are checked.

`explore` is plain NumPy. Once a problem has proved hard, Numba compiles that same function.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeAlias, cast

import numpy as np

from kktlab.deadline import Deadline, OutOfTime
from kktlab.solve.numeric.tape import Array

Explore: TypeAlias = Callable[..., int]

_MOST_WORK = 10**9  # on one box, in entries updated: under a second, so that the time limit holds
_TOLERANCE = 1e-10
_SMALLEST_PIVOT = 1e-8
_SECONDS_BEFORE_COMPILING = 0.5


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
    inwards, values = np.ones(n), np.zeros(m)  # the way each tight row may move; each row's value
    for j in range(n):
        inwards[j] = 1.0 if tableau[j, goals[0]] >= 0 else -1.0
        for i in range(m):
            values[i] += (low[j] if inwards[j] > 0 else high[j]) * tableau[j, i]
    least, greatest, pivots = np.ones(m), -np.ones(m), _MOST_WORK // (n * m)
    for task in range(2 * len(goals)):
        goal, sense = goals[task % len(goals)], 1.0 if task < len(goals) else -1.0
        spare = least[goal] - low[goal] if sense > 0 else high[goal] - greatest[goal]
        if task == len(goals) or (task and spare < 0.02 * (high[goal] - low[goal])):
            continue  # a vertex already visited shows that there is little to gain
        for _ in range(min(6 * n + 20, pivots)):
            row = _most_broken(values, low, high) if task == 0 else -1
            if row >= 0:  # the dual simplex method makes that row tight
                side = 1.0 if values[row] < low[row] else -1.0
                column = _cheapest_repair(tableau, inwards, row, side, goal)
                if column < 0:
                    _record(tableau, tight, row, weights[0])
                    return row
            else:  # the primal one loosens a row, until another stops it
                column = _best_gain(tableau, inwards, tight, low, high, goal, sense)
                if column < 0:
                    break
                row = _first_in_the_way(tableau[column], inwards[column], values, low, high)
                side = -1.0 if inwards[column] * tableau[column, row] > 0 else 1.0
            _pivot(tableau, values, column, row, low[row] if side > 0 else high[row])
            tight[column], inwards[column], pivots = row, side, pivots - 1
        _record(tableau, tight, goal, weights[task])
        for i in range(m):
            least[i], greatest[i] = min(least[i], values[i]), max(greatest[i], values[i])
        for j in range(n if task == 0 else 0):
            point[j] = values[j]
    return -1


def _most_broken(values: Array, low: Array, high: Array) -> int:
    row, worst = -1, _TOLERANCE
    for i in range(len(values)):
        excess = max(low[i] - values[i], values[i] - high[i])
        if excess > worst:
            row, worst = i, excess
    return row


def _cheapest_repair(tableau: Array, inwards: Array, row: int, side: float, goal: int) -> int:
    column, best = -1, np.inf
    for j in range(len(inwards)):
        rate, cost = side * inwards[j] * tableau[j, row], abs(tableau[j, goal]) + 1e-9
        if rate > _SMALLEST_PIVOT and cost < best * rate:
            column, best = j, cost / rate
    return column


def _best_gain(
    tableau: Array, inwards: Array, tight: Array, low: Array, high: Array, goal: int, sense: float
) -> int:
    column, best = -1, _TOLERANCE
    for j in range(len(inwards)):
        gain = -sense * inwards[j] * tableau[j, goal] * (high[tight[j]] - low[tight[j]])
        if gain > best and high[tight[j]] > low[tight[j]]:
            column, best = j, gain
    return column


def _first_in_the_way(rates: Array, way: float, values: Array, low: Array, high: Array) -> int:
    row, best = -1, np.inf
    for i in range(len(values)):
        if abs(rates[i]) > _SMALLEST_PIVOT:
            room = max(high[i] - values[i] if way * rates[i] > 0 else values[i] - low[i], 0.0)
            if room + _TOLERANCE < best * abs(rates[i]):
                row, best = i, (room + _TOLERANCE) / abs(rates[i])
    return row


def _pivot(tableau: Array, values: Array, column: int, row: int, target: float) -> None:
    """Let `row` take the place of a tight row, and move it to `target`."""
    rates, scale, step = tableau[column], 1 / tableau[column, row], target - values[row]
    for i in range(len(values)):
        rates[i] *= scale
        values[i] += step * rates[i]
    rates[row] = 1.0
    for j in range(len(tableau)):
        other, factor = tableau[j], tableau[j, row]
        if j != column and factor != 0:
            for i in range(len(values)):
                other[i] -= factor * rates[i]


def _record(tableau: Array, tight: Array, row: int, weights: Array) -> None:
    for j in range(len(tight)):
        weights[tight[j]] = tableau[j, row]


@cache
def _compiled() -> Future[Explore]:
    """Compile in a thread, so that the time limit holds. The machine code is kept on disk."""

    def compile_it() -> Explore:
        import numba
        from numba.extending import register_jitable

        for step in (
            _most_broken,
            _cheapest_repair,
            _best_gain,
            _first_in_the_way,
            _pivot,
            _record,
        ):
            register_jitable(error_model="numpy")(step)
        signature = "i8(f8[:, ::1], f8[::1], f8[::1], i8[::1], f8[:, ::1], f8[::1])"
        return cast(Explore, numba.njit(signature, cache=True, error_model="numpy")(explore))

    return ThreadPoolExecutor(1).submit(compile_it)


class Simplex:
    """Runs `explore`, compiled as soon as that is worth the wait."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def function(self, count: int, m: int, n: int, deadline: Deadline) -> Explore:
        """Return the function for a batch of programs with m rows and n columns."""
        self._seconds += 1.5e-7 * count * m * n**3  # roughly, if not compiled
        is_ready = _compiled.cache_info().currsize and _compiled().done()
        if self._seconds < _SECONDS_BEFORE_COMPILING and not is_ready:
            return explore
        try:
            return _compiled().result(min(deadline.remaining, 1e6))
        except TimeoutError:
            raise OutOfTime from None

"""One local descent: SciPy's SLSQP finds the active constraints, and Newton's method polishes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize, nnls

from kktlab.deadline import Deadline
from kktlab.solve.numeric.smooth import Smooth
from kktlab.solve.numeric.tape import Array

# Distances are measured against the size of the coordinates.
NEAR = 1e-6  # SLSQP leaves an active constraint within this distance
TOUCHING = 1e-10  # and Newton's method within this
_FAR = 1e15  # a descent that gets here is taken to be going to infinity
_UNDEFINED = 1e30  # a height that makes the line search step back


@dataclass(frozen=True)
class Landing:
    """Where a descent ended: a point that is feasible to rounding, with a price for each h."""

    smooth: Smooth
    x: Array
    height: float
    active: Array
    prices: Array
    is_stationary: bool


def descend(smooth: Smooth, x: Array, deadline: Deadline) -> Landing | None:
    """Return the end of a descent from x, or None if it reached no feasible point."""
    low, high, _ = smooth.bounds
    if (low > high).any():
        return None
    scale = np.where((high > low) & (high - low < 1), high - low, np.maximum(np.abs(x), 1))
    fallback = None
    for _ in range(3):
        x = _slsqp(smooth, np.clip(x, low, high), scale, deadline)
        if not np.isfinite(smooth.values(x)).all():
            break
        if landing := polish(smooth, x, deadline):
            return landing
        values, _, distances = measured(smooth, x)
        if np.where(smooth.is_equality, np.abs(distances), distances).max(initial=0) < NEAR:
            active = smooth.is_equality | (distances > -NEAR)
            fallback = Landing(smooth, x, values[0], active, np.zeros(len(active)), False)
        scale = np.maximum(np.abs(x), scale / 100)
    return fallback


def _slsqp(smooth: Smooth, start: Array, scale: Array, deadline: Deadline) -> Array:
    """Descend in units that make every gradient of size 1 at the start."""
    low, high, is_bound = smooth.bounds
    norms = np.linalg.norm(smooth.linearised(start)[1] * scale, axis=1)
    norms = np.where((norms > 1e-200) & np.isfinite(norms), norms, 1)
    # An open edge is never to be reached.
    inset = 1e-12 * scale * smooth.is_open.any()
    last: dict[str, tuple[bytes, Array]] = {}

    def at(t: Array, order: str) -> Array:
        if order not in last or last[order][0] != t.tobytes():
            deadline.check()
            if order == "values":
                found = smooth.values(t * scale) / norms
                found = np.where(np.isfinite(found), found, _UNDEFINED)
            else:
                found = np.nan_to_num(smooth.linearised(t * scale)[1] * scale / norms[:, None])
            last[order] = t.tobytes(), found
        return last[order][1]

    def constraints(kind: str, rows: Array) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda t: -at(t, "values")[1:][rows],
            "jac": lambda t: -at(t, "slopes")[1:][rows],
        }

    def stop_if_far(t: Array) -> None:
        if _is_far(t * scale):
            raise StopIteration

    kinds = {"eq": _independent(smooth, start), "ineq": ~smooth.is_equality & ~is_bound}
    result = minimize(
        lambda t: at(t, "values")[0],
        start / scale,
        jac=lambda t: at(t, "slopes")[0].copy(),
        method="SLSQP",
        bounds=np.c_[np.minimum(low + inset, high), np.maximum(high - inset, low)] / scale[:, None],
        constraints=[constraints(kind, rows) for kind, rows in kinds.items() if rows.any()],
        callback=stop_if_far,
        options={"maxiter": 100 + 10 * len(start), "ftol": 1e-13},
    )
    return np.clip(result.x * scale, low, high)  # type: ignore[no-any-return]


def _is_far(x: Array) -> bool:
    return not np.abs(x).max() < _FAR


def _independent(smooth: Smooth, x: Array) -> Array:
    """Leave out equalities that follow from others, which SLSQP cannot abide."""
    rows = np.zeros_like(smooth.is_equality)
    if smooth.is_equality.any():
        nearby = x + 1e-3 * np.cos(np.arange(len(x))) * np.maximum(np.abs(x), 1e-3)
        jacobian = np.nan_to_num(smooth.linearised(nearby)[1][1:])
        rows[independent_rows(jacobian, np.flatnonzero(smooth.is_equality))] = True
    return rows


def independent_rows(matrix: Array, order: Array) -> list[int]:
    """Return the rows, taken in this order, that do not depend on those before."""
    basis, chosen = np.zeros((0, matrix.shape[1])), []
    matrix = matrix / _sizes(matrix[order].T)
    for k in order:
        row = matrix[k] - basis.T @ (basis @ matrix[k])
        row -= basis.T @ (basis @ row)
        if np.linalg.norm(row) > 1e-9 * np.linalg.norm(matrix[k]):
            basis = np.vstack([basis, row / np.linalg.norm(row)])
            chosen.append(int(k))
    return chosen


def units(x: Array) -> Array:
    """Return the size against which a change in each coordinate is measured."""
    return np.maximum(np.abs(x), 1e-3 * min(1.0, max(np.abs(x).max(initial=0), 1e-3)))


def measured(smooth: Smooth, x: Array) -> tuple[Array, Array, Array]:
    """Return the values, the gradients, and how far x lies beyond each constraint's edge."""
    values, jacobian = smooth.linearised(x)
    reach = np.abs(jacobian[1:]) @ units(x)
    return values, jacobian, np.where(values[1:] == 0, 0, values[1:] / reach)


def _sizes(matrix: Array) -> Array:
    """Return the largest entry of each row, or 1 for a row of zeros."""
    largest = np.abs(matrix).max(axis=1, initial=0)
    return np.where(largest > 0, largest, 1)


def polish(smooth: Smooth, x: Array, deadline: Deadline) -> Landing | None:
    """Return the KKT point next to x, to rounding, if Newton's method converges to one."""
    _, jacobian, distances = measured(smooth, x)
    if not np.isfinite(jacobian).all():
        return None
    working, prices = _guess_prices(smooth, jacobian * units(x), distances > -NEAR)
    for _ in range(6):
        deadline.check()
        if not (solved := _newton(smooth, x, working, prices)):
            return None
        point, prices = solved
        values, jacobian, distances = measured(smooth, point)
        beyond = np.where(smooth.is_equality, np.abs(distances), distances)
        forces = prices * (np.abs(jacobian[1:]) @ units(point))
        pulls = np.where(smooth.is_equality, 0, forces)
        if not beyond.max(initial=0) <= TOUCHING:
            if working[beyond.argmax()]:
                return None
            working[beyond.argmax()] = True
        elif pulls.min(initial=0) < -TOUCHING * np.abs(forces).max(initial=0):
            working[pulls.argmin()] = False
        else:
            active = smooth.is_equality | (distances > -TOUCHING)
            if (active & smooth.is_open).any() or not np.isfinite(values).all() or _is_far(point):
                return None
            prices = np.where(pulls < 0, 0, prices)
            return Landing(smooth, point, values[0], active, prices, True)
    return None


def _guess_prices(smooth: Smooth, jacobian: Array, near: Array) -> tuple[Array, Array]:
    """Return the constraints that hold the point in place, and the prices that best cancel ∇F."""
    equalities = np.flatnonzero(smooth.is_equality)
    rows = np.r_[np.flatnonzero(near | smooth.is_equality), equalities]
    prices = np.zeros(len(near))
    if len(rows):
        sizes = _sizes(jacobian[1:][rows])
        sizes[len(rows) - len(equalities) :] *= -1
        normals = jacobian[1:][rows] / sizes[:, None]
        np.add.at(prices, rows, nnls(normals.T, -jacobian[0], maxiter=50 * len(rows))[0] / sizes)
    return smooth.is_equality | (prices > 0), prices


def _newton(smooth: Smooth, x: Array, working: Array, prices: Array) -> tuple[Array, Array] | None:
    """Solve ∇L = 0 with the working constraints as equations. The steps must die away."""
    n, start, rows, prices = len(x), x, np.flatnonzero(working), np.where(working, prices, 0)
    for _ in range(80):
        matrix = smooth.kkt_matrix(x, rows, prices[rows])
        residual = smooth.kkt_residual(x, rows, prices[rows])
        if not (np.isfinite(matrix).all() and np.isfinite(residual).all()):
            return None
        step = -inverse(matrix) @ residual
        x = x + step[:n]
        prices[rows] += step[n:]
        if not np.abs(x - start).max() <= 0.3 * max(np.abs(start).max(), 0.1):
            return None
        if (np.abs(step[:n]) <= 1e-9 * units(x)).all():
            # The matrix may be singular, so a short step alone does not mean that ∇L = 0.
            left = np.abs(residual + matrix @ step)[:n]
            parts = np.abs(matrix[:n]) @ np.r_[units(x), np.abs(prices[rows])]
            limit = 1e-8 * parts + 1e-14 * (parts * units(x)).max() / units(x)
            return (x, prices) if (left <= limit).all() else None
    return None


def inverse(matrix: Array) -> Array:
    """Return the inverse, or a pseudo-inverse, whatever the units of the rows and columns."""
    rows, columns = np.ones((len(matrix), 1)), np.ones(len(matrix))
    for _ in range(5):
        balanced = matrix * rows * columns
        rows /= np.sqrt(_sizes(balanced))[:, None]
        columns /= np.sqrt(_sizes(balanced.T))
    balanced = np.nan_to_num(matrix * rows * columns)
    return np.asarray(np.linalg.pinv(balanced, rtol=1e-13) * rows.T * columns[:, None])

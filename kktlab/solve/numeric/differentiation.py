"""Automatic differentiation of a tape, given its nodes' values z as floats or as Arb's balls."""

import numpy as np
from flint import arb_mat

from kktlab.model.expr import Expr
from kktlab.solve.numeric.tape import Array, Curves, Products, Sums, Tape, derivatives, evaluated

_STEEPEST = 1e30  # among floats, this stands for the infinite slope of √u at 0


def gradients(tape: Tape, z: Array) -> Array:
    """Return a row for each node: its derivatives in the variables (forward mode)."""
    rows = np.eye(tape.size, tape.n, dtype=z.dtype)
    for layer in tape.layers:
        match layer:
            case Sums(nodes, operands):
                rows[nodes] = (layer.weights(z)[:, None] @ rows[operands])[:, 0]
            case Products(nodes, left, right):
                rows[nodes] = z[left, None] * rows[right] + z[right, None] * rows[left]
            case Curves(nodes, operands, formula):
                rows[nodes] = _derivative(formula, 1, z[operands])[..., None] * rows[operands]
    return rows


def adjoints(tape: Tape, z: Array, outputs: Array, prices: Array) -> Array:
    """Return the derivative of Σ price · output in each node (reverse mode)."""
    found = np.zeros(tape.size, z.dtype)
    np.add.at(found, outputs, prices)
    for layer in reversed(tape.layers):
        weights = found[layer.nodes]
        match layer:
            case Sums(_, operands):
                np.add.at(found, operands, weights[:, None] * layer.weights(z))
            case Products(_, left, right):
                np.add.at(found, left, weights * z[right])
                np.add.at(found, right, weights * z[left])
            case Curves(_, operands, formula):
                np.add.at(found, operands, weights * _derivative(formula, 1, z[operands]))
    return found


def hessian(tape: Tape, z: Array, slopes: Array, weights: Array) -> Array:
    """Return the Hessian, given the nodes' `gradients` and the function's `adjoints`."""
    total = np.zeros((tape.n, tape.n), z.dtype)
    for layer in tape.layers:
        match layer:
            case Products(nodes, left, right):
                half = _outer_sum(slopes[left], weights[nodes], slopes[right])
                total += half + half.T
            case Curves(nodes, operands, formula):
                bends = weights[nodes] * _derivative(formula, 2, z[operands])
                total += _outer_sum(slopes[operands], bends, slopes[operands])
    return total


def _outer_sum(left: Array, weights: Array, right: Array) -> Array:
    if left.dtype != object:
        return np.asarray((left.T * weights) @ right)
    return np.array((arb_mat((left.T * weights).tolist()) * arb_mat(right.tolist())).tolist())


def _derivative(formula: Expr, order: int, u: Array) -> Array:
    found = evaluated(derivatives(formula)[order], u)
    return found if u.dtype == object else np.minimum(np.maximum(found, -_STEEPEST), _STEEPEST)

"""A piece of a problem that has no kinks, with its derivatives in floating point."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kktlab.model.expr import Call, Expr
from kktlab.model.functions import FUNCTIONS
from kktlab.solve.numeric.tape import Array, Curves, Products, Sums, Tape, derivatives, on_floats
from kktlab.solve.program import Program

_STEEPEST = 1e30  # stands for the infinite slope of √u at 0


def kinks(program: Program) -> list[Call]:
    """Return each abs, min and max of the variables, inner ones first."""
    nodes = (node for expr in program.statement.expressions() for node in expr.walk())
    kinked = (u for u in nodes if isinstance(u, Call) and u.symbols and FUNCTIONS[u.name].kink)
    return list(dict.fromkeys(kinked))


def switch(kink: Call) -> tuple[Expr, Expr, Expr]:
    """Return u, what the kink equals where u ≥ 0, and what it equals where u ≤ 0."""
    describe = FUNCTIONS[kink.name].kink
    assert describe
    return describe(*kink.operands)


class Smooth:
    """min F subject to h = 0 or h ≤ 0, on one given side of each kink.

    `functions` are F and then each h: the program's constraints, the kinks' sides, and the edges
    of the feasible set that have no multiplier, which are strict inequalities and the domain.
    """

    def __init__(self, program: Program, sides: Sequence[tuple[Call, bool]] = ()) -> None:
        self.program, self.sides = program, tuple(sides)
        branches: dict[Expr, Expr] = {}
        walls = []
        for kink, is_above in sides:
            u, above, below = (part.replace(branches) for part in switch(kink))
            branches[kink] = above if is_above else below
            walls.append(-u if is_above else u)
        priced = {c.relation for c in program.constraints}
        edges = [r for r in program.conditions if r not in priced and r.op != "!=" and r.symbols]
        exprs = [program.objective, *(c.h for c in program.constraints), *walls]
        exprs += [r.standard for r in edges]
        self.functions = [e.replace(branches) for e in exprs] if branches else exprs
        self.tape = Tape(program.variables, self.functions)
        self.is_equality = np.zeros(len(exprs) - 1, dtype=bool)
        self.is_equality[list(program.equalities)] = True
        self.is_open = np.array(
            [False] * (len(exprs) - 1 - len(edges)) + [r.is_strict for r in edges], dtype=bool
        )

    @cached_property
    def is_linear(self) -> Array:
        """Say of each h whether it is linear."""
        linear = np.arange(self.tape.size) <= self.tape.one
        for layer in self.tape.layers:
            if isinstance(layer, Sums):
                linear[layer.nodes] = linear[layer.operands].all(axis=1)
        return linear[self.tape.outputs[1:]]

    @cached_property
    def bounds(self) -> tuple[Array, Array, Array]:
        """The lower and upper bounds on the variables, and which h say no more than these."""
        n = self.tape.n
        low, high, used = np.full(n, -np.inf), np.full(n, np.inf), np.zeros_like(self.is_open)
        values, jacobian = self.linearised(np.zeros(n))
        for k in np.flatnonzero(self.is_linear & ~self.is_equality):
            if len(columns := np.flatnonzero(jacobian[k + 1])) == 1:
                i, used[k] = columns[0], True
                end = -values[k + 1] / jacobian[k + 1, i]
                if jacobian[k + 1, i] > 0:
                    high[i] = min(high[i], end)
                else:
                    low[i] = max(low[i], end)
        return low, high, used

    def values(self, x: Array) -> Array:
        return self.tape.values(x)[self.tape.outputs]

    def linearised(self, x: Array) -> tuple[Array, Array]:
        """Return the functions' values, and their gradients as rows."""
        z = self.tape.values(x)
        return z[self.tape.outputs], self._gradients(z)[self.tape.outputs]

    def hessian(self, x: Array, prices: Array) -> Array:
        """Return the Hessian of F + Σ price · h."""
        tape = self.tape
        z = tape.values(x)
        gradients, hessian = self._gradients(z), np.zeros((tape.n, tape.n))
        adjoints = np.zeros(tape.size)  # the derivative of the whole in each node
        np.add.at(adjoints, tape.outputs, np.r_[1.0, prices])
        for layer in reversed(tape.layers):
            weights = adjoints[layer.nodes]
            match layer:
                case Sums(_, operands):
                    np.add.at(adjoints, operands, weights[:, None] * layer.weights)
                case Products(_, left, right):
                    np.add.at(adjoints, left, weights * z[right])
                    np.add.at(adjoints, right, weights * z[left])
                    half = (gradients[left].T * weights) @ gradients[right]
                    hessian += half + half.T
                case Curves(_, operands, formula):
                    slopes, bends = (_finite(e, z[operands]) for e in derivatives(formula)[1:])
                    np.add.at(adjoints, operands, weights * slopes)
                    hessian += (gradients[operands].T * weights * bends) @ gradients[operands]
        return hessian

    def _gradients(self, z: Array) -> Array:
        gradients = np.eye(self.tape.size, self.tape.n)
        for layer in self.tape.layers:
            match layer:
                case Sums(nodes, operands):
                    gradients[nodes] = (layer.weights[:, None] @ gradients[operands])[:, 0]
                case Products(nodes, left, right):
                    gradients[nodes] = (
                        z[left, None] * gradients[right] + z[right, None] * gradients[left]
                    )
                case Curves(nodes, operands, formula):
                    slopes = _finite(derivatives(formula)[1], z[operands])
                    gradients[nodes] = slopes[..., None] * gradients[operands]
        return gradients


def _finite(formula: Expr, u: Array) -> Array:
    return np.asarray(np.minimum(np.maximum(on_floats(formula)([u])[0], -_STEEPEST), _STEEPEST))

"""A piece of a problem that has no kinks, with its derivatives."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kktlab.model.expr import Call, Expr
from kktlab.model.functions import FUNCTIONS
from kktlab.model.statement import Relation
from kktlab.model.values import At
from kktlab.solve.numeric.differentiation import adjoints, gradients, hessian
from kktlab.solve.numeric.tape import Array, Tape
from kktlab.solve.program import Program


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
        edges = [r for r in program.conditions if r not in priced and r.op != "!="]
        edges = [r for r in edges if r.symbols or not At({}).holds(r)]
        exprs = [program.objective, *(c.h for c in program.constraints), *walls]
        exprs += [r.standard for r in edges]
        self.functions = [e.replace(branches) for e in exprs] if branches else exprs
        self.relations = [c.relation for c in program.constraints]
        self.relations += [*(Relation(wall, "<=") for wall in walls), *edges]
        self.tape = Tape(program.variables, self.functions)
        self.is_equality = np.array([r.op == "=" for r in self.relations], dtype=bool)
        self.is_open = np.array([r.is_strict for r in self.relations], dtype=bool)
        self.is_linear = self.tape.is_linear[self.tape.outputs[1:]]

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
        return self.tape.values(x).take(self.tape.outputs, axis=0)

    def linearised(self, x: Array) -> tuple[Array, Array]:
        """Return the functions' values, and their gradients as rows."""
        z = self.tape.values(x)
        return z[self.tape.outputs], gradients(self.tape, z)[self.tape.outputs]

    def kkt_residual(self, x: Array, rows: Array, prices: Array) -> Array:
        """Return ∇L and then h, for these rows of the constraints with a price for each."""
        z, outputs = self.tape.values(x), self.tape.outputs[np.r_[0, rows + 1]]
        slopes = adjoints(self.tape, z, outputs, np.r_[1, prices])
        return np.concatenate([slopes[: len(x)], z[outputs[1:]]])

    def kkt_matrix(self, x: Array, rows: Array, prices: Array) -> Array:
        """Return the derivative of `kkt_residual` in x and the prices: the bordered Hessian."""
        z, outputs = self.tape.values(x), self.tape.outputs[np.r_[0, rows + 1]]
        slopes = gradients(self.tape, z)
        weights = adjoints(self.tape, z, outputs, np.r_[1, prices])
        n, normals = len(x), slopes[outputs[1:]]
        matrix = np.zeros((n + len(rows),) * 2, x.dtype)
        matrix[:n, :n] = hessian(self.tape, z, slopes, weights)
        matrix[n:, :n], matrix[:n, n:] = normals, normals.T
        return matrix

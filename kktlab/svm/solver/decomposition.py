"""Solve a large dual problem as a series of small ones.

Two ideas save nearly all the work. Only a *working set* of multipliers moves at a time, so only
its Gram matrix is held. And multipliers that are content at a bound are set aside (*shrinking*),
so that their gradients are brought up to date once, not after every step.
"""

from collections.abc import Callable
from dataclasses import dataclass

from kktlab.svm.gram import Gram
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.selection import select


@dataclass
class Decomposition:
    """A way to solve the small problems, and how small they must be."""

    improve: Callable[[Gram, Dual, float, float, Budget], bool]  # as `smo` does
    budget: Budget
    largest: int  # working set
    rounds: int  # that are left. Rounding can stall any method, and every fit must end
    newcomers: int  # how many pinned multipliers join the free ones in a working set
    reduction: float  # the share of the violation that a working set may leave

    def solve(self, gram: Gram, dual: Dual, tol: float) -> bool:
        """Improve `dual` until its violation is at most `tol`. Return False if that fails."""
        while True:
            violation, shrinks, rows, rest = select(
                dual.beta, dual.g, dual.low, dual.high, self.newcomers, self.largest
            )
            if violation <= tol:
                return True
            if not (self.rounds and self.budget.left):
                return False
            self.rounds -= 1
            part, its_gram = dual.part(rows), gram.among(rows) if len(rest) else gram
            if shrinks:
                going = self.solve(its_gram, part, tol)
            else:
                # While other multipliers have yet to move, a precise answer here would be wasted.
                enough = max(0.9 * tol, self.reduction * violation)
                goal = enough if len(rest) else 0.9 * tol
                going = self.improve(its_gram, part, goal, enough, self.budget)
            change = part.beta - dual.beta[rows]
            moved = change.nonzero()[0]
            dual.beta[rows], dual.g[rows] = part.beta, part.g
            if len(rest):
                dual.g[rest] -= gram.times(change[moved], rows[moved], rest)
            if not (going and len(moved)):
                return False

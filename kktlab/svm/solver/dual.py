"""The dual problem, and how far a point is from solving it.

With βᵢ = yᵢλᵢ the dual of the soft-margin problem is

    maximise  yᵀβ − ½βᵀKβ   subject to   Σβᵢ = 0,   lowᵢ ≤ βᵢ ≤ highᵢ,

where the box is [0, Cᵢ] if yᵢ = +1 and [−Cᵢ, 0] if yᵢ = −1. The objective's gradient g = y − Kβ
has a meaning: gᵢ is the intercept b that would put point i exactly on its margin. The KKT
conditions say that one b serves every point:

    gᵢ ≤ b wherever βᵢ can still rise,    gᵢ ≥ b wherever βᵢ can still fall.

A *free* βᵢ, strictly inside its box, can do both, so its point lies on the margin.
"""

from dataclasses import dataclass

import numpy as np

from kktlab.svm.arrays import Array, largest

EPSILON = float(np.finfo(float).eps)


@dataclass
class Dual:
    """A feasible β, its gradient and its box. The solvers improve it in place."""

    beta: Array
    g: Array
    low: Array
    high: Array

    @classmethod
    def at_zero(cls, y: Array, C: Array) -> "Dual":
        far_end = y * C
        return cls(np.zeros(len(y)), y.copy(), np.minimum(far_end, 0.0), np.maximum(far_end, 0.0))

    def part(self, rows: Array) -> "Dual":
        """Return the problem in these variables alone, the others being held where they are."""
        return Dual(self.beta[rows], self.g[rows], self.low[rows], self.high[rows])

    @property
    def free(self) -> Array:
        return np.asarray((self.low < self.beta) & (self.beta < self.high))

    def demands(self) -> tuple[Array, Array]:
        """Return the least and the greatest b that each point allows."""
        return (
            np.where(self.beta < self.high, self.g, -np.inf),
            np.where(self.beta > self.low, self.g, np.inf),
        )

    def interval(self) -> tuple[float, float]:
        """Return the least and the greatest b that all points allow."""
        at_least, at_most = self.demands()
        return largest(at_least), -largest(-at_most)

    def violation(self) -> float:
        """Return by how much the demands on b conflict. At a KKT point it is 0 or less."""
        least, greatest = self.interval()
        return least - greatest

    def is_balanced(self) -> bool:
        return bool(abs(self.beta.sum()) <= 1e-9 * largest(np.abs(self.beta)))

    def rounding(self, magnitudes: Array) -> float:
        """Return a generous estimate of float64's error in g, at the support vectors."""
        terms = np.abs(self.beta) * magnitudes
        # Errors mostly add up at random, but those of repeated points add up in step.
        total = 8 * (terms @ terms) ** 0.5 + 2 * terms.sum()
        return float(EPSILON * total * largest(magnitudes * (terms > 0)))

    def snap(self, magnitudes: Array) -> None:
        """Put on its bound each βᵢ that only rounding keeps off it. The caller must update g."""
        harmless = 1e-11 / (magnitudes * largest(magnitudes) + 1e-200)  # to the gradient
        hair = np.minimum(1e-12 * largest(np.abs(self.beta)), harmless)
        np.copyto(self.beta, self.low, where=self.beta - self.low <= hair)
        np.copyto(self.beta, self.high, where=self.high - self.beta <= hair)

    def rebalance(self, excess: float) -> None:
        """Take `excess` off Σβ, from the free variables first. The caller must update g."""
        room = self.beta - self.low if excess > 0 else self.high - self.beta
        order = np.lexsort((-room, ~self.free))
        room = np.minimum(room[order], abs(excess))
        self.beta[order] -= np.sign(excess) * np.clip(abs(excess) - room.cumsum() + room, 0, room)
        np.clip(self.beta, self.low, self.high, out=self.beta)


@dataclass
class Budget:
    """How many steps, of any method, the solvers may take and have taken."""

    limit: int = 2**62
    spent: int = 0

    @property
    def left(self) -> int:
        return max(0, self.limit - self.spent)

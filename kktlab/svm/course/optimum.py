"""A margin problem with its data, and all that follows from one optimal λ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import fmpq

from kktlab.algebra.matrices import dot, transposed
from kktlab.document import Math
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Dot, entry
from kktlab.model.expr import Symbol, add, as_expr
from kktlab.model.values import Value
from kktlab.problem import Problem
from kktlab.svm.course import ties
from kktlab.svm.course.kernel_matrix import ExactKernel, Gram
from kktlab.svm.course.kernel_step import dual_on_gram_matrix
from kktlab.svm.course.problems import Margin, exact_optimizer
from kktlab.svm.course.rationals import Vector, evaluate, square_root
from kktlab.svm.course.sample import Sample, mixture
from kktlab.svm.course.squares import complete_squares

MARGIN = Math("1/‖w‖", r"1/\|w\|")


@dataclass(frozen=True)
class Task:
    """A margin problem with its data."""

    margin: Margin
    sample: Sample
    C: fmpq | None
    kernel: ExactKernel
    gram: Gram

    @property
    def given(self) -> dict[str, Any]:
        return {"y": self.sample.y} | ({} if self.C is None else {"C": self.C})

    def check_linear(self) -> None:
        if not self.kernel.is_linear:
            raise UnsupportedError(
                "With a kernel, w lives in the feature space. Use the dual and its multipliers."
            )

    @cached_property
    def primal(self) -> Problem:
        self.check_linear()
        return self.margin.primal.subs(self.given, x=self.sample.x)

    @cached_property
    def dual(self) -> Problem:
        return dual_on_gram_matrix(self.margin).subs(self.given, K=self.gram.entries)

    def cost(self, squared_norm: Value, slacks: Vector) -> Value:
        """Return the primal's objective, given wᵀw and ξ."""
        problem = self.margin.primal
        w = problem.variables[0]
        values = {Dot(w, w): squared_norm, Symbol("xi"): slacks, Symbol("C"): self.C or 0}
        return evaluate(problem.statement.objective, values | {Symbol("N"): len(slacks)})

    def prices(self, time_limit: float) -> Vector:
        """Return an optimal λ: the primal's multipliers, or else the dual's solution.

        A primal has far fewer terms, and is strictly convex in w where the dual may be flat.
        """
        primal = self.primal if self.kernel.is_linear else self._primal_in_features()
        point = exact_optimizer((primal or self.dual).solve(time_limit), time_limit)
        found = point.prices if primal else point.coordinates
        assert found
        return list(found[: len(self.sample.y)])

    def _primal_in_features(self) -> Problem | None:
        """If the points span a small part of the feature space, pose the primal in that part.

        Completing squares gives K = Σₖ cₖuₖuₖᵀ, so the features are √cₖ·uₖ. To stay rational, use
        a power of 2 near that root, and let the weights in the norm make up the difference.
        """
        squares = () if self.gram.error else complete_squares(self.gram.entries).terms
        if not 0 < len(squares) < len(self.sample.y):
            return None
        roots = [fmpq(2) ** ((c.p.bit_length() - c.q.bit_length()) // 2) for c, _ in squares]
        columns = [[root * a for a in u] for root, (_, u) in zip(roots, squares, strict=True)]
        problem = self.margin.primal.subs(self.given, x=transposed(columns, len(self.sample.y)))
        w = problem.variables[0]
        norm = add(
            *(
                root**2 / c * entry(w, as_expr(k)) ** 2
                for k, (root, (c, _)) in enumerate(zip(roots, squares, strict=True), 1)
            )
        )
        return Problem(problem.statement.map(lambda expr: expr.replace({Dot(w, w): norm})))


@dataclass(frozen=True)
class Optimum:
    """All that follows from one optimal λ, in rationals."""

    task: Task
    prices: Vector

    @cached_property
    def weights(self) -> Vector:
        """λᵢyᵢ, the weight of each point in w."""
        return [price * y for price, y in zip(self.prices, self.task.sample.y, strict=True)]

    @property
    def w(self) -> Vector:
        self.task.check_linear()
        return mixture(self.weights, self.task.sample.x)

    @cached_property
    def scores(self) -> Vector:
        """wᵀxᵢ."""
        return mixture(self.weights, self.task.gram.entries)

    @cached_property
    def squared_norm(self) -> fmpq:
        return fmpq(dot(self.weights, self.scores))

    @property
    def margin(self) -> Value | None:
        """1/‖w‖, or None if w = 0."""
        return square_root(1 / self.squared_norm) if self.squared_norm else None

    @cached_property
    def ceiling(self) -> fmpq | None:
        """The bound on every λᵢ: C, or the dual's own variable ν, which is as low as it may be."""
        bounds = {"sum": self.task.C, "squared-sum": max(self.prices)}
        return bounds.get(self.task.margin.penalty or "")

    @cached_property
    def forced_slacks(self) -> Vector | None:
        """ξ, if the dual has a formula for it."""
        formulas = self.task.margin.derivation.recovery.get(Symbol("xi"))
        if not formulas:
            return None
        (formula,), known = formulas, self._dual_values
        index = formula.ranges[0].index
        places = range(1, len(self.prices) + 1)
        return [evaluate(formula.relation.right, known | {index: i}) for i in places]

    @cached_property
    def offsets(self) -> tuple[fmpq, fmpq]:
        targets = [1 - slack for slack in self.forced_slacks or [fmpq(0)] * len(self.prices)]
        return ties.offsets(self.scores, self.task.sample.y, self.prices, targets, self.ceiling)

    @property
    def b(self) -> fmpq:
        return (self.offsets[0] + self.offsets[1]) / 2

    @cached_property
    def margins(self) -> Vector:
        """yᵢ(wᵀxᵢ + b)."""
        return [y * (s + self.b) for y, s in zip(self.task.sample.y, self.scores, strict=True)]

    @property
    def slacks(self) -> Vector:
        return [max(fmpq(0), 1 - m) for m in self.margins]

    @cached_property
    def others(self) -> list[Vector]:
        if self.forced_slacks:  # the dual is then strictly concave
            return []
        on_edge = [i for i, m in enumerate(self.margins) if m == 1]
        K, y = self.task.gram.entries, self.task.sample.y
        return list(ties.other_prices(K, y, self.prices, on_edge, self.ceiling))

    @cached_property
    def primal_value(self) -> fmpq:
        return fmpq(self.task.cost(self.squared_norm, self.slacks))

    @cached_property
    def dual_value(self) -> fmpq:
        # Only the support vectors add anything to the dual's sums.
        used = [i for i, price in enumerate(self.prices) if price]
        K, y = self.task.gram.entries, self.task.sample.y
        values = self._dual_values | {
            Symbol("N"): len(used),
            Symbol("lambda"): [self.prices[i] for i in used],
            Symbol("y"): [y[i] for i in used],
            Symbol("K"): [[K[i][j] for j in used] for i in used],
        }
        return fmpq(evaluate(dual_on_gram_matrix(self.task.margin).statement.objective, values))

    @property
    def _dual_values(self) -> dict[Any, Any]:
        prices, *extra = self.task.margin.dual.variables
        values = {Symbol("N"): len(self.prices), Symbol("C"): self.task.C or 0, prices: self.prices}
        return values | dict.fromkeys(extra, self.ceiling)

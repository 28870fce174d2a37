"""The true dual function of a small problem, convex or not.

g = inf L is the value of a problem whose parameters are the multipliers, so it comes regime by
regime, and the best bound is the best of its pieces.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Block, Document, Explained, Inline, Math, Section, Table, listing, say
from kktlab.duality.preparation import chosen
from kktlab.duality.slater import solved
from kktlab.errors import UnsupportedError
from kktlab.model.expr import INFINITY, ZERO, Expr, as_expr
from kktlab.model.statement import Constraint, Relation, Statement
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Undecided, approximate, compare
from kktlab.solve import solve
from kktlab.solve.parametric import ParametricSolution, Regime
from kktlab.solve.parametric.regime import in_words
from kktlab.solve.parametric.report import places
from kktlab.solve.phrases import bracketed, in_full, joined, number_data
from kktlab.solve.solution import Status

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, repr=False)
class DualFunction(Explained):
    """The best value of L over the variables, for all multipliers of the right sign."""

    lagrangian: Lagrangian  # of the primal, with every constraint
    inner: ParametricSolution  # of the problem of optimising L
    primal_optimum: Expr | None = None  # these two only if proved, and if there are no parameters
    dual_optimum: Expr | None = None

    @property
    def regimes(self) -> tuple[Regime, ...]:
        return self.inner.regimes

    @property
    def value(self) -> "sympy.Expr":
        """g as a formula in the multipliers, or a Piecewise; nan where it is undecided."""
        return self.inner.value

    @property
    def bound(self) -> "sympy.Expr | None":
        """The best bound on the primal's optimum that g gives."""
        return None if self.dual_optimum is None else to_sympy(self.dual_optimum)

    @property
    def gap(self) -> "sympy.Expr | None":
        return None if self._gap is None else to_sympy(self._gap)

    @cached_property
    def _gap(self) -> Expr | None:
        primal, dual = self.primal_optimum, self.dual_optimum
        if primal is None or dual is None:
            return None
        if _is_infinite(primal) or _is_infinite(dual):
            return ZERO if primal == dual else INFINITY
        at = At({})
        try:
            return as_expr(compare(at(primal), at(dual)) * (at(primal) - at(dual)))
        except Undecided:
            return None

    def document(self) -> Document:
        alike: dict[str, list[Regime]] = {}
        for regime in (r for r in self.regimes if r.status.is_proved):
            alike.setdefault(str(regime.reason), []).append(regime)
        rows = tuple(
            (
                in_words([cell for r in group for cell in r.cells])
                if self.regimes[1:]
                else "always",
                group[0].reason,
            )
            for group in alike.values()
        )
        proof = (
            say("Take {} as the objective, and the multipliers as given.", self.lagrangian.symbol),
            Table(rows),
        )
        working = [Section("Proof", proof)] if rows else []
        return Document((*self._answer(), *self.lagrangian.sections(), *working))

    def _answer(self) -> Iterator[Block]:
        inner, given = self.inner.program.statement, self.lagrangian.statement.parameters
        names = [p.math() for p in inner.parameters if p not in given]
        arguments = (
            bracketed(names) if names[1:] else Math(f"({names[0].text})", f"({names[0].latex})")
        )
        g = joined(Math("g", "g"), arguments, by="")
        signs = inner.assumptions[len(self.lagrangian.statement.assumptions) :]
        yield say(
            "The dual function {} is the {} of {} over {}{}{}.",
            g,
            "infimum" if inner.sense == "min" else "supremum",
            self.lagrangian.symbol,
            listing(inner.variables),
            say(" with {}", listing(inner.constraints, last=" and ")) if inner.constraints else "",
            say(", for {}", listing(signs, last=" and ")) if signs else "",
        )
        for regime in self.regimes:
            piece: Inline = say("{} is undecided, as {}", g, regime.reason)
            if regime.optimum is not None:
                piece = say("{} = {}", g, regime.optimum)
                piece = say("{}, at {}", piece, places(regime)) if regime.points else piece
            yield (
                say("If {}: {}.", in_words(regime.cells), piece)
                if self.regimes[1:]
                else say("{}.", piece)
            )
        if self.dual_optimum is not None:
            yield say(
                "The best bound that it gives on the optimum is {}.", _told(self.dual_optimum)
            )
        if self.primal_optimum is not None and self._gap is not None:
            gap = (
                "no duality gap"
                if self._gap == ZERO
                else say("a duality gap of {}", _told(self._gap))
            )
            yield say("The optimum is {}, so there is {}.", _told(self.primal_optimum), gap)

    def as_data(self) -> dict[str, Any]:
        numbers = {"bound": self.dual_optimum, "primal": self.primal_optimum, "gap": self._gap}
        inner = self.inner.as_data()
        return {
            **self.lagrangian.as_data(),
            "value": inner["value"],
            "regimes": inner["regimes"],
            **{name: None if u is None else number_data(u) for name, u in numbers.items()},
        }


def dual_function(
    lagrangian: Lagrangian, keep: Iterable[str | int | Constraint], deadline: Deadline
) -> DualFunction:
    """Return g for a problem in scalars. Strict and kept constraints limit x instead."""
    primal = lagrangian.named
    implicit = [p.multiplier.name for p in lagrangian.priced if p.implicit]
    kept = chosen(primal, [*keep, *implicit])
    others = tuple(c for c in primal.constraints if c not in kept)
    priced = Lagrangian(replace(primal, constraints=others), lagrangian.convention)
    if not priced.priced:
        raise UnsupportedError(
            "No constraint has a multiplier, so the dual function is just the optimal value. "
            "Use solve(), or keep fewer constraints out of the Lagrangian."
        )
    signs = [Constraint(Relation(p.multiplier, ">=")) for p in priced.priced if not p.is_equality]
    limits = [c for c in primal.constraints if c in kept or c.relation.is_strict]
    statement = Statement(
        "min" if priced.direction > 0 else "max",
        priced.formula,
        tuple(replace(c, multiplier=None) for c in limits),
        primal.variables,
        (*primal.parameters, *(p.multiplier for p in priced.priced)),
        (*primal.assumptions, *signs),
    )
    inner = solve(Lagrangian(statement, lagrangian.convention), deadline.share(0.6))
    assert isinstance(inner, ParametricSolution)
    found = DualFunction(priced, inner)
    if primal.parameters:
        return found
    best = _best_piece(inner, deadline.share(0.6))
    if best is not None and statement.sense != primal.sense:  # this convention minimises −f
        best = -best
    solution = solved(primal, deadline)
    optimum = solution.optimum if solution.status.is_proved else None
    return replace(found, primal_optimum=optimum, dual_optimum=best)


def _best_piece(inner: ParametricSolution, deadline: Deadline) -> Expr | None:
    """Optimise g over each cell of each regime. None unless every one of them is settled."""
    statement, values = inner.program.statement, []
    for regime in inner.regimes:
        if regime.optimum is None:
            return None
        if regime.status in (Status.UNBOUNDED, Status.INFEASIBLE):
            values.append(regime.optimum)
            continue
        for cell in regime.cells:
            constraints = (*statement.assumptions, *map(Constraint, cell))
            sense: Any = "max" if statement.sense == "min" else "min"
            piece = solved(
                Statement(sense, regime.optimum, constraints, statement.parameters), deadline
            )
            if not piece.status.is_proved or piece.optimum is None:
                return None
            values.append(piece.optimum)
    best, side = values[0], inner.program.direction
    for value in values[1:]:
        if _is_infinite(value) or _is_infinite(best):
            is_better = side * approximate(value) > side * approximate(best)
        else:
            try:
                is_better = side * compare(At({})(value), At({})(best)) > 0
            except Undecided:
                return None
        best = value if is_better else best
    return best


def _is_infinite(value: Expr) -> bool:
    return INFINITY in value.walk()


def _told(value: Expr) -> Inline:
    return value if _is_infinite(value) else in_full(value)

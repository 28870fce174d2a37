"""The Karush–Kuhn–Tucker conditions, and Fritz John's form of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Block, Document, Explained, Inline, Section, Table, listing, say
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import ZERO, Call, Expr, Symbol, add, mul, split_coefficient
from kktlab.model.functions import FUNCTIONS
from kktlab.model.names import canonical
from kktlab.model.printing import source
from kktlab.model.statement import Constraint, Relation, difference
from kktlab.model.symbolic import to_sympy

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class KKT(Explained):
    """The four groups of conditions. In Fritz John's form the objective has a multiplier too."""

    lagrangian: Lagrangian
    fritz_john: bool = False

    @cached_property
    def conditions(self) -> dict[str, tuple[Constraint, ...]]:
        """The groups by name, in the user's own notation."""
        inequalities = [p for p in self.lagrangian.priced if not p.is_equality and not p.implicit]
        signs = [
            Constraint(Relation(p.price, ">="), None, p.constraint.ranges) for p in inequalities
        ]
        slackness = [
            Constraint(Relation(_unsigned(p.price * p.body), "="), None, p.constraint.ranges)
            for p in inequalities
        ]
        if self.fritz_john:
            signs.insert(0, Constraint(Relation(self.weight, ">=")))
        bounded = {
            x: self._slope(x) for p in self.lagrangian.priced if p.implicit for x in self._in(p.h)
        }
        slackness += [Constraint(Relation(x * slope, "=")) for x, slope in bounded.items()]
        return {
            "stationarity": tuple(
                Constraint(Relation(bounded[x], ">=" if self.lagrangian.direction > 0 else "<="))
                if x in bounded
                else self._stationary(x)
                for x in self.lagrangian.statement.variables
            ),
            "primal feasibility": self.lagrangian.statement.constraints,
            "dual feasibility": tuple(signs),
            "slackness": tuple(slackness),
        }

    @property
    def stationarity(self) -> tuple["sympy.Basic", ...]:
        return _in_sympy(self.conditions["stationarity"])

    @property
    def primal_feasibility(self) -> tuple["sympy.Basic", ...]:
        return _in_sympy(self.conditions["primal feasibility"])

    @property
    def dual_feasibility(self) -> tuple["sympy.Basic", ...]:
        return _in_sympy(self.conditions["dual feasibility"])

    @property
    def complementary_slackness(self) -> tuple["sympy.Basic", ...]:
        return _in_sympy(self.conditions["slackness"])

    @cached_property
    def weight(self) -> Symbol:
        """Fritz John's multiplier on the objective."""
        statement = self.lagrangian.statement
        used = [
            *statement.variables,
            *statement.parameters,
            *(p.multiplier for p in self.lagrangian.priced),
        ]
        taken = {canonical(s.name) for s in used}
        names = ("lambda0", "mu0", *(f"nu{k}" for k in range(len(taken) + 1)))
        return Symbol(next(name for name in names if canonical(name) not in taken))

    def _in(self, expr: Expr) -> list[Symbol]:
        return [x for x in self.lagrangian.statement.variables if x in expr.symbols]

    def _slopes(self, x: Symbol) -> tuple[Expr, Expr]:
        """Return the objective's part of ∂L/∂x, and the constraints' part."""
        objective = tidy(derivative(self.lagrangian.objective, x))
        priced = [p for p in self.lagrangian.priced if not p.implicit]
        constraints = add(*(tidy(derivative(p.term, x)) for p in priced))
        return mul(self.weight, objective) if self.fritz_john else objective, constraints

    def _slope(self, x: Symbol) -> Expr:
        return add(*self._slopes(x))

    def _stationary(self, x: Symbol) -> Constraint:
        if self.lagrangian.convention.balances_gradients:
            objective, constraints = self._slopes(x)
            return Constraint(Relation(objective, "=", difference(ZERO, constraints)))
        return Constraint(Relation(self._slope(x), "="))

    def blocks(self) -> tuple[Block, ...]:
        rows: list[tuple[Inline, ...]] = []
        for name, group in self.conditions.items():
            if name.endswith("feasibility") and group:
                rows.append((name, listing(group, ",  ")))
            else:
                rows += [("" if k else name, condition) for k, condition in enumerate(group)]
        if self.fritz_john:
            prices = [p.multiplier for p in self.lagrangian.priced if not p.implicit]
            rows.append(("non-triviality", say("{} not all zero", listing([self.weight, *prices]))))
        blocks: list[Block] = [Table(tuple(rows))]
        nodes = (node for expr in self.lagrangian.statement.expressions() for node in expr.walk())
        if any(isinstance(node, Call) and FUNCTIONS[node.name].kink for node in nodes):
            blocks.append(say("These hold away from the kinks, where there is no derivative."))
        return tuple(blocks)

    def document(self) -> Document:
        title = "Fritz John" if self.fritz_john else "KKT"
        return Document((*self.lagrangian.sections(), Section(title, self.blocks())))

    def as_data(self) -> dict[str, Any]:
        groups = {
            name.replace(" ", "_").replace("slackness", "complementary_slackness"): list(
                map(source, group)
            )
            for name, group in self.conditions.items()
        }
        return self.lagrangian.as_data() | groups


def _unsigned(product: Expr) -> Expr:
    return -product if split_coefficient(product)[0] < 0 else product


def _in_sympy(group: Iterable[Constraint]) -> tuple["sympy.Basic", ...]:
    return tuple(to_sympy(condition.relation) for condition in group)

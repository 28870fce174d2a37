"""A concrete problem in the one form that every strategy works on: min F, h = 0 or h ≤ 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kktlab.derive.convexity import AFFINE, Convexity
from kktlab.derive.lagrangian import Lagrangian, Priced
from kktlab.model.calculus import derivative
from kktlab.model.expr import Expr, Symbol
from kktlab.model.functions import domain
from kktlab.model.intervals import Box, implied_box
from kktlab.model.lifting import degree
from kktlab.model.statement import Relation, Statement
from kktlab.model.values import At, Value


@dataclass(frozen=True)
class Program:
    """A problem in scalar variables. Its Lagrangian is F + Σ multiplier · h over `constraints`."""

    lagrangian: Lagrangian
    _gradients: dict[Expr, tuple[Expr, ...]] = field(
        default_factory=dict, compare=False, repr=False
    )

    @property
    def statement(self) -> Statement:
        return self.lagrangian.statement

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return self.statement.variables

    @property
    def direction(self) -> int:
        """1 for a minimum and −1 for a maximum: F = direction · f."""
        return 1 if self.statement.sense == "min" else -1

    @cached_property
    def objective(self) -> Expr:
        """F, which is to be minimised."""
        return self.direction * self.statement.objective

    @property
    def constraints(self) -> tuple[Priced, ...]:
        """The constraints that can be active; a point's active set indexes this."""
        return self.lagrangian.priced

    @cached_property
    def equalities(self) -> tuple[int, ...]:
        return tuple(k for k, c in enumerate(self.constraints) if c.is_equality)

    @cached_property
    def inequalities(self) -> tuple[int, ...]:
        return tuple(k for k, c in enumerate(self.constraints) if not c.is_equality)

    @cached_property
    def domain(self) -> tuple[Relation, ...]:
        """What must hold for every expression to be defined, inner conditions first."""
        return tuple(dict.fromkeys(c for e in self.statement.expressions() for c in domain(e)))

    @cached_property
    def conditions(self) -> tuple[Relation, ...]:
        """All that a feasible point satisfies: the domain, then every constraint, strict or not."""
        typed = (constraint.relation for constraint in self.statement.constraints)
        return tuple(dict.fromkeys([*self.domain, *typed]))

    @cached_property
    def box(self) -> Box:
        """Bounds that every feasible point keeps."""
        return implied_box(self.conditions)

    @cached_property
    def convexity(self) -> Convexity:
        return Convexity(frozenset(self.variables), self.box)

    @cached_property
    def is_convex(self) -> bool:
        """True if proved: F and the feasible set are convex, as written."""
        # Most exercises need no bounds to be seen convex, and the bounds cost time.
        plain = Convexity(frozenset(self.variables), {})
        relations = [c.relation for c in self.statement.constraints]
        return all(plain.of(r.gap) == AFFINE for r in relations if r.op == "=") and all(
            plain.is_convex(expr) or (self.degree(expr) > 2 and self.convexity.is_convex(expr))
            for expr in (self.objective, *(r.standard for r in relations if r.op != "="))
        )

    def degree(self, expr: Expr) -> float:
        return degree(expr, frozenset(self.variables))

    def gradient(self, expr: Expr) -> tuple[Expr, ...]:
        if expr not in self._gradients:
            self._gradients[expr] = tuple(derivative(expr, x) for x in self.variables)
        return self._gradients[expr]

    def at(self, coordinates: Sequence[Value]) -> At:
        return At(dict(zip(self.variables, coordinates, strict=True)))

    def violated(self, at: At) -> Relation | None:
        """Return the first condition that the point breaks. This may raise `Undecided`."""
        return next((condition for condition in self.conditions if not at.holds(condition)), None)

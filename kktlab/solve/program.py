"""A concrete problem in the one form that every strategy works on: min F, h = 0 or h ≤ 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

from kktlab.derive.convexity import Convexity
from kktlab.derive.lagrangian import Lagrangian, Priced
from kktlab.model.calculus import derivative, logarithm
from kktlab.model.expr import (
    PI,
    ZERO,
    Call,
    Expr,
    Irrational,
    Number,
    Pow,
    Symbol,
    add,
    factors,
    is_integer,
    mul,
    terms,
)
from kktlab.model.functions import FUNCTIONS, domain
from kktlab.model.intervals import Box, implied_box
from kktlab.model.lifting import degree, is_transcendental
from kktlab.model.names import canonical, entry_name
from kktlab.model.statement import Relation, Statement, difference
from kktlab.model.values import At, Value


@dataclass(frozen=True)
class Program:
    """A problem in scalar variables. Its Lagrangian is F + Σ multiplier · h over `constraints`."""

    lagrangian: Lagrangian
    _degrees: dict[Expr, float] = field(default_factory=dict, compare=False, repr=False)
    _gradients: dict[Expr, tuple[Expr, ...]] = field(
        default_factory=dict, compare=False, repr=False
    )
    _headings: dict[Expr, tuple[Expr, tuple[Expr, ...]]] = field(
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

    @property
    def goal(self) -> str:
        return "minimum" if self.direction > 0 else "maximum"

    @cached_property
    def objective(self) -> Expr:
        """F, which is to be minimised."""
        f = self.statement.objective
        return f if self.direction > 0 else difference(ZERO, f)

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
        return self.has_convex_constraints and self._is_convex(self.objective)

    @cached_property
    def has_convex_constraints(self) -> bool:
        relations = [c.relation for c in self.statement.constraints]
        return all(self.degree(r.gap) <= 1 for r in relations if r.op == "=") and all(
            self._is_convex(r.standard) for r in relations if r.op != "="
        )

    def _is_convex(self, expr: Expr) -> bool:
        # Most exercises need no bounds to be seen convex, and the bounds cost time.
        plain = Convexity(frozenset(self.variables), {})
        return plain.is_convex(expr) or (self.degree(expr) > 2 and self.convexity.is_convex(expr))

    @cached_property
    def is_strictly_convex(self) -> bool:
        plain = self.degree(self.objective) <= 2
        convexity = Convexity(frozenset(self.variables), {}) if plain else self.convexity
        return self.is_convex and convexity.is_strictly_convex(self.objective)

    @cached_property
    def edges(self) -> tuple[Relation, ...]:
        """The domain conditions that a feasible point may meet with equality."""
        return tuple(c for c in self.domain if not c.is_strict and c.symbols)

    @cached_property
    def nodes(self) -> tuple[Expr, ...]:
        """Every subexpression of the problem, inner ones first."""
        return tuple(
            dict.fromkeys(node for expr in self.statement.expressions() for node in expr.walk())
        )

    @cached_property
    def kinks(self) -> frozenset[Expr]:
        return frozenset(n for n in self.nodes if isinstance(n, Call) and FUNCTIONS[n.name].kink)

    @cached_property
    def has_roots(self) -> bool:
        return any(
            isinstance(n, Irrational) or (isinstance(n, Pow) and not is_integer(n.exponent))
            for n in self.nodes
        )

    @cached_property
    def is_algebraic(self) -> bool:
        return not any(map(is_transcendental, self.nodes))

    @cached_property
    def has_angles(self) -> bool:
        return any(isinstance(n, Call) and n.name in ("sin", "cos", "tan") for n in self.nodes)

    def restated(self, **changes: Any) -> "Program":
        """Return the program for a changed statement, in the same convention."""
        return Program(Lagrangian(replace(self.statement, **changes), self.lagrangian.convention))

    def spare_name(self, stem: str, *subscripts: int) -> Symbol:
        """Return a symbol that the problem does not use."""
        given = (*self.variables, *self.statement.parameters)
        taken = {canonical(s.name) for s in (*given, *(c.multiplier for c in self.constraints))}
        names = (entry_name(stem, (*subscripts, *[0] * k)) for k in count())
        return Symbol(next(name for name in names if canonical(name) not in taken))

    def degree(self, expr: Expr) -> float:
        if expr not in self._degrees:
            self._degrees[expr] = degree(expr, frozenset(self.variables))
        return self._degrees[expr]

    def gradient(self, expr: Expr) -> tuple[Expr, ...]:
        if expr not in self._gradients:
            self._gradients[expr] = tuple(derivative(expr, x) for x in self.variables)
        return self._gradients[expr]

    def heading(self, expr: Expr) -> tuple[Expr, tuple[Expr, ...]]:
        """Return a positive T and a vector v with ∇expr = T·v, where v is as simple as may be.

        ∇(xy²·exp(x)) has the direction of an algebraic vector, and so has ∇(x^0.4·y^0.6).
        """
        if expr not in self._headings:
            varying = [factors(term) for term in terms(expr) if term.symbols]
            shared = [u for u in varying[0] if _is_awkward(u)] if varying else []
            shared = [
                u for u in dict.fromkeys(shared) if all(term.count(u) == 1 for term in varying)
            ]
            vector = self.gradient(expr)
            if shared:
                rest = add(*(mul(*(u for u in term if u not in shared)) for term in varying))
                log_t = add(*map(logarithm, shared))
                pairs = zip(self.gradient(rest), self.gradient(log_t), strict=True)
                vector = tuple(a + (b if b == ZERO else rest * b) for a, b in pairs)
            self._headings[expr] = mul(*shared), vector
        return self._headings[expr]

    def at(self, coordinates: Sequence[Value]) -> At:
        return At(dict(zip(self.variables, coordinates, strict=True)))

    def violated(self, at: At) -> Relation | None:
        """Return the first condition that the point breaks. This may raise `Undecided`."""
        return next((condition for condition in self.conditions if not at.holds(condition)), None)


def _is_awkward(factor: Expr) -> bool:
    """Say whether a factor is π, an exponential, or a power that needs a root of high order."""
    if isinstance(factor, Pow):
        exponent = factor.exponent
        return not isinstance(exponent, Number) or exponent.value.q > 3
    return factor == PI or (isinstance(factor, Call) and factor.name == "exp")

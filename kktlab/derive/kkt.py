"""The Karush–Kuhn–Tucker conditions, and Fritz John's form of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Block, Document, Explained, Inline, Section, Table, listing, say
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Norm, Range, component, entry, fresh_index, unshadowed
from kktlab.model.calculus import derivative, tidy
from kktlab.model.entries import Entries
from kktlab.model.expansion import has_arrays
from kktlab.model.expr import (
    INFINITY,
    ONE,
    ZERO,
    Call,
    Expr,
    Number,
    Pow,
    Symbol,
    add,
    split_coefficient,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.gradients import axes, gradient_by_parts, least_sizes
from kktlab.model.names import canonical
from kktlab.model.normal import normal
from kktlab.model.printing import source
from kktlab.model.statement import Constraint, Operator, Relation, difference
from kktlab.model.symbolic import to_sympy

if TYPE_CHECKING:
    import sympy

_MARK = Symbol("#objective")  # a factor by which the objective's terms are told from the others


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
            Constraint(Relation(_unsigned(price * body), "="), None, ranges)
            for price, body, ranges in (p.entrywise for p in inequalities)
        ]
        if self.fritz_john:
            signs.insert(0, Constraint(Relation(self.weight, ">=")))
        bounded = {x for p in self.lagrangian.priced if p.implicit for x in self._in(p.h)}
        variables = self.lagrangian.statement.variables
        slackness += [c for x in variables if x in bounded for c in self._slack(x)]
        return {
            "stationarity": tuple(c for x in variables for c in self.in_variable(x, x in bounded)),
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

    def in_variable(self, x: Symbol, bounded: bool = False) -> list[Constraint]:
        """Return stationarity in one variable: one condition, unless its entries enter unalike."""
        found = []
        for objective, constraints, ranges, _ in self._slopes(x):
            if bounded:
                op: Operator = ">=" if self.lagrangian.direction > 0 else "<="
                relation = Relation(add(objective, constraints), op)
            elif self.lagrangian.convention.balances_gradients:
                relation = Relation(objective, "=", difference(ZERO, constraints))
            else:
                relation = Relation(add(objective, constraints), "=")
            if free := frozenset(r.index for r in ranges):
                relation = relation.map(partial(unshadowed, taken=free))
            found.append(Constraint(relation, None, ranges))
        return found

    def _slack(self, x: Symbol) -> Iterator[Constraint]:
        """Yield x · ∂L/∂x = 0, for a variable whose bound x ≥ 0 has no multiplier."""
        for objective, constraints, ranges, member in self._slopes(x):
            rest = self.lagrangian.notation.named(axes(member), [r.index for r in ranges])
            product = component(member * add(objective, constraints), tuple(r.index for r in rest))
            yield Constraint(Relation(product, "="), None, (*ranges, *rest))

    def _slopes(self, x: Symbol) -> Iterator[tuple[Expr, Expr, tuple[Range, ...], Expr]]:
        """Yield the objective's part of ∂L/∂x, the constraints' part, and where in x they hold."""
        weight = self.weight if self.fritz_john else ONE
        priced = [p.term for p in self.lagrangian.priced if not p.implicit]
        if not self._has_arrays:
            objective = tidy(derivative(self.lagrangian.objective, x))
            yield weight * objective, add(*(tidy(derivative(t, x)) for t in priced)), (), x
            return
        try:
            yield from self._slopes_at_any_size(x, weight, add(*priced))
        except UnsupportedError:  # indices too intricate for one formula
            if any(n.symbols for y in self.lagrangian.statement.variables for n in y.shape):
                raise
            written = KKT(self.lagrangian.written_out(), self.fritz_john)
            yield from (slope for y in Entries().members(x) for slope in written._slopes(y))

    def _slopes_at_any_size(
        self, x: Symbol, weight: Expr, priced: Expr
    ) -> Iterator[tuple[Expr, Expr, tuple[Range, ...], Expr]]:
        whole, at = normal(_MARK) * normal(self.lagrangian.objective) + normal(priced), axes(x)
        member = normal(entry(x, *(r.index for r in at)))
        for over, slope in gradient_by_parts(whole, x, at):
            marked, constraints = slope.split([_MARK])
            forms = [
                normal(weight) * normal(marked.replace({_MARK: ONE}).expr),
                constraints,
                member,
            ]
            (objective, others, place), ranges = self.lagrangian.notation.sides(forms, over)
            yield objective, others, ranges, place

    @cached_property
    def _has_arrays(self) -> bool:
        return has_arrays(self.lagrangian.statement)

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
        if least := least_sizes(r for c in self.conditions["stationarity"] for r in c.ranges):
            blocks.append(say("Stationarity is written for {}.", listing(least, last=" and ")))
        if any(map(_has_kink, self.lagrangian.statement.expressions())):
            blocks.append(say("These hold away from the kinks, where there is no derivative."))
        return tuple(blocks)

    def document(self) -> Document:
        title, weight = ("Fritz John", self.weight) if self.fritz_john else ("KKT", ONE)
        return Document((*self.lagrangian.sections(weight), Section(title, self.blocks())))

    def as_data(self) -> dict[str, Any]:
        groups = {
            name.replace(" ", "_").replace("slackness", "complementary_slackness"): list(
                map(source, group)
            )
            for name, group in self.conditions.items()
        }
        return self.lagrangian.as_data() | groups


def _has_kink(expr: Expr) -> bool:
    match expr:
        case Pow((Norm(operand, order), Number(n))) if n > 1 and order not in (ONE, INFINITY):
            return _has_kink(operand)
        case Call(_, name) if FUNCTIONS[name].kink:
            return True
    return isinstance(expr, Norm) or any(map(_has_kink, expr.children))


def _unsigned(product: Expr) -> Expr:
    return -product if split_coefficient(product)[0] < 0 else product


def _in_sympy(group: Iterable[Constraint]) -> tuple["sympy.Basic", ...]:
    return tuple(to_sympy(_entrywise(condition)) for condition in group)


def _entrywise(condition: Constraint) -> Relation:
    """Return a relation between arrays as one between their general entries."""
    relation = condition.relation
    taken = {s for node in relation.gap.walk() for s in node.symbols}
    at: tuple[Symbol, ...] = ()
    for _ in relation.left.shape or relation.right.shape:
        at += (fresh_index(taken | set(at)),)
    return relation.map(lambda side: component(side, at))

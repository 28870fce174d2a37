"""Checking Slater's condition: a feasible point that is strictly inside whatever is not linear."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from kktlab.deadline import Deadline
from kktlab.derive.conventions import convention_named
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, listing, say
from kktlab.duality.preparation import Setting
from kktlab.errors import KKTLabError
from kktlab.model.arrays import Entry, Norm, Range, Sum
from kktlab.model.expr import ONE, ZERO, Expr, Symbol, as_expr
from kktlab.model.functions import own_domain
from kktlab.model.gradients import axes
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, normal
from kktlab.model.signs import Facts
from kktlab.model.statement import SIGNS, Constraint, Relation, Statement
from kktlab.model.values import Undecided, sign

if TYPE_CHECKING:
    from kktlab.solve.solution import Solution

_MARGIN = Symbol("margin#")
_LONGEST_POINT = 6


def solved(statement: Statement, deadline: Deadline) -> "Solution":
    from kktlab.solve import solve  # deriving a dual does not need the solver

    return solve(Lagrangian(statement, convention_named("standard")).written_out(), deadline)


@dataclass(frozen=True)
class Slater:
    setting: Setting

    @cached_property
    def conditions(self) -> list[Constraint]:
        """What a point must satisfy: all constraints, and strictly those that are not linear."""
        variables, found = self.setting.variables, []
        for c in (*self.setting.statement.constraints, *self.setting.kept):
            is_curved = degree(c.relation.gap, variables) > 1
            found.append(
                Constraint(_strictly(c.relation) if is_curved else c.relation, None, c.ranges)
            )
            found += [
                d
                for side in (c.relation.left, c.relation.right)
                for d in _inside(side, c.ranges, variables)
            ]
        found += _inside(self.setting.statement.objective, (), variables)
        statement = self.setting.statement
        facts = Facts.of(statement.assumptions, (*variables, *statement.parameters))
        return [c for c in dict.fromkeys(found) if facts.signs(c.relation.standard) != {-1}]

    @property
    def strict(self) -> list[Constraint]:
        return [c for c in self.conditions if c.relation.is_strict]

    def witness(self, deadline: Deadline) -> Inline | None:
        """Return a clause that says why there is such a point, if that can be proved."""
        reason = self._for_all_data()
        return reason if reason or self.setting.statement.parameters else self._by_search(deadline)

    def _by_search(self, deadline: Deadline) -> Inline | None:
        """Maximise the margin by which the strict conditions hold."""
        constraints = [
            replace(c, relation=Relation(c.relation.standard + _MARGIN, "<="))
            if c.relation.is_strict
            else c
            for c in self.conditions
        ]
        constraints.append(Constraint(Relation(_MARGIN, "<=", ONE)))
        variables = (*self.setting.statement.variables, _MARGIN)
        try:
            found = solved(Statement("max", _MARGIN, tuple(constraints), variables), deadline)
            point = next(
                (p for p in found.optimizers if p.is_exact and sign(p.objective) > 0), None
            )
        except (Undecided, KKTLabError):
            return None
        if point is None:
            return None
        pairs = list(zip(point.program.variables, point.coordinates, strict=True))[:-1]
        if len(pairs) > _LONGEST_POINT:
            return "as an exact search shows"
        return say("as {} shows", listing(Relation(x, "=", as_expr(value)) for x, value in pairs))

    def _for_all_data(self) -> Inline | None:
        """Set aside each variable that can meet its own constraints, then try simple points."""
        remaining, variables = list(self.conditions), self.setting.statement.variables
        freedoms: dict[str, list[Symbol]] = {}
        for x in variables[::-1]:
            own = [c for c in remaining if x in c.relation.symbols]
            slopes, equations = (
                {self._slope(c, x) for c in own},
                sum(c.relation.op == "=" for c in own),
            )
            if slopes in ({1}, {-1}) and (not equations or len(own) == 1):
                way = (
                    "solved for"
                    if equations
                    else "made as low as needed"
                    if 1 in slopes
                    else "made as large as needed"
                )
                freedoms.setdefault(way, []).insert(0, x)
                remaining = [c for c in remaining if c not in own]
        reasons = [
            say("{} can be {}", listing(xs, last=" and "), way) for way, xs in freedoms.items()
        ]
        if remaining:
            held = [x for x in variables if any(x in c.relation.symbols for c in remaining)]
            fits = (
                v
                for v in self._trials(remaining, held)
                if all(self._holds(c, held, v) for c in remaining)
            )
            if not held or (value := next(fits, None)) is None:
                return None
            subject = "every entry of {}" if any(x.shape for x in held) else "{}"
            reasons.insert(0, say(subject + " can be {}", listing(held, last=" and "), value))
        return say("because {}", listing(reasons, last=", and "))

    def _slope(self, constraint: Constraint, x: Symbol) -> int:
        """Return the sign of c if x enters only as c·x; an equation must have its own entries."""
        at = axes(constraint.relation.gap)
        indices = [r.index for r in (*constraint.ranges, *at)]
        held = _entry_form(constraint, at).expanded([x]).split([x])[0].terms
        if (
            len(held) != 1
            or held[0].over
            or len(held[0].factors) != 1
            or held[0].factors[0][1] != 1
        ):
            return 0
        member = held[0].factors[0][0]
        is_own = (member.children[1:] if isinstance(member, Entry) else ()) == tuple(indices)
        if (member.base if isinstance(member, Entry) else member) != x or (
            constraint.relation.op == "=" and not is_own
        ):
            return 0
        return 1 if held[0].coefficient > 0 else -1

    def _trials(self, constraints: list[Constraint], held: list[Symbol]) -> Iterator[Expr]:
        """Yield values to try in every entry: 0, 1, and whatever solves an equation like Σx = P."""
        yield from (ZERO, ONE)
        for c in constraints:
            if c.relation.op == "=" and not c.ranges and not c.relation.gap.shape:
                start, end = (_filled(_entry_form(c, ()), held, value) for value in (ZERO, ONE))
                slope = (end - start).expr
                if self.setting.facts.signs(slope) in ({1}, {-1}):
                    yield normal(-start.expr / slope).expr

    def _holds(self, constraint: Constraint, held: list[Symbol], value: Expr) -> bool:
        relation = constraint.relation
        gap = _filled(_entry_form(constraint, axes(relation.gap)), held, value)
        allowed = {0} if relation.op == "=" else {-1} if relation.is_strict else {-1, 0}
        return not gap.symbols & set(held) and self.setting.facts.signs(gap) <= allowed


def _entry_form(constraint: Constraint, at: tuple[Range, ...]) -> Form:
    return normal(constraint.relation.standard, [r.index for r in at])


def _filled(form: Form, variables: list[Symbol], value: Expr) -> Form:
    """Return the form with one value in every entry of the variables, where that can be written."""

    def fill(expr: Expr) -> Expr:
        base = expr.base if isinstance(expr, Entry) else expr
        if base in variables and not expr.shape:
            return value
        if isinstance(expr, Norm) and expr.operand in variables and value == ZERO:
            return ZERO
        return expr if expr.shape else expr.map(fill)

    return normal(fill(form.expanded(variables).expr)).expanded()


def _strictly(relation: Relation) -> Relation:
    return (
        replace(relation, op=">" if relation.op[0] == ">" else "<")
        if relation.op != "="
        else relation
    )


def _inside(
    expr: Expr, over: tuple[Range, ...], variables: frozenset[Symbol]
) -> Iterator[Constraint]:
    """Yield the conditions for a point to be in the interior of an expression's domain."""
    for child in expr.children:
        yield from _inside(child, (*over, expr.over) if isinstance(expr, Sum) else over, variables)
    for relation in own_domain(expr):
        if not relation.symbols & variables or Facts().signs(relation.gap) <= set(
            SIGNS[relation.op]
        ):
            continue  # as for √(x² + y²), the domain is everything
        strict = Relation(relation.left**2, ">") if relation.op == "!=" else _strictly(relation)
        yield Constraint(strict, None, tuple(r for r in over if r.index in relation.symbols))

"""A dual problem with the whole of its derivation, as data and as a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from kktlab.derive.lagrangian import Lagrangian
from kktlab.derive.posing import joined, posed
from kktlab.document import (
    Block,
    Display,
    Document,
    Explained,
    Inline,
    Section,
    Table,
    listing,
    say,
)
from kktlab.document.text import to_text
from kktlab.duality.preparation import Setting
from kktlab.duality.strength import Strength, strength
from kktlab.duality.working import brief
from kktlab.model.expr import Expr, Symbol
from kktlab.model.functions import domain
from kktlab.model.normal import Form, normal
from kktlab.model.printing import source
from kktlab.model.statement import Constraint, Statement


class Kind(StrEnum):
    LAGRANGE = "Lagrange"  # optimise the dual function g
    WOLFE = "Wolfe"  # optimise L subject to ∇ₓL = 0


@dataclass(frozen=True, repr=False)
class Derivation(Explained):
    """How a dual problem follows from its primal."""

    start: Lagrangian  # of the primal as the user stated it
    kind: Kind
    statement: Statement  # the dual
    lagrangian: Lagrangian  # its statement has any new variables, and lacks the kept constraints
    setting: Setting  # the primal as it was dualised, before any new variables
    kept: tuple[Constraint, ...] = ()
    definitions: tuple[Constraint, ...] = ()  # of the new variables
    notes: tuple[Block, ...] = ()
    steps: tuple[Block, ...] = ()
    function: Expr | None = None  # g before tidying; None if it is infinite everywhere, or unknown
    domain: tuple[Constraint, ...] = ()  # where g is finite
    tidying: tuple[Block, ...] = ()
    # Formulas, in the dual's variables, for primal variables and for multipliers tidied away.
    recovery: Mapping[Symbol, tuple[Constraint, ...]] = field(default_factory=dict)
    provisos: tuple[Constraint, ...] = ()  # on the data
    has_open_edge: bool = False  # g is also finite at some limits of the dual's feasible points
    asked_to_keep: tuple[int, ...] = ()  # positions among the primal's constraints, from 1
    time_limit: float = 10  # for the solving that `strong_duality` may need

    @property
    def primal(self) -> Statement:
        return self.start.statement

    @property
    def assumes_more(self) -> bool:
        """Whether the dual holds for less data than the primal is stated for."""
        return self.statement.assumptions != self.primal.assumptions

    @cached_property
    def form(self) -> Form:
        """The dual's objective in index notation."""
        return normal(self.statement.objective)

    @cached_property
    def strong_duality(self) -> Strength:
        """Whether the two optimal values are equal, and why. This may solve both problems."""
        return strength(self)

    def document(self) -> Document:
        title = "Dual" if self.kind == Kind.LAGRANGE else "Wolfe dual"
        sections = [
            posed(self.statement, title=title),
            *self._set_up(),
            Section(
                "Minimise L" if self.lagrangian.direction > 0 else "Maximise L",
                self.steps + self._function(),
            ),
            Section("Tidy", self.tidying),
            Section("Recovery", self._recovery()),
            Section("Duality", self.strong_duality.blocks),
        ]
        return Document(tuple(section for section in sections if section.blocks))

    def _set_up(self) -> list[Section]:
        problem, lagrangian = self.lagrangian.sections()
        blocks = list(self.notes)
        if self.kept:
            over = listing(joined(list(map(brief, self.kept))), last=" and ")
            blocks.insert(0, say("Kept out of L, to limit the variables instead: {}.", over))
        if self.provisos:
            blocks.append(say("What follows is for {}.", listing(self.provisos, last=" and ")))
        lagrangian = replace(lagrangian, blocks=(*lagrangian.blocks, *blocks))
        if self.lagrangian.statement.variables == self.primal.variables:
            prices = {p.constraint.multiplier: p.price for p in self.lagrangian.priced}
            labels = [prices.get(c.multiplier or "") for c in self.primal.constraints]
            return [
                posed(self.primal, labels, "Primal")
                if self.kept
                else replace(problem, title="Primal"),
                lagrangian,
            ]
        stated = replace(self.lagrangian.statement, parameters=(), assumptions=())
        stated = replace(stated, constraints=stated.constraints + self.kept)
        labels = [*(p.price for p in self.lagrangian.priced), *[None] * len(self.kept)]
        why = say("The same problem, in variables over which L is easier to optimise:")
        rewritten = Section("Rewritten", (why, *posed(stated, labels).blocks))
        return [posed(self.primal, title="Primal"), rewritten, lagrangian]

    def _function(self) -> tuple[Block, ...]:
        if self.kind == Kind.WOLFE:
            why = (
                "So this is not the Lagrange dual but Wolfe's, which optimises L itself over the "
                "points where its gradient in the primal variables is 0. For the Lagrange dual "
                "function of a small problem, try --function, or dual_function() in Python."
            )
            return (say(why),)
        infinite = "−∞" if self.lagrangian.direction > 0 else "+∞"
        if self.function is None:
            void = "So the dual function is {} everywhere, and the dual has no feasible point."
            return (say(void, infinite),)
        lead = say("What is left of L is the dual function")
        multipliers = [p.multiplier for p in self.lagrangian.priced]
        if extra := [u for u in self.statement.variables if u not in multipliers]:
            best = "greatest" if self.lagrangian.direction > 0 else "least"
            lead = say(
                "So the dual function is the {} value, over {}, of",
                best,
                listing(extra, last=" and "),
            )
        rows: list[tuple[Inline, ...]] = [
            ("" if k else "where", line) for k, line in enumerate(joined(self.domain))
        ]
        blocks: list[Block] = [
            lead,
            Display(self.function),
        ]
        blocks += [Table(tuple(rows))] if rows else []
        if self.primal.sense == "max" and self.lagrangian.direction > 0:
            blocks.append(say("The dual minimises its negative, so as to bound the maximum."))
        return tuple(blocks)

    def _recovery(self) -> tuple[Block, ...]:
        if self.function is None:
            return ()
        variables = self.lagrangian.statement.variables
        formulas = [c for x in variables for c in self.recovery.get(x, ())]
        others = [x for x in self.primal.variables if x not in self.recovery and x in variables]
        blocks: list[Block] = []
        if formulas:
            limits = {s for c in formulas for r in domain(c.relation.right) for s in r.symbols}
            where = ", where this is defined" if limits & set(self.statement.variables) else ""
            blocks.append(
                say("If there is no gap, the dual's solution gives the primal's{}:", where)
            )
            blocks.append(Table(tuple((formula,) for formula in formulas)))
        if others:
            blocks.append(
                say(
                    "L does not fix {}: use the primal constraints and complementary slackness.",
                    listing(others, last=" or "),
                )
            )
        return tuple(blocks)

    def as_data(self) -> dict[str, Any]:
        dual = self.statement
        return {
            "kind": str(self.kind),
            "sense": dual.sense,
            "objective": str(dual.objective),
            "constraints": list(map(source, dual.constraints)),
            "variables": list(map(str, dual.variables)),
            "parameters": list(map(str, dual.parameters)),
            **self.lagrangian.as_data(),
            "kept": list(map(source, self.kept)),
            "definitions": list(map(source, self.definitions)),
            "steps": [
                to_text(Document((step,))) for step in (*self.notes, *self.steps, *self.tidying)
            ],
            "recovery": {x.name: list(map(source, found)) for x, found in self.recovery.items()},
            "provisos": list(map(source, self.provisos)),
            "strong_duality": self.strong_duality.as_data(),
        }

"""A dual problem with the whole of its derivation, as data and as a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from kktlab.derive.lagrangian import Lagrangian
from kktlab.derive.posing import joined, posed
from kktlab.document import Block, Document, Explained, Section, Table, listing, say
from kktlab.document.text import to_text
from kktlab.duality.preparation import Setting
from kktlab.duality.strength import Strength, strength
from kktlab.model.expr import Expr, Symbol
from kktlab.model.normal import Form, normal
from kktlab.model.printing import source
from kktlab.model.statement import Constraint, Statement


class Kind(StrEnum):
    LAGRANGE = "Lagrange"  # optimise the dual function g
    WOLFE = "Wolfe"  # optimise L subject to ∇ₓL = 0


@dataclass(frozen=True, repr=False)
class Derivation(Explained):
    """How a dual problem follows from its primal."""

    primal: Statement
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
    time_limit: float = 10  # for the solving that `strong_duality` may need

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
        kept = [replace(c, multiplier=None) for c in self.kept]
        blocks = list(self.notes)
        if kept:
            over = listing(joined(kept), last=" and ")
            blocks.insert(0, say("L is taken over {}, with no multiplier for that.", over))
        if self.provisos:
            blocks.append(say("What follows holds for {}.", listing(self.provisos, last=" and ")))
        lagrangian = replace(lagrangian, blocks=(*lagrangian.blocks, *blocks))
        if not self.definitions and not kept:
            return [replace(problem, title="Primal"), lagrangian]
        why = say("New variables make L fall into simpler pieces. The problem is equivalent to:")
        rewritten = Section("Rewritten", (why, *problem.blocks))
        primal = posed(self.primal, self._labels() if not self.definitions else (), "Primal")
        return [primal, *([rewritten] if self.definitions else []), lagrangian]

    def _labels(self) -> list[Expr | None]:
        prices = {p.constraint.multiplier: p.price for p in self.lagrangian.priced}
        return [prices.get(c.multiplier) if c.multiplier else None for c in self.primal.constraints]

    def _function(self) -> tuple[Block, ...]:
        if self.kind == Kind.WOLFE:
            return (
                say(
                    "So this is not the Lagrange dual but Wolfe's: it optimises L over the points where its gradient in the primal variables is 0."
                ),
            )
        infinite = "−∞" if self.lagrangian.direction > 0 else "+∞"
        if self.function is None:
            return (
                say(
                    "So the dual function is {} everywhere, and the dual has no feasible point.",
                    infinite,
                ),
            )
        lines = joined(self.domain)
        where = say(", where {}", listing(lines, ",  ")) if lines else ""
        blocks = [say("What is left is the dual function {}{}.", self.function, where)]
        if self.primal.sense == "max" and self.lagrangian.direction > 0:
            blocks.append(
                say("The dual minimises its negative, so as to bound the original maximum.")
            )
        return tuple(blocks)

    def _recovery(self) -> tuple[Block, ...]:
        if self.function is None:
            return ()
        variables = self.lagrangian.statement.variables
        formulas = [c for x in variables for c in self.recovery.get(x, ())]
        others = [x for x in self.primal.variables if x not in self.recovery and x in variables]
        blocks: list[Block] = []
        if formulas:
            blocks.append(say("If there is no gap, the dual's solution gives the primal's:"))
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

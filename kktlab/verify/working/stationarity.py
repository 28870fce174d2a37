"""Hand-written stationarity conditions. The other KKT conditions may come with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from kktlab.deadline import Deadline
from kktlab.derive.kkt import KKT
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, say
from kktlab.errors import ParseError
from kktlab.model.expr import Symbol
from kktlab.model.functions import domain
from kktlab.model.statement import Constraint
from kktlab.verify.verdict import Code, Finding
from kktlab.verify.working.examples import counterexample
from kktlab.verify.working.forms import (
    Condition,
    Renaming,
    best_renaming,
    contrast,
    follows,
    in_their_names,
    substitution,
)
from kktlab.verify.working.signs import declared_negative, on_signs
from kktlab.verify.working.transcript import Transcript, checked_text, transcripts

# The "∂L/∂x =" or "L_x:" that may stand before an equation.
_LABEL = re.compile(
    r"(?:(?:∂|d|\\partial ?)(?:L|ℒ) ?/ ?(?:∂|d|\\partial ?)\\?[\w{}]+"
    r"|\\frac\{\\partial [^{}]*(?:\{L\})?\}\{\\partial [^{}]*(?:\{\w*\})?\}"
    r"|(?:∇|\\nabla)_?\{?\\?\w+\}? ?L|\bL_\{?\\?\w+\}?)"
    r"\s*(?:= ?0 ?(?:=>|⇒|:|\\implies|\\Rightarrow)|[=:])"
)


@dataclass(frozen=True)
class _Truth:
    """The KKT conditions in one convention."""

    lagrangian: Lagrangian

    @cached_property
    def required(self) -> list[tuple[Symbol, Condition]]:
        kkt, priced = KKT(self.lagrangian), self.lagrangian.priced
        bounded = {x for p in priced if p.implicit for x in p.h.symbols}
        variables = self.lagrangian.statement.variables
        found = [(x, Condition.of(c)) for x in variables for c in kkt.in_variable(x, x in bounded)]
        return [(x, condition) for x, condition in found if condition.form]

    @cached_property
    def allowed(self) -> list[Condition]:
        groups = KKT(self.lagrangian).conditions
        others = (c for name, group in groups.items() if name != "stationarity" for c in group)
        return [*(condition for _, condition in self.required), *map(Condition.of, others)]

    def cost(self, transcript: Transcript, renaming: Renaming) -> float:
        renamed = transcript.map(lambda expr: expr.replace(substitution(renaming)))
        theirs = list(map(Condition.of, renamed.relations))
        differing = sum(min((c.distance(true) for true in self.allowed), default=1) for c in theirs)
        differing += sum(min(c.distance(true) for c in theirs) for _, true in self.required)
        return differing and differing + sum(sign < 0 for _, sign in renaming.values()) / 100


def check_stationarity(lagrangian: Lagrangian, text: str, deadline: Deadline) -> Iterator[Finding]:
    readings = transcripts(lagrangian, "", _LABEL.sub(" ", checked_text(text)))
    if not readings[0].relations:
        raise ParseError("There is no equation here. Write them as in 2x + λ = 0, 2y + λ = 0.")
    bare = replace(lagrangian.convention, implicit_bounds=not lagrangian.convention.implicit_bounds)
    truths = [_Truth(lagrangian), _Truth(Lagrangian(lagrangian.statement, bare))]
    if not any(p.implicit for truth in truths for p in truth.lagrangian.priced):
        truths.pop()
    truth, transcript, renaming = _best_reading(truths, readings)
    priced = {p.multiplier: p for p in truth.lagrangian.priced}
    # From here on the problem's multipliers take the student's names and signs.
    back = in_their_names(renaming, transcript.multipliers, list(priced))

    def as_theirs(condition: Condition) -> Condition:
        return Condition.of(condition.constraint.map(lambda expr: expr.replace(back)))

    comparison = _Comparison(
        truth.lagrangian,
        list(map(Condition.of, transcript.relations)),
        [(x, as_theirs(condition)) for x, condition in truth.required],
        list(map(as_theirs, truth.allowed)),
        [*transcript.multipliers, *(s for m in priced for s in back.get(m, m).symbols)],
        deadline,
    )
    if findings := list(comparison.findings()):
        yield from findings
        return
    roles = {name: (priced[m], sign) for name, (m, sign) in renaming.items()}
    yield from on_signs(truth.lagrangian, roles, declared_negative(transcript.relations))
    if truth is not truths[0] and bare.implicit_bounds:
        words = "You give the variables' signs no multipliers, as in the kuhn-tucker convention."
        yield Finding(Code.OTHER_CONVENTION, words)


def _best_reading(
    truths: Sequence[_Truth], readings: Sequence[Transcript]
) -> tuple[_Truth, Transcript, Renaming]:
    found = []
    for truth in truths:
        ours = [p.multiplier for p in truth.lagrangian.priced if not p.implicit]
        for transcript in readings:
            cost = partial(truth.cost, transcript)
            renaming, least = best_renaming(transcript.multipliers, ours, cost)
            if not least:
                return truth, transcript, renaming
            found.append((least, (truth, transcript, renaming)))
    return min(found, key=lambda pair: pair[0])[1]


@dataclass(frozen=True)
class _Comparison:
    """The student's conditions beside the true ones, all in the student's names."""

    lagrangian: Lagrangian
    theirs: list[Condition]
    required: list[tuple[Symbol, Condition]]
    allowed: list[Condition]
    multipliers: list[Symbol]
    deadline: Deadline

    def findings(self) -> Iterator[Finding]:
        statement = self.lagrangian.statement
        defined = [c for expr in statement.expressions() for c in domain(expr)]
        true = [*defined, *(c.constraint.relation for _, c in self.required)]
        others = [[*defined, c.constraint.relation] for c in self.allowed[len(self.required) :]]
        doubtful = [
            c
            for c in self.theirs
            if all(map(c.distance, self.allowed))
            and not any(
                follows(self.lagrangian, known, c.constraint.relation, self.deadline)
                for known in (true, *others)
            )
        ]
        yield from map(self._on_doubtful, doubtful)
        given = [*defined, *(c.constraint.relation for c in self.theirs)]
        for x, wanted in self.required if not doubtful else []:
            if all(c.distance(wanted) for c in self.theirs) and not follows(
                self.lagrangian, given, wanted.constraint.relation, self.deadline
            ):
                yield self._on_missing(x, wanted)

    def _on_doubtful(self, condition: Condition) -> Finding:
        for priced in self.lagrangian.priced:
            active = replace(priced.constraint, relation=replace(priced.relation, op="="))
            if not condition.distance(Condition.of(active)):
                why = say("{} is an inequality, and may be slack", priced.constraint)
                return Finding(
                    Code.WRONG_CONSTRAINT,
                    say("{} is not one of the conditions: {}.", condition.constraint, why),
                )
        x, nearest = min(
            self.required or [(Symbol("x"), condition)],
            key=lambda pair: condition.distance(pair[1]),
        )
        words, cure = contrast(
            self.lagrangian,
            condition.form,
            nearest.form * nearest.scale_to(condition),
            condition.extent,
        )
        if condition.kind != nearest.kind and condition.distance(nearest) == 1:
            words, cure = "Check whether it is an equation, and for which indices.", ""
        system = [true.constraint for _, true in self.required]
        example = self._example(system, nearest.constraint, condition.constraint)
        if example is None:
            return Finding(Code.UNDECIDED, say("kktlab could not check {}.", condition.constraint))
        return Finding(
            Code.WRONG_TERM,
            say("{} is not stationarity in {}. {}", condition.constraint, Symbol(x.name), words),
            say(
                "{} At {}, the true {} holds and yours does not.", cure, example, nearest.constraint
            ),
        )

    def _on_missing(self, x: Symbol, wanted: Condition) -> Finding:
        example = self._example([c.constraint for c in self.theirs], None, wanted.constraint)
        if example is None:
            words = say("kktlab could not tell if your conditions give stationarity in {}.", x)
            return Finding(Code.UNDECIDED, words)
        words = say("Stationarity in {} is missing.", Symbol(x.name))
        spoiler = say("It is {}. At {}, yours hold and it does not.", wanted.constraint, example)
        return Finding(Code.WRONG_CONSTRAINT, words, spoiler)

    def _example(
        self, system: list[Constraint], chief: Constraint | None, other: Constraint
    ) -> Inline | None:
        statement = self.lagrangian.statement
        defined = [statement.objective]
        return counterexample(
            statement, self.multipliers, system, other, defined, self.deadline, chief
        )

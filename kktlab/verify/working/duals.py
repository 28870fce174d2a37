"""A hand-written dual problem, or dual function, against the one that kktlab derives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, listing, say
from kktlab.duality import dualise
from kktlab.duality.derivation import Derivation, Kind
from kktlab.model.arrays import Entry
from kktlab.model.expr import Expr, Symbol
from kktlab.model.statement import Constraint, Relation, Sense, Statement
from kktlab.model.values import UNSURE, compare
from kktlab.solve import solve
from kktlab.solve.phrases import shown
from kktlab.solve.solution import Solution, Status
from kktlab.verify.notation import split
from kktlab.verify.verdict import Code, Finding
from kktlab.verify.working.examples import Instance, counterexample, instances, symbols_in
from kktlab.verify.working.forms import (
    Condition,
    Renaming,
    best_renaming,
    contrast,
    expanded,
    follows,
    in_their_names,
    substitution,
)
from kktlab.verify.working.transcript import Transcript, checked_text, transcripts, without_name

_DECLARATION = re.compile(r"^\s*(?:given|over)\b.*$", re.MULTILINE | re.IGNORECASE)
_SENSE = re.compile(
    r"\s*\\?(min|max|inf|sup)(?:imi[sz]e|imum)?(?![a-z])\s*(?:_\{((?:[^{}]|\{[^{}]*\})*)\}|_\\?\w+)?",
    re.IGNORECASE,
)
_SUBJECT_TO = re.compile(
    r"(?:\\text\{\s*)?(?:\bs\.\s?t\.?|\b(?:subject to|such that|where|with|if)\b)(?:\s*\})?:?",
    re.IGNORECASE,
)


def check_dual(lagrangian: Lagrangian, text: str, deadline: Deadline) -> Iterator[Finding]:
    derivation = dualise(lagrangian, [])
    if derivation.kind is not Kind.LAGRANGE:
        yield Finding(Code.UNDECIDED, "kktlab has no formula for this dual to compare yours with.")
        return
    forms = list(_forms(derivation))
    sense, objective, constraints = _parts(checked_text(text))
    readings = transcripts(lagrangian, objective, constraints, forms[-1].variables)
    primal = set(lagrangian.statement.variables) - set(forms[0].variables)
    if left := sorted(primal & readings[0].formula.symbols, key=str):
        # With equations that tie them to the multipliers, this may be Wolfe's dual.
        is_tied = any(c.relation.symbols & primal for c in readings[0].relations)
        words = say(
            "Your dual still has {}. Optimise L over the primal variables to remove them.",
            listing(Symbol(x.name) for x in left),
        )
        yield Finding(Code.UNDECIDED if is_tied else Code.WRONG_TERM, words)
        return
    is_reversed = sense not in (None, forms[0].sense)
    if is_reversed:  # max g is also min −g
        forms = [replace(f, sense=sense or f.sense, objective=-f.objective) for f in forms] + forms
    theirs, ours = _nearest(readings, forms)
    if is_reversed and ours.sense != sense:
        verb = "maximised" if ours.sense == "max" else "minimised"
        yield Finding(Code.WRONG_SENSE, say("The dual function is to be {}.", verb))
    yield from _Duals(lagrangian, theirs, ours, deadline).findings(is_function=sense is None)


def _forms(derivation: Derivation) -> Iterator[Statement]:
    """Yield the dual, and the dual with the slack multipliers that kktlab tidies away."""
    yield (tidy := derivation.statement)
    if (g := derivation.function) is not None and derivation.tidying:
        names = tuple(p.multiplier for p in derivation.lagrangian.priced if not p.implicit)
        is_negated = (derivation.lagrangian.direction > 0) != (tidy.sense == "max")
        objective = -g if is_negated else g
        yield replace(tidy, objective=objective, constraints=derivation.domain, variables=names)


def _nearest(
    readings: Sequence[Transcript], forms: Sequence[Statement]
) -> tuple[Transcript, Statement]:
    """Return the reading and the form that are most alike, the form in the student's names."""
    found = []
    for ours, theirs in product(forms, readings):
        cost = partial(_cost, theirs, ours, list(map(Condition.of, ours.constraints)))
        renaming, least = best_renaming(theirs.multipliers, ours.variables, cost)
        found.append((least, theirs, ours, renaming))
        if not least:
            break
    _, theirs, ours, renaming = min(found, key=lambda item: item[0])
    back = in_their_names(renaming, theirs.multipliers, ours.variables)
    variables = tuple(s for m in ours.variables for s in back.get(m, m).symbols)
    return theirs, replace(ours.map(lambda expr: expr.replace(back)), variables=variables)


def _parts(text: str) -> tuple[Sense | None, str, str]:
    """Return the sense, if one is given, the objective and the constraints."""
    sense: Sense | None = None
    text, below = _DECLARATION.sub("", text).strip(), ""
    if found := _SENSE.match(text):
        sense = "min" if found[1].lower() in ("min", "inf") else "max"
        below = found[2] if re.search(r"[<>≤≥=]|\\[gl]e", found[2] or "") else ""
        text = text[found.end() :]
    head, *rest = _SUBJECT_TO.split(without_name(text))
    objective, *others = split(head.strip(), ",;")
    return sense, objective, "\n".join(filter(str.strip, [below, *others, *rest]))


def _cost(theirs: Transcript, ours: Statement, true: list[Condition], renaming: Renaming) -> float:
    """Count what differs. The objective is the surest guide to which name is which."""
    renamed = theirs.map(lambda expr: expr.replace(substitution(renaming)))
    given = list(map(Condition.of, renamed.relations))
    unmatched = len(theirs.multipliers) + len(ours.variables) - 2 * len(renaming)
    return (
        10 * len(expanded(renamed.formula - ours.objective).terms)
        + sum(min((c.distance(d) for d in true), default=1) for c in given)
        + sum(min((c.distance(d) for c in given), default=1) for d in true)
        + 3 * unmatched
    )


@dataclass(frozen=True)
class _Duals:
    """The student's dual beside the true one, both in the student's names."""

    lagrangian: Lagrangian
    theirs: Transcript
    ours: Statement
    deadline: Deadline

    @property
    def names(self) -> list[Symbol]:
        return list(dict.fromkeys([*self.theirs.multipliers, *self.ours.variables]))

    def findings(self, is_function: bool) -> Iterator[Finding]:
        given, true = self.theirs.relations, self.ours.constraints
        same_objective = Constraint(Relation(self.theirs.formula, "=", self.ours.objective))
        extra, missing = self._unmatched(given, true), self._unmatched(true, given)
        if is_function:  # then the multipliers' signs go without saying
            missing = [c for c in missing if not _is_sign(c)]
        is_objective_right = not expanded(same_objective.relation.gap) or follows(
            self.lagrangian, [c.relation for c in true], same_objective.relation, self.deadline
        )
        if is_objective_right and not extra and not missing:
            return
        # In other variables, or rescaled ones, a dual can look different and still be right.
        is_comparable = set(self.theirs.multipliers) <= set(self.ours.variables) and (
            is_objective_right or len(self.theirs.multipliers) == len(self.ours.variables)
        )
        found = list(self._on_constraints(extra, missing)) if is_comparable else []
        if not is_objective_right:
            agree, evidence = (None, "") if is_function else self._values_agree()
            if is_comparable and not agree:
                evidence = self._on_objective(same_objective) or evidence
            if evidence:
                words, cure = contrast(
                    self.lagrangian, expanded(self.theirs.formula), expanded(self.ours.objective)
                )
                words = say("The objective is not the dual function. {}", words)
                found.append(Finding(Code.WRONG_TERM, words, say("{} {}", cure, evidence)))
            elif agree:
                found = []
        yield from found or [
            Finding(
                Code.UNDECIDED,
                "Your dual is not the one that kktlab derives, but may be equivalent to it.",
            )
        ]

    def _unmatched(
        self, some: Sequence[Constraint], others: Sequence[Constraint]
    ) -> list[Constraint]:
        conditions, relations = list(map(Condition.of, others)), [c.relation for c in others]
        return [
            c
            for c in some
            if all(map(Condition.of(c).distance, conditions))
            and not follows(self.lagrangian, relations, c.relation, self.deadline)
        ]

    def _example(self, system: Sequence[Constraint], other: Constraint) -> Inline | None:
        formulas = self.theirs.formula, self.ours.objective
        statement = self.lagrangian.statement
        return counterexample(statement, self.names, system, other, formulas, self.deadline)

    def _on_constraints(
        self, extra: list[Constraint], missing: list[Constraint]
    ) -> Iterator[Finding]:
        for c in extra:
            if where := self._example(self.ours.constraints, c):
                spoiler = say("It rules out {}, which the dual allows.", where)
                yield Finding(
                    Code.WRONG_CONSTRAINT, say("{} is not a constraint of the dual.", c), spoiler
                )
        for c in missing:
            if where := self._example(self.theirs.relations, c):
                spoiler = say("It is {}, which rules out {}.", c, where)
                yield Finding(
                    Code.WRONG_CONSTRAINT, "A constraint of the dual is missing.", spoiler
                )

    def _on_objective(self, same: Constraint) -> Inline:
        where = self._example(self.ours.constraints, same)
        return say("The two differ at the feasible point {}.", where) if where else ""

    def _values_agree(self) -> tuple[bool | None, Inline]:
        """Solve both duals at small sizes: values that differ do so under any renaming."""
        agree = []
        for instance in instances(self.lagrangian.statement, self.names):
            a = self._solved(instance, self.theirs.formula, self.theirs.relations)
            b = self._solved(instance, self.ours.objective, self.ours.constraints)
            with suppress(*UNSURE):
                if a and b and a.status.is_proved and b.status.is_proved:
                    if _differ(a, b):
                        data = (
                            say("With {}, its", instance.described({})) if instance.data else "Its"
                        )
                        return False, say(
                            "{} optimal value is {}, not {}.",
                            data,
                            shown(a.optimum),
                            shown(b.optimum),
                        )
                    agree.append(True)
        return bool(agree) or None, ""

    def _solved(
        self, instance: Instance, objective: Expr, constraints: Sequence[Constraint]
    ) -> Solution | None:
        rows, formula = instance.rows(constraints), instance.formula(objective)
        if not (variables := tuple(symbols_in([Relation(formula, "="), *rows]))):
            return None
        problem = Statement(self.ours.sense, formula, tuple(map(Constraint, rows)), variables)
        return solve(Lagrangian(problem, self.lagrangian.convention), self.deadline.share(0.1))


def _differ(a: Solution, b: Solution) -> bool:
    if {a.status, b.status} & {Status.INFEASIBLE, Status.UNBOUNDED}:
        return a.status is not b.status
    return compare(a.optimum, b.optimum) != 0


def _is_sign(constraint: Constraint) -> bool:
    sides = (constraint.relation.gap, -constraint.relation.gap)
    return constraint.relation.op != "=" and any(isinstance(u, Symbol | Entry) for u in sides)

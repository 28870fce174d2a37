"""Checking an answer that is a formula in the parameters.

It is right where it is proved to match the general solution, regime by regime. It is wrong if, for
some values of the parameters, the check of an ordinary answer says so.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, starmap
from random import Random
from typing import Any

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, listing, say
from kktlab.errors import KKTLabError
from kktlab.model.expansion import substitute
from kktlab.model.expr import Symbol, as_expr
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE, At, Undefined, Value
from kktlab.solve.decide import witness
from kktlab.solve.parametric.region import Region, guarded, opposite
from kktlab.solve.phrases import equation
from kktlab.solve.program import Program
from kktlab.verify.answer import Answer, Stated, Typed
from kktlab.verify.cases import read_cases
from kktlab.verify.checker import Checker, renamed
from kktlab.verify.numbers import simple_number
from kktlab.verify.regimes import Doubt, in_words, interior, survey
from kktlab.verify.verdict import Code, Finding, Verdict, concluded

_DRAWS = 300
_SAMPLES = 4  # for each part in which the answer is not proved right

Values = dict[Symbol, Value]


@dataclass(frozen=True)
class ParametricChecker(Checker):
    """Checks answers to a problem in scalars that has parameters."""

    def verify(self, given: Any) -> Verdict:
        cases = self._read(read_cases, given)
        solution = self.reference.solution
        assumed = [c.relation for c in self.lagrangian.statement.assumptions]
        deadline = Deadline.after(self._seconds)
        whole = Region(assumed, deadline.share(0.6))
        found = survey(whole, cases, solution)
        for doubt in found.doubts:
            for values in _samples(self.lagrangian.statement.parameters, doubt, deadline):
                if (verdict := self._verdict_at(values, doubt.answer, deadline)) is not None:
                    return self._refuted(verdict, values, in_words(whole, found.right))
        remarks = [*found.remarks, *(f for case in cases for f in renamed(case.answer))]
        remarks += [_UNPROVED] if found.doubts or not found.is_finished else []
        once = {finding.code: finding for finding in remarks}.values()
        praise = say("Your answer holds for every value of the parameters.")
        shown = None if self.hints else solution
        return Verdict(solution.program, concluded(once, self.hints), (), shown, praise)

    def _verdict_at(self, values: Values, answer: Answer, deadline: Deadline) -> Verdict | None:
        """Return the verdict for these values of the parameters, if the answer is wrong there."""
        if not deadline.remaining:
            return None
        with suppress(KKTLabError, *UNSURE):
            data = {p: as_expr(value) for p, value in values.items()}
            numeric = Lagrangian(
                substitute(self.lagrangian.statement, data), self.lagrangian.convention
            )
            try:
                answer = _evaluated(answer, At(values))
            except Undefined as error:
                words = say("Your formula is not defined: it needs {}.", error.condition)
                return Verdict(Program(numeric), (Finding(Code.OUTSIDE_DOMAIN, words),))
            verdict = Checker(numeric, deadline.remaining / 4, self.hints).judge(answer)
            return verdict if verdict.correct is False else None
        return None

    def _refuted(self, verdict: Verdict, values: Values, condition: Inline) -> Verdict:
        where = listing(starmap(equation, values.items()))
        first, *others = verdict.findings
        start = say("With those values:") if condition else say("Take {}.", where)
        findings = [replace(first, diagnosis=say("{} {}", start, first.diagnosis)), *others]
        if condition:
            words = say("Your answer is right if {}, but it fails at {}.", condition, where)
            findings.append(Finding(Code.SOME_PARAMETERS, words))
        solution = None if self.hints else self.reference.solution
        return replace(verdict, findings=concluded(findings, self.hints), solution=solution)


_UNPROVED = Finding(
    Code.UNDECIDED,
    "kktlab found no values of the parameters at which your answer fails, but no proof either.",
)


def _samples(parameters: Sequence[Symbol], doubt: Doubt, deadline: Deadline) -> Iterator[Values]:
    """Yield values at which the answer may be wrong: simple ones first, then Z3's."""
    relations, claims = doubt.relations, doubt.claims

    def holds(conditions: Sequence[Relation], values: Values) -> bool | None:
        try:
            return all(map(At(values).holds, conditions))
        except Undefined:
            return False
        except UNSURE:
            return None

    random = Random(0)
    draws = (
        {p: simple_number(random, k // 8) for p in parameters}
        for k in range(_DRAWS)
        if deadline.remaining
    )
    yield from islice(
        (v for v in draws if holds(relations, v) and not (claims and holds(claims, v))), _SAMPLES
    )
    for failing in [*([opposite(claim)] for claim in guarded(claims)), interior(relations), []]:
        with suppress(*UNSURE):
            if at := witness([*relations, *failing], parameters, deadline.share(0.2)):
                yield {p: at(p) for p in parameters}


def _evaluated(answer: Answer, at: At) -> Answer:
    def number(typed: Typed) -> Typed:
        return replace(typed, value=at(as_expr(typed.value)))

    def point(stated: Stated) -> Stated:
        return Stated(
            {x: number(typed) for x, typed in stated.coordinates.items()},
            {k: number(typed) for k, typed in stated.prices.items()},
            stated.value and number(stated.value),
        )

    points, implied = (tuple(map(point, group)) for group in (answer.points, answer.implied))
    return replace(
        answer, points=points, implied=implied, bound=answer.bound and number(answer.bound)
    )

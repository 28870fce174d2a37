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

from flint import fmpq

from kktlab.deadline import Deadline, OutOfTime
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, listing, say
from kktlab.errors import KKTLabError
from kktlab.model.expansion import substitute
from kktlab.model.expr import ZERO, Expr, Symbol, add, as_expr
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undefined, Value
from kktlab.solve.decide import witness
from kktlab.solve.parametric import Cell, ParametricSolution, Regime
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.region import Region, guarded, opposite
from kktlab.solve.phrases import equation
from kktlab.solve.program import Program
from kktlab.solve.solution import Status
from kktlab.verify.answer import Answer, Stated, Typed
from kktlab.verify.cases import Case, read_cases
from kktlab.verify.checker import Checker, renamed
from kktlab.verify.points import omissions
from kktlab.verify.prices import opposite_conventions
from kktlab.verify.rounding import FAILURES
from kktlab.verify.verdict import Code, Finding, Verdict, concluded

_SIMPLE = [fmpq(n) for n in (2, 3, 5, 1, 7, 4)] + [
    fmpq(1, 2),
    fmpq(1, 3),
    fmpq(-1),
    fmpq(-2),
    fmpq(0),
    fmpq(1, 10),
    fmpq(20),
]
_DRAWS = 300
_SAMPLES = 4  # for each part in which the answer is not proved right

Values = dict[Symbol, Value]


@dataclass(frozen=True)
class _Part:
    """Where one case of the answer meets one regime."""

    region: Region
    answer: Answer
    regime: Regime


@dataclass(frozen=True)
class ParametricChecker(Checker):
    """Checks answers to a problem in scalars that has parameters."""

    def verify(self, given: Any) -> Verdict:
        cases = self._read(read_cases, given)
        solution = self.reference.solution
        assumed = [c.relation for c in self.lagrangian.statement.assumptions]
        deadline = Deadline.after(self._seconds)
        whole = Region(assumed, deadline.share(0.6))
        regimes = solution.regimes if isinstance(solution, ParametricSolution) else ()
        right: list[Cell] = []
        doubtful: list[tuple[Sequence[Relation], Answer, list[Relation]]] = []
        remarks: list[Finding] = []
        try:
            with Deadline(deadline.end + 1).enforced():
                for part in _parts(whole, cases, regimes or (Regime(((),), Status.UNKNOWN),)):
                    readings = list(_readings(solution.program, part))
                    if proved := next(
                        (r for r in readings if all(map(part.region.implies, r[0]))), None
                    ):
                        right.append(part.region.cell_within(whole))
                        remarks += proved[1]
                    else:
                        right += _smaller_part(whole, part, readings)
                        doubtful.append(
                            (part.region.relations, part.answer, readings[0][0] if readings else [])
                        )
                remarks += _left_out(whole, cases)
        except (OutOfTime, *FAILURES):
            doubtful += [([*assumed, *c.condition], c.answer, []) for c in cases if c.condition]
            doubtful += (
                [(assumed, cases[0].answer, [])]
                if cases[0].condition is None and len(cases) == 1
                else []
            )
            remarks.append(_UNPROVED)
        for relations, answer, claims in doubtful:
            for values in _samples(
                self.lagrangian.statement.parameters, relations, claims, deadline
            ):
                if (verdict := self._verdict_at(values, answer, deadline)) is not None:
                    return self._refuted(verdict, values, _condition(whole, right))
        remarks += [_UNPROVED] if doubtful else []
        remarks += [f for case in cases for f in renamed(case.answer)]
        once = {finding.code: finding for finding in remarks}.values()
        praise = say("Your answer holds for every value of the parameters.")
        shown = None if self.hints else solution
        return Verdict(solution.program, concluded(once, self.hints), (), shown, praise)

    def _verdict_at(self, values: Values, answer: Answer, deadline: Deadline) -> Verdict | None:
        """Return the verdict for these values of the parameters, if it is that the answer is wrong."""
        if not deadline.remaining:
            return None
        with suppress(KKTLabError, *FAILURES):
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
        findings = [replace(first, diagnosis=say("Take {}. {}", where, first.diagnosis)), *others]
        if condition:
            words = say("Your answer is right if {}, but it fails at {}.", condition, where)
            findings.append(Finding(Code.SOME_PARAMETERS, words))
        solution = None if self.hints else self.reference.solution
        return replace(verdict, findings=concluded(findings, self.hints), solution=solution)


_UNPROVED = Finding(
    Code.UNDECIDED,
    "kktlab found no values of the parameters at which your answer fails, but no proof either.",
)


def _parts(whole: Region, cases: Sequence[Case], regimes: Sequence[Regime]) -> Iterator[_Part]:
    stated = [case.condition for case in cases if case.condition is not None]
    for case in cases:
        rest = whole.outside(stated) if case.condition is None else [whole.given(case.condition)]
        for region in rest:
            for regime, cell in ((r, cell) for r in regimes for cell in r.cells):
                relations = guarded(cell)
                if not whole.excludes([*region.cell_within(whole), *relations]):
                    yield _Part(region.given(relations), case.answer, regime)


def _readings(program: Program, part: _Part) -> Iterator[tuple[list[Relation], list[Finding]]]:
    """Yield relations on the parameters that would make the answer right, with what to remark."""
    answer, regime = part.answer, part.regime
    if regime.status in answer.claim:
        yield answer.bound.bounds(regime.optimum or ZERO) if answer.bound else [], []
    if regime.status is not Status.OPTIMAL or answer.claim:
        return
    remarks = [f for stated in answer.points for f in omissions(program, stated)]
    if len(answer.points) < len(regime.points):
        remarks.append(
            Finding(Code.OTHER_OPTIMIZERS, say("The {} is attained elsewhere too.", program.goal))
        )
    flippable = [k for k in program.equalities if any(k in s.prices for s in answer.points)]
    for sign in (1, -1) if flippable else (1,):
        if sign < 0:
            others = listing(opposite_conventions(program.lagrangian, flippable[0]), last=" or ")
            words = say("Your signs are those of the {} convention.", others)
            remarks = [*remarks, Finding(Code.OTHER_CONVENTION, words)]
        options = [list(_claims(program, stated, regime, sign)) for stated in answer.points]
        best = [
            next((c for c in each if all(map(part.region.implies, c))), each[-1])
            for each in options
        ]
        yield [relation for claims in best for relation in claims], remarks


def _claims(
    program: Program, stated: Stated, regime: Regime, sign: int
) -> Iterator[list[Relation]]:
    """Yield ways to be right: to match a known optimiser, or to be feasible and as good."""
    optimum = regime.optimum or ZERO
    value = stated.value.bounds(optimum) if stated.value else []
    prices = {
        k: t.negated() if sign < 0 and k in program.equalities else t
        for k, t in stated.prices.items()
    }
    for point in regime.points:
        if point.prices or not prices:
            pairs = [(typed, point.at(x)) for x, typed in stated.coordinates.items()]
            pairs += [(typed, (point.prices or ())[k]) for k, typed in prices.items()]
            yield [*value, *(r for typed, true in pairs for r in typed.bounds(as_expr(true)))]
    known: dict[Expr, Expr] = {x: as_expr(t.value) for x, t in stated.coordinates.items()}
    claims = [*program.conditions, Relation(program.statement.objective, "=", optimum)]
    if prices:  # any that are left out are taken to be 0
        terms = [(as_expr(t.value), program.constraints[k]) for k, t in prices.items()]
        lagrangian = add(program.objective, *(m * c.h for m, c in terms))
        claims += [Relation(slope, "=") for slope in program.gradient(lagrangian)]
        claims += [Relation(m * c.h, "=") for m, c in terms]
        claims += [Relation(m, ">=") for m, c in terms if not c.is_equality]
    if len(known) == len(program.variables):
        yield [*value, *(claim.map(lambda side: side.replace(known)) for claim in claims)]
    else:
        yield [Relation(ZERO, ">")]


def _smaller_part(
    whole: Region, part: _Part, readings: Sequence[tuple[list[Relation], Any]]
) -> list[Cell]:
    """Return a piece of the part on which the answer is right, unless by mere coincidence."""
    for claims, _ in readings:
        if (inside := part.region.where(claims)) is not None:
            more = inside.cell_within(part.region)
            strict = [replace(r, op=r.op[0]) for r in more]  # type: ignore[arg-type]
            if all(r.op not in ("=", "!=") for r in more) and not part.region.excludes(strict):
                return [inside.cell_within(whole)]
    return []


def _condition(whole: Region, cells: Sequence[Cell]) -> Inline:
    """Return the cells in words, but for those that are mere boundaries."""
    with suppress(*FAILURES):
        whole = Region(whole.relations, Deadline.after(1))
        write, written = Writer(whole), []
        for cell in cells:
            strict = [replace(r, op=r.op[0]) for r in cell if r.op != "!="]  # type: ignore[arg-type]
            if all(r.op != "=" for r in cell) and not whole.excludes(strict):
                needed = list(dict.fromkeys(cell))
                for r in list(needed):
                    if whole.given(s for s in needed if s != r).implies(r):
                        needed.remove(r)
                written.append(listing(map(write.relation, needed), " and "))
        return listing(written, ", or if ") if written else ""
    return ""


def _left_out(whole: Region, cases: Sequence[Case]) -> Iterator[Finding]:
    stated = [case.condition for case in cases if case.condition is not None]
    if len(stated) == len(cases) and (rest := next(whole.outside(stated), None)):
        relations = map(Writer(whole).relation, rest.cell_within(whole))
        yield Finding(
            Code.INCOMPLETE, say("Say too what happens if {}.", listing(relations, " and "))
        )


def _samples(
    parameters: Sequence[Symbol],
    relations: Sequence[Relation],
    claims: Sequence[Relation],
    deadline: Deadline,
) -> Iterator[Values]:
    """Yield values at which the relations hold and, if there are any claims, one of them fails."""

    def holds(conditions: Sequence[Relation], values: Values) -> bool | None:
        try:
            return all(map(At(values).holds, conditions))
        except Undefined:
            return False
        except FAILURES:
            return None

    random = Random(0)
    draws = (
        {p: random.choice(_SIMPLE[: 3 + k // 8]) for p in parameters}
        for k in range(_DRAWS)
        if deadline.remaining
    )
    yield from islice(
        (v for v in draws if holds(relations, v) and not (claims and holds(claims, v))), _SAMPLES
    )
    for failing in [[opposite(claim)] for claim in guarded(claims)] or [[]]:
        with suppress(*FAILURES):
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

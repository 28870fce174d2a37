"""Where an answer in the parameters is proved to match the general solution, regime by regime."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from kktlab.deadline import Deadline
from kktlab.document import Inline, listing, say
from kktlab.model.expr import ZERO, Expr, add, as_expr
from kktlab.model.statement import Operator, Relation
from kktlab.model.values import UNSURE
from kktlab.solve.parametric import Cell, ParametricSolution, Regime
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.region import Region, guarded
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status
from kktlab.verify.answer import Answer, Stated
from kktlab.verify.cases import Case
from kktlab.verify.judging import omissions
from kktlab.verify.prices import opposite_conventions
from kktlab.verify.verdict import Code, Finding


@dataclass(frozen=True)
class Doubt:
    """A set of values of the parameters on which an answer is not proved right."""

    relations: Sequence[Relation]
    answer: Answer
    claims: Sequence[Relation] = ()  # where all of these hold, it is right


@dataclass
class Survey:
    right: list[Cell] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)
    is_finished: bool = False


@dataclass(frozen=True)
class _Part:
    """Where one case of the answer meets one regime."""

    region: Region
    answer: Answer
    regime: Regime


def survey(whole: Region, cases: Sequence[Case], solution: Solution) -> Survey:
    """Compare each case with each regime that it meets, for as long as time allows."""
    found = Survey()
    regimes = solution.regimes if isinstance(solution, ParametricSolution) else ()
    with suppress(*UNSURE), Deadline(whole.deadline.end + 1).enforced():
        for part in _parts(whole, cases, regimes or [Regime(((),), Status.UNKNOWN)]):
            readings = list(_readings(solution.program, part))
            if proved := [r for r in readings if all(map(part.region.implies, r[0]))]:
                found.right.append(part.region.cell_within(whole))
                found.remarks += proved[0][1]
            else:
                claims = readings[0][0] if readings else ()
                found.doubts.append(Doubt(part.region.relations, part.answer, claims))
                found.right += _smaller_part(whole, part, readings)
        found.remarks += _left_out(whole, cases)
        found.is_finished = True
    if not found.is_finished:
        stated = [case for case in cases if case.condition or len(cases) == 1]
        found.doubts += [Doubt([*whole.relations, *(c.condition or ())], c.answer) for c in stated]
    return found


def interior(relations: Sequence[Relation]) -> list[Relation]:
    """Return the relations with < for ≤ and > for ≥."""
    strict: dict[Operator, Operator] = {"<=": "<", ">=": ">"}
    return [replace(r, op=strict.get(r.op, r.op)) for r in relations]


def _has_interior(whole: Region, cell: Cell) -> bool:
    return all(r.op != "=" for r in cell) and not whole.excludes(interior(cell))


def _parts(whole: Region, cases: Sequence[Case], regimes: Sequence[Regime]) -> Iterator[_Part]:
    stated = [case.condition for case in cases if case.condition is not None]
    for case in cases:
        rest = whole.outside(stated) if case.condition is None else [whole.given(case.condition)]
        for region in rest:
            for regime, cell in ((r, cell) for r in regimes for cell in r.cells):
                relations = list(guarded(cell))
                if not whole.excludes([*region.cell_within(whole), *relations]):
                    yield _Part(region.given(relations), case.answer, regime)


def _readings(program: Program, part: _Part) -> Iterator[tuple[list[Relation], list[Finding]]]:
    """Yield relations on the parameters that would make the answer right, with what to remark."""
    answer, regime = part.answer, part.regime
    if regime.status in answer.claim and not answer.is_reversed:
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
        inside = part.region.where(claims)
        if inside is not None and _has_interior(part.region, inside.cell_within(part.region)):
            return [inside.cell_within(whole)]
    return []


def in_words(whole: Region, cells: Sequence[Cell]) -> Inline:
    """Return the cells in words, but for those that are mere boundaries."""
    with suppress(*UNSURE):
        whole = Region(whole.relations, Deadline.after(1))
        write, written = Writer(whole), []
        for cell in cells:
            if _has_interior(whole, cell):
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

"""A solution with parameters as a document, answer first, and as plain data."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kktlab.deadline import Deadline
from kktlab.derive.kkt import KKT
from kktlab.document import Block, Document, Inline, Section, Sentence, Step, Table, listing, say
from kktlab.model.expr import Pow
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE
from kktlab.solve.case_table import priced
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.regime import GeneralPoint, Regime, in_words
from kktlab.solve.parametric.region import Region, declared_range
from kktlab.solve.parametric.shape import is_convex_problem
from kktlab.solve.parametric.solution import ParametricSolution
from kktlab.solve.phrases import number_data
from kktlab.solve.program import Program
from kktlab.solve.solution import Status

_SECONDS_FOR_WORKING = 2.0


def report(solution: ParametricSolution) -> Document:
    if solution.detail <= 0:
        return Document(tuple(answer(solution)))
    program = solution.program
    sensitivity = solution.sensitivity(_SECONDS_FOR_WORKING * solution.detail)
    sections = {
        "KKT": KKT(program.lagrangian).blocks(),
        "Regimes" if solution.regimes[1:] else "Solution": tuple(_working(solution)),
        "Sensitivity": tuple(sensitivity.blocks(in_full=solution.detail >= 2)),
    }
    working = [Section(title, blocks) for title, blocks in sections.items() if blocks]
    return Document((*answer(solution), *program.lagrangian.sections(), *working))


def answer(solution: ParametricSolution) -> Iterator[Sentence]:
    """Yield the result, in a sentence for each regime."""
    program, (first, *others) = solution.program, solution.regimes
    if others:
        for regime in solution.regimes:
            yield say("If {}: {}.", in_words(regime.cells), _outcome(program, regime))
    elif first.status is Status.OPTIMAL:
        unique = " and unique" if first.all_optimizers else ""
        yield say("{} {} at {}.", program.goal.capitalize(), first.optimum or "", places(first))
        yield say("It is global{} for all the given parameters: {}.", unique, first.reason)
    elif first.status is Status.UNKNOWN:
        yield say("Undecided: {}.", first.reason)
    else:
        yield say("For all the given parameters {}: {}.", _outcome(program, first), first.reason)
    if bases := _assumed_non_negative(program):
        yield say("As an exponent has a letter in it, this takes {}.", listing(bases, last=" and "))


def _assumed_non_negative(program: Program) -> list[Relation]:
    """Return the bases that could be negative if their exponents turned out to be whole."""
    powers = [u for u in program.nodes if isinstance(u, Pow) and u.exponent.symbols]
    found = {Relation(u.base, ">="): u.exponent for u in sorted(powers, key=str)}
    typed = [
        c.relation for c in program.statement.constraints if program.degree(c.relation.gap) <= 1
    ]
    with suppress(*UNSURE):
        whole = declared_range(program, Deadline.after(_SECONDS_FOR_WORKING)).given(typed)
        fractional = {r for r, n in found.items() if whole.is_positive(n * (1 - n))}
        return [r for r in found if r not in fractional and not whole.implies(r)]
    return list(found)


def _outcome(program: Program, regime: Regime) -> Inline:
    goal, is_minimum = program.goal, program.direction > 0
    match regime.status:
        case Status.OPTIMAL:
            return say("{} {} at {}", goal, regime.optimum or "", places(regime))
        case Status.INFEASIBLE:
            return "the problem is infeasible"
        case Status.UNBOUNDED:
            return f"the objective is unbounded {'below' if is_minimum else 'above'}"
        case Status.NOT_ATTAINED:
            name = "infimum" if is_minimum else "supremum"
            return say("the {} {} is not attained", name, regime.optimum or "")
    return say("undecided, as {}", regime.reason)


def places(regime: Regime) -> Inline:
    def place(point: GeneralPoint) -> Inline:
        pairs = zip(point.program.variables, point.coordinates, strict=True)
        return listing(Relation(x, "=", u) for x, u in pairs)

    listed = listing(map(place, regime.points), " and at ")
    if len(regime.points) > 1 and _is_convex_throughout(regime):
        return say("{}, and at every point between", listed)
    return listed


def _is_convex_throughout(regime: Regime) -> bool:
    program = regime.points[0].program
    with suppress(*UNSURE):
        whole = declared_range(program, Deadline.after(_SECONDS_FOR_WORKING))
        return all(is_convex_problem(program, whole.given(cell)) for cell in regime.cells)
    return False


def _working(solution: ParametricSolution) -> Iterator[Block]:
    whole = declared_range(solution.program, Deadline.after(_SECONDS_FOR_WORKING))
    if len(solution.regimes) == 1:
        (only,) = solution.regimes
        if rows := [*_case(only), *_others(only)]:
            yield Table(tuple(rows))
        return
    for regime in solution.regimes:
        if regime.status.is_proved:
            rows = [*_case(regime), *_limits(regime, whole)]
            unique = "unique and global" if regime.all_optimizers else "global"
            rows.append((f"{unique} as" if regime.points else "because", regime.reason))
            yield Step(say("If {}:", in_words(regime.cells)), (Table((*rows, *_others(regime))),))


def _case(regime: Regime) -> Iterator[tuple[Inline, Inline]]:
    for point in (
        regime.points[:1] if regime.points and regime.points[0].program.constraints else ()
    ):
        yield "active", listing(point.active, ",  ") if point.active else "no constraint"
        prices = [(k, point.prices[k]) for k in point.binding] if point.prices else []
        for i, (k, price) in enumerate(prices):
            yield "" if i else "multipliers", priced(point.program, k, price)


def _limits(regime: Regime, whole: Region) -> Iterator[tuple[Inline, Inline]]:
    """Yield the KKT conditions that do not hold for all parameters, and so bound the regime."""
    found: list[Inline] = []
    with suppress(*UNSURE):
        for point in regime.points[:1] if len(regime.points) == 1 else ():
            write = Writer(whole)
            for k, c in enumerate(point.program.constraints):
                if c.is_equality or point.prices is None:
                    continue
                if k in point.binding:
                    label, wanted = Relation(c.multiplier, ">="), Relation(point.prices[k], ">=")
                else:
                    label, wanted = c.relation, c.relation.map(point.at)
                if -1 in whole.signs(-wanted.standard):
                    found.append(say("{}, that is {}", label, wanted.map(write)))
    for i, line in enumerate(found):
        yield "" if i else "valid while", line


def _others(regime: Regime) -> Iterator[tuple[Inline, Inline]]:
    if regime.points and not regime.all_optimizers:
        yield "", "Other points may do as well."


def solution_data(solution: ParametricSolution) -> dict[str, Any]:
    def formula(value: Any) -> dict[str, Any]:
        return {"exact": str(value), "approx": None}

    def point_data(point: GeneralPoint) -> dict[str, Any]:
        pairs = zip(point.program.variables, point.coordinates, strict=True)
        return {
            "coordinates": {x.name: number_data(u) for x, u in pairs},
            "multipliers": {m.name: number_data(u) for m, u in point.named_prices()},
            "active": list(map(str, point.active)),
        }

    program = solution.program
    return {
        "status": str(solution.status),
        "sense": program.statement.sense,
        "convention": program.lagrangian.convention.name,
        "parameters": [p.name for p in program.statement.parameters],
        "answer": " ".join(map(str, answer(solution))),
        "value": None if solution.status is Status.UNKNOWN else formula(solution.value),
        "complete": solution.complete,
        "optimizers": [
            {"coordinates": {name: formula(point[name]) for name in point}}
            for point in solution.optimizers
        ],
        "regimes": [
            {
                "condition": str(regime.condition),
                "status": str(regime.status),
                "value": None if regime.optimum is None else number_data(regime.optimum),
                "optimizers": list(map(point_data, regime.points)),
                "all_optimizers": regime.all_optimizers,
                "reason": str(regime.reason),
            }
            for regime in solution.regimes
        ],
    }

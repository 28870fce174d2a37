"""A solution as a document, answer first, and as plain data."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq

from kktlab.deadline import Deadline, OutOfTime
from kktlab.derive.kkt import KKT
from kktlab.document import Block, Document, Inline, Section, Sentence, listing, say
from kktlab.model.expr import Approximate, Irrational
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE, Undecided, compare
from kktlab.solve import local_report
from kktlab.solve.case_table import case_table, described, objective_symbol, priced
from kktlab.solve.classify import classify
from kktlab.solve.continua import Continuum
from kktlab.solve.decide import witness
from kktlab.solve.examine import has_independent_gradients
from kktlab.solve.hints import odd_roots, undeclared_parameters
from kktlab.solve.phrases import (
    LONGEST_FORMULA,
    closed_form,
    coordinates,
    identified,
    in_full,
    located,
    number_data,
    rounded,
)
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status

_MOST_OPTIMISERS = 4
_MOST_CONDITIONS = 40


def report(solution: Solution) -> Document:
    if solution.detail <= 0:
        return Document(tuple(answer(solution)))
    program = solution.program
    sections = {
        "Cases": case_table(solution) if solution.cases else _found_numerically(solution),
        "Candidates": local_report.candidates(solution) if _needs_comparing(solution) else (),
        "Proof" if solution.status.is_proved else "Progress": solution.argument,
        "Exactly": tuple(_exact_values(solution)),
        "Meaning": local_report.meaning(solution) if solution.status is Status.OPTIMAL else (),
    }
    size = len(program.variables) + len(program.constraints)
    if size > _MOST_CONDITIONS and solution.detail < 2:
        setting = [
            Section("KKT", (say("The problem is large. Ask for detail 2 to see its conditions."),))
        ]
    else:
        conditions = (*KKT(program.lagrangian).blocks(), *_why_necessary(solution))
        setting = [*program.lagrangian.sections(), Section("KKT", conditions)]
    working = [Section(title, blocks) for title, blocks in sections.items() if blocks]
    return Document((*answer(solution), *undeclared_parameters(solution), *setting, *working))


def answer(solution: Solution) -> Iterator[Sentence]:
    """Yield the result in a sentence or two."""
    program, reason = solution.program, solution.reason
    goal, side = program.goal, "below" if program.direction > 0 else "above"
    match solution.status:
        case Status.OPTIMAL:
            yield from _optimal(solution)
        case Status.INFEASIBLE:
            yield say("Infeasible: {}.", reason)
        case Status.UNBOUNDED:
            yield say("There is no {}: the objective is unbounded {}. {}", goal, side, reason)
        case Status.NOT_ATTAINED:
            name = "infimum" if program.direction > 0 else "supremum"
            value = in_full(solution.optimum)
            yield say("There is no {}: the {} {} is not attained. {}", goal, name, value, reason)
        case Status.BEST_FOUND:
            value, place = in_full(solution.optimum), _places(solution)
            yield say(
                "Best found: {} at {}. It is not proved to be the {}: {}.",
                value,
                place,
                goal,
                reason,
            )
        case _:
            yield say("Unknown: no feasible point was found, and none was ruled out: {}.", reason)
    if not solution.status.is_proved and solution.bound is not None:
        yield say("No feasible point has a value {} about {}.", side, rounded(solution.bound, 10))
    yield from odd_roots(program)


def _optimal(solution: Solution) -> Iterator[Sentence]:
    program, count = solution.program, len(solution.optimizers)
    if not solution.optimizers[0].is_certain:
        yield say(
            "{} {}. It is global: {}.",
            program.goal.capitalize(),
            in_full(solution.optimum),
            solution.reason,
        )
        yield say(
            "The objective matches it to nine digits at {}. Where it is attained is not proved.",
            _places(solution),
        )
        return
    start = say(
        "{} {} at {}.", program.goal.capitalize(), in_full(solution.optimum), _places(solution)
    )
    unique = " and unique" if solution.all_optimizers and count == 1 else ""
    yield say("{} It is global{}: {}.", start, unique, solution.reason)
    if sets := _optimal_sets(solution):
        parts = listing((described(program, s, "") for s in sets), ", and with ")
        which = say(" with {}", parts) if sets[0].relations else ""
        yield say("It is attained at every feasible point{}; those are samples.", which)
    elif not solution.all_optimizers:
        yield say("It may be attained at other points too.")
    elif count > 1:
        yield say("These {} are all the optimisers.", count)


def _optimal_sets(solution: Solution) -> list[Continuum]:
    with suppress(Undecided):
        height = solution.optimizers[0].height
        sets = {
            frozenset(s.relations): s
            for s in solution.continua
            if compare(s.samples[0].height, height) == 0
        }
        return [s for key, s in sets.items() if not any(other < key for other in sets)]
    return []


def _places(solution: Solution) -> Inline:
    variables, points = solution.program.variables, solution.optimizers
    kept = (
        points if solution.detail >= 2 else points[: _MOST_OPTIMISERS if len(variables) < 5 else 1]
    )
    places = [
        located(variables, kept[0].coordinates),
        *(coordinates(p.coordinates) for p in kept[1:]),
    ]
    more = [f"{len(points) - len(kept)} more"] if solution.all_optimizers else ["others"]
    more = more if len(kept) < len(points) else []
    return listing([*places, *more], last=" and ")


def _needs_comparing(solution: Solution) -> bool:
    points = solution.candidates
    if len(points) == 1 and solution.program.is_convex and points[0].prices is not None:
        with suppress(Undecided, OutOfTime):
            return not has_independent_gradients(points[0])
        return False
    return bool(points)


def _found_numerically(solution: Solution) -> tuple[Block, ...]:
    point = next((p for p in solution.optimizers if p.prices is not None and p.binding), None)
    if point is None or point.prices is None:
        return ()
    how = (
        "solved exactly"
        if point.is_exact
        else "enclosed rigorously"
        if point.is_certain
        else "solved numerically"
    )
    prices = listing(priced(solution.program, k, point.prices[k]) for k in point.binding)
    others = ", and every other multiplier is 0" * (len(point.binding) < len(point.prices))
    return (
        say("The cases are not listed. The one that gives this point was {}.", how),
        say("Its active constraints have {}{}.", prices, others),
    )


def _why_necessary(solution: Solution) -> Iterator[Block]:
    """Say which constraint qualification, if any, holds for the whole problem."""
    program = solution.program
    smooth = " at which the formulas are smooth" if program.kinks or program.edges else ""
    every = say("every {} satisfies these", f"{program.goal[:-3]}miser{smooth}")
    if not program.constraints:
        return
    if all(program.degree(c.h) <= 1 for c in program.constraints):
        yield say("The constraints are linear, so {}.", every)
    elif inside := _slater_point(program):
        yield say(
            "Slater's condition holds (the constraints are convex, and {} is feasible and "
            "strictly inside the curved ones), so {}.",
            inside,
            every,
        )
    else:
        yield say("Where the active constraints' gradients are independent (LICQ), {}.", every)


def _slater_point(program: Program) -> Inline | None:
    if not program.has_convex_constraints or len(program.variables) > 6:
        return None
    curved = [Relation(c.h, "<") for c in program.constraints if program.degree(c.h) > 1]
    with suppress(*UNSURE):
        origin = program.at([fmpq(0)] * len(program.variables))
        inside = [*program.conditions, *curved]
        at = (
            origin
            if all(map(origin.holds, inside))
            else witness(inside, program.variables, Deadline.after(0.3))
        )
        return None if at is None else coordinates([at(x) for x in program.variables])
    return None


def _exact_values(solution: Solution) -> Iterator[Block]:
    program, optimum = solution.program, solution.optimum
    if not solution.status.is_proved or optimum is None:
        return
    f = objective_symbol(program)
    if isinstance(optimum, Approximate) and optimum.radius and not solution.argument:
        low, high = optimum.middle - optimum.radius, optimum.middle + optimum.radius
        if rounded(low, 15) == rounded(high, 15):
            yield say("The {} is {}, proved to the digits shown.", program.goal, rounded(low, 15))
    named = [(f, optimum.value if isinstance(optimum, Irrational) else optimum)]
    named = [] if closed_form(optimum, LONGEST_FORMULA) else named
    for point in solution.optimizers[:1]:
        named = [*zip(program.variables, point.coordinates, strict=True), *named]
    for name, value in named[-6:]:
        if line := identified(name, value):
            yield say("{}", line)


def solution_data(solution: Solution) -> dict[str, Any]:
    deadline = Deadline.after(2)

    def point_data(point: Point) -> dict[str, Any]:
        pairs = zip(point.program.variables, point.coordinates, strict=True)
        return {
            "coordinates": {x.name: number_data(value) for x, value in pairs},
            "value": number_data(point.objective),
            "multipliers": {m.name: number_data(price) for m, price in point.named_prices()},
            "active": list(map(str, point.active)),
            "kind": str(classify(point, deadline.within(0.5)).kind),
            "irregularity": point.irregularity,
        }

    return {
        "status": str(solution.status),
        "sense": solution.program.statement.sense,
        "convention": solution.program.lagrangian.convention.name,
        "answer": " ".join(map(str, answer(solution))),
        "value": None if solution.optimum is None else number_data(solution.optimum),
        "bound": None if solution.bound is None else number_data(solution.bound),
        "complete": solution.complete,
        "optimizers": list(map(point_data, solution.optimizers)),
        "kkt_points": list(map(point_data, solution.kkt_points)),
        "other_candidates": list(map(point_data, solution.other_candidates)),
        "continua": [list(map(str, s.relations)) for s in solution.continua],
    }

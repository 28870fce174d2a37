"""What each candidate is, and what its multipliers mean."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.document import Block, Inline, Math, Matrix, Step, Table, listing, say
from kktlab.model.expr import Symbol
from kktlab.model.values import UNSURE, Value, approximate, exact, sign
from kktlab.solve.case_table import objective_symbol
from kktlab.solve.classify import classify, hessian
from kktlab.solve.examine import (
    Qualification,
    has_independent_gradients,
    multiplier_set,
    qualification,
)
from kktlab.solve.phrases import closed_form, coordinates, equation, joined, rounded, shown
from kktlab.solve.point import Irregularity, Kind, Point
from kktlab.solve.solution import Solution, Status

_MOST_POINTS = 8
_SECONDS_TO_CLASSIFY = 1.0

_ESCAPES = {
    Irregularity.DEPENDENT: "At {} the active constraints' gradients are dependent (LICQ and MFCQ "
    "both fail) and no multipliers exist, so the KKT conditions miss this candidate.",
    Irregularity.KINK: "At {} an abs, min or max changes formula, so there may be no gradient. "
    "Such a point is a candidate without the KKT test.",
    Irregularity.EDGE: "At {} a formula is on the edge of its domain. "
    "Such a point is a candidate without the KKT test.",
}
_QUALIFICATIONS = {
    Qualification.LICQ: "LICQ holds at {}.",
    Qualification.MFCQ: "MFCQ holds at {}, though LICQ fails.",
    None: "LICQ and MFCQ fail at {}, yet multipliers exist.",
}


def candidates(solution: Solution) -> tuple[Block, ...]:
    """Return the candidates, best first, each with its kind and the test that settled it."""
    program = solution.program
    # One sample stands for each continuum.
    repeats = {id(sample) for continuum in solution.continua for sample in continuum.samples[1:]}
    points = [point for point in solution.candidates if id(point) not in repeats]
    points.sort(key=lambda point: approximate(point.height))
    kept = points if solution.detail >= 2 else points[:_MOST_POINTS]
    deadline = Deadline.after(_SECONDS_TO_CLASSIFY)
    rows = [
        (coordinates(p.coordinates), coordinates([p.objective]), _kind(solution, p, deadline))
        for p in kept
    ]
    blocks: list[Block] = [Table(tuple(rows), ("point", objective_symbol(program), "kind"))]
    blocks += _qualifications(kept)
    if len(kept) < len(points):
        blocks.append(
            say("The other {} do no better. Ask for detail 2 to see them.", len(points) - len(kept))
        )
    for kind, sentence in _ESCAPES.items():
        if places := [coordinates(p.coordinates) for p in kept if p.irregularity is kind]:
            blocks.append(say(sentence, listing(places, last=" and ")))
    for point in kept[:2] if solution.detail < 2 else kept:
        if point.is_exact and not point.irregularity:
            with suppress(*UNSURE):
                blocks += [*_multiplier_set(point), *_bordered_hessian(point)]
    return tuple(blocks)


def _kind(solution: Solution, point: Point, deadline: Deadline) -> str:
    if solution.status is Status.OPTIMAL and any(map(point.coincides_with, solution.optimizers)):
        caveat = "" if solution.optimizers[0].is_certain else ", to nine digits"
        return f"global {solution.program.goal}{caveat}"
    program = solution.program
    if program.is_convex and solution.all_optimizers and solution.status is Status.OPTIMAL:
        return f"not a local {program.goal} (by convexity)"
    found = classify(point, deadline.within(_SECONDS_TO_CLASSIFY / 4))
    kind = "neither" if found.kind is Kind.SADDLE and len(point) == 1 else found.kind
    return f"{kind} (by {found.by})" if found.by else kind


def _qualifications(points: Sequence[Point]) -> Iterator[Block]:
    """Say which qualification holds at each KKT point with a curved active constraint."""
    groups: dict[Qualification | None, list[Point]] = {}
    for point in points:
        if point.prices is not None and point.is_certain:
            with suppress(*UNSURE):
                groups.setdefault(qualification(point), []).append(point)
    for name, group in groups.items():
        places = listing((coordinates(p.coordinates) for p in group), last=" and ")
        where = "each of these" if len(group) == len(points) > 1 else places
        if name is not Qualification.LINEARITY:
            yield say(_QUALIFICATIONS[name], where)


def _multiplier_set(point: Point) -> Iterator[Block]:
    if has_independent_gradients(point):
        return
    relations = multiplier_set(point)
    if any(closed_form(relation.right) is None for relation in relations):
        return
    place = coordinates(point.coordinates)
    which = say("any with {}", listing(relations)) if relations else "arbitrary"
    yield say("At {} the active gradients are dependent, and the multipliers are {}.", place, which)


def _bordered_hessian(point: Point) -> Iterator[Block]:
    """Show the second-derivative test of a calculus course, where it is the one that applies."""
    program = point.program
    n, m = len(program.variables), len(point.binding)
    if (
        point.binding != program.equalities
        or not m < n <= 4
        or not has_independent_gradients(point)
    ):
        return
    if program.is_convex and m < len(program.constraints):
        return
    border = [
        [point.at(s) for s in program.gradient(program.constraints[k].relation.gap)]
        for k in point.binding
    ]
    direction = program.lagrangian.direction
    matrix: list[list[Value]] = [[*[fmpq(0)] * m, *row] for row in border] + [
        [*(row[i] for row in border), *(direction * entry for entry in second)]
        for i, second in enumerate(hessian(point))
    ]
    sizes = range(2 * m + 1, m + n + 1)
    minors = [exact.determinant([row[:k] for row in matrix[:k]]) for k in sizes]
    names = [Symbol(f"H_{k}") for k in sizes]
    lowest = ["+" if m % 2 == 0 else "−" for _ in sizes]
    highest = ["+" if (k - m) % 2 == 0 else "−" for k in sizes]
    if direction != program.direction:  # L was built on −f
        lowest, highest = highest, lowest
    signs = ["−0+"[sign(minor) + 1] for minor in minors]
    if signs in (lowest, highest):
        verdict = f"So this is a {Kind.MINIMUM if signs == lowest else Kind.MAXIMUM}."
    elif "0" in (signs if m else signs[-1:]):  # with a border, a zero may be the ordering's fault
        verdict = "This test is inconclusive."
    else:
        verdict = "Neither fits, so this is a saddle."
    yield Step(
        say(
            "{} at {}:",
            "Bordered Hessian of the Lagrangian" if m else "Hessian",
            coordinates(point.coordinates),
        ),
        (
            Matrix(tuple(tuple(map(shown, row)) for row in matrix)),
            say(
                "Leading {}: {}. {} would show a local minimum, and {} a local maximum. {}",
                "minors" if len(minors) > 1 else "minor",
                listing(map(equation, names, minors)),
                say("Signs ({})", listing(lowest)),
                say("({})", listing(highest)),
                verdict,
            ),
        ),
    )


def meaning(solution: Solution) -> tuple[Block, ...]:
    """Return how the optimum responds to each active constraint, where a theorem says so."""
    program, point = solution.program, solution.optimizers[0]
    if point.prices is None or not point.binding:
        return ()
    with suppress(*UNSURE):
        if not has_independent_gradients(point):
            return (say("With dependent gradients, a multiplier need not be a rate of change."),)
        if program.is_convex:
            subject: Inline = f"the {program.goal}"
        elif classify(point, Deadline.after(0)).is_strict:
            many = say(" at {}", coordinates(point.coordinates)) if solution.optimizers[1:] else ""
            subject = say("this {}{}", program.goal, many)
        else:
            return ()
        kept = point.binding if solution.detail >= 2 else point.binding[:_MOST_POINTS]
        return tuple(_sensitivity(point, k, subject) for k in kept)
    return ()


def _sensitivity(point: Point, k: int, subject: Inline) -> Block:
    assert point.prices
    constraint, epsilon = point.program.constraints[k], Math("ε", r"\varepsilon")
    # Relaxing h ≤ 0 to h ≤ ε changes F by −με, and raising a right side changes h by ∓ε.
    rate = -point.program.direction * point.prices[k]
    action = say("Relaxing {} by {}", constraint.relation, epsilon)
    if constraint.is_equality:
        relation = constraint.relation
        is_turned = not relation.left.symbols and bool(relation.right.symbols)  # as in 10 = x + y
        rate = rate * constraint.orientation * (-1 if is_turned else 1)
        side = "left" if is_turned else "right"
        action = say("Raising the {} side of {} by {}", side, relation, epsilon)
    if (trend := sign(rate)) == 0:
        return say("{} does not change {}, to first order.", action, subject)
    size = trend * rate
    is_whole = isinstance(size, fmpq) and size.q == 1
    amount = (
        epsilon if size == 1 else joined(shown(size) if is_whole else rounded(size), epsilon, by="")
    )
    return say(
        "{} {} {} by about {}.", action, "raises" if trend > 0 else "lowers", subject, amount
    )

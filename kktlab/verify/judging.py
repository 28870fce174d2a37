"""Judging a true point against all that the student said of it: multipliers and value too."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kktlab.deadline import Deadline
from kktlab.document import listing, say
from kktlab.model.values import UNSURE, Undecided, Value, compare
from kktlab.solve.case_table import objective_symbol
from kktlab.solve.phrases import located
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution
from kktlab.verify.answer import Stated
from kktlab.verify.conditions import comes_to
from kktlab.verify.prices import check_prices
from kktlab.verify.standing import standing, why_not_kkt
from kktlab.verify.verdict import CheckedPoint, Code, Finding


def judged(point: Point, stated: Stated, solution: Solution, deadline: Deadline) -> CheckedPoint:
    """Return the check of a stated point, taken to stand for this feasible one."""
    found = standing(point, solution, deadline)
    try:
        prices, others = check_prices(point, stated.prices, deadline)
        others += _on_value(point, stated)
    except UNSURE:
        words = "kktlab could not check the multipliers or the value that you give."
        prices, others = None, [Finding(Code.UNDECIDED, words)]
    face_value = stated.face_value(point.program.variables)
    if not face_value:
        others = [*map(_without_point, others), *omissions(point.program, stated)]
    said = {finding.code for finding in found.findings}
    findings = [*found.findings, *(finding for finding in others if finding.code not in said)]
    if found.is_optimal:
        findings += _remarks(point, stated, prices)
    return CheckedPoint(
        stated,
        face_value,
        tuple(findings),
        point,
        prices,
        found.kind,
        found.is_optimal,
        direction=found.direction,
    )


def _on_value(point: Point, stated: Stated) -> Iterator[Finding]:
    if (typed := stated.value) and not typed.fits(point.objective):
        f = objective_symbol(point.program)
        words = say("{} is not the value of {} at your point.", typed.math(), f)
        spoiler = say("There {} {}.", f, comes_to(point.objective, bool(typed.slack)))
        yield Finding(Code.WRONG_VALUE, words, spoiler)


def _remarks(point: Point, stated: Stated, prices: tuple[Value, ...] | None) -> Iterator[Finding]:
    is_moved = any(
        t.slack and not _equal(t.value, point.at(x)) for x, t in stated.coordinates.items()
    )
    pairs = [(typed, prices[k]) for k, typed in stated.prices.items() if prices]
    pairs += [(stated.value, point.objective)] if stated.value else []
    if is_moved or any(t.slack and not _equal(t.value**2, true**2) for t, true in pairs):
        spoiler = say(
            "They are the rounding of {}.", located(point.program.variables, point.coordinates)
        )
        yield Finding(
            Code.ROUNDED, "Your decimals are correctly rounded.", spoiler if is_moved else ""
        )
    if point.prices is None and point.irregularity:
        yield Finding(Code.NO_MULTIPLIERS, say("It is optimal, though {}.", why_not_kkt(point)))


def omissions(program: Program, stated: Stated) -> Iterator[Finding]:
    missing = [x for x in program.variables if x not in stated.coordinates]
    if stated.prices and not stated.coordinates:
        yield Finding(Code.MULTIPLIERS_ONLY, "You give multipliers, but not the point.")
    elif missing:
        words = say("The answer is not complete: give {} too.", listing(missing[:8], last=" and "))
        yield Finding(Code.INCOMPLETE, words)


def _equal(a: Value, b: Value) -> bool:
    with suppress(Undecided):
        return compare(a, b) == 0
    return False


def _without_point(finding: Finding) -> Finding:
    """Reword a finding for a student who gave no point, and should not be told it."""
    words = {
        Code.SLACKNESS: "A constraint that is slack at the optimum must have the multiplier 0.",
        Code.WRONG_MULTIPLIER: "No optimiser has these multipliers.",
        Code.WRONG_VALUE: "That is not the optimal value.",
    }
    return replace(finding, diagnosis=words.get(finding.code, finding.diagnosis))

"""A verdict as a document, with the student's numbers put into each condition, and as data."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import fmpq

from kktlab.derive.kkt import KKT
from kktlab.document import Block, Document, Inline, Math, Section, Table, listing, say
from kktlab.model.expr import Expr, Mul, Number, Symbol, as_expr, factors, terms
from kktlab.model.intervals import Box, enclose
from kktlab.model.statement import SIGNS, Relation
from kktlab.model.values import UNSURE, At, Undecided, Undefined, Value, approximate
from kktlab.solve.examine import has_independent_gradients, multiplier_set, multipliers
from kktlab.solve.phrases import (
    ABOUT,
    EQUALS,
    closed_form,
    equation,
    joined,
    number_data,
    rounded,
    shown,
)
from kktlab.solve.point import Irregularity, Kind
from kktlab.solve.program import Program
from kktlab.verify.prices import stated_price
from kktlab.verify.verdict import CheckedPoint, Verdict

_HEADLINES = {True: "Correct.", False: "Not correct.", None: "Undecided."}
_MOST_POINTS = 4
_MOST_ROWS = 40  # past this, only the conditions that fail are shown


def report(verdict: Verdict) -> Document:
    sentences = [verdict.praise] if verdict.correct else []
    first, *others = [*sentences, *(finding.words for finding in verdict.findings)]
    blocks: list[Block] = [say("{} {}", _HEADLINES[verdict.correct], first)]
    blocks += [say("{}", sentence) for sentence in others]
    if (program := verdict.program) is not None:
        if len(program.variables) + len(program.constraints) <= _MOST_ROWS:
            blocks += program.lagrangian.sections()
        for point in verdict.points[:_MOST_POINTS]:
            blocks += _point_sections(program, point)
    if verdict.solution is not None:
        blocks.append(Section("Solution", replace(verdict.solution, detail=0).document().blocks))
    return Document(tuple(blocks))


def _point_sections(program: Program, checked: CheckedPoint) -> Iterator[Section]:
    stated = checked.stated
    said: list[Inline] = [
        joined(x.math(), EQUALS, typed.math()) for x, typed in stated.coordinates.items()
    ]
    said += [stated_price(program, k, typed) for k, typed in stated.prices.items()]
    said += [say("value {}", stated.value.math())] if stated.value else []
    yield Section("Your answer", (listing(said),))
    if checked.coordinates:
        yield Section("Conditions", tuple(_conditions(program, checked)))
        if kind := _kind(program, checked):
            yield Section("Kind", (say("{}", kind),))
        answers = {True: "Yes.", False: "No.", None: "Not decided."}
        yield Section("Global", (say(answers[checked.is_optimal]),))


def _kind(program: Program, checked: CheckedPoint) -> Inline:
    point = checked.point
    if point is None:
        return ""
    if point.prices is None and not point.irregularity:
        return f"Not a KKT point, so not a local {program.goal}."
    start = "A KKT point" if point.prices is not None else f"No KKT point ({point.irregularity})"
    kinds = {
        Kind.UNDETERMINED: "of a kind that could not be determined",
        Kind.FLAT: f"and {Kind.FLAT}",
    }
    return f"{start}, {kinds.get(checked.kind, f'and a {checked.kind}')}."


def _prices(program: Program, checked: CheckedPoint) -> dict[int, Value]:
    """Return the multipliers to put in: true ones that fit, or the student's over the nearest."""
    point, given = checked.point, checked.stated.prices
    if checked.prices is not None:
        return dict(enumerate(checked.prices))
    known: dict[int, Value] = {}
    if point is not None:
        known = {k: fmpq(0) for k in range(len(program.constraints)) if k not in point.binding}
        with suppress(*UNSURE):
            if not given and not point.irregularity:
                known |= dict(enumerate(multipliers(program, point.at, point.binding, False) or ()))
    return known | {k: typed.value for k, typed in given.items()}


def _conditions(program: Program, checked: CheckedPoint) -> Iterator[Block]:
    point, stated = checked.point, checked.stated
    prices = _prices(program, checked)
    names = [c.multiplier for c in program.constraints]
    place = point.coordinates if point else checked.coordinates
    at = At(
        {
            **dict(zip(program.variables, place, strict=True)),
            **{names[k]: v for k, v in prices.items()},
        }
    )
    # Where decimals go in at face value, a condition may fail by no more than their rounding.
    typed = {} if point else dict(stated.coordinates)
    typed |= {names[k]: t for k, t in stated.prices.items() if checked.prices is None}
    loose = {name: t.interval for name, t in typed.items() if t.slack}
    box = {s: enclose(as_expr(v), {}) for s, v in at.known.items() if isinstance(s, Symbol)} | loose
    groups = {
        name: [c.relation for c in group]
        for name, group in KKT(program.lagrangian).conditions.items()
    }
    groups = {"domain": [c for c in program.domain if c.symbols], **groups}
    if checked.violated:
        groups = {name: groups[name] for name in ("domain", "primal feasibility")}
    if point and point.irregularity in (Irregularity.KINK, Irregularity.EDGE):
        del groups["stationarity"]
    is_kkt = checked.prices is not None
    in_decimals = bool(loose) or (stated.is_rounded and not is_kkt and place == checked.coordinates)
    rows = [
        (name, relation, numbers, "holds" if is_kkt else _outcome(relation, at, loose and box))
        for name, group in groups.items()
        for relation in group
        if (numbers := _numbers(relation, at, in_decimals))
    ]
    if len(rows) > _MOST_ROWS:
        holding = sum(row[-1] == "holds" for row in rows)
        yield say("{} of the {} conditions hold.", holding, len(rows))
        rows = [row for row in rows if row[-1] != "holds"][:_MOST_ROWS]
    if rows:
        firsts = [k == 0 or rows[k - 1][0] != row[0] for k, row in enumerate(rows)]
        yield Table(
            tuple(
                (row[0] if first else "", *row[1:]) for first, row in zip(firsts, rows, strict=True)
            )
        )
    if checked.is_optimal is False and not any(row[-1] == "fails" for row in rows) and not point:
        yield say("Small residuals are not enough: a true solution must round to your numbers.")
    yield from _recovered(program, checked, prices)


def _numbers(relation: Relation, at: At, in_decimals: bool) -> Inline | None:
    try:
        sides = [_put_in(side, at, in_decimals) for side in (relation.left, relation.right)]
    except (Undefined, Undecided):
        return None
    return sides[0] if isinstance(relation.right, Number) else say("{} against {}", *sides)


def _outcome(relation: Relation, at: At, box: Box) -> str:
    try:
        if at.holds(relation):
            return "holds"
    except Undecided:
        return ""
    low, high = enclose(relation.gap, box)
    return "within rounding" if box and low <= 0 <= high and 0 in SIGNS[relation.op] else "fails"


def _put_in(expr: Expr, at: At, in_decimals: bool) -> Math:
    """Return "2 − 1 = 1": each term's value, or each factor's, and then the whole."""
    total = at(expr)

    def number(value: Value) -> Math:
        is_long = isinstance(value, fmpq) and value.q > 1000
        has_names = bool(as_expr(value).symbols)
        return rounded(value) if (in_decimals or is_long) and not has_names else shown(value)

    if as_expr(total).symbols:
        return number(total)
    is_product = isinstance(expr, Mul) and sum(bool(u.symbols) for u in factors(expr)) > 1
    values = [at(part) for part in (factors(expr) if is_product else terms(expr))]
    if not 1 < len(values) <= 6:
        return number(total)
    parts = [number(values[0]) if not is_product else _bracketed(number(values[0]))]
    for value in values[1:]:
        is_negative = not is_product and approximate(value) < 0
        operator = (
            Math("·", r"\cdot") if is_product else Math("−", "-") if is_negative else Math("+", "+")
        )
        parts += [operator, _bracketed(number(-value if is_negative else value))]
    is_exact = not in_decimals and all(closed_form(v) is not None for v in (*values, total))
    return joined(*parts, EQUALS if is_exact else ABOUT, number(total))


def _bracketed(number: Math) -> Math:
    is_compound = number.text.startswith("−") or " " in number.text
    return Math(f"({number.text})", rf"\left({number.latex}\right)") if is_compound else number


def _recovered(
    program: Program, checked: CheckedPoint, prices: dict[int, Value]
) -> Iterator[Block]:
    point, given = checked.point, checked.stated.prices
    if point is None:
        return
    if (
        not all(
            closed_form(c) is not None and c == t
            for c, t in zip(point.coordinates, checked.coordinates, strict=True)
        )
        and checked.stated.is_rounded
    ):
        yield say("These use the true point that your decimals stand for.")
    missing = [k for k in prices if k not in given and not program.constraints[k].implicit]
    with suppress(*UNSURE):
        if checked.prices is not None and not has_independent_gradients(point):
            yield say(
                "The multipliers are not unique. Any with {} will do.",
                listing(multiplier_set(point)),
            )
        elif missing and len(missing) <= _MOST_ROWS:
            found = listing(equation(program.constraints[k].multiplier, prices[k]) for k in missing)
            yield say("Multipliers that you left out: {}.", found)
    if point.prices is None and len(prices) < len(program.constraints) and not given:
        yield say("No multipliers satisfy all of these at once.")


def verdict_data(verdict: Verdict) -> dict[str, Any]:
    def point_data(program: Program, checked: CheckedPoint) -> dict[str, Any]:
        known = checked.prices if checked.coordinates else None  # or it would give a point away
        prices = zip(program.constraints, known or (), strict=False)
        return {
            "point": {x.name: number_data(t.value) for x, t in checked.stated.coordinates.items()},
            "multipliers": {c.multiplier.name: number_data(v) for c, v in prices if not c.implicit},
            "kind": checked.kind.value,
            "is_optimal": checked.is_optimal,
            "violated": checked.violated and str(checked.violated),
            "direction": checked.direction and list(map(number_data, checked.direction)),
        }

    program = verdict.program
    return {
        "correct": verdict.correct,
        "findings": [{"code": f.code.value, "sentence": f.sentence} for f in verdict.findings],
        "points": [point_data(program, point) for point in verdict.points] if program else [],
    }

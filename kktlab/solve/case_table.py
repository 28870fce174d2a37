"""The case table: each active set, what it yields, and why that is kept or rejected."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from kktlab.deadline import OutOfTime
from kktlab.document import Block, Inline, Math, Table, listing, say
from kktlab.model.expr import Number, Symbol
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undecided, Undefined, Value, sign
from kktlab.solve.case_algebra import algebra
from kktlab.solve.cases import Case, Infeasible
from kktlab.solve.continua import Continuum
from kktlab.solve.examine import multipliers
from kktlab.solve.phrases import coordinates, equation, joined, plainly
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution

_MOST_ROWS = 12


@dataclass(frozen=True)
class _Row:
    case: Case
    item: Point | Infeasible | Continuum | None
    outcome: str


def case_table(solution: Solution) -> tuple[Block, ...]:
    program, rows = solution.program, list(_rows(solution))
    kept = rows
    if solution.detail < 2 and len(rows) > _MOST_ROWS:
        kept = [row for row in rows if row.outcome == "kept"]
        kept = sorted(kept, key=lambda row: not _is_optimal(row, solution))[:_MOST_ROWS]
    cells = [
        (
            _label(program, row.case) if not k or kept[k - 1].case is not row.case else "",
            *_cells(program, row),
        )
        for k, row in enumerate(kept)
    ]
    header = ("active", "point", "multipliers", "outcome")
    columns = [j for j in range(4) if any(row[j] != "" for row in cells)]
    if not program.inequalities and all(row[0] in ("", "none") for row in cells):
        columns = [j for j in columns if j]
    table = Table(
        tuple(tuple(row[j] for j in columns) for row in cells), tuple(header[j] for j in columns)
    )
    blocks: list[Block] = [table] if cells else []
    if hidden := Counter(row.outcome for row in rows) - Counter(row.outcome for row in kept):
        counts = listing(say("{} {}", n, outcome) for outcome, n in hidden.items())
        blocks.append(say("Not shown: {}. Ask for detail 2 to see every case.", counts))
    if not solution.all_candidates:
        blocks.append(say("This table may not hold every candidate."))
    elif len({case.active for case in solution.cases}) < 2 ** len(program.inequalities):
        blocks.append(say("Making more constraints active adds no point to these."))
    if solution.detail >= 3:
        blocks += [
            algebra(program, case, _label(program, case)) for case in solution.cases if case.working
        ]
    return tuple(blocks)


def _rows(solution: Solution) -> Iterator[_Row]:
    seen: list[Point] = []
    for case in _distinct(solution):
        # That a root cannot be zero is worth a row only where every case is asked for.
        is_idle_edge = (
            solution.detail < 2
            and case.is_last
            and not case.active
            and _is_edge(solution.program, case)
        )
        if not case.found and not is_idle_edge:
            yield _Row(case, None, "without a candidate" if case.is_whole else "undecided")
        # A point may solve both the Lagrange equations and those for dependent gradients.
        for item in {_place(solution.program, item): item for item in case.found}.values():
            outcome = "infeasible" if isinstance(item, Infeasible) else "kept"
            if isinstance(item, Point):
                if item.prices is None and not item.irregularity:
                    outcome = "without valid multipliers"
                elif any(item.coincides_with(point) for point in seen):
                    outcome = "repeated"
                else:
                    seen.append(item)
            yield _Row(case, item, outcome)


def _is_edge(program: Program, case: Case) -> bool:
    return any(Relation(edge.gap, "=") in case.conditions for edge in program.edges)


def _place(program: Program, item: Point | Infeasible | Continuum) -> tuple[Value, ...]:
    return item.relations if isinstance(item, Continuum) else tuple(map(item.at, program.variables))


def _distinct(solution: Solution) -> Iterator[Case]:
    """To a reader x = 0 is one case, whether it comes from x ≥ 0, from √x or from both."""
    groups: dict[frozenset[Relation], list[Case]] = {}
    for case in solution.cases:
        groups.setdefault(frozenset(_assumed(solution.program, case)), []).append(case)
    for group in groups.values():
        fruitful = [case for case in group if case.found or not case.is_whole]
        # Constraints that leave no freedom give every point at once.
        yield from [case for case in fruitful if case.is_last][:1] or fruitful or group[:1]


def _is_optimal(row: _Row, solution: Solution) -> bool:
    point = row.item.samples[0] if isinstance(row.item, Continuum) else row.item
    return isinstance(point, Point) and any(point.coincides_with(p) for p in solution.optimizers)


def _assumed(program: Program, case: Case) -> list[Relation]:
    relations = [program.constraints[k].relation for k in case.active]
    active = [Relation(r.left, "=", r.right) for r in relations]
    # That a root's base is positive is the ordinary state of affairs, not a case.
    ordinary = {Relation(edge.gap, ">") for edge in program.edges}
    sides = [plainly(c) for c in case.conditions if c not in ordinary]
    return [*active, *(c for c in sides if c not in active)]


def _label(program: Program, case: Case) -> Inline:
    return listing(assumed) if (assumed := _assumed(program, case)) else "none"


def _cells(program: Program, row: _Row) -> tuple[Inline, Inline, Inline]:
    item, f = row.item, objective_symbol(program)
    if item is None:
        empty = "no new candidate" if row.case.has_sets else "no solution"
        return "", "", empty if row.case.is_whole else "undecided"
    if isinstance(item, Continuum):
        sample = item.samples[0]
        kind = "KKT points" if sample.prices is not None else "candidates"
        return (
            described(program, item, "any"),
            "",
            say("{}, {}", kind, equation(f, sample.objective)),
        )
    place = coordinates([item.at(x) for x in program.variables])
    if isinstance(item, Infeasible):
        return place, "", say("rejected: {}", _failure(program, item))
    value = equation(f, item.objective)
    if item.irregularity:
        return (
            place,
            "",
            "as above" if row.outcome == "repeated" else say("{}, {}", item.irregularity, value),
        )
    binding = (*program.equalities, *row.case.active)
    prices = item.prices or _unsigned_prices(program, item.at, binding)
    if prices is None:
        return place, "", "rejected: not stationary"
    named = [k for k in range(len(prices)) if k in binding or prices[k] != 0]
    listed = listing(priced(program, k, prices[k]) for k in named) if named else ""
    if item.prices is not None:
        return (
            place,
            listed,
            "as above" if row.outcome == "repeated" else say("KKT point, {}", value),
        )
    wrong = next(k for k in row.case.active if sign(prices[k]) < 0)
    name, factor = _price_name(program, wrong)
    return (
        place,
        listed,
        say("rejected: {}", joined(name, Math(*["< 0" if factor > 0 else "> 0"] * 2))),
    )


def _unsigned_prices(
    program: Program, at: At, binding: tuple[int, ...]
) -> tuple[Value, ...] | None:
    with suppress(Undecided, Undefined, OutOfTime):
        return multipliers(program, at, binding, signed=False)
    return None


def priced(program: Program, k: int, price: Value) -> Math:
    name, factor = _price_name(program, k)
    return equation(name, factor * price)


def _price_name(program: Program, k: int) -> tuple[Math, int]:
    """Return a multiplier's name; for a bound that has none, the slope of L that stands for it."""
    constraint, lagrangian = program.constraints[k], program.lagrangian
    if not constraint.implicit:
        return constraint.multiplier.math(), 1
    top, bottom = lagrangian.symbol.math(), (-constraint.h).math()
    slope = Math(f"∂{top.text}/∂{bottom.text}", rf"\partial {top.latex} / \partial {bottom.latex}")
    return slope, lagrangian.direction


def objective_symbol(program: Program) -> Symbol:
    name = program.statement.objective_name
    return Symbol(name) if name else program.spare_name("f")


def described(program: Program, continuum: Continuum, otherwise: str) -> Inline:
    """Return the relations that pick a set out from the feasible points, if there are any."""
    relations = list(dict.fromkeys(map(plainly, continuum.relations)))
    others = sorted({s for r in relations for s in r.symbols} - set(program.variables), key=str)
    clause = say(", for some {}", listing(others)) if others else ""
    return say("{}{}", listing(relations), clause) if relations else otherwise


def _failure(program: Program, item: Infeasible) -> Inline:
    broken, at = item.broken, item.at
    if broken in program.domain:
        return say("the domain needs {}", broken)
    broken = broken if broken in program.conditions else plainly(broken)
    if (side := at.side(broken)) == 0 or not isinstance(broken.right, Number):
        return say("{} fails", broken)
    op = "<" if side < 0 else ">"
    return joined(equation(broken.left, at(broken.left)), Math(op, op), broken.right.math())

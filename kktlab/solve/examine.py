"""The first-order test of a feasible point: what is active, and whether multipliers exist."""

from collections.abc import Sequence
from enum import StrEnum

from flint import fmpq

from kktlab.model.expr import Expr, add, as_expr
from kktlab.model.statement import Relation
from kktlab.model.values import At, Value, exact
from kktlab.solve.pieces import at_kink
from kktlab.solve.point import Irregularity, Point
from kktlab.solve.program import Program


class Qualification(StrEnum):
    """A reason why a local optimum at a point would have to be a KKT point."""

    LINEARITY = "linearity"
    LICQ = "LICQ"
    MFCQ = "MFCQ"


def examine(program: Program, at: At) -> Point:
    """Return a feasible point with its active set and any multipliers. May raise `Undecided`."""
    binding = tuple(
        k for k, c in enumerate(program.constraints) if c.is_equality or at.side(c.relation) == 0
    )
    involved = [program.objective, *(program.constraints[k].h for k in binding)]
    if any(at.side(edge) == 0 for edge in program.edges):
        return Point(program, at, binding, None, Irregularity.EDGE)
    if program.kinks and any(at_kink(expr, at) for expr in involved):
        return Point(program, at, binding, None, Irregularity.KINK)
    point = Point(program, at, binding, multipliers(program, at, binding))
    if point.prices is None and qualification(point) is None:
        return Point(program, at, binding, None, Irregularity.DEPENDENT)
    return point


def multipliers(
    program: Program, at: At, binding: Sequence[int], signed: bool = True
) -> tuple[Value, ...] | None:
    """Return multipliers, zero outside `binding`, that make the point stationary, if any do.

    With `signed` false, an inequality's may be negative.
    """
    constraints = [program.constraints[k] for k in binding]
    weights = exact.cone_combination(
        [_heading(program, at, c.h) for c in constraints],
        [-slope for slope in _heading(program, at, program.objective)],
        [signed and not c.is_equality for c in constraints],
    )
    if weights is None:
        return None
    scale = at(program.heading(program.objective)[0])
    prices = {
        k: weight and weight * scale / at(program.heading(c.h)[0])
        for k, c, weight in zip(binding, constraints, weights, strict=True)
    }
    return tuple(prices.get(k, fmpq(0)) for k in range(len(program.constraints)))


def normals(point: Point, chosen: Sequence[int]) -> list[list[Value]]:
    """Return a positive multiple of each chosen constraint's gradient."""
    program = point.program
    return [_heading(program, point.at, program.constraints[k].h) for k in chosen]


def qualification(point: Point) -> Qualification | None:
    """Return a constraint qualification that holds at a smooth point, or None if all three fail."""
    program = point.program
    active = [program.constraints[k] for k in point.binding]
    if all(program.degree(c.h) <= 1 for c in active):
        return Qualification.LINEARITY
    if has_independent_gradients(point):
        return Qualification.LICQ
    return Qualification.MFCQ if satisfies_mfcq(point) else None


def satisfies_mfcq(point: Point) -> bool:
    """Say whether some direction keeps to the equalities and enters every active inequality."""
    # By Gordan's theorem there is one unless the gradients balance with admissible weights.
    program = point.program
    equalities = normals(point, program.equalities)
    signed = [k in program.inequalities for k in point.binding]
    weighted = [[*v, fmpq(s)] for v, s in zip(normals(point, point.binding), signed, strict=True)]
    balance = [*[fmpq(0)] * len(program.variables), fmpq(1)]
    is_regular = exact.rank(equalities) == len(equalities)
    return is_regular and exact.cone_combination(weighted, balance, signed) is None


def has_independent_gradients(point: Point) -> bool:
    """Say whether LICQ holds, so that there is at most one choice of multipliers."""
    return exact.rank(normals(point, point.binding)) == len(point.binding)


def active_gradients(point: Point) -> list[list[Value]]:
    """Return ∇F, then the gradient of each active constraint."""
    program = point.program
    involved = [program.objective, *(program.constraints[k].h for k in point.binding)]
    return [list(map(point.at, program.gradient(expr))) for expr in involved]


def multiplier_set(point: Point) -> list[Relation]:
    """Return the relations that all the multipliers of the active constraints satisfy."""
    program = point.program
    slope, *walls = active_gradients(point)
    names = [program.constraints[k].multiplier for k in point.binding]
    rows, pivots = exact.echelon([[*(w[i] for w in walls), -s] for i, s in enumerate(slope)])
    free = [j for j in range(len(names)) if j not in pivots]
    solved: dict[int, Expr] = {
        j: add(as_expr(row[-1]), *(as_expr(-row[i]) * names[i] for i in free))
        for j, row in zip(pivots, rows, strict=True)
    }
    signed = [j for j, k in enumerate(point.binding) if k in program.inequalities]
    return [Relation(names[j], "=", value) for j, value in solved.items()] + [
        Relation(names[j], ">=") for j in signed if j in free or solved[j].symbols
    ]


def _heading(program: Program, at: At, expr: Expr) -> list[Value]:
    return list(map(at, program.heading(expr)[1]))

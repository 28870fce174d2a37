"""The two ways in: a problem with parameters, and one whose numbers hold a constant such as π."""

from dataclasses import replace

from kktlab.deadline import Deadline
from kktlab.document import listing
from kktlab.errors import DataError
from kktlab.model.expr import Expr
from kktlab.model.values import At
from kktlab.solve.parametric.exploration import explore
from kktlab.solve.parametric.merging import Merger
from kktlab.solve.parametric.regime import GeneralPoint, Regime
from kktlab.solve.parametric.region import declared_range
from kktlab.solve.parametric.solution import ParametricSolution
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status, Strategy


def by_regimes(program: Program, deadline: Deadline, solve: Strategy) -> ParametricSolution:
    """Solve a problem in scalars for every value of its parameters. `solve` is for numbers."""
    return ParametricSolution.of(program, _regimes(program, deadline, solve))


def _regimes(program: Program, deadline: Deadline, solve: Strategy) -> list[Regime]:
    whole = declared_range(program, deadline.share(0.7))
    if whole.is_empty():
        raise DataError(
            f"No values of the parameters satisfy {listing(whole.relations, last=' and ')}. "
            "Check the conditions after 'given'."
        )
    return Merger(program, whole, deadline).regimes(explore(program, whole, solve))


def with_constants(known: Solution, deadline: Deadline) -> Solution:
    """π is to the normal form what any letter is, and every sign of it can be decided."""
    program = known.program
    regime, *others = _regimes(program, deadline, lambda unsolved, _: unsolved)
    if others or regime.status is not Status.OPTIMAL:
        return known
    points = [_ordinary(point) for point in regime.points]
    known = known.with_points(points).proved_optimal(points, regime.reason, regime.all_optimizers)
    return replace(known, all_kkt_points=regime.all_optimizers and program.is_convex)


def _ordinary(point: GeneralPoint) -> Point:
    program = point.program
    values: dict[Expr, Expr] = dict(zip(program.variables, point.coordinates, strict=True))
    at = At(values | {program.statement.objective: point.objective})
    return Point(program, at, point.binding, point.prices and tuple(map(at, point.prices)))

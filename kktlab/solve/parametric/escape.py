"""Where there is no optimum: paths that stay feasible while F falls for ever, or to a bound."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from kktlab.model.expr import INFINITY, ONE, ZERO, Expr, Symbol
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import Relation
from kktlab.model.values import Undecided, Undefined
from kktlab.solve.parametric.candidates import Cases, active_sets, feasible_set, stationarity
from kktlab.solve.parametric.equations import Values
from kktlab.solve.parametric.growth import STEADY, Growth
from kktlab.solve.parametric.region import Region, defined, guarded, strictly
from kktlab.solve.program import Program

_MOST_PATHS = 300


@dataclass(frozen=True)
class Escape:
    """Throughout the region, the path is feasible for all large t, and F tends to `limit`."""

    region: Region
    t: Symbol
    coordinates: tuple[Expr, ...]
    limit: Expr


def escapes(program: Program, region: Region) -> Iterator[Escape]:
    """Yield parts of a region in which F is unbounded, or has a bound that it never meets."""
    t = program.spare_name("t")
    space = region.given([Relation(t, ">")], [t])
    seen = set()
    for path in islice(_paths(Cases(program, space), t), _MOST_PATHS):
        coordinates = tuple(path[x] for x in program.variables)
        if coordinates not in seen:
            seen.add(coordinates)
            with suppress(Undecided, Undefined, NotAlgebraic):
                if found := _followed(program, region, coordinates, Growth(t, space)):
                    yield found


def _paths(cases: Cases, t: Symbol) -> Iterator[Values]:
    """Drive one variable far away, or towards an open edge, while some constraints stay active."""
    program = cases.program
    xs = program.variables
    drives = [(x, x - side * t) for side in (1, -1) for x in xs]
    for c in feasible_set(program):
        if c.is_strict and (moved := [x for x in xs if x in c.symbols]):
            sides = {"<": [-1], ">": [1], "!=": [1, -1]}[c.op]
            drives += [(moved[0], c.gap - side / t) for side in sides]
    # A variable that is left free stays put, goes along, follows a valley's floor or races ahead.
    for k, menu in enumerate([(ZERO, ONE), (t, -t), (ZERO, t), (t**3,)]):
        follows_valley = k == 2
        for binding in active_sets(program):
            face = [program.constraints[k].h for k in binding]
            for driven, drive in drives:
                slopes = zip(xs, stationarity(program, binding), strict=True)
                valley = [slope for x, slope in slopes if follows_valley and x != driven]
                with suppress(NotAlgebraic):
                    for solution in cases.solver.solutions([drive, *face, *valley]):
                        place = {x: u for x, u in solution.items() if x in xs}
                        idle = dict.fromkeys(cases.multipliers, ZERO)
                        yield from cases.filled(place, menu, idle)


def _followed(
    program: Program, region: Region, coordinates: tuple[Expr, ...], growth: Growth
) -> Escape | None:
    along = dict(zip(program.variables, coordinates, strict=True))
    f = program.objective.replace(along)
    c, scale = growth.leading(f)
    trend = growth.compare(scale, STEADY)
    if trend > 0 and -1 not in region.signs(c):
        return None
    wanted: list[Relation] = []
    typed = [r.map(lambda side: side.replace(along)) for r in feasible_set(program)]
    for relation in guarded([*map(defined, coordinates), *typed], growth.region):
        gap = growth.region.simplify(relation.gap)
        if growth.t in gap.symbols:
            if relation.op == "=":
                return None
            wanted.append(strictly(Relation(growth.leading(gap)[0], relation.op)))
        else:
            wanted.append(Relation(gap, relation.op))
    falls = [Relation(c, "<")] if trend > 0 else [defined(c)]
    if (part := region.where([*wanted, *growth.provisos, *falls])) is None:
        return None
    if trend > 0:
        return Escape(part, growth.t, coordinates, -INFINITY)
    limit = ZERO if trend else part.simplify(c)
    if part.excludes([*feasible_set(program), Relation(program.objective, "<=", limit)]):
        return Escape(part, growth.t, coordinates, limit)
    return None

"""Two uses for the solver for numbers: to point at a case, and when parameters only scale."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kktlab.document import Inline, say
from kktlab.model.expr import ZERO, Expr, add, as_expr, factors, mul, terms
from kktlab.model.values import UNSURE
from kktlab.solve.cases import count_cases
from kktlab.solve.decide import witness
from kktlab.solve.parametric.candidates import Candidate
from kktlab.solve.parametric.region import Region, defined, strictly
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status, Strategy

_FEW_CASES = 20


def likely_active_sets(
    program: Program, region: Region, solve: Strategy
) -> Iterator[tuple[int, ...]]:
    """If cases are many, guess one by solving at a sample of the region. It proves nothing."""
    if count_cases(program) <= _FEW_CASES:
        return
    parameters, deadline = program.statement.parameters, region.deadline.share(0.3)
    point = None
    with suppress(*UNSURE):
        inside = list(map(strictly, region.relations))
        at = witness(inside, parameters, deadline) or witness(
            region.relations, parameters, deadline
        )
        if at:
            values = {p: as_expr(at(p)) for p in parameters}
            statement = program.statement.map(lambda expr: expr.replace(values))
            statement = replace(statement, parameters=(), assumptions=())
            sample = Program(replace(program.lagrangian, statement=statement))
            point = next(iter(solve(Solution(sample), deadline).optimizers), None)
    if point is not None and (prices := point.prices) is not None:
        yield tuple(k for k in point.binding if k in program.equalities or prices[k] != 0)
        yield point.binding


def without_parameters(
    program: Program, region: Region, solve: Strategy
) -> tuple[tuple[Candidate, ...], Inline] | None:
    """If f = c·g(x) + d with c > 0, and no constraint has a parameter, optimise g alone."""
    variables, statement = set(program.variables), program.statement
    varying = [
        term for term in terms(statement.objective) if not variables.isdisjoint(term.symbols)
    ]
    if not varying or not all(c.relation.symbols <= variables for c in statement.constraints):
        return None
    scale = mul(*(u for u in factors(varying[0]) if u.symbols and variables.isdisjoint(u.symbols)))
    parts = [_divided(term, scale) for term in varying]
    g = add(*(part for part in parts if part is not None))
    given = [c for c in program.domain if not c.symbols <= variables]
    if (
        None in parts
        or not g.symbols <= variables
        or not all(map(region.implies, [*given, defined(scale)]))
    ):
        return None
    if 0 in region.signs(scale) or not (side := region.sign(scale)):
        region.doubt(scale)
        return None
    plain = program.restated(objective=side * g, parameters=(), assumptions=(), objective_name=None)
    if not statement.parameters or not set(program.domain) <= {*plain.domain, *given}:
        return None
    solution = solve(Solution(plain), region.deadline.share(0.5))
    if solution.status is not Status.OPTIMAL or not all(p.is_exact for p in solution.optimizers):
        return None
    found = []
    for point in solution.optimizers:
        values = dict(zip(program.variables, map(as_expr, point.coordinates), strict=True))
        prices = point.prices or [ZERO] * len(program.constraints)
        values |= {
            c.multiplier: side * scale * u for c, u in zip(program.constraints, prices, strict=True)
        }
        found.append(Candidate(program, values, point.binding, point.prices is not None))
    reason = say("the objective increases with {}, and for that {}", side * g, solution.reason)
    return tuple(found), reason


def _divided(term: Expr, scale: Expr) -> Expr | None:
    rest = list(factors(term))
    for u in factors(scale) if scale.symbols else ():
        if u not in rest:
            return None
        rest.remove(u)
    return mul(*rest)

"""Checks a general answer against the solver for numbers, at chosen values of the parameters."""

from contextlib import suppress
from dataclasses import replace
from math import isclose

from flint import fmpq

from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.calculus import derivative
from kktlab.model.expr import Number, Pow, as_expr
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import Constraint, Relation
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Undefined, approximate
from kktlab.problem import Problem
from kktlab.solve.decide import witness

# Few and simple, so that random choices often fall on a boundary such as p = 2q.
VALUES = [fmpq(n, d) for n in (-3, -2, -1, 0, 1, 1, 2, 3, 4, 7) for d in (1, 1, 2, 4)]


def is_declared(problem, values):
    with suppress(Undefined):
        return all(At(values).holds(c.relation) for c in problem.statement.assumptions)
    return False


def random_values(problem, random):
    """Draw again the parameters of any broken assumption, until none is broken."""
    values = {p: random.choice(VALUES) for p in problem.parameters}
    while not is_declared(problem, values):
        for c in problem.statement.assumptions:
            if not At(values).holds(c.relation):
                values |= {p: random.choice(VALUES) for p in sorted(c.relation.symbols, key=str)}
    return values


def boundary_values(problem, solution):
    """Yield rational values on each boundary of each regime, where Z3 finds some."""
    given = [c.relation for c in problem.statement.assumptions]
    edges = {r.gap: None for regime in solution.regimes for cell in regime.cells for r in cell}
    for gap in edges:
        with suppress(OutOfTime, NotAlgebraic):
            if at := witness([*given, Relation(gap, "=")], problem.parameters, Deadline.after(2)):
                values = {p: at(p) for p in problem.parameters}
                if all(isinstance(as_expr(v), Number) for v in values.values()):
                    yield values


def check(problem, solution, values, time_limit=10):
    """Assert that every regime that holds agrees with the solver. Say whether one was compared."""
    regimes = [regime for regime in solution.regimes if regime.holds(values)]
    assert regimes, f"no regime covers {values}"
    if not (regimes := [regime for regime in regimes if regime.status.is_proved]):
        return False
    direct = substituted(problem, values).solve(time_limit)
    for regime in regimes:
        value = approximate(at_values(regime.optimum, values))
        for point in regime.points:
            check_point(problem, point, values, value)
        if direct.status.is_proved:
            assert regime.status == direct.status, (values, regime.status, direct.status)
            assert close(value, approximate(direct.optimum)), (values, value, direct.optimum)
            if regime.all_optimizers:
                assert len(direct.optimizers) <= len(regime.points), (values, "not unique")
        elif direct.optimum is not None:
            gain = solution.program.direction * (value - approximate(direct.optimum))
            assert gain <= 1e-6 * (1 + abs(approximate(direct.optimum))), (values, "beaten")
    public = solution.value.subs({to_sympy(p): to_sympy(as_expr(v)) for p, v in values.items()})
    assert close(float(public), value), (values, public)
    return direct.status.is_proved


def substituted(problem, values):
    """Put the values in. The base of a symbolic power stays ≥ 0 even if its exponent is whole."""
    statement = problem.statement
    nodes = [node for expr in statement.expressions() for node in expr.walk()]
    bases = dict.fromkeys(u.base for u in nodes if isinstance(u, Pow) and u.exponent.symbols)
    bounds = [Constraint(Relation(base, ">=")) for base in bases]
    bounded = replace(statement, constraints=(*dict.fromkeys([*statement.constraints, *bounds]),))
    return Problem(bounded).subs({p.name: as_expr(v) for p, v in values.items()})


def check_point(problem, point, values, value):
    program = point.program
    place = [at_values(u, values) for u in point.coordinates]
    exact = At(dict(zip(problem.variables, place, strict=True)))

    def at(expr):  # with the parameters put in first, as subs() does, so that 0⁰ = 1
        return exact(expr.replace({p: as_expr(value) for p, value in values.items()}))

    assert close(approximate(at(program.statement.objective)), value), (values, "not attained")
    for k, c in enumerate(program.constraints):
        slack = approximate(at(c.h))
        assert abs(slack) < 1e-9 if k in point.binding else slack < 1e-9, (values, c.relation)
    if point.prices is not None and not program.kinks and not program.edges:
        prices = [approximate(at_values(u, values)) for u in point.prices]
        assert all(prices[k] > -1e-9 for k in program.inequalities), (values, prices)
        for x in problem.variables:
            pulls = [approximate(at(derivative(c.h, x))) for c in program.constraints]
            slope = approximate(at(derivative(program.objective, x)))
            assert close(-slope, sum(map(float.__mul__, prices, pulls))), (values, "not stationary")


def at_values(formula, values):
    return At(values)(formula) if formula.symbols else formula


def close(a, b):
    return isclose(a, b, rel_tol=1e-7, abs_tol=1e-9)

"""The bound that each value of one multiplier gives, and the best of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Priced
from kktlab.document import Inline
from kktlab.duality import Derivation
from kktlab.model.expr import Approximate, Expr, as_expr
from kktlab.model.statement import Constraint, Relation, Statement
from kktlab.model.values import approximate
from kktlab.plot.prices import priced_constraint
from kktlab.plot.sweep import rational, solved
from kktlab.solve.solution import Solution, Status

_MOST_STEPS = 40


@dataclass(frozen=True)
class Bound:
    """The bound on the optimum that each value of one multiplier gives."""

    priced: Priced
    problem: Callable[[fmpq], Statement]  # whose optimal value is the bound
    name: Inline
    peak: float | None  # the value of the multiplier that is best, or is expected to be
    best: Expr | None = None  # the dual's optimal value, if it is known


def bound_of(
    derivation: Derivation, primal: Solution, constraint: int | None, deadline: Deadline
) -> Bound:
    """Use the derived dual if the multiplier survives in it; or else optimise L directly."""
    program, k = primal.program, priced_constraint(primal, constraint)
    priced = program.constraints[k]
    if derivation.kind == "Lagrange" and derivation.function is not None:
        dual = solved(derivation.statement, deadline)
        statement = dual.program.statement
        left = [c for c in program.constraints if c.multiplier in statement.variables]
        priced = left[0] if left and constraint is None and priced not in left else priced
        peaks = [approximate(p.at(priced.multiplier)) for p in dual.optimizers if priced in left]
        # A lone multiplier's bound is found faster from L, without the dual's helper variables.
        if priced in left and (len(left) > 1 or len(statement.variables) == 1 or not peaks):

            def with_price(t: fmpq) -> Statement:
                fixed = Constraint(Relation(priced.multiplier, "=", as_expr(t)))
                return replace(statement, constraints=(*statement.constraints, fixed))

            is_one_of_many = len(statement.variables) > 1 or len(program.constraints) > 1
            name = "dual function" + ", other multipliers at their best" * is_one_of_many
            best = dual.optimum if dual.status.is_proved else None
            return Bound(priced, with_price, name, peaks[0] if peaks else None, best)
    others = tuple(c for c in program.statement.constraints if c is not priced.constraint)

    def priced_out(t: fmpq) -> Statement:
        objective = program.statement.objective + program.direction * as_expr(t) * priced.h
        return replace(program.statement, objective=objective, constraints=others)

    prices = [approximate(p.prices[k]) for p in primal.optimizers if p.prices]
    name = "dual function" + ", other constraints kept" * bool(others)
    return Bound(priced, priced_out, name, *_climb(priced_out, priced, [*prices, 0.0][0], deadline))


def _climb(
    problem: Callable[[fmpq], Statement], priced: Priced, start: float, deadline: Deadline
) -> tuple[float | None, Expr | None]:
    """Return the best multiplier and, to about seven figures, its bound; or the start and None.

    The dual function is concave, and its slope at t is the constraint's value at L's minimiser.
    So the peak lies between a rising and a falling tangent, and under the point where they meet.
    """
    t, step = start, abs(start) or 1.0
    tangents: dict[bool, tuple[float, float]] = {}  # by whether it rises: slope, and height at 0
    for _ in range(_MOST_STEPS):
        inner = solved(problem(rational(t)), deadline)
        if inner.status is not Status.OPTIMAL or inner.optimum is None:
            break
        point = inner.optimizers[0]
        height, slope = approximate(point.height), approximate(point.at(priced.h))
        ceiling = min((a * t + b for a, b in tangents.values()), default=np.inf)
        is_top = slope == 0 or (t == 0 and slope < 0 and not priced.is_equality)
        if is_top:
            return t, inner.optimum
        if len(tangents) == 2 and ceiling - height <= 1e-8 * (abs(height) + abs(slope * t)):
            return t, Approximate(rational(approximate(inner.optimum)))
        tangents[slope > 0] = slope, height - slope * t
        if len(tangents) == 2:
            (a, b), (c, d) = tangents.values()
            t = (d - b) / (a - c)
        else:
            t, step = t + np.sign(slope) * step, 2 * step
            t = t if priced.is_equality else max(t, 0.0)
    return start, None

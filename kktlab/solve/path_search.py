"""Cheap guesses at a path on which the objective keeps falling. `paths` proves them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations, islice, product

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.errors import LimitError
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import HALF, ONE, PI, ZERO, Expr, Symbol, add
from kktlab.model.lifting import Lifting, NotAlgebraic, degree
from kktlab.model.statement import Constraint, Operator, Relation
from kktlab.model.values import sign
from kktlab.solve.decide import witness
from kktlab.solve.estimates import least_violation
from kktlab.solve.program import Program

_MOST_FOR_Z3 = 12  # variables
_MOST_GUESSES = 20_000
_TRIAL_TIMES = (16.0, 512.0, 16384.0)


def rays(program: Program, deadline: Deadline) -> Iterator[list[Expr]]:
    """Yield a ray a + t·d along which no coefficient of F, or of a constraint, is positive."""
    t, xs = program.spare_name("t"), program.variables
    starts = [Symbol(f" a{i}") for i in range(len(xs))]
    steps = [Symbol(f" d{i}") for i in range(len(xs))]
    along = {x: a + t * d for x, a, d in zip(xs, starts, steps, strict=True)}
    lifting = Lifting([t, *starts, *steps])

    def coefficients(expr: Expr) -> list[Expr]:
        p, found = lifting.numerator(expr.replace(along)), list[Expr]()
        while p or not found:
            found.append(lifting.expr(p.subs({0: 0})))
            p = p.derivative(0)
        return found

    if program.domain or any(program.degree(e) > 6 for e in program.statement.expressions()):
        return
    falls = coefficients(program.objective)[1:]
    wanted = [*(Relation(c, "<=") for c in falls), Relation(add(*falls), "<=", -ONE)]
    for relation in program.conditions:
        first, *others = coefficients(relation.standard)
        op: Operator = "=" if relation.op == "=" else "<="
        wanted += [
            Relation(first, "<" if relation.is_strict else op),
            *(Relation(c, op) for c in others),
        ]
    if len(xs) > _MOST_FOR_Z3:
        constraints = tuple(map(Constraint, wanted))
        point = least_violation(
            program.restated(variables=(*starts, *steps), constraints=constraints), deadline
        )
        at = point.at if point and point.is_exact and sign(point.height) <= 0 else None
    else:
        at = witness(wanted, [*starts, *steps], deadline)
    if at:
        # Only the direction matters, so give it in whole numbers if it has them.
        unit = reduce(fmpq.gcd, [v for d in steps if isinstance(v := at(d), fmpq)], fmpq(0)) or 1
        yield [add(at(a), t * (at(d) / unit)) for a, d in zip(starts, steps, strict=True)]


def guesses(program: Program, deadline: Deadline) -> Iterator[list[Expr]]:
    """Yield paths that look feasible and falling in floating point.

    Some variables are solved for from the equalities, and perhaps from an inequality or two.
    Each of the others grows, shrinks, stays put or nears a bound.
    """
    import numpy as np

    from kktlab.model.floats import numeric

    t, xs = program.spare_name("t"), program.variables
    measure = numeric([program.objective, *(c.standard for c in program.conditions)], xs)
    equalities = [program.constraints[k].h for k in program.equalities]
    inequalities = [program.constraints[k].h for k in program.inequalities]
    menus = {x: _menu(program, x, t) for x in xs}
    samples = {x: np.array([numeric(menus[x], [t])([time]) for time in _TRIAL_TIMES]) for x in xs}
    for active in (c for size in range(3) for c in combinations(inequalities, size)):
        for solved in islice(_solved([*equalities, *active], {x: x for x in xs}, deadline), 24):
            free = [x for x in xs if solved[x] == x]
            options = product(*(range(len(menus[x])) for x in free))
            choices = np.array(sorted(islice(options, _MOST_GUESSES), key=sum), dtype=int)
            values = [samples[x][:, choices[:, i]] for i, x in enumerate(free)]
            if not free:
                continue
            points = np.broadcast_arrays(*numeric(list(solved.values()), free)(values))
            f, *gaps = np.broadcast_arrays(*measure(points), points[0])[:-1]
            with np.errstate(all="ignore"):
                good = (f[1] <= f[0]) & (f[2] <= f[1]) & (f[2] < f[0])
                for relation, gap in zip(program.conditions, gaps, strict=True):
                    if relation.op not in ("=", "!="):
                        good &= np.all(gap[1:] <= (0 if relation.is_strict else 1e-9), axis=0)
                falls_on = f[1] - f[2] > 0.9 * (f[0] - f[1])
            order = np.flatnonzero(good)
            order = order[
                np.argsort(np.where(falls_on, -np.inf, f[2].round(2))[order], kind="stable")
            ]
            for k in order[: 8 if program.has_angles else 2]:  # oscillating ones cannot be proved
                chosen = {x: menus[x][i] for x, i in zip(free, choices[k], strict=True)}
                with suppress(LimitError):
                    yield [solved[x].replace(chosen) for x in xs]


def _menu(program: Program, x: Symbol, t: Symbol) -> list[Expr]:
    simple = [c.gap for c in program.conditions if c.symbols == {x} and program.degree(c.gap) == 1]
    bounds = [tidy(-gap.replace({x: ZERO}) / derivative(gap, x)) for gap in simple]
    bounds += [PI, PI / 2, -PI / 2] if program.has_angles else []
    moving = [side * u for u in (t, 1 / t, t**2, t**-2) for side in (1, -1)]
    near = [bound + side / t for bound in bounds for side in (1, -1)]
    return list(
        dict.fromkeys([ZERO, *moving[:2], ONE, -ONE, *bounds, *moving[2:4], *near, *moving[4:]])
    )


def _solved(
    equations: Sequence[Expr], values: dict[Symbol, Expr], deadline: Deadline
) -> Iterator[dict[Symbol, Expr]]:
    """Yield ways to solve each equation for a variable in which it is linear or quadratic."""
    deadline.check()
    if not equations:
        yield values
        return
    equation = equations[0].replace(values)
    with suppress(NotAlgebraic):
        lifting = Lifting(list(values))
        equation = lifting.expr(lifting.numerator(equation))
    for x in reversed([x for x in values if x in equation.symbols]):
        for root in _roots(equation, x):
            found = {name: value.replace({x: root}) for name, value in values.items()}
            yield from _solved(equations[1:], found, deadline)


def _roots(equation: Expr, x: Symbol) -> list[Expr]:
    if degree(equation, frozenset([x])) > 2:
        return []
    slope = derivative(equation, x)
    a, b, c = (tidy(u.replace({x: ZERO})) for u in (derivative(slope, x) / 2, slope, equation))
    if a == ZERO:
        return [] if b == ZERO else [tidy(-c / b)]
    return [tidy((-b + side * tidy(b**2 - 4 * a * c) ** HALF) / (2 * a)) for side in (1, -1)]

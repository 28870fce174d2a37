"""From a numerical estimate to the exact point that it stands for.

An estimate only guides the search: whatever comes back has been checked exactly.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import pi

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.model.expr import PI, as_expr
from kktlab.model.lifting import Lifting
from kktlab.model.values import UNSURE, At, Undecided, Value, approximate, exact
from kktlab.solve.cases import cases_for
from kktlab.solve.closed_forms import by_inverting
from kktlab.solve.continua import Continuum
from kktlab.solve.examine import examine
from kktlab.solve.point import Point
from kktlab.solve.program import Program


def exact_point(
    program: Program, x: Sequence[float], binding: Sequence[int], deadline: Deadline
) -> Point | None:
    """Return a feasible point near x that is a KKT point, or escapes that test, exactly."""
    for method in (_by_newton_step, _by_rounding, _by_solving_the_case, by_inverting):
        with suppress(*UNSURE):
            for at in method(program, x, binding, deadline):
                deadline.check()
                with suppress(Undecided):
                    if not program.violated(at):
                        point = examine(program, at)
                        if point.prices is not None or point.irregularity:
                            return point
    return None


def simplest(x: float, tolerance: float) -> fmpq:
    """Return a fraction with a small denominator within a relative tolerance of x."""
    fractions = (Fraction(x).limit_denominator(10**k) for k in range(17))
    near = next((r for r in fractions if abs(r - x) <= tolerance * max(1, abs(x))), Fraction(x))
    return fmpq(near.numerator, near.denominator)


def _by_newton_step(
    program: Program, x: Sequence[float], binding: Sequence[int], deadline: Deadline
) -> Iterator[At]:
    """With a quadratic objective and linear constraints, one Newton step is exact."""
    active = [program.constraints[k].h for k in binding]
    if program.degree(program.objective) > 2 or any(program.degree(h) > 1 for h in active):
        return
    lifting, size = Lifting(program.variables), range(len(x))
    objective, *constraints = map(lifting.numerator, (program.objective, *active))
    start = [simplest(value, 1e-7) for value in x]
    slopes = [objective.derivative(i) for i in size]
    normals = [[h.derivative(i)(*start) for i in size] for h in constraints]
    columns = [[*normal, *[fmpq(0)] * len(active)] for normal in normals] + [
        [*(slope.derivative(i).leading_coefficient() for slope in slopes), *(n[i] for n in normals)]
        for i in size
    ]
    deadline.check()
    if step := exact.combination(columns, [-p(*start) for p in (*slopes, *constraints)]):
        yield program.at([a + b for a, b in zip(start, step[len(active) :], strict=True)])


def _by_rounding(
    program: Program, x: Sequence[float], binding: Sequence[int], deadline: Deadline
) -> Iterator[At]:
    """Try simple fractions, and simple multiples of π. At a flat optimum the estimate is rough."""

    def guess(value: float, tolerance: float) -> Value:
        plain, turns = simplest(value, tolerance), simplest(value / pi, tolerance)
        return (
            as_expr(turns) * PI if program.has_angles and turns.q < min(int(plain.q), 25) else plain
        )

    guesses = (tuple(guess(value, tolerance) for value in x) for tolerance in (1e-9, 1e-6, 2e-2))
    for coordinates in dict.fromkeys(guesses):
        if all(not isinstance(c, fmpq) or c.q <= 10**4 for c in coordinates):
            yield program.at(coordinates)


def _by_solving_the_case(
    program: Program, x: Sequence[float], binding: Sequence[int], deadline: Deadline
) -> Iterator[At]:
    active = tuple(k for k in binding if k in program.inequalities)
    if len(program.kinks) > 4:
        return
    found = [item for case in cases_for(program, active, deadline, {}) for item in case.found]
    points = [item for item in found if isinstance(item, Point)]
    points += [p for item in found if isinstance(item, Continuum) for p in item.samples]

    def distance(point: Point) -> float:
        return max(abs(approximate(a) - b) for a, b in zip(point.coordinates, x, strict=True))

    yield from (point.at for point in sorted(points, key=distance))

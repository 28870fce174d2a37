"""If a shift of the variables changes nothing, one period holds an optimum if anything does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import lcm, pi

from kktlab.algebra.matrices import dot
from kktlab.model.calculus import tidy
from kktlab.model.expr import ZERO, Add, Call, Expr, Number, Pow, add, as_expr
from kktlab.model.values import At, Undecided, Value, approximate, exact
from kktlab.solve.program import Program


def periods(program: Program) -> dict[int, float]:
    """Return, by position, the variables that may be kept to any range of (over) a given length.

    Each has a shift of its own, which may move other variables too, but none that is listed here.
    """
    exprs = [program.objective, *(condition.gap for condition in program.conditions)]
    angles: list[list[Value]] = []
    rigid: list[list[Value]] = []
    for part, is_angle in dict.fromkeys(p for expr in exprs for p in _linear_parts(program, expr)):
        (angles if is_angle else rigid).append(list(map(At({}), program.gradient(part))))
    n, found = len(program.variables), {}
    with suppress(Undecided):
        pivots = exact.echelon(rigid)[1]
        free = [i for i in range(n) if i not in pivots]
        for i, direction in zip(free, exact.kernel(rigid, n), strict=True):
            if (length := _period([dot(angle, direction) for angle in angles])) is not None:
                found[i] = length
    return found


def _linear_parts(program: Program, expr: Expr) -> Iterator[tuple[Expr, bool]]:
    """Yield the linear expressions through which alone `expr` depends on the variables."""
    match expr:
        case _ if program.degree(expr) <= 1:
            yield expr, False
        case Pow((Call((u,), "sin" | "cos"), Number(n))) if (n / 2).q == 1 and program.degree(
            u
        ) <= 1:
            yield 2 * u, True
        case Call((u,), "sin" | "cos" | "tan") if program.degree(u) <= 1:
            yield u, True
        case Add(terms):
            yield add(*(term for term in terms if program.degree(term) <= 1)), False
            for term in terms:
                yield from _linear_parts(program, term) if program.degree(term) > 1 else ()
        case _:
            for child in expr.children:
                yield from _linear_parts(program, child)


def _period(frequencies: Sequence[Value]) -> float | None:
    """Return a little more than a common period of waves, if their ratios are simple fractions."""
    moving = [f for f in map(tidy, map(as_expr, frequencies)) if f != ZERO]
    if not moving:
        return 0.0
    ratios = [tidy(f / moving[0]) for f in moving]
    turns = lcm(*(int(r.value.q) if isinstance(r, Number) else 0 for r in ratios))
    slowest = abs(approximate(moving[0]))
    return 1.001 * 2 * pi * turns / slowest if 0 < turns < 1000 and slowest else None

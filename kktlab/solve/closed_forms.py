"""Closed forms for a KKT point with logs and exponentials, such as log 2 or Lambert's W(1/2).

SymPy inverts one equation at a time, and the estimate picks among its answers. This only
proposes a point: SymPy's solver can lose solutions, so the caller must check it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from kktlab.deadline import Deadline
from kktlab.model.expr import ZERO, add
from kktlab.model.symbolic import from_sympy, to_sympy
from kktlab.model.values import At
from kktlab.solve.program import Program

_MOST_UNKNOWNS = 10
_LONGEST_EQUATION = 60  # operations


def by_inverting(
    program: Program, x: Sequence[float], binding: Sequence[int], deadline: Deadline
) -> Iterator[At]:
    if program.is_algebraic or program.kinks or len(x) + len(binding) > _MOST_UNKNOWNS:
        return
    import numpy as np
    import sympy

    from kktlab.model.floats import numeric

    active = [program.constraints[k] for k in binding]
    gradients = [program.gradient(e) for e in (program.objective, *(c.h for c in active))]
    slopes = np.array([numeric(g, program.variables)(x) for g in gradients], dtype=float)
    if not np.isfinite(slopes).all():
        return
    prices = np.linalg.lstsq(slopes[1:].T, -slopes[0])[0]
    stationarity = [
        add(own, *(c.multiplier * s for c, s in zip(active, others, strict=True) if s != ZERO))
        for own, *others in zip(*gradients, strict=True)
    ]
    names = [*(c.multiplier for c in active), *program.variables]
    # Knowing the unknowns' signs lets SymPy split logarithms and powers.
    unknowns = [
        sympy.Dummy(positive=True) if v > 1e-9 else sympy.Dummy(real=True) for v in (*prices, *x)
    ]
    renamed = dict(zip(map(to_sympy, names), unknowns, strict=True))
    equations = [to_sympy(e).xreplace(renamed) for e in (*stationarity, *(c.h for c in active))]
    try:
        with deadline.enforced():
            solved = _eliminate(equations, dict(zip(unknowns, (*prices, *x), strict=True)))
            coordinates = [from_sympy(solved[u]) for u in unknowns[len(active) :]]
    except Exception:  # SymPy has many ways to give up
        return
    if not any(c.symbols for c in coordinates):
        yield program.at(coordinates)


def _eliminate(equations: list[Any], estimate: dict[Any, float]) -> dict[Any, Any]:
    import sympy

    solved: dict[Any, Any] = {}
    order = list(estimate)
    while choices := [(e, u) for e in equations for u in order if e.has(u)]:
        equation, unknown = min(choices, key=lambda c: (*_difficulty(*c), order.index(c[1])))
        if sympy.count_ops(equation) > _LONGEST_EQUATION:
            break
        roots = sympy.solve(
            _without_logs(equation, unknown),
            unknown,
            check=False,
            simplify=False,
            cubics=False,
            quartics=False,
        )
        root = min(roots, key=lambda r: abs(complex(r.evalf(subs=estimate)) - estimate[unknown]))
        equations = [e.subs(unknown, root) for e in equations if e is not equation]
        solved = {u: value.subs(unknown, root) for u, value in solved.items()} | {unknown: root}
    return {u: sympy.expand(sympy.expand_log(value, factor=True)) for u, value in solved.items()}


def _without_logs(equation: Any, unknown: Any) -> Any:
    """Turn log u − 2 log v = 0 into u/v² = 1."""
    import sympy

    terms = sympy.Add.make_args(sympy.expand_mul(equation))
    varying = [term.as_coeff_Mul() for term in terms if term.has(unknown)]
    if not all(isinstance(function, sympy.log) for _, function in varying):
        return equation
    scale = sympy.lcm([weight.q for weight, _ in varying])
    return sympy.Mul(*(sympy.exp(scale * term) for term in terms)) - 1


def _difficulty(equation: Any, unknown: Any) -> tuple[bool, bool, bool]:
    """Prefer an unknown that occurs linearly, then one that is alone, then one that occurs once."""
    is_linear = not equation.diff(unknown).has(unknown)
    return not is_linear, len(equation.free_symbols) > 1, equation.count(unknown) > 1

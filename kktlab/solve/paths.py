"""Proving that a path x(t) stays feasible as t → ∞, and finding the limit of F along it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.document import Inline, say
from kktlab.model.calculus import tidy
from kktlab.model.expr import INFINITY, ZERO, Call, Expr, Symbol, add, as_expr, terms
from kktlab.model.functions import domain
from kktlab.model.intervals import Interval, enclose
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.statement import SIGNS, Relation
from kktlab.model.symbolic import from_sympy, to_sympy
from kktlab.model.values import UNSURE, At, approximate, sign
from kktlab.solve.decide import impossible
from kktlab.solve.phrases import located
from kktlab.solve.program import Program

_LONGEST_SHOWN = 1000  # characters


@dataclass(frozen=True)
class Path:
    """Proved feasible for every t ≥ start, with F tending to `limit`."""

    t: Symbol
    coordinates: tuple[Expr, ...]
    start: int
    limit: Expr

    def told(self, program: Program) -> Inline:
        is_long = sum(len(str(x)) for x in self.coordinates) > _LONGEST_SHOWN
        return say(
            "The path {} is feasible for {}, and along it the objective tends to {} as {} grows.",
            "found (too long to print)"
            if is_long
            else located(program.variables, self.coordinates),
            Relation(self.t, ">=", as_expr(self.start)),
            program.direction * self.limit,
            self.t,
        )


def proved(program: Program, coordinates: Sequence[Expr], deadline: Deadline) -> Path | None:
    """Return the path if it is eventually feasible and F has a limit along it."""
    t = program.spare_name("t")
    coordinates = [_neat(x, t) for x in coordinates]
    along = dict(zip(program.variables, coordinates, strict=True))
    conditions = [c for x in coordinates for c in domain(x)]
    conditions += [c.map(lambda side: side.replace(along)) for c in program.conditions]
    with suppress(*UNSURE):
        for start in (1, 10, 1000, 10**6):
            if all(_holds_from(c, t, start, deadline) for c in conditions):
                limit = limit_of(program.objective.replace(along), t, deadline)
                return None if limit is None else Path(t, tuple(coordinates), start, limit)
    return None


def _holds_from(condition: Relation, t: Symbol, start: int, deadline: Deadline) -> bool:
    with suppress(NotAlgebraic):
        lifting = Lifting([t])
        top = lifting.condition(condition).poly
        # With t = start + s, a polynomial whose coefficients in s all agree keeps its sign.
        shifted = top.compose(lifting.ring.gen(0) + start)
        signs = {sign(c) for c in (top(fmpq(start)), *shifted.coeffs())}
        if signs <= set(SIGNS[condition.op]) and signs != {-1, 1}:
            return True
    if not At({t: fmpq(start)}).holds(Relation(tidy(condition.gap), condition.op)):
        return False
    low, high = enclose(tidy(condition.gap), {t: Interval(start)})
    possible = {side for side, can in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if can}
    later = Relation(t, ">=", as_expr(start))
    return possible <= set(SIGNS[condition.op]) or impossible(
        [later, condition.negated()], deadline
    )


def limit_of(f: Expr, t: Symbol, deadline: Deadline) -> Expr | None:
    """Return the limit of f as t → ∞, unless that is +∞ or cannot be had."""
    with suppress(NotAlgebraic):
        top, bottom = Lifting([t]).fraction(f)
        ratio = top.leading_coefficient() / bottom.leading_coefficient()
        if top.total_degree() > bottom.total_degree():
            return -INFINITY if ratio < 0 else None
        return as_expr(ratio) if top.total_degree() == bottom.total_degree() else ZERO
    # Awkward terms that are bounded above cannot stop a fall to −∞.
    capped = [
        u
        for u in terms(f)
        if not _is_rational(u, t) and isfinite(enclose(u, {t: Interval(1)}).high)
    ]
    if (
        capped
        and limit_of(add(*(u for u in terms(f) if u not in capped)), t, deadline) == -INFINITY
    ):
        return -INFINITY
    # Gruntz's algorithm decides the limits of exp-log functions, but not of those that oscillate.
    if any(isinstance(n, Call) and n.name in ("sin", "cos", "tan") and n.symbols for n in f.walk()):
        return None
    import sympy

    positive = sympy.Symbol("t", positive=True)
    try:
        with deadline.enforced():
            limit = from_sympy(
                sympy.gruntz(to_sympy(f).subs(to_sympy(t), positive), positive, sympy.oo)
            )
    except Exception:  # SymPy has many ways to give up
        return None
    return limit if limit == -INFINITY or isfinite(approximate(limit)) else None


def _is_rational(expr: Expr, t: Symbol) -> bool:
    with suppress(NotAlgebraic):
        return bool(Lifting([t]).fraction(expr))
    return False


def _neat(expr: Expr, t: Symbol) -> Expr:
    """Write each rational part in lowest terms."""
    if not _is_rational(expr, t):
        return tidy(expr.map(lambda part: _neat(part, t)))
    lifting = Lifting([t])
    top, bottom = map(lifting.expr, lifting.fraction(expr))
    return tidy(top / bottom)

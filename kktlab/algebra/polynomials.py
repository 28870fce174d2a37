"""Small operations on FLINT's polynomials in several variables over the rationals."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from kktlab.deadline import Deadline

Poly: TypeAlias = fmpq_mpoly
Ring: TypeAlias = fmpq_mpoly_ctx


@cache
def ring(size: int) -> Ring:
    """Return the polynomials in v0, v1, …: callers know a variable by its position."""
    return fmpq_mpoly_ctx.get(("v", max(size, 1)), "degrevlex")


def variables(*polys: Poly) -> list[int]:
    """Return the positions of the variables that occur."""
    return sorted({i for p in polys for i, degree in enumerate(p.degrees()) if degree > 0})


def constant(p: Poly) -> fmpq:
    """Return the value of a polynomial in which no variable occurs."""
    return p.leading_coefficient() if p else fmpq(0)


def factors(p: Poly) -> list[Poly]:
    """Return the distinct irreducible factors, each with leading coefficient 1."""
    found = [p] if p.total_degree() == 1 else [factor for factor, _ in p.factor()[1]]
    return [factor / factor.leading_coefficient() for factor in found]


def polynomial_in(coefficients: Sequence[int | fmpq], x: Poly) -> Poly:
    """Return c₀ + c₁x + c₂x² + …"""
    return sum((c * x**k for k, c in enumerate(coefficients) if c), x * 0)


def substitute(p: Poly, variable: int, value: Poly) -> Poly:
    """Return p with `value` in place of a variable, by Taylor's formula."""
    if not (slope := p.derivative(variable)):
        return p
    power = step = value - p.context().gen(variable)
    p, k = p + slope * step, 2
    while slope := slope.derivative(variable):
        slope, power, k = slope / k, power * step, k + 1
        p = p + slope * power
    return p


def evaluate(p: Poly, point: Sequence[Any]) -> Any:
    """Return p at a point whose coordinates can be added and multiplied."""
    total: Any = fmpq(0)
    powers: dict[tuple[int, int], Any] = {}
    for exponents, coefficient in p.terms():
        term: Any = coefficient
        for i, exponent in enumerate(exponents):
            if exponent:
                key = (i, int(exponent))
                if key not in powers:
                    powers[key] = point[i] ** int(exponent)
                term = term * powers[key]
        total = total + term
    return total


def largest_minors(rows: Sequence[Sequence[Poly]], deadline: Deadline) -> Iterator[Poly]:
    """Yield the determinants that all vanish exactly where the rows are linearly dependent."""
    columns = [j for j in range(len(rows[0])) if any(row[j] for row in rows)]
    known: dict[tuple[int, ...], Poly] = {}

    def determinant(chosen: tuple[int, ...]) -> Poly:
        row = rows[len(chosen) - 1]
        if len(chosen) == 1:
            return row[chosen[0]]
        if chosen not in known:
            deadline.check()
            total = row[0] * 0
            for k, j in enumerate(chosen):
                if row[j]:
                    total += (-1) ** k * row[j] * determinant(chosen[:k] + chosen[k + 1 :])
            known[chosen] = total
        return known[chosen]

    yield from filter(None, map(determinant, combinations(columns, len(rows))))

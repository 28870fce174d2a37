"""Numbers and points in words and formulas, with = only where it is exact."""

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from math import isfinite
from typing import Any

from flint import fmpq

from kktlab.algebra.numbers import Algebraic
from kktlab.document import Inline, Math, listing, say
from kktlab.model.calculus import tidy
from kktlab.model.expr import (
    Add,
    Approximate,
    Expr,
    Irrational,
    Mul,
    Number,
    Symbol,
    add,
    as_expr,
    split_coefficient,
    terms,
)
from kktlab.model.lifting import degree
from kktlab.model.printing import decimal
from kktlab.model.radicals import minimal_polynomial, radical_form
from kktlab.model.statement import SIGNS, Relation
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import Value, approximate, ball, reportable

# In characters. Past these a decimal reads better: in passing, and as the answer.
_SHORT_FORMULA, LONGEST_FORMULA = 20, 60
_LONGEST_POLYNOMIAL = 150

EQUALS, ABOUT = Math("=", "="), Math("≈", r"\approx")


def closed_form(value: Value, longest: int = _SHORT_FORMULA) -> Expr | None:
    """Return the value as a short exact formula, if it has one."""
    expr = as_expr(value)
    for node in expr.walk():
        if isinstance(node, Approximate):
            return None
        if isinstance(node, Irrational) and radical_form(node.value) is None:
            return None
    if isinstance(expr, Add | Mul) and not expr.symbols and len(str(expr)) <= LONGEST_FORMULA:
        expr = min(expr, tidy(expr), key=lambda form: len(form.math().text))
    return expr if expr.symbols or len(expr.math().text) <= longest else None


def rounded(value: Value, digits: int = 6) -> Math:
    """Return the value as a decimal."""
    enclosure = ball(value, 256)
    if not enclosure.is_finite():
        return as_expr(value).math()
    # Not through a fraction: that of exp(−10¹³) would fill the memory.
    whole, _, tens = (0, 0, 0) if enclosure.contains(0) else enclosure.mid().mid_rad_10exp(80)
    sign, figures, shift = decimal(fmpq(whole), digits).as_tuple()
    if (size := len(figures) - 1 + int(shift) + int(tens)) in range(-4, 12):
        number = Decimal((sign, figures, int(shift) + int(tens)))
        return Math(f"{number:f}".replace("-", "−"), f"{number:f}")
    mantissa = str(Decimal((sign, figures, 1 - len(figures))))
    return Math(f"{mantissa.replace('-', '−')}e{size}", rf"{mantissa} \times 10^{{{size}}}")


def shown(value: Value) -> Math:
    form = closed_form(value)
    return rounded(value) if form is None else form.math()


def joined(*parts: Math, by: str = " ") -> Math:
    return Math(by.join(p.text for p in parts), by.join(p.latex for p in parts))


def in_full(value: Value) -> Math:
    """Return "2", "√2 ≈ 1.414214" or "≈ 3.869896"."""
    form = closed_form(value, LONGEST_FORMULA)
    if form is None:
        return joined(ABOUT, rounded(value, 7))
    if form.symbols or (isinstance(form, Number) and form.value.q < 10):
        return form.math()
    is_decimal = isinstance(form, Number) and form.value == fmpq(
        *decimal(form.value, 7).as_integer_ratio()
    )
    if is_decimal and isinstance(form, Number) and form.value.q >= 100:
        return rounded(value, 7)
    return joined(form.math(), EQUALS if is_decimal else ABOUT, rounded(value, 7))


def equation(name: Expr | Math, value: Value) -> Math:
    """Return "x = 1/2" or "x ≈ 1.08075"."""
    return joined(name.math(), ABOUT if closed_form(value) is None else EQUALS, shown(value))


def coordinates(values: Sequence[Value]) -> Math:
    """Return "(2, 1)", or "≈ (1.08075, 1.26234)" unless every entry has a closed form."""
    entries = bracketed([shown(value) for value in values])
    return entries if all(closed_form(v) is not None for v in values) else joined(ABOUT, entries)


def located(variables: Sequence[Symbol], values: Sequence[Value]) -> Inline:
    """Return "(x, y) = (2, 1)", or with many variables "x₁ = 2, x₂ = 1, …"."""
    if len(variables) > 4:
        return listing(equation(x, value) for x, value in zip(variables, values, strict=True))
    names, place = bracketed([x.math() for x in variables]), coordinates(values)
    return joined(names, place) if place.text[0] == "≈" else joined(names, EQUALS, place)


def bracketed(entries: Sequence[Math]) -> Math:
    inside = joined(*entries, by=", ")
    return (
        inside if len(entries) == 1 else Math(f"({inside.text})", rf"\left({inside.latex}\right)")
    )


@lru_cache(maxsize=256)
def plainly(relation: Relation) -> Relation:
    """Return x − 1 > 0 as x > 1, and −x ≥ 0 as x ≤ 0."""
    gap = tidy(relation.gap) if degree(relation.gap, relation.symbols) == 1 else relation.gap
    varying = [term for term in terms(gap) if term.symbols]
    constant = add(*(term for term in terms(gap) if not term.symbols))
    if varying and all(split_coefficient(term)[0] < 0 for term in varying):
        mirrored = next(
            op
            for op, signs in SIGNS.items()
            if signs == tuple(-s for s in SIGNS[relation.op][::-1])
        )
        return Relation(add(*(-term for term in varying)), mirrored, constant)
    return Relation(add(*varying), relation.op, tidy(-constant))


def identified(name: Symbol, value: Value) -> Inline | None:
    """Say exactly which number a decimal stands for, or how far it can be trusted."""
    if closed_form(value) is not None:
        return None
    start = equation(name, value)
    if isinstance(value, Algebraic) and radical_form(value) is None:
        if not value.is_small:
            return say("{}, an algebraic number of degree at most {}", start, value.theta.degree)
        polynomial = minimal_polynomial(value, name)
        if (
            max(map(abs, value.root.coefficients)) < 10**30
            and len(str(polynomial)) <= _LONGEST_POLYNOMIAL
        ):
            return say("{}, a root of {}", start, polynomial)
        return say("{}, an algebraic number of degree {}", start, value.root.degree)
    form = reportable(value)
    if isinstance(form, Approximate) or len(str(form)) > 5 * LONGEST_FORMULA:
        return None
    is_plain = all(not isinstance(n, Irrational) or radical_form(n.value) for n in form.walk())
    return joined(name.math(), EQUALS, form.math()) if is_plain else None


def number_data(value: Value) -> dict[str, Any]:
    """Return a number for JSON. `approx` is null for an infinity or a formula."""
    expr = reportable(value)
    exact = None if isinstance(expr, Approximate) else str(to_sympy(expr))
    near = approximate(expr)
    return {"exact": exact, "approx": near if isfinite(near) else None}

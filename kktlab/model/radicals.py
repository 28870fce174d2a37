"""The short forms with roots, such as 4 + 2√13 or 3∛21, that some algebraic numbers have."""

from functools import lru_cache

from flint import fmpq, fmpq_poly, fmpz

from kktlab.algebra.numbers import Algebraic, Real, Root, sign
from kktlab.model.expr import HALF, Expr, Number, Symbol, add, as_expr, mul, power

# Past this size a decimal and a polynomial say more than a radical does.
_LARGEST_BITS = 160
_MOST_WORK = 0.01  # every number in a table is tried, and one from a large field seldom has a form


def radical_form(x: Algebraic) -> Expr | None:
    """Return x as a ± ⁿ√b, with a rational and b rational or quadratic, if it is one.

    >>> from kktlab.algebra.numbers import real_roots
    >>> radical_form(real_roots(fmpq_poly([-36, -8, 1]))[1])
    4 + 2*sqrt(13)
    """
    return _form(x.root) if x.work < _MOST_WORK else None


def minimal_polynomial(x: Algebraic, unknown: Symbol) -> Expr:
    return add(*reversed([c * unknown**k for k, c in enumerate(x.root.coefficients)]))


@lru_cache(maxsize=4096)
def _form(root: Root) -> Expr | None:
    if max(abs(c).bit_length() for c in root.coefficients) > _LARGEST_BITS:
        return None
    p, degree = root.polynomial, root.degree
    centre = -p[degree - 1] / (degree * p[degree])
    shifted = p(fmpq_poly([centre, 1]))
    n = degree if shifted.deflation()[1] == degree else degree // 2
    if n < 2 or degree % n or shifted.deflation()[1] % n:
        return None
    offset = Algebraic(root, fmpq_poly([-centre, 1]))
    side = sign(offset)
    return add(centre, *(side * term for term in _root((side * offset) ** n, n)))


def _root(x: Real, n: int) -> list[Expr]:
    """Return the terms of ⁿ√x, for a positive x that is rational or quadratic."""
    if not isinstance(x, Algebraic):
        return [surd(x, n)]
    c, b, a = x.root.coefficients
    middle, norm = fmpq(-b, 2 * a), fmpq(c, a)
    if n == 2 and norm > 0 and isinstance(root := power(norm, HALF), Number):
        # √(m ± √r) = √((m + s)/2) ± √((m − s)/2), where s² = m² − r
        s = root.value
        return [surd((middle + s) / 2, 2), sign(x - middle) * surd((middle - s) / 2, 2)]
    return [power(middle + sign(x - middle) * surd(middle**2 - norm, 2), fmpq(1, n))]


def surd(x: fmpq, n: int) -> Expr:
    """Return ⁿ√x for x > 0, with whole powers taken outside and no root in the denominator."""
    outside, inside = fmpq(1), fmpz(1)
    for part, direction in ((x.p, 1), (x.q, -1)):
        for prime, count in part.factor_smooth(20):
            whole, rest = divmod(direction * int(count), n)
            outside, inside = outside * fmpq(prime) ** whole, inside * prime**rest
    return mul(outside, power(as_expr(fmpq(inside)), fmpq(1, n)))

"""Plainer formulas with the same sign: C − 25 for √C − 5, and p − q for log p − log q."""

from functools import reduce

from flint import fmpq

from kktlab.model.expr import HALF, Add, Call, E, Expr, Number, add, as_expr, call, is_integer
from kktlab.solve.parametric.normal_form import POSITIVE, NormalForm, Product


def with_same_sign(base: Expr, algebra: NormalForm) -> Expr | None:
    """Return a formula with fewer roots or logarithms and the sign of the base, if one is found."""
    if not isinstance(base, Add) or not base.symbols:
        return None
    monomials = algebra.monomials(base)
    for rule in (_without_logarithms, _without_powers, _without_square_root):
        if (plainer := rule(monomials, algebra)) is not None:
            return plainer
    return None


def _without_logarithms(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    varying = [m for m in monomials if m.powers]
    for m in varying:
        (u, n), *others = m.powers.items()
        if others or n != as_expr(1) or not (isinstance(u, Call) and u.name == "log"):
            return None
    return call("exp", add(*(m.expr for m in monomials))) - 1


def _without_powers(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    """Of two positive terms, the larger has the larger power."""
    if len(monomials) != 2 or monomials[0].coefficient * monomials[1].coefficient > 0:
        return None
    powers = [pair for m in monomials for pair in m.powers.items()]
    exponents = [n for b, n in powers if b.symbols or (b == E and n.symbols)]
    if all(map(is_integer, exponents)) or any(-1 in algebra.signs_of_base(b) for b, _ in powers):
        return None
    unit = next((n for n in exponents if n.symbols), as_expr(1))
    ratios = [algebra.simplify(n / unit) for n in exponents]
    numbers = [n.value for n in ratios if isinstance(n, Number)]
    if len(numbers) < len(ratios):
        return None
    high, low = sorted(monomials, key=lambda m: -m.coefficient)
    if unit.symbols:
        if high.coefficient + low.coefficient or len(exponents) < len(powers):
            return None
        if any(algebra.signs_of_base(b) != POSITIVE for b, _ in powers):
            return None
        return unit * (algebra.simplify((high.expr / -low.expr) ** (1 / unit)) - 1)
    k = reduce(fmpq.gcd, numbers).q
    return high.expr ** int(k) - (-low.expr) ** int(k) if k <= 12 else None


def _without_square_root(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    """If u = c·√s and v have opposite signs, u + v takes its sign from the one of larger square."""
    roots = [b for m in monomials for b, n in m.powers.items() if n == HALF and b.symbols]
    if len(set(roots)) != 1:
        return None
    u = add(*(m.expr for m in monomials if m.powers.get(roots[0]) == HALF))
    v = add(*(m.expr for m in monomials if m.powers.get(roots[0]) != HALF))
    if any(not is_integer(n) for m in algebra.monomials(v) for n in m.powers.values()):
        return None
    for side in (1, -1):
        if -side not in algebra.signs(u) and side not in algebra.signs(v):
            return side * (u**2 - v**2)
    return None

"""Plainer formulas with the same sign: C − 25 for √C − 5, and p − q for log p − log q."""

from math import lcm

from kktlab.model.expr import HALF, ONE, ZERO, Add, Call, E, Expr, Number, add, call, is_integer
from kktlab.solve.parametric.normal_form import NEGATIVE, POSITIVE, NormalForm, Product, order

_HIGHEST_POWER = 12


def with_same_sign(base: Expr, algebra: NormalForm) -> Expr | None:
    """Return a formula with fewer roots or logarithms and the sign of the base, if one is found."""
    if not isinstance(base, Add | Call) or not base.symbols:
        return None
    monomials = algebra.monomials(base)
    for rule in (
        _without_logarithms,
        _without_exponentials,
        _without_roots,
        _with_plainer_exponents,
        _without_square_root,
    ):
        if (plainer := rule(monomials, algebra)) is not None:
            return plainer
    return None


def _without_logarithms(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    varying = [m for m in monomials if m.powers]
    for m in varying:
        (u, n), *others = m.powers.items()
        if others or n != ONE or not (isinstance(u, Call) and u.name == "log"):
            return None
    return call("exp", add(*(m.expr for m in monomials))) - 1


def _without_exponentials(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    """Of two positive terms, the larger has the larger logarithm."""
    if len(monomials) != 2 or not any(m.powers.get(E, ZERO).symbols for m in monomials):
        return None
    high, low = sorted(monomials, key=lambda m: -m.coefficient)
    is_positive = all(algebra.signs_of_base(b) == POSITIVE for m in monomials for b in m.powers)
    if not (is_positive and high.coefficient > 0 > low.coefficient):
        return None
    return algebra.simplify(call("log", high.expr) - call("log", -low.expr))


def _without_roots(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    """Of two positive terms, the larger has the larger power."""
    if len(monomials) != 2 or monomials[0].coefficient * monomials[1].coefficient > 0:
        return None
    powers = [pair for m in monomials for pair in m.powers.items()]
    if any(not isinstance(n, Number) or -1 in algebra.signs_of_base(b) for b, n in powers):
        return None
    k = lcm(*(int(n.value.q) for b, n in powers if b.symbols and isinstance(n, Number)))
    high, low = sorted(monomials, key=lambda m: -m.coefficient)
    return high.expr**k - (-low.expr) ** k if 1 < k <= _HIGHEST_POWER else None


def _with_plainer_exponents(monomials: list[Product], algebra: NormalForm) -> Expr | None:
    """Compare u with v through (u/v)^(1/n), for an n that is the same however it was written.

    So the conditions y ≤ x·b^(1/g) and y^g ≤ b·x^g, from neighbouring regimes, become one.
    """
    groups: dict[frozenset[tuple[Expr, Expr]], Expr] = {}
    for m in monomials:
        key = frozenset(pair for pair in m.powers.items() if pair[1].symbols)
        groups[key] = groups.get(key, ZERO) + m.expr
    sides = {algebra.signs(u): u for u in groups.values()}
    if len(groups) != 2 or sides.keys() != {POSITIVE, NEGATIVE}:
        return None
    ratio = algebra.factored(-sides[POSITIVE] / sides[NEGATIVE])
    if any(algebra.signs_of_base(b) != POSITIVE for b in ratio.powers):
        return None

    exponents = [ratio.powers[b] for b in sorted(ratio.powers, key=order) if b.symbols]

    def awkwardness(n: Expr) -> tuple[int, int]:
        scaled = [algebra.simplify(k / n) for k in exponents]
        return sum(bool(k.symbols) for k in scaled), sum(len([*k.walk()]) for k in scaled)

    units = [n for n in exponents if algebra.signs(n) in (POSITIVE, NEGATIVE)]
    unit = min(units, key=awkwardness, default=ONE)
    return unit * (algebra.simplify(ratio.expr ** (1 / unit)) - 1) if unit.symbols else None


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

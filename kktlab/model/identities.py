"""Identities that make transcendental constants exact: sin(π/3), cos(2 acos u), log 6 − log 2."""

from collections.abc import Sequence
from contextlib import suppress
from math import lcm, prod
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly, fmpz_poly

from kktlab.algebra.numbers import Real, ball, nth_root, real_roots
from kktlab.algebra.polynomials import Poly
from kktlab.model.expr import PI, Call, Constant, Expr, Irrational, Number, call, power
from kktlab.model.lifting import Lifting, NotAlgebraic

_FINEST_TURN = 24  # π/n for a larger n has too high a degree to be of use
_LARGEST_MULTIPLE = 1000


def cosine_and_sine(angle: Expr) -> tuple[Real, Real] | None:
    """Return them for a fraction of π plus whole multiples of inverse sines and the like.

    >>> cosine_and_sine(PI / 3)[0]
    1/2
    """
    arcs = [n for n in dict.fromkeys(angle.walk()) if _is_call(n, "asin", "acos", "atan")]
    if (weights := _linear(angle, [PI, *arcs])) is None:
        return None
    turn, *multiples = weights
    if turn.q > _FINEST_TURN or any(n.q != 1 or abs(n) > _FINEST_TURN for n in multiples):
        return None
    point = _cosine_of_turn(turn), _cosine_of_turn(fmpq(1, 2) - turn)
    for arc, n in zip(arcs, multiples, strict=True):
        point = rotated(point, _on_circle(arc), int(n.p))
    return point


def rotated(point: tuple[Any, Any], by: tuple[Any, Any], times: int) -> tuple[Any, Any]:
    """Return (cos, sin) of α + nβ from those of α and β, by the addition formulas."""
    (x, y), (c, s) = point, by
    s = s if times > 0 else -s
    for _ in range(abs(times)):
        x, y = x * c - y * s, x * s + y * c
    return x, y


def _cosine_of_turn(turn: fmpq) -> Real:
    doubled = fmpq_poly(fmpz_poly.cos_minpoly(int((turn / 2).q)))
    with ctx.workprec(64):
        target = arb.cos_pi_fmpq(turn)
    return next(r for r in real_roots(doubled(fmpq_poly([0, 2]))) if ball(r, 50).overlaps(target))


def _on_circle(arc: Any) -> tuple[Real, Real]:
    u = arc.operands[0].value
    if arc.name == "atan":
        cosine = 1 / nth_root(1 + u * u, 2)
        return cosine, u * cosine
    other = nth_root(1 - u * u, 2)
    return (u, other) if arc.name == "acos" else (other, u)


def logarithm_of(x: fmpq) -> Expr:
    """Return log x as a multiple of the simplest logarithm.

    >>> logarithm_of(fmpq(1, 8))
    -3*log(2)
    """
    if x < 1:
        return -logarithm_of(1 / x)
    for n in (2, 3, 5, 7):
        if x.height_bits() < 256 and isinstance(root := power(x, fmpq(1, n)), Number):
            return n * logarithm_of(root.value)
    return call("log", x)


def cancels(constant: Expr) -> bool:
    """Say whether a constant is zero by algebra alone, or by the laws of logarithms."""
    atoms = [
        n for n in dict.fromkeys(constant.walk()) if isinstance(n, Call | Constant | Irrational)
    ]
    if (p := _polynomial(constant, atoms)) is None:
        return False
    logs: list[Any] = [n for n in atoms if _is_call(n, "log")]
    if not p or (weights := _linear(constant, logs)) is None:
        return not p
    scale = lcm(*(int(w.q) for w in weights))
    if any(abs(w * scale) > _LARGEST_MULTIPLE for w in weights):
        return False
    powers = (n.operands[0].value ** int((w * scale).p) for n, w in zip(logs, weights, strict=True))
    return bool(prod(powers) == 1)


def _is_call(node: Expr, *names: str) -> bool:
    """Say whether the node is one of these functions of an algebraic number."""
    return (
        isinstance(node, Call)
        and node.name in names
        and isinstance(node.operands[0], Number | Irrational)
    )


def _polynomial(expr: Expr, atoms: Sequence[Expr]) -> Poly | None:
    with suppress(NotAlgebraic):
        return Lifting(atoms, [expr]).numerator(expr)
    return None


def _linear(expr: Expr, atoms: list[Expr]) -> list[fmpq] | None:
    """Return rational weights with which the atoms add up to `expr`, if there are any."""
    with suppress(NotAlgebraic):
        top, bottom = Lifting(atoms).fraction(expr)
        if bottom.is_one() and all(sum(m) == 1 for m in top.monoms()):
            return [top.derivative(i).leading_coefficient() for i in range(len(atoms))]
    return None

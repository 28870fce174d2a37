"""The functions of the problem language. To add one, add a row to FUNCTIONS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from flint import arb, fmpq

from kktlab.model.expr import (
    HALF,
    ONE,
    PI,
    ZERO,
    Call,
    Expr,
    Number,
    Pow,
    call,
    is_integer,
)
from kktlab.model.statement import Relation

_INF = float("inf")


@dataclass(frozen=True)
class Function:
    """What kktlab knows of a function. Its shape and range hold on the whole of its domain."""

    slopes: Callable[..., tuple[Expr, ...]]  # the derivative in each argument
    ball: Callable[..., arb]  # a rigorous enclosure
    array: Callable[..., Any]  # on floats: takes the NumPy module, then the arguments
    sympy: Callable[..., Any]  # takes the SymPy module, then the arguments
    domain: Callable[..., tuple[Relation, ...]] = lambda *_: ()
    curvature: Literal["convex", "concave"] | None = None
    monotone: Literal["increasing", "decreasing"] | None = None
    range: tuple[float, float] = (-_INF, _INF)
    # A function with a kink gives u, what it equals where u ≥ 0, and what it equals where u ≤ 0.
    kink: Callable[..., tuple[Expr, Expr, Expr]] | None = None
    arity: int = 1
    typed: bool = True  # False for one that only arises in derivatives and answers


def _smooth(name: str, slope: Callable[[Expr], Expr], **facts: Any) -> Function:
    """Describe a function that Arb, NumPy and SymPy all know by this name."""
    return Function(
        slopes=lambda u: (slope(u),),
        ball=lambda u: getattr(u, name)(),
        array=lambda np, u: getattr(np, name)(u),
        sympy=lambda sp, u: getattr(sp, name)(u),
        **facts,
    )


def _special(name: str) -> Any:
    from scipy import special

    return getattr(special, name)


def _xlogx_ball(u: arb) -> arb:
    if u > 0:
        return u * u.log()
    # |u log u| ≤ √u on [0, 1]
    return arb(0, u.abs_upper().sqrt().upper()) if u < 1 else arb.nan()


def _within_one(u: Expr) -> tuple[Relation, ...]:
    return Relation(u, ">=", -ONE), Relation(u, "<=", ONE)


FUNCTIONS: dict[str, Function] = {
    "exp": _smooth(
        "exp", lambda u: call("exp", u), curvature="convex", monotone="increasing", range=(0, _INF)
    ),
    "log": _smooth(
        "log",
        lambda u: 1 / u,
        domain=lambda u: (Relation(u, ">"),),
        curvature="concave",
        monotone="increasing",
    ),
    "xlogx": Function(
        slopes=lambda u: (call("log", u) + 1,),
        ball=_xlogx_ball,
        array=lambda np, u: u * np.log(u + (u == 0)),
        sympy=lambda sp, u: u * sp.log(u) if u != 0 else u,
        domain=lambda u: (Relation(u, ">="),),
        curvature="convex",
        range=(-0.37, _INF),
        typed=False,
    ),
    "sin": _smooth("sin", lambda u: call("cos", u), range=(-1, 1)),
    "cos": _smooth("cos", lambda u: -call("sin", u), range=(-1, 1)),
    "tan": _smooth(
        "tan", lambda u: call("cos", u) ** -2, domain=lambda u: (Relation(call("cos", u), "!="),)
    ),
    "asin": _smooth(
        "asin",
        lambda u: (1 - u**2) ** -HALF,
        domain=_within_one,
        monotone="increasing",
        range=(-1.58, 1.58),
    ),
    "acos": _smooth(
        "acos",
        lambda u: -((1 - u**2) ** -HALF),
        domain=_within_one,
        monotone="decreasing",
        range=(0, 3.15),
    ),
    "atan": _smooth("atan", lambda u: 1 / (1 + u**2), monotone="increasing", range=(-1.58, 1.58)),
    "sinh": _smooth("sinh", lambda u: call("cosh", u), monotone="increasing"),
    "cosh": _smooth("cosh", lambda u: call("sinh", u), curvature="convex", range=(1, _INF)),
    "tanh": _smooth(
        "tanh", lambda u: 1 - call("tanh", u) ** 2, monotone="increasing", range=(-1, 1)
    ),
    "erf": Function(
        slopes=lambda u: (2 * call("exp", -(u**2)) / PI**HALF,),
        ball=arb.erf,
        array=lambda np, u: _special("erf")(u),
        sympy=lambda sp, u: sp.erf(u),
        monotone="increasing",
        range=(-1, 1),
    ),
    "LambertW": Function(
        slopes=lambda u: (1 / (u + call("exp", call("LambertW", u))),),
        ball=arb.lambertw,
        array=lambda np, u: np.where(u >= -1 / np.e, _special("lambertw")(u).real, np.nan),
        sympy=lambda sp, u: sp.LambertW(u),
        domain=lambda u: (Relation(u, ">=", -call("exp", -1)),),
        curvature="concave",
        monotone="increasing",
        range=(-1, _INF),
    ),
    "abs": Function(
        slopes=lambda u: (call("sign", u),),
        ball=abs,
        array=lambda np, u: np.abs(u),
        sympy=lambda sp, u: sp.Abs(u),
        curvature="convex",
        range=(0, _INF),
        kink=lambda u: (u, u, -u),
    ),
    "max": Function(
        slopes=lambda a, b: (call("step", a - b), call("step", b - a)),
        ball=arb.max,
        array=lambda np, a, b: np.maximum(a, b),
        sympy=lambda sp, a, b: sp.Max(a, b),
        curvature="convex",
        monotone="increasing",
        kink=lambda a, b: (a - b, a, b),
        arity=2,
    ),
    "min": Function(
        slopes=lambda a, b: (call("step", b - a), call("step", a - b)),
        ball=arb.min,
        array=lambda np, a, b: np.minimum(a, b),
        sympy=lambda sp, a, b: sp.Min(a, b),
        curvature="concave",
        monotone="increasing",
        kink=lambda a, b: (a - b, b, a),
        arity=2,
    ),
    # The slopes of the three functions above. At the kink each gives the middle slope.
    "sign": Function(
        slopes=lambda u: (ZERO,),
        ball=arb.sgn,
        array=lambda np, u: np.sign(u),
        sympy=lambda sp, u: sp.sign(u),
        range=(-1, 1),
        typed=False,
    ),
    "step": Function(
        slopes=lambda u: (ZERO,),
        ball=lambda u: (u.sgn() + 1) / 2,
        array=lambda np, u: (np.sign(u) + 1) / 2,
        sympy=lambda sp, u: sp.Heaviside(u),
        range=(0, 1),
        typed=False,
    ),
}


def domain(expr: Expr) -> list[Relation]:
    """Return the conditions under which `expr` is a real number, inner ones first.

    >>> from kktlab.model.expr import Symbol
    >>> x = Symbol("x")
    >>> [str(condition) for condition in domain(x / x + call("log", x - 1))]
    ['x != 0', 'x - 1 > 0']
    """
    return list(dict.fromkeys(c for node in expr.walk() for c in own_domain(node)))


def own_domain(node: Expr) -> tuple[Relation, ...]:
    """Return the conditions that a node's own operation puts on its operands."""
    if isinstance(node, Call):
        return FUNCTIONS[node.name].domain(*node.operands)
    if not isinstance(node, Pow):
        return ()
    base, exponent = node.operands
    if isinstance(base, Number) and base.value > 0:
        return ()
    if not isinstance(exponent, Number):
        # The base may be 0 only under a positive exponent.
        return Relation(base, ">="), Relation(base + call("max", exponent, 0), ">")
    if exponent.value < fmpq(0):
        return (Relation(base, "!=" if is_integer(exponent) else ">"),)
    return () if is_integer(exponent) else (Relation(base, ">="),)

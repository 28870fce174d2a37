"""Functions that are convex after a monotone change, such as xy or x·exp(−x) under a logarithm.

Such a function is pseudoconvex at a point: wherever it is lower, its gradient there points away.
That is all that the proof of "a KKT point is a global optimum" uses of convexity.
"""

from kktlab.derive.convexity import Convexity
from kktlab.model.calculus import logarithm
from kktlab.model.expr import Call, Expr, Number, Pow, add, factors, mul, terms
from kktlab.model.functions import FUNCTIONS
from kktlab.model.intervals import enclose
from kktlab.model.values import At, sign


def is_pseudoconvex(expr: Expr, side: int, at: At, convexity: Convexity) -> bool:
    """Say whether side · expr is proved pseudoconvex at a point where it is smooth."""
    if convexity.is_convex(side * expr):
        return True
    varying = [term for term in terms(expr) if term.symbols]
    if len(varying) != 1:
        return False
    side *= sign(at(mul(*(u for u in factors(varying[0]) if not u.symbols))))
    parts = [u for u in factors(varying[0]) if u.symbols]
    match parts:
        case [Call((inner,), name)] if monotone := FUNCTIONS[name].monotone:
            return is_pseudoconvex(
                inner, side if monotone == "increasing" else -side, at, convexity
            )
        case [Pow((base, Number(n)))] if _is_non_negative(base, convexity) and sign(at(base)) > 0:
            return is_pseudoconvex(base, side * sign(n), at, convexity)
    return _has_convex_logarithm(parts, side, at, convexity) or _is_convex_ratio(
        parts, side, at, convexity
    )


def _has_convex_logarithm(parts: list[Expr], side: int, at: At, convexity: Convexity) -> bool:
    bases = [u.base if isinstance(u, Pow) and not u.exponent.symbols else u for u in parts]
    if any(sign(at(base)) <= 0 for base in bases):
        return False
    # Where a product is larger it is positive, so one plain factor's sign follows from the others'.
    unsigned = [base for base in bases if not _is_non_negative(base, convexity)]
    if unsigned and not (side < 0 and len(unsigned) == 1 and unsigned[0] in parts):
        return False
    return convexity.is_convex(add(*(side * logarithm(u) for u in parts)))


def _is_convex_ratio(parts: list[Expr], side: int, at: At, convexity: Convexity) -> bool:
    """For v > 0, u/v is below its value c at the point exactly where u − cv is below zero."""
    below = [
        u
        for u in parts
        if isinstance(u, Pow) and isinstance(u.exponent, Number) and u.exponent.value == -1
    ]
    if len(below) != 1 or not _is_non_negative(v := below[0].base, convexity):
        return False
    u = mul(*(part for part in parts if part is not below[0]))
    return convexity.is_convex(add(side * u, mul(-side, at(u / v), v)))


def _is_non_negative(expr: Expr, convexity: Convexity) -> bool:
    return enclose(expr, convexity.box).low >= 0

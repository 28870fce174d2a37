"""Algebraic expressions as ratios of polynomials, with a helper variable for each root and kink."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import comb, inf, lcm

from flint import fmpq

from kktlab.algebra import polynomials
from kktlab.algebra.conditions import Condition
from kktlab.algebra.polynomials import Poly
from kktlab.model.arrays import Dot, Inverse, MatMul, Norm
from kktlab.model.expr import (
    Add,
    Call,
    Constant,
    Expr,
    Irrational,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    mul,
    power,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.statement import SIGNS, Relation

_MOST_TERMS = 50_000
_HIGHEST_DEGREE = 400


class NotAlgebraic(Exception):
    """An expression has no polynomial form, or only one too large to work with."""


class Lifting:
    """A polynomial ring whose variables stand for `unknowns`, then for the helpers of `exprs`.

    An unknown may be any expression, such as exp(x), which is then opaque.

    >>> from kktlab.model.expr import HALF
    >>> x = Symbol("x")
    >>> lifting = Lifting([x], [x**HALF])
    >>> lifting.fraction(1 + x**-HALF), lifting.definitions[0].poly
    ((v1 + 1, v1), v1^2 - v0)
    """

    def __init__(self, unknowns: Sequence[Expr], exprs: Iterable[Expr] = ()) -> None:
        self._orders: dict[Expr, int] = {}  # one root of each base serves all its powers
        others: dict[Expr, None] = {}
        seen = set(unknowns)

        def scan(expr: Expr) -> None:
            if expr in seen:
                return
            seen.add(expr)
            for child in expr.children:
                scan(child)
            match expr:
                case Pow((base, Number(n))) if n.q != 1:
                    self._orders[base] = lcm(self._orders.get(base, 1), int(n.q))
                case Irrational():
                    others[expr] = None
                case Call(_, name) if FUNCTIONS[name].kink:
                    others[expr] = None

        for expr in exprs:
            scan(expr)
        roots = [Pow((base, Number(fmpq(1, order)))) for base, order in self._orders.items()]
        self.helpers: list[Expr] = [*roots, *others]
        self.meanings: list[Expr] = [*unknowns, *self.helpers]
        self.ring = polynomials.ring(len(self.meanings))
        self._one = self.ring.constant(1)
        self._known = {e: (self.ring.gen(i), self._one) for i, e in enumerate(self.meanings)}

    def numerator(self, expr: Expr) -> Poly:
        return self.fraction(expr)[0]

    def fraction(self, expr: Expr) -> tuple[Poly, Poly]:
        """Return a numerator and a denominator, which is nonzero wherever `expr` is defined."""
        if isinstance(expr, Number):
            return self.ring.constant(expr.value), self._one
        if expr not in self._known:
            top, bottom = self._convert(expr)
            if not bottom.is_one():
                common = top.gcd(bottom)
                common *= bottom.leading_coefficient() / common.leading_coefficient()
                top, bottom = top / common, bottom / common
            self._known[expr] = top, bottom
        return self._known[expr]

    def _convert(self, expr: Expr) -> tuple[Poly, Poly]:
        match expr:
            case Add(operands):
                top, bottom = self.fraction(operands[0])
                for p, q in map(self.fraction, operands[1:]):
                    if q == bottom:
                        top = top + p
                    else:
                        common = q.gcd(bottom)
                        top = _product(top, q / common) + _product(p, bottom / common)
                        bottom = _product(bottom, q / common)
                return top, bottom
            case Mul(operands):
                top = bottom = self._one
                for p, q in map(self.fraction, operands):
                    top, bottom = _product(top, p), bottom if q.is_one() else _product(bottom, q)
                return top, bottom
            case Pow((base, Number(n))):
                if n.q != 1:
                    if (order := self._orders.get(base, 1)) % n.q:
                        raise NotAlgebraic
                    base, n = Pow((base, Number(fmpq(1, order)))), n * order
                top, bottom = self.fraction(base)[:: 1 if n > 0 else -1]
                if not bottom:
                    raise NotAlgebraic
                return _power(top, abs(int(n.p))), _power(bottom, abs(int(n.p)))
        raise NotAlgebraic

    def condition(self, relation: Relation) -> Condition:
        """Return a polynomial condition that means the same wherever the relation is defined."""
        top, bottom = self.fraction(relation.gap)
        return Condition(top if relation.op in ("=", "!=") else top * bottom, SIGNS[relation.op])

    @cached_property
    def definitions(self) -> list[Condition]:
        """The conditions that give each helper variable its value."""
        return [c for helper in self.helpers for c in self._define(helper)]

    def _define(self, helper: Expr) -> list[Condition]:
        t = self.numerator(helper)
        if isinstance(helper, Irrational):
            return Condition.isolating(t, helper.value)
        if isinstance(helper, Pow):
            top, bottom = self.fraction(helper.base)
            equation = _power(t, self._orders[helper.base]) * bottom - top
            return [Condition(equation, (0,)), Condition(t, (0, 1))]
        assert isinstance(helper, Call)
        function = FUNCTIONS[helper.name]
        assert function.kink
        _, *branches = function.kink(*helper.operands)
        return [
            self.condition(Relation((helper - branches[0]) * (helper - branches[1]), "=")),
            *(
                self.condition(
                    Relation(helper, ">=" if function.curvature == "convex" else "<=", b)
                )
                for b in branches
            ),
        ]

    def expr(self, p: Poly) -> Expr:
        """Return a polynomial in the user's own symbols."""
        return add(
            *(
                mul(c, *(_raised(u, int(k)) for u, k in zip(self.meanings, m, strict=False) if k))
                for m, c in p.terms()
            )
        )

    def equation(self, p: Poly) -> Relation:
        """Return p = 0 in whole numbers, with its constant on the right."""
        if p:
            p /= p.leading_coefficient()
            p *= lcm(*(int(c.q) for c in p.coeffs()))
        constant = p(*[fmpq(0)] * self.ring.nvars())
        return Relation(self.expr(p - constant), "=", Number(-constant))


def _raised(u: Expr, k: int) -> Expr:
    if isinstance(u, Pow) and isinstance(u.exponent, Number):
        return power(u.base, u.exponent.value * k)
    return power(u, k)


def _product(p: Poly, q: Poly) -> Poly:
    if len(p) * len(q) > 100 * _MOST_TERMS:
        raise NotAlgebraic
    return _checked(p * q)


def _power(p: Poly, n: int) -> Poly:
    degree, unknowns = int(p.total_degree()) * n, len(polynomials.variables(p))
    if max(degree, n) > _HIGHEST_DEGREE:
        raise NotAlgebraic
    if len(p) > 1 and min(comb(len(p) + n - 1, n), comb(degree + unknowns, degree)) > _MOST_TERMS:
        raise NotAlgebraic
    return p**n


def _checked(p: Poly) -> Poly:
    if len(p) > _MOST_TERMS or p.total_degree() > _HIGHEST_DEGREE:
        raise NotAlgebraic
    return p


def is_transcendental(node: Expr) -> bool:
    """Say whether a node's own operation is beyond a lifting, as exp, π and 2ˣ are."""
    if isinstance(node, Call):
        return not FUNCTIONS[node.name].kink
    return isinstance(node, Constant) or (
        isinstance(node, Pow) and not isinstance(node.exponent, Number)
    )


def degree(expr: Expr, variables: frozenset[Symbol]) -> float:
    """Return a bound on the degree as a polynomial in the variables; infinite for any other."""
    if variables.isdisjoint(expr.symbols):
        return 0
    match expr:
        case Symbol():
            return 1
        case Pow((base, Number(n))) if n.q == 1 and n > 0:
            return degree(base, variables) * int(n.p)
        case Pow() | Call() | Norm() | Inverse():
            return inf
        case Mul() | Dot() | MatMul():
            return sum(degree(child, variables) for child in expr.children)
    return max(degree(child, variables) for child in expr.children)

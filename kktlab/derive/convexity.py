"""Convexity by composition rules. A rule that does not apply leaves the question open."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag
from functools import reduce
from math import prod
from operator import and_

from flint import fmpq

from kktlab.derive.squares import weight_of_square
from kktlab.model.arrays import Dot, Entry, MatMul, Norm, Sum
from kktlab.model.calculus import tidy
from kktlab.model.expansion import holds_arrays
from kktlab.model.expr import HALF, Add, Call, Expr, Mul, Number, Pow, Symbol, add, factors, terms
from kktlab.model.functions import FUNCTIONS
from kktlab.model.intervals import Box, enclose
from kktlab.model.lifting import Lifting, NotAlgebraic, degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.signs import Facts
from kktlab.model.statement import Constraint
from kktlab.model.values import exact


class Curvature(Flag):
    """What is proved of a function, on a convex set where it is defined."""

    UNKNOWN = 0
    CONVEX = 1
    CONCAVE = 2
    AFFINE = 3

    def flipped(self) -> "Curvature":
        return Curvature(self.value >> 1 | (self.value & 1) << 1)


UNKNOWN, CONVEX, CONCAVE, AFFINE = map(Curvature, range(4))


@dataclass(frozen=True)
class Convexity:
    """Curvature in `variables`, for values of the variables and parameters within `box`.

    >>> x, y = Symbol("x"), Symbol("y")
    >>> Convexity(frozenset([x, y]), {}).of(x**2 + x * y + y**2 - x**HALF).name
    'CONVEX'
    """

    variables: frozenset[Symbol]
    box: Box
    # These know that 1 − a > 0 if a < 1, which a rounded box cannot.
    facts: Facts | None = field(default=None, kw_only=True)

    def is_convex(self, expr: Expr) -> bool:
        return CONVEX in self.of(expr)

    def is_strictly_convex(self, expr: Expr) -> bool:
        """Say whether `expr` is a positive definite quadratic plus something convex."""
        quadratic, others = self._split(expr)
        return self._signature(quadratic, self.variables) == {1} and self.is_convex(add(*others))

    def of(self, expr: Expr) -> Curvature:
        order = degree(expr, self.variables)
        if order <= 1:
            return AFFINE
        return self._composed(expr) or self._by_hessian(expr)

    def _composed(self, expr: Expr) -> Curvature:
        match expr:
            case Add(operands):
                return self._all(operands)
            case Mul(operands):
                return self._product(operands)
            case Pow((base, exponent)) if self.variables.isdisjoint(exponent.symbols):
                return self._power(base, exponent) or self._power_of_product(base, exponent)
            case Pow((base, exponent)) if self.variables.isdisjoint(base.symbols):
                positive = enclose(base, self.box).low > 0
                return CONVEX if positive and self.of(exponent) == AFFINE else UNKNOWN
            case Call((inner,), "log") if self._is_sum_of_exponentials(inner):
                return CONVEX
            case Call((inner,), "log") if (v := self.divisor(inner)) is not None:
                return self._rule(CONVEX, -1, v)
            case Call():
                return self._call(expr)
            case Sum(body) | Entry(body):
                return self.of(body)
            case Norm(operand):
                return self._rule(CONVEX, self._sign(operand), operand)
            case Dot(left, right) | MatMul(left, right):
                return self._product((left, right))
        return UNKNOWN

    def divisor(self, expr: Expr) -> Expr | None:
        """Return v, if the expression is c/v for a constant c ≥ 0."""
        match [u for u in factors(expr) if not self.variables.isdisjoint(u.symbols)]:
            case [Pow((v, Number(n))) as u] if n == -1:
                is_positive = all(self._sign(c) > 0 for c in factors(expr) if c is not u)
                return v if is_positive and not expr.shape else None
        return None

    def is_conic(self, objective: Expr, constraints: Iterable[Constraint]) -> bool:
        """Say whether a problem is convex once cones count as convex, as their formulas are not."""
        rows = [(c.relation.op, c.relation.standard) for c in constraints]
        rest = [(op, h) for op, h in rows if op == "=" or not self._is_cone(h)]
        return (
            len(rest) < len(rows)
            and all(self.of(h) == AFFINE if op == "=" else self.is_convex(h) for op, h in rest)
            and self.is_convex(objective)
        )

    def _is_cone(self, expr: Expr) -> bool:
        """Say whether expr ≤ 0 is ‖s‖² ≤ uv with u, v ≥ 0 and all affine, which is a convex set."""
        quadratic = [t for t in terms(expr) if degree(t, self.variables) == 2]
        products = [t for t in quadratic if self._sign(t) < 0]
        if len(products) != 1:
            return False
        varying = [u for u in factors(products[0]) if u.symbols & self.variables]
        is_product = [degree(u, self.variables) for u in varying if self._sign(u)] == [1, 1]
        rest = add(*(t for t in terms(expr) if t is not products[0]))
        return is_product and len(varying) == 2 and self._is_sum_of_squares(rest)

    def _all(self, exprs: Iterable[Expr]) -> Curvature:
        return reduce(and_, map(self.of, exprs), AFFINE)

    def _rule(self, outer: Curvature, slope: int, inner: Expr) -> Curvature:
        """Compose: an increasing convex function of a convex one is convex, and so on."""
        within = self.of(inner)
        if within == AFFINE:
            return outer
        return outer & (within if slope > 0 else within.flipped()) if slope else UNKNOWN

    def _sign(self, expr: Expr) -> int:
        low, high = enclose(expr, self.box)
        if low < 0 < high and self.facts and self.variables.isdisjoint(expr.symbols):
            signs = self.facts.signs(expr)
            low, high = min(signs, default=-1), max(signs, default=1)
        return 1 if low >= 0 else -1 if high <= 0 else 0

    def _call(self, expr: Call) -> Curvature:
        function = FUNCTIONS[expr.name]
        outer = {"convex": CONVEX, "concave": CONCAVE, None: UNKNOWN}[function.curvature]
        slope = {"increasing": 1, "decreasing": -1, None: 0}[function.monotone]
        if expr.name in ("abs", "cosh"):
            slope = self._sign(expr.operands[0])
        return reduce(and_, (self._rule(outer, slope, u) for u in expr.operands))

    def _power(self, base: Expr, exponent: Expr) -> Curvature:
        side = self._sign(base)
        if isinstance(exponent, Number) and exponent.value.q == 1:
            n = exponent.value.p
            if n > 0 and n % 2 == 0:
                return self._rule(CONVEX, side, base)
            if side < 0:
                mirrored = self._power(-base, exponent)
                return mirrored.flipped() if n % 2 else mirrored
            if side == 0:
                return UNKNOWN
        if exponent == HALF and self._is_sum_of_squares(base):
            return CONVEX
        if self._sign(exponent) < 0:
            return self._rule(CONVEX, -1, base)
        if self._sign(exponent - 1) > 0:
            # Were the base convex and sometimes negative, the domain would have a hole in it.
            return self._rule(CONVEX, max(side, 0), base)
        if self._sign(exponent) > 0 and self._sign(exponent - 1) < 0:
            return self._rule(CONCAVE, 1, base)
        return UNKNOWN

    def _power_of_product(self, base: Expr, exponent: Expr) -> Curvature:
        """√(xy) is √x·√y where x, y ≥ 0."""
        if isinstance(base, Mul) and all(self._sign(u) > 0 for u in base.operands):
            return self._product(tuple(u**exponent for u in base.operands))
        return UNKNOWN

    def _product(self, operands: tuple[Expr, ...]) -> Curvature:
        varying = [u for u in operands if not self.variables.isdisjoint(u.symbols)]
        scale = prod(self._sign(u) for u in operands if u not in varying)
        if len(varying) == 1:
            found = self.of(varying[0])
        else:
            found = self._relative_entropy(varying) or self._product_of_powers(varying)
        return found if scale > 0 else found.flipped() if scale else UNKNOWN

    def _relative_entropy(self, operands: list[Expr]) -> Curvature:
        """u (c + log(u/v)) is convex if u is affine and v is concave and positive."""
        for u, other in (operands, operands[::-1]) if len(operands) == 2 else ():
            varying = [term for term in terms(other) if not self.variables.isdisjoint(term.symbols)]
            log = varying[0] if len(varying) == 1 else other
            if isinstance(log, Call) and log.name == "log" and not u.shape and self.of(u) == AFFINE:
                v = tidy(u / log.operands[0])
                if self._sign(v) > 0 and CONCAVE in self.of(v):
                    return CONVEX
        return UNKNOWN

    def _product_of_powers(self, operands: list[Expr]) -> Curvature:
        """Πuᵃ of concave u ≥ 0 is concave if a ≥ 0 and Σa ≤ 1, and convex if a ≤ 0; u²/v is too."""
        powers = [u.operands if isinstance(u, Pow) else (u, Number(fmpq(1))) for u in operands]
        exponents = [n.value for _, n in powers if isinstance(n, Number)]
        if len(exponents) < len(powers) or any(u.shape for u in operands):
            return UNKNOWN
        usable = [
            CONCAVE in self.of(base) and (n.q != 1 or self._sign(base) > 0)
            for (base, _), n in zip(powers, exponents, strict=True)
        ]
        if sorted(exponents) == [-1, 2]:
            square = exponents.index(fmpq(2))
            return (
                CONVEX if usable[1 - square] and self.of(powers[square][0]) == AFFINE else UNKNOWN
            )
        if all(usable) and max(exponents) < 0:
            return CONVEX
        return CONCAVE if all(usable) and min(exponents) > 0 and sum(exponents) <= 1 else UNKNOWN

    def _is_sum_of_exponentials(self, expr: Expr) -> bool:
        def is_log_convex(u: Expr) -> bool:
            if isinstance(u, Add | Mul):
                return all(map(is_log_convex, u.operands))
            if isinstance(u, Sum):
                return is_log_convex(u.body)
            if self.variables.isdisjoint(u.symbols):
                return enclose(u, self.box).low > 0
            return isinstance(u, Call) and u.name == "exp" and self.is_convex(u.operands[0])

        return is_log_convex(expr)

    def _is_sum_of_squares(self, expr: Expr) -> bool:
        """Say whether a quadratic is Σ(affine)², so that its root is a distance."""
        if degree(expr, self.variables) != 2:
            return False
        if holds_arrays(expr):
            weights = [weight_of_square(term, self.variables) for term in normal(expr).terms]
            return all(w is not None and self._sign(w) > 0 for w in weights)
        t = Symbol(" t")
        homogeneous = t**2 * expr.replace({x: x / t for x in self.variables})
        return self._signature(homogeneous, self.variables | {t}) <= {0, 1}

    def _split(self, expr: Expr) -> tuple[Expr, list[Expr]]:
        orders = [(term, degree(term, self.variables)) for term in terms(expr)]
        quadratic = add(*(term for term, order in orders if order == 2))
        return quadratic, [term for term, order in orders if order > 2]

    def _by_hessian(self, expr: Expr) -> Curvature:
        """Take the quadratic terms together, since x² + xy + y² is convex though xy is not."""
        quadratic, others = self._split(expr)
        if others == [expr]:
            return UNKNOWN
        if holds_arrays(quadratic):
            found = reduce(and_, map(self._square, normal(quadratic).terms), AFFINE)
            return found and found & self._all(others)
        signs = self._signature(quadratic, self.variables & quadratic.symbols)
        found = (UNKNOWN if -1 in signs else CONVEX) | (UNKNOWN if 1 in signs else CONCAVE)
        return found and found & self._all(others)

    def _square(self, term: Term) -> Curvature:
        """Return the curvature of a quadratic term at any size, such as ΣΣ λᵢλⱼ xᵢᵀxⱼ."""
        if degree(term.expr, self.variables) <= 1:
            return AFFINE
        if (weight := weight_of_square(term, self.variables)) is not None:
            return {1: CONVEX, -1: CONCAVE, 0: UNKNOWN}[self._sign(weight)]
        opened = Form((term,)).expanded(self.variables).terms
        return UNKNOWN if opened == (term,) else reduce(and_, map(self._square, opened), AFFINE)

    def _signature(self, quadratic: Expr, variables: frozenset[Symbol]) -> set[int]:
        """Return the signs that the Hessian's eigenvalues may have."""
        if any(x.shape for x in variables):
            return {-1, 0, 1}
        try:
            p = Lifting(list(variables)).numerator(quadratic)
        except NotAlgebraic:
            return {-1, 0, 1}
        hessian = [[fmpq(0)] * len(variables) for _ in variables]
        for exponents, coefficient in p.terms():
            if len(pair := [i for i, k in enumerate(exponents) for _ in range(k)]) == 2:
                hessian[pair[0]][pair[1]] += coefficient
                hessian[pair[1]][pair[0]] += coefficient
        return exact.signature(hessian)

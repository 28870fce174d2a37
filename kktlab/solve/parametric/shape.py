"""Convexity when coefficients and exponents are formulas, whose signs a region knows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kktlab.derive.convexity import AFFINE, CONCAVE, CONVEX, UNKNOWN, Convexity, Curvature
from kktlab.model.calculus import derivative
from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    E,
    Expr,
    Pow,
    Symbol,
    add,
    factors,
    is_integer,
    mul,
    terms,
)
from kktlab.model.functions import domain
from kktlab.solve.parametric.normal_form import POSITIVE, Product
from kktlab.solve.parametric.region import Region
from kktlab.solve.program import Program

_MOST_VARIABLES_IN_A_HESSIAN = 3


@dataclass(frozen=True)
class Shape(Convexity):
    """The composition rules, on a region that is convex in the variables."""

    region: Region = field(kw_only=True)

    def varies(self, expr: Expr) -> bool:
        return not self.variables.isdisjoint(expr.symbols)

    def split(self, expr: Expr) -> tuple[Expr, dict[Expr, Expr]]:
        """Return a formula's constant factor, and the powers that vary."""
        form = self.region.factored(expr)
        varying = {b: n for b, n in form.powers.items() if self.varies(b) or self.varies(n)}
        constant = {b: n for b, n in form.powers.items() if b not in varying}
        return Product(form.coefficient, constant).expr, varying

    def split_as_written(self, expr: Expr) -> tuple[Expr, dict[Expr, Expr]]:
        """As `split`, but a product or power is taken as it stands, with its brackets closed."""
        if isinstance(expr, Add):
            scale, powers = self.split(expr)
            return (scale, powers) if len(powers) > 1 else (ONE, {expr: ONE})
        powers = {}
        for u in filter(self.varies, factors(expr)):
            base, n = u.operands if isinstance(u, Pow) else (u, ONE)
            base, n = (E, u.operands[0]) if isinstance(u, Call) and u.name == "exp" else (base, n)
            powers[base] = powers.get(base, ZERO) + n
        return mul(*(u for u in factors(expr) if not self.varies(u))), powers

    def is_convex_somehow(self, expr: Expr) -> bool:
        return self.is_convex(expr) or self._has_semidefinite_hessian(expr)

    def is_convex_in_logs(self, expr: Expr) -> bool:
        """Say whether a function of positive variables is convex in their logarithms."""
        if isinstance(expr, Add) and all(map(self.is_convex_in_logs, expr.operands)):
            return True
        scale, powers = self.split(expr)
        if list(powers.values()) == [ONE]:
            (u,) = powers
            if isinstance(u, Add):
                return all(self.is_convex_in_logs(scale * term) for term in terms(u))
            if isinstance(u, Call) and u.name == "log":
                inner = u.operands[0]
                return inner in self.variables or (
                    self._sign(scale) > 0 and self._is_posynomial(inner)
                )
        return not powers or self._is_posynomial(expr)

    def _is_posynomial(self, expr: Expr) -> bool:
        """Say whether `expr` is built from monomials by sums, products and positive powers."""
        scale, powers = self.split(expr)
        return self._sign(scale) > 0 and all(
            not self.varies(n)
            and (
                b in self.variables
                or (
                    isinstance(b, Add)
                    and self._sign(n) > 0
                    and all(map(self._is_posynomial, terms(b)))
                )
            )
            for b, n in powers.items()
        )

    def _sign(self, expr: Expr) -> int:
        return self.region.sign(expr)

    def _composed(self, expr: Expr) -> Curvature:
        if isinstance(expr, Pow) and not self.varies(expr.base):
            is_exponential = self.region.is_positive(expr.base) and self.of(expr.exponent) == AFFINE
            return CONVEX if is_exponential else UNKNOWN
        return super()._composed(expr)

    def _product_of_powers(self, operands: list[Expr]) -> Curvature:
        powers = [u.operands if isinstance(u, Pow) else (u, ONE) for u in operands]
        if not any(n.symbols for _, n in powers):
            return super()._product_of_powers(operands)
        for base, n in powers:
            is_usable = CONCAVE in self.of(base) and (not is_integer(n) or self._sign(base) > 0)
            if self.varies(n) or not is_usable:
                return UNKNOWN
        signs = {self._sign(n) for _, n in powers}
        if signs == {1} and self._sign(1 - add(*(n for _, n in powers))) > 0:
            return CONCAVE
        return CONVEX if signs == {-1} else UNKNOWN

    def _signature(self, quadratic: Expr, variables: frozenset[Symbol]) -> set[int]:
        # The caller may have divided by a variable that cancels.
        rows = hessian(self.region.simplify(quadratic), variables)
        if is_semidefinite(rows, self.region):
            return {0, 1}
        opposite = [[-entry for entry in row] for row in rows]
        return {-1, 0} if is_semidefinite(opposite, self.region) else {-1, 0, 1}

    def _has_semidefinite_hessian(self, expr: Expr) -> bool:
        used = self.variables & expr.symbols
        if len(used) > _MOST_VARIABLES_IN_A_HESSIAN or has_kink(expr):
            return False
        rows = hessian(expr, used)
        smooth = [c for u in (expr, *(entry for row in rows for entry in row)) for c in domain(u)]
        return all(map(self.region.implies, dict.fromkeys(smooth))) and is_semidefinite(
            rows, self.region
        )


def is_convex_problem(program: Program, region: Region) -> bool:
    """Say whether F and the feasible set are proved convex, as written."""
    relations = [c.relation for c in program.statement.constraints]
    sides = [u for r in relations for u in ([r.gap, -r.gap] if r.op == "=" else [r.standard])]
    shape = Shape(frozenset(program.variables), {}, region=region)
    has_holes = any(c.op == "!=" and shape.varies(c.gap) for c in program.domain)
    return not has_holes and all(map(shape.is_convex, [program.objective, *sides]))


def has_kink(expr: Expr) -> bool:
    return any(isinstance(u, Call) and u.name in ("abs", "min", "max") for u in expr.walk())


def hessian(expr: Expr, variables: frozenset[Symbol] | Sequence[Symbol]) -> list[list[Expr]]:
    ordered = sorted(variables, key=str) if isinstance(variables, frozenset) else variables
    return [[derivative(derivative(expr, x), y) for y in ordered] for x in ordered]


def is_semidefinite(symmetric: list[list[Expr]], region: Region, strictly: bool = False) -> bool:
    """Say whether a matrix is proved positive semidefinite, or definite, by completing squares."""
    rows = [[region.simplify(entry) for entry in row] for row in symmetric]
    if not all(region.sign(row[k]) > 0 for k, row in enumerate(rows)):
        return False
    k = next((k for k, row in enumerate(rows) if region.signs(row[k]) == POSITIVE), None)
    if k is None:
        for i, row in enumerate(rows):
            region.doubt(row[i])
        beside = (entry for i, row in enumerate(rows) for entry in row[:i])
        return not rows or (not strictly and all(entry == ZERO for entry in beside))
    pivot = rows[k]
    rest = [
        [entry - row[k] * pivot[j] / pivot[k] for j, entry in enumerate(row) if j != k]
        for i, row in enumerate(rows)
        if i != k
    ]
    return is_semidefinite(rest, region, strictly)

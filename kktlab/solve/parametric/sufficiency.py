"""Why a KKT point is a global optimum, for every value of the parameters in a region.

Were a feasible y better than the point x, the step y − x would have to go down ∇F and up no active
∇h, which stationarity forbids. That holds if F and each active h are convex; it still holds if each
is an increasing function of a convex one, and in any coordinates, such as the logarithms.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from flint import fmpq

from kktlab.algebra.matrices import Exact, dot
from kktlab.model.calculus import derivative
from kktlab.model.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    E,
    Expr,
    Symbol,
    add,
    as_expr,
    call,
    is_integer,
    terms,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.statement import Relation
from kktlab.model.values import Undecided, Undefined, Value
from kktlab.solve.parametric.candidates import Candidate, feasible_set
from kktlab.solve.parametric.normal_form import Product, negated
from kktlab.solve.parametric.region import OPERATORS, Region, defined
from kktlab.solve.parametric.shape import Shape, has_kink, hessian, is_semidefinite

_LEVEL = Symbol(" level")
_BY_RATIO = (
    "the problem is convex, up to increasing transformations, once a ratio is set against its "
    "value here and the denominator is cleared"
)


class Sufficiency:
    """The arguments for one candidate, which satisfies the KKT conditions throughout the region."""

    def __init__(self, candidate: Candidate, region: Region) -> None:
        self.candidate, self.region, self.program = candidate, region, candidate.program
        pairs = zip(self.program.constraints, candidate.prices, strict=True)
        self.priced = [(c, price) for c, price in pairs if not region.is_zero(price)]
        self._positive: dict[Expr, bool] = {}
        self._has_ratio = False  # no increasing function of a ratio such as x/y is convex
        # On the way from one optimiser to another, these hold still: see `is_unique`.
        self.keeps_linear_equalities = self.keeps_priced_constraints = True

    def reason(self) -> str | None:
        """Return a clause that says why the point is global, if one of the arguments applies."""
        shape = "convex" if self.program.direction > 0 else "concave"
        flat = [c for c in feasible_set(self.program) if self.program.degree(c.gap) <= 1]
        flat = [c for c in flat if c.op != "!="]  # so that the rest make a convex set
        plain = self._shape(flat)
        is_curved = any(c.is_equality and self.program.degree(c.h) > 1 for c, _ in self.priced)
        relaxed = ", with an inequality in place of each curved equality" if is_curved else ""
        if self._each(plain.is_convex, curved_only=True):
            binding = " and the constraints that bind are convex" if self.priced else ""
            if self.priced and shape == "convex":
                return f"the objective and the constraints that bind are convex{relaxed}"
            return f"the objective is {shape}{binding}{relaxed}"
        signed = self._shape([*flat, *(Relation(x, ">") for x in self._positive_variables)])
        if self._each(lambda u: self._is_disguised(u, signed, signed.is_convex), curved_only=True):
            if self._has_ratio:
                return f"{_BY_RATIO}{relaxed}"
            return f"increasing transformations, such as log, make the problem convex{relaxed}"
        if signed.is_convex_somehow(self._on_the_equalities(self._lagrangian)):
            if all(self.program.degree(c.h) <= 1 for c, _ in self.priced):
                return f"the objective is {shape} where the linear constraints hold"
            self.keeps_priced_constraints = False
            shape = "convex" if self.program.lagrangian.direction > 0 else "concave"
            return f"at these multipliers the Lagrangian is {shape}"
        if len(self._positive_variables) == len(self.program.variables):
            logs = self._shape([Relation(x, ">") for x in self.program.variables])
            if self._each(lambda u: self._is_disguised(u, logs, logs.is_convex_in_logs), False):
                self.keeps_linear_equalities = False
                return f"in the logarithms of the variables the problem is convex{relaxed}"
        if self._has_one_valley(plain.region):
            return "by the sign of its derivative, the objective never improves away from here"
        return None

    def _has_one_valley(self, interval: Region) -> bool:
        """The first-derivative test, for one variable and an F that is smooth on the interval."""
        f, (x, *others) = self.program.objective, self.program.variables
        if others or has_kink(f):
            return False
        slope = derivative(f, x)
        falls_away = Relation((x - self.candidate(x)) * slope, "<")
        return all(interval.implies(defined(u)) for u in (f, slope)) and interval.excludes(
            [falls_away]
        )

    def _varies(self, expr: Expr) -> bool:
        return not expr.symbols.isdisjoint(self.program.variables)

    def _shape(self, relations: list[Relation]) -> Shape:
        return Shape(frozenset(self.program.variables), {}, region=self.region.given(relations))

    def _each(self, test: Callable[[Expr], bool], curved_only: bool) -> bool:
        """Test F and each constraint with a price. An equality faces the way its price says."""
        if not test(self.program.objective):
            return False
        for c, price in self.priced:
            if not (curved_only and self.program.degree(c.h) <= 1):
                side = self.region.sign(price) if c.is_equality else 1
                if not side or not test(add(*(side * term for term in terms(c.h)))):
                    return False
        return True

    @property
    def _lagrangian(self) -> Expr:
        parts = (price * term for c, price in self.priced for term in terms(c.h))
        return add(*terms(self.program.objective), *parts)

    def _on_the_equalities(self, expr: Expr) -> Expr:
        """Return `expr` without the variables that the linear equalities give."""
        program = self.program
        flat = [c.h for c in program.constraints if c.is_equality and program.degree(c.h) == 1]
        while flat:
            h = flat.pop()
            for x in reversed(program.variables):
                if 0 not in self.region.signs(slope := derivative(h, x)):
                    value = {x: -h.replace({x: ZERO}) / slope}
                    expr, flat = expr.replace(value), [u.replace(value) for u in flat]
                    break
        return expr

    def _is_disguised(self, expr: Expr, shape: Shape, is_convex: Callable[[Expr], bool]) -> bool:
        """Say whether `expr` is an increasing function of a convex one."""
        *outer, inner = self._layers(expr, shape)
        if any(map(is_convex, [*outer, inner])):
            return True
        scale, powers = shape.split_as_written(inner)
        # A factor may have come out as c − p where it is p − c that is positive.
        for b, n in list(powers.items()):
            turned = negated(b)
            if is_integer(n) and turned not in powers and self._is_positive(turned):
                scale, powers[turned] = scale * (-ONE) ** n, powers.pop(b)
        side = shape.region.sign(scale)
        if side and len(powers) > 1 and all(map(self._is_positive, powers)):
            logs = (side * n * (1 if b == E else call("log", b)) for b, n in powers.items())
            if is_convex(add(*logs)):
                return True
        is_ratio = any(map(is_convex, self._without_denominator(inner, scale, powers)))
        self._has_ratio |= is_ratio
        return is_ratio

    def _without_denominator(
        self, ratio: Expr, scale: Expr, powers: dict[Expr, Expr]
    ) -> Iterator[Expr]:
        """N/D is below its value v at the point exactly where N − vD is below zero."""
        below = {
            b: -n for b, n in powers.items() if not self._varies(n) and self.region.sign(n) < 0
        }
        if below and len(below) < len(powers) and all(map(self._is_positive, below)):
            top = Product(fmpq(1), {b: n for b, n in powers.items() if b not in below}).expr
            level = self.region.simplify(self.candidate(ratio))
            yield add(*(scale * u for u in terms(top)), -level * Product(fmpq(1), below).expr)

    def _layers(self, expr: Expr, shape: Shape) -> Iterator[Expr]:
        """Yield `expr`, and then what is left as each increasing function is taken off it."""
        yield expr
        varying = [term for term in terms(expr) if shape.varies(term)]
        if 0 < len(varying) < len(terms(expr)):
            yield from self._layers(add(*varying), shape)
            return
        scale, powers = shape.split_as_written(expr)
        if len(powers) != 1 or not (side := shape.region.sign(scale)):
            return
        ((u, n),) = powers.items()
        if 0 in shape.region.signs(scale):
            return
        if u == E:
            yield from self._layers(side * n, shape)
        elif n == as_expr(1) and isinstance(u, Call):
            slope = {"increasing": 1, "decreasing": -1, None: 0}[FUNCTIONS[u.name].monotone]
            if slope and len(u.operands) == 1:
                yield from self._layers(side * slope * u.operands[0], shape)
        elif n == as_expr(1):
            if isinstance(u, Add) and not isinstance(expr, Add):
                yield from self._layers(add(*(side * term for term in terms(u))), shape)
        elif not shape.varies(n) and 0 not in self.region.signs(n) and self.region.sign(n):
            is_monotone = not is_integer(n) or -1 not in shape.region.signs(u)
            if is_monotone and self.region.is_positive(self.candidate(u)):
                side *= self.region.sign(n)
                yield from self._layers(add(*(side * term for term in terms(u))), shape)

    @cached_property
    def _positive_variables(self) -> list[Symbol]:
        return [x for x in self.program.variables if self._is_positive(x)]

    @cached_property
    def _as_good(self) -> list[Relation]:
        """What holds at each feasible point that does as well as the candidate."""
        *_, inner = self._layers(self.program.objective, self._shape([]))
        signs = self.region.signs(self.candidate(inner))
        level = [Relation(_LEVEL, OPERATORS[signs])] if signs in OPERATORS else []
        return [*feasible_set(self.program), Relation(inner, "<=", _LEVEL), *level]

    def _is_positive(self, expr: Expr) -> bool:
        if expr not in self._positive:
            self._positive[expr] = expr == E or (
                self.region.is_positive(self.candidate(expr))
                and self.region.excludes([*self._as_good, Relation(expr, "<=")])
            )
        return self._positive[expr]

    def is_unique(self, region: Region) -> bool:
        """Say whether the point is the only optimiser, in a region where `reason` found a proof.

        A second one would give a straight line of them, along which L could not curve upwards.
        """

        def sign(value: Value) -> int:
            signs = region.signs(as_expr(value))
            if len(signs) != 1:
                raise Undecided
            return min(signs)

        program, at = self.program, self.candidate
        with suppress(Undecided, Undefined):
            firm = [
                c
                for c, price in zip(program.constraints, at.prices, strict=True)
                if (self.keeps_linear_equalities and c.is_equality and program.degree(c.h) <= 1)
                or (self.keeps_priced_constraints and 0 not in region.signs(price))
            ]
            rows = [list(map(at, row)) for row in hessian(self._lagrangian, program.variables)]
            is_smooth = all(region.implies(defined(u)) for row in rows for u in row)
            if (
                is_smooth
                and program.degree(self._lagrangian) == 2
                and is_semidefinite(rows, region, strictly=True)
            ):
                return True
            normals = [[region.simplify(at(u)) for u in program.gradient(c.h)] for c in firm]
            if not (tangents := Exact(sign).kernel(normals, len(program.variables))):
                return True
            if is_smooth:
                images = [[dot(row, d) for row in rows] for d in tangents]
                reduced = [[as_expr(dot(image, d)) for d in tangents] for image in images]
                return is_semidefinite(reduced, region, strictly=True)
        return False

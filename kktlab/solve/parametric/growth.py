"""How a formula behaves as t → ∞: its leading term c · exp(rt) · tᵖ · (log t)ᵏ."""

from dataclasses import dataclass, field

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
    mul,
    split_coefficient,
    terms,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.statement import Relation
from kktlab.model.values import Undecided
from kktlab.solve.parametric.layout import is_log
from kktlab.solve.parametric.region import Region

Scale = tuple[Expr, ...]  # (r, p, k)
STEADY: Scale = (ZERO, ZERO, ZERO)


@dataclass
class Growth:
    """Leading terms, which are right wherever the `provisos` hold. May raise `Undecided`."""

    t: Symbol
    region: Region
    provisos: list[Relation] = field(default_factory=list)

    def leading(self, expr: Expr) -> tuple[Expr, Scale]:
        """Return c and the scale, such that `expr` divided by the scale tends to c."""
        form = self.region.factored(self._without_kinks(expr))
        c, scale = as_expr(form.coefficient), STEADY
        for base, n in form.powers.items():
            factor, more = self._of_power(base, n)
            c, scale = c * factor, tuple(a + b for a, b in zip(scale, more, strict=True))
        return c, scale

    def compare(self, a: Scale, b: Scale) -> int:
        for u, v in zip(a, b, strict=True):
            if side := self._sign(u - v):
                return side
        return 0

    def _sign(self, expr: Expr) -> int:
        signs = self.region.signs(expr)
        if len(signs) != 1:
            self.region.doubt(expr)
            raise Undecided
        return min(signs)

    def _without_kinks(self, expr: Expr) -> Expr:
        expr = expr.map(self._without_kinks) if self.t in expr.symbols else expr
        if (
            isinstance(expr, Call)
            and self.t in expr.symbols
            and (kink := FUNCTIONS[expr.name].kink)
        ):
            switch, above, below = kink(*expr.operands)
            if self.region.is_zero(switch):
                return above
            if side := self._sign(self.leading(switch)[0]):
                return above if side > 0 else below
            raise Undecided
        return expr

    def _of_power(self, base: Expr, n: Expr) -> tuple[Expr, Scale]:
        if self.t in n.symbols:
            if self.t in base.symbols:
                raise Undecided
            return self._of_exponential(n if base == E else n * call("log", base))
        if self.t not in base.symbols:
            return base**n, STEADY
        c, scale = self._of_base(base)
        if n != ONE:
            self.provisos.append(Relation(c, "!=" if is_integer(n) else ">"))
        return c**n, tuple(n * u for u in scale)

    def _of_exponential(self, u: Expr) -> tuple[Expr, Scale]:
        c, scale = self.leading(u)
        if (trend := self.compare(scale, STEADY)) <= 0:
            return ONE if trend else call("exp", c), STEADY
        rate = self.region.simplify(derivative(u, self.t))
        if self.t in rate.symbols:
            raise Undecided
        return call("exp", self.region.simplify(u - rate * self.t)), (rate, ZERO, ZERO)

    def _of_base(self, base: Expr) -> tuple[Expr, Scale]:
        if base == self.t:
            return ONE, (ZERO, ONE, ZERO)
        parts = list(map(split_coefficient, terms(base)))
        if all(is_log(u) for _, u in parts):  # term by term, log(t − 1) − log(t) would cancel
            base = call("log", mul(*(u.children[0] ** k for k, u in parts)))
        if isinstance(base, Add):
            each = list(map(self.leading, base.operands))
            top = each[0][1]
            for _, scale in each:
                top = scale if self.compare(scale, top) > 0 else top
            return add(*(c for c, scale in each if not self.compare(scale, top))), top
        if isinstance(base, Call):
            if base.name != "log":
                raise Undecided
            c, (rate, degree, logs) = self.leading(base.operands[0])
            self.provisos.append(Relation(c, ">"))
            if self._sign(rate):
                return rate, (ZERO, ONE, ZERO)
            if self._sign(degree):
                return degree, (ZERO, ZERO, ONE)
            if self._sign(logs):
                raise Undecided
            return call("log", c), STEADY
        return self.leading(base)

"""The values that the kept constraints leave to one entry of a variable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

from kktlab.derive.posing import joined
from kktlab.document import Inline, listing
from kktlab.duality.preparation import Setting, bounded_variable
from kktlab.duality.working import NoClosedForm
from kktlab.model.arrays import Range, component
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import Expr, Number, Symbol, as_expr, call
from kktlab.model.lifting import Lifting, NotAlgebraic, degree
from kktlab.model.normal import normal
from kktlab.model.signs import of_every_entry
from kktlab.model.statement import Constraint


@dataclass(frozen=True)
class Domain:
    """An interval, or a few points. An open end gives the same infimum as a closed one."""

    constraints: tuple[Constraint, ...] = ()
    low: Expr | None = None
    high: Expr | None = None
    points: tuple[Expr, ...] = ()

    @property
    def is_everything(self) -> bool:
        return not self.constraints

    @property
    def shown(self) -> Inline:
        return listing(
            joined([replace(c, multiplier=None) for c in self.constraints]), last=" and "
        )

    def starts(self, argument: Expr, x: Symbol) -> bool:
        """Say whether the interval is just where an affine function of x is ≥ 0."""
        slope = tidy(derivative(argument, x))
        if not isinstance(slope, Number):
            return False
        end, other = (self.low, self.high) if slope.value > 0 else (self.high, self.low)
        return (
            end is not None and other is None and not normal(argument.replace({x: end})).expanded()
        )


def domain_of(setting: Setting, x: Symbol, at: Sequence[Range]) -> Domain:
    """Return the domain of the entry of x at these indices."""
    constraints = tuple(c for c in setting.kept if x in c.relation.symbols)
    lows: list[Expr] = []
    highs: list[Expr] = []
    for c in constraints:
        if bounded_variable(c, setting.variables) != x:
            if constraints[1:]:
                raise NoClosedForm(x)
            return Domain(constraints, points=_roots(c, x))
        relation = c.relation
        is_left = x in relation.left.symbols
        bound = relation.right if is_left else relation.left
        indices = [r.index for r in at]
        bound = bound.replace({r.index: i for r, i in zip(c.ranges, indices, strict=False)})
        is_low = is_left == (relation.op in (">=", ">"))
        (lows if is_low else highs).append(component(bound, tuple(indices[len(c.ranges) :])))
    return Domain(constraints, _tightest("max", lows), _tightest("min", highs))


def _tightest(name: str, bounds: list[Expr]) -> Expr | None:
    return call(name, *bounds) if bounds[1:] else next(iter(bounds), None)


def _roots(constraint: Constraint, x: Symbol) -> tuple[Expr, ...]:
    """Return the values that an equation such as x(1 − x) = 0 allows, if all are rational."""
    relation, u = of_every_entry(constraint), Symbol(x.name)
    if relation is None or relation.op != "=" or degree(relation.gap, frozenset([u])) == inf:
        raise NoClosedForm(x)
    try:
        factors = [p for p, _ in Lifting([u]).numerator(relation.gap).factor()[1]]
    except NotAlgebraic:
        raise NoClosedForm(x) from None
    if not factors or any(p.total_degree() != 1 or p.context().nvars() > 1 for p in factors):
        raise NoClosedForm(x)
    return tuple(map(as_expr, sorted(-p(0) / p.leading_coefficient() for p in factors)))

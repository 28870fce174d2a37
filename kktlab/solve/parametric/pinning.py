"""On a boundary such as 2p = q, one parameter is a formula in the others."""

from collections.abc import Iterator
from contextlib import suppress

from kktlab.model.calculus import derivative
from kktlab.model.expr import ZERO, Expr, Symbol
from kktlab.model.statement import Relation
from kktlab.solve.parametric.equations import Solver, Values
from kktlab.solve.parametric.region import DECLINES, Region, defined, guarded


def pinned(region: Region) -> Values:
    """Return formulas for the parameters that the region fixes, each proved to hold throughout.

    >>> from kktlab.deadline import Deadline
    >>> a, b = Symbol("a"), Symbol("b")
    >>> pinned(Region([Relation(a**2 + (b - 1) ** 2, "<=")], Deadline.after(5)))
    {b: 1, a: 0}
    """
    values: Values = {}
    loose = [r for r in region.relations if not r.is_strict]
    equations = [r.gap for r in loose if r.op == "=" or region.signs(r.gap) == {0}]
    if not equations:
        return values
    # In the region itself each equation would simplify to 0 = 0.
    around = Region([r for r in region.relations if r.is_strict], region.deadline)
    for gap in equations:
        while found := next(_fixed(gap.replace(values), around, region), None):
            values = {p: u.replace(found) for p, u in values.items()} | found
    return values


def _fixed(gap: Expr, around: Region, region: Region) -> Iterator[Values]:
    options: list[tuple[Symbol, Expr]] = []
    with suppress(*DECLINES):
        gap = around.simplify(gap)
        for p in sorted(gap.symbols, key=str, reverse=True):
            # Where a sum of squares is zero, so are its derivatives.
            for equation in (gap, derivative(gap, p)):
                options += [(p, s[p]) for s in Solver(around, [p]).solutions([equation]) if p in s]
            options.append((p, ZERO))
    for p, root in sorted(options, key=lambda option: len([*guarded([defined(option[1])])])):
        if region.implies(Relation(p, "=", root)):
            yield {p: root}

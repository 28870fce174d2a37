"""A regime: the values of the parameters for which one answer holds, and that answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from kktlab.document import Inline, Math, listing
from kktlab.model.expr import Expr, Symbol
from kktlab.model.statement import Relation
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Undefined, Value
from kktlab.solve.classify import Classification
from kktlab.solve.phrases import joined
from kktlab.solve.point import Kind, Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Status

if TYPE_CHECKING:
    import sympy

# Relations on the parameters that all hold. Each is defined wherever those before it hold.
Cell: TypeAlias = tuple[Relation, ...]


class Formulas(At):
    """A point whose coordinates are formulas: calling it on an expression substitutes them."""

    def __init__(self, values: Mapping[Any, Expr]) -> None:
        self.known = dict(values)

    def __call__(self, expr: Expr) -> Value:
        return expr.replace(self.known)


class GeneralPoint(Point):
    """An optimiser whose `coordinates`, `prices` and `objective` are formulas in the parameters.

    `binding` holds the constraints that are active throughout its regime.
    """

    @classmethod
    def of(
        cls,
        program: Program,
        coordinates: Sequence[Expr],
        value: Expr,
        binding: tuple[int, ...],
        prices: tuple[Expr, ...] | None,
    ) -> "GeneralPoint":
        values: dict[Expr, Expr] = {program.statement.objective: value}
        values |= dict(zip(program.variables, coordinates, strict=True))
        return cls(program, Formulas(values), binding, prices)

    @cached_property
    def classification(self) -> Classification:
        return Classification(Kind.MINIMUM if self.program.direction > 0 else Kind.MAXIMUM)


@dataclass(frozen=True)
class Regime:
    """What is proved wherever the declared assumptions hold, and one of the `cells` does too.

    The status `unknown` marks a part that was left undecided.
    """

    cells: tuple[Cell, ...]
    status: Status
    optimum: Expr | None = None  # the optimal value, the bound not attained, or ±∞
    points: tuple[GeneralPoint, ...] = ()
    reason: Inline = ""
    all_optimizers: bool = False  # proved: there is no optimiser beyond `points`

    @property
    def condition(self) -> "sympy.Basic":
        import sympy

        def relation(r: Relation) -> "sympy.Basic":
            return to_sympy(r).func(to_sympy(r.left), to_sympy(r.right))

        return sympy.Or(*(sympy.And(*map(relation, cell)) for cell in self.cells))

    @property
    def value(self) -> "sympy.Expr":
        import sympy

        return sympy.nan if self.optimum is None else to_sympy(self.optimum)

    @property
    def active(self) -> tuple[Relation, ...]:
        """The constraints that are active at every listed optimiser."""
        if not self.points:
            return ()
        return tuple(c for c in self.points[0].active if all(c in p.active for p in self.points))

    def holds(self, values: Mapping[Symbol, Value]) -> bool:
        """Say whether exact values of the parameters lie in this regime. May raise `Undecided`."""
        at = At(values)
        return any(_all_hold(cell, at) for cell in self.cells)


def _all_hold(cell: Cell, at: At) -> bool:
    try:
        return all(map(at.holds, cell))
    except Undefined:
        return False


def piecewise(regimes: Sequence[Regime], part: Callable[[Regime], Any]) -> "sympy.Expr":
    """Join a part of each regime, with nan for None. They cover all, so the last is "else"."""
    import sympy

    values = [sympy.nan if (value := part(regime)) is None else value for regime in regimes]
    conditions = [*(regime.condition for regime in regimes[:-1]), True]
    return sympy.Piecewise(*zip(values, conditions, strict=True))


def in_words(cells: Sequence[Cell]) -> Inline:
    """Return "m < 1", "0 ≤ a ≤ 1" or "a < 0, or a = 0 and b ≠ 0"."""
    joint = ", or " if any(len(cell) > 1 for cell in cells) else " or "
    return listing((listing(_chained(cell), last=" and ") for cell in cells), joint)


def _chained(cell: Cell) -> Iterator[Inline]:
    """Yield the relations, with a lower and an upper bound on one formula written together."""
    lows = {r.left: r for r in cell if r.op in (">", ">=")}
    highs = {r.left: r for r in cell if r.op in ("<", "<=")}
    for r in cell:
        low, high = lows.get(r.left), highs.get(r.left)
        if not (low and high) or r not in (low, high):
            yield r
        elif r == low:
            sign = Math("<", "<") if low.is_strict else Math("≤", r"\le")
            yield joined(low.right.math(), sign, high.math())

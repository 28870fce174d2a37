"""A feasible point, with what is known of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.algebra.numbers import Algebraic
from kktlab.model.expr import Approximate, Expr, Symbol, as_expr
from kktlab.model.indexed import gathered
from kktlab.model.names import ByName
from kktlab.model.statement import Relation
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Value, approximate, ball
from kktlab.solve.program import Program

if TYPE_CHECKING:
    import sympy

    from kktlab.solve.classify import Classification


class Kind(StrEnum):
    """How the objective behaves at the feasible points nearby."""

    MINIMUM = "local minimum"
    MAXIMUM = "local maximum"
    SADDLE = "saddle"  # there are both higher and lower ones
    FLAT = "both a local minimum and maximum"  # it is constant, or there are no points nearby
    UNDETERMINED = "undetermined"


class Irregularity(StrEnum):
    """Why a point can be optimal without satisfying the KKT conditions."""

    DEPENDENT = "dependent constraint gradients"
    KINK = "kink"
    EDGE = "edge of the domain"


@dataclass(frozen=True, eq=False, repr=False)
class Point(Mapping[str, "sympy.Expr"]):
    """`point["x"]` is a SymPy number. The fields hold kktlab's own values: see `model.values`."""

    program: Program
    at: At  # the coordinates, and every value worked out from them
    binding: tuple[int, ...]  # the active constraints, as positions in `program.constraints`
    prices: tuple[Value, ...] | None = None  # one per constraint, if this is a KKT point
    irregularity: Irregularity | None = None
    is_estimate: bool = False  # it only stands in for an optimiser, so no claim may rest on it

    @cached_property
    def coordinates(self) -> tuple[Value, ...]:
        return tuple(map(self.at, self.program.variables))

    @property
    def is_exact(self) -> bool:
        return not self._approximations and not self.is_estimate

    @property
    def is_certain(self) -> bool:
        """Exact, or proved to lie within its stated enclosures."""
        return not self.is_estimate and all(n.radius is not None for n in self._approximations)

    @cached_property
    def _approximations(self) -> list[Approximate]:
        values = [v for v in (*self.coordinates, *(self.prices or ())) if isinstance(v, Expr)]
        return [node for value in values for node in value.walk() if isinstance(node, Approximate)]

    @cached_property
    def _is_plain(self) -> bool:
        """Whether `==` settles if a coordinate equals another such."""
        numbers = self.coordinates
        return all(
            isinstance(c, fmpq) or (isinstance(c, Algebraic) and c.is_small) for c in numbers
        )

    def coincides_with(self, other: "Point") -> bool:
        """Exact points must be equal; an estimate need only be very near."""
        if self._is_plain and other._is_plain:
            return self.coordinates == other.coordinates
        pairs = list(zip(self.coordinates, other.coordinates, strict=True))
        if self.is_exact and other.is_exact:
            return all(ball(a, 256).overlaps(ball(b, 256)) for a, b in pairs)
        tolerance = 1e-12 if self.is_certain and other.is_certain else 1e-6
        scale = max(abs(approximate(c)) for pair in pairs for c in pair)
        return all(abs(approximate(a) - approximate(b)) <= tolerance * scale for a, b in pairs)

    @property
    def height(self) -> Value:
        """F here: the lower the better, whatever the sense."""
        return self.at(self.program.objective)

    @property
    def objective(self) -> Value:
        """f here."""
        return self.at(self.program.statement.objective)

    @cached_property
    def value(self) -> "sympy.Expr":
        return to_sympy(as_expr(self.objective))

    @cached_property
    def multipliers(self) -> Mapping[str, "sympy.Expr"]:
        """By name; empty if there are none, and one choice if there are many."""
        return ByName((m.name, to_sympy(as_expr(price))) for m, price in self.named_prices())

    @property
    def active(self) -> tuple[Relation, ...]:
        return tuple(self.program.constraints[k].relation for k in self.binding)

    @cached_property
    def classification(self) -> "Classification":
        from kktlab.solve.classify import classify

        return classify(self)

    @property
    def kind(self) -> Kind:
        return self.classification.kind

    def named_prices(self) -> list[tuple[Symbol, Value]]:
        pairs = zip(self.program.constraints, self.prices or (), strict=False)
        return [(c.multiplier, price) for c, price in pairs if not c.implicit]

    @cached_property
    def _variables(self) -> ByName[Symbol]:
        return ByName((x.name, x) for x in self.program.variables)

    def __getitem__(self, name: Any) -> "sympy.Expr":
        """Return a coordinate; or, for the name of a vector or a matrix, the whole of it."""
        if name not in self._variables and (array := gathered(self, str(name))) is not None:
            return array
        return to_sympy(as_expr(self.at(self._variables[name])))

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        return repr(dict(self))

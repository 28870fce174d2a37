"""A problem as it was stated: what is optimised, over what, subject to what, given what."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, TypeAlias

from kktlab.document import Math
from kktlab.model.arrays import Range
from kktlab.model.expr import ZERO, Expr, Symbol, add, terms

Sense: TypeAlias = Literal["min", "max"]
Operator: TypeAlias = Literal["=", "<=", ">=", "<", ">", "!="]

# The signs of left − right that each operator allows.
SIGNS: dict[Operator, tuple[int, ...]] = {
    "=": (0,),
    "<=": (-1, 0),
    ">=": (0, 1),
    "<": (-1,),
    ">": (1,),
    "!=": (-1, 1),
}


class Trait(StrEnum):
    """What a declaration can say of a symbol that no relation can."""

    FAMILY = "family"  # declared as xᵢ for i = 1..N
    SIGN = "sign"  # every entry is −1 or 1
    SYMMETRIC = "symmetric"
    SEMIDEFINITE = "positive semidefinite"  # comes with SYMMETRIC
    DEFINITE = "positive definite"  # comes with both of those


@dataclass(frozen=True)
class Relation:
    """left op right, entry by entry between arrays. Only a domain condition uses !=."""

    left: Expr
    op: Operator
    right: Expr = ZERO

    @property
    def is_strict(self) -> bool:
        return 0 not in SIGNS[self.op]

    @property
    def gap(self) -> Expr:
        """left − right."""
        return difference(self.left, self.right)

    @property
    def standard(self) -> Expr:
        """The g of g = 0, or the h of h ≤ 0 or h < 0."""
        return difference(self.right, self.left) if self.op in (">=", ">") else self.gap

    @property
    def symbols(self) -> frozenset[Symbol]:
        return self.left.symbols | self.right.symbols

    def negated(self) -> "Relation":
        opposite = next(
            op for op, signs in SIGNS.items() if sorted((*signs, *SIGNS[self.op])) == [-1, 0, 1]
        )
        return Relation(self.left, opposite, self.right)

    def map(self, change: Callable[[Expr], Expr]) -> "Relation":
        return Relation(change(self.left), self.op, change(self.right))

    def math(self) -> Math:
        from kktlab.model.printing import typeset

        return typeset(self)

    def __str__(self) -> str:
        from kktlab.model.printing import source

        return source(self)


def difference(a: Expr, b: Expr) -> Expr:
    """Return a − b, without brackets around b."""
    return a if b == ZERO else add(a, *(-term for term in terms(b)))


@dataclass(frozen=True)
class Constraint:
    """A relation that holds for every index in `ranges`, with its multiplier's name if given."""

    relation: Relation
    multiplier: str | None = None
    ranges: tuple[Range, ...] = ()

    def map(self, change: Callable[[Expr], Expr]) -> "Constraint":
        ranges = tuple(Range(r.index, change(r.start), change(r.stop)) for r in self.ranges)
        return Constraint(self.relation.map(change), self.multiplier, ranges)

    def math(self) -> Math:
        from kktlab.model.printing import typeset

        return typeset(self)


@dataclass(frozen=True)
class Statement:
    """`parameters` are the data and the symbolic sizes; `assumptions` is what is given of them."""

    sense: Sense
    objective: Expr
    constraints: tuple[Constraint, ...]
    variables: tuple[Symbol, ...]
    parameters: tuple[Symbol, ...] = ()
    assumptions: tuple[Constraint, ...] = ()
    objective_name: str | None = None  # the U of "max U(x, y) = …"

    def expressions(self) -> Iterator[Expr]:
        """Yield the objective and both sides of each constraint."""
        yield self.objective
        for constraint in self.constraints:
            yield from (constraint.relation.left, constraint.relation.right)

    def map(self, change: Callable[[Expr], Expr]) -> "Statement":
        return replace(
            self,
            objective=change(self.objective),
            constraints=tuple(c.map(change) for c in self.constraints),
            assumptions=tuple(c.map(change) for c in self.assumptions),
        )

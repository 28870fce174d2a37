"""What is known of an array as a whole: from its declaration, or from its numbers."""

from functools import lru_cache

from kktlab.model.arrays import Array, Entry, Inverse
from kktlab.model.expr import Add, Expr, Number, Symbol
from kktlab.model.statement import Trait
from kktlab.model.values import exact


def has_trait(expr: Expr, trait: Trait) -> bool:
    """Say whether an array, or the array that an entry belongs to, is known to have a trait."""
    match expr:
        case Symbol():
            return trait in expr.traits
        case Entry(base):
            return has_trait(base, trait)
        case Array():
            return trait in expr.traits or trait in _traits_of_numbers(expr)
        case Inverse(operand) if trait not in (Trait.SIGN, Trait.FAMILY):
            return has_trait(operand, trait)
        case Add(operands) if trait == Trait.SYMMETRIC:
            return all(has_trait(u, trait) for u in operands)
    return False


@lru_cache(maxsize=64)
def _traits_of_numbers(array: Array) -> frozenset[Trait]:
    if len(array.shape) != 2 or array.shape[0] != array.shape[1]:
        return frozenset()
    rows = [[u.value for u in row.children if isinstance(u, Number)] for row in array.entries]
    if any(len(row) < len(rows) for row in rows) or rows != list(
        map(list, zip(*rows, strict=True))
    ):
        return frozenset()
    signs = exact.signature(rows)
    found = {
        Trait.SYMMETRIC: True,
        Trait.SEMIDEFINITE: -1 not in signs,
        Trait.DEFINITE: signs == {1},
    }
    return frozenset(trait for trait, holds in found.items() if holds)

"""Recognising a sum of squares at any size, however its indices are arranged."""

from collections.abc import Iterator, Sequence

from kktlab.model.arrays import Entry, Range
from kktlab.model.expr import Expr, Symbol, mul, power
from kktlab.model.keys import key
from kktlab.model.lifting import degree
from kktlab.model.normal import Term
from kktlab.model.statement import Trait
from kktlab.model.traits import has_trait


def weight_of_square(term: Term, variables: frozenset[Symbol]) -> Expr | None:
    """Return w, if the term is Σ w·uᵀMu with u affine and M positive semidefinite.

    Such a term is its own mirror image: swapping some indices, as i with j in λᵢλⱼyᵢyⱼ xᵢᵀxⱼ,
    swaps its two halves.
    """
    factors = [power(f, 1 if n > 0 else -1) for f, n in term.factors for _ in range(abs(n))]
    varying = [f for f in factors if f.symbols & variables]
    if [degree(f, variables) for f in varying] != [1, 1]:
        return None
    for mirror in _pairings(term.over):
        left, right = set(mirror), set(mirror.values())
        if key(varying[0].replace(mirror)) != key(varying[1]) or varying[0].symbols & right:
            continue
        data = [f for f in factors if f not in varying]
        halves = [
            sorted(
                key(f.replace(mirror)) for f in data if f.symbols & own and not f.symbols & other
            )
            for own, other in ((left, right), (right, left))
        ]
        middle = [f for f in data if f.symbols & left and f.symbols & right]
        if halves[0] == halves[1] and all(_is_semidefinite(f, mirror) for f in middle):
            return mul(term.coefficient, *(f for f in data if not f.symbols & (left | right)))
    return None


def _is_semidefinite(factor: Expr, mirror: dict[Symbol, Symbol]) -> bool:
    if not isinstance(factor, Entry) or not has_trait(factor, Trait.SEMIDEFINITE):
        return False
    *member, i, j = factor.indices
    moved = {*mirror, *mirror.values()}
    is_fixed = not any(part.symbols & moved for part in (factor.base, *member))
    return is_fixed and ((i, j) in mirror.items() or (j, i) in mirror.items())


def _pairings(ranges: Sequence[Range]) -> Iterator[dict[Symbol, Symbol]]:
    """Yield each way to pair off some of the indices with others of the same range."""
    if not ranges:
        yield {}
        return
    first, *others = ranges
    yield from _pairings(others)
    for partner in others:
        if (partner.start, partner.stop) == (first.start, first.stop):
            for rest in _pairings([r for r in others if r != partner]):
                yield {first.index: partner.index, **rest}
                yield {partner.index: first.index, **rest}

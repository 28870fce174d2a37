"""Splitting functions at their kinks and at the edges of their domains, into smooth pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kktlab.model.expr import Call, Expr
from kktlab.model.functions import FUNCTIONS, own_domain
from kktlab.model.intervals import enclose
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undefined, sign


@dataclass(frozen=True)
class Piece:
    """Smooth expressions that equal the original ones wherever `conditions` hold."""

    exprs: tuple[Expr, ...]
    conditions: tuple[Relation, ...] = ()  # each u = 0, u > 0 or u < 0

    @property
    def equations(self) -> list[Expr]:
        return [c.left for c in self.conditions if c.op == "="]


def edges(node: Expr) -> list[Relation]:
    """Return the node's domain conditions that can hold with equality, such as u ≥ 0 for √u."""
    return [c for c in own_domain(node) if not c.is_strict and c.symbols]


def pieces(piece: Piece) -> Iterator[Piece]:
    """Yield pieces that together cover this one.

    >>> from kktlab.model.expr import Symbol, call
    >>> [(p.exprs, str(*p.conditions)) for p in pieces(Piece((call("abs", Symbol("x")),)))]
    [((x,), 'x > 0'), ((-x,), 'x < 0'), ((x,), 'x = 0')]
    """
    for node in (node for expr in piece.exprs for node in expr.walk()):
        if options := _options(node, piece):
            for condition, change in options:
                exprs = tuple(expr.replace(change) for expr in piece.exprs)
                conditions = (
                    (*piece.conditions, condition) if condition.symbols else piece.conditions
                )
                if _may_hold(condition) and all(map(_may_be_defined, exprs)):
                    yield from pieces(replace(piece, exprs=exprs, conditions=conditions))
            return
    yield piece


def _options(node: Expr, piece: Piece) -> list[tuple[Relation, dict[Expr, Expr]]]:
    if isinstance(node, Call) and (kink := FUNCTIONS[node.name].kink):
        u, above, below = kink(*node.operands)
        return [
            (Relation(u, ">"), {node: above}),
            (Relation(u, "<"), {node: below}),
            (Relation(u, "="), {node: above}),
        ]
    for edge in edges(node):
        inside = Relation(edge.gap, ">" if edge.op == ">=" else "<")
        if inside not in piece.conditions:
            return [(inside, {}), (Relation(edge.gap, "="), {edge.left: edge.right})]
    return []


def _may_hold(condition: Relation) -> bool:
    low, high = enclose(condition.left, {})
    if not condition.symbols:
        return At({}).holds(condition)
    return {">": high > 0, "<": low < 0, "=": low <= 0 <= high}[condition.op]


def _may_be_defined(expr: Expr) -> bool:
    constant = (c for node in expr.walk() for c in own_domain(node) if not c.symbols)
    try:
        return all(map(At({}).holds, constant))
    except Undefined:
        return False


def at_kink(expr: Expr, at: At) -> bool:
    """Say whether the point is at a kink of a part of `expr` that matters there."""
    if isinstance(expr, Call) and expr.symbols and (kink := FUNCTIONS[expr.name].kink):
        u, above, below = kink(*expr.operands)
        side = sign(at(u))
        return side == 0 or at_kink(above if side > 0 else below, at)
    return any(at_kink(child, at) for child in expr.children)

"""Σ, and max or min over an index. What they act on is the rest of the row."""

from collections.abc import Callable
from typing import TypeAlias

from kktlab.errors import UnsupportedError
from kktlab.language import calls, ranges
from kktlab.language.row import Row, base_of
from kktlab.language.scripts import parts_of
from kktlab.language.syntax import Fault, Node
from kktlab.model.arrays import Range, Sum
from kktlab.model.expr import Expr, Symbol

Rest: TypeAlias = Callable[[Row], Expr]  # reads the rest of a row


def over_indices(row: Row, node: Node, rest: Rest) -> Expr:
    if node.value == "prod":
        message = "kktlab has no product over an index. Write it out, or use a sum of logarithms."
        raise Fault(node, message, UnsupportedError)
    if not row.has_neighbour:
        raise Fault(node, f"This has nothing to act on. Write it as in {node.value}_i x_i.")
    if not node.parts:
        return _sum_without_index(row, node, rest)
    value, overs = _body(row, ranges.of_sum(node), lambda: rest(row))
    for over in reversed(overs):
        value = Sum(value, over) if node.value == "sum" else _extreme(row, node, value, over)
    return value


def _body(
    row: Row, typed: list[ranges.Typed], read: Callable[[], Expr]
) -> tuple[Expr, list[Range]]:
    """Return what is summed, and the range of each index, outermost first."""
    reader, given = row.reader, {}
    for k, (index, start, stop) in enumerate(typed):
        if stop is not None:
            with reader.indexed(*(outer.value for outer, _, _ in typed[:k])):
                given[k] = reader.range(index, start, stop)
    with reader.indexed(*(index.value for index, _, _ in typed)):
        body = read()
    overs = []
    for k, (index, _, _) in enumerate(typed):
        overs.append(given.get(k) or reader.scope.range_of(Symbol(index.value), index, body))
        ranges.check_within(overs[-1], index, body)
    return body, overs


def _sum_without_index(row: Row, node: Node, rest: Rest) -> Expr:
    """Read Σ x_i, sum(x) and SymPy's Sum(x[i], (i, 1, n))."""
    reader, group = row.reader, base_of(row.next)
    is_call = group.is_("group", "(", "[") and not group.spaced and reader.typed(node)[0] in "sS"
    scripts = parts_of(row.take())[1] if is_call else []
    if is_call and (spans := ranges.of_call(group)):
        value, overs = _body(row, [*reversed(spans)], lambda: reader.expr(group.items[0]))
    else:
        value = reader.expr(group) if is_call else rest(row)
        free = ranges.free_indices(reader.scope, value)
        if len(free) > 1 or not (free or value.shape):
            raise Fault(node, "Say what this sum runs over, as in sum_{i=1}^n.")
        overs = [reader.scope.range_of(index, node, value) for index in free]
        for over in overs:
            ranges.check_within(over, node, value)
    for over in reversed(overs):
        value = Sum(value, over)
    return reader.raised(value if overs else calls.total(value), node, scripts)


def _extreme(row: Row, node: Node, body: Expr, over: Range) -> Expr:
    """Write max_i out, which is possible only when the range of i is known in numbers."""
    if not (values := ranges.written_out(over)):
        side = "<=" if node.value == "max" else ">="
        raise Fault(
            node,
            f"kktlab takes a {node.value} only over an index with a short range of numbers. "
            f"Put a new variable t in its place, with the constraint … {side} t for all i.",
            UnsupportedError,
        )
    found = [row.reader.scope.copy(body, node).replace({over.index: value}) for value in values]
    return calls.function(base_of(node), found) if found[1:] else found[0]

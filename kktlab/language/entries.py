"""What a subscript does: x_1 is an entry if x is an array, and otherwise a name of its own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kktlab.errors import ShapeError
from kktlab.language.scripts import index_nodes
from kktlab.language.syntax import Fault, Node, joined
from kktlab.model.arrays import Array, entry
from kktlab.model.expr import Expr, Number, is_integer
from kktlab.model.names import canonical, split

if TYPE_CHECKING:
    from kktlab.language.expressions import Reader


def named(reader: "Reader", node: Node, subscripts: Sequence[Node]) -> Expr:
    scope, name = reader.scope, node.value
    if not subscripts:
        stem, digits = split(name)
        if digits and canonical(name) not in scope.symbols and (array := scope.array(stem)):
            return entry_of(reader, array, [node.retyped("NUMBER", digits[0])])
        return scope.lookup(name, node)
    whole = reader.spelt(node, subscripts)
    if whole is not None and canonical(whole) in scope.symbols:
        return scope.lookup(whole, node)
    for k in range(len(subscripts), -1, -1):  # the longest name that is an array
        if (spelt := reader.spelt(node, subscripts[:k])) and scope.array(spelt):
            return entry_of(reader, scope.lookup(spelt, node), subscripts[k:])
    place = joined("factor", [node, subscripts[-1]])
    if whole is None or any(map(reader.is_index, split(whole)[1])):
        cure = f"Declare it, as in 'over {name} in R^n' or 'given {name} in R^n'."
        raise Fault(place, f"{name} has no declared size. {cure}", ShapeError)
    return scope.lookup(whole, place)


def entry_of(reader: "Reader", array: Expr, subscripts: Sequence[Node]) -> Expr:
    scope, items = reader.scope, [item for script in subscripts for item in index_nodes(script)]
    if len(items) == 1 and len(array.shape) == 2:
        items = _row_or_entry(items[0], array)
    names = {canonical(t.value) for item in items for t in item.walk() if t.type == "NAME"}
    with reader.indexed(*(n for n in names if n not in scope.symbols and n not in scope.values)):
        indices = [reader.expr(item) for item in items]
    for item, index, size in zip(items, indices, array.shape, strict=False):
        if index.shape or not (index.symbols or _is_within(index, size)):
            message = f"The entries here are numbered from 1 to {size}. Check this index."
            raise Fault(item, message, ShapeError)
    if isinstance(array, Array) and len(indices) == 1 and isinstance(indices[0], Number):
        return array.entries[int(indices[0].value) - 1]
    return entry(array, *indices)


def _row_or_entry(item: Node, matrix: Expr) -> list[Node]:
    """Read the 12 of A_{12}: an entry if A has fewer than ten rows, and a row if A is a family."""
    rows, digits = matrix.shape[0], item.value
    if item.type != "NUMBER" or len(digits) != 2 or not digits.isdecimal():
        return [item]
    if isinstance(rows, Number) and rows.value < 10:
        return [item.retyped("NUMBER", digit) for digit in digits]
    if "family" in getattr(matrix, "traits", ()):
        return [item]
    raise Fault(item, f"This may be a row or an entry. Write an entry as _{{{','.join(digits)}}}.")


def _is_within(index: Expr, size: Expr) -> bool:
    if not (isinstance(index, Number) and is_integer(index)):
        return False
    return index.value >= 1 and not (isinstance(size, Number) and index.value > size.value)

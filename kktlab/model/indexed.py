"""Arrays as SymPy objects."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from kktlab.errors import UnsupportedError
from kktlab.model.arrays import (
    Array,
    Dot,
    Entry,
    Inverse,
    MatMul,
    Norm,
    Range,
    Sum,
    Transpose,
    component,
    entry,
    fresh_index,
)
from kktlab.model.expr import INFINITY, ONE, Expr, Symbol, as_expr, call
from kktlab.model.names import split

if TYPE_CHECKING:
    import sympy


def indexed(expr: Expr, convert: Callable[[Expr], Any]) -> "sympy.Basic":
    """Return an array expression in index notation, with `IndexedBase` and `Sum`, counting from 1.

    A vector or a matrix is given by its general entry. `convert` does the scalar operations.
    """
    import sympy as sp

    def total(body: Expr, *over: Range) -> Any:
        limits = [tuple(map(convert, (r.index, r.start, r.stop))) for r in over]
        return sp.Sum(convert(body), *limits)

    if isinstance(expr, Symbol):
        return sp.IndexedBase(expr.name)
    if expr.shape:
        return convert(component(expr, tuple(r.index for r in _axes(expr, expr))))
    match expr:
        case Sum(body, over):
            return total(body, over)
        case Dot(left, right):
            (r,) = _axes(left, expr)
            return total(entry(left, r.index) * entry(right, r.index), r)
        case Norm(operand, order):
            ranges = _axes(operand, expr)
            size = call("abs", entry(operand, *(r.index for r in ranges)))
            if order == INFINITY:
                return sp.Function("max_entry")(convert(size), *(convert(r.index) for r in ranges))
            terms = size.children[0] ** 2 if order == as_expr(2) else size**order
            return total(terms, *ranges) ** convert(1 / order)
        case Entry(Symbol() as base, at):
            return convert(base)[tuple(map(convert, at))]
        case Entry(Array() | Inverse() as base, at):
            return _whole(base, convert)[tuple(convert(i) - 1 for i in at)]
        case Entry(Transpose(operand), at):
            return convert(entry(operand, *at[::-1][: len(operand.shape)]))
        case Entry(MatMul(left, right), (i, j)) if len(left.shape) == 1:
            return convert(entry(left, i) * entry(right, ONE, j))
        case Entry(MatMul(left, right), (i, *others)):
            r = _axes(right, expr)[0]
            return total(entry(left, i, r.index) * entry(right, r.index, *others), r)
        case Entry(Sum(body, over), at):
            k = fresh_index(body.symbols | expr.symbols)
            return total(entry(body.replace({over.index: k}), *at), Range(k, over.start, over.stop))
        case Entry(base, at):
            return convert(base.map(lambda u: entry(u, *at) if u.shape else u))
    raise UnsupportedError(f"{expr} has no SymPy form.")


def _axes(array: Expr, around: Expr) -> list[Range]:
    """Return ranges for an array's entries, with indices that nothing around it uses."""
    taken = {s for node in around.walk() for s in node.symbols}
    found: list[Range] = []
    for size in array.shape:
        found.append(Range(fresh_index(taken | {r.index for r in found}), ONE, size))
    return found


def _whole(array: Expr, convert: Callable[[Expr], Any]) -> Any:
    """Return a SymPy array or matrix, whose indices count from 0."""
    import sympy as sp

    def nested(expr: Expr) -> Any:
        return list(map(nested, expr.entries)) if isinstance(expr, Array) else convert(expr)

    if isinstance(array, Array):
        return sp.Array(nested(array))
    (operand,), (i, j) = array.children, _axes(array, array)
    p, q = convert(i.index), convert(j.index)
    general = convert(entry(operand, i.index + 1, j.index + 1))
    size = convert(i.stop)
    return sp.Inverse(sp.FunctionMatrix(size, size, sp.Lambda((p, q), general)))


def gathered(values: Mapping[str, Any], name: str) -> "sympy.Matrix | None":
    """Return the vector or matrix whose entries are among `values` as name_1, name_2, …

    >>> gathered({"w_1": 1, "w_2": -1, "b": 0}, "w").T
    Matrix([[1, -1]])
    """
    import sympy

    stem, prefix = split(name)
    found = {}
    for known in values:
        other, subscripts = split(known)
        place = subscripts[len(prefix) :]
        is_entry = (other, subscripts[: len(prefix)]) == (stem, prefix) and len(place) in (1, 2)
        if is_entry and all(map(str.isdecimal, place)):
            found[(*map(int, place), 1)[:2]] = values[known]
    rows, columns = max(found, default=(0, 0))
    if not found or len(found) != rows * columns or min(map(min, found)) < 1:
        return None
    return sympy.ImmutableMatrix(rows, columns, [found[place] for place in sorted(found)])

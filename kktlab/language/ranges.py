"""Indices and their ranges: i = 1..n, i in {1, …, n}, i in [n] and 1 <= i <= n."""

from typing import TypeAlias

from flint import fmpq

from kktlab.errors import ShapeError, UnsupportedError
from kktlab.language.scope import Scope
from kktlab.language.scripts import index_nodes, parts_of
from kktlab.language.syntax import Fault, Node
from kktlab.model.arrays import Entry, Range
from kktlab.model.expr import ONE, Expr, Number, Symbol, as_expr, terms
from kktlab.model.names import canonical

Typed: TypeAlias = tuple[Node, Node | None, Node | None]  # an index, its start and its stop
_LONGEST_WRITTEN_OUT = 100


def typed_range(clause: Node) -> tuple[Node, Node | None, Node] | None:
    """Return the index and the limits of a clause that has the form of a range."""
    parts = clause.parts
    if clause.type != "clause":
        return None
    if len(parts) == 3 and parts[0].type == "NAME" and parts[1].value in ("=", "in"):
        span = (
            parts[2].parts[1] if parts[2].type == "group" and len(parts[2].parts) == 3 else parts[2]
        )
        if span.type == "side":
            return parts[0], span.parts[0], span.parts[2]
        if parts[1].value == "in" and parts[2].is_("group", "[") and span is not parts[2]:
            return parts[0], None, span
    if len(parts) == 5 and parts[2].type == "NAME" and parts[1].value == "<=" == parts[3].value:
        return parts[2], parts[0], parts[4]
    return None


def of_sum(node: Node) -> list[Typed]:
    """Return the indices under a Σ, each with its limits if it has them."""
    scripts = parts_of(node)[1]
    lower, upper = dict(scripts).get("_"), dict(scripts).get("^")
    if lower is None or len(scripts) > 1 + (upper is not None):
        raise Fault(node, "Write the limits of a sum as in sum_{i=1}^n.")
    found: list[Typed] = []
    waiting: list[Node] = []  # in Σ_{i,j=1}^n, i shares the range of j
    for item in index_nodes(lower):
        parts = item.parts
        if item.type == "NAME":
            waiting.append(item)
            continue
        if upper and item.type == "clause" and len(parts) == 3 and parts[1].value == "=":
            span: Typed | None = parts[0], parts[2], upper
        else:
            span = typed_range(item)
        if span is None or span[0].type != "NAME":
            message = "A sum runs over a whole range, as in sum_{i=1}^n or sum_i. Write it so."
            raise Fault(item, message, UnsupportedError)
        found += [(index, span[1], span[2]) for index in (*waiting, span[0])]
        waiting = []
    return found + [(index, None, upper) for index in waiting]


def of_call(group: Node) -> list[tuple[Node, Node | None, Node]]:
    """Return the limits in Sum(f, (i, 1, n)), Sum[f, {i, 1, n}] or sum(f for i = 1..n)."""
    found = []
    for item in group.items[1:]:
        triple = item.items if item.type == "group" else ()
        is_triple = len(triple) == 3 and triple[0].type == "NAME"
        span = (triple[0], triple[1], triple[2]) if is_triple else typed_range(item)
        if span is None:
            return []
        found.append(span)
    return found


def free_indices(scope: Scope, *within: Expr) -> list[Symbol]:
    """Return the indices that no sum binds, in alphabetical order."""
    names = {s.name for expr in within for s in expr.symbols}
    keys = {name: canonical(name) for name in sorted(names)}
    return [
        Symbol(n)
        for n, key in keys.items()
        if key not in scope.symbols and key not in scope.indices
    ]


def check_within(over: Range, node: Node, *within: Expr) -> None:
    """Refuse a range that is known to run past the ends of what its index subscripts."""
    for e in (e for expr in within for e in expr.walk() if isinstance(e, Entry)):
        for index, size in zip(e.indices, e.base.shape, strict=False):
            if over.index not in index.symbols:
                continue
            first, last = (index.replace({over.index: end}) for end in (over.start, over.stop))
            is_other_size = isinstance(last, Symbol) and isinstance(size, Symbol) and last != size
            if is_past(ONE, first) or is_past(last, size) or is_other_size:
                raise Fault(
                    node,
                    f"{e} runs from {first} to {last} here, but the entries are numbered from 1 to "
                    f"{size}. Check the range and the declared size.",
                    ShapeError,
                )


def is_past(a: Expr, b: Expr) -> bool:
    """Say whether a is b plus a positive number."""
    (m, rest), (n, other) = _offset(a), _offset(b)
    return rest == other and m > n


def _offset(expr: Expr) -> tuple[fmpq, list[Expr]]:
    numbers = [term.value for term in terms(expr) if isinstance(term, Number)]
    return sum(numbers, fmpq(0)), [term for term in terms(expr) if not isinstance(term, Number)]


def written_out(over: Range) -> list[Expr]:
    """Return the values in a short range of numbers, and none for any other range."""
    if not (isinstance(over.start, Number) and isinstance(over.stop, Number)):
        return []
    values = range(int(over.start.value), int(over.stop.value) + 1)
    return list(map(as_expr, values)) if len(values) <= _LONGEST_WRITTEN_OUT else []

"""Indices and their ranges: i = 1..n, i in {1, …, n}, i in [n] and 1 <= i <= n."""

from typing import TypeAlias

from kktlab.errors import ShapeError, UnsupportedError
from kktlab.language.scope import Scope
from kktlab.language.scripts import index_nodes, parts_of
from kktlab.language.syntax import Fault, Node
from kktlab.model.arrays import Entry, Range
from kktlab.model.expr import Expr, Number, Symbol, as_expr
from kktlab.model.names import canonical

Typed: TypeAlias = tuple[Node, Node | None, Node | None]  # an index, its start and its stop
_LONGEST_WRITTEN_OUT = 100


def typed_range(clause: Node, is_expected: bool) -> tuple[Node, Node | None, Node] | None:
    """Return the range that a clause gives. Some forms are ranges only where one is expected."""
    parts = clause.parts
    if clause.type != "clause":
        return None
    if len(parts) == 3 and parts[0].type == "NAME" and parts[1].value in ("=", "in"):
        span = (
            parts[2].parts[1] if parts[2].type == "group" and len(parts[2].parts) == 3 else parts[2]
        )
        if span.type == "side":
            return parts[0], span.parts[0], span.parts[2]
        if parts[2].is_("group", "[") and span is not parts[2]:
            return parts[0], None, span
    if (
        is_expected
        and len(parts) == 5
        and parts[2].type == "NAME"
        and parts[1].value == "<=" == parts[3].value
    ):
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
            span = typed_range(item, is_expected=True)
        if span is None or span[0].type != "NAME":
            message = "A sum runs over a whole range, as in sum_{i=1}^n or sum_i. Write it so."
            raise Fault(item, message, UnsupportedError)
        found += [(index, span[1], span[2]) for index in (*waiting, span[0])]
        waiting = []
    return found + [(index, None, upper) for index in waiting]


def of_call(group: Node) -> list[tuple[Node, Node, Node]]:
    """Return the limits in Sum(f, (i, 1, n)) or Sum[f, {i, 1, n}]."""
    triples = [item.items if item.type == "group" else () for item in group.items[1:]]
    found = [(t[0], t[1], t[2]) for t in triples if len(t) == 3 and t[0].type == "NAME"]
    return found if len(found) == len(triples) else []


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
            if (
                _constant(first) < 1
                or _constant(last) > _constant(size)
                or is_other_size
                or _is_past(last, size)
            ):
                raise Fault(
                    node,
                    f"{e} runs from {first} to {last} here, but the entries are numbered from 1 to "
                    f"{size}. Check the range and the declared size.",
                    ShapeError,
                )


def _constant(expr: Expr) -> float:
    return (
        float(min(max(expr.value, -(10**9)), 10**9)) if isinstance(expr, Number) else float("nan")
    )


def _is_past(last: Expr, size: Expr) -> bool:
    """Say whether `last` is the size plus a positive number."""
    return (
        len(last.children) == 2
        and last == size + last.children[1]
        and _constant(last.children[1]) > 0
    )


def written_out(over: Range) -> list[Expr]:
    start, stop = _constant(over.start), _constant(over.stop)
    is_short = stop - start < _LONGEST_WRITTEN_OUT
    return [as_expr(k) for k in range(int(start), int(stop) + 1)] if is_short else []

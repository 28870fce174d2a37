"""Sizes that were not declared: Σ_{i=1}^n x_i makes x a vector, and so does x >= 0 beside x1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kktlab.language import ranges
from kktlab.language.clauses import Clause
from kktlab.language.expressions import Reader
from kktlab.language.scope import Scope
from kktlab.language.scripts import bare, index_nodes, parts_of
from kktlab.language.syntax import Node
from kktlab.model.expr import Expr, Number, Symbol, as_expr
from kktlab.model.names import canonical, split


def may_have_indices(tokens: Sequence[Node]) -> bool:
    """Say whether there is anything to infer. Most exercises have nothing."""
    names = {token.value for token in tokens if token.type == "NAME"}
    has_stem = any(name[-1] == "2" and name[:-1] in names for name in names)
    return has_stem or any(token.value in ("_", "..", "for", "sum") for token in tokens)


def note_ranges(reader: Reader, clauses: Sequence[Clause]) -> None:
    """Note the widest range that each index is given."""
    typed = list({id(r): r for clause in clauses for r in clause.ranges}.values())
    for clause in clauses:
        sums = (n for n in clause.node.walk() if n.type == "factor" and n.parts[0].type == "SUM")
        typed += [r for node in sums for r in ranges.of_sum(node)]
    indices = {index.value for index, _, _ in typed}
    for index, start, stop in typed:
        ends = [t for end in (start, stop) if end for t in end.walk()]
        if stop and not any(t.type == "NAME" and t.value in indices for t in ends):
            over = reader.range(index, start, stop)
            known = reader.scope.ranges.setdefault(canonical(index.value), over)
            if ranges.is_past(over.stop, known.stop):
                reader.scope.ranges[canonical(index.value)] = over


def infer(reader: Reader, clauses: Sequence[Clause], roles: Mapping[str, str]) -> None:
    """Make an array of each name with no size that carries an index."""
    scope = reader.scope
    highest: dict[str, int] = {}  # 3 for x, if x1, x2 and x3 occur
    indexed: dict[str, tuple[Node, list[Node]]] = {}
    for base, items in _uses(clauses):
        stem, digits = split(base.value)
        subscripts = [*digits, *(item.value if not item.parts else "" for item in items)]
        if len(subscripts) == 1 and subscripts[0].isdecimal() and len(subscripts[0]) < 5:
            highest[stem] = max(highest.get(stem, 0), int(subscripts[0]))
        elif items and all(i.type == "NAME" and reader.is_index(i.value) for i in items):
            indexed.setdefault(canonical(base.value), (base, items))
    for base in _whole_vectors(clauses):
        if highest.get(key := canonical(base.value), 0) > 1 and roles.get(key) != "over":
            indexed.setdefault(key, (base, [base]))
    for key, (base, items) in indexed.items():
        old, sizes = scope.symbols.get(key), _sizes(scope, items, highest.get(key))
        if len(sizes) == len(items) <= 2 and not (old and old.sizes):
            if f"{key}_1" in scope.symbols and old is None:  # x1 and x2 are declared one by one
                scope.gather(key, sizes[0])
                continue
            scope.symbols[key] = replace(old or Symbol(base.value), sizes=tuple(sizes))
            if old is None:
                scope.undeclared[key] = base


def _sizes(scope: Scope, indices: Sequence[Node], highest: int | None) -> list[Expr]:
    sizes = [over.stop for index in indices if (over := scope.ranges.get(index.value))]
    if highest and len(indices) == 1 and not any(size.symbols for size in sizes):
        return [as_expr(max([highest, *(int(s.value) for s in sizes if isinstance(s, Number))]))]
    return sizes


def _uses(clauses: Sequence[Clause]) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each name with the indices of its subscript."""
    for clause in clauses:
        for node in clause.node.walk():
            base, scripts = parts_of(node)
            if base.type == "NAME":
                yield base, [i for sign, s in scripts if sign == "_" for i in index_nodes(s)]


def _whole_vectors(clauses: Sequence[Clause]) -> Iterator[Node]:
    """Yield the names that stand as a vector might: the x of x >= 0, min_x, ‖x‖ and xᵀ."""
    for clause in clauses:
        is_bound = sum(side.type != "NUMBER" for side in clause.sides) == 1 < len(clause.sides)
        found = list(clause.sides) if is_bound or clause.heading == "under" else []
        for node in clause.node.walk():
            base, scripts = parts_of(node)
            if node.is_("group", "‖", "|"):
                found.append(node.parts[1] if node.value == "‖" else _inside_bars(node.parts[1]))
            elif scripts and (scripts[0][0] == "'" or bare(scripts[0][1]).is_("NAME", "T", "⊤")):
                found.append(base)
        yield from (node for node in found if node.type == "NAME")


def _inside_bars(node: Node) -> Node:
    return node.parts[1] if node.is_("group", "|") else node.retyped("NOTHING", "")

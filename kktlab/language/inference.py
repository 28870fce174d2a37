"""Sizes that were not declared: Σ_{i=1}^n x_i makes x a vector, and so does x >= 0 beside x1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from kktlab.language import limits, ranges
from kktlab.language.clauses import Clause, is_name
from kktlab.language.expressions import Reader
from kktlab.language.scope import Scope
from kktlab.language.scripts import bare, index_nodes, parts_of
from kktlab.language.syntax import Node
from kktlab.model.expansion import scalar
from kktlab.model.expr import Expr, Number, Shape, Symbol, as_expr
from kktlab.model.names import canonical, split
from kktlab.model.statement import Statement, Trait

_MOST_PAIRS, _MOST_ENTRIES = 100, 20
_SIGNS_OF_ARRAYS = frozenset({"_", "..", "for", "sum", "in", "T", "⊤", "'", "‖", "|", "<"})


def may_have_indices(tokens: Sequence[Node]) -> bool:
    """Say whether there is anything to infer. Most exercises have nothing."""
    names = {token.value for token in tokens if token.type == "NAME"}
    has_stem = any(name[-1] == "2" and name[:-1] in names for name in names)
    return has_stem or any(token.value in _SIGNS_OF_ARRAYS for token in tokens)


def note_ranges(reader: Reader, clauses: Sequence[Clause]) -> None:
    """Note the widest range that each index is given."""
    typed = list({id(r): r for clause in clauses for r in clause.ranges}.values())
    for clause in clauses:
        sums = (n for n in clause.node.walk() if n.type == "factor" and n.parts[0].type == "SUM")
        typed += [r for node in sums for r in ranges.of_sum(node)]
        rows = (n.parts for n in clause.node.walk() if n.type == "term")
        calls = (
            b for row in rows for a, b in pairwise(row) if a.type == "SUM" and b.type == "group"
        )
        typed += [r for group in calls for r in ranges.of_call(group)]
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
            scope.free.update(canonical(item.value) for item in items)
    for base in _whole_vectors(clauses):
        if highest.get(key := canonical(base.value), 0) > 1 and roles.get(key) != "over":
            indexed.setdefault(key, (base, [base]))
    for key, (base, items) in indexed.items():
        old, sizes = scope.symbols.get(key), _sizes(scope, items, highest.get(key))
        if len(sizes) == len(items) <= 2 and not (old and old.sizes):
            scope.has_numbered_vector |= key in highest and not scope.has_sums
            if f"{key}_1" in scope.symbols and old is None:  # x1 and x2 are declared one by one
                scope.gather(key, sizes[0])
                continue
            scope.symbols[key] = replace(old or Symbol(base.value), sizes=tuple(sizes))
            if old is None:
                scope.undeclared[key] = base
    vectors = (key for key in highest if roles.get(key) == "under" and scope.array(key))
    scope.has_numbered_vector |= any(vectors) and not scope.has_sums
    _infer_inner_products(scope, clauses, roles)


def written_out(statement: Statement) -> Statement:
    """Return a small problem in x1, x2, … with those as its variables, rather than a vector."""
    sizes = [size for variable in statement.variables for size in variable.sizes]
    ranges = [c.ranges for c in statement.constraints if c.ranges]
    sizes += [over.stop for overs in ranges for over in overs]
    is_small = all(isinstance(size, Number) and size.value <= _MOST_ENTRIES for size in sizes)
    is_flat = all(len(s.sizes) < 2 for s in statement.variables) and all(len(r) < 2 for r in ranges)
    is_short = sum(map(limits.size, statement.expressions())) * _MOST_ENTRIES < limits.COPIES
    has_data = any(parameter.sizes for parameter in statement.parameters)
    return scalar(statement) if is_small and is_flat and is_short and not has_data else statement


def _infer_inner_products(
    scope: Scope, clauses: Sequence[Clause], roles: Mapping[str, str]
) -> None:
    """Give w and x_i in wᵀx_i, ⟨w, x_i⟩ or ‖w‖ one size, which is new if neither has one."""
    pairs = [pair for clause in clauses for node in clause.node.walk() for pair in _pairs(node)]
    if "T" in scope.standing_alone:  # then x^T is a power
        pairs = [pair for pair in pairs if all(t.value != "T" for t in pair[0].walk())]
    taken = {*scope.symbols, *scope.standing_alone, *scope.ranges}
    fresh = (name for name in "dnmp" if name not in taken)

    def sizes(node: Node) -> Shape:
        array = scope.array(node.value)
        return array.shape[len(_indices(node)) :] if array is not None else ()

    def is_open(node: Node) -> bool:
        key = canonical(node.value)
        has_indices = len(getattr(scope.array(key), "shape", ())) == len(_indices(node)) < 2
        is_declared = key in scope.values or (
            key in roles and not (key in scope.unsized and roles[key] == "under")
        )
        return has_indices and not is_declared and not split(key)[1]

    rows = (node.parts for clause in clauses for node in clause.node.walk() if node.type == "term")
    for a, x in (pair for row in rows for pair in pairwise(row)):  # the x of Ax
        is_variable = a.type == x.type == "NAME" and roles.get(canonical(x.value)) == "under"
        if is_variable and len(sizes(a)) == 2 and is_open(x):
            scope.symbols[canonical(x.value)] = Symbol(x.value, sizes(a)[1:])
    del pairs[_MOST_PAIRS:]
    while pairs := [pair for pair in pairs if any(map(is_open, pair))]:
        pair = max(pairs, key=lambda pair: max(len(sizes(node)) == 1 for node in pair))
        pairs.remove(pair)
        size = next((sizes(node) for node in pair if sizes(node)), ())
        if not size and all(map(is_open, pair)) and (name := next(fresh, None)):
            size = (scope.lookup(name, pair[0]),)
        for node in filter(is_open, pair) if len(size) == 1 else ():
            old = scope.symbols.get(key := canonical(node.value)) or scope.lookup(node.value, node)
            if isinstance(old, Symbol):
                traits = frozenset([Trait.FAMILY] if old.sizes else [])
                scope.symbols[key] = Symbol(old.name, (*old.sizes, *size), traits)


def _pairs(node: Node) -> Iterator[tuple[Node, Node]]:
    """Yield the names, with or without indices, that a node takes the inner product of."""
    found: Sequence[Node] = ()
    if node.is_("group", "‖", "|"):
        found = [node.parts[1] if node.value == "‖" else _inside_bars(node.parts[1])] * 2
    elif node.is_("group", "<"):
        found = node.items
    elif node.type == "term" and _is_transposed(node.parts[-2]) and is_name(node.parts[-1]):
        left, right = node.parts[-2:]
        yield from [(left, right)] if left.parts[0].type == "NAME" else []
    if len(found) == 2 and all(map(is_name, found)):
        yield found[0], found[1]


def _is_transposed(node: Node) -> bool:
    scripts = parts_of(node)[1]
    return any(
        sign == "'" or (sign == "^" and bare(s).is_("NAME", "T", "⊤")) for sign, s in scripts
    )


def _indices(node: Node) -> list[Node]:
    return [i for sign, script in parts_of(node)[1] if sign == "_" for i in index_nodes(script)]


def _sizes(scope: Scope, indices: Sequence[Node], highest: int | None) -> list[Expr]:
    sizes = [over.stop for index in indices if (over := scope.ranges.get(index.value))]
    if highest and len(indices) == 1 and not any(size.symbols for size in sizes):
        return [as_expr(max([highest, *(int(s.value) for s in sizes if isinstance(s, Number))]))]
    return sizes


def _uses(clauses: Sequence[Clause]) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each name with the indices of its subscript."""
    for clause in clauses:
        for node in clause.node.walk():
            if (base := parts_of(node)[0]).type == "NAME":
                yield base, _indices(node)


def _whole_vectors(clauses: Sequence[Clause]) -> Iterator[Node]:
    """Yield the names that stand as a vector might: the x of x >= 0, min_x, ‖x‖ and xᵀ."""
    for clause in clauses:
        is_bound = sum(side.type != "NUMBER" for side in clause.sides) == 1 < len(clause.sides)
        found = list(clause.sides) if is_bound or clause.heading == "under" else []
        for node in clause.node.walk():
            if node.is_("group", "‖", "|"):
                found.append(node.parts[1] if node.value == "‖" else _inside_bars(node.parts[1]))
            elif _is_transposed(node) and not _indices(node):
                found.append(node.parts[0])
        yield from (node for node in found if node.type == "NAME")


def _inside_bars(node: Node) -> Node:
    return node.parts[1] if node.is_("group", "|") else node.retyped("NOTHING", "")

"""The sizes of names: declared by "x in R^n", or inferred from the indices that they carry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kktlab.errors import LimitError, ShapeError, UnsupportedError
from kktlab.language import limits, ranges
from kktlab.language.clauses import Clause, is_name
from kktlab.language.expressions import Reader
from kktlab.language.scripts import bare, index_nodes, listed, parts_of
from kktlab.language.spellings import REFUSALS
from kktlab.language.syntax import Fault, Node
from kktlab.model.expr import INFINITY, ONE, Expr, Number, Shape, Symbol, as_expr, is_integer
from kktlab.model.names import canonical, split
from kktlab.model.statement import Operator, Trait

_IMPLIED = {
    Trait.SYMMETRIC: {Trait.SYMMETRIC},
    Trait.SEMIDEFINITE: {Trait.SYMMETRIC, Trait.SEMIDEFINITE},
    Trait.DEFINITE: {Trait.SYMMETRIC, Trait.SEMIDEFINITE, Trait.DEFINITE},
}
_ORDERS: dict[str, Operator] = {">=": ">=", ">": ">", "<=": "<="}


@dataclass(frozen=True)
class Space:
    """What follows "in": the sizes of a member, bounds on its entries, and its traits."""

    sizes: Shape = ()
    bounds: tuple[tuple[Operator, Expr], ...] = ()
    traits: frozenset[str] = frozenset()


def space(reader: Reader, node: Node) -> Space:
    base, scripts = parts_of(node)
    base, lowered, raised = (
        bare(base) if len(base.parts) == 3 else base,
        dict(scripts).get("_"),
        dict(scripts).get("^"),
    )
    sizes = _sizes(reader, raised) if raised else ()
    order = _ORDERS.get(lowered.value) if lowered else None
    if base.is_("NAME", "R", "Reals") and (order or not lowered):
        return Space(sizes, ((order, as_expr(0)),) if order else ())
    if base.is_("NAME", "S") and len(sizes) == 1:
        trait = {">=": Trait.SEMIDEFINITE, ">": Trait.DEFINITE}.get(order or "", Trait.SYMMETRIC)
        return Space(sizes * 2, (), frozenset(_IMPLIED[trait]))
    if base.type == "group" and len(base.items) == 2 and base.value in "([":
        low, high = map(reader.whole, base.items)
        above: Operator = ">=" if base.value == "[" else ">"
        below: Operator = "<=" if base.parts[-1].value == "[" else "<"
        bounds = [(above, low)] * (low != -INFINITY) + [(below, high)] * (high != INFINITY)
        return Space(sizes, tuple(bounds))
    if base.is_("group", "{", "\\{") and {reader.expr(i) for i in base.items} == {ONE, -ONE}:
        return Space(sizes, (), frozenset({Trait.SIGN}))
    if base.is_("group", "{", "\\{") or base.is_("NAME", "Z", "N"):
        raise Fault(node, REFUSALS["integer"], UnsupportedError)
    raise Fault(node, "This is not a set that kktlab knows. Use R, R^n, R^(m x n), R_+ or [a, b].")


def _sizes(reader: Reader, script: Node) -> Shape:
    items = listed(script)
    if len(items) == 1 and items[0].type == "term" and items[0].parts[1].value == "*":
        items = items[0].parts[::2]
    if len(items) > 2:
        raise Fault(script, "An array has one or two sizes. Remove the others.", UnsupportedError)
    sizes = tuple(map(reader.whole, items))
    for size, item in zip(sizes, items, strict=True):
        if size.shape or not (
            size.symbols or (isinstance(size, Number) and is_integer(size) and size.value > 0)
        ):
            raise Fault(
                item, "A size is a name or a whole number above 0. Check this one.", ShapeError
            )
        if isinstance(size, Number) and size.value > limits.SIZE:
            raise Fault(item, f"A size is at most {limits.SIZE:,}. Use a name instead.", LimitError)
    return sizes[:1] if sizes[1:] == (ONE,) else sizes


def note_ranges(reader: Reader, clauses: Sequence[Clause]) -> list[Node]:
    """Note the range that each index is first given; return the names in the limits of all."""
    typed = [r for clause in clauses for r in clause.ranges]
    for clause in clauses:
        sums = (n for n in clause.node.walk() if n.type == "factor" and n.parts[0].type == "SUM")
        typed += [r for node in sums for r in ranges.of_sum(node)]
    indices = {index.value for index, _, _ in typed}
    for index, start, stop in typed:
        ends = [t for end in (start, stop) if end for t in end.walk()]
        if stop and not any(t.type == "NAME" and t.value in indices for t in ends):
            over = reader.range(index, start, stop)
            reader.scope.ranges.setdefault(canonical(index.value), over)
    return [index for index, _, _ in typed]


def declare(reader: Reader, clause: Clause, name: Node, found: Space) -> Symbol:
    """Enter a name, with the sizes of its indices and then those of its space."""
    scope, (base, scripts) = reader.scope, parts_of(name)
    subscripts = [script for _, script in scripts]
    own = {i.value: reader.range(i, a, b) for i, a, b in clause.ranges if b}
    last = index_nodes(subscripts[-1]) if subscripts else []
    overs = [own.get(i.value) or scope.ranges.get(i.value) for i in last if i.type == "NAME"]
    outer = tuple(over.stop for over in overs if over)
    is_family = bool(outer) and len(outer) == len(last)
    spelt = reader.spelt(base, subscripts[:-1] if is_family else subscripts)
    if (
        spelt is None
        or not spelt[0].isalpha()
        or (not is_family and last and all(reader.is_index(i.value) for i in last))
    ):
        known = scope.array(base.value)
        if isinstance(known, Symbol):
            return known
        raise Fault(name, "The range of this index is not known. Add it, as in 'for i = 1..n'.")
    if (
        not is_family
        and isinstance(known := scope.array(split(spelt)[0]), Symbol)
        and split(spelt)[1]
        and not found.sizes
    ):
        return known  # a bound on one entry
    sizes = (*outer, *found.sizes) if is_family else found.sizes
    traits = set(found.traits).union(
        *(_IMPLIED.get(Trait(t), ()) for t in clause.traits - {"free"})
    )
    old = scope.symbols.get(canonical(spelt))
    if old is not None and old.sizes:
        if found.sizes and sizes != old.sizes:
            raise Fault(
                name, f"{spelt} is declared twice, with different sizes. Keep one.", ShapeError
            )
        sizes, traits = old.sizes, traits | old.traits
    elif is_family:
        traits.add(Trait.FAMILY)
    if len(sizes) > 2:
        raise Fault(
            name, "An array has one or two sizes in all. Remove the others.", UnsupportedError
        )
    if Trait.SYMMETRIC in traits and (len(sizes) != 2 or sizes[0] != sizes[1]):
        raise Fault(name, f"{spelt} must be a square matrix. Declare it in R^(n x n).", ShapeError)
    symbol = Symbol(
        old.name if old else spelt, sizes, frozenset(traits | (old.traits if old else set()))
    )
    scope.symbols[canonical(spelt)] = symbol
    scope.undeclared.pop(canonical(spelt), None)
    return symbol


def infer(reader: Reader, clauses: Sequence[Clause]) -> None:
    """Make a vector of each undeclared name that carries an index, as x does in Σ_{i=1}^n x_i."""
    scope = reader.scope
    numbered: dict[str, int] = {}
    indexed: dict[str, tuple[Node, list[Node]]] = {}
    for base, items in _uses(clauses):
        stem, digits = split(base.value)
        numbers = [*digits, *(item.value for item in items if item.type == "NUMBER")]
        if (
            len(numbers) == 1 == len(digits) + len(items)
            and numbers[0].isdigit()
            and len(numbers[0]) < 5
        ):
            numbered[stem] = max(numbered.get(stem, 0), int(numbers[0]))
        elif items and all(i.type == "NAME" and reader.is_index(i.value) for i in items):
            indexed.setdefault(canonical(base.value), (base, items))
    for stem, base in _whole_vectors(clauses):
        if numbered.get(stem, 0) > 1:
            indexed.setdefault(stem, (base, [base]))
    for key, (base, items) in indexed.items():
        old = scope.symbols.get(key)
        overs = [scope.ranges.get(item.value) for item in items]
        sizes = [over.stop for over in overs if over]
        if key in numbered and len(items) == 1 and not (sizes and sizes[0].symbols):
            sizes = [
                as_expr(
                    max([numbered[key], *(int(s.value) for s in sizes if isinstance(s, Number))])
                )
            ]
        has_scalars = f"{key}_1" in scope.symbols
        if len(sizes) == len(items) <= 2 and not (old and old.sizes) and not has_scalars:
            scope.symbols[key] = replace(old or Symbol(base.value), sizes=tuple(sizes))
            if old is None:
                scope.undeclared[key] = base


def _uses(clauses: Sequence[Clause]) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each name with the indices of its subscript."""
    for clause in clauses:
        for node in clause.node.walk():
            base, scripts = parts_of(node)
            if base.type == "NAME":
                yield base, [i for sign, s in scripts if sign == "_" for i in index_nodes(s)]


def _whole_vectors(clauses: Sequence[Clause]) -> Iterator[tuple[str, Node]]:
    """Yield the names that stand as a vector might: the x of x >= 0, ‖x‖ and xᵀ."""
    for clause in clauses:
        is_bound = (
            len(clause.sides) > 1 and sum(side.type != "NUMBER" for side in clause.sides) == 1
        )
        found = list(clause.sides) if is_bound or not clause.signs else []
        for node in clause.node.walk():
            base, scripts = parts_of(node)
            if node.is_("group", "‖") or (
                node.is_("group", "|") and node.parts[1].is_("group", "|")
            ):
                found.append(node.parts[1].parts[1] if node.value == "|" else node.parts[1])
            elif scripts and (scripts[0][0] == "'" or bare(scripts[0][1]).is_("NAME", "T", "⊤")):
                found.append(base)
        yield from ((canonical(n.value), n) for n in found if n.type == "NAME" and is_name(n))

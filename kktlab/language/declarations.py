"""Declarations: what follows "given" and "over", and sets such as R^n, R_+ and [a, b]."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kktlab.errors import LimitError, ShapeError, UnsupportedError
from kktlab.language import limits
from kktlab.language.clauses import Clause, is_name
from kktlab.language.expressions import Reader
from kktlab.language.scripts import bare, index_nodes, listed, parts_of
from kktlab.language.spellings import INFINITIES, REFUSALS
from kktlab.language.syntax import Fault, Node
from kktlab.language.words import DECLARING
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


def declare_all(reader: Reader, clauses: Sequence[Clause]) -> dict[str, str]:
    """Enter every declared name, and return the heading under which each was declared."""
    roles: dict[str, str] = {}
    sized: set[str] = set()
    has_sizes: dict[int, bool] = {}  # whether a line has had a whole declaration
    for clause in clauses:
        is_member = [sign.value for sign in clause.signs] == ["in"]
        is_declaring = clause.heading in DECLARING
        if not (is_member or is_declaring or clause.traits):
            continue
        _read_matrix_order(reader, clause)
        found = space(reader, clause.sides[1]) if is_member else Space()
        names = _declared_names(clause, is_member)
        if clause.sides[0].type == "group":  # (x, y) in R^2
            found = replace(found, sizes=())
        if not (is_declaring or found.sizes or found.traits or clause.traits - {"free"}):
            continue
        for name in names:
            if canonical(name.value) in reader.scope.values:
                continue
            key = canonical(_declare(reader, clause, name, found).name)
            if clause.is_listed and found.sizes and has_sizes.get(id(clause.ranges)):
                reader.scope.listed.add(key)
            has_sizes[id(clause.ranges)] = has_sizes.get(id(clause.ranges)) or not clause.is_listed
            if is_member:
                sized.add(key)
            if not is_declaring:
                continue
            is_other = (roles.setdefault(key, clause.heading) == "given") != (
                clause.heading == "given"
            )
            if is_other and (is_member or not clause.signs):
                raise Fault(name, f"{name.value} is both given and a variable. Declare it once.")
    for key in roles:
        reader.scope.undeclared.pop(key, None)
    reader.scope.unsized = roles.keys() - sized
    return roles


def _declared_names(clause: Clause, is_member: bool) -> Sequence[Node]:
    first = clause.sides[0]
    if is_member or not clause.signs:
        names = first.items if first.is_("group", "(") else [first]
        if not clause.signs and not all(map(is_name, names)):
            raise Fault(first, "Only names can be declared. Separate them with commas.")
        return list(filter(is_name, names))
    constants = ("pi", "π", "e", *INFINITIES)
    names = [s for s in clause.sides if is_name(s) and (s is first or s.value not in constants)]
    if clause.heading == "given":
        return names
    # In "over 0 <= x <= c" and "over x <= c", only x is a variable.
    return [name for name in names if name is clause.sides[1]] if clause.signs[1:] else names[:1]


def _read_matrix_order(reader: Reader, clause: Clause) -> None:
    """Rewrite "given Q ⪰ 0" as a trait, if Q is a matrix."""
    signs, known = [sign.value for sign in clause.signs], reader.scope.array(clause.sides[0].value)
    is_matrix = known is not None and len(known.shape) == 2 and clause.sides[0].type == "NAME"
    if is_matrix and signs in (["⪰"], ["≻"]) and clause.sides[1].is_("NUMBER", "0"):
        clause.traits.add(Trait.DEFINITE if signs == ["≻"] else Trait.SEMIDEFINITE)
        clause.node = clause.sides[0]


def _declare(reader: Reader, clause: Clause, name: Node, found: Space) -> Symbol:
    """Enter a name, with the sizes of its indices and then those of its space."""
    scope, (spelt, outer) = reader.scope, _family(reader, clause, name)
    stem, subscripts = split(spelt)
    if subscripts and not found.sizes and isinstance(array := scope.array(stem), Symbol):
        return array  # a bound on one entry
    old = scope.symbols.get(canonical(spelt), Symbol(spelt))
    sizes, traits = (*outer, *found.sizes), {*found.traits, *old.traits}
    traits.update(*(_IMPLIED[Trait(trait)] for trait in clause.traits - {"free"}))
    if old.sizes and found.sizes and sizes != old.sizes:
        raise Fault(name, f"{spelt} is declared with two sizes. Keep one of them.", ShapeError)
    if outer and not old.sizes:
        traits.add(Trait.FAMILY)
    sizes = old.sizes or sizes
    if len(sizes) > 2:
        raise Fault(name, "An array has one or two sizes. Remove the others.", UnsupportedError)
    if Trait.SYMMETRIC in traits and (len(sizes) != 2 or sizes[0] != sizes[1]):
        raise Fault(name, f"{spelt} must be a square matrix. Declare it in R^(n x n).", ShapeError)
    if canonical(spelt) not in scope.symbols:
        scope.undeclared[canonical(spelt)] = name
    scope.symbols[canonical(spelt)] = symbol = Symbol(old.name, sizes, frozenset(traits))
    return symbol


def _family(reader: Reader, clause: Clause, name: Node) -> tuple[str, Shape]:
    """Return a declared name without its indices, and how far each of those runs."""
    base, scripts = parts_of(name)
    subscripts = [script for _, script in scripts]
    last = index_nodes(subscripts[-1]) if subscripts else []
    is_family = bool(last) and all(i.type == "NAME" and reader.is_index(i.value) for i in last)
    spelt = reader.spelt(base, subscripts[:-1] if is_family else subscripts)
    if spelt is None or not spelt[0].isalpha():
        raise Fault(name, "Only names can be declared. Write one, such as x or x_i.")
    if not is_family or reader.scope.array(spelt) is not None:
        return spelt, ()
    known = reader.scope.ranges | {i.value: reader.range(i, a, b) for i, a, b in clause.ranges if b}
    if any(index.value not in known for index in last):
        raise Fault(name, "The range of this index is not known. Add it, as in 'for i = 1..n'.")
    return spelt, tuple(known[index.value].stop for index in last)

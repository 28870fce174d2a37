"""A clause to the constraints that it states."""

from collections.abc import Sequence
from itertools import pairwise

from kktlab.errors import ShapeError, UnsupportedError
from kktlab.language import ranges
from kktlab.language.clauses import Clause, is_name
from kktlab.language.declarations import space
from kktlab.language.expressions import Reader
from kktlab.language.spellings import REFUSALS
from kktlab.language.syntax import Fault, Node, two_readings
from kktlab.model.arrays import Array, Range, Sum
from kktlab.model.expr import INFINITY, Expr, Symbol, shape_error
from kktlab.model.statement import Constraint, Operator, Relation, Trait

_OPERATORS: dict[str, Operator] = {
    "=": "=", "<=": "<=", ">=": ">=", "<": "<", ">": ">", "⪯": "<=", "⪰": ">=", "≻": ">",
}  # fmt: skip


def constraints(reader: Reader, clause: Clause) -> list[Constraint]:
    if not clause.signs:
        raise Fault(clause.node, "A constraint needs a relation. Add =, <= or >= and a right side.")
    with reader.indexed(*(index.value for index, _, _ in clause.ranges)):
        relations = _relations(reader, clause)
        given = [reader.range(i, start, stop) for i, start, stop in clause.ranges if stop]
    found = [Constraint(r, None, _ranges(reader, clause.node, r, given)) for r in relations]
    if clause.label is None:
        return found
    if len(found) != 1:
        message = f"This label stands for {len(found)} constraints. Write each with its own."
        raise Fault(clause.label, message)
    name, indices = clause.label.value, [over.index.name for over in found[0].ranges]
    for suffix in ("_".join(indices), "".join(indices)):
        name = name.removesuffix(f"_{suffix}")
    return [Constraint(found[0].relation, name, found[0].ranges)]


def _relations(reader: Reader, clause: Clause) -> list[Relation]:
    signs, sides = clause.signs, clause.sides
    if signs[0].value == "in" and len(signs) == 1:
        member, within = reader.whole(sides[0]), space(reader, sides[1])
        if within.sizes and not is_name(sides[0]) and member.shape != within.sizes:
            raise Fault(sides[0], "This does not have the size of its set. Check both.", ShapeError)
        if Trait.SIGN in within.traits and not is_name(sides[0]):
            raise Fault(sides[1], REFUSALS["integer"], UnsupportedError)
        members = member.entries if isinstance(member, Array) else [member]
        found = [Relation(m, op, bound) for m in members for op, bound in within.bounds]
        return [_checked(relation, signs[0]) for relation in found]
    for sign in signs:
        if sign.value == "!=":
            message = (
                "≠ is not a constraint that has multipliers. Solve once with < and once with >."
            )
            raise Fault(sign, message, UnsupportedError)
        if sign.value == "in":
            raise Fault(sign, "'in' cannot be part of a chain. Put it in a constraint of its own.")
    operators = [_OPERATORS[sign.value] for sign in signs]
    if len({op[0] for op in operators} - {"="}) > 1:
        raise Fault(signs[-1], "This chain runs both ways. Separate the constraints with commas.")
    _refuse_missing_comma(reader, sides)
    values = [reader.whole(side) for side in sides]
    if any(value.shape for value in values):
        for side, value in zip(sides, values, strict=True):
            reader.scope.refuse_if_unsized(value, side)
    found = []
    for (left, right), op, sign in zip(pairwise(values), operators, signs, strict=True):
        low, high = (left, right) if op[0] == "<" else (right, left)
        if op == "=" or (low != -INFINITY and high != INFINITY):
            found.append(_checked(Relation(left, op, right), sign))
    return found


def _refuse_missing_comma(reader: Reader, sides: Sequence[Node]) -> None:
    """Refuse x ≥ 1 y ≥ 0, which would be the chain x ≥ y ≥ 0."""
    for before, middle in pairwise(sides[:-1]):
        terms = [
            t for t in (middle.parts if middle.type == "sum" else [middle]) if t.type == "term"
        ]
        for a, b in (pair for term in terms for pair in pairwise(term.parts)):
            is_loose = a.type == "NUMBER" and b.spaced and b.type != "TIMES"
            if is_loose and any(token.type == "NAME" for token in before.walk()):
                left, right = reader.typed(a), reader.typed(b)
                raise two_readings(b, f"{left} {right}", f"{left}*{right}", f"{left}, {right}")


def _checked(relation: Relation, sign: Node) -> Relation:
    left, right = relation.left, relation.right
    if left.shape and right.shape and left.shape != right.shape:
        raise Fault(sign, str(shape_error("compare", left, right))[:400], ShapeError)
    if sign.value in "⪯⪰≻" and len(left.shape or right.shape) == 2:
        message = "kktlab has no semidefinite constraints. Write >= to bound each entry."
        raise Fault(sign, message, UnsupportedError)
    return relation


def _ranges(
    reader: Reader, node: Node, relation: Relation, given: list[Range]
) -> tuple[Range, ...]:
    """Return the ranges of the indices in a relation. One with no range takes all its values."""
    sides, used = (relation.left, relation.right), set(relation.symbols)
    found: list[Range] = []
    for over in reversed(given):
        if over.index in used:
            ranges.check_within(over, node, *sides)
            found.insert(0, over)
            used |= over.start.symbols | over.stop.symbols
    for index in ranges.free_indices(reader.scope, *sides):
        if all(over.index != index for over in found):
            refuse_if_summed(index, node, *sides)
            found.append(reader.scope.range_of(index, node, *sides))
            ranges.check_within(found[-1], node, *sides)
    return tuple(found)


def refuse_if_summed(index: Symbol, node: Node, *within: Expr) -> None:
    if any(isinstance(e, Sum) and e.over.index == index for expr in within for e in expr.walk()):
        raise Fault(
            node,
            f"{index} is used outside its sum, which ends at the next + or −. "
            f"Put the terms in brackets, as in sum_{index} (a_{index} + b_{index}).",
        )

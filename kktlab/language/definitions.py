"""Names for formulas: the U of "max U(x, y) = …", the Z of "max Z = …" and "g(x, y) = … ≤ 0"."""

from kktlab.errors import ShapeError
from kktlab.language import ranges
from kktlab.language.clauses import Clause, is_name
from kktlab.language.constraints import refuse_if_summed
from kktlab.language.expressions import Reader
from kktlab.language.idioms import SENSES
from kktlab.language.syntax import Fault, at, joined
from kktlab.model.expr import Expr, Symbol
from kktlab.model.names import canonical


def without_definition(reader: Reader, clause: Clause) -> Clause | None:
    """Take the "g(x, y) =" off a clause, and return the constraint that remains, if one does."""
    if clause.heading not in ("over", "under") and _define(reader, clause):
        clause.node = joined("clause", clause.node.parts[2:])
        return clause if clause.signs else None
    return clause


def without_constants(reader: Reader, clauses: list[Clause]) -> list[Clause]:
    """Enter the values in "given a = 3" and "where c = (1, 2)", and return the other clauses."""
    variables = {c.sides[0].value for c in clauses if c.heading in ("over", "under")} | set("xyz")
    rest = []
    for clause in clauses:
        name, *others = clause.sides
        spelt = reader.name_of(name) if is_name(name) else None
        is_equation = [sign.value for sign in clause.signs] == ["="] and not clause.label
        is_aside = clause.heading == "given" or (
            clause.heading == "where" and not {name.value, name.value[:1]} & variables
        )
        if spelt and is_aside and is_equation and canonical(spelt) not in reader.scope.values:
            names = {canonical(t.value) for t in others[0].walk() if t.type == "NAME"}
            if (
                names <= {*reader.scope.values, "pi"}
                and canonical(spelt) not in reader.scope.symbols
            ):
                reader.scope.values[canonical(spelt)] = reader.whole(others[0])
                continue
        rest.append(clause)
    return rest


def _define(reader: Reader, clause: Clause) -> str | None:
    """Enter the function that a clause defines, if it does, and return its name."""
    head, scope = clause.sides[0], reader.scope
    if head.type != "term" or len(head.parts) != 2 or at(clause.signs, 0).value != "=":
        return None
    name, group = head.parts
    if not (is_name(name) and group.is_("group", "(") and all(map(is_name, group.items))):
        return None
    spelt, is_objective = reader.name_of(name), clause.heading in SENSES
    if spelt is None or (key := canonical(spelt)) in scope.functions:
        return None
    if key in scope.standing_alone and len(group.items) == 1 and not is_objective:
        return None  # x(y) = 3 is a product
    is_constant = all(token.type != "NAME" for token in clause.sides[1].walk())
    if is_constant and not is_objective:
        return None  # g(x, y) = 0 is a use of g
    body = reader.whole(clause.sides[1])
    names = [str(reader.name_of(item)) for item in group.items]
    scope.functions[key] = [scope.symbols.get(canonical(n), Symbol(n)) for n in names], body
    if not is_objective and key not in scope.symbols:
        scope.values[key] = body  # "min f" means f(x, y)
    return spelt


def objective(reader: Reader, goal: Clause) -> tuple[str | None, Expr]:
    """Return the objective's name, if it has one, and its formula."""
    scope, name, sides = reader.scope, None, goal.sides
    if goal.signs:
        name = _define(reader, goal) or (reader.name_of(sides[0]) if is_name(sides[0]) else None)
        if name is None or len(sides) > 2 or goal.signs[0].value != "=":
            message = "An objective has no relation in it. Put 'subject to' before the constraints."
            raise Fault(goal.signs[-1], message)
    value = reader.whole(sides[-1])
    if name and canonical(name) in scope.symbols:
        raise Fault(sides[0], f"{name} names both the objective and a value. Rename one of them.")
    if name:
        scope.values[canonical(name)] = value
    for index in ranges.free_indices(scope, value):
        refuse_if_summed(index, sides[-1], value)
        raise Fault(sides[-1], f"The objective depends on {index}. Put sum_{index} before it.")
    if value.shape:
        raise Fault(
            sides[-1],
            f"The objective is an array of size {' × '.join(map(str, value.shape))}, not a number. "
            "Take a sum or a norm of it; if a comma was meant as a decimal point, write 1.5.",
            ShapeError,
        )
    return name, value

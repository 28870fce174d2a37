"""A Statement to text that reads back as the same Statement."""

from itertools import groupby

from kktlab.language.roles import natural_order
from kktlab.model.arrays import Array, fresh_index
from kktlab.model.expansion import scalar
from kktlab.model.expr import ONE, E, Expr, Number, Shape, Symbol, call
from kktlab.model.names import GREEK, split
from kktlab.model.printing import source
from kktlab.model.statement import Constraint, Statement, Trait


def write(statement: Statement) -> str:
    """Return the problem as text, with every name declared.

    >>> from kktlab.language import read
    >>> print(write(read("given m > 0; max xy s.t. x + 2y = m [lambda]")))
    given m > 0
    over x, y
    maximize x*y
    subject to
        x + 2*y = m  [lambda]
    """
    parts = (part for expr in statement.expressions() for part in expr.walk())
    if any(isinstance(part, Array) and ONE in part.shape for part in parts):
        statement = scalar(statement)  # a vector of one entry would read back as a number
    names = frozenset((*statement.variables, *statement.parameters))
    if Symbol("e") in names:
        statement = statement.map(lambda expr: expr.replace({E: call("exp", 1)}))
    index = fresh_index(names)
    named = f"{statement.objective_name} = " if statement.objective_name else ""
    lines = [
        *_lines("given", _givens(statement, index)),
        *_lines("over", [declaration(symbol, index) for symbol in statement.variables]),
        f"{statement.sense}imize {named}{statement.objective}",
        *["subject to"] * bool(statement.constraints),
        *(f"    {_labelled(constraint)}" for constraint in statement.constraints),
    ]
    return "\n".join(lines)


def _givens(statement: Statement, index: Symbol) -> list[str]:
    """Return the parameters and what is assumed, as "C > 0" rather than "C, C > 0" if possible."""
    parameters, assumptions = list(statement.parameters), list(statement.assumptions)
    arrays = (*statement.variables, *parameters)
    sizes = {name for symbol in arrays for size in symbol.sizes for name in size.symbols}
    sizes -= {name for assumption in assumptions for name in assumption.relation.symbols}
    if sizes and parameters[-len(sizes) :] == sorted(sizes, key=natural_order):
        del parameters[-len(sizes) :]  # reading puts them back
    found = []
    for symbol in parameters:
        is_bounded = bool(assumptions) and _bounds(assumptions[0], symbol)
        is_word = len(stem := split(symbol.name)[0]) > 1 and stem not in GREEK  # ab > 0 may be a·b
        if symbol.sizes or symbol.traits or is_word or not is_bounded:
            found.append(declaration(symbol, index))
        if is_bounded:
            found.append(_labelled(assumptions.pop(0)))
    return found + list(map(_labelled, assumptions))


def _bounds(constraint: Constraint, symbol: Symbol) -> bool:
    return constraint.relation.left == symbol and isinstance(constraint.relation.right, Number)


def _lines(heading: str, items: list[str]) -> list[str]:
    """Share lines where that cannot be misread: "a, b > 0" would bound a too."""

    def kind(item: str) -> object:
        return object() if " for " in item or not item[0].isalpha() else " " in item

    return [f"{heading} {', '.join(group)}" for _, group in groupby(items, kind)]


def declaration(symbol: Symbol, index: Symbol) -> str:
    name, sizes, family = symbol.name, symbol.sizes, ""
    if Trait.FAMILY in symbol.traits and sizes:
        name, family, sizes = f"{name}_{index}", f" for {index} = 1..{sizes[0]}", sizes[1:]
    elif not sizes and Trait.SIGN not in symbol.traits:
        return name
    space = "{-1, 1}" if Trait.SIGN in symbol.traits else "R"
    kinds = (Trait.DEFINITE, Trait.SEMIDEFINITE, Trait.SYMMETRIC)
    kind = next((f" {trait}" for trait in kinds if trait in symbol.traits), "")
    return f"{name} in {space}{_dimensions(sizes)}{kind}{family}"


def _dimensions(sizes: Shape) -> str:
    def bracketed(size: Expr) -> str:
        return str(size) if str(size).isalnum() else f"({size})"

    texts = list(map(bracketed, sizes))
    if len(texts) < 2:
        return "".join(f"^({text})" if "*" in text else f"^{text}" for text in texts)
    cross = " x " if all(text.isalnum() and "x" not in text for text in texts) else " × "
    return f"^({cross.join(texts)})"


def _labelled(constraint: Constraint) -> str:
    return source(constraint) + (f"  [{constraint.multiplier}]" if constraint.multiplier else "")

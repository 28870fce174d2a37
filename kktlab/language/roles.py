"""Which names are variables and which are parameters, and the checks on a whole problem."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kktlab.errors import UnsupportedError
from kktlab.language.scope import Scope
from kktlab.language.spellings import INFINITIES, REFUSALS
from kktlab.language.syntax import NOTHING, Fault, Node, two_readings
from kktlab.model.arrays import Norm, Sum
from kktlab.model.expr import INFINITY, Expr, Symbol
from kktlab.model.names import canonical, split
from kktlab.model.statement import Statement, Trait


def natural_order(symbol: Symbol) -> tuple[object, ...]:
    """Sort x before y, and x2 before x10."""
    stem, subscripts = split(symbol.name)
    return stem.lower(), stem, [(len(s) if s.isdigit() else 99, s) for s in subscripts]


def with_roles(statement: Statement, scope: Scope, roles: Mapping[str, str]) -> Statement:
    """Return the statement with its names sorted. `roles` holds the heading of each declared one.

    Beside "over" every name must be declared; beside min_x the others are parameters.
    """
    headings = set(roles.values())
    sizes = {canonical(s.name) for size in _sizes(statement, scope) for s in size.symbols}

    def named(*wanted: str) -> list[Symbol]:
        return [scope.symbols[key] for key, role in roles.items() if role in wanted]

    def undeclared(is_size: bool) -> list[Symbol]:
        keys = (key for key in scope.symbols if key not in roles and (key in sizes) == is_size)
        return sorted(map(scope.symbols.__getitem__, keys), key=natural_order)

    variables, parameters, others = named("over", "under"), named("given"), undeclared(False)
    for symbol in others:
        _check_undeclared(symbol, scope, "over" in headings)
    (parameters if "under" in headings else variables).extend(others)
    if sizes and (clash := [v for v in variables if canonical(v.name) in sizes]):
        raise Fault(NOTHING, f"{clash[0]} is both a size and a variable. Rename one of them.")
    # "given x + y = 1" speaks of variables, so it is a constraint.
    free = set(variables)
    moved = [c for c in statement.assumptions if c.relation.symbols & free]
    return replace(
        statement,
        constraints=(*statement.constraints, *moved),
        assumptions=tuple(c for c in statement.assumptions if not c.relation.symbols & free),
        variables=tuple(variables),
        parameters=(*parameters, *undeclared(True)),
    )


def _sizes(statement: Statement, scope: Scope) -> Iterator[Expr]:
    yield from (size for symbol in scope.symbols.values() for size in symbol.sizes)
    ranges = [over for c in (*statement.constraints, *statement.assumptions) for over in c.ranges]
    if scope.has_sums:
        ranges += [e.over for x in statement.expressions() for e in x.walk() if isinstance(e, Sum)]
    yield from (end for over in ranges for end in (over.start, over.stop))


def _check_undeclared(symbol: Symbol, scope: Scope, must_be_declared: bool) -> None:
    name, known = symbol.name, scope.symbols
    node = scope.undeclared.get(canonical(name), NOTHING)
    if must_be_declared and name == "I":
        raise Fault(node, REFUSALS["identity"])
    if must_be_declared:
        raise Fault(
            node,
            f"{name[:40]} is not declared. Add it after 'over' if it is a variable, "
            "or after 'given' if it is a parameter.",
        )
    # Text that is copied from a PDF loses its exponents.
    lost = re.fullmatch(r"(\D)([2-9])", name)
    if lost and lost[1] in known and f"{lost[1]}_1" not in known and node.type == "NAME":
        raise two_readings(node, name, f"{lost[1]}^{lost[2]}", f"the name {lost[1]}_{lost[2]}")


def check(statement: Statement, tokens: Sequence[Node]) -> None:
    """Refuse what is well formed in each part but not as a whole."""

    def place(*values: str) -> Node:
        return next((token for token in tokens if token.value in values), NOTHING)

    if not statement.variables:
        raise Fault(place("min", "max"), "This problem has no variables. Name them after 'over'.")
    for variable in statement.variables:
        if Trait.SIGN in variable.traits:
            raise Fault(place(variable.name), REFUSALS["integer"], UnsupportedError)
        if Trait.SYMMETRIC in variable.traits:
            message = "Only a given matrix can be symmetric or definite. Declare it after 'given'."
            raise Fault(place(variable.name), message, UnsupportedError)
    infinity = place(*INFINITIES)
    if infinity is not NOTHING and any(map(_is_infinite, statement.expressions())):
        raise Fault(infinity, "Infinity can only be an open end, as in x < oo. Remove it.")
    labels = [c.multiplier for c in statement.constraints if c.multiplier]
    names = (*statement.variables, *statement.parameters)
    taken = {canonical(symbol.name) for symbol in names} if labels else set()
    for label in labels:
        if canonical(label) in taken:
            marks = [t for t in tokens if t.parts and t.parts[0].value.startswith(label)]
            message = f"The name {label} is in use. Give this multiplier another."
            raise Fault(marks[-1] if marks else NOTHING, message)
        taken.add(canonical(label))


def _is_infinite(expr: Expr) -> bool:
    children = [expr.operand] if isinstance(expr, Norm) else expr.children
    return expr == INFINITY or any(map(_is_infinite, children))

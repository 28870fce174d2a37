"""Reading a formula or a few relations whose names are known, such as a student's answer."""

from collections.abc import Iterable

from kktlab.errors import ParseError
from kktlab.language import brackets, ranges, words
from kktlab.language.clauses import sorted_clauses
from kktlab.language.constraints import constraints
from kktlab.language.expressions import Reader
from kktlab.language.scanner import scan
from kktlab.language.scope import Scope
from kktlab.language.shorthand import tidied
from kktlab.language.syntax import NOTHING, SEPARATORS, Fault, Node, parsed, pointing_into
from kktlab.model.expr import Expr, Symbol
from kktlab.model.statement import Constraint, Relation


def read_expression(text: str, symbols: Iterable[Symbol] = (), *, new_names: bool = False) -> Expr:
    """Return a formula in `symbols`. Other names are refused, or with `new_names` are new symbols.

    >>> read_expression("m/(2p)", [Symbol("m"), Symbol("p")])
    m/(2*p)
    """
    with pointing_into(text):
        reader, parts = _started(text, symbols)
        formulas = [part for part in parts if part.type not in SEPARATORS]
        if len(formulas) != 1:
            raise Fault(formulas[1] if formulas else NOTHING, "One formula is wanted here.")
        value = reader.whole(formulas[0])
        _check_names(reader.scope, new_names)
        for index in ranges.free_indices(reader.scope, value):
            if not new_names:
                raise Fault(formulas[0], f"The index {index} has no value. Write a number for it.")
        return value


def read_constraints(
    text: str, symbols: Iterable[Symbol] = (), *, new_names: bool = False
) -> tuple[Constraint, ...]:
    """Return the relations in a text, each with its ranges and its label."""
    with pointing_into(text):
        reader, parts = _started(text, symbols)
        found = [
            c for clause in sorted_clauses(parts, "where") for c in constraints(reader, clause)
        ]
        _check_names(reader.scope, new_names)
        return tuple(found)


def read_relations(
    text: str, symbols: Iterable[Symbol] = (), *, new_names: bool = False
) -> tuple[Relation, ...]:
    """Return the relations in a text; a chain such as x = y = 1 gives one for each sign."""
    return tuple(c.relation for c in read_constraints(text, symbols, new_names=new_names))


def _started(text: str, symbols: Iterable[Symbol]) -> tuple[Reader, list[Node]]:
    if not text.strip():
        raise ParseError("There is no formula here. Write one, such as 1/sqrt(5).")
    scope = Scope.of(symbols)
    tokens = tidied(brackets.paired(scan(text)))
    tokens = words.separated(tokens, list(scope.symbols), is_fragment=True)
    scope.standing_alone |= words.standing_alone(tokens)
    return Reader(text, scope), list(parsed(tokens))


def _check_names(scope: Scope, new_names: bool) -> None:
    for key, node in scope.undeclared.items():
        if not new_names:
            known = [s.name for k, s in scope.symbols.items() if k not in scope.undeclared]
            cure = f"Use {', '.join(known[:20])}." if known else "Write a number."
            raise Fault(node, f"{scope.symbols[key]} is not a name in this problem. {cure}")

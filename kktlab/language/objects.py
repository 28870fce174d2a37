"""A problem from SymPy objects and strings. Each object is written as text, and that is read."""

import sys
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

from kktlab.errors import KKTLabError, LimitError, ParseError, UnsupportedError
from kktlab.language.fragments import read_expression
from kktlab.language.reading import read
from kktlab.language.roles import natural_order
from kktlab.model.expr import Symbol
from kktlab.model.names import canonical
from kktlab.model.statement import Sense, Statement

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}


def from_objects(sense: Sense, objective: Any, subject_to: Any, over: Any, given: Any) -> Statement:
    """Return the problem that `minimize` or `maximize` was given."""
    constraints = list(_labelled(subject_to))
    variables, parameters = _listed(over), _listed(given)
    everything = [objective, *(c for c, _ in constraints), *variables, *parameters]
    try:
        objects = _Objects([item for item in everything if _is_sympy(item)])
        lines = [f"given {objects.declared(item)}" for item in parameters]
        lines += [f"over {objects.declared(item)}" for item in variables]
        lines += [f"{sense}imize {objects.formula(objective)}"]
        for constraint, label in constraints:
            lines += [f"{text} [{label}]" if label else text for text in objects.stated(constraint)]
    except RecursionError:
        raise LimitError("This is nested too deeply. Write it with fewer levels.") from None
    lines += objects.shapes()
    statement = read(";\n".join(lines), known=objects.names)
    if assumed := list(objects.assumptions(statement)):
        statement = read(";\n".join(lines + assumed), known=objects.names)
    return statement


def _is_sympy(item: Any) -> bool:
    sympy = sys.modules.get("sympy")  # if it was never loaded, this cannot be one of its objects
    return sympy is not None and isinstance(item, sympy.Basic | sympy.MatrixBase)


def _listed(items: Any) -> list[Any]:
    if isinstance(items, set | frozenset):
        return sorted(items, key=lambda item: natural_order(Symbol(str(item))))
    if items is None:
        return []
    is_one = isinstance(items, str | Mapping) or not hasattr(items, "__iter__") or _is_sympy(items)
    return [items] if is_one else list(items)


def _labelled(constraints: Any) -> Iterator[tuple[Any, str]]:
    """Yield each constraint with its multiplier's name, which is its key in a mapping."""
    for item in _listed(constraints):
        if isinstance(item, Mapping):
            yield from ((constraint, str(name)) for name, constraint in item.items())
        elif isinstance(item, list | tuple):
            yield from _labelled(item)
        else:
            yield item, ""


class _Objects:
    """The SymPy objects of one problem, which must agree on their names and their numbering."""

    def __init__(self, items: list[Any]) -> None:
        self.symbols: list[Any] = []
        self.names: list[str] = []
        if items:
            from kktlab.language.sympy_text import Writer

            self.writer = Writer(items)
            self.symbols = self.writer.symbols
            self.names = _checked_names(self.symbols)

    def formula(self, item: Any) -> str:
        if _is_sympy(item):
            return self.writer.text(item)
        if isinstance(item, str) or (isinstance(item, Real) and not isinstance(item, bool)):
            return str(item)
        raise ParseError(
            f"kktlab cannot read a {type(item).__name__} as mathematics. "
            "Give a SymPy expression or a string, such as 'x^2 + y^2'."
        )

    def declared(self, item: Any) -> str:
        if isinstance(item, Mapping):
            raise ParseError("List the names here, and give them values with problem.subs({…}).")
        if not _is_sympy(item):
            return self.formula(item)
        if getattr(item, "is_Matrix", False) and not hasattr(item, "name"):
            return ", ".join(map(self.formula, item))
        return "; ".join(self.stated(item))

    def stated(self, item: Any) -> list[str]:
        if isinstance(item, bool):
            raise ParseError(
                f"A constraint arrived as {item}: Python works out == before kktlab can see it. "
                "Write Eq(x + y, 1), or the string 'x + y = 1'."
            )
        return self.writer.relations(item) if _is_sympy(item) else [self.formula(item)]

    def shapes(self) -> list[str]:
        return self.writer.shapes() if self.symbols else []

    def assumptions(self, statement: Statement) -> Iterator[str]:
        """Yield what symbols assume: a constraint on a variable, and a given of a parameter."""
        variables = {canonical(symbol.name) for symbol in statement.variables}
        sizes = {s for v in (*statement.variables, *statement.parameters) for s in v.sizes}
        parameters = {canonical(s.name) for s in statement.parameters if s not in sizes}
        for symbol in self.symbols:
            facts, key = symbol.assumptions0, canonical(symbol.name)
            sign = next((op for fact, op in _SIGNS.items() if facts.get(fact)), None)
            unusable = [
                f for f in ("integer", "rational", "irrational", "imaginary") if facts.get(f)
            ]
            unusable += ["nonzero"] if facts.get("zero") is False and not sign else []
            if key in variables and unusable:
                raise UnsupportedError(
                    f"The variable {symbol} is assumed {unusable[0]}, but kktlab's variables range "
                    "over the reals. Keep only real=True, or a sign such as positive=True."
                )
            if sign and key in variables | parameters:
                heading = "subject to" if key in variables else "given"
                yield f"{heading} {self.writer.name(symbol)} {'=' if facts.get('zero') else sign} 0"


def _checked_names(symbols: list[Any]) -> list[str]:
    seen: dict[str, Any] = {}
    for symbol in symbols:
        name = symbol.name.removeprefix("\\")
        if seen.setdefault(canonical(name), symbol) != symbol:
            raise ParseError(
                f"Two different symbols are both called {name}. Use one of them, or rename one."
            )
        try:
            is_readable = read_expression(name, [Symbol(name)]) == Symbol(name)
        except KKTLabError:
            is_readable = False
        if not is_readable:
            raise ParseError(
                f"{name!r} cannot be a name. Use letters, digits and _, and not a word of the "
                "problem language such as 'max' or 'in'."
            )
    return [symbol.name.removeprefix("\\") for symbol in seen.values()]

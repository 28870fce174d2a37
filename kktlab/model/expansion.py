"""From a problem of any size to one that can be solved: put in the data, then write it out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq

from kktlab.errors import DataError, ShapeError
from kktlab.model.arrays import Array, Dot, Entry, Norm, Sum
from kktlab.model.entries import Entries
from kktlab.model.expr import Expr, Number, Symbol, as_expr, is_integer
from kktlab.model.functions import domain
from kktlab.model.names import ByName, canonical
from kktlab.model.statement import Constraint, Statement, Trait
from kktlab.model.symbolic import from_sympy
from kktlab.model.values import At, Undecided, Undefined, approximate, compare, exact

_NUMBER = re.compile(r"[-+]?(\d{1,999}/\d{1,999}|(\d{1,999}\.?|\.\d)\d{0,999}([eE][-+]?\d{1,3})?)")


def has_arrays(statement: Statement) -> bool:
    """Say whether a statement has a vector, a matrix, a sum or a family in it."""
    constraints = (*statement.constraints, *statement.assumptions)
    if any(s.sizes for s in (*statement.variables, *statement.parameters)):
        return True
    return any(c.ranges for c in constraints) or any(map(holds_arrays, statement.expressions()))


def holds_arrays(expr: Expr) -> bool:
    return isinstance(expr, Array | Entry | Dot | Sum | Norm) or any(
        map(holds_arrays, expr.children)
    )


def scalar(statement: Statement) -> Statement:
    """Return the same problem in scalars: w becomes w_1, w_2, …, and so does a named multiplier."""
    if not has_arrays(statement):
        return statement
    writer = Entries()
    variables = tuple(x for array in statement.variables for x in writer.members(array))
    parameters = tuple(p for array in statement.parameters for p in writer.members(array))
    spellings = Counter(canonical(s.name) for s in (*variables, *parameters))
    if clash := next((name for name, uses in spellings.items() if uses > 1), None):
        raise ShapeError(f"{clash} is both an entry of an array and a name. Rename one of them.")
    assumptions = [row for c in statement.assumptions for row in writer.rows(c)]
    assumptions += [Constraint(r) for p in statement.parameters for r in writer.declared(p)]
    return replace(
        statement,
        objective=writer.entry(statement.objective),
        constraints=tuple(row for c in statement.constraints for row in writer.rows(c)),
        variables=variables,
        parameters=parameters,
        assumptions=tuple(assumptions),
    )


def substitute(statement: Statement, data: Mapping[Any, Any]) -> Statement:
    """Return the statement with values in place of some of its names.

    Sizes follow from the data, and whatever was declared of it is checked.

    >>> n = Symbol("n")
    >>> c, x = Symbol("c", (n,)), Symbol("x", (n,))
    >>> substitute(Statement("min", x, (), (x,), (c, n)), {"c": [1, 0.5]}).variables[0].shape
    (2,)
    """
    declared = (*statement.variables, *statement.parameters)
    sizes = {s for symbol in declared for size in symbol.shape for s in size.symbols}
    values = _read(data, ByName((s.name, s) for s in (*declared, *sizes)))
    _infer_sizes(values, sizes)
    for symbol, value in values.items():
        _check_traits(symbol, value)
    resized = {
        s: replace(s, sizes=tuple(size.replace(values) for size in s.sizes))
        for s in declared
        if s not in values
    }
    if not any(x in resized for x in statement.variables):
        raise DataError("That gives every variable a value. To check a point, use verify().")
    changed = statement.map(lambda expr: expr.replace(values | resized))
    pairs = zip(statement.assumptions, changed.assumptions, strict=True)
    return replace(
        changed,
        variables=tuple(resized[x] for x in statement.variables if x in resized),
        parameters=tuple(resized[p] for p in statement.parameters if p in resized),
        assumptions=tuple(after for before, after in pairs if not _is_met(before, after)),
    )


def _read(data: Mapping[Any, Any], symbols: ByName[Symbol]) -> dict[Symbol, Expr]:
    values: dict[Symbol, Expr] = {}
    for name, given in data.items():
        if name not in symbols:
            raise DataError(f"The problem has no '{name}'. Its names are {', '.join(symbols)}.")
        symbol = symbols[name]
        if symbol in values:
            raise DataError(f"{symbol} is given twice. Keep one of its values.")
        values[symbol] = _fitted(_value(given, symbol), symbol)
    return values


def _value(given: Any, symbol: Symbol, depth: int = 0) -> Expr:
    if isinstance(given, Expr):
        return given
    if hasattr(given, "to_numpy"):  # pandas
        given = given.to_numpy()
    elif getattr(given, "is_Matrix", False) or type(given).__name__ == "matrix":
        given = given.tolist()
    if not isinstance(given, Iterable) or isinstance(given, str) or getattr(given, "ndim", 1) == 0:
        return _number(given, symbol)
    if isinstance(given, Mapping | set | frozenset | bytes) or depth > 3:
        raise DataError(f"Give {symbol} as a number, a list of numbers or a list of rows.")
    entries = tuple(_value(item, symbol, depth + 1) for item in given)
    if not entries:
        raise DataError(f"{symbol} is empty. Give it at least one entry.")
    if any(entry.shape != entries[0].shape for entry in entries):
        raise ShapeError(f"The rows of {symbol} differ in length. Give every row the same.")
    return Array(entries)


def _number(given: Any, symbol: Symbol) -> Expr:
    if getattr(given, "is_number", False) and given.is_real:  # SymPy
        return from_sympy(given)
    text = str(given).strip().replace("−", "-")  # a float is the decimal that it prints as
    if not _NUMBER.fullmatch(text) or re.search(r"/0+$", text):
        raise DataError(
            f"{symbol} is given '{text[:40]}', which is not a finite real number. "
            "Write numbers as in 2, -0.5, 1e-3 or 1/3."
        )
    value = Fraction(text)
    is_decimal = value.denominator > 1 and "/" not in text
    return Number(fmpq(value.numerator, value.denominator), is_decimal)


def _fitted(value: Expr, symbol: Symbol) -> Expr:
    """Return the value with as many indices as the symbol has, and with its name."""
    wanted, found = len(symbol.shape), len(value.shape)
    if isinstance(value, Array):
        if (wanted, found) == (1, 2) and as_expr(1) in value.shape:  # a column or a row
            return Array(tuple(Entries().entries(value)), symbol.name, symbol.traits)
        if (wanted, found) == (2, 1) and Trait.FAMILY in symbol.traits:  # points on a line
            return Array(
                tuple(Array((entry,)) for entry in value.entries), symbol.name, symbol.traits
            )
        value = Array(value.entries, symbol.name, symbol.traits)
    if wanted != found:
        form = ("a number", "a list", "a list of rows", "nested lists")[min(wanted, 3)]
        raise ShapeError(
            f"{symbol} is {_described(symbol)}, but it is given {_described(value)}. "
            f"Give it as {form}."
        )
    return value


def _described(expr: Expr) -> str:
    kind = ("a number", "a vector", "a matrix", "an array")[min(len(expr.shape), 3)]
    return f"{kind} of size {' × '.join(map(str, expr.shape))}" if expr.shape else kind


def _infer_sizes(values: dict[Symbol, Expr], sizes: set[Symbol]) -> None:
    """Add the sizes that the arrays among `values` imply, and check that all of them agree."""
    witness: dict[Symbol, Symbol] = {}
    found = [(s, *pair) for s, v in values.items() for pair in zip(s.shape, v.shape, strict=True)]
    for symbol, size, length in sorted(found, key=lambda item: len(item[1].symbols)):
        if len(unknown := size.symbols - values.keys()) == 1:
            (n,) = unknown  # the size is taken to be linear in n, and checked below
            start, end = (size.replace({**values, n: as_expr(k)}) for k in (0, 1))
            values[n], witness[n] = (length - start) / (end - start), symbol
    for n in sizes & values.keys():
        if not is_integer(values[n]) or approximate(values[n]) < 1:
            raise ShapeError(f"The size {n} comes to {values[n]}. It must be 1, 2, 3 or the like.")
    for symbol, size, length in found:
        if (wanted := size.replace(values)) != length and not wanted.symbols:
            reasons = [
                f"{n} = {values[n]}" + (f" from {witness[n]}" if n in witness else "")
                for n in sorted(size.symbols, key=str)
            ]
            raise ShapeError(
                f"{symbol} is {_described(symbol)}{''.join(', with ' + r for r in reasons)}, "
                f"but it is given {_described(values[symbol])}. Make the sizes agree."
            )


def _check_traits(symbol: Symbol, value: Expr) -> None:
    if not symbol.traits - {Trait.FAMILY} or value.symbols:
        return
    entries = list(map(At({}), Entries().entries(value)))
    if Trait.SIGN in symbol.traits:
        for entry in entries:
            if compare(entry * entry, fmpq(1)):
                raise DataError(f"{symbol} may hold only −1 and 1, not {entry}. Recode its values.")
    if Trait.SYMMETRIC in symbol.traits:
        n = int(approximate(value.shape[-1]))
        for start in range(0, len(entries), n * n):  # each matrix of a family
            rows = [entries[start + i * n : start + (i + 1) * n] for i in range(n)]
            if fault := _failed_trait(rows, symbol.traits):
                raise DataError(
                    f"{symbol} is declared {fault}, but the matrix given is not. "
                    "Check its entries, or weaken the declaration."
                )


def _failed_trait(rows: list[list[Any]], traits: frozenset[str]) -> Trait | None:
    if any(compare(rows[i][j], rows[j][i]) for i in range(len(rows)) for j in range(i)):
        return Trait.SYMMETRIC
    if Trait.DEFINITE in traits and exact.signature(rows) != {1}:
        return Trait.DEFINITE
    if Trait.SEMIDEFINITE in traits and -1 in exact.signature(rows):
        return Trait.SEMIDEFINITE
    return None


def _is_met(before: Constraint, after: Constraint) -> bool:
    """Say whether the data settles an assumption. If it breaks the assumption, refuse it."""
    limits = {s for r in after.ranges for s in r.start.symbols | r.stop.symbols}
    unknown = (after.relation.symbols | limits) - {r.index for r in after.ranges}
    if unknown or any(size.symbols for size in after.relation.gap.shape):
        return False
    for row in Entries().rows(after):
        sides = row.relation.left, row.relation.right
        try:
            holds = all(map(At({}).holds, [*(c for s in sides for c in domain(s)), row.relation]))
        except (Undecided, Undefined):
            holds = False
        if not holds:
            raise DataError(
                f"The problem is given {before.math().text}, but this data would need "
                f"{row.math().text}. Change the data or the declaration."
            )
    return True

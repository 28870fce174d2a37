"""Users' numbers as exact rationals, and back again as SymPy's or as a book prints them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq

from kktlab import document
from kktlab.document import Block, Formula, Math, Table, say
from kktlab.errors import DataError
from kktlab.model.arrays import Array
from kktlab.model.entries import Entries
from kktlab.model.expansion import substitute
from kktlab.model.expr import HALF, Expr, Number, Symbol, as_expr
from kktlab.model.statement import Statement, Trait
from kktlab.model.values import At, Value
from kktlab.solve.phrases import EQUALS, in_full, joined, rounded, shown

if TYPE_CHECKING:
    import sympy

_LONGEST_LINE = 67

Vector: TypeAlias = list[fmpq]
Matrix: TypeAlias = list[Vector]


def rationals(given: Any, name: str, depth: int) -> Any:
    """Read a number (depth 0), a list (1) or rows (2), just as `Problem.subs` does.

    >>> rationals([0.1, "1/3"], "x", 2)
    [[1/10], [1/3]]
    """
    sizes = (Symbol("m"), Symbol("n"))[:depth]
    symbol = Symbol(name, sizes, frozenset([Trait.FAMILY]))
    holder = Statement("min", symbol, (), (Symbol("unknown"),), (symbol, *sizes))

    def unpacked(expr: Expr) -> Any:
        if isinstance(expr, Array):
            return list(map(unpacked, expr.entries))
        if not isinstance(expr, Number):
            raise DataError(f"{name} holds {expr}, which is not rational. Round it to a decimal.")
        return expr.value

    return unpacked(substitute(holder, {name: given}).objective)


def positive(given: Any, name: str) -> fmpq:
    number: fmpq = rationals(given, name, 0)
    if number <= 0:
        raise DataError(f"{name} is {given}. Give a positive number.")
    return number


def square_root(square: fmpq) -> Value:
    return At({})(as_expr(square) ** HALF)


def packed(numbers: Any) -> Expr:
    """Return a number, or nested lists of them, as an expression."""
    return Array(tuple(map(packed, numbers))) if isinstance(numbers, list) else as_expr(numbers)


def evaluate(expr: Expr, values: Mapping[Any, Any]) -> Value:
    """Return the exact value of a scalar formula, given numbers or lists for its parts."""
    written = expr.replace({part: packed(value) for part, value in values.items()})
    return At({})(Entries().entry(written))


def in_sympy(numbers: Any, is_exact: bool = True) -> "sympy.Expr":
    """Return a SymPy number, or for a list a tuple of them. Only what is exact looks exact."""
    import sympy

    from kktlab.model.symbolic import to_sympy

    if isinstance(numbers, list | tuple):
        return tuple(in_sympy(number, is_exact) for number in numbers)
    number = to_sympy(as_expr(numbers))
    return number if is_exact else sympy.N(number)


def in_detail(name: Formula, value: Value) -> Math:
    """Return "R = 2", "R = √2 ≈ 1.414214" or "R ≈ 3.869896"."""
    text = in_full(value)
    return joined(name.math(), *[EQUALS] * (text.text[0] != "≈"), text)


def matrix_block(rows: Sequence[Sequence[Value]], name: Math, digits: int = 0) -> Block:
    """Return a matrix beside its name, exactly or to so many digits."""
    cells = tuple(tuple(rounded(a, digits) if digits else shown(a) for a in row) for row in rows)
    line = joined(name, document.Matrix(cells).math())
    if len(line.text) > _LONGEST_LINE:  # a terminal can then show it only as a table
        return Table(tuple(("" if k else name, *row) for k, row in enumerate(cells)))
    return say("{}", line)

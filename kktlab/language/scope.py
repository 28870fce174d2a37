"""What each name stands for while a text is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count, takewhile

from kktlab.errors import LimitError, ShapeError
from kktlab.language import limits
from kktlab.language.spellings import INFINITIES, REFUSALS
from kktlab.language.syntax import Fault, Node
from kktlab.model.arrays import Array, Entry, Range, Sum
from kktlab.model.expr import INFINITY, ONE, PI, E, Expr, Symbol, as_expr, split_coefficient
from kktlab.model.names import canonical

_CONSTANTS = {"pi": PI, "Pi": PI, "e": E} | dict.fromkeys(INFINITIES, INFINITY)


@dataclass
class Scope:
    """Every table is keyed by canonical names."""

    symbols: dict[str, Symbol] = field(default_factory=dict)
    undeclared: dict[str, Node] = field(default_factory=dict)  # where each was first met
    values: dict[str, Expr] = field(default_factory=dict)  # names that stand for an expression
    functions: dict[str, tuple[list[Symbol], Expr]] = field(default_factory=dict)
    indices: list[str] = field(default_factory=list)  # those of the sums around this place
    ranges: dict[str, Range] = field(default_factory=dict)  # the first range given to an index
    free: set[str] = field(default_factory=set)  # names that are an index somewhere
    standing_alone: set[str] = field(default_factory=set)  # names met other than before "("
    unsized: set[str] = field(default_factory=set)  # declared, but not with "in"
    listed: set[str] = field(default_factory=set)  # sized only as the x of "x, y in R^n"
    has_sums: bool = False
    has_numbered_vector: bool = False  # x is no more than a name for (x1, x2, …)
    copied: int = 0  # how many parts have come from definitions

    @classmethod
    def of(cls, symbols: Iterable[Symbol]) -> "Scope":
        known = {canonical(symbol.name): symbol for symbol in symbols}
        return cls(known, standing_alone=set(known))

    def lookup(self, name: str, node: Node) -> Expr:
        """Return what a name stands for. One that is new becomes a scalar."""
        key = canonical(name)
        if key in self.indices:
            return Symbol(name)
        if key in self.values:
            return self.copy(self.values[key], node)
        if (known := self.symbols.get(key) or _CONSTANTS.get(key)) is not None:
            return known
        if not name[0].isalpha():
            raise Fault(node, "This sign cannot stand alone. Check what comes before it.")
        if key in self.free:
            return Symbol(name)
        self.undeclared[key] = node
        self.symbols[key] = symbol = Symbol(name)
        return symbol

    def array(self, name: str) -> Expr | None:
        key = canonical(name)
        known = self.values.get(key) or self.symbols.get(key)
        return known if known is not None and known.shape and key not in self.indices else None

    def copy(self, expr: Expr, node: Node) -> Expr:
        """Return what a definition stands for, unless definitions have grown past the limit."""
        self.copied += limits.size(expr)
        if self.copied > limits.COPIES:
            message = f"The definitions come to over {limits.COPIES:,} parts. Use fewer."
            raise Fault(node, message, LimitError)
        return expr

    def refuse_if_unsized(self, expr: Expr, node: Node) -> None:
        """Refuse to take for a number an undeclared name that meets a vector, as in Ax = b."""
        symbol = split_coefficient(expr)[1]
        if (
            isinstance(symbol, Symbol)
            and not symbol.sizes
            and canonical(symbol.name) in self.undeclared
        ):
            if symbol.name == "I":
                raise Fault(node, REFUSALS["identity"], ShapeError)
            raise Fault(
                node,
                f"{symbol} may be a number, a vector or a matrix. Declare it, as in "
                f"'given {symbol}', 'given {symbol} in R^m' or 'given {symbol} in R^(m x n)'.",
                ShapeError,
            )

    def gather(self, stem: str, size: Expr) -> None:
        """Let x stand for the vector of the declared names x1, x2, …"""
        keys = (f"{stem}_{k}" for k in count(1))
        entries = [self.symbols[key] for key in takewhile(self.symbols.__contains__, keys)]
        if as_expr(len(entries)) == size:
            self.values[stem] = Array(tuple(entries))

    def range_of(self, index: Symbol, node: Node, *within: Expr) -> Range:
        """Return the range of an index: the size of what it subscripts."""
        sizes = {size: e for expr in within for e, size in _subscripted(expr, index)}
        if len(sizes) == 1:
            return Range(index, ONE, *sizes)
        if sizes:
            clash = " and ".join(f"to {size} in {e}" for size, e in sizes.items())
            raise Fault(node, f"{index} runs {clash}. Check the declared sizes.", ShapeError)
        if (known := self.ranges.get(canonical(index.name))) is not None:
            return known
        raise Fault(
            node,
            f"The range of {index} is not known. Give it, as in sum_{{{index}=1}}^n or "
            f"'for {index} = 1..n', or declare a size, as in 'over x in R^n'.",
        )


def _subscripted(expr: Expr, index: Symbol) -> Iterable[tuple[Expr, Expr]]:
    if isinstance(expr, Entry):
        sizes = zip(expr.indices, expr.base.shape, strict=False)
        yield from ((expr, size) for i, size in sizes if i == index)
    if not (isinstance(expr, Sum) and expr.over.index == index):
        for child in expr.children:
            yield from _subscripted(child, index)

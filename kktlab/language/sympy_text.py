"""SymPy objects as text of the problem language, whose entries are numbered from 1."""

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from kktlab.errors import ParseError, UnsupportedError
from kktlab.model.symbolic import from_sympy

_ARRAYS = (sp.Indexed, sp.IndexedBase, sp.Idx, sp.Sum, sp.MatrixExpr)


class Writer:
    def __init__(self, items: list[Any]) -> None:
        whole = sp.Tuple(*items)
        limits = {limit[0]: limit for total in whole.atoms(sp.Sum) for limit in total.limits}
        starts = {i: i.lower for i in whole.atoms(sp.Idx) if i.lower is not None}
        starts |= {index: limit[1] for index, limit in limits.items()}
        entries = whole.atoms(sp.Indexed)
        self.indices = (
            set(limits)
            | {
                s
                for e in entries
                for i in e.indices
                for s in i.free_symbols
                if isinstance(i, sp.Symbol | sp.Idx) and s.name in "ijk"
            }
            | whole.atoms(sp.Idx)
        )
        # x[0] + x[1] needs no array. Where x[i] runs from 0, every entry of x moves up by one.
        self.arrays = {e.base for e in entries if not all(i.is_Integer for i in e.indices)}
        self.from_zero = {
            e.base
            for e in entries
            if e.base in self.arrays and any(i.xreplace(starts) == 0 for i in e.indices)
        }
        bases = whole.atoms(sp.IndexedBase, sp.MatrixSymbol)
        self.arrays |= {b for b in bases if b.shape and not any(e.base == b for e in entries)}
        taken = {symbol.name for symbol in (*bases, *self.indices)}
        scalars = {s for s in whole.atoms(sp.Symbol) if s.name not in taken}
        self.entries = {e for e in entries if e.base not in self.arrays}
        self.symbols = sorted(scalars | self.arrays, key=str) + [
            sp.Symbol(self.text(e), **e.base.assumptions0) for e in sorted(self.entries, key=str)
        ]
        if whole.has(sp.pi) and any(s.name == "pi" for s in scalars):
            raise ParseError("A symbol is called pi beside the constant. Rename the symbol.")

    def name(self, symbol: Any) -> str:
        return str(symbol.name).removeprefix("\\")

    def shapes(self) -> list[str]:
        """Return the declaration of each array whose shape SymPy knows."""
        found = []
        for array in sorted(self.arrays, key=str):
            if array.shape:
                sizes = " × ".join(f"({self.text(size)})" for size in array.shape)
                found.append(f"{self.name(array)} in R^({sizes})")
        return found

    def relations(self, item: Any) -> list[str]:
        if item is sp.true:  # SymPy worked it out from assumptions, which are kept
            return []
        if item is sp.false:
            raise ParseError(
                "SymPy turned a constraint into False, because no numbers satisfy it or it "
                "contradicts a symbol's assumptions. Correct it, or give it as a string."
            )
        if isinstance(item, sp.And):
            return [text for part in item.args for text in self.relations(part)]
        if isinstance(item, sp.Contains):
            return self.relations(item.args[1].as_relational(item.args[0]))
        if not isinstance(item, sp.Rel):
            return [self.text(item)]
        bounded = [i for i in item.free_symbols if isinstance(i, sp.Idx) and i.upper is not None]
        ranges = [self.limits(i, i.lower, i.upper) for i in sorted(bounded, key=str)]
        moved = {i: i - 1 for i in bounded if i.lower == 0}
        left, right = (self.text(side.xreplace(moved)) for side in item.args)
        spans = "".join(f" for {i} = {start}..{stop}" for i, start, stop in ranges)
        return [f"{left} {item.rel_op} {right}{spans}"]

    def limits(self, index: Any, start: Any, stop: Any) -> tuple[str, str, str]:
        shift = int(start == 0)
        return index.name, self.text(start + shift), self.text(stop + shift)

    def text(self, item: Any) -> str:
        if isinstance(item, sp.Symbol | sp.Idx | sp.IndexedBase | sp.MatrixSymbol):
            return self.name(item)
        if item is sp.E:
            return "exp(1)"
        if isinstance(item, sp.MatrixBase):
            rows = [f"({', '.join(map(self.text, row))})" for row in item.tolist()]
            column = f"({', '.join(rows)})"
            return f"{rows[0]}^T" if item.rows == 1 < item.cols else column
        if isinstance(item, sp.Indexed):
            if item.base not in self.arrays:
                return "_".join([self.name(item.base), *map(str, item.indices)])
            return self.entry(
                item.base, [i + int(item.base in self.from_zero) for i in item.indices]
            )
        if isinstance(item, MatrixElement):
            shape = item.parent.shape
            at = [i + 1 for i, size in zip(item.args[1:], shape, strict=True) if size != 1]
            return self.entry(item.parent.T if shape[0] == 1 != shape[1] else item.parent, at)
        if isinstance(item, sp.Sum):
            body, heads = item.function, ""
            for index, start, stop in item.limits:
                body = body.xreplace({index: index - 1}) if start == 0 else body
                heads = "sum_{{{}={}}}^{{{}}} ".format(*self.limits(index, start, stop)) + heads
            return f"{heads}({self.text(body)})"
        if isinstance(item, sp.ZeroMatrix):
            return "0"
        return self.operation(item)

    def entry(self, array: Any, at: list[Any]) -> str:
        base = self.text(array) if hasattr(array, "name") else f"({self.text(array)})"
        return f"{base}_{{{', '.join(map(self.text, at))}}}" if at else base

    def operation(self, item: Any) -> str:
        if not isinstance(item, sp.Expr):
            raise UnsupportedError(
                f"kktlab cannot work with {item}. Give expressions, and relations joined by And."
            )
        if not item.has(*_ARRAYS, sp.E):
            return str(from_sympy(item)).replace("\\", "")
        arguments = item.as_ordered_terms() if type(item) is sp.Add else item.args
        parts = [
            self.text(a) if a.is_Atom and not a.is_Number else f"({self.text(a)})"
            for a in arguments
        ]
        if isinstance(item, sp.Transpose):
            return f"{parts[0]}^T"
        if isinstance(item, sp.Pow | sp.MatPow):
            return "^".join(parts)
        for kind, sign in ((sp.Add, " + "), (sp.Mul, "*"), (sp.HadamardProduct, " .* ")):
            if isinstance(item, kind):
                return sign.join(parts)
        # Let the scalar bridge say whether it knows the function.
        stand_ins = sp.symbols(f"u:{len(parts)}")
        if not isinstance(item, sp.Function | sp.Max | sp.Min) or isinstance(item, sp.Piecewise):
            raise UnsupportedError(f"kktlab cannot work with {item}. Write it with sums.")
        name = str(from_sympy(item.func(*stand_ins))).partition("(")[0]
        return f"{name}({', '.join(parts)})"

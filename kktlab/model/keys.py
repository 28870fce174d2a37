"""Telling when two expressions are written alike, apart from order and the names of indices."""

from collections.abc import Mapping

from kktlab.model.arrays import Array, Dot, Entry, Sum
from kktlab.model.expr import Add, Call, Expr, Mul, Number, Symbol
from kktlab.model.statement import Trait
from kktlab.model.traits import has_trait


def key(expr: Expr, names: Mapping[Symbol, str] | None = None) -> str:
    """Return text that like expressions share. `names` renames some free indices first."""
    names = names or {}
    match expr:
        case Symbol(name):
            return names.get(expr, name)
        case Sum(body, over):
            limits = f"{key(over.start, names)}:{key(over.stop, names)}"
            depth = sum(isinstance(node, Sum) for node in expr.walk())
            return f"Sum({limits},{key(body, {**names, over.index: f'%{depth}'})})"
        case Array(_, name) if name:
            return name
        case _ if not expr.children:
            return repr(expr.value) if isinstance(expr, Number) else f"{expr}~{hash(expr)}"
    parts = [key(child, names) for child in expr.children]
    if isinstance(expr, Add | Mul | Dot):
        parts.sort()
    elif isinstance(expr, Entry) and not expr.shape and has_trait(expr, Trait.SYMMETRIC):
        parts[-2:] = sorted(parts[-2:])
    return f"{expr.name if isinstance(expr, Call) else type(expr).__name__}({','.join(parts)})"

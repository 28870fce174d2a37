"""Questions for Z3, with each power that it cannot take replaced by a symbol and a few facts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from kktlab.deadline import Deadline
from kktlab.model.expr import ONE, Call, Expr, Number, Pow, Symbol
from kktlab.model.statement import Relation
from kktlab.solve.decide import Clause, impossible

_HIGHEST_ROOT = 4


def contradictory(clauses: Sequence[Clause], deadline: Deadline) -> bool:
    """Say whether the clauses are proved never to hold together."""
    names: dict[Expr, Symbol] = {}
    calls: dict[Call, None] = {}

    def relaxed(expr: Expr) -> Expr:
        expr = expr.map(relaxed)
        if isinstance(expr, Call) and expr.name in ("log", "exp"):
            calls[expr] = None
        if isinstance(expr, Pow) and not (
            isinstance(expr.exponent, Number) and expr.exponent.value.q <= _HIGHEST_ROOT
        ):
            return names.setdefault(expr, Symbol(f" power{len(names)}"))
        return expr

    found: list[Clause] = [
        tuple(r.map(relaxed) for r in c) if isinstance(c, tuple) else c.map(relaxed)
        for c in clauses
    ]
    for node, name in names.items():
        found += _facts_of_power(name, *node.children)
    return impossible([*found, *_monotonicity(list(calls))], deadline)


def linked(given: Sequence[Relation], clauses: Sequence[Clause]) -> list[Relation]:
    """Return the relations that are linked to the clauses by shared symbols."""
    symbols = {s for c in clauses for r in (c if isinstance(c, tuple) else (c,)) for s in r.symbols}
    while True:
        found = [r for r in given if not symbols.isdisjoint(r.symbols)]
        if symbols >= (reached := {s for r in found for s in r.symbols}):
            return found
        symbols |= reached


def _facts_of_power(value: Expr, base: Expr, n: Expr) -> Iterator[Clause]:
    yield Relation(base, ">=")
    yield Relation(base, "="), Relation(value, ">")
    yield Relation(base, ">"), Relation(value, "="), Relation(n, "=")
    yield Relation(base, ">"), Relation(n, ">=")
    yield Relation(base, "!=", ONE), Relation(value, "=", ONE)
    yield Relation(n, "!="), Relation(value, "=", ONE)
    for u, v in ((base - 1, n), (1 - base, -n)):
        yield Relation(u, "<="), Relation(v, "<="), Relation(value, ">", ONE)
        yield Relation(u, "<="), Relation(v, ">="), Relation(value, "<", ONE)


def _monotonicity(calls: Sequence[Call]) -> Iterator[Clause]:
    for a, b in combinations(calls, 2):
        if a.name == b.name and (a.symbols or b.symbols):
            u, v = a.operands[0], b.operands[0]
            yield Relation(u, "<=", v), Relation(a, ">", b)
            yield Relation(u, ">=", v), Relation(a, "<", b)
            yield Relation(u, "!=", v), Relation(a, "=", b)

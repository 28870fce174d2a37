"""Exact answers to "can these relations all hold?". Each function may run out of time."""

from collections.abc import Iterator, Sequence
from math import factorial, isfinite
from typing import TypeAlias

from flint import fmpq

from kktlab.algebra.conditions import Either, Formula
from kktlab.algebra.decision import is_satisfiable, satisfiable_however_small, satisfy
from kktlab.deadline import Deadline
from kktlab.model.expr import ONE, Call, Expr, Number, Symbol, add, call
from kktlab.model.functions import domain
from kktlab.model.intervals import enclose
from kktlab.model.lifting import Lifting, is_transcendental
from kktlab.model.statement import Relation
from kktlab.model.values import At

Clause: TypeAlias = Relation | tuple[Relation, ...]  # of a tuple, at least one must hold

EPSILON = Symbol(" epsilon")  # no typed name has a space in it


def witness(
    clauses: Sequence[Clause], variables: Sequence[Symbol], deadline: Deadline
) -> At | None:
    """Return a point that satisfies algebraic clauses, or None if there is none."""
    lifting, formulas = _lifted(clauses, variables)
    found = satisfy(formulas, deadline)
    if found is None:
        return None
    return At({x: found.get(lifting.meanings.index(x), fmpq(0)) for x in variables})


def impossible(clauses: Sequence[Clause], deadline: Deadline) -> bool:
    """Say whether the clauses are proved to contradict each other.

    Each transcendental part counts as a new unknown of which only a few facts are known.

    >>> x = Symbol("x")
    >>> impossible([Relation(call("exp", x), "<", x)], Deadline.after(5))
    True
    """
    opaque = _opaque(clauses)
    for order in (
        (1, 5) if any(isinstance(n, Call) and n.name in ("exp", "log") for n in opaque) else (1,)
    ):
        known = [*clauses, *(fact for node in opaque for fact in _facts(node, order))]
        if not is_satisfiable(_lifted(known, _opaque(known))[1], deadline):
            return True
    return False


def however_small(clauses: Sequence[Clause], deadline: Deadline) -> bool:
    """Say whether algebraic clauses can be satisfied for every positive EPSILON."""
    lifting, formulas = _lifted(clauses, [EPSILON])
    return satisfiable_however_small(formulas, lifting.meanings.index(EPSILON), deadline)


def rational(x: float) -> Number:
    return Number(fmpq(*x.as_integer_ratio()))


def _opaque(clauses: Sequence[Clause]) -> list[Expr]:
    return list(
        dict.fromkeys(n for side in _sides(clauses) for n in side.walk() if is_transcendental(n))
    )


def _facts(node: Expr, order: int) -> Iterator[Relation]:
    low, high = enclose(node, {})
    if isfinite(low):
        yield Relation(node, ">=", rational(low))
    if isfinite(high):
        yield Relation(node, "<=", rational(high))
    match node:
        case Call((u,), "exp" | "log" as name):
            power, exponent = (node, u) if name == "exp" else (u, node)
            yield Relation(power, ">")
            for k in sorted({1, order}):  # exp lies above its Taylor polynomials of odd order
                yield Relation(power, ">=", _taylor(exponent, k))
                yield Relation(power * _taylor(-exponent, k), "<=", ONE)
        case Call((u,), "sin" | "cos"):
            yield Relation(call("sin", u) ** 2 + call("cos", u) ** 2 - 1, "=")
            yield Relation(call("sin", u) ** 2, "<=", u**2)


def _taylor(u: Expr, order: int) -> Expr:
    return add(*(u**k / factorial(k) for k in range(1, order + 1)), 1)


def _sides(clauses: Sequence[Clause]) -> list[Expr]:
    relations = [r for c in clauses for r in (c if isinstance(c, tuple) else (c,))]
    return [side for r in relations for side in (r.left, r.right)]


def _lifted(clauses: Sequence[Clause], unknowns: Sequence[Expr]) -> tuple[Lifting, list[Formula]]:
    clauses = list(
        dict.fromkeys([*clauses, *(c for side in _sides(clauses) for c in domain(side))])
    )
    sides = _sides(clauses)
    symbols = sorted({s for side in sides for s in side.symbols}, key=str)
    lifting = Lifting(list(dict.fromkeys([*unknowns, *symbols])), sides)
    formulas: list[Formula] = [
        Either(tuple(map(lifting.condition, c))) if isinstance(c, tuple) else lifting.condition(c)
        for c in clauses
    ]
    return lifting, [*lifting.definitions, *formulas]

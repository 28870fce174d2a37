"""Counterexamples: a small instance of the problem, and numbers at which two things differ."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice, starmap
from random import Random

from kktlab.deadline import Deadline
from kktlab.document import Inline, listing, say
from kktlab.errors import KKTLabError
from kktlab.model.arrays import Array
from kktlab.model.calculus import derivative
from kktlab.model.expansion import scalar, substitute
from kktlab.model.expr import ZERO, Expr, Symbol, as_expr
from kktlab.model.functions import domain
from kktlab.model.lifting import degree
from kktlab.model.statement import Constraint, Relation, Statement, Trait
from kktlab.model.values import UNSURE, At, Value, approximate, compare, exact
from kktlab.solve.decide import Clause, witness
from kktlab.solve.parametric.region import opposite
from kktlab.solve.phrases import equation
from kktlab.verify.numbers import simple_number

_TRIES = 60
_INSTANCES = 3


@dataclass(frozen=True)
class Instance:
    """Values for the parameters that meet the assumptions. `statement` holds every unknown."""

    statement: Statement
    data: dict[Symbol, Expr]
    random: Random

    def rows(self, constraints: Sequence[Constraint]) -> list[Relation]:
        """Return relations with the data put in, written out in scalars."""
        holder = replace(self.statement, objective=ZERO, constraints=tuple(constraints))
        return [c.relation for c in scalar(substitute(holder, self.data)).constraints]

    def formula(self, expr: Expr) -> Expr:
        holder = replace(self.statement, objective=expr, constraints=())
        return scalar(substitute(holder, self.data)).objective

    def points(self, symbols: Sequence[Symbol]) -> Iterator[dict[Symbol, Value]]:
        """Yield simple values for some symbols; small whole numbers first."""
        for k in range(_TRIES):
            yield {s: simple_number(self.random, k // 4) for s in symbols}

    def described(self, values: Mapping[Symbol, Value]) -> Inline:
        data = [say("{} = {}", Symbol(p.name), value) for p, value in self.data.items()]
        return listing([*data, *starmap(equation, values.items())])


def symbols_in(clauses: Sequence[Clause]) -> list[Symbol]:
    relations = (r for c in clauses for r in (c if isinstance(c, tuple) else (c,)))
    return sorted({s for r in relations for s in r.symbols}, key=str)


def instances(statement: Statement, multipliers: Sequence[Symbol]) -> Iterator[Instance]:
    """Yield a few small instances; always the same ones."""
    unknowns = tuple(dict.fromkeys([*statement.variables, *multipliers]))
    holder = replace(statement, variables=unknowns, objective=ZERO, constraints=())
    wanted = _INSTANCES if statement.parameters else 1
    return islice(_instances(holder, statement), wanted)


def _instances(holder: Statement, statement: Statement) -> Iterator[Instance]:
    random = Random(0)
    arrays = (*statement.variables, *statement.parameters)
    limits = [r.stop for c in statement.constraints for r in c.ranges]
    sizes = {
        n for size in (*(size for s in arrays for size in s.shape), *limits) for n in size.symbols
    }
    for k in range(_TRIES):
        lengths = zip(
            sorted(sizes, key=str), cycle([2, 2] if k == 0 else [3, 2] if k % 2 else [2, 3])
        )
        data: dict[Symbol, Expr] = {n: as_expr(length) for n, length in lengths}
        for p in (p for p in statement.parameters if p not in sizes):
            shape = [round(approximate(size.replace(data))) for size in p.shape]
            data[p] = _array(p, shape, random, 1 + k // 2)
        with suppress(KKTLabError):
            substitute(holder, data)
            yield Instance(holder, data, random)


def _array(symbol: Symbol, shape: list[int], random: Random, boldness: int) -> Expr:
    if not shape:
        return as_expr(
            random.choice([-1, 1])
            if Trait.SIGN in symbol.traits
            else simple_number(random, boldness)
        )
    if len(shape) == 2 and Trait.SYMMETRIC in symbol.traits:
        n = shape[0]  # a diagonal this heavy makes the matrix positive definite
        rows = [[n + i if i == j else 1 for j in range(n)] for i in range(n)]
        return Array(tuple(Array(tuple(map(as_expr, row))) for row in rows))
    return Array(tuple(_array(symbol, shape[1:], random, boldness) for _ in range(shape[0])))


def differing(instance: Instance, theirs: Expr, ours: Expr) -> tuple[Inline, Value, Value] | None:
    """Return a point at which two formulas are proved to differ, and their values there."""
    pair = instance.formula(theirs), instance.formula(ours)
    symbols = sorted(pair[0].symbols | pair[1].symbols, key=str)
    for values in instance.points(symbols):
        with suppress(*UNSURE):
            a, b = map(At(values), pair)
            if compare(a, b):
                return instance.described(values), a, b
    return None


def counterexample(
    statement: Statement,
    multipliers: Sequence[Symbol],
    system: Sequence[Constraint],
    other: Constraint,
    defined: Sequence[Expr],
    deadline: Deadline,
    chief: Constraint | None = None,
) -> Inline | None:
    """Return numbers at which the system holds, some formulas are `defined`, and `other` fails.

    If the whole system is beyond Z3, it is enough that its `chief` relation holds.
    """
    for instance in instances(statement, multipliers):
        holding, failing = instance.rows(system), instance.rows([other])
        inside = [c for formula in defined for c in domain(instance.formula(formula))]
        clauses: list[Clause] = [*inside, *holding, tuple(map(opposite, failing))]
        try:
            at = witness(clauses, symbols_in(clauses), deadline.share(0.2))
        except UNSURE:
            holding = instance.rows([chief]) if chief else holding
            at = _by_trial(instance, [*inside, *holding], failing)
        if at is not None:
            return instance.described({s: at(s) for s in symbols_in([*holding, *failing])})
    return None


def _by_trial(instance: Instance, holding: list[Relation], failing: list[Relation]) -> At | None:
    """Try simple numbers, solving the equations for unknowns in which they are all linear."""
    symbols = symbols_in([*holding, *failing])
    equations = [r.gap for r in holding if r.op == "="]
    linear: list[Symbol] = []
    for s in symbols:
        if all(degree(g, frozenset([*linear, s])) <= 1 for g in equations):
            linear.append(s)
    for values in instance.points(symbols):
        with suppress(*UNSURE):
            at = At(values)
            columns = [[at(derivative(g, s)) for g in equations] for s in linear]
            step = exact.combination(columns, [-at(g) for g in equations])
            if step is not None:
                at = At(values | {s: values[s] + d for s, d in zip(linear, step, strict=True)})
                inequalities = (r for r in holding if r.op != "=")
                if all(map(at.holds, inequalities)) and not all(map(at.holds, failing)):
                    return at
    return None

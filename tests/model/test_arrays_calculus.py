"""The calculus at any size agrees with writing the arrays out and working in scalars."""

import random

import pytest

from kktlab.model.arrays import Inverse, Norm, Range, Sum, dot, entry, times, transpose
from kktlab.model.calculus import derivative
from kktlab.model.entries import Entries
from kktlab.model.expansion import substitute
from kktlab.model.expr import INFINITY, ONE, Symbol, as_expr, call
from kktlab.model.floats import numeric
from kktlab.model.gradients import axes, gradient_by_parts
from kktlab.model.normal import normal
from kktlab.model.notation import Notation
from kktlab.model.statement import Constraint, Relation, Statement, Trait

n, m, t = Symbol("n"), Symbol("m"), Symbol("t")
x, c, y = Symbol("x", (n,)), Symbol("c", (n,)), Symbol("y", (m,))
A, Q = Symbol("A", (m, n)), Symbol("Q", (n, n), frozenset({Trait.SYMMETRIC}))
P = Symbol("P", (n, n))


def vector(rng, size, depth):
    if not depth:
        return rng.choice([x, c]) if size == n else y
    inner = depth - 1
    i = Symbol(rng.choice("ij"))
    return rng.choice(
        [
            lambda: vector(rng, size, inner) - scalar(rng, inner) * vector(rng, size, inner),
            lambda: vector(rng, size, inner) * vector(rng, size, inner) + 1,
            lambda: times(rng.choice([P, Q]) if size == n else A, vector(rng, n, inner)),
            lambda: times(transpose(A), vector(rng, m, inner)) if size == n else y,
            lambda: times(Inverse(Q + t * P), x) if size == n else y,
            lambda: Sum(entry(y, i) * entry(A, i), Range(i, ONE, m)) if size == n else y,
            lambda: call("sin", vector(rng, size, inner)),
        ]
    )()


def scalar(rng, depth):
    if not depth:
        return rng.choice([t, entry(x, ONE), entry(y, m), dot(x, c)])
    inner, size, i, j = depth - 1, rng.choice([m, n]), Symbol("i"), Symbol("j")
    order = rng.choice([ONE, as_expr(2), as_expr(3), INFINITY])
    return rng.choice(
        [
            lambda: dot(vector(rng, size, inner), vector(rng, size, inner)),
            lambda: Norm(vector(rng, size, inner), order) ** rng.choice([1, 2, 3]),
            lambda: Sum(
                entry(vector(rng, size, inner), i) * scalar(rng, inner), Range(i, ONE, size)
            ),
            lambda: Sum((entry(x, i + 1) - entry(x, i)) ** 2 * entry(c, i), Range(i, ONE, n - 1)),
            lambda: Sum(Sum(entry(P, i, j) * entry(x, j) ** 2, Range(j, ONE, n)), Range(i, ONE, n)),
            lambda: Sum(entry(Q, i, i) * scalar(rng, inner), Range(i, ONE, n)),
            lambda: call("log", 1 + scalar(rng, inner) ** 2),
            lambda: scalar(rng, inner) * scalar(rng, inner) - 2 * scalar(rng, inner),
        ]
    )()


def at_small_size(exprs):
    """Return the expressions, and the symbols, with n = 4 and m = 2."""
    carrier = tuple(Constraint(Relation(e, "=")) for e in exprs)
    sized = substitute(Statement("min", t, carrier, (t, x, c, y, A, Q, P), (n, m)), {n: 4, m: 2})
    return [constraint.relation.left for constraint in sized.constraints], sized.variables


def values(exprs, symbols, seed):
    scalars = [member for symbol in symbols for member in Entries().members(symbol)]
    rng = random.Random(seed)
    return numeric(exprs, scalars)([rng.uniform(0.3, 1.3) for _ in scalars])


def notation_of(expr):
    return Notation.of(Statement("min", expr, (), (t, x, y), (c, A, Q, P, n, m)))


@pytest.mark.parametrize("seed", range(40))
def test_the_normal_form_and_the_way_back_keep_the_value(seed):
    expr = scalar(random.Random(seed), 2)
    form = normal(expr)
    ways = [expr, form.expr, notation_of(expr).scalar(form.expanded())]
    sized, symbols = at_small_size(ways)
    first, *others = values(list(map(Entries().entry, sized)), symbols, seed)
    assert others == pytest.approx([first] * 2)


@pytest.mark.parametrize("seed", range(80))
def test_differentiation_commutes_with_expansion(seed):
    rng = random.Random(seed)
    expr = scalar(rng, 2 + seed % 2)
    variable = rng.choice(sorted(expr.symbols & {t, x, y, A, P}, key=str) or [x])
    at = axes(variable)
    member = normal(entry(variable, *(r.index for r in at)))
    rows = []
    for over, slope in gradient_by_parts(normal(expr), variable, at):
        rows.append(notation_of(expr).constraint(member, "=", slope, over))
    problem = Statement("min", expr, tuple(rows), (t, x, c, y, A, Q, P), (n, m))
    sized, writer = substitute(problem, {n: 4, m: 2}), Entries()
    found = [row.relation for constraint in sized.constraints for row in writer.rows(constraint)]
    whole = writer.entry(sized.objective)
    (declared,) = (s for s in sized.variables if s == variable)
    assert sorted(str(r.left) for r in found) == sorted(map(str, writer.members(declared)))
    expected = values([derivative(whole, r.left) for r in found], sized.variables, seed)
    assert values([r.right for r in found], sized.variables, seed) == pytest.approx(expected)


def test_spellings_of_one_product_have_one_form():
    i = Symbol("i")
    summed = Sum(entry(y, i) * dot(entry(A, i), x), Range(i, ONE, m))
    assert not normal(summed - dot(x, times(transpose(A), y)))
    assert not normal(dot(x, times(Q, c)) - dot(c, times(Q, x)))
    assert normal(dot(x, times(P, c)) - dot(c, times(P, x)))

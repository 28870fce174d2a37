"""Putting values into the general answer equals solving with those values."""

import random

import pytest
from flint import fmpq
from parametric.oracle import boundary_values, check, random_values

import kktlab as kl
from kktlab.deadline import Deadline
from kktlab.model.expr import Symbol, as_expr, call
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undefined, approximate
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.region import Region

PROBLEMS = [
    "given p > 0, m > 0; max log(x) + y s.t. p x + y <= m, y >= 0",
    "given p > 0, q > 0, m >= 0; max x + 2y s.t. p x + q y <= m, x, y >= 0",
    "given p, q, m; max x y s.t. p x + q y = m",
    "given k >= 0, a; min (x - a)^2/2 + k |x|",
    "given a; min |x| + (x - a)^2 s.t. x = a",  # |a| is written one way on each side
    "given a; min x^2 + a x y + y^2",
    "given b; min x^2 + (y - b)^2 s.t. y = x^2",
    "given c; max c x + y s.t. x + y <= 4, x + 3y <= 6, x <= 3, x, y >= 0",
    "given a > 0, b > 0; min 1/x^2 + a x^2 s.t. x <= b",  # convex on each side of a pole
    "given a; min x s.t. a x > 1",
    "given 0 <= a <= 1; min x^a + x s.t. x >= 0",  # 0⁰ = 1
    "given a; min x^2/a s.t. x >= sqrt(a)",
    "given C > 0; over w, b, u, v, z; min w^2/2 + C (u + v + z) "
    "s.t. -b >= 1 - u, w + b >= 1 - v, 3w + b >= 1 - z, u, v, z >= 0",
]


def agrees_with_the_solver(text, seed, draws):
    problem, draw = kl.parse(text), random.Random(seed)
    solution = problem.solve(time_limit=120)
    chosen = list(boundary_values(problem, solution))
    chosen += [random_values(problem, draw) for _ in range(draws)]
    return sum(check(problem, solution, values) for values in chosen), len(chosen)


@pytest.mark.parametrize("text", PROBLEMS)
def test_values_in_the_general_answer(text):
    compared, tried = agrees_with_the_solver(text, 0, 5)
    assert compared == tried


def random_problem(draw):
    def coefficient():
        return draw.choice(["a", "b", "(a - 1)", "(-b)", "1", "2", "(-1)"])

    terms = ["x", "y", "x^2", "y^2", "x y", "(x - a)^2", "|y - b|"]
    objective = " + ".join(f"{coefficient()} * {term}" for term in draw.sample(terms, 2))
    line = f"{coefficient()} * x + y {draw.choice(['<=', '>=', '='])} {coefficient()}"
    constraints = draw.sample([line, "x >= 0", "y >= 0", f"x <= {coefficient()}"], 2)
    given = draw.choice(["a > 0, b", "a >= 0, b > 0"])
    return f"given {given}; over x, y; min {objective} s.t. {', '.join(constraints)}"


@pytest.mark.parametrize("seed", range(8))
def test_values_in_the_answer_to_a_random_problem(seed):
    compared, _ = agrees_with_the_solver(random_problem(random.Random(seed)), seed, 4)
    assert compared


def random_formula(draw, leaves, depth):
    if not depth:
        return draw.choice(leaves)
    u, v = (random_formula(draw, leaves, depth - 1) for _ in range(2))
    exponent = draw.choice([2, -1, fmpq(1, 2), fmpq(-2, 3), leaves[0], 1 - leaves[0]])
    name = draw.choice(["log", "abs", "exp"])
    return draw.choice([u + v, u - v, u * v, u / v, u**exponent, u**exponent, call(name, u)])


def test_rewriting_keeps_the_value_and_signs_are_true():
    a, p, n, b = map(Symbol, "apnb")
    given = [Relation(a, ">"), Relation(1 - a, ">"), Relation(p, ">"), Relation(n, "<")]
    draw, compared = random.Random(1), 0
    for _ in range(150):
        region = Region(given, Deadline.after(60), frozenset([p, n, b]))
        formula = random_formula(draw, [a, p, n, b, as_expr(2), as_expr(6)], 3)
        at = At(
            {a: fmpq(3, 11), p: fmpq(13, 7), n: fmpq(-5, 13), b: fmpq(draw.choice([-9, 9]), 17)}
        )
        try:
            value = approximate(at(formula))
        except Undefined:
            continue
        compared += 1
        for form in (region.simplify(formula), Writer(region)(formula)):
            assert approximate(at(form)) == pytest.approx(value, rel=1e-9, abs=1e-12), formula
        assert (value > 0) - (value < 0) in region.signs(formula), formula
    assert compared > 80

"""Theorems that every answer must obey, on seeded random problems."""

import random

import numpy as np
import pytest
from scipy.optimize import linprog

import kktlab as kl
from kktlab.model.floats import numeric

MONOMIALS = ["x", "y", "x^2", "y^2", "x*y", "x^3", "x*y^2"]


def polynomial(rng, size):
    chosen = rng.sample(MONOMIALS, size)
    return " + ".join(f"({rng.choice([-2, -1, 1, 2, 3])})*{m}" for m in chosen)


def random_problem(seed):
    rng = random.Random(seed)
    constraints = [(polynomial(rng, 2), "<=", rng.randint(0, 3)) for _ in range(rng.randint(0, 2))]
    if seed % 4:
        constraints.append(("x^2 + y^2", "<=", rng.randint(1, 9)))
    return polynomial(rng, 3), constraints


def solve(objective, constraints):
    stated = ", ".join(f"{left} {op} {right}" for left, op, right in constraints)
    text = f"over x, y\nmin {objective}" + (f"\ns.t. {stated}" if stated else "")
    return kl.parse(text).solve(time_limit=30)


@pytest.mark.parametrize("seed", range(40))
def test_no_feasible_sample_beats_a_claim(seed):
    solution = solve(*random_problem(seed))
    program = solution.program
    assert solution.status.is_proved
    samples = np.random.default_rng(seed).uniform(-4, 4, (2, 20_000))
    measure = numeric([program.objective, *(c.h for c in program.constraints)], program.variables)
    f, *gaps = measure(samples)
    feasible = np.all([gap <= 0 for gap in gaps], axis=0) & np.isfinite(f)
    assert np.all(f[feasible] >= float(solution.value) - 1e-9)
    for point in solution.optimizers:
        f, *gaps = measure([float(value) for value in point.values()])
        assert f == pytest.approx(float(solution.value), abs=1e-9)
        assert max(gaps, default=0) <= 1e-9


@pytest.mark.parametrize("seed", [1, 2, 3, 5, 6, 7, 9, 10, 11, 13])
def test_reordering_rescaling_and_repeating_constraints_changes_nothing(seed):
    objective, constraints = random_problem(seed)
    scaled = [(f"-3*({left})", ">=", -3 * right) for left, _, right in constraints]
    answers = [solve(objective, c) for c in (constraints, scaled[::-1], constraints + scaled[-1:])]
    assert {a.status for a in answers} == {"optimal"}
    assert len({a.optimum for a in answers}) == 1
    if answers[0].complete:
        assert len({frozenset(p.coordinates for p in a.kkt_points) for a in answers}) == 1


@pytest.mark.parametrize("seed", range(12))
def test_linear_programs_agree_with_highs(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(2, 7), rng.integers(2, 14)
    a, b, c = rng.integers(-3, 4, (m, n)), rng.integers(-1, 6, m), rng.integers(-3, 4, n)
    text = "given A in R^(m x n), b in R^m, c in R^n\nover x in R^n\nmin c^T x s.t. A x <= b"
    solution = kl.parse(text).subs({"A": a, "b": b, "c": c}).solve(time_limit=30)
    oracle = linprog(c, a, b, bounds=(None, None), options={"presolve": False})
    assert solution.status == {0: "optimal", 2: "infeasible", 3: "unbounded"}[oracle.status]
    assert oracle.status or float(solution.value) == pytest.approx(oracle.fun)

import random

import numpy as np
import pytest
import sympy as sp
from flint import fmpq
from scipy.optimize import linprog

from kktlab.algebra.conditions import Condition, Either
from kktlab.algebra.decision import satisfiable_however_small, satisfy
from kktlab.algebra.groebner import groebner
from kktlab.algebra.matrices import Exact, dot, transposed
from kktlab.algebra.numbers import sign
from kktlab.algebra.polynomials import evaluate, ring
from kktlab.algebra.systems import decompose
from kktlab.deadline import Deadline, OutOfTime

x, y, z = ring(3).gens()
exact = Exact(sign)


def soon():
    return Deadline.after(30)


def random_poly(rng, gens):
    monomials = [a * b for a in (1, *gens) for b in gens]
    return sum(rng.randint(-3, 3) * m for m in rng.sample(monomials, 4)) + rng.randint(-3, 3)


def solutions(equations):
    components = list(decompose(equations, [], soon()).components())
    if not all(c.is_finite_in([x, y]) for c in components):
        return None
    return {tuple(point[:2]) for c in components for point in c.points(3, soon())}


@pytest.mark.parametrize("seed", range(10))
def test_the_groebner_basis_is_sympys(seed):
    rng = random.Random(seed)
    equations = [random_poly(rng, (x, y, z)) for _ in range(3)]
    gens = sp.symbols("v0:3")

    def converted(p):
        return sp.Poly({tuple(map(int, m)): int(c) for m, c in p.terms()}, gens, domain="QQ")

    expected = sp.groebner(list(map(converted, equations)), *gens, order="grevlex", domain="QQ")
    found = {converted(p).monic() for p in groebner(equations, soon())}
    assert found == {p.monic() for p in expected.polys}


@pytest.mark.parametrize("seed", range(25))
def test_every_real_solution_is_found_and_z3_knows_no_other(seed):
    rng = random.Random(seed)
    equations = [random_poly(rng, (x, y)), random_poly(rng, (x, y)) ** (1 + seed % 2)]
    if (found := solutions(equations)) is None:
        assert not equations[0].gcd(equations[1]).is_constant()
        return
    assert all(evaluate(p, [*point, fmpq(0)]) == 0 for p in equations for point in found)
    others = [
        Either(
            tuple(
                c.negated()
                for u, v in zip((x, y), point, strict=True)
                for c in Condition.isolating(u, v)
            )
        )
        for point in found
    ]
    assert satisfy([*(Condition(p, (0,)) for p in equations), *others], soon()) is None


def test_repeated_solutions_are_listed_once():
    assert (
        len(solutions([(x**2 - 2) ** 2 + (y**2 - 3) ** 3, (y**2 - 3) ** 2 + (x**2 - 2) ** 5])) >= 4
    )
    assert solutions([x**2 + y**3, y**2 + x**3]) == {(0, 0), (-1, -1)}


def test_a_statement_for_every_epsilon():
    hyperbola = [Condition(x * y - 1, (0,)), Condition(x, (1,))]
    assert satisfiable_however_small([*hyperbola, Condition(x - z, (-1,))], 2, soon())
    assert not satisfiable_however_small([*hyperbola, Condition(x + y - z, (-1,))], 2, soon())


def test_a_passed_deadline_stops_the_work():
    with pytest.raises(OutOfTime):
        groebner([x**2 + y, y**2 + z], Deadline.after(0))
    with pytest.raises(OutOfTime):
        satisfy([Condition(x, (0,))], Deadline.after(0))


@pytest.mark.parametrize("seed", range(40))
def test_cone_membership_agrees_with_linear_programming(seed):
    rng = random.Random(seed)
    vectors = [[fmpq(rng.randint(-2, 2)) for _ in range(3)] for _ in range(rng.randint(1, 7))]
    target, signed = (
        [fmpq(rng.randint(-2, 2)) for _ in range(3)],
        [rng.random() < 0.8 for _ in vectors],
    )
    weights = exact.cone_combination(vectors, target, signed)
    oracle = linprog(
        np.zeros(len(vectors)),
        A_eq=np.array(vectors, dtype=float).T,
        b_eq=np.array(target, dtype=float),
        bounds=[(0 if s else None, None) for s in signed],
    )
    assert (weights is not None) == oracle.success
    if weights is not None:
        assert [dot(row, weights) for row in transposed(vectors, 3)] == target
        assert all(w >= 0 for w, s in zip(weights, signed, strict=True) if s)


@pytest.mark.parametrize("seed", range(40))
def test_signature_and_determinant_agree_with_eigenvalues(seed):
    rng = np.random.default_rng(seed)
    root = rng.integers(-2, 3, (3, rng.integers(1, 5)))
    matrix = root @ np.diag(rng.choice([1, 1, -1], root.shape[1])) @ root.T
    rows = [[fmpq(int(a)) for a in row] for row in matrix]
    signs = set(np.sign(np.linalg.eigvalsh(matrix).round(9)))
    assert exact.signature(rows) == signs or {-1, 1} <= exact.signature(rows) & signs
    assert float(exact.determinant(rows)) == pytest.approx(np.linalg.det(matrix), abs=1e-6)

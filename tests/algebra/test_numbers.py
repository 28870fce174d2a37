import pickle
import random

import pytest
import sympy as sp
from flint import fmpq, fmpq_poly

from kktlab.algebra.numbers import compare, nth_root, real_roots, sign
from kktlab.model.expr import as_expr
from kktlab.model.radicals import radical_form
from kktlab.model.symbolic import to_sympy


def sqrt(x):
    return nth_root(fmpq(x) if isinstance(x, int) else x, 2)


def test_identities_hold_exactly_across_fields():
    assert (sqrt(2) + sqrt(3)) ** 2 == 5 + 2 * sqrt(6)
    assert sqrt(3 + 2 * sqrt(2)) - sqrt(2) == 1
    assert 1 / (sqrt(3) - sqrt(2)) == sqrt(3) + sqrt(2)


def test_a_difference_far_below_floating_point_has_its_sign():
    assert compare(sqrt(10**60 + 1), fmpq(10**30)) == 1
    assert compare(sqrt(10**60 + 1), sqrt(10**60 + 2)) == -1


@pytest.mark.parametrize("seed", range(12))
def test_roots_and_their_arithmetic_agree_with_sympy(seed):
    rng = random.Random(seed)
    p = fmpq_poly([rng.randint(-9, 9) for _ in range(rng.randint(2, 5))] + [1])
    roots = [root for factor, _ in p.factor()[1] for root in real_roots(factor)]
    expected = set(sp.Poly([int(c) for c in p.coeffs()[::-1]], sp.Symbol("t")).real_roots())
    assert sorted(map(float, roots)) == pytest.approx(sorted(map(float, expected)))
    for root in roots:
        value, near = (root**2 + sqrt(2)) / (root**2 + 1), float(root)
        assert float(to_sympy(as_expr(value))) == pytest.approx((near**2 + 2**0.5) / (near**2 + 1))
        assert sign(value) == 1
        assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (4 + sqrt(52), "4 + 2√13"),
        (nth_root(fmpq(567), 3), "3∛21"),
        (-sqrt(2) - sqrt(3), "−√3 − √2"),
        (1 / sqrt(2), "√2/2"),
        (sqrt(2 - sqrt(2)), "√(2 − √2)"),
    ],
)
def test_short_radical_forms(number, text):
    assert radical_form(number).math().text == text
    assert float(to_sympy(radical_form(number))) == pytest.approx(float(number))


def test_a_quintic_root_has_no_radical_form():
    assert radical_form(real_roots(fmpq_poly([-2, 1, -3, 0, 0, 3]))[0]) is None

"""Kernels: their exact values, their features, and Mercer's condition."""

import numpy as np
import pytest
import sympy as sp
from flint import fmpq

import kktlab as kl
from kktlab import svm
from kktlab.svm.course.kernel_matrix import exact_kernel
from kktlab.svm.course.sample import read_points
from kktlab.svm.course.squares import complete_squares, quadratic_form

XOR, Y = np.array([(1, 1), (-1, -1), (1, -1), (-1, 1)]), [-1, -1, 1, 1]


@pytest.mark.parametrize("name", svm.KERNELS)
def test_each_formula_of_the_table_is_the_function_that_the_estimator_uses(name):
    X = np.array([[0.5, -1], [2, 0.1], [0, 0]])
    values = {"gamma": 0.3, "coef0": -0.7, "degree": 3}
    chosen = {p: values[p] for p in svm.KERNELS[name].parameters}
    kernel, expected = exact_kernel(name, 2, **chosen), svm.Kernel(name, **chosen)(X, X)
    assert np.allclose(np.array(kernel.gram(read_points(X, 3)).entries, float), expected)
    assert np.allclose(kernel.floats(X, X), expected)


def test_rounded_values_are_within_their_stated_error():
    gram = exact_kernel("sigmoid", 1).gram(read_points([1, -2], 2))
    assert 0 < gram.error < fmpq(1, 10**29)
    assert abs(sp.Rational(str(gram.entries[0][1])) + sp.tanh(2)).n(50) < float(gram.error)


@pytest.mark.parametrize(
    ("X", "kernel"),
    [
        (XOR, "poly"),
        (XOR, "(1 + x^T z)^2"),
        (XOR, lambda x, z: (1 + x @ z) ** 2),
        (XOR, lambda X, Z: (1 + X @ Z.T) ** 2),
        ((1 + XOR @ XOR.T) ** 2, "precomputed"),
    ],
)
def test_xor(X, kernel):
    found = svm.solve(X, Y, kernel=kernel)
    assert found.multipliers == (sp.Rational(1, 8),) * 4
    assert (found.b, found.margin, found.dual_value) == (0, sp.sqrt(2), sp.Rational(1, 4))
    assert found.decision_function(X) == pytest.approx(Y)


def test_xors_classifier_is_a_product():
    assert "f(x) = −x₁x₂" in svm.solve(XOR, Y, kernel="poly").render()


def test_xor_with_a_gaussian_is_not_called_exact():
    found = svm.solve(XOR, Y, kernel="gaussian")
    assert svm.starting_sigma(XOR, Y) == 2
    assert found.multipliers == svm.solve(XOR, Y, kernel="rbf", gamma="1/8").multipliers
    assert found.multipliers == svm.solve(XOR, Y, kernel="rbf", sigma=2).multipliers
    assert float(found.multipliers[0]) == pytest.approx((1 - np.exp(-0.5)) ** -2, rel=1e-14)
    assert found.multipliers[0].is_Float and found.as_data()["margin"]["exact"] is None


def test_rounding_is_never_left_to_separate_the_classes():
    # The true matrix is singular and XOR stays inseparable; a rounded one need not be.
    with pytest.raises(kl.DataError, match="rounding could decide"):
        svm.solve(XOR, Y, kernel="sigmoid")


@pytest.mark.parametrize("seed", range(6))
def test_the_estimator_agrees_with_the_exact_solution(seed):
    X, y = np.random.default_rng(seed).normal(size=(9, 2)).round(1), [-1, 1, 1] * 3
    kernel = [{"kernel": "poly", "degree": 2, "coef0": 1}, {"kernel": "rbf"}][seed % 2]
    found = svm.solve(X, y, 3, gamma=0.5, **kernel)
    model = svm.SVC(C=3, gamma=0.5, **kernel).fit(X, y)
    assert float(found.dual_value) == pytest.approx(model.dual_objective_, rel=1e-7)


def test_the_feature_map_of_the_lecture():
    a, b = sp.symbols("x_1 x_2")
    root = sp.sqrt(2)
    assert svm.feature_map().features == (1, a**2, root * a * b, b**2, root * a, root * b)


@pytest.mark.parametrize(
    ("kernel", "value"),
    [
        ("(2 + x^T z / 3)^3", sp.Rational(7, 3) ** 3),
        ("(x^T z)^2 + (x_1 + x_2)(z_1 + z_2)/3", 1 + 1),
        ("linear", 1),
    ],
)
def test_features_have_the_kernel_as_their_inner_product(kernel, value):
    features, names = svm.feature_map(kernel, 3).features, sp.symbols("x_1:4")
    x, z = (dict(zip(names, p, strict=True)) for p in [(1, 2, 4), (3, -2, sp.Rational(1, 2))])
    assert sp.expand(sum(f.subs(x) * f.subs(z) for f in features)) == value


@pytest.mark.parametrize(
    ("kernel", "complaint"),
    [
        ("(x^T z - 1)^2", "no feature map"),
        ("rbf", "infinitely"),
        ("(1 + x^T z)^40", "can be listed"),
    ],
)
def test_some_kernels_have_no_features_to_list(kernel, complaint):
    with pytest.raises(kl.KKTLabError, match=complaint):
        svm.feature_map(kernel)


@pytest.mark.parametrize("seed", range(30))
def test_completing_squares_gives_the_matrix_back_or_a_witness(seed):
    B = np.random.default_rng(seed).integers(-1, 2, (4, 3))
    M = B @ np.diag([1, seed % 2, seed % 3 - 1]) @ B.T
    rows = read_points(M, 4)
    squares = complete_squares(rows)
    if squares.witness:
        assert quadratic_form(rows, squares.witness) < 0
    else:
        total = sum((float(c) * np.outer(*[np.array(u, float)] * 2) for c, u in squares.terms), 0)
        assert np.allclose(total, M) and all(c > 0 for c, _ in squares.terms)


@pytest.mark.parametrize(
    ("kernel", "function"),
    [
        ("sigmoid", lambda X: np.tanh(X @ X.T)),
        ("(x^T z - 1)^2", lambda X: (X @ X.T - 1) ** 2),
        (lambda X, Z: np.cos(X @ Z.T), lambda X: np.cos(X @ X.T)),
    ],
)
def test_a_witness_breaks_mercers_condition(kernel, function):
    X = np.random.default_rng(0).normal(size=(7, 2)).round(1)
    test = svm.mercer(X, kernel)
    c = np.array(test.witness, float)
    assert test.holds is False and c @ function(X) @ c < 0
    with pytest.raises(kl.DataError, match="Mercer's condition fails"):
        svm.solve(X, [1, -1, 1, -1, 1, -1, 1], 1, kernel=kernel)


def test_mercers_condition_is_claimed_only_with_proof():
    X = np.random.default_rng(0).normal(size=(6, 2))
    assert svm.mercer(X, "exp(-||x - z||)").holds is True
    assert svm.mercer(X, lambda X, Z: X @ Z.T).holds is True
    assert svm.mercer(X @ X.T).holds is None  # singular, and rounded
    assert svm.mercer([[1, 1], [1, "9999999999999999998/9999999999999999999"]]).holds is False

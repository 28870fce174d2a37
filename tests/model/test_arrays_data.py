"""Putting data into a problem, and writing its arrays out."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import kktlab as kl
from kktlab.model.expansion import scalar

FIT = kl.parse(
    "given A in R^(m x n), b in R^m, t > 0\nover x in R^n\nmin ||A x - b||^2 + t ||x||^2"
)
ROWS, TARGETS = [[1, 0], [0, 0.1]], [2, 1]
SVM = kl.parse(
    "given x_i in R^d, y_i in {-1, 1} for i = 1..N\nover w in R^d, b in R\n"
    "min 1/2 w^T w s.t. y_i (w^T x_i + b) >= 1 for i = 1..N [lambda]"
)


@pytest.mark.parametrize(
    ("rows", "targets", "t"),
    [
        (ROWS, TARGETS, 0.5),
        (np.array(ROWS, np.float32), np.array(TARGETS).reshape(2, 1), np.float64(0.5)),
        (pd.DataFrame(ROWS), pd.Series(TARGETS), Decimal("0.5")),
        (sp.Matrix(ROWS), sp.Matrix(TARGETS), sp.Rational(1, 2)),
        ((("1", "0"), ("0", "1e-1")), range(2, 0, -1), "1/2"),
        ([[1, 0], [0, Fraction(1, 10)]], tuple(TARGETS), np.array(0.5)),
    ],
)
def test_data_in_any_form_is_the_same_exact_data(rows, targets, t):
    point = FIT.subs(A=rows, b=targets, t=t).solve().optimizers[0]
    assert point["x"] == sp.Matrix([sp.Rational(4, 3), sp.Rational(10, 51)])


def test_data_may_come_in_parts():
    part = FIT.subs(b=TARGETS)
    assert list(map(str, part.parameters)) == ["A", "t", "n"]
    assert (
        part.subs(A=ROWS).subs(t=1).solve().value == FIT.subs(A=ROWS, b=TARGETS, t=1).solve().value
    )


@pytest.mark.parametrize(
    ("data", "error", "words"),
    [
        ({"A": ROWS, "b": [1, 2, 3]}, kl.ShapeError, "m = 2 from A.*size 3"),
        ({"A": [[1, 2], [3]]}, kl.ShapeError, "rows of A differ"),
        ({"A": [1, 2]}, kl.ShapeError, "matrix of size m × n.*vector of size 2"),
        ({"t": [1]}, kl.ShapeError, "as a number"),
        ({"n": 0}, kl.ShapeError, "size n"),
        ({"t": 0}, kl.DataError, "given t > 0"),
        ({"b": [1, float("nan")]}, kl.DataError, "nan"),
        ({"b": []}, kl.DataError, "empty"),
        ({"t": "1/0"}, kl.DataError, "finite"),
        ({"t": "__import__('os')"}, kl.DataError, "finite"),
        ({"s": 1}, kl.DataError, "no 's'.*A, b, t"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, error, words):
    with pytest.raises(error, match=words):
        FIT.subs(data)


def test_declared_traits_are_checked():
    with pytest.raises(kl.DataError, match="only −1 and 1"):
        SVM.subs(y=[0, 1])
    quadratic = kl.parse("given Q in R^(n x n) positive definite\nover x in R^n\nmin x^T Q x")
    for rows, trait in (([[1, 2], [0, 1]], "symmetric"), ([[1, 1], [1, 1]], "definite")):
        with pytest.raises(kl.DataError, match=trait):
            quadratic.subs(Q=rows)


def test_entries_and_multipliers_are_numbered():
    data = {"x": [[0, 0], [2, 2], [2, 0], [3, 0]], "y": [-1, -1, 1, 1]}
    point = SVM.subs(data).solve().optimizers[0]
    assert dict(point) == {"w_1": 1, "w_2": -1, "b": -1}
    assert list(point.multipliers.items())[2] == ("lambda_3", 1)


def test_a_flat_list_gives_points_on_a_line():
    assert SVM.subs(x=[0, 1], y=[-1, 1]).solve().optimizers[0]["w"] == sp.Matrix([2])


def test_a_size_with_no_value_names_the_cure():
    with pytest.raises(kl.UnsupportedError, match=r"size n has no value.*subs"):
        FIT.solve()


def test_an_index_out_of_range_is_refused():
    problem = kl.parse("over x in R^n\nmin x_1^2 + x_3^2")
    with pytest.raises(kl.ShapeError, match="entry 3"):
        problem.subs(n=2).solve()


def test_a_problem_too_large_to_write_out_is_refused():
    with pytest.raises(kl.LimitError, match="terms"):
        FIT.subs(m=5000, n=5000).solve()


def test_a_scalar_problem_is_left_alone():
    statement = kl.parse("min x^2 s.t. x >= 1").statement
    assert scalar(statement) is statement

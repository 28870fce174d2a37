"""Small SVMs, solved exactly."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sympy import Rational, oo, sqrt

import kktlab as kl
from kktlab import svm
from kktlab.svm.course.qp import as_qp
from kktlab.svm.course.sample import read_labels, read_points

X, Y = [(0, 0), (2, 2), (2, 0), (3, 0)], [-1, -1, 1, 1]
XOR = [(1, 1), (-1, -1), (1, -1), (-1, 1)]
HALF = Rational(1, 2)
PENALTIES = ["sum", "squared-sum", "sum-of-squares"]


def small_set(seed):
    """Points of a small grid, where ties and repeats are common."""
    random = np.random.default_rng(seed)
    n = random.integers(3, 7)
    return random.integers(-2, 3, (n, random.integers(1, 3))), [
        -1,
        1,
        *random.choice([-1, 1], n - 2),
    ]


def test_the_four_points_of_the_lecture():
    found = svm.solve(X, Y)
    assert (found.b, *found.w) == (-1, 1, -1)
    assert found.multipliers == (HALF, HALF, 1, 0)
    assert found.margin == 1 / sqrt(2)
    assert found.support == (0, 1, 2)
    assert (found.b_interval, found.other_multipliers) == ((-1, -1), ())
    assert found.primal_value == found.dual_value == 1
    assert "width √2" in found.render()


def test_the_qp_of_the_lecture():
    u, Q, p, A, c = as_qp(svm.solve(X, Y).primal)
    assert list(map(str, u)) == ["b", "w_1", "w_2"]
    assert (Q, p, c) == ([[0, 0, 0], [0, 1, 0], [0, 0, 1]], [0, 0, 0], [1, 1, 1, 1])
    assert [[y, y * a, y * b] for (a, b), y in zip(X, Y, strict=True)] == A
    assert svm.QP(Q, p, A, c) == ((-1, 1, -1), (HALF, HALF, 1, 0), 1)


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        (([[1]], [0], [[1], [-1]], [1, 1]), "Infeasible"),
        (([[0]], [1], [[-1]], [0]), "unbounded"),
        (([[-1]], [0], [[1]], [0]), "semidefinite"),
        (([[1]], [0, 0], [[1]], [0]), "sizes"),
    ],
)
def test_a_qp_with_no_answer_says_why(program, complaint):
    with pytest.raises(kl.KKTLabError, match=complaint):
        svm.QP(*program)


@pytest.mark.parametrize("seed", range(12))
def test_the_primal_and_the_dual_solved_apart_meet(seed):
    found = svm.solve(*small_set(seed), Rational(seed + 1, 3), penalty=PENALTIES[seed % 3])
    primal, dual = found.primal.solve(), found.dual.solve()
    assert primal.status == dual.status == "optimal"
    assert primal.value == dual.value == found.primal_value


@pytest.mark.parametrize("seed", range(20))
def test_a_hard_margin_is_found_or_refuted(seed):
    points, y = small_set(seed)
    found, signed = svm.solve(points, y), np.c_[points, np.ones(len(y))] * np.c_[y]
    separable = linprog(0 * signed[0], -signed, -np.ones(len(y)), bounds=(None, None)).success
    assert found.status == ("optimal" if separable else "infeasible")
    if separable:
        assert found.dual.solve().value == found.primal_value
    else:
        weights = np.array(found.hull_weights)
        assert min(weights) >= 0 and sum(weights) == 2
        assert not any(weights @ signed.astype(int))


@pytest.mark.parametrize("seed", range(40))
def test_what_is_not_unique_is_what_a_linear_program_can_move(seed):
    points, y = small_set(seed)
    found, n = svm.solve(points, y, C := [0.1, 1][seed % 2]), len(y)
    w, prices, y = np.array(found.w, float), np.array(found.multipliers, float), np.array(y)

    def span(k, size, **constraints):
        return [s * linprog(s * np.eye(size)[k], **constraints).fun for s in (1, -1)]

    # (b, ξ) may be anything feasible that has the same total slack.
    rows = np.block([[-np.c_[y], -np.eye(n)], [0, np.ones(n)]])
    limits = [*(y * (points @ w) - 1), float(sum(found.slacks)) + 1e-9]
    offsets = span(0, n + 1, A_ub=rows, b_ub=limits, bounds=[(None, None)] + [(0, None)] * n)
    assert offsets == pytest.approx(np.array(found.b_interval, float), abs=1e-6)

    rows = np.vstack([points.T * y, y, np.ones(n)])
    spans = [span(k, n, A_eq=rows, b_eq=rows @ prices, bounds=(0, C)) for k in range(n)]
    known = np.array([prices, *found.other_multipliers], float)
    assert list(np.ptp(known, axis=0) > 0) == [high - low > 1e-7 for low, high in spans]
    assert np.allclose(known @ rows.T, rows @ prices) and 0 <= known.min() <= known.max() <= C


def test_b_is_an_interval_when_no_point_is_free():
    found = svm.solve([0, 1], [-1, 1], C=1)
    assert found.b_interval == (-1, 0)
    assert "[−1, 0]" in found.render()


def test_a_rectangles_multipliers_are_not_unique():
    found = svm.solve([(0, 0), (0, 1), (2, 0), (2, 1)], Y)
    assert {found.multipliers, *found.other_multipliers} == {(HALF, 0, HALF, 0), (0, HALF, 0, HALF)}
    assert "λ is not unique" in found.render()


def test_inseparable_points_have_a_witness_and_no_w():
    found = svm.solve([0, 1, 3], [1, -1, 1])
    assert found.hull_weights == (Rational(2, 3), 1, Rational(1, 3))
    assert found.dual.solve().status == "unbounded"
    with pytest.raises(kl.DataError, match="No hard margin"):
        _ = found.w


def test_w_can_be_zero():
    found = svm.solve(XOR, Y, C=1)
    assert (found.w, found.margin, found.b_interval) == ((0, 0), oo, (-1, 1))
    assert "no boundary" in found.render()


def test_a_shift_changes_only_b():
    assert svm.solve(np.add(X, 100000.1), Y).w == (1, -1)


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("w = (1, -1), b = -1", True),
        ("w = (1, -1)", True),
        ("b = -1", True),
        ("lambda = (1/2, 1/2, 1, 0)", True),
        ("w = (2, -2), b = -2", False),
        ("w = (1, -1), b = 0", False),
        ("b = 1", False),
        ("lambda = (1, 1, 2, 0)", False),
        ("w = (1, -1), lambda = (1/2, 1/2, 0, 1)", False),
    ],
)
@pytest.mark.parametrize("C", [None, 2])
def test_a_students_answer(answer, correct, C):
    assert svm.solve(X, Y, C).verify(answer).correct is correct


def test_any_b_of_the_interval_is_marked_right():
    found = svm.solve([0, 1], [-1, 1], C=1)
    marks = [found.verify(f"w = 1, b = {b}").correct for b in ("-1", "-1/3", "0", "1/3")]
    assert marks == [True, True, True, False]


@pytest.mark.parametrize("penalty", PENALTIES)
def test_b_is_checked_under_a_kernel(penalty):
    found = svm.solve([0, 1, 3], [1, -1, 1], 5, penalty=penalty, kernel="poly")
    assert found.b != 0
    assert [found.verify({"b": b}).correct for b in (found.b, -found.b)] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "(0,0) (2,-1/2)",
        "(0, 0), (2, −0.5)",
        "[[0, 0], [2, -0.5]]",
        "[(0, 0), (2, -.5)]",
        "{(0 0); (2 -0.5)}",
        "0,0 2,-0.5",
        "0, 0; 2, -0.5",
        "0 0\n2 -0.5\n",
    ],
)
def test_points_as_people_type_them(text):
    assert str(read_points(text, 9)) == "[[0, 0], [2, -1/2]]"


@pytest.mark.parametrize("text", ["0 1 3", "0,1,3", "0, 1, 3", "[0, 1, 3]", "(0) (1) (3)", "0;1;3"])
def test_points_of_a_line(text):
    assert read_points(text, 9) == [[0], [1], [3]]


@pytest.mark.parametrize(
    "labels",
    [
        "-1,1,1",
        "−1, +1, +1",
        "-++",
        "- + +",
        "[0, 1, 1]",
        "no yes yes",
        [9, 10, 10],
        np.c_[[-1.0, 1, 1]],
    ],
)
def test_labels_as_people_type_them(labels):
    assert read_labels(labels)[0] == [-1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "options", "complaint"),
    [
        ((X, [1, 1, 1, 1]), {}, "two classes"),
        ((X, [1, 2, 3, 3]), {}, "two classes"),
        ((X, [-1, 1]), {}, "4 points but 2 labels"),
        (("(0,0) (1,2,3)", "-+"), {}, "differ in length"),
        (("(0,0):-1 (1,1):1", "-+"), {}, "labels separately"),
        (("(0,,0) (1,1)", "-+"), {}, "missing"),
        (([0, float("nan")], "-+"), {}, "not a finite"),
        (([0, 1], [1, float("nan")]), {}, "missing"),
        ((X, Y, 0), {}, "positive"),
        ((X, Y), {"penalty": "sum"}, "Give C"),
        ((X, Y, 1), {"penalty": "cubes"}, "no penalty"),
        ((X, Y), {"degree": 2}, "not a parameter"),
        ((X, Y), {"kernel": "rbf", "sigma": 1, "gamma": 1}, "not both"),
        ((X, Y), {"kernel": "spline"}, "no kernel"),
        ((X, Y), {"kernel": "x + z"}, "is a vector"),
        ((X, Y), {"kernel": "x_1 z_2"}, "symmetric"),
        ((X, Y), {"kernel": "1/(x^T z)"}, "no value"),
        ((X, Y), {"kernel": "precomputed"}, "row and a column"),
        ((X, Y), {"kernel": lambda x, z: x * z}, "returns a number"),
        ((np.zeros((61, 2)), [1] * 60 + [-1]), {}, "up to 60"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, complaint):
    with pytest.raises(kl.KKTLabError, match=complaint):
        svm.solve(*arguments, **options)


def test_a_wrong_soft_margin_is_told_its_cost():
    # w = (1, 0) and b = −1 leave point 2 with ξ = 2.
    assert "= 13/2" in svm.solve(X, Y, C=3).verify("w = (1, 0), b = -1").feedback


def test_the_multipliers_may_be_called_alpha():
    assert svm.solve(XOR, Y, kernel="poly").verify("α = (1/8, 1/8, 1/8, 1/8)").correct


def test_an_answer_may_be_the_vector_u_of_the_quadratic_program():
    found = svm.solve("(0,0) (2,2) (2,0) (3,0)", "--++")
    answers = ["u = (-1, 1, -1)", "(b, w) = (-1, 1, -1)", "u = (1, -1, -1)"]
    assert [found.verify(answer).correct for answer in answers] == [True, True, False]
    with pytest.raises(kl.ParseError, match="b comes first"):
        found.verify("(-1, 1, -1)")


@pytest.mark.parametrize("kernel", ["linear", "poly"])
@pytest.mark.parametrize("answer", ["infeasible", "not separable"])
def test_an_answer_may_be_that_no_margin_exists(kernel, answer):
    assert svm.solve("0 1 2 3", "+-+-", kernel=kernel).verify(answer).correct
    assert svm.solve("0 1 2 3", "++--", kernel=kernel).verify(answer).correct is False


def test_the_closed_form_for_a_rounded_kernel_is_not_marked_wrong():
    found = svm.solve([0, 1], [1, -1], kernel="rbf", gamma=1)
    answers = ["lambda1 = lambda2 = 1/(1 - exp(-1))", "lambda = (1.58, 1.58)", "lambda = (2, 2)"]
    assert [found.verify(answer).correct for answer in answers] == [None, True, False]

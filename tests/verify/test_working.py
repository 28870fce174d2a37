"""A hand-written Lagrangian, stationarity conditions and dual."""

import re

import pytest
import sympy as sp

import kktlab as kl
from kktlab.derive.conventions import CONVENTIONS
from kktlab.model.printing import source

SMALL = "min x^2 + y^2 s.t. x + y = 2, x >= 1/2"
CIRCLE = "max x + 2y s.t. x^2 + y^2 = 1"
LP = "given A in R^(m x n), b in R^m, c in R^n\nover x in R^n\nmin c^T x s.t. A x = b, x >= 0"
NORM = "given A in R^(m x n), b in R^m\nover x in R^n\nmin x^T x s.t. A x = b"
SVM = """given x_i in R^d, y_i in {-1, 1} for i = 1..N
given C > 0
over w in R^d, b in R, xi in R^N
minimize 1/2 ||w||^2 + C sum_i xi_i
subject to
    y_i (w^T x_i + b) >= 1 - xi_i   for i = 1..N
    xi_i >= 0                       for i = 1..N"""
F = "1/2 w^T w + C sum_i xi_i"
G = "sum_i a_i - 1/2 sum_i sum_j a_i a_j y_i y_j x_i^T x_j"
MARGIN = "y_i (w^T x_i + b) - 1"

RIGHT = {
    "lagrangian": [
        (SMALL, "L(x, y, a, b) = y^2 + x^2 - a(x + y - 2) - b(x - 1/2)"),
        (SMALL, "x^2 + y^2 + λ(x + y - 2) + μ(x - 1/2), μ <= 0"),
        (SMALL, "-x^2 - y^2 + λ1(x + y - 2) + λ2(2x - 1)"),
        (SVM, f"{F} - sum_i α_i ({MARGIN} + xi_i) - β^T xi"),
    ],
    "stationarity": [
        (CIRCLE, "∂L/∂x = 1 + 2λx = 0, 1 + λy = 0, x^2 + y^2 = 1"),
        (CIRCLE, "λ = 1/(2x) = 1/y"),
        ("max 2x + 3y s.t. x + y <= 1, x >= 0, y >= 0", "2 - λ <= 0, 3 <= λ"),
        (SVM, "w = sum_i α_i y_i x_i, sum_j y_j α_j = 0, α_i + β_i = C"),
    ],
    "dual": [
        (LP, "max b^T y s.t. A^T y <= c"),
        (LP, "max b^T y s.t. A^T y + s = c, s >= 0"),
        (NORM, "g(ν) = -1/4 ||A^T ν||^2 - b^T ν"),
        (SVM, "min 1/2 ||sum_i α_i y_i x_i||^2 - sum_i α_i s.t. y^T α = 0, 0 <= α <= C"),
    ],
}
WRONG = {
    "lagrangian": [
        (SMALL, "x^2 + y^2 + λ(x + y - 2) + μ(x - 1/2)", "multiplier_sign", "x ≥ 1/2"),
        (SMALL, "x^2 + y^2 + λ(x + y - 2)", "wrong_constraint", "x ≥ 1/2"),
        (SVM, f"{F} - sum_i α_i ({MARGIN}) - β^T xi", "wrong_term", "αᵢξᵢ"),
    ],
    "stationarity": [
        (CIRCLE, "1 = 2λx, 2 = λy", "wrong_term", "2 = λy"),
        (CIRCLE, "1 = 2λx", "wrong_constraint", "in y"),
        ("min exp(x) + y^2 s.t. x + y = 3", "x exp(x) = λ, 2y = λ", "wrong_term", "in x"),
        (SVM, "w = sum_i α_i x_i, y^T α = 0, α + β = C", "wrong_term", "αᵢyᵢxᵢ"),
    ],
    "dual": [
        (LP, "max b^T y s.t. A^T y <= c, y >= 0", "wrong_constraint", "y ≥ 0"),
        (LP, "min b^T y s.t. A^T y <= c", "wrong_sense", "maximised"),
        (NORM, "max -1/2 ν^T A A^T ν - b^T ν", "wrong_term", "¼"),
        (SVM, f"max {G} s.t. y^T a = 0, a >= 0", "wrong_constraint", "aᵢ ≤ C"),
    ],
}


def each(table):
    return [(step, *case) for step, cases in table.items() for case in cases]


@pytest.mark.parametrize(("step", "problem", "text"), each(RIGHT))
def test_right_working_in_other_words(step, problem, text):
    assert kl.parse(problem).verify(text, step=step).correct is True


@pytest.mark.parametrize(("step", "problem", "text", "code", "place"), each(WRONG))
def test_wrong_working_is_pointed_to(step, problem, text, code, place):
    verdict = kl.parse(problem).verify(text, step=step)
    assert (verdict.correct, verdict.findings[0].code) == (False, code)
    assert place in verdict.findings[0].sentence


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("text", [LP, "max x y s.t. x + 2y = 4, x^2 <= 9, y >= 0"])
def test_every_conventions_own_working_is_accepted(text, convention):
    problem = kl.parse(text)
    assert problem.verify(str(problem.lagrangian(convention).formula), step="lagrangian").correct
    conditions = problem.kkt(convention).conditions["stationarity"]
    assert problem.verify("\n".join(map(source, conditions)), step="stationarity").correct


def test_the_counterexample_is_one():
    verdict = kl.parse(CIRCLE).verify("1 = 2λx, 2 = λy", step="stationarity")
    found = re.search(r"At x = (\S+), y = (\S+), λ = (\S+),", verdict.feedback.replace("−", "-"))
    x, y, price = map(sp.Rational, found.groups())
    assert (2 * price * x, 2 * price * y) == (1, 2)


def test_a_rescaled_dual_is_not_called_wrong():
    assert kl.parse(NORM).verify("max 2 b^T v - v^T A A^T v", step="dual").correct is None


def test_a_constraint_may_be_rearranged_among_the_stationarity_conditions():
    problem = kl.parse("min x + y s.t. xy = 1")
    assert problem.verify("1 + λy = 0, 1 + λx = 0, y = 1/x", step="stationarity").correct


def test_an_inequality_is_not_an_equation_of_stationarity():
    problem = kl.parse("min x^2 s.t. x >= 1")
    verdict = problem.verify("dL/dx = 2x - λ = 0, dL/dλ = 1 - x = 0", step="stationarity")
    assert verdict.correct is False
    assert "x ≥ 1 is an inequality" in verdict.feedback


def test_a_slack_variable_is_not_marked_wrong():
    problem = kl.parse("min x^2 s.t. x >= 1")
    assert problem.verify("x^2 + μ(1 - x + s^2)", step="lagrangian").correct is None

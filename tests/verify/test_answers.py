"""The verdict on a hand answer, and the evidence that comes with it."""

import json

import numpy as np
import pytest
import sympy as sp

import kktlab as kl
from kktlab.model.values import approximate

CIRCLE = "max x + 2y s.t. x^2 + y^2 = 1"
PLANE = "min x^2 + y^2 s.t. x + y >= 2"
CORNER = "max 2x + 3y s.t. x <= 1 [a], y <= 1 [b], x + y <= 2 [c]"
EDGE = "max x + y s.t. x + y <= 4, x <= 3, x >= 0, y >= 0"
SVM = """given x_i in R^d, y_i in {-1, 1} for i = 1..N
over w in R^d, b in R
minimize 1/2 ||w||^2
subject to y_i (w^T x_i + b) >= 1 for i = 1..N [lambda]"""


def codes(verdict):
    return [str(finding.code) for finding in verdict.findings]


@pytest.mark.parametrize(
    ("problem", "answer", "remarks"),
    [
        (CIRCLE, "x = 1/√5, y = 2/√5, λ = √5/2, value = √5", []),
        (CIRCLE, "x = 0.45, y = 0.89, λ = 1.12", ["rounded"]),
        (CIRCLE, "x = 0.447, y = 0.9", ["rounded"]),
        (CIRCLE, "(1/√5, 2/√5), λ = -√5/2", ["other_convention"]),
        (CIRCLE, "λ = √5/2", ["multipliers_only"]),
        (PLANE, "x = 1.0, y = 1.00, lambda = 2", ["renamed"]),
        (CORNER, "(1, 1), a = 1/2, b = 3/2, c = 3/2", []),
        (CORNER, "(1, 1), a = 0.33, b = 1.33, c = 1.67", []),
        (CORNER, "(1, 1), c = 2", []),
        (EDGE, "x = 1.3, y = 8/3", ["rounded", "other_optimizers"]),
        ("max xy s.t. x^2 + y^2 = 2", "(1, 1)", ["other_optimizers"]),
        ("max x^2 y^2 s.t. x^2 + y^2 = 2", "(±1, ±1)", []),
        ("min y s.t. x^2 = y^3", "(0, 0)", ["no_multipliers"]),
        ("min |x| + y s.t. y >= 1", "(0, 1), mu = 1", ["no_multipliers"]),
        ("min exp(x) - 2x", "x = ln 2, value = 2 - ln 4", []),
        ("min sin x", "x = 4.712", ["rounded", "other_optimizers"]),
        ("min (x - 1/8)^2", "x = 0.12", ["rounded"]),
        ("min (x - 1/8)^2", "x = 0.13", ["rounded"]),
        ("min x s.t. x >= 2, x <= 1", "infeasible", []),
        ("min x s.t. x <= 1", "The problem is unbounded below.", []),
        ("min x s.t. x > 1", "The infimum is 1 but it is not attained", []),
        ("min x s.t. x > 1", "no minimum", []),
    ],
)
def test_a_right_answer_earns_these_remarks(problem, answer, remarks):
    verdict = kl.parse(problem).verify(answer)
    assert verdict.correct is True
    assert codes(verdict) == remarks


@pytest.mark.parametrize(
    ("problem", "answer", "first"),
    [
        ("max log x s.t. x <= 2", "x = -1", "outside_domain"),
        (CIRCLE, "(1, 1)", "infeasible"),
        (CIRCLE, "(0.5, 0.5)", "infeasible"),
        (CIRCLE, "(45/100, 89/100)", "infeasible"),
        ("min x s.t. x > 1", "x = 1", "infeasible"),
        (CIRCLE, "(0.44, 0.90)", "misrounded"),
        (CIRCLE, "(1, 0)", "not_stationary"),
        (CIRCLE, "(0.71, 0.71)", "not_stationary"),
        (EDGE, "(1.33, 2.66)", "not_stationary"),
        ("min |x| + y s.t. y >= 1", "(0, 2)", "not_stationary"),
        (EDGE, "(3, 0)", "multiplier_sign"),
        (PLANE, "(1, 1), mu = -2", "multiplier_sign"),
        ("min (x-1)^2 + (y-1)^2 s.t. x^2 + y^2 <= 9", "(2.12, 2.12)", "multiplier_sign"),
        ("min x^2 s.t. x <= 3", "x = 0, mu = 1", "slackness"),
        (PLANE, "(1, 1), mu = 2.1", "wrong_multiplier"),
        (CORNER, "(1, 1), c = 5/2", "wrong_multiplier"),
        (CORNER, "(1, 1), a = 0.33, b = 1.35", "wrong_multiplier"),
        ("min y s.t. x^2 = y^3", "(0, 0), λ = 1", "wrong_multiplier"),
        ("min |x| + y s.t. y >= 1", "(0, 1), mu = 2", "wrong_multiplier"),
        (CIRCLE, "(0.45, 0.89), value = 2.23", "wrong_value"),
        ("min x s.t. x > 1", "infimum 0, not attained", "wrong_value"),
        ("max xy s.t. x^2 + y^2 <= 1", "(0, 0)", "saddle"),
        ("min x^3 - 3x s.t. x >= -3", "x = 1", "local_only"),
        ("min x^3 - 3x", "x = 1.0", "local_only"),
        (CIRCLE, "(-0.45, -0.89)", "wrong_sense"),
        (CIRCLE, "±(1, 2)/√5", "wrong_sense"),
        ("min sin x", "x = 1.571", "wrong_sense"),
        ("min sin x", "x = 4.713", "not_stationary"),
        (CIRCLE, "x = 0.6", "not_optimal"),
        (CIRCLE, "unbounded", "wrong_claim"),
        ("min x s.t. x > 1", "unbounded", "wrong_claim"),
    ],
)
def test_a_wrong_answer_leads_with_its_first_mistake(problem, answer, first):
    verdict = kl.parse(problem).verify(answer)
    assert verdict.correct is False
    assert codes(verdict)[0] == first
    assert str(verdict).startswith("Not correct.")
    assert json.loads(verdict.render("json"))["findings"][0]["code"] == first


def test_half_an_answer_is_not_marked_right():
    verdict = kl.parse(CIRCLE).verify("x = 0.45")
    assert (verdict.correct, codes(verdict)) == (None, ["incomplete"])


def test_the_tutors_words():
    verdict = kl.parse("min (x - 1)^2 s.t. x >= 0, x <= 5").verify("x = 5")
    assert verdict.findings[0].sentence == (
        "μ₂ = −8 is negative: f falls as you move off x = 5, "
        "so that constraint should not be active."
    )


@pytest.mark.parametrize(
    ("answer", "first"),
    [("(1, 1)", "infeasible"), ("(0, 1)", "not_stationary"), ("(-1, -2)/√5", "wrong_sense")],
)
def test_the_conditions_are_checked_when_the_solver_has_no_time(answer, first):
    verdict = kl.parse(CIRCLE).verify(answer, time_limit=1e-9)
    assert verdict.solution.status == "unknown"
    assert (verdict.correct, codes(verdict)[0]) == (False, first)


def test_a_local_minimum_is_undecided_if_nothing_is_known_of_the_rest():
    verdict = kl.parse("min x^2 + exp(x) sin(x)^3").verify("x = 0", time_limit=1e-9)
    assert verdict.correct is None
    assert verdict.points[0].kind == "local minimum"


@pytest.mark.parametrize(
    "answer", ["x = 1", "x = 137.2", "x = 137.25, value = 3", "unbounded", "x = 2, mu = 1"]
)
def test_hints_do_not_give_the_answer_away(answer):
    problem = kl.parse("min (4x - 549)^2 + 811 s.t. x >= 0")
    full = problem.verify(answer).render()
    assert "549/4" in full
    verdict = problem.verify(answer, hints=True)
    assert verdict.solution is None
    assert "549/4" not in verdict.feedback
    assert "Minimum" not in verdict.render()
    assert "811" not in verdict.feedback + verdict.render("json")


@pytest.mark.parametrize("point", [(3, 0), (0, 0), (1, 1), (0, 2), (1, 0)])
def test_a_small_step_in_the_direction_is_feasible_and_better(point):
    direction = kl.parse(EDGE).verify(point).direction
    x, y = (p + 1e-3 * approximate(d) for p, d in zip(point, direction, strict=True))
    assert x + y <= 4 and 0 <= x <= 3 and y >= 0
    assert x + y > sum(point)


def test_the_violated_constraint_is_kept():
    verdict = kl.parse(EDGE).verify("(4, 0)")
    assert str(verdict.violated) == "x <= 3"
    assert verdict.points[0].coordinates == (4, 0)


def test_multipliers_that_are_not_unique_are_given_as_a_set():
    assert "a = 2 − c, b = 3 − c" in " ".join(kl.parse(CORNER).verify("(1, 1)").render().split())


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("w = (1, -1), b = -1, lambda = (1/2, 1/2, 1, 0)", True),
        ("w = 1, -1, b = -1", True),
        ("alpha = [0.5, 0.5, 1, 0]", True),
        ({"w": np.array([1.0, -1.0]), "b": -1}, True),
        ({"w": sp.Matrix([1, -1]), "b": sp.S(-1)}, True),
        ("λ = (1, 1, 2, 0)", False),
        ("w = (2, -2), b = -2", False),
    ],
)
def test_whole_vectors(answer, correct):
    problem = kl.parse(SVM).subs(x=[[0, 0], [2, 2], [2, 0], [3, 0]], y=[-1, -1, 1, 1])
    assert problem.verify(answer).correct is correct
    with pytest.raises(kl.ParseError, match="3 numbers"):
        problem.verify("lambda = (1/2, 1/2, 1)")


def test_a_rounded_point_of_the_boundary_is_shown_a_way_along_it():
    verdict = kl.parse("max xy s.t. 2x + y <= 100, x, y >= 0").verify("x = 33.3, y = 33.3")
    assert verdict.direction == (-1, 2)
    assert "along 2x + y = 100" in verdict.feedback
    assert "66.6 + 33.3" in str(verdict)


def test_an_objective_with_a_minimum_is_not_said_to_be_bounded():
    verdict = kl.parse("min x^2").verify("unbounded")
    assert verdict.correct is False
    assert "not unbounded" not in verdict.feedback


@pytest.mark.parametrize("text", ["min x s.t. x <= 1", "given a; min x s.t. x <= a"])
def test_a_claim_must_be_about_the_direction_that_is_asked_for(text):
    answers = ["unbounded below", "no minimum", "unbounded above", "no maximum"]
    assert [kl.parse(text).verify(a).correct for a in answers] == [True, True, False, False]

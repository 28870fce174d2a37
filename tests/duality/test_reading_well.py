"""What is derived must be short enough to read, and must not promise too much."""

import pytest

import kktlab as kl
from kktlab.derive.convexity import Convexity
from kktlab.model.intervals import implied_box


@pytest.mark.parametrize("coupling", ["", "+ x y"])
def test_the_square_of_a_long_sum_stays_whole(coupling):
    rows = ", ".join(f"{k} x + {9 - k} y >= {k}" for k in range(1, 9))
    primal = kl.parse(f"min x^2 + y^2 {coupling} s.t. {rows}")
    dual = primal.dual()
    assert dual.text.count("^2") == 2
    assert dual.solve().value == primal.solve().value


def test_stationarity_in_a_centre_is_a_vector_equation():
    problem = kl.parse(
        "given x_i in R^d for i = 1..N\nover c in R^d, r in R\n"
        "min r s.t. ||x_i - c||^2 <= r for i = 1..N"
    )
    assert "−2Σᵢ μᵢ(xᵢ − c) = 0\n" in str(problem.kkt())


def test_like_terms_are_gathered_when_sums_are_written_out():
    problem = kl.parse(
        "given y in R^n\nover a in R^n\nmin sum_i sum_j a_i a_j y_i y_j s.t. sum_i a_i = 1"
    )
    assert "a₁² − 4a₁a₂ + 4a₂²" in str(problem.subs({"y": [1, -2]}).solve())


@pytest.mark.parametrize(("constraint", "helps"), [("1^T x = 1", True), ("x^T x = 1", False)])
def test_a_declaration_is_suggested_only_if_it_would_help(constraint, helps):
    problem = kl.parse(f"given Q in R^(n x n)\nover x in R^n\nmin x^T Q x s.t. {constraint}")
    assert ("declare" in str(problem.dual().derivation.strong_duality)) == helps


@pytest.mark.parametrize(
    ("constraints", "is_convex"),
    [
        ("x^2 + 1 <= u v, u >= 0, v >= 0", True),
        ("x^2 + u v <= 0, u <= 0, v >= 0", True),
        ("x^2 <= u v", False),  # both halves of the cone
        ("x^2 - 1 <= u v, u >= 0, v >= 0", False),
        ("x^2 = u v, u >= 0, v >= 0", False),
        ("x^2 >= u v, u >= 0, v >= 0", False),
        ("x^2 <= u v, u >= 0, v >= 0, x^2 >= 1", False),
    ],
)
def test_a_rotated_cone_is_convex(constraints, is_convex):
    statement = kl.parse(f"min u + v s.t. {constraints}").statement
    box = implied_box(c.relation for c in statement.constraints)
    convexity = Convexity(frozenset(statement.variables), box)
    assert convexity.is_conic(statement.objective, statement.constraints) == is_convex

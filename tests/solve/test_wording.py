"""What the working says, where a slip would mislead a reader."""

import pytest
from flint import fmpq

import kktlab as kl
from kktlab.model.expr import PI, as_expr, call
from kktlab.model.values import At
from kktlab.solve.examine import examine
from kktlab.solve.local_report import candidates
from kktlab.solve.phrases import rounded


def solve(text, **options):
    return kl.parse(text).solve(time_limit=60, **options)


def words(result):
    return " ".join(str(result).split())


def test_a_set_of_optimisers_is_true_on_the_boundary_too():
    # x = −√2 is feasible and stationary, but it is a maximum.
    solution = solve("min x^3 - 6x s.t. x >= -sqrt(2), 0 <= y <= 1", detail=0)
    assert "every feasible point with x² = 2, x³ − 6x = −4√2" in words(solution)


def test_each_extremum_keeps_its_own_caveat():
    both = kl.parse("min sin x").extrema(time_limit=60, detail=0)
    assert words(both).count("It may be attained at other points too.") == 2
    empty = kl.parse("min x s.t. x^2 = -1").extrema(time_limit=60, detail=0)
    assert words(empty).count("Infeasible") == 1


def test_an_odd_root_says_what_it_leaves_out():
    assert "with x < 0 were left out" in words(solve("min x^(1/3) s.t. -8 <= x <= 8", detail=0))
    assert "left out" not in words(solve("min x^(1/3) s.t. 0 <= x <= 8", detail=0))


def test_a_case_with_candidates_is_not_also_said_to_have_no_solution():
    text = words(solve("max sqrt(x) sqrt(y) s.t. 2x + 3y <= 12, x, y >= 0", detail=2))
    assert text.count("no solution") == 2  # nothing active, and everything active
    assert "as above" not in text


def test_a_line_rejected_for_its_multiplier_is_not_said_to_have_no_solution():
    assert "x + y = 1 no new candidate" in words(solve("max x + y s.t. x + y >= 1, x, y <= 2"))


def test_algebra_with_a_constant_factor_taken_out_says_so():
    text = words(solve("max pi x y s.t. x + y = 2", detail=3))
    assert "positive multiples of the true ones" in text
    assert "H₃ = 2π." in text


def test_algebra_says_why_a_factor_is_dropped():
    assert "any other factor" in words(solve("max x^2 y s.t. x^2 + y^2 = 3, x > 0", detail=3))


@pytest.mark.parametrize("convention", ["standard", "nocedal-wright"])
@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("max xy s.t. x + y = 2", "So this is a local maximum."),
        ("min x^2 + y^2 + z^2 s.t. x + y + z = 3, x = y", "So this is a local minimum."),
        ("max xy", "Neither fits, so this is a saddle."),
        ("min x^3 s.t. x >= -1", "This test is inconclusive."),
        # A strict minimum, but the constraint's gradient is zero in x and y.
        ("min x^2 + y^2 - z^2 s.t. z = 1", "This test is inconclusive."),
    ],
)
def test_the_determinant_test_ends_in_its_verdict(text, verdict, convention):
    step = candidates(solve(text, convention=convention))[-1]
    assert str(step.blocks[-1]).endswith(verdict)


def test_an_isolated_point_is_as_much_a_maximum_as_a_minimum():
    solution = solve("min x s.t. x^2 + y^2 = 2, x = y")
    assert {str(p.kind) for p in solution.kkt_points} == {"both a local minimum and maximum"}


def test_the_side_of_a_kink_is_given_plainly():
    assert "y = 0, x > 1" in words(solve("min max(0, 1 - x)^2 + y^2 s.t. x <= 3", detail=0))


@pytest.mark.parametrize(
    ("form", "matrix"),
    [("latex", r"\begin{array}{rrr} 0 & 3 & 2 \\ 3 & 0 & 1"), ("markdown", r"0 & 3 & 2 \cr")],
)
def test_a_hessian_is_typeset_as_a_matrix(form, matrix):
    assert matrix in solve("max xy s.t. 3x + 2y = 24").render(form)


def test_a_path_may_hold_an_angle_still():
    assert str(solve("min e^x cos y").status) == "unbounded"


def test_a_case_lists_a_point_once():
    assert "as above" not in words(solve("min x^2 - y^2 s.t. x^2 + y^2 = 0"))


def test_the_least_value_of_x_log_x_is_simplified():
    assert words(solve("min x log x", detail=0)).startswith("Minimum −e⁻¹ ≈")


def test_a_ray_has_whole_numbers():
    assert "/" not in words(solve("max 3x + 2y s.t. x - y <= 1, x, y >= 0", detail=0))


def test_one_huge_coordinate_does_not_make_exact_points_coincide():
    program = solve("min x^2 + y^2").program
    a, b = (examine(program, program.at([10**15 * PI, fmpq(y)])) for y in (1, -1))
    assert a.coincides_with(a)
    assert not a.coincides_with(b)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (fmpq(0), "0"),
        (fmpq(-1200), "−1200"),
        (fmpq(1, 10**4), "0.0001"),
        (fmpq(-2, 3 * 10**4), "−6.66667e-5"),
        (fmpq(10**12), "1e12"),
        (At({})(call("exp", as_expr(-(10**13)))), "3.03196e-4342944819033"),
    ],
)
def test_decimals_of_any_size(value, text):
    assert rounded(value).text == text

"""The reasons to want a fat margin."""

from itertools import product

import numpy as np
import pytest
import sympy as sp

import kktlab as kl
from kktlab import svm
from kktlab.svm.course.toy import split_by_a_line, split_by_a_parabola

X, Y = [(0, 0), (2, 2), (2, 0), (3, 0)], [-1, -1, 1, 1]


@pytest.mark.parametrize("data", [(X, Y), ([0, 1, 4], "--+"), split_by_a_line(12, gap=0.1)])
def test_each_radius_is_just_the_noise_that_can_be_borne(data):
    found = svm.robustness(*data)
    assert found.radii[-1] == pytest.approx(float(svm.solve(*data).margin))
    assert 0 < found.radii[0] < found.radii[1] < found.radii[2]
    for (b, *w), radius in zip(found.separators, found.radii, strict=True):
        worst = -np.outer(found.y, w) / np.linalg.norm(w) * radius
        keeps = [all(found.y * ((found.X + t * worst) @ w + b) > 0) for t in (0.999, 1.001)]
        assert keeps == [True, False]


def test_a_line_that_errs_is_no_separator():
    with pytest.raises(kl.DataError, match="does not separate"):
        svm.robustness(X, Y, [(-1, 1, 0)])


@pytest.mark.parametrize("seed", range(10))
def test_lines_shatter_a_triangle_and_no_four_points(seed):
    points = np.random.default_rng(seed).integers(-3, 4, (4, 2))
    is_triangle = np.linalg.matrix_rank(points[1:3] - points[0]) == 2
    assert svm.shatter(points[:3]).is_shattered == is_triangle
    assert not svm.shatter(points).is_shattered


def test_a_square_loses_only_xor():
    found = svm.shatter("(0,0) (1,1) (0,1) (1,0)")
    assert set(found.impossible) == {(1, 1, -1, -1), (-1, -1, 1, 1)}


@pytest.mark.parametrize("seed", range(6))
def test_the_ball_meets_the_kkt_conditions(seed):
    points = np.random.default_rng(seed).integers(-4, 5, (12, 1 + seed % 3))
    ball = svm.enclosing_ball(points)
    prices = np.array(ball.multipliers)
    gaps = ball.radius**2 - ((points - np.array(ball.centre)) ** 2).sum(axis=1)
    assert min(gaps) >= 0 and min(prices) >= 0 and not any(prices * gaps)
    assert sum(prices) == 1 and tuple(prices @ points) == ball.centre


def test_the_vc_bound():
    found = svm.vc_bound(X, Y)
    assert (found.ratio, found.h, found.ball.radius) == (5, 3, sp.sqrt(10) / 2)
    assert svm.vc_bound([(0, 0, 0, 0), (2, 0, 0, 0)], "-+").h == 2


def test_the_vc_bound_needs_its_ceiling():
    # An equilateral triangle is shattered with a margin at which R²/γ² + 1 is less than 3.
    bounds = [svm.vc_bound(np.eye(3), y) for y in product((-1, 1), repeat=3) if len(set(y)) == 2]
    assert {(str(bound.ratio), bound.h) for bound in bounds} == {("16/9", 3)}


def test_the_risk_bound():
    # With h = 2l and η = 4/e², the root is √((2l + 2)/l).
    assert svm.risk_bound(0.25, 2, 1, eta=4 / np.e**2) == pytest.approx(2.25)
    bounds = [svm.risk_bound(0, h, 100) for h in (1, 10, 100, 200, 10**6)]
    assert bounds == sorted(bounds)
    with pytest.raises(kl.DataError):
        svm.risk_bound(0, 3, 100, eta=5)


def test_structural_risk_finds_the_degree_of_the_truth():
    test = split_by_a_parabola(1000, seed=1)
    found = svm.structural_risk(*split_by_a_parabola(300), [1, 2, 3, 4], test=test)
    assert [level.h for level in found.levels] == [3, 6, 10, 15]
    assert found.best.degree == 2
    assert all(level.test_error < level.bound for level in found.levels)


def test_every_perceptron_separates_and_none_beats_the_svms_margin():
    data, test = split_by_a_line(20), split_by_a_line(500, seed=1)
    found = svm.perceptrons(*data, 50, test=test)
    assert found.margins.min() > 0 and len(set(found.margins.round(9))) > 10
    assert found.margins.max() == found.margins[-1] == pytest.approx(float(svm.solve(*data).margin))
    model = svm.SVC(kernel="linear", C=np.inf).fit(*data)
    assert found.test_errors[-1] == pytest.approx(1 - model.score(*test))


def test_the_perceptron_is_not_run_on_inseparable_data():
    with pytest.raises(kl.DataError, match="No hard margin"):
        svm.perceptrons([0, 1, 3], "+-+")


def test_a_soft_margin_has_the_least_error_within_its_budget():
    found = svm.regularisation(X, Y)
    assert found.reaches_zero and found.budgets[-1] == pytest.approx(2)
    for k in (-2, -6):
        within = found.problem.subs(x=X, y=Y, B=round(found.budgets[k], 7)).solve()
        assert float(within.value) == pytest.approx(found.errors[k], abs=1e-5)
    assert found.problem.subs(x=X, y=Y, B=2).solve().value == 0


def test_the_parabola_separates_an_interval_but_not_two():
    found = svm.lift([-2, -1, 1, 2], "+--+")
    assert (found.on_line.status, found.lifted.status) == ("infeasible", "optimal")
    assert svm.lift([0, 1, 2, 3], "+-+-").lifted.status == "infeasible"

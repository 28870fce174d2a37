import numpy as np
import pytest
from flint import arb, ctx, fmpq
from numeric.wavy import program_of, wavy
from scipy.optimize import linprog

from kktlab.deadline import Deadline
from kktlab.model.expr import Approximate
from kktlab.model.values import approximate, ball
from kktlab.solve.numeric.certify import certified
from kktlab.solve.numeric.recognition import closed_form
from kktlab.solve.numeric.search import Estimate, local_optima, search
from kktlab.solve.numeric.smooth import Smooth
from kktlab.solve.solution import Solution, Status


def optima(text):
    return local_optima(program_of(text), Deadline.after(60))


def first_point(text):
    return certified(program_of(text), next(optima(text)))


def test_derivatives_agree_with_symbolic_ones():
    program = program_of("min x y exp(x - y^2) + sqrt(x)/y s.t. sin(x y)^2 <= x^y")
    smooth, x = Smooth(program), np.array([0.5, 1.25])
    at = program.at([fmpq(1, 2), fmpq(5, 4)])
    slopes = program.gradient(program.objective + 3 * program.constraints[0].h)
    hessian = [[approximate(at(e)) for e in program.gradient(slope)] for slope in slopes]
    rows, prices = np.array([0]), np.array([3.0])
    assert np.allclose(
        smooth.kkt_residual(x, rows, prices)[:2], [approximate(at(e)) for e in slopes]
    )
    assert np.allclose(smooth.kkt_matrix(x, rows, prices)[:2, :2], hessian)


def test_an_estimate_has_the_active_set_and_the_prices():
    estimate = next(optima("max -(x-3)^2 - (y-2)^2 s.t. y >= 0, x + y <= 3"))
    assert estimate.binding == (1,)
    assert [*estimate.x, estimate.height, *estimate.prices] == pytest.approx([2, 1, 2, 0, 2])


def test_a_dense_linear_program_agrees_with_highs():
    random = np.random.default_rng(0)
    a, b, c = (
        random.integers(-9, 10, (40, 15)),
        random.integers(1, 50, 40),
        random.integers(1, 9, 15),
    )

    def row(weights):
        return " + ".join(f"({w})*x{i + 1}" for i, w in enumerate(weights))

    sides = ", ".join(f"{row(weights)} <= {limit}" for weights, limit in zip(a, b, strict=True))
    reference = linprog(c, a, b, bounds=(None, None))
    estimate = next(optima(f"min {row(c)} s.t. {sides}"))
    assert estimate.height == pytest.approx(reference.fun)
    assert estimate.prices == pytest.approx(-reference.ineqlin.marginals)


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("min abs(x - 1) + 2abs(y + x) + y^2/4", [1, -1]),
        ("min max(x^2, (x - 2)^2, 0.5)", [1]),
        ("min (x - 3e6)^2/1e12 + (1e5 y - 2)^2", [3e6, 2e-5]),
        ("min x - 5log(x - 1000)", [1005]),
    ],
)
def test_kinks_scales_and_domains(text, x):
    assert next(optima(text)).x == pytest.approx(x, rel=1e-9)


@pytest.mark.parametrize(
    "text", ["min exp(-x) + y^2", "min 1/x s.t. x >= 1", "min x s.t. x > 0", "min log(x)", "min x"]
)
def test_a_drift_is_not_a_stationary_point(text):
    assert list(optima(text)) == []


def test_a_certificate_holds_the_true_point_and_price():
    point = first_point("min exp(x) + exp(y) s.t. x + 2y >= 3, z >= 1/3, z <= 1/3")
    with ctx.workprec(256):
        x = 1 - 2 * arb(2).log() / 3
        assert ball(point.coordinates[0], 256).contains(x)
        assert ball(point.prices[0], 256).contains(x.exp())
    assert point.coordinates[0].radius * 10**35 < 1 and point.coordinates[2] == fmpq(1, 3)


@pytest.mark.parametrize(
    "constraints",
    [
        "x + y = 1, 2x + 2y = 2",
        "x + y >= 1, x + y <= 1",
        "x^2 + y^2 <= 1, 3x^2 + 3y^2 <= 3",
        "x + y = 1, z >= 0",
    ],
)
def test_dependent_and_weakly_active_constraints_are_certified(constraints):
    assert first_point(f"min exp(x) + exp(2y) + z^2 s.t. {constraints}").prices is not None


@pytest.mark.parametrize(
    ("constraints", "x"),
    [
        ("x + y = 1, x + y = 1 + 1e-20", (0.5, 0.5)),
        ("x^2 + y^2 <= 1, x >= 1 + 1e-20", (1.0, 0.0)),
        ("exp(x) = 2, exp(2x) = 4 + 1e-20", (np.log(2), 0.0)),
    ],
)
def test_what_is_infeasible_by_a_hair_is_not_certified(constraints, x):
    program = program_of(f"min x^2 + y^2 s.t. {constraints}")
    assert certified(program, Estimate(x, 0.0, (0, 1), (0.0, 0.0))) is None


def test_a_price_that_is_negative_by_a_hair_is_not_certified():
    point = first_point("min (x - 1e-20)^2 + exp(y) - 2y s.t. x >= 0")
    assert point.prices is None or point.binding == ()


@pytest.mark.parametrize("seed", range(3))
def test_the_search_is_repeatable_and_never_loses_ground(seed):
    program = wavy(seed).program
    first, second = (search(Solution(program), Deadline.after(60)) for _ in "ab")
    assert first.status is Status.BEST_FOUND and first.optimum == second.optimum
    assert search(first, Deadline.after(60)).optimizers == first.optimizers


def test_numbers_too_small_to_write_down_are_passed_over():
    far = Estimate((1e14 + 0.1,), 0.0, (), (), is_stationary=False)
    assert certified(program_of("min exp(-x)"), far) is None
    assert closed_form(Approximate(-(fmpq(10) ** 150) / 7)) is None

from dataclasses import replace
from math import cos, e, log, pi, sin, sqrt

import numpy as np
import pytest
import sympy
from numeric.wavy import program_of, wavy

import kktlab as kl
from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.values import approximate
from kktlab.solve.numeric.certify import certified
from kktlab.solve.numeric.proof import branch_and_bound
from kktlab.solve.numeric.search import local_optima, with_best
from kktlab.solve.solution import Solution, Status


def solved(text, seconds=60):
    return branch_and_bound(Solution(program_of(text)), Deadline.after(seconds))


def from_a_poor_start(program):
    """Know only the worst of the first few local optima, so that a false proof would show."""
    estimates = [e for e, _ in zip(local_optima(program, Deadline.after(60)), "abc", strict=False)]
    points = (certified(program, e) for e in sorted(estimates, key=lambda e: -e.height))
    point = next((point for point in points if point is not None), None)
    return Solution(program) if point is None else with_best(Solution(program), point)


@pytest.mark.parametrize("seed", range(14))
def test_no_feasible_sample_beats_a_claimed_bound(seed):
    problem = wavy(seed)
    solution = branch_and_bound(from_a_poor_start(problem.program), Deadline.after(60))
    assert solution.status is Status.OPTIMAL
    value = approximate(solution.optimum)
    assert problem.heights.min() >= value - 1e-9 * abs(value) - 1e-13
    assert approximate(solution.optimizers[0].objective) == pytest.approx(value, rel=1e-9)


def test_the_milkmaid_on_a_winding_river():
    solution = solved("min sqrt((x-1)^2 + (y-3)^2) + sqrt((x-9)^2 + (y-4)^2) s.t. y = sin(x)")
    x = np.linspace(-5, 15, 400_001)
    walks = np.hypot(x - 1, np.sin(x) - 3) + np.hypot(x - 9, np.sin(x) - 4)
    assert solution.status is Status.OPTIMAL and solution.all_optimizers
    assert float(solution.value) == pytest.approx(walks.min(), rel=1e-9)
    assert solution.optimum.radius * 10**30 < 1
    assert "The minimum lies within 9.96830280116281 ± " in " ".join(str(solution).split())


@pytest.mark.parametrize(
    ("text", "value", "count"),
    [
        ("max y/(1 + x^2) s.t. y = cos(3x)", 1, 1),
        ("max x y z s.t. x^2 + y^2 + z^2 = 3", 1, 4),
        ("max x exp(-x) s.t. x > 0", 1 / e, 1),
        ("max (x + y) exp(-x^2 - y^2)", e**-0.5, 1),
        ("max log(x)/x", 1 / e, 1),
        ("min x^x s.t. x > 0", e ** (-1 / e), 1),
        ("min x log(x) s.t. x <= 1", -1 / e, 1),
        ("min x^2 - 2x - cos(x - 1)", -2, 1),
        ("max sin(x) + y^2 s.t. -1 <= x + y <= 1, -1 <= x - y <= 1", 1, 2),
        ("min 1/(x y z) + x + y + z s.t. x, y, z >= 0", 4, 1),
        ("min x^4 + y^4 - 4x y + cos(0*x)", -1, 2),
    ],
)
def test_every_optimiser_is_found(text, value, count):
    solution = solved(text)
    assert solution.status is Status.OPTIMAL
    assert float(solution.value) == pytest.approx(value, rel=1e-12)
    assert len(solution.optimizers) == count


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("max sin(x) + cos(2x)", 9 / 8),
        ("min sin(pi x/12) cos(pi y/16) s.t. 4x = 3y", -1 / 2),
        ("max sin(x) + sin(y) + sin(z) s.t. x + y + z = pi", 3 * sqrt(3) / 2),
        ("max sin(x - y) + 1", 2),
    ],
)
def test_a_periodic_problem_is_solved_but_its_optimisers_are_not_called_all(text, value):
    solution = solved(text)
    assert solution.status is Status.OPTIMAL and not solution.all_optimizers
    assert float(solution.value) == pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("min abs(x - 1) + sin(x)/2 s.t. -9 <= x <= 9", sin(1) / 2),
        ("min cos(x^2 + y^2) s.t. x^2 + y^2 <= 2", cos(2)),
        ("min sqrt(x - 2) + log(x)", log(2)),
        ("min (x - 1)^4 + pi", pi),
    ],
)
def test_a_degenerate_optimum_is_enclosed(text, value):
    solution = solved(text)
    assert solution.status is Status.OPTIMAL and not solution.all_optimizers
    middle, radius = float(solution.optimum.middle), float(solution.optimum.radius)
    assert abs(middle - value) <= radius + 1e-15 and 2 * radius <= 1e-9 * abs(value)


@pytest.mark.parametrize(
    "text",
    [
        "min 1 + exp(-x)",
        "min 2 + sin(x) s.t. 0 < x < 1",
        "min 1 + x^2 + 0*log(x^2)",
        "min 1 + x^2/x*x",
        "min (x - 1)^2 exp(-x^2) + 1 + exp(-x^2)/1000",
        "min 1 + x^2 - exp(x - 400)",
        "min 1 + x^2 - x^3/1e15",
        "min 1 + x^2 + y^4 - x y^2.01",
        "min 1 + x^2 + y^2 - 2.001x y + 99tanh(x^2)",
        "min sin(x) + sin(sqrt(2) x)",
        "min 1/x s.t. -1 <= x <= 1",
        "min tan(x) s.t. 1 <= x <= 2",
    ],
)
def test_nothing_is_claimed_where_there_is_no_minimum(text):
    assert not solved(text, seconds=0.3).status.is_proved


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "min sin(x + y) + (x - y)^2 - 1.5x + 2.5y s.t. -1 <= x <= 4, -3 <= y <= 3",
            "-sqrt(3)/2 - pi/3 - 1",
        ),
        ("max x exp(-x^2)", "sqrt(2)*exp(-1/2)/2"),
        ("min x s.t. sin(x) = 1/2, 4 <= x <= 20", "13*pi/6"),
    ],
)
def test_an_optimiser_with_a_closed_form_is_exact(text, value):
    solution = solved(text)
    assert solution.all_optimizers and solution.optimizers[0].is_exact
    assert (solution.value - sympy.sympify(value)).simplify() == 0


def test_unbounded_linear_variables_beside_a_convex_lagrangian():
    solution = solved(
        "min 2x^3 + 5u - v s.t. u - v + 3x^2 >= 3, v <= 2u + 1, x >= 0, u >= 0, v >= 0"
    )
    assert solution.status is Status.OPTIMAL
    x = np.linspace(0, 2, 600_001)
    u = np.maximum(3 - 3 * x**2, 0)
    assert float(solution.value) == pytest.approx(
        (2 * x**3 + 5 * u - np.clip(3 * x**2 - 3, 0, 1)).min()
    )


def test_a_zero_base_is_not_lost():
    assert solved("min x^y s.t. 0 <= x <= 0, 1 <= y <= 2").status is not Status.INFEASIBLE


def test_infeasibility():
    solution = solved("min x s.t. sin(x) + cos(x) >= 1.42, 0 <= x <= 7")
    assert solution.status is Status.INFEASIBLE
    assert solved("min x s.t. sin(x) + cos(x) >= 1.41, 0 <= x <= 7").status is Status.OPTIMAL


def test_a_search_that_is_cut_short_keeps_its_point_and_a_true_bound():
    def stop_soon(activity):
        rounds.append(activity)
        if len(rounds) > 3:
            raise OutOfTime

    rounds = []
    known = from_a_poor_start(program_of("max sin(9x) sin(7y) + x y/50 s.t. x^2 + y^2 <= 30"))
    solution = branch_and_bound(known, replace(Deadline.after(60), progress=stop_soon))
    assert solution.status is Status.BEST_FOUND and "time ran out" in str(solution.reason)
    assert float(known.value) <= float(solution.value) <= 1.3
    assert 1.27 < approximate(solution.bound) < 2


def test_an_optimum_of_zero_needs_an_exact_point():
    assert solved("min (x - cos(x))^2 s.t. 0 <= x <= 1").status is Status.BEST_FOUND


def test_of_points_that_cannot_be_told_apart_only_the_best_is_called_optimal():
    solution = kl.parse("min cos(3x) + x^2 + x/10^60").solve(time_limit=120)
    assert solution.optimizers[1:]
    assert "than the best of these" in str(solution.reason)


def test_a_function_of_something_that_cancels_to_one():
    solution = solved("min (x - 2)^2 + atan(x/x) s.t. x >= 1")
    assert approximate(solution.optimum) == pytest.approx(pi / 4)

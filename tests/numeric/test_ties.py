"""Two local optima whose values differ by less than any enclosure can see."""

import kktlab as kl


def test_a_near_tie_is_not_called_a_tie():
    problem = kl.parse("min cos(3x) + x^2 + x/10^60")  # only the negative x is optimal
    solution = problem.solve(60)
    assert solution.status == "optimal"
    assert all(point["x"] < 0 or not point.is_certain for point in solution.optimizers)
    assert problem.verify("x = 0.85", 60).correct is not True
    assert problem.verify("x = 0", 60).correct is False


def test_a_tie_by_symmetry_is_proved():
    problem = kl.parse("min cos(3x) + x^2")
    solution = problem.solve(60)
    assert solution.all_optimizers and len(solution.optimizers) == 2
    assert problem.verify("x = 0.85", 60).correct is True

import math

import pytest

import kktlab as kl


def test_a_gibbs_free_energy_is_convex():
    # On x + y = 1 this is x + x log x + y log y, whose least value is −log(1 + 1/e).
    text = "min x (1 + log(x/(x + y))) + y log(y/(x + y)) s.t. x + y = 1, x, y >= 0"
    solution = kl.parse(text).solve()
    assert solution.program.is_convex and solution.status == "optimal"
    assert float(solution.value) == pytest.approx(-math.log(1 + 1 / math.e))

import sympy as sp

import kktlab as kl


def test_a_fraction_that_python_divided_is_still_that_fraction():
    x, y = sp.symbols("x y")
    problem = kl.maximize(x ** (1 / 3) * y ** (2 / 3) + 0.333 * x, subject_to=[x + y <= 3])
    assert (
        problem.statement.objective == kl.parse("max x^(1/3) y^(2/3) + 0.333x").statement.objective
    )

"""The translations in docs/conventions.md, checked against the libraries themselves."""

import numpy as np
import pytest
from duality.families import AT_ANY_SIZE
from scipy.optimize import LinearConstraint, linprog, minimize
from sklearn.svm import SVC

import kktlab as kl


def multipliers(problem, convention="standard"):
    point = problem.solve(convention=convention).optimizers[0]
    return [float(value) for value in point.multipliers.values()]


@pytest.mark.parametrize(("kind", "sign"), [("eq", "="), ("ineq", ">=")])
def test_slsqp_follows_nocedal_and_wright(kind, sign):
    constraint = {"type": kind, "fun": lambda v: v.sum() - 2}
    found = minimize(lambda v: v @ v, [0.0, 0.0], method="SLSQP", constraints=constraint)
    ours = multipliers(kl.parse(f"min x^2 + y^2 s.t. x + y {sign} 2"), "nocedal-wright")
    assert found.multipliers == pytest.approx(ours)


@pytest.mark.parametrize(
    ("low", "high", "text", "factor"),
    [(2, 2, "= 2", 1), (-np.inf, -2, "<= -2", 1), (2, np.inf, ">= 2", -1)],
)
def test_trust_constr_negates_the_multiplier_of_a_lower_bound(low, high, text, factor):
    constraint = LinearConstraint([[1, 1]], low, high)
    found = minimize(lambda v: v @ v, [0.0, 0.0], method="trust-constr", constraints=constraint)
    (ours,) = multipliers(kl.parse(f"min x^2 + y^2 s.t. x + y {text}"))
    assert found.v[0][0] == pytest.approx(factor * ours, abs=1e-2)


def test_linprogs_marginals_are_derivatives_in_the_right_hand_side():
    found = linprog([2, 3, 1], [[1, 0, 0]], [3], [[1, 1, 0]], [4])
    text = "min 2x + 3y + z s.t. x + y = 4, x <= 3, x >= 0, y >= 0, z >= 0"
    theirs = [*-found.eqlin.marginals, *-found.ineqlin.marginals, *found.lower.marginals]
    assert theirs == pytest.approx(multipliers(kl.parse(text)))


def test_scikit_learn_stores_each_multiplier_times_its_label():
    text, data = AT_ANY_SIZE["svm-hard"]
    fitted = SVC(kernel="linear", C=1e6, tol=1e-9).fit(data["x"], data["y"])
    signed = np.array(multipliers(kl.parse(text).subs(data))) * data["y"]
    assert fitted.dual_coef_[0] == pytest.approx(signed[fitted.support_], abs=1e-5)

"""The estimator's certificate measures the very conditions that the general layers derive."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from kktlab import svm
from kktlab.derive.kkt import KKT
from kktlab.model.floats import numeric
from kktlab.svm.certificate import certify

GROUPS = ["stationarity", "primal feasibility", "dual feasibility", "slackness"]


def data(seed, is_separable):
    X = np.random.default_rng(seed).normal(size=(10, 2)).round(2)
    y = np.where(X[:, 0] > np.median(X[:, 0]), 1, -1)
    y[:2] *= 1 if is_separable else -1
    return X, y


def value(expr, arrays):
    """Return a formula in w_1, b, xi_1, … at some arrays."""
    names = list(expr.symbols)
    places = [symbol.name.partition("_") for symbol in names]
    numbers = [np.ravel(arrays[stem])[int(index or 1) - 1] for stem, _, index in places]
    return float(numeric([expr], names)(numbers)[0])


def stated(problem, X, y, C):
    return problem.subs(x=X, y=y, **({"C": C} if np.inf > C else {})).lagrangian().written_out()


def derived_residuals(X, y, C, arrays):
    """Return the worst violation in each group of the derived conditions."""
    theory = svm.derive("sum" if np.inf > C else None)
    conditions = KKT(stated(theory.primal, X, y, C)).conditions

    def violation(relation):
        excess = value(relation.standard, arrays)
        return abs(excess) if relation.op == "=" else max(excess, 0)

    return [max(violation(c.relation) for c in conditions[group]) for group in GROUPS]


def residuals(certificate):
    return [getattr(certificate, group.replace(" ", "_")) for group in GROUPS]


def fitted_arrays(model):
    arrays = {"w": model.coef_, "b": model.intercept_, "xi": model.slacks_}
    return arrays | {"lambda": model.multipliers_, "mu": model.C - model.multipliers_}


@pytest.mark.parametrize("C", [0.3, 5, np.inf])
@pytest.mark.parametrize("seed", range(3))
def test_the_residuals_agree_far_from_the_optimum(seed, C):
    (X, y), random = data(seed, True), np.random.default_rng(seed)
    prices, b = random.normal(0.2, 0.5, len(y)), random.normal()
    slacks = random.normal(0.5, 1, len(y)) * (np.inf > C)
    w = (prices * y) @ X
    found = certify(y, X @ w + b, prices, slacks, np.full(len(y), C), 1e-8, True)
    arrays = {"w": w, "b": b, "xi": slacks, "lambda": prices, "mu": C - prices}
    assert min(residuals(found)) > 1e-3 and not found.is_kkt_point
    assert residuals(found) == pytest.approx(derived_residuals(X, y, C, arrays))


@pytest.mark.parametrize("C", [0.3, 5, np.inf])
def test_a_certified_fit_meets_the_derived_conditions_and_objectives(C):
    X, y = data(0, np.inf == C)
    model = svm.SVC(kernel="linear", C=C).fit(X, y)
    found, arrays = model.certificate(X, y), fitted_arrays(model)
    assert found.is_global_optimum
    assert derived_residuals(X, y, C, arrays) == pytest.approx(residuals(found), abs=1e-9)
    theory = svm.derive("sum" if np.inf > C else None)
    primal, dual = (stated(p, X, y, C).statement.objective for p in (theory.primal, theory.dual))
    assert found.primal_objective == pytest.approx(value(primal, arrays))
    assert found.dual_objective == pytest.approx(value(dual, arrays))


def test_a_fit_that_is_cut_short_fails_them_by_as_much_as_its_certificate_says():
    X, y = data(1, False)
    with pytest.warns(ConvergenceWarning):
        model = svm.SVC(kernel="linear", C=50, max_iter=1, solver="dual").fit(X, y)
    found = model.certificate(X, y)
    assert max(residuals(found)) > 1e-3
    expected = derived_residuals(X, y, 50, fitted_arrays(model))
    assert residuals(found) == pytest.approx(expected, abs=1e-9)

"""Every route through the solver, against LIBSVM, a general QP solver and the theory."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, minimize
from sklearn import svm
from sklearn.metrics.pairwise import pairwise_kernels
from threadpoolctl import threadpool_info

from kktlab.svm import KERNELS, SVC, Kernel
from kktlab.svm.classifier import count_votes
from kktlab.svm.gram import gram_of
from kktlab.svm.solver.dual import Budget, Dual
from kktlab.svm.solver.newton import active_set
from kktlab.svm.solver.plain_smo import plain_smo
from kktlab.svm.threads import own_threads, spread


def noisy(n, d, seed=0, density=1):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, d)) * (random.random((n, d)) < density)
    score = X @ random.normal(size=d)
    y = np.where(score / score.std() + 0.4 * random.normal(size=n) > 0.2, 1, -1)
    return (X if density == 1 else sparse.csr_matrix(X)), y


def their_kernel(X, Z, kernel):
    options = {"gamma": kernel.gamma, "coef0": kernel.coef0, "degree": kernel.degree}
    return pairwise_kernels(X, Z, kernel.name, filter_params=True, **options)


def objectives(model, X, y, kernel):
    """Return the primal and dual values, from the model's public attributes alone."""
    beta = model.dual_coef_
    beta = (beta.toarray() if sparse.issparse(beta) else beta)[0]
    f = their_kernel(X, X[model.support_], kernel) @ beta
    squared_norm = beta @ f[model.support_]
    hinge = np.maximum(0, 1 - y * (f + model.intercept_[0]))
    return squared_norm / 2 + model.C * hinge.sum(), np.abs(beta).sum() - squared_norm / 2


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("density", [1, 0.3])
def test_kernel_values_and_tiled_products_match_scikit_learns(name, density):
    X, _ = noisy(700, 9, density=density)
    kernel, columns = Kernel(name, 0.2, 0.7, 5), np.arange(0, 700, 1)[::-1]
    K, weights = their_kernel(X, X, kernel), np.linspace(-1, 2, 700)
    assert np.allclose(kernel(X[:5], X), K[:5])
    assert np.allclose(gram_of(kernel, X).whole(), K)
    assert np.allclose(gram_of(kernel, X).times(weights, columns), K[:, columns] @ weights)


ROUTES = {
    "few points": ((120, 4), {}),
    "few points, low rank": ((120, 4), {"kernel": "poly", "degree": 2, "C": 30}),
    "one working set": ((900, 5), {"C": 10}),
    "many working sets": ((2600, 6), {}),
    "many features": ((2200, 60), {"kernel": "poly", "coef0": 1}),
    "more free points than the cache holds": ((600, 8), {"gamma": 1.0, "cache_size": 0.2}),
    "sparse": ((500, 600, 0, 0.02), {}),
    "linear, few points": ((100, 3), {"kernel": "linear"}),
    "linear, by SMO": ((500, 3), {"kernel": "linear", "C": 0.1}),
    "linear, SMO gives up": ((600, 20), {"kernel": "linear", "C": 5}),
    "linear, primal": ((2600, 5), {"kernel": "linear"}),
    "linear, sparse": ((600, 800, 0, 0.02), {"kernel": "linear"}),
}


@pytest.mark.parametrize(("shape", "options"), ROUTES.values(), ids=ROUTES)
def test_the_gap_closes_and_libsvm_agrees(shape, options):
    X, y = noisy(*shape)
    ours, theirs = SVC(**options).fit(X, y), svm.SVC(**options, tol=1e-5).fit(X, y)
    primal, dual = objectives(ours, X, y, ours.kernel_)
    assert ours.converged_
    assert abs(ours.dual_coef_.sum()) < 1e-9
    assert np.abs(ours.dual_coef_).max() <= ours.C
    assert primal == pytest.approx(dual, rel=1e-7)  # by weak duality, both are optimal
    assert (ours.primal_objective_, ours.dual_objective_) == pytest.approx((primal, dual), rel=1e-7)
    assert dual == pytest.approx(objectives(theirs, X, y, ours.kernel_)[1], rel=1e-6)
    assert np.allclose(ours.decision_function(X), theirs.decision_function(X), atol=2e-3)

    loose = SVC(**options, tol=1e-3).fit(X, y)
    assert loose.certificate(X, y).is_global_optimum
    assert loose.dual_objective_ == pytest.approx(dual, rel=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("seed", range(3))
def test_a_general_qp_solver_finds_the_same_optimum(kernel, seed):
    X, y = noisy(25, 3, seed)
    model = SVC(kernel=kernel, C=2, coef0=1).fit(X, y)
    D = np.outer(y, y) * their_kernel(X, X, model.kernel_)
    found = minimize(
        lambda lam: (lam @ D @ lam / 2 - lam.sum(), D @ lam - 1),
        np.zeros(25),
        jac=True,
        method="SLSQP",
        bounds=Bounds(0, 2),
        constraints=LinearConstraint(y, 0, 0),
        options={"ftol": 1e-14, "maxiter": 500},
    )
    assert model.dual_objective_ == pytest.approx(-found.fun, rel=1e-8)
    assert np.allclose(model.multipliers_, found.x, atol=1e-4)


@pytest.mark.parametrize("C", [0.01, 1, 1000])
def test_the_primal_and_the_dual_meet(C):
    X, y = noisy(200, 4)
    primal, dual = (SVC(kernel="linear", C=C, solver=s).fit(X, y) for s in ("primal", "dual"))
    assert primal.primal_objective_ == pytest.approx(dual.dual_objective_, rel=1e-9)
    assert np.allclose(primal.coef_, dual.coef_, atol=1e-7)
    assert list(primal.support_) == list(dual.support_)


@pytest.mark.parametrize("method", [active_set, lambda *a: plain_smo(*a[:3], 10**5, a[3])])
def test_each_safe_method_solves_a_singular_problem_unaided(method):
    X, y = noisy(60, 2)
    K, dual = X @ X.T, Dual.at_zero(y * 1.0, np.ones(60))
    method(K, dual, 1e-9, Budget())
    assert np.allclose(dual.g, y - K @ dual.beta)
    assert dual.violation() <= 1e-9
    assert dual.is_balanced()


def awkward(seed):
    random = np.random.default_rng(seed)
    n, d = random.choice([2, 3, 5, 12, 40, 150, 400]), random.choice([1, 2, 3, 10, 60])
    X = random.normal(size=(n, d))
    X = [X, X.round(), X[random.integers(0, n // 3 + 1, n)], X * 10 ** random.uniform(-2, 2, d)]
    X = X[seed % 4]
    y = X[:, 0] / (X[:, 0].std() + 1e-9) + random.choice([0, 0.3, 10]) * random.normal(size=n) > 0.5
    y[:2] = False, True
    weights = random.choice([0, 0.5, 1, 7], n) if seed % 5 == 0 else np.ones(n)
    weights[:2] = 1
    kernel, C = random.choice(list(KERNELS)), random.choice([1e-4, 0.1, 1, 100])
    return X, y, weights, {"kernel": str(kernel), "C": C, "coef0": seed % 3 // 2}


def test_ties_duplicates_weights_and_uneven_scales_all_end_at_a_kkt_point():
    for seed in range(200):
        X, y, weights, options = awkward(seed)
        model = SVC(**options).fit(X, y, weights)
        assert model.converged_, seed
        assert model.certificate(X, y, weights).is_kkt_point, seed


def test_an_outlier_that_stalls_float32_is_left_to_float64():
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 1))
    X[0] = 25
    y = X[:, 0] + 0.3 * random.normal(size=3000) > 0
    model = SVC(kernel="poly", C=300).fit(X, y)
    assert model.converged_
    assert model.certificate(X, y).is_global_optimum


@pytest.mark.parametrize("seed", range(8))
def test_coordinate_ascent_ends_when_every_multiplier_is_at_a_bound(seed):
    X, _ = noisy(1000, 3, seed, density=0.03)
    y = np.random.default_rng(seed).random(1000) < 0.3
    model = SVC(kernel="linear", C=1e-4, solver="dual").fit(X, y)
    assert model.certificate(X, y).is_global_optimum


@pytest.mark.parametrize("tol", [1e-3, 1e-8])
def test_an_outlier_does_not_spoil_the_gradients_of_other_points(tol):
    for seed in range(6):
        random = np.random.default_rng(seed)
        X, y = random.normal(size=(1000, 2)), random.random(1000) < 0.45
        X[0] = 30, -30
        model = SVC(kernel="poly", gamma=0.5, C=100, tol=tol).fit(X, y)
        assert model.certificate(X, y).is_global_optimum, seed


def test_smo_keeps_its_aim_when_the_intercept_is_huge():
    X, y = noisy(400, 1)
    model = SVC(kernel="sigmoid", coef0=1, C=1e4).fit(X.round(1), y)
    assert abs(model.intercept_[0]) > 1000
    assert model.certificate(X.round(1), y).is_kkt_point


def test_threads_return_results_in_order_and_give_blas_back_after_an_error():
    before = threadpool_info()
    with own_threads():
        assert spread(lambda i: spread(abs, [-i, i]), range(50)) == [[i, i] for i in range(50)]
    with pytest.raises(ZeroDivisionError), own_threads():
        spread(lambda i: 1 / i, range(-20, 20))
    assert threadpool_info() == before


@pytest.mark.parametrize("classes", [2, 4])
def test_float32_never_changes_a_prediction(classes):
    X, y = noisy(1200, 5)
    y = (y > 0) + (classes - 2) * (X[:, 0] > 0)
    model = SVC(decision_function_shape="ovo").fit(X, y)
    classifier = model.training_.classifier

    def exact(points):
        return count_votes(classifier.values(points), classes).argmax(axis=1)

    # Bisect between rows, to end far nearer a boundary than float32 can tell.
    near, far = X[:600], X[600:]
    for _ in range(30):
        middle = (near + far) / 2
        same = (exact(middle) == exact(near))[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    points = np.vstack([near, far, X, 1e30 * X[:5]])
    assert (exact(near) != exact(far)).sum() > 200
    assert (classifier._clear_winners(points) >= 0).mean() > 0.5
    assert np.array_equal(model.predict(points), exact(points))


def test_sparse_indicators_and_small_classes_beside_large_ones_reach_the_optimum():
    random = np.random.default_rng(0)
    values = random.integers(0, 6, (1500, 8))
    X = sparse.csr_matrix(np.eye(6)[values].reshape(1500, -1))
    y = np.digitize(values[:, :3].sum(axis=1) + random.normal(size=1500), [2, 8, 13])
    ours, theirs = SVC(kernel="linear").fit(X, y), svm.SVC(kernel="linear", tol=1e-6).fit(X, y)
    assert ours.certificate(X, y).is_global_optimum
    assert np.allclose(ours.coef_, theirs.coef_.toarray(), atol=1e-3)

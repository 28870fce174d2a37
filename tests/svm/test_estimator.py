import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_wine, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from kktlab import DataError, KKTLabError
from kktlab.svm import SVC, InseparableError
from kktlab.svm.certificate import certify

FOUR = np.array([[0.0, 0], [2, 2], [2, 0], [3, 0]]), np.array([-1, -1, 1, 1])
WINE = scale(load_wine().data), load_wine().target


def test_scikit_learns_own_checks_pass():
    check_estimator(SVC(), on_skip=None)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel": "linear", "class_weight": "balanced", "C": 0.05},
        {"kernel": "poly", "gamma": "auto", "class_weight": {"a": 3}, "break_ties": True},
        {"decision_function_shape": "ovo"},
    ],
)
@pytest.mark.parametrize("classes", [2, 4])
def test_attributes_mean_what_they_do_in_scikit_learn(options, classes):
    X, y = make_blobs(120, 3, centers=classes, cluster_std=4, random_state=1)
    X, y = scale(X), np.array(list("dacb"))[y]
    ours, theirs = SVC(**options).fit(X, y), svm.SVC(**options, tol=1e-9).fit(X, y)
    for name in ("classes_", "support_", "n_support_", "support_vectors_", "class_weight_"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name)), name
    for name in ("dual_coef_", "intercept_", *["coef_"] * (ours.kernel == "linear")):
        assert np.allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4), name
    assert np.allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert np.array_equal(ours.predict(X), theirs.predict(X))


def test_a_function_a_matrix_and_sparse_input_give_the_named_kernels_answer():
    X, y = WINE
    wanted = SVC(gamma=0.1).fit(X, y).decision_function(X[::7])
    K = rbf_kernel(X, gamma=0.1)
    for model, train in (
        (SVC(kernel=lambda A, B: rbf_kernel(A, B, gamma=0.1)), X),
        (SVC(kernel="precomputed"), K),
        (SVC(gamma=0.1), sparse.csr_array(X)),
    ):
        assert np.allclose(model.fit(train, y).decision_function(train[::7]), wanted)
        assert model.certificate(train, y).is_global_optimum


def test_a_large_precomputed_matrix_gives_the_named_kernels_answer():
    X, y = make_blobs(2200, centers=2, cluster_std=4, random_state=1)
    stored = SVC(kernel="precomputed").fit(rbf_kernel(X, gamma=0.1), y)
    assert stored.dual_objective_ == pytest.approx(SVC(gamma=0.1).fit(X, y).dual_objective_)


@pytest.mark.parametrize("shift", [0, 1000.1, 100000.1])
@pytest.mark.parametrize("options", [{"C": np.inf}, {"C": 1e10}, {"C": 1e3, "solver": "primal"}])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_shifting_the_points_leaves_w_alone(shift, options, form):
    X, y = form(FOUR[0] + shift), FOUR[1]
    model = SVC(kernel="linear", **options).fit(X, y)
    assert np.allclose(model.coef_, [[1, -1]], atol=1e-9)
    assert np.allclose(model.multipliers_, [0.5, 0.5, 1, 0], atol=1e-9)
    assert list(model.support_) == [0, 1, 2]
    assert (model.margin_, model.primal_objective_) == pytest.approx((0.5**0.5, 1))
    assert model.certificate(X, y).is_global_optimum


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_one_far_off_column_of_sparse_data_does_no_harm(kernel):
    random = np.random.default_rng(0)
    X = random.random((80, 400)) * (random.random((80, 400)) < 0.02)
    X[:, 0] = random.normal(size=80)
    y = X[:, 0] + random.normal(size=80) > 0
    near = SVC(kernel=kernel, gamma=0.1).fit(X, y).decision_function(X)
    X[:, 0] += 1e6
    far = SVC(kernel=kernel, gamma=0.1).fit(sparse.csr_array(X), y)
    assert np.allclose(far.decision_function(sparse.csr_array(X)), near, atol=1e-6)


def test_inseparable_points_are_refused_with_a_point_in_both_hulls():
    with pytest.raises(KKTLabError, match=r"X\[1\].*0.666667·X\[0\] \+ 0.333333·X\[2\]") as caught:
        SVC(kernel="linear", C=np.inf).fit([[0], [1], [3]], [1, -1, 1])
    assert caught.value.weights == pytest.approx({0: 2 / 3, 1: 1, 2: 1 / 3})
    assert pickle.loads(pickle.dumps(caught.value)).distance == 0  # as joblib's workers send it


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_the_witness_for_overlapping_clouds_is_a_common_point(kernel):
    X, y = make_blobs(400, centers=2, cluster_std=6, random_state=1)
    with pytest.raises(InseparableError) as caught:
        SVC(kernel=kernel, degree=2, coef0=1, C=np.inf).fit(X, y)
    weights = np.zeros(400)
    weights[list(caught.value.weights)] = list(caught.value.weights.values())
    assert (weights[y == 0].sum(), weights[y == 1].sum()) == pytest.approx((1, 1))
    assert np.allclose((weights * (2 * y - 1)) @ X, 0, atol=1e-4)


def test_no_kernel_separates_one_point_with_two_labels():
    with pytest.raises(InseparableError) as caught:
        SVC(C=np.inf).fit([[5], [0], [1], [0]], [0, 0, 1, 1], sample_weight=[0, 1, 1, 1])
    assert caught.value.weights == {1: 1, 3: 1}


def test_an_indefinite_kernel_is_not_said_to_bring_the_hulls_together():
    with pytest.raises(InseparableError, match="indefinite"):
        SVC(kernel="precomputed", C=np.inf).fit([[1, 2], [2, 1]], [0, 1])


def test_a_narrow_gap_is_still_separated():
    model = SVC(kernel="linear", C=np.inf).fit([[-1], [0], [1e-4], [1]], [0, 0, 1, 1])
    assert model.margin_ == pytest.approx(5e-5, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_large_features_take_few_steps(seed):
    random = np.random.default_rng(seed)
    X, y = 1000 * random.random((40, 2)), random.integers(0, 2, 40)
    model = SVC(kernel="linear").fit(X, y)
    # Scaling the points by s is the same problem as scaling C by s².
    same = SVC(kernel="linear", C=1e6, solver="primal").fit(X / 1000, y)
    assert model.converged_
    assert model.n_iter_[0] < 1000
    assert 1e6 * model.dual_objective_ == pytest.approx(same.dual_objective_, rel=1e-7)


@pytest.mark.parametrize("gamma", [1.0, "auto", "scale"])
def test_a_huge_polynomial_kernel_puts_both_points_on_the_margin(gamma):
    X = [[3, 30001], [4, 30001]]
    model = SVC(kernel="poly", degree=2, gamma=gamma, C=1e9).fit(X, [0, 1])
    assert model.converged_
    assert np.allclose(model.decision_function(X), [-1, 1], atol=1e-5)


def test_a_row_of_weight_zero_does_not_shift_the_support():
    X, y = np.vstack([[1e9, 9], FOUR[0]]), [-1, *FOUR[1]]
    model = SVC(kernel="linear", C=10).fit(X, y, sample_weight=[0, 1, 1, 1, 1])
    assert list(model.support_) == [1, 2, 3]
    assert np.array_equal(model.support_vectors_, X[model.support_])
    assert np.allclose(model.multipliers_, [0, 0.5, 0.5, 1, 0])


def test_slacks_are_the_hinge_losses():
    X, y = make_blobs(500, centers=2, cluster_std=5, random_state=1)
    model = SVC().fit(X, y)
    hinge = np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))
    assert np.allclose(model.slacks_, hinge, atol=1e-8)
    assert np.all(model.multipliers_[model.slacks_ > 1e-8] == model.C)
    assert SVC().fit(*WINE).slacks_.shape == (3, 178)


def test_an_indefinite_kernel_earns_a_kkt_point_and_no_more():
    X, y = WINE
    K = np.tanh(X @ X.T - 1)
    for model, train in (
        (SVC(kernel="sigmoid", gamma=1, coef0=-1), X),
        (SVC(kernel="precomputed"), K),
    ):
        found = model.fit(train, y).certificate(train, y)
        assert found.is_kkt_point
        assert found.is_global_optimum is None
        assert "global" not in str(found)


@pytest.mark.parametrize("n", [100, 1000])
@pytest.mark.parametrize("options", [{}, {"kernel": "linear", "solver": "primal"}, {"C": np.inf}])
def test_a_fit_that_is_cut_short_says_so_everywhere(n, options):
    X, y = make_blobs(n, centers=2, cluster_std=5, random_state=1)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = SVC(max_iter=2, **options).fit(X, y)
    assert (model.converged_, model.fit_status_) == (False, 1)
    assert model.certificate(X, y).is_global_optimum is False


def test_a_problem_too_fine_for_float64_does_not_pass_as_solved():
    random = np.random.default_rng(0)
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        model = SVC(kernel="linear").fit(1e9 * random.random((30, 2)), random.integers(0, 2, 30))
    assert not model.converged_


@pytest.mark.parametrize(
    ("condition", "change"),
    [
        ("stationarity", {"multipliers": np.array([0.5, 0.5, 0.9, 0])}),
        ("primal_feasibility", {"f": np.array([-1, -1, 1, 0.9])}),
        ("dual_feasibility", {"C": np.full(4, 0.9)}),
        ("slackness", {"slacks": np.array([0, 0, 0, 0.1 / 9]), "C": np.full(4, 9.0)}),
    ],
)
def test_each_residual_answers_to_its_own_condition(condition, change):
    right = {"f": np.array([-1, -1, 1, 2]), "multipliers": np.array([0.5, 0.5, 1, 0])}
    right |= {"slacks": np.zeros(4), "C": np.full(4, np.inf)}
    found = certify(FOUR[1], **right | change, tolerance=1e-8, convex=True)
    names = ("stationarity", "primal_feasibility", "dual_feasibility", "slackness")
    residuals = {name: getattr(found, name) for name in names}
    assert residuals == pytest.approx(dict.fromkeys(names, 0) | {condition: 0.1})
    assert not found.is_kkt_point


def test_the_certificate_does_not_take_the_solvers_word():
    model = SVC().fit(*WINE)
    classifier = model.training_.classifier
    moved = replace(classifier, intercepts=classifier.intercepts + 1e-5)
    model.training_ = replace(model.training_, classifier=moved)
    assert not model.certificate(*WINE).is_kkt_point
    with pytest.raises(DataError, match="given to fit"):
        model.certificate(WINE[0][1:], WINE[1][1:])


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({"C": 0}, *FOUR, "positive"),
        ({"C": np.nan}, *FOUR, "positive"),
        ({"kernel": "gauss"}, *FOUR, "linear, poly"),
        ({"solver": "primal"}, *FOUR, "linear"),
        ({"class_weight": {7: 2}}, *FOUR, "the classes are"),
        ({"kernel": lambda A, B: 1.0}, *FOUR, "two matrices"),
        ({"kernel": "precomputed"}, [[1, 0], [5, 1]], [0, 1], "symmetric"),
        ({"kernel": "poly", "gamma": 1}, [[1e200], [1]], [0, 1], "too large"),
        ({}, [[1], [2]], [1, 1], "one class"),
        ({}, [[1], [np.nan]], [0, 1], "NaN"),
    ],
)
def test_bad_input_names_its_cause(options, X, y, message):
    with pytest.raises(DataError, match=message):
        SVC(**options).fit(X, y)


def test_heavy_libraries_load_only_when_needed():
    program = """if True:
        import sys, kktlab.svm
        assert not {"numpy", "sklearn", "numba"} & set(sys.modules)
        from sklearn.datasets import load_wine
        for kernel in ("linear", "poly", "rbf"):
            kktlab.svm.SVC(kernel=kernel).fit(*load_wine(return_X_y=True))
        assert "numba" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

import joblib
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import svm
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from kktlab import DataError
from kktlab.svm import tune

WINE = load_wine(return_X_y=True)


@pytest.mark.parametrize("balanced", [False, True])
def test_every_score_is_that_of_a_scikit_learn_pipeline(balanced):
    X, y = WINE
    found = tune(X, y, C=[0.1, 10], gamma=0.1, pca=[None, 2], folds=3, balanced=balanced)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    grid = found.as_data()["grid"]
    assert len(grid) == 12
    for cell in grid:
        accuracy, pca = cell.pop("accuracy"), cell.pop("pca")
        model = svm.SVC(**cell, class_weight="balanced" if balanced else None)
        predicted = cross_val_predict(
            make_pipeline(StandardScaler(), PCA(pca), model), X, y, cv=folds
        )
        assert accuracy == pytest.approx(np.mean(predicted == y))
    assert found.best_score == found.scores.max() == found.confusion.accuracy


def test_groups_stop_near_copies_from_inflating_the_score():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 10)
    X = random.normal(size=(60, 5))[groups] + 0.01 * random.normal(size=(600, 5))
    y = random.integers(0, 2, 60)[groups]  # nothing can be learnt
    options = {"kernel": "rbf", "C": 10, "gamma": 1}
    assert tune(X, y, **options).best_score > 0.99
    assert tune(X, y, **options, groups=groups).best_score < 0.7


def test_a_class_with_one_row_is_simply_got_wrong():
    X, y = make_blobs(21, centers=2, cluster_std=0.1, random_state=0)
    y = y + 1
    X[0], y[0] = 30, 0
    assert tune(X, y, kernel="linear", C=[100, np.inf]).best_score == pytest.approx(20 / 21)


def test_a_fit_that_did_not_converge_has_no_score():
    random = np.random.default_rng(0)
    X, y = 1e9 * random.random((30, 2)), random.integers(0, 2, 30)
    found = tune(X, y, kernel=["linear", "rbf"], C=1, gamma=1e-18, scale=False)
    assert np.isnan(found.scores[0, 0])
    assert found.best_params["kernel"] == "rbf"
    assert "did not converge" in str(found)


def test_a_dask_cluster_does_the_work_and_gives_the_same_grid():
    distributed = pytest.importorskip("distributed")
    options = {"kernel": "rbf", "gamma": [0.01, 0.1], "folds": 3}
    with (
        distributed.Client(
            processes=False,
            threads_per_worker=2,
            dashboard_address="127.0.0.1:0",
            protocol="tcp://",
            host="127.0.0.1",
        ),
        distributed.get_task_stream() as stream,
        joblib.parallel_config(backend="dask"),
    ):
        found = tune(*WINE, **options)
    assert stream.data
    assert np.array_equal(found.scores, tune(*WINE, **options).scores)


def test_progress_counts_every_task_and_the_picture_shows_every_score():
    seen = []
    found = tune(*WINE, gamma=[0.01, 0.1], folds=2, progress=lambda *counts: seen.append(counts))
    assert seen == [(done, 10) for done in range(1, 11)]
    shown = [text.get_text() for ax in found.plot(Figure()).axes for text in ax.texts]
    assert shown == [f"{100 * score:.1f}" for score in found.scores.flat]


@pytest.mark.parametrize(
    "options",
    [
        {"C": []},
        {"C": -1},
        {"kernel": "precomputed"},
        {"gamma": "scale"},
        {"pca": 99},
        {"folds": 1},
    ],
)
def test_a_bad_grid_is_refused(options):
    with pytest.raises(DataError, match=next(iter(options))):
        tune(*WINE, **options)

"""What is drawn is where the mathematics puts it."""

import numpy as np
import pytest
from matplotlib.contour import ContourSet

import kktlab as kl
from kktlab import svm
from kktlab.plot.style import off_screen

X = np.array([(0, 0), (2, 2), (2, 0), (3, 0), (1, 2.5), (1, 1), (2.5, 1.8)])
Y = np.array([-1, -1, 1, 1, -1, 1, 1])


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


def named(artists, label):
    return next(artist for artist in artists if artist.get_label() == label)


@pytest.mark.parametrize("exactly", [True, False])
def test_rings_mark_the_support_vectors_and_slack_ends_on_the_edge(exactly):
    found = svm.solve(X, Y, C=1)
    ax = found.plot() if exactly else svm.plot_margin(svm.SVC(kernel="linear").fit(X, Y), X, Y)
    rings, support = named(ax.collections, "support vectors"), list(found.support)
    assert np.allclose(rings.get_offsets(), X[support])
    prices = np.array(found.multipliers, float)[support]
    assert np.corrcoef(rings.get_sizes(), prices)[0, 1] == pytest.approx(1)
    path, slack = named(ax.lines, "slack").get_xydata(), np.array(found.slacks, float) > 0
    assert np.allclose(path[::3], X[slack])
    assert found.decision_function(path[1::3]) == pytest.approx(Y[slack])


def test_a_kernels_boundary_and_edges_are_its_level_curves():
    found = svm.solve(X, Y, kernel="rbf", sigma=1)
    lines = next(c for c in found.plot().collections if isinstance(c, ContourSet) and not c.filled)
    for level, pieces in zip((-1, 0, 1), lines.allsegs, strict=True):
        assert found.decision_function(np.vstack(pieces)) == pytest.approx(level, abs=0.01)


def test_each_separator_drawn_for_shattering_separates():
    found = svm.shatter("(0,0) (2,0) (1,2)")
    for ax, y in zip(found.plot(), found.labellings, strict=True):
        start, end = ax.lines[-1].get_xydata()
        sides = [np.linalg.det([end - start, x - start]) for x in np.array(found.points, float)]
        assert len(set(np.sign(sides) * y)) == 1


@pytest.mark.parametrize(
    "result",
    [
        lambda: svm.solve("0 1 3", "+-+"),
        lambda: svm.solve("0 1 3", "+-+", C=1),
        lambda: svm.solve("0 1 3", "+-+", kernel="poly"),
        lambda: svm.solve("(0,0) (1,1) (0,1) (1,0)", "--++", C=1),
        lambda: svm.solve("(0,0) (0,0)", "-+"),
        lambda: svm.lift("0 1 2 3", "+-+-"),
    ],
)
def test_awkward_cases_draw_without_a_warning(result, recwarn):
    ax = result().plot()
    ax.figure.draw_without_rendering()
    assert ax.get_title() and not recwarn.list


def test_three_coordinates_are_refused():
    with pytest.raises(kl.UnsupportedError, match="these have 3"):
        svm.solve(np.eye(3), "-++").plot()

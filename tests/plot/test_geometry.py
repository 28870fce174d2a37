from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from plot.reading import arrows, is_shaded, points, tagged, unit, words
from pytest import approx

import kktlab as kl
from kktlab.plot.geometry import plot_geometry

CORNER = "min (x-3)^2 + (y-2)^2 s.t. x^2 + y^2 <= 5, x + 2y <= 4, x >= 0, y >= 0"


def test_the_optimum_its_gradients_and_their_cone(draw):
    ax = draw(CORNER)
    assert points(ax, "global minimum") == approx(np.array([[2, 1]]))
    found = arrows(ax)
    expected = {"∇f": (-1, -1), "−∇f": (1, 1), "∇g₁": (2, 1), "∇g₂": (1, 2)}
    assert found.keys() == expected.keys()
    for name, (tail, step) in found.items():
        assert tail == approx([2, 1]) and unit(step) == approx(unit(expected[name]))
    cone = tagged(ax, "gradient-cone")[0].get_path()
    assert cone.contains_point((2.2, 1.2)) and not cone.contains_point((2.2, 1.05))
    assert ((points(ax, "optimal-level") - [3, 2]) ** 2).sum(axis=1) == approx(2)
    assert ax.get_aspect() == 1


def test_the_shading_is_the_feasible_set(draw):
    ax = draw("min x + 2y s.t. x^2 + y^2 <= 4, x^2 + y^2 >= 1, y >= x - 1")
    for x, y in np.random.default_rng(0).uniform(-2.2, 2.2, (150, 2)):
        margins = [2 - np.hypot(x, y), np.hypot(x, y) - 1, y - x + 1]
        if min(map(abs, margins)) > 0.03:
            assert is_shaded(ax, (x, y)) == (min(margins) > 0)


@pytest.mark.parametrize("text", [CORNER, "max x + y s.t. x + y <= 4, x <= 3, x >= 0, y >= 0"])
def test_labels_keep_apart_and_inside_at_any_size(draw, text):
    ax = draw(text)
    for size in ((6.4, 6.2), (5, 5)):
        ax.figure.set_size_inches(size)
        ax.figure.draw_without_rendering()
        shown = [text for text in ax.texts if text.get_visible()]
        assert sum(r"\geq" in t.get_text() or r"\leq" in t.get_text() for t in shown) == 4
        boxes = [text.get_window_extent() for text in shown]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_parallel_arrows_differ_in_length(draw):
    found = arrows(draw("min x^2 + y^2 s.t. x + y = 2, 2x + 2y = 4"))
    assert all(unit(step) == approx(unit([1, 1])) for _, step in found.values())
    short, middle, long = sorted(np.linalg.norm(step) for _, step in found.values())
    assert short < 0.8 * middle and middle < 0.8 * long


def test_candidates_are_marked_by_kind(draw):
    ax = draw("max 4x^2 + 10y^2 s.t. x^2 + y^2 <= 4")
    assert sorted(points(ax, "global maximum").tolist()) == [[0, -2], [0, 2]]
    assert sorted(points(ax, "neither minimum nor maximum").tolist()) == [[-2, 0], [2, 0]]
    assert points(ax, "local minimum").tolist() == [[0, 0]]


def test_a_point_that_is_not_proved_optimal_is_not_called_so():
    solution = replace(kl.parse(CORNER).solve(), status=kl.Status.BEST_FOUND)
    ax = plot_geometry(solution, ax=Figure().add_subplot())
    assert points(ax, "best point found") == approx(np.array([[2, 1]]))
    assert "global" not in words(ax) and "not proved" in ax.get_title()
    assert all(line.get_marker() != "*" for line in ax.lines)


@pytest.mark.parametrize(
    "circle", ["(x^2 + y^2 - 1)^2 = 0", "x^4 + 2x^2y^2 + y^4 - 2x^2 - 2y^2 + 1 <= 0"]
)
def test_a_squared_constraint_draws_its_whole_curve(draw, circle):
    ax = draw(f"min x s.t. {circle}", time_limit=2)
    x, y = points(ax, "feasible-curve").T
    assert np.hypot(x, y) == approx(1)
    assert np.diff(np.sort(np.arctan2(y, x))).max() < 0.1
    assert not tagged(ax, "feasible")
    assert "∇g" not in arrows(ax) and r"\nabla g = 0" in words(ax)


def test_a_pole_is_not_drawn_as_part_of_the_curve(draw):
    (line,) = tagged(draw("min x^2 + y^2 s.t. y = 1/x"), "feasible-curve")
    x, y = line.get_xydata().T
    assert (x * y)[np.isfinite(x)] == approx(1)
    assert np.nanmin(x) < -1 and np.nanmax(x) > 1 and not (x[:-1] * x[1:] < 0).any()


def test_a_curve_runs_to_the_edge_of_its_domain_and_no_further(draw):
    x, y = points(draw("min x + y s.t. y = sqrt(1 - x^2)"), "feasible-curve").T
    assert np.hypot(x, y) == approx(1, abs=1e-6)
    assert y.min() > -1e-6 and y[x > 0].min() < 0.03 and y[x < 0].min() < 0.03


def test_a_region_that_is_one_point(draw):
    ax = draw("min x + y s.t. (x-1)^2 + y^2 = 1, (x-2)^2 + y^2 = 4")
    assert np.abs(points(ax, "feasible-points")).max() < 1e-3
    assert not tagged(ax, "feasible-curve") and ax.get_xlim()[1] > 4


def test_an_optimal_edge_is_drawn_whole(draw):
    x, y = points(draw("max x + y s.t. x + y <= 4, x <= 3, x >= 0, y >= 0"), "optimal points").T
    assert x + y == approx(4) and (x.min(), x.max()) == approx((0, 3), abs=0.05)


def test_a_kink_has_no_gradient(draw):
    assert arrows(draw("min abs(x) + abs(y) s.t. x + 2y = 2")).keys() == {"∇g"}


def test_an_infeasible_problem_shades_no_feasible_set(draw):
    ax = draw("min x s.t. x^2 + y^2 <= 1, x + y >= 2")
    assert "feasible set" not in words(ax) and "Infeasible" in words(ax)
    assert ax.viewLim.contains(1, 1) and ax.viewLim.contains(-1, -1)


@pytest.mark.parametrize(("centre", "radius"), [(0, 1e-9), (0, 1e7), (1e6, 1)])
def test_the_window_frames_a_disc_at_any_scale(draw, centre, radius):
    view = draw(f"max 3x + 4y s.t. (x - {centre})^2 + y^2 <= {radius}^2").viewLim
    assert view.contains(centre - radius, -radius) and view.contains(centre + radius, radius)
    assert max(view.size) < 4 * radius


def test_with_unequal_scales_an_arrow_is_still_normal_on_the_page(draw):
    ax = draw("max 3x + 0.001y s.t. 1000x + y <= 5500, 0 <= x <= 1, 0 <= y <= 5000")
    tail, step = arrows(ax)["∇g₁"]
    origin, tip, along = ax.transData.transform([tail, tail + step, np.add(tail, [1, -1000])])
    assert unit(tip - origin) @ unit(along - origin) == approx(0, abs=1e-6)
    assert "unequal" in words(ax)


def test_one_variable_is_a_graph_over_the_feasible_set(draw):
    ax = draw("min (x - 0.1)^2 s.t. (x^2 - 1)(x^2 - 4) <= 0")
    x, y = points(ax, "feasible-graph").T
    assert y == approx((x - 0.1) ** 2)
    assert (np.abs(x).min(), x.min(), x.max()) == approx((1, -2, 2))
    assert points(ax, "global minimum") == approx(np.array([[1, 0.81]]))
    assert points(ax, "local minimum") == approx(np.array([[-1, 1.21]]))


def test_a_graph_breaks_at_a_pole(draw):
    (line,) = tagged(draw("min 1/x s.t. x^2 <= 4"), "feasible-graph")
    x = line.get_xdata()
    assert not (x[:-1] * x[1:] < 0).any() and np.nanmin(x) < 0 < np.nanmax(x)


def test_three_variables_show_surfaces_that_touch(draw):
    from kktlab.plot.fields import Space, quietly
    from kktlab.plot.scene import Scene
    from kktlab.plot.solid import faces, level_patch

    text = "max x + 2y + 2z s.t. x^2 + y^2 + z^2 = 9, z >= 0"
    ax = draw(text)
    assert points(ax, "global maximum") == approx(np.array([[1, 2, 2]]))
    assert [unit(step) for _, step in arrows(ax).values()] == [approx(unit([1, 2, 2]))] * 2
    solution = kl.parse(text).solve()
    scene = Scene(solution, Space(solution.program.variables))
    (dome,), (plane, _) = quietly(faces)(scene), quietly(level_patch)(scene, 9)
    a, b, c = dome.triangles.transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == approx(18 * np.pi, rel=0.02)
    assert dome.triangles[..., 2].min() > -1e-3
    assert plane @ [1, 2, 2] == approx(9, abs=1e-4)


def test_more_variables_are_sliced_through_the_optimum(draw):
    ax = draw("max a + 2b + 2c + 4d s.t. a^2 + b^2 + c^2 + d^2 = 25", over=["b", "d"])
    assert points(ax, "global maximum") == approx(np.array([[2, 4]]))
    assert (points(ax, "feasible-curve") ** 2).sum(axis=1) == approx(20)
    assert "$a = 1$, $c = 2$" in ax.get_title()


def test_it_draws_on_the_axes_given_and_leaves_global_style_alone():
    ax = Figure().add_subplot()
    before = {k: matplotlib.rcParams[k] for k in matplotlib.rcParams if k != "backend"}
    assert kl.parse(CORNER).plot(ax=ax, window=(-1, 5, -2, 4)) is ax
    assert (*ax.get_xlim(), *ax.get_ylim()) == (-1, 5, -2, 4)
    assert before == {k: matplotlib.rcParams[k] for k in before}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CORNER, {"kind": "pie"}, "Choose from geometry"),
        (CORNER, {"over": ["x", "q"]}, "variables x, y"),
        (CORNER, {"window": (1, 0, 0, 1)}, "4 numbers"),
        (CORNER, {"window": ("a", 0, 0, 1)}, "4 numbers"),
        (CORNER, {"constraint": 1}, "no use for 'constraint'"),
        (CORNER, {"kind": "relaxation", "constraint": 9}, "the problem has 4"),
        (CORNER, {"kind": "milkmaid"}, "sum of two distances"),
        (CORNER, {"kind": "answer"}, "Give an answer"),
        (CORNER, {"kind": "parameter"}, "needs a parameter"),
        ("min x^2 + y^2", {"kind": "path"}, "no feasible stretch"),
        ("min x s.t. x <= 1", {"kind": "saddle"}, "unbounded"),
        ("given a, b; min x^2 s.t. x >= a + b", {}, "value for b"),
        ("min x^2 + y^2 + z^2", {"ax": Figure().add_subplot()}, 'projection="3d"'),
    ],
)
def test_a_request_that_cannot_be_met_names_the_cure(draw, text, options, message):
    with pytest.raises(kl.KKTLabError, match=message):
        draw(text, **options)


def test_a_distant_answer_does_not_stretch_a_round_region(draw):
    assert draw("max x + y s.t. x^2 + y^2 <= 1", answer="x = 40, y = 1").get_aspect() == 1


def test_the_window_on_an_unbounded_problem_holds_the_corners_of_the_region():
    ax = kl.parse("max x + y s.t. x - y <= 1, x, y >= 0").plot()
    assert ax.get_xlim()[0] < 0 and ax.get_xlim()[1] > 1


def test_a_rounded_answer_is_labelled_as_it_was_typed():
    ax = kl.parse("max xy s.t. 2x + y <= 100, x, y >= 0").plot(answer="x = 33.3, y = 33.30")
    assert "yours: (33.3, 33.30)" in [text.get_text() for text in ax.texts]

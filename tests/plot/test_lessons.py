"""The pictures that each make one point."""

import numpy as np
import pytest
from plot.reading import arrows, points, tagged, unit, words
from pytest import approx

import kktlab as kl

INTERVAL = "min x^2 + 1 s.t. (x-2)(x-4) <= 0"
HALF_PLANE = "min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0"
WALK = "min sqrt(x^2 + (y-3)^2) + sqrt((x-6)^2 + (y-5)^2)"


def test_f_is_level_just_where_its_gradient_is_normal_to_the_path(draw):
    graph = draw("max xy s.t. x^2 + 4y^2 = 8", "path")
    region = graph.figure.axes[0]
    assert np.abs(points(region, "level-points")) == approx(np.tile([2, 1], (4, 1)))
    for name, ((x, y), step) in arrows(region).items():
        if name:
            assert unit(step) == approx(unit([y, x]))
            assert (abs(unit(step) @ unit([-4 * y, x])) < 1e-6) == name.startswith("normal")
    s, f = points(graph, "profile").T
    s, f = (v[np.diff(s, prepend=-1) > 1e-6] for v in (s, f))
    turns = s[1:-1][np.diff(f)[:-1] * np.diff(f)[1:] < 0]
    assert points(graph, "level-points")[:, 0] == approx(turns, abs=0.05)
    assert s[-1] == approx(13.7013, rel=1e-3)  # the ellipse's perimeter


@pytest.mark.parametrize(
    ("text", "level"), [("min y s.t. y = x^3, x >= -1", [[0, 0]]), ("min x s.t. y^2 = x^3", [])]
)
def test_an_inflection_is_level_but_a_cusp_is_not(draw, text, level):
    region = draw(text, "path").figure.axes[0]
    assert points(region, "level-points") == approx(np.reshape(level, (-1, 2)), abs=1e-4)


@pytest.mark.parametrize("river", ["y = 0", "(x-4)^2 + (y+1)^2 = 4"])
def test_the_milkmaids_ellipse_touches_the_river_at_equal_angles(draw, river):
    ax = draw(f"{WALK} s.t. {river}", "milkmaid")
    p, m, c = points(ax, "route")
    assert [*p, *c] == [0, 3, 6, 5]

    def walk(stops):
        return np.linalg.norm(stops - p, axis=-1) + np.linalg.norm(stops - c, axis=-1)

    assert walk(points(ax, "ellipse")) == approx(walk(m))
    assert walk(points(ax, "river")).min() == approx(walk(m), rel=1e-4)
    normal = unit([0, 1] if river == "y = 0" else m - [4, -1])
    for wedge, focus in zip(tagged(ax, "angle"), (p, c), strict=True):
        first, last = (unit(v - m) for v in wedge.get_xy()[[1, -2]])
        assert first @ normal == approx(0, abs=1e-9) and last == approx(unit(focus - m))
    assert unit(p - m) @ normal == approx(unit(c - m) @ normal)


def test_no_equal_angles_are_claimed_at_the_end_of_a_river(draw):
    ax = draw(f"{WALK} s.t. y = 0, x >= 5", "milkmaid")
    assert points(ax, "route")[1] == approx([5, 0]) and not tagged(ax, "angle")


def test_the_saddle_is_least_in_x_and_flat_in_the_multiplier(draw):
    ax = draw(INTERVAL, "saddle")
    assert points(ax, "saddle") == approx(np.array([[2, 2, 5]]))
    (x, mu, over_x), (_, _, over_mu) = (line.get_data_3d() for line in ax.lines[:2])
    assert over_x == approx(x**2 + 1 + mu * (x - 2) * (x - 4)) and over_x.min() == approx(5)
    assert over_mu == approx(5) and "A saddle point" in words(ax)
    assert "A saddle point" not in words(draw("max xy s.t. x + y = 2", "saddle"))


def test_the_dual_function_rises_to_the_optimum(draw):
    ax = draw(INTERVAL, "dual")
    mu, q = points(ax, "sweep").T
    assert q == approx(-9 * mu**2 / (1 + mu) + 1 + 8 * mu) and mu.min() == 0
    assert points(ax, "peak") == approx(np.array([[2, 5]]))
    assert "no duality gap" in words(ax) and not tagged(ax, "gap")


def test_a_gap_is_the_distance_down_to_the_convex_envelope(draw):
    ax = draw("min x^4 - 3x^2 + x s.t. x = 1/2", "dual")
    envelope = -9 / 4 + 1 / 2  # x⁴ − 3x² is at least −9/4, and reaches that on both sides
    assert points(ax, "peak") == approx(np.array([[-1, envelope]]), rel=1e-6)
    (gap,) = tagged(ax, "gap")
    assert (gap.get_y(), gap.get_y() + gap.get_height()) == approx((envelope, -3 / 16), rel=1e-6)


@pytest.mark.parametrize(
    ("text", "convention", "value", "slope"),
    [
        ("min x^2 + y^2 s.t. x + y = 2", "standard", lambda e: (2 + e) ** 2 / 2, 2),
        ("min x^2 + y^2 s.t. x + y = 2", "economics", lambda e: (2 + e) ** 2 / 2, 2),
        ("max xy s.t. x + y = 2", "nocedal-wright", lambda e: (2 + e) ** 2 / 4, 1),
        ("min x^2 s.t. x >= 2", "standard", lambda e: (2 - e) ** 2, -4),
        ("max -x^2 s.t. 2 <= x", "boyd", lambda e: -((2 - e) ** 2), 4),
    ],
)
def test_the_multiplier_is_the_slope_of_the_optimal_value(draw, text, convention, value, slope):
    ax = draw(text, "relaxation", convention=convention)
    e, v = points(ax, "sweep").T
    assert v == approx(value(e))
    e, v = points(ax, "tangent").T
    assert v == approx(value(0) + slope * e) and "gives the slope" in words(ax)


def test_a_corner_of_the_optimal_value_is_not_given_a_slope(draw):
    assert "no single slope" in words(
        draw("max x + y s.t. x <= 1, y <= 1, x + y <= 2", "relaxation")
    )


def test_an_infeasible_answer_is_joined_to_the_constraint_it_breaks(draw):
    ax = draw(HALF_PLANE, answer="x = 4, y = 1")
    assert points(ax, "breach") == approx(np.array([[4, 1], [3, 0]]), abs=1e-6)
    assert points(ax, "violated").sum(axis=1) == approx(3)


def test_a_feasible_answer_gets_a_direction_that_improves_on_it(draw):
    ax = draw(HALF_PLANE, answer="x = 3, y = 0")
    tail, (dx, dy) = arrows(ax)["better"]
    assert tail == approx([3, 0]) and dx + dy <= 1e-12 and dy > 0


def test_with_hints_the_picture_keeps_the_solution_back():
    page = kl.parse(HALF_PLANE).verify("x = 3, y = 0", hints=True).render("html")
    assert "<svg" in page
    assert not any(word in page for word in ("global minimum", "optimal-level", "data-problem"))


def test_a_parameter_plot_marks_the_change_of_regime(draw):
    top = draw("given m > 0; max log(x) + y s.t. x + y <= m, y >= 0")
    _, prices, value = top.figure.axes
    assert [line.get_xdata()[0] for line in tagged(top, "regime-change")] == [1]
    for ax, name, formula in [
        (top, "x", lambda m: np.minimum(m, 1)),
        (top, "y", lambda m: np.maximum(m - 1, 0)),
        (prices, "μ₁", lambda m: np.maximum(1 / m, 1)),
        (value, "f", lambda m: np.where(m < 1, np.log(m), m - 1)),
    ]:
        m, drawn = points(ax, name).T
        assert drawn == approx(formula(m)) and m.min() < 0.01 and m.max() > 1.5


def test_nothing_is_drawn_where_the_problem_is_infeasible(draw):
    ax = draw("given a; min x^2 s.t. x >= a, x <= 2")
    assert points(ax, "x")[:, 0].max() == approx(2) and ax.get_xlim()[1] > 2
    assert "infeasible" in words(ax)


def test_a_slider_redraws_the_problem_at_its_value():
    from matplotlib.figure import Figure

    ax = Figure().add_subplot()
    problem = kl.parse("given m > 0; max xy s.t. x + y <= m, x >= 0, y >= 0")
    slider, message, image = problem.sliders({"m": (-2, 6)}, ax=ax).children
    before = bytes(image.value)
    ax.clear()
    slider.value = 5
    assert points(ax, "global maximum") == approx(np.array([[2.5, 2.5]]))
    assert bytes(image.value) != before and not message.value
    slider.value = -1
    assert "m > 0" in message.value and not image.value


def test_the_window_stays_still_so_that_the_geometry_moves():
    from kktlab.plot.sliders import sliders

    problem, views = kl.parse("given m > 0; max xy s.t. x + y <= m, x >= 0, y >= 0"), {}

    def draw(values, **options):
        ax = problem.subs(values).plot(**options)
        views[float(values["m"])] = ax.viewLim
        return ax

    slider = sliders(problem.statement, draw, {"m": (0, 40)}, {}).children[0]
    slider.value = 22
    slider.value = 40
    assert views[20].bounds == views[22].bounds
    assert views[40].contains(40, 40) and not views[20].contains(40, 40)

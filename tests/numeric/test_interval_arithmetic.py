"""The floating-point intervals must hold the true values, which Arb works out."""

import operator

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from kktlab.model.expr import call
from kktlab.model.functions import FUNCTIONS
from kktlab.model.values import ball
from kktlab.solve.numeric.arithmetic import Intervals
from kktlab.solve.numeric.elementary import ACCURACY, bend, image, preimage, quotient
from kktlab.solve.numeric.tape import U, derivatives

POWERS = [
    fmpq(*n) for n in [(2,), (3,), (7,), (-1,), (-2,), (-3,), (1, 2), (1, 3), (-2, 3), (5, 2)]
]
NAMES = [name for name, f in FUNCTIONS.items() if f.arity == 1 and name not in ("sign", "step")]
FORMULAS = [*(U**n for n in POWERS), *(call(name, U) for name in NAMES)]
AWKWARD = [0.0, 1.0, -1.0, np.inf, -np.inf, 1e-320, -1e-200, 1e200, -1.7e308, np.pi / 2, 1 / np.e]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def intervals(seed, count=400):
    """Return intervals of every size, and a point of each: an end, or somewhere between."""
    random = np.random.default_rng(seed)
    ends = random.normal(size=(3, count)) * 10.0 ** random.choice([-9, -1, 0, 0, 0, 1, 2, 9], count)
    ends[:, ::3] = ends[0, ::3] * (1 + 1e-3 * random.random((3, len(ends[0, ::3]))))
    ends = np.where(random.random((3, count)) < 0.15, random.choice(AWKWARD, (3, count)), ends)
    ends = np.sort(ends, axis=0)
    points = ends[random.integers(3, size=count), np.arange(count)]
    is_real = np.isfinite(points)
    return Intervals(ends[0], ends[2])[is_real], points[is_real]


def in_the_domain(formula, u, points):
    parts = [formula, *([call("log", U)] if formula == call("xlogx", U) else [])]
    kept = np.array([all(ball(e, 200, {U: arb(x)}).is_finite() for e in parts) for x in points])
    return u[kept], points[kept]


def assert_holds(found, truths):
    assert not np.isnan(found.low).any() and not np.isnan(found.high).any()
    for low, high, truth in zip(found.low.flat, found.high.flat, truths, strict=True):
        assert not truth.is_finite() or not (truth < low or truth > high), (low, high, truth)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
def test_arithmetic_holds_the_true_result(operation):
    (a, x), (b, y) = intervals(1, 3000), intervals(2, 4000)
    with ctx.workprec(2200):
        truths = [operation(arb(p), arb(q)) for p, q in zip(x, y, strict=False)]
    assert_holds(operation(a, b[: len(x)]), truths)


def test_sums_and_matrix_products_allow_for_cancellation():
    random = np.random.default_rng(0)
    a = random.normal(size=(200, 9)) * 10.0 ** random.integers(-8, 8, (200, 9))
    b = random.normal(size=(9, 1))
    with ctx.workprec(400):
        sums = [sum(map(arb, row)) for row in a]
        products = [sum(arb(p) * q for p, q in zip(row, b.flat, strict=True)) for row in a]
    assert_holds(Intervals.exactly(a).sum(axis=1), sums)
    assert_holds(Intervals.exactly(a) @ Intervals.exactly(b), products)


def test_signs_survive_rounding():
    right = Intervals(np.array(0.0), np.array(np.inf))
    assert (right * right + right).low == 0
    assert (Intervals.exactly(0.0) * Intervals.everything()).magnitude == 0
    assert (Intervals.exactly(1e-200) * Intervals.exactly(1e-200)).high > 0


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_an_image_holds_the_function_and_its_slope(formula):
    u, points = in_the_domain(formula, *intervals(3))
    for part in (part for part in derivatives(formula) if part.symbols):
        assert_holds(image(part, u), [ball(part, 200, {U: arb(x)}) for x in points])


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_a_preimage_keeps_every_point_that_maps_into_the_target(formula):
    u, points = in_the_domain(formula, *intervals(4))
    kept = preimage(formula, image(formula, Intervals.exactly(points)), u).meet(u)
    assert ((kept.low <= points) & (points <= kept.high)).all()


def test_a_quotient_keeps_every_point_whose_product_is_in_the_target():
    (u, x), (v, y) = intervals(5, 3000), intervals(6, 4000)
    v, y = v[: len(x)], y[: len(x)]
    kept = quotient(Intervals.exactly(x) * Intervals.exactly(y), v, u)
    assert ((kept.low <= x) & (x <= kept.high)).all()


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_taylors_theorem_holds_with_the_bend_even_across_kinks_and_poles(formula):
    a, b = np.random.default_rng(7).normal(size=(2, 300)) * [[0.7], [2]]
    found = bend(formula, Intervals(np.minimum(a, b), np.maximum(a, b)))
    truths = []
    with ctx.workprec(200):
        for start, end in zip(map(arb, a), map(arb, b), strict=True):
            height, slope = (ball(e, 200, {U: start}) for e in derivatives(formula)[:2])
            remainder = ball(formula, 200, {U: end}) - height - slope * (end - start)
            truths.append(2 * remainder / (end - start) ** 2)
    assert_holds(found, truths)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("LambertW", "xlogx")])
def test_this_machines_functions_are_ten_times_as_accurate_as_is_assumed(name):
    random, function = np.random.default_rng(8), FUNCTIONS[name]
    points = random.normal(size=1500) * 10.0 ** random.uniform(-12, 3, 1500)
    points[::3] = 1 + points[::3] / 1e3
    with ctx.workprec(200):
        pairs = zip(function.array(np, points), map(function.ball, map(arb, points)), strict=True)
        errors = [float(abs(got / true - 1)) for got, true in pairs if 1e-300 < abs(got) < np.inf]
    assert len(errors) > 500 and max(errors) < ACCURACY / 10

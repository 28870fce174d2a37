"""Derivatives, tidying, bounds and convexity, each against evaluation at random points."""

import random

import numpy as np
import pytest
import sympy as sp
from flint import fmpq

from kktlab.derive.convexity import CONCAVE, CONVEX, Convexity
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import HALF, PI, Symbol, as_expr, call
from kktlab.model.floats import numeric
from kktlab.model.functions import FUNCTIONS, domain
from kktlab.model.intervals import Interval, enclose, implied_box
from kktlab.model.statement import Relation
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Undecided, Undefined, approximate, sign

x, y = Symbol("x"), Symbol("y")
POWERS = [2, 2, 3, 4, -1, -2, HALF, fmpq(3, 2), fmpq(-1, 2), fmpq(1, 3)]


def random_expr(rng, depth):
    if depth == 0:
        return rng.choice([x, y]) * rng.choice([1, 1, -1, 2]) + rng.choice([0, 0, 1, -2])
    a, b = random_expr(rng, depth - 1), random_expr(rng, rng.randrange(depth))
    name = rng.choice(["exp", "log", "abs", "xlogx", "sin", "cosh", "atan"])
    options = [
        a + b,
        a - b,
        a * b,
        a ** rng.choice(POWERS),
        call(name, a),
        call(rng.choice(["min", "max"]), a, b),
    ]
    return rng.choice(options)


def values_at(expr, points):
    """Return the values, with nan wherever any part is undefined."""
    parts = np.array(np.broadcast_arrays(*numeric(list(expr.walk()), [x, y])(points)))
    return np.where((np.abs(parts) < 1e8).all(axis=0), parts[-1], np.nan)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_has_one_value_and_the_right_slope(name):
    expr = call(name, *[x, 1 - x][: FUNCTIONS[name].arity])
    left, middle, right = numeric([expr], [x])([np.array([0.3 - 1e-6, 0.3, 0.3 + 1e-6])])[0]
    at = At({x: fmpq(3, 10)})
    assert approximate(at(expr)) == pytest.approx(middle)
    assert float(to_sympy(expr).subs("x", sp.Rational(3, 10))) == pytest.approx(middle)
    assert approximate(at(derivative(expr, x))) == pytest.approx((right - left) / 2e-6, abs=1e-6)


def test_tidying_and_bounds_hold_at_random_points():
    rng, generator = random.Random(1), np.random.default_rng(1)
    for _ in range(400):
        expr = random_expr(rng, 3)
        low = generator.choice([-3.0, 0.0, 0.5], 2).tolist()
        points = np.array(low)[:, None] + 3 * generator.random((2, 60))
        values = values_at(expr, points)
        points, values = points[:, ~np.isnan(values)], values[~np.isnan(values)]
        assert numeric([tidy(expr)], [x, y])(points)[0] + 0 * values == pytest.approx(
            values, rel=1e-6, abs=1e-6
        )
        bounds = enclose(expr, {x: Interval(low[0], low[0] + 3), y: Interval(low[1], low[1] + 3)})
        assert np.all((bounds.low - 1e-9 <= values) & (values <= bounds.high + 1e-9)), expr
        box = implied_box([Relation(expr, "<=", as_expr(1))], thorough=True)
        for symbol, kept in zip((x, y), points[:, values <= 1], strict=True):
            bounds = box.get(symbol, Interval())
            assert np.all((bounds.low <= kept) & (kept <= bounds.high)), expr


def test_what_is_called_convex_lies_below_its_chords_on_a_convex_domain():
    rng, generator, proved = random.Random(2), np.random.default_rng(2), 0
    for _ in range(1500):
        expr, low = random_expr(rng, rng.randint(1, 3)), rng.choice([-3.0, 0.0])
        box = dict.fromkeys((x, y), Interval(low, 3.0))
        curvature = Convexity(frozenset([x, y]), box).of(expr)
        for shape, side in ((CONVEX, 1), (CONCAVE, -1)):
            if shape in curvature:
                a, b = generator.uniform(low, 3, (2, 2, 80))
                chord = (values_at(expr, a) + values_at(expr, b)) / 2
                middle = numeric([expr], [x, y])((a + b) / 2)[0] + 0 * chord
                gaps = (side * (chord - middle) / (1 + abs(chord)))[~np.isnan(chord)]
                assert np.all(gaps >= -1e-9), expr
                proved += 1
    assert proved > 300


def test_the_domain_is_what_was_typed():
    for expr in (x / x, 0 * call("log", x), (x**HALF) ** 2 / x, (1 / x) ** 0):
        assert domain(expr)
        with pytest.raises(Undefined):
            At({x: fmpq(0)})(expr)
    assert At({x: fmpq(0)})(x * call("log", x)) == 0


@pytest.mark.parametrize(
    "zero",
    [
        call("log", 12) - 2 * call("log", 2) - call("log", 3),
        call("sin", PI / 3) ** 2 - fmpq(3, 4),
        call("cos", 2 * call("acos", fmpq(3, 5))) + fmpq(7, 25),
        (PI + 1) ** 2 - PI**2 - 2 * PI - 1,
        call("exp", 2) - call("exp", 1) ** 2,
    ],
)
def test_a_zero_is_proved_and_a_near_miss_is_not_called_zero(zero):
    assert sign(At({})(zero)) == 0
    assert sign(At({})(zero + fmpq(1, 10**100))) == 1
    try:
        assert sign(At({})(zero - fmpq(1, 10**400))) == -1
    except Undecided:
        assert isinstance(At({})(zero), type(zero))


def test_a_bound_that_is_exact_keeps_a_sign():
    box = implied_box([Relation(x, ">=", as_expr(1))])
    assert Convexity(frozenset([x]), box).is_convex((x - 1) ** 3)
    assert not Convexity(frozenset([x]), box).is_convex((x - 1 - fmpq(1, 10**30)) ** 3)

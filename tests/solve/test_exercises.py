"""Problems whose answers are known from a derivation by hand."""

import json
import threading

import pytest
import sympy as sp
from flint import fmpq
from sympy import Rational as R
from sympy import exp, log, pi, sqrt

import kktlab as kl
from kktlab.deadline import Deadline
from kktlab.solve.examine import examine
from kktlab.solve.optimality import by_long_decision
from kktlab.solve.program import Program


def solve(text, **options):
    return kl.parse(text).solve(time_limit=60, **options)


def same(a, b):
    return abs(sp.N(a - b, 40)) < 1e-30


def points(found):
    return {tuple(point.values()) for point in found}


OPTIMA = [
    ("min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0", 2, [(2, 1)]),
    ("max x + 2y s.t. x^2 + y^2 = 1", sqrt(5), [(1 / sqrt(5), 2 / sqrt(5))]),
    ("max xy s.t. x^2 + y^2 = 2", 1, [(1, 1), (-1, -1)]),
    ("max xyz s.t. x + y + z <= 6, x, y, z >= 0", 8, [(2, 2, 2)]),
    ("max xy s.t. 3x + 2y = 24", 24, [(4, 6)]),
    ("min xy s.t. x + y = 2, x >= -1, y >= 0", -3, [(-1, 3)]),
    ("min x^4 - 2x^2", -1, [(1,), (-1,)]),
    ("min x s.t. y^2 = x^3", 0, [(0, 0)]),
    ("max x + y s.t. (x^2 + y^2 - 8)^2 = 0", 4, [(2, 2)]),
    ("min x + y s.t. x^2 + y^2 <= 2, x^2 + y^2 >= 2", -2, [(-1, -1)]),
    ("min |x - 1| + 2|y| s.t. x + y = 3", 2, [(3, 0)]),
    ("max min(x, 2y) s.t. x + y = 6", 4, [(4, 2)]),
    ("min x + y s.t. y = sqrt(4 - x^2)", -2, [(-2, 0)]),
    ("min sqrt(x^2 + y^2) + x/2", 0, [(0, 0)]),
    ("min x + 4/x s.t. x > 0", 4, [(2,)]),
    ("min sqrt(x^2 + (y-1)^2) + sqrt((x-4)^2 + (y-2)^2) s.t. y = 0", 5, [(R(4, 3), 0)]),
    ("max x^0.4 y^0.6 s.t. x + y = 5", 2 ** R(2, 5) * 3 ** R(3, 5), [(2, 3)]),
    ("max log(x) + 2 log(y) s.t. x + y <= 3", 2 * log(2), [(1, 2)]),
    ("max x e^(-x)", exp(-1), [(1,)]),
    ("min e^x - 2x", 2 - 2 * log(2), [(log(2),)]),
    ("min x log x", -exp(-1), [(exp(-1),)]),
    ("max sin x + cos x s.t. 0 <= x <= 2pi", sqrt(2), [(pi / 4,)]),
    ("max 3 sin x + 4 cos x s.t. 0 <= x <= 3", 5, [(sp.acos(R(4, 5)),)]),
    ("min 1/sin x + 8/cos x s.t. 0 < x < pi/2", 5 * sqrt(5), [(sp.atan(R(1, 2)),)]),
    ("min sin x + cos x s.t. pi/6 <= x <= pi", -1, [(pi,)]),
    ("min y^2 + x/10^20 s.t. x^2 + y^2 = 1", -R(1, 10**20), [(-1, 0)]),
    ("min x^2 + y^2 s.t. x + sqrt(2) y = 3", 3, [(1, sqrt(2))]),
]


@pytest.mark.parametrize(("text", "value", "optimizers"), OPTIMA)
def test_the_optimum_is_exact_and_every_optimiser_is_listed(text, value, optimizers):
    solution = solve(text)
    assert solution.status == "optimal"
    assert same(solution.value, value) and not solution.value.has(sp.Float)
    assert solution.all_optimizers and len(solution.optimizers) == len(optimizers)
    for expected in optimizers:
        assert any(all(map(same, point.values(), expected)) for point in solution.optimizers)


def test_the_milkmaid_on_a_round_river():
    solution = solve("min sqrt((x-3)^2 + y^2) + sqrt(x^2 + (y-2)^2) s.t. x^2 + y^2 = 1")
    assert solution.status == "optimal" and solution.complete
    assert float(solution.value) == pytest.approx(3.869896, abs=1e-6)
    assert not solution.value.has(sp.Float)


def test_a_root_with_no_radical_form_is_named_by_its_polynomial():
    text = " ".join(str(solve("min (x-2)^2 + (y-1)^2 s.t. y = x^3")).split())
    assert "x ≈ 1.08075, a root of 3x⁵ − 3x² + x − 2" in text


def test_lambert_w_is_used_where_it_is_the_answer():
    assert same(solve("min e^x + x^2").optimizers[0]["x"], -sp.LambertW(R(1, 2)))


def test_a_periodic_family_is_not_called_complete():
    solution = solve("max sin x cos x")
    assert solution.value == R(1, 2) and not solution.all_optimizers
    assert "repeat" in str(solution)


@pytest.mark.parametrize(
    ("text", "status", "value"),
    [
        ("min x + y s.t. x^2 + y^2 <= 1, x >= 2", "infeasible", sp.oo),
        ("max x s.t. log(x) >= 0, x <= 1/2", "infeasible", -sp.oo),
        ("min x/x s.t. x = 0", "infeasible", sp.oo),
        ("min x^2 + 1/x + exp(x) s.t. pi < 3, x >= 0", "infeasible", sp.oo),
        ("min x^2 + 1/x + exp(x) s.t. 0 < -1, x >= 0", "infeasible", sp.oo),
        ("min x^2 + sin(3x) s.t. 1 < 1", "infeasible", sp.oo),
        ("max x + y s.t. x - y <= 1", "unbounded", sp.oo),
        ("min x^2 + y^2 (1 + x)^3", "unbounded", -sp.oo),
        ("max x s.t. xy = 1", "unbounded", sp.oo),
        ("min log(x) s.t. x <= 1", "unbounded", -sp.oo),
        ("max 1/(x - 2) s.t. x <= 3", "unbounded", sp.oo),
        ("min x s.t. xy >= 1, y >= 0", "not_attained", 0),
        ("min x^2 + (xy - 1)^2", "not_attained", 0),
        ("max x + y s.t. x^2 + y^2 < 2", "not_attained", 2),
        ("min x^2/x s.t. x >= 0", "not_attained", 0),
        ("min x s.t. (3x + 1)(2x + 1)(x + 1) < 0, x^2 <= 1", "not_attained", -R(1, 2)),
        ("min e^x", "not_attained", 0),
        ("min log(1 + e^x)", "not_attained", 0),
        ("min e^(xy) s.t. x + y = 1", "not_attained", 0),
        ("max x/sqrt(1 + x^2)", "not_attained", 1),
    ],
)
def test_problems_with_no_optimum(text, status, value):
    solution = solve(text)
    assert (solution.status, solution.value) == (status, value)
    assert not solution.optimizers


def test_every_kkt_point_is_found_and_classified():
    solution = solve("max 4x^2 + 10y^2 s.t. x^2 + y^2 <= 4")
    assert solution.complete
    assert {tuple(p.values()): (str(p.kind), p.multipliers["μ"]) for p in solution.kkt_points} == {
        (0, 0): ("local minimum", 0),
        (0, 2): ("local maximum", 10),
        (0, -2): ("local maximum", 10),
        (2, 0): ("saddle", 4),
        (-2, 0): ("saddle", 4),
    }


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("min x^4 + y^4 - x^5", "local minimum"),
        ("min y s.t. y = x^3, x >= -1", "saddle"),
        ("min (y - x^2)(y - 2x^2)", "saddle"),  # Peano: a minimum along every line
        ("min x^2 + 4xy + y^2 s.t. x >= 0, y >= 0", "local minimum"),
        ("min -x^4 - y^2 s.t. x^2 + y^2 <= 1", "local maximum"),
    ],
)
def test_the_origin_is_settled_where_second_order_is_silent(text, kind):
    origin = next(p for p in solve(text).kkt_points if not any(p.values()))
    assert origin.kind == kind


def test_an_optimum_without_multipliers_is_not_a_kkt_point():
    solution = solve("max x s.t. y <= (1 - x)^3, y >= 0")
    assert points(solution.optimizers) == {(1, 0)}
    assert not solution.kkt_points and not solution.optimizers[0].multipliers
    assert "MFCQ" in str(solution)


def test_a_continuum_is_described_and_not_called_complete():
    solution = solve("min (x^2 + y^2 - 1)^2")
    assert solution.value == 0 and not solution.complete
    assert len(solution.optimizers) > 1
    assert all(same(p["x"] ** 2 + p["y"] ** 2, 1) for p in solution.optimizers)
    assert "x² + y² = 1" in str(solution).split("Problem")[0].replace("\n", " ")


def test_multipliers_that_are_not_unique_are_given_as_a_set():
    text = " ".join(str(solve("min x^2 + y^2 s.t. x + y = 2, 2x + 2y = 4")).split())
    assert "λ₁ = −2 − 2λ₂" in text


@pytest.mark.parametrize(
    "convention", ["standard", "boyd", "nocedal-wright", "calculus", "economics"]
)
@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("min x^2 + y^2 s.t. x + y = 2", "raises the minimum by about 2ε"),
        (
            "min x^2 + y^2 s.t. 2 = x + y",
            "left side of 2 = x + y by ε raises the minimum by about 2ε",
        ),
        ("min x^2 + y^2 s.t. x + y >= 2", "lowers the minimum by about 2ε"),
        ("max -x^2 - y^2 s.t. x + y = 2", "lowers the maximum by about 2ε"),
        ("max -x^2 - y^2 s.t. x + y >= 2", "raises the maximum by about 2ε"),
    ],
)
def test_what_a_multiplier_means_does_not_depend_on_the_convention(text, meaning, convention):
    assert meaning in " ".join(str(solve(text, convention=convention)).split())


def test_the_case_table_gives_each_rejection_its_reason():
    text = str(solve("min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0"))
    assert "rejected: x + y = 5 > 3" in text and "rejected: μ₂ < 0" in text


def test_the_most_detailed_level_shows_the_branches():
    text = " ".join(str(solve("max 4x^2 + 10y^2 s.t. x^2 + y^2 = 4", detail=3)).split())
    assert "gives x = 0 or λ = 4" in text


def test_extrema_gives_both():
    both = kl.parse("min 5x - 3y s.t. x^2 + y^2 = 136").extrema()
    assert (both.minimum.value, both.maximum.value) == (-68, 68)
    assert json.loads(both.render("json"))["maximum"]["value"] == {"exact": "68", "approx": 68}


def test_with_no_time_nothing_is_claimed_even_in_a_thread():
    results = []
    problem = kl.parse("max xyz s.t. x^2 + 2y^2 + 3z^2 = 6")
    thread = threading.Thread(target=lambda: results.append(problem.solve(time_limit=0)))
    thread.start()
    thread.join()
    assert results[0].status == "unknown" and not results[0].complete
    assert "time ran out" in " ".join(str(results[0]).split())


def test_a_path_starts_beyond_every_pole():
    text = " ".join(str(solve("max x + 1/(x - 5) s.t. x >= 0")).split())
    assert "x = t is feasible for t ≥ 10," in text


def test_a_squared_constraint_has_only_the_true_candidates():
    assert points(solve("min x + y s.t. (x^2 + y^2 - 2)^2 = 0").candidates) == {(1, 1), (-1, -1)}


def test_z3s_long_turn_proves_only_what_is_optimal():
    program = Program(kl.parse("min x^4 - 2x^2").lagrangian())
    for x, status in ((1, "optimal"), (0, "unknown")):
        known = kl.Solution(program, optimizers=(examine(program, program.at([fmpq(x)])),))
        assert by_long_decision(known, Deadline.after(60)).status == status

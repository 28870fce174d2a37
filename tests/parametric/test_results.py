"""What a user reads off a solution with parameters."""

import json

import pytest
import sympy as sp
from flint import fmpq

import kktlab as kl
from kktlab.derive.conventions import CONVENTIONS

QUASILINEAR = "given p > 0, m > 0; max log(x) + y s.t. p x + y <= m, y >= 0"
p, m, a = sp.symbols("p m a")


def solve(text, **options):
    return kl.parse(text).solve(time_limit=120, **options)


@pytest.fixture(scope="module")
def demand():
    return solve(QUASILINEAR)


def test_the_optimiser_and_its_multipliers_are_piecewise(demand):
    (point,) = demand.optimizers
    assert point["x"] == sp.Piecewise((1 / p, m >= 1), (m / p, True))
    assert point.multipliers["mu1"] == sp.Piecewise((1, m >= 1), (1 / m, True))
    assert demand.value.subs({p: 2, m: 5}) == 4 - sp.log(2)


def test_each_regime_has_its_active_set(demand):
    assert [len(regime.active) for regime in demand.regimes] == [1, 2]
    poor = demand.regime_at(dict.fromkeys(demand.program.statement.parameters, fmpq(1, 2)))
    assert poor.condition == (m < 1)


def test_a_claim_that_holds_throughout_is_plain():
    assert solve("given a > 0; min a x s.t. x <= 1").status == "unbounded"
    assert solve("given a > 0; min x s.t. x^2 + a <= 0").status == "infeasible"
    assert solve("given a; min x s.t. x > a").status == "not_attained"


def test_an_undecided_part_is_named_and_has_no_value():
    solution = solve("given a; min x^2 + exp(-a x)")
    assert solution.value.subs(a, 0) == 1
    assert solution.value.subs(a, 1) is sp.nan
    assert "If a ≠ 0: undecided" in solution.render()


@pytest.mark.parametrize("limit", [0, 0.005, 0.02, 0.05])
def test_running_out_of_time_still_covers_the_range(limit):
    problem = kl.parse("given a; min (x - a)^2 s.t. 0 <= x <= 1")
    solution = problem.solve(time_limit=limit)
    for value, optimum in ((-2, 4), (0, 0), (1, 0), (4, 9)):
        assert solution.value.subs(a, value) in (optimum, sp.nan)
    assert "Problem" in solution.render()


def test_contradictory_assumptions_are_refused():
    with pytest.raises(kl.KKTLabError, match="No values of the parameters"):
        solve("given a > 1, a < 0; min (x - a)^2")


def test_the_sign_taken_for_a_base_is_stated():
    text = "given a > 0, b > 0; max x^a y^b s.t. x + y <= 1"
    assert "takes x ≥ 0 and y ≥ 0" in " ".join(solve(text, detail=0).render().split())
    assert "takes" not in solve(text + ", x, y >= 0", detail=0).render()


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_the_envelope_theorem_holds_in_every_convention(convention):
    text = "given p > 0, m > 0; max log(x) + log(y) s.t. p x + y = m, y >= 0"
    effects = solve(text, convention=convention).sensitivity(120).effects
    found = {e.parameter.name: (str(e.derivative), e.sign) for e in effects if e.envelope}
    assert found == {"p": ("-1/p", "<"), "m": ("2/m", ">")}


def test_derivatives_are_those_of_the_solution(demand):
    sensitivity = demand.sensitivity(120)
    for name, formula in (("x", demand.optimizers[0]["x"]), ("value", demand.value)):
        for data in ({p: 2, m: 5}, {p: 2, m: sp.Rational(1, 2)}):
            assert sensitivity.derivative(name, "m").subs(data) == formula.diff(m).subs(data)
    with pytest.raises(kl.KKTLabError, match="Choose from p, m"):
        sensitivity.derivative("x", "q")


def test_a_sign_that_changes_is_not_claimed():
    effects = solve("given a; min (x - a^2)^2").sensitivity(120).effects
    assert (str(effects[0].derivative), effects[0].sign) == ("2*a", None)


def test_every_format_has_the_regimes(demand):
    data = json.loads(demand.render("json"))
    assert [regime["condition"] for regime in data["regimes"]] == ["m >= 1", "m < 1"]
    assert data["regimes"][1]["optimizers"][0]["coordinates"]["x"]["exact"] == "m/p"
    for format in ("text", "markdown", "latex", "html"):
        assert "envelope" in demand.render(format)


def test_an_undeclared_budget_earns_a_hint():
    hinted = " ".join(solve("max xy s.t. p x + q y = m").render().split())
    assert "given m > 0, p > 0, q > 0" in hinted
    assert "given" not in solve("max xy s.t. x + y >= 1").render()


def test_the_dual_function_shows_a_gap():
    dual = kl.parse("min -x^2 s.t. x <= 1/2 [mu], 0 <= x <= 1").dual_function(keep=[2, 3])
    mu = sp.Symbol("mu")
    for price in (0, sp.Rational(1, 2), 1, 3):  # L is concave, so it is least at an end
        assert dual.value.subs(mu, price) == min(-sp.S(price) / 2, sp.S(price) / 2 - 1)
    assert (dual.bound, dual.gap) == (-sp.Rational(1, 2), sp.Rational(1, 4))
    assert json.loads(dual.render("json"))["gap"]["exact"] == "1/4"


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_one_quadratic_constraint_leaves_no_gap(convention):
    dual = kl.parse("max x y s.t. x^2 + y^2 <= 2").dual_function(convention, time_limit=120)
    assert (dual.bound, dual.gap) == (1, 0)
    assert {str(regime.status) for regime in dual.regimes} == {"optimal", "unbounded"}

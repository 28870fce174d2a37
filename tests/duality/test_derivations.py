"""What a derivation says: its formulas, its edge cases, and what it will not claim."""

import json

import numpy as np
import pytest
from duality.families import AT_ANY_SIZE
from scipy.optimize import linprog, minimize

import kktlab as kl
from kktlab.cli import main
from kktlab.model.floats import numeric


def family(name):
    return kl.parse(AT_ANY_SIZE[name][0])


def lines(dual):
    return [item.math().text for item in (dual.statement.objective, *dual.statement.constraints)]


def flat(item):
    return " ".join(str(item).split())


def test_the_soft_margin_dual_is_the_textbooks():
    dual = family("svm-soft").dual()
    assert "maximize Σᵢ λᵢ − ½ΣᵢΣⱼ λᵢλⱼyᵢyⱼ xᵢᵀxⱼ" in flat(dual)
    assert flat(dual).endswith("subject to Σᵢ λᵢyᵢ = 0 0 ≤ λᵢ ≤ C for i = 1..N")
    recovery = {str(x): c.relation.math().text for x, (c,) in dual.derivation.recovery.items()}
    assert recovery == {"w": "w = Σᵢ λᵢyᵢxᵢ", "mu": "μᵢ = C − λᵢ"}
    assert dual.derivation.strong_duality.holds is True


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lp-standard", ["−bᵀλ", "c + Aᵀλ ≥ 0"]),
        ("lp-production", ["bᵀμ", "Aᵀμ ≥ c", "μ ≥ 0"]),
        ("qp", ["bᵀμ − ½(c − Aᵀμ)ᵀQ⁻¹(c − Aᵀμ)", "μ ≥ 0"]),
        ("least-norm", ["−bᵀλ − ¼λᵀAAᵀλ"]),
        ("basis-pursuit", ["−bᵀλ", "‖Aᵀλ‖∞ ≤ 1"]),
        ("chebyshev", ["−bᵀλ", "Aᵀλ = 0", "‖λ‖₁ ≤ 1"]),
        ("ellipsoid", ["−μ − cᵀP⁻¹c/(4μ)", "μ > 0"]),
    ],
)
def test_duals_stay_in_the_users_notation(name, expected):
    assert lines(family(name).dual()) == expected


@pytest.mark.parametrize(
    "name", ["svm-hard", "qp", "onto-simplex", "isotonic", "portfolio", "svdd"]
)
def test_the_recovery_formula_gives_the_primal_solution(name):
    data, primal = AT_ANY_SIZE[name][1], family(name)
    dual = primal.dual()
    x = primal.variables[0]
    point = dual.subs(data).solve().optimizers[0]
    multipliers = {str(m): point[m] for m in dual.variables}
    formulas = "\n".join(c.math().text for c in dual.derivation.recovery[x])
    given = dual.text.split("maximize")[0].replace("over", "given")
    recovered = kl.parse(f"{given}over {x} in R^{x.shape[0]}\nmin 0\nsubject to\n{formulas}")
    found = recovered.subs(data | multipliers).solve().optimizers[0][x]
    assert found == primal.subs(data).solve().optimizers[0][x]


@pytest.mark.parametrize(
    "text",
    [
        "min x^2 + x y + y^2 - 6x s.t. x^2 + y^2 <= 1, x + y >= 0",
        "min exp(x) + exp(2y - 1) s.t. x + y >= 0",
        "min (x - 1)^4 + log(1 + exp(-y)) + 3 z^2 s.t. x + y/4 + z <= 3",
        "min x^2 - y^2/4 s.t. x^2 + 2 y^2 + y <= 3",
    ],
)
def test_the_dual_function_is_the_least_value_of_the_lagrangian(text):
    derivation = kl.parse(text).dual().derivation
    lagrangian, variables = derivation.lagrangian, derivation.primal.variables
    multipliers = [p.multiplier for p in lagrangian.priced]
    formula = numeric([lagrangian.formula], [*variables, *multipliers])
    for prices in np.random.default_rng(0).uniform(0.5, 2, (3, len(multipliers))):
        least = minimize(lambda x, m=prices: formula([*x, *m])[0], np.ones(len(variables))).fun
        assert numeric([derivation.function], multipliers)(prices)[0] == pytest.approx(
            least, abs=1e-6
        )


@pytest.mark.parametrize("seed", range(12))
def test_the_dual_of_the_dual_of_a_linear_program_has_its_value(seed):
    rng = np.random.default_rng(seed)
    a, c = rng.integers(-3, 4, (3, 3)), rng.integers(1, 5, 3)
    b = a @ rng.integers(0, 3, 3)  # so that it is feasible
    rows = [" + ".join(f"({k}){x}" for k, x in zip(row, "xyz", strict=True)) for row in (*a, c)]
    primal = kl.parse(
        f"min {rows[3]} s.t. {rows[0]} = {b[0]}, {rows[1]} <= {b[1]}, {rows[2]} >= {b[2]}, "
        "x >= 0, y >= 0, z >= 0"
    )
    best = linprog(c, [a[1], -a[2]], [b[1], -b[2]], a[:1], b[:1]).fun
    for problem in (primal.dual(), primal.dual().dual()):
        assert float(problem.solve().value) == pytest.approx(best)


def test_a_multiplier_in_a_denominator_may_be_zero():
    solution = kl.parse("min x s.t. x >= 0, x^2 <= 4 [nu]").dual().solve()
    assert (solution.status, solution.value, solution.optimizers[0]["nu"]) == ("optimal", 0, 0)


def test_a_multiplier_that_is_forced_to_zero_leaves_the_dual_finite():
    assert kl.parse("min x^2 s.t. x - sqrt(y) <= -1").dual().solve().value == 0


def test_data_that_breaks_a_proviso_gets_a_dual_of_its_own():
    dual = family("ellipsoid").dual()
    solution = dual.subs(P=[[1, 0], [0, 1]], c=[0, 0]).solve()
    assert (solution.status, solution.value) == ("optimal", 0)
    with pytest.raises(kl.DataError, match="positive definite"):
        dual.subs(P=[[1, 0], [0, -1]], c=[1, 0])


def test_a_sign_that_was_not_declared_is_assumed_in_the_open():
    dual = kl.parse("given t\nmin t x^2 s.t. x >= 1").dual()
    assert "Assume t > 0" in flat(dual.derivation)
    assert dual.subs(t=2).solve().value == 2
    assert dual.subs(t=-1).solve().status == "infeasible"


@pytest.mark.parametrize("keep", ["x >= 0", "0 <= 2x", "nu", "ν", 2, ["2"]])
def test_a_constraint_is_kept_by_its_text_its_multiplier_or_its_number(keep):
    dual = kl.parse("min (x + 1)^2 + y^2 s.t. x + y >= 1 [mu], x >= 0 [nu]").dual(keep=keep)
    assert list(map(str, dual.variables)) == ["mu"]
    assert dual.solve().value == 2


@pytest.mark.parametrize(
    ("name", "keep", "piece"),
    [
        ("knapsack", ["0 <= x <= 1"], "min(0, "),
        ("entropy", ["sum_i x_i = 1", "x >= 0"], "log(Σᵢ e^"),
        ("ball-and-halfspaces", [2], "2‖c + Aᵀμ‖"),
        ("water-filling", ["x >= 0"], "max(0, "),
        ("svm-soft", ["mu"], "Σᵢ λᵢ − ½"),
    ],
)
def test_keeping_constraints_keeps_the_value(name, keep, piece):
    primal, data = family(name), AT_ANY_SIZE[name][1]
    dual = primal.dual(keep=keep)
    assert piece in lines(dual)[0]
    assert float(dual.subs(data).solve(1).value) == pytest.approx(
        float(primal.subs(data).solve().value)
    )


def test_keeping_a_choice_gives_the_lagrangian_relaxation():
    primal = kl.parse("max 3x + 2y s.t. 2x + 2y <= 3, x(1 - x) = 0, y(1 - y) = 0")
    assert primal.dual(keep=[2, 3]).derivation.strong_duality.gap == 1


def test_a_set_with_no_rule_gets_multipliers_and_says_so():
    dual = kl.parse("min x^2 + y^2 s.t. x + y >= 1, x - y >= 2").dual(keep=1)
    assert len(dual.variables) == 2
    assert "get multipliers too" in flat(dual.derivation)


def test_an_unknown_constraint_is_refused_with_the_choices():
    with pytest.raises(kl.DataError, match=r"1: x ≥ 1"):
        kl.parse("min x s.t. x >= 1").dual(keep="x >= 2")


def test_a_problem_with_no_multipliers_is_refused():
    with pytest.raises(kl.UnsupportedError, match="solve"):
        kl.parse("min x^2").dual()


def test_the_wolfe_dual_is_labelled_and_is_a_bound_if_convex():
    primal = kl.parse("min cosh(x) s.t. x >= 1")
    dual = primal.dual()
    assert dual.derivation.kind == "Wolfe"
    assert "not the Lagrange dual" in flat(dual.derivation)
    assert float(dual.solve(1).value) == pytest.approx(float(primal.solve().value))


def test_no_bound_is_claimed_for_the_wolfe_dual_without_convexity():
    text = "given Q in R^(n x n), a in R^n\nover x in R^n\nmin x^T Q x s.t. a^T x = 1"
    strength = kl.parse(text).dual().derivation.strong_duality
    assert strength.holds is None
    assert "need not be a bound" in flat(strength)
    assert "If Q is positive definite" in flat(strength)


@pytest.mark.parametrize(
    ("name", "holds", "words"),
    [
        ("svm-hard", None, "if the primal is feasible"),
        ("ball-and-halfspaces", None, "if some feasible point has xᵀx < 4"),
        ("entropy", None, "xᵢ > 0"),
        ("water-filling", True, "can be P/n"),
        ("svm-hinge", True, "nothing limits"),
        ("enclosing-radius", True, "as large as needed"),
    ],
)
def test_strong_duality_is_claimed_only_on_a_checked_hypothesis(name, holds, words):
    strength = family(name).dual().derivation.strong_duality
    assert strength.holds is holds
    assert words in flat(strength)


@pytest.mark.parametrize("text", ["min x s.t. x^2 <= 0", "min x s.t. x > 0, x <= 0"])
def test_slaters_condition_is_not_claimed_where_it_fails(text):
    assert "Strong duality holds:" not in flat(kl.parse(text).dual().derivation.strong_duality)


def test_the_command_prints_the_steps_json_or_plain_text(capsys):
    problem = "min x^2 + y^2 s.t. x + y >= 2"
    assert main(["dual", problem]) == 0
    assert "Minimise L" in capsys.readouterr().out
    assert main(["dual", problem, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["strong_duality"]["holds"] is True
    assert main(["dual", problem, "--plain"]) == 0
    assert kl.parse(capsys.readouterr().out).solve().value == 2
    assert main(["dual", problem, "--keep", "7"]) == 2


def test_data_that_was_not_declared_earns_a_hint():
    text = "min ||w||^2 s.t. y_i w^T x_i >= 1 for i = 1..n"
    assert "declare them with given" in " ".join(str(kl.parse(text).dual().derivation).split())

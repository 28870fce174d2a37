"""KKT conditions and convexity at any size."""

import pytest
import sympy as sp
from duality.families import AT_ANY_SIZE

import kktlab as kl
from kktlab.derive.convexity import Convexity
from kktlab.model.entries import Entries
from kktlab.model.normal import normal
from kktlab.model.signs import Facts


def stationarity(name, convention="standard"):
    conditions = kl.parse(AT_ANY_SIZE[name][0]).kkt(convention).conditions
    return [c.math().text for c in conditions["stationarity"]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("svm-soft", ["w − Σᵢ λᵢyᵢxᵢ = 0", "−Σᵢ λᵢyᵢ = 0", "C − λᵢ − μᵢ = 0 for i = 1..N"]),
        ("lp-standard", ["c + Aᵀλ − μ = 0"]),
        ("qp", ["Qx + c − Aᵀμ = 0"]),
        ("ridge", ["2Aᵀ(Ax − b) + 2tx = 0"]),
        ("assignment", ["cᵢⱼ + λᵢ + νⱼ − μᵢⱼ = 0 for i = 1..n, j = 1..n"]),
        (
            "isotonic",
            ["x₁ − y₁ + μ₁ = 0", "xᵢ − yᵢ + μᵢ − μᵢ₋₁ = 0 for i = 2..n − 1", "xₙ − yₙ − μₙ₋₁ = 0"],
        ),
    ],
)
def test_stationarity_stays_in_the_users_notation(name, expected):
    assert stationarity(name) == expected


def test_conventions_apply_to_arrays():
    assert stationarity("lp-production", "kuhn-tucker") == ["c − Aᵀμ ≤ 0"]
    assert stationarity("least-norm", "calculus") == ["2x = Aᵀλ"]


@pytest.mark.parametrize("convention", ["standard", "economics", "kuhn-tucker"])
@pytest.mark.parametrize("name", ["svm-soft", "lp-standard", "portfolio", "assignment", "isotonic"])
def test_the_conditions_written_out_are_those_of_the_problem_written_out(name, convention):
    text, data = AT_ANY_SIZE[name]
    lagrangian = kl.parse(text).subs(data).lagrangian(convention)
    whole = kl.parse(text).subs(data).kkt(convention).conditions
    written = kl.Problem(lagrangian.written_out().statement).kkt(convention).conditions
    for group in ("stationarity", "dual feasibility", "slackness"):
        rows = [row for c in whole[group] for row in Entries().rows(c)]
        for row, expected in zip(rows, written[group], strict=True):
            ours, theirs = (normal(c.relation.gap).expanded() for c in (row, expected))
            assert ours.ratio(theirs) in ((1, -1) if group == "slackness" else (1,))


def test_intricate_indices_are_written_out_once_the_size_is_known():
    problem = kl.parse("over X in R^(n x n)\nmin ||X||_F^2 s.t. sum_i X_{i,i} = 1")
    with pytest.raises(kl.UnsupportedError, match="subs"):
        str(problem.kkt())
    found = problem.subs(n=2).kkt().conditions["stationarity"]
    assert [c.math().text for c in found][:2] == ["2X₁,₁ + λ = 0", "2X₁,₂ = 0"]


def test_the_sympy_forms_are_in_index_notation():
    problem = kl.parse(AT_ANY_SIZE["ridge"][0])
    x, sizes = sp.IndexedBase("x"), {sp.Symbol("m"): 2, sp.Symbol("n"): 2}
    (equation,) = problem.kkt().stationarity
    slope = equation.lhs.subs(sizes).doit().subs(sp.Symbol("j"), 1).subs(sp.Symbol("i"), 1)
    assert sp.expand(problem.lagrangian().expr.subs(sizes).doit().diff(x[1]) - slope) == 0


def test_arrays_and_scalars_never_share_a_multipliers_letter():
    text = "over x in R^3\nmin x^T x s.t. x_1 <= 5, x >= 0, x_2 <= 5, x <= 9"
    names = kl.parse(text).solve().optimizers[0].multipliers
    assert len(names) == 8


GIVEN = (
    "given A in R^(m x n), b in R^m, Q in R^(n x n) positive semidefinite, P in R^(n x n), "
    "c in R^n\ngiven q_i > 0 for i = 1..n\nover x in R^n, z in R^n\nmin "
)


@pytest.mark.parametrize(
    ("formula", "curvature"),
    [
        ("c^T x + b^T A z", "AFFINE"),
        ("||A x - b||_1 + ||x - z||^2", "CONVEX"),
        ("(x - z)^T Q (x - z)", "CONVEX"),
        ("-x^T A^T A x", "CONCAVE"),
        ("sum_i sum_j x_i x_j c_i c_j Q_{i,j}", "CONVEX"),
        ("sum_i q_i x_i^2", "CONVEX"),
        ("sqrt(x^T Q x)", "CONVEX"),
        ("log(sum_i exp(x_i))", "CONVEX"),
        ("sum_i x_i log(x_i/q_i)", "CONVEX"),
        ("sum_i q_i log(x_i)", "CONCAVE"),
        ("x^T P x", "UNKNOWN"),
        ("x^T z", "UNKNOWN"),
        ("x^T Q z", "UNKNOWN"),
        ("sum_i c_i x_i^2", "UNKNOWN"),
        ("sum_i sum_j x_i x_j c_i", "UNKNOWN"),
        ("sum_i sum_j x_i x_j Q_{i,i}", "UNKNOWN"),
        ("sqrt(x^T x - 1)", "UNKNOWN"),
        ("||x|| - ||z||", "UNKNOWN"),
    ],
)
def test_curvature_at_any_size(formula, curvature):
    statement = kl.parse(GIVEN + formula).statement
    convexity = Convexity(frozenset(statement.variables), Facts.of(statement.assumptions).box)
    assert convexity.of(statement.objective).name == curvature

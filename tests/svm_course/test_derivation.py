"""The derived formulas are the textbook's, compared as mathematics and not as text."""

import pytest

import kktlab as kl
from kktlab import svm
from kktlab.language import read_expression
from kktlab.model.normal import normal
from kktlab.svm.course.canonical import distance
from kktlab.svm.course.kernel_step import dual_on_gram_matrix, with_kernel
from kktlab.svm.course.kinds import offset
from kktlab.svm.course.rationals import evaluate

HARD = "sum_i lambda_i - 1/2 sum_i sum_j lambda_i lambda_j y_i y_j x_i^T x_j"
DUALS = {
    None: HARD,
    "sum": HARD,
    "squared-sum": f"{HARD} - nu^2/(4C)",
    "sum-of-squares": f"{HARD} - 1/(4C) sum_i lambda_i^2",
}


@pytest.mark.parametrize("penalty", DUALS)
def test_the_dual_is_the_textbooks(penalty):
    dual = svm.derive(penalty).dual
    expected = read_expression(DUALS[penalty], [*dual.variables, *dual.parameters])
    assert not normal(dual.statement.objective - expected).expanded()


@pytest.mark.parametrize("penalty", DUALS)
def test_the_matrix_and_kernel_forms_have_the_duals_value(penalty):
    theory = svm.derive(penalty)
    X, y, prices = [[1, 2], [0, -3], [4, 1]], [1, -1, -1], [2, 3, 7]
    K = [[u[0] * v[0] + u[1] * v[1] for v in X] for u in X]
    D = [[y[i] * y[j] * K[i][j] for j in range(3)] for i in range(3)]
    named = {"x": X, "y": y, "K": K, "D": D, "lambda": prices, "Lambda": prices, "𝟏": [1, 1, 1]}
    named |= {"N": 3, "d": 2, "C": 5, "nu": 11}

    def value(statement):
        objective = statement.objective
        return evaluate(objective, {s: named[s.name] for s in objective.symbols})

    matrices, definition = theory.matrix_form
    on_gram = dual_on_gram_matrix(theory.margin).statement
    assert value(matrices) == value(on_gram) == value(theory.dual.statement)
    assert definition.math().text.replace(" ", "") == "Dᵢⱼ=yᵢyⱼxᵢᵀxⱼ"
    assert matrices.objective.math().text.startswith("Λᵀ𝟏 − ½ΛᵀDΛ")


def test_the_distance_formula_agrees_with_solving_for_the_nearest_point():
    formula, _ = distance()
    values = {"w": [3, 4], "x": [2, -6], "b": 3}
    length = evaluate(formula, {s: values[s.name] for s in formula.symbols})
    nearest = kl.parse("min (u - 2)^2 + (v + 6)^2 s.t. 3u + 4v + 3 = 0").solve()
    assert str(length**2) == str(nearest.value) == "9"


@pytest.mark.parametrize(
    ("penalty", "margins"),
    [
        (None, ["≥ 1", "= 1"]),
        ("sum", ["≥ 1", "= 1", "≤ 1"]),
        ("squared-sum", ["≥ 1", "= 1", "≤ 1"]),
        ("sum-of-squares", ["≥ 1", "= 1 − λᵢ/(2C)"]),
    ],
)
def test_the_kinds_of_point(penalty, margins):
    found = [kind.margin.math().text for kind in svm.derive(penalty).kinds]
    assert found == [f"yᵢ(wᵀxᵢ + b) {margin}" for margin in margins]


def test_a_free_point_gives_b():
    theory = svm.derive("sum")
    assert offset(theory.margin, theory.kinds[1]).math().text == "b = yᵢ − wᵀxᵢ"


def test_the_kernel_step_refuses_a_formula_that_holds_bare_points():
    with pytest.raises(kl.UnsupportedError, match="outside their inner products"):
        svm.derive().primal.statement.map(with_kernel)


@pytest.mark.parametrize("penalty", DUALS)
def test_the_notes_run_from_the_distance_to_the_classifier_in_every_format(penalty):
    theory = svm.derive(penalty)
    titles = [block.title for block in theory.document().blocks[1:]]
    wanted = ["Distance", "Margin", "Primal", "KKT", "Dual", "Matrix form", "Kernel", "Classifier"]
    assert [title for title in titles if title in wanted] == wanted
    assert theory.classifier.math().text == "sgn(Σᵢ λᵢyᵢK(xᵢ, x) + b)"
    for format in ("text", "markdown", "latex", "html", "json"):
        assert "sgn" in theory.render(format)

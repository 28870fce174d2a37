"""Terminal text: it fits its width, loses nothing, and is only ever shown, never obeyed."""

import io
import math
import random
import re
from collections import Counter

import pytest
import sympy
from document.samples import CONTROLS, FOREIGN, LONG, ORDINARY, OVERSIZED, equals, quoting
from sympy.parsing import sympy_parser

from kktlab.document import Display, Document, Math, Section, Table, say
from kktlab.document.characters import columns, pieces, to_ascii
from kktlab.document.text import text_for, to_text
from kktlab.model.expr import HALF, Symbol, as_expr, power
from kktlab.model.symbolic import to_sympy


def test_the_answer_comes_first_and_titles_stand_in_the_margin():
    assert to_text(ORDINARY).splitlines() == [
        "Minimum 2 at (2, 1). It is global.",
        "",
        "Problem      minimize  (x − 3)² + (y − 2)²",
        "             over      x, y",
        "Cases        active     point   multipliers",
        "             none       (3, 2)                   rejected: x + y > 3",
        "             x + y = 3  (2, 1)  μ₁ = 2           KKT point",
        "             both       (3, 0)  μ₁ = 0, μ₂ = −4  rejected",
        "Algebra      - Suppose y = 0.",
        "                 x/2 = 3",
        "               - Done.",
        "             That is all.",
    ]


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("width", [40, 60, 80, 110])
def test_lines_fit_and_nothing_is_lost(width, ascii_only):
    narrow, wide = (to_text(OVERSIZED, w, ascii_only) for w in (width, 10_000))
    assert [line for line in narrow.splitlines() if len(line) > width] == [f"{7**150},"]
    assert not Counter(re.findall(r"\w+|\S", wide)) - Counter(re.findall(r"\w+|\S", narrow))


def test_a_long_formula_breaks_between_terms_and_hangs():
    formula = equals(LONG, 0)
    first, *others = to_text(Document((say("{}", formula),))).splitlines()
    assert others
    assert all(line.startswith("    + (") for line in others)
    assert " ".join([first, *map(str.strip, others)]) == formula.math().text


def test_a_table_too_wide_for_columns_names_each_cell():
    wide = next(b for b in OVERSIZED.blocks if isinstance(b, Section) and b.title == "Wide")
    assert to_text(Document((wide,))).count("multipliers  μ₁ = √2 − 1, μ₂ = −4\n") == 2


def test_wide_characters_keep_columns_aligned():
    lines = to_text(Document((Table((("価格", "|"), ("e\u0301", "|"), ("abc", "|"))),))).split("\n")
    assert list(map(columns, lines)) == [7, 7, 7]


def test_empty_things_are_no_error():
    blocks = (Section("Empty", ()), Table(()), Table(((), ("a",))), say(""), Display(as_expr(1)))
    assert to_text(Document(blocks)).split() == ["Empty", "a", "1"]


@pytest.mark.parametrize("ascii_only", [False, True])
def test_control_characters_never_reach_the_terminal(ascii_only):
    text = to_text(quoting(CONTROLS + FOREIGN), ascii_only=ascii_only)
    assert text.replace("\n", "").isprintable()
    assert text.isascii() == ascii_only


@pytest.mark.parametrize(("encoding", "shown"), [("cp1252", "mu1 = 2"), ("UTF-8", "μ₁ = 2")])
def test_the_console_decides_the_characters(encoding, shown):
    assert shown in text_for(ORDINARY, io.TextIOWrapper(io.BytesIO(), encoding))


@pytest.mark.parametrize(
    ("text", "spelt"),
    [
        ("x² + x⁻¹ ≥ μ₁", "x^2 + x^(-1) >= mu1"),
        ("λx + 2μ₂y − xλ", "lambda*x + 2*mu2*y - x*lambda"),
        ("x₁x₂²y³(x + 1)", "x1*x2^2*y^3*(x + 1)"),
        ("2√3/3 + √x₁ + √(x + 1) + ∛2", "2*sqrt(3)/3 + sqrt(x1) + sqrt(x + 1) + cbrt(2)"),
        ("√|x − √2| + √log(x + 1)", "sqrt(|x - sqrt(2)|) + sqrt(log(x + 1))"),
        ("½‖w‖² + C Σᵢ ξᵢ", "(1/2)||w||^2 + C sum_i xi_i"),
        ("yᵢ(wᵀxᵢ + b) − xᵢ₊₁ + a₁,₂", "y_i(w^T x_i + b) - x_(i+1) + a_(1,2)"),
        ("∇f = λ∇g, ∇²L, ∂L/∂x", "grad f = lambda*grad g, grad^2 L, dL/dx"),
        ("xᵀΣx → −∞ in ℝᴺ", "x^T Sigma*x -> -oo in R^N"),
        ("x₁, x₂ ≈ 1.5, Karush–Kuhn–Tucker, café", "x1, x2 ~= 1.5, Karush-Kuhn-Tucker, cafe"),
    ],
)
def test_ascii_spelling(text, spelt):
    assert to_ascii(text) == spelt


def test_a_sum_is_told_from_the_letter_sigma():
    both = say("{}; {}", Math("Σλᵢyᵢ", r"\sum_i \lambda_i y_i"), Math("Σxᵢ", r"\Sigma x_i"))
    assert to_text(Document((both,)), ascii_only=True) == "sum lambda_i*y_i; Sigma*x_i"


NAMES = ("x", "x1", "y2", "mu", "mu1", "theta")


def random_formula(rng, depth):
    if not depth:
        return rng.choice([*map(Symbol, NAMES), as_expr(2), as_expr(3)])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    return rng.choice([a + b, a * b, a * b, a / b, a**2, power(a, HALF), power(a, b), 2 * a])


def test_a_formula_in_ascii_keeps_its_value():
    """SymPy's reader is the independent judge of what the spelling means."""
    rng, names = random.Random(0), {name: sympy.Symbol(name) for name in NAMES}
    rules = (*sympy_parser.standard_transformations, sympy_parser.convert_xor)
    rules += (sympy_parser.implicit_multiplication,)
    values = {name: rng.uniform(1, 1.2) for name in NAMES}
    for _ in range(150):
        formula = random_formula(rng, 3)
        spelt = re.sub("x(?=[xy])", "x*", to_ascii(formula.math().text))  # as xy is in Unicode
        read, meant = (
            float(e.xreplace({s: values[s.name] for s in e.free_symbols}))
            for e in (sympy_parser.parse_expr(spelt, dict(names), rules), to_sympy(formula))
        )
        assert read == pytest.approx(meant), (formula.math().text, spelt)


def test_the_sides_of_an_equation_are_one_formula():
    assert pieces(say("So {} ≈ {}.", Symbol("mu"), as_expr(2))) == [
        "So ",
        Math("μ ≈ 2", r"\mu \approx 2"),
        ".",
    ]


def test_a_table_takes_the_margin_before_it_gives_up_its_columns():
    cell = Math("x" * 24, "")
    section = Section("Cases", (Table(((cell, cell, cell),), ("a", "b", "c")),))
    assert to_text(Document((section,))).splitlines()[::2] == ["Cases", f"  {cell.text}" * 3]


def test_the_column_that_wraps_is_the_one_with_fewest_long_cells():
    rows = (("a long first cell", "the reason stays whole"), *[("a", "the reason stays whole")] * 5)
    assert to_text(Document((Table(rows, ("a", "b")),)), 36).count("the reason stays whole") == 6


def test_a_formula_as_wide_as_the_line_breaks_only_for_its_full_stop():
    formula = Math("aaaa + bbbb + cccccc", "")
    assert to_text(Document((say("So {}", formula),)), 20) == "So\naaaa + bbbb + cccccc"
    assert to_text(Document((say("{}.", formula),)), 20) == "aaaa + bbbb\n    + cccccc."


def test_a_long_product_breaks_between_its_factors():
    product = math.prod(Symbol(f"x{k}") for k in range(1, 15))
    formula = product / (product + 1)
    lines = to_text(Document((Display(formula),)), 40, ascii_only=True).splitlines()
    assert max(map(len, lines)) <= 40
    assert "".join(lines).replace(" ", "") == to_ascii(formula.math().text).replace(" ", "")

"""An answer as people type it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kktlab as kl
from kktlab.verify import checker_for

CIRCLE = checker_for(kl.parse("max x + 2y s.t. x^2 + y^2 = 1").lagrangian(), 10, False)
PAIR = checker_for(kl.parse("max xy s.t. x^2 + y^2 = 2").lagrangian(), 10, False)
LINE = checker_for(kl.parse("min (x^2 - 1)^2").lagrangian(), 10, False)


@pytest.mark.parametrize(
    "answer",
    [
        "x = 0.45, y = 0.89",
        "X=.45 Y=.89",
        "y: 0.89\nx: 0.45\n",
        "0.45, 0.89",
        "x = 0,45; y = 0,89",
        "(0,45; 0,89)",
        "[0.4472136 0.89442719]",
        "x* = (0.45, 0.89)ᵀ",
        "(x, y, λ) ≈ (0.45, 0.89, 1.12)",
        "(1, 2)/√5",
        "1/sqrt(5) (1, 2)",
        "x = 1/√5 ≈ 0.447 and y = 2/√5 ≈ 0.894",
        "f(0.45, 0.89) = 2.24",
        "The maximum value is √5, attained at (0.447, 0.894).",
        "Maximum 2.24 at (x, y) = (0.45, 0.89)",
        r"x = 4.5 × 10⁻¹, y = 8.9 \times 10^{-1} (maximum)",
        "x = 44.7%, y = 8.9e-1",
        "I got x = 1/sqrt5, hence y = 0.89 (2 d.p.) => f_max = 2.24",
        r"\therefore \boxed{x = 0.45}, \boxed{y = 0.89}",
        "x = 0.4472..., y = 0.89442...",
        r"$x^* = \frac{1}{\sqrt5},\quad y^* = \frac{2}{\sqrt{5}}$",
        r"\begin{pmatrix} 0.45 \\ 0.89 \end{pmatrix}",
        {"x": 5**-0.5, "y": 2 / 5**0.5},
        {"x": "1/sqrt(5)", "y": 0.89, "λ": 1.118},
        [0.45, 0.89],
    ],
)
def test_spellings_of_one_point(answer):
    verdict = CIRCLE.verify(answer)
    assert verdict.correct
    assert len(verdict.points) == 1


@pytest.mark.parametrize(
    ("checker", "answer"),
    [
        *((PAIR, a) for a in ["(1, 1), (-1, -1)", "(1,1) (−1,−1)", "{(1, 1), (-1, -1)}"]),
        *((PAIR, a) for a in ["[(1, 1), (-1, -1)]", "±(1, 1)", "x = y = +/-1", "(±1, ±1)"]),
        *((PAIR, a) for a in ["x = y = 1 or x = y = -1", [(1, 1), (-1, -1)]]),
        *((PAIR, a) for a in ["x = 1 or -1, y = 1 or -1", "x = 1, -1; y = 1, -1; value = 1"]),
        *((LINE, a) for a in ["x = 1, -1", "x = 1 or x = -1", r"\pm 1", "x ∈ {-1, 1}"]),
    ],
)
def test_spellings_of_two_points(checker, answer):
    verdict = checker.verify(answer)
    assert (verdict.correct, verdict.findings, len(verdict.points)) == (True, (), 2)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("", "empty"),
        ("see my sheet", "Cannot read"),
        ("(1, 2, 3)", "3 numbers"),
        ("x = 1, y = 2, q = 3", "'q'"),
        ("x = 1,000, y = 2", "two readings"),
        ("x = 1,234.5, y = 2", "two readings"),
        ("x = 1, y = 2, value = 1,200", "two readings"),
        ("x = 0.45, y = 0.89, u = 2.24", "two readings"),
        ("x = 0.45, y = 0.89, f'(x) = 1", "f'"),
        ("x = 1, 2; y = 1, 2, 3", "different numbers"),
        ("no minimum and no maximum", "Cannot read"),
        ("x = 1 = 2, y = 0", "differ"),
        ("x = (1, y = 2", "brackets"),
        ("x = 1/0, y = 1", "zero"),
        ("not unbounded", "Cannot read"),
        ("infeasible or unbounded", "Cannot read"),
        ("x = 9^9^9, y = 1", "digits"),
        ("x = 1e9999, y = 1", "out of range"),
        ("x = exp(exp(100)), y = 1", "out of range"),
        ("(" * 99, "nests"),
        ("(1, 1), " * 99, "points"),
        ("1" * 200_000, "characters"),
        ({"x": None, "y": 1}, "Cannot read"),
        ({"x": float("nan"), "y": 1}, "Cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause(answer, cause):
    with pytest.raises(kl.KKTLabError, match=cause):
        CIRCLE.verify(answer)


@pytest.mark.parametrize("sign", ["", "-"])
def test_dots_allow_digits_to_be_cut_off_or_rounded_but_no_more(sign):
    problem = kl.parse(f"min (x - ({sign}2/3))^2")
    answers = ["0.666...", "0.667…", "0.666", "0.665...", "0.668..."]
    verdicts = [problem.verify(f"x = {sign}{digits}").correct for digits in answers]
    assert verdicts == [True, True, False, False, False]


def test_a_demand_may_list_its_parameters():
    problem = kl.parse("given p > 0, m > 0; max xy s.t. p x + y = m")
    assert problem.verify("x(p, m) = m/(2p), y(p, m) = m/2").correct


PIECES = (
    "x y λ f = = , ; ( ) [ ] { } ± - / ^ √ 1 0 0.45 .89 1e3 % and at value max unbounded \\ _ *"
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=12).map("".join))
def test_any_text_gives_a_verdict_or_an_error(answer):
    try:
        assert CIRCLE.verify(answer).render()
    except kl.KKTLabError as error:
        assert str(error)

"""Answers that are formulas in the parameters."""

import re

import pytest

import kktlab as kl

BUDGET = "given p > 0, q > 0, m > 0\nmax xy s.t. p x + q y = m"
QUASILINEAR = "given p > 0, m > 0\nmax ln x + y s.t. p x + y <= m, y >= 0"
COBB_DOUGLAS = "given p > 0, q > 0, m > 0, 0 < a < 1\nmax x^a y^(1-a) s.t. p x + q y <= m"
SUBSTITUTES = "given p > 0, q > 0, m > 0\nmax x + y s.t. p x + q y <= m, x >= 0, y >= 0"


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        (BUDGET, "(m/(2p), 0.5m/q), λ = m/(2pq), value = m^2/(4pq)"),
        (BUDGET, "x = m/(2p), y = m/(2q), λ = -m/(2pq)"),
        (QUASILINEAR, "if m >= 1: x = 1/p, y = m - 1; otherwise x = m/p, y = 0"),
        (QUASILINEAR, "x = 1/p, y = m - 1 if m > 1, x = m/p, y = 0 if m <= 1"),
        (QUASILINEAR, "x = min(1, m)/p, y = max(0, m - 1)"),
        (COBB_DOUGLAS, "x = a m/p, y = (m - a m)/q"),
        (SUBSTITUTES, "if p < q: (m/p, 0); if p > q: (0, m/q); otherwise (m/(2p), m/(2p))"),
        ("given a\nmin a x s.t. x >= 0", "if a < 0: unbounded; otherwise x = 0"),
    ],
)
def test_right_for_every_value(problem, answer):
    assert kl.parse(problem).verify(answer).correct is True


@pytest.mark.parametrize(
    ("problem", "answer", "first"),
    [
        (BUDGET, "x = m/(2q), y = m/(2p)", "infeasible"),
        (BUDGET, "x = m/(2p), y = m/(2q), λ = m/(pq)", "wrong_multiplier"),
        (COBB_DOUGLAS, "x = (1 - a) m/p, y = a m/q", "not_stationary"),
        (
            QUASILINEAR,
            "if m >= 1.01 then x = 1/p, y = m - 1 else x = m/p, y = 0",
            "some_parameters",
        ),
        (SUBSTITUTES, "(m/p, 0)", "some_parameters"),
        ("given a\nmin (x - a)^2", "x = a^2/a", "outside_domain"),
    ],
)
def test_wrong_for_some_value(problem, answer, first):
    verdict = kl.parse(problem).verify(answer)
    assert verdict.correct is False
    assert first in [finding.code for finding in verdict.findings]


def test_a_partly_right_answer_is_told_where_it_holds_and_where_it_fails():
    problem = kl.parse(QUASILINEAR)
    finding = problem.verify("x = 1/p, y = m - 1").findings[0]
    assert finding.code == "some_parameters"
    assert "right if m ≥ 1" in finding.sentence
    p, m = re.search(r"fails at p = (\S+), m = (\S+)\.", finding.sentence).groups()
    assert problem.subs(p=p, m=m).verify(f"x = 1/({p}), y = {m} - 1").correct is False


def test_a_case_left_out_is_named():
    verdict = kl.parse(QUASILINEAR).verify("x = 1/p, y = m - 1 if m > 1")
    assert verdict.correct is None
    assert "m ≤ 1" in verdict.feedback

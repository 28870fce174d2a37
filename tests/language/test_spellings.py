"""Every spelling of a problem gives the same problem, and text with no sure reading is refused."""

from pathlib import Path

import pytest

import kktlab as kl
from kktlab.model.expr import Symbol
from kktlab.model.names import canonical


def lines_of(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [line.replace("⏎", "\n") for line in text.split("\n")[1:]]


def spellings():
    plain = None
    for line in lines_of("spellings.txt"):
        plain = line and (plain or line)
        if line:
            yield plain, line


def meaning(text):
    """Return what a problem says, whichever spelling of each name came first."""
    statement = kl.parse(text).statement
    variables, parameters = statement.variables, statement.parameters
    same = {s: Symbol(canonical(s.name), s.sizes, s.traits) for s in (*variables, *parameters)}
    statement = statement.map(lambda expr: expr.replace(same))
    return (
        statement.sense,
        statement.objective,
        [(c.relation, c.ranges, canonical(c.multiplier or "")) for c in statement.constraints],
        statement.assumptions,
        [(same[s], s.sizes) for s in variables],
        {(same[s], s.sizes, s.traits) for s in parameters},
    )


SPELLINGS = list(spellings())
REFUSALS = [line.split(" :: ") for line in lines_of("refusals.txt") if line]


@pytest.mark.parametrize(("plain", "text"), [pair for pair in SPELLINGS if pair[0] != pair[1]])
def test_a_spelling_means_what_the_plain_text_does(plain, text):
    assert meaning(text) == meaning(plain)


@pytest.mark.parametrize("text", [text for _, text in SPELLINGS])
def test_a_problem_is_written_as_text_that_reads_back(text):
    problem = kl.parse(text)
    again = kl.parse(problem.text)
    assert again.statement == problem.statement
    assert meaning(problem.text) == meaning(text)


@pytest.mark.parametrize(("reason", "text"), REFUSALS)
def test_a_refusal_gives_its_reason_and_points_at_the_place(reason, text):
    with pytest.raises(kl.KKTLabError) as error:
        kl.parse(text)
    assert reason in str(error.value)
    assert str(error.value).endswith("^")

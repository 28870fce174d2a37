"""Strong duality is the oracle: each dual must have the value of its solved primal."""

import random
from dataclasses import replace

import pytest
from duality.families import AT_ANY_SIZE, CONVEX_EXERCISES, OTHER_EXERCISES

import kktlab as kl
from kktlab.model.expr import add

CASES = {**AT_ANY_SIZE, **{text: (text, {}) for text in CONVEX_EXERCISES}}


def value(problem):
    solution = problem.solve()
    assert solution.status == "optimal"
    return float(solution.value)


@pytest.mark.parametrize("name", CASES)
def test_the_dual_has_the_primals_value(name):
    text, data = CASES[name]
    primal = kl.parse(text)
    dual = primal.dual()
    assert dual.derivation.kind == "Lagrange"
    assert dual.sense != primal.sense
    assert not set(dual.variables) & set(primal.variables)
    assert value(dual.subs(data)) == pytest.approx(value(primal.subs(data)), abs=1e-8)


@pytest.mark.parametrize("name", AT_ANY_SIZE)
def test_the_dual_reads_back_and_renders(name):
    dual = kl.parse(AT_ANY_SIZE[name][0]).dual()
    assert kl.parse(dual.text).text == dual.text
    assert str(kl.parse(str(dual))) == str(dual)
    for format in ("text", "json"):
        assert "#" not in dual.render(format)  # the mark of an index that was never named


# With one row or one column, or with data all of one sign, a careless rule goes wrong.
@pytest.mark.parametrize(
    "name", ["exponential-loss", "idle-ball", "svr", "log-barrier", "portfolio", "svm-soft", "qcqp"]
)
def test_data_may_be_put_in_first(name):
    text, data = AT_ANY_SIZE[name]
    primal = kl.parse(text).subs(data)
    dual = primal.dual()
    assert value(kl.parse(dual.text)) == pytest.approx(value(primal), abs=1e-8)
    assert dual.derivation.strong_duality.holds


@pytest.mark.parametrize("convention", ["boyd", "nocedal-wright", "economics", "kuhn-tucker"])
@pytest.mark.parametrize("name", ["lp-production", "lp-standard", "svm-soft", "onto-simplex"])
def test_the_value_does_not_depend_on_the_convention(name, convention):
    text, data = AT_ANY_SIZE[name]
    primal = kl.parse(text)
    assert value(primal.dual(convention).subs(data)) == pytest.approx(value(primal.subs(data)))


@pytest.mark.parametrize("name", ["lp-box", "assignment", "svm-soft", "svr", "lasso", "least-norm"])
def test_the_dual_dualises_again(name):
    text, data = AT_ANY_SIZE[name]
    primal = kl.parse(text)
    assert value(primal.dual().dual().subs(data)) == pytest.approx(value(primal.subs(data)))


@pytest.mark.parametrize(("text", "gap"), OTHER_EXERCISES.items())
def test_the_gap_of_a_problem_that_is_not_plainly_convex(text, gap):
    strength = kl.parse(text).dual().derivation.strong_duality
    assert str(strength.gap) == str(gap)
    assert strength.holds == (gap == 0)


def value_at_a_feasible_point(problem, generator):
    """Return the objective at the feasible point that is nearest to a random one."""
    statement = problem._written_out().statement
    distance = add(*((x - generator.randint(-4, 4)) ** 2 for x in statement.variables))
    nearest = kl.Problem(replace(statement, sense="min", objective=distance)).solve().optimizers[0]
    return nearest.at(statement.objective)


@pytest.mark.parametrize(
    "name", ["lp-standard", "lp-production", "qp", "qp-singular", "svm-soft", "svm-nu", "isotonic"]
)
def test_weak_duality_at_random_feasible_pairs(name):
    text, data = AT_ANY_SIZE[name]
    primal, generator = kl.parse(text), random.Random(name)
    sides = [primal.subs(data), primal.dual().subs(data)][:: 1 if primal.sense == "min" else -1]
    high, low = ([value_at_a_feasible_point(p, generator) for _ in range(3)] for p in sides)
    assert min(high) >= max(low)
    assert max(high) > min(low)

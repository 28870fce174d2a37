"""What plain text means, against Python's own arithmetic; names, limits, fragments and files."""

import math
import random
import subprocess
import sys

import pytest
from flint import fmpq
from language import fuzzing

import kktlab as kl
from kktlab.language import limits, read_constraints, read_expression, read_relations
from kktlab.model.calculus import derivative
from kktlab.model.expr import Symbol
from kktlab.model.statement import Trait
from kktlab.model.values import At, approximate

x, y = Symbol("x"), Symbol("y")


def formula(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "2", "3", "0.5", "-x", "pi"])
    a, b = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    shapes = ["{} + {}", "{} - {}", "{}*{}", "{} / (7 + y)", "({})**2*{}", "-({})", "abs({})"]
    shapes += ["sin({})**2", "max({}, {})", "{}*y**-2", "2**-y**2*{}", "{} / y / x"]
    return rng.choice(shapes).format(a, b)


def test_python_spelling_has_the_value_that_python_gives_it():
    rng = random.Random(1)
    for _ in range(200):
        text = formula(rng, 3)
        expected = eval(text, {"x": 0.75, "y": 1.25, "pi": math.pi, "sin": math.sin})
        found = At({x: fmpq(3, 4), y: fmpq(5, 4)})(read_expression(text, [x, y]))
        assert approximate(found) == pytest.approx(expected, abs=1e-9), text


def names(symbols):
    return list(map(str, symbols))


@pytest.mark.parametrize(
    ("text", "variables", "parameters"),
    [
        ("min z + y + x", ["x", "y", "z"], []),
        ("min x10 + x2 + x1", ["x1", "x2", "x10"], []),
        ("over y, x; min x + y", ["y", "x"], []),
        ("max price*qty + I*E + S*N", ["E", "I", "N", "price", "qty", "S"], []),
        ("max xA + xB + yA + yB s.t. xA + yB = 1", ["xA", "xB", "yA", "yB"], []),
        ("over xy, x, y; max xy + x + y", ["xy", "x", "y"], []),
        (r"max \gamma + γ + gamma + X1", ["gamma", "X1"], []),
        ("over e; given pi; max pi e", ["e"], ["pi"]),
        ("given T > 0; max x^T", ["x"], ["T"]),
        (r"\min_x (x - a)^2 + b", ["x"], ["a", "b"]),
        ("given a_i > 0 for i = 1..n; max sum_i a_i x_i", ["x"], ["a", "n"]),
    ],
)
def test_variables_and_parameters(text, variables, parameters):
    problem = kl.parse(text)
    assert (names(problem.variables), names(problem.parameters)) == (variables, parameters)


def test_declarations_carry_their_sizes_and_traits():
    text = (
        "given x_i in R^d, y_i in {-1, 1} for i = 1..N; given Q in S^d_+; over w in R^d; min w'Qw"
    )
    points, labels, matrix, d, n = kl.parse(text).parameters
    assert (points.sizes, points.traits) == ((n, d), {Trait.FAMILY})
    assert (labels.sizes, labels.traits) == ((n,), {Trait.FAMILY, Trait.SIGN})
    assert (matrix.sizes, matrix.traits) == ((d, d), {Trait.SYMMETRIC, Trait.SEMIDEFINITE})


def test_the_text_keeps_its_order_its_domain_and_its_decimals():
    assert str(kl.parse("min y + (x - 3)^2 + x/x").statement.objective) == "y + (x - 3)^2 + x/x"
    number = read_expression("1e-3")
    assert (number.value, number.decimal) == (fmpq(1, 1000), True)
    assert not read_expression("1/1000").decimal


def test_the_caret_points_into_the_text_as_typed():
    with pytest.raises(kl.ParseError) as error:
        kl.parse("\\min \\mathbf{x}²\r\n\\text{s.t.}\tx ≥ 1/2y")
    *_, line, carets = str(error.value).split("\n")
    assert line.startswith("  2 | ")
    assert line[carets.index("^") :] == "y"


def test_extrema_are_read_on_request():
    problem = kl.parse("Find the extrema of xy subject to x + y = 1", extrema=True)
    assert problem.statement == kl.parse("min xy s.t. x + y = 1").statement


def test_fragments_know_only_the_names_that_they_are_given():
    p, m = Symbol("p"), Symbol("m")
    assert read_expression("m/(2p) + mp", [p, m]) == m / (2 * p) + m * p
    with pytest.raises(kl.ParseError, match=r"q is not a name in this problem\. Use p, m"):
        read_expression("m/q", [p, m])
    [relation] = read_relations("y + 2λx = 0", [x, y], new_names=True)
    assert relation.left == y + 2 * Symbol("λ") * x
    n = Symbol("n")
    [constraint] = read_constraints("w_i >= 0 [mu]", [Symbol("w", (n,)), n])
    assert (constraint.multiplier, constraint.ranges[0].stop) == ("mu", n)


def test_a_dense_quadratic_programme_is_within_the_limits():
    pairs = " + ".join(f"1.5 x{i} x{j}" for i in range(1, 51) for j in range(1, i + 1))
    row = " - ".join(f"2.25 x{i}" for i in range(1, 51))
    problem = kl.parse(f"min {pairs} s.t.\n" + f"{row} <= 1\n" * 100)
    assert (len(problem.variables), len(problem.statement.constraints)) == (50, 100)


@pytest.mark.parametrize("function", ["sin", "sqrt", "tanh", "abs"])
def test_the_deepest_formula_can_be_differentiated_twice(function):
    def nested(depth):
        return f"min {f'{function}(' * depth}x{')' * depth}"

    objective = kl.parse(nested(limits.NESTING)).statement.objective
    assert derivative(derivative(objective, x), x).symbols <= {x}
    with pytest.raises(kl.LimitError):
        kl.parse(nested(limits.NESTING + 1))


@pytest.mark.parametrize(
    "text",
    [
        "min x" + " " * limits.LENGTH,
        "min " + "(" * 5000 + "x" + ")" * 5000,
        "min " + "ln " * 3000 + "x",
        "min " + "x^" * 3000 + "x",
        "min " + "x*" * 5000 + "x",
        "min x + " + "9" * 50000,
        "min x " + "* 9^30000" * 900,
        "min x + " + " + ".join(f"1/({k}^5000 + 1)" for k in range(2, 300)),
        "over x in R^9999999; min x_1",
        "f(x) = x*sin(x) + x; min " + "f(" * 30 + "x" + ")" * 30,
        "over x in R^90; min max_i max_j max_k (x_i + x_j + x_k)",
    ],
    ids=range(11),
)
def test_text_past_a_limit_is_refused(text):
    with pytest.raises(kl.LimitError):
        kl.parse(text)


def test_any_text_gives_a_problem_or_an_error_of_ours():
    rng = random.Random(0)
    problems = [fuzzing.check(fuzzing.mutant(rng)) for _ in range(1500)]
    written = [problem.text for problem in problems if problem is not None]
    assert 100 < len(written) < 1400


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_however_it_was_saved(tmp_path, encoding, ending):
    text = "# A café\nmax x² × y\n\nsubject to\n  x + y <= 3 [mu]\n"
    (path := tmp_path / "p.kkt").write_bytes(text.replace("\n", ending).encode(encoding))
    assert kl.load(path).statement == kl.parse("max x^2 y s.t. x + y <= 3 [mu]").statement


def test_an_error_in_a_file_names_the_file(tmp_path):
    (path := tmp_path / "p.kkt").write_text("min x +")
    with pytest.raises(kl.ParseError, match=r"p\.kkt"):
        kl.load(path)


def test_reading_loads_no_heavy_library():
    script = (
        "import sys, kktlab; kktlab.minimize('sqrt(2) x^2', 'x >= ln 3').text;"
        "print({'sympy', 'numpy', 'scipy', 'z3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

"""From the distance to a hyperplane to the problem min ½wᵀw."""

from functools import cache

from kktlab.document import Block, Display, Math, Section, Table, say
from kktlab.model.arrays import Norm
from kktlab.model.calculus import tidy
from kktlab.model.expr import Call, Expr, Number, Pow, Symbol, as_expr, call, factors, mul, power
from kktlab.model.normal import normal
from kktlab.model.statement import Relation
from kktlab.problem import Problem, maximize, parse

NEAREST_POINT = """given x, w in R^d, b in R
over z in R^d
minimize 1/2 ||z - x||^2
subject to w^T z + b = 0 [nu]"""

_NEAREST = Math("minᵢ yᵢ(wᵀxᵢ + b)", r"\min_i y_i (w^{\top} x_i + b)")
_LENGTH = Math("‖w‖", r"\|w\|")


@cache
def distance() -> tuple[Expr, tuple[Block, ...]]:
    """Return the distance from x to the hyperplane wᵀz + b = 0, and the working.

    >>> distance()[0].math().text
    '|wᵀx + b|/‖w‖'
    """
    problem = parse(NEAREST_POINT)
    (z,), (x, w) = problem.variables, problem.parameters[:2]
    (plane,) = problem.statement.constraints
    derivation = problem.dual().derivation
    assert derivation
    norm = Norm(w, as_expr(2))
    meanings = {Symbol("s"): plane.relation.left.replace({z: x}), Symbol("n"): norm}
    best = _in_scalars(derivation.statement.objective, meanings).solve().optimum
    assert best is not None
    length = _root(tidy(2 * best)).replace(meanings).replace({call("abs", norm): norm})
    (nearest,) = derivation.recovery[z]
    dual = derivation.lagrangian.notation.scalar(derivation.form.expanded())
    return length, (
        say(
            "Take a hyperplane {}, with {}. Its nearest point to {} minimises {}.",
            plane.relation,
            Relation(w, "!="),
            x,
            problem.statement.objective,
        ),
        Table(
            (
                ("Lagrangian", Relation(Symbol("L"), "=", derivation.lagrangian.formula)),
                ("least at", nearest),
                ("dual function", dual),
                ("its maximum", best.replace(meanings)),
            )
        ),
        say("There is no duality gap, so that is half the square of the distance, {}.", length),
    )


def _in_scalars(objective: Expr, meanings: dict[Symbol, Expr]) -> Problem:
    """Return the dual with its vectors gathered into the numbers s and n, having checked that."""
    problem = maximize("nu s - nu^2 n^2 / 2", over="nu", given=["s", "n > 0"])
    assert not normal(problem.statement.objective.replace(meanings) - objective).expanded()
    return problem


def _root(square: Expr) -> Expr:
    """Return the square root of a product of even powers."""
    roots = []
    for factor in factors(square):
        assert isinstance(factor, Pow)
        assert isinstance(factor.exponent, Number) and factor.exponent.value.p % 2 == 0
        roots.append(power(call("abs", factor.base), factor.exponent / 2))
    return mul(*roots)


def sections(hard: Problem) -> tuple[Section, ...]:
    """Return the steps that lead to the hard-margin problem."""
    length, working = distance()
    w, b = hard.variables
    (constraint,) = hard.statement.constraints
    signed = constraint.relation.left
    point = next(node for node in signed.walk() if node.shape == w.shape and node != w)
    norm = Norm(w, as_expr(2))
    size = next(factor for factor in factors(length) if isinstance(factor, Call))
    margin = (
        say(
            "A hyperplane separates the data if {} for every point. As {}, that number is {}, so "
            "the margin, the distance to the nearest point, is",
            Relation(signed, ">"),
            Math("yᵢ = ±1", r"y_i = \pm 1"),
            size.replace({Symbol("x"): point}),
        ),
        Display(
            Math(
                f"{_NEAREST.text}/{_LENGTH.text}", rf"\frac{{{_NEAREST.latex}}}{{{_LENGTH.latex}}}"
            )
        ),
        say(
            "Multiplying {} and {} by one positive number moves no hyperplane. Choose the number "
            "so that {} = 1. The margin is then {}, and it is greatest when {} is least.",
            w,
            b,
            _NEAREST,
            1 / norm,
            hard.statement.objective,
        ),
        say(
            "It is enough to ask that {}. If every one of these held strictly, {} and {} could "
            "shrink together and do better, so with both classes present an optimum has {} = 1.",
            constraint,
            w,
            b,
            _NEAREST,
        ),
    )
    return Section("Distance", working), Section("Margin", margin)

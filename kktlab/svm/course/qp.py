"""Quadratic programs in the form that courses use: min ½uᵀQu + pᵀu subject to Au ≥ c."""

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq

from kktlab.algebra.matrices import transposed
from kktlab.document import Block, Math, say
from kktlab.errors import DataError
from kktlab.model.calculus import derivative
from kktlab.model.expansion import scalar
from kktlab.model.expr import Expr, Symbol
from kktlab.model.values import At
from kktlab.problem import Problem, parse
from kktlab.solve.phrases import bracketed, coordinates, joined
from kktlab.solve.solution import Status
from kktlab.svm.course.problems import exact_optimizer
from kktlab.svm.course.rationals import Matrix, Vector, in_sympy, matrix_block, rationals
from kktlab.svm.course.squares import complete_squares

if TYPE_CHECKING:
    import sympy

STANDARD_FORM = """given Q in R^(n x n) positive semidefinite, p in R^n, A in R^(m x n), c in R^m
over u in R^n
minimize 1/2 u^T Q u + p^T u
subject to A u >= c [lambda]"""


class QPSolution(NamedTuple):
    """An exact minimiser u, multipliers λ ≥ 0 with Qu + p = Aᵀλ, and the minimum."""

    u: "tuple[sympy.Expr, ...]"
    multipliers: "tuple[sympy.Expr, ...]"
    value: "sympy.Expr"


@cache
def _standard_form() -> Problem:
    return parse(STANDARD_FORM)


def QP(Q: Any, p: Any, A: Any, c: Any, time_limit: float = 10) -> QPSolution:
    """Minimise ½uᵀQu + pᵀu subject to Au ≥ c, exactly. Q must be positive semidefinite.

    >>> QP([[1, 0], [0, 1]], [0, 0], [[1, 1]], [1])
    QPSolution(u=(1/2, 1/2), multipliers=(1/2,), value=1/4)
    """
    Q = rationals(Q, "Q", 2)
    if transposed(Q, len(Q[0])) != Q:
        raise DataError("Q must be square and symmetric. (Q + Qᵀ)/2 gives the same objective.")
    if descent := complete_squares(Q).witness:
        where = coordinates(descent).text
        raise DataError(
            f"Q is not positive semidefinite: uᵀQu < 0 at u = {where}. For a problem that is not "
            "convex, use kktlab.parse."
        )
    problem = _standard_form().subs(
        Q=Q, p=rationals(p, "p", 1), A=rationals(A, "A", 2), c=rationals(c, "c", 1)
    )
    solution = problem.solve(time_limit, detail=0)
    if solution.status in (Status.INFEASIBLE, Status.UNBOUNDED):
        raise DataError(f"This QP has no solution. {solution.render()}")
    point = exact_optimizer(solution, time_limit)
    return QPSolution(*in_sympy([point.coordinates, point.prices, point.objective]))


def as_qp(problem: Problem) -> tuple[list[Symbol], Matrix, Vector, Matrix, Vector]:
    """Return u, Q, p, A and c for a margin problem that has its data, by differentiating it."""
    statement = scalar(problem.statement)
    u = sorted(statement.variables, key=lambda x: x.name != "b")
    origin = At(dict.fromkeys(u, fmpq(0)))

    def slopes(expr: Expr) -> Vector:
        return [origin(derivative(expr, x)) for x in u]

    surpluses = [-constraint.relation.standard for constraint in statement.constraints]
    Q = [slopes(derivative(statement.objective, x)) for x in u]
    A, c = list(map(slopes, surpluses)), [-origin(surplus) for surplus in surpluses]
    return u, Q, slopes(statement.objective), A, c


def blocks(problem: Problem) -> tuple[Block, ...]:
    u, Q, p, A, c = as_qp(problem)
    standard = _standard_form().statement
    return (
        say(
            "The primal is to minimise {} subject to {}, with {}.",
            standard.objective,
            standard.constraints[0].relation,
            joined(Math("u =", "u ="), bracketed([x.math() for x in u])),
        ),
        matrix_block(Q, Math("Q =", "Q =")),
        say("{}", joined(Math("p =", "p ="), coordinates(p))),
        say("The row of A for a point begins {}.", Math("(yᵢ, yᵢxᵢᵀ)", r"(y_i, y_i x_i^{\top})")),
        matrix_block(A, Math("A =", "A =")),
        say("{}", joined(Math("c =", "c ="), coordinates(c))),
    )

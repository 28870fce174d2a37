"""The kernel step: where the data enters only through inner products, a kernel can replace them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Dot, Entry, entry
from kktlab.model.expr import Call, Expr, Shape, Symbol
from kktlab.model.normal import normal
from kktlab.model.statement import Statement, Trait
from kktlab.problem import Problem
from kktlab.svm.course.problems import Margin

N, D = Symbol("N"), Symbol("d")
POINTS = Symbol("x", (N, D))
GRAM = Symbol("K", (N, N), frozenset([Trait.SYMMETRIC, Trait.SEMIDEFINITE]))
NEW_POINT = Symbol("z", (D,))


class Applied(Call):
    """A function of which only the name is known, such as K(x, z). It is for reading."""

    @property
    def shape(self) -> Shape:
        return ()

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return Applied(children, self.name)


def kernel_of(u: Expr, v: Expr) -> Expr:
    return Applied((u, v), "K")


def inner_products(expr: Expr) -> Iterator[Dot]:
    """Yield each inner product of two points."""
    for node in expr.walk():
        if isinstance(node, Dot) and all(map(_is_point, node.children)):
            yield node


def _is_point(expr: Expr) -> bool:
    return expr == NEW_POINT or (isinstance(expr, Entry) and expr.base == POINTS)


def with_kernel(expr: Expr, kernel: Callable[[Expr, Expr], Expr] = kernel_of) -> Expr:
    """Put a kernel in place of each inner product of points. Refuse if points enter otherwise."""

    def changed(part: Expr) -> Expr:
        if isinstance(part, Dot) and all(map(_is_point, part.children)):
            return kernel(*part.children)
        if part in (POINTS, NEW_POINT):
            raise UnsupportedError(
                f"The points enter {expr.math().text} outside their inner products, so no kernel "
                "can stand in for them. Take the dual first."
            )
        return part.map(changed)

    return changed(expr)


def classifier(margin: Margin) -> Expr:
    """Return wᵀz + b, with the dual's formula in place of w."""
    w, b = margin.primal.variables[:2]
    (formula,) = margin.derivation.recovery[w]
    score = normal(Dot(formula.relation.right, NEW_POINT) + b).expanded()
    written = margin.derivation.lagrangian.notation.scalar(score)
    return _data_first(written)


def _data_first(expr: Expr) -> Expr:
    if isinstance(expr, Dot) and expr.left == NEW_POINT:
        return Dot(expr.right, expr.left)
    return expr.map(_data_first)


def readable_dual(margin: Margin) -> Statement:
    """Return the dual with K(xᵢ, xⱼ) in it."""
    return margin.dual.statement.map(with_kernel)


@cache
def dual_on_gram_matrix(margin: Margin) -> Problem:
    """Return the dual with a given matrix K in place of the points.

    The multiplier of its one equation is the primal's b, and has that name.
    """

    def gram_entry(u: Expr, v: Expr) -> Expr:
        return entry(GRAM, *u.children[1:], *v.children[1:])

    dual = margin.dual.statement.map(lambda expr: with_kernel(expr, gram_entry))
    named = [replace(c, multiplier="b") if c.relation.op == "=" else c for c in dual.constraints]
    kept = [GRAM if p == POINTS else p for p in dual.parameters if p != D]
    return Problem(replace(dual, constraints=tuple(named), parameters=tuple(kept)))

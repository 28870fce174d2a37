"""The theory of the maximum margin for any N and d, as lecture notes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from kktlab.derive.kkt import KKT
from kktlab.derive.posing import joined, posed
from kktlab.document import Block, Display, Document, Explained, Math, Section, listing, say
from kktlab.model.arrays import Dot, Entry, Sum, entry
from kktlab.model.expr import Expr, Symbol, factors, mul
from kktlab.model.normal import normal
from kktlab.model.printing import source
from kktlab.model.statement import Constraint, Relation, Statement, Trait
from kktlab.problem import Problem
from kktlab.svm.course import canonical, kinds
from kktlab.svm.course.kernel_step import (
    NEW_POINT,
    Applied,
    D,
    N,
    classifier,
    inner_products,
    kernel_of,
    readable_dual,
    with_kernel,
)
from kktlab.svm.course.problems import Margin, margin_problem

_PRICES, _COLUMN = Symbol("lambda", (N,)), Symbol("Lambda", (N,))
_ONES, _MATRIX = Symbol("𝟏", (N,)), Symbol("D", (N, N), frozenset([Trait.SYMMETRIC]))
_QUERY = Symbol("x", (D,))  # books call the new point x, though the data has that name too


@dataclass(frozen=True, repr=False)
class Theory(Explained):
    """One form of the SVM, from the distance to a hyperplane down to the kernel classifier."""

    margin: Margin

    @property
    def primal(self) -> Problem:
        return self.margin.primal

    @property
    def kkt(self) -> KKT:
        return self.margin.kkt

    @property
    def dual(self) -> Problem:
        return self.margin.dual

    @property
    def kinds(self) -> tuple[kinds.Kind, ...]:
        return kinds.kinds(self.margin)

    @property
    def classifier(self) -> Expr:
        """The class of a new point x, with a kernel."""
        score = with_kernel(classifier(self.margin)).replace({NEW_POINT: _QUERY})
        return Applied((score,), "sgn")

    @cached_property
    def matrix_form(self) -> tuple[Statement, Relation]:
        """The dual with no sums in it, and the definition of its matrix D."""
        dual = self.dual.statement
        double = next(
            node
            for node in dual.objective.walk()
            if isinstance(node, Sum) and isinstance(node.body, Sum)
        )
        inner = double.body
        body = inner.children[0]
        prices = [u for u in factors(body) if isinstance(u, Entry) and u.base == _PRICES]
        general = entry(_MATRIX, *(u.indices[0] for u in prices))
        definition = Relation(general, "=", mul(*(u for u in factors(body) if u not in prices)))
        with_matrix = Sum(
            inner.map(lambda u: mul(*prices, general) if u == body else u), double.over
        )
        notation = replace(self.margin.derivation.lagrangian.notation, subscripts={})

        def in_vectors(expr: Expr) -> Expr:
            written = notation.scalar(normal(expr.replace({double: with_matrix})))
            totals = [node for node in written.walk() if isinstance(node, Sum)]
            written = written.replace({total: Dot(_PRICES, _ONES) for total in totals})
            assert all(isinstance(t.body, Entry) and t.body.base == _PRICES for t in totals)
            return written.replace({_PRICES: _COLUMN})

        def whole(c: Constraint) -> Constraint:
            if c.ranges:  # a bound on each λᵢ
                return Constraint(c.relation.map(lambda u: u.replace({kinds.PRICE: _COLUMN})))
            return c.map(in_vectors)

        variables = tuple(_COLUMN if x == _PRICES else x for x in dual.variables)
        constraints = tuple(map(whole, dual.constraints))
        return Statement(dual.sense, in_vectors(dual.objective), constraints, variables), definition

    def document(self) -> Document:
        return Document((self._summary(), *self._primal(), *self._dual(), *self._kernel()))

    def _summary(self) -> Block:
        dual = readable_dual(self.margin)
        return say(
            "The {}-margin classifier is {}, where {} maximises {} subject to {}.",
            "soft" if self.margin.penalty else "hard",
            self.classifier,
            listing(dual.variables, last=" with "),
            dual.objective,
            listing(joined(dual.constraints), last=" and "),
        )

    def _primal(self) -> Iterator[Section]:
        hard = margin_problem(None).primal
        yield from canonical.sections(hard)
        if self.margin.penalty:
            words = (
                "The classes may overlap. So let each point fall short of the margin by a slack "
                "{}, and add {} to the objective. A point is on the wrong side only if {}."
            )
            price = normal(self.primal.statement.objective - hard.statement.objective)
            penalty = self.margin.derivation.lagrangian.notation.scalar(price)
            slack = Relation(kinds.SLACK, ">=")
            yield Section("Slack", (say(words, slack, penalty, Math("ξᵢ > 1", r"\xi_i > 1")),))
        problem, lagrangian = self.primal.lagrangian().sections()
        why = say(
            "The problem is convex and its constraints are linear, so these hold at its "
            "minimisers and nowhere else."
        )
        yield from (replace(problem, title="Primal"), lagrangian)
        yield Section("KKT", (*self.kkt.blocks(), why))

    def _dual(self) -> Iterator[Section]:
        """Yield the general derivation, in teaching order: the dual comes after its working."""
        found = [b for b in self.margin.derivation.document().blocks if isinstance(b, Section)]
        told = ("Primal", "Dual", *(() if self.margin.derivation.definitions else ["Lagrangian"]))
        closing = ("Recovery", "Duality")
        yield from (s for s in found if s.title not in (*told, *closing))
        yield posed(_bare(self.dual.statement), title="Dual")
        yield from (s for title in closing[::-1] for s in found if s.title == title)
        matrices, definition = self.matrix_form
        words = say("Write {} for the column of multipliers, and {}.", _COLUMN, definition)
        yield Section("Matrix form", (words, *posed(matrices).blocks))
        yield Section("Points", kinds.blocks(self.margin))

    def _kernel(self) -> Iterator[Section]:
        score = classifier(self.margin)
        products = [*inner_products(self.dual.statement.objective), *inner_products(score)]
        left, right = (Symbol(name, (D,)) for name in "xz")
        kernel = Math("φ(x)ᵀφ(z)", r"\varphi(x)^{\top} \varphi(z)")
        yield Section(
            "Kernel",
            (
                say(
                    "With the formula for {}, a new point {} has the score {}.",
                    self.primal.variables[0],
                    _QUERY,
                    score.replace({NEW_POINT: _QUERY}),
                ),
                say(
                    "There and in the dual, the points occur only in the inner products {}. So to "
                    "use features {} in their place, it is enough to know the kernel {} = {}.",
                    listing((p.replace({NEW_POINT: _QUERY}) for p in products), last=" and "),
                    Math("φ(x)", r"\varphi(x)"),
                    kernel_of(left, right),
                    kernel,
                ),
                *posed(_bare(readable_dual(self.margin))).blocks,
            ),
        )
        yield Section("Classifier", (Display(self.classifier),))

    def as_data(self) -> dict[str, Any]:
        matrices, definition = self.matrix_form
        return {
            "penalty": self.margin.penalty,
            "distance": str(canonical.distance()[0]),
            "objective": str(self.primal.statement.objective),
            **self.kkt.as_data(),
            "dual": self.margin.derivation.as_data(),
            "matrix_form": {
                "objective": str(matrices.objective),
                "constraints": list(map(source, matrices.constraints)),
                "where": str(definition),
            },
            "kinds": [
                {"if": list(map(str, k.case)), "then": [str(r) for r in (k.slack, k.margin) if r]}
                for k in self.kinds
            ],
            "kernel_objective": str(readable_dual(self.margin).objective),
            "classifier": str(self.classifier),
        }


def _bare(statement: Statement) -> Statement:
    """Return a statement without its givens, which the reader has just seen."""
    return replace(statement, parameters=(), assumptions=())


def derive(penalty: str | None = None) -> Theory:
    """Derive the SVM for any N and d.

    `penalty` is None for a hard margin. A soft one has "sum" for CΣξᵢ, "squared-sum" for C(Σξᵢ)²
    or "sum-of-squares" for CΣξᵢ².

    >>> derive("sum").classifier.math().text
    'sgn(Σᵢ λᵢyᵢK(xᵢ, x) + b)'
    """
    return Theory(margin_problem(penalty))

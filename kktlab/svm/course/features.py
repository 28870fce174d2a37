"""A polynomial kernel's feature map, found by multiplying the kernel out."""

from dataclasses import dataclass
from math import comb, inf
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.document import Display, Document, Explained, Math, Section, say
from kktlab.errors import DataError, LimitError, UnsupportedError
from kktlab.model.expr import Expr, Symbol, add, mul, power
from kktlab.model.functions import domain
from kktlab.model.lifting import Lifting, NotAlgebraic, degree
from kktlab.model.radicals import surd
from kktlab.model.statement import Relation
from kktlab.model.symbolic import to_sympy
from kktlab.solve.phrases import EQUALS, bracketed, joined
from kktlab.svm.course.kernel_matrix import ExactKernel, exact_kernel
from kktlab.svm.course.rationals import Matrix, positive
from kktlab.svm.course.squares import complete_squares

if TYPE_CHECKING:
    import sympy

MOST_FEATURES = 300

Exponents = tuple[int, ...]


@dataclass(frozen=True, repr=False)
class FeatureMap(Explained):
    """A map φ with K(x, z) = φ(x)ᵀφ(z)."""

    kernel: ExactKernel
    expansion: Expr
    formulas: tuple[Expr, ...]

    @property
    def features(self) -> "tuple[sympy.Expr, ...]":
        """φ(x), in the symbols x_1, x_2, …"""
        return tuple(map(to_sympy, self.formulas))

    def math(self) -> Math:
        entries = bracketed([feature.math() for feature in self.formulas])
        return joined(Math("φ(x)", r"\varphi(x)"), EQUALS, entries)

    def document(self) -> Document:
        assert self.kernel.formula is not None
        working = (
            Display(Relation(self.kernel.formula, "=", self.expansion)),
            say("This is a sum of products, each of one feature of x and the same feature of z."),
        )
        answer = say("{} is the inner product of the features {}.", self.kernel.definition, self)
        return Document((answer, Section("Expansion", working)))

    def as_data(self) -> dict[str, Any]:
        return {"kernel": str(self.kernel.formula), "features": list(map(str, self.formulas))}


def feature_map(kernel: str = "poly", dimension: int = 2, **parameters: Any) -> FeatureMap:
    """Return the features of a polynomial kernel. `kernel` is as for `solve`.

    >>> feature_map("(1 + x^T z)^2").math().text
    'φ(x) = (1, x₁², √2·x₁x₂, x₂², √2·x₁, √2·x₂)'
    """
    size = positive(dimension, "The dimension")
    if size.q != 1 or size > MOST_FEATURES:
        raise DataError(f"The dimension is {size}. Give a whole number up to {MOST_FEATURES}.")
    return features_of(exact_kernel(kernel, int(size.p), **parameters))


def features_of(kernel: ExactKernel) -> FeatureMap:
    """Write K as m(x)ᵀMm(z), for a list m of monomials. Each square in M is then a feature."""
    coefficients = _multiplied_out(kernel)
    _, x, z = kernel.in_coordinates
    used = {exponents for pair in coefficients for exponents in pair}
    order = sorted(used, key=lambda e: (any(e), -sum(e), [-k for k in e]))
    M: Matrix = [[coefficients.get((a, b), fmpq(0)) for b in order] for a in order]
    is_symmetric = all(coefficients.get(pair[::-1]) == c for pair, c in coefficients.items())
    if not is_symmetric or (squares := complete_squares(M)).witness or not squares.terms:
        raise DataError(
            f"{say('{}', kernel.definition)} has no feature map: multiplied out, it is not a "
            "sum of products f(x)f(z). Use mercer() to look for points at which it fails."
        )
    features = [
        mul(surd(weight, 2), add(*(c * _monomial(x, e) for c, e in zip(row, order, strict=True))))
        for weight, row in squares.terms
    ]
    pairs = [(a, b) for a in order for b in order if (a, b) in coefficients]
    products = (mul(coefficients[a, b], _monomial(x, a), _monomial(z, b)) for a, b in pairs)
    return FeatureMap(kernel, add(*products), tuple(features))


def _multiplied_out(kernel: ExactKernel) -> dict[tuple[Exponents, Exponents], fmpq]:
    refusal = UnsupportedError(
        "Only a polynomial kernel with rational coefficients is multiplied out into features. "
        'Give one, such as "(1 + x^T z)^2". The Gaussian has infinitely many.'
    )
    if kernel.formula is None:
        raise refusal
    formula, x, z = kernel.in_coordinates
    highest = max(degree(formula, frozenset(side)) for side in (x, z))
    if highest == inf or domain(formula):
        raise refusal
    if (count := comb(len(x) + int(highest), len(x))) > MOST_FEATURES:
        raise LimitError(
            f"This kernel may have {count:,} features, and up to {MOST_FEATURES} can be listed. "
            "Lower the degree or the dimension."
        )
    try:
        lifting = Lifting([*x, *z], [formula])
        polynomial = lifting.numerator(formula)
    except NotAlgebraic:
        raise refusal from None
    if len(lifting.meanings) > 2 * len(x):
        raise refusal
    terms = ((tuple(map(int, e)), c) for e, c in polynomial.terms())
    return {(e[: len(x)], e[len(x) :]): c for e, c in terms}


def _monomial(coordinates: list[Symbol], exponents: Exponents) -> Expr:
    return mul(*(power(u, k) for u, k in zip(coordinates, exponents, strict=True)))

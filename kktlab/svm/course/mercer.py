"""Mercer's condition on data: is the Gram matrix positive semidefinite?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.document import Block, Document, Explained, Math, Section, Sentence, say
from kktlab.solve.phrases import ABOUT, coordinates, equation, joined, number_data, rounded
from kktlab.svm.course.kernel_matrix import ExactKernel, Gram, exact_kernel
from kktlab.svm.course.rationals import Matrix, Vector, in_sympy, matrix_block
from kktlab.svm.course.sample import read_points
from kktlab.svm.course.squares import complete_squares, quadratic_form

if TYPE_CHECKING:
    import sympy

MOST_POINTS = 150
_MOST_PROVED = 50  # completing squares exactly takes time as the fifth power of this
LARGEST_SHOWN = 8
_FORM = Math("ΣᵢΣⱼ cᵢcⱼK(xᵢ, xⱼ)", r"\sum_i \sum_j c_i c_j K(x_i, x_j)")


@dataclass(frozen=True, repr=False)
class Mercer(Explained):
    """`holds` is True or False with proof, or None if rounding hides the answer."""

    kernel: ExactKernel
    gram: Gram
    holds: bool | None
    c: Vector | None = None

    @property
    def witness(self) -> "tuple[sympy.Expr, ...] | None":
        """Weights c with cᵀKc < 0, if the condition fails."""
        return None if self.c is None else tuple(in_sympy(self.c))

    @property
    def finding(self) -> Sentence:
        if self.c is not None:
            value = quadratic_form(self.gram.entries, self.c)
            total = equation(_FORM, value)
            if self.gram.error:
                total = joined(_FORM, ABOUT, rounded(value, 3))
            return say(
                "Mercer's condition fails for {}: the weights c = {} give {}. In a feature space "
                "that would be a squared length, so there is no feature space.",
                self.kernel.definition,
                coordinates(self.c),
                total,
            )
        if self.holds is None:
            return say(
                "Undecided: no weights were found that break Mercer's condition for {} on these "
                "points, but it has not been proved that there are none.",
                self.kernel.definition,
            )
        reach = "That proves nothing about other points."
        if self.kernel.is_known_mercer:
            reach = "For this kernel it is a theorem, whatever the points."
        return say(
            "Mercer's condition holds for {} on these points: {} is never negative. {}",
            self.kernel.definition,
            _FORM,
            reach,
        )

    def document(self) -> Document:
        return Document((self.finding, *gram_section(self.gram)))

    def as_data(self) -> dict[str, Any]:
        return {"holds": self.holds, "witness": self.c and list(map(number_data, self.c))}


def gram_section(gram: Gram) -> Iterator[Block]:
    if len(gram.entries) <= LARGEST_SHOWN:
        sign = Math("K ≈", r"K \approx") if gram.error else Math("K =", "K =")
        yield Section(
            "Gram matrix", (matrix_block(gram.entries, sign, digits=4 * bool(gram.error)),)
        )


def mercer(X: Any, kernel: Any = "precomputed", **parameters: Any) -> Mercer:
    """Test a kernel on some points, or a matrix of its values. `kernel` is as for `solve`.

    >>> mercer([1, 2], "sigmoid").witness
    (1, -1)
    """
    points = read_points(X, MOST_POINTS)
    chosen = exact_kernel(kernel, len(points[0]), **parameters)
    return tested(chosen, chosen.gram(points))


def tested(kernel: ExactKernel, gram: Gram) -> Mercer:
    if kernel.is_known_mercer:
        return Mercer(kernel, gram, True)
    for c in _suspects(gram):
        # Rounding can have moved cᵀKc by no more than error · (Σ|cᵢ|)².
        if quadratic_form(gram.entries, c) + gram.error * sum(map(abs, c)) ** 2 < 0:
            return Mercer(kernel, gram, False, c)
    is_proved = len(gram.entries) <= _MOST_PROVED and is_safely_semidefinite(gram)
    return Mercer(kernel, gram, is_proved or None)


def is_safely_semidefinite(gram: Gram) -> bool:
    """Say whether every matrix within the rounding of this one is positive semidefinite."""
    return complete_squares(_shifted(gram, -1)).witness is None


def _shifted(gram: Gram, side: int) -> Matrix:
    """Rounding moves no eigenvalue by more than n · error."""
    shift = side * len(gram.entries) * gram.error
    return [[k + shift * (i == j) for j, k in enumerate(row)] for i, row in enumerate(gram.entries)]


def _suspects(gram: Gram) -> Iterator[Vector]:
    """Yield the lowest eigenvector in ever larger whole numbers, and then an exact attempt."""
    import numpy as np

    scale = max(abs(k) for row in gram.entries for k in row) or 1
    lowest = np.linalg.eigh([[float(k / scale) for k in row] for row in gram.entries])[1][:, 0]
    lowest /= lowest[np.abs(lowest).argmax()]
    for size in (1, 2, 3, 4, 5, 6, 10, 100, 10**4, 10**8):
        yield [fmpq(round(size * c)) for c in lowest]
    if len(lowest) <= _MOST_PROVED and (c := complete_squares(_shifted(gram, 1)).witness):
        yield c

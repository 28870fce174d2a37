"""Completing squares: a quadratic form as a sum of them, or a vector that makes it negative."""

from dataclasses import dataclass

from flint import fmpq

from kktlab.algebra.matrices import dot
from kktlab.svm.course.rationals import Matrix, Vector


@dataclass(frozen=True)
class Squares:
    """cᵀMc = Σ weight · (rowᵀc)², unless there is a `witness` c with cᵀMc < 0."""

    terms: tuple[tuple[fmpq, Vector], ...]
    witness: Vector | None = None


def complete_squares(matrix: Matrix) -> Squares:
    """Return the squares in a symmetric matrix. This is Cholesky's method without the roots.

    >>> complete_squares([[fmpq(1), fmpq(2)], [fmpq(2), fmpq(1)]]).witness
    [-2, 1]
    """
    rest = [list(row) for row in matrix]
    found: list[tuple[int, fmpq, Vector]] = []
    for k, row in enumerate(rest):
        if not any(row):
            continue
        if row[k] <= 0:
            return Squares((), _descent(rest, k, found))
        weight, line = row[k], [a / row[k] for a in row]
        found.append((k, weight, line))
        for i, share in enumerate(line):
            if share and i > k:
                rest[i] = [a - share * b for a, b in zip(rest[i], row, strict=True)]
    return Squares(tuple((weight, line) for _, weight, line in found))


def _descent(rest: Matrix, k: int, found: list[tuple[int, fmpq, Vector]]) -> Vector:
    """Make what is left of the form negative, and then each square already taken out zero."""
    c = [fmpq(i == k) for i in range(len(rest))]
    if rest[k][k] == 0:  # it is linear in cₖ, with a slope
        j = next(j for j, a in enumerate(rest[k]) if a)
        c[j], c[k] = fmpq(1), -(abs(rest[j][j]) + 1) / rest[k][j]
    for pivot, _, line in reversed(found):
        c[pivot] = -dot(line, c)
    return c


def quadratic_form(matrix: Matrix, c: Vector) -> fmpq:
    return fmpq(dot(c, [dot(row, c) for row in matrix]))

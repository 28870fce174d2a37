"""Exact linear algebra over any numbers whose signs can be proved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat

Vector: TypeAlias = Sequence[Any]
Matrix: TypeAlias = Sequence[Vector]


def dot(u: Vector, v: Vector) -> Any:
    return sum((a * b for a, b in zip(u, v, strict=True) if a != 0 and b != 0), fmpq(0))


def transposed(rows: Matrix, width: int) -> list[list[Any]]:
    return [[row[j] for row in rows] for j in range(width)]


@dataclass(frozen=True)
class Exact:
    """Elimination that pivots by `sign`, so that zero means zero."""

    sign: Callable[[Any], int]

    def echelon(self, matrix: Matrix) -> tuple[list[list[Any]], list[int]]:
        """Return the nonzero rows of the reduced row echelon form, and their pivot columns."""
        rows = [list(row) for row in matrix]
        if rows and rows[0] and all(isinstance(a, fmpq) for row in rows for a in row):
            reduced, rank = fmpq_mat(rows).rref()
            rows = reduced.tolist()[:rank]
            return rows, [next(j for j, a in enumerate(row) if a) for row in rows]
        pivots: list[int] = []
        for j in range(len(rows[0]) if rows else 0):
            k = len(pivots)
            i = next((i for i in range(k, len(rows)) if self.sign(rows[i][j])), None)
            if i is not None:
                rows[k], rows[i] = rows[i], rows[k]
                _pivot(rows, k, j)
                pivots.append(j)
        return rows[: len(pivots)], pivots

    def rank(self, matrix: Matrix) -> int:
        return len(self.echelon(matrix)[1])

    def kernel(self, matrix: Matrix, width: int) -> list[list[Any]]:
        """Return a basis of the vectors that are orthogonal to every row."""
        rows, pivots = self.echelon(matrix)
        return [
            [-rows[pivots.index(j)][free] if j in pivots else fmpq(j == free) for j in range(width)]
            for free in range(width)
            if free not in pivots
        ]

    def combination(self, vectors: Matrix, target: Vector) -> list[Any] | None:
        """Return weights with which the vectors add up to `target`, if there are any."""
        rows, pivots = self.echelon(transposed([*vectors, target], len(target)))
        if len(vectors) in pivots:
            return None
        return [rows[pivots.index(j)][-1] if j in pivots else fmpq(0) for j in range(len(vectors))]

    def cone_combination(
        self, vectors: Matrix, target: Vector, signed: Sequence[bool]
    ) -> list[Any] | None:
        """As `combination`, but with weights ≥ 0 wherever `signed` is true.

        This is the criss-cross method: always mending the first wrong sign cannot cycle.
        """
        rows, pivots = self.echelon(transposed([*vectors, target], len(target)))
        if len(vectors) in pivots:
            return None
        while wrong := [
            j for j, row in zip(pivots, rows, strict=True) if signed[j] and self.sign(row[-1]) < 0
        ]:
            k = pivots.index(min(wrong))
            helps = (
                j
                for j in sorted(range(len(vectors)), key=lambda j: signed[j])
                if j not in pivots and self.sign(rows[k][j]) in ((-1,) if signed[j] else (-1, 1))
            )
            if (entering := next(helps, None)) is None:
                return None
            _pivot(rows, k, entering)
            pivots[k] = entering
        return [rows[pivots.index(j)][-1] if j in pivots else fmpq(0) for j in range(len(vectors))]

    def signature(self, symmetric: Matrix) -> set[int]:
        """Return the signs that the eigenvalues have, by completing squares."""
        rows, signs = [list(row) for row in symmetric], set[int]()
        while rows and not signs >= {-1, 1}:
            k = next((k for k, row in enumerate(rows) if self.sign(row[k])), None)
            if k is None:  # with nothing on the diagonal, any other entry makes a saddle
                return signs | ({-1, 1} if any(self.sign(a) for row in rows for a in row) else {0})
            signs.add(self.sign(rows[k][k]))
            _pivot(rows, k, k)
            rows = [row[:k] + row[k + 1 :] for i, row in enumerate(rows) if i != k]
        return signs

    def determinant(self, matrix: Matrix) -> Any:
        rows, product = [list(row) for row in matrix], fmpq(1)
        for j in range(len(rows)):
            i = next((i for i in range(j, len(rows)) if self.sign(rows[i][j])), None)
            if i is None:
                return fmpq(0)
            rows[j], rows[i] = rows[i], rows[j]
            product = product * rows[j][j] * (1 if i == j else -1)
            _pivot(rows, j, j)
        return product


def _pivot(rows: list[list[Any]], k: int, j: int) -> None:
    """Scale row k to have 1 in column j, and clear that column from the other rows."""
    inverse = 1 / rows[k][j]
    rows[k] = [a * inverse for a in rows[k]]
    rows[k][j] = fmpq(1)
    for i, row in enumerate(rows):
        if i != k and (factor := row[j]) != 0:
            rows[i] = [a - factor * b if b != 0 else a for a, b in zip(row, rows[k], strict=True)]
            rows[i][j] = fmpq(0)

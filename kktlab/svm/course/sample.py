"""A few labelled points, held exactly, and how they are typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from kktlab.algebra.matrices import dot
from kktlab.document import Inline, Math, Sentence, listing, say
from kktlab.errors import DataError, LimitError, ParseError, ShapeError
from kktlab.model.values import exact
from kktlab.solve.phrases import bracketed, coordinates, rounded
from kktlab.svm.course.rationals import Matrix, Vector, rationals

MOST_COORDINATES = 30

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SIGNS = {"+": 1, "+1": 1, "1": 1, "1.0": 1, "-": -1, "-1": -1, "-1.0": -1}


@dataclass(frozen=True)
class Sample:
    """Points xᵢ with labels yᵢ = ±1. `notes` says how other labels were recoded."""

    x: Matrix
    y: list[int]
    notes: tuple[Sentence, ...] = ()

    @classmethod
    def of(cls, X: Any, y: Any, most: int) -> "Sample":
        x, (signs, notes) = read_points(X, most), read_labels(y)
        if len(x) != len(signs):
            raise ShapeError(
                f"There are {len(x)} points but {len(signs)} labels. Give each point one label."
            )
        return cls(x, signs, notes)


def read_points(X: Any, most: int) -> Matrix:
    """Return points given as rows, as numbers on a line, or as text.

    >>> read_points("(0, 0), (2, 1/2)", 9), read_points("0 1.5", 9), read_points("0 0; 2 1", 9)
    ([[0, 0], [2, 1/2]], [[0], [3/2]], [[0, 0], [2, 1]])
    """
    rows = _typed_rows(X) if isinstance(X, str) else X
    shape = getattr(rows, "shape", None) or (len(rows) if isinstance(rows, Sequence) else 0,)
    if shape[0] > most:
        raise LimitError(
            f"There are {shape[0]:,} points, and this works exactly on up to {most}. "
            "Use some of them, or fit kktlab.svm.SVC (kktlab svm fit)."
        )
    _check_width(shape[0], max(shape[1:], default=0))
    points: Matrix = rationals(rows.toarray() if hasattr(rows, "toarray") else rows, "X", 2)
    _check_width(len(points), len(points[0]))
    if any(c and not fmpq(1, 10**100) < abs(c) < 10**100 for x in points for c in x):
        raise LimitError("A coordinate is beyond 1e100, or below 1e-100. Rescale the points.")
    return points


def _check_width(rows: int, columns: int) -> None:
    if columns > MOST_COORDINATES and columns != rows:  # a square one may be a Gram matrix
        raise LimitError(
            f"The points have {columns:,} coordinates, and this works exactly on up to "
            f"{MOST_COORDINATES}. Use some of them, or fit kktlab.svm.SVC (kktlab svm fit)."
        )


def _typed_rows(text: str) -> list[list[str]]:
    if rows := _BRACKETED.findall(text):
        if stray := re.search(r"[^][(){}\s,;]+", _BRACKETED.sub(" ", text)):
            raise ParseError(
                f"Cannot read '{stray[0][:40]}' among the points. Write them as in "
                '"(0, 0) (2, 1/2)", and give the labels separately.'
            )
        # One list of numbers in square brackets is a line of points, as it is in Python.
        if len(rows) > 1 or not re.fullmatch(r"\s*\[[^\[(]*\]\s*", text):
            return list(map(_items, rows))
        text = rows[0]
    if re.search(r"[;\n]", text.strip()):
        return [_items(row) for row in re.split(r"[;\n]", text) if row.strip()]
    if re.search(r"\d,[-−\d.]", text) and re.search(r"\d\s+[-−\d.]", text):  # 0,0 2,2
        return list(map(_items, text.split()))
    return [[item] for item in _items(text)]


def _items(text: str) -> list[str]:
    if re.search(r"^\s*,|,\s*,", text):
        raise ParseError(f"Something is missing before a comma in '{text[:40]}'. Fill it in.")
    return re.findall(r"[^\s,;]+", text)


def read_labels(y: Any) -> tuple[list[int], tuple[Sentence, ...]]:
    """Return ±1 for two classes. Of other labels, the one that sorts second is +1.

    >>> read_labels("--++")[0], read_labels(["b", "a"])[0]
    ([-1, -1, 1, 1], [1, -1])
    """
    if isinstance(y, str):
        text = y.replace("−", "-").strip("()[]{} ")
        y = list(text) if re.fullmatch(r"[-+]+", text) else _items(text)
    elif hasattr(y, "shape"):
        import numpy as np

        y = np.ravel(y)
    elif not isinstance(y, Sequence):
        raise DataError("Give the labels as a list with one for each point, as in [-1, -1, 1].")
    labels = [_SIGNS.get(str(label), str(label)) for label in y]
    classes = sorted(set(labels), key=_rank)
    if len(classes) != 2:
        found = ", ".join(str(label)[:20] for label in classes[:5]) or "none"
        raise DataError(f"There must be two classes, such as -1 and 1, but the labels are {found}.")
    if "nan" in classes or "None" in classes:
        raise DataError("A label is missing. Give each point one, or leave that point out.")
    note = say("The class {} is taken as −1, and {} as +1.", *map(str, classes))
    return [1 if c == classes[1] else -1 for c in labels], () if classes == [-1, 1] else (note,)


def _rank(label: int | str) -> tuple[float, str]:
    try:
        return float(label), ""
    except ValueError:
        return float("inf"), str(label)


def numbered(indices: Sequence[int]) -> Inline:
    """Return "points 1, 2 and 4", counting from 1."""
    numbers = listing((i + 1 for i in indices), last=" and ")
    return say("point {}" if len(indices) == 1 else "points {}", numbers)


def place(point: Sequence[Any]) -> Math:
    """Return a point, in decimals if they are exact and short."""
    if all(10**8 % c.q == 0 and abs(c) < 10**7 for c in point):
        return bracketed([rounded(c, 15) for c in point])
    return coordinates(point)


def squared_distance(u: Vector, v: Vector) -> fmpq:
    step = [a - b for a, b in zip(u, v, strict=True)]
    return fmpq(dot(step, step))


def mixture(weights: Sequence[Any], points: Matrix) -> Vector:
    """Return Σ weightsᵢ · pointsᵢ."""
    return [dot(weights, column) for column in zip(*points, strict=True)]


def where_hulls_meet(points: Matrix, y: Sequence[int]) -> Vector | None:
    """Return weights that give one point as a mean of each class, or None if there are none.

    Two finite sets can be separated by a hyperplane exactly when their convex hulls do not meet.

    >>> where_hulls_meet(read_points("0 1 3", 3), [1, -1, 1])
    [2/3, 1, 1/3]
    """
    vectors = [
        [*(label * c for c in x), fmpq(label > 0), fmpq(label < 0)]
        for x, label in zip(points, y, strict=True)
    ]
    balance = [*[fmpq(0)] * len(points[0]), fmpq(1), fmpq(1)]
    return exact.cone_combination(vectors, balance, [True] * len(y))


def meeting_point(weights: Vector, points: Matrix, y: Sequence[int]) -> Vector:
    """Return the point that is in both hulls, given the weights from `where_hulls_meet`."""
    return mixture([t * (label > 0) for t, label in zip(weights, y, strict=True)], points)

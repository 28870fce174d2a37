"""Shattering: which labellings of some points can a hyperplane produce?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.document import Block, Document, Explained, Math, Section, Table, listing, say
from kktlab.model.values import exact
from kktlab.solve.phrases import coordinates, joined
from kktlab.svm.course.rationals import Matrix
from kktlab.svm.course.sample import meeting_point, place, read_points, where_hulls_meet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS = 10
_MOST_LISTED = 8

Labelling = tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Shattering(Explained):
    """Every labelling of the points, decided exactly."""

    points: Matrix

    @property
    def labellings(self) -> list[Labelling]:
        return list(product((-1, 1), repeat=len(self.points)))

    @cached_property
    def impossible(self) -> dict[Labelling, list[fmpq]]:
        """The labellings that no hyperplane gives, each with a point in both classes' hulls."""
        found = {}
        for y in self.labellings:
            if weights := where_hulls_meet(self.points, y):
                found[y] = meeting_point(weights, self.points, y)
        return found

    @property
    def is_shattered(self) -> bool:
        return not self.impossible

    def plot(self, axes: "list[Axes] | None" = None) -> "list[Axes]":
        from kktlab.svm.course.figures import plot_shattering

        return plot_shattering(self, axes)

    def document(self) -> Document:
        n, d, total = len(self.points), len(self.points[0]), len(self.labellings)
        shapes = {1: "Thresholds", 2: "Lines", 3: "Planes"}.get(d, "Hyperplanes")
        points = listing(map(place, self.points), last=" and ")
        if self.is_shattered:
            words = "{} shatter {}: they give all {} labellings."
            return Document((say(words, shapes, points, total),))
        words = "{} do not shatter {}: they give {} of the {} labellings."
        answer = say(words, shapes, points, total - len(self.impossible), total)
        why = [Section("Why", (self._radon(),))] if n > d + 1 else []
        return Document((answer, Section("Impossible", self._impossible()), *why))

    def _impossible(self) -> tuple[Block, ...]:
        rows = [(_signs(y), coordinates(x)) for y, x in self.impossible.items() if y[0] > 0]
        table = Table(tuple(rows[:_MOST_LISTED]), ("labels", "point in both convex hulls"))
        if len(rows) > _MOST_LISTED:
            return table, say("There are {} more.", len(self.impossible) - _MOST_LISTED)
        return table, say("Swapping every sign gives the rest.")

    def _radon(self) -> Block:
        d = len(self.points[0])
        rows = [*zip(*self.points[: d + 2], strict=True), [fmpq(1)] * (d + 2)]
        return say(
            "No {} points in this space are shattered. The conditions {} are only {} equations, "
            "so they have a solution other than 0, such as {}{}. Label +1 the points with {}, and "
            "the rest −1: the two convex hulls then meet. This is Radon's theorem.",
            d + 2,
            Math("Σaᵢxᵢ = 0 and Σaᵢ = 0", r"\sum a_i x_i = 0 \text{ and } \sum a_i = 0"),
            d + 1,
            joined(Math("a =", "a ="), coordinates(exact.kernel(rows, d + 2)[0])),
            f" for the first {d + 2}" * (len(self.points) > d + 2),
            Math("aᵢ > 0", "a_i > 0"),
        )

    def as_data(self) -> dict[str, Any]:
        return {"is_shattered": self.is_shattered, "impossible": list(map(list, self.impossible))}


def _signs(y: Labelling) -> str:
    return " ".join("+" if label > 0 else "−" for label in y)


def shatter(X: Any) -> Shattering:
    """Try every labelling of a few points.

    >>> shatter("(0,0) (1,0) (0,1)").is_shattered, shatter("(0,0) (1,0) (0,1) (1,1)").is_shattered
    (True, False)
    """
    return Shattering(read_points(X, MOST_POINTS))

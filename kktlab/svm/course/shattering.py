"""Shattering: which labellings of some points can a hyperplane produce?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.document import Block, Document, Explained, Section, Table, listing, say
from kktlab.model.values import exact
from kktlab.solve.phrases import coordinates
from kktlab.svm.course.rationals import Matrix
from kktlab.svm.course.sample import mixture, place, read_points, where_hulls_meet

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
                positive = [t * (label > 0) for t, label in zip(weights, y, strict=True)]
                found[y] = mixture(positive, self.points)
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
            return Document(
                (say("{} shatter {}: they give all {} labellings.", shapes, points, total),)
            )
        possible = total - len(self.impossible)
        rows = [(signs(y), coordinates(x)) for y, x in self.impossible.items() if y[0] > 0]
        blocks: list[Block] = [
            say(
                "{} do not shatter {}: they give {} of the {} labellings.",
                shapes,
                points,
                possible,
                total,
            ),
            Section(
                "Impossible",
                (
                    Table(tuple(rows[:_MOST_LISTED]), ("labels", "point in both convex hulls")),
                    say(
                        "So is each with its signs swapped{}.",
                        ", and more" * (len(rows) > _MOST_LISTED),
                    ),
                ),
            ),
        ]
        if n > d + 1:
            blocks.append(Section("Why", (self._radon(),)))
        return Document(tuple(blocks))

    def _radon(self) -> Block:
        d = len(self.points[0])
        rows = [*zip(*self.points, strict=True), [fmpq(1)] * len(self.points)]
        return say(
            "No {} points in {} dimension{} are shattered. For Σaᵢxᵢ = 0 and Σaᵢ = 0 are only {} "
            "equations, so they have a solution other than 0: here {}. Label each point by the "
            "sign of its aᵢ, and the two convex hulls meet. This is Radon's theorem.",
            d + 2,
            d,
            "s" * (d > 1),
            d + 1,
            coordinates(exact.kernel(rows, len(self.points))[0]),
        )

    def as_data(self) -> dict[str, Any]:
        return {"is_shattered": self.is_shattered, "impossible": list(map(list, self.impossible))}


def signs(y: Labelling) -> str:
    return " ".join("+" if label > 0 else "−" for label in y)


def shatter(X: Any) -> Shattering:
    """Try every labelling of a few points.

    >>> shatter("(0,0) (1,0) (0,1)").is_shattered, shatter("(0,0) (1,0) (0,1) (1,1)").is_shattered
    (True, False)
    """
    return Shattering(read_points(X, MOST_POINTS))

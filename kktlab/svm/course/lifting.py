"""Points on a line, lifted to a parabola, where a straight line can separate them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kktlab.document import Document, Explained, Math, Section, say
from kktlab.errors import ShapeError
from kktlab.svm.course.exact import ExactSVM, solve

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Lift(Explained):
    """The hard margin on the line, and among the features (x, x²)."""

    on_line: ExactSVM
    lifted: ExactSVM

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from kktlab.svm.course.figures import plot_lift

        return plot_lift(self, ax)

    def document(self) -> Document:
        before = "A threshold separates" if self.on_line.optimum else "No threshold separates"
        features = Math("(x, x²)", "(x, x^2)")
        opening = say("{} the points on the line. Lift each x to {}.", before, features)
        blocks = self.lifted.document().blocks
        brief = [b for b in blocks if not isinstance(b, Section) or b.title == "Points"]
        return Document((opening, *brief))

    def as_data(self) -> dict[str, Any]:
        return {"on_line": self.on_line.as_data(), "lifted": self.lifted.as_data()}


def lift(x: Any, y: Any) -> Lift:
    """Solve points of a line before and after the map x ↦ (x, x²).

    >>> found = lift([-2, -1, 1, 2], [1, -1, -1, 1])
    >>> str(found.on_line.status), found.lifted.w, found.lifted.b
    ('infeasible', (0, 2/3), -5/3)
    """
    on_line = solve(x, y)
    sample = on_line.task.sample
    if len(sample.x[0]) != 1:
        raise ShapeError("Only points of a line are lifted. Give one number for each point.")
    return Lift(on_line, solve([[t, t * t] for (t,) in sample.x], sample.y))

"""Vapnik's bound on the risk, and structural risk minimisation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import comb, log, sqrt
from numbers import Integral
from typing import TYPE_CHECKING, Any

from kktlab.document import Display, Document, Explained, Math, Section, Table, say
from kktlab.errors import DataError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BOUND = Math(
    "R ≤ R_emp + √((h(ln(2l/h) + 1) − ln(η/4))/l)",
    r"R \le R_{\mathrm{emp}} + \sqrt{\frac{h (\ln(2l/h) + 1) - \ln(\eta/4)}{l}}",
)


def risk_bound(training_error: float, h: float, size: int, eta: float = 0.05) -> float:
    """Return R_emp + √((h(ln(2l/h) + 1) − ln(η/4))/l), for l = `size` training points.

    With probability 1 − η or more, it bounds the risk of every classifier in a class of VC
    dimension h that was fixed before the points were drawn, independently, from one distribution.

    >>> round(risk_bound(0.02, h=3, size=10_000), 4)
    0.0781
    """
    if not (0 <= training_error <= 1 and h > 0 and size >= 1 and 0 < eta < 1):
        raise DataError("Give a training error from 0 to 1, h > 0, size ≥ 1 and 0 < eta < 1.")
    h = min(h, 2 * size)  # past this the formula would fall again, and it already exceeds 1
    return training_error + sqrt((h * (log(2 * size / h) + 1) - log(eta / 4)) / size)


@dataclass(frozen=True)
class Level:
    """The polynomials of one degree, and how the SVM among them does."""

    degree: int
    h: int
    training_error: float
    bound: float
    test_error: float | None

    def row(self) -> tuple[str, ...]:
        errors = (self.training_error, self.bound, self.test_error)
        return str(self.degree), str(self.h), *(f"{e:.3f}" for e in errors if e is not None)


@dataclass(frozen=True, repr=False)
class StructuralRisk(Explained):
    """Nested classes of classifiers. `best` is the one whose bound is least."""

    levels: tuple[Level, ...]
    size: int
    eta: float

    @property
    def best(self) -> Level:
        return min(self.levels, key=lambda level: level.bound)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from kktlab.svm.course.charts import plot_risk

        return plot_risk(self, ax)

    def document(self) -> Document:
        best, count = self.best, len(self.levels)
        answer = say(
            "Structural risk minimisation chooses degree {}, whose bound on the risk is {}.{}",
            best.degree,
            f"{best.bound:.3f}",
            " A bound of 1 or more says nothing: it needs more points." * (best.bound >= 1),
        )
        header = ("degree", "h", "training error", "bound", "test error")
        rows = tuple(level.row() for level in self.levels)
        terms = say(
            "Here l = {}, and h counts a polynomial's coefficients. Each class has η = {}/{}, so "
            "for independent points all the bounds hold together with probability {} or more.",
            self.size,
            f"{self.eta:g}",
            count,
            f"{1 - self.eta:g}",
        )
        classes = Section("Classes", (Table(rows, header[: len(rows[0])]),))
        return Document((answer, classes, Section("Bound", (Display(_BOUND), terms))))

    def as_data(self) -> dict[str, Any]:
        return asdict(self) | {"best": self.best.degree}


def structural_risk(
    X: Any,
    y: Any,
    degrees: Sequence[int] = (1, 2, 3, 4, 5, 6),
    *,
    C: float = 10,
    eta: float = 0.05,
    test: tuple[Any, Any] | None = None,
) -> StructuralRisk:
    """Fit the kernel (1 + xᵀz/d)ᵖ for each degree p, and bound each risk. `test` is (X, y)."""
    from kktlab.svm.course.experiment import held_out, in_floats
    from kktlab.svm.estimator import SVC

    if not len(degrees) or not all(isinstance(p, Integral) and 1 <= int(p) <= 20 for p in degrees):
        raise DataError("Give the degrees as whole numbers from 1 to 20, as in [1, 2, 3].")
    X, y = in_floats(X, y)
    test, (size, d), degrees = held_out(test, X), X.shape, sorted(set(map(int, degrees)))
    risk_bound(0, 1, size, eta)  # refuse a bad η before any fitting
    centre, spread = X.mean(axis=0), X.std(axis=0)
    spread[spread == 0] = 1  # scaling changes no polynomial's degree, and so no class
    levels = []
    for p in degrees:
        model = SVC(kernel="poly", degree=p, gamma=1 / d, coef0=1, C=C, tol=1e-3)
        model.fit((X - centre) / spread, y)
        h, error = comb(d + p, p), 1 - float(model.score((X - centre) / spread, y))
        tested = test and 1 - float(model.score((test[0] - centre) / spread, test[1]))
        levels.append(Level(p, h, error, risk_bound(error, h, size, eta / len(degrees)), tested))
    return StructuralRisk(tuple(levels), size, eta)

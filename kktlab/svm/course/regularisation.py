"""The link to regularisation: least wᵀw at zero error, against least error within a budget."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from kktlab.document import Document, Explained, Math, Section, Table, say
from kktlab.problem import Problem, parse
from kktlab.svm.arrays import Array
from kktlab.svm.course.experiment import in_floats
from kktlab.svm.course.problems import margin_problem, with_slack

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE, _ERROR = Math("wᵀw", r"w^{\top} w"), Math("Σᵢ ξᵢ", r"\sum_i \xi_i")


@cache
def within_budget() -> Problem:
    """Return the problem of least error under wᵀw ≤ B. (C already names the price of slack.)"""
    return parse(with_slack("given B > 0", "minimize sum_i xi_i") + "\n    w^T w <= B [nu]")


@dataclass(frozen=True, repr=False, eq=False)
class Regularisation(Explained):
    """Soft margins for rising C. Each has the least error Σξᵢ that its own wᵀw allows."""

    C: Array
    budgets: Array
    errors: Array

    @property
    def problem(self) -> Problem:
        return within_budget()

    @property
    def reaches_zero(self) -> bool:
        """If so, the last budget is the hard margin's wᵀw."""
        return bool(self.errors[-1] == 0)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from kktlab.svm.course.charts import plot_regularisation

        return plot_regularisation(self, ax)

    def document(self) -> Document:
        if self.reaches_zero:
            words = "The error first reaches 0 at the budget {} ≈ {}: that is the hard margin."
            answer = say(words, _SIZE, f"{self.budgets[-1]:.6g}")
        else:
            words = "No budget that was tried brings the error {} below about {}."
            answer = say(words, _ERROR, f"{self.errors[-1]:.4g}")
        hard = margin_problem(None).primal.statement
        problem, lagrangian = self.problem.lagrangian().sections()
        link = say(
            "The hard margin minimises {} with no error. Regularisation swaps the two: it "
            "minimises the error {} within a budget B for {}.",
            hard.objective,
            _ERROR,
            _SIZE,
        )
        price = say(
            "If ν > 0, divide L by 2ν. Apart from a constant, that is the Lagrangian of the soft "
            "margin with {}. So a soft margin has the least error that its own {} allows.",
            Math("C = 1/(2ν)", r"C = 1/(2\nu)"),
            _SIZE,
        )
        shown = np.unique(np.linspace(0, len(self.C) - 1, 6).round().astype(int))
        rows = tuple(
            tuple(f"{v[k]:.4g}" for v in (self.C, self.budgets, self.errors)) for k in shown
        )
        return Document(
            (
                answer,
                Section("Link", (link, *problem.blocks)),
                Section("Lagrangian", (*lagrangian.blocks, price)),
                Section("Trade", (Table(rows, ("C", _SIZE, _ERROR)),)),
            )
        )

    def as_data(self) -> dict[str, Any]:
        return {name: getattr(self, name).tolist() for name in ("C", "budgets", "errors")}


def regularisation(X: Any, y: Any) -> Regularisation:
    """Trace the least error against the budget for wᵀw, by fitting soft margins.

    >>> regularisation([(0, 0), (2, 2), (2, 0), (3, 0)], [-1, -1, 1, 1]).budgets[-1].round(6)
    np.float64(2.0)
    """
    from kktlab.svm.estimator import SVC

    X, y = in_floats(X, y)
    path = []
    for C in np.geomspace(1e-2 / len(y), 1e6, 90) / (X.var(axis=0).sum() or 1):
        model = SVC(kernel="linear", C=C).fit(X, y)
        is_hard = model.multipliers_.max() < C * (1 - 1e-6)  # slackness then makes every ξᵢ zero
        path.append((C, (model.coef_**2).sum(), 0 if is_hard else model.slacks_.sum()))
        if is_hard:
            break
    return Regularisation(*np.array(path).T)

"""Check a fitted SVM against the KKT conditions, in float64 and with no help from the solver.

    minimise  ½wᵀw + ΣCᵢξᵢ   subject to   yᵢf(xᵢ) ≥ 1 − ξᵢ  [λᵢ],   ξᵢ ≥ 0  [μᵢ]

Stationarity in w and ξ gives w = Σλᵢyᵢφ(xᵢ) and μᵢ = Cᵢ − λᵢ. That is how the classifier f and
μ are computed, so of stationarity only Σλᵢyᵢ = 0 is left to check.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kktlab.document.explained import Explained
from kktlab.document.tree import Document, Math, Section, Sentence, Table, say
from kktlab.svm.arrays import Array

_LARGEST_TESTED = 4000
_CONDITIONS = {
    "stationarity": Math("Σλᵢyᵢ = 0", r"\sum_i \lambda_i y_i = 0"),
    "primal_feasibility": Math("yᵢfᵢ ≥ 1 − ξᵢ, ξᵢ ≥ 0", r"y_i f_i \ge 1 - \xi_i,\ \xi_i \ge 0"),
    "dual_feasibility": Math(
        "λᵢ ≥ 0, μᵢ = C − λᵢ ≥ 0", r"\lambda_i \ge 0,\ \mu_i = C - \lambda_i \ge 0"
    ),
    "slackness": Math(
        "λᵢ(yᵢfᵢ − 1 + ξᵢ) = μᵢξᵢ = 0", r"\lambda_i (y_i f_i - 1 + \xi_i) = \mu_i \xi_i = 0"
    ),
}


@dataclass(frozen=True, repr=False)
class Certificate(Explained):
    """The largest residual of each KKT condition, and the two objective values.

    `error` is the largest residual on a common scale: a multiplier is measured against the
    largest λ, and μᵢ against Cᵢ. `convex` is True only if the Gram matrix is known to be positive
    semidefinite. With several classes, residuals are the worst of any pair and objectives are sums.
    """

    stationarity: float
    primal_feasibility: float
    dual_feasibility: float
    slackness: float
    primal_objective: float
    dual_objective: float
    error: float
    tolerance: float
    convex: bool

    @property
    def duality_gap(self) -> float:
        return self.primal_objective - self.dual_objective

    @property
    def is_kkt_point(self) -> bool:
        return self.error <= self.tolerance

    @property
    def is_global_optimum(self) -> bool | None:
        """True or False, or None at a KKT point of a problem that is not known to be convex."""
        return (self.convex or None) if self.is_kkt_point else False

    @property
    def verdict(self) -> Sentence:
        tolerance = f"{self.tolerance:.1e}".replace(".0e", "e")
        if not self.is_kkt_point:
            words = "This is not a solution: the KKT conditions fail by {}, more than {}."
            return say(words, f"{self.error:.1e}", tolerance)
        if self.convex:
            words = "The KKT conditions hold to {} and the problem is convex: a global optimum."
            return say(words, tolerance)
        return say(
            "The KKT conditions hold to {}, so this is a KKT point. The kernel is not known to be "
            "positive semidefinite, so better points may exist.",
            tolerance,
        )

    def sections(self) -> tuple[Section, ...]:
        residuals = tuple(
            (name.replace("_", " "), condition, f"{getattr(self, name):.1e}")
            for name, condition in _CONDITIONS.items()
        )
        objectives = (
            ("primal", f"{self.primal_objective:.10g}"),
            ("dual", f"{self.dual_objective:.10g}"),
            ("gap", f"{self.duality_gap:.1e}"),
        )
        return (
            Section("KKT", (Table(residuals, ("", "with fᵢ = f(xᵢ)", "residual")),)),
            Section("Objective", (Table(objectives),)),
        )

    def document(self) -> Document:
        return Document((self.verdict, *self.sections()))

    def as_data(self) -> dict[str, Any]:
        derived = ("duality_gap", "is_kkt_point", "is_global_optimum")
        return asdict(self) | {name: getattr(self, name) for name in derived}


def certify(
    y: Array, f: Array, multipliers: Array, slacks: Array, C: Array, tolerance: float, convex: bool
) -> Certificate:
    """Check λ and ξ for labels y = ±1, given the classifier's values f(xᵢ). C may be infinite.

    >>> y = np.array([-1, 1])  # at x = 0 and x = 1, where f(x) = 2x − 1
    >>> found = certify(y, y, np.array([2, 2]), np.zeros(2), np.full(2, np.inf), 1e-9, True)
    >>> found.is_global_optimum, found.primal_objective, found.duality_gap
    (True, 2.0, 0.0)
    """
    soft = np.isfinite(C)
    surplus = y * f - 1 + slacks
    stationarity = abs(multipliers @ y)
    primal = max(0, -surplus.min(), -slacks.min(), slacks[~soft].max(initial=0))
    dual = max(0, -multipliers.min(), (multipliers - C).max())
    on_margin = np.abs(multipliers * surplus).max()
    on_slack = np.abs((C[soft] - multipliers[soft]) * slacks[soft])
    unit = np.abs(multipliers).max() or 1
    scaled = [
        primal,
        max(stationarity, dual, on_margin) / unit,
        (on_slack / C[soft]).max(initial=0),
    ]
    squared_norm = (multipliers * y) @ (f - f.mean())  # wᵀw, as Σλᵢyᵢ = 0 removes any constant
    return Certificate(
        float(stationarity),
        float(primal),
        float(dual),
        float(max(on_margin, on_slack.max(initial=0))),
        primal_objective=float(squared_norm / 2 + C[soft] @ slacks[soft]),
        dual_objective=float(multipliers.sum() - squared_norm / 2),
        error=float(np.array(scaled).max()),
        tolerance=tolerance,
        convex=convex,
    )


def combined(parts: Sequence[Certificate]) -> Certificate:
    """Return one certificate for all the pairs of classes."""
    worst = {name: max(getattr(part, name) for part in parts) for name in (*_CONDITIONS, "error")}
    return Certificate(
        **worst,
        primal_objective=sum(part.primal_objective for part in parts),
        dual_objective=sum(part.dual_objective for part in parts),
        tolerance=parts[0].tolerance,
        convex=all(part.convex for part in parts),
    )


def passes_as_semidefinite(K: Array) -> bool:
    """Is K positive semidefinite, to within rounding? A very large matrix is not tested."""
    if len(K) > _LARGEST_TESTED:
        return False
    eigenvalues = np.linalg.eigvalsh(K)
    return bool(eigenvalues[0] >= -len(K) * np.finfo(float).eps * abs(eigenvalues[-1]))

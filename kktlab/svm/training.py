"""Train on several classes: one two-class problem for each pair of them."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from kktlab.errors import DataError
from kktlab.svm.arrays import Array, Points, in_quickest_form
from kktlab.svm.certificate import Certificate, certify, combined
from kktlab.svm.classifier import Classifier
from kktlab.svm.gram import Gram, StoredGram, gram_of, pick
from kktlab.svm.kernels import Kernel, squared_norms
from kktlab.svm.solver.binary import FEW_POINTS, Settings, solve
from kktlab.svm.solver.hard_margin import solve_hard
from kktlab.svm.threads import own_threads, spread

NEGLIGIBLE_SLACK = 1e-9  # rounding error, which a huge C would blow up into a false objective


@dataclass(frozen=True)
class Pair:
    """The solution for one pair of classes. Rows that are not listed have λ = ξ = 0."""

    rows: Array
    beta: Array  # yλ, where y = +1 in the first class
    slacks: Array
    b: float
    squared_norm: float  # of w
    primal_objective: float
    dual_objective: float
    violation: float
    tolerance: float
    converged: bool
    steps: int

    @property
    def margin(self) -> float:
        """1/‖w‖. An indefinite kernel can make wᵀw negative, and then there is no margin."""
        if self.squared_norm > 0:
            return float(self.squared_norm**-0.5)
        return np.inf if self.squared_norm > -NEGLIGIBLE_SLACK * self.dual_objective else np.nan

    def multipliers(self, n: int) -> Array:
        return np.bincount(self.rows, np.abs(self.beta), n)

    def all_slacks(self, n: int) -> Array:
        return np.bincount(self.rows, self.slacks, n)


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    support: Array  # the support vectors' rows
    pairs: list[Pair]

    def certificate(self, X: Points, classes: Array, C: Array, convex: bool) -> Certificate:
        """Check each pair, from what the classifier now makes of the training rows."""
        n, parts = len(C), []
        values = self.classifier.values(X)
        tol = max(pair.tolerance for pair in self.pairs)
        for (first, second), pair, f in zip(
            self.classifier.pairs, self.pairs, values.T, strict=True
        ):
            y = (classes == first) * 1.0 - (classes == second)
            rows = (y != 0) & (C > 0)
            claimed = pair.multipliers(n)[rows], pair.all_slacks(n)[rows]
            parts.append(certify(y[rows], f[rows], *claimed, C[rows], tol, convex))
        return combined(parts)

    def complaint(self, settings: Settings) -> str:
        """Say why the training did not converge."""
        pair = next(pair for pair in self.pairs if not pair.converged)
        if 0 <= settings.max_iter <= pair.steps:
            cause = f"it stopped at max_iter={settings.max_iter}. Raise that, or set it to -1."
        else:
            cause = "float64 is too coarse for this problem. Scale the features, or lower C."
        return f"The SVM did not converge (its KKT violation is {pair.violation:.1e}): {cause}"


def train(
    kernel: Kernel | None,
    X: Points,
    classes: Array,
    C: Array,
    settings: Settings,
    start: Training | None = None,
) -> Training:
    """Train on rows whose classes are 0, 1, ... and whose bounds are C. Rows with C = 0 sit out.

    With no kernel, X is the Gram matrix. `start` is a training on the same rows with a smaller C.
    """
    points, used = in_quickest_form(X), C > 0
    centre = kernel and kernel.ignores_shifts and isinstance(points, np.ndarray)
    origin = used @ points / np.count_nonzero(used) if centre else 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        gram = gram_of(kernel, points, origin) if kernel else StoredGram.of(points)
    if not gram.magnitudes.max() < 1e70:
        raise DataError("The kernel's values are too large for float64. Scale the features.")
    members = [(used & (classes == c)).nonzero()[0] for c in range(classes.max() + 1)]
    duels = list(combinations(members, 2))

    def train_pair(p: int) -> Pair:
        return _train_pair(gram, *duels[p], C, settings, start.pairs[p] if start else None)

    with own_threads(wanted=len(C) * 2 / len(members) > FEW_POINTS):
        pairs = spread(train_pair, range(len(duels)))

    support, counts, coefficients = _gather(pairs, classes, len(members))
    vectors = pick(X, support) if kernel else np.empty((0, 0))
    classifier = Classifier(kernel, vectors, counts, coefficients, np.array([p.b for p in pairs]))
    if centre and kernel and kernel.name == "linear":  # b was measured from the origin
        classifier = replace(
            classifier, intercepts=classifier.intercepts - classifier.normals @ origin
        )
    return Training(classifier, support, pairs)


def _train_pair(
    gram: Gram, first: Array, second: Array, C: Array, settings: Settings, start: Pair | None
) -> Pair:
    side = np.zeros(len(C))
    side[first], side[second] = 1, -1
    rows = side.nonzero()[0]
    y, C = side[rows], C[rows]
    gram = gram if len(rows) == len(side) else gram.among(rows)
    hard = np.isinf(C)
    if hard.any():
        found = solve_hard(gram, y, C, settings, rows)
        C = np.where(hard, 0, C)
    else:
        beta = None
        if start:
            beta = np.zeros(len(rows))
            beta[np.searchsorted(rows, start.rows)] = start.beta
        found = solve(gram, y, C, settings, beta)
    beta, shortfall = found.beta, y * (found.g - found.b)  # the second is 1 − y·f(x)
    slacks = np.where((shortfall > NEGLIGIBLE_SLACK) & ~hard, shortfall, 0)
    squared_norm = float(beta @ (y - found.g))
    listed = np.logical_or(beta, slacks).nonzero()[0]
    return Pair(
        rows[listed],
        beta[listed],
        slacks[listed],
        found.b,
        squared_norm,
        primal_objective=squared_norm / 2 + float(C @ slacks),
        dual_objective=float(y @ beta) - squared_norm / 2,
        violation=found.violation,
        tolerance=found.tolerance,
        converged=found.converged,
        steps=found.steps,
    )


def _gather(pairs: list[Pair], classes: Array, k: int) -> tuple[Array, Array, Array]:
    """Return the support vectors' rows, their count in each class, and their coefficients."""
    table = np.zeros((k - 1, len(classes)))
    for (first, second), pair in zip(combinations(range(k), 2), pairs, strict=True):
        table[np.where(pair.beta > 0, second - 1, first), pair.rows] += pair.beta
    support = table.any(axis=0).nonzero()[0]
    support = support[np.argsort(classes[support], kind="stable")]
    return support, np.bincount(classes[support], minlength=k), table[:, support]


def default_gamma(X: Points, weights: Array) -> float:
    """Return 1 / (d · the variance of all entries of X), a row of weight 2 counting twice."""
    d, shares = X.shape[1], weights / weights.sum()
    mean = (shares @ X).mean()
    squares = squared_norms(X) @ shares
    total = squares - d * mean**2
    if isinstance(X, np.ndarray) and total < 1e-3 * squares:  # that lost too many digits
        total = squared_norms(X - mean) @ shares
    return float(1 / total) if total > 1e-28 * squares else 1.0

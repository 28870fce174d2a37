"""Train on several classes: one two-class problem for each pair of them."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from kktlab.errors import DataError
from kktlab.svm.arrays import Array, Points, in_quickest_form, largest, middle, pick, squared_norms
from kktlab.svm.certificate import Certificate, certify, combined
from kktlab.svm.classifier import Classifier
from kktlab.svm.gram import Gram, LinearGram, StoredGram, gram_of
from kktlab.svm.kernels import Kernel
from kktlab.svm.solver.binary import FEW_POINTS, Settings
from kktlab.svm.solver.finish import ROUGH_TOL, WORST_ROUNDING
from kktlab.svm.solver.hard_margin import solve_any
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
        return np.inf if self.squared_norm >= -NEGLIGIBLE_SLACK * self.dual_objective else np.nan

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
        # A fit may stop where it is told to, but a loose `tol` must not make a solution of it.
        tol = min(max(pair.tolerance for pair in self.pairs), ROUGH_TOL + WORST_ROUNDING)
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
            cause = (
                "the problem is too ill-conditioned for float64. Scale the features, or lower C."
            )
        return f"The SVM did not converge (its KKT violation is {pair.violation:.1e}): {cause}"


def train(
    kernel: Kernel | None, X: Points, classes: Array, C: Array, settings: Settings
) -> Training:
    """Train on rows whose classes are 0, 1, ... and whose bounds are C. Rows with C = 0 sit out.

    With no kernel, X is the Gram matrix.
    """
    used = C > 0
    members = [(used & (classes == c)).nonzero()[0] for c in range(classes.max() + 1)]
    if sum(sorted(map(len, members))[-2:]) > FEW_POINTS:  # Numba will be loaded in any case
        settings = replace(settings, few_points=FEW_POINTS // 5)
    with own_threads(wanted=len(C) * 2 / len(members) > FEW_POINTS):
        gram, origin = centred_gram(kernel, X, used) if kernel else (StoredGram.of(X), None)
        duels = list(combinations(members, 2))
        pairs = spread(lambda duel: _train_pair(gram, *duel, C, settings), duels)
    support, counts, coefficients = _gather(pairs, classes, len(members))
    vectors = pick(X, support) if kernel else np.empty((0, 0))
    classifier = Classifier(kernel, vectors, counts, coefficients, np.array([p.b for p in pairs]))
    if origin is not None and isinstance(gram, LinearGram):  # b was measured from the origin
        classifier = replace(
            classifier, intercepts=classifier.intercepts - classifier.normals @ origin
        )
    return Training(classifier, support, pairs)


def centred_gram(kernel: Kernel, X: Points, used: Array) -> tuple[Gram, Array | None]:
    """Return the Gram matrix, and the origin if it was moved to the middle of the used rows.

    Far from the origin, the differences between points would drown in their inner products.
    """
    X, shares = in_quickest_form(X, kernel.name == "linear"), used / np.count_nonzero(used)
    with np.errstate(over="ignore", invalid="ignore"):
        origin = middle(X, shares) if kernel.ignores_shifts else None
        gram = gram_of(kernel, X, 0.0 if origin is None else origin)
    if not largest(gram.magnitudes) < 1e70:
        raise DataError("The kernel's values are too large for float64. Scale the features.")
    return gram, origin


def _train_pair(gram: Gram, first: Array, second: Array, C: Array, settings: Settings) -> Pair:
    rows = np.concatenate([first, second])
    order = rows.argsort(kind="stable")  # which only has to merge two runs
    rows, y = rows[order], np.where(order < len(first), 1.0, -1.0)
    gram, C = (gram, C) if len(rows) == len(C) else (gram.among(rows), C[rows])
    found = solve_any(gram, y, C, settings, rows)
    soft = np.isfinite(C)
    beta, shortfall = found.beta, y * (found.g - found.b)  # the second is 1 − y·f(x)
    slacks = np.where((shortfall > NEGLIGIBLE_SLACK) & soft, shortfall, 0.0)
    squared_norm = float(beta @ (y - found.g))
    listed = np.logical_or(beta, slacks).nonzero()[0]
    return Pair(
        rows[listed],
        beta[listed],
        slacks[listed],
        found.b,
        squared_norm,
        primal_objective=squared_norm / 2 + float(C[soft] @ slacks[soft]),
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
    support = np.flatnonzero(table.any(axis=0))
    support = support[classes[support].argsort(kind="stable")]
    return support, np.bincount(classes[support], minlength=k), table[:, support]


def default_gamma(X: Points, weights: Array) -> float:
    """Return 1 / (d · the variance of all entries of X), a row of weight 2 counting twice."""
    d, shares = X.shape[1], weights / weights.sum()
    mean = (shares @ X).sum() / d
    squares = squared_norms(X) @ shares
    total = squares - d * mean**2
    if isinstance(X, np.ndarray) and total < 1e-3 * squares:  # that lost too many digits
        total = squared_norms(X - mean) @ shares
    return float(1 / total) if total > 1e-28 * squares else 1.0

"""A trained SVM, as the little that prediction needs. Several classes vote, one against one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from kktlab.svm.arrays import Array, Points, in_quickest_form
from kktlab.svm.gram import expansion
from kktlab.svm.kernels import Kernel, lifted
from kktlab.svm.threads import own_threads, spread

_BATCH = 1024


@dataclass(frozen=True)
class Classifier:
    """The functions f(x) = Σβᵢ K(xᵢ, x) + b, one for each pair of classes, positive for the first.

    The support vectors are in order of class. As in LIBSVM, each has a column of `coefficients`:
    its β against each of the other classes in turn. With no kernel, the caller supplies kernel
    values against the support vectors in place of points.
    """

    kernel: Kernel | None
    support_vectors: Points
    counts: Array  # of support vectors, by class
    coefficients: Array
    intercepts: Array

    @cached_property
    def pairs(self) -> Array:
        return np.array(list(combinations(range(len(self.counts)), 2)))

    @cached_property
    def _classes(self) -> list[tuple[slice, Array]]:
        """For each class, its support vectors and the pairs that it belongs to."""
        ends = np.cumsum(self.counts)
        return [
            (slice(end - count, end), (self.pairs == c).any(axis=1).nonzero()[0])
            for c, (count, end) in enumerate(zip(self.counts, ends, strict=True))
        ]

    @cached_property
    def _centred(self) -> tuple[Points, Array | float]:
        """The support vectors, and an origin among them if the kernel allows one."""
        Z = in_quickest_form(self.support_vectors)
        centre = isinstance(Z, np.ndarray) and len(Z) and self.kernel and self.kernel.ignores_shifts
        return Z, Z.mean(axis=0) if centre else 0.0

    @cached_property
    def normals(self) -> Array:
        """w = Σβᵢxᵢ for each pair. As Σβᵢ = 0 the origin does not matter, except to rounding."""
        Z, origin = self._centred
        w = np.zeros((len(self.pairs), Z.shape[1]))
        for own, pairs in self._classes:
            points = Z[own] - origin if isinstance(Z, np.ndarray) else Z[own]
            w[pairs] += self.coefficients[:, own] @ points
        return w

    def values(self, X: Points) -> Array:
        """Return f(x) for each row x and each pair."""
        return self._in_batches(X, lambda values: values)

    def votes(self, X: Points) -> Array:
        """Return how many of its pairs each class wins, for each row."""
        return self._in_batches(X, lambda values: count_votes(values, len(self.counts)))

    def scores(self, X: Points) -> Array:
        """Return the votes, with ties broken by a term under ⅓ that grows with the total of f."""
        k = len(self.counts)

        def score(values: Array) -> Array:
            total = values @ _sides(k)
            return np.asarray(count_votes(values, k) + total / (3 * (np.abs(total) + 1)))

        return self._in_batches(X, score)

    def _in_batches(self, X: Points, then: Callable[[Array], Array]) -> Array:
        evaluate = self._evaluator()
        n = X.shape[0]
        with own_threads():
            batches = range(0, max(n, 1), _BATCH)
            return np.concatenate(spread(lambda i: then(evaluate(X[i : i + _BATCH])), batches))

    def _evaluator(self) -> Callable[[Points], Array]:
        kernel = self.kernel
        if kernel and kernel.name == "linear":
            w = self.normals.T
            return lambda X: X @ w + self.intercepts
        Z, origin = self._centred
        centres = lifted(Z, origin) if kernel else None

        def evaluate(X: Points) -> Array:
            if kernel and isinstance(Z, np.ndarray):
                X = lifted(X if isinstance(X, np.ndarray) else X.toarray(), origin)
            elif kernel:
                X = lifted(sparse.csr_array(X))
            values = np.repeat(self.intercepts[:, None], X.shape[0], axis=1)
            for own, pairs in self._classes:
                beta = self.coefficients[:, own].T
                share = (
                    X[:, own] @ beta
                    if centres is None or not kernel
                    else expansion(kernel, X, centres[own], beta)
                )
                values[pairs] += share.T
            return values.T

        return evaluate


def count_votes(values: Array, k: int) -> Array:
    """Return how many pairs each of k classes wins, given f for each pair along the last axis."""
    # Class c is second in c pairs. Give it those votes, then move each that the first class wins.
    return np.asarray((values >= 0) @ _sides(k) + np.arange(k))


@cache
def _sides(k: int) -> Array:
    """Return a row for each pair, with +1 under its first class and −1 under its second."""
    first, second = np.triu_indices(k, 1)
    return np.asarray(np.eye(k)[first] - np.eye(k)[second])

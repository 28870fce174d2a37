"""A trained SVM, as the little that prediction needs. Several classes vote, one against one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from kktlab.svm.arrays import Array, Points, in_quickest_form, middle, moved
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
        kernel, n = self.kernel, self.counts.sum()
        Z = in_quickest_form(self.support_vectors, bool(kernel and kernel.name == "linear"))
        return Z, middle(Z, np.ones(n) / n) if kernel and kernel.ignores_shifts else 0.0

    @cached_property
    def normals(self) -> Array:
        """w = Σβᵢxᵢ for each pair. As Σβᵢ = 0 the origin does not matter, except to rounding."""
        Z, origin = self._centred
        w = np.zeros((len(self.pairs), Z.shape[1]))
        for own, pairs in self._classes:
            w[pairs] += self.coefficients[:, own] @ moved(Z[own], origin)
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
        """Return `then` of the values, which are never all held at once."""
        evaluate = self._evaluator()
        with own_threads():
            starts = range(0, X.shape[0], _BATCH)
            return np.concatenate(spread(lambda i: then(evaluate(X[i : i + _BATCH])), starts))

    def _evaluator(self) -> Callable[[Points], Array]:
        kernel = self.kernel
        if kernel is None:
            return lambda K: self._summed(lambda own, beta: K[:, own] @ beta, len(K))
        if kernel.name == "linear":
            w = np.ascontiguousarray(self.normals.T)
            return lambda X: X @ w + self.intercepts
        Z, origin = self._centred
        centres = lifted(Z, origin)

        def evaluate(X: Points) -> Array:
            if sparse.issparse(X) != sparse.issparse(Z):
                X = X.toarray() if sparse.issparse(X) else sparse.csr_array(X)
            U = lifted(X, origin)
            return self._summed(
                lambda own, beta: expansion(kernel, U, centres[own], beta), X.shape[0]
            )

        return evaluate

    def _summed(self, share: Callable[[slice, Array], Array], n: int) -> Array:
        """Add up f from the share of each class's support vectors, given their places and β."""
        values = np.repeat(self.intercepts[:, None], n, axis=1)
        for own, pairs in self._classes:
            values[pairs] += share(own, self.coefficients[:, own].T).T
        return values.T


def count_votes(values: Array, k: int) -> Array:
    """Return how many pairs each of k classes wins, given f for each pair along the last axis."""
    # Class c is second in c pairs. Give it those votes, then move each that the first class wins.
    return np.asarray((values >= 0) @ _sides(k) + np.arange(k))


@cache
def _sides(k: int) -> Array:
    """Return a row for each pair, with +1 under its first class and −1 under its second."""
    first, second = np.triu_indices(k, 1)
    return np.asarray(np.eye(k)[first] - np.eye(k)[second])

"""A trained SVM, as the little that prediction needs. Several classes vote, one against one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from kktlab.svm.arrays import Array, Points, in_quickest_form, middle, moved, pick
from kktlab.svm.gram import TILE_WIDTH, expansion
from kktlab.svm.kernels import Kernel, lifted
from kktlab.svm.threads import own_threads, spread

_BATCH = 1024
_WORTH_FLOAT32 = 400_000  # kernel values
_SMALL_ERROR = 0.01
_ROUNDING = 1.05 * 2**-24  # in float32, with room for the products of small errors
_TOO_DOUBTFUL = 0.3  # an error in f that would leave many rows to be done again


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
    def _pairs_of(self) -> Array:
        """For each class, the pairs that it belongs to."""
        return _sides(len(self.counts)).T.nonzero()[1].reshape(len(self.counts), -1)

    @cached_property
    def _classes(self) -> list[tuple[slice, Array]]:
        """For each class, its support vectors and the pairs that it belongs to."""
        ends = np.cumsum(self.counts)
        return [
            (slice(end - count, end), pairs)
            for count, end, pairs in zip(self.counts, ends, self._pairs_of, strict=True)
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

    def winners(self, X: Points) -> Array:
        """Return the class that wins the most pairs, for each row."""
        k, winners = len(self.counts), self._clear_winners(X)
        if len(close := (winners < 0).nonzero()[0]):
            X = X if len(close) == len(winners) else pick(X, close)
            winners[close] = self._in_batches(X, lambda f: count_votes(f, k).argmax(axis=1))
        return winners

    def scores(self, X: Points) -> Array:
        """Return the votes, with ties broken by a term under ⅓ that grows with the total of f."""
        k = len(self.counts)

        def score(values: Array) -> Array:
            total = values @ _sides(k)
            return np.asarray(count_votes(values, k) + total / (3 * (np.abs(total) + 1)))

        return self._in_batches(X, score)

    def _clear_winners(self, X: Points) -> Array:
        """Try a Gaussian kernel in float32, at twice the speed. Give −1 where that is not enough.

        A class that wins all its pairs by more than rounding could explain wins in float64 too.
        """
        kernel, k, undecided = self.kernel, len(self.counts), np.full(X.shape[0], -1)
        if not (kernel and kernel.name == "rbf" and 1e-12 < kernel.gamma < 1e12):
            return undecided
        Z, origin = self._centred
        if sparse.issparse(Z) or X.shape[0] * len(Z) < _WORTH_FLOAT32:
            return undecided
        # K ≤ 1, and its relative error is the error in its exponent: d + 2 terms, whose sizes add
        # up to at most 2γ(‖x‖² + ‖z‖²). Summing along a tile then rounds once for each entry.
        centres, per_norm = lifted(Z, origin), _ROUNDING * (Z.shape[1] + 8) * 2 * kernel.gamma
        z_error = per_norm * centres[:, -2] + _ROUNDING * (min(len(Z), TILE_WIDTH) + 16)
        parts = np.array([z_error, np.ones(len(Z))])
        from_z, weight = self._summed(lambda own, beta: parts[:, own] @ np.abs(beta), 2)
        if from_z.mean() > _TOO_DOUBTFUL or z_error.max() > _SMALL_ERROR:
            return undecided
        rough = centres.astype(np.float32)

        def decide(X: Points) -> Array:
            U = lifted(X.toarray() if sparse.issparse(X) else X, origin)
            x_error = per_norm * U[:, -2:-1]
            near = x_error[:, 0] < _SMALL_ERROR
            U[~near] = x_error[~near] = 0
            U = U.astype(np.float32)
            f = self._summed(lambda own, beta: expansion(kernel, U, rough[own], beta), len(U))
            f += self.intercepts
            best = count_votes(f, k).argmax(axis=1)
            pairs = self._pairs_of[best]
            lead = np.take_along_axis(f, pairs, axis=1) * _sides(k)[pairs, best[:, None]]
            doubt = from_z[pairs] + x_error * weight[pairs] + 1e-12
            return np.where(near & (lead > doubt).all(axis=1), best, -1)

        return _batched(decide, X)

    def _in_batches(self, X: Points, then: Callable[[Array], Array]) -> Array:
        """Return `then` of the values, which are never all held at once."""
        evaluate = self._evaluator()
        return _batched(lambda part: then(evaluate(part) + self.intercepts), X)

    def _evaluator(self) -> Callable[[Points], Array]:
        """Return the function that gives f − b."""
        kernel = self.kernel
        if kernel is None:
            return lambda K: self._summed(lambda own, beta: K[:, own] @ beta, len(K))
        if kernel.name == "linear":
            w = np.ascontiguousarray(self.normals.T)
            return lambda X: X @ w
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
        """Add up f − b from the share of each class's support vectors, given their places and β."""
        values = np.zeros((len(self.pairs), n))
        for own, pairs in self._classes:
            values[pairs] += share(own, self.coefficients[:, own].T).T
        return values.T


def _batched(work: Callable[[Points], Array], X: Points) -> Array:
    with own_threads():
        starts = range(0, X.shape[0], _BATCH)
        return np.concatenate(spread(lambda i: work(X[i : i + _BATCH]), starts))


def count_votes(values: Array, k: int) -> Array:
    """Return how many pairs each of k classes wins, given f for each pair along the last axis."""
    # Class c is second in c pairs. Give it those votes, then move each that the first class wins.
    return np.asarray((values >= 0) @ _sides(k) + np.arange(k))


@cache
def _sides(k: int) -> Array:
    """Return a row for each pair, with +1 under its first class and −1 under its second."""
    first, second = np.triu_indices(k, 1)
    return np.asarray(np.eye(k)[first] - np.eye(k)[second])

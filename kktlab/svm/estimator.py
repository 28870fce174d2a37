"""The support vector classifier, behind scikit-learn's interface."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from kktlab.errors import DataError
from kktlab.svm import validation
from kktlab.svm.arrays import Array, Points, pick
from kktlab.svm.certificate import Certificate, passes_as_semidefinite
from kktlab.svm.kernels import Kernel
from kktlab.svm.solver.binary import Settings
from kktlab.svm.training import Training, default_gamma, train


class SVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Minimise ½wᵀw + CΣξᵢ subject to yᵢ(wᵀφ(xᵢ) + b) ≥ 1 − ξᵢ and ξᵢ ≥ 0.

    Parameters and attributes mean what they do in `sklearn.svm.SVC`, with these differences.
    `C` may be `inf`, for a hard margin. `tol` is tight by default, so that the support vectors
    are the true ones. `solver` is "primal" (linear kernel only), "dual" or "auto". `shrinking`,
    `verbose` and `random_state` are accepted and have no effect.

    Fitting also gives `multipliers_` (λ), `slacks_` (ξ), `margin_`, `primal_objective_`,
    `dual_objective_` and `converged_`. With more than two classes, the first five have an entry
    for each pair of classes, in the order of `intercept_`.

    >>> X, y = [[0, 0], [2, 2], [2, 0], [3, 0]], [-1, -1, 1, 1]
    >>> model = SVC(kernel="linear", C=float("inf")).fit(X, y)
    >>> model.coef_.round(9), model.intercept_.round(9), model.multipliers_.round(9)
    (array([[ 1., -1.]]), array([-1.]), array([0.5, 0.5, 1. , 0. ]))
    >>> model.certificate(X, y).is_global_optimum
    True
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Points, Points], Array] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-8,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        solver: str = "auto",
        shrinking: bool = True,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.solver = solver
        self.shrinking = shrinking
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Solve for each pair of classes. A row's weight multiplies its C."""
        self.__dict__.pop("training_", None)  # a fit that fails must not leave the last one behind
        validation.check_parameters(self)
        X, y = validation.training_data(self, X, y)
        weights = validation.row_weights(sample_weight, len(y))
        self.classes_, classes, self.class_weight_, C = self._bounds(y, weights)
        kernel = self._table_kernel(X, weights)
        settings = Settings(self.tol, self.max_iter, self.cache_size, self.solver)
        training = train(kernel, X if kernel else self._gram_matrix(X), classes, C, settings)

        sign = -1 if len(self.classes_) == 2 else 1  # of two classes, the second is positive
        self.training_ = training
        self.kernel_ = kernel
        self.shape_fit_ = X.shape
        self.support_ = training.support.astype(np.int32)
        self.n_support_ = training.classifier.counts.astype(np.int32)
        self.support_vectors_ = training.classifier.support_vectors
        if callable(self.kernel):
            self.support_vectors_ = pick(X, training.support)
        self.dual_coef_ = sign * training.classifier.coefficients
        self.intercept_ = sign * training.classifier.intercepts
        self.n_iter_ = np.array([pair.steps for pair in training.pairs])
        self.converged_ = all(pair.converged for pair in training.pairs)
        self.fit_status_ = int(not self.converged_)
        if not self.converged_:
            warnings.warn(training.complaint(settings), ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> Array:
        """Return f(x). With several classes, a score for each class ("ovr") or pair ("ovo")."""
        classifier, X = self._fitted.classifier, self._inputs(X)
        if len(self.classes_) == 2:
            return -classifier.values(X)[:, 0]
        by_pair = self.decision_function_shape == "ovo"
        return classifier.values(X) if by_pair else classifier.scores(X)

    def predict(self, X: Any) -> Array:
        """Return the class that wins the most pairs."""
        classifier, X = self._fitted.classifier, self._inputs(X)
        winners = classifier.scores(X).argmax(axis=1) if self.break_ties else classifier.winners(X)
        return np.asarray(self.classes_[winners])

    def certificate(self, X: Any, y: Any, sample_weight: Any = None) -> Certificate:
        """Check the fit against the KKT conditions, given the data that it was fitted on."""
        training, y = self._fitted, np.ravel(y)
        X = validation.new_points(self, X)
        labels, classes, _, C = self._bounds(y, validation.row_weights(sample_weight, len(y)))
        if (X.shape, len(y)) != (self.shape_fit_, X.shape[0]) or list(labels) != list(
            self.classes_
        ):
            raise DataError("A certificate needs the X, y and weights that were given to fit.")
        if self.kernel_:
            return training.certificate(X, classes, C, self.kernel_.is_mercer)
        K = self._gram_matrix(X)
        convex = passes_as_semidefinite(K)
        return training.certificate(K[:, self.support_], classes, C, convex)

    @property
    def coef_(self) -> Array:
        """w, with a row for each pair of classes."""
        classifier = self._fitted.classifier
        if not (classifier.kernel and classifier.kernel.name == "linear"):
            raise AttributeError("coef_ is only available when using a linear kernel")
        return classifier.normals * (-1 if len(self.classes_) == 2 else 1)

    @property
    def multipliers_(self) -> Any:
        """λᵢ for every training row."""
        return self._by_pair(lambda pair: pair.multipliers(self.shape_fit_[0]))

    @property
    def slacks_(self) -> Any:
        """ξᵢ = max(0, 1 − yᵢf(xᵢ)) for every training row that has weight."""
        return self._by_pair(lambda pair: pair.all_slacks(self.shape_fit_[0]))

    @property
    def margin_(self) -> Any:
        """1/‖w‖: the distance from the boundary to either edge of the margin."""
        return self._by_pair(lambda pair: pair.margin)

    @property
    def primal_objective_(self) -> Any:
        """½wᵀw + CΣξᵢ."""
        return self._by_pair(lambda pair: pair.primal_objective)

    @property
    def dual_objective_(self) -> Any:
        """Σλᵢ − ½ΣΣλᵢλⱼyᵢyⱼK(xᵢ, xⱼ)."""
        return self._by_pair(lambda pair: pair.dual_objective)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "training_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = True
        return tags

    @property
    def _fitted(self) -> Training:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This SVC is not fitted yet. Call fit(X, y) first.")
        return self.training_

    def _by_pair(self, value: Callable[[Any], Any]) -> Any:
        values = [value(pair) for pair in self._fitted.pairs]
        return values[0] if len(values) == 1 else np.array(values)

    def _bounds(self, y: Array, weights: Array) -> tuple[Array, Array, Array, Array]:
        """Return the labels that have weight, each row's class, the class weights and each Cᵢ."""
        labels, classes = np.unique(y, return_inverse=True)
        totals = np.bincount(classes, weights)
        factors = validation.class_weights(self.class_weight, labels, totals)
        present = (totals > 0) & (factors > 0)
        if np.count_nonzero(present) < 2:
            found = "one class" if present.any() else "no class"
            raise DataError(f"An SVM needs two classes or more, but {found} has rows with weight.")
        C = np.zeros(len(y))
        used = (weights > 0) & present[classes]
        C[used] = self.C * weights[used] * factors[classes[used]]
        return labels[present], np.maximum(present.cumsum() - 1, 0)[classes], factors[present], C

    def _table_kernel(self, X: Points, weights: Array) -> Kernel | None:
        if callable(self.kernel) or self.kernel == "precomputed":
            return None
        gamma = 1 / X.shape[1] if self.gamma == "auto" or self.kernel == "linear" else self.gamma
        gamma = default_gamma(X, weights) if gamma == "scale" else float(gamma)
        return Kernel(self.kernel, gamma, float(self.coef0), int(self.degree))

    def _gram_matrix(self, X: Points) -> Array:
        K = self.kernel(X, X) if callable(self.kernel) else X
        return validation.symmetric(validation.kernel_values(K, (X.shape[0], X.shape[0])))

    def _inputs(self, X: Any) -> Points:
        """Return what the classifier reads: points, or kernel values at the support vectors."""
        X = validation.new_points(self, X)
        if self.kernel_:
            return X
        K = self.kernel(X, self.support_vectors_) if callable(self.kernel) else X[:, self.support_]
        return validation.kernel_values(K, (X.shape[0], len(self.support_)))

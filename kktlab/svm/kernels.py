"""The kernels. To add one, add a line to `KERNELS`.

Each is a function of one number: K(x, z) = link(t), where t is γxᵀz + r, or −γ‖x − z‖² if the
kernel is radial. Either t is an inner product of two slightly longer vectors, so a whole block
of K costs one matrix product and one pass of the link.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kktlab.svm.arrays import Array, Points, inner_products, moved, squared_norms


def _power(t: Array, degree: int) -> Array:
    """Return t to a whole power by repeated squaring, which is far quicker than `t**degree`."""
    if degree < 2:
        return t if degree else np.ones_like(t)
    result = _power(t * t, degree // 2)
    return np.multiply(result, t, out=result) if degree % 2 else result


@dataclass(frozen=True)
class Family:
    """A kernel whose parameters have no values yet."""

    formula: str
    parameters: tuple[str, ...]
    link: Callable[[Array, int], Array]  # of t, which it may overwrite, and the degree
    mercer: Callable[["Kernel"], bool]  # True if every Gram matrix is positive semidefinite
    radial: bool = False


KERNELS = {
    "linear": Family("xᵀz", (), lambda t, _: t, lambda _: True),
    "poly": Family("(γxᵀz + r)ᵖ", ("gamma", "coef0", "degree"), _power, lambda k: k.coef0 >= 0),
    "rbf": Family(
        "exp(−γ‖x − z‖²)", ("gamma",), lambda t, _: np.exp(t, out=t), lambda _: True, radial=True
    ),
    "sigmoid": Family(
        "tanh(γxᵀz + r)", ("gamma", "coef0"), lambda t, _: np.tanh(t, out=t), lambda _: False
    ),
}


@dataclass(frozen=True)
class Kernel:
    """A kernel of the table, with γ = `gamma`, r = `coef0` and p = `degree`.

    >>> Kernel("poly", coef0=1, degree=2)(np.array([[1, 2]]), np.array([[3, 0], [0, 1]]))
    array([[16.,  9.]])
    """

    name: str
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 3

    @property
    def family(self) -> Family:
        return KERNELS[self.name]

    @property
    def is_mercer(self) -> bool:
        return self.family.mercer(self)

    @property
    def ignores_shifts(self) -> bool:
        """Does moving every point by one vector leave the multipliers as they were?"""
        return self.family.radial or self.name == "linear"

    def __call__(self, X: Points, Z: Points) -> Array:
        """Return the matrix of K(x, z), for the rows x of X and z of Z."""
        return self.entries(lifted(X), self.partners(lifted(Z)))

    def partners(self, U: Points) -> Points:
        """Turn each lifted point u(z) into the v(z) for which t = u(x)ᵀv(z)."""
        gamma, offset = self._coefficients
        if self.family.radial:  # −γ‖x − z‖² = x·2γz + ‖x‖²·(−γ) + 1·(−γ‖z‖²)
            scale, last = 2 * gamma, [[0, -gamma], [-gamma, 0]]
        else:
            scale, last = gamma, [[0, 0], [0, offset]]
        corner = np.array(last, dtype=U.dtype)
        if not isinstance(U, np.ndarray):
            return sparse.hstack([scale * U[:, :-2], U[:, -2:] @ sparse.csr_array(corner)], "csr")
        V = scale * U
        V[:, -2:] = U[:, -2:] @ corner
        return V

    def entries(self, U: Points, V: Points) -> Array:
        """Return the kernel values between lifted points and partners."""
        return self.family.link(inner_products(U, V), self.degree)

    def magnitudes(self, squared_norms: Array) -> Array:
        """Return m such that rounding disturbs K(xᵢ, xⱼ) by about mᵢmⱼ machine epsilons."""
        gamma, offset = self._coefficients
        t = gamma * squared_norms + abs(offset)
        # A radial kernel is at most 1, but its exponent is a difference of large terms.
        return np.asarray(
            np.sqrt(1 + t if self.family.radial else self.family.link(t, self.degree))
        )

    @property
    def _coefficients(self) -> tuple[float, float]:
        used = self.family.parameters
        return self.gamma if "gamma" in used else 1.0, self.coef0 if "coef0" in used else 0.0


def lifted(X: Points, origin: Array | float = 0.0) -> Points:
    """Return the rows u(x) = (x, ‖x‖², 1). Each x is measured from `origin`."""
    n, d = X.shape
    if not isinstance(X, np.ndarray):
        X = moved(X, origin)
        last = np.column_stack([squared_norms(X), np.ones(n)])
        return sparse.hstack([sparse.csr_array(X), sparse.csr_array(last)], "csr")
    U = np.empty((n, d + 2))
    U[:, d] = squared_norms(np.subtract(X, origin, out=U[:, :d]))
    U[:, d + 1] = 1
    return U

"""The perceptron, whose answer depends on the order of the data, against the SVM's one answer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kktlab.document import Document, Explained, Section, Table, say
from kktlab.errors import DataError, LimitError
from kktlab.svm.arrays import Array
from kktlab.svm.course.experiment import held_out, in_floats, margins, widest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ORDERS = 10_000
_MOST_WORK = 3e8  # products of a weight vector and a point


@dataclass(frozen=True, repr=False, eq=False)
class Perceptrons(Explained):
    """Rows u = (b, w): one for each order of the data, and last the SVM's. So are the measures."""

    X: Array
    y: Array
    separators: Array
    test_errors: Array | None

    @property
    def margins(self) -> Array:
        return margins(self.separators, self.X, self.y)

    def plot(self, axes: "list[Axes] | None" = None) -> "list[Axes]":
        from kktlab.svm.course.charts import plot_perceptrons

        return plot_perceptrons(self, axes)

    def document(self) -> Document:
        measures = {"margin": self.margins, "test error": self.test_errors}
        rows = tuple(
            (name, *(f"{v:.3g}" for v in (*np.percentile(m[:-1], [0, 50, 100]), m[-1])))
            for name, m in measures.items()
            if m is not None
        )
        count, comparison = len(self.separators) - 1, ""
        if self.test_errors is not None:
            worse = int((self.test_errors[:-1] > self.test_errors[-1]).sum())
            comparison = f" On the test points, {worse} of the {count} do worse than the SVM."
        answer = say(
            "Over {} orders of the data, the perceptron's median margin is {}. The SVM's is {}, "
            "whatever the order.{}",
            count,
            rows[0][2],
            rows[0][4],
            comparison,
        )
        table = Table(rows, ("", "least", "median", "greatest", "SVM"))
        return Document((answer, Section("Perceptrons", (table,))))

    def as_data(self) -> dict[str, Any]:
        errors = None if self.test_errors is None else self.test_errors.tolist()
        return {"margins": self.margins.tolist(), "test_errors": errors}


def perceptrons(
    X: Any, y: Any, orders: int = 200, *, seed: int = 0, test: tuple[Any, Any] | None = None
) -> Perceptrons:
    """Run the perceptron on separable data in many random orders. `test` is (X, y)."""
    X, y = in_floats(X, y)
    if not isinstance(orders, int) or not 1 <= orders <= MOST_ORDERS or orders * len(y) > 1e7:
        raise DataError(f"Give from 1 to {min(MOST_ORDERS, 10**7 // len(y)):,} orders.")
    test, best = held_out(test, X), widest(X, y)
    shuffled = np.random.default_rng(seed).permuted(np.tile(np.arange(len(y)), (orders, 1)), axis=1)
    U = np.vstack([_trained(y[:, None] * np.column_stack([np.ones(len(y)), X]), shuffled), best])
    errors = test and np.array([np.mean(test[1] * (u[0] + test[0] @ u[1:]) <= 0) for u in U])
    return Perceptrons(X, y, U, errors)


def _trained(signed: Array, orders: Array) -> Array:
    """Go round the points in each order, adding yᵢ(1, xᵢ) to u whenever u gets point i wrong."""
    U = np.zeros((len(orders), signed.shape[1]))
    erring, work = np.arange(len(orders)), 0
    while len(erring):
        before = U[erring]
        after = before.copy()
        for step in orders[erring].T:
            after += signed[step] * ((after * signed[step]).sum(axis=1) <= 0)[:, None]
        U[erring] = after
        work += len(signed) * (len(erring) * signed.shape[1] + 1000)
        erring = erring[(after != before).any(axis=1)]
        if work > _MOST_WORK:
            raise LimitError(
                "The perceptron has not finished: it can take up to R²/γ² steps, and this margin "
                "is thin for points so far from the origin. Centre them, or use fewer orders."
            )
    return U

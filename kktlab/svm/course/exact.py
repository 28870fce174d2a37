"""The maximum margin of a few points, exactly."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.document import Document, Explained
from kktlab.errors import DataError, LimitError
from kktlab.model.expr import INFINITY
from kktlab.problem import Problem
from kktlab.solve.solution import Status
from kktlab.svm.course.kernel_matrix import ExactKernel, Gram, closest_opposites, exact_kernel
from kktlab.svm.course.mercer import is_safely_semidefinite, tested
from kktlab.svm.course.optimum import Optimum, Task
from kktlab.svm.course.problems import margin_problem
from kktlab.svm.course.rationals import Vector, in_sympy, positive
from kktlab.svm.course.sample import Sample, where_hulls_meet

if TYPE_CHECKING:
    import sympy
    from matplotlib.axes import Axes

    from kktlab.verify import Verdict

MOST_POINTS = 60
MOST_WITH_KERNEL = 25  # the dual has N² terms


@dataclass(frozen=True, repr=False)
class ExactSVM(Explained):
    """The solution, in SymPy numbers; or, if a hard margin is infeasible, the reason.

    Points are numbered from 1 in the working, as in a book, and from 0 in `support`.
    """

    task: Task
    optimum: Optimum | None
    meeting: Vector | None = None  # weights that give one point as a mean of each class

    @property
    def status(self) -> Status:
        return Status.OPTIMAL if self.optimum else Status.INFEASIBLE

    @property
    def primal(self) -> Problem:
        return self.task.primal

    @property
    def dual(self) -> Problem:
        return self.task.dual

    @property
    def w(self) -> "tuple[sympy.Expr, ...]":
        return tuple(self._out(self._found.w))

    @property
    def b(self) -> "sympy.Expr":
        """The middle of `b_interval`."""
        return self._out(self._found.b)

    @property
    def b_interval(self) -> "tuple[sympy.Expr, ...]":
        """The least and the greatest optimal b."""
        return tuple(self._out(self._found.offsets))

    @property
    def multipliers(self) -> "tuple[sympy.Expr, ...]":
        return tuple(self._out(self._found.prices))

    @property
    def other_multipliers(self) -> "tuple[tuple[sympy.Expr, ...], ...]":
        """Other optimal λ. There are none here exactly when λ is unique."""
        return tuple(self._out(self._found.others))

    @property
    def slacks(self) -> "tuple[sympy.Expr, ...]":
        return tuple(self._out(self._found.slacks))

    @property
    def support(self) -> tuple[int, ...]:
        return tuple(i for i, price in enumerate(self._found.prices) if price)

    @property
    def margin(self) -> "sympy.Expr":
        """1/‖w‖, which is half the width of the band."""
        return self._out(self._found.margin or INFINITY)

    @property
    def primal_value(self) -> "sympy.Expr":
        return self._out(self._found.primal_value)

    @property
    def dual_value(self) -> "sympy.Expr":
        return self._out(self._found.dual_value)

    @property
    def hull_weights(self) -> "tuple[sympy.Expr, ...] | None":
        """If no hard margin exists, weights with which the two classes have the same mean."""
        return None if self.meeting is None else tuple(in_sympy(self.meeting))

    def decision_function(self, X: Any) -> Any:
        """Return f(x) = ΣλᵢyᵢK(xᵢ, x) + b in floats, for the rows of X."""
        import numpy as np

        kernel, found = self.task.kernel, self._found
        try:
            rows = np.array(X, float).reshape(len(X), kernel.dimension)
        except (TypeError, ValueError):
            raise DataError(f"Give a list of points, {kernel.dimension} numbers each.") from None
        K = rows if kernel.is_precomputed else kernel.floats(rows, self.task.sample.x)
        return K @ np.array(found.weights, float) + float(found.b)

    def verify(self, answer: Any, time_limit: float = 10, *, hints: bool = False) -> "Verdict":
        """Check a student's w, b, ξ or λ, or any of them together. A kernel has only λ and b."""
        from kktlab.svm.course.marking import in_our_names, marked

        problem = self.primal if self.task.kernel.is_linear else self.dual
        answer = in_our_names(answer, self.task) if isinstance(answer, str) else answer
        return marked(problem.verify(answer, time_limit, hints=hints), self.optimum)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from kktlab.svm.course.pictures import plot_exact

        return plot_exact(self, ax)

    def document(self) -> Document:
        from kktlab.svm.course.report import report

        return report(self)

    def as_data(self) -> dict[str, Any]:
        from kktlab.svm.course.report import as_data

        return as_data(self)

    @property
    def _found(self) -> Optimum:
        if self.optimum is None:
            raise DataError(
                "No hard margin separates these points: print the result to see why. "
                "Give C, such as C=1, or use another kernel."
            )
        return self.optimum

    def _out(self, numbers: Any) -> Any:
        return in_sympy(numbers, is_exact=not self.task.gram.error)


def solve(
    X: Any,
    y: Any,
    C: Any = None,
    *,
    penalty: str | None = None,
    kernel: Any = "linear",
    time_limit: float = 10,
    **parameters: Any,
) -> ExactSVM:
    """Solve a small SVM exactly. With no C, or an infinite one, the margin is hard.

    `penalty` is as for `derive`, and by default "sum". `kernel` is a name, with any of `degree`,
    `gamma`, `coef0` and `sigma`; a formula in x and z; a function of two points or of two
    matrices; or "precomputed", when X is the Gram matrix.

    >>> found = solve([(0, 0), (2, 2), (2, 0), (3, 0)], [-1, -1, 1, 1])
    >>> found.w, found.b, found.multipliers, found.margin
    ((1, -1), -1, (1/2, 1/2, 1, 0), sqrt(2)/2)
    """
    price = price_of_slack(C, penalty)
    margin = margin_problem(None if price is None else penalty or "sum")
    sample = Sample.of(X, y, MOST_POINTS)
    chosen = exact_kernel(kernel, len(sample.x[0]), lambda: closest_opposites(sample), **parameters)
    if not chosen.is_linear and len(sample.y) > MOST_WITH_KERNEL:
        raise LimitError(
            f"There are {len(sample.y)} points, and with a kernel this works exactly on up to "
            f"{MOST_WITH_KERNEL}. Use some of them, or fit kktlab.svm.SVC (kktlab svm fit)."
        )
    task = Task(margin, sample, price, chosen, _convex_gram(chosen, sample))
    images = sample.x if chosen.is_linear else task.gram.entries
    if price is None and (meeting := where_hulls_meet(images, sample.y)):
        return ExactSVM(task, None, meeting)
    found = Optimum(task, task.prices(time_limit))
    assert found.primal_value == found.dual_value
    return ExactSVM(task, found)


def price_of_slack(C: Any, penalty: str | None) -> fmpq | None:
    """Return C, or None for a hard margin."""
    if C is not None and str(C).strip().lower() not in ("inf", "oo", "∞", "infinity"):
        return positive(C, "C")
    if penalty:
        raise DataError("A penalty on slack needs its price. Give C, such as 1.")
    return None


def _convex_gram(kernel: ExactKernel, sample: Sample) -> Gram:
    """Return the Gram matrix, unless it would make the dual a problem that is not concave."""
    gram = kernel.gram(sample.x)
    if (test := tested(kernel, gram)).holds is False:
        raise DataError(f"{test.finding} Use another kernel; kktlab.svm.SVC finds a KKT point.")
    distinct = [i for i, x in enumerate(sample.x) if x not in sample.x[:i]]
    among = Gram([[gram.entries[i][j] for j in distinct] for i in distinct], 1000 * gram.error)
    if gram.error and not is_safely_semidefinite(among):
        raise DataError(
            "The kernel's values are rounded, and its matrix is so nearly singular that the "
            "rounding could decide the answer. Give the kernel as a polynomial formula, make a "
            "Gaussian narrower, or fit kktlab.svm.SVC."
        )
    return gram

"""The smallest ball round the data, and the bound that it and a margin put on the VC dimension."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.derive.posing import posed
from kktlab.document import Document, Explained, Math, Section, Sentence, say
from kktlab.errors import DataError
from kktlab.model.expr import Symbol
from kktlab.problem import Problem, parse
from kktlab.solve.phrases import equation, number_data
from kktlab.svm.course.exact import MOST_POINTS, ExactSVM, solve
from kktlab.svm.course.problems import exact_optimizer
from kktlab.svm.course.rationals import Matrix, Vector, in_detail, in_sympy, square_root
from kktlab.svm.course.sample import mixture, numbered, place, read_points, squared_distance

if TYPE_CHECKING:
    import sympy
    from matplotlib.axes import Axes

SMALLEST_BALL = """given x_i in R^d for i = 1..N
over c in R^d, s in R
minimize s
subject to ||x_i - c||^2 <= s for i = 1..N [lambda]"""

_R, _GAMMA = Symbol("R"), Symbol("gamma")
_RATIO = Math("R²/γ²", r"R^2/\gamma^2")
_BOUND = Math("h ≤ min(⌈R²/γ²⌉, d) + 1", r"h \le \min(\lceil R^2/\gamma^2 \rceil, d) + 1")


@cache
def _problems() -> tuple[Problem, Problem]:
    primal = parse(SMALLEST_BALL)
    return primal, primal.dual()


@dataclass(frozen=True, repr=False)
class Ball(Explained):
    """The smallest ball that holds the points. `prices` are the constraints' multipliers."""

    points: Matrix
    prices: Vector

    @property
    def middle(self) -> Vector:
        return mixture(self.prices, self.points)

    @property
    def squared_radius(self) -> fmpq:
        middle = self.middle
        return max(squared_distance(x, middle) for x in self.points)

    @property
    def centre(self) -> "tuple[sympy.Expr, ...]":
        return tuple(in_sympy(self.middle))

    @property
    def radius(self) -> "sympy.Expr":
        return in_sympy(square_root(self.squared_radius))

    @property
    def multipliers(self) -> "tuple[sympy.Expr, ...]":
        return tuple(in_sympy(self.prices))

    @property
    def finding(self) -> Sentence:
        return say(
            "The smallest enclosing ball has centre {} and radius {}. It rests on {}.",
            place(self.middle),
            in_detail(_R, square_root(self.squared_radius)),
            numbered([i for i, price in enumerate(self.prices) if price]),
        )

    def sections(self) -> tuple[Section, ...]:
        primal, dual = _problems()
        assert dual.derivation
        (centre,) = dual.derivation.recovery[primal.variables[0]]
        words = "Its solution gives the centre {}, and its maximum is {}."
        square = equation(Math("s = R²", "s = R^2"), self.squared_radius)
        statement = posed(dual.statement).blocks
        return (
            Section("Ball", primal.lagrangian().sections()[0].blocks),
            Section("KKT", primal.kkt().blocks()),
            Section("Dual", (*statement, say(words, centre, square))),
        )

    def document(self) -> Document:
        return Document((self.finding, *self.sections()))

    def as_data(self) -> dict[str, Any]:
        return {
            "centre": list(map(number_data, self.middle)),
            "radius": number_data(square_root(self.squared_radius)),
            "multipliers": list(map(number_data, self.prices)),
        }


def enclosing_ball(X: Any, time_limit: float = 10) -> Ball:
    """Return the smallest ball that holds the points, exactly, by way of its dual.

    >>> ball = enclosing_ball([(0, 0), (4, 0), (1, 1)])
    >>> ball.centre, ball.radius, ball.multipliers
    ((2, 0), 2, (1/2, 1/2, 0))
    """
    points, deadline = read_points(X, MOST_POINTS), Deadline.after(time_limit)
    # The dual has N² terms, but few points matter. So add the furthest until none is outside.
    chosen, ball = [0], Ball(points, [fmpq(i == 0) for i in range(len(points))])
    while True:
        middle = ball.middle
        distances = [squared_distance(x, middle) for x in points]
        if max(distances) == max(distances[i] for i in chosen):
            return ball
        chosen = [*(i for i in chosen if ball.prices[i]), distances.index(max(distances))]
        dual = _problems()[1].subs(x=[points[i] for i in chosen])
        found = exact_optimizer(dual.solve(deadline.remaining), time_limit).coordinates
        prices = dict(zip(chosen, found, strict=True))
        ball = Ball(points, [prices.get(i, fmpq(0)) for i in range(len(points))])


@dataclass(frozen=True, repr=False)
class Capacity(Explained):
    """A bound h on the VC dimension of hyperplanes that keep the SVM's margin within the ball."""

    ball: Ball
    svm: ExactSVM

    @property
    def ratio(self) -> fmpq:
        """R²/γ², where γ = 1/‖w‖."""
        assert self.svm.optimum
        return self.ball.squared_radius * self.svm.optimum.squared_norm

    @property
    def h(self) -> int:
        # Without rounding up it is false: an equilateral triangle is shattered at R²/γ² = 16/9.
        return min(int(self.ratio.ceil()), len(self.ball.points[0])) + 1

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from kktlab.svm.course.figures import plot_capacity

        return plot_capacity(self, ax)

    def document(self) -> Document:
        assert self.svm.optimum
        bound = say(
            "The margin is {}, so {}. With d = {}, {} = {}: within this ball, hyperplanes with "
            "so wide a margin shatter at most {} points.",
            in_detail(_GAMMA, self.svm.optimum.margin),
            in_detail(_RATIO, self.ratio),
            len(self.ball.points[0]),
            _BOUND,
            self.h,
            self.h,
        )
        caution = say(
            "A risk bound may use this h only if R and γ were fixed before the data was seen."
        )
        return Document((self.ball.finding, bound, caution, *self.ball.sections()))

    def as_data(self) -> dict[str, Any]:
        return {"h": self.h, "ratio": number_data(self.ratio), "ball": self.ball.as_data()}


def vc_bound(X: Any, y: Any, time_limit: float = 10) -> Capacity:
    """Return h ≤ min(⌈R²/γ²⌉, d) + 1, for the data's smallest ball R and its hard margin γ.

    >>> vc_bound([(0, 0, 0), (0, 1, 0), (9, 0, 1), (9, 1, 1)], [-1, -1, 1, 1]).h
    3
    """
    svm = solve(X, y, time_limit=time_limit)
    if svm.optimum is None:
        raise DataError(f"The bound needs a margin. {svm.document().blocks[0]}")
    return Capacity(enclosing_ball(svm.task.sample.x, time_limit), svm)

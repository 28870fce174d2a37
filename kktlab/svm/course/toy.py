"""Small seeded sets of points in the plane, for the experiments of the course."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kktlab.svm.arrays import Array


def example(picture: str) -> tuple[Any, ...]:
    """Return points and labels that suit a picture, and a test set if it has use for one."""
    match picture:
        case "lift":
            return "-2.5 -2 -0.5 0.5 1 1.5 3.5 4", "++----++"
        case "shattering":
            return ("(0,0) (2,0) (0,2) (2,2)",)
        case "robustness":
            return split_by_a_line(10, seed=1, gap=0.2)
        case "risk":
            return *split_by_a_parabola(1000), split_by_a_parabola(5000, seed=1)
        case "perceptron":
            return *split_by_a_line(20), split_by_a_line(5000, seed=1)
    return "(0,0) (2,2) (2,0) (3,0)", "--++"


def split_by_a_line(size: int, seed: int = 0, gap: float = 0.0) -> "tuple[Array, Array]":
    """Return points of the square [−1, 1]², labelled by one line and at least `gap` from it."""
    X = _in_square(4 * size + 100, seed)
    distance = X @ [-0.6, 0.8] - 0.1
    kept = (abs(distance) > gap + 1e-9).nonzero()[0][:size]
    return X[kept], 2 * (distance[kept] > 0) - 1


def split_by_a_parabola(size: int, seed: int = 0, noise: float = 0.05) -> "tuple[Array, Array]":
    """Return points of that square, labelled by a parabola, with a share of the labels flipped."""
    import numpy as np

    X = _in_square(size, seed)
    is_flipped = np.random.default_rng([seed, 1]).random(size) < noise
    return X, 2 * ((X[:, 1] > 2 * X[:, 0] ** 2 - 0.6) ^ is_flipped) - 1


def _in_square(size: int, seed: int) -> "Array":
    import numpy as np

    return np.random.default_rng(seed).integers(-100, 101, (size, 2)) / 100

"""What a solver's single answer hides: the other optimal values of b, and of λ."""

from collections.abc import Iterator

from flint import fmpq

from kktlab.model.values import exact
from kktlab.svm.course.rationals import Matrix, Vector


def offsets(
    scores: Vector, y: list[int], prices: Vector, targets: Vector, ceiling: fmpq | None
) -> tuple[fmpq, fmpq]:
    """Return the least and the greatest optimal b, given each score wᵀxᵢ.

    By slackness, yᵢ(wᵀxᵢ + b) is at most its target if λᵢ > 0, and at least that if λᵢ is below
    its ceiling. Both classes have some λᵢ > 0, so b is bounded on both sides.
    """
    bounds: dict[int, Vector] = {1: [], -1: []}  # from above, and from below
    for score, label, price, target in zip(scores, y, prices, targets, strict=True):
        if price > 0:
            bounds[label].append(label * target - score)
        if ceiling is None or price < ceiling:
            bounds[-label].append(label * target - score)
    return max(bounds[-1]), min(bounds[1])


def other_prices(
    K: Matrix, y: list[int], prices: Vector, on_edge: list[int], ceiling: fmpq | None
) -> Iterator[Vector]:
    """Yield other optimal λ, enough to move each λᵢ in every direction in which it can move.

    Only points on the margin's edge can trade weight, and they must leave w and Σλᵢyᵢ as they are.
    """
    columns = {i: [*(y[i] * K[i][j] for j in on_edge), fmpq(y[i])] for i in on_edge}
    if exact.rank(list(columns.values())) == len(on_edge):
        return
    # The way in which each λᵢ is free to go: up, down, or (0) either.
    ways = {i: 1 if prices[i] == 0 else -1 if prices[i] == ceiling else 0 for i in on_edge}
    seen: set[tuple[int, bool]] = set()
    for k, way in [(k, way) for way in (1, -1) for k in on_edge if ways[k] in (0, way)]:
        if (k, way > 0) in seen:
            continue
        others = [i for i in on_edge if i != k]
        weights = exact.cone_combination(
            [[(ways[i] or 1) * a for a in columns[i]] for i in others],
            [-way * a for a in columns[k]],
            [ways[i] != 0 for i in others],
        )
        if weights is not None:
            step = {i: (ways[i] or 1) * t for i, t in zip(others, weights, strict=True) if t}
            step[k] = fmpq(way)
            seen |= {(i, change > 0) for i, change in step.items()}
            yield _as_far_as_possible(prices, step, ceiling)


def _as_far_as_possible(prices: Vector, step: dict[int, fmpq], ceiling: fmpq | None) -> Vector:
    room = [-prices[i] / change for i, change in step.items() if change < 0]
    if ceiling is not None:
        room += [(ceiling - prices[i]) / change for i, change in step.items() if change > 0]
    return [price + min(room) * step.get(i, 0) for i, price in enumerate(prices)]

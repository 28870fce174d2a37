"""Minimising a quadratic in a few scalars, whose Hessian may depend on the multipliers."""

from collections.abc import Sequence
from itertools import combinations

from flint import fmpq, fmpq_mat

from kktlab.document import listing, say
from kktlab.duality.edges import can_hold
from kktlab.duality.semidefinite import at_a_stationary_point, require_convex
from kktlab.duality.working import Condition, Working
from kktlab.model.entries import determinant
from kktlab.model.expr import HALF, ONE, Expr, Number, Symbol
from kktlab.model.gradients import gradient
from kktlab.model.normal import Form, normal
from kktlab.model.values import exact

_LARGEST_WITH_MULTIPLIERS = 4  # every principal minor becomes a constraint


def minimise_in_scalars(
    working: Working, group: Sequence[Symbol], terms: Form, square: Form
) -> None:
    slopes = [gradient(terms - square, x) for x in group]
    hessian = [
        [working.reduced(gradient(gradient(square, x), y)).expr for y in group] for x in group
    ]
    numbers = [[h.value for h in row if isinstance(h, Number)] for row in hessian]
    if all(len(row) == len(group) for row in numbers):
        _with_numbers(working, group, terms, numbers, slopes)
        return
    if len(group) > _LARGEST_WITH_MULTIPLIERS:
        require_convex(working, group, square)
        at_a_stationary_point(working, group, terms, square)
        return
    everything = range(len(group))
    subsets = [rows for n in everything for rows in combinations(everything, n + 1)]
    minors = {rows: _minor(hessian, rows, rows) for rows in subsets}
    leading = [Condition(minors[tuple(range(n + 1))], ">") for n in everything]
    semidefinite = [Condition(minor, ">=") for minor in minors.values()]
    u = [normal(Symbol(f"#u{k}")) for k in everything]
    level = [
        Condition(sum((normal(h) * v for h, v in zip(row, u, strict=True)), s), "=")
        for row, s in zip(hessian, slopes, strict=True)
    ]
    singular = Condition(leading[-1].form, "=")
    if any(slopes) and not can_hold(working, [singular, *semidefinite, *level]):
        _by_cramers_rule(working, group, terms, hessian, slopes, working.require(leading))
        return
    needed = working.require(semidefinite)
    reason = say(
        "This is a quadratic, whose Hessian must be semidefinite. {}", working.unless(needed)
    )
    if not any(slopes):
        working.explain(group, terms, reason, say("Its best value is then 0."))
        return
    at_a_stationary_point(working, group, terms, square, reason)


def _minor(matrix: list[list[Expr]], rows: Sequence[int], columns: Sequence[int]) -> Form:
    return normal(determinant([[matrix[i][j] for j in columns] for i in rows])).expanded()


def _by_cramers_rule(
    working: Working,
    group: Sequence[Symbol],
    terms: Form,
    hessian: list[list[Expr]],
    slopes: list[Form],
    needed: list[Condition],
) -> None:
    everything = range(len(group))
    bottom = working.notation.scalar(_minor(hessian, everything, everything))
    tops = []
    for j in everything:
        swapped = [
            [*row[:j], -s.expr, *row[j + 1 :]] for row, s in zip(hessian, slopes, strict=True)
        ]
        tops.append(_minor(swapped, everything, everything))
    points = [working.recover(x, top.expr / bottom, ()) for x, top in zip(group, tops, strict=True)]
    total = sum((s * top for s, top in zip(slopes, tops, strict=True)), Form())
    top = total.upright() * HALF.value
    value = normal(top.expr / bottom) * (1 if top.ratio(total) == HALF.value else -1)
    working.remainder += value
    working.explain(
        group,
        terms,
        say("This is a quadratic. {}", working.unless(needed)),
        say(
            "It is {} at {}, where it is {}.",
            working.word("least", "greatest"),
            listing(points, last=" and "),
            working.shown(value),
        ),
    )


def _with_numbers(
    working: Working,
    group: Sequence[Symbol],
    terms: Form,
    hessian: list[list[fmpq]],
    slopes: list[Form],
) -> None:
    def combined(weights: Sequence[fmpq], forms: Sequence[Form]) -> Form:
        return Form.of(t for w, form in zip(weights, forms, strict=True) for t in (form * w).terms)

    if -1 in exact.signature(hessian):
        needed = working.require([Condition(normal(-ONE), ">=")])
        curve = working.word("down", "up")
        working.explain(
            group,
            terms,
            say("This quadratic curves {} in some direction. {}", curve, working.unless(needed)),
        )
        return
    # Along a direction in which H is flat, the quadratic is linear.
    flat = exact.kernel(hessian, len(group))
    needed = working.require(Condition(combined(v, slopes), "=") for v in flat)
    pivots = exact.echelon(hessian)[1]
    solver = fmpq_mat([[hessian[i][j] for j in pivots] for i in pivots]).inv().tolist()
    pulls = [slopes[i] for i in pivots]
    point = [-combined(row, pulls) for row in solver]
    value = working.simplified(_completed_squares(hessian, slopes))
    working.remainder += value
    shape = working.word("convex", "concave")
    if flat:
        sentences = [
            say(
                "This is a {} quadratic, but it is linear in some directions. {}",
                shape,
                working.unless(needed),
            ),
            say("Its best value is then {}.", working.shown(value)),
        ]
    else:
        points = listing(
            (working.recover(x, p.expr, ()) for x, p in zip(group, point, strict=True)),
            last=" and ",
        )
        best = working.word("least", "greatest")
        sentences = [
            say(
                "This is a {} quadratic. It is {} at {}, where it is {}.",
                shape,
                best,
                points,
                working.shown(value),
            )
        ]
    working.explain(group, terms, *sentences)


def _completed_squares(hessian: list[list[fmpq]], slopes: list[Form]) -> Form:
    """Return the least value of ½xᵀHx + sᵀx, by completing the square in each x in turn."""
    if not hessian:
        return Form()
    (pivot, *row), s = hessian[0], slopes[0]
    ratios = [h / pivot if pivot else h for h in row]  # a zero pivot has a zero row
    rest = _completed_squares(
        [
            [h - c * g for h, g in zip(below[1:], row, strict=True)]
            for c, below in zip(ratios, hessian[1:], strict=True)
        ],
        [slope - s * c for c, slope in zip(ratios, slopes[1:], strict=True)],
    )
    return normal(s.upright().expr ** 2) * (-1 / (2 * pivot)) + rest if pivot else rest

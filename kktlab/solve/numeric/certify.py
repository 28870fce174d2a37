"""From an estimate to a proof that a KKT point, or at least a feasible point, lies next to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import arb, fmpq, fmpq_mat
from scipy.linalg import qr
from scipy.optimize import linprog

from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import ZERO, Approximate, Expr, add, as_expr, split_coefficient, terms
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.values import Undecided, Undefined, Value, ball, exact, sign
from kktlab.solve.exactify import exact_point, simplest
from kktlab.solve.numeric.descent import NEAR, TOUCHING, independent_rows, measured, polish, units
from kktlab.solve.numeric.krawczyk import enclosed_root
from kktlab.solve.numeric.multistart import Estimate, Explorer
from kktlab.solve.numeric.smooth import Smooth
from kktlab.solve.numeric.tape import Array
from kktlab.solve.point import Point
from kktlab.solve.program import Program

_NO_HURRY = Deadline(float("inf"))


@np.errstate(all="ignore")
def certified(
    program: Program,
    estimate: Estimate,
    deadline: Deadline = _NO_HURRY,
    explorer: Explorer | None = None,
) -> Point | None:
    """Return a point that is proved feasible and, if it has prices, proved to be a KKT point."""
    x = np.array(estimate.x)
    smooth = (explorer or Explorer(program)).piece_at(x)
    landing = polish(smooth, x, deadline) if estimate.is_stationary else None
    feasible = None
    if landing:
        for rows in _working_sets(smooth, landing.x, landing.active, landing.prices):
            deadline.check()
            point = _kkt_point(smooth, landing.x, rows, landing.prices[rows])
            if point is not None and point.prices is not None:
                return point
            feasible = point if feasible is None else feasible
    if feasible is not None:
        return feasible
    for point in _feasible_points(smooth, x, deadline):
        if point is not None:
            return point
    # With more equations than can be told apart, only exact numbers can satisfy them all.
    if estimate.is_stationary:
        with suppress(OutOfTime), deadline.within(0.3).in_force() as brief:
            return exact_point(program, estimate.x, estimate.binding, brief)
    return None


def _working_sets(smooth: Smooth, x: Array, active: Array, prices: Array) -> Iterator[Array]:
    """Yield independent active constraints: with those whose price is about 0, and without."""
    normals = smooth.linearised(x)[1][1:]
    forces = np.abs(prices) * (np.abs(normals) @ units(x))
    is_weak = ~smooth.is_equality & (forces <= TOUCHING * forces.max(initial=0))
    order = np.lexsort((~smooth.is_linear, ~smooth.is_equality, is_weak))
    rows = np.array(independent_rows(normals, order[active[order]]), dtype=int)
    yield rows
    if is_weak[rows].any():
        yield rows[~is_weak[rows]]


def _kkt_point(smooth: Smooth, x: Array, rows: Array, guess: Array) -> Point | None:
    program, n = smooth.program, len(x)
    if len(rows):  # the prices of the constraints left out move to those on which they depend
        gradients = smooth.linearised(x)[1] * units(x)
        sizes = np.abs(gradients[rows + 1]).max(axis=1)
        guess = np.linalg.lstsq(gradients[rows + 1].T / sizes, -gradients[0])[0] / sizes
    root = enclosed_root(
        lambda y: smooth.kkt_residual(y[:n], rows, y[n:]),
        lambda y: smooth.kkt_matrix(y[:n], rows, y[n:]),
        np.r_[x, guess],
    )
    point = None if root is None else _checked(smooth, list(map(_number, root[:n])), rows)
    if root is None or point is None or not _is_smooth_at(smooth, point, rows):
        return point
    prices: list[Value] = [fmpq(0)] * len(program.constraints)
    for k, price in zip(rows, root[n:], strict=True):
        prices[k] = _number(price)
    for k, price in zip(rows, root[n:], strict=True):
        if not (smooth.is_equality[k] or price > 0):
            if not _has_no_price(point, prices, k):
                return point
            prices[k] = fmpq(0)
    return replace(point, prices=tuple(prices))


def _is_smooth_at(smooth: Smooth, point: Point, rows: Array) -> bool:
    """Say whether the point is clear of every kink and of the domain's edge."""
    m = len(smooth.program.constraints)
    return bool((rows < m).all()) and all(
        ball(point.at(h)) < 0 or ball(point.at(h), 512) < 0 for h in smooth.functions[m + 1 :]
    )


def _has_no_price(point: Point, prices: Sequence[Value], k: int) -> bool:
    """Say whether, in one variable of the k-th constraint, L is exactly stationary without it."""
    program = point.program
    pairs = enumerate(zip(prices, program.constraints, strict=True))
    rest = add(program.objective, *(as_expr(p) * c.h for j, (p, c) in pairs if j != k and p != 0))
    for x in program.constraints[k].h.symbols:
        with suppress(Undecided, Undefined):
            if sign(point.at(derivative(program.constraints[k].h, x))):
                slope = point.at(derivative(rest, x))
                if not isinstance(slope, Expr) and slope == 0:
                    return True
    return False


def _feasible_points(smooth: Smooth, x: Array, deadline: Deadline) -> Iterator[Point | None]:
    """Try simple fractions; then the active constraints as equations; then a step inside them."""
    _, jacobian, distances = measured(smooth, x)
    if not np.isfinite(jacobian).all():
        return
    fractions = [simplest(value, 1e-9) for value in x]
    if all(c.q <= 1000 and abs(c.p) <= 10**7 for c in fractions):
        yield _checked(smooth, fractions, np.zeros(0, dtype=int))
    active = smooth.is_equality | (distances > -TOUCHING)
    rows = next(_working_sets(smooth, x, active & ~smooth.is_open, active * 1.0))
    yield _solved(smooth, x, rows)
    normals = jacobian[1:] * units(x)
    normals /= np.maximum(np.abs(normals).max(axis=1, keepdims=True), 1e-300)
    near = normals[~smooth.is_equality & (distances > -NEAR)]
    equalities = rows[smooth.is_equality[rows]]
    inwards = linprog(
        np.r_[np.zeros(len(x)), -1],
        np.c_[near, np.ones(len(near))],
        np.zeros(len(near)),
        np.c_[normals[equalities], np.zeros(len(equalities))],
        np.zeros(len(equalities)),
        bounds=(-1, 1),
    ).x
    for length in (1e-14, 1e-12, 1e-9, 1e-5) if inwards is not None and len(near) else ():
        deadline.check()
        yield _solved(smooth, x + length * inwards[:-1] * units(x), equalities)


def _solved(smooth: Smooth, x: Array, rows: Array) -> Point | None:
    """Make these constraints hold with equality, by moving one variable for each."""
    normals = smooth.linearised(x)[1][rows + 1] * units(x)
    if not np.isfinite(normals).all():
        return None
    normals /= np.maximum(np.abs(normals).max(axis=1, keepdims=True, initial=0), 1e-300)
    moving = qr(normals, pivoting=True)[2][: len(rows)]

    def whole(y: Array) -> Array:
        point = np.array([arb(value) for value in x]) if y.dtype == object else x.copy()
        point[moving] = y
        return point

    root = enclosed_root(
        lambda y: smooth.values(whole(y))[rows + 1],
        lambda y: smooth.linearised(whole(y))[1][rows + 1][:, moving],
        x[moving],
    )
    if root is None:
        return None
    return _checked(smooth, list(map(_number, whole(np.array(root, dtype=object)))), rows)


def _checked(smooth: Smooth, coordinates: list[Value], rows: Array) -> Point | None:
    """Return the point if it is feasible, given that the h of these rows are 0 there."""
    program = smooth.program
    pinned, zeros = _consequences(smooth, rows)
    at = program.at([pinned.get(i, value) for i, value in enumerate(coordinates)])
    settled = {smooth.relations[k] for k in zeros if not smooth.is_open[k]}
    with suppress(Undecided, Undefined):
        sides = {r: at.side(r) for r in (*program.domain, *smooth.relations) if r not in settled}
        if all(map(at.holds, sides)) and _is_writable(at(program.objective)):
            binding = [k for k, c in enumerate(program.constraints) if not sides.get(c.relation)]
            return Point(program, at, tuple(binding))
    return None


def _consequences(smooth: Smooth, rows: Array) -> tuple[dict[int, fmpq], set[int]]:
    """Given that some h are 0, return the coordinates that this fixes, and every h that is 0."""
    n, lifting = smooth.tape.n, Lifting(smooth.program.variables)
    linear: dict[int, list[fmpq]] = {}
    for k in np.flatnonzero(smooth.is_linear).tolist():
        with suppress(NotAlgebraic):
            top, bottom = lifting.fraction(smooth.functions[k + 1])
            if bottom.is_one() and top.total_degree() <= 1:
                linear[k] = [fmpq(0)] * (n + 1)
                for exponents, weight in top.terms():
                    linear[k][exponents.index(1) if any(exponents) else n] = weight
    reduced, pivots = exact.echelon([linear[k] for k in rows if k in linear])
    pinned = {i: -row[n] for row, i in zip(reduced, pivots, strict=True) if not any(row[i + 1 : n])}
    # A linear h is 0 if it is a combination of the rows; any other, if it repeats one of them.
    kernel = fmpq_mat(n + 1, n + 1 - len(pivots))
    for j, vector in enumerate(exact.kernel(reduced, n + 1)):
        for i, entry in enumerate(vector):
            kernel[i, j] = entry
    zeros = {k for k, row in linear.items() if not any((fmpq_mat([row]) * kernel).entries())}
    given = {_shape(smooth.functions[k + 1]) for k in rows if k not in linear}
    others = (k for k in range(len(smooth.relations)) if k not in linear)
    return pinned, zeros | {k for k in others if _shape(smooth.functions[k + 1]) in given}


def _shape(h: Expr) -> frozenset[tuple[Expr, fmpq]]:
    """Return the same for h and for its rational multiples."""
    parts = [split_coefficient(term) for term in terms(tidy(h)) if term != ZERO]
    first = min(parts, key=lambda part: str(part[1]), default=(fmpq(1), ZERO))[0]
    return frozenset((rest, weight / first) for weight, rest in parts)


def _number(enclosure: arb) -> Approximate:
    radius = enclosure.rad().fmpq()
    if enclosure.contains(0):
        return Approximate(fmpq(0), 2 * radius)
    return Approximate(enclosure.mid().fmpq(), radius)


def _is_writable(value: Value) -> bool:
    """Far along a drift, a value such as exp(−10¹⁵) has too many zeros to be held as a fraction."""
    size = ball(value).abs_upper()
    return bool(size.is_zero() or arb(2) ** -10_000 < size < 1e308)

"""A proof that a KKT point x* is the only best point of a box, however close the others come.

Write Δ for the change in a node from x* to a feasible x, and ν for the derivative of the Lagrangian
in that node at x*. The first-order terms cancel, because ∇L(x*) = 0, which leaves exactly

    F(x) − F(x*) = Σ μ·|h(x)| + Σ ν·Δu·Δv over products uv + Σ ν·c·Δu² over curves φ(u),

where c is an average of φ″/2. Each Δ is a vector of slopes times x − x*, so this is a quadratic
form with interval coefficients. The test is that it is positive definite along the active
constraints. If the Lagrangian is convex, that holds on the whole region at once.
"""

from collections.abc import Sequence

import numpy as np
from flint import arb, ctx
from scipy.linalg import qr

from kktlab.solve.numeric.arithmetic import EPSILON, TINY, Intervals, joined, up, widened
from kktlab.solve.numeric.descent import independent_rows, inverse
from kktlab.solve.numeric.differentiation import adjoints, gradients
from kktlab.solve.numeric.elementary import bend, image
from kktlab.solve.numeric.tape import BITS, Array, Curves, Products, Sums, Tape, derivatives

# c = ∫(1 − s)·φ″(u* + s·Δu) ds, taken in parts: where each ends, and its weight.
_PARTS = Intervals.exactly(np.array([1 / 8, 1 / 4, 1 / 2, 1])[:, None, None])
_WEIGHTS = Intervals.exactly(np.array([15 / 128, 13 / 128, 20 / 128, 16 / 128])[:, None, None])


def from_balls(balls: Sequence[arb] | Array) -> Intervals:
    with ctx.workprec(BITS):
        ends = [(arb(b).lower(), arb(b).upper()) for b in balls]
    low, high = np.array(ends, dtype=float).reshape(-1, 2).T
    found = widened(low, high, 2 * EPSILON, TINY)
    # Signs survive, and so does an exact zero.
    signs = [(0 if a >= 0 else -np.inf, 0 if b <= 0 else np.inf) for a, b in ends]
    return found.meet(Intervals(*np.array(signs, dtype=float).reshape(-1, 2).T))


class Basin:
    """For a tape whose outputs are F and then each h, at a true KKT point held in balls."""

    def __init__(self, tape: Tape, x: Sequence[arb], prices: Sequence[arb], is_equality: Array):
        self.tape, m = tape, len(prices)
        with ctx.workprec(BITS):
            z = tape.values(np.array(x))
            self.centre, self.prices = from_balls(z), from_balls(prices)
            everything = np.array([arb(1), *prices])
            self.adjoints = from_balls(adjoints(tape, z, tape.outputs[: m + 1], everything))
        self.is_equality, self.nodes = is_equality, tape.outputs[1 : m + 1]
        normals = np.nan_to_num(gradients(tape, self.centre.middle)[self.nodes])
        held = np.r_[
            np.flatnonzero(is_equality), np.flatnonzero(~is_equality & (self.prices.low > 0))
        ]
        # Following a curved constraint is sound only nearby, so try also without those.
        choices = {tuple(held), tuple(held[tape.is_linear[self.nodes[held]]])}
        self.frames = [_frame(normals, np.array(rows, dtype=int)) for rows in choices]

    def covers(self, boxes: Intervals) -> Array:
        """Say of each box whether F is higher at all its feasible points than at x*, x* apart."""
        covered = np.zeros(boxes.low.shape[1], dtype=bool)
        for rows, frame in self.frames:
            if not covered.all():
                covered[~covered] = self._passes(boxes[:, ~covered], rows, frame)
        return covered

    def pins(self, box: Intervals, variables: Array) -> bool:
        """Say whether F is higher than at x* wherever in the box these variables differ from it.

        They must include every variable that the problem uses in any but a linear way.
        """
        slopes, left, weights, right = self._expansion(box, np.eye(self.tape.n)[:, variables])
        slopes = slopes.transposed(1, 0, 2)
        return bool(_is_definite(_quadratic(slopes[:, left], weights, slopes[:, right]))[0])

    def _passes(self, z: Intervals, rows: Array, frame: Array) -> Array:
        """Test each box's form, in the slacks of these rows and the directions along them."""
        slopes, left, weights, right = self._expansion(z, frame)
        m, n = len(rows), self.tape.n
        free = np.r_[np.flatnonzero(~self.is_equality[rows]), m:n]
        slopes = slopes.transposed(1, 0, 2)
        change, is_invertible = _inverse_near_identity(slopes[:, self.nodes[rows]], n)
        first, second = slopes[:, left] @ change[..., free], slopes[:, right] @ change[..., free]
        form = _quadratic(first, weights, second)
        # A slack |h| of at most S has μ·|h| ≥ (μ/S)·h².
        held = rows[~self.is_equality[rows]]
        slack = Intervals.exactly(np.maximum(-z.low[self.nodes[held]], 1e-30))
        stiffness = np.maximum((self.prices[held, None] * slack.reciprocal()).low, 0)
        corner = (slice(None), range(len(held)), range(len(held)))
        form[corner] = form[corner] + Intervals.exactly(stiffness.T)
        return np.asarray(is_invertible & _is_definite(form))

    def _expansion(self, z: Intervals, frame: Array) -> tuple[Intervals, Array, Intervals, Array]:
        """Return every node's slopes along the frame, and the terms weight · Δleft · Δright."""
        tape, count = self.tape, z.low.shape[1]
        slopes = Intervals.exactly(np.zeros((tape.size, count, frame.shape[1])))
        slopes[: tape.n] = Intervals.exactly(frame[:, None])
        lefts, weights, rights = [np.zeros(0, int)], [z[:0]], [np.zeros(0, int)]
        for layer in tape.layers:
            nu = self.adjoints[layer.nodes, None]
            match layer:
                case Sums(nodes, operands):
                    terms = slopes[operands].transposed(2, 0, 1, 3)
                    slopes[nodes] = (Intervals(*layer.ends[:, :, None]) @ terms)[
                        :, :, 0
                    ].transposed(1, 0, 2)
                    continue
                case Products(nodes, left, right):
                    # Δ(uv) = (u + u*)/2 · Δv + (v + v*)/2 · Δu
                    u, v = (
                        (z[k] + self.centre[k, None]) * Intervals.exactly(0.5)
                        for k in (left, right)
                    )
                    slopes[nodes] = u[..., None] * slopes[right] + v[..., None] * slopes[left]
                    weight = nu * Intervals.exactly(np.ones(count))
                case Curves(nodes, left, formula):
                    right, centre, slope = left, self.centre[left, None], derivatives(formula)[1]
                    delta = z[left] - centre
                    c = (_WEIGHTS * bend(formula, centre.hull(centre + _PARTS * delta))).sum(axis=0)
                    rate = image(slope, centre) + c * delta
                    slopes[nodes] = rate[..., None] * slopes[left]
                    weight = Intervals.exactly(np.minimum((nu * c).low, 1e100))  # Δu² ≥ 0
            is_used = nu.magnitude[:, 0] > 0
            lefts.append(left[is_used])
            rights.append(right[is_used])
            weights.append(weight[is_used])
        return slopes, np.concatenate(lefts), joined(weights, axis=0), np.concatenate(rights)


def _quadratic(first: Intervals, weights: Intervals, second: Intervals) -> Intervals:
    return (first * weights.transposed()[..., None]).transposed(0, 2, 1) @ second


def _frame(normals: Array, rows: Array) -> tuple[Array, Array]:
    """Return independent rows, and directions: one that changes each of them, then the rest."""
    rows = np.array(independent_rows(normals, rows), dtype=int)
    if not len(rows):
        return rows, np.eye(normals.shape[1])
    # Moving one variable for each row keeps the others apart, whatever their units.
    scaled = normals[rows] / np.abs(normals[rows]).max(axis=1, keepdims=True)
    others = qr(scaled, pivoting=True)[2][len(rows) :]
    return rows, inverse(np.r_[normals[rows], np.eye(normals.shape[1])[others]])


def _inverse_near_identity(top: Intervals, n: int) -> tuple[Intervals, Array]:
    """Bound the inverses of matrices that have these first rows, and the identity's after them."""
    count, m = top.low.shape[:2]
    error = np.zeros((count, n, n))
    error[:, :m] = (top - Intervals.exactly(np.eye(m, n))).magnitude
    # If W > 0 and W > |E|(I + W), then (I + E)⁻¹ exists and lies within W of I.
    bound, power = 1.01 * error + 1e-30, 1.01 * error
    for _ in range(6):  # a geometric series, doubled in length each time
        bound, power = bound + power @ bound, power @ power
    again = up((error + error @ bound) * (1 + (n + 2) * EPSILON))
    return Intervals.around(np.eye(n), again), np.asarray((again < bound).all(axis=(1, 2)))


def _is_definite(form: Intervals) -> Array:
    """Say of each interval matrix M whether yᵀMy > 0 for every y ≠ 0."""
    form = form + form.transposed(0, 2, 1)
    n = form.low.shape[-1]
    diagonal = form.low[:, range(n), range(n)]
    is_hopeful = np.asarray((diagonal > 0).all(axis=1) & np.isfinite(form.width).all(axis=(1, 2)))
    scale = Intervals.exactly(diagonal[is_hopeful] ** -0.5)
    form = form[is_hopeful] * scale[..., None] * scale[:, None]
    # Since 2|yᵢyⱼ| ≤ yᵢ² + yⱼ², the uncertainty costs at most its row sums on the diagonal.
    middle = np.nan_to_num(form.middle)
    middle = np.triu(middle) + np.triu(middle, 1).transpose(0, 2, 1)
    doubt = (form - Intervals.exactly(middle)).magnitude
    doubt = Intervals.exactly(np.maximum(doubt, doubt.transpose(0, 2, 1))).sum(axis=2).high
    worst = Intervals.exactly(middle) - Intervals.exactly(doubt[..., None] * np.eye(n))
    # In the axes of its eigenvectors the matrix is nearly diagonal, and Gershgorin's test decides.
    axes = Intervals.exactly(np.linalg.eigh(np.nan_to_num(worst.middle).clip(-1e100, 1e100))[1])
    turned = axes.transposed(0, 2, 1) @ worst @ axes
    off_diagonal = Intervals.exactly(np.where(np.eye(n), 0, turned.magnitude)).sum(axis=2).high
    is_hopeful[is_hopeful] = (turned.low[:, range(n), range(n)] > off_diagonal).all(axis=1)
    return is_hopeful

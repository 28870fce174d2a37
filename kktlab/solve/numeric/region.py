"""A problem in the form that branch and bound needs, with a box that holds every feasible point."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import arb, ctx

from kktlab.model.expr import Symbol, call
from kktlab.model.values import ball
from kktlab.solve.numeric.arithmetic import Intervals, joined
from kktlab.solve.numeric.basin import Basin, from_balls
from kktlab.solve.numeric.elementary import image
from kktlab.solve.numeric.logarithms import in_logarithms, in_long_products
from kktlab.solve.numeric.propagation import is_empty, narrow, propagate
from kktlab.solve.numeric.tape import BITS, Array, Sums, Tape, U
from kktlab.solve.point import Point
from kktlab.solve.program import Program


class Region:
    """The tape's outputs are F, each priced h, and then the other conditions.

    A variable in `logged`, which must be positive, is replaced by its logarithm.
    """

    def __init__(self, program: Program, logged: Sequence[Symbol] = ()) -> None:
        self.program = program
        priced = [c.relation for c in program.constraints]
        others = [r for r in program.conditions if r not in set(priced)]
        objective, sides = program.objective, [c.h for c in program.constraints]
        sides += [r.standard for r in others]
        if logged:
            objective, sides = in_logarithms(objective, sides, logged)
        self.is_logged = np.array([x in logged for x in program.variables])
        self.tape = Tape(program.variables, [objective, *sides])
        self.height, self.conditions = int(self.tape.outputs[0]), self.tape.outputs[1:]
        self.operators = np.array([r.op for r in (*priced, *others)], dtype=str)
        self._strict = self.conditions[np.isin(self.operators, ("<", ">", "!="))]

    @cached_property
    def operands(self) -> Array:
        """The nodes to which something other than a sum is done."""
        layers = [layer for layer in self.tape.layers if not isinstance(layer, Sums)]
        return np.unique([k for layer in layers for k in layer.operands.flat]).astype(int)

    def whole(self, ceiling: float = np.inf) -> Intervals:
        """Return one box that holds every feasible point with F ≤ ceiling."""
        box = Intervals.everything(self.tape.size, 1)
        box[self.tape.one] = Intervals.exactly(1.0)
        box.high[self.height] = min(box.high[self.height, 0], ceiling)
        low = np.where(self.operators == "=", 0, -np.inf)
        high = np.where(self.operators == "!=", np.inf, 0)
        narrow(box, self.conditions, Intervals(low, high))
        propagate(self.tape, box, rounds=10)
        return box

    def is_empty(self, boxes: Intervals) -> Array:
        """Say of each box whether an interval is empty, or a strict condition fails throughout."""
        return np.asarray(is_empty(boxes) | (boxes[self._strict].magnitude == 0).any(axis=0))

    def is_bounded(self, boxes: Intervals) -> Array:
        return np.asarray((boxes[: self.tape.n].magnitude < np.inf).all(axis=0))

    def is_compact(self, boxes: Intervals) -> Array:
        """Say of each box whether its feasible points form a closed and bounded set."""
        return np.asarray(self.is_bounded(boxes) & boxes[self._strict].excludes_zero.all(axis=0))

    def original(self, z: Array) -> Array:
        """Return the program's own variables, given the nodes' values."""
        return np.where(self.is_logged, np.exp(z[: self.tape.n]), z[: self.tape.n])

    def keep_within(self, box: Intervals, outer: Intervals) -> None:
        """Narrow a box to bounds that were found for the program's own variables."""
        x = outer[: self.tape.n]
        bounds = image(call("log", U), x).where(self.is_logged[:, None], x)
        box[: self.tape.n] = box[: self.tape.n].meet(bounds)
        propagate(self.tape, box, rounds=10)

    def balls(self, point: Point) -> list[arb]:
        with ctx.workprec(BITS):
            x = [ball(value, BITS) for value in point.coordinates]
            return [b.log() if log else b for b, log in zip(x, self.is_logged, strict=True)]

    def basin(self, point: Point) -> Basin | None:
        """Return the test for a KKT point, if it passes at least next to the point itself."""
        if point.prices is None:
            return None
        prices = [ball(price, BITS) for price in point.prices]
        basin = Basin(self.tape, self.balls(point), prices, self.operators[: len(prices)] == "=")
        is_stationary = not basin.adjoints[: self.tape.n].excludes_zero.any()
        return basin if is_stationary and basin.covers(basin.centre[:, None])[0] else None


def region_for(plain: Region, points: Sequence[Point]) -> Region:
    """Take logarithms where that helps and is allowed: at all points as good as the given ones."""
    program, tape = plain.program, plain.tape
    ceiling = min((height_of(point).high for point in points), default=np.inf)
    box = plain.whole(float(ceiling))
    # Logarithms also help to bound variables that are tied only by products, as in x²y = 1.
    exprs, fewest = list(program.statement.expressions()), 3 if plain.is_bounded(box)[0] else 2
    if not (wanted := in_long_products(exprs, fewest)):
        return plain
    boxes = joined([box] * tape.n, axis=1)
    np.fill_diagonal(boxes.high, np.minimum(boxes.high.diagonal(), 0))
    propagate(tape, boxes, rounds=3)
    pairs = zip(program.variables, plain.is_empty(boxes), strict=True)
    logged = [x for x, is_positive in pairs if is_positive and x in wanted]
    return Region(program, logged) if len(logged) > 1 else plain


def height_of(point: Point) -> Intervals:
    return from_balls([ball(point.height, BITS)])[0]

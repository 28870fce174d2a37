"""Why an optimum must exist: Weierstrass's theorem, on the points that matter."""

from math import ceil, frexp, isfinite

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.derive.convexity import Convexity
from kktlab.document import Inline, say
from kktlab.model.expr import as_expr
from kktlab.model.intervals import Box, enclose, implied_box
from kktlab.model.statement import Relation
from kktlab.model.values import approximate, compare
from kktlab.solve.decide import impossible
from kktlab.solve.point import Point
from kktlab.solve.program import Program


def why_attained(program: Program, point: Point, deadline: Deadline) -> Inline | None:
    """Return a reason why F has a minimum, given one feasible point; None if none is found."""
    if is_compact(program):
        return "the feasible set is closed and bounded"
    if _is_closed(program, program.box) and program.convexity.is_strictly_convex(program.objective):
        trend = "grows" if program.direction > 0 else "falls"
        return say("the feasible set is closed and the objective {} without bound far away", trend)
    if not isfinite(height := approximate(point.height)):
        return None
    # Only the points that are about as good as this one matter.
    step = fmpq(2) ** (frexp(height)[1] - 6)
    level = step * (ceil(height / float(step)) + 1)
    if compare(level, point.height) < 0:
        return None
    as_good = [*program.conditions, Relation(program.objective, "<=", as_expr(level))]
    reason = "the feasible points that do at least this well form a closed and bounded set"
    box = implied_box(as_good, thorough=True)
    if _is_closed(program, box) and _is_bounded(program, box):
        return reason
    size = max(1.0, *(abs(approximate(c)) for c in point.coordinates), abs(height))
    far = as_expr(fmpq(10) ** 6 * ceil(size) ** 2)
    escapes = [
        Relation(side * x, ">", far)
        for x in program.variables
        for side, end in zip((-1, 1), enclose(x, box), strict=True)
        if not isfinite(end)
    ] + [Relation((c.gap * far**2) ** 2, "<", as_expr(1)) for c in _open_conditions(program, box)]
    brief = deadline.share(0.3)
    if all(impossible([*as_good, escape], brief) for escape in escapes):
        return say("{} (as Z3 confirms)", reason)
    return None


def is_compact(program: Program) -> bool:
    """Say whether the feasible set is readily seen to be closed and bounded."""
    box = program.box
    return _is_closed(program, box) and (_is_bounded(program, box) or _lies_in_ellipsoid(program))


def _open_conditions(program: Program, box: Box) -> list[Relation]:
    """Return the strict conditions that points of the box may come arbitrarily near to breaking."""
    return [
        c for c in program.conditions if c.is_strict and enclose(c.gap, box).magnitude().low <= 0
    ]


def _is_closed(program: Program, box: Box) -> bool:
    return not _open_conditions(program, box)


def _is_bounded(program: Program, box: Box) -> bool:
    return all(enclose(x, box).is_bounded for x in program.variables)


def _lies_in_ellipsoid(program: Program) -> bool:
    convexity = Convexity(frozenset(program.variables), {})
    sides = [
        side for c in program.constraints for side in ([c.h, -c.h] if c.is_equality else [c.h])
    ]
    return any(program.degree(h) == 2 and convexity.is_strictly_convex(h) for h in sides)

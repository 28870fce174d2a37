"""Minimum, maximum or saddle: by second order on the critical cone, or else exactly."""

from contextlib import suppress
from dataclasses import dataclass
from math import frexp
from typing import Literal

from flint import fmpq

from kktlab.algebra.matrices import Matrix, dot
from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.expr import ONE, Expr, add, as_expr
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE, Undecided, Undefined, Value, approximate, exact, sign
from kktlab.solve.decide import EPSILON, however_small, impossible, witness
from kktlab.solve.examine import has_independent_gradients, normals
from kktlab.solve.point import Kind, Point

_SECONDS_FOR_EXACT_TEST = 1.0


@dataclass(frozen=True)
class Classification:
    kind: Kind
    by: Literal["first order", "second order", "convexity", "exact test", ""] = ""
    is_strict: bool = False  # proved: no other point nearby is as good


def classify(point: Point, deadline: Deadline | None = None) -> Classification:
    """Return what the point is for the objective as the user wrote it."""
    program = point.program
    # For F, which is minimised: is the point a local minimum, and is it a local maximum?
    lowest: bool | None = None
    highest: bool | None = None
    best, worst = [Kind.MINIMUM, Kind.MAXIMUM][:: program.direction]
    if point.prices is not None and point.is_certain:
        with suppress(Undecided, Undefined, OutOfTime):
            lowest, highest, is_cornered = _second_order(point)
            if is_cornered and point.binding == program.equalities:  # no other point is near
                return Classification(Kind.FLAT, "first order", is_strict=True)
            if lowest or highest:
                by: Literal["first order", "second order"] = (
                    "first order" if is_cornered else "second order"
                )
                return Classification(best if lowest else worst, by, is_strict=True)
            if lowest is False and highest is False:
                return Classification(Kind.SADDLE, "second order")
        if program.is_convex:
            return Classification(best, "convexity")
    if point.is_exact:
        deadline = deadline or Deadline.after(_SECONDS_FOR_EXACT_TEST)
        lowest = _is_unbeaten_nearby(point, "<", deadline.share(0.6)) if lowest is None else lowest
        highest = _is_unbeaten_nearby(point, ">", deadline) if highest is None else highest
    if lowest or highest:
        return Classification(
            Kind.FLAT if lowest and highest else best if lowest else worst, "exact test"
        )
    if lowest is False and highest is False:
        return Classification(Kind.SADDLE, "exact test")
    return Classification(Kind.UNDETERMINED)


def hessian(point: Point) -> list[list[Value]]:
    """Return the Hessian of F + Σ multiplier · h at a KKT point."""
    program = point.program
    weighted = [(fmpq(1), program.objective)] + [
        (price, c.h)
        for c, price in zip(program.constraints, point.prices or (), strict=True)
        if price != 0 and program.degree(c.h) > 1
    ]
    weights = [weight for weight, _ in weighted]
    second = [[program.gradient(slope) for slope in program.gradient(u)] for _, u in weighted]
    size = range(len(program.variables))
    return [[dot(weights, [point.at(h[i][j]) for h in second]) for j in size] for i in size]


def _second_order(point: Point) -> tuple[bool | None, bool | None, bool]:
    """Return whether F has a strict minimum and a strict maximum, and if the cone is just 0.

    False means that it has none, strict or not.
    """
    program, prices = point.program, point.prices or ()
    # The critical cone keeps to the firm constraints, and to the feasible side of the loose ones.
    loose = [k for k in point.binding if k in program.inequalities and sign(prices[k]) == 0]
    firm = [k for k in point.binding if k not in loose]
    pushes = any(k in program.inequalities for k in firm)
    size = len(program.variables)
    around_cone = exact.kernel(normals(point, firm), size)
    if not around_cone:
        return True, None, True
    curvature = hessian(point)
    outer = curvature_signs(curvature, around_cone)
    # With one loose constraint, each direction or its opposite is in the cone.
    inner = outer
    if len(loose) > 1:
        inner = curvature_signs(curvature, exact.kernel(normals(point, point.binding), size))
    if outer == {1} or (outer == {-1} and not pushes):
        return outer == {1} or None, outer == {-1} or None, False
    if not has_independent_gradients(point):
        return None, None, False  # the necessary conditions need LICQ
    return False if -1 in inner else None, False if 1 in inner or pushes else None, False


def curvature_signs(curvature: Matrix, basis: Matrix) -> set[int]:
    images = [[dot(row, d) for row in curvature] for d in basis]
    return exact.signature([[dot(image, d) for d in basis] for image in images])


def _is_unbeaten_nearby(point: Point, op: Literal["<", ">"], deadline: Deadline) -> bool | None:
    """Say whether some neighbourhood has no feasible point where F is lower, or higher."""
    program = point.program
    beaten = [*program.conditions, Relation(program.objective, op, as_expr(point.height))]

    def within(radius: Expr) -> list[Relation]:
        centre = zip(program.variables, point.coordinates, strict=True)
        return [Relation(side * add(x, -c), "<", radius) for x, c in centre for side in (1, -1)]

    scale = max(abs(approximate(c)) for c in point.coordinates) or 1.0
    nearby = [*beaten, *within(as_expr(fmpq(2) ** (frexp(scale)[1] - 11)))]
    with suppress(*UNSURE):
        if impossible(nearby, deadline.share(0.4)):
            return True
        # Often the whole segment to a better point is feasible and better too.
        if other := witness(nearby, program.variables, deadline.share(0.4)):
            along = {
                x: add(point.at(x), EPSILON * (other(x) - point.at(x))) for x in program.variables
            }
            segment = [Relation(EPSILON, ">"), Relation(EPSILON, "<", ONE)]
            breaks = [r.map(lambda side: side.replace(along)).negated() for r in beaten]
            if all(impossible([*segment, r], deadline.share(0.4)) for r in breaks):
                return False
    with suppress(*UNSURE):
        return not however_small([*beaten, *within(EPSILON)], deadline)
    return None

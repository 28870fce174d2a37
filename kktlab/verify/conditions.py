"""The first-order conditions at a student's point. Nothing here asks the solver."""

from collections.abc import Sequence
from dataclasses import replace
from math import gcd, lcm

from flint import fmpq

from kktlab.algebra.matrices import dot
from kktlab.document import Inline, Math, listing, say
from kktlab.model.expr import Number
from kktlab.model.statement import Relation
from kktlab.model.values import At, Value, exact, sign
from kktlab.solve.case_table import objective_symbol, priced
from kktlab.solve.examine import has_independent_gradients, multipliers, normals
from kktlab.solve.phrases import ABOUT, EQUALS, closed_form, coordinates, joined, rounded, shown
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.verify.verdict import Code, Finding


def improves(program: Program) -> Inline:
    """Return "f falls" or "f rises"."""
    return say("{} {}", objective_symbol(program), "falls" if program.direction > 0 else "rises")


def comes_to(value: Value, as_decimal: bool = False) -> Math:
    """Return "= 1/2", or "≈ 0.333333" for a number that is better shown as a decimal."""
    if as_decimal and isinstance(value, fmpq) and (value * 10**6).q == 1 and abs(value) < 10**6:
        return joined(EQUALS, rounded(value, 12))
    if as_decimal or closed_form(value) is None:
        return joined(ABOUT, rounded(value))
    return joined(EQUALS, shown(value))


def infeasibility(program: Program, broken: Relation, at: At, is_rounded: bool) -> Finding:
    """Say how a point breaks a constraint or leaves the domain."""
    sides = [s for s in (broken.left, broken.right) if not isinstance(s, Number)]
    here = listing((joined(s.math(), comes_to(at(s), is_rounded)) for s in sides), last=" and ")
    if broken in program.domain:
        return Finding(
            Code.OUTSIDE_DOMAIN,
            say("The problem is defined only where {}, and at your point {}.", broken, here),
        )
    excuse = " Rounding cannot explain that." if is_rounded else ""
    return Finding(Code.INFEASIBLE, say("Your point breaks {}: there {}.{}", broken, here, excuse))


def first_order_fault(point: Point) -> tuple[Finding, tuple[Value, ...]]:
    """Say why a regular point is no KKT point, and return a direction that improves on it."""
    program = point.program
    unsigned = multipliers(program, point.at, point.binding, signed=False)
    direction = improving_direction(point)
    if unsigned is None:
        return not_stationary(point, direction), direction
    if has_independent_gradients(point):
        k = next(k for k in program.inequalities if sign(unsigned[k]) < 0)
        relation = program.constraints[k].relation
        words = say(
            "{} {}: {} as you move off {}, so that constraint should not be active.",
            priced(program, k, unsigned[k]),
            "has the wrong sign" if program.constraints[k].implicit else "is negative",
            improves(program),
            replace(relation, op="="),
        )
    else:
        words = say(
            "Every choice of multipliers that makes your point stationary has a negative one on an "
            "inequality: {} in the feasible direction {}.",
            improves(program),
            coordinates(direction),
        )
    return Finding(Code.MULTIPLIER_SIGN, words), direction


def not_stationary(point: Point, direction: Sequence[Value]) -> Finding:
    program = point.program
    if len(direction) == 1:
        verb = "grows" if sign(direction[0]) > 0 else "shrinks"
        way = say("{} as {} {}", improves(program), program.variables[0], verb)
    else:
        way = say("{} in the direction {}", improves(program), coordinates(direction))
    if point.binding:
        along = listing((replace(r, op="=") for r in point.active), last=" and ")
        along = along if len(point.binding) <= 4 else say("the active constraints")
        why = say("{}, along {}, so no multipliers can balance its gradient", way, along)
    else:
        why = say("{}, and no constraint stops it" if program.constraints else "{}", way)
    words = say("Your point is not stationary: {}.", why)
    return Finding(Code.NOT_STATIONARY, words)


def improving_direction(point: Point) -> tuple[Value, ...]:
    """Return a direction in which F falls and no active constraint is broken, to first order.

    By Farkas's lemma there is one exactly if the point has no multipliers.
    """
    program = point.program
    slope = list(map(point.at, program.heading(program.objective)[1]))
    walls = normals(point, point.binding)
    # Best is steepest descent along the active constraints: −∇F, less its part across them.
    gram = [[dot(u, v) for v in walls] for u in walls]
    weights = exact.combination(gram, [dot(u, slope) for u in walls]) or []
    along = [dot(weights, [u[i] for u in walls]) - s for i, s in enumerate(slope)]
    if any(map(sign, along)):
        return _simplest_multiple(along)
    # Otherwise leave some: solve ∇F·d = −1 and ∇h·d + s = 0, with s ≥ 0 on the inequalities.
    rows = [slope, *walls]
    loose = [j for j, k in enumerate(point.binding, 1) if k in program.inequalities]
    columns = [[row[i] for row in rows] for i in range(len(slope))]
    columns += [[fmpq(i == j) for i in range(len(rows))] for j in loose]
    target = [fmpq(-1), *[fmpq(0)] * len(walls)]
    found = exact.cone_combination(columns, target, [False] * len(slope) + [True] * len(loose))
    return _simplest_multiple((found or along)[: len(slope)])


def _simplest_multiple(vector: Sequence[Value]) -> tuple[Value, ...]:
    first = next((entry for entry in vector if sign(entry)), fmpq(1))
    vector = [entry / first * sign(first) for entry in vector]
    if all(isinstance(entry, fmpq) for entry in vector):
        scale = fmpq(lcm(*(int(e.q) for e in vector)), gcd(*(int(e.p) for e in vector)) or 1)
        vector = [entry * scale for entry in vector]
    return tuple(vector)

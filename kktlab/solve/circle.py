"""Sines and cosines as the coordinates of a point on a circle, which makes a problem algebraic.

Constraints on the angles themselves are kept only as arcs, so this relaxes the problem. An angle
that satisfies them and reaches the relaxed optimum is optimal.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice, product
from math import acos, ceil, floor, pi

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.document import Inline, listing, say
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import ONE, PI, ZERO, Call, Expr, Symbol, as_expr, call, split_coefficient
from kktlab.model.identities import cosine_and_sine, rotated
from kktlab.model.intervals import enclose
from kktlab.model.lifting import NotAlgebraic, degree
from kktlab.model.statement import Constraint, Relation, Statement
from kktlab.model.values import At, Value, approximate, compare, sign
from kktlab.solve.exactify import simplest
from kktlab.solve.examine import examine
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status, Strategy

_MOST_TURNS = 16
_MOST_POINTS = 32
_HIGHEST_MULTIPLE = 8


@dataclass(frozen=True)
class _Angle:
    """θ = rate · x, of which every angle in the problem holds a whole multiple."""

    x: Symbol
    rate: Expr
    cosine: Symbol
    sine: Symbol


def on_the_circle(solve: Strategy) -> Strategy:
    def strategy(known: Solution, deadline: Deadline) -> Solution:
        program = known.program
        if not program.has_angles:
            return known
        statement, solved = _without_linear_equalities(program)
        angles = _angles(statement)
        lifted, is_whole = _lifted(statement, angles)
        relaxed = program.restated(**vars(lifted))
        if not relaxed.is_algebraic:
            return known
        result = solve(Solution(relaxed), deadline)
        if result.status is not Status.OPTIMAL or not result.optimizers[0].is_exact:
            return known
        found = (
            p for q in result.optimizers for p in _unrolled(program, q, angles, solved, is_whole)
        )
        points = list(islice(found, _MOST_POINTS))
        if not points or compare(points[0].height, result.optimizers[0].height):
            return known
        reason = say(
            "with each (cos, sin) as a point of a circle the problem is algebraic; there {}{}",
            result.reason,
            _periods(angles, bool(solved)) if is_whole else "",
        )
        are_all = (
            result.all_optimizers
            and len(points) < _MOST_POINTS
            and all(_turns(program, a) for a in angles)
        )
        return known.with_points(points).proved_optimal(points, reason, are_all)

    return strategy


def _waves(statement: Statement) -> list[Call]:
    nodes = dict.fromkeys(node for expr in statement.expressions() for node in expr.walk())
    return [
        n for n in nodes if isinstance(n, Call) and n.name in ("sin", "cos", "tan") and n.symbols
    ]


def _without_linear_equalities(program: Program) -> tuple[Statement, dict[Symbol, Expr]]:
    """Solve each linear equality among angles, such as a + b + c = π, for one of them."""
    statement, solved = program.statement, dict[Symbol, Expr]()
    inside = {x for wave in _waves(statement) for x in wave.symbols}
    for k in program.equalities:
        h = tidy(program.constraints[k].h.replace(solved))
        if program.degree(h) == 1 and h.symbols <= inside:
            x = max(h.symbols, key=program.variables.index)
            if sign(program.at([ZERO] * len(program.variables))(slope := derivative(h, x))):
                value = tidy(-h.replace({x: ZERO}) / slope)
                solved = {u: v.replace({x: value}) for u, v in solved.items()} | {x: value}
                kept = tuple(
                    c for c in statement.constraints if c is not program.constraints[k].constraint
                )
                statement = replace(statement, constraints=kept)
    variables = tuple(x for x in program.variables if x not in solved)
    return replace(statement.map(lambda e: e.replace(solved)), variables=variables), solved


def _angles(statement: Statement) -> list[_Angle]:
    angles = []
    for k, x in enumerate(statement.variables):
        slopes = [tidy(derivative(wave.operands[0], x)) for wave in _waves(statement)]
        if rates := [split_coefficient(slope) for slope in slopes if slope != ZERO]:
            if len({unit for _, unit in rates}) > 1 or rates[0][1].symbols:
                raise NotAlgebraic
            rate = abs(reduce(fmpq.gcd, [c for c, _ in rates])) * rates[0][1]
            angles.append(_Angle(x, rate, Symbol(f" c{k}"), Symbol(f" s{k}")))
    return angles


def _lifted(statement: Statement, angles: list[_Angle]) -> tuple[Statement, bool]:
    """Return the algebraic problem, and whether it keeps every constraint."""
    polynomials: dict[Expr, Expr] = {}
    for wave in _waves(statement):
        argument = wave.operands[0]
        if (phase := cosine_and_sine(argument.replace({a.x: ZERO for a in angles}))) is None:
            raise NotAlgebraic
        c, s = map(as_expr, phase)
        for angle in angles:
            multiple, _ = split_coefficient(tidy(derivative(argument, angle.x) / angle.rate))
            if abs(multiple) > _HIGHEST_MULTIPLE:
                raise NotAlgebraic
            c, s = rotated((c, s), (angle.cosine, angle.sine), int(multiple.p))
        polynomials[wave] = {"cos": c, "sin": s, "tan": s / c}[wave.name]
    lifted = statement.map(lambda e: e.replace(polynomials))
    bare = {angle.x for angle in angles}
    kept = [c for c in lifted.constraints if bare.isdisjoint(c.relation.symbols)]
    if bare & lifted.objective.symbols:
        raise NotAlgebraic
    circles = [Constraint(Relation(a.cosine**2 + a.sine**2, "=", ONE)) for a in angles]
    circles += [arc for angle in angles for arc in _arc(lifted, angle)]
    variables = (
        *(x for x in lifted.variables if x not in bare),
        *(u for a in angles for u in (a.cosine, a.sine)),
    )
    is_whole = len(kept) == len(lifted.constraints)
    return replace(lifted, constraints=(*kept, *circles), variables=variables), is_whole


def _arc(statement: Statement, angle: _Angle) -> Iterator[Constraint]:
    """Bounds a ≤ θ ≤ b, less than a turn apart, keep the point on one side of a chord."""
    ends: dict[int, Expr] = {}
    for h in (c.relation.standard for c in statement.constraints if c.relation.op != "="):
        if h.symbols == {angle.x} and degree(h, h.symbols) == 1:
            slope = derivative(h, angle.x)
            if side := sign(At({})(slope) * angle.rate):
                ends[side] = tidy(-angle.rate * h.replace({angle.x: ZERO}) / slope)
    if len(ends) == 2 and 1e-9 < approximate(ends[1] - ends[-1]) < 2 * pi - 1e-9:
        start, end = cosine_and_sine(ends[-1]), cosine_and_sine(ends[1])
        if start and end:
            dx, dy = as_expr(end[0] - start[0]), as_expr(end[1] - start[1])
            yield Constraint(
                Relation(dx * (angle.sine - start[1]), "<=", dy * (angle.cosine - start[0]))
            )


def _turns(program: Program, angle: _Angle) -> range | None:
    """Return every whole number of turns that the bounds may allow, if those are few."""
    bounds = enclose(angle.rate * angle.x / (2 * PI), program.box)
    if bounds.is_bounded and bounds.high - bounds.low < _MOST_TURNS:
        return range(floor(bounds.low) - 1, ceil(bounds.high) + 2)
    return None


def _unrolled(
    program: Program, point: Point, angles: list[_Angle], solved: dict[Symbol, Expr], is_whole: bool
) -> Iterator[Point]:
    """Yield the feasible points that a point of the algebraic problem stands for."""
    options = []
    for angle in angles:
        theta = _direction(point.at(angle.cosine), point.at(angle.sine))
        turns = [0] if is_whole else _turns(program, angle) or (0, 1, -1)
        options.append([tidy((theta + 2 * k * PI) / angle.rate) for k in turns])
    for choice in product(*options):
        values = {x: as_expr(point.at(x)) for x in point.program.variables}
        values |= {angle.x: value for angle, value in zip(angles, choice, strict=True)}
        at = program.at([tidy(solved.get(x, x).replace(values)) for x in program.variables])
        if not program.violated(at):
            yield examine(program, at)


def _direction(cosine: Value, sine: Value) -> Expr:
    side = -1 if sign(sine) < 0 else 1
    guess = side * simplest(acos(max(-1, min(1, approximate(cosine)))) / pi, 1e-9) * PI
    return guess if cosine_and_sine(guess) == (cosine, sine) else side * call("acos", cosine)


def _periods(angles: list[_Angle], is_tied: bool) -> Inline:
    shifts = (say("{} to {}", tidy(2 * PI / a.rate), a.x) for a in angles)
    return say(
        ". The optimisers repeat: add any whole multiple of {}{}",
        listing(shifts, last=" or "),
        ", keeping to the equalities" if is_tied else "",
    )

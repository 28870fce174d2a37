"""A student's multipliers, against all the multipliers that the point has."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.derive.conventions import CONVENTIONS
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, Math, listing, say
from kktlab.model.expr import add, as_expr
from kktlab.model.statement import Relation
from kktlab.model.values import Undecided, Value, exact, sign
from kktlab.solve.case_table import priced
from kktlab.solve.decide import impossible, witness
from kktlab.solve.examine import active_gradients, has_independent_gradients, multiplier_set
from kktlab.solve.phrases import EQUALS, joined
from kktlab.solve.point import Irregularity, Point
from kktlab.solve.program import Program
from kktlab.verify.answer import Typed
from kktlab.verify.conditions import comes_to
from kktlab.verify.verdict import Code, Finding

Given = Mapping[int, Typed]


def fitting(point: Point, given: Given) -> tuple[Value, ...] | None:
    """Return multipliers of a KKT point that round to those given, if any do."""
    program, prices = point.program, point.prices
    if prices is None or all(typed.fits(prices[k]) for k, typed in given.items()):
        return prices
    idle = (typed for k, typed in given.items() if k not in point.binding)
    if has_independent_gradients(point) or not all(typed.fits(fmpq(0)) for typed in idle):
        return None
    # A linear programme: to stationarity add multiplier ∓ s = end, with s ≥ 0, for each end.
    ends = [
        (k, end, side)
        for k in point.binding
        if k in given
        for end, side in zip(given[k].ends, (-1, 1), strict=True)
    ]
    slope, *walls = active_gradients(point)
    columns = [
        [*wall, *(fmpq(j == k) for j, _, _ in ends)]
        for k, wall in zip(point.binding, walls, strict=True)
    ]
    columns += [
        [*[fmpq(0)] * len(slope), *(fmpq(side * (i == j)) for j in range(len(ends)))]
        for i, (_, _, side) in enumerate(ends)
    ]
    signed = [k in program.inequalities for k in point.binding] + [True] * len(ends)
    target = [*(-s for s in slope), *(end for _, end, _ in ends)]
    if (weights := exact.cone_combination(columns, target, signed)) is None:
        return None
    found = dict(zip(point.binding, weights, strict=False))
    return tuple(found.get(k, fmpq(0)) for k in range(len(prices)))


def check_prices(
    point: Point, given: Given, deadline: Deadline
) -> tuple[tuple[Value, ...] | None, list[Finding]]:
    """Return true multipliers that fit those given, if there are any, and what is to be said."""
    program = point.program
    at_face_value = {k: Typed(typed.value) for k, typed in given.items()}
    with suppress(Undecided):
        if at_face_value != given and (prices := fitting(point, at_face_value)) is not None:
            return prices, []
    if (prices := fitting(point, given)) is not None or not given:
        return prices, []
    flipped = {k: t.negated() if k in program.equalities else t for k, t in given.items()}
    if flipped != given and (prices := fitting(point, flipped)) is not None:
        return prices, [_other_convention(program, given, prices)]
    if faults := [*sign_faults(point, given), *slackness_faults(point, given)]:
        return None, faults
    if point.prices is not None:
        return None, [_wrong_multipliers(point, given)]
    if point.irregularity is Irregularity.DEPENDENT:
        words = "No multipliers make your point stationary, so those that you give cannot be right."
        return None, [Finding(Code.WRONG_MULTIPLIER, words)]
    if point.irregularity and not _minimises_lagrangian(point, given, deadline):
        words = "With these multipliers your point does not optimise the Lagrangian."
        return None, [Finding(Code.WRONG_MULTIPLIER, words)]
    return None, []


def _minimises_lagrangian(point: Point, given: Given, deadline: Deadline) -> bool:
    """At a kink there is no gradient. Multipliers are right if the point minimises L at them."""
    program = point.program
    if not given.keys() >= set(point.binding):
        raise Undecided
    terms = (as_expr(given[k].value) * program.constraints[k].h for k in point.binding)
    lower = Relation(add(program.objective, *terms), "<", as_expr(point.height))
    if impossible([*program.domain, lower], deadline.share(0.3)):
        return True
    if not program.is_convex or any(typed.slack for typed in given.values()):
        raise Undecided
    return witness([*program.domain, lower], program.variables, deadline.share(0.3)) is None


def stated_price(program: Program, k: int, typed: Typed) -> Math:
    return joined(program.constraints[k].multiplier.math(), EQUALS, typed.math())


def sign_faults(point: Point, given: Given) -> Iterator[Finding]:
    program = point.program
    for k, typed in given.items():
        if k in program.inequalities and sign(typed.ends[1]) < 0:
            words = say(
                "{} is negative, but the multiplier of the inequality {} cannot be.",
                stated_price(program, k, typed),
                program.constraints[k].relation,
            )
            if point.prices is not None and typed.negated().fits(point.prices[k]):
                words = say("{} Check the sign with which it enters your Lagrangian.", words)
            yield Finding(Code.MULTIPLIER_SIGN, words)


def slackness_faults(point: Point, given: Given) -> Iterator[Finding]:
    program = point.program
    for k, typed in given.items():
        if k not in point.binding and not typed.fits(fmpq(0)):
            relation = program.constraints[k].relation
            words = say(
                "{} breaks complementary slackness: {} is not active at your point, where {} {}, "
                "so its multiplier must be 0.",
                stated_price(program, k, typed),
                relation,
                relation.left,
                comes_to(point.at(relation.left)),
            )
            yield Finding(Code.SLACKNESS, words)


def opposite_conventions(lagrangian: Lagrangian, k: int) -> list[str]:
    """Return the conventions in which the k-th multiplier, an equality's, has the other sign."""
    return [
        name
        for name, convention in CONVENTIONS.items()
        if Lagrangian(lagrangian.statement, convention).priced[k].orientation
        != lagrangian.priced[k].orientation
    ]


def _other_convention(program: Program, given: Given, prices: tuple[Value, ...]) -> Finding:
    k = next(k for k in given if k in program.equalities and sign(prices[k]))
    words = say(
        "Your signs are those of the {} convention. In the {} convention, used here, {}.",
        listing(opposite_conventions(program.lagrangian, k), last=" or "),
        program.lagrangian.convention.name,
        priced(program, k, prices[k]),
    )
    return Finding(Code.OTHER_CONVENTION, words)


def _wrong_multipliers(point: Point, given: Given) -> Finding:
    program, prices = point.program, point.prices or ()
    wrong = [k for k, typed in given.items() if not typed.fits(prices[k])][:6]
    spoiler: Inline = listing(priced(program, k, prices[k]) for k in wrong)
    if not has_independent_gradients(point):
        wrong, spoiler = list(given)[:6], listing(multiplier_set(point))
    stated = listing((stated_price(program, k, given[k]) for k in wrong), last=" and ")
    words = say("Stationarity fails at your point with {}.", stated)
    if all(given[k].widened(3).fits(prices[k]) for k in wrong):
        words = say("{} Check your rounding.", words)
    return Finding(Code.WRONG_MULTIPLIER, words, say("It needs {}.", spoiler))

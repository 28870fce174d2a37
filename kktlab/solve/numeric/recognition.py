"""Guess closed forms from forty digits, by integer relations. A guess is then checked exactly."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import arb, ctx, fmpq, fmpz_mat

from kktlab.model.expr import HALF, PI, Approximate, Expr, as_expr, call
from kktlab.model.values import Undecided, Undefined, Value, ball
from kktlab.solve.examine import examine
from kktlab.solve.numeric.tape import BITS
from kktlab.solve.point import Point

_DIGITS, _LARGEST = 36, 10**8  # chance relations among three numbers need about 10^(36/3)


def recognised(point: Point) -> Point | None:
    """Return an exact KKT point that matches an enclosed one in every digit, if one is seen."""
    coordinates = [closed_form(c) if isinstance(c, Approximate) else c for c in point.coordinates]
    if any(c is None for c in coordinates):
        return None
    with suppress(Undecided, Undefined):
        at = point.program.at(coordinates)
        if not point.program.violated(at):
            exact = examine(point.program, at)
            return None if exact.prices is None else exact
    return None


def closed_form(number: Value) -> Expr | None:
    """Return a short formula that agrees with a number to thirty digits.

    >>> closed_form(Approximate(ball((3 - 2 * PI) / 6, 200).mid().fmpq()))
    1/2 - pi/3
    """
    with ctx.workprec(BITS):
        x = ball(number, BITS).mid()
        return next((e for e in _guesses(x) if abs(ball(e, BITS) - x) <= 1e-30 * abs(x)), None)


def _guesses(x: arb) -> Iterator[Expr]:
    one = arb(1)
    if found := _combination(x, [one, arb.pi()]):
        yield found[0] + found[1] * PI
    if found := _combination(x * x, [x, one]):
        centre = found[0] / 2
        root = as_expr(abs(centre**2 + found[1])) ** HALF
        yield from (centre + root, centre - root)
    for forth, back in (("exp", "log"), ("log", "exp")):
        if (found := _combination(getattr(x, forth)(), [one])) and (found[0] > 0 or back == "exp"):
            yield call(back, found[0])
    if (found := _combination(x.sin() ** 2, [one])) and 0 < found[0] < 1:
        angle, turns = call("asin", as_expr(found[0]) ** HALF), round(float(x / arb.pi()))
        yield from (turns * PI + angle, turns * PI - angle)


def _combination(target: arb, basis: Sequence[arb]) -> list[fmpq] | None:
    """Return small rational weights with which the basis seems to add up to the target (LLL)."""
    if not (target.is_zero() or 1 / _LARGEST < abs(target) < _LARGEST):
        return None
    numbers = [target, *basis]
    scaled = [(number * 10**_DIGITS).mid().fmpq().floor() for number in numbers]
    lattice = [[int(i == j) for j in range(len(numbers))] + [s] for i, s in enumerate(scaled)]
    first, *others, _ = row = fmpz_mat(lattice).lll().tolist()[0]
    is_small = first != 0 and max(map(abs, row)) < _LARGEST
    return [fmpq(-weight, first) for weight in others] if is_small else None

"""Every optimiser is accepted, exact or rounded; no other candidate and no misrounding is."""

from decimal import ROUND_HALF_EVEN, Decimal
from random import Random

import pytest

import kktlab as kl
from kktlab.verify import checker_for

PROBLEMS = [
    "max x + 2y s.t. x^2 + y^2 = 1",
    "max xy s.t. x^2 + 3y^2 = 2",
    "min (x - 2)^2 + (y - 1)^2 s.t. y = x^3",
    "min 3x^4 - 4x^3 - 13x^2 s.t. x <= 5",
    "min x^2 - y^2 s.t. x^2 + 2y^2 <= 1",
    "max x + y z s.t. x^2 + 2y^2 + 3z^2 = 40, y >= 0",
    "min (x - 3)^2 + (y - 2)^2 s.t. 2x + 3y <= 4, y >= 0",
    "max log x + 2 log y s.t. 3x + 7y <= 2",
    "min exp(x) - 2x",
    "min 2 pi r^2 + 2 pi r h s.t. pi r^2 h = 100, r > 0",
    "min sqrt(x^2 + 1) + sqrt((3 - x)^2 + 9)",
]


def random_problem(seed):
    a, b, c, d = (Random(seed * 4 + k).choice([-3, -2, -1, 1, 2, 3]) for k in range(4))
    return f"min ({a}) x^2 + ({b}) x y + ({c}) y s.t. x^2 + 2y^2 <= 3, x + y >= {d}/4"


def rounded(number, places, shift=0):
    unit = Decimal(10) ** -places
    return f"{Decimal(str(number.evalf(30))).quantize(unit, ROUND_HALF_EVEN) + shift * unit:f}"


def typed(values):
    return ", ".join(f"{name} = {value}" for name, value in values.items())


@pytest.mark.parametrize("text", PROBLEMS + [random_problem(seed) for seed in range(5)])
def test_exactly_the_optimisers_and_their_roundings_are_accepted(text):
    checker = checker_for(kl.parse(text).lagrangian(), 10, False)
    solution = checker.prepare()
    assert solution.status == "optimal"
    for point in solution.candidates:
        is_optimal = any(point.coincides_with(other) for other in solution.optimizers)
        true = {**point, **point.multipliers, "value": point.value}
        assert checker.verify(true).correct is is_optimal
        for places in range(2, 7):
            right = {name: rounded(value, places) for name, value in true.items()}
            assert checker.verify(typed(right)).correct is is_optimal, right
            for k, (name, value) in enumerate(true.items()):
                wrong = rounded(value, places, shift=(-1) ** (k + places))
                is_tie = abs(float(wrong) - float(value)) < 0.5001 * 10**-places
                if is_optimal and solution.all_optimizers and not is_tie:
                    assert checker.verify(typed(right | {name: wrong})).correct is False, wrong

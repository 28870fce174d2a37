"""How each textbook writes its Lagrangian. To add a convention, add a row to CONVENTIONS.

All of them keep an inequality's multiplier ≥ 0. They differ in the sign of an equality's.
"""

from dataclasses import dataclass

from kktlab.errors import UnsupportedError


@dataclass(frozen=True)
class Convention:
    name: str
    # The sign written before each multiplier, for a minimum and for a maximum.
    signs: tuple[int, int]
    letters: tuple[str, str] = ("lambda", "mu")  # for equalities and for inequalities
    negates_maximum: bool = False  # max f is first rewritten as min −f
    right_minus_left: bool = False  # an equality g = b enters as b − g
    balances_gradients: bool = False  # stationarity is written ∇f = λ∇g
    implicit_bounds: bool = False  # x ≥ 0 has no multiplier: ∂L/∂x has a sign instead


CONVENTIONS = {
    convention.name: convention
    for convention in (
        Convention("standard", (1, -1)),
        Convention("boyd", (1, 1), ("nu", "lambda"), negates_maximum=True),
        Convention("nocedal-wright", (-1, -1), ("lambda", "lambda"), negates_maximum=True),
        Convention("calculus", (-1, -1), balances_gradients=True),
        Convention("economics", (1, 1), right_minus_left=True),
        Convention("kuhn-tucker", (1, 1), right_minus_left=True, implicit_bounds=True),
    )
}


def convention_named(name: str) -> Convention:
    if name not in CONVENTIONS:
        raise UnsupportedError(
            f"There is no sign convention '{name}'. Choose from {', '.join(CONVENTIONS)}."
        )
    return CONVENTIONS[name]

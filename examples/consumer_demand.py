"""Consumer demand: what to buy at prices p and q with income m.

Solves three textbook utilities for every price and income at once, then checks three theorems
on the formulas: Roy's identity, Shephard's lemma and the Slutsky equation.
"""

import sympy as sp

import kktlab as kl

p, q, m, u, a = sp.symbols("p q m u a")
BUDGET = "subject to p x + q y <= m, x >= 0, y >= 0"


def demand(utility: str, more: str = "", detail: int = 0):
    return kl.parse(f"given p > 0, q > 0, m > 0{more}; max {utility} {BUDGET}").solve(
        time_limit=60, detail=detail
    )


print("Cobb–Douglas: a fixed share of income goes on each good.\n")
cobb_douglas = demand("x^a y^(1 - a)", ", 0 < a < 1")
print(cobb_douglas)

print("\nQuasilinear: the formula for y would go negative, so the poor buy only x.\n")
print(demand("log(x) + y", detail=1))

print("\nPerfect substitutes: all or nothing, and a tie in between.\n")
print(demand("x + 2y"))

print("\nThe cheapest way to reach utility u gives the Hicksian demand.\n")
expenditure = kl.parse(
    "given p > 0, q > 0, u > 0, 0 < a < 1; min p x + q y subject to x^a y^(1 - a) >= u"
).solve(time_limit=60, detail=0)
print(expenditure)

marshallian, hicksian = cobb_douglas.optimizers[0]["x"], expenditure.optimizers[0]["x"]
of_demand, of_cost = cobb_douglas.sensitivity(60).derivative, expenditure.sensitivity(60).derivative
theorems = {
    "Roy's identity": (marshallian, -of_demand("value", "p") / of_demand("value", "m")),
    "Shephard's lemma": (hicksian, of_cost("value", "p")),
    "Slutsky equation": (
        of_demand("x", "p"),
        of_cost("x", "p") - marshallian * of_demand("x", "m"),
    ),
}

print("\nBoth sides of each theorem, at p = 2, q = 3, m = 12 and a = 1/4:\n")
data = {p: 2, q: 3, m: 12, a: sp.Rational(1, 4)}
data[u] = cobb_douglas.value.subs(data)
for name, sides in theorems.items():
    left, right = (float(side.subs(data)) for side in sides)
    print(f"{name:18}{left:10.6f}{right:10.6f}")
    assert abs(left - right) < 1e-12

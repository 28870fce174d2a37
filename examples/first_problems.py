"""Three exercises, each with the answer that a derivation by hand gives.

Run it to see the working: python examples/first_problems.py
"""

import sympy as sp

import kktlab as kl

# An equality. ∇f = λ∇g gives (1, 2) = λ(2x, 2y), so y = 2x, and the circle gives 5x² = 1.
circle = kl.parse("max x + 2y s.t. x^2 + y^2 = 1").solve()
print(circle, end="\n\n")
assert circle.value == sp.sqrt(5)

# An inequality. The free minimum (3, 2) is infeasible, so it is projected onto x + y = 3.
x, y = sp.symbols("x y")
corner = kl.minimize((x - 3) ** 2 + (y - 2) ** 2, subject_to=[x + y <= 3, y >= 0]).solve(detail=3)
print(corner, end="\n\n")
assert dict(corner.optimizers[0]) == {"x": 2, "y": 1}

# A cusp. x³ = y² ≥ 0 forces x ≥ 0, so the origin is best; but ∇g = 0 there, and no λ exists.
cusp = kl.parse("min x s.t. y^2 = x^3")
print(cusp.solve(), end="\n\n")
assert cusp.solve().value == 0 and not cusp.solve().kkt_points

# Fritz John's conditions still hold at the cusp, with no weight on the objective.
print(cusp.kkt(fritz_john=True))

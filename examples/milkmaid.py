"""The milkmaid's problem, for a straight river and a round one.

She stands at P, must rinse her pail in the river, and then walk to the cow at C. Where should she
meet the river? The pictures go to milkmaid_straight.png and milkmaid_round.png.
"""

from math import hypot

from matplotlib.figure import Figure

import kktlab as kl

P, C = (0, 3), (6, 5)
WALK = f"sqrt((x - {P[0]})^2 + (y - {P[1]})^2) + sqrt((x - {C[0]})^2 + (y - {C[1]})^2)"
RIVERS = {"straight": "y = 0", "round": "(x - 4)^2 + (y + 1)^2 = 4"}

for shape, river in RIVERS.items():
    problem = kl.minimize(WALK, subject_to=[river])
    solution = problem.solve(detail=0)
    print(f"A {shape} river, {river}:\n{solution}\n")

    figure = Figure(figsize=(6.4, 6.2), layout="compressed")
    problem.plot("milkmaid", ax=figure.add_subplot())
    figure.savefig(f"milkmaid_{shape}.png", dpi=150)

    if shape == "straight":
        # Heron's answer needs no calculus: walk straight at the cow's reflection in the river.
        reflected = hypot(C[0] - P[0], C[1] + P[1])
        print(f"By reflection the shortest walk is {reflected:g}.\n")
        assert abs(solution.value - reflected) < 1e-12

"""Look for a false claim on random problems, degenerate ones among them.

    python benchmarks/soundness.py [COUNT] [FIRST_SEED]

Each claim is put to oracles that share no code with kktlab: Z3, on its own encoding of the
problem, and a SciPy multistart. Each optimiser that comes back is evaluated by SymPy and is then
handed to `verify`.
"""

import random
import sys
import time
import warnings
from collections import Counter

import numpy as np
import sympy as sp
import z3
from scipy.optimize import minimize

import kktlab as kl

TOLERANCE = 1e-7


def polynomial(rng, xs, degree):
    monomials = [
        sp.prod(rng.choices(xs, k=rng.randint(1, degree))) for _ in range(rng.randint(1, 3))
    ]
    return sum(rng.choice([-2, -1, 1, 1, 2, 3]) * m for m in monomials) + rng.choice(
        [0, 0, 1, -1, -2]
    )


def function(rng, xs, degree):
    p, q = polynomial(rng, xs, degree), polynomial(rng, xs, 1)
    unusual = [p + sp.Abs(q), sp.Max(p, q), p - sp.sqrt(q), p / q, q**2, p * q]
    return rng.choice(unusual) if rng.random() < 0.3 and q.free_symbols else p


def random_problem(seed):
    rng = random.Random(seed)
    xs = sp.symbols("x y z", real=True)[: rng.choice([1, 2, 2, 2, 3])]
    constraints = [
        (
            function(rng, xs, rng.choice([1, 2, 2])),
            rng.choice(["<=", "<=", "<=", "<=", "=", "=", "<"]),
        )
        for _ in range(rng.randint(0, 3))
    ]
    if constraints and rng.random() < 0.2:  # a repeated, reversed or squared constraint
        h = constraints[0][0]
        constraints.append((rng.choice([2 * h, -h, h**2]), "<="))
    if rng.random() < 0.5:
        constraints.append((sum(x**2 for x in xs) - rng.randint(1, 9), "<="))
    return (
        xs,
        function(rng, xs, rng.choice([1, 2, 3, 4])),
        [c for c in constraints if c[0].free_symbols],
    )


def as_text(xs, f, constraints):
    stated = "".join(f"\n{h} {op} 0" for h, op in constraints)
    return f"over {', '.join(map(str, xs))}\nmin {f}" + (f"\nsubject to{stated}" if stated else "")


def encode(expr, solver):
    parts = [encode(part, solver) for part in expr.args]
    if expr.is_Symbol or expr.is_Rational:
        return z3.Real(expr.name) if expr.is_Symbol else z3.RealVal(str(expr))
    if expr.is_Add or expr.is_Mul:
        return z3.Sum(parts) if expr.is_Add else z3.Product(parts)
    if expr.is_Pow:
        base = parts[0]
        if expr.exp.q == 2:
            base = z3.FreshReal()
            solver.add(base >= 0, base * base == parts[0])
        product = z3.Product([base] * abs(expr.exp.p))
        solver.add(base != 0 if expr.exp < 0 else True)
        return 1 / product if expr.exp < 0 else product
    a, b = parts if isinstance(expr, sp.Max) else (parts[0], -parts[0])
    return z3.If(a >= b, a, b)


def z3_finds(f, constraints, below):
    """Say whether some feasible point has f < below; None if Z3 cannot tell."""
    solver = z3.SolverFor("QF_NRA")
    solver.set("timeout", 2000)
    for h, op in constraints:
        h = encode(h, solver)
        solver.add({"<=": h <= 0, "<": h < 0, "=": h == 0}[op])
    value = encode(f, solver)
    solver.add(True if below is None else value < z3.RealVal(str(sp.Rational(below))))
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def multistart(xs, f, constraints, seed):
    """Return the least f found at feasible points."""
    objective, *gaps = (sp.lambdify([xs], e) for e in (f, *(h for h, _ in constraints)))
    ops = [op for _, op in constraints]
    inside = [
        {"type": "eq", "fun": gap}
        if op == "="
        else {"type": "ineq", "fun": lambda x, gap=gap: -gap(x) - 1e-6}
        for gap, op in zip(gaps, ops, strict=True)
    ]

    def is_feasible(x):
        return all(
            abs(gap(x)) < 1e-14 if op == "=" else gap(x) < -1e-8
            for gap, op in zip(gaps, ops, strict=True)
        )

    starts = np.random.default_rng(seed).uniform(-3, 3, (4, len(xs)))
    ends = [minimize(objective, x, method="SLSQP", constraints=inside, tol=1e-14).x for x in starts]
    good = [x for x in ends if np.abs(x).max() < 100 and is_feasible(x)]
    return np.nanmin([np.inf, *map(objective, good)])


def faults(seed, problem, solution):
    xs, f, constraints = random_problem(seed)
    status, value = solution.status, float(solution.value)
    slack = TOLERANCE * (1 + abs(value))
    if status == "infeasible" and z3_finds(f, constraints, None):
        yield "Z3 finds a feasible point"
    if status == "unbounded" and z3_finds(f, constraints, -(10**6)) is False:
        yield "Z3 finds a lower bound"
    if status in ("optimal", "not_attained"):
        if z3_finds(f, constraints, value - slack):
            yield "Z3 finds a better point"
        if z3_finds(f, constraints, value + slack) is False:
            yield "Z3 finds that the value is not approached"
        if multistart(xs, f, constraints, seed) < value - 1e4 * slack:
            yield "multistart finds a better point"
    if status == "not_attained" and solution.value.is_Rational:
        reached = [*constraints, (f - solution.value, "<=")]
        if z3_finds(f, reached, None):
            yield "Z3 finds that the bound is attained"
    for point in solution.optimizers if status == "optimal" else ():
        at = {x: sp.N(point[x.name], 60) for x in xs}
        if abs(complex(f.subs(at)) - value) > slack:
            yield "an optimiser does not attain the value"
        gaps = [(complex(h.subs(at)), op) for h, op in constraints]
        if any((abs(gap) if op == "=" else gap.real) > TOLERANCE for gap, op in gaps):
            yield "an optimiser is infeasible"
        if point.is_exact and problem.verify(dict(point), time_limit=3).correct is False:
            yield "verify rejects an optimiser"
    if status == "optimal" and solution.all_optimizers and solution.value.is_Rational:
        away = [
            (
                sp.Rational(1, 10**8)
                - sum((x - sp.Rational(f"{float(p[x.name]):.7f}")) ** 2 for x in xs),
                "<=",
            )
            for p in solution.optimizers
        ]
        if z3_finds(f, [*constraints, *away, (f - solution.value, "<=")], None):
            yield "Z3 finds another optimiser"


def main(count=2000, first=0):
    warnings.simplefilter("ignore")
    tally, false_claims, slowest = Counter(), 0, 0.0
    for seed in range(first, first + count):
        text = as_text(*random_problem(seed))
        problem, start = kl.parse(text), time.perf_counter()
        solution = problem.solve(time_limit=2)
        slowest = max(slowest, time.perf_counter() - start)
        tally[str(solution.status)] += 1
        found = list(faults(seed, problem, solution))
        false_claims += bool(found)
        if found or not solution.status.is_proved:
            print(seed, solution.status, *found, repr(text), flush=True)
    print(f"{count} problems: {dict(tally)}; {false_claims} false claims; slowest {slowest:.1f} s")
    return int(false_claims > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

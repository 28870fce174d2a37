"""Random non-convex problems with exp, log and sin, and feasible points of them found by chance."""

import random
from dataclasses import dataclass

import numpy as np

import kktlab as kl
from kktlab.solve.program import Program

TERMS = [
    "sin({a}*{u} + {v})", "cos({u}*{v})", "exp({u}/2)", "exp(-{u}**2)*{v}", "log(1 + {u}**2)",
    "log({u} + 4)*{v}", "{u}*{v}", "{u}**2", "{u}**3/4", "{u}", "{u}/(2 + {v}**2)",
    "atan({u} - {v})", "sqrt({u} + 3)", "abs({u} - {a}/4)", "({u} + 3.5)**{v}/9",
    "tanh({u}*{v})", "max({u}, sin({v}))",
]  # fmt: skip
NUMPY = {
    **{name: getattr(np, name) for name in ("sin", "cos", "exp", "log", "sqrt", "abs", "tanh")},
    "atan": np.arctan,
    "max": np.maximum,
}


def program_of(text):
    return Program(kl.parse(text).lagrangian())


@dataclass
class Wavy:
    """The samples and their values come from NumPy alone, so they are an independent oracle."""

    text: str
    samples: np.ndarray  # a column for each feasible point
    heights: np.ndarray

    @property
    def program(self):
        return program_of(self.text)


def wavy(seed, terms=TERMS, count=20_000):
    chance = random.Random(seed)
    names = ["x", "y", "z"][: chance.choice([1, 2, 2, 3])]
    sampler = np.random.default_rng(seed)
    values = {name: sampler.uniform(-3.3, 3.3, count).clip(-3, 3) for name in names}
    constraints = [f"-3 <= {name} <= 3" for name in names]

    def formula(length):
        def term():
            u, v = chance.choices(names, k=2)
            return chance.choice(terms).format(u=u, v=v, a=chance.randint(1, 5))

        return " + ".join(
            f"({chance.choice([-3, -2, -1, 1, 2, 3])})*{term()}" for _ in range(length)
        )

    def evaluate(text):
        return eval(text, dict(NUMPY), values)

    if chance.random() < 0.4:  # an equality that the samples can satisfy
        river = f"({formula(2)})/4"
        values["w"] = evaluate(river)
        constraints.append(f"w == {river}")
        terms = [term for term in terms if "log(" not in term and "+ 3" not in term]
        names.append("w")
    is_feasible = np.ones(count, dtype=bool)
    for _ in range(chance.randint(0, 2)):
        side = formula(2)
        limit = round(float(np.quantile(evaluate(side), chance.uniform(0.2, 0.8))), 2) + 0.015
        constraints.append(f"{side} <= {limit:.3f}")
        is_feasible &= evaluate(side) <= float(f"{limit:.3f}") - 1e-12
    objective = formula(chance.randint(2, 5))
    text = f"over {', '.join(names)}\nminimize {objective}\nsubject to\n" + "\n".join(constraints)
    samples = np.array([values[name] for name in names])
    return Wavy(text, samples[:, is_feasible], evaluate(objective)[is_feasible])

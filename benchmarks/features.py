"""Time every feature, through Python and as a whole command, at its usual size and ten times that.

    python benchmarks/features.py

A Python time is the best of three calls, after another has paid for the imports.
A command's time is the best of two runs. The data are random, from a fixed seed.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import kktlab as kl

SVM = """given x_i in R^d, y_i in {-1, 1} for i = 1..N
given C > 0
over w in R^d, b in R, xi in R^N
minimize 1/2 ||w||^2 + C sum_i xi_i
subject to y_i (w^T x_i + b) >= 1 - xi_i for i = 1..N, xi >= 0"""
DEMAND = "given p > 0, m > 0\nmax log(x) + y s.t. p x + y <= m, y >= 0"


def quadratic_program(variables, constraints, seed=0):
    rng, names = np.random.default_rng(seed), [f"x{k + 1}" for k in range(variables)]
    objective = " + ".join(f"({x} - {rng.integers(3, 9)})^2" for x in names)
    rows = [
        " + ".join(
            f"({a}) {x}"
            for a, x in zip(rng.choice([-3, -1, 1, 2, 5], variables), names, strict=True)
        )
        + f" <= {rng.integers(2, 9)}"
        for _ in range(constraints)
    ]
    return f"min {objective}\nsubject to\n" + "\n".join(rows)


def write_gradebook(path, rows, answer):
    rng = np.random.default_rng(0)
    points = np.where(rng.random((rows, 1)) < 0.5, answer, rng.normal(answer, 1, (rows, 2)))
    path.write_text(
        "id,x1,x2\n" + "".join(f"{k:04},{a:.3f},{b:.3f}\n" for k, (a, b) in enumerate(points))
    )


def write_labelled(path, rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 10))
    y = (x[:, 0] * x[:, 1] + x[:, 2] + 0.3 * rng.normal(size=rows) > 0).astype(int)
    np.savetxt(
        path, np.c_[x, y], "%.4g", ",", header=",".join([*"abcdefghij", "label"]), comments=""
    )
    return x, y


def draw(problem, path):
    problem.plot().figure.savefig(path)
    plt.close("all")


def features(folder, scale):
    """Yield each feature's name, its call and its command."""
    text, plane = quadratic_program(2 * scale, 3 * scale), quadratic_program(2, 3 * scale)
    problem, flat = kl.parse(text), kl.parse(plane)
    solution, best = problem.solve(), flat.solve().optimizers[0]
    answer = ", ".join(f"{x} = {value}" for x, value in solution.optimizers[0].items())
    marks, data, picture = (folder / name for name in ("marks.csv", "data.csv", "figure.png"))
    write_gradebook(marks, 100 * scale, [float(value) for value in best.values()])
    x, y = write_labelled(data, 2000 * scale)
    yield "parse", lambda: kl.parse(text), None
    yield "derive", lambda: str(problem.kkt()), ["derive", text]
    yield "dual", lambda: str(problem.dual().derivation), ["dual", text]
    yield "solve", lambda: problem.solve().value, ["solve", text]
    for form in ("text", "markdown", "latex", "html", "json"):
        yield (
            f"show as {form}",
            lambda form=form: solution.render(form),
            ["solve", text, "--format", form],
        )
    yield "verify", lambda: problem.verify(answer).correct, ["verify", text, answer]
    yield "grade", lambda: flat.grade(marks), ["grade", plane, marks, "-o", folder / "out.csv"]
    yield "plot", lambda: draw(flat, picture), ["plot", plane, "-o", picture]
    yield "svm fit", lambda: kl.svm.SVC().fit(x, y), ["svm", "fit", data, "--label", "label"]
    if scale == 1:  # these have no size
        yield "dual, any size", lambda: str(kl.parse(SVM).dual().derivation), ["dual", SVM]
        yield "solve, parameters", lambda: kl.parse(DEMAND).solve().value, ["solve", DEMAND]


def best_of(runs, action):
    times = []
    while len(times) < runs and sum(times) < 5:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*words):
    command = [sys.executable, *map(str, words)]
    return best_of(2, lambda: subprocess.run(command, capture_output=True, check=True))


def main():
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for _, call, _ in features(Path(folder), 1):
            call()
        for scale in (1, 10):
            for name, call, words in features(Path(folder), scale):
                cells = [
                    f"{1000 * best_of(3, call):,.1f} ms",
                    f"{process('-m', 'kktlab', *words):.2f} s" if words else "",
                ]
                table.setdefault(name, []).extend(cells)
    print("| Feature | Python | Command | Python, 10× | Command, 10× |\n|---|---|---|---|---|")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join([*cells, '', ''][:4])} |")
    ours, sympy = (
        process("-m", "kktlab", "solve", quadratic_program(2, 3)),
        process("-c", "import sympy"),
    )
    print(
        f"\n`kktlab solve` takes {ours:.2f} s, {ours / sympy:.2f}× `import sympy` ({sympy:.2f} s)."
    )


if __name__ == "__main__":
    main()

"""Time from text to answer: kktlab against a `sympy.solve` script and against SCIP.

    pip install ".[benchmarks]"
    python benchmarks/peers.py [CASES.jsonl]

Each time is the best of three runs, with every cache cleared first, and each ratio is a geometric
mean over the problems that the peer gets right. The peers' text is this folder's own, or that of
the file named, and they evaluate it as Python.
"""

import gc
import json
import multiprocessing
import re
import statistics
import sys
import time
from pathlib import Path

import pyscipopt
import sympy as sp

import kktlab as kl

PATIENCE = 10  # seconds


def own_exercises():
    for line in (Path(__file__).parent / "exercises.txt").read_text().splitlines():
        objective, *constraints = line[4:].split(" ; ")
        names = sorted(set(re.findall(r"\b[a-z]\b", line)))
        text = f"{line[:3]} {objective} s.t. {', '.join(constraints)}"
        yield {
            "text": text,
            "sense": line[:3],
            "variables": names,
            "objective": objective,
            "constraints": constraints,
        }


def by_kktlab(case):
    solution = kl.parse(case["text"]).solve(time_limit=PATIENCE)
    return float(solution.value) if solution.status == "optimal" else None


def by_sympy(case):
    """Solve stationarity and slackness, then keep the best real, feasible solution."""
    xs = {name: sp.Symbol(name, real=True) for name in case["variables"]}
    side = 1 if case["sense"] == "min" else -1
    lagrangian = f = side * sp.sympify(case["objective"], xs, rational=True)
    equations, signs, prices = [], [], sp.symbols(f"m:{len(case['constraints'])}", real=True)
    for constraint, price in zip(case["constraints"], prices, strict=True):
        left, op, right = re.split("(==|<=|>=|<|>)", constraint)
        h = sp.sympify(f"({left}) - ({right})", xs, rational=True) * (-1 if ">" in op else 1)
        lagrangian += price * h
        equations.append(h if op == "==" else price * h)
        signs += [] if op == "==" else [h, -price]
    equations += [lagrangian.diff(x) for x in xs.values()]
    points = sp.solve(equations, [*xs.values(), *prices], dict=True)
    values = [[e.subs(point).evalf() for e in (f, *signs)] for point in points]
    good = [v[0] for v in values if all(u.is_Number for u in v) and all(u <= 1e-9 for u in v[1:])]
    return side * float(min(good))


def by_scip(case):
    model = pyscipopt.Model()
    model.hideOutput()
    names = {name: model.addVar(name, lb=None) for name in case["variables"]}
    names |= {name: getattr(pyscipopt, name) for name in ("sqrt", "log", "exp", "sin", "cos")}
    names |= {"Abs": abs, "pi": float(sp.pi)}
    for constraint in case["constraints"]:
        model.addCons(eval(re.sub("([<>])(?!=)", r"\1=", constraint), names))
    level, f = model.addVar(lb=None), eval(case["objective"], names)
    model.addCons(level >= f if case["sense"] == "min" else level <= f)
    model.setObjective(level, "minimize" if case["sense"] == "min" else "maximize")
    model.optimize()
    return model.getObjVal() if model.getStatus() == "optimal" else None


def clear_caches():
    sp.core.cache.clear_cache()
    for name, module in list(sys.modules.items()):
        if name.startswith(("kktlab.algebra", "kktlab.model", "kktlab.solve")):
            for function in vars(module).values():
                getattr(function, "cache_clear", lambda: None)()


def timed(method, case):
    """Return the value and the best time, or None if the method fails."""
    times = []
    try:
        while len(times) < 3 and sum(times) < 2:
            clear_caches()
            start = time.perf_counter()
            value = method(case)
            times.append(time.perf_counter() - start)
    except Exception:
        return None
    return None if value is None else (value, min(times))


def measure(method, cases):
    """Time each case in a child process, which is replaced if it hangs."""
    method(next(own_exercises()))  # imports are not timed
    gc.freeze()
    pool = multiprocessing.Pool(1)
    for case in cases:
        try:
            yield pool.apply_async(timed, (method, case)).get(PATIENCE)
        except multiprocessing.TimeoutError:
            pool.terminate()
            pool = multiprocessing.Pool(1)
            yield None
    pool.terminate()


def main(path=None):
    cases = list(own_exercises())
    if path:
        cases = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
        cases = [case for case in cases if case["status"] == "optimal"]
    ours = list(measure(by_kktlab, cases))
    times = [result[1] for result in ours if result]
    print("| Solver | Right | Median time | kktlab is faster by |\n|---|---|---|---|")
    print(f"| kktlab | {len(times)} of {len(cases)} | {1000 * statistics.median(times):.1f} ms | |")
    for name, method in (("`sympy.solve` script", by_sympy), ("SCIP", by_scip)):
        pairs = [
            (theirs[1], mine[1])
            for mine, theirs in zip(ours, measure(method, cases), strict=True)
            if mine and theirs and abs(theirs[0] - mine[0]) <= 1e-4 * (1 + abs(mine[0]))
        ]
        median = 1000 * statistics.median(theirs for theirs, _ in pairs)
        ratio = statistics.geometric_mean(theirs / mine for theirs, mine in pairs)
        print(f"| {name} | {len(pairs)} of {len(cases)} | {median:.1f} ms | {ratio:.1f}× |")


if __name__ == "__main__":
    main(*sys.argv[1:])

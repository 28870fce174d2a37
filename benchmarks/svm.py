"""Time kktlab's SVM beside scikit-learn's, and print Markdown tables.

    python benchmarks/svm.py FOLDER                  # about four minutes
    python benchmarks/svm.py FOLDER --rows 100000    # every row: far longer
    python benchmarks/svm.py FOLDER --busy           # one thread, by CPU time, on a busy machine

FOLDER holds the files named in FILES, and reuters21578/. Any that are missing are skipped, as is
scikit-learn-intelex if it is not installed. A figure such as 6.0 means six times as fast.
"""

import argparse
import runpy
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import gmean
from sklearn import svm
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from threadpoolctl import threadpool_limits

from kktlab.svm import SVC, read_dataset, tune
from kktlab.svm.data.cells import numbered
from kktlab.svm.data.preprocessing import Preprocessing

FILES: dict[str, tuple[str, dict[str, Any]]] = {
    "svmguide1": ("svmguide1.gz", {}),
    "phoneme": ("phoneme.csv.gz", {"label": "last"}),
    "spambase": ("spambase.data.gz", {"label": "last"}),
    "satimage": ("sat.trn.gz", {"label": "last"}),
    "musk": ("clean2.data.gz", {"label": "last", "drop": [1, 2]}),
    "magic": ("magic04.data.gz", {"label": "last"}),
    "letter": ("letter-recognition.data.gz", {"label": "first"}),
    "adult": ("a1a.t.gz", {}),
}
Sets = dict[str, tuple[Any, Any, Any]]  # training features, their classes, and new features

clock, threads = perf_counter, 2

LARGE_FIT = """
import resource, time, threadpoolctl
from sklearn.datasets import make_classification
from kktlab.svm import SVC
X, y = make_classification(100_000, 20, n_informative=10, random_state=0)
threadpoolctl.threadpool_limits({threads})
start = time.{clock}()
model = SVC().fit(X, y)
seconds, peak = time.{clock}() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
cells = ["100,000 × 20", len(model.support_), model.converged_, round(seconds, 1), peak >> 10]
print("|", " | ".join(map(str, cells)), "|")
"""


def load(folder: Path, most_rows: int) -> Sets:
    """Shuffle each set and hold a fifth of it out, as the new rows."""
    sets = {}
    for name, (file, options) in FILES.items():
        if (folder / file).exists():
            data = read_dataset(folder / file, **options)
            X, y = Preprocessing.learn(data).apply(data), numbered(data.labels)[1]
            X = X.toarray() if sparse.issparse(X) else X
            new, rows = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 5])
            rows = rows[: most_rows * (y.max() + 1) // 2]
            sets[name] = X[rows], y[rows], X[new]
    return sets


def timed(work: Callable[[], Any], seconds: float = 0.3) -> tuple[float, Any]:
    """Return the best time of as many runs as fit in `seconds`, and the result."""
    times: list[float] = []
    while sum(times) < seconds:
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def fit(model: Any, X: Any, y: Any) -> tuple[float, Any]:
    return timed(partial(model.fit, X, y))


def agreement(one: Any, other: Any, new: Any) -> str:
    return f"{np.mean(one.predict(new) == other.predict(new)):.2%}"


def table(title: str, header: list[str], rows: Iterable[list[Any]]) -> None:
    """Print rows as they come. Floats are ratios: their geometric mean and least go below."""

    def line(cells: Iterable[Any]) -> None:
        shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("| " + " | ".join(shown) + " |", flush=True)

    print(f"\n### {title}\n")
    line(header)
    print("|---" + "|--:" * (len(header) - 1) + "|")
    kept = []
    for row in rows:
        kept.append(row)
        line(row)
    for name, summary in (("geometric mean", gmean), ("least", min)) * (len(kept) > 1):
        columns = list(zip(*kept, strict=True))[1:]
        line([f"**{name}**", *(summary(c) if isinstance(c[0], float) else "" for c in columns)])


def ms(seconds: float) -> str:
    return f"{1000 * seconds:.{2 if seconds < 0.01 else 0}f}"


def wine() -> Iterator[list[Any]]:
    X, y = load_wine(return_X_y=True)
    ours, theirs = (fit(model, scale(X), y)[0] for model in (SVC(), svm.SVC()))
    yield ["Wine", ms(ours), ms(theirs), f"{theirs / ours:.2f}", "numba" in sys.modules]


def kernels(sets: Sets) -> Iterator[list[Any]]:
    try:
        from sklearnex.svm import SVC as Intel
    except ImportError:
        Intel = None
    for name, (X, y, new) in sets.items():
        for kernel in ("rbf", "poly"):
            SVC(kernel=kernel).fit(X[:2000], y[:2000])  # load the compiled code
            for C in (1, 100):
                options: dict[str, Any] = {"kernel": kernel, "C": C, "coef0": 1}
                theirs, libsvm = fit(svm.SVC(**options), X, y)
                loose, model = fit(SVC(**options, tol=1e-3), X, y)
                tight, _ = fit(SVC(**options), X, y)
                intel = fit(Intel(**options, n_jobs=threads), X, y)[0] / loose if Intel else "–"
                case = f"{name} {X.shape[0]} × {X.shape[1]}, {kernel}, C = {C}"
                yield [
                    case,
                    ms(loose),
                    theirs / loose,
                    intel,
                    theirs / tight,
                    agreement(model, libsvm, new),
                ]


def linear(sets: Sets, folder: Path) -> Iterator[list[Any]]:
    sets = dict(sets)
    if "adult" in sets:
        X, y, new = sets.pop("adult")
        sets["adult, sparse"] = sparse.csr_matrix(X), y, sparse.csr_matrix(new)
    if (folder / "reuters21578").is_dir():
        assignment = runpy.run_path(str(Path(__file__).parents[1] / "examples/svm_assignment.py"))
        X, y, _, new, _ = assignment["reuters"](folder / "reuters21578")
        sets["Reuters, sparse"] = X, y, new
    for name, (X, y, new) in sets.items():
        SVC(kernel="linear").fit(X[:2000], y[:2000])
        ours, model = fit(SVC(kernel="linear", tol=1e-3), X, y)
        theirs, libsvm = fit(svm.SVC(kernel="linear"), X, y)
        hinge, squared = (
            fit(svm.LinearSVC(loss=loss), X, y)[0] for loss in ("hinge", "squared_hinge")
        )
        yield [
            name,
            ms(ours),
            theirs / ours,
            hinge / ours,
            squared / ours,
            agreement(model, libsvm, new),
        ]


def predict(sets: Sets) -> Iterator[list[Any]]:
    for name, (X, y, new) in sets.items():
        ours, theirs = (timed(partial(m.fit(X, y).predict, new))[0] for m in (SVC(), svm.SVC()))
        yield [name, ms(ours), theirs / ours]


def search(sets: Sets) -> Iterator[list[Any]]:
    cases = {"Wine": load_wine(return_X_y=True)}
    cases |= {
        name: sets[name][:2] for name in ("svmguide1", "spambase", "satimage") if name in sets
    }
    for name, (X, y) in cases.items():
        Cs, gammas = [0.1, 1, 10, 100], [g / X.shape[1] for g in (0.25, 1, 4)]
        mine = partial(
            tune, X, y, kernel="rbf", C=Cs, gamma=gammas, n_jobs=1 if threads == 1 else None
        )
        mine()
        ours, found = timed(mine)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        pipeline, grid = (
            make_pipeline(StandardScaler(), svm.SVC()),
            {"svc__C": Cs, "svc__gamma": gammas},
        )
        theirs, result = fit(GridSearchCV(pipeline, grid, cv=folds, refit=False), X, y)
        yield [
            name,
            ms(ours),
            theirs / ours,
            f"{found.best_score:.2%}",
            f"{result.best_score_:.2%}",
        ]


def main() -> None:
    global clock, threads
    parts = ["wine", "kernels", "linear", "predict", "tune", "memory"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=10_000, help="most rows to a pair of classes")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--busy", action="store_true", help="use one thread, and count CPU time")
    given = parser.parse_args()
    if given.busy:
        clock, threads = process_time, 1
    warnings.filterwarnings("ignore", "Liblinear", ConvergenceWarning)
    threadpool_limits(threads)
    if "memory" in given.only:  # first, because a child's peak memory starts at its parent's
        table("A large RBF fit", ["", "support vectors", "converged", "seconds", "peak MB"], [])
        program = LARGE_FIT.format(threads=threads, clock=clock.__name__)
        subprocess.run([sys.executable, "-c", program], check=True)
    sets = load(given.folder, given.rows)
    if "wine" in given.only:
        table("A small fit", ["", "ms", "SVC, ms", "× SVC", "Numba loaded"], wine())
    if "kernels" in given.only:
        header = ["", "ms", "× SVC", "× intelex", "× SVC, at our default", "same predictions"]
        table("Kernel fits, at tolerance 1e-3", header, kernels(sets))
    if "linear" in given.only:
        header = [
            "",
            "ms",
            "× SVC",
            "× LinearSVC, hinge",
            "× LinearSVC, squared",
            "same predictions",
        ]
        table("Linear fits, at tolerance 1e-3", header, linear(sets, given.folder))
    if "predict" in given.only:
        table("RBF prediction", ["", "ms", "× SVC"], predict(sets))
    if "tune" in given.only:
        table("Search", ["", "ms", "× GridSearchCV", "our best", "its best"], search(sets))


if __name__ == "__main__":
    main()

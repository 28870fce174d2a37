"""A course assignment: compare tuned kernels with one another, and with an ensemble.

    python examples/svm_assignment.py           # Wine
    python examples/svm_assignment.py FOLDER    # and whichever of these the folder holds

    clean2.data        Musk, version 2 (UCI)
    crx.data           Credit Approval (UCI)
    reuters21578/      the reut2-*.sgm files of Reuters-21578

The files may be gzipped. Every choice, of scaling, parameters or kernel, is made inside the
training rows, so the accuracies are fair estimates for new data.
"""

import html
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from kktlab.svm import SVC, read_dataset, tune
from kktlab.svm.arrays import Array, Points
from kktlab.svm.cross_validation import split
from kktlab.svm.data.cells import numbered
from kktlab.svm.data.dataset import Dataset, wine
from kktlab.svm.data.preprocessing import Preprocessing
from kktlab.tables import contents

KERNELS = ("linear", "poly", "rbf", "sigmoid")
MODELS = (*KERNELS, "network", "neighbours", "logistic", "ensemble", "commonest class")
TOPICS = ("earn", "acq", "crude", "trade", "money-fx", "interest", "ship", "grain")

# Training features, classes and groups; then the features and classes to be tested on.
Fold = tuple[Points, Array, Array | None, Points, Array]


def predictions(X: Points, y: Array, groups: Array | None, new: Points) -> dict[str, Array]:
    """Return what each model makes of the new rows."""
    found, scores = {}, {}
    for kernel in KERNELS:
        search = tune(X, y, kernel=kernel, groups=groups, folds=3, scale=False)
        found[kernel] = SVC(**search.best_params, tol=1e-3).fit(X, y).predict(new)
        scores[kernel] = search.best_score
    others = {
        "network": MLPClassifier((50,), max_iter=100, learning_rate_init=0.01, random_state=0),
        "neighbours": KNeighborsClassifier(5),
        "logistic": LogisticRegression(max_iter=1000),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the network has a fixed budget
        found |= {name: model.fit(X, y).predict(new) for name, model in others.items()}

    # The best SVM votes with the other three, and breaks ties.
    one_vote = np.eye(y.max() + 1)
    svm = found[max(scores, key=scores.__getitem__)]
    votes = 1.5 * one_vote[svm] + sum(one_vote[found[name]] for name in others)
    commonest = np.full(new.shape[0], np.bincount(y).argmax())
    return found | {"ensemble": votes.argmax(axis=1), "commonest class": commonest}


def five_folds(data: Dataset) -> Iterator[Fold]:
    y = numbered(data.labels)[1]
    for train, test in split(y, data.groups, folds=5, seed=0):
        prepare = Preprocessing.learn(data.rows(train)).apply
        groups = None if data.groups is None else data.groups[train]
        yield prepare(data.rows(train)), y[train], groups, prepare(data.rows(test)), y[test]


def reuters(folder: Path) -> Fold:
    """Return the ModApte split's stories that have just one topic, of eight, as TF-IDF vectors."""
    stories: dict[str, list[tuple[str, int]]] = {"TRAIN": [], "TEST": []}
    story = r'TOPICS="YES" LEWISSPLIT="(TRAIN|TEST)".*?<TOPICS>(.*?)</TOPICS>.*?<TEXT(.*?)</TEXT>'
    for path in sorted(folder.glob("reut2-*.sgm*")):
        for part, topics, text in re.findall(story, contents(path).decode("latin-1"), re.DOTALL):
            topic = topics.removeprefix("<D>").removesuffix("</D>")
            if topic in TOPICS:
                words = html.unescape(re.sub(r"<[^>]*>", " ", text.partition(">")[2]))
                stories[part].append((words, TOPICS.index(topic)))
    (train, y), (test, y_test) = (zip(*part, strict=True) for part in stories.values())
    words = TfidfVectorizer(stop_words="english", min_df=3, sublinear_tf=True)
    return words.fit_transform(train), np.array(y), None, words.transform(test), np.array(y_test)


def studies(folder: Path | None) -> Iterator[tuple[str, Iterator[Fold]]]:
    yield "Wine", five_folds(wine())
    if folder is None:
        return
    for path in sorted(folder.glob("crx.data*"))[:1]:
        yield "Credit Approval", five_folds(read_dataset(path, "last"))
    for path in sorted(folder.glob("clean2.data*"))[:1]:
        # A molecule has many rows, all alike. Split them, and the test rows are as good as seen.
        yield "Musk, by molecule", five_folds(read_dataset(path, "last", group=1, drop=[2]))
    if (folder / "reuters21578").is_dir():
        yield "Reuters", iter([reuters(folder / "reuters21578")])


def main(folder: Path | None = None) -> None:
    print("| Accuracy, % | " + " | ".join(MODELS) + " |")
    print("|---" + "|--:" * len(MODELS) + "|")
    for name, folds in studies(folder):
        right: dict[str, list[bool]] = {model: [] for model in MODELS}
        for X, y, groups, new, truth in folds:
            for model, predicted in predictions(X, y, groups, new).items():
                right[model] += list(predicted == truth)
        cells = (f"{100 * np.mean(right[model]):.1f}" for model in MODELS)
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] and not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:2]))

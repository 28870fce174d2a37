"""What the commands say about a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kktlab.document import Document, Explained, Section, Sentence, Table, say
from kktlab.svm.arrays import Array
from kktlab.svm.data.cells import MISSING, folded
from kktlab.svm.kernels import Kernel

_SYMBOLS = {"gamma": "γ", "coef0": "r", "degree": "p"}


def percent(share: float) -> str:
    """Return a percentage, never rounded up to a perfect score.

    >>> percent(0.9876), percent(0.99999), percent(1)
    ('98.8%', '99.9%', '100.0%')
    """
    return "–" if np.isnan(share) else f"{min(share, 0.999 if share < 1 else 1):.1%}"


def describe(kernel: Kernel, C: float) -> str:
    """Return a kernel and its parameters in words.

    >>> describe(Kernel("rbf", gamma=0.5), 10)
    'rbf kernel exp(−γ‖x − z‖²) with γ = 0.5, C = 10'
    """
    values = [
        f"{_SYMBOLS[name]} = {getattr(kernel, name):.4g}" for name in kernel.family.parameters
    ]
    return f"{kernel.name} kernel {kernel.family.formula} with {', '.join([*values, f'C = {C:g}'])}"


def pca_words(pca: float) -> str:
    return f"PCA to {100 * pca:g}% of variance" if pca < 1 else f"PCA to {pca:g}"


@dataclass(frozen=True)
class Confusion:
    """`counts[i, j]` rows of class i were put in class j."""

    classes: Sequence[str]
    counts: Array

    @classmethod
    def of(cls, classes: Sequence[str], true: Array, predicted: Array) -> "Confusion":
        k = len(classes)
        return cls(classes, np.bincount(true * k + predicted, minlength=k * k).reshape(k, k))

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    def section(self) -> Section:
        rows = tuple(
            (name, *row) for name, row in zip(self.classes, self.counts.tolist(), strict=True)
        )
        commonest = percent(self.counts.sum(axis=1).max() / self.counts.sum())
        return Section(
            "Confusion",
            (
                Table(rows, ("true \\ predicted", *self.classes)),
                say("Always guessing the commonest class would score {}.", commonest),
            ),
        )

    def as_data(self) -> dict[str, Any]:
        counts = self.counts.tolist()
        return {"accuracy": self.accuracy, "classes": list(self.classes), "confusion": counts}


@dataclass(frozen=True)
class Predictions(Explained):
    """A class for each row of a file, and how they compare with any labels that it has."""

    classes: Sequence[str]
    predicted: Array
    labels: Array
    notes: tuple[Sentence, ...]

    @property
    def confusion(self) -> Confusion | None:
        known = self.labels != MISSING
        if not known.any():
            return None
        names = {folded(name): name for name in self.classes}
        for label in sorted(set(self.labels[known])):
            names.setdefault(folded(label), label)  # a class that the model has never met
        if len(names) > 2 * len(self.classes) + 10:
            return None  # whatever that column holds, it is not the labels
        place = {key: i for i, key in enumerate(names)}
        true, predicted = (
            np.array([place[folded(label)] for label in column[known]])
            for column in (self.labels, self.predicted)
        )
        return Confusion.of(list(names.values()), true, predicted)

    def document(self) -> Document:
        data, confusion = Section("Data", self.notes), self.confusion
        if confusion is None:
            rows = tuple((name, int((self.predicted == name).sum())) for name in self.classes)
            return Document((Table(rows, ("predicted", "rows")), data))
        words = "Accuracy {} on the {} rows that have a label."
        headline = say(words, percent(confusion.accuracy), int(confusion.counts.sum()))
        return Document((headline, data, confusion.section()))

    def as_data(self) -> dict[str, Any]:
        confusion = self.confusion
        return {
            **(confusion.as_data() if confusion else {}),
            "predictions": self.predicted.tolist(),
        }

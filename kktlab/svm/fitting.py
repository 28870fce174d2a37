"""From a data set to a model that can be saved, with its certificate and its accuracy."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kktlab.document import Document, Explained, Section, Sentence, say
from kktlab.errors import DataError
from kktlab.svm.certificate import Certificate
from kktlab.svm.cross_validation import Progress, Protocol, Trial, cross_predict
from kktlab.svm.data.cells import numbered
from kktlab.svm.data.dataset import Dataset
from kktlab.svm.data.preprocessing import Preprocessing
from kktlab.svm.estimator import SVC
from kktlab.svm.reports import Confusion, describe, percent
from kktlab.svm.saved import Model
from kktlab.svm.solver.hard_margin import InseparableError


@dataclass(frozen=True)
class Fit(Explained):
    """An SVM trained on every row. `confusion` comes from cross-validation, if there was any."""

    model: Model
    estimator: SVC
    certificate: Certificate
    training_accuracy: float
    confusion: Confusion | None
    folds: int
    notes: tuple[Sentence, ...]
    warnings: tuple[Sentence, ...]

    def document(self) -> Document:
        svc, confusion = self.estimator, self.confusion
        assert svc.kernel_
        on_training = percent(self.training_accuracy)
        if confusion:
            words = "Accuracy {} in {}-fold cross-validation ({} on the training rows)."
            headline = say(words, percent(confusion.accuracy), self.folds, on_training)
        else:
            headline = say(
                "Accuracy {} on the training rows, with no cross-validation.", on_training
            )
        model = [
            say("{}.", describe(svc.kernel_, svc.C)),
            say("Support vectors: {} of {} rows.", len(svc.support_), svc.shape_fit_[0]),
        ]
        if len(svc.classes_) > 2:
            model.append(
                say("{} pairs of classes vote. Their objectives are summed.", len(svc.n_iter_))
            )
        elif np.isfinite(svc.margin_):
            model.append(say("The margin 1/‖w‖ is {}.", f"{svc.margin_:.6g}"))
        return Document(
            (
                *self.warnings,
                headline,
                self.certificate.verdict,
                Section("Data", self.notes),
                Section("Model", tuple(model)),
                *([confusion.section()] if confusion else []),
                *self.certificate.sections(),
            )
        )

    def as_data(self) -> dict[str, Any]:
        svc = self.estimator
        assert svc.kernel_
        return {
            "objective": float(np.sum(svc.dual_objective_)),
            "converged": svc.converged_,
            "kernel": svc.kernel_.name,
            "C": svc.C,
            **{name: getattr(svc.kernel_, name) for name in svc.kernel_.family.parameters},
            "rows": svc.shape_fit_[0],
            "features": svc.shape_fit_[1],
            "support_vectors": len(svc.support_),
            "classes": self.model.classes,
            "training_accuracy": self.training_accuracy,
            "folds": self.folds,
            **(self.confusion.as_data() if self.confusion else {}),
            "certificate": self.certificate.as_data(),
        }


def fit_dataset(
    data: Dataset,
    svc: SVC,
    protocol: Protocol,
    pca: float | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit `svc` on all of `data`, then cross-validate it, unless the protocol has 0 folds."""
    names, classes = numbered(data.labels)
    preprocessing = Preprocessing.learn(data, protocol.scale, pca)
    X = preprocessing.apply(data)
    svc.set_params(class_weight="balanced" if protocol.balanced else None)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            svc.fit(X, classes)
        except InseparableError as error:  # the user knows the rows by their lines in the file
            lines = re.sub(
                r"X\[(\d+)\]", lambda row: f"(line {data.lines[int(row[1])]})", str(error)
            )
            raise DataError(lines.replace("C=1", "-C 1")) from None
    troubles = [say("{}", str(w.message)) for w in caught if w.category is ConvergenceWarning]
    assert data.layout and svc.kernel_
    model = Model(data.layout, preprocessing, svc.training_.classifier, names, svc.converged_)

    confusion, folds = None, 0
    if protocol.folds:
        trial = Trial(svc.kernel_, pca)
        predicted, converged, folds = cross_predict(
            data, classes, [trial], [svc.C], protocol, progress
        )
        if converged.all():
            confusion = Confusion.of(names, classes, predicted[0, 0])
        else:
            troubles.append(say("A fit in the cross-validation failed, so it gives no accuracy."))
    notes = (*data.notes, *_preparation(preprocessing, protocol.scale))
    accuracy = float(svc.score(X, classes))
    return Fit(
        model, svc, svc.certificate(X, classes), accuracy, confusion, folds, notes, tuple(troubles)
    )


def _preparation(preprocessing: Preprocessing, scale: bool) -> list[Sentence]:
    notes = []
    if scale and len(preprocessing.scale):
        sparse = preprocessing.shift is None
        target = "a largest size of 1" if sparse else "mean 0 and variance 1"
        notes.append(say("Numbers are scaled to {}, by the training rows alone.", target))
    if preprocessing.components is not None:
        notes.append(say("Principal components kept: {}.", preprocessing.width))
    return notes

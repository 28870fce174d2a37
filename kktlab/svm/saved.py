"""A trained model with its preprocessing, and the JSON file that holds it."""

import json
import os
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from kktlab.errors import DataError
from kktlab.files import replacing
from kktlab.svm.arrays import Array
from kktlab.svm.classifier import Classifier
from kktlab.svm.data.dataset import Dataset, Layout
from kktlab.svm.data.preprocessing import Preprocessing
from kktlab.svm.kernels import KERNELS, Kernel
from kktlab.tables import contents

FORMAT, VERSION = "kktlab-svm", 1


@dataclass(frozen=True)
class Model:
    """All that it takes to go from a row of a file to its class."""

    layout: Layout
    preprocessing: Preprocessing
    classifier: Classifier
    classes: list[str]
    converged: bool

    def predict(self, data: Dataset) -> Array:
        winners = self.classifier.winners(self.preprocessing.apply(data))
        return np.asarray(np.array(self.classes, dtype=object)[winners])

    def save(self, path: str | os.PathLike[str]) -> None:
        stored = {"format": FORMAT, "version": VERSION, **asdict(self)}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(stored, default=_plain), encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Read a saved model. The file holds only numbers and names, so nothing in it is run."""
        raw = contents(path)
        try:
            stored = json.loads(raw)
            if stored["format"] != FORMAT:
                raise ValueError
            if stored["version"] <= VERSION:
                return _model(stored)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            raise DataError(
                f"{path} is not a saved model, or is damaged. Make one with kktlab svm fit --save."
            ) from None
        raise DataError(f"{path} was saved by a later version of kktlab. Upgrade kktlab.")


def _plain(value: Any) -> Any:
    if not sparse.issparse(value):
        return value.tolist()
    return {"data": value.data, "indices": value.indices, "indptr": value.indptr}


def _model(stored: Any) -> Model:
    layout, classes = Layout(**stored["layout"]), [str(name) for name in stored["classes"]]
    preprocessing = _preprocessing(stored["preprocessing"], layout)
    classifier = _classifier(stored["classifier"], len(classes), preprocessing.width)
    return Model(layout, preprocessing, classifier, classes, bool(stored["converged"]))


def _preprocessing(stored: Any, layout: Layout) -> Preprocessing:
    columns = (
        [*layout.numeric, *layout.categorical, layout.label] if layout.names else layout.numeric
    )
    _require(all(type(j) is int and 0 <= j < (len(layout.names) or 2**31) for j in columns))
    _require(all(isinstance(name, str) for name in layout.names))
    d = len(layout.numeric) if layout.names else layout.numeric[1] - layout.numeric[0] + 1
    levels = [[str(level) for level in column] for column in stored["levels"]]
    _require(len(levels) == len(layout.categorical))
    shift = None if stored["shift"] is None else _array(stored["shift"], d)
    fill, scale, mean, components = (
        _array(stored["fill"], d),
        _array(stored["scale"], d),
        None,
        None,
    )
    _require((scale > 0).all() and not (levels and shift is None))
    if stored["components"] is not None:
        mean = _array(stored["mean"], d + sum(map(len, levels)))
        components = _array(stored["components"], len(stored["components"]), len(mean))
    return Preprocessing(fill, shift, scale, levels, mean, components)


def _classifier(stored: Any, k: int, width: int) -> Classifier:
    given = stored["kernel"]
    gamma, coef0, degree = _array(
        [given[name] for name in ("gamma", "coef0", "degree")], 3
    ).tolist()
    counts = _array(stored["counts"], k).astype(int)
    _require(given["name"] in KERNELS and k > 1 and counts.min() >= 0 and 0 <= degree <= 1000)
    n, vectors = counts.sum(), stored["support_vectors"]
    if isinstance(vectors, dict):
        data = _array(vectors["data"], len(vectors["data"]))
        vectors = sparse.csr_array((data, vectors["indices"], vectors["indptr"]), shape=(n, width))
        vectors.check_format(full_check=True)
    else:
        vectors = _array(vectors, n, width)
    return Classifier(
        Kernel(given["name"], gamma, coef0, int(degree)),
        vectors,
        counts,
        _array(stored["coefficients"], k - 1, n),
        _array(stored["intercepts"], k * (k - 1) // 2),
    )


def _array(stored: Any, *shape: int) -> Array:
    array = np.array(stored, dtype=float)
    _require(array.shape == shape and np.isfinite(array).all())
    return array


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError

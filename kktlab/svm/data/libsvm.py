"""LIBSVM's format: on each line a label, then index:value for each feature that is not zero."""

import re

import numpy as np
from scipy import sparse

from kktlab.errors import DataError, LimitError
from kktlab.svm.arrays import Array, Points
from kktlab.svm.data import cells

MOST_FEATURES = 2**22
_START = re.compile(
    rb"^[ \t]*[^\s,;:]+[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\deE]+([ \t]+\d+:|[ \t]*(#|$))", re.M
)


def is_libsvm(raw: bytes) -> bool:
    head = raw[:20_000].replace(b"\0", b"").replace(b"\r", b"\n")  # whatever the encoding
    rows = [line for line in head.split(b"\n") if len(line.partition(b"#")[0].split()) > 1]
    return 2 * sum(bool(_START.match(row)) for row in rows) >= max(len(rows), 1)


def parse(text: str, source: str) -> tuple[Points, Array, list[int]]:
    """Return the features, with index j in column j; the labels; and each row's line.

    >>> X, labels, lines = parse("+1 1:0.5 3:2  # a remark\\n\\n-1 2:7", "data")
    >>> X.toarray().tolist(), labels.tolist(), lines
    ([[0.0, 0.5, 0.0, 2.0], [0.0, 0.0, 7.0, 0.0]], ['+1', '-1'], [1, 3])
    """
    labels, lines, starts = [], [], [0]
    indices: list[int] = []
    values: list[float] = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        labels.append(cells.MISSING if ":" in words[0] else words.pop(0))
        try:
            pairs = [word.split(":") for word in words if not word.startswith("qid:")]
            row = {int(index): float(value) for index, value in pairs}
            if (
                len(row) < len(pairs)
                or min(row, default=0) < 0
                or not abs(sum(row.values())) < np.inf
            ):
                raise ValueError
        except ValueError:
            raise DataError(
                f"{source}, line {number}: {line[:50]!r} is not in LIBSVM's format. Write a "
                "label, then index:value with each index once and each value a finite number."
            ) from None
        indices += row
        values += row.values()
        lines.append(number)
        starts.append(len(indices))
    width = max(indices, default=1) + 1
    if width > MOST_FEATURES:
        raise LimitError(f"{source} has indices above {MOST_FEATURES:,}. Number them from 1.")
    X = sparse.csr_array((values, indices, starts), shape=(len(labels), width))
    X.sort_indices()
    return X, cells.labels(labels), lines

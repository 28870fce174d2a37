"""Read a file to be classified, laid out as the training file was."""

import os
from dataclasses import replace

from kktlab.document import say
from kktlab.errors import DataError
from kktlab.svm.data import libsvm
from kktlab.svm.data.cells import MISSING
from kktlab.svm.data.columns import Columns
from kktlab.svm.data.dataset import Dataset, Layout, from_columns, table_or_text


def read_new_rows(
    path: str | os.PathLike[str],
    layout: Layout,
    header: bool | None = None,
    sheet: str | None = None,
) -> tuple[Dataset, list[list[str]]]:
    """Return the rows' features, and their text under a header, to write predictions beside."""
    table = table_or_text(path, sheet)
    if isinstance(table, str) == bool(layout.names):
        wanted = "a table" if layout.names else "a file in LIBSVM's format"
        raise DataError(f"The model was trained on {wanted}, and {path} is not one. Use the same.")
    if isinstance(table, str):
        X, labels, lines = libsvm.parse(table, str(path))
        first, last = layout.numeric
        X.resize(len(labels), last + 1)  # the model knows nothing of later features
        data, form = Dataset.of_arrays(X[:, first:], labels), "LIBSVM format"
        text = [
            ["line", "label"],
            *([str(n), label] for n, label in zip(lines, labels, strict=True)),
        ]
    else:
        columns = Columns.of(table, header, layout.names if layout.named else ())
        data, form = from_columns(columns, _located(columns, layout)), table.form
        names = [name or f"column {j + 1}" for j, name in enumerate(columns.names)]
        text = [names, *map(list, zip(*columns.cells, strict=True))]
    labelled = int((data.labels != MISSING).sum())
    note = say(
        "{} ({}). Rows: {}, of which {} have a label.", str(path), form, len(text) - 1, labelled
    )
    return replace(data, notes=(note,)), text


def _located(columns: Columns, layout: Layout) -> Layout:
    """Find the model's columns: by name if both files have names, or else by position."""
    features = sorted(layout.numeric + layout.categorical)
    everything = list(range(len(layout.names)))
    if layout.named and columns.named and columns.names != layout.names:
        place = {j: columns.named_as(layout.names[j]) for j in (*features, layout.label)}
        lost = [layout.names[j] or f"column {j + 1}" for j in features if len(place[j]) != 1]
        if lost:
            raise DataError(
                f"{columns.source} needs exactly one column called {', '.join(lost[:5])}. "
                "Name the columns as they were named for training."
            )
        found = {j: matches[0] for j, matches in place.items() if matches}
    else:
        unlabelled = [j for j in everything if j != layout.label]
        fitting = [js for js in (everything, unlabelled, features) if len(js) == len(columns.names)]
        if not fitting:
            raise DataError(
                f"{columns.source} has {len(columns.names)} columns, and the training file had "
                f"{len(everything)}. Give the same columns, with or without the label."
            )
        found = {j: i for i, j in enumerate(fitting[0])}
    return replace(
        layout,
        numeric=[found[j] for j in layout.numeric],
        categorical=[found[j] for j in layout.categorical],
        label=found.get(layout.label, -1),
    )

"""Read a file to be classified, laid out as the training file was."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kktlab.document import Sentence, listing, say
from kktlab.errors import DataError
from kktlab.svm.data import libsvm
from kktlab.svm.data.cells import MISSING, folded
from kktlab.svm.data.columns import Columns
from kktlab.svm.data.dataset import Dataset, Layout, from_columns, table_or_text
from kktlab.tables import Table

Levels = Sequence[Sequence[str]]  # for each column of categories, those that the model has met


@dataclass(frozen=True)
class NewRows:
    """The rows' features, and their text under a header, to write predictions beside."""

    data: Dataset
    text: list[list[str]]
    separator: str = ","


def read_new_rows(
    path: str | os.PathLike[str],
    layout: Layout,
    levels: Levels,
    header: bool | None = None,
    sheet: str | None = None,
) -> NewRows:
    table = table_or_text(path, sheet)
    if isinstance(table, str) == bool(layout.names):
        wanted = "a table" if layout.names else "a file in LIBSVM's format"
        raise DataError(f"The model was trained on {wanted}, and {path} is not one. Use the same.")
    if isinstance(table, str):
        return _from_libsvm(table, str(path), layout)

    if header is None and _starts_with_data(table, layout, levels):
        header = False
    columns = Columns.of(table, header, layout.names if layout.named else ())
    notes = [say("The table starts at line {}.", table.lines[0])] * bool(table.title)
    if layout.named and columns.named:
        found = _by_name(columns, layout)
    else:
        columns, found = _by_position(columns, layout, len(table.rows[0]))
        notes.append(say("Columns are matched to the training file's by position."))
    located = replace(
        layout,
        numeric=[found[j] for j in layout.numeric],
        categorical=[found[j] for j in layout.categorical],
        label=found.get(layout.label, -1),
    )
    data = from_columns(columns, located)
    notes += _strangers(data, levels, [columns.title(j) for j in located.categorical])
    form = f"{table.form}, with {'a' if columns.named else 'no'} header"
    names = [name or f"column {j + 1}" for j, name in enumerate(columns.names)]
    text = [names, *map(list, zip(*columns.cells, strict=True))]
    return NewRows(_described(data, str(path), form, notes), text, table.separator)


def _from_libsvm(text: str, source: str, layout: Layout) -> NewRows:
    X, labels, lines = libsvm.parse(text, source)
    first, last = layout.numeric
    unknown = len({j for j in X.indices.tolist() if not first <= j <= last})
    words = "Features ignored, as the model knows only indices {} to {}: {}."
    notes = [say(words, first, last, unknown)] * bool(unknown)
    X.resize(len(labels), last + 1)
    data = _described(Dataset.of_arrays(X[:, first:], labels), source, "LIBSVM format", notes)
    rows = ([str(line), label] for line, label in zip(lines, labels, strict=True))
    return NewRows(data, [["line", "label"], *rows])


def _described(data: Dataset, source: str, form: str, notes: list[Sentence]) -> Dataset:
    labelled = int((data.labels != MISSING).sum())
    words = "{} ({}). Rows: {}, of which {} have a label."
    gaps = [say("Missing values: {}.", data.gaps)] * bool(data.gaps)
    return replace(
        data, notes=(say(words, source, form, len(data.labels), labelled), *notes, *gaps)
    )


def _starts_with_data(table: Table, layout: Layout, levels: Levels) -> bool:
    """Does the first row hold the model's categories, rather than the names of its columns?"""
    top = [folded(cell) for cell in table.rows[0]]
    known, names = set().union(*levels), set(map(folded, layout.names)) - {MISSING}
    categories = sum(cell in known for cell in top)
    return 2 * categories > len(levels) and categories > sum(cell in names for cell in top)


def _strangers(data: Dataset, levels: Levels, titles: list[str]) -> Iterator[Sentence]:
    for column, known, title in zip(data.categories.T, levels, titles, strict=True):
        if new := sorted(set(column) - {*known, MISSING}):
            shown = listing([*(name[:30] for name in new[:5]), *["…"] * (len(new) > 5)])
            yield say("In {}, these are new to the model and count as none: {}.", title, shown)


def _by_name(columns: Columns, layout: Layout) -> dict[int, int]:
    """Return the place in this file of each column of the training file."""
    if columns.names == layout.names:
        return {j: j for j in range(len(layout.names))}
    features = sorted(layout.numeric + layout.categorical)
    place = {j: columns.named_as(layout.names[j]) for j in (*features, layout.label)}
    lost = [layout.names[j] or f"column {j + 1}" for j in features if len(place[j]) != 1]
    if lost:
        raise DataError(
            f"{columns.source} needs exactly one column called {', '.join(lost[:5])}. "
            "Name the columns as they were named for training."
        )
    return {j: matches[0] for j, matches in place.items() if matches}


def _by_position(columns: Columns, layout: Layout, width: int) -> tuple[Columns, dict[int, int]]:
    """Do the same by counting. `width` includes empty last columns, which may be missing values."""
    features = sorted(layout.numeric + layout.categorical)
    everything = list(range(len(layout.names)))
    unlabelled = [j for j in everything if j != layout.label]
    readings = [
        {j: i for i, j in enumerate(given)}
        for given in (features, unlabelled, everything)
        if len(columns.names) <= len(given) <= width
    ]
    if not readings:
        raise DataError(
            f"{columns.source} has {len(columns.names)} columns, and the training file had "
            f"{len(everything)}. Give the same columns, with or without the label."
        )
    if any(reading[j] != readings[0][j] for reading in readings for j in features):
        raise DataError(
            f"Every line of {columns.source} ends in an empty cell, so its columns can be matched "
            "in two ways. Write ? there for a missing value, or delete the last separator."
        )
    blanks = len(readings[0]) - len(columns.names)
    cells = columns.cells + [[""] * len(columns.lines)] * blanks
    return replace(columns, names=columns.names + [""] * blanks, cells=cells), readings[0]

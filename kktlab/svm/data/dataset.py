"""Labelled data, read from a table or a LIBSVM file."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kktlab.document import Sentence, listing, say
from kktlab.errors import DataError
from kktlab.files import decode
from kktlab.svm.arrays import Array, Points
from kktlab.svm.data import cells, libsvm
from kktlab.svm.data.columns import Columns
from kktlab.tables import Table, contents, table_from

MOST_CLASSES = 200
MOST_CATEGORIES = 1000


@dataclass(frozen=True)
class Layout:
    """Where a file keeps its features and its label, so that a later file can be read alike.

    Columns count from 0. A LIBSVM file has no names, and `numeric` holds its first and last index.
    """

    names: list[str]
    named: bool  # by a header
    numeric: list[int]
    categorical: list[int] = field(default_factory=list)
    label: int = -1
    decimal_mark: str | None = None


@dataclass(frozen=True)
class Dataset:
    """Rows of numbers (NaN where missing) and of categories, with their labels and groups."""

    numbers: Points
    categories: Array
    labels: Array
    groups: Array | None = None
    layout: Layout | None = None
    lines: Sequence[int] = ()  # where each row is in its file
    notes: tuple[Sentence, ...] = ()  # what was read

    @classmethod
    def of_arrays(cls, X: Points, y: Any, groups: Any = None) -> "Dataset":
        groups = None if groups is None else np.asarray(groups)
        return cls(X, np.empty((X.shape[0], 0), dtype=object), np.asarray(y), groups)

    @property
    def gaps(self) -> int:
        """How many values are missing."""
        dense = isinstance(self.numbers, np.ndarray)
        numbers = np.isnan(self.numbers if dense else self.numbers.data).sum()
        return int(numbers + (self.categories == cells.MISSING).sum())

    def rows(self, rows: Array) -> "Dataset":
        """Return the features and labels of some rows."""
        return Dataset(self.numbers[rows], self.categories[rows], self.labels[rows])


def read_dataset(
    path: str | os.PathLike[str],
    label: str | int | None = None,
    *,
    drop: Sequence[str | int] = (),
    group: str | int | None = None,
    category: Sequence[str | int] = (),
    header: bool | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read training data. A column is given by its name, its number from 1, "first" or "last"."""
    table = table_or_text(path, sheet)
    if isinstance(table, str):
        if (
            drop
            or category
            or group is not None
            or str(label).lower() not in ("none", "1", "first")
        ):
            raise DataError(f"{path} is a LIBSVM file, whose label comes first. Name no columns.")
        return _described(_from_libsvm(table, str(path)), str(path), "LIBSVM format")
    columns = Columns.of(table, header, [label, group, *drop, *category], label)
    if label is None:
        raise DataError(f"Say which column holds the class, with --label. {columns.choices}")
    grouping = None if group is None else columns.find(group)
    layout, unused = _layout(columns, columns.find(label), grouping, drop, category)
    data = from_columns(columns, layout)
    groups = None if grouping is None else cells.labels(columns.cells[grouping])
    form = f"{table.form}, with {'a' if layout.named else 'no'} header"
    notes = [say("The class is in {}.", columns.title(layout.label))]
    if groups is not None and grouping is not None:
        count, title = len(set(groups)), columns.title(grouping)
        notes.append(say("Each of the {} groups in {} stays within one fold.", count, title))
    if layout.categorical:
        names = (columns.names[j] or j + 1 for j in layout.categorical[:20])
        more = " and others" * (len(layout.categorical) > 20)
        notes.append(say("Columns read as categories: {}{}.", listing(names), more))
    for j in (layout.label, *layout.categorical, *([] if grouping is None else [grouping])):
        if merged := cells.merged(columns.cells[j]):
            shown = listing([*merged[:5], *["…"] * (len(merged) > 5)])
            notes.append(say("In {}, these are read as one: {}.", columns.title(j), shown))
    if unused:
        notes.append(say("Left out: {}.", listing(map(columns.title, unused))))
    if table.title:
        notes.append(say("The table starts at line {}.", table.lines[0]))
    for j in layout.numeric:
        if columns.counts_rows(j):
            notes.append(say("Is {} only a row's number? If so, --drop it.", columns.title(j)))
    return _described(replace(data, groups=groups, notes=tuple(notes)), str(path), form)


def wine() -> Dataset:
    """Return the Wine data of Forina and others, as scikit-learn ships it."""
    from sklearn.datasets import load_wine

    shipped = load_wine()
    names, d = [*shipped.feature_names, "cultivar"], len(shipped.feature_names)
    data = Dataset.of_arrays(shipped.data, shipped.target.astype(str).astype(object))
    layout = Layout(names, True, list(range(d)), label=d)
    data = replace(data, layout=layout, lines=range(1, len(data.labels) + 1))
    return _described(data, "Wine", "the demonstration, as scikit-learn ships it")


def table_or_text(path: str | os.PathLike[str], sheet: str | None) -> Table | str:
    """Return the table in a file, or its text if it is in LIBSVM's format."""
    raw = contents(path)
    if sheet is None and libsvm.is_libsvm(raw):
        return decode(raw, str(path))
    return table_from(raw, str(path), sheet)


def from_columns(columns: Columns, layout: Layout) -> Dataset:
    """Read the columns that `layout` names. With no label column, every label is missing."""
    n = len(columns.lines)
    mark = cells.decimal_mark([columns.cells[j] for j in layout.numeric]) or layout.decimal_mark
    numbers = np.empty((n, len(layout.numeric)))
    for k, j in enumerate(layout.numeric):
        numbers[:, k] = cells.numbers(columns.cells[j], mark, columns.place_in(j))
    categories = np.empty((n, len(layout.categorical)), dtype=object)
    for k, j in enumerate(layout.categorical):
        categories[:, k] = cells.categories(columns.cells[j])
    labels = cells.labels(columns.cells[layout.label] if layout.label >= 0 else [""] * n)
    return Dataset(
        numbers, categories, labels, None, replace(layout, decimal_mark=mark), columns.lines
    )


def _from_libsvm(text: str, source: str) -> Dataset:
    X, labels, lines = libsvm.parse(text, source)
    first = 0 if X.nnz and X.indices.min() == 0 else 1
    layout = Layout([], False, [first, X.shape[1] - 1])
    return replace(Dataset.of_arrays(X[:, first:], labels), layout=layout, lines=lines)


def _layout(
    columns: Columns,
    label: int,
    group: int | None,
    drop: Sequence[str | int],
    category: Sequence[str | int],
) -> tuple[Layout, list[int]]:
    """Decide what each column is, and return the unused ones too."""
    dropped, forced = set(map(columns.find, drop)), set(map(columns.find, category))
    if label in dropped or label == group:
        raise DataError(f"{columns.title(label)} is the label. Do not drop it or group by it.")
    numeric, categorical, unused = [], [], []
    for j, column in enumerate(columns.cells):
        if j in (label, group):
            continue
        index = columns.named and not columns.names[j] and columns.counts_rows(j)
        if j in dropped or index:
            unused.append(j)
        elif not any(cell.strip() not in ("", cells.MISSING) for cell in column):
            unused += [j] if columns.named and columns.names[j] else []
        elif j not in forced and cells.holds_numbers(column):
            numeric.append(j)
        else:
            kinds = len(set(column))
            if kinds > MOST_CATEGORIES or (j not in forced and kinds > max(10, len(column) / 2)):
                raise DataError(
                    f"{columns.source}: {columns.title(j)} has {kinds} different values, such as "
                    f"{column[0][:40]!r}: too many for categories. Leave it out: --drop {j + 1}."
                )
            categorical.append(j)
    if not numeric + categorical:
        raise DataError(f"{columns.source} has no features. It needs a column beside the label.")
    return Layout(columns.names, columns.named, numeric, categorical, label), unused


def _described(data: Dataset, source: str, form: str) -> Dataset:
    """Leave out the rows with no label, check the classes, and say what was read."""
    labelled = np.flatnonzero(data.labels != cells.MISSING)
    notes = list(data.notes)
    if lost := len(data.labels) - len(labelled):
        first = data.lines[data.labels.tolist().index(cells.MISSING)]
        notes.append(say("Rows left out for having no label: {}, from line {}.", lost, first))
        groups = None if data.groups is None else data.groups[labelled]
        lines = [data.lines[i] for i in labelled.tolist()]
        data = replace(data.rows(labelled), groups=groups, layout=data.layout, lines=lines)
    names, counts = cells.numbered(data.labels)[0], Counter(data.labels)
    if not 2 <= len(names) <= min(MOST_CLASSES, max(10, len(labelled) // 2)):
        raise DataError(
            f"{source} has {len(names)} different label{'s' * (len(names) != 1)} in "
            f"{len(labelled)} rows. A classifier needs from 2 to {MOST_CLASSES} classes, each "
            "with several rows. Check --label."
        )
    if gaps := data.gaps:
        notes.append(say("Missing values: {}.", gaps))
    sizes = len(labelled), data.numbers.shape[1], data.categories.shape[1]
    return replace(
        data,
        notes=(
            say("{} ({}).", source, form),
            say("Rows: {}. Numeric features: {}. Categorical: {}.", *sizes),
            say("Classes: {}.", listing(say("{} ({})", name, counts[name]) for name in names)),
            *notes,
        ),
    )

"""A table seen as columns, which users name or number."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from kktlab.errors import DataError
from kktlab.svm.data.cells import Place, folded, holds_numbers, is_gap, looks_numeric
from kktlab.tables import Table

Column = str | int  # a name, a number counted from 1 (or back from −1), "first" or "last"


@dataclass(frozen=True)
class Columns:
    source: str
    names: list[str]  # empty strings where there is no header
    named: bool
    cells: list[Sequence[str]]
    lines: list[int]

    @classmethod
    def of(
        cls,
        table: Table,
        header: bool | None,
        mentioned: Sequence[Column | None] = (),
        label: Column | None = None,
    ) -> "Columns":
        """Split a table. Unless `header` says, decide from it and from the names `mentioned`."""
        everything: list[Sequence[str]] = list(zip(*table.rows, strict=True))
        while not "".join(everything[-1]).strip():  # a separator at the end of every line
            everything.pop()
        _check_lengths(table, len(everything))
        bare = cls(table.source, [""] * len(everything), False, everything, table.lines)
        if not (bare._starts_with_header(mentioned, label) if header is None else header):
            return bare
        if len(table.rows) < 2:
            raise DataError(f"{table.source} has a header but no rows. Check the file.")
        names = [column[0].strip() for column in everything]
        return cls(table.source, names, True, [c[1:] for c in everything], table.lines[1:])

    def named_as(self, name: str) -> list[int]:
        """Return the columns with this name: exactly, or else apart from case and spacing."""
        exact = [j for j, own in enumerate(self.names) if own == name]
        return exact or [j for j, own in enumerate(self.names) if _key(own) == _key(name)]

    def find(self, column: Column) -> int:
        name, width = str(column).strip(), len(self.names)
        matches = self.named_as(name) if name and isinstance(column, str) else []
        if len(matches) > 1:
            numbers = " or ".join(str(j + 1) for j in matches)
            raise DataError(f"{self.source} has several columns called {name}. Say {numbers}.")
        if matches:
            return matches[0]
        number = _position(name)
        if number is not None and 1 <= abs(number) <= width:
            return number - 1 if number > 0 else width + number
        hint = "".join(f"Did you mean {near}? " for near in get_close_matches(name, self.names, 1))
        raise DataError(f"{self.source} has no column {name}. {hint}{self.choices}")

    @property
    def choices(self) -> str:
        shown = self.names if len(self.names) < 12 else [*self.names[:5], "…", *self.names[-5:]]
        names = f", or a name: {', '.join(name[:30] for name in shown)}" if self.named else ""
        return f"Give a number from 1 to {len(self.names)}, first, last{names}."

    def title(self, j: int) -> str:
        return f"column {self.names[j][:40] or j + 1}"

    def place_in(self, j: int) -> Place:
        return lambda i: f"{self.source}, line {self.lines[i]}, {self.title(j)}"

    def counts_rows(self, j: int) -> bool:
        """Does this column look like an index: distinct whole numbers, in order or called id?"""
        column = self.cells[j]
        if not all(cell.strip().isdecimal() for cell in column) or len(set(column)) < len(column):
            return False
        in_order = list(column) == sorted(column, key=float)
        return (in_order and len(column) > 20) or (self.named and _key(self.names[j]) in ("", "id"))

    def _starts_with_header(self, mentioned: Sequence[Column | None], label: Column | None) -> bool:
        top = [column[0].strip() for column in self.cells]
        names = {
            _key(name) for name in mentioned if isinstance(name, str) and _position(name) is None
        }
        if names & set(map(_key, top)) - {""}:
            return True
        if len(top) > 3 and top in [[str(j + start) for j in range(len(top))] for start in (0, 1)]:
            return True  # pandas numbers the columns that have no names
        numeric = [column[0] for column in self.cells if holds_numbers(column[1:])]
        words = sum(not (looks_numeric(cell) or is_gap(cell)) for cell in numeric)
        strangers = [column[0] not in column[1:] for column in self.cells]
        if not numeric and all(strangers):
            return len(self.lines) > 1
        if 2 * words > len(numeric):
            return True
        position = None if label is None else _position(str(label))
        odd_label = False
        if position and abs(position) <= len(top) and len(self.lines) > 20:
            first, *others = map(folded, self.cells[position - (position > 0)])
            odd_label = first not in others and not looks_numeric(first) and not is_gap(first)
        if words or odd_label:
            raise DataError(
                f"{self.source}, line {self.lines[0]}: this could be a header or a row of data. "
                "Say which, with --header or --no-header."
            )
        return False


def _key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _position(name: str) -> int | None:
    name = {"first": "1", "last": "-1"}.get(name.lower(), name)
    return int(name) if len(name) < 10 and name.removeprefix("-").isdecimal() else None


def _check_lengths(table: Table, width: int) -> None:
    """Refuse a line with a cell too many or too few, whose values could be in the wrong columns."""
    lengths = [min(length, width) for length in table.lengths]
    usual = Counter(lengths).most_common(1)[0][0]
    if table.separator and len(set(lengths)) > 1:
        row = next(i for i, length in enumerate(lengths) if length != usual)
        raise DataError(
            f"{table.place(row)} has {lengths[row]} cell{'s' * (lengths[row] > 1)}, where other "
            f"lines have {usual} (read as {table.form}). Mend or delete the line; write ? for a "
            "missing value."
        )

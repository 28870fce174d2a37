"""Finding the answers in a gradebook: in one column, or in a column for each variable."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kktlab.errors import DataError, KKTLabError, ParseError
from kktlab.tables import Table
from kktlab.verify.naming import USUAL_LETTERS, Names, key
from kktlab.verify.notation import VALUE, excerpt, nested, plain, split
from kktlab.verify.reading import is_claim, read_answer

_ANSWER = re.compile(r"\b(?:answer|response|solution|submission)s?(?![a-z])", re.IGNORECASE)
# Gradebooks also hold the marking key, and facts about each submission.
_NOT_AN_ANSWER = re.compile(
    r"\b(?:right|correct|model|expected|key|id|date|time|timestamp|status|score)\b", re.IGNORECASE
)
_AROUND_A_NAME = re.compile(
    r"^.*:|\b(?:your|answer|response|optimal|value of|multiplier)\b|\(.*\)|\^?\{?\*\}?|[$=?]",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}([-/])\d{1,2}\1\d{2,4}(?: [\d:]+)?")
_SUMMARY = re.compile(r"(?:totals?|(?:overall )?average|mean|points possible):?", re.IGNORECASE)
_GROUPED = re.compile(r"[-−]?[1-9]\d{0,2}(?:\.\d{3}){1,9}(?:,\d{1,20})?")  # 1.200 or 1.234,5
_ROWS_TO_SEARCH = 12


@dataclass(frozen=True)
class Gradebook:
    """A table, and which of its columns hold the answers."""

    above: list[list[str]]  # a title, notes and the like
    header: list[str]
    rows: list[list[str]]
    separator: str
    columns: dict[int, str]  # the name that each column gives a value to; "" for a whole answer

    def answer_in(self, row: Sequence[str], names: Names) -> str:
        """Return a row's answer as one text, which is empty if none was given."""
        if any(map(str.strip, row[len(self.header) :])):
            raise ParseError(
                f"This row has more cells than the header. Put quotes round any cell that holds "
                f"'{self.separator or ','}'."
            )
        if _SUMMARY.fullmatch(row[0].strip()) and 0 not in self.columns:
            return ""
        cells = {name: _without_markup(row[k]) for k, name in self.columns.items()}
        cells = {name: cell for name, cell in cells.items() if cell not in ("", "-", "–", "—")}
        if date := next(filter(_DATE.fullmatch, cells.values()), None):
            raise ParseError(f"'{date}' is a date: a spreadsheet may have made it of a fraction.")
        if "" in self.columns.values() or not cells:
            return cells.get("", "")
        if all(map(is_claim, cells.values())):
            return ", ".join(cells.values())
        listed = {name: self._values(name, cell, names) for name, cell in cells.items()}
        count = max(map(len, listed.values()))
        if any(len(values) not in (1, count) for values in listed.values()):
            raise ParseError("The columns list different numbers of points. Give each the same.")
        points = (
            (f"{name} = {values[k % len(values)]}" for name, values in listed.items())
            for k in range(count)
        )
        return "\n".join(map("; ".join, points))

    @cached_property
    def _has_decimal_points(self) -> bool:
        """Say whether some answer has a point that cannot be one between thousands."""
        cells = (row[k].strip() for row in self.rows for k in self.columns)
        return any(re.search(r"\.\d", cell) and not _GROUPED.fullmatch(cell) for cell in cells)

    def _values(self, name: str, cell: str, names: Names) -> list[str]:
        """Return the values in a cell: one for each point."""
        if self.separator == ";" and _GROUPED.fullmatch(cell) and not self._has_decimal_points:
            raise ParseError(
                f"'{cell}' has two readings in a table with semicolons. Write thousands without a "
                "point, and a decimal with a comma."
            )
        if re.fullmatch(r"[-−]?\d{1,3}(?:,\d{3})+\.\d+", cell):
            return [cell]  # for the reader to refuse
        if found := re.fullmatch(r"([-−±]?\d+),(\d+)", cell):
            # A table with semicolons has decimal commas. Otherwise the reader weighs it up.
            return [f"{found[1]}.{found[2]}" if self.separator == ";" else cell]
        if re.fullmatch(r"\([\d.,]+\)", cell) and not names.is_array(name):
            raise ParseError(f"'{excerpt(cell)}' may mean a negative number. Drop the brackets.")
        values = list(filter(None, split(plain(cell), ",;\n"))) or [cell]
        if names.is_array(name) and isinstance(nested(values[0]), str):
            return [f"({', '.join(values)})"]
        return values


def _without_markup(cell: str) -> str:
    """Return the text of an answer that a course's website saved as HTML."""
    cell = re.sub(r"</p>|<br ?/?>", "\n", cell)
    return html.unescape(
        re.sub(r"</?(?:[pbiu]|div|span|strong|em)(?: \w+=[^<>]*)?>", "", cell)
    ).strip()


def gradebook(table: Table, names: Names, column: str | None = None) -> Gradebook:
    """Find a table's header and its answers. `column` may name the column of answers."""
    typed = [row[:length] for row, length in zip(table.rows, table.lengths, strict=True)]
    lines = [*table.title, *typed]
    start = len(table.title)
    # The reader's guess at the header comes first; but it knows nothing of answers.
    for k in sorted(range(min(len(lines), start + _ROWS_TO_SEARCH)), key=lambda k: abs(k - start)):
        is_title = k < len(lines) - 1 and len(lines[k]) == 1 and len(lines[k][0].split()) > 2
        if not is_title and (columns := _columns(lines[k], names, column, table.source)):
            return _fitted(Gradebook(lines[:k], lines[k], lines[k + 1 :], table.separator, columns))
    found = [k for k in range(len(table.rows[0])) if _holds_answers(table.rows[1:], k, names)]
    if column is None and len(found) == 1 and not _holds_answers(table.rows[:1], found[0], names):
        return _fitted(Gradebook(table.title, typed[0], typed[1:], table.separator, {found[0]: ""}))
    wanted = f"column '{excerpt(column)}'" if column else "column of answers"
    variables = excerpt(", ".join(x.name for x in names.program.variables))
    raise DataError(
        f"{table.source} has no {wanted}: its first row is {excerpt(', '.join(typed[0]))}. Head "
        f"one column 'answer', or one for each of {variables}, or name the column with --column."
    )


def _columns(header: list[str], names: Names, column: str | None, source: str) -> dict[int, str]:
    """Return the columns that a row would give answers in, if it were the header."""
    words = [" ".join(cell.replace("_", " ").split()).casefold() for cell in header]
    if column is not None:
        wanted = " ".join(column.replace("_", " ").split()).casefold()
        whole, parts = [k for k, cell in enumerate(words) if cell == wanted], {}
    else:
        whole = [
            k for k, w in enumerate(words) if _ANSWER.search(w) and not _NOT_AN_ANSWER.search(w)
        ]
        parts = {k: name for k, cell in enumerate(header) if (name := _name_in(cell, names))}
        whole = [k for k in whole if k not in parts and not is_claim(words[k])]
        given = {name if name in names.own else name.swapcase() for name in parts.values()}
        variables = [key(x.name) for x in names.program.variables]
        if not all(x in given or x.split("_")[0] in given for x in variables):
            parts = {}
    if len(whole) + bool(parts) > 1 or len(set(parts.values())) < len(parts):
        rivals = ", ".join(f"'{excerpt(header[k])}'" for k in sorted([*whole, *parts])[:8])
        raise DataError(
            f"{source} has answers in more than one place: {rivals}. Name the column to mark with "
            "--column, or rename the others."
        )
    return parts or dict.fromkeys(whole, "")


def _name_in(heading: str, names: Names) -> str | None:
    """Return the variable, multiplier or value that a heading names."""
    if len(heading) > 200:
        return None
    name = key(_AROUND_A_NAME.sub("", heading.strip()).strip(" _"))
    for spelling in (name, name.lower(), name.lower().removesuffix("value").strip("_")):
        is_named = any(
            n in names.own or n in names.multipliers for n in (spelling, f"{spelling}_1")
        )
        if is_named or spelling.split("_")[0] in USUAL_LETTERS:
            return spelling
    if name.upper() in names.own:
        return name.upper()
    return VALUE if name.lower() in (VALUE, "f", "objective", "objectivevalue") else None


def _holds_answers(rows: list[list[str]], k: int, names: Names) -> bool:
    """Say whether most of a column reads as answers. Bare numbers might be anything."""
    cells = [row[k] for row in rows[:40] if row[k].strip()]
    count = 0
    for cell in cells:
        try:
            count += bool(re.search(r"[=(≈]", cell) and read_answer(cell[:1000], names))
        except KKTLabError:
            continue
    return 2 * count > len(cells)


def _fitted(book: Gradebook) -> Gradebook:
    """Pad the rows. An answer in the last column may have been cut at its own commas: mend it."""
    header = book.header
    if not book.separator:  # in a workbook, a cell with no heading is only a note
        header = header + [""] * (max(map(len, book.rows), default=0) - len(header))
    last = len(header) - 1
    rows = book.rows
    if book.columns == {last: ""} and book.separator:
        rows = [
            [*row[:last], book.separator.join(row[last:]).rstrip(book.separator)] for row in rows
        ]
    return replace(book, header=header, rows=[row + [""] * (last + 1 - len(row)) for row in rows])

"""Tables in xlsx workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from kktlab.errors import DataError, KKTLabError, LimitError
from kktlab.tables.table import Line, Table, check_size, tabulate

_LONGEST_CELL = 32767
_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14


def read_workbook(raw: bytes, source: str, sheet: str | None, most_bytes: int) -> Table:
    try:
        sheets = _sheets(raw, source, most_bytes)
    except KKTLabError:
        raise
    except Exception:  # a damaged file can make the library raise almost anything
        raise DataError(
            f"{source} is not an xlsx workbook, or is damaged. Save it again."
        ) from None
    if sheet is None:
        sheet = max(sheets, key=lambda name: sum(len(cells) for _, cells in sheets[name]))
    if sheet not in sheets:
        raise DataError(f"{source} has no sheet {sheet!r}. Choose from {', '.join(sheets)}.")
    return tabulate(source, f"xlsx, sheet {sheet}", "", sheets[sheet])


def _sheets(raw: bytes, source: str, most_bytes: int) -> dict[str, list[Line]]:
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()) > most_bytes:
        raise LimitError(f"{source} unpacks to more than {most_bytes >> 20} MB. Use a part of it.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        shown = [page for page in book.worksheets if page.sheet_state == "visible"]
        return {page.title: list(_lines(page, source)) for page in shown or [book.worksheets[0]]}


def _lines(page: Any, source: str) -> Iterator[Line]:
    page.reset_dimensions()  # some programs write a wrong size
    seen = 0
    for number, row in enumerate(page.iter_rows(), 1):
        seen += len(row)
        check_size(source, seen)
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # the sheet shows 7 as 007
    return f"{value:.15g}" if isinstance(value, float) else str(value)  # the digits Excel keeps


def write_workbook(path: Path, rows: Iterable[Sequence[str | float]]) -> None:
    """Write text as text, which no spreadsheet will run. Excel's limit cuts very long cells."""
    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet()

    def cell(value: str | float) -> Any:
        if not isinstance(value, str):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub("\ufffd", value)
        made = WriteOnlyCell(
            page, text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"
        )
        made.data_type = "s"
        return made

    for number, row in enumerate(rows, 1):
        if number > _MOST_ROWS or len(row) > _MOST_COLUMNS:
            raise LimitError("The table is too large for a workbook. Write a .csv file.")
        page.append([cell(value) for value in row])
    book.save(path)

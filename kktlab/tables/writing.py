"""Write a table so that a failure loses nothing, and no cell can run as a formula."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from kktlab.errors import DataError
from kktlab.files import replacing
from kktlab.tables.table import is_number

Rows = Iterable[Sequence[str | float]]


def check_table_name(path: str | os.PathLike[str]) -> None:
    """Refuse a name that `write_table` would refuse, before any work is done."""
    if Path(path).suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise DataError(f"Cannot tell what kind of table {path} is. End it in .csv, .tsv or .xlsx.")


def write_table(path: str | os.PathLike[str], rows: Rows, separator: str = ",") -> None:
    """Write rows, the header among them, to a .csv, .tsv or .xlsx file.

    Pass the `separator` of the table that was read, and a CSV file keeps its semicolons.
    """
    check_table_name(path)
    suffix = Path(path).suffix.lower()
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            from kktlab.tables.workbook import write_workbook

            write_workbook(scratch, rows)
            return
        # Without the byte-order mark, Excel would not read the file as UTF-8.
        with open(scratch, "w", encoding="utf-8-sig", newline="") as file:
            write_text(file, rows, "\t" if suffix == ".tsv" else ";" if separator == ";" else ",")


def write_text(file: TextIO, rows: Rows, separator: str = ",") -> None:
    csv.writer(file, delimiter=separator).writerows(map(_inert, row) for row in rows)


def _inert(cell: str | float) -> str | float:
    """Put an apostrophe before text that a spreadsheet would run, but not a number or a sign."""
    if not isinstance(cell, str) or is_number(cell) or cell in ("+", "-"):
        return cell
    return "'" + cell if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell

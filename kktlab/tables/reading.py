"""Read delimited text or an xlsx workbook, gzipped or not. The contents decide, not the name."""

import csv
import gzip
import io
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kktlab.errors import DataError, LimitError
from kktlab.files import decode, read_bytes
from kktlab.tables.table import Line, Table, is_number, tabulate

MOST_BYTES = 2**28
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}


def read_table(path: str | os.PathLike[str], sheet: str | None = None) -> Table:
    """Return the table in a file. From a workbook, take the named sheet or else the fullest."""
    return table_from(contents(path), str(path), sheet)


def contents(path: str | os.PathLike[str]) -> bytes:
    """Return the bytes of a file, unpacked if it is gzipped."""
    raw = read_bytes(path, MOST_BYTES + 1)
    if raw.startswith(b"\x1f\x8b") and len(raw) <= MOST_BYTES:
        try:
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise DataError(f"{path} is a damaged gzip file. Download it again.") from None
    if len(raw) > MOST_BYTES:
        raise LimitError(f"{path} holds more than {MOST_BYTES >> 20} MB. Use a part of it.")
    return raw


def table_from(raw: bytes, source: str, sheet: str | None = None) -> Table:
    """Return the table that a file's contents hold.

    >>> table_from(b"Marks\\n\\nid;answer\\n007;x = 1,5\\n", "marks.csv").rows
    [['id', 'answer'], ['007', 'x = 1,5']]
    """
    if raw.startswith(b"PK\x03\x04"):
        from kktlab.tables.workbook import read_workbook

        return read_workbook(raw, source, sheet, 4 * MOST_BYTES)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError(f"{source} is an old or a locked workbook. Save it as xlsx or CSV.")
    if sheet is not None:
        raise DataError(f"{source} is not a workbook, so it has no sheet {sheet!r}. Name none.")
    text = decode(raw, source).removesuffix("\x1a")
    # The library's own limit would let one long cell cost the whole file.
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    separator = _separator(text)
    form = f"{_SEPARATORS[separator]}-separated"
    return tabulate(source, form, separator, _lines(text, separator, source))


def _reader(text: str, separator: str, strict: bool) -> Any:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    padded = separator == " " or f'{separator} "' in text
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)


def _lines(text: str, separator: str, source: str) -> Iterator[Line]:
    reader, start = _reader(text, separator, strict=True), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error:  # reading on would swallow the rows below into one cell
        raise DataError(
            f"{source}, line {start}: a cell starts with a quotation mark but does not end with "
            'one. Close it, and write any " inside it as "".'
        ) from None


def _separator(text: str) -> str:
    """Return the separator that cuts the most rows to one width, then gives most numbers."""
    head = text[: 2**20]

    def merit(separator: str) -> tuple[int, float]:
        rows = list(islice(filter(any, _reader(head, separator, strict=False)), 200))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, 0
        width, count = widths.most_common(1)[0]
        cells = [cell for row in rows if len(row) == width for cell in row[:50]]
        numbers = sum(map(is_number, cells)) / len(cells)
        if separator == " ":  # these may be only the spaces between words
            if count < len(rows) and numbers <= 0.5:
                return 0, 0
            if any(not is_number(cell) for cell in cells if "," in cell or ";" in cell):
                numbers = 0
        # A row with too many or too few cells still speaks for a separator that it contains.
        return count + widths.total() - (len(rows[0]) < 2), numbers

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] else ","

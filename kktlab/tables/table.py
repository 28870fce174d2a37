"""A table of text, and how to find it among the rows of a file."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from kktlab.errors import DataError, LimitError

MOST_CELLS = 30_000_000
_NUMBER = re.compile(r"\s*[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")

Line = tuple[int, list[str]]  # a row's number in its file, counted from 1, and its cells


@dataclass(frozen=True)
class Table:
    """The rows of a file that are not blank, padded to one width. A header is `rows[0]`."""

    source: str
    form: str  # such as "comma-separated"
    separator: str  # empty for a workbook
    rows: list[list[str]]
    lines: list[int]  # where each row starts in the file
    lengths: list[int]  # how many cells each row had before it was padded
    title: list[list[str]]  # the rows above the table

    def place(self, row: int) -> str:
        """Return where a row is, for a message."""
        return f"{self.source}, {'line' if self.separator else 'row'} {self.lines[row]}"


def is_number(cell: str) -> bool:
    """Is this a plain number, with a decimal point or comma?"""
    return len(cell) < 100 and _NUMBER.fullmatch(cell) is not None


def tabulate(source: str, form: str, separator: str, lines: Iterable[Line]) -> Table:
    """Drop blank rows, set any title aside, and pad the rest."""
    kept = [(number, cells) for number, cells in lines if any(map(str.strip, cells))]
    if not kept:
        raise DataError(f"{source} is empty. Check that it is the right file.")
    start = _title_length(kept)
    title, kept = [cells for _, cells in kept[:start]], kept[start:]
    lengths = [len(cells) for _, cells in kept]
    width = max(lengths)
    check_size(source, width * len(kept))
    rows = [cells + [""] * (width - len(cells)) for _, cells in kept]
    return Table(source, form, separator, rows, [number for number, _ in kept], lengths, title)


def check_size(source: str, cells: int) -> None:
    if cells > MOST_CELLS:
        raise LimitError(f"{source} has more than {MOST_CELLS:,} cells. Use a part of it.")


def _title_length(lines: list[Line]) -> int:
    """Count the rows of title, notes or comments that stand above the table."""
    sample = [cells for _, cells in lines[:200]]
    filled = [[cell for cell in cells if cell.strip()] for cells in sample]
    usual = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    counts = sorted(map(len, filled))
    full = counts[len(counts) * 3 // 4]  # not the greatest, which one stray row could set
    for i, (cells, words) in enumerate(zip(sample, filled, strict=True)):
        comment = words[0].startswith("#") and len(cells) != usual
        few_words = len(words) <= min(3, full // 2 if len(words) == 1 else (full - 1) // 2)
        unnamed_index = len(cells) == 2 and not cells[0]  # a header as pandas writes it
        if not (comment or (few_words and not unnamed_index and not is_number(words[0]))):
            return i
    return 0

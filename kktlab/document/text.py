"""A document as terminal text: the answer, then the working, with its titles in the margin."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TextIO

from kktlab.document.characters import columns, pieces, to_ascii
from kktlab.document.tree import Block, Display, Document, Inline, Math, Section, Step, Table
from kktlab.document.wrapping import GUTTER, NARROWEST, Cell, column_widths, length, wrap

WIDTH = 80
_WIDEST = 110  # longer lines of prose are hard to follow
_MARGIN = 13


def to_text(document: Document, width: int = WIDTH, ascii_only: bool = False) -> str:
    lines = _Layout(ascii_only).blocks(document.blocks, width, outermost=True)
    return re.sub("\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).rstrip()


def text_for(document: Document, stream: TextIO | None) -> str:
    """Return the text in the width and the characters that `stream` can show."""
    width = WIDTH
    if stream is not None and stream.isatty():
        from shutil import get_terminal_size

        width = min(max(get_terminal_size().columns, 40), _WIDEST)
    return to_text(document, width, ascii_only=not takes_unicode(stream))


def takes_unicode(stream: TextIO | None) -> bool:
    return (getattr(stream, "encoding", None) or "utf").lower().startswith("utf")


@dataclass(frozen=True)
class _Layout:
    ascii_only: bool

    def cell(self, inline: Inline) -> Cell:
        if not self.ascii_only:
            return pieces(inline)
        return [to_ascii(p) if isinstance(p, str) else _in_ascii(p) for p in pieces(inline)]

    def blocks(self, blocks: Sequence[Block], width: int, outermost: bool = False) -> Iterator[str]:
        for before, block in zip((None, *blocks), blocks, strict=False):
            if outermost and before and isinstance(before, Section) != isinstance(block, Section):
                yield ""
            if outermost and isinstance(block, Section):
                yield from self.section(block, width)
            else:
                yield from self.block(block, width)

    def section(self, section: Section, width: int) -> Iterator[str]:
        margin = _MARGIN if width >= 60 else GUTTER
        title, lines = wrap(self.cell(section.title), width), []
        for block in section.blocks:
            lines += self.within_margin(block, margin, width)
        if (
            lines
            and len(title) == 1
            and columns(title[0]) < margin
            and not lines[0][:margin].strip()
        ):
            lines[0] = _padded(title.pop(), margin) + lines[0][margin:]
        yield from (*title, *lines)

    def within_margin(self, block: Block, margin: int, width: int) -> list[str]:
        """Lay out a block beside the margin. A table may take the margin too, to stay a table."""
        if not isinstance(block, Table):
            return _indented(self.block(block, width - margin), margin)
        header, rows = self.cells(block)
        for indent in (margin, GUTTER):
            if (lines := _aligned(header, rows, width - indent)) is not None:
                return _indented(lines, indent)
        return _indented(_records(header, rows, width - margin), margin)

    def cells(self, table: Table) -> tuple[list[Cell], list[list[Cell]]]:
        header, *rows = ([*map(self.cell, row)] for row in (table.header, *table.rows))
        return header, rows

    def block(self, block: Block, width: int) -> Iterable[str]:
        indent = GUTTER if width >= NARROWEST + GUTTER else 0
        match block:
            case Table():
                header, rows = self.cells(block)
                return _aligned(header, rows, width) or _records(header, rows, width)
            case Display(formula):
                return _indented(wrap(self.cell(formula), width - indent), indent)
            case Step(claim, blocks) | Section(claim, blocks):
                first, *others = wrap(self.cell(claim), width - GUTTER)
                below = [*others, *self.blocks(blocks, width - indent)]
                bullet = "- " if isinstance(block, Step) else ""
                return [bullet + first, *_indented(below, indent)]
        return wrap(self.cell(block), width)


def _in_ascii(formula: Math) -> Math:
    # One letter is both a sum and a name. The LaTeX tells which is meant.
    only_sums = r"\sum" in formula.latex and r"\Sigma" not in formula.latex
    return Math(to_ascii(formula.text.replace("Σ", "∑") if only_sums else formula.text), "")


def _aligned(header: list[Cell], rows: list[list[Cell]], width: int) -> list[str] | None:
    """Return a table in columns, or None if it is too wide for that."""
    grid = [header, *rows] if header else rows
    widths = column_widths(grid, width, may_split_formulas=not header)
    if widths is None:
        return None
    lines = []
    for row in grid:
        shown = [(wrap(cell, room), room) for cell, room in zip(row, widths, strict=False) if room]
        for line in zip_longest(*(wrapped for wrapped, _ in shown), fillvalue=""):
            cells = zip(line, shown, strict=True)
            lines.append((" " * GUTTER).join(_padded(text, room) for text, (_, room) in cells))
    return lines


def _records(header: list[Cell], rows: list[list[Cell]], width: int) -> Iterator[str]:
    """Show a table one row at a time, each cell on a line beside its heading."""
    label = max(map(length, header), default=0) + GUTTER
    for row in rows:
        filled = [pair for pair in zip_longest(header, row, fillvalue=()) if pair[1]]
        if header and width - label >= NARROWEST:
            for title, cell in filled:
                first, *others = wrap(cell, width - label)
                yield _padded(wrap(title, label)[0], label) + first
                yield from _indented(others, label)
        else:  # with no headings, or no room for them, the row runs on as a sentence
            named = [[*title, ": ", *cell] if title else cell for title, cell in filled]
            run_on = [piece for cell in named for piece in (" | ", *cell)][1:]
            first, *others = wrap(run_on, width - GUTTER)
            yield from (first, *_indented(others, GUTTER))
        if header:
            yield ""


def _padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def _indented(lines: Iterable[str], indent: int) -> list[str]:
    return [" " * indent + line for line in lines]

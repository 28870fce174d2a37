"""Fitting a width: sentences break at spaces, formulas before operators, and columns narrow."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import inf
from typing import NamedTuple, TypeAlias

from kktlab.document.characters import columns
from kktlab.document.tree import Math

Cell: TypeAlias = Sequence[str | Math]

GUTTER = 2
NARROWEST = 24  # the least room in which a broken formula can be followed
HANG = "    "  # the indent of a line that continues a formula
_RELATION = re.compile("[=<>≤≥≠≈]|for ")
_OPERATOR = re.compile("[-+−±] ")


class Word(NamedTuple):
    """Text that stays on one line, and what a break before it costs, in columns left empty."""

    gap: str
    text: str
    cost: int = 0
    hangs: bool = False


def words(pieces: Cell, width: int) -> list[Word]:
    """Split at every place where a line may break. A formula that fits on a line stays whole."""
    found: list[Word] = []
    gap = ""
    for piece in pieces:
        if isinstance(piece, str):
            split = [Word(*pair) for pair in re.findall("(?=.)( *)([^ ]*)", piece)]
        elif columns(piece.text) <= width:
            split = [Word("", piece.text)]
        else:
            split = [part for term in _terms(piece.text) for part in _factors(term, width)]
        for word in split:
            gap += word.gap
            if not word.text:
                continue
            if found and not gap and not word.hangs:  # punctuation clings to its formula
                found[-1] = found[-1]._replace(text=found[-1].text + word.text)
            else:
                found.append(word._replace(gap=gap))
            gap = ""
    return found


def _terms(formula: str) -> Iterator[Word]:
    """Split a formula. The deeper in brackets a break is, the more it costs."""
    depth = 0
    for match in re.finditer("( *)([^ ]+)", formula):
        start = match.start(2)
        if not start:
            cost = 0
        elif len(formula) - start < 6:  # a line that holds only "= 0" looks lost
            cost = 40
        elif _RELATION.match(formula, start) or formula[match.start() - 1] in ",;":
            cost = 1
        else:
            cost = 8 if _OPERATOR.match(formula, start) else 60
        yield Word(match[1], match[2], cost + 20 * depth, hangs=start > 0)
        depth += 3 * (match[2] == "for")  # the range of an index stays together
        depth += sum(map(match[2].count, "([{")) - sum(map(match[2].count, ")]}"))


def _factors(term: Word, width: int) -> list[Word]:
    """Split a product that has no spaces, if it is too long for a line of its own."""
    if len(HANG + term.text) + 2 <= width:
        return [term]
    first, *others = re.split(r"(?<=[\w)])(?=[/*·])|(?<=\))(?=\()", term.text)
    rest = [Word("", text, 30 if text[0] == "/" else 50, hangs=True) for text in others]
    return [term._replace(text=first), *rest]


def wrap(pieces: Cell, width: int) -> list[str]:
    """Return lines of at most `width` columns. Only a single longer word or number sticks out."""
    whole = "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)
    if columns(whole) <= width:
        return [whole]
    row, lines, start = words(pieces, width), [], 0
    if any(columns(word.text) > width for word in row):  # a formula fits, but not its punctuation
        row = words(pieces, width - len(HANG))
    while start < len(row):
        first = (HANG if row[start].hangs else "") + row[start].text
        end = _best_break(row, start, width - columns(first))
        lines.append(first + "".join(word.gap + word.text for word in row[start + 1 : end]))
        start = end
    return lines


def _best_break(row: list[Word], start: int, room: int) -> int:
    options = []
    for end in range(start + 1, len(row)):
        options.append((room + row[end].cost, end))
        room -= columns(row[end].gap + row[end].text)
        if room < 0:
            return min(options)[1]
    return len(row)


def length(cell: Cell) -> int:
    return sum(columns(piece if isinstance(piece, str) else piece.text) for piece in cell)


def column_widths(
    grid: Sequence[Sequence[Cell]], width: int, may_split_formulas: bool
) -> list[int] | None:
    """Narrow the widest columns until all fit. Return None if they cannot and still be read."""
    by_column = list(zip_longest(*grid, fillvalue=()))
    lengths = [list(map(length, column)) for column in by_column]
    widths = list(map(max, lengths))
    room = width - GUTTER * (sum(map(bool, widths)) - 1)
    if sum(widths) <= room:
        return widths
    least = [max(map(_least_width, column)) for column in by_column]
    if may_split_formulas:
        least = [min(wanted, NARROWEST) for wanted in widths]
    if sum(least) > room:
        return None

    def lines_added(k: int) -> float:
        """A cell n long takes about n/w lines, so each column lost adds n/w² of them."""
        w = widths[k]
        return sum(n for n in lengths[k] if n >= w) / w**2 if w > least[k] else inf

    widths = [min(wanted, room) for wanted in widths]
    costs = list(map(lines_added, range(len(widths))))
    while sum(widths) > room:
        k = costs.index(min(costs))
        widths[k] -= 1
        costs[k] = lines_added(k)
    return widths


def _least_width(cell: Cell) -> int:
    """Return the narrowest column that keeps formulas whole and a sentence to a few lines."""
    whole = length(cell)
    longest = max((columns(word.text) for word in words(cell, whole)), default=0)
    return max(longest, min(whole // 3, NARROWEST))

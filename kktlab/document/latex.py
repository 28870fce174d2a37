"""A document as a whole LaTeX file, for pdflatex with only its standard packages."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from kktlab.document import characters
from kktlab.document.characters import SUBSCRIPT, SUPERSCRIPT, SYMBOLS, pieces, script, to_ascii
from kktlab.document.cutting import is_unwieldy, latex_parts
from kktlab.document.tree import (
    Block,
    Display,
    Document,
    Inline,
    Math,
    Matrix,
    Section,
    Step,
    Table,
)
from kktlab.document.wrapping import Cell, column_widths, length

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\lineskip}{3pt}
\setlength{\lineskiplimit}{2pt}
\setlength{\LTpre}{4pt}
\setlength{\LTpost}{4pt}
\renewcommand{\arraystretch}{1.3}
\newlength{\labelroom}
% A paragraph #1 from the margin, with a label #2 that hangs in a further #3.
\newcommand{\hung}[4]{{\setlength{\leftskip}{\dimexpr#1+#3\relax}%
  \addtolength{\linewidth}{-\leftskip}\leavevmode\llap{\makebox[#3][l]{#2}}#4\par}}
% Part of a long formula, shrunk if even that part is wider than the line.
\newcommand{\fit}[1]{\resizebox{\ifdim\width>.98\linewidth.98\linewidth\else\width\fi}{!}{$#1$}}
\begin{document}
\raggedright"""

_WIDTH = 90  # about how many characters a line holds
_LONG = 30  # a formula longer than this is cut in parts
_HUGE = 600  # a cell longer than this might not fit on a page
_DEEPEST = 10
_ESCAPES = (
    {c: "\\" + c for c in "&%#"}
    | {c: rf"\texttt{{\symbol{{{ord(c)}}}}}" for c in '\\{}$^_~"`'}
    | {c: f"${c}$" for c in "<>|"}
    | {"[": "{[}", "*": "{*}"}  # either could be read as an option of the \\ before it
)
_LETTERS = dict(zip("–—‘’“”", ["--", "---", "`", "'", "``", "''"], strict=True)) | {
    letter: letter for letter in "ßøØæÆœŒłŁ"
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030c\u0327"
_GREEK_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo", strict=True))
_UNICODE = re.compile(f"(?P<low>{SUBSCRIPT})|(?P<high>{SUPERSCRIPT})|[^ -~]")


def to_latex(document: Document) -> str:
    return "\n\n".join([_PREAMBLE, *_blocks(document.blocks, 0), r"\end{document}"])


def _blocks(blocks: Sequence[Block], depth: int) -> Iterator[str]:
    """Yield paragraphs. Each is indented by itself, since LaTeX's lists nest only a few deep."""
    margin = f"{1.5 * min(depth, _DEEPEST):g}em"
    for block in blocks:
        match block:
            case Section(title, inner):
                yield rf"\subsection*{{{_words(title)}}}"
                yield from _blocks(inner, depth)
            case Step(claim, inner):
                yield _hung(margin, r"$\bullet$", "1.5em", _inline(claim))
                yield from _blocks(inner, depth + 1)
            case Matrix() if block.is_narrow:
                yield from _blocks([Display(block)], depth)
            case Table(rows, header):
                cells = [list(map(pieces, row)) for row in rows]
                yield from _table(list(map(pieces, header)), cells, margin)
            case Display(formula):
                shown = _cell(pieces(formula), r"\displaystyle ")
                yield _hung(margin, "", "2em", shown)
            case _:
                yield _hung(margin, "", "0em", _inline(block)) if depth else _inline(block)


def _hung(margin: str, label: str, room: str, text: str) -> str:
    return rf"\hung{{{margin}}}{{{label}}}{{{room}}}{{{text}}}"


def _table(header: Sequence[Cell], rows: Sequence[Sequence[Cell]], margin: str) -> Iterator[str]:
    if not rows:
        return
    if not header and all(len(row) == 2 and length(row[0]) < _LONG for row in rows):
        yield from _labelled([(label, cell) for label, cell in rows], margin)
        return
    widths = column_widths([header, *rows], _WIDTH, may_split_formulas=False)
    # A row cannot break over pages, so a table with a huge cell also goes one row at a time.
    if widths and any(widths) and all(length(c) < _HUGE for row in rows for c in row):
        yield _longtable(header, rows, widths, margin)
        return
    for row in rows:
        pairs = zip_longest(header, row, fillvalue=())
        yield from _labelled([(label, cell) for label, cell in pairs if cell], margin)
        yield r"\medskip"


def _labelled(rows: Sequence[tuple[Cell, Cell]], margin: str) -> Iterator[str]:
    """Set labels beside paragraphs, which can run on from page to page."""
    widest = max((label for label, _ in rows), key=length, default=())
    lines = [_hung(margin, _cell(label), r"\labelroom", _cell(cell)) for label, cell in rows]
    yield "\n".join([rf"\settowidth{{\labelroom}}{{{_cell(widest)}\qquad}}", *lines])


def _longtable(
    header: Sequence[Cell], rows: Sequence[Sequence[Cell]], widths: list[int], margin: str
) -> str:
    # Columns of natural width line up with a repeated heading only on a second run of LaTeX,
    # so they are kept for small tables, whose heading need not repeat.
    is_small = len(rows) < 16 and sum(widths) + 3 * len(widths) < 0.75 * _WIDTH
    if is_small:
        layout = "l" * len(widths)
    else:
        room = rf"\dimexpr\textwidth-{margin}-{2 * len(widths) - 2}\tabcolsep\relax"
        shares = [(width + 1) * 1000 // (sum(widths) + len(widths)) / 1000 for width in widths]
        layout = "".join(rf">{{\raggedright\arraybackslash}}p{{{s}{room}}}" for s in shares)
    head, *body = (" & ".join(map(_cell, row)) + r" \\" for row in (header, *rows))
    if header:
        rule = r"\midrule" if is_small else r"\midrule\endhead"
        body = [r"\toprule", head + "*", rule, *body, r"\bottomrule"]
    begin = rf"\setlength{{\LTleft}}{{{margin}}}\begin{{longtable}}{{@{{}}{layout}@{{}}}}"
    return "\n".join([begin, *body, r"\end{longtable}"])


def _inline(inline: Inline) -> str:
    return _cell(pieces(inline))


def _cell(cell: Cell, style: str = "") -> str:
    return "".join(_words(p) if isinstance(p, str) else _formula(p, style) for p in cell)


def _formula(formula: Math, style: str) -> str:
    if len(formula.text) <= _LONG:
        return f"${style}{_spelt(formula.latex) or '{}'}$"
    cut = latex_parts(formula, _LONG)
    if any(map(is_unwieldy, cut)):
        return _words(formula.text)  # on one level, as a terminal shows it, it can break anywhere
    joints = ["", *(r"\allowbreak" + ("%\n" if p[0] == "{" else "\\,%\n") for p in cut[1:])]
    return "".join(rf"{j}\fit{{{style}{_spelt(p)}}}" for j, p in zip(joints, cut, strict=True))


def _words(text: str) -> str:
    text = re.sub(r"[^ ]{40}", "\\g<0>\0", characters.printable(text))  # to break a long number
    escaped = "".join(_ESCAPES.get(c, c) for c in text).replace("\0", r"\allowbreak{}")
    return re.sub("  +", r"\\quad{} ", _spelt(escaped))


def _spelt(text: str) -> str:
    """Replace what pdflatex cannot read with commands that work in both words and formulas."""
    return text if text.isascii() else _UNICODE.sub(_command, text)


def _command(match: re.Match[str]) -> str:
    character = match[0]
    if match["low"] or match["high"]:
        return rf"\ensuremath{{{{}}{'_' if match['low'] else '^'}{{{script(character)}}}}}"
    if character in SYMBOLS:
        return rf"\ensuremath{{{SYMBOLS[character][1]}}}"
    if name := characters.greek_name(character):
        return _GREEK_LIKE_LATIN.get(character) or rf"\ensuremath{{\{name}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character <= "ž" and base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\textnormal{{{character}}}"
    return rf"\textnormal{{{_LETTERS.get(character) or _words(to_ascii(character))}}}"

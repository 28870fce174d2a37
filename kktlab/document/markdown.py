"""A document as Markdown with $-mathematics, which GitHub and Jupyter both typeset."""

import re
from collections.abc import Sequence
from textwrap import indent

from kktlab.document.characters import pieces
from kktlab.document.cutting import latex_parts
from kktlab.document.tree import Block, Display, Document, Inline, Matrix, Section, Step, Table

_LONG = 60  # neither breaks a line inside a formula, so one longer than this is cut in parts
_MARKUP = re.compile(r"[\\`*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub reads Markdown inside formulas too, and refuses \operatorname.
_SYNONYMS = {
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    "|": r"\vert ",
    "<": r"\lt ",
    ">": r"\gt ",
    "*": r"\ast ",
    r"\,": r"\thinspace ",
    r"\;": r"\ ",
    r"\\": r"\cr ",
    r"\operatorname": r"\mathrm",
}


def to_markdown(document: Document) -> str:
    return _blocks(document.blocks, level=3)


def _blocks(blocks: Sequence[Block], level: int) -> str:
    return "\n\n".join(filter(None, (_block(block, level) for block in blocks)))


def _block(block: Block, level: int) -> str:
    match block:
        case Section(title, blocks):
            return f"{'#' * min(level, 6)} {_inline(title)}\n\n{_blocks(blocks, level + 1)}"
        case Step(claim, blocks):
            return f"- {_paragraph(claim)}\n\n{indent(_blocks(blocks, level), '  ')}".rstrip()
        case Matrix() if block.is_narrow:
            return _block(Display(block), level)
        case Table(rows, header) if rows or header:
            count = max(map(len, (header, *rows)))
            head, *body = (_row([*map(_inline, row)], count) for row in (header, *rows))
            return "\n".join([head, _row([":--"] * count, count), *body])
        case Table():
            return ""
        case Display(formula) if len(formula.math().text) <= _LONG:
            return f"${_inline(formula)}$"
        case Display(formula):
            return _inline(formula)
    return _paragraph(block)


def _row(cells: list[str], count: int) -> str:
    return f"| {' | '.join(cells + [''] * (count - len(cells)))} |"


def _paragraph(inline: Inline) -> str:
    """Return a line that cannot be taken for the start of a list or a rule."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))", r"\1\\", _inline(inline))


def _inline(inline: Inline) -> str:
    text = ""
    for piece in pieces(inline):
        if isinstance(piece, str):
            escaped = _MARKUP.sub(r"\\\g<0>", piece).translate(_ENTITIES)
            text += re.sub("  +", " &ensp; ", escaped.replace("$", r"<span>\$</span>"))
        elif piece.latex:
            formula = " ".join(f"${_formula(part)}$" for part in latex_parts(piece, _LONG))
            text = text[:-1] + " " + formula[1:] if text.endswith("$") else text + formula
    # GitHub sees no formula straight after a bracket, so a label takes its brackets inside.
    return re.sub(r"\\\[\$([^$]+)\$\\\]", r"$[\1]$", text).strip()


def _formula(latex: str) -> str:
    latex = re.sub(r"\\[a-zA-Z]+|\\.|[|<>*]", lambda m: _SYNONYMS.get(m[0], m[0]), latex)
    latex = re.sub(r"(?<![^\W_]|\\)_", " _ ", latex)  # or it could open emphasis
    return " ".join(latex.replace("](", "] (").split())

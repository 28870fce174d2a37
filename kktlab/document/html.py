"""A document as one HTML page that needs no network, with its mathematics in MathML."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files
from itertools import pairwise, takewhile
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from kktlab.document.characters import pieces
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
from kktlab.document.wrapping import column_widths

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
</body>
</html>"""

_LONG = 18  # browsers break no line inside a formula, so one longer than this is cut in parts
_OPENING = set("=<>≤≥≠≈→∈,([{")
_TALL = re.compile(r"\\[dt]?frac|\\sum|\\begin")
_PHONE = 34  # about how many characters a phone's line holds


def to_html(document: Document, figure: str = "") -> str:
    """Return the page, with the trusted HTML `figure` between the answer and the working."""
    answer = list(takewhile(lambda block: not isinstance(block, Section), document.blocks))
    body = [
        f"<header>\n{_blocks(answer)}\n</header>" if answer else "",
        figure,
        _blocks(document.blocks[len(answer) :], level=2),
    ]
    return _PAGE.format(
        title=escape(_title(document)),
        style=files(__package__).joinpath("page.css").read_text(encoding="utf-8"),
        body="\n".join(filter(None, body)),
    )


def _title(document: Document) -> str:
    """Return the first sentence of the answer, or else the last section's title."""
    for block in (*document.blocks[:1], *document.blocks[-1:]):
        if not isinstance(block, Table | Display | Step | Section):
            return _plain(block).split(". ")[0][:100]
    titles = [block.title for block in document.blocks if isinstance(block, Section)]
    return _plain(titles[-1]) if titles else "kktlab"


def _blocks(blocks: Sequence[Block], level: int = 3) -> str:
    return "\n".join(_block(block, level) for block in blocks)


def _block(block: Block, level: int) -> str:
    match block:
        case Section(title, blocks):
            heading = f"<h{level}>{_inline(title)}</h{level}>"
            return f"<section>\n{heading}\n<div>\n{_blocks(blocks)}\n</div>\n</section>"
        case Step(claim, blocks) if blocks:
            summary = f"<summary>{_inline(claim)}</summary>"
            return f"<details open>\n{summary}\n<div>\n{_blocks(blocks)}\n</div>\n</details>"
        case Step(claim):
            return f'<p class="step">{_inline(claim)}</p>'
        case Matrix() if block.is_narrow:
            return _block(Display(block), level)
        case Table(rows, ()) if all(len(row) == 2 for row in rows):
            pairs = (
                f"<dt>{_inline(label)}</dt><dd>{_inline(cell, large=True)}</dd>\n"
                for label, cell in rows
            )
            return f"<dl>\n{''.join(pairs)}</dl>"
        case Table():
            return _table(block)
        case Display(formula):
            return f'<p class="display">{_inline(formula, large=True)}</p>'
    return f"<p>{_inline(block)}</p>"


def _table(table: Table) -> str:
    grid = [[pieces(cell) for cell in row] for row in (table.header, *table.rows)]
    is_wide = column_widths(grid, _PHONE, may_split_formulas=False) is None
    kind = ("headed wide" if is_wide else "headed") if table.header else "layout"
    labels = [f' data-label="{escape(_plain(title))}"' for title in table.header]
    labels += [""] * max(map(len, grid))
    head = "".join(f"<th>{_inline(title)}</th>" for title in table.header)
    body = "\n".join(
        f"<tr>{''.join(f'<td{labels[k]}>{_inline(cell)}</td>' for k, cell in enumerate(row))}</tr>"
        for row in table.rows
    )
    return (
        f'<div class="table"><table class="{kind}">\n'
        + (f"<thead><tr>{head}</tr></thead>\n" if head else "")
        + f"<tbody>\n{body}\n</tbody></table></div>"
    )


def _plain(inline: Inline) -> str:
    return "".join(piece if isinstance(piece, str) else piece.text for piece in pieces(inline))


def _inline(inline: Inline, large: bool = False) -> str:
    html = "".join(
        re.sub("  +", "&ensp; ", escape(piece))
        if isinstance(piece, str)
        else _formula(piece, large)
        for piece in pieces(inline)
    )
    # A browser would break a line between a formula and the punctuation that touches it.
    touching = r'[(\[]*<span class="part">(?:(?!</span>).)*</span>[.,;:)\]]*'
    return re.sub(touching, r'<span class="whole">\g<0></span>', html)


def _formula(formula: Math, large: bool) -> str:
    if not _TALL.search(formula.latex):  # browsers pad the brackets that can stretch
        formula = Math(formula.text, re.sub(r"\\(?:left|right)(?=[()[\]])", "", formula.latex))
    cut = latex_parts(formula, _LONG)
    if any(map(is_unwieldy, cut)):
        return escape(formula.text)  # on one level, as a terminal shows it, it can break anywhere
    return "".join(
        f"{'' if not k else '<wbr>' if part[0] == '{' else ' '}"
        f'<span class="part">{_mathml(part, large)}</span>'
        for k, part in enumerate(cut)
    )


@lru_cache(maxsize=4096)
def _mathml(latex: str, large: bool) -> str:
    root = convert_to_element(latex.removeprefix("{}") or "{}")
    root.attrib = {"displaystyle": "true"} if large else {}
    if latex.startswith("{}"):
        root[0].insert(0, Element("mi"))  # so that a leading + is spaced as between two terms
    # The library's own serialiser unescapes everything, which would let text become markup.
    for element in root.iter():
        element.text = element.text and unescape(element.text)
        element.attrib.pop("href", None)
    for row in root.iter("mrow"):
        for before, sign in pairwise(row):
            if sign.text in ("−", "+", "±") and before.tag == "mo" and before.text in _OPENING:
                sign.set("form", "prefix")  # the minus of −4 takes no space
    return tostring(root, encoding="unicode", short_empty_elements=False)

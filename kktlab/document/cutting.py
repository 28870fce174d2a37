"""Cutting a long LaTeX formula into short ones, between which a typeset line can break."""

import re

from kktlab.document.tree import Math

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|, |.")
_OPERATORS = {"+", "-", "=", "<", ">", r"\le", r"\ge", r"\ne"}
_AFTER_TERM = re.compile(r"[\w)\]}|'] $")
_AFTER_RELATION = re.compile(r"\\(?:[lgn]eq?|approx|to|in|cdot|times) $")
# Brackets that stretch must be paired within one formula; those of a fixed size need not.
_FIXED_SIZE = {r"\left": r"\bigl", r"\right": r"\bigr", r"\middle": r"\big"}
_UNWIELDY = 130  # symbols in one root or fraction: more than a page's width, even in small type


def latex_parts(formula: Math, size: int) -> list[str]:
    r"""Cut a formula longer than `size` before its operators and after its commas.

    A part that starts with an operator starts with `{}`, which keeps the operator's spacing.

    >>> latex_parts(Math("(a + b)/2 + cd = efgh", r"\frac{a + b}{2} + c d = e f g h"), 5)
    ['\\frac{a + b}{2}', '{}+ c d', '{}= e f g h']
    """
    if len(formula.text) <= size or r"\begin" in formula.latex:
        return [formula.latex]
    parts, braces, brackets = [""], 0, 0
    for match in _TOKEN.finditer(formula.latex):
        token, part = match[0], parts[-1]
        braces += (token == "{") - (token == "}")
        brackets += (token == "(") - (token == ")")
        if token == r"\quad" and not braces:  # what follows is a remark, such as an index's range
            remark = formula.latex[match.start() :]
            if parts[-1] and not brackets and not re.search(r"\\right|\\middle", remark):
                return [*map(str.strip, parts), "{}" + remark]
        if not braces and token in _OPERATORS and _ends_term(part):
            # A cut inside brackets waits until the part is long, and a last "= 0" is not cut off.
            is_due = _printed_size(part) >= (size if brackets else size // 3)
            if is_due and len(formula.latex) - match.end() > 3:
                parts.append("{}")
        parts[-1] += token if braces else _FIXED_SIZE.get(token, token)
        if not braces and token == ", " and _printed_size(part) >= size // 3:
            parts.append("")
    return [formula.latex] if len(parts) == 1 else [part.strip() for part in parts if part]


def is_unwieldy(part: str) -> bool:
    """Say whether a part that cannot be cut further is too long to typeset on one line."""
    return r"\begin" not in part and _printed_size(part) > _UNWIELDY


def _ends_term(latex: str) -> bool:
    tail = latex[-8:]
    return bool(_AFTER_TERM.search(tail)) and not _AFTER_RELATION.search(tail)


def _printed_size(latex: str) -> int:
    return len(re.sub(r"\\[a-zA-Z]+|[{}^_]", "", latex))

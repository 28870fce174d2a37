"""The ways in which people lay an answer out, brought down to one: name = formula, one by one.

Nothing here reads mathematics. Each formula stays text, for the problem language to read.
"""

import re
from collections.abc import Iterator
from typing import TypeAlias

from kktlab.errors import LimitError, ParseError

Nested: TypeAlias = "str | list[Nested]"  # a formula, or a tuple of them

VALUE = "value"
_DEEPEST = 30
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as East Asian keyboards type
_OPENERS, _CLOSERS = "([{⟨", ")]}⟩"
_GOAL = r"(?:min|max)(?:imum|imal)?|infimum|supremum|inf|sup|optimal|optimum|objective"
_FILLER = (
    r"the|an(?= [a-z]{2})|it|its|there|global|unique|only|optimal|optimum|solutions?|answer|points?"
    r"|(?:minimi|maximi|optimi)[sz]ers?|attained|occurs|multipliers?|approx(?:imately)?|about|so"
    r"|I (?:got|get|found)|we (?:get|have|find)|therefore|hence|thus"
    r"|(?:min|max)im(?:um|a)|(?<![-=+*/(\\])(?<![-=+*/] )(?:min|max)"
)
_SPELLINGS = [
    (r"\\begin\{[pb]matrix\}", "("),
    (r"\\end\{[pb]matrix\}", ")"),
    (r"\\(?:text|mathrm)\{([A-Za-z ,.:]*)\}", r" \1 "),
    (r"\\\\|\\q?quad\b|&|∴|⇒|=>|\\(?:therefore|implies|Rightarrow)\b", ","),
    (r"\\boxed\b|\((?:to )?\d+ ?(?:d\.? ?p|s\.? ?f)\.?\)", " "),
    (r"\bsqrt(?=\d)", "sqrt "),
    (r"\\(?:left|right)\b|\\[ ,;:!()\[\]]|[$\"`]|(?<![^\W\d])'|'(?!\()", " "),
    (r"\\pm(?![a-z])|\+/-|\+-", "±"),
    (r"\\mp(?![a-z])|-/\+", "∓"),
    (r"\\approx(?![a-z])|~=|=~|==|:=|[≈≃≅~]", "="),
    (r"[−–—]", "-"),
    (r"[^\S\n]+", " "),
    # The star of x*, and the transpose of a tuple.
    (r"(?:\^\{? ?(?:\*|\\ast|\\star) ?\}?|[*∗⋆★])(?=(?:_\{?\w{1,9}\}?|[₀-₉]+)? ?[=,)])", ""),
    (r"(?<=[)\]])(?:ᵀ|\^\{?(?:T|\\top)\b\}?)", ""),
    (r"(?<!\.)\.(?= ?(?:$|\n| [A-Z]))", ";"),
    (r"(?:∈|\\in\b|\bin\b) ?\\?\{(.{0,999}?)\\?\} ?(?=$|[,;\n])", r"= \1"),
    (r"\\([{}])", r"\1"),
]
_THE_VALUE = rf"\b(?:(?:{_GOAL}) ){{0,2}}(?:value|{_GOAL})(?: (?:of )?f\b)?"
_WORDS = [
    (rf"{_THE_VALUE} ?(?:is\b|=)(?! ?at)", f"{VALUE} = "),
    (rf"{_THE_VALUE}(?: of | |: ?)(?=[-±\d√]|\.\d|\\?sqrt|\\frac)", f"{VALUE} = "),
    (r"\b(?:and|or|with|at|when|where|giving|gives|for)\b", ","),
    (rf"\b(?:{_FILLER})\b(?![(_])(?: ?:)?", " "),
    (r"(?:^|(?<=[,;\n])) *(?:is|are)\b", " "),
    (r"\b(?:is|are|equals)\b|:", "="),
    (r"\( +\)", " "),
    # Items with nothing but a space between them.
    (r"(?<=[\d)}]) +(?=\\?[^\W\d][\w{}]{0,20} ?=)", ", "),
    (r"(,[^(),]{1,99}\)) *(?=\([^(),]{1,99},)", r"\1, "),
]


def plain(text: str, names: frozenset[str] = frozenset()) -> str:
    """Return the text without its typesetting and its words, other than the problem's `names`.

    >>> plain(r"The minimum is 2 at $x^* \\approx \\pm 1.5$.").split()
    ['value', '=', '2', ',', 'x=', '±', '1.5', ';']
    """
    text = text.translate(_FULL_WIDTH)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    for pattern, replacement in _WORDS:

        def unless_named(found: re.Match[str], replacement: str = replacement) -> str:
            return found[0] if found[0].strip(" =:") in names else found.expand(replacement)

        text = re.sub(pattern, unless_named, text, flags=re.IGNORECASE)
    return text


def _depths(text: str) -> Iterator[tuple[int, str, int]]:
    """Yield each character's place, the character, and the number of brackets around it."""
    depth = 0
    for k, character in enumerate(text):
        depth -= character in _CLOSERS
        if depth < 0:
            break
        yield k, character, depth
        depth += character in _OPENERS
        if depth > _DEEPEST:
            raise LimitError(f"The answer nests more than {_DEEPEST} brackets. Simplify it.")
    if depth:
        raise ParseError(f"The brackets in '{excerpt(text)}' do not match. Check each pair.")


def split(text: str, separators: str) -> list[str]:
    """Return the parts between those separators that stand outside all brackets."""
    cuts = [k for k, character, depth in _depths(text) if not depth and character in separators]
    return [text[a + 1 : b].strip() for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def items(text: str) -> Iterator[list[str]]:
    """Yield each item of a list as the sides of its equals signs.

    >>> list(items("{x = y = 1}; (2, 3)"))
    [['x', 'y', '1'], ['(2, 3)']]
    """
    for item in filter(None, split(text, ",;\n")):
        inside = _inside(item)
        if inside is not None and ("=" in inside or item[0] == "{" or _are_points(inside)):
            yield from items(inside)
        elif sides := list(filter(None, split(item, "="))):
            yield sides


def _are_points(text: str) -> bool:
    return all(len(split(_inside(part) or "", ",")) > 1 for part in split(text, ",;"))


def _inside(text: str) -> str | None:
    """Return what is between the brackets, if one pair holds the whole text."""
    outermost = sum(not depth for _, _, depth in _depths(text))
    return text[1:-1] if outermost == 2 and text[0] in _OPENERS and text[-1] in _CLOSERS else None


def nested(text: str) -> Nested:
    """Return a tuple as the list of its entries. A factor outside it goes to each entry.

    >>> nested("-(1, 2)/√5"), nested("max(1, 2)"), nested("(0,5; 1)")
    (['-(1)/√5', '-(2)/√5'], 'max(1, 2)', ['0.5', '1'])
    """
    brackets = [k for k, c, depth in _depths(text) if not depth and c in _OPENERS + _CLOSERS]
    for start, end in zip(brackets[::2], brackets[1::2], strict=True):
        before, inside, after = text[:start].strip(), text[start + 1 : end], text[end + 1 :].strip()
        entries = _entries(inside)
        if len(entries) == 1 and not before + after and text[0] == "[":
            return [nested(entries[0])]
        if len(entries) < 2 or re.search(r"(?:min|max|log|root)$|_$", before, re.IGNORECASE):
            continue
        if not before + after:
            return list(map(nested, entries))
        if re.search(r".[-+±∓]$", before) or after[:1] not in ("", "/", "*", "·"):
            raise ParseError(f"Cannot read '{excerpt(text)}' as a point. Write out each entry.")
        factor = re.sub(r"(?:[*·×]|\\cdot)$", "", before)
        factor = factor if factor in "+-±∓" else f"({factor})*"
        return [f"{factor}({entry}){after}" for entry in entries]
    return text


def _entries(inside: str) -> list[str]:
    if len(rows := split(inside, ";")) > 1:
        # With semicolons between the entries, a comma between digits is a decimal comma.
        rows = [re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", row) for row in rows]
        return [f"({row})" if len(split(row, ",")) > 1 else row for row in rows]
    if re.fullmatch(r"\s*-?[\d.]+(?:\s+-?[\d.]+)+\s*", inside):  # as NumPy prints a vector
        return inside.split() if "." in inside or "-" not in inside.strip()[1:] else [inside]
    return list(filter(None, split(inside, ","))) or [inside]


def excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else text[:57] + "…"

"""Names, signs, brackets and small characters, in each of the three styles of printing."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from kktlab.model import names
from kktlab.model.expr import Symbol

Style: TypeAlias = Literal["source", "text", "latex"]

ONES = Symbol("𝟏")  # a number that is added to a vector stands for a multiple of this
_SIGNS = {
    "=": ("=", "=", "="),
    "<=": ("<=", "≤", r"\le"),
    ">=": (">=", "≥", r"\ge"),
    "<": ("<", "<", "<"),
    ">": (">", ">", ">"),
    "!=": ("!=", "≠", r"\ne"),
    "-": ("-", "−", "-"),
    "pi": ("pi", "π", r"\pi"),
    "e": ("e", "e", "e"),
    "oo": ("oo", "∞", r"\infty"),
}
_RAISED = dict(zip("0123456789−+nk", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿᵏ", strict=True))
_RAISED_SIZES = _RAISED | dict(zip("dlmprstDKLMNPT×", "ᵈˡᵐᵖʳˢᵗᴰᴷᴸᴹᴺᴾᵀˣ", strict=True))
_LOWERED = dict(zip("0123456789−+ijklmnprst,=", "₀₁₂₃₄₅₆₇₈₉₋₊ᵢⱼₖₗₘₙₚᵣₛₜ,₌", strict=True))


def raised(text: str, sizes: bool = False) -> str | None:
    """Return the text in superscript characters, if there are any for it."""
    table = _RAISED_SIZES if sizes else _RAISED
    return "".join(table[c] for c in text) if set(text) <= table.keys() else None


def lowered(text: str) -> str | None:
    """Return the text in subscript characters, if there are any for it."""
    text = text.replace(" ", "")
    return "".join(_LOWERED[c] for c in text) if set(text) <= _LOWERED.keys() else None


class Lettering:
    def __init__(self, style: Style) -> None:
        self.style = style

    def pick(self, source: str, text: str, latex: str) -> str:
        return {"source": source, "text": text, "latex": latex}[self.style]

    def sign(self, name: str) -> str:
        return self.pick(*_SIGNS[name])

    def enclosed(self, text: str, left: str = "(", right: str = ")") -> str:
        if self.style == "latex" and re.search(r"\\frac|\\sum|\\begin", text):
            return rf"\left{left}{text}\right{right}"
        return left + text + right

    def name(self, name: str, indices: Sequence[str] = ()) -> str:
        if self.style == "source":
            return name + self.subscript(indices)
        stem, subscripts = names.split(name)
        return self.word(stem) + self.subscript([*map(self.word, subscripts), *indices])

    def word(self, word: str) -> str:
        if self.style == "text":
            return names.GREEK.get(word, word)
        if word == ONES.name:
            return r"\mathbf{1}"
        if word in names.GREEK:
            return "\\" + word
        word = re.sub(r"[^\w']", "", word)  # whatever a name holds, it never becomes a command
        return word if len(word) == 1 or word.isdigit() else rf"\mathit{{{word}}}"

    def subscript(self, indices: Sequence[str]) -> str:
        if not indices:
            return ""
        letters = self.style != "source" and all(len(i) == 1 and i.isalpha() for i in indices)
        text = ("" if letters else ",").join(indices)
        if self.style == "text" and (small := lowered(text)):
            return small
        return f"_{text}" if self.style != "latex" and text.isalnum() else f"_{{{text}}}"

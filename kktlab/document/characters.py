"""Characters: which are safe to show, how wide they are, and how to spell them in ASCII."""

import re
import unicodedata

from kktlab.document.tree import Inline, Math, parts

# Controls, which a terminal would obey, and the marks that reorder what is displayed.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₋₊₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
SUPERSCRIPT = f"[{_RAISED}]+"
SUBSCRIPT = f"[{_LOWERED}]+(?:,[{_LOWERED}]+)*"

# Each symbol in ASCII and in LaTeX.
SYMBOLS = {
    "−": ("-", "-"),
    "±": ("+/-", r"\pm"),
    "∓": ("-/+", r"\mp"),
    "·": ("*", r"\cdot"),
    "×": ("*", r"\times"),
    "÷": ("/", r"\div"),
    "⊙": (".*", r"\odot"),
    "≤": ("<=", r"\le"),
    "≥": (">=", r"\ge"),
    "≠": ("!=", r"\ne"),
    "≈": ("~=", r"\approx"),
    "≡": ("==", r"\equiv"),
    "⪰": (">=", r"\succeq"),
    "⪯": ("<=", r"\preceq"),
    "≻": (">", r"\succ"),
    "≺": ("<", r"\prec"),
    "→": ("->", r"\to"),
    "←": ("<-", r"\leftarrow"),
    "↦": ("|->", r"\mapsto"),
    "⇒": ("=>", r"\Rightarrow"),
    "⇔": ("<=>", r"\Leftrightarrow"),
    "∈": ("in", r"\in"),
    "∉": ("not in", r"\notin"),
    "⊂": ("within", r"\subset"),
    "⊆": ("within", r"\subseteq"),
    "∪": ("union", r"\cup"),
    "∩": ("intersection", r"\cap"),
    "⊥": ("_|_", r"\perp"),
    "∅": ("{}", r"\emptyset"),
    "∞": ("oo", r"\infty"),
    "∇": ("grad", r"\nabla"),
    "∂": ("d", r"\partial"),
    "∑": ("sum", r"\sum"),
    "√": ("sqrt", r"\surd"),
    "∛": ("cbrt", r"\sqrt[3]{}"),
    "‖": ("||", r"\|"),
    "⟨": ("<", r"\langle"),
    "⟩": (">", r"\rangle"),
    "½": ("(1/2)", r"\tfrac{1}{2}"),
    "¼": ("(1/4)", r"\tfrac{1}{4}"),
    "⅓": ("(1/3)", r"\tfrac{1}{3}"),
    "∗": ("*", r"\ast"),
    "″": ("''", "''"),
    "ℝ": ("R", r"\mathbb{R}"),
    "ℓ": ("l", r"\ell"),
    "′": ("'", "'"),
    "°": (" deg", r"{}^\circ"),
    "…": ("...", r"\dots"),
    "⋯": ("...", r"\cdots"),
    "⋮": (":", r"\vdots"),
    "•": ("*", r"\bullet"),
    "✓": ("ok", r"\checkmark"),
    "✗": ("x", r"\times"),
    "█": ("#", r"\blacksquare"),
}
_SIGNS = {f" {c} ": f" {SYMBOLS[c][1] if c in SYMBOLS else c} " for c in "=<>≤≥≠≈∈→"}
_PUNCTUATION = dict(zip("–—‘’“”\N{REPLACEMENT CHARACTER}", "--''\"\"?", strict=True))

_GREEK = "[Α-ΡΣ-Ωα-ωµϑϕϵ]"
_FACTOR = re.compile(
    rf"(?P<base>[A-Za-z]+|{_GREEK}|[0-9.]+|(?s:.))(?P<low>{SUBSCRIPT})?(?P<high>{SUPERSCRIPT})?"
)
_RADICAND = re.compile(rf"[0-9.]*[0-9]|[A-Za-z]+(?:_\w+)?|{_GREEK}|")
_CLOSERS = {"(": ")", "[": "]", "|": "|", "‖": "‖"}


def printable(text: str) -> str:
    """Return text that a terminal will show and not obey. Line ends stay."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\t", " "))


def pieces(inline: Inline) -> list[str | Math]:
    """Return the words and formulas of `inline`, made printable.

    Neighbouring words are joined, and so are formulas with only a sign between them, as in L = f.
    """
    found: list[str | Math] = []
    for part in parts(inline):
        if isinstance(part, Math):
            formula = Math(_one_line(part.text), _one_line(part.latex))
            match found[-2:]:
                case [Math(text, latex), str(sign)] if sign in _SIGNS:
                    found[-2:] = [
                        Math(text + sign + formula.text, latex + _SIGNS[sign] + formula.latex)
                    ]
                case _:
                    found.append(formula)
        elif found and isinstance(found[-1], str):
            found[-1] += _one_line(part)
        elif part:
            found.append(_one_line(part))
    return found


def _one_line(text: str) -> str:
    return text if text.isprintable() else printable(re.sub("\r?\n", " ", text))


def columns(text: str) -> int:
    """Return how many columns of a terminal `text` takes."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text if c >= "\u1100")
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def greek_name(letter: str) -> str | None:
    """Return the name of a Greek letter, capitalised if the letter is."""
    if not re.fullmatch(_GREEK, letter):
        return None
    words = unicodedata.name(unicodedata.normalize("NFKC", letter)).split()
    name = words[-1].lower().replace("lamda", "lambda")
    return name.title() if letter.isupper() else name


def script(text: str) -> str:
    """Return a subscript or a superscript in ordinary characters."""
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def to_ascii(text: str) -> str:
    """Spell text in ASCII, with the signs and brackets that keep a formula's meaning.

    >>> to_ascii("λx + μ₁y² − √2·A⁻¹ ≤ Σᵢ ξᵢ")
    'lambda*x + mu1*y^2 - sqrt(2)*A^(-1) <= sum_i xi_i'
    """
    if text.isascii():
        return text
    text = re.sub(rf"Σ(?={SUBSCRIPT} |_\S+ |\(\w+ = )", "∑", _bracket_roots(text))
    text = re.sub(f"∇(?:{SUBSCRIPT})?(?:{SUPERSCRIPT})?", r"\g<0> ", text)
    spelt, before, was_spelt = [], " ", False
    for factor in _FACTOR.finditer(text):
        base, low, high = factor.group("base", "low", "high")
        name = greek_name(base)
        is_word = bool(name) or base in "√∛∑∇"
        follows_factor = before[-1].isalnum() or before[-1] in ")∑"
        starts_factor = is_word or base[0].isalnum() or (base == "(" and before[-1] in _RAISED)
        if follows_factor and starts_factor and (is_word or was_spelt):
            spelt.append(" " if before[-1] == "ᵀ" or before[0] == "∑" else "*")
        spelt.append(name or _letters(base))
        if low:
            plain = low.isdigit() and (name or base.isalpha())
            spelt.append(script(low) if plain else "_" + _grouped(script(low)))
        if high:
            spelt.append("^" + _grouped(script(high)))
        before, was_spelt = factor[0], bool(name or low or high) or base == "∑"
    return "".join(spelt)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"


def _letters(text: str) -> str:
    """Return a symbol's spelling, a letter without its accent, or else the character's code."""
    if text in SYMBOLS:
        return SYMBOLS[text][0]
    bare = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _PUNCTUATION.get(text) or "".join(bare).encode("ascii", "backslashreplace").decode()


def _bracket_roots(text: str) -> str:
    """Write √x as √(x), innermost first."""
    for root in reversed(list(re.finditer(r"[√∛](?!\()", text))):
        start = root.end()
        end = _atom_end(text, start)
        text = f"{text[:start]}({text[start:end]}){text[end:]}" if end > start else text
    return text


def _atom_end(text: str, start: int) -> int:
    """Return where the number, name, function call or bracket at `start` ends."""
    end = name.end() if (name := _RADICAND.match(text, start)) else start
    opener = text[end : end + 1]
    is_call = opener == "(" and text[start:end].isalpha() and end - start > 2
    if is_call or (end == start and opener in _CLOSERS):
        depth = 1
        while depth and (end := end + 1) < len(text):
            depth += -1 if text[end] == _CLOSERS[opener] else text[end] == opener
        end = min(end + 1, len(text))
    return low.end() if (low := re.compile(SUBSCRIPT).match(text, end)) else end

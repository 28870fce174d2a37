"""Text to tokens. Every spelling becomes the same token, which remembers where it was typed."""

import re
import unicodedata
from collections.abc import Iterator

from kktlab.errors import LimitError, UnsupportedError
from kktlab.language import limits, spellings
from kktlab.language.spellings import FUNCTION_NAMES, PHRASES, SIGNS
from kktlab.language.syntax import GAP, NOTHING, SPACE, Fault, Node, at
from kktlab.model.names import GREEK

_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏᵃᵇᵈᵐᵖˣʸᶻᴺᐟ", "0123456789+-()nikabdmpxyzN/", strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₘₙₚᵣₛₜₓₐ", "0123456789+-=ijklmnprstxa", strict=True))
_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞⅐⅑⅒"
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ一-鿿"
_GREEK = "α-ωΑ-ΡΤ-Ωϵϕϑ"
_PHRASE_TOKENS = list(PHRASES)

_KINDS = {
    "space": r"[^\S\n]+|[\u200b-\u200d\u2060\u2061\ufeff]",
    "comment": r"\#.*|(?<![\d)])%.*|(?<!\S)//.*|/\*(?s:.*?)(?:\*/|\Z)|^\\ .*",
    "line": r"\n|\\\\\[\d+\w\w\]",
    "number": r"(?:[0-9]+(?:\.[0-9]+|\.(?=[*/)+-]))?|(?<![\w)])\.[0-9]+)(?:[eE][-+−]?[0-9]+)?",
    "module": r"(?:np|numpy|math|sp|sympy|cp)\.(?:linalg\.)?(?=[a-zA-Z]{2})",
    "word": rf"[{_LETTER}][{_LETTER}0-9]*|[{_GREEK}][0-9]*",
    "layout": spellings.LAYOUT,
    "sizing": spellings.SIZING,
    "matrix": r"\\begin\{[pb]?matrix\}|\\end\{[pb]?matrix\}",
    "command": r"\\[a-zA-Z]+",
    "raised": f"[{''.join(_RAISED)}]+",
    "lowered": "[{0}]+(?:,[{0}]+)*".format("".join(_LOWERED)),
    "sign": r"\.T\b|"
    + "|".join(re.escape(s) for s in sorted(SIGNS, key=len, reverse=True) if s != ".T"),
    "other": r".",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.M)
_PHRASE = re.compile(
    "|".join(rf"(?P<p{i}>{p})(?![{_LETTER}0-9])" for i, p in enumerate(PHRASES.values())), re.I
)
_FONT = re.compile(rf"\\(?:{spellings.FONTS})(?![a-zA-Z])(?:\s*\{{([^{{}}]*)\}})?")
_NUMBERING = re.compile(  # "1)", "(ii)", "2.", a bullet, or a title such as "c1:"
    r"(?:^|(?<=;))[ \t]*(?:\(?(?:\d{1,3}|[ivx]{2,4}|[a-iP])\)(?=[ \t]+[^\s*/^<>=≤≥+])"
    r"|\d{1,3}\)|\d{1,3}\.(?=[ \t])|•|\*(?= )|(?P<title>[A-Za-z][\w .-]{0,40}):(?!=))",
    re.M,
)
_QUIET = "\u2063"  # stands where a font command was, so that positions do not move
_SOLUTION = re.compile(  # the "x* =" of x* = argmin
    rf"(?:^|(?<=;))[ \t]*[^\s=;]{{1,30}} ?(?:=|∈|\\in)(?=[ \\{_QUIET}]*{spellings.ARG}m(?:in|ax))",
    re.M,
)


def scan(text: str) -> list[Node]:
    if len(text) > limits.LENGTH:
        message = f"The text is longer than {limits.LENGTH:,} characters. Use vectors and subs()."
        raise Fault(NOTHING, message, LimitError)
    return _Scanner(_plain(text)).tokens()


def _plain(text: str) -> str:
    """Return text of the same length, without fonts and the numbers of lines."""
    if not text.isascii():
        text = "".join(map(_plain_character, text))
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    for _ in range(3 if "\\" in text else 0):  # a font may stand within another
        text = _FONT.sub(_without_font, text)
    text = _SOLUTION.sub(lambda match: " " * len(match[0]), text) if "arg" in text else text
    return _NUMBERING.sub(_without_numbering, text)


def _plain_character(c: str) -> str:
    """Return the ordinary form of a full-width character, or of Word's italic 𝑥."""
    styled = c >= "\U0001d400" or "！" <= c <= "～" or c in "ℎµℓ"
    return plain if styled and len(plain := unicodedata.normalize("NFKC", c)) == 1 else c


def _without_font(match: re.Match[str]) -> str:
    inside = match[1]
    if inside is None:
        return _QUIET * len(match[0])
    return _QUIET * (len(match[0]) - len(inside) - 1) + inside + _QUIET


def _without_numbering(match: re.Match[str]) -> str:
    """Blank a line's number or title, but keep the heading in "maximize profit:"."""
    title = match["title"] or ""
    heading = _PHRASE.match(title) or re.match(r"(?i)(min|max|st)\b", title)
    if heading is None or heading[0].lower() in ("non-negative", "nonnegative", "positive"):
        return " " * len(match[0])
    start = match.start("title") - match.start()
    is_titled = re.fullmatch(r" +\w{2,}| +[a-z]\d*", title[heading.end() :])
    if is_titled and not heading[0].lower().startswith(("for", "given", "over", "let", "with")):
        return match[0][: start + heading.end()].ljust(len(match[0]))
    return match[0]


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.is_latex = text, "\\" in text or _QUIET in text
        self.sigma_is_name = "Σ" in text and re.search(r"Σ ?(∈|in )", text)
        self.found: list[Node] = []
        self.place, self.spaced, self.in_matrix = 0, 0, False
        self.single = 0  # how many of LaTeX's one-character arguments are still to come

    def tokens(self) -> list[Node]:
        while match := _TOKEN.match(self.text, self.place):
            start, self.place = match.span()
            kind, typed = match.lastgroup, match[0]
            if kind in ("space", "comment", "layout") and not (self.in_matrix and typed == "&"):
                is_gap = typed in ("&", "\\quad", "\\qquad") or (kind == "space" and len(typed) > 2)
                self.spaced = max(self.spaced, GAP if is_gap else SPACE)
                continue
            for type, value in getattr(self, f"_{kind}")(typed, start):
                self.found.append(Node(type, value, start, self.place, self.spaced))
                self.spaced = 0
        return self.found

    def _layout(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        yield "COMMA", ","

    def _sizing(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        yield from ()

    _module = _sizing

    def _line(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        if not self.in_matrix:
            yield "MARK", "line"
        self.spaced = GAP

    def _matrix(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        self.in_matrix = "begin" in typed
        type = "OPEN" if self.in_matrix else "CLOSE"
        yield from ((type, "["), (type, "["))

    def _cut(self, typed: str, start: int, length: int) -> str:
        """Take only the first characters of what was matched."""
        self.place = start + length
        return typed[:length]

    def _number(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        if self.single:
            self.single, typed = self.single - 1, self._cut(typed, start, 1)
        elif at(self.found, len(self.found) - 1).is_("SCRIPT", "_") and typed[0] != ".":
            typed = self._cut(typed, start, len(re.split(r"\D", typed)[0]))
        yield "NUMBER", typed.replace("−", "-")

    def _word(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        before = self.found[-1] if self.found else NOTHING
        if self.single:
            self.single -= 1
            yield "NAME", self._cut(typed, start, 1)
        elif before.is_("SCRIPT", "_") or (
            self.text.startswith("_", self.place) and typed not in ("argmin", "argmax")
        ):
            yield self._function(typed) or ("NAME", typed)
        elif (len(typed) > 1 or typed in "sSwW") and (phrase := _PHRASE.match(self.text, start)):
            self.place = phrase.end()
            yield from self._phrase(*_PHRASE_TOKENS[int(str(phrase.lastgroup)[1:])], start)
        else:
            yield self._function(typed) or ("NAME", typed)

    def _phrase(self, type: str, value: str, start: int) -> Iterator[tuple[str, str]]:
        if type == "REFUSED":
            raise Fault(
                Node("", "", start, self.place), spellings.REFUSALS[value], UnsupportedError
            )
        yield from [("RELATION", value), ("NUMBER", "0")] if type == "BOUND" else [(type, value)]

    def _function(self, word: str) -> tuple[str, str] | None:
        lower, follows = word.lower(), self.text[self.place : self.place + 1]
        for longer in ("sum_squares", "quad_form"):
            if self.text.startswith(longer + "(", self.place - len(word)):
                self.place += len(longer) - len(word)
                return "FUNCTION", longer
        if self.found and self.found[-1].is_("SCRIPT", "_"):
            return None  # the max of x_max
        if word in spellings.SYMPY_RELATIONS and follows == "(":
            return "PREFIXED", spellings.SYMPY_RELATIONS[word]
        if lower in ("sum", "prod"):
            return "SUM", lower
        if lower in spellings.ONLY_CALLED and follows not in ("(", "["):
            return None
        return ("FUNCTION", FUNCTION_NAMES[lower]) if lower in FUNCTION_NAMES else None

    def _command(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        word, rest = typed[1:], self.text[self.place : self.place + 20].lstrip()
        self.single = 0
        if word in GREEK or word in spellings.GREEK_VARIANTS:
            yield "NAME", spellings.GREEK_VARIANTS.get(word, word)
        elif typed in SIGNS:
            if SIGNS[typed][0] == "PAIR" and rest[:1].isalnum():
                self.single = 2 if rest[1:].lstrip()[:1].isalnum() else 1
            yield from self._sign(typed, start)
        elif word == "sqrt":
            self.single = rest[:1].isalnum()
            yield ("PAIR", "root") if rest[:1] == "[" else ("FUNCTION", "\\sqrt")
        elif word in ("inf", "sup"):
            yield "MARK", "min" if word == "inf" else "max"
        elif word in FUNCTION_NAMES:
            yield "FUNCTION", FUNCTION_NAMES[word]
        elif phrase := _PHRASE.match(self.text, start + 1):
            self.place = phrase.end()
            yield from self._phrase(*_PHRASE_TOKENS[int(str(phrase.lastgroup)[1:])], start)
        else:
            message = f"{typed[:30]} is not a command that kktlab knows. Write it in plain symbols."
            raise Fault(Node("", "", start, self.place), message)

    def _sign(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        if self.in_matrix and typed == "\\\\":
            yield from (("CLOSE", "["), ("COMMA", ","), ("OPEN", "["))
        elif (
            typed == "Σ"
            and self.sigma_is_name
            and self.text[self.place : self.place + 1] not in ("_", *_LOWERED)
        ):
            yield "NAME", typed
        elif typed == "&&" and self.is_latex:
            self.spaced = GAP
        else:
            yield from self._line(typed, start) if SIGNS[typed][1] == "line" else [SIGNS[typed]]

    def _raised(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        return self._script("^", "".join(_RAISED[c] for c in typed))

    def _lowered(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        return self._script("_", "".join(_LOWERED.get(c, c) for c in typed))

    def _script(self, sign: str, inside: str) -> Iterator[tuple[str, str]]:
        yield from (("SCRIPT", sign), ("OPEN", "{"))
        for piece in re.findall(r"\d+|[a-zA-Z]+|.", inside):
            yield SIGNS.get(piece) or ("NUMBER" if piece.isdigit() else "NAME", piece)
        yield "CLOSE", "{"

    def _other(self, typed: str, start: int) -> Iterator[tuple[str, str]]:
        here = Node("", "", start, self.place)
        if typed in _FRACTIONS:
            if self.found and self.found[-1].type == "NUMBER":
                raise Fault(here, spellings.REFUSALS["mixed"])
            above, below = unicodedata.normalize("NFKC", typed).split("⁄")
            yield from (("PAIR", "frac"), ("NUMBER", above), ("NUMBER", below))
        elif typed in ".?" and not self.text[self.place : self.place + 1].strip(
            " \t\n\\$}" + _QUIET
        ):
            yield "MARK", ";"  # the end of a sentence
        elif typed == "." and re.match(r"[\w)\]]\.[\w(\[]", self.text[start - 1 : start + 2]):
            raise Fault(
                here,
                "A full stop is not a product. Write x^T z for an inner product, "
                "or x*z for a product of numbers.",
            )
        elif typed not in (_QUIET, "\u2062"):
            shown = typed if typed.isprintable() else f"The character U+{ord(typed):04X}"
            raise Fault(
                here, f"{shown} has no meaning in a problem. Remove it, or start a comment with #."
            )

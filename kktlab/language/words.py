"""Telling names from products: `xy` is x times y where x and y are names, and `price` is a name."""

import re
from collections import Counter
from collections.abc import Collection

from kktlab.language.brackets import closing
from kktlab.language.spellings import FUNCTION_NAMES, INFINITIES, ONLY_CALLED
from kktlab.language.syntax import ENDS_VALUE, SEPARATORS, Fault, Node, at, two_readings
from kktlab.model.names import GREEK, canonical

DECLARING = ("given", "over", "under")
HEADINGS = (*DECLARING, "min", "max", "extrema", "subject to", "where")
_ALWAYS = {*GREEK, *INFINITIES, "Pi", "Reals"}
_FUNCTIONS = set(FUNCTION_NAMES) - ONLY_CALLED
_LONGEST_PRODUCT = 60  # characters
_SIMPLE = re.compile(r"(?:\D|" + "|".join(GREEK) + r")\d*")
_LETTER = re.compile(r"\D\d*")


def separated(
    tokens: list[Node], known: Collection[str] = (), is_fragment: bool = False
) -> list[Node]:
    """Return the tokens with each product of names taken apart. `known` names are declared."""
    if all(t.type != "NAME" or _is_simple(t.value) for t in tokens):
        return tokens
    declared = {*map(canonical, known), *_declared(tokens)}
    tokens = _scripts_cut(tokens, declared)
    places = [i for i, t in enumerate(tokens) if t.type == "NAME" and not _in_subscript(tokens, i)]
    spelt = {tokens[i].value for i in places}
    words = {w for w in spelt if not _is_simple(w) and canonical(w) not in declared}
    alone = declared | {canonical(w) for w in spelt - words} | _shared_letters(words, spelt)
    alone |= {name.partition("_")[0] for name in alone}
    if any(token.is_("MARK", "under") for token in tokens):  # beside min_x, the A of Ax is given
        alone |= {word[0] for word in words if canonical(word[1:]) in declared}
    found, done = [], 0
    for i in places:
        token, after = tokens[i], at(tokens, i + 1)
        if token.value in words and not _has_word_subscript(tokens, i):
            found += tokens[done:i] + _factors(token, after, alone, is_fragment)
            done = i + 1
    found += tokens[done:]
    _refuse_prose(found, words)
    return found


def standing_alone(tokens: list[Node]) -> set[str]:
    """Return the names that are used other than as a function or a transpose might be."""
    found = set()
    for i, token in enumerate(tokens):
        if token.type == "NAME":
            end = closing(tokens, i + 2) if at(tokens, i + 1).value == "_" else i
            before = at(tokens, i - 1).value, at(tokens, i - 2).value if token.value == "T" else ""
            is_transpose = token.value == "T" and (before[0] == "^" or before == ("{", "^"))
            if not is_transpose and not at(tokens, end + 1).is_("OPEN", "("):
                found.add(token.value)
    return set(map(canonical, found))


def _is_simple(word: str) -> bool:
    return (
        len(word) == 1 or word in _ALWAYS or not word[0].isalpha() or bool(_SIMPLE.fullmatch(word))
    )


def _in_subscript(tokens: list[Node], i: int) -> bool:
    before = at(tokens, i - 1)
    return before.is_("SCRIPT", "_") or (before.value == "{" and at(tokens, i - 2).value == "_")


def _has_word_subscript(tokens: list[Node], i: int) -> bool:
    """Say whether this is the first word of a name such as unit_price."""
    return at(tokens, i + 1).is_("SCRIPT", "_") and not _is_simple(at(tokens, i + 2).value or "x")


def _declared(tokens: list[Node]) -> set[str]:
    """Return the names that stand alone under "given" or "over", or name the objective."""
    names, compared, heading = set[str](), set[str](), ""
    for i, token in enumerate(tokens):
        if token.type == "MARK" and token.value in HEADINGS:
            heading = token.value
        elif token.type == "NAME":
            before, after = at(tokens, i - 1), at(tokens, i + 1)
            if heading in DECLARING and before.type in (*SEPARATORS, "RELATION"):
                if after.value == "_":
                    names.add(canonical(f"{token.value}_{at(tokens, i + 2).value}"))
                is_listed = after.type in SEPARATORS and before.type != "RELATION"
                (names if is_listed or after.value == "in" else compared).add(
                    canonical(token.value)
                )
            elif before.is_("MARK", "min", "max") and after.value == "=":
                names.add(canonical(token.value))
    return names | {w for w in compared if len(w) == 1 or not set(w) <= names | compared}


def _scripts_cut(tokens: list[Node], declared: set[str]) -> list[Node]:
    """End a script after one letter where LaTeX would: w^Tx, x_iy_i, p_xx and Σ_{i=1}^nx_i."""
    letters = {t.value for t in tokens if t.type == "NAME" and len(t.value) == 1} | declared
    found = []
    for i, token in enumerate(tokens):
        word, script, after = token.value, at(tokens, i - 1), at(tokens, i + 1)
        is_cut = False
        if token.type == "NAME" and script.type == "SCRIPT" and not _is_simple(word):
            if script.value == "^" and canonical(word) not in declared:
                is_cut = word[0] == "T" or (after.value == "_" and word[0] in "nmNd")
            elif len(word) == 2 and canonical(f"{at(tokens, i - 2).value}_{word}") not in declared:
                is_cut = word[1] not in "ijkl" and (
                    (word[0] in letters and (after.value == "_" or word[0] == word[1]))
                    or (word[0] in "ijkn" and after.type == "SCRIPT")
                    or (word[0] in "ij" and word[1] in declared and word[1] not in "mnt")
                )
        found += _tokens(token, [word[0], word[1:]]) if is_cut else [token]
    return found


def _shared_letters(words: set[str], spelt: set[str]) -> set[str]:
    """Return the letters that are names although none stands alone, as in lwh and lw + lh + wh."""
    short = [set(w) for w in words if len(set(w)) == len(w) <= 3 and w.isalpha()][:100]
    found = {c for letters in short if letters <= set("xyz") for c in letters}
    for letters in short:
        if letters == {c for part in short if part < letters for c in part} | (letters & spelt):
            found |= letters
    for word in words:
        if re.fullmatch(r"(\D)\d+(\1\d+)+", word):  # x1x2x3
            found |= set(map(canonical, _LETTER.findall(word)))
    return found


def _factors(token: Node, after: Node, alone: set[str], is_fragment: bool) -> list[Node]:
    word = token.value
    if len(word) > _LONGEST_PRODUCT:
        return [token]
    pieces = _pieces(word, alone | {"e"} if after.value == "^" else alone)
    if pieces and word == "cost" and pieces[0] == "cos":
        raise two_readings(token, word, "cos(t)", "a name, declared with 'over'")
    if pieces and (pieces[-1] not in _FUNCTIONS or after.type in ("OPEN", "NAME", "NUMBER")):
        return _tokens(token, pieces, after)
    letters = _LETTER.findall(word)
    strangers = [c for c in letters if canonical(c) not in alone]
    if len(letters) <= 3 and len(strangers) == 1 and not is_fragment and after.value != "(":
        raise two_readings(token, word, "*".join(letters), "one name, declared with 'over'")
    return [token]


def _pieces(word: str, alone: set[str]) -> list[str] | None:
    """Return the fewest names and functions that spell a word."""
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        if word[end : end + 1].isdigit():
            continue
        for start in list(best):
            piece = word[start:end]
            is_argument = piece in ("x", "y", "z") and start and best[start][-1] in _FUNCTIONS
            if canonical(piece) in alone or piece in _FUNCTIONS or piece == "pi" or is_argument:
                best[end] = min(best.get(end, [*word, ""]), [*best[start], piece], key=len)
    return best.get(len(word))


def _tokens(token: Node, pieces: list[str], after: Node | None = None) -> list[Node]:
    found, start = list[Node](), token.start
    for piece in pieces:
        is_function = piece in _FUNCTIONS
        type, value = ("FUNCTION", FUNCTION_NAMES[piece]) if is_function else ("NAME", piece)
        found.append(Node(type, value, start, start + len(piece), token.spaced and not found))
        start += len(piece)
    if found[-1].type == "FUNCTION" and after and after.is_("OPEN", "(", "["):
        found[-1].type = "CALL"
    return found


def _refuse_prose(tokens: list[Node], words: set[str]) -> None:
    """Refuse a word that never acts as a name, such as the "hours" of "x ≤ 40 hours"."""
    stray: dict[str, Node] = {}
    used: Counter[str] = Counter()
    for i, token in enumerate(tokens):
        if token.type == "NAME" and token.value in words:
            before, after = at(tokens, i - 1), at(tokens, i + 1)
            is_unit = before.type == "NUMBER" and at(tokens, i - 2).type in ("RELATION", "SCRIPT")
            is_beside = before.type in ENDS_VALUE - {"NUMBER"} or after.type in ("NAME", "NUMBER")
            if (is_unit and after.type in SEPARATORS) or (is_beside and before.type != "SCRIPT"):
                stray.setdefault(token.value, token)
            else:
                used[token.value] += 1
    for word, token in stray.items():
        if not used[word]:
            raise Fault(
                token,
                f"'{word[:40]}' is not a word that kktlab knows. Remove it, put it in a "
                "comment after #, or declare it with 'over' or 'given' if it is a name.",
            )

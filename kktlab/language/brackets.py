"""Pairing brackets, and telling what bars, angle brackets and line breaks are by their place."""

from collections.abc import Iterable, Sequence

from kktlab.errors import LimitError
from kktlab.language import limits
from kktlab.language.syntax import (
    ENDS_VALUE,
    GAP,
    NOTHING,
    SEPARATORS,
    STARTS_VALUE,
    Fault,
    Node,
    at,
)

_LOOK_AHEAD = 40  # tokens, for the end of <x, y>


def paired(tokens: list[Node]) -> list[Node]:
    """Return the tokens with every bracket an OPEN or a CLOSE, and no line break inside one."""
    found: list[Node] = []
    opened: list[Node] = []
    for i, token in enumerate(tokens):
        type, value = token.type, token.value
        inner = opened[-1].value if opened else ""
        if type == "BAR":
            follows_value = bool(found) and found[-1].type in ENDS_VALUE
            token = token.retyped("CLOSE" if follows_value and inner == value else "OPEN", value)
            if follows_value and inner in ("{", "\\{") and _is_lone_bar(tokens, i):
                token = token.retyped("MARK", ":")
        elif type == "RELATION" and value == "<" and _opens_inner_product(tokens, i):
            token = token.retyped("OPEN", "<")
        elif type == "RELATION" and value == ">" and inner == "<":
            token = token.retyped("CLOSE", "<")
        elif type == "MARK" and opened:
            if value == "line":
                continue
            if value in ("subject to", "min", "max") and inner not in ("{", "\\{"):
                raise _unclosed(opened[-1])
        if token.type == "OPEN":
            opened.append(token)
            if len(opened) > limits.NESTING:
                message = f"Brackets nest more than {limits.NESTING} deep. Use fewer levels."
                raise Fault(token, message, LimitError)
        elif token.type == "CLOSE":
            if not opened:
                raise Fault(token, "This bracket was never opened. Add its partner or remove it.")
            if opened.pop().value != token.value and {inner, token.value} != {"(", "["}:
                raise Fault(
                    token, f"This does not close the {inner} before it. Check the brackets."
                )
        found.append(token)
    if opened:
        raise _unclosed(opened[-1])
    return found


def _unclosed(bracket: Node) -> Fault:
    return Fault(bracket, "This bracket is never closed. Add its partner or remove it.")


def _is_lone_bar(tokens: list[Node], i: int) -> bool:
    """Say whether a bar is the "such that" of {f | g ≤ 0}: no partner comes before a relation."""
    following = (t.type for t in tokens[i + 1 : i + 200] if t.type in ("BAR", "RELATION"))
    return next(following, "") == "RELATION"


def _opens_inner_product(tokens: list[Node], i: int) -> bool:
    if at(tokens, i - 1).type not in ENDS_VALUE and at(tokens, i - 1).type != "BAR":
        return at(tokens, i - 1).value != "line" or _closing_angle(tokens, i) > 0
    # After a value, "0 < x, y > 1" is two relations, so nothing that could be compared may follow.
    end = _closing_angle(tokens, i)
    after = at(tokens, end + 1)
    is_tight = not tokens[i + 1].spaced and not tokens[end].spaced if end else False
    return end > 0 and (
        after.type in (*SEPARATORS, "RELATION", "CLOSE")
        or (after.type == "SIGN" and is_tight and bool(at(tokens, end + 2).spaced))
    )


def _closing_angle(tokens: list[Node], i: int) -> int:
    commas = 0
    for j, token in enumerate(tokens[i + 1 : i + _LOOK_AHEAD], i + 1):
        commas += token.type == "COMMA"
        if token.type in ("RELATION", "MARK"):
            return j if token.value == ">" and commas else 0
    return 0


def closing(tokens: Sequence[Node], i: int) -> int:
    """Return the place of the bracket that closes the one at i."""
    depth = 0
    for j in range(i, len(tokens)):
        depth += (tokens[j].type == "OPEN") - (tokens[j].type == "CLOSE")
        if depth <= 0:
            return j
    return len(tokens)


def continued(tokens: list[Node]) -> list[Node]:
    """Return the tokens without the line breaks that fall in the middle of a formula."""
    lines: list[list[Node]] = [[]]
    for token in tokens:
        if token.type == "MARK" and token.value == "line":
            lines.append([])
        lines[-1].append(token)
    found, bullets = lines[0], []
    lines = [line for line in lines[1:] if line[1:]]
    for mark, *line in lines:
        if not _continues(found, line):
            found.append(mark)
            if line[0].type != "MARK" and at(found, len(found) - 2).value != ";":
                bullets.append(line[0] if line[0].value == "-" and at(line, 1).spaced else NOTHING)
        found += line
    if len(bullets) > 1 and NOTHING not in bullets:
        message = (
            "These dashes may be bullets or minus signs. Remove them, or write -x with no space."
        )
        raise Fault(bullets[0], message)
    return found


def _continues(before: list[Node], line: list[Node]) -> bool:
    last = at(before, len(before) - 1)
    if last.type in ("SIGN", "TIMES", "RELATION") or line[0].type in ("TIMES", "RELATION"):
        return True
    if line[0].type != "SIGN" or last.type in SEPARATORS:
        return False
    # A line that starts with a sign is new only if it has a relation and what came before is whole.
    if _first(line, "MARK", "RELATION").type != "RELATION":
        return True
    ending = _first(reversed(before), "MARK", "RELATION")
    return ending.type != "RELATION" and ending.value not in ("min", "max")


def _first(tokens: Iterable[Node], *types: str) -> Node:
    return next((token for token in tokens if token.type in types), NOTHING)


def gaps_as_commas(tokens: list[Node]) -> list[Node]:
    """Return the tokens with a comma wherever only a gap parts one relation from the next."""
    found: list[Node] = []
    has_relation, gap = False, 0  # the place of the last gap since a relation
    for token in tokens:
        if token.type in SEPARATORS and not (gap and token.type == "COMMA"):
            has_relation, gap = False, 0
        elif token.type == "RELATION":
            if gap:
                found.insert(gap, found[gap].retyped("COMMA", ","))
            has_relation, gap = True, 0
        elif has_relation and token.spaced == GAP and token.type in STARTS_VALUE:
            is_aside = token.is_("OPEN", "(", "[") and not gap and found[-1].type != "NUMBER"
            gap = len(found) if found[-1].type in ENDS_VALUE and not is_aside else gap
        found.append(token)
    return found

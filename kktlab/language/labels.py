"""What may follow a constraint: a [multiplier], a remark, an equation's number, (i = 1..n)."""

from collections import Counter
from itertools import takewhile

from kktlab.language.brackets import closing
from kktlab.language.idioms import SENSES
from kktlab.language.syntax import ENDS_VALUE, GAP, NOTHING, SEPARATORS, Node, at, two_readings
from kktlab.model.names import split

_MULTIPLIERS = ("lambda", "mu", "nu", "alpha", "beta")


def labelled(tokens: list[Node]) -> list[Node]:
    """Return the tokens with each label as one mark, and without remarks."""
    tails = [(i, end) for i in _outermost(tokens) if (end := _tail_end(tokens, i))]
    if not tails:
        return tokens
    uses = Counter(token.value for token in tokens)
    uses.subtract(token.value for i, end in tails for token in tokens[i:end])
    found: list[Node] = []
    done = 0
    for i, end in tails:
        if i >= done:
            found += tokens[done:i] + _rewritten(tokens[i - 1], tokens[i:end], uses)
            done = end
    return found + tokens[done:]


def _outermost(tokens: list[Node]) -> list[int]:
    """Return the places of the brackets and colons that are within no bracket."""
    places, depth = [], 0
    for i, token in enumerate(tokens):
        if not depth and (token.is_("OPEN", "(", "[") or token.is_("MARK", ":")):
            places.append(i)
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
    return places


def _tail_end(tokens: list[Node], i: int) -> int:
    """Return where a bracket or a colon's name ends, if it is the last thing in a constraint."""
    if at(tokens, i - 1).type not in (*ENDS_VALUE, "COMMA"):
        return 0
    if tokens[i].value == ":":
        name = takewhile(lambda token: token.type not in SEPARATORS, tokens[i + 1 : i + 9])
        end = i + 1 + len(list(name))
        is_last = at(tokens, end).type in ("MARK", "NOTHING")
    else:
        end = closing(tokens, i) + 1
        is_apart = tokens[i].spaced or tokens[i].value == "["
        is_last = bool(is_apart) and at(tokens, end).type in SEPARATORS
    return end if is_last and follows_relation(tokens, i - 1) else 0


def follows_relation(tokens: list[Node], i: int) -> bool:
    """Say whether a whole constraint ends at this place."""
    earlier = (tokens[j] for j in range(i, -1, -1))
    for token in earlier:
        if token.type == "RELATION":
            heading = next((t for t in earlier if t.type in SEPARATORS), NOTHING)
            return heading.value not in SENSES
        if token.type == "MARK":
            return token.value == "for"
    return False


def _rewritten(before: Node, tail: list[Node], uses: Counter[str]) -> list[Node]:
    first, inside = tail[0], tail[1:] if tail[0].value == ":" else tail[1:-1]
    if (label := _label(inside)) and first.value != "(":
        return [label]
    if label and split(inside[0].value)[0] in _MULTIPLIERS and not uses[inside[0].value]:
        if first.spaced == GAP:
            return [label]
        name = label.parts[0].value
        raise two_readings(label, f"({name})", f"*{name} (a factor)", f"[{name}] (a multiplier)")
    if first.value == ":" or not inside:
        return tail
    if any(token.type == "RELATION" or token.is_("MARK", "for") for token in inside):
        return [first.retyped("COMMA", ","), *inside]
    is_remark = all(t.type == "NAME" and not uses[t.value] for t in inside) and (
        max(len(token.value) for token in inside) > 3
    )
    is_number = len(inside) == 1 and inside[0].type == "NUMBER" and len(inside[0].value) < 3
    is_apart = before.type in ("NUMBER", "COMMA") or first.spaced == GAP
    if is_number and not is_apart:
        number = inside[0].value
        raise two_readings(inside[0], f"({number})", f"*{number}", f"# {number} (a comment)")
    return [] if is_remark or is_number else tail


def _label(inside: list[Node]) -> Node | None:
    """Return the mark for a multiplier's name, such as mu, mu_1 or lambda_i."""
    if at(inside, 0).type != "NAME" or (inside[1:] and not inside[1].is_("SCRIPT", "_")):
        return None
    if any(
        t.type not in ("NAME", "NUMBER", "OPEN", "CLOSE", "COMMA") for t in inside if t.value != "_"
    ):
        return None
    name = "_".join(t.value for t in inside if t.type in ("NAME", "NUMBER"))
    place = inside[0].start, inside[-1].end
    is_plain = name[0].isalpha() and name.replace("_", "").isalnum()
    return Node("MARK", "label", *place, parts=[Node("NAME", name, *place)]) if is_plain else None

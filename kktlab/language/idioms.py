"""Ways of laying a problem out, each rewritten as "min … subject to …" at the level of tokens."""

from itertools import dropwhile

from kktlab.language.brackets import closing
from kktlab.language.syntax import ENDS_VALUE, SEPARATORS, Node, at

SENSES = ("min", "max", "extrema")


def with_heading(tokens: list[Node]) -> list[Node]:
    """Return the tokens with the objective under a heading; "under" heads the x of min_x."""
    tokens = _sense_first(
        [t.retyped("MARK", "subject to") if _is_st(tokens, i) else t for i, t in enumerate(tokens)]
    )
    i = next((i for i in range(len(tokens)) if _is_heading(tokens, i)), None)
    if i is None:
        return tokens
    heading, under = tokens[i].retyped("MARK", tokens[i].value), []
    before, after = tokens[:i], tokens[i + 1 :]
    if underset := [j for j, t in enumerate(before) if t.type == "UNDERSET"]:
        before, under, after = before[: underset[-1]], before[underset[-1] + 2 : -2], after[1:]
    elif at(after, 0).is_("SCRIPT", "_"):
        end = closing(after, 1)
        under, after = after[2:end] if end > 1 else after[1:2], after[end + 1 :]
    idle = (":", "line", ";", "=")  # a spreadsheet's formula starts with =
    after = list(dropwhile(lambda token: token.value in idle, after))
    if under:
        before += [heading.retyped("MARK", "under"), *under]
    return [*before, heading, *_unwrapped(heading, after)]


def _is_st(tokens: list[Node], i: int) -> bool:
    """Say whether this is "st" for "subject to", rather than s times t."""
    if tokens[i].value not in ("st", "ST", "St") or not tokens[i].spaced:
        return False
    before, after = at(tokens, i - 1), at(tokens, i + 1)
    follows = after.type in ("NAME", "NUMBER", "OPEN", "FUNCTION", "SUM", "MARK") or (
        after.type == "SIGN" and not at(tokens, i + 2).spaced
    )
    return follows and (before.type in ENDS_VALUE or before.is_("MARK", "line", ";"))


def _is_heading(tokens: list[Node], i: int) -> bool:
    if tokens[i].value not in SENSES:
        return False
    if tokens[i].type == "FUNCTION":  # "min" heads the problem unless it is part of a formula
        before = at(tokens, i - 1)
        return before.type in SEPARATORS or before.type in ENDS_VALUE or before.value == "{"
    return tokens[i].type == "MARK"


def _sense_first(tokens: list[Node]) -> list[Node]:
    """Rewrite "f → min" as "min f"."""
    for i, token in enumerate(tokens):
        if token.type == "ARROW" and at(tokens, i + 1).value in SENSES:
            start = max((j + 1 for j in range(i) if tokens[j].type == "MARK"), default=0)
            return [*tokens[:start], tokens[i + 1], *tokens[start:i], *tokens[i + 2 :]]
    return tokens


def _unwrapped(heading: Node, rest: list[Node]) -> list[Node]:
    """Take the brackets off max{f : g ≤ 0} and Wolfram's Minimize[{f, g ≤ 0}, {x, y}]."""
    if at(rest, 0).type != "OPEN":
        return rest
    end = closing(rest, 0)
    inside, after = rest[1:end], rest[end + 1 :]
    if at(after, 0).type not in SEPARATORS:
        return rest
    if any(t.is_("MARK", ":", "subject to") for t in inside):
        return inside + after
    arguments = arguments_in(inside)
    if rest[0].value == "[" and not rest[0].spaced and len(arguments) > 1:
        if [token.value for token in arguments[-1]] == ["Reals"]:
            arguments.pop()
        *problem, names = map(_without_braces, arguments)
        if problem and all(token.type != "RELATION" for token in names):
            parts = [part for argument in problem for part in arguments_in(argument)]
            lines = [t for part in parts for t in (*_without_braces(part), _end(heading))]
            if all(token.value != "E" for token in names):  # Wolfram's name for e
                lines = [t.retyped("NAME", "e") if t.is_("NAME", "E") else t for t in lines]
            return [*lines, heading.retyped("MARK", "under"), *names, *after]
    if len(arguments) > 1 and any(t.type == "RELATION" for t in inside):
        return inside + after
    return rest


def _end(place: Node) -> Node:
    return place.retyped("MARK", ";")


def arguments_in(tokens: list[Node]) -> list[list[Node]]:
    found: list[list[Node]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if token.type == "COMMA" and not depth:
            found.append([])
        else:
            found[-1].append(token)
    return found


def _without_braces(tokens: list[Node]) -> list[Node]:
    is_list = at(tokens, 0).is_("OPEN", "{", "\\{") and closing(tokens, 0) == len(tokens) - 1
    return tokens[1:-1] if is_list else tokens

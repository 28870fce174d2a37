"""Dots that stand for terms: x1, …, x4 and x_1^2 + … + x_n^2."""

from kktlab.language.syntax import Fault, Node, at
from kktlab.model.names import split

_LONGEST_TERM = 60  # tokens
_MOST_WRITTEN_OUT = 200  # terms


def filled(tokens: list[Node]) -> list[Node]:
    """Return the tokens with the terms, or a sum of them, in place of each ellipsis."""
    found: list[Node] = []
    done = 0
    for i, dots in enumerate(tokens):
        if dots.type != "DOTS" or at(tokens, i - 1).value not in ("+", ","):
            continue
        joint = tokens[i - 1]
        start, end = _term_end(tokens, i - 2, -1), _term_end(tokens, i + 2, 1)
        first, last = _spread(tokens[start : i - 1]), _spread(tokens[i + 2 : end + 1])
        if joint.value == "," and not any(token.value == "_" for token in first):
            continue  # a range of numbers
        ends = _difference(first, last) if at(tokens, i + 1).value == joint.value else None
        if ends is None or start < done or not _steps_by_one(tokens, start, first, joint):
            raise Fault(dots, "It is not clear what these dots stand for. Use sum_{i=1}^n x_i.")
        found += tokens[done:start] + _terms(first, last, *ends, joint)
        done = end + 1
    return found + tokens[done:]


def _term_end(tokens: list[Node], i: int, step: int) -> int:
    """Return the far end of the term that has one end at i."""
    depth = 0
    for j in range(i, i + step * _LONGEST_TERM, step):
        type = at(tokens, j).type
        depth += step * ((type == "OPEN") - (type == "CLOSE"))
        is_break = type in ("SIGN", "COMMA", "RELATION") and not depth
        if depth < 0 or is_break or type in ("MARK", "NOTHING"):
            return j - step
    return i - step


def _spread(term: list[Node]) -> list[Node]:
    """Return a term with x1 and x_{1} both as x_1."""
    found: list[Node] = []
    for token in term:
        stem, digits = split(token.value) if token.type == "NAME" else ("", ())
        if len(digits) == 1:
            parts = (("NAME", stem), ("SCRIPT", "_"), ("NUMBER", digits[0]))
            found += [token.retyped(*part) for part in parts]
        elif token.is_("CLOSE", "{") and [t.value for t in found[-3:-1]] == ["_", "{"]:
            del found[-2]
        else:
            found.append(token)
    return found


def _difference(first: list[Node], last: list[Node]) -> tuple[int, Node] | None:
    """Return the two subscripts in which two terms differ, if they differ in nothing else."""
    if len(first) != len(last):
        return None
    places = [i for i, (a, b) in enumerate(zip(first, last, strict=True)) if a.value != b.value]
    pairs = {(first[i].value, last[i].value) for i in places}
    if len(pairs) != 1 or any(at(first, i - 1).value != "_" for i in places):
        return None
    start, stop = first[places[0]].value, last[places[0]]
    return (int(start), stop) if start.isdecimal() and len(start + stop.value) < 9 else None


def _steps_by_one(tokens: list[Node], start: int, first: list[Node], joint: Node) -> bool:
    """Refuse x1 + x3 + … + x9 and x1 − x2 + … + x9."""
    if at(tokens, start - 1).value != joint.value:
        return not at(tokens, start - 1).is_("SIGN", "-")
    before = _spread(tokens[_term_end(tokens, start - 2, -1) : start - 1])
    ends = _difference(before, first)
    return ends is None or ends[1].value == str(ends[0] + 1)


def _terms(first: list[Node], last: list[Node], start: int, stop: Node, joint: Node) -> list[Node]:
    def term(type: str, value: str) -> list[Node]:
        pairs = zip(first, last, strict=True)
        return [a if a.value == b.value else a.retyped(type, value) for a, b in pairs]

    if stop.value.isdecimal() and 0 < int(stop.value) - start < _MOST_WRITTEN_OUT:
        values = range(start, int(stop.value) + 1)
        return [token for k in values for token in (joint, *term("NUMBER", str(k)))][1:]
    if joint.value == ",":
        raise Fault(stop, "Write this list with an index, as in x_i >= 0 for i = 1..n.")
    index = "j" if any(token.value == "i" for token in first) else "i"
    head = [("SUM", "sum"), ("SCRIPT", "_"), ("OPEN", "{"), ("NAME", index), ("RELATION", "=")]
    head += [("NUMBER", str(start)), ("CLOSE", "{"), ("SCRIPT", "^")]
    return [*(first[0].retyped(*part) for part in head), stop, *term("NAME", index)]

"""Shorthand for ranges, sets, labels and indices, each rewritten in one form."""

from itertools import takewhile

from kktlab.language.brackets import closing, continued, gaps_as_commas
from kktlab.language.ellipses import filled
from kktlab.language.idioms import SENSES, arguments_in
from kktlab.language.syntax import (
    ENDS_VALUE,
    GAP,
    NOTHING,
    SEPARATORS,
    Fault,
    Node,
    at,
    two_readings,
)
from kktlab.model.names import split

_MULTIPLIERS = ("lambda", "mu", "nu", "alpha", "beta")


def tidied(tokens: list[Node]) -> list[Node]:
    """Return the tokens with each range, set, label and index in its one form."""
    tokens, found = filled(continued(tokens)), list[Node]()
    i = depth = 0
    while i < len(tokens):
        token = tokens[i]
        rewrite = _REWRITES.get(token.type)
        new, i = (rewrite and rewrite(tokens, i, depth)) or ([token], i + 1)
        for token in new:
            depth += (token.type == "OPEN") - (token.type == "CLOSE")
        found += new
    return gaps_as_commas(found)


Rewritten = tuple[list[Node], int] | None  # the new tokens, and where to go on from


def _number(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Rewrite "1, 2, …, n", "1, 2, 3" and "1:n" as ranges; refuse a comma inside a number."""
    first, following = tokens[i], at(tokens, i + 1)
    if following.type not in ("COMMA", "MARK"):
        return None
    dots = following.retyped("DOTS", "..")
    is_assigned = at(tokens, i - 1).is_("RELATION", "=", "in")
    if following.value == ":" and is_assigned and at(tokens, i - 2).is_("NAME", *"ijkt"):
        return [first, dots], i + 2
    j = i
    while (
        at(tokens, j + 1).type == "COMMA"
        and first.value in ("0", "1", "2")
        and at(tokens, j + 2).is_("NUMBER", str(int(tokens[j].value) + 1))
    ):
        j += 2
    if at(tokens, j + 1).type == "COMMA" and at(tokens, j + 2).type == "DOTS":
        return [first], j + 1
    is_index = at(tokens, i - 2).is_("NAME", *"ijk") and is_assigned
    is_index |= at(tokens, i - 3).is_("NAME", *"ijk") and at(tokens, i - 1).value in ("{", "\\{")
    if j > i and is_index and at(tokens, j + 1).type in (*SEPARATORS, "CLOSE"):
        return [first, dots, tokens[j]], j + 1
    second = at(tokens, i + 2)
    if following.type == "COMMA" and second.type == "NUMBER" and second.start == first.end + 1:
        a, b = first.value, second.value
        if not depth and at(tokens, i - 1).type != "SCRIPT" and not _parts_relations(tokens, i):
            one = f"{a}{b}, {a}.{b}" if len(b) == 3 else f"{a}.{b}"
            raise two_readings(following, f"{a},{b}", one, f"{a}, {b} (two things)")
    return None


def _parts_relations(tokens: list[Node], i: int) -> bool:
    """Say whether a decimal comma here would make a chain that runs both ways: x>=0,2x<=1."""
    rest = (token for token in tokens[i + 2 : i + 40] if token.type in (*SEPARATORS, "RELATION"))
    return {at(tokens, i - 1).value[:1], next(rest, NOTHING).value[:1]} == {"<", ">"}


def _comma(tokens: list[Node], i: int, depth: int) -> Rewritten:
    return ([], i + 1) if "DOTS" in (at(tokens, i - 1).type, at(tokens, i + 1).type) else None


def _script(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Make one token of the signs in R_+, R_{++} and R_{≥0}, and read the x of R^(m x n)."""
    following = [token.value for token in tokens[i + 1 : i + 4]]
    if tokens[i].value == "^" and following[:2] == ["{", "("] and following[2] in ("i", "j"):
        if [token.value for token in tokens[i + 4 : i + 6]] == ["(", "{"]:  # x^{(i)}
            return [tokens[i].retyped("SCRIPT", "_"), *tokens[i + 1 : i + 6 : 2]], i + 6
    end = closing(tokens, i + 1)
    is_group = at(tokens, i + 1).type == "OPEN"
    inside = tokens[i + 2 : end] if is_group else tokens[i + 1 : i + 3]
    is_set = any(t.is_("RELATION", "in") for t in tokens[max(i - 6, 0) : i]) and any(
        t.is_("NAME", "R", "S") for t in tokens[max(i - 5, 0) : i]
    )
    if not is_set:
        return None
    signs = "".join(t.value for t in inside)
    if not is_group and signs[:1] in ("+", "-"):
        signs, end = ("++", i + 2) if signs == "++" else (signs[0], i + 1)
    if op := {"+": ">=", "++": ">", "-": "<=", ">=0": ">=", ">0": ">"}.get(signs):
        return [tokens[i].retyped("SCRIPT", "_"), tokens[i + 1].retyped("NAME", op)], end + 1
    if is_group and tokens[i].value == "^" and all(t.type in ("NAME", "NUMBER") for t in inside):
        rows, _cross, columns = signs.partition("x")
        if rows and columns:
            sizes = [
                inside[0].retyped("NUMBER" if s.isdigit() else "NAME", s) for s in (rows, columns)
            ]
            times = inside[0].retyped("TIMES", "*")
            return [*tokens[i : i + 2], sizes[0], times, sizes[1], tokens[end]], end + 1
    return None


def _open(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Read x[i] as a subscript, and what stands in brackets after a constraint as its label."""
    bracket, before = tokens[i], at(tokens, i - 1)
    if bracket.value == "{" and at(tokens, i + 1).type == "CLOSE":
        return [], i + 2
    if bracket.value not in "([" or (before.type not in ENDS_VALUE and before.type != "COMMA"):
        return None
    if (
        bracket.value == "["
        and not bracket.spaced
        and before.value != "("
        and before.type in ("NAME", "CLOSE")
    ):
        inside = tokens[i + 1 : closing(tokens, i)]
        if all(t.type in ("NUMBER", "COMMA") or t.value in tuple("ijk") for t in inside):
            return [bracket.retyped("SCRIPT", "_"), bracket], i + 1
    if depth or not (bracket.spaced or bracket.value == "["):
        return None
    end = closing(tokens, i)
    inside = tokens[i + 1 : end]
    if at(tokens, end + 1).type not in SEPARATORS or not inside or not _after_relation(tokens, i):
        return None
    if bracket.value == "[" or split(inside[0].value)[0] in _MULTIPLIERS:
        if label := _label(inside):
            name = label.parts[0].value
            if bracket.value == "[" or bracket.spaced == GAP:
                return [label], end + 1
            raise two_readings(
                label, f"({name})", f"*{name} (a factor)", f"[{name}] (a multiplier)"
            )
    if any(t.type == "RELATION" or t.is_("MARK", "for") for t in inside):  # (i = 1..n)
        tokens[end] = bracket.retyped("COMMA", ",")
        return [tokens[end]], i + 1
    is_remark = all(t.type == "NAME" and len(t.value) > 3 for t in inside) or (
        len(inside) == 1 and inside[0].value.isdigit() and len(inside[0].value) < 3
    )
    return (
        ([], end + 1)
        if is_remark and (before.type in ("NUMBER", "COMMA") or bracket.spaced == GAP)
        else None
    )


def _after_relation(tokens: list[Node], i: int) -> bool:
    """Say whether a whole constraint comes before this place."""
    earlier = (tokens[j] for j in range(i, -1, -1))
    for token in earlier:
        if token.type == "RELATION":
            heading = next((t for t in earlier if t.type in SEPARATORS), NOTHING)
            return heading.value not in SENSES
        if token.type == "MARK":
            return token.value == "for"
    return False


def _label(inside: list[Node]) -> Node | None:
    """Return the mark for a multiplier's name, such as mu, mu_1 or lambda_i."""
    if inside[0].type != "NAME" or (inside[1:] and not inside[1].is_("SCRIPT", "_")):
        return None
    if any(t.type not in ("NAME", "NUMBER", "SCRIPT", "OPEN", "CLOSE", "COMMA") for t in inside):
        return None
    name = "_".join(t.value for t in inside if t.type in ("NAME", "NUMBER"))
    place = inside[0].start, inside[-1].end
    return Node("MARK", "label", *place, parts=[Node("NAME", name, *place)])


def _mark(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Read the label in "g ≤ 0 : mu", and let marks within brackets act as commas."""
    if depth and tokens[i].value in ("and", ";", "for") and at(tokens, i - 1).type in ENDS_VALUE:
        is_row_end = tokens[i].value == ";" and not _after_relation(tokens, i - 1)
        return None if is_row_end else ([tokens[i].retyped("COMMA", ",")], i + 1)
    if tokens[i].value == ":" and not depth:
        inside = list(takewhile(lambda t: t.type not in SEPARATORS, tokens[i + 1 : i + 9]))
        is_last = at(tokens, i + len(inside) + 1).type in ("MARK", "NOTHING")
        if inside and is_last and (label := _label(inside)) and _after_relation(tokens, i - 1):
            return [label], i + len(inside) + 1
    return None


def _prefixed(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Rewrite SymPy's Eq(a, b) as (a = b)."""
    sides = arguments_in(tokens[i + 2 : closing(tokens, i + 1)])
    if len(sides) != 2:
        raise Fault(tokens[i], "This relation takes two sides, as in Eq(x + y, 1).")
    comma = i + 2 + len(sides[0])
    tokens[comma] = tokens[comma].retyped("RELATION", tokens[i].value)
    return [], i + 1


def _name(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Read the ∞ of ‖x‖∞ as a subscript."""
    if tokens[i].value == "oo" and at(tokens, i - 1).is_("CLOSE", "‖", "|"):
        return [tokens[i].retyped("SCRIPT", "_"), tokens[i]], i + 1
    return None


def _sign(tokens: list[Node], i: int, depth: int) -> Rewritten:
    if tokens[i].value != "±":
        return None
    if at(tokens, i - 1).is_("OPEN", "{", "\\{") and at(tokens, i + 2).type == "CLOSE":
        one = tokens[i + 1]
        return [tokens[i].retyped("SIGN", "-"), one, one.retyped("COMMA", ","), one], i + 2
    raise Fault(tokens[i], "± stands for two things. Write each of them.")


def _function(tokens: list[Node], i: int, depth: int) -> Rewritten:
    if at(tokens, i + 1).is_("OPEN", "(", "[", "{", "\\{"):
        return [tokens[i].retyped("CALL", tokens[i].value)], i + 1
    return None


_REWRITES = {
    "NUMBER": _number,
    "COMMA": _comma,
    "SCRIPT": _script,
    "OPEN": _open,
    "SIGN": _sign,
    "MARK": _mark,
    "NAME": _name,
    "PREFIXED": _prefixed,
    "FUNCTION": _function,
}

"""Shorthand for ranges, sets and indices, each rewritten in one form."""

from kktlab.language.brackets import closing, continued, gaps_as_commas
from kktlab.language.ellipses import filled
from kktlab.language.idioms import arguments_in
from kktlab.language.labels import follows_relation, labelled
from kktlab.language.syntax import (
    ENDS_VALUE,
    NOTHING,
    SEPARATORS,
    Fault,
    Node,
    at,
    two_readings,
)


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
    return gaps_as_commas(labelled(found))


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
    """Read x^{(i)} as x_i, and the scripts of a set."""
    if [token.value for token in tokens[i : i + 6]] in (list("^{(i({"), list("^{(j({")):
        return [tokens[i].retyped("SCRIPT", "_"), *tokens[i + 1 : i + 6 : 2]], i + 6
    before = [token.value for token in tokens[max(i - 6, 0) : i]]
    return _script_of_set(tokens, i) if "in" in before and {"R", "S"} & set(before) else None


def _script_of_set(tokens: list[Node], i: int) -> Rewritten:
    """Make one token of the signs in R_+, R_{++} and R_{≥0}, and read the x of R^(m x n)."""
    end, is_group = closing(tokens, i + 1), at(tokens, i + 1).type == "OPEN"
    inside = tokens[i + 2 : end] if is_group else tokens[i + 1 : i + 3]
    typed = "".join(token.value for token in inside)
    if not is_group and typed[:1] in ("+", "-"):
        typed, end = ("++", i + 2) if typed == "++" else (typed[0], i + 1)
    if op := {"+": ">=", "++": ">", "-": "<=", ">=0": ">=", ">0": ">"}.get(typed):
        return [tokens[i].retyped("SCRIPT", "_"), tokens[i + 1].retyped("NAME", op)], end + 1
    sizes = typed.partition("x")[::2]
    if is_group and all(size.isalnum() and (size.isdigit() or size[0].isalpha()) for size in sizes):
        rows, columns = (inside[0].retyped("NUMBER" if s.isdigit() else "NAME", s) for s in sizes)
        return [*tokens[i : i + 2], rows, rows.retyped("TIMES", "*"), columns, tokens[end]], end + 1
    return None


def _open(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Read Python's x[i] and MATLAB's x(1) as subscripts."""
    bracket, before = tokens[i], at(tokens, i - 1)
    if bracket.value == "{" and at(tokens, i + 1).type == "CLOSE":
        return [], i + 2
    is_indexable = before.type == "NAME" or (before.is_("CLOSE", "[") and bracket.value == "[")
    if bracket.spaced or not is_indexable or at(tokens, i - 2).is_("SCRIPT", "^"):
        return None
    if bracket.value == "[" or (bracket.value == "(" and before.value not in (*"fghπ", "pi")):
        inside = tokens[i + 1 : closing(tokens, i)]
        if all(t.value.isdecimal() or t.value in (",", "i", "j") for t in inside):
            return [bracket.retyped("SCRIPT", "_"), bracket], i + 1
    return None


def _mark(tokens: list[Node], i: int, depth: int) -> Rewritten:
    """Let "and", ";" and "for" act as commas within brackets, but not MATLAB's [1, 2; 3, 4]."""
    if depth and tokens[i].value in ("and", ";", "for") and at(tokens, i - 1).type in ENDS_VALUE:
        is_row_end = tokens[i].value == ";" and not follows_relation(tokens, i - 1)
        return None if is_row_end else ([tokens[i].retyped("COMMA", ",")], i + 1)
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

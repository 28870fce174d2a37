"""Factors side by side that have two readings.

Where textbooks agree (x^2y, ln 2x, 1/2 x) a row is read their way. Otherwise it is refused here.
"""

import re

from kktlab.language.row import Row, base_of, is_operator
from kktlab.language.scripts import bare, parts_of
from kktlab.language.spellings import REFUSALS
from kktlab.language.syntax import Fault, Node, at, two_readings
from kktlab.model.expr import ONE, Expr, Symbol
from kktlab.model.names import GREEK, canonical, split

_BOLD = re.compile(r"𝟏|\\(?:mathbf|boldsymbol|bm|vec)")


def check_neighbours(row: Row) -> None:
    """Refuse (x − 1)2, 10 000, e^2x and x^ay."""
    typed, left, right = row.reader.typed, row.last, row.next
    if right.is_("NUMBER", "1") and _BOLD.search(row.reader.text[left.end : right.end]):
        return  # the vector of ones in t𝟏
    if right.type == "NUMBER" and left.type != "applied":
        a, b = typed(left), typed(right)
        if left.type == "NUMBER" and at(row.nodes, row.place + 1).is_("TIMES", "/"):
            raise Fault(right, REFUSALS["mixed"])
        other = f"{a}{b}" if left.type == "NUMBER" else f"{a}^{b}"
        raise two_readings(right, typed(left, right), f"{a}*{b}", other)
    if base_of(right).type == "NUMBER" == left.type:
        raise Fault(right, "An operator is missing between these numbers. Add it.")
    if right.spaced or base_of(right).type != "NAME" or not _has_bare_exponent(row, left):
        return
    base, exponent = left.parts[0], parts_of(left)[1][-1][1]
    is_raised = any(sign == "^" for sign, _ in parts_of(right)[1])
    if base.value == "e" or base.type == "NUMBER":
        is_clear = is_raised and right.value == base.value  # e^xe^y
    else:
        is_clear = is_raised or left.parts[-1].type == "NUMBER"  # x^ay^b and x^2y
    if not is_clear:
        b, p, r = typed(base), typed(exponent), typed(right)
        raise two_readings(right, typed(left, right), f"{b}^({p}*{r})", f"{b}^({p})*{r}")


def _has_bare_exponent(row: Row, node: Node) -> bool:
    if node.type != "factor" or node.parts[-1].type not in ("NAME", "NUMBER"):
        return False
    sign, script = parts_of(node)[1][-1]
    return sign == "^" and not row.reader.is_transpose(script) and bare(script).value != "T"


def check_slash(row: Row) -> None:
    """Refuse x^1/2 and e^x/2, when the slash has just been taken."""
    typed, above, below = row.reader.typed, row.nodes[row.place - 2], row.next
    if row.last.spaced or base_of(below).type != "NUMBER" or not _has_bare_exponent(row, above):
        return
    if above.parts[-1].is_("NUMBER", "1") or above.parts[0].is_("NAME", "e"):
        b, p, d = typed(above.parts[0]), typed(parts_of(above)[1][-1][1]), typed(below)
        raise two_readings(below, typed(above, below), f"{b}^({p}/{d})", f"({b}^{p})/{d}")


def check_divisor(row: Row, first: Node, slash: int) -> None:
    """Refuse 1/2x and a/b c, but not 1/2 x, 1/2(x + y) or 1/N Σ."""
    if not row.has_neighbour:
        return
    above, divisor, after = row.nodes[slash - 1], row.nodes[slash + 1], base_of(row.next)
    is_bracket = after.is_("group", "(", "[")
    is_large = after.type in ("FUNCTION", "applied", "group") and not is_bracket
    if divisor.type == "NUMBER":
        is_clear = bool(after.spaced) or is_large or (is_bracket and above.type == "NUMBER")
    else:
        is_clear = bool(after.spaced) and is_large
    if not is_clear and after.type != "SUM":
        top, bottom = row.reader.typed(first, above), row.reader.typed(divisor, row.last)
        rest = row.typed_from(after)
        one, other = f"({top}/{bottom})*{rest}", f"{top}/({bottom}*{rest})"
        raise two_readings(after, row.typed_from(first), one, other)


def check_argument(row: Row, function: Node, first: Node, is_root: bool) -> None:
    """Refuse ln x y, sin x/2, √2x and √x^2, when the argument has just been taken."""
    name, after = row.reader.typed(function), row.next
    if is_root and any(sign == "^" for sign, _ in parts_of(first)[1]):
        raise Fault(first, f"It is not clear where this root ends. Write {name}(…).")
    if row.has_neighbour:
        is_clear = is_operator(after) or (is_root and bool(after.spaced) and first.type == "NUMBER")
    else:
        is_over_function = is_operator(at(row.nodes, row.place + 1))
        is_clear = after.value != "/" or bool(after.spaced) or is_root or is_over_function
    if not is_clear:
        inside = row.reader.typed(first, row.last)
        rest = "*" * row.has_neighbour + row.typed_from(after)
        one, other = f"{name}({inside}){rest}", f"{name}({inside}{rest})"
        raise two_readings(after, row.typed_from(function), one, other)


def check_factor_before_bracket(row: Row, node: Node, name: str) -> None:
    """Refuse foo(x + 1) and f(x), unless the name also stands alone, as in x(6 − x)."""
    stem, group = split(name)[0], base_of(row.next)
    if stem == "pi" or {canonical(name), stem} & row.reader.scope.standing_alone:
        return
    is_word = len(stem) > 1 and stem not in GREEK
    has_arguments = len(group.items) > 1 or group.items[0].type == "NAME"
    if is_word or has_arguments or (stem in "fg" and not group.spaced):
        raise Fault(
            node,
            f"{name[:40]} is not a function that kktlab knows. If it is a factor, write "
            f"{name[:40]}*{row.reader.typed(group)[:30]}; if it is a function, write its formula.",
        )


def check_scale(row: Row, left: Expr, right: Expr) -> None:
    """Refuse the undeclared A of Ax and xᵀAx; the λ of λx and the C of Cwᵀw are numbers."""
    scale = left if right.shape else right
    is_greek = isinstance(scale, Symbol) and split(scale.name)[0] in GREEK and scale.name.islower()
    if not is_greek and right.shape[:1] != (ONE,):
        row.reader.scope.refuse_if_unsized(scale, row.last)

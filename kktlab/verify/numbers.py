"""One number of an answer: a decimal, with the precision that it was typed to, or a formula."""

import re
from decimal import Decimal
from random import Random
from unicodedata import normalize

from flint import fmpq

from kktlab.errors import LimitError, ParseError
from kktlab.language import read_expression
from kktlab.model.expr import Expr, as_expr
from kktlab.model.statement import Statement
from kktlab.model.values import At, Undecided, Undefined, ball
from kktlab.verify.answer import Typed
from kktlab.verify.notation import excerpt

_NUMERAL = r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?)(\.{1,3}|…)?"
_LITERAL = re.compile(rf"([-+ ({{]*){_NUMERAL}( ?%)?[ )}}]*", re.ASCII)
_TIMES_TEN = re.compile(
    r"(?<=\d) ?(?:[×x*·]|\\times|\\cdot) ?10"
    r"(?:(?:\^|\*\*)(?:[({]([-+]?\d+)[)}]|([-+]?\d+))|(⁻?[⁰¹²³⁴-⁹]+))"
)
_SIMPLE = (1, 2, 3, 4, "1/2", 5, "1/3", -1, -2, 0, 20)
_LONGEST_FORMULA = 1000
_LARGEST_EXPONENT = 300
# The 16th and 17th digits that a computer prints are seldom right.
_FLOAT_NOISE = fmpq(1, 10**15)


def simple_number(random: Random, boldness: int) -> fmpq:
    """Draw a number for a counterexample: 1, 2 or 3, or with more boldness a less simple one."""
    return fmpq(random.choice(_SIMPLE[: 3 + boldness]))


def read_number(text: str, statement: Statement) -> Typed:
    """Return the number that a text states, in terms of nothing but the statement's parameters."""
    if len(text) > _LONGEST_FORMULA:
        raise LimitError(
            f"A number in the answer is over {_LONGEST_FORMULA:,} characters long. Shorten it."
        )
    plain = _TIMES_TEN.sub(lambda m: "e" + normalize("NFKC", m[m.lastindex or 0]), text)
    found = _LITERAL.fullmatch(plain.replace("−", "-"))
    if found and text.count("(") == text.count(")"):
        typed = _literal(found[1].count("-") % 2 * "-" + found[2], is_percentage=bool(found[4]))
        return _cut_short(typed) if found[3] not in (None, ".") else typed
    if fraction := re.fullmatch(r"(-?\d{1,99})/(0*[1-9]\d{0,98})", text, re.ASCII):
        return Typed(fmpq(int(fraction[1]), int(fraction[2])))
    return exact_number(read_expression(text, statement.parameters), statement)


def _literal(digits: str, is_percentage: bool) -> Typed:
    number = Decimal(digits)
    if abs(number.adjusted()) > _LARGEST_EXPONENT:
        raise _out_of_range(digits)
    value = fmpq(*number.as_integer_ratio())
    slack = fmpq(10) ** int(number.as_tuple().exponent) / 2 if "." in digits else fmpq(0)
    if is_percentage:
        value, slack, digits = value / 100, slack / 100, f"{number.scaleb(-2):f}"
    return Typed(value, slack and max(slack, abs(value) * _FLOAT_NOISE), digits if slack else "")


def _cut_short(typed: Typed) -> Typed:
    """Dots, as in 0.666…, say that the digits may have been cut off and not rounded."""
    outwards = typed.slack / 2 * (-1 if typed.digits.startswith("-") else 1)
    return Typed(typed.value + outwards, typed.slack * 3 / 2, typed.digits and f"{typed.digits}…")


def exact_number(expr: Expr, statement: Statement) -> Typed:
    """Return a formula as a number of an answer, or say why it is none."""
    quoted = excerpt(str(expr))
    if others := sorted(map(str, expr.symbols - set(statement.parameters))):
        raise ParseError(f"'{quoted}' depends on {excerpt(others[0])}. Give a number for it.")
    if expr.shape:
        raise ParseError(f"'{quoted}' is an array. Write out its entries, as in (1, 2).")
    if expr.symbols:
        return Typed(expr)
    try:
        value = At({})(expr)
    except (Undefined, Undecided):
        raise ParseError(f"'{quoted}' is not a real number. Check its roots and logs.") from None
    if not abs(ball(as_expr(value))) < 10**_LARGEST_EXPONENT:
        raise _out_of_range(quoted)
    if isinstance(value, fmpq) and value.height_bits() > 4 * _LONGEST_FORMULA:
        raise LimitError(f"'{quoted}' has more than {_LONGEST_FORMULA:,} digits. Round it.")
    return Typed(value)


def _out_of_range(text: str) -> LimitError:
    return LimitError(
        f"'{excerpt(text)}' is out of range. "
        f"Keep numbers between 1e-{_LARGEST_EXPONENT} and 1e{_LARGEST_EXPONENT} in size."
    )

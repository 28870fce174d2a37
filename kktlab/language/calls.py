"""Functions, fractions, roots and norms, and the refusal of constants that are not real numbers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from flint import arb, fmpq

from kktlab.errors import LimitError, ShapeError, UnsupportedError
from kktlab.language import limits
from kktlab.language.scripts import bare
from kktlab.language.syntax import Fault, Node, two_readings
from kktlab.model.arrays import (
    Inverse,
    Norm,
    Range,
    Sum,
    component,
    dot,
    fresh_index,
    times,
    transpose,
)
from kktlab.model.expr import (
    INFINITY,
    LARGEST_NUMBER_BITS,
    ONE,
    E,
    Expr,
    Number,
    Pow,
    as_expr,
    call,
    mul,
    power,
)
from kktlab.model.functions import FUNCTIONS, own_domain
from kktlab.model.statement import SIGNS, Relation

if TYPE_CHECKING:
    from kktlab.language.expressions import Reader

ROOTS = {"sqrt": 2, "\\sqrt": 2, "√": 2, "cbrt": 3, "∛": 3, "∜": 4}
_TWO = as_expr(2)

# Functions that are written with others: how many arguments, and what they mean.
_DERIVED: dict[str, tuple[int, Callable[..., Expr]]] = {
    "log2": (1, lambda u: call("log", u) / call("log", 2)),
    "log10": (1, lambda u: call("log", u) / call("log", 10)),
    "sec": (1, lambda u: 1 / call("cos", u)),
    "csc": (1, lambda u: 1 / call("sin", u)),
    "cot": (1, lambda u: call("cos", u) / call("sin", u)),
    "pow": (2, power),
    "rational": (2, lambda a, b: a / b),
    "dot": (2, dot),
    "transpose": (1, transpose),
    "inv": (1, lambda a: Inverse(a) if len(a.shape) == 2 and len(set(a.shape)) == 1 else 1 / a),
    "sum_squares": (1, lambda u: Norm(u, _TWO) ** 2 if u.shape else u**2),
    "quad_form": (2, lambda u, q: dot(u, times(q, u))),
}


def applied(reader: "Reader", node: Node) -> Expr:
    head, *rest = node.parts
    if head.type == "CALL":
        return called(reader, head, rest[0])
    first, second = map(reader.expr, rest)
    if head.value == "frac":
        return mul(first, reciprocal(second, rest[1]))
    return checked_power(second, reciprocal(first, rest[0]), node)


def called(reader: "Reader", head: Node, group: Node) -> Expr:
    """Return a function of the arguments in a bracket."""
    items = group.items
    if group.value != group.parts[-1].value:
        raise Fault(group.parts[-1], f"This does not close {group.value}. Check the brackets.")
    if head.value == "norm" and len(items) <= 2:
        return norm(reader, items[0], order(reader, items[1]) if items[1:] else None)
    arguments = [reader.expr(item) for item in items]
    if head.value == "log" and len(items) == 2:
        argument, base = arguments if group.value == "(" else arguments[::-1]  # Wolfram's Log[2, x]
        if argument.symbols and not base.symbols:
            return logarithm(head, argument, base)
        a, b = map(reader.typed, items)
        raise two_readings(group, f"log({a}, {b})", f"log_{{{b}}}({a})", f"log_{{{a}}}({b})")
    return function(head, arguments)


def function(head: Node, arguments: Sequence[Expr]) -> Expr:
    name = head.value
    count = _DERIVED[name][0] if name in _DERIVED else 1
    if name in ("min", "max"):
        if len(arguments) == 1:
            message = (
                f"{name} needs two or more arguments, as in {name}(x, y). "
                "A problem has one objective."
            )
            raise Fault(head, message)
    elif len(arguments) != count:
        wanted = "one argument" if count == 1 else "two arguments"
        raise Fault(head, f"{name} takes {wanted}. Write a decimal with a point, as in 1.5.")
    if name in ROOTS:
        return checked_power(arguments[0], Number(fmpq(1, ROOTS[name])), head)
    if name == "pow":
        return checked_power(arguments[0], arguments[1], head)
    if name in _DERIVED:
        value = _DERIVED[name][1](*arguments)
        for part in value.walk():
            defined(part, head)
        return value
    if name not in FUNCTIONS:
        raise Fault(head, f"{name} needs brackets, as in {name}(x).")
    mul(*(argument for argument in arguments if argument.shape))  # the sizes must agree
    return defined(call(name, *arguments), head)


def logarithm(head: Node, argument: Expr, base: Expr) -> Expr:
    if base == E:
        return function(head, [argument])
    return mul(function(head, [argument]), reciprocal(function(head, [base]), head))


def reciprocal(value: Expr, node: Node) -> Expr:
    if len(value.shape) == 2:
        raise Fault(node, "Cannot divide by a matrix. Multiply by its inverse, A^(-1).", ShapeError)
    return defined(power(value, -1), node)


def checked_power(base: Expr, exponent: Expr, node: Node) -> Expr:
    if len(base.shape) == 2:
        message = "A power of a matrix has two readings. Write A A, or A .* A for each entry."
        raise Fault(node, message, ShapeError)
    if base.shape and exponent.shape and base.shape != exponent.shape:
        mul(base, exponent)  # raises the error that names both sizes
    if isinstance(exponent, Number) and exponent.value.height_bits() > 4 * limits.EXPONENT:
        raise Fault(node, "This exponent has too many digits. Round it.", LimitError)
    return defined(power(base, exponent), node)


def defined(expr: Expr, node: Node) -> Expr:
    """Return an expression, unless its last operation is on constants that it is undefined for."""
    if not expr.children or expr.children[0].symbols:
        return expr
    for condition in own_domain(expr):
        if not condition.symbols and not condition.gap.shape and _fails(condition):
            is_division = condition.op == "!=" and isinstance(expr, Pow)
            cause = (
                "divides by zero" if is_division else f"is not a real number: it needs {condition}"
            )
            raise Fault(node, f"This {cause[:200]}. Check the constant.")
    if not expr.symbols and not expr.shape:
        if excess := limits.excess(expr):
            raise Fault(node, excess, LimitError)
        _refuse_if_huge(expr, node)
    return expr


def _refuse_if_huge(constant: Expr, node: Node) -> None:
    from kktlab.model.values import ball

    size, largest = abs(ball(constant, 128)), arb(2) ** LARGEST_NUMBER_BITS
    if size.is_finite():
        is_huge = size > largest or 0 < size < 1 / largest
    else:
        is_huge = any(abs(ball(operand)) > LARGEST_NUMBER_BITS for operand in constant.children)
    if is_huge and INFINITY not in constant.children:
        raise Fault(node, "This number has more than 30,000 digits. Rescale it.", LimitError)


def _fails(condition: Relation) -> bool:
    from kktlab.model.values import At, Undecided, Undefined, ball

    gap = ball(condition.gap)
    if gap > 0 or gap < 0 or gap == 0:
        return (gap > 0) - (gap < 0) not in SIGNS[condition.op]
    try:
        return gap.is_finite() and not At({}).holds(condition)
    except (Undecided, Undefined):
        return False


def order(reader: "Reader", node: Node) -> Expr:
    """Return the p of a p-norm."""
    p = _TWO if bare(node).is_("NAME", "F") else reader.expr(node)
    if p != INFINITY and not (isinstance(p, Number) and p.value >= 1):
        message = "The order of a norm is a number that is at least 1, or oo. Write one."
        raise Fault(node, message, UnsupportedError)
    return INFINITY if p == INFINITY else p


def norm(reader: "Reader", inside: Node, p: Expr | None) -> Expr:
    value = reader.vector(inside)
    if len(value.shape) == 2 and value.shape[0] == ONE:
        value = transpose(value)
    if len(value.shape) == 2 and (p is None or reader.text[inside.end :][:12].count("F") == 0):
        message = "A matrix has several norms. Write ||A||_F, or a sum over its entries."
        raise Fault(inside, message, UnsupportedError)
    return Norm(value, p or _TWO) if value.shape else call("abs", value)


def total(array: Expr) -> Expr:
    """Return the sum of all the entries of an array."""
    ranges: list[Range] = []
    for size in array.shape:
        taken = (
            array.symbols | {s for n in array.shape for s in n.symbols} | {r.index for r in ranges}
        )
        ranges.append(Range(fresh_index(taken), ONE, size))
    value = component(array, tuple(r.index for r in ranges))
    for over in reversed(ranges):
        value = Sum(value, over)
    return value

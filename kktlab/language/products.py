"""A row of factors to an expression: products, quotients, and functions without brackets."""

from kktlab.errors import LimitError, ShapeError
from kktlab.language import ambiguity, calls, limits, series
from kktlab.language.row import Row, base_of, is_operator
from kktlab.language.scripts import parts_of
from kktlab.language.syntax import NOTHING, Fault, Node
from kktlab.model.arrays import Ones, dot, times, transpose
from kktlab.model.expr import ONE, Expr, factors, mul
from kktlab.model.names import canonical


def product(row: Row) -> Expr:
    """Read the rest of a row."""
    first = row.next
    if len(row.nodes) > 2 * limits.FACTORS:
        raise Fault(first, f"This has over {limits.FACTORS} factors. Use powers.", LimitError)
    values = [_operand(row)]
    while row.next is not NOTHING:
        sign = row.take().value if row.next.type == "TIMES" else ""
        if row.next.is_("NUMBER", "1") and values[0].shape and sign != "/":
            values = [_times_ones(mul(*values), row.take())]
            continue
        if not sign:
            ambiguity.check_neighbours(row)
        value = _reciprocal(row, first) if sign == "/" else _operand(row)
        if value.shape or (values[0].shape and row.next is not NOTHING):
            ambiguity.check_scale(row, values[-1], value)
        if value.shape or len(values) > 20:  # folding as we go stops numbers at their limit
            values = [_multiplied(mul(*values), sign, value)]
        else:
            values.append(value)
    return mul(*values) if values[1:] else values[0]


def _multiplied(left: Expr, sign: str, right: Expr) -> Expr:
    if sign in (".*", "/"):
        return mul(left, right)
    if sign == "·" and len(left.shape) == 1 == len(right.shape):
        scalars = [f for f in factors(left) if not f.shape]
        return mul(*scalars, dot(mul(*(f for f in factors(left) if f.shape)), right))
    return times(left, right)


def _reciprocal(row: Row, first: Node) -> Expr:
    slash, divisor = row.place - 1, row.next
    ambiguity.check_slash(row)
    value = _operand(row)
    ambiguity.check_divisor(row, first, slash)
    return calls.reciprocal(value, divisor)


def _operand(row: Row) -> Expr:
    node = row.take()
    base = base_of(node)
    if node.type == "SIGN":
        return -_operand(row) if node.value == "-" else _operand(row)
    if base.type == "SUM" or (base.is_("FUNCTION", "min", "max") and node.parts):
        return series.over_indices(row, node, product)
    if base.type == "FUNCTION":
        return _function(row, node)
    if base.type == "NAME" and base_of(row.next).is_("group", "("):
        return _before_bracket(row, node)
    if base.is_("NUMBER", "1") and node.parts and row.next is not NOTHING:
        sign, script = parts_of(node)[1][0]
        if sign == "'" or row.reader.is_transpose(script):
            return _ones_times(row)
    return row.reader.expr(node)


def _ones_times(row: Row) -> Expr:
    """Read the x of 1ᵀx."""
    if row.next.type == "TIMES":
        row.take()
    node = row.next
    value = row.reader.declared_array(product(row), node)
    if not value.shape:
        raise Fault(node, "1^T needs a vector or a matrix after it. Write a sum.", ShapeError)
    if len(value.shape) == 2:
        return transpose(_times_ones(transpose(value), node))
    return calls.total(value)


def _times_ones(left: Expr, one: Node) -> Expr:
    """Read the 1 of xᵀ1 and A1."""
    if len(left.shape) != 2:
        raise Fault(one, "A vector cannot multiply a vector of ones. Write x^T 1.", ShapeError)
    if left.shape[0] == ONE:
        return calls.total(transpose(left))
    return times(left, Ones(left.shape[1]))


def _before_bracket(row: Row, node: Node) -> Expr:
    """Read f(x, y) if f was defined, and otherwise only the x of a product such as x(y + 1)."""
    reader = row.reader
    name = reader.name_of(node) if all(sign == "_" for sign, _ in parts_of(node)[1]) else None
    if name is None or canonical(name) not in reader.scope.functions:
        if name is not None:
            ambiguity.check_factor_before_bracket(row, node, name)
        return reader.expr(node)
    names, body = reader.scope.functions[canonical(name)]
    group, scripts = parts_of(row.take())
    if len(group.items) != len(names):
        raise Fault(group, f"{name} takes {len(names)} arguments. Give that many.")
    value = body.replace(dict(zip(names, map(reader.expr, group.items), strict=True)))
    return reader.raised(reader.scope.copy(value, node), node, scripts)


def _function(row: Row, node: Node) -> Expr:
    """Read ln x, sin^2 x and log_2(x)."""
    reader, (head, scripts) = row.reader, parts_of(node)
    lowered = [script for sign, script in scripts if sign == "_"]
    raised = [(sign, script) for sign, script in scripts if sign != "_"]
    if lowered and (head.value != "log" or lowered[1:]):
        raise Fault(node, "Only log takes a subscript, its base. Remove this one.")
    if raised and _is_minus_one(raised[0][1]):
        if head.value not in ("sin", "cos", "tan"):
            raise Fault(node, "This may be an inverse or a reciprocal. Write the one you mean.")
        head, raised = head.retyped("FUNCTION", "a" + head.value), raised[1:]
    if base_of(row.next).is_("group", "(", "[", "{"):
        group, outer = parts_of(row.take())
        argument = reader.expr(group)
    else:
        argument, outer = _argument(row, node), []
    if lowered:
        value = calls.logarithm(head, argument, reader.expr(lowered[0]))
    else:
        value = calls.function(head, [argument])
    return reader.raised(reader.raised(value, node, raised), node, outer)


def _is_minus_one(script: Node) -> bool:
    return [t.value for t in script.walk() if t.type in ("SIGN", "NUMBER", "NAME")] == ["-", "1"]


def _argument(row: Row, function: Node) -> Expr:
    """Read an argument without brackets: the factors that touch, as in ln 2x."""
    first, start, is_root = row.next, row.place, function.value in calls.ROOTS
    if not row.has_neighbour:
        name = row.reader.typed(function)
        raise Fault(function, f"{name} needs an argument. Write one, as in {name}(x).")
    if is_operator(first):
        return _operand(row)
    row.take()
    while not is_root and _touches(row):
        row.take()
    if function.value != "\\sqrt" or first.parts:  # LaTeX's own rule leaves no doubt
        ambiguity.check_argument(row, function, first, is_root)
    return product(Row(row.reader, row.nodes[start : row.place]))


def _touches(row: Row) -> bool:
    node = row.next
    is_apart = is_operator(node) or node.type == "applied" or base_of(node).is_("group", "(", "[")
    return row.has_neighbour and not is_apart and (not node.spaced or row.last.type == "NUMBER")

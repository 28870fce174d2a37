"""A row of factors to an expression: how far a function, a sum, a slash and an exponent reach.

Where textbooks agree (x^2y, ln 2x, 1/2 x) the row is read their way. Where they do not, it is refused.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kktlab.errors import LimitError, ShapeError, UnsupportedError
from kktlab.language import calls, limits, ranges
from kktlab.language.scripts import bare, parts_of
from kktlab.language.syntax import NOTHING, Fault, Node, at, two_readings
from kktlab.model.arrays import Entry, Sum, dot, times, transpose
from kktlab.model.expr import ONE, Expr, Symbol, factors, mul
from kktlab.model.names import GREEK, canonical, split

if TYPE_CHECKING:
    from kktlab.language.expressions import Reader


def is_operator(node: Node) -> bool:
    """Say whether a factor acts on those after it, as ln and Σ do."""
    return (node.parts[0] if node.type == "factor" else node).type in ("FUNCTION", "SUM")


def product(reader: "Reader", row: Sequence[Node]) -> Expr:
    if len(row) > 2 * limits.FACTORS:
        raise Fault(
            row[0], f"This product has over {limits.FACTORS} factors. Use powers.", LimitError
        )
    return _Row(reader, row).product()


def _base(node: Node) -> Node:
    return node.parts[0] if node.type == "factor" else node


class _Row:
    def __init__(self, reader: "Reader", row: Sequence[Node]) -> None:
        self.reader, self.row, self.place = reader, row, 0

    @property
    def next(self) -> Node:
        return at(self.row, self.place)

    def take(self) -> Node:
        self.place += 1
        return self.row[self.place - 1]

    def product(self) -> Expr:
        """Read the rest of the row."""
        first = self.next
        values = [self.operand()]
        while (node := self.next) is not NOTHING:
            sign = self.take().value if node.type == "TIMES" else ""
            if self.next.is_("NUMBER", "1") and values[0].shape and sign != "/":
                values = [self.times_ones_after(mul(*values))]
                continue
            if not sign:
                self.refuse_unclear_neighbours(self.row[self.place - 1], node)
            start = self.next
            value = self.operand()
            if sign == "/":
                self.refuse_unclear_divisor(first, start)
                value = calls.reciprocal(value, start)
            if value.shape or (values[0].shape and self.next is not NOTHING):
                self.refuse_unsized_matrix(values[-1], value, start)
            if value.shape or len(values) > 20:  # numbers are folded as they come
                values = [_multiplied(mul(*values), sign, value)]
            else:
                values.append(value)
        return mul(*values) if values[1:] else values[0]

    def refuse_unsized_matrix(self, left: Expr, right: Expr, node: Node) -> None:
        """Refuse the undeclared A of Ax and xᵀAx; the λ of λx and the C of Cwᵀw are numbers."""
        scalar = left if right.shape else right
        is_greek = (
            isinstance(scalar, Symbol) and split(scalar.name)[0] in GREEK and scalar.name.islower()
        )
        if not is_greek and right.shape[:1] != (ONE,):
            self.reader.scope.refuse_if_unsized(scalar, node)

    def operand(self) -> Expr:
        node = self.take()
        if node.type == "SIGN":
            return -self.operand() if node.value == "-" else self.operand()
        base = _base(node)
        if base.type == "SUM":
            return self.series(node)
        if base.type == "FUNCTION":
            return self.function(node)
        if (
            base.type == "NAME"
            and _base(self.next).is_("group", "(")
            and (value := self.defined(node))
        ):
            return value
        if base.is_("NUMBER", "1") and node.type == "factor" and self.next.type not in ("NOTHING",):
            sign, script = parts_of(node)[1][0]
            if sign == "'" or self.reader.is_transpose(script):
                return self.times_ones()
        return self.reader.expr(node)

    def times_ones(self) -> Expr:
        """Read the x of 1ᵀx."""
        if self.next.type == "TIMES" and self.place + 1 < len(self.row):
            self.take()
        node = self.next
        value = self.reader.declared_array(self.product(), node)
        if len(value.shape) != 1:
            raise Fault(node, "1^T needs a vector after it. Write a sum instead.", ShapeError)
        return calls.total(value)

    def times_ones_after(self, row: Expr) -> Expr:
        """Read the 1 of xᵀ1."""
        one = self.take()
        if row.shape[0] != ONE or len(row.shape) != 2:
            message = "kktlab has no vector of ones. Write a sum, as in sum_j A_{i,j}."
            raise Fault(one, message, UnsupportedError)
        return calls.total(transpose(row))

    def defined(self, node: Node) -> Expr | None:
        """Read f(x, y) if f was defined; return None if this is a product such as x(y + 1)."""
        reader, (name, scripts), group = self.reader, parts_of(node), _base(self.next)
        spelt = reader.spelt(name, [script for sign, script in scripts if sign == "_"])
        if spelt is None or any(sign != "_" for sign, _ in scripts):
            return None
        if definition := reader.scope.functions.get(canonical(spelt)):
            names, body = definition
            arguments = [reader.expr(item) for item in group.items]
            if len(arguments) == len(names):
                value = reader.scope.copy(
                    body.replace(dict(zip(names, arguments, strict=True))), node
                )
                return reader.raised(value, node, parts_of(self.take())[1])
            raise Fault(group, f"{spelt} takes {len(names)} arguments. Give that many.")
        stem = split(spelt)[0]
        is_known = (
            {canonical(spelt), stem} & reader.scope.standing_alone
            or stem == "pi"
            or (stem in GREEK and not all(i.type == "NAME" for i in group.items))
        )
        is_plain = len(group.items) > 1 or group.items[0].type == "NAME"
        if (
            not is_known
            and (is_plain or len(stem) > 1 or stem in "fg")
            and not (group.spaced and len(stem) == 1 and not is_plain)
        ):
            inside = reader.typed(group)[:30]
            raise Fault(
                node,
                f"{spelt[:40]} is not a function that kktlab knows. If it is a factor, write "
                f"{spelt[:40]}*{inside}; if it is a function, write its formula.",
            )
        return None

    def function(self, node: Node) -> Expr:
        """Read ln x, sin^2 x and log_2(x)."""
        reader, (head, scripts) = self.reader, parts_of(node)
        lowered = [script for sign, script in scripts if sign == "_"]
        raised = [(sign, script) for sign, script in scripts if sign != "_"]
        if head.value in ("min", "max") and lowered:
            return self.extreme(node, head, lowered[0])
        if lowered and (head.value != "log" or lowered[1:]):
            raise Fault(node, "Only log takes a subscript, its base. Remove this one.")
        if raised and [
            t.value for t in raised[0][1].walk() if t.type in ("SIGN", "NUMBER", "NAME")
        ] == ["-", "1"]:
            if head.value not in ("sin", "cos", "tan"):
                raise Fault(
                    node, "This may be an inverse or a reciprocal. Write the one that you mean."
                )
            head, raised = head.retyped("FUNCTION", "a" + head.value), raised[1:]
        if _base(self.next).is_("group", "(", "[", "{"):
            group, outer = parts_of(self.take())
            argument = reader.expr(group)
        else:
            argument, outer = self.argument(node), []
        if lowered:
            value = calls.logarithm(head, argument, reader.expr(lowered[0]))
        else:
            value = calls.function(head, [argument])
        return reader.raised(reader.raised(value, node, raised), node, outer)

    def argument(self, function: Node) -> Expr:
        """Read an argument without brackets: the factors that touch, as in ln 2x."""
        first, typed = self.next, self.reader.typed
        if first.type in ("NOTHING", "TIMES"):
            raise Fault(
                function, f"{typed(function)} needs an argument, as in {typed(function)}(x)."
            )
        if is_operator(first):
            return self.operand()
        if function.value == "\\sqrt":
            base, scripts = parts_of(first)
            if scripts:
                raise Fault(first, "Put what is under the root in braces, as in \\sqrt{x}.")
            return self.reader.expr(self.take())
        start, is_root = self.place, function.value in calls.ROOTS
        self.take()
        while not is_root and self.touches() and not _base(self.next).is_("group", "(", "["):
            self.take()
        name, inside, after = typed(function), typed(first, self.row[self.place - 1]), self.next
        if is_root and any(sign == "^" for sign, _ in parts_of(first)[1]):
            raise Fault(first, f"It is not clear where this root ends. Write {name}(…).")
        runs_on = after.type not in ("NOTHING", "TIMES") and not is_operator(after)
        if (runs_on and not (is_root and after.spaced and first.type == "NUMBER")) or (
            after.value == "/"
            and not after.spaced
            and not is_root
            and not is_operator(at(self.row, self.place + 1))
        ):
            rest = typed(after, self.row[-1])
            gap = "" if after.type == "TIMES" else "*"
            one, other = f"{name}({inside}){gap}{rest}", f"{name}({inside}{gap}{rest})"
            raise two_readings(after, typed(function, self.row[-1]), one, other)
        return product(self.reader, self.row[start : self.place])

    def touches(self) -> bool:
        node = self.next
        is_factor = node.type not in ("NOTHING", "TIMES") and not is_operator(node)
        follows_number = self.row[self.place - 1].type == "NUMBER" and node.type != "applied"
        return is_factor and ((not node.spaced and node.type != "applied") or follows_number)

    def series(self, node: Node) -> Expr:
        """Read a sum, whose body is the rest of the row."""
        reader, (head, scripts) = self.reader, parts_of(node)
        if head.value == "prod":
            message = (
                "kktlab has no product over an index. Write it out, or use a sum of logarithms."
            )
            raise Fault(node, message, UnsupportedError)
        if self.next.type in ("NOTHING", "TIMES"):
            raise Fault(node, "This sum has nothing to add. Write its terms, as in sum_i x_i.")
        if not scripts:
            return self.series_without_index(node)
        declared = ranges.of_sum(node)
        given = {i.value: reader.range(i, a, b) for i, a, b in declared[:1] if b is not None}
        with reader.indexed(*(index.value for index, _, _ in declared)):
            given |= {i.value: reader.range(i, a, b) for i, a, b in declared[1:] if b is not None}
            value = self.product()
        for index, _, _ in reversed(declared):
            over = given.get(index.value) or reader.scope.range_of(
                Symbol(index.value), index, value
            )
            ranges.check_within(over, index, value)
            value = Sum(value, over)
        return value

    def series_without_index(self, node: Node) -> Expr:
        """Read sum(x), Σ x_i and SymPy's Sum(x[i], (i, 1, n))."""
        reader, group = self.reader, _base(self.next)
        is_call = (
            group.is_("group", "(", "[")
            and node.end == group.start
            and reader.typed(node).isalpha()
            and reader.typed(node).isascii()
        )
        outer = parts_of(self.take())[1] if is_call else []
        if is_call and (spans := ranges.of_call(group)):
            with reader.indexed(*(index.value for index, _, _ in spans)):
                value = reader.expr(group.items[0])
                for index, start, stop in spans:
                    ranges.check_within(over := reader.range(index, start, stop), index, value)
                    value = Sum(value, over)
            return reader.raised(value, node, outer)
        value = reader.expr(group) if is_call else self.product()
        free = ranges.free_indices(reader.scope, value)
        if len(free) == 1:
            value = Sum(value, over := reader.scope.range_of(free[0], node, value))
            ranges.check_within(over, node, value.body)
        elif value.shape and not free:
            value = calls.total(value)
        else:
            raise Fault(node, "Say what this sum runs over, as in sum_{i=1}^n.")
        return reader.raised(value, node, outer)

    def extreme(self, node: Node, head: Node, index: Node) -> Expr:
        """Read max_i, which can be written out only when the range of i is known in numbers."""
        reader = self.reader
        if self.next.type in ("NOTHING", "TIMES"):
            raise Fault(node, f"{head.value} has nothing after it. Add a formula.")
        (name, start, stop), *others = ranges.of_sum(node)
        with reader.indexed(name.value):
            body = self.product()
        over = reader.range(name, start, stop) if stop else reader.scope.ranges.get(name.value)
        if not stop and any(
            isinstance(n, Entry) and Symbol(name.value) in n.indices for n in body.walk()
        ):
            over = reader.scope.range_of(Symbol(name.value), name, body)
        if others or over is None or not (values := ranges.written_out(over)):
            side = "<=" if head.value == "max" else ">="
            raise Fault(
                node,
                f"kktlab takes a {head.value} only over an index with a short range of numbers. "
                f"Put a new variable t in its place, with the constraint … {side} t for all i.",
                UnsupportedError,
            )
        ranges.check_within(over, name, body)
        found = [reader.scope.copy(body, node).replace({over.index: value}) for value in values]
        return calls.function(head, found) if found[1:] else found[0]

    def refuse_unclear_neighbours(self, left: Node, right: Node) -> None:
        typed = self.reader.typed
        if _base(right).type == "NUMBER" and right.type == "NUMBER" and left.type != "applied":
            a, b = typed(left), typed(right)
            other = f"{a}{b}" if left.type == "NUMBER" else f"{a}^{b}"
            raise two_readings(right, typed(left, right), f"{a}*{b}", other)
        if _base(right).type == "NUMBER" and left.type == "NUMBER":
            raise Fault(right, "An operator is missing between these numbers. Add it.")
        if left.type != "factor" or right.spaced or left.parts[-1].type not in ("NAME", "NUMBER"):
            return
        base, scripts = parts_of(left)
        sign, script = scripts[-1]
        if sign != "^" or self.reader.is_transpose(script) or bare(script).value == "T":
            return
        # x^2y and x^ay^b are products, but e^2x and e^xy may not be.
        is_exponential = base.value == "e" or base.type == "NUMBER"
        is_raised = any(sign == "^" for sign, _ in parts_of(right)[1])
        if _base(right).type == "NAME" and (
            (is_exponential and not (is_raised and right.value == base.value))
            or (left.parts[-1].type == "NAME" and not is_raised)
        ):
            b, p, r = typed(base), typed(script), typed(right)
            raise two_readings(right, typed(left, right), f"{b}^({p}*{r})", f"{b}^({p})*{r}")

    def refuse_unclear_divisor(self, first: Node, divisor: Node) -> None:
        typed, after = self.reader.typed, self.next
        slash = next(i for i in range(self.place - 1, -1, -1) if self.row[i] is divisor) - 1
        above = self.row[slash - 1]
        if above.type == "factor" and not self.row[slash].spaced and divisor.type != "group":
            base, scripts = parts_of(above)
            sign, script = scripts[-1]
            is_fraction = above.parts[-1].is_("NUMBER", "1") or (
                base.value == "e" and base.type == "NAME"
            )
            if (
                sign == "^"
                and is_fraction
                and script.type != "group"
                and _base(divisor).type == "NUMBER"
            ):
                b, p, d = typed(base), typed(script), typed(divisor)
                raise two_readings(
                    divisor, typed(above, divisor), f"{b}^({p}/{d})", f"({b}^{p})/{d}"
                )
        if after.type in ("NOTHING", "TIMES"):
            return
        is_large = _base(after).type in ("SUM", "FUNCTION", "applied", "group")
        if divisor.type == "NUMBER" and (
            after.spaced or (is_large and (above.type == "NUMBER" or _base(after).value != "("))
        ):
            return
        if _base(after).type == "SUM" or (is_large and after.spaced):
            return
        top, bottom = typed(first, above), typed(divisor, self.row[self.place - 1])
        rest = typed(after, self.row[-1])
        one, other = f"({top}/{bottom})*{rest}", f"{top}/({bottom}*{rest})"
        raise two_readings(after, typed(first, self.row[-1]), one, other)


def _multiplied(left: Expr, sign: str, right: Expr) -> Expr:
    if sign in (".*", "/"):
        return mul(left, right)
    if sign == "·" and len(left.shape) == 1 == len(right.shape):
        scalars = [f for f in factors(left) if not f.shape]
        return mul(*scalars, dot(mul(*(f for f in factors(left) if f.shape)), right))
    return times(left, right)

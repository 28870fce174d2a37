"""The tree of a formula to an expression: numbers, names, brackets, subscripts and powers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from flint import fmpq, fmpz

from kktlab.errors import KKTLabError, LimitError, ShapeError
from kktlab.language import calls, entries, limits, products
from kktlab.language.row import Row, is_operator
from kktlab.language.scope import Scope
from kktlab.language.scripts import Script, bare, listed, parts_of
from kktlab.language.syntax import STRAY_DOTS, Fault, Node, joined, two_readings
from kktlab.model.arrays import Array, Inverse, Range, dot, transpose
from kktlab.model.expr import ONE, E, Expr, Number, Symbol, add, call, is_integer, split_coefficient
from kktlab.model.names import canonical


class Reader:
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope

    def typed(self, first: Node, last: Node | None = None) -> str:
        return " ".join(self.text[first.start : (last or first).end].split())

    def whole(self, node: Node) -> Expr:
        """Return the expression for a whole side of a relation, which must be within the limits."""
        expr = self.expr(node)
        if node.parts and (excess := limits.excess(expr)):
            raise Fault(node, excess, LimitError)
        return expr

    def expr(self, node: Node) -> Expr:
        try:
            match node.type:
                case "NUMBER":
                    return number(node)
                case "NAME":
                    return entries.named(self, node, [])
                case "sum":
                    return self.sum(node)
                case "term":
                    return products.product(Row(self, node.parts))
                case "factor" if not is_operator(node):
                    return self.scripted(node)
                case "group":
                    return self.group(node)
                case "applied":
                    return calls.applied(self, node)
                case "factor" | "FUNCTION" | "SUM":
                    return products.product(Row(self, [node]))
        except KKTLabError as error:
            raise Fault(node, str(error)[:400], type(error)) from None
        if node.type == "side":
            raise Fault(node.parts[1], STRAY_DOTS)
        raise Fault(node, "A relation cannot be part of a formula. Check the brackets.")

    def sum(self, node: Node) -> Expr:
        found: list[Expr] = []
        negative, numbers = False, add()
        for part in node.parts:
            if part.type == "SIGN":
                negative ^= part.value == "-"
                continue
            found.append(-self.expr(part) if negative else self.expr(part))
            negative = False
            if isinstance(found[-1], Number) and found[-1].value.q != 1:
                numbers = add(numbers, found[-1])  # stops at the limit on digits
        total = add(*found) if found[1:] else found[0]
        if total.shape:
            self.refuse_unclear_sizes(node, found)
        return total

    def refuse_unclear_sizes(self, node: Node, terms: Sequence[Expr]) -> None:
        """Refuse to add a number to a vector if either has its size only by default."""
        scalars = [term for term in terms if not term.shape and term.symbols]
        for term in terms if scalars else ():
            self.scope.refuse_if_unsized(term, node)
            name = split_coefficient(term)[1]
            if isinstance(name, Symbol) and canonical(name.name) in self.scope.listed:
                message = (
                    f"{name} was declared in a list of vectors, but is added to a number here. "
                    f"Declare it by itself, as in '{name} in R'."
                )
                raise Fault(node, message, ShapeError)

    def group(self, node: Node, order: Expr | None = None) -> Expr:
        if node.value != node.parts[-1].value:
            raise Fault(node.parts[-1], f"This does not close {node.value}. Check the brackets.")
        if (inside := _within_norm(node)) is not None:
            return calls.norm(self, inside, order)
        items = node.items
        if node.value == "<" and len(items) == 2:
            u, v = map(self.vector, items)
            return calls.total(u * v) if len(u.shape) == 2 == len(v.shape) else dot(u, v)
        if len(items) > 1 or node.value == "<":
            return self.array(node)
        if node.value == "|" and items[0].type == "NUMBER":
            raise Fault(node, "These bars can be paired in two ways. Write abs(…) instead.")
        value = self.expr(items[0])
        if node.value == "[" and items[0].is_("group", "[") and len(value.shape) == 1:
            return transpose(value)  # [[1, 2]] is a row
        return call("abs", value) if node.value == "|" else value

    def array(self, node: Node) -> Expr:
        if node.value not in "([":
            raise Fault(node, "These brackets cannot hold this list. Write a vector as (x, y).")
        values = [self.expr(item) for item in node.items]
        for comma in node.parts[2:-1:2] if any(e.symbols for e in values) else ():
            if re.fullmatch(r"\d,\d", typed := self.text[comma.start - 1 : comma.end + 1]):
                raise two_readings(comma, typed, typed.replace(",", "."), typed.replace(",", ", "))
        if len({e.shape for e in values}) > 1 or len(values[0].shape) > 1:
            raise Fault(node, "The rows of a matrix need one length. Check them.", ShapeError)
        return Array(tuple(values))

    def vector(self, node: Node) -> Expr:
        return self.declared_array(self.expr(node), node)

    def declared_array(self, expr: Expr, node: Node) -> Expr:
        """Refuse to take for a number what is written as a vector."""
        unsized = self.scope.unsized | self.scope.undeclared.keys()
        names = sorted(s.name for s in expr.symbols if canonical(s.name) in unsized)
        if not expr.shape and names:
            raise Fault(
                node,
                f"{self.typed(node)[:40]} is used as a vector, but has no size. Declare one, "
                f"as in 'over {names[0]} in R^n' or 'given {names[0]} in R^n'.",
                ShapeError,
            )
        return expr

    def scripted(self, node: Node) -> Expr:
        base, scripts = parts_of(node)
        lowered, raised = self.sorted_scripts(node, base, scripts)
        if base.type == "NAME":
            value = entries.named(self, base, lowered)
        elif base.type == "group" and _within_norm(base) is not None and len(lowered) == 1:
            value = self.group(base, calls.order(self, lowered[0]))
        else:
            value = self.expr(base)
            if lowered:
                value = entries.entry_of(self, self.declared_array(value, base), lowered)
        return self.raised(value, base, raised)

    def sorted_scripts(
        self, node: Node, base: Node, scripts: list[Script]
    ) -> tuple[list[Node], list[Script]]:
        """Return the subscripts, and what is raised. In e^x_1 the subscript is the exponent's."""
        lowered: list[Node] = []
        raised: list[Script] = []
        for sign, script in scripts:
            last = raised[-1][1] if raised else base
            name = last.parts[-1] if last.type == "sum" else last
            if sign != "_":
                raised.append((sign, script))
            elif not raised or name.type != "NAME" or self.is_transpose(name):
                lowered.append(script)
            elif base.type == "NAME" and not lowered and self.may_take(base, script):
                b, p, i = map(self.typed, (base, last, script))
                raise two_readings(node, self.typed(node), f"{b}_{i}^{p}", f"{b}^({p}_{i})")
            else:
                inner = joined("factor", [name, script.retyped("SCRIPT", "_"), script])
                raised[-1] = "^", joined("sum", [last.parts[0], inner]) if last.parts else inner
        return lowered, raised

    def may_take(self, name: Node, subscript: Node) -> bool:
        """Say whether a subscript could belong to a name; it cannot to one declared a number."""
        scope, key = self.scope, canonical(name.value)
        is_number = key in scope.symbols and key not in scope.undeclared and not scope.array(key)
        is_known = canonical(self.spelt(name, [subscript]) or "") in scope.symbols
        return is_known or not (is_number or key in ("e", "pi") or key in scope.indices)

    def is_transpose(self, script: Node) -> bool:
        name = bare(script)
        return name.is_("NAME", "⊤") or (
            name.value == "T" and name.type == "NAME" and "T" not in self.scope.standing_alone
        )

    def raised(self, value: Expr, base: Node, scripts: list[Script]) -> Expr:
        if not scripts:
            return value
        (sign, script), *rest = scripts
        if (
            sign == "'"
            or self.is_transpose(script)
            or (value.shape and bare(script).is_("NAME", "T"))
        ):
            return self.raised(transpose(self.declared_array(value, base)), base, rest)
        is_negated = script.type == "sum" and script.value == "-"  # e^-x^2 is e^(−(x²))
        exponent = self.expr(script.parts[1] if script.type == "sum" else script)
        if len(value.shape) == 2 and exponent == (ONE if is_negated else -ONE):
            if value.shape[0] != value.shape[1]:
                message = "Only a square matrix has an inverse. Check its size."
                raise Fault(base, message, ShapeError)
            return self.raised(Inverse(value), base, rest)
        if rest and script.type == "group" and script.start == script.parts[-1].start:
            raise Fault(script, "This has two exponents. Put brackets round one of the powers.")
        exponent = self.raised(exponent, script, rest)
        exponent = -exponent if is_negated else exponent
        return calls.checked_power(value, exponent, joined("factor", [base, scripts[-1][1]]))

    def name_of(self, node: Node) -> str | None:
        base, scripts = parts_of(node)
        return self.spelt(base, [script for _, script in scripts])

    def is_index(self, name: str) -> bool:
        return name in self.scope.indices or name in self.scope.ranges or name in ("i", "j", "ij")

    def spelt(self, node: Node, subscripts: Sequence[Node]) -> str | None:
        """Return the name that plain subscripts make, as x_1 or p_x; None if one is a formula."""
        items = [item for script in subscripts for item in listed(script)]
        if any(item.parts or not item.value.isalnum() for item in items):
            return None
        is_unicode = bool(subscripts) and not self.text[subscripts[0].start].isascii()
        if is_unicode and len(items) == 1 and items[0].type == "NUMBER" and node.value.isalpha():
            return node.value + items[0].value
        return "_".join([node.value, *(item.value for item in items)])

    @contextmanager
    def indexed(self, *names: str) -> Iterator[None]:
        """Read these names as indices for a while."""
        before = self.scope.indices
        self.scope.indices = [*before, *map(canonical, names)]
        yield
        self.scope.indices = before

    def range(self, index: Node, start: Node | None, stop: Node) -> Range:
        first, last = self.whole(start) if start else ONE, self.whole(stop)
        for limit, node in ((first, start or stop), (last, stop)):
            if limit.shape or limit == E or not (limit.symbols or is_integer(limit)):
                raise Fault(node, "A range runs between whole numbers, as in 1..n. Check this end.")
            if isinstance(limit, Number) and abs(limit.value) > limits.SIZE:
                raise Fault(
                    node,
                    f"A range must end by {limits.SIZE:,}. Use a name, as in 1..n.",
                    LimitError,
                )
        return Range(Symbol(index.value), first, last)


def number(token: Node) -> Number:
    typed = token.value
    if len(typed) < 19 and typed.isdigit():
        return Number(fmpq(int(typed)))
    digits, _, exponent = typed.lower().partition("e")
    if len(typed) > limits.DIGITS or len(exponent) > 9 or abs(int(exponent or 0)) > limits.EXPONENT:
        message = "This number has too many digits. Rescale the problem."
        raise Fault(token, message, LimitError)
    whole, _, fraction = digits.partition(".")
    value = fmpz(whole + fraction) * fmpq(10) ** (int(exponent or 0) - len(fraction))
    return Number(value, decimal=not typed.isdigit())


def _within_norm(group: Node) -> Node | None:
    """Return the x of ‖x‖ or ||x||."""
    inside = group.parts[1]
    if len(group.parts) == 3 and group.value == "‖":
        return inside
    is_double = (
        len(group.parts) == 3 and group.value == "|" == inside.value and inside.type == "group"
    )
    return inside.parts[1] if is_double and len(inside.parts) == 3 else None

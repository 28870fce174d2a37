"""Expressions as a textbook prints them, in Unicode and LaTeX, and as text that parses back."""

import re
from collections.abc import Sequence
from decimal import Decimal, localcontext
from typing import TypeAlias

from flint import fmpq

from kktlab.document import Math
from kktlab.model import names
from kktlab.model.arrays import (
    Array,
    Dot,
    Entry,
    Inverse,
    MatMul,
    Norm,
    Ones,
    Range,
    Sum,
    Transpose,
)
from kktlab.model.expr import (
    HALF,
    ONE,
    Add,
    Approximate,
    Call,
    Constant,
    Expr,
    Irrational,
    Mul,
    Number,
    Pow,
    Symbol,
    as_expr,
    factors,
    power,
    split_coefficient,
)
from kktlab.model.lettering import ONES, Lettering, lowered, raised
from kktlab.model.radicals import radical_form
from kktlab.model.statement import Constraint, Relation

Printable: TypeAlias = Expr | Relation | Constraint | Range

# How tightly what was printed holds together, and so whether it needs brackets as an operand.
SUM, SERIES, FRACTION, PRODUCT, POWER, ATOM = range(6)

_VULGAR = {"1/2": "½", "1/4": "¼"}


def typeset(item: Printable) -> Math:
    return Math(_Printer("text").whole(item), _Printer("latex").whole(item))


def source(item: Printable) -> str:
    return _Printer("source").whole(item)


def chained(first: Relation, second: Constraint) -> Math:
    """Return a ≤ b ≤ c, for a ≤ b and b ≤ c."""
    printers = _Printer("text"), _Printer("latex")
    return Math(*(f"{p.whole(first.left)} {p.sign(first.op)} {p.whole(second)}" for p in printers))


def member_of(member: Expr, shape: Sequence[Expr], signs: bool = False) -> Math:
    """Return x ∈ ℝᵐˣⁿ, or with `signs` y ∈ {−1, 1}."""
    name, sizes = typeset(member), [typeset(size) for size in shape]
    text, latex = ("{−1, 1}", r"\{-1, 1\}") if signs else ("ℝ", r"\mathbb{R}")
    if sizes:
        product = "×".join(size.text for size in sizes)
        text += raised(product.replace(" ", ""), sizes=True) or f"^({product})"
        latex += "^{" + r" \times ".join(size.latex for size in sizes) + "}"
    return Math(f"{name.text} ∈ {text}", rf"{name.latex} \in {latex}")


def decimal(value: fmpq, digits: int = 6) -> Decimal:
    """Return a number rounded to so many significant digits."""
    with localcontext(prec=digits):
        return (Decimal(int(value.p)) / Decimal(int(value.q))).normalize()


class _Printer(Lettering):
    def whole(self, item: Printable) -> str:
        if isinstance(item, Constraint):
            ranges = ", ".join(map(self.range, item.ranges))
            joint = self.pick(" for ", " for ", r" \quad\text{for } ") if ranges else ""
            return self.whole(item.relation) + joint + ranges
        if isinstance(item, Range):
            return self.range(item)
        if isinstance(item, Relation):
            return f"{self.whole(item.left)} {self.sign(item.op)} {self.whole(item.right)}"
        return self.expr(item)[0]

    def range(self, r: Range) -> str:
        dots = self.pick("..", "..", r", \dots, ")
        return f"{self.whole(r.index)} = {self.whole(r.start)}{dots}{self.whole(r.stop)}"

    def operand(self, expr: Expr, tightness: int) -> str:
        text, held = self.expr(expr)
        return text if held >= tightness else self.enclosed(text)

    def expr(self, expr: Expr) -> tuple[str, int]:
        if isinstance(expr, Number | Mul) and split_coefficient(expr)[0] < 0:
            return self.sign("-") + self.operand(-expr, SERIES), SUM
        match expr:
            case Number():
                return self.number(expr)
            case Irrational(value) if (form := radical_form(value)) is not None:
                return self.expr(form)
            case Irrational(value):
                return self.rounded(value.ball(64).mid().fmpq())
            case Approximate(middle):
                return self.rounded(middle)
            case Constant(name):
                return self.sign(name), ATOM
            case Symbol(name):
                return self.name(name), ATOM
            case Add(operands) if expr.shape and self.style != "source":
                return self.sum([u if u.shape else u * ONES for u in operands]), SUM
            case Add(operands):
                return self.sum(operands), SUM
            case Mul():
                return self.product(expr)
            case Pow():
                return self.power(expr)
            case Call():
                return self.call(expr)
        return self.array(expr)

    def number(self, number: Number) -> tuple[str, int]:
        value = number.value
        if _is_decimal(number):
            return self.digits(decimal(value, 40))
        if value.q == 1:
            return str(value), ATOM
        return self.pick(str(value), str(value), rf"\frac{{{value.p}}}{{{value.q}}}"), FRACTION

    def digits(self, value: Decimal) -> tuple[str, int]:
        if -7 < value.adjusted() < 12:
            return f"{value:f}", ATOM
        mantissa, exponent = f"{value:e}".split("e")
        latex = rf"{mantissa} \times 10^{{{int(exponent)}}}"
        plain = f"{mantissa}e{int(exponent)}"
        return self.pick(plain, plain, latex), FRACTION

    def rounded(self, value: fmpq) -> tuple[str, int]:
        text, held = self.digits(decimal(abs(value), 17 if self.style == "source" else 6))
        return (self.sign("-") + text, SUM) if value < 0 else (text, held)

    def sum(self, terms: Sequence[Expr]) -> str:
        minus = self.sign("-")
        first, *others = [self.expr(term)[0] for term in terms]
        for term, text in zip(terms[1:], others, strict=True):
            if isinstance(term, Irrational) and " " in text:
                text = self.enclosed(text)
            first += f" {minus} {text[1:]}" if text.startswith(minus) else f" + {text}"
        return first

    def product(self, expr: Expr) -> tuple[str, int]:
        above, below = [], []
        for factor in factors(expr):
            if isinstance(factor, Pow) and _is_negative(factor.exponent):
                below.append(power(factor.base, -factor.exponent))
            else:
                above.append(factor)
        first = above[0] if above else ONE
        long = [u for u in above if _is_long(u)]
        if isinstance(first, Number) and first.value.q != 1 and not _is_decimal(first):
            above[:1] = [as_expr(fmpq(first.value.p))] if first.value.p != 1 else []
            below.insert(0, as_expr(fmpq(first.value.q)))
        if long and below and not any(map(_is_long, below)) and _can_lead(long, below):
            scale = self.quotient([u for u in above if u not in long], below)[0]
            text, held = self.juxtaposed(long)
            return self.pick(
                f"({scale})*", _VULGAR.get(scale, f"({scale})"), scale + " "
            ) + text, held
        return self.quotient(above, below)

    def quotient(self, above: Sequence[Expr], below: Sequence[Expr]) -> tuple[str, int]:
        top, held = self.juxtaposed(above)
        if not below:
            return top, held
        if self.style == "latex":
            top, bottom = (
                self.whole(s[0]) if len(s) == 1 else self.juxtaposed(s)[0] for s in (above, below)
            )
            return rf"\frac{{{top}}}{{{bottom}}}", FRACTION
        top = top if held > SERIES else self.enclosed(top)
        bottom = (
            self.operand(below[0], POWER) if len(below) == 1 else f"({self.juxtaposed(below)[0]})"
        )
        return f"{top}/{bottom}", FRACTION

    def juxtaposed(self, operands: Sequence[Expr]) -> tuple[str, int]:
        """Write factors side by side. Only the last may be an open-ended sum."""
        if not operands:
            return "1", ATOM
        open_ended = isinstance(operands[-1], Sum)
        texts = [self.operand(operand, PRODUCT) for operand in operands[:-1]]
        texts.append(self.operand(operands[-1], SERIES if open_ended else PRODUCT))
        result = texts[0]
        for i in range(1, len(texts)):
            result += self.joint(operands[i - 1], operands[i], texts[i - 1], texts[i]) + texts[i]
        return result, SERIES if open_ended else PRODUCT

    def joint(self, left: Expr, right: Expr, before: str, after: str) -> str:
        if left.shape and right.shape:
            return self.pick(" .* ", " ⊙ ", r" \odot ")
        if right == ONES:
            return self.pick("*", "·", " ")
        if after[0].isdigit():
            return self.pick("*", "·", r" \cdot ")
        # Without a dot, words would run together and a root or an exponent would seem to go on.
        wordy = re.search(r"[A-Za-z]{2}", _stem(left)) or re.search(r"[A-Za-z]{2}", _stem(right))
        runs_on = re.search(r"[√∛^_][^()]*$", before) and after[0] != "("
        inner = right.base if isinstance(right, Pow) else right
        spaced = (
            isinstance(inner, Dot | Sum) and after[0] != "(" and not before.isdigit()
        ) or re.match(r"[a-z]{3}", after)
        text = "·" if wordy or runs_on else " " if spaced and len(before) > 0 else ""
        return self.pick("*", text, r" \cdot " if wordy else " ")

    def power(self, expr: Pow) -> tuple[str, int]:
        base, exponent = expr.operands
        if _is_negative(exponent):
            return self.product(expr)
        if exponent == HALF:
            inner = self.whole(base)
            return self.pick(
                f"sqrt({inner})", f"√{self.operand(base, ATOM)}", rf"\sqrt{{{inner}}}"
            ), POWER
        if exponent == Number(fmpq(1, 3)) and not base.symbols and self.style != "source":
            return self.pick(
                "", f"∛{self.operand(base, ATOM)}", rf"\sqrt[3]{{{self.whole(base)}}}"
            ), POWER
        return self.operand(base, ATOM) + self.superscript(exponent), POWER

    def superscript(self, exponent: Expr) -> str:
        text = self.whole(exponent)
        if self.style == "latex":
            plain = isinstance(exponent, Number) and not _is_decimal(exponent)
            return f"^{{{source(exponent) if plain else text}}}"
        if self.style == "text" and (small := raised(text)):
            return small
        return "^" + self.operand(exponent, ATOM)

    def call(self, expr: Call) -> tuple[str, int]:
        name, u = expr.name, expr.operands[0]
        if name == "xlogx":
            text, held = self.juxtaposed([u, Call((u,), "log")])
            # Read back, the factors of u must not run into those around it.
            return (
                (f"({text})", ATOM)
                if self.style == "source" and isinstance(u, Mul)
                else (text, held)
            )
        if self.style != "source":
            if name == "exp":
                return ("e", ATOM) if u == ONE else ("e" + self.superscript(u), POWER)
            if name == "abs":
                return self.enclosed(self.whole(u), "|", "|"), ATOM
            if name == "step":
                return self.enclosed(self.whole(Relation(u, ">")), "[", "]"), ATOM
        inside = self.enclosed(", ".join(map(self.whole, arguments(expr))))
        short = "W" if name == "LambertW" else name
        return self.pick(name, short, rf"\operatorname{{{short}}}") + inside, ATOM

    def array(self, expr: Expr) -> tuple[str, int]:
        transposed = self.pick("^T", "ᵀ", r"^{\top}")
        between = self.pick(" ", "", " ")
        match expr:
            case Array(_, name) if name and self.style != "source":
                return self.name(name), ATOM
            case Entry(Array(_, name), indices) if name and self.style != "source":
                return self.name(name, [self.whole(i) for i in indices]), ATOM
            case Entry(Symbol(name), indices):
                return self.name(name, [self.whole(i) for i in indices]), ATOM
            case Entry(base, indices):
                inner = self.enclosed(self.whole(base))
                return inner + self.subscript([self.whole(i) for i in indices]), ATOM
            case Sum(body):
                text = self.series(expr) + self.operand(body, SERIES)
                return re.sub(r"^(Σ\S+) Σ", r"\1Σ", text), SERIES
            case Transpose(operand):
                return self.operand(operand, ATOM) + transposed, POWER
            case Inverse(operand):
                return self.operand(operand, ATOM) + self.pick("^(-1)", "⁻¹", "^{-1}"), POWER
            case Dot(left, right):
                text = (
                    self.operand(left, ATOM) + transposed + between + self.operand(right, PRODUCT)
                )
                return text, PRODUCT
            case Ones():
                return self.pick("1", ONES.name, self.name(ONES.name)), ATOM
            case MatMul(left, Ones() as right):
                return self.operand(left, PRODUCT) + self.pick(" ", "·", " ") + self.whole(
                    right
                ), PRODUCT
            case MatMul(left, right):
                return self.operand(left, PRODUCT) + between + self.operand(right, PRODUCT), PRODUCT
            case Norm(operand, order):
                bar = self.pick("||", "‖", r"\|")
                plain = self.subscript(["F"] if len(operand.shape) > 1 else [])
                mark = plain if order == as_expr(2) else self.subscript([self.whole(order)])
                return self.enclosed(self.whole(operand), bar, bar) + mark.replace(
                    "_{∞}", "∞"
                ), ATOM
            case Array(entries):
                inside = ", ".join(map(self.whole, entries))
                return self.enclosed(inside, *("[]" if len(expr.shape) > 1 else "()")), ATOM
        raise TypeError(f"no printed form for a {type(expr).__name__}")

    def series(self, total: Sum) -> str:
        over = total.over
        index, start, stop = map(self.whole, (over.index, over.start, over.stop))
        # A sum over all of an array's entries needs no limits, as in a textbook.
        sizes = {n for e in total.walk() if isinstance(e, Entry) for n in e.base.shape}
        low, high = lowered(f"{index}={start}"), raised(stop.replace(" ", ""), sizes=True)
        text = f"Σ{low}{high} " if low and high else f"Σ({index} = {start}..{stop}) "
        if over.start == ONE and over.stop in sizes:
            text = f"Σ{self.subscript([index])} "
        return self.pick(
            f"sum_{{{index}={start}}}^{{{stop}}} ", text, rf"\sum_{{{index}={start}}}^{{{stop}}} "
        )


def _is_negative(expr: Expr) -> bool:
    return isinstance(expr, Number) and expr.value < 0


def _is_long(expr: Expr) -> bool:
    """Say whether a factor is a sum, an inner product, a norm or an array, or a power of one."""
    base = expr.base if isinstance(expr, Pow) else expr
    return isinstance(base, Sum | Norm | Dot) or bool(base.shape)


def _can_lead(long: Sequence[Expr], below: Sequence[Expr]) -> bool:
    """Say whether to write ½‖w‖² and (1/C)Σξᵢ, with the fraction in front, rather than w/C."""
    return all(isinstance(u, Number) for u in below) or any(isinstance(u, Sum) for u in long)


def _is_decimal(number: Number) -> bool:
    """Say whether a number came from a decimal and can still be written as one."""
    return number.decimal and 10**20 % number.value.q == 0 and number.value.height_bits() < 66


def _stem(expr: Expr) -> str:
    """Return the name that a factor starts with, unless it is a Greek letter."""
    base = expr.base if isinstance(expr, Pow | Entry) else expr
    stem = names.split(base.name)[0] if isinstance(base, Symbol) else ""
    return "" if stem in names.GREEK else stem


def arguments(expr: Call) -> list[Expr]:
    """Return the arguments, with max(max(a, b), c) read as max(a, b, c)."""
    nested = [
        arguments(u) if isinstance(u, Call) and u.name == expr.name and expr.operands[1:] else [u]
        for u in expr.operands
    ]
    return [u for group in nested for u in group]

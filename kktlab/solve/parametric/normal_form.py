"""A normal form for formulas with roots, symbolic exponents and logarithms.

A formula becomes a product of powers, whose bases are symbols, primes, calls and sums that do not
factor. So it is zero if its coefficient is, and its sign can be read factor by factor. Every step
is an identity wherever the original formula is defined and the known signs hold.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.model.calculus import derivative
from kktlab.model.expr import (
    HALF,
    ONE,
    ZERO,
    Add,
    Call,
    E,
    Expr,
    Irrational,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    as_expr,
    call,
    is_integer,
    mul,
    power,
    terms,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.radicals import radical_form
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undecided, Undefined

Signs = frozenset[int]
ANY, POSITIVE, NEGATIVE = frozenset((-1, 0, 1)), frozenset((1,)), frozenset((-1,))


@dataclass(frozen=True)
class Product:
    """coefficient · Π base^exponent."""

    coefficient: fmpq
    powers: Mapping[Expr, Expr] = field(default_factory=dict)

    @property
    def expr(self) -> Expr:
        ordered = sorted(self.powers.items(), key=lambda pair: order(pair[0]))
        return mul(self.coefficient, *(power(base, n) for base, n in ordered))


def order(base: Expr) -> tuple[bool, bool, str]:
    """Numbers come first in a product, then constants and letters, then brackets and calls."""
    return bool(base.children), bool(base.symbols), _spelling(base)


def _spelling(expr: Expr) -> str:
    if "_spelling" not in vars(expr):
        vars(expr)["_spelling"] = str(expr)
    return str(vars(expr)["_spelling"])


class NormalForm(ABC):
    """The rules of powers and logarithms, applied as far as the signs of the bases allow."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self._forms: dict[Expr, Product] = {}
        self._lumps: set[Expr] = set()  # bases that stay unfactored only while under a root

    @abstractmethod
    def signs_of_base(self, base: Expr) -> Signs:
        """Return the signs that a base may have."""

    @abstractmethod
    def _cheap_signs(self, base: Expr) -> Signs:
        """As `signs_of_base`, but perhaps less sharply and never slowly."""

    @abstractmethod
    def _sum(self, parts: Sequence[Product]) -> Product: ...

    def simplify(self, expr: Expr) -> Expr:
        if isinstance(expr, Number):
            return expr
        form = self.factored(expr)
        self._forms.setdefault(simple := form.expr, form)
        return simple

    def is_zero(self, expr: Expr) -> bool:
        """Say whether the identities show a formula to be zero."""
        return not self.factored(expr).coefficient

    def factored(self, expr: Expr) -> Product:
        """Return the normal form. Raises `Undefined` on dividing by zero."""
        if isinstance(expr, Number):
            return Product(expr.value)
        if expr not in self._forms:
            self.deadline.check()
            self._forms[expr] = self._work_out(expr)
        return self._forms[expr]

    def monomials(self, expr: Expr) -> list[Product]:
        """Return the terms of a base, or of any sum, each in normal form."""
        return list(map(self.factored, terms(expr)))

    def _work_out(self, expr: Expr) -> Product:
        match expr:
            case Irrational(value) if (form := radical_form(value)) is not None:
                return self.factored(form)
            case Mul(operands):
                return self.times(map(self.factored, operands))
            case Pow((base, exponent)):
                return self.raised(self.factored(base), self.simplify(exponent))
            case Call():
                return self._call(expr)
        return self._sum(self.monomials(expr)) if expr.children else self.oriented(expr)

    def oriented(self, base: Expr) -> Product:
        """Return a base as a product. A sum that is never positive is turned round."""
        signs = self._cheap_signs(base)
        if signs == {0}:
            return Product(fmpq(0))
        if 1 in signs or not isinstance(base, Add):
            return Product(fmpq(1), {base: ONE})
        return Product(fmpq(-1), {negated(base): ONE})

    def times(self, parts: Iterable[Product]) -> Product:
        coefficient, powers = fmpq(1), dict[Expr, Expr]()
        for part in parts:
            coefficient *= part.coefficient
            for base, n in part.powers.items():
                powers[base] = self.simplify(powers[base] + n) if base in powers else n
        if not coefficient:
            return Product(coefficient)
        for base, n in list(powers.items()):
            if isinstance(base, Number) and isinstance(n, Number):  # 2^(3/2) = 2√2
                coefficient *= base.value ** int(n.value.floor())
                powers[base] = n = as_expr(n.value - n.value.floor())
            if n == ZERO:
                del powers[base]
            elif base in self._lumps and is_integer(n):
                del powers[base]
                if (opened := self.factored(base)).powers != {base: ONE}:
                    return self.times([Product(coefficient, powers), self.raised(opened, n)])
                powers[base] = n
        return Product(coefficient, powers)

    def raised(self, base: Product, n: Expr) -> Product:
        if not base.coefficient:
            if n == ZERO or self.signs(n) == POSITIVE:
                return Product(fmpq(n == ZERO))
            raise Undefined(Relation(n, ">")) if self.signs(n) == NEGATIVE else Undecided
        if isinstance(n, Number) and is_integer(n):
            coefficient, powers = base.coefficient ** int(n.value.p), base.powers
        else:
            coefficient, powers = fmpq(1), self._non_negative_factors(base)
        scaled = {b: self.simplify(k * n) for b, k in powers.items()}
        return self.times([Product(coefficient, scaled)])

    def _non_negative_factors(self, product: Product) -> dict[Expr, Expr]:
        """Split a product that is not negative into powers of bases that are not either."""
        unsure = {
            b: n for b, n in product.powers.items() if is_integer(n) and -1 in self.signs_of_base(b)
        }
        found = {b: n for b, n in product.powers.items() if b not in unsure}
        side = 1 if product.coefficient > 0 else -1
        lump, lumps = dict[Expr, Expr](), dict[Expr, Expr]()
        for b, n in unsure.items():
            if 1 not in self.signs_of_base(b):
                lumps[negated(b)], side = n, side if is_integer(n / 2) else -side
            elif is_integer(n / 2):
                lumps[Pow((b, as_expr(2)))] = n / 2
            else:
                lump[b] = n
        if len(lump) == 1:
            ((b, n),) = lump.items()
            lumps[b if side > 0 else negated(b)] = n
        elif lump or side < 0:
            if not lump:
                raise Undefined(Relation(product.expr, ">"))
            lumps[Product(fmpq(side), lump).expr] = ONE
        self._lumps |= {b for b in lumps if isinstance(b, Add | Mul | Pow)}
        size = abs(product.coefficient)
        for part, direction in ((size.p, 1), (size.q, -1)):
            for prime, count in part.factor_smooth(20):
                b = as_expr(fmpq(prime))
                found[b] = self.simplify(found.get(b, ZERO) + direction * int(count))
        for b, n in lumps.items():
            found[b] = self.simplify(found.get(b, ZERO) + n)
        return found

    def _call(self, expr: Call) -> Product:
        u = expr.operands[0]
        if expr.name == "exp":
            return self._exponential(u)
        if expr.name in ("log", "xlogx"):
            if self.is_zero(u):
                if expr.name == "log":
                    raise Undefined(Relation(u, ">"))
                return Product(fmpq(0))
            logarithm = self._logarithm(self.factored(u))
            return logarithm if expr.name == "log" else self.times([self.factored(u), logarithm])
        if expr.name == "abs":
            return self.factored((u**2) ** HALF)
        if kink := FUNCTIONS[expr.name].kink:
            switch, above, below = kink(*expr.operands)
            if not (signs := self.signs(switch)) >= {-1, 1}:
                return self.factored(below if -1 in signs else above)
        simple = expr.map(self.simplify)
        if not simple.symbols and not isinstance(value := At({})(simple), Expr):
            return self.factored(as_expr(value))
        return self.oriented(simple)

    def _logarithm(self, u: Product) -> Product:
        parts = [
            self.times([self.factored(n), *([] if b == E else [self.oriented(call("log", b))])])
            for b, n in self._non_negative_factors(u).items()
        ]
        return self._sum(parts)

    def _exponential(self, u: Expr) -> Product:
        """exp(a·log p + c) = pᵃ·exp(c)."""
        rest, parts, mark = self.simplify(u), [], Symbol(" log")
        logs = (n for n in rest.walk() if isinstance(n, Call) and n.name in ("log", "xlogx"))
        for v in dict.fromkeys(log.operands[0] for log in logs):
            marked = rest.replace({call("log", v): mark, call("xlogx", v): v * mark})
            if mark in marked.symbols and mark not in (slope := derivative(marked, mark)).symbols:
                parts.append(self.raised(self.factored(v), self.simplify(slope)))
                rest = self.simplify(marked.replace({mark: ZERO}))
        return self.times([*parts, Product(fmpq(1), {E: rest})])

    def signs(self, expr: Expr) -> Signs:
        """Return the signs that a formula may have, wherever it is defined."""
        return self.signs_of_product(self.factored(expr))

    def signs_of_product(self, product: Product) -> Signs:
        start = frozenset([(product.coefficient > 0) - (product.coefficient < 0)])
        each = (self.signs_of_power(b, n) for b, n in product.powers.items())
        return reduce(lambda s, t: frozenset(a * b for a in s for b in t), each, start)

    def signs_of_power(self, base: Expr, n: Expr) -> Signs:
        signs = self.signs_of_base(base)
        if isinstance(n, Number) and n.value < 0:
            signs -= {0}
        return signs if is_integer(n) and not is_integer(n / 2) else frozenset(map(abs, signs))


def negated(base: Expr) -> Expr:
    """Return −base. Negating twice gives the base back, term for term."""
    return add(*(-term for term in terms(base)))

"""Setting out one product as a textbook would: (a/p)^a, √(2DK/h), log(m/p)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from math import lcm

from flint import fmpq

from kktlab.model.expr import (
    HALF,
    ONE,
    Add,
    Call,
    E,
    Expr,
    Mul,
    Number,
    Pow,
    add,
    as_expr,
    call,
    is_integer,
    mul,
    power,
    split_coefficient,
    terms,
)
from kktlab.solve.parametric.normal_form import Product, negated, order
from kktlab.solve.parametric.region import Region


class Layout(ABC):
    """Every rearrangement is an identity throughout the region."""

    def __init__(self, region: Region) -> None:
        self.region = region

    @abstractmethod
    def __call__(self, expr: Expr) -> Expr:
        """Rewrite an exponent, or the argument of a function."""

    def _arranged(self, form: Product, write_base: Callable[[Expr], Expr] | None = None) -> Expr:
        """Return a product with equal powers under one bracket, and roots under one sign."""
        form = self._turned(_with_reciprocal_roots(form))
        whole: list[Expr] = []
        roots: dict[Expr, fmpq] = {}
        groups: dict[Expr, list[Expr]] = {}
        for base, n in sorted(form.powers.items(), key=lambda u: (u[0] == E, order(u[0]))):
            written = (write_base or self._base)(base)
            if isinstance(base, Pow) and n == HALF and base.exponent == as_expr(2):
                whole.append(call("abs", self._base(base.base)))
            elif base == E or is_integer(n):
                whole.append(power(written, self(n)))
            elif isinstance(n, Number):
                roots[written] = n.value
            elif self._belongs_below(n, form):
                groups.setdefault(self._exponent(-n), []).append(1 / written)
            else:
                groups.setdefault(self._exponent(n), []).append(written)
        bracketed = [_raised(bases, n) for n, bases in groups.items()]
        return mul(form.coefficient, *whole, *_under_one_root(roots), *bracketed)

    def _belongs_below(self, n: Expr, form: Product) -> bool:
        """Say whether a power goes in a denominator: p^(−a) does, and so does q^(a − 1) beside a
        power with the exponent 1 − a."""
        up, down = self._exponent(n), self._exponent(-n)
        if all(map(is_negative, terms(up))):
            return True
        has_partner = self.region.simplify(-n) in form.powers.values()
        if not has_partner or all(map(is_negative, terms(down))):
            return False
        return (self.region.sign(n), str(up)) < (self.region.sign(-n), str(down))

    def _turned(self, form: Product) -> Product:
        """Let a bracket absorb a minus sign, but leave one that is known to be positive."""
        powers = dict(form.powers)
        options = [
            b
            for b, n in powers.items()
            if form.coefficient < 0 and has_minus(b) and is_integer(n) and not is_integer(n / 2)
        ]
        if list(powers.values()) != [ONE]:
            signs = self.region.signs_of_base
            options = [b for b in options if -1 in signs(b) or is_log(self._base(b))]
        options = [b for b in options if negated(b) not in powers]
        if not options:
            return form
        base = min(options, key=lambda b: is_negative(powers[b]))
        powers[negated(base)] = powers.pop(base)
        return Product(-form.coefficient, powers)

    def _exponent(self, n: Expr) -> Expr:
        """Return an exponent with no minus sign in front, as in ρ/(ρ − 1), if it can have none."""
        written = self(n)
        for u in filter(has_minus, written.walk()) if is_negative(written) else ():
            turned = written.replace({u: positive_first([negated(u)])})
            if self.region.is_zero(n + turned):
                return -turned
        return written

    def _base(self, base: Expr) -> Expr:
        if not isinstance(base, Add):
            return base.map(self) if isinstance(base, Call) else base
        logs = list(map(split_coefficient, base.operands))
        if all(k.q == 1 and is_log(u) for k, u in logs):
            return call("log", self(mul(*(u.children[0] ** k for k, u in logs))))
        return positive_first(map(self._arranged, self.region.monomials(base)))


def _with_reciprocal_roots(form: Product) -> Product:
    """Write 2^(2/3)/2 as 2^(−1/3)."""
    coefficient, powers = form.coefficient, dict(form.powers)
    for base, n in form.powers.items():
        if isinstance(base, Number) and isinstance(n, Number) and coefficient.q % base.value.p == 0:
            coefficient, powers[base] = coefficient * base.value, n - 1
    return Product(coefficient, powers)


def _under_one_root(roots: dict[Expr, fmpq]) -> list[Expr]:
    if len(roots) <= 1:
        return [power(base, n) for base, n in roots.items()]
    k = lcm(*(int(n.q) for n in roots.values()))
    apart: dict[fmpq, list[Expr]] = {}
    for base, n in roots.items():
        apart.setdefault(abs(n), []).append(base if n > 0 else 1 / base)
    options = [[_raised(bases, as_expr(n)) for n, bases in apart.items()]]
    if k <= 4:
        together = _raised([power(base, n * k) for base, n in roots.items()], as_expr(fmpq(1, k)))
        options.insert(0, [together])
    return min(options, key=lambda option: length(mul(*option)))


def _raised(bases: list[Expr], n: Expr) -> Expr:
    """Return (Π bases)ⁿ, as a denominator if each of the bases is one."""

    def inverse(u: Expr) -> Expr | None:
        if isinstance(u, Number):
            return 1 / u if u.value < 1 else None
        return (
            power(u.base, -u.exponent) if isinstance(u, Pow) and is_negative(u.exponent) else None
        )

    below = [v for u in bases if (v := inverse(u)) is not None]
    if len(below) < len(bases):
        return power(mul(*bases), n)
    return power(mul(*below), -n) if isinstance(n, Number) else 1 / power(mul(*below), n)


def is_negative(term: Expr) -> bool:
    return bool(split_coefficient(term)[0] < 0)


def is_log(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.name == "log"


def has_minus(expr: Expr) -> bool:
    return isinstance(expr, Add) and any(map(is_negative, expr.operands))


def positive_first(parts: Iterable[Expr]) -> Expr:
    """Return the sum, written 1 + r and m − 1."""
    found = (u for part in parts for u in terms(part))
    return add(*sorted(found, key=lambda u: (is_negative(u), u != ONE)))


def length(expr: Expr) -> int:
    """Count the letters, numbers and operations, with a division as dearer than a product."""
    if isinstance(expr, Number):
        return 1 + (expr.value.q > 1) + expr.value.height_bits() // 7 - (expr.value == -1)
    own = 4 if isinstance(expr, Call) else 0 if expr.children else 1
    own += isinstance(expr, Mul) and is_negative(expr) and isinstance(expr.operands[1], Add)
    own += isinstance(expr, Pow) and expr.exponent == -ONE
    return own + sum(map(length, expr.children))

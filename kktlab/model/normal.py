"""Index notation: any expression as a sum of terms c · Σᵢ Σⱼ (product of scalar factors).

In this form wᵀx, xᵀw and Σₖ wₖxₖ are one thing, so like terms can be gathered and derivatives
taken. `notation.Notation` writes a form back with vectors and matrices.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count, permutations
from math import inf
from operator import mul as product
from typing import Any

from flint import fmpq

from kktlab.errors import LimitError
from kktlab.model.arrays import (
    Array,
    Dot,
    Entry,
    MatMul,
    Norm,
    Ones,
    Range,
    Sum,
    Transpose,
    component,
)
from kktlab.model.calculus import tidy
from kktlab.model.expr import (
    HALF,
    ONE,
    Add,
    Call,
    Expr,
    Mul,
    Number,
    Pow,
    Symbol,
    add,
    call,
    is_integer,
    mul,
    power,
)
from kktlab.model.keys import key
from kktlab.model.statement import Trait
from kktlab.model.traits import has_trait

_MOST_TERMS = 20_000
_MOST_RENAMED = 5  # with more indices than this, some like terms are not seen to be alike
_serial = count()


def dummy_range(size: Expr, start: Expr = ONE) -> Range:
    """Return a range whose index no other expression uses."""
    return Range(Symbol(f"#{next(_serial)}"), start, size)


@dataclass(frozen=True)
class Term:
    """coefficient · Σ (over the ranges) of the product of factors, each to a whole power."""

    coefficient: fmpq
    factors: tuple[tuple[Expr, int], ...] = ()
    over: tuple[Range, ...] = ()

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        inside = [f.symbols for f, _ in self.factors] + [_limits(r) for r in self.over]
        return frozenset().union(*inside) - {r.index for r in self.over}

    @cached_property
    def key(self) -> str:
        """What like terms share, however their indices are named."""
        orders = permutations(self.over) if len(self.over) <= _MOST_RENAMED else [self.over]
        return min(map(self._key_in, orders))

    def _key_in(self, order: Sequence[Range]) -> str:
        names = {r.index: f"@{k}" for k, r in enumerate(order)}
        limits = [f"{key(r.start, names)}:{key(r.stop, names)}" for r in order]
        return " ".join([*limits, *sorted(f"{key(f, names)}^{n}" for f, n in self.factors)])

    def scaled(self, number: fmpq | int) -> "Term":
        return Term(self.coefficient * number, self.factors, self.over)

    def replace(self, values: Mapping[Any, Expr]) -> "Term":
        """Put other indices, or other symbols, in place of some."""
        over = tuple(
            Range(values.get(r.index, r.index), r.start.replace(values), r.stop.replace(values))  # type: ignore[arg-type]
            for r in self.over
        )
        return Term(self.coefficient, tuple((f.replace(values), n) for f, n in self.factors), over)

    def without(self, position: int) -> "Term":
        """Return the term with one power of one factor taken out, but with all of its sums."""
        factors = [(f, n - (k == position)) for k, (f, n) in enumerate(self.factors)]
        return Term(self.coefficient, tuple((f, n) for f, n in factors if n), self.over)

    def around(self, inner: "Term", position: int | None = None) -> "Term":
        """Return the product with `inner`, which stands inside this term's sums."""
        if {r.index for r in inner.over} & {r.index for r in self.over}:
            inner = inner.replace({r.index: dummy_range(ONE).index for r in inner.over})
        k = len(self.factors) if position is None else position
        factors = (*self.factors[:k], *inner.factors, *self.factors[k:])
        return Term(self.coefficient * inner.coefficient, factors, (*self.over, *inner.over))

    def merged(self) -> "Term":
        """Return the term with like factors gathered, and with N for a sum of N equal terms."""
        coefficient, factors, over = self.coefficient, list(self.factors), list(self.over)
        found: dict[str, tuple[Expr, int]] = {}
        for factor, n in factors:
            first, m = found.get(name := key(factor), (factor, 0))
            found[name] = first, (m + n) % 2 if has_trait(factor, Trait.SIGN) else m + n
        factors = [(f, n) for f, n in found.values() if n]
        for r in over[::-1]:
            if not any(
                r.index in s for s in [f.symbols for f, _ in factors] + [*map(_limits, over)]
            ):
                over.remove(r)
                size = tidy(r.stop - r.start + 1)
                if isinstance(size, Number):
                    coefficient *= max(size.value, fmpq(0))
                else:
                    return Term(coefficient, ((size, 1), *factors), tuple(over)).merged()
        return Term(coefficient, tuple(factors), tuple(over))

    @property
    def expr(self) -> Expr:
        """The term as an expression, with every sum written."""
        body = mul(*(power(f, n) for f, n in self.factors))
        return mul(self.coefficient, reduce(Sum, self.over[::-1], body))


def _limits(r: Range) -> frozenset[Symbol]:
    return r.start.symbols | r.stop.symbols


@dataclass(frozen=True)
class Form:
    """A sum of unlike terms, in the order in which they first arose. With no terms it is 0.

    >>> n = Symbol("n")
    >>> u, v = Symbol("u", (n,)), Symbol("v", (n,))
    >>> bool(normal(Dot(u + v, u - v) - Dot(u, u) + Dot(v, v)).expanded())
    False
    """

    terms: tuple[Term, ...] = ()

    @staticmethod
    def of(terms: Iterable[Term]) -> "Form":
        like: dict[str, Term] = {}
        for term in terms:
            term = term.merged()
            if first := like.get(term.key):
                term = Term(first.coefficient + term.coefficient, first.factors, first.over)
            like[term.key] = term
            if len(like) > _MOST_TERMS:
                raise LimitError(
                    f"Multiplied out, this has more than {_MOST_TERMS:,} terms. "
                    "State it with sums or vectors."
                )
        return Form(tuple(term for term in like.values() if term.coefficient))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(term.symbols for term in self.terms))

    @property
    def expr(self) -> Expr:
        return add(*(term.expr for term in self.terms))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Form") -> "Form":
        return Form.of((*self.terms, *other.terms))

    def __neg__(self) -> "Form":
        return self * -1

    def __sub__(self, other: "Form") -> "Form":
        return self + -other

    def __mul__(self, other: "Form | fmpq | int") -> "Form":
        if not isinstance(other, Form):
            return Form(tuple(term.scaled(other) for term in self.terms if other))
        return Form.of(a.around(b) for a in self.terms for b in other.terms)

    def summed(self, over: Sequence[Range]) -> "Form":
        """Return Σ of the form, over new indices, so that the old ones stay free to use."""
        fresh = {r.index: r.start if r.start == r.stop else dummy_range(ONE).index for r in over}
        over = [r for r in over if r.start != r.stop]
        terms = (Term(t.coefficient, t.factors, (*over, *t.over)) for t in self.terms)
        return Form.of(term.replace(fresh) for term in terms)

    def replace(self, values: Mapping[Any, Expr]) -> "Form":
        return Form.of(term.replace(values) for term in self.terms)

    def split(self, symbols: Iterable[Symbol]) -> tuple["Form", "Form"]:
        """Return the terms that hold any of the symbols, and the others."""
        chosen = frozenset(symbols)
        return (
            Form(tuple(t for t in self.terms if t.symbols & chosen)),
            Form(tuple(t for t in self.terms if not t.symbols & chosen)),
        )

    def expanded(self, symbols: Iterable[Symbol] | None = None, highest: float = inf) -> "Form":
        """Multiply out the brackets: all, or those that hold any of the symbols, up to a power."""
        chosen = None if symbols is None else frozenset(symbols)
        form = self
        while True:
            opened = [_opened(term, chosen, highest) for term in form.terms]
            if all(terms is None for terms in opened):
                return form
            pairs = zip(form.terms, opened, strict=True)
            form = Form.of(t for term, terms in pairs for t in ([term] if terms is None else terms))

    def gains_first(self) -> "Form":
        """Return the form with its positive terms before its negative ones."""
        return Form(tuple(sorted(self.terms, key=lambda term: term.coefficient < 0)))

    def upright(self) -> "Form":
        """Return the form or its negative, whichever has fewer minus signs."""
        gains = sum(term.coefficient > 0 for term in self.terms)
        return (self if 2 * gains >= len(self.terms) else -self).gains_first()

    def ratio(self, other: "Form") -> fmpq | None:
        """Return the number c for which this is c times the other form, if there is one."""
        mine = {term.key: term.coefficient for term in self.terms}
        if not other or other.terms[0].key not in mine:
            return None
        c = mine[other.terms[0].key] / other.terms[0].coefficient
        return None if self - other * c else c


def is_bracket(factor: Expr) -> bool:
    """Say whether a factor is a sum, or an entry of one, that has not been multiplied out."""
    match factor.base if isinstance(factor, Entry) else factor:
        case Add() | Sum() | Mul() | Dot() | MatMul() | Transpose():
            return True
        case Pow((Norm(_, order), exponent)):
            return order == exponent
    return False


def _opened(term: Term, chosen: frozenset[Symbol] | None, highest: float) -> list[Term] | None:
    for k, (factor, n) in enumerate(term.factors):
        if 0 < n <= highest and is_bracket(factor) and (chosen is None or factor.symbols & chosen):
            return [term.without(k).around(inner, k) for inner in normal(factor).terms]
    return None


def normal(expr: Expr, at: Sequence[Expr] = ()) -> Form:
    """Return the form of a scalar, or of an array's entry. Brackets stay as they were written."""
    at = tuple(at) if expr.shape else ()
    match expr:
        case Number(value):
            return Form((Term(value),) if value else ())
        case Ones():
            return normal(ONE)
        case Add(operands):
            return Form.of(term for u in operands for term in normal(u, at).terms)
        case Mul(operands):
            return reduce(product, (_factor(u, at) for u in operands))
        case Sum(body, over):
            r = dummy_range(over.stop, over.start)
            return _total(normal(body.replace({over.index: r.index}), at), r)
        case Entry(base, indices):
            return normal(base, (*indices, *at))
        case Transpose(operand):
            return normal(operand, at[::-1][: len(operand.shape)])
        case Dot(left, right):
            k = (r := dummy_range(left.shape[0])).index
            return _total(_factor(left, (k,)) * _factor(right, (k,)), r)
        case MatMul(left, right) if len(left.shape) == 1:  # a column times a row
            return _factor(left, at[:1]) * _factor(right, (ONE, at[1]))
        case MatMul(left, right):
            k = (r := dummy_range(right.shape[0])).index
            return _total(_factor(left, (at[0], k)) * _factor(right, (k, *at[1:])), r)
        case Pow((Norm(operand, order), exponent)) if order == exponent:
            ranges = [dummy_range(size) for size in operand.shape]
            u = component(operand, tuple(r.index for r in ranges))
            even = is_integer(order * HALF)
            return _total(normal(power(u if even else call("abs", u), order)), *ranges)
        case Pow((base, Number(n))) if n.q == 1:
            return _raised(base, at, int(n.p))
        case Pow() | Call():
            return _atom(expr.map(lambda u: component(u, at)))
        case Array(entries) if isinstance(i := at[0], Number) and 1 <= i.value <= len(entries):
            return normal(entries[int(i.value.p) - 1], at[1:])
    return _atom(component(expr, at))


def _atom(factor: Expr, n: int = 1) -> Form:
    return Form((Term(fmpq(1), ((factor, n),)).merged(),))


def _total(form: Form, *over: Range) -> Form:
    return Form.of(Term(t.coefficient, t.factors, (*over, *t.over)) for t in form.terms)


def _factor(expr: Expr, at: tuple[Expr, ...]) -> Form:
    if isinstance(expr.base if isinstance(expr, Entry) else expr, Add):
        return _atom(component(expr, at))
    return normal(expr, at)


def _raised(base: Expr, at: tuple[Expr, ...], n: int) -> Form:
    if isinstance(base, Pow) and isinstance(m := base.exponent, Number) and is_integer(m):
        return normal(power(base.base, m.value * n), at)
    match _factor(base, at).terms:
        case (Term(coefficient, factors, ()),):
            return Form.of([Term(coefficient**n, tuple((f, m * n) for f, m in factors))])
        case () if n > 0:
            return Form()
    return _atom(component(base, at), n)

"""Derivatives with respect to a vector, a matrix or a family, at any size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from flint import fmpq

from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Array, Entry, Inverse, Norm, Range, component
from kktlab.model.calculus import chain, tidy
from kktlab.model.expr import INFINITY, ONE, ZERO, Expr, Number, Symbol, as_expr, call, mul
from kktlab.model.normal import Form, Term, dummy_range, is_bracket, normal
from kktlab.model.statement import Relation


@dataclass(frozen=True, eq=False, repr=False)
class _Within(Expr):
    """1 if start ≤ index ≤ stop, else 0. With start = stop it is Kronecker's delta."""

    index: Expr
    start: Expr
    stop: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.index, self.start, self.stop

    def rebuilt(self, children: tuple[Expr, ...]) -> Expr:
        return _Within(*children)


def axes(x: Expr) -> tuple[Range, ...]:
    """Return a new index for each of an array's dimensions."""
    return tuple(map(dummy_range, x.shape))


def gradient(form: Form, x: Symbol, at: Sequence[Range] = ()) -> Form:
    """Return the derivative with respect to the entry of x that `at` stands for.

    It must be one formula for every entry; if it may not be, use `gradient_by_parts`.
    """
    first, *others = gradient_by_parts(form, x, at)
    if others:
        raise UnsupportedError(
            f"The entries of {x} do not all enter the problem in the same way. "
            "Give the sizes with subs() first."
        )
    return first[1]


def gradient_by_parts(
    form: Form, x: Symbol, at: Sequence[Range]
) -> list[tuple[tuple[Range, ...], Form]]:
    """Return the derivative on each stretch of entries, such as the first, the last and the rest.

    A stretch that is counted from the end is taken to start after those counted from the start.
    """
    parts: list[tuple[tuple[Range, ...], Form]] = [((), _derivative(form, x, at))]
    for axis in at:
        parts = [((*done, r), piece) for done, whole in parts for r, piece in _cut(whole, axis)]
    return parts


def least_sizes(stretches: Iterable[Range]) -> list[Relation]:
    """Return how large each size must be for the stretches of `gradient_by_parts` to fit."""
    least: dict[Expr, fmpq] = {}
    for r in stretches:
        size, rest = normal(r.stop - r.start + 1).split(r.stop.symbols - r.start.symbols)
        if size and isinstance(spare := rest.expr, Number) and spare.value < -1:
            least[size.expr] = max(least.get(size.expr, fmpq(0)), -spare.value)
    return [Relation(size, ">=", as_expr(n)) for size, n in least.items()]


def _derivative(form: Form, x: Symbol, at: Sequence[Range]) -> Form:
    found = []
    for term in form.terms:
        for k, (factor, n) in enumerate(term.factors):
            if x in factor.symbols:
                rest = term.without(k).scaled(n)
                found += [_sifted(rest.around(d, k), at) for d in _slope(factor, x, at).terms]
    return Form.of(found)


def _slope(factor: Expr, x: Symbol, at: Sequence[Range]) -> Form:
    if is_bracket(factor):
        return _derivative(normal(factor), x, at)
    match factor:
        case Symbol():
            return normal(ONE)
        case Entry(Symbol(), indices):
            deltas = (_Within(r.index, i, i) for r, i in zip(at, indices, strict=True))
            return normal(mul(*deltas))
        case Entry(Inverse(operand) as inverse, (i, j)):
            p, q = over = axes(operand)
            sides = normal(-Entry(inverse, (i, p.index)) * Entry(inverse, (q.index, j)))
            return _inside(sides, normal(operand, (p.index, q.index)), over, x, at)
        case Entry(Array()):
            raise UnsupportedError(f"Write {factor} out in scalars, one entry at a time.")
        case Norm(operand, order):
            over = axes(operand)
            u = component(operand, tuple(r.index for r in over))
            return _inside(normal(_norm_slope(factor, u, order)), normal(u), over, x, at)
    slope = Form()
    for k, operand in enumerate(factor.children):
        if x in operand.symbols:
            slope += _derivative(normal(operand), x, at) * normal(chain(factor, k, ONE))
    return slope


def _inside(
    outer: Form, inner: Form, over: Sequence[Range], x: Symbol, at: Sequence[Range]
) -> Form:
    """Return Σ outer · ∂inner, which is the chain rule through an array."""
    terms = (_derivative(inner, x, at) * outer).terms
    return Form.of(_sifted(Term(t.coefficient, t.factors, (*over, *t.over)), at) for t in terms)


def _norm_slope(norm: Norm, u: Expr, order: Expr) -> Expr:
    """Return the derivative of a norm in its entry u."""
    if order == as_expr(2):
        return u / norm
    if order == INFINITY:  # only the largest entry counts
        return call("sign", u) * (1 + call("sign", call("abs", u) - norm))
    return call("sign", u) * (ONE if order == ONE else (call("abs", u) / norm) ** (order - 1))


def _sifted(term: Term, at: Sequence[Range]) -> Term:
    """Use Σᵢ δᵢₖ aᵢ = aₖ."""
    for k, (delta, _) in enumerate(term.factors):
        if not isinstance(delta, _Within) or delta.start != delta.stop:
            continue
        for r in term.over:
            shift = tidy(delta.start - r.index)
            if r.index in delta.start.symbols and r.index not in shift.symbols:
                start, stop = tidy(r.start + shift), tidy(r.stop + shift)
                rest = term.without(k)
                whole = Range(delta.index, start, stop) in at  # type: ignore[arg-type]
                guard = () if whole else ((_Within(delta.index, start, stop), 1),)
                others = tuple(other for other in rest.over if other != r)
                rest = Term(rest.coefficient, (*rest.factors, *guard), others)
                return _sifted(rest.replace({r.index: delta.index - shift}), at)
    return term


def _cut(form: Form, axis: Range) -> Iterator[tuple[Range, Form]]:
    """Cut a range where a term starts or stops, so that each stretch has one formula."""

    def is_guard(factor: Expr) -> bool:
        return isinstance(factor, _Within) and factor.index == axis.index

    def place(index: Expr) -> tuple[int, int]:
        for end, origin in enumerate((ZERO, axis.stop)):
            if isinstance(offset := normal(index - origin).expanded().expr, Number):
                return end, int(offset.value.p)
        raise UnsupportedError(
            "The indices here are too intricate to differentiate at any size. "
            "Give the sizes with subs() first."
        )

    guards = [f.children[1:] for term in form.terms for f, _ in term.factors if is_guard(f)]
    if not guards:
        yield axis, form
        return
    ends = [end for start, stop in [(axis.start, axis.stop), *guards] for end in (start, stop + 1)]
    cuts = {place(end): end for end in ends if place(ONE) <= place(end) <= place(axis.stop + 1)}
    for first, following in pairwise(sorted(cuts)):
        terms = [
            Term(t.coefficient, tuple((f, n) for f, n in t.factors if not is_guard(f)), t.over)
            for t in form.terms
            if all(
                place(f.children[1]) <= first <= place(f.children[2])
                for f, _ in t.factors
                if is_guard(f)
            )
        ]
        yield Range(axis.index, cuts[first], cuts[following] - 1), Form.of(terms)

"""Minimising a quadratic that ties entries, or variables, to one another."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product

from flint import fmpq

from kktlab.document import say
from kktlab.duality.edges import Quotient
from kktlab.duality.hessians import minimise_in_scalars
from kktlab.duality.semidefinite import at_a_stationary_point, require_convex
from kktlab.duality.working import Working, members
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Entry, Inverse, Range, entry, inverse
from kktlab.model.expr import HALF, ONE, Expr, Symbol
from kktlab.model.gradients import axes, gradient
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.statement import Trait
from kktlab.model.traits import has_trait


def minimise_quadratic(working: Working, group: Sequence[Symbol]) -> list[Quotient]:
    """Take the variables out of L, which is ½xᵀHx + sᵀx in them."""
    terms = working.take(group)
    variables = frozenset(group)
    square = Form(tuple(t for t in terms.terms if degree(t.expr, variables) == 2))
    if not any(x.shape for x in group):
        minimise_in_scalars(working, group, terms, square)
    elif len(group) == 1 and len(group[0].shape) == 1:
        return _in_a_vector(working, group[0], terms, square)
    else:
        require_convex(working, group, square)
        at_a_stationary_point(working, group, terms, square)
    return []


def _in_a_vector(working: Working, x: Symbol, terms: Form, square: Form) -> list[Quotient]:
    require_convex(working, [x], square)
    (k,), (l,) = axes(x), axes(x)  # noqa: E741
    s = gradient(terms - square, x, [k])
    hessian = _matrix_of(gradient(square, x, [k]), x, l)
    scale = normal(ONE)
    if (
        hessian and len(hessian.terms) == 1 and not hessian.terms[0].over
    ):  # a multiple of one matrix
        (term,) = hessian.terms
        parts = [
            tuple(p for p in term.factors if (k.index in p[0].symbols) == is_matrix)
            for is_matrix in (False, True)
        ]
        scale, hessian = Form((Term(term.coefficient, parts[0]),)), Form((Term(fmpq(1), parts[1]),))
    if not hessian or not _is_definite(working, hessian):
        at_a_stationary_point(working, [x], terms, square)
        return []
    matrix = working.notation.array(hessian, [k, l])
    middle = entry(inverse(matrix), k.index, l.index)
    side = _as_entry(working, s.upright(), k)
    size = _cancelled(normal(side * middle * side.replace({k.index: l.index})).summed([k, l]))
    pull = _as_entry(working, (-s).gains_first(), k).replace({k.index: l.index})
    point = _cancelled(normal(middle * pull).summed([l])).expr
    weight = working.reduced(scale * HALF.value)
    if not working.facts.is_positive(weight):
        return [Quotient(x, terms, weight, s, (k,), size, point)]
    value = size * normal(-1 / (4 * weight.expr))
    working.remainder += value
    formula = working.recover(x, point / (2 * weight.expr), [k])
    working.explain(
        [x],
        terms,
        say(
            "This is a {} quadratic, since {} is positive definite.",
            working.word("convex", "concave"),
            matrix,
        ),
        say(
            "It is {} at {}, where it is {}.",
            working.word("least", "greatest"),
            formula,
            working.shown(value),
        ),
    )
    return []


def _as_entry(working: Working, form: Form, k: Range) -> Expr:
    """Return a form as the entry of one vector if it can be, so that a matrix can multiply it."""
    with suppress(UnsupportedError):
        return entry(working.notation.array(working.notation.factored(form), [k]), k.index)
    return working.notation.bracket(form, [k])


def _cancelled(form: Form) -> Form:
    """Use K⁻¹K = I, for a symmetric K."""

    def cancel(term: Term) -> Term:
        entries = [f for f, n in term.factors if isinstance(f, Entry) and n == 1]
        for a, b in permutations(entries, 2):
            if (
                a.base != Inverse(b.base)
                or len(b.indices) != 2
                or not has_trait(b, Trait.SYMMETRIC)
            ):
                continue
            rest = replace(term, factors=tuple(p for p in term.factors if p[0] not in (a, b)))
            for (i, j), (k, m) in product(permutations(a.indices), permutations(b.indices)):
                over = [r for r in term.over if r.index in (j, m)]
                is_whole = [(r.start, r.stop) for r in over] == [(ONE, b.base.shape[0])] * 2
                if (
                    j == k != i != m
                    and is_whole
                    and not any(j in f.symbols for f, _ in rest.factors)
                ):
                    others = tuple(r for r in term.over if r not in over)
                    return replace(rest, over=others).replace({m: i})
        return term

    return Form.of(map(cancel, form.terms))


def _matrix_of(slope: Form, x: Symbol, column: Range) -> Form | None:
    """Return Hₖₗ, given Σₗ Hₖₗxₗ. There is none to return if a term is a multiple of xₖ itself."""
    found = []
    for term in slope.terms:
        (member,) = members(term, x)
        over = [r for r in term.over if (r.index,) == member.children[1:]]
        if not over or Range(column.index, over[0].start, over[0].stop) != column:
            return None
        rest = term.without(term.factors.index((member, 1)))
        others = tuple(r for r in rest.over if r != over[0])
        found.append(
            Term(rest.coefficient, rest.factors, others).replace({over[0].index: column.index})
        )
    return Form.of(found)


def _is_definite(working: Working, hessian: Form) -> bool:
    """Say whether this is a definite matrix plus semidefinite ones, all with weights ≥ 0."""
    is_definite = False
    for term in hessian.terms:
        found = [
            k
            for k, (f, n) in enumerate(term.factors)
            if has_trait(f, Trait.SEMIDEFINITE) and n == 1
        ]
        weight = term.without(found[0]) if len(found) == 1 else None
        if weight is None or any(s.name[0] == "#" for s in weight.symbols):
            return False
        if not working.facts.is_non_negative(weight.expr):
            return False
        if has_trait(term.factors[found[0]][0], Trait.DEFINITE):
            is_definite |= working.facts.is_positive(weight.expr)
    return is_definite

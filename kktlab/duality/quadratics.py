"""Minimising a quadratic that ties entries, or variables, to one another."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

from flint import fmpq, fmpq_mat

from kktlab.derive.convexity import Convexity
from kktlab.document import Inline, listing, say
from kktlab.duality.edges import Quotient, can_hold
from kktlab.duality.working import Condition, NoClosedForm, Working, members
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Entry, Inverse, Range, entry
from kktlab.model.entries import determinant
from kktlab.model.expr import HALF, ONE, Expr, Number, Symbol
from kktlab.model.gradients import axes, gradient
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.statement import Trait
from kktlab.model.traits import has_trait
from kktlab.model.values import exact

_LARGEST_WITH_MULTIPLIERS = 4  # every principal minor becomes a constraint


def minimise_quadratic(working: Working, group: Sequence[Symbol]) -> list[Quotient]:
    """Take the variables out of L, which is ½xᵀHx + sᵀx in them."""
    terms = working.take(group)
    variables = frozenset(group)
    square = Form(tuple(t for t in terms.terms if degree(t.expr, variables) == 2))
    if not any(x.shape for x in group):
        _in_scalars(working, group, terms, square)
    elif len(group) == 1 and len(group[0].shape) == 1:
        return _in_a_vector(working, group[0], terms, square)
    else:
        _require_convex(working, group, square)
        _at_a_stationary_point(working, group, terms, square)
    return []


def _require_convex(working: Working, group: Sequence[Symbol], square: Form) -> None:
    is_convex = Convexity(frozenset(group), working.facts.box).is_convex
    if not working.setting.is_convex and not is_convex(square.expr):
        raise NoClosedForm(group[0])


def _in_a_vector(working: Working, x: Symbol, terms: Form, square: Form) -> list[Quotient]:
    _require_convex(working, [x], square)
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
        _at_a_stationary_point(working, [x], terms, square)
        return []
    matrix = working.notation.array(hessian, [k, l])
    inverse = Entry(Inverse(matrix), (k.index, l.index))
    side = _as_entry(working, s.upright(), k)
    size = normal(side * inverse * side.replace({k.index: l.index})).summed([k, l])
    pull = _as_entry(working, (-s).gains_first(), k).replace({k.index: l.index})
    point = normal(inverse * pull).summed([l]).expr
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


def _at_a_stationary_point(
    working: Working, group: Sequence[Symbol], terms: Form, square: Form, reason: Inline = ""
) -> None:
    """If Hu + s = 0 for some u then the least value is −½uᵀHu, and otherwise there is none."""
    stand_ins = {x: working.new_unknown("uvzpqh", x.shape) for x in group}
    working.notation.subscripts.update(
        {u: working.notation.subscripts.get(x, 0) for x, u in stand_ins.items()}
    )
    level = []
    for x in group:
        at = axes(x)
        level.append(Condition(gradient(terms, x, at).replace(stand_ins), "=", at))
    needed = working.require(level)
    value = -square.replace(stand_ins)
    working.remainder += value
    working.explain(
        group,
        terms,
        reason
        or say(
            "This is a {} quadratic, but its matrix may have no inverse.",
            working.word("convex", "concave"),
        ),
        say(
            "Its {} unless its gradient is 0 at some point {}: {}.",
            working.word("infimum is −∞", "supremum is +∞"),
            listing(stand_ins.values()),
            working.said(*needed),
        ),
        say("At every such point it is {}.", working.shown(value)),
    )


def _in_scalars(working: Working, group: Sequence[Symbol], terms: Form, square: Form) -> None:
    slopes = [gradient(terms - square, x) for x in group]
    hessian = [
        [working.reduced(gradient(gradient(square, x), y)).expr for y in group] for x in group
    ]
    numbers = [[h.value for h in row if isinstance(h, Number)] for row in hessian]
    if all(len(row) == len(group) for row in numbers):
        _with_numbers(working, group, terms, numbers, slopes)
        return
    if len(group) > _LARGEST_WITH_MULTIPLIERS:
        _require_convex(working, group, square)
        _at_a_stationary_point(working, group, terms, square)
        return
    everything = range(len(group))
    subsets = [rows for n in everything for rows in combinations(everything, n + 1)]
    minors = {rows: _minor(hessian, rows, rows) for rows in subsets}
    leading = [Condition(minors[tuple(range(n + 1))], ">") for n in everything]
    semidefinite = [Condition(minor, ">=") for minor in minors.values()]
    u = [normal(Symbol(f"#u{k}")) for k in everything]
    level = [
        Condition(sum((normal(h) * v for h, v in zip(row, u, strict=True)), s), "=")
        for row, s in zip(hessian, slopes, strict=True)
    ]
    singular = Condition(leading[-1].form, "=")
    if any(slopes) and not can_hold(working, [singular, *semidefinite, *level]):
        _by_cramers_rule(working, group, terms, hessian, slopes, working.require(leading))
        return
    needed = working.require(semidefinite)
    reason = say(
        "This is a quadratic, whose Hessian must be semidefinite. {}", working.unless(needed)
    )
    if not any(slopes):
        working.explain(group, terms, reason, say("Its best value is then 0."))
        return
    _at_a_stationary_point(working, group, terms, square, reason)


def _minor(matrix: list[list[Expr]], rows: Sequence[int], columns: Sequence[int]) -> Form:
    return normal(determinant([[matrix[i][j] for j in columns] for i in rows])).expanded()


def _by_cramers_rule(
    working: Working,
    group: Sequence[Symbol],
    terms: Form,
    hessian: list[list[Expr]],
    slopes: list[Form],
    needed: list[Condition],
) -> None:
    everything = range(len(group))
    bottom = working.notation.scalar(_minor(hessian, everything, everything))
    tops = []
    for j in everything:
        swapped = [
            [*row[:j], -s.expr, *row[j + 1 :]] for row, s in zip(hessian, slopes, strict=True)
        ]
        tops.append(_minor(swapped, everything, everything))
    points = [working.recover(x, top.expr / bottom, ()) for x, top in zip(group, tops, strict=True)]
    total = sum((s * top for s, top in zip(slopes, tops, strict=True)), Form())
    top = total.upright() * HALF.value
    value = normal(top.expr / bottom) * (1 if top.ratio(total) == HALF.value else -1)
    working.remainder += value
    working.explain(
        group,
        terms,
        say("This is a quadratic. {}", working.unless(needed)),
        say(
            "It is {} at {}, where it is {}.",
            working.word("least", "greatest"),
            listing(points, last=" and "),
            working.shown(value),
        ),
    )


def _with_numbers(
    working: Working,
    group: Sequence[Symbol],
    terms: Form,
    hessian: list[list[fmpq]],
    slopes: list[Form],
) -> None:
    def combined(weights: Sequence[fmpq], forms: Sequence[Form]) -> Form:
        return Form.of(t for w, form in zip(weights, forms, strict=True) for t in (form * w).terms)

    if -1 in exact.signature(hessian):
        needed = working.require([Condition(normal(-ONE), ">=")])
        curve = working.word("down", "up")
        working.explain(
            group,
            terms,
            say("This quadratic curves {} in some direction. {}", curve, working.unless(needed)),
        )
        return
    # Along a direction in which H is flat, the quadratic is linear.
    flat = exact.kernel(hessian, len(group))
    needed = working.require(Condition(combined(v, slopes), "=") for v in flat)
    pivots = exact.echelon(hessian)[1]
    inverse = fmpq_mat([[hessian[i][j] for j in pivots] for i in pivots]).inv().tolist()
    pulls = [slopes[i] for i in pivots]
    point = [-combined(row, pulls) for row in inverse]
    value = Form.of(
        t for s, x in zip(pulls, point, strict=True) for t in (s * x * HALF.value).terms
    )
    working.remainder += value
    shape = working.word("convex", "concave")
    if flat:
        sentences = [
            say(
                "This is a {} quadratic, but it is linear in some directions. {}",
                shape,
                working.unless(needed),
            ),
            say("Its best value is then {}.", working.shown(value)),
        ]
    else:
        points = listing(
            (working.recover(x, p.expr, ()) for x, p in zip(group, point, strict=True)),
            last=" and ",
        )
        best = working.word("least", "greatest")
        sentences = [
            say(
                "This is a {} quadratic. It is {} at {}, where it is {}.",
                shape,
                best,
                points,
                working.shown(value),
            )
        ]
    working.explain(group, terms, *sentences)

"""The kinds of point, proved from the KKT conditions of one point, and the b that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf

from kktlab.deadline import Deadline
from kktlab.document import Block, Inline, Table, listing, say
from kktlab.model.arrays import Entry, Sum, entry
from kktlab.model.expr import ONE, ZERO, Expr, Symbol, factors
from kktlab.model.normal import Form, normal
from kktlab.model.printing import chained
from kktlab.model.statement import Constraint, Relation
from kktlab.solve.decide import impossible
from kktlab.svm.course.kernel_step import N
from kktlab.svm.course.problems import Margin

_I = Symbol("i")
PRICE, SLACK, SLACK_PRICE = (entry(Symbol(name, (N,)), _I) for name in ("lambda", "xi", "mu"))


@dataclass(frozen=True)
class Kind:
    """Points whose multiplier meets `case`, and what the KKT conditions then force."""

    case: tuple[Relation, ...]
    margin: Relation  # on yᵢ(wᵀxᵢ + b)
    slack: Relation | None

    @property
    def place(self) -> str:
        if self.margin.right != ONE:
            return "past the edge"
        return {
            ">=": "on the edge, or safely clear",
            "=": "on the edge of the margin",
            "<=": "on the edge, or past it",
        }[self.margin.op]


@cache
def kinds(margin: Margin) -> tuple[Kind, ...]:
    """Return the cases for λᵢ, each with the strongest of some conclusions that can be proved.

    >>> [kind.margin.op for kind in kinds(Margin("sum"))]
    ['>=', '=', '<=']
    """
    score, top = _score(margin), ceiling(margin)
    cases: list[tuple[Relation, ...]] = [(Relation(PRICE, "="),), (Relation(PRICE, ">"),)]
    if top is not None:
        below = Relation(ZERO, "<", PRICE), Relation(PRICE, "<", top)
        cases[1:] = [below, (Relation(ZERO, "<", PRICE), Relation(PRICE, "=", top))]
    slacks = [ZERO, *(c.relation.right for c in margin.derivation.recovery.get(Symbol("xi"), ()))]
    margins = [Relation(score, "=", ONE - slack) for slack in slacks]
    margins += [Relation(score, ">=", ONE), Relation(score, "<=", ONE)]
    on_slack = [Relation(SLACK, "=", slack) for slack in (*slacks, ONE - score)]

    def first_proved(case: Sequence[Relation], claims: Sequence[Relation]) -> Relation:
        return next(claim for claim in claims if _follows(margin, case, claim))

    return tuple(
        Kind(
            case,
            first_proved(case, margins),
            first_proved(case, on_slack) if margin.penalty else None,
        )
        for case in cases
    )


def ceiling(margin: Margin) -> Expr | None:
    """Return the value that λᵢ + μᵢ has for every point, if there is one."""
    for condition in margin.kkt.conditions["stationarity"]:
        if condition.ranges:
            total = normal(condition.relation.gap + PRICE + SLACK_PRICE)
            if _I not in total.symbols:
                notation = margin.derivation.lagrangian.notation
                return replace(notation, taken=notation.taken | {_I}).scalar(total)
    return None


def _score(margin: Margin) -> Expr:
    return margin.primal.statement.constraints[0].relation.left


def _follows(margin: Margin, case: Sequence[Relation], claim: Relation) -> bool:
    known = [*_for_one_point(margin), *case, claim.negated()]
    # The label and the score enter only as their product, which becomes one number.
    label, value = factors(_score(margin))
    product = {label: ONE, value: Symbol("m")}

    def as_scalar(expr: Expr) -> Expr:
        if isinstance(expr, Entry | Sum):
            return Symbol(f"{type(expr).__name__} {min(s.name for s in expr.symbols - {_I, N})}")
        return expr.map(as_scalar)

    scalars = [r.map(lambda side: as_scalar(side.replace(product))) for r in known]
    return impossible(scalars, Deadline(inf))


def _for_one_point(margin: Margin) -> Iterator[Relation]:
    """Yield those KKT conditions that hold point by point, and what is given."""
    yield from (c.relation for c in margin.primal.statement.assumptions)
    for group in margin.kkt.conditions.values():
        yield from (c.relation for c in group if c.ranges)
    for node in margin.primal.statement.objective.walk():
        if isinstance(node, Sum) and node.body == SLACK:  # the other slacks are not negative
            yield Relation(node, ">=", SLACK)


def offset(margin: Margin, kind: Kind) -> Relation:
    """Return b, from a kind of point whose margin is an equation: multiply it by yᵢ = ±1."""
    b, label = margin.primal.variables[1], factors(_score(margin))[0]
    with_b, rest = (normal(label) * normal(kind.margin.gap)).expanded().split([b])
    assert with_b.expr == b
    rest = Form(tuple(sorted(rest.terms, key=lambda t: len(t.over))))
    return Relation(b, "=", margin.derivation.lagrangian.notation.scalar(-rest))


def blocks(margin: Margin) -> tuple[Block, ...]:
    found = kinds(margin)
    rows = [
        (_case(kind), listing(filter(None, (kind.slack, kind.margin)), ",  "), kind.place)
        for kind in found
    ]
    fixing = next(kind for kind in found if kind.margin.op == "=")
    result: list[Block] = [
        say("The KKT conditions sort the points by their multipliers."),
        Table(tuple(rows), ("if", "then", "so the point is")),
        say(
            "Those with {} are the support vectors: no other point enters the formula for {}.",
            Relation(PRICE, ">"),
            margin.primal.variables[0],
        ),
        say("Any point with {} gives {}.", _case(fixing), offset(margin, fixing)),
    ]
    if len(found) > 2:
        words = "If there is none, the inequalities above only bound {}, and it may not be unique."
        result.append(say(words, margin.primal.variables[1]))
    return tuple(result)


def _case(kind: Kind) -> Inline:
    first, *others = kind.case
    if not others:
        return first
    # Only a ceiling that could itself be 0 needs to be told from the first case.
    is_constant = isinstance(others[0].right, Symbol) and others[0].op == "="
    return others[0] if is_constant else chained(first, Constraint(others[0]))

"""Squares whose weight is made of multipliers, and so may be 0.

inf (a·x² + s·x) is −s²/(4a) if a > 0, but it is also finite, and 0, on the edge a = s = 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from kktlab.algebra.decision import satisfy
from kktlab.deadline import Deadline, OutOfTime
from kktlab.document import Inline, listing, say
from kktlab.duality.working import Condition, Working, brief
from kktlab.model.arrays import Range, entry
from kktlab.model.expr import Expr, Symbol
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.normal import Form, normal
from kktlab.model.statement import Relation

_SECONDS_TO_DECIDE = 1.0


@dataclass(frozen=True)
class Quotient:
    """The part of L in `variable` is least at point/(2·weight), where it is −size/(4·weight)."""

    variable: Symbol
    terms: Form
    weight: Form
    slope: Form
    at: tuple[Range, ...]  # the entry of the variable that `slope` and `point` are for
    size: Form  # slope², summed over the indices that the weight does not have
    point: Expr

    @property
    def own(self) -> tuple[Range, ...]:
        return tuple(r for r in self.at if r.index in self.weight.symbols)

    @staticmethod
    def square(working: Working, s: Form, at: Sequence[Range]) -> Expr:
        """Return s², multiplied out only if it is one term."""
        pull = working.notation.factored(-s)
        if len(pull.terms) <= 1:
            return (pull * pull).expr
        return working.notation.bracket(pull.upright(), at) ** 2

    @staticmethod
    def entrywise(
        working: Working, x: Symbol, terms: Form, a: Form, s: Form, at: tuple[Range, ...]
    ) -> "Quotient":
        shared = [r for r in at if r.index not in a.symbols]
        size = normal(Quotient.square(working, s, at)).summed(shared)
        return Quotient(x, terms, a, s, at, size, working.notation.bracket(-s, at))


def settle(working: Working, quotients: Sequence[Quotient]) -> None:
    """Add the quotients to the dual function. Those with the same weight share an edge."""
    groups: list[list[Quotient]] = []
    for q in quotients:
        shared = (g for g in groups if (q.weight.ratio(g[0].weight) or 0) > 0)
        if group := next(shared, None):
            group.append(q)
        else:
            groups.append([q])
    for group in groups:
        terms = Form.of(term for q in group for term in q.terms.terms)
        working.explain([q.variable for q in group], terms, *_settled(working, group))


def _settled(working: Working, group: list[Quotient]) -> list[Inline]:
    a, at = group[0].weight, group[0].own
    size = Form.of(t for q in group for t in (q.size * (a.ratio(q.weight) or 1)).terms)
    upright, flat = Condition(a, ">=", at), Condition(a, "=", at)
    if working.holds(Condition(size, "=", at)) or working.fails(upright):
        needed = working.require([upright])
        reason = say("This is a quadratic. {}", working.unless(needed))
        return [reason] if working.fails(upright) else [reason, say("Its best value is then 0.")]
    weight = working.notation.bracket(a, at)
    value = (size * normal(-1 / (4 * weight))).summed(at)
    points = [
        working.recover(q.variable, q.point / (2 * working.notation.bracket(q.weight, at)), q.at)
        for q in group
    ]
    inside = say(
        "If {}, this quadratic is {} at {}, where it is {}.",
        *(working.said(Condition(a, ">", at)), working.word("least", "greatest")),
        *(listing(points, last=" and "), working.shown(value)),
    )
    level = [Condition(q.slope, "=", q.at) for q in group if q.slope]
    bound = working.word("infimum is −∞", "supremum is +∞")
    depends = any(c.form.symbols & set(working.unknowns) for c in level)
    is_reached = not working.facts.is_positive(size) and can_hold(working, [flat, *level])
    if not is_reached or not depends:
        working.require([Condition(a, ">", at)])
        working.remainder += value
        if not is_reached:
            return [inside, say("Otherwise its {}.", bound)]
        proviso = working.written(Condition(size, ">", at).narrowed())
        working.provisos.append(proviso)
        return [inside, say("Otherwise its {}, provided that {}.", bound, brief(proviso))]
    t = working.new_unknown("tsz", tuple(r.stop for r in at))
    member = normal(entry(t, *(r.index - r.start + 1 for r in at)))
    working.require([upright])
    cone = working.require(
        [Condition(member, ">=", at), Condition(a * member * 4 - size, ">=", at)]
    )
    working.remainder -= member.summed(at)
    return [
        inside,
        say(
            "If {}, it is 0 provided that {}.",
            working.said(flat),
            working.said(*level),
        ),
        say(
            "Otherwise its {}. One formula covers both cases: {}, for the least {} with {}.",
            *(
                bound,
                working.shown(-member.summed(at)),
                t,
                working.said(*cone),
            ),
        ),
    ]


def can_hold(working: Working, conditions: Sequence[Condition]) -> bool:
    """Return False only if it is proved that no multipliers meet all the conditions."""
    if any(map(working.fails, conditions)):
        return False
    known = [Relation(c.form.expr, c.op) for c in (*conditions, *working.conditions) if not c.at]
    symbols = {s for r in known[: len(conditions)] for s in r.symbols}
    if any(c.at for c in conditions) or any(s.shape for s in symbols):
        return True
    relations = [
        r for r in (*known, *working.facts.relations) if not r.symbols & working.setting.variables
    ]
    relations = [r for r in relations if not any(s.shape for s in r.symbols)]
    unknowns = sorted({s for r in relations for s in r.symbols}, key=str)
    try:
        lifting = Lifting(unknowns, [r.gap for r in relations])
        formulas = [*map(lifting.condition, relations), *lifting.definitions]
        return satisfy(formulas, Deadline.after(_SECONDS_TO_DECIDE)) is not None
    except (NotAlgebraic, OutOfTime):
        return True

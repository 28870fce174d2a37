"""Comparing formulas and relations in index notation, where the order of terms does not matter."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, say
from kktlab.errors import KKTLabError
from kktlab.model.arrays import Range
from kktlab.model.expansion import has_arrays
from kktlab.model.expr import ONE, ZERO, Expr, Symbol
from kktlab.model.names import canonical
from kktlab.model.normal import Form, normal
from kktlab.model.statement import Constraint, Relation
from kktlab.model.values import UNSURE
from kktlab.solve.decide import impossible
from kktlab.solve.parametric.region import Region, guarded, opposite

Extent = tuple[tuple[Expr, Expr], ...]  # where each index starts and stops


def expanded(expr: Expr) -> Form:
    return normal(expr).expanded()


@dataclass(frozen=True)
class Condition:
    """A relation as g = 0 or g ≤ 0, for one entry whose indices have standard names."""

    constraint: Constraint
    form: Form
    extent: Extent

    @staticmethod
    def of(constraint: Constraint) -> "Condition":
        g, ranges = constraint.relation.standard, constraint.ranges
        extent = (*((r.start, r.stop) for r in ranges), *((ONE, size) for size in g.shape))
        indices = [Symbol(f"#entry{k}") for k in range(len(extent))]
        g = g.replace({r.index: i for r, i in zip(ranges, indices, strict=False)})
        return Condition(constraint, normal(g, indices[len(ranges) :]).expanded(), extent)

    @property
    def kind(self) -> tuple[object, ...]:
        relation = self.constraint.relation
        return relation.op == "=", relation.is_strict, self.extent

    def scale_to(self, other: "Condition") -> fmpq:
        """Return the factor that brings most of this condition's terms to the other's."""
        wanted = {term.key: term.coefficient for term in other.form.terms}
        ratios = [wanted[t.key] / t.coefficient for t in self.form.terms if t.key in wanted]
        ratios = [r for r in ratios if r > 0 or self.constraint.relation.op == "="]
        return max(ratios, key=lambda r: (ratios.count(r), abs(r) == 1), default=fmpq(1))

    def distance(self, other: "Condition") -> int:
        """Count the terms that differ. It is 0 only if the two say the same."""
        return len((self.form * self.scale_to(other) - other.form).terms) + (
            self.kind != other.kind
        )


def contrast(
    lagrangian: Lagrangian, theirs: Form, ours: Form, extent: Extent = ()
) -> tuple[Inline, Inline]:
    """Return a sentence that points to the student's terms that differ, and one that mends them."""
    differ = {term.key for term in (theirs - ours).terms}
    wrong, right = (Form(tuple(t for t in f.terms if t.key in differ)) for f in (theirs, ours))
    if not wrong:
        return "A term is missing.", say("It is {}.", written(lagrangian, right, extent))
    words = say("Multiplied out, it differs in {}.", written(lagrangian, wrong, extent))
    return words, say(
        "That should be {}.", written(lagrangian, right, extent)
    ) if right else "Remove that."


def written(lagrangian: Lagrangian, form: Form, extent: Extent = ()) -> Expr:
    """Return a form in the problem's own notation."""
    at = [Range(Symbol(f"#entry{k}"), *ends) for k, ends in enumerate(extent)]
    return lagrangian.notation.sides([form], at)[0][0] if at else lagrangian.notation.scalar(form)


def follows(
    lagrangian: Lagrangian, given: Sequence[Relation], relation: Relation, deadline: Deadline
) -> bool:
    """Say whether, in a problem without arrays, a relation is proved to follow from others."""
    statement = lagrangian.statement
    if has_arrays(statement):
        return False
    assumed = [c.relation for c in statement.assumptions]
    with suppress(*UNSURE, KKTLabError):
        if impossible([*assumed, *given, opposite(relation)], deadline.share(0.2)):
            return True
    # Z3 does not know the laws of powers and logs. They may show it to be one of the equations.
    with suppress(*UNSURE, KKTLabError):
        stated = [*given, relation]
        defined = [condition for condition in guarded(stated) if condition not in stated]
        region = Region([*assumed, *defined], deadline.share(0.2))
        zeros = [ZERO, *(sign * r.gap for r in given if r.op == "=" for sign in (1, -1))]
        return relation.op == "=" and any(region.is_zero(relation.gap - zero) for zero in zeros)
    return False


# For each of the student's multipliers, which of the problem's it is, and with what sign.
Renaming = dict[Symbol, tuple[Symbol, int]]


def substitution(renaming: Renaming) -> dict[Symbol, Expr]:
    return {name: sign * ours for name, (ours, sign) in renaming.items()}


def in_their_names(
    renaming: Renaming, theirs: Sequence[Symbol], ours: Sequence[Symbol]
) -> dict[Symbol, Expr]:
    """Return the renaming backwards. A name of ours that they use otherwise gets a prime."""
    primed = {m: Symbol(f"{m.name}'", m.sizes) for m in ours if m in theirs}
    return {**primed, **{m: sign * name for name, (m, sign) in renaming.items()}}


def best_renaming(
    theirs: Sequence[Symbol], ours: Sequence[Symbol], cost: Callable[[Renaming], float]
) -> tuple[Renaming, float]:
    """Return the renaming of least cost that is found by making one change at a time."""
    best: Renaming = {}
    for is_namesake in (True, False):
        for name in (name for name in theirs if name not in best):
            free = [m for m in ours if m.shape == name.shape and (m, 1) not in best.values()]
            if free := [m for m in free if not is_namesake or is_same(name, m)]:
                best[name] = free[0], 1
    least = cost(best)
    while least:
        rival, price = min(
            ((r, cost(r)) for r in _changes(best, theirs, ours)),
            key=lambda pair: pair[1],
            default=(best, least),
        )
        if price >= least:
            break
        best, least = rival, price
    return best, least


def _changes(
    renaming: Renaming, theirs: Sequence[Symbol], ours: Sequence[Symbol]
) -> Iterator[Renaming]:
    yield {name: (m, -sign) for name, (m, sign) in renaming.items()}
    holders = {m: name for name, (m, _) in renaming.items()}
    for name, m, sign in product(theirs, ours, (1, -1)):
        if m.shape == name.shape and renaming.get(name) != (m, sign):
            changed = {n: target for n, target in renaming.items() if target[0] != m}
            if holders.get(m, name) == name or name not in renaming:
                yield changed | {name: (m, sign)}
            else:  # the name that held m takes this one's place
                for other in (1, -1):
                    yield changed | {name: (m, sign), holders[m]: (renaming[name][0], other)}


def is_same(a: Symbol, b: Symbol) -> bool:
    return canonical(a.name) == canonical(b.name)

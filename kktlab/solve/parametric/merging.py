"""From claims to regimes: equal neighbours merge, and a tie between two optimisers stands alone.

All of this only tidies what is proved, so a step that runs out of time is skipped.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from kktlab.deadline import Deadline
from kktlab.document import Inline, listing, say
from kktlab.model.expr import ZERO, Expr
from kktlab.model.intervals import Interval, implied_box
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE
from kktlab.solve.parametric.arguments import Claim
from kktlab.solve.parametric.candidates import Candidate, feasible_set
from kktlab.solve.parametric.conditions import Conditions, combined
from kktlab.solve.parametric.pinning import pinned
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.regime import Cell, GeneralPoint, Regime, in_words
from kktlab.solve.parametric.region import Region, defined
from kktlab.solve.program import Program
from kktlab.solve.solution import Status

_ORDER = [Status.OPTIMAL, Status.NOT_ATTAINED, Status.UNBOUNDED, Status.INFEASIBLE, Status.UNKNOWN]


@dataclass(frozen=True)
class _Group:
    """An answer, the claims that it serves, and where. A tie has no claims of its own."""

    answer: Regime
    claims: list[Claim]
    cells: list[Cell]


class Merger:
    def __init__(self, program: Program, whole: Region, deadline: Deadline) -> None:
        self.program, self.whole = program, whole
        # Tidying the conditions must leave time to write the formulas.
        self.tidying = Conditions(whole.until(deadline.share(0.6)))
        self.writing = Conditions(whole.until(deadline))

    def regimes(self, claims: Sequence[Claim]) -> list[Regime]:
        groups: list[_Group] = []
        for claim in sorted(claims, key=lambda c: (_ORDER.index(c.status), self._equations(c))):
            if home := next((g for g in groups if self._serves(g.answer, claim)), None):
                home.claims.append(claim)
                home.cells.append(self._cell(claim))
            else:
                groups.append(_Group(self._answer(claim), [claim], [self._cell(claim)]))
        if len(groups) == 1:
            return [self._regime(replace(groups[0], cells=[()]))]
        with suppress(*UNSURE):
            groups = [replace(g, cells=self.tidying.simplest(g.cells)) for g in groups]
            groups = self._apart([*self._ties(groups), *groups])
        groups.sort(key=lambda g: (_ORDER.index(g.answer.status), not g.claims))
        return _in_order(list(map(self._regime, groups)))

    def _cell(self, claim: Claim) -> Cell:
        cell = claim.region.cell_within(self.whole)
        return combined(cell) or cell

    def _equations(self, claim: Claim) -> int:
        return sum(r.op == "=" for r in self._cell(claim))

    def _answer(self, claim: Claim) -> Regime:
        """Return a claim with its formulas rewritten, by identities that hold in its region."""
        region = self.writing.region(self._cell(claim))
        writer = Writer(region)

        def write(expr: Expr) -> Expr:
            with suppress(*UNSURE):
                return writer(expr)
            return expr

        program, value, points = self.program, claim.optimum, []
        if value and claim.status in (Status.OPTIMAL, Status.NOT_ATTAINED):
            value = write(value)
            for point in claim.optimizers:
                binding = {k for k in point.binding if k < len(program.constraints)}
                with suppress(*UNSURE):
                    sides = enumerate(program.constraints)
                    binding |= {k for k, c in sides if region.is_zero(point(c.h))}
                place = [write(point(x)) for x in program.variables]
                prices = self._prices(point)
                prices = prices and tuple(map(write, prices))
                points.append(GeneralPoint.of(program, place, value, (*sorted(binding),), prices))
        return Regime((), claim.status, value, tuple(points), claim.reason)

    def _prices(self, point: Candidate) -> tuple[Expr, ...] | None:
        return point.prices[: len(self.program.constraints)] if point.is_stationary else None

    def _serves(self, answer: Regime, claim: Claim) -> bool:
        """Say whether an answer, as it is written, is also right where a claim holds."""
        if answer.status is not claim.status or len(answer.points) != len(claim.optimizers):
            return False
        if not (answer.optimum and claim.optimum):
            return str(answer.reason) == str(claim.reason)
        if claim.status in (Status.UNBOUNDED, Status.INFEASIBLE):
            return True
        pairs = [(answer.optimum, claim.optimum)]
        for point, other in zip(answer.points, claim.optimizers, strict=True):
            prices = self._prices(other)
            if (prices is None) != (point.prices is None):
                return False
            pairs[:0] = zip(point.coordinates, map(other, self.program.variables), strict=True)
            pairs += zip(point.prices or (), prices or (), strict=True)
            pairs += [(other(self.program.constraints[k].h), ZERO) for k in point.binding]
        with suppress(*UNSURE):
            region = self.tidying.region(self._cell(claim))
            fixed = pinned(region)
            return all(region.is_zero((a - b).replace(fixed)) for a, b in pairs) and all(
                region.implies(defined(a.replace(fixed))) for a, _ in pairs
            )
        return False

    def _ties(self, groups: list[_Group]) -> Iterator[_Group]:
        """Yield the places where two regimes meet with different optimisers."""
        for a, b in combinations([g for g in groups if g.answer.points], 2):
            meetings = (combined((*c, *d)) for c in a.cells for d in b.cells)
            if shared := [c for c in meetings if c and self._differ(a.answer, b.answer, c)]:
                both = replace(a.answer, points=(*a.answer.points, *b.answer.points))
                yield _Group(both, [], self.tidying.simplest(shared))

    def _differ(self, a: Regime, b: Regime, cell: Cell) -> bool:
        if self.tidying.whole.excludes(cell):
            return False
        region = self.tidying.region(cell)
        fixed = pinned(region)
        pairs = zip(a.points[0].coordinates, b.points[0].coordinates, strict=True)
        return any(0 not in region.signs((u - v).replace(fixed)) for u, v in pairs)

    def _apart(self, groups: list[_Group]) -> list[_Group]:
        """Give each shared boundary to the first group that has it."""
        kept: list[_Group] = []
        for group in groups:
            if cells := self.tidying.beyond(group.cells, [c for g in kept for c in g.cells]):
                kept.append(replace(group, cells=cells))
        return kept

    def _regime(self, group: _Group) -> Regime:
        cells = tuple(map(self._readable, group.cells))
        reason, are_all = self._reason(group), self._has_all(group)
        return replace(group.answer, cells=cells, reason=reason, all_optimizers=are_all)

    def _readable(self, cell: Cell) -> Cell:
        with suppress(*UNSURE):
            write = Writer(self.writing.whole.given([], self.program.statement.parameters))
            return tuple(write.relation(r) for c in cell for r in self.writing.spelt_out(c))
        return cell

    def _reason(self, group: _Group) -> Inline:
        alike: dict[str, list[Claim]] = {}
        for claim in group.claims:
            alike.setdefault(str(claim.reason), []).append(claim)
        if len(alike) <= 1:
            return group.answer.reason
        parts = []
        for claims in alike.values():
            cells = list(map(self._cell, claims))
            with suppress(*UNSURE):
                cells = self.tidying.simplest(cells)
            parts.append(
                say("if {}, {}", in_words(list(map(self._readable, cells))), claims[0].reason)
            )
        return listing(parts, "; ")

    def _has_all(self, group: _Group) -> bool:
        if len(group.answer.points) != 1:
            return group.answer.status.is_proved and not group.answer.points
        with suppress(*UNSURE):
            return all(self._is_unique(c, cell) for c in group.claims for cell in group.cells)
        return False

    def _is_unique(self, claim: Claim, cell: Cell) -> bool:
        both = (*self._cell(claim), *cell)
        if both and self.tidying.whole.excludes(both):
            return True
        region = self.tidying.region(both)
        if claim.proof and claim.proof.is_unique(region):
            return True
        (point,), program = claim.optimizers, self.program
        as_good = Relation(program.objective, "<=", region.simplify(point(program.objective)))
        elsewhere = tuple(Relation(x, "!=", point(x)) for x in program.variables)
        return region.excludes([*feasible_set(program), as_good, elsewhere], 0.2)


def _in_order(regimes: list[Regime]) -> list[Regime]:
    """If several regimes lie along one parameter's line, list them from left to right."""
    letters = {s for regime in regimes for cell in regime.cells for r in cell for s in r.symbols}
    if len(letters) != 1 or len(regimes) <= 2:
        return regimes
    (p,) = letters

    def ends(regime: Regime) -> list[float]:
        return [round(end, 9) for end in implied_box(regime.cells[0]).get(p, Interval())]

    return sorted(regimes, key=ends)

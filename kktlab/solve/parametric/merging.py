"""From claims to regimes: equal neighbours merge, and a tie between two optimisers stands alone.

All of this only tidies what is proved, so a step that runs out of time is skipped.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from kktlab.deadline import Deadline, OutOfTime
from kktlab.document import Inline, listing, say
from kktlab.model.expr import Expr
from kktlab.model.statement import Relation
from kktlab.solve.parametric.arguments import Claim
from kktlab.solve.parametric.candidates import Candidate
from kktlab.solve.parametric.conditions import Conditions, combined
from kktlab.solve.parametric.pinning import pinned
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.regime import Cell, GeneralPoint, Regime, in_words
from kktlab.solve.parametric.region import UNSURE, Region, defined
from kktlab.solve.program import Program
from kktlab.solve.solution import Status

_SKIPPED = (OutOfTime, *UNSURE)
_ORDER = [Status.OPTIMAL, Status.NOT_ATTAINED, Status.UNBOUNDED, Status.INFEASIBLE, Status.UNKNOWN]


@dataclass(frozen=True)
class _Group:
    """Claims that the first one's formulas serve, or at a tie, claims with different points."""

    claims: list[Claim]
    cells: list[Cell]
    is_tie: bool = False


class Merger:
    def __init__(self, program: Program, whole: Region, deadline: Deadline) -> None:
        self.program, self.whole = program, whole
        # Tidying the conditions must leave time to write the formulas.
        self.tidying = Conditions(whole.until(deadline.share(0.6)))
        self.writing = Conditions(whole.until(deadline))

    def regimes(self, claims: Sequence[Claim]) -> list[Regime]:
        groups: list[_Group] = []
        for claim in sorted(claims, key=lambda c: (_ORDER.index(c.status), self._equations(c))):
            if home := next((g for g in groups if self._serves(g.claims[0], claim)), None):
                home.claims.append(claim)
                home.cells.append(self._cell(claim))
            else:
                groups.append(_Group([claim], [self._cell(claim)]))
        if len(groups) == 1:
            return [self._regime(replace(groups[0], cells=[()]))]
        with suppress(*_SKIPPED):
            groups = [replace(g, cells=self.tidying.simplest(g.cells)) for g in groups]
            groups = self._apart([*self._ties(groups), *groups])
        groups.sort(key=lambda g: (_ORDER.index(g.claims[0].status), g.is_tie))
        return list(map(self._regime, groups))

    def _cell(self, claim: Claim) -> Cell:
        return claim.region.cell_within(self.whole)

    def _equations(self, claim: Claim) -> int:
        return sum(r.op == "=" for r in self._cell(claim))

    def _serves(self, first: Claim, other: Claim) -> bool:
        """Say whether one claim's formulas give the other's answer, where the other holds."""
        if first.status is not other.status:
            return False
        if first.status is Status.UNKNOWN:
            return str(first.reason) == str(other.reason)
        if first.status in (Status.UNBOUNDED, Status.INFEASIBLE):
            return True
        these, those = self._formulas(first), self._formulas(other)
        with suppress(*_SKIPPED):
            region = self.tidying.region(self._cell(other))
            fixed = pinned(region)
            pairs = [(a.replace(fixed), b.replace(fixed)) for a, b in zip(these, those, strict=False)]
            return (
                len(these) == len(those)
                and all(region.is_zero(a - b) for a, b in pairs)
                and all(region.implies(defined(a)) for a, _ in pairs)
            )
        return False

    def _formulas(self, claim: Claim) -> list[Expr]:
        assert claim.optimum
        points = [point(x) for point in claim.optimizers for x in self.program.variables]
        prices = [u for point in claim.optimizers for u in self._prices(point) or ()]
        return [*points, *prices, claim.optimum]

    def _prices(self, point: Candidate) -> tuple[Expr, ...] | None:
        return point.prices[: len(self.program.constraints)] if point.is_stationary else None

    def _ties(self, groups: list[_Group]) -> Iterator[_Group]:
        """Yield the places where two regimes meet with different optimisers."""
        for a, b in combinations([g for g in groups if g.claims[0].optimizers], 2):
            claims = [a.claims[0], b.claims[0]]
            meetings = (combined((*c, *d)) for c in a.cells for d in b.cells)
            if shared := [c for c in meetings if c is not None and self._differ(claims, c)]:
                yield _Group(claims, self.tidying.simplest(shared), is_tie=True)

    def _differ(self, claims: list[Claim], cell: Cell) -> bool:
        if self.tidying.whole.excludes(cell):
            return False
        region = self.tidying.region(cell)
        a, b = (claim.optimizers[0] for claim in claims)
        fixed = pinned(region)
        return any(0 not in region.signs((a(x) - b(x)).replace(fixed)) for x in self.program.variables)

    def _apart(self, groups: list[_Group]) -> list[_Group]:
        """Give each shared boundary to the first group that has it."""
        kept: list[_Group] = []
        for group in groups:
            if cells := self.tidying.beyond(group.cells, [c for g in kept for c in g.cells]):
                kept.append(replace(group, cells=cells))
        return kept

    def _regime(self, group: _Group) -> Regime:
        first = group.claims[0]
        shown = group.claims if group.is_tie else [first]
        points = tuple(self._point(claim, p) for claim in shown for p in claim.optimizers)
        optimum = first.optimum
        if optimum and first.status in (Status.OPTIMAL, Status.NOT_ATTAINED):
            optimum = points[0].objective if points else self._written(first, [optimum])[0]
        cells = tuple(map(self._readable, group.cells))
        return Regime(cells, first.status, optimum, points, self._reason(group), self._has_all(group))

    def _written(self, claim: Claim, exprs: Sequence[Expr]) -> list[Expr]:
        with suppress(*_SKIPPED):
            return list(map(Writer(self.writing.region(self._cell(claim))), exprs))
        return list(exprs)

    def _readable(self, cell: Cell) -> Cell:
        with suppress(*_SKIPPED):
            write = Writer(self.writing.whole.given([], self.program.statement.parameters))
            return tuple(map(write.relation, cell))
        return cell

    def _point(self, claim: Claim, point: Candidate) -> GeneralPoint:
        assert claim.optimum
        program, prices = self.program, self._prices(point)
        value, *coordinates = self._written(claim, [claim.optimum, *map(point, program.variables)])
        binding = tuple(k for k in point.binding if k < len(program.constraints))
        prices = prices and tuple(self._written(claim, prices))
        return GeneralPoint.of(program, coordinates, value, binding, prices)

    def _reason(self, group: _Group) -> Inline:
        alike: dict[str, list[Claim]] = {}
        for claim in group.claims:
            alike.setdefault(str(claim.reason), []).append(claim)
        if len(alike) == 1 or group.is_tie:
            return group.claims[0].reason
        parts = []
        for claims in alike.values():
            cells = list(map(self._cell, claims))
            with suppress(*_SKIPPED):
                cells = self.tidying.simplest(cells)
            parts.append(say("if {}, {}", in_words(list(map(self._readable, cells))), claims[0].reason))
        return listing(parts, "; ")

    def _has_all(self, group: _Group) -> bool:
        first = group.claims[0]
        if len(first.optimizers) != 1 or group.is_tie:
            return first.status.is_proved and not first.optimizers
        with suppress(*_SKIPPED):
            return all(self._is_unique(c, cell) for c in group.claims for cell in group.cells)
        return False

    def _is_unique(self, claim: Claim, cell: Cell) -> bool:
        both = (*self._cell(claim), *cell)
        if both and self.tidying.whole.excludes(both):
            return True
        region = self.tidying.region(both)
        if claim.proof:
            return claim.proof.is_unique(region)
        (point,), program = claim.optimizers, self.program
        as_good = Relation(program.objective, "<=", region.simplify(point(program.objective)))
        elsewhere = tuple(Relation(x, "!=", point(x)) for x in program.variables)
        return region.excludes([*program.conditions, as_good, elsewhere], 0.2)

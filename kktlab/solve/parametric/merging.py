"""From claims to regimes: equal neighbours merge, conditions shrink, and ties stand on their own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

from kktlab.deadline import OutOfTime
from kktlab.document import Inline, listing, say
from kktlab.model.expr import Expr
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import SIGNS, Relation
from kktlab.model.values import Undecided, Undefined
from kktlab.solve.parametric.exploration import Claim, pinned
from kktlab.solve.parametric.normal_form import ANY, negated
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.regime import Cell, GeneralPoint, Regime
from kktlab.solve.parametric.region import OPERATORS, Region, defined, flipped
from kktlab.solve.program import Program
from kktlab.solve.solution import Status

_UNSURE = (OutOfTime, NotAlgebraic, Undecided, Undefined)
_ORDER = [Status.OPTIMAL, Status.NOT_ATTAINED, Status.UNBOUNDED, Status.INFEASIBLE, Status.UNKNOWN]


@dataclass
class _Group:
    """Claims that the first one's formulas serve, or at a tie, claims with different points."""

    claims: list[Claim]
    cells: list[Cell]
    is_tie: bool = False


@dataclass
class Merger:
    """All of this only tidies what is proved, so any step that runs out of time is skipped."""

    program: Program
    whole: Region
    _regions: dict[Cell, Region] = field(default_factory=dict)

    def regimes(self, claims: Sequence[Claim]) -> list[Regime]:
        groups: list[_Group] = []
        for claim in sorted(claims, key=lambda c: (_ORDER.index(c.status), self._is_thin(c))):
            cell = claim.region.cell_within(self.whole)
            if home := next((g for g in groups if self._serves(g.claims[0], claim)), None):
                home.claims.append(claim)
                home.cells.append(cell)
            else:
                groups.append(_Group([claim], [cell]))
        with suppress(*_UNSURE):
            for group in groups:
                group.cells = self._simplest(group.cells) if groups[1:] else [()]
            ties = list(self._ties(groups))
            groups = self._apart([*ties, *groups])
            groups.sort(key=lambda g: (_ORDER.index(g.claims[0].status), g.is_tie))
        return list(map(self._regime, groups))

    def _region(self, cell: Cell) -> Region:
        if cell not in self._regions:
            self._regions[cell] = self.whole.given(cell)
        return self._regions[cell]

    def _is_thin(self, claim: Claim) -> bool:
        return any(r.op == "=" for r in claim.region.cell_within(self.whole))

    def _formulas(self, claim: Claim, prices: bool = True) -> list[Expr]:
        found = [claim.optimum] if claim.optimum and claim.status in _ORDER[:2] else []
        if candidate := claim.candidate:
            found += map(candidate, self.program.variables)
            if prices and candidate.is_stationary:
                found += candidate.prices[: len(self.program.constraints)]
        return found

    def _serves(self, first: Claim, other: Claim) -> bool:
        if first.status != other.status or (
            first.status is Status.UNKNOWN and first.reason != other.reason
        ):
            return False
        return self._agree(self._formulas(first), self._formulas(other), other.region)

    def _agree(self, these: list[Expr], those: list[Expr], region: Region) -> bool:
        if these == those:
            return True
        with suppress(*_UNSURE):
            fixed = pinned(region)
            return (
                len(these) == len(those)
                and all(region.is_zero((a - b).replace(fixed)) for a, b in zip(these, those, strict=True))
                and all(region.implies(defined(a.replace(fixed))) for a in these)
            )
        return False

    def _ties(self, groups: list[_Group]) -> Iterator[_Group]:
        """Yield the places where two regimes meet with different optimisers."""
        for a, b in combinations([g for g in groups if g.claims[0].candidate], 2):
            claims = [a.claims[0], b.claims[0]]
            these, those = (self._formulas(claim, prices=False) for claim in claims)
            shared = [
                cell
                for cell in (_combined((*c, *d)) for c in a.cells for d in b.cells)
                if cell is not None
                and not self.whole.excludes(cell)
                and self._differ(these, those, self._region(cell))
            ]
            if shared:
                yield _Group(claims, self._simplest(shared), is_tie=True)

    def _differ(self, these: list[Expr], those: list[Expr], region: Region) -> bool:
        fixed = pinned(region)
        gaps = [(a - b).replace(fixed) for a, b in zip(these, those, strict=True)]
        return any(0 not in region.signs(gap) for gap in gaps)

    def _apart(self, groups: list[_Group]) -> list[_Group]:
        """Give each shared boundary to the first group that has it."""
        kept: list[_Group] = []
        for group in groups:
            earlier = [cell for g in kept for cell in g.cells]
            cells = [c for c in group.cells if not (earlier and self._region(c).is_covered_by(earlier))]
            for i, cell in enumerate(cells):
                for k, r in enumerate(cell):
                    if earlier and r.op in ("<=", ">="):
                        edge = _with(cell, k, Relation(r.left, "=", r.right))
                        if self._region(edge).is_covered_by(earlier):
                            strict = Relation(r.left, "<" if r.op == "<=" else ">", r.right)
                            cells[i] = cell = _with(cell, k, strict)
            if cells:
                kept.append(_Group(group.claims, cells, group.is_tie))
        return kept

    def _simplest(self, cells: list[Cell]) -> list[Cell]:
        """Return cells with the same union: widen each as far as it can go, and drop the spare."""
        found: list[Cell] = []
        for cell in sorted(filter(lambda c: c is not None, map(_combined, cells)), key=len):
            if found and self._region(cell).is_covered_by(found):
                continue
            for relation in sorted(cell, key=lambda r: -len(str(r))):
                k = cell.index(relation)
                options = [cell[:k] + cell[k + 1 :]]
                options += [_with(cell, k, r) for r in _weaker(relation) if cells[1:]]
                cell = next((c for c in options if self._is_within(c, cells)), cell)
            found.append(cell)
        for cell in found[::-1]:
            others = [c for c in found if c is not cell]
            if others and self._region(cell).is_covered_by(others):
                found = others
        return found

    def _is_within(self, cell: Cell, cells: list[Cell]) -> bool:
        is_defined = all(self._region(cell[:k]).implies(defined(r.gap)) for k, r in enumerate(cell))
        return is_defined and self._region(cell).is_covered_by(cells)

    def _regime(self, group: _Group) -> Regime:
        first = group.claims[0]
        points = tuple(map(self._point, group.claims if group.is_tie else [first])) if first.candidate else ()
        optimum = points[0].objective if points else first.optimum
        if first.status is Status.NOT_ATTAINED and optimum:
            optimum = self._writer(first)(optimum)
        cells = tuple(map(self._written, group.cells))
        return Regime(cells, first.status, optimum, points, self._reason(group), self._has_all(group))

    def _written(self, cell: Cell) -> Cell:
        with suppress(*_UNSURE):
            write = Writer(self.whole.given([], self.program.statement.parameters))
            return tuple(map(write.relation, cell))
        return cell

    def _writer(self, claim: Claim):
        def write(expr: Expr) -> Expr:
            with suppress(*_UNSURE):
                return writer(expr)
            return expr

        writer = Writer(claim.region)
        return write

    def _point(self, claim: Claim) -> GeneralPoint:
        program, candidate, write = self.program, claim.candidate, self._writer(claim)
        assert candidate and claim.optimum
        binding = [k for k in candidate.binding if k < len(program.constraints)]
        prices = candidate.prices[: len(program.constraints)] if candidate.is_stationary else None
        coordinates = [write(candidate(x)) for x in program.variables]
        return GeneralPoint.of(
            program, coordinates, write(claim.optimum), tuple(binding), prices and tuple(map(write, prices))
        )

    def _reason(self, group: _Group) -> Inline:
        reasons: dict[str, tuple[Inline, list[Cell]]] = {}
        for claim in group.claims:
            cell = claim.region.cell_within(self.whole)
            reasons.setdefault(str(claim.reason), (claim.reason, []))[1].append(cell)
        if len(reasons) == 1 or group.is_tie:
            return group.claims[0].reason
        parts = []
        for reason, cells in reasons.values():
            with suppress(*_UNSURE):
                cells = self._simplest(cells)
            parts.append(say("if {}, {}", in_words(tuple(map(self._written, cells))), reason))
        return listing(parts, "; ")

    def _has_all(self, group: _Group) -> bool:
        first = group.claims[0]
        if not first.candidate:
            return first.status.is_proved
        with suppress(*_UNSURE):
            return not group.is_tie and all(
                claim.proof is not None
                and all(
                    claim.region.excludes(cell) or claim.proof.is_unique(claim.region.given(cell))
                    for cell in group.cells
                )
                for claim in group.claims
            )
        return False


def in_words(cells: Sequence[Cell]) -> Inline:
    return listing((listing(cell, last=" and ") for cell in cells), ", or " if any(c[1:] for c in cells) else " or ")


def _with(cell: Cell, k: int, relation: Relation) -> Cell:
    return (*cell[:k], relation, *cell[k + 1 :])


def _weaker(relation: Relation) -> list[Relation]:
    signs = set(SIGNS[relation.op])
    wider = [op for allowed, op in OPERATORS.items() if allowed > signs]
    return [Relation(relation.left, op, relation.right) for op in wider]


def _combined(cell: Cell) -> Cell | None:
    """Join the relations that are about one formula; None if they contradict each other."""
    signs: dict[Expr, frozenset[int]] = {}
    for r in cell:
        gap, allowed = r.gap, frozenset(SIGNS[r.op])
        if negated(gap) in signs:
            gap, allowed = negated(gap), flipped(allowed)
        signs[gap] = signs.get(gap, ANY) & allowed
    if not all(signs.values()):
        return None
    return tuple(Relation(gap, OPERATORS[allowed]) for gap, allowed in signs.items())

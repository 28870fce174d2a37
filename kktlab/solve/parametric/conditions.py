"""Tidying the conditions of regimes. Each step keeps the set of parameters that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kktlab.model.expr import Expr
from kktlab.model.statement import SIGNS, Relation
from kktlab.solve.parametric.normal_form import ANY, Signs, negated
from kktlab.solve.parametric.regime import Cell
from kktlab.solve.parametric.region import OPERATORS, Region, defined, flipped


@dataclass
class Conditions:
    """Unions of cells within the declared range."""

    whole: Region
    _regions: dict[Cell, Region] = field(default_factory=dict)

    def region(self, cell: Cell) -> Region:
        if cell not in self._regions:
            self._regions[cell] = self.region(cell[:-1]).given(cell[-1:]) if cell else self.whole
        return self._regions[cell]

    def simplest(self, cells: Sequence[Cell]) -> list[Cell]:
        """Widen each cell as far as the union allows, and drop the cells that become spare."""
        found: list[Cell] = []
        for cell in sorted((c for c in map(combined, cells) if c is not None), key=len):
            if not (found and self.region(cell).is_covered_by(found)):
                found.append(self._widened(cell, cells))
        for cell in found[::-1]:
            others = [c for c in found if c is not cell]
            if others and self.region(cell).is_covered_by(others):
                found = others
        return found

    def _widened(self, cell: Cell, union: Sequence[Cell]) -> Cell:
        for relation in sorted(cell, key=lambda r: -len(str(r))):
            k = cell.index(relation)
            options = [cell[:k] + cell[k + 1 :]]
            if len(union) > 1:
                wider = [s for s in OPERATORS if s > set(SIGNS[relation.op])]
                options += [_with(cell, k, signs) for signs in wider]
            cell = next((c for c in options if self._is_within(c, union)), cell)
        return cell

    def _is_within(self, cell: Cell, union: Sequence[Cell]) -> bool:
        is_defined = all(self.region(cell[:k]).implies(defined(r.gap)) for k, r in enumerate(cell))
        return is_defined and self.region(cell).is_covered_by(union)

    def beyond(self, cells: Sequence[Cell], earlier: Sequence[Cell]) -> list[Cell]:
        """Return the cells, less whole sides and boundaries that come earlier."""
        found: list[Cell] = []
        for cell in cells:
            taken = [c for c in (*earlier, *found) if not self.whole.excludes([*c, *cell])]
            if taken and self.region(cell).is_covered_by(taken):
                continue
            for k, relation in enumerate(cell if taken else ()):
                signs = frozenset(SIGNS[relation.op])
                for side in sorted(signs, key=abs) if len(signs) > 1 else ():
                    if self.region(_with(cell, k, frozenset([side]))).is_covered_by(taken):
                        cell = _with(cell, k, signs - {side})
                        break
            found.append(cell)
        return found


def _with(cell: Cell, k: int, signs: Signs) -> Cell:
    return (*cell[:k], Relation(cell[k].left, OPERATORS[signs], cell[k].right), *cell[k + 1 :])


def combined(cell: Cell) -> Cell | None:
    """Join the relations that are about one formula; None if they contradict each other."""
    signs: dict[Expr, Signs] = {}
    for relation in cell:
        gap, allowed = relation.gap, frozenset(SIGNS[relation.op])
        if negated(gap) in signs:
            gap, allowed = negated(gap), flipped(allowed)
        signs[gap] = signs.get(gap, ANY) & allowed
    if not all(signs.values()):
        return None
    return tuple(Relation(gap, OPERATORS[allowed]) for gap, allowed in signs.items())

"""Tidying the conditions of regimes. Each step keeps the set of parameters that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kktlab.model.expr import Expr, Mul
from kktlab.model.lifting import degree
from kktlab.model.statement import SIGNS, Operator, Relation
from kktlab.solve.parametric.normal_form import ANY, Signs, negated
from kktlab.solve.parametric.pinning import pinned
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
        cells = [part for c in map(combined, cells) if c is not None for part in self._plainer(c)]
        for cell in sorted(cells, key=len):
            if not (found and self.region(cell).is_covered_by(found)):
                found.append(self._widened(cell, cells))
        for cell in found[::-1]:
            others = [c for c in found if c is not cell]
            if others and self.region(cell).is_covered_by(others):
                found = others
        return found

    def _plainer(self, cell: Cell) -> list[Cell]:
        """Where a product has a sign, say what its factors' signs are, unless that is longer."""
        for k, relation in enumerate(cell):
            if isinstance(relation.gap, Mul) and len(parts := relation.gap.operands) == 2:
                rest = self.region(cell[:k] + cell[k + 1 :])
                options = [
                    (*cell[:k], *option, *cell[k + 1 :])
                    for option in _by_factors(parts[0], parts[1], relation.op)
                    if not rest.excludes(option)
                ]
                if len(options) == 1 or (options and len(relation.symbols) == 1):
                    joined = (c for c in map(combined, options) if c is not None)
                    return [part for c in joined for part in self._plainer(c)]
                signs = self.region(cell).signs(relation.gap) & set(SIGNS[relation.op])
                cell = _with(cell, k, signs) if signs in OPERATORS else cell
        return [cell]

    def _widened(self, cell: Cell, union: Sequence[Cell]) -> Cell:
        for relation in sorted(cell, key=lambda r: -len(str(r))):
            k = cell.index(relation)
            options = [cell[:k] + cell[k + 1 :]]
            if len(union) > 1:
                possible = self.whole.signs(relation.gap)  # given k ≥ 0, keep k = 0 from k ≤ 0
                wider = [s for s in OPERATORS if possible >= s > set(SIGNS[relation.op])]
                options += [_with(cell, k, signs) for signs in wider]
            cell = next((c for c in options if self._is_within(c, union)), cell)
        return cell

    def _is_within(self, cell: Cell, union: Sequence[Cell]) -> bool:
        is_defined = all(self.region(cell[:k]).implies(defined(r.gap)) for k, r in enumerate(cell))
        return is_defined and self.region(cell).is_covered_by(union)

    def spelt_out(self, relation: Relation) -> Cell:
        """Return a = 0 and b = 0 for a² + b² ≤ 0, and any other relation as it is."""
        if relation.is_strict or degree(relation.gap, relation.symbols) <= 1:
            return (relation,)
        fixed = pinned(self.whole.given([relation]))
        cell = tuple(
            Relation(p, "=", u) for p, u in reversed(fixed.items()) if p in relation.symbols
        )
        return cell if len(cell) > 1 and self.region(cell).implies(relation) else (relation,)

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


def _by_factors(u: Expr, v: Expr, op: Operator) -> list[Cell]:
    """Return cells whose union is where uv compares so with zero."""
    if op == "=":
        return [(Relation(u, op),), (Relation(v, op),)]
    if op == "!=":
        return [(Relation(u, op), Relation(v, op))]
    signs = frozenset(SIGNS[op])
    above = frozenset(map(abs, signs))
    return [
        (Relation(u, OPERATORS[above]), Relation(v, op)),
        (Relation(u, OPERATORS[flipped(above)]), Relation(v, OPERATORS[flipped(signs)])),
    ]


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

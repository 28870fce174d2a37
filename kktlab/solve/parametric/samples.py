"""Random points, which show when a proof is not worth looking for. They prove nothing."""

from collections.abc import Sequence
from math import isfinite
from typing import Any
from zlib import crc32

import numpy as np

from kktlab.model.expr import Expr, Symbol, terms
from kktlab.model.floats import numeric
from kktlab.model.intervals import Interval, implied_box
from kktlab.model.statement import SIGNS, Relation
from kktlab.solve.decide import Clause

_COUNT = 500


class Samples:
    """Seeded values for every symbol, within the bounds that the relations put on it."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self._box = implied_box(relations)
        self._values: dict[Symbol, Any] = {}
        self._sides: dict[Expr, Any] = {}

    def satisfying(self, clauses: Sequence[Clause]) -> Any:
        """Return a mask of the points at which every clause is clearly true."""
        mask = np.ones(_COUNT, dtype=bool)
        for clause in clauses:
            options = clause if isinstance(clause, tuple) else (clause,)
            sides = [(self._side(r.gap), side) for r in options for side in SIGNS[r.op] if side]
            mask &= np.any([found == side for found, side in sides], axis=0)
        return mask

    def _side(self, gap: Expr) -> Any:
        """Return the sign at each point: 0 or nan where rounding could have decided it."""
        if gap not in self._sides:
            symbols = list(gap.symbols)
            parts = numeric(terms(gap), symbols)(list(map(self._draw, symbols)))
            with np.errstate(all="ignore"):
                total, size = sum(parts), sum(map(np.abs, parts))
                self._sides[gap] = np.sign(total) * (np.abs(total) > 1e-7 * (1 + size))
        return self._sides[gap] + np.zeros(_COUNT)

    def _draw(self, symbol: Symbol) -> Any:
        if symbol not in self._values:
            random = np.random.default_rng(crc32(symbol.name.encode()))
            low, high = self._box.get(symbol, Interval())
            size = np.exp(1.5 * random.standard_normal(_COUNT))
            if isfinite(high - low):
                values = low + (high - low) * random.random(_COUNT)
            elif isfinite(low) or isfinite(high):
                values = low + size if isfinite(low) else high - size
            else:
                values = size * random.choice([-1, 1], _COUNT)
            self._values[symbol] = values
        return self._values[symbol]

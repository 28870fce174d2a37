"""Local descents from seeded starting points."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from kktlab.deadline import Deadline
from kktlab.model.expr import call
from kktlab.model.floats import numeric
from kktlab.solve.numeric.descent import Landing, descend
from kktlab.solve.numeric.smooth import Smooth, kinks, switch
from kktlab.solve.numeric.tape import Array, Curves, U
from kktlab.solve.program import Program

_SAMPLES = 64


@dataclass(frozen=True)
class Estimate:
    """A point that looks feasible in floating point. Nothing about it is proved."""

    x: tuple[float, ...]
    height: float  # F
    binding: tuple[int, ...]  # the active constraints, as positions in `program.constraints`
    prices: tuple[float, ...]  # one per constraint, for F + Σ price · h
    is_stationary: bool = True  # False if the descent stalled, or made for infinity or an open edge

    def is_at(self, other: "Estimate") -> bool:
        return bool(np.allclose(self.x, other.x, rtol=1e-6, atol=1e-9))


class Explorer:
    """Descends from any point, crossing kinks where that helps."""

    def __init__(self, program: Program) -> None:
        self.program, self.kinks = program, kinks(program)
        self._switches = numeric([switch(kink)[0] for kink in self.kinks], program.variables)
        self._pieces: dict[tuple[bool, ...], Smooth] = {}

    def piece(self, sides: tuple[bool, ...]) -> Smooth:
        if sides not in self._pieces:
            self._pieces[sides] = Smooth(self.program, list(zip(self.kinks, sides, strict=True)))
        return self._pieces[sides]

    def piece_at(self, x: Array) -> Smooth:
        return self.piece(tuple(bool(u >= 0) for u in self._switches(x)))

    @np.errstate(all="ignore")
    def descend(self, x: Array, deadline: Deadline) -> Estimate | None:
        landing = descend(self.piece_at(x), x, deadline)
        if landing is None:
            return None
        while lower := self._cross_a_kink(landing, deadline):
            landing = lower
        m = len(self.program.constraints)
        return Estimate(
            tuple(landing.x.tolist()),
            float(landing.height),
            tuple(np.flatnonzero(landing.active[:m]).tolist()),
            tuple(landing.prices[:m].tolist()),
            landing.is_stationary and not _underflows(landing),
        )

    def _cross_a_kink(self, landing: Landing, deadline: Deadline) -> Landing | None:
        walls = len(self.program.constraints) + np.arange(len(self.kinks))
        for k in np.argsort(-landing.prices[walls]):
            if landing.active[walls[k]]:
                sides = tuple(s != (j == k) for j, (_, s) in enumerate(landing.smooth.sides))
                other = descend(self.piece(tuple(map(bool, sides))), landing.x, deadline)
                if other and other.height < landing.height - 1e-10 * abs(landing.height) - 1e-14:
                    return other
        return None

    def landings(self, deadline: Deadline, starts: int | None = None) -> Iterator[Estimate]:
        """Yield the distinct ends of descents, until more starts seem to find nothing better."""
        n = len(self.program.variables)
        seen: list[Estimate] = []
        levels: list[float] = []
        last = patience = 12 + 2 * min(n, 10)
        for turn, start in enumerate(islice(self._starts(deadline), starts if n else 0)):
            found = self.descend(start, deadline)
            if found and not any(e.is_at(found) and e.is_stationary for e in seen):
                height = found.height
                if found.is_stationary and not np.isclose(height, levels, 1e-6, 1e-12).any():
                    # The more local optima there are, the likelier that a better one is left.
                    last = max(last + 2, turn + patience * (height < min(levels, default=np.inf)))
                    levels.append(height)
                seen.append(found)
                yield found
            if turn >= (min(last, 6 * patience) if seen else 2 * patience):
                return

    def _starts(self, deadline: Deadline) -> Iterator[Array]:
        """Yield points for ever, at many scales, preferring those where all is defined."""
        random, n = np.random.default_rng(0), len(self.program.variables)
        smooth = self.piece_at(np.ones(n))
        with np.errstate(all="ignore"):
            low, high, _ = smooth.bounds
        for turn in count():
            deadline.check()
            yield _best_sample(smooth, _samples(low, high, turn, random), turn)


def _underflows(landing: Landing) -> bool:
    """Say whether F is flat here only because a term has vanished, as e⁻ˣ does far out."""
    tape, rows = landing.smooth.tape, np.flatnonzero(landing.prices)
    z = tape.values(landing.x)
    curves = [c for c in tape.layers if isinstance(c, Curves) and c.formula == call("exp", U)]
    if all(z[curve.nodes].all() for curve in curves):
        return False
    return not landing.smooth.kkt_matrix(landing.x, rows, landing.prices[rows]).any(axis=1).all()


def _samples(low: Array, high: Array, turn: int, random: np.random.Generator) -> Array:
    """Return columns of points that fill the bounds, or that lie within some spread of 0."""
    spread = np.full(len(low), (1, 3, 10, 0.3, 3, 100, 1, 1e4)[turn % 8])
    if turn % 2:
        spread = np.where(np.isfinite(low) & np.isfinite(high), high - low, spread)
    centre = np.clip(0, low, high)
    start, stop = np.maximum(low, centre - spread), np.minimum(high, centre + spread)
    return np.transpose(start + random.random((_SAMPLES, len(low))) * (stop - start))


@np.errstate(all="ignore")
def _best_sample(smooth: Smooth, samples: Array, turn: int) -> Array:
    """Return a sample where all is defined: often, one that is low and nearly feasible."""
    values = smooth.values(samples)
    score = (~np.isfinite(values)).sum(axis=0) * float(len(values) * _SAMPLES)
    if turn % 3 != 2:
        excess = np.where(smooth.is_equality[:, None], np.abs(values[1:]), np.fmax(values[1:], 0))
        for row in (values[0], *excess):
            score += np.searchsorted(np.sort(row), row)
    return samples[:, score.argmin()]

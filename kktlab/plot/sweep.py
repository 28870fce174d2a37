"""The optimal value of a problem that changes with one number, solved afresh at each sample."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from kktlab.deadline import Deadline
from kktlab.derive.conventions import CONVENTIONS, Convention
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline
from kktlab.model.statement import Statement
from kktlab.model.values import approximate
from kktlab.plot.curves import kept
from kktlab.plot.fields import Floats, Mask
from kktlab.plot.labels import Labels
from kktlab.plot.style import BLUE, FAINT, Key
from kktlab.solve import solve
from kktlab.solve.solution import Solution

_SAMPLES, _HALVINGS = 40, 4
_LEAST_SECONDS = 0.3  # for one sample


@dataclass(frozen=True)
class Sweep:
    t: Floats
    value: Floats  # nan where nothing is known, or time ran out
    is_proved: Mask

    @classmethod
    def of(
        cls, problem: Callable[[fmpq], Statement], samples: Iterable[fmpq], deadline: Deadline
    ) -> "Sweep":
        found: dict[fmpq, tuple[float, bool]] = dict.fromkeys(sorted(samples), (np.nan, False))

        def visit(t: fmpq, share: float) -> None:
            if deadline.remaining > 0:
                seconds = max(_LEAST_SECONDS, share * deadline.remaining)
                solution = solved(problem(t), deadline.within(seconds))
                if solution.optimum is not None:
                    found[t] = approximate(solution.optimum), solution.status.is_proved

        # Coarse to fine, so that what is done when time runs out covers the whole range.
        ts = list(found)
        for done, k in enumerate(sorted(range(len(ts)), key=lambda k: -(k & -k or len(ts)))):
            visit(ts[k], 1 / (len(ts) - done))
        for _ in range(_HALVINGS):  # close in on each place where the value turns infinite
            for a, b in pairwise(sorted(found)):
                if np.isinf(found[a][0]) != np.isinf(found[b][0]):
                    visit((a + b) / 2, 0)
        ts = sorted(found)
        value, is_proved = map(np.array, zip(*map(found.__getitem__, ts), strict=True))
        return cls(np.array(list(map(float, ts))), value, is_proved)

    @property
    def curve(self) -> Floats:
        """The proved, finite values. The line is broken at infinities and across jumps."""
        points = np.column_stack([self.t, self.value])[self.is_proved]
        points = kept(points, np.isfinite(points[:, 1]))
        slopes = np.abs(np.diff(points[:, 1]) / np.diff(points[:, 0]))
        beside = np.pad(slopes, 1, constant_values=np.inf)
        jumps = np.flatnonzero(slopes > 8 * np.maximum(beside[:-2], beside[2:]) + 1e-300)
        return np.insert(points, jumps + 1, np.nan, axis=0)


def solved(
    statement: Statement, deadline: Deadline, convention: Convention = CONVENTIONS["standard"]
) -> Solution:
    return solve(Lagrangian(statement, convention).written_out(), deadline)


def round_samples(low: float, high: float) -> list[fmpq]:
    """Return evenly spaced, short decimals that span a range."""
    ticks = MaxNLocator(_SAMPLES, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return [rational(tick) for tick in ticks]


def rational(x: float) -> fmpq:
    return fmpq(*Decimal(f"{x:.12g}").as_integer_ratio())


def draw_sweep(ax: Axes, labels: Labels, sweep: Sweep, name: Inline, infinite: Inline) -> Key:
    """Draw proved values as a line and those merely found as rings. Shade the infinite ones."""
    entries = Key()
    if np.isfinite(sweep.curve).any():
        (entries[name],) = ax.plot(
            *sweep.curve.T, ".-", color=BLUE, linewidth=1.8, markersize=4, gid="sweep"
        )
        labels.avoid(sweep.curve, 5)
    if (found := ~sweep.is_proved & np.isfinite(sweep.value)).any():
        (entries["best found, not proved"],) = ax.plot(
            sweep.t[found], sweep.value[found], "o", color=BLUE, markerfacecolor="none", gid="found"
        )
    ends = np.flatnonzero(np.diff(np.isinf(sweep.value), prepend=False, append=False))
    for first, past in ends.reshape(-1, 2):
        entries[infinite] = ax.axvspan(
            sweep.t[first], sweep.t[past - 1], color=FAINT, alpha=0.35, linewidth=0, gid="infinite"
        )
    if unknown := int(np.isnan(sweep.value).sum()):
        entries[f"undecided: {unknown} of {len(sweep.t)} samples"] = None
    ax.set_xlim(sweep.t[0], sweep.t[-1])
    return entries

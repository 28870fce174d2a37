"""The dual function against one multiplier, under the optimal value, with any gap between them."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes

from kktlab.deadline import Deadline
from kktlab.document import Inline, Math, say
from kktlab.duality import Derivation
from kktlab.errors import UnsupportedError
from kktlab.model.expr import Approximate, Expr
from kktlab.model.values import At, Undecided, approximate, compare, reportable
from kktlab.plot import needs_values
from kktlab.plot.bounds import Bound, bound_of
from kktlab.plot.fields import Space, quietly
from kktlab.plot.labels import Labels
from kktlab.plot.line import heights
from kktlab.plot.scene import Scene, short, stated
from kktlab.plot.style import BLUE, INK, RED, WIDE, Key, dress, key, new_axes
from kktlab.plot.sweep import Sweep, draw_sweep, rational, round_samples, solved
from kktlab.plot.window import Window


@quietly
def plot_dual(
    derivation: Derivation,
    *,
    ax: Axes | None = None,
    constraint: int | None = None,
    window: Sequence[float] | None = None,
    time_limit: float = 10,
) -> Axes:
    """Draw the dual function against one constraint's multiplier, and the primal's optimum."""
    if parameters := derivation.primal.parameters:
        raise UnsupportedError(needs_values(parameters))
    deadline = Deadline.after(time_limit)
    primal = solved(derivation.primal, deadline.share(0.3), derivation.lagrangian.convention)
    bound = bound_of(derivation, primal, constraint, deadline.share(0.3))
    centre = bound.peak or 0.0
    reach = 1.5 * abs(centre) or 4.0
    low = centre - reach if bound.priced.is_equality else 0
    span = Window.given((low, centre + reach) if window is None else window, 1)
    samples = [*round_samples(span.low[0], span.high[0])]
    samples += [rational(centre)] if span.holds(np.array([centre])) else []
    # Below 0, an inequality's multiplier gives no bound.
    samples = [t for t in samples if t >= 0 or bound.priced.is_equality] or [fmpq(0), fmpq(1)]
    sweep = Sweep.of(bound.problem, samples, deadline)

    scene, ax = Scene(primal, Space(primal.program.variables)), new_axes(ax, WIDE)
    labels, is_minimum = Labels(ax), primal.program.direction > 0
    infinite = f"no bound: it is {'−' if is_minimum else '+'}∞"
    entries = draw_sweep(ax, labels, sweep, bound.name, infinite)
    best = np.nan if bound.best is None else approximate(bound.best)
    ax.set_ylim(heights(sweep.value, np.array([scene.level, best], float)))
    across = np.linspace(*ax.get_xlim(), 30)
    if scene.level is not None:
        rule = np.column_stack([across, np.full(30, scene.level)])
        ax.plot(*rule.T, color=RED, linewidth=1.4, gid="primal-value")
        labels.avoid(rule, 5)
        word = primal.program.goal if scene.is_proved else "best found"
        word = (
            ("infimum" if is_minimum else "supremum") if primal.status == "not_attained" else word
        )
        labels.add(say("{}:  {}", word, scene.level_label), rule, color=RED)
    if np.isfinite(best):
        entries |= _draw_gap(ax, labels, scene, bound, best)
    subject = say("with a price on  {}", short(bound.priced.relation, "one constraint"))
    side = "lower" if is_minimum else "upper"
    dress(ax, [bound.priced.multiplier, f"{side} bound"], scene.task, subject, _moral(scene, bound))
    key(ax, entries)
    return ax


def _draw_gap(ax: Axes, labels: Labels, scene: Scene, bound: Bound, best: float) -> Key:
    entries = Key()
    where = float(np.mean(ax.get_xlim())) if bound.peak is None else bound.peak
    if bound.peak is not None:
        (entries["the dual's optimum"],) = ax.plot(
            where, best, "o", color=BLUE, markeredgecolor=INK, markersize=8, zorder=5, gid="peak"
        )
        labels.avoid([where, best], 30, joined=False)
    if scene.level is not None and scene.solution.status.is_proved and _gap(scene, bound):
        ax.axhspan(best, scene.level, color=RED, alpha=0.1, linewidth=0, gid="gap")
        ax.annotate("", (where, best), (where, scene.level), arrowprops={"arrowstyle": "<->"})
        labels.avoid([[where, best], [where, scene.level]], 5)
        labels.add("duality gap", [where, (best + scene.level) / 2])
    return entries


def _gap(scene: Scene, bound: Bound) -> Expr | None:
    """Return the gap, if it is clearly positive."""
    optimum, best = scene.solution.optimum, bound.best
    assert optimum is not None and best is not None
    gap = reportable(At({})(scene.program.direction * (optimum - best)))
    doubt = 1e-6 * (1 + abs(approximate(best))) if isinstance(best, Approximate) else 0
    return gap if approximate(gap) > doubt else None


def _moral(scene: Scene, bound: Bound) -> Inline:
    if scene.level is None:
        return scene.outcome
    if bound.best is not None and scene.solution.status.is_proved:
        if not np.isfinite(approximate(bound.best)):
            return "The duality gap is infinite"
        if gap := _gap(scene, bound):
            return say("The best bound falls short: {}", stated(Math("gap", r"\mathrm{gap}"), gap))
        with suppress(Undecided):
            if compare(scene.solution.optimum, bound.best) == 0:
                if bound.peak is None:
                    return "There is no duality gap, though no multiplier closes it"
                return "There is no duality gap: the best bound is the optimal value"
    return f"Each value of the dual function is a bound on the {scene.program.goal}"

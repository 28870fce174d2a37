"""The optimiser, the multipliers and the value against a parameter, regime by regime."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, groupby, pairwise

import numpy as np
from matplotlib.axes import Axes

from kktlab.document import Inline, listing, say
from kktlab.errors import DataError, UnsupportedError
from kktlab.model.expr import Approximate, Expr, Symbol, as_expr
from kktlab.model.intervals import Interval, implied_box
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undecided, Undefined
from kktlab.plot import needs_values
from kktlab.plot.curves import joined, quiet_part
from kktlab.plot.fields import Floats, Space, finite, quietly, settle
from kktlab.plot.labels import Labels
from kktlab.plot.line import heights
from kktlab.plot.scene import Scene, stated
from kktlab.plot.style import CONSTRAINT_COLOURS, FAINT, GREY, RED, dress, new_figure, plain
from kktlab.plot.sweep import rational
from kktlab.plot.window import Window
from kktlab.solve.parametric.regime import Regime
from kktlab.solve.parametric.solution import ParametricSolution
from kktlab.solve.solution import Solution, Status

_MOST_CURVES = 8


@dataclass(frozen=True)
class Stretch:
    """An open interval of the parameter within one regime; None outside the declared range."""

    low: float
    high: float
    regime: Regime | None


def changes(solution: ParametricSolution, t: Symbol) -> Floats:
    """Return the values at which the regime may change, or the declared range ends."""
    assumed = [c.relation for c in solution.program.statement.assumptions]
    relations = [*assumed, *(r for g in solution.regimes for cell in g.cells for r in cell)]
    starts = np.outer([-1, 1], np.geomspace(1e-6, 1e9, 120)).reshape(-1, 1)
    edges = dict.fromkeys(Relation(r.gap, "=") for r in relations if r.symbols)
    found = [finite(settle(Space((t,)), [edge], starts, np.ones(1)))[:, 0] for edge in edges]
    return np.unique([float(f"{round(v, 10):.9g}") + 0 for roots in found for v in roots])


def stretches(solution: ParametricSolution, t: Symbol, window: Window) -> list[Stretch]:
    cuts = changes(solution, t)
    ends = np.unique([*window.low, *cuts[window.holds(cuts[:, None])], *window.high])
    found: list[Stretch] = []
    for low, high in pairwise(ends):
        values, regime = {t: rational((low + high) / 2)}, None
        with suppress(Undecided, Undefined):
            if all(At(values).holds(c.relation) for c in solution.program.statement.assumptions):
                regime = solution.regime_at(values)
        found.append(Stretch(low, high, regime))
    return found


def _natural_window(solution: ParametricSolution, t: Symbol) -> Window:
    """Return the declared range, or as much of it as shows every change of regime."""
    assumed = [c.relation for c in solution.program.statement.assumptions]
    declared, cuts = implied_box(assumed).get(t, Interval()), changes(solution, t)
    cuts = cuts if len(cuts) else np.zeros(1)
    room = np.ptp(cuts) or 2 * abs(cuts[0]) or 4
    limits = max(declared.low, cuts[0] - room), min(declared.high, cuts[-1] + room)
    return Window.given([float(f"{limit:.9g}") for limit in limits], 1)


def graphs(scene: Scene, t: Symbol, parts: list[Stretch]) -> dict[str, dict[Expr, Floats]]:
    """Return the curves of each panel, by its heading and then by name."""
    program = scene.program
    regimes = [(part, part.regime) for part in parts if part.regime]
    priced: dict[Expr, int] = {
        c.multiplier: k for k, c in enumerate(program.constraints) if not c.implicit
    }

    def formula(name: Expr, regime: Regime) -> Expr | None:
        point = regime.points[0] if regime.points else None
        if name is scene.f_name:
            return regime.optimum if regime.status.is_proved else None
        if name in priced:
            return as_expr(point.prices[priced[name]]) if point and point.prices else None
        return as_expr(point.at(name)) if point else None

    def curves(names: Sequence[Expr]) -> dict[Expr, Floats]:
        return {
            name: joined([_graph(formula(name, regime), t, part) for part, regime in regimes])
            for name in names[:_MOST_CURVES]
        }

    is_unique = all(r.all_optimizers and len(r.points) == 1 for _, r in regimes if r.points)
    return {
        "optimiser" if is_unique else "an optimiser": curves(program.variables),
        "multipliers": curves(list(priced)),
        "optimal value": curves([scene.f_name]),
    }


@quietly
def plot_parameter(
    solution: Solution,
    *,
    ax: Sequence[Axes] | None = None,
    window: Sequence[float] | None = None,
) -> Axes:
    """Draw the optimiser, the multipliers and the value against a problem's one parameter.

    `ax` is three axes, for those three in turn. The first is returned.
    """
    program, parameters = solution.program, solution.program.statement.parameters
    if not isinstance(solution, ParametricSolution) or not parameters:
        raise UnsupportedError("This picture needs a parameter. Declare one, as in: given m > 0.")
    if parameters[1:]:
        raise UnsupportedError(f"One parameter goes on the axis. {needs_values(parameters[1:])}")
    (t,) = parameters
    span = _natural_window(solution, t) if window is None else Window.given(window, 1)
    parts = stretches(solution, t, span)
    panels = np.ravel(np.array(new_figure((6.4, 7)).subplots(3, sharex=True) if ax is None else ax))
    if len(panels) != 3:
        raise DataError("This picture has three panels. Pass three axes, as from subplots(3).")
    scene = Scene(solution, Space(program.variables))
    for panel, (heading, curves) in zip(panels, graphs(scene, t, parts).items(), strict=True):
        labels = _draw_panel(panel, curves, parts, RED if heading == "optimal value" else None)
        is_first, is_last = panel is panels[0], panel is panels[-1]
        dress(panel, [t if is_last else "", heading], *[scene.task] * is_first)
        if is_last:
            _name_changes(panel, labels, t, parts)
        if is_first and (
            program.inequalities or not all(p.regime and p.regime.points for p in parts)
        ):
            _name_regimes(panel, labels, parts)
    return panels[0]  # type: ignore[no-any-return]


def _graph(formula: Expr | None, t: Symbol, part: Stretch) -> Floats:
    if formula is None:
        return np.empty((0, 2))
    # The ends are left out: a formula may be 0/0 or infinite there.
    values = part.low + (part.high - part.low) * np.linspace(1e-7, 1 - 1e-7, 200)[:, None]
    return np.column_stack([values, Space((t,))(formula)(values)])


def _draw_panel(
    ax: Axes, curves: dict[Expr, Floats], parts: list[Stretch], colour: str | None
) -> Labels:
    labels = Labels(ax)
    every = np.concatenate([np.empty(0), *(curve[:, 1] for curve in curves.values())])
    ax.set(xlim=(parts[0].low, parts[-1].high), ylim=heights(every, every[:0]))
    view = Window(*np.transpose([ax.get_xlim(), ax.get_ylim()]))
    # Later curves are dashed, so that two that coincide both show.
    styles = zip(
        cycle(CONSTRAINT_COLOURS), cycle(["-", (0, (5, 2)), (0, (1.5, 1.5))]), strict=False
    )
    for (name, curve), (own, dashes) in zip(curves.items(), styles, strict=False):
        ax.plot(*curve.T, color=colour or own, linestyle=dashes, linewidth=1.8, label=plain(name))
        labels.avoid(curve, 5)
        rivals = [other for other in curves.values() if other is not curve]
        anchors = quiet_part(curve[view.holds(curve)], rivals, view.size)
        labels.add(name, anchors, color=colour or own, fontsize=12)
    for before, after in pairwise(parts):
        if before.regime is not after.regime:
            ax.axvline(after.low, color=GREY, linewidth=0.8, linestyle="--", gid="regime-change")
            labels.avoid([[after.low, y] for y in ax.get_ylim()], 2)
    for part in parts:
        if not (part.regime and part.regime.points):
            ax.axvspan(part.low, part.high, color=FAINT, alpha=0.3, linewidth=0)
    if not curves:
        labels.add("none", view.middle, clearance=None, color=GREY)
        ax.set_yticks([])
    return labels


def _name_regimes(ax: Axes, labels: Labels, parts: list[Stretch]) -> None:
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.25 * (top - bottom))
    for regime, group in groupby(parts, lambda part: part.regime):
        run = list(group)
        across = np.linspace(run[0].low, run[-1].high, 11)[1:-1]
        place = np.column_stack([across, np.full(9, top + 0.1 * (top - bottom))])
        labels.add(_summary(regime), place, clearance=None, color=GREY, fontsize=9.5)


def _name_changes(ax: Axes, labels: Labels, t: Symbol, parts: list[Stretch]) -> None:
    for before, after in pairwise(parts):
        if before.regime is not after.regime:
            value = as_expr(rational(after.low))
            if len(f"{after.low:.9g}") > 6:  # a rounded root
                value = Approximate(rational(after.low))
            rule = [[after.low, y] for y in np.linspace(*ax.get_ylim(), 12)[1:-1]]
            labels.add(stated(t, value), rule, color=GREY, fontsize=10)


def _summary(regime: Regime | None) -> Inline:
    if regime is None:
        return "outside the declared range"
    if regime.status is not Status.OPTIMAL:
        return regime.status.replace("_", " ")
    active = [relation for relation in regime.active if relation.op != "="]
    if len(plain(listing(active))) > 30:
        return f"{len(active)} active inequalities"
    return say("active: {}", listing(active)) if active else "no inequality active"

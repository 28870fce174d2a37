"""What a multiplier means: the slope of the optimal value as its constraint is relaxed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Priced
from kktlab.document import Inline, Math, say
from kktlab.errors import UnsupportedError
from kktlab.model.expr import Expr, Symbol, as_expr
from kktlab.model.statement import Relation, Statement
from kktlab.model.values import approximate
from kktlab.plot.fields import Space, length, quietly
from kktlab.plot.labels import Labels
from kktlab.plot.line import heights
from kktlab.plot.marks import marker
from kktlab.plot.scene import Scene, chosen_constraint, short, stated
from kktlab.plot.style import RED, WIDE, dress, key, new_axes
from kktlab.plot.sweep import Sweep, draw_sweep, rational, round_samples
from kktlab.plot.window import Window
from kktlab.solve.point import Point
from kktlab.solve.solution import Solution


def optimiser(solution: Solution) -> Point:
    if not solution.optimizers:
        outcome = Scene(solution, Space(())).outcome
        raise UnsupportedError(f"This picture needs an optimiser. {outcome}.")
    return next((p for p in solution.optimizers if p.prices is not None), solution.optimizers[0])


def priced_constraint(solution: Solution, number: int | None) -> int:
    """Return the place, among the multipliers, of the chosen constraint or else the dearest."""
    program = solution.program
    relations = [c.relation for c in program.constraints]
    if number is not None:
        if (relation := chosen_constraint(program, number)) not in relations:
            raise UnsupportedError(
                f"{relation} is strict, so it has no multiplier. Choose another."
            )
        return relations.index(relation)
    if not relations:
        raise UnsupportedError("This picture needs a constraint with a multiplier.")
    point = solution.optimizers[0] if solution.optimizers else None
    prices = [abs(approximate(price)) for price in (point and point.prices) or ()]

    def interest(k: int) -> tuple[bool, bool, int]:
        is_active = point is not None and k in point.binding
        return bool(prices and prices[k]), is_active, len(relations[k].symbols)

    return max(range(len(relations)), key=interest)


def relaxed(relation: Relation, epsilon: Expr) -> Relation:
    """Loosen an inequality by ε, or raise an equality's right-hand side by ε."""
    right = relation.right - epsilon if relation.op == ">=" else relation.right + epsilon
    return Relation(relation.left, relation.op, right)


@quietly
def plot_relaxation(
    solution: Solution,
    *,
    ax: Axes | None = None,
    constraint: int | None = None,
    window: Sequence[float] | None = None,
    time_limit: float = 10,
) -> Axes:
    """Draw the optimal value against the amount ε by which a constraint is relaxed."""
    program, point, k = (
        solution.program,
        optimiser(solution),
        priced_constraint(solution, constraint),
    )
    priced, statement = program.constraints[k], program.statement

    def problem(epsilon: fmpq) -> Statement:
        loose = replace(priced.constraint, relation=relaxed(priced.relation, as_expr(epsilon)))
        constraints = (loose if c is priced.constraint else c for c in statement.constraints)
        return replace(statement, constraints=tuple(constraints))

    reach = _reach(point, priced)
    span = Window.given((-reach, reach) if window is None else window, 1)
    tiny = rational(float(f"{reach:.0e}")) / 10**5
    samples = [*round_samples(span.low[0], span.high[0]), -tiny, fmpq(0), tiny]
    sweep = Sweep.of(problem, samples, Deadline.after(time_limit))

    scene, ax = Scene(solution, Space(program.variables)), new_axes(ax, WIDE)
    labels, epsilon = Labels(ax), program.spare_name("epsilon")
    no_value = "infeasible" if (sweep.value != -program.direction * np.inf).all() else "no optimum"
    entries = draw_sweep(ax, labels, sweep, f"the {program.goal}", no_value)
    here = np.array([0, approximate(point.objective)])
    (entries["the problem as posed"],) = ax.plot(*here[:, None], **marker(scene, scene.marks[0]))
    labels.avoid(here, 30, joined=False)
    moral: Inline = "There is no multiplier at this optimum"
    if point.prices is not None:
        sign = -program.direction * (priced.orientation if priced.is_equality else 1)
        slope = sign * approximate(point.prices[k])
        line = here + np.outer(np.linspace(*ax.get_xlim(), 40), [1, slope])
        ax.plot(*line.T, color=RED, linewidth=1.2, gid="tangent")
        labels.avoid(line, 5)
        words = say("slope {}", stated(sign * priced.multiplier, sign * point.prices[k]))
        labels.add(words, line, color=RED, fontsize=12)
        moral = _moral(sweep, float(tiny), slope, priced.multiplier)
    ax.set_ylim(heights(sweep.value, here[1:]))
    subject = say("with  {}", short(relaxed(priced.relation, epsilon), "one constraint relaxed"))
    dress(ax, [epsilon, say("{} of {}", program.goal, scene.f_name)], scene.task, subject, moral)
    key(ax, entries)
    return ax


def _reach(point: Point, priced: Priced) -> float:
    """Return a change that is large enough to bend the curve, in the constraint's own units."""
    place = np.array(list(map(approximate, point.coordinates)))
    h = Space(point.program.variables)(priced.h)
    right = 0 if priced.relation.right.symbols else abs(approximate(priced.relation.right))
    pull = np.nan_to_num(length(h.gradient(place)) * (np.abs(place).max() or 1), posinf=0)
    slack = abs(float(h(place))) if priced.relation not in point.active else 0
    return float(max(2 * slack, 0.8 * right or 0.5 * pull) or 1)


def _moral(sweep: Sweep, tiny: float, slope: float, multiplier: Symbol) -> Inline:
    """Say that the multiplier is the slope only if the values on both sides bear that out."""
    near = np.abs(sweep.t) <= tiny * 1.5
    if not sweep.is_proved[near].all():
        return say("The slope that the multiplier {} predicts", multiplier)
    sides = np.diff(sweep.value[near]) / np.diff(sweep.t[near])
    values = sweep.value[np.isfinite(sweep.value)]
    noise = 1e-14 * np.abs(values).max() / tiny
    if np.allclose(sides, slope, rtol=1e-2, atol=1e-2 * np.ptp(values) / np.ptp(sweep.t) + noise):
        return say("The multiplier {} gives the slope of the optimal value", multiplier)
    return say("The optimal value has no single slope at {}", Math("0", "0"))

"""The picture of a solution, in as many dimensions as it has or as can be shown."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes

from kktlab.errors import DataError, LimitError, UnsupportedError
from kktlab.model.expr import Symbol
from kktlab.model.names import ByName
from kktlab.model.values import approximate
from kktlab.plot import needs_values
from kktlab.plot.fields import Floats, Space, quietly
from kktlab.plot.labels import Labels
from kktlab.plot.line import draw_line
from kktlab.plot.region import draw_plane
from kktlab.plot.scene import Scene
from kktlab.plot.style import SIZE, WIDE, Key, dress, key, new_axes
from kktlab.solve.solution import Solution

_MOST_CONSTRAINTS = (400, 60)  # in the plane, and in space
_MOST_COMPARED = 12  # the axes of a slice are chosen among so many variables


@quietly
def plot_geometry(
    solution: Solution,
    *,
    ax: Axes | None = None,
    over: Sequence[str] | None = None,
    window: Sequence[float] | None = None,
) -> Axes:
    """Draw the feasible set, the objective's level sets, the candidates and the gradients.

    `over` names the variables on the axes; any others are held at their optimal values.
    `window` gives each axis's limits in turn, as (left, right, bottom, top).
    """
    return plot_scene(Scene(solution, space_of(solution, over), window), ax)


def plot_scene(scene: Scene, ax: Axes | None = None) -> Axes:
    ax = axes_for(scene, ax)
    _, entries = draw_scene(ax, scene)
    key(ax, entries)
    return ax


def axes_for(scene: Scene, ax: Axes | None) -> Axes:
    size = len(scene.space.axes)
    return new_axes(ax, WIDE if size == 1 else SIZE, solid=size == 3)


def draw_scene(ax: Axes, scene: Scene) -> tuple[Labels, Key]:
    """Draw all but the legend, so that a caller can add to the picture."""
    axes = scene.space.axes
    draw: Callable[[Axes, Scene], tuple[Labels, Key]] = draw_line if len(axes) == 1 else draw_plane
    if len(axes) == 3:
        from kktlab.plot.solid import draw_solid as draw
    dress(ax, axes if axes[1:] else [*axes, scene.f_name], *scene.title)
    return draw(ax, scene)


def space_of(
    solution: Solution, over: Sequence[str] | None = None, through: Floats | None = None
) -> Space:
    """Return the axes, with the other variables held at `through` or else at the optimiser."""
    variables = solution.program.variables
    if not variables:
        raise UnsupportedError("This problem has no variables, so there is nothing to draw.")
    if parameters := solution.program.statement.parameters:
        raise UnsupportedError(needs_values(parameters))
    if through is None:
        points = (*solution.optimizers, *solution.candidates)
        through = np.zeros(len(variables))
        through[:] = list(map(approximate, points[0].coordinates)) if points else 0
    if over is not None:
        axes = _named(variables, over)
    else:
        axes = variables if len(variables) <= 3 else _most_telling(solution)
    crossing = sum(not r.symbols.isdisjoint(axes) for r in solution.program.conditions)
    if crossing > (most := _MOST_CONSTRAINTS[len(axes) == 3]):
        raise LimitError(
            f"{crossing} constraints cross this picture, and at most {most} can be drawn. "
            "Draw it over fewer variables, or leave out the constraints that are slack."
        )
    return Space(axes, {x: v for x, v in zip(variables, through, strict=True) if x not in axes})


def _named(variables: Sequence[Symbol], over: Sequence[str]) -> tuple[Symbol, ...]:
    known = ByName((x.name, x) for x in variables)
    names = over.replace(",", " ").split() if isinstance(over, str) else list(map(str, over))
    axes = tuple(dict.fromkeys(known[name] for name in names if name in known))
    if not 1 <= len(axes) == len(names) <= 3:
        raise DataError(
            f"Cannot draw over {', '.join(names) or 'nothing'}. "
            f"Name one, two or three of the variables {', '.join(known)}."
        )
    return axes


def _most_telling(solution: Solution) -> tuple[Symbol, ...]:
    """Return two variables with room to move that the active constraints tie together."""
    program = solution.program
    active = solution.optimizers[0].active if solution.optimizers else program.conditions

    def worth(pair: tuple[Symbol, ...]) -> tuple[bool, int]:
        met = [r for r in active if not r.symbols.isdisjoint(pair)]
        shared = sum(r.symbols >= set(pair) for r in met)
        return sum(r.op == "=" for r in met) < 2, min(shared, 2) * 2 - (len(met) > 2)

    return max(combinations(program.variables[:_MOST_COMPARED], 2), key=worth)

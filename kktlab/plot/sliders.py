"""A notebook's sliders, one to a parameter, that move the geometry."""

from collections.abc import Callable, Mapping
from io import BytesIO
from math import isfinite
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kktlab.errors import DataError, KKTLabError, UnsupportedError
from kktlab.model.expr import Symbol
from kktlab.model.intervals import Interval, implied_box
from kktlab.model.names import ByName
from kktlab.model.statement import Statement
from kktlab.plot.style import figure_of, off_screen, plain
from kktlab.plot.window import Window

_STEPS = 40


def default_range(declared: Interval) -> tuple[float, float]:
    """Return a range that stops one step short of each declared limit, which may be strict."""
    low, high = (float(f"{limit:.9g}") for limit in declared)
    width = (
        high - low
        if declared.is_bounded
        else max([4, *(4 * abs(v) for v in (low, high) if isfinite(v))])
    )
    start = low if isfinite(low) else high - width if isfinite(high) else -width / 4
    return start + width / _STEPS * isfinite(low), start + width - width / _STEPS * isfinite(high)


def steadied(held: Window | None, wanted: Window) -> Window:
    """Keep the window while it will do: if it followed the geometry, nothing would seem to move."""
    core = wanted.middle + np.outer([-0.35, 0.35], wanted.size)
    if held and held.holds(core).all() and (wanted.size > held.size / 4).all():
        return held
    return Window(wanted.low - 0.2 * wanted.size, wanted.high + 0.2 * wanted.size)


def _window_of(ax: Any) -> Window:
    limits = [ax.get_xlim(), ax.get_ylim(), *([ax.get_zlim()] if ax.name == "3d" else [])]
    return Window(*np.transpose(limits))


def sliders(
    statement: Statement,
    draw: Callable[..., Axes],
    ranges: Mapping[str, tuple[float, float]],
    options: Mapping[str, Any],
) -> Any:
    """Return a widget that calls `draw` with the parameters' values whenever a slider moves."""
    try:
        import ipywidgets
    except ImportError:
        raise UnsupportedError("Sliders need ipywidgets: pip install 'kktlab[notebook]'.") from None
    controls = {
        parameter.name: ipywidgets.FloatSlider(
            description=plain(parameter), readout_format=".4g", continuous_update=False, **scale
        )
        for parameter, scale in _scales(statement, ranges).items()
    }
    image, message = ipywidgets.Image(format="png", width=640), ipywidgets.Label()
    is_steadied = options.get("kind", "geometry") == "geometry" and not {"window", "ax"} & {
        *options
    }
    held: Window | None = None

    def redraw(change: object = None) -> None:
        nonlocal held
        picture = BytesIO()
        values = {name: f"{control.value:.10g}" for name, control in controls.items()}
        try:
            with off_screen():
                ax = draw(values, **options)
                if is_steadied and (ax.name == "3d" or ax.get_aspect() != "auto"):  # not a graph
                    held = steadied(held, _window_of(ax))
                    ax = draw(values, **options, window=np.transpose([held.low, held.high]))
            figure_of(ax).savefig(picture, format="png", dpi=130)
            message.value = ""
        except KKTLabError as error:  # such as values that break an assumption
            message.value = str(error)
        image.value = picture.getvalue()
        image.layout.visibility = "hidden" if message.value else "visible"

    for control in controls.values():
        control.observe(redraw, "value")
    redraw()
    return ipywidgets.VBox([*controls.values(), message, image])


def _scales(
    statement: Statement, ranges: Mapping[str, tuple[float, float]]
) -> dict[Symbol, dict[str, float]]:
    """Return each slider's limits, step and first value."""
    parameters = ByName((p.name, p) for p in statement.parameters)
    if not parameters or any(p.shape for p in statement.parameters):
        raise UnsupportedError(
            "Sliders need parameters that are single numbers. Declare one, as in: given m > 0."
        )
    for name, limits in ranges.items():
        if name not in parameters:
            raise DataError(f"There is no parameter '{name}'. Choose from {', '.join(parameters)}.")
        Window.given(limits, 1)
    chosen = {parameters[name]: limits for name, limits in ranges.items()}
    box = implied_box(c.relation for c in statement.assumptions)
    scales = {}
    for parameter in statement.parameters:
        low, high = chosen.get(parameter) or default_range(box.get(parameter, Interval()))
        step = float(f"{(high - low) / _STEPS:.1g}")
        middle = low + step * round((high - low) / step / 2)
        scales[parameter] = {"min": low, "max": high, "step": step, "value": middle}
    return scales

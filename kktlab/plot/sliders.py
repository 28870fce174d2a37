"""A notebook's sliders, one to a parameter, that move the geometry."""

from collections.abc import Callable, Mapping
from io import BytesIO
from math import isfinite
from typing import Any

from matplotlib.axes import Axes

from kktlab.errors import DataError, KKTLabError, UnsupportedError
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


def sliders(
    statement: Statement,
    draw: Callable[[dict[str, str]], Axes],
    ranges: Mapping[str, tuple[float, float]],
) -> Any:
    """Return a widget that calls `draw` with the parameters' values whenever a slider moves."""
    try:
        import ipywidgets
    except ImportError:
        raise UnsupportedError("Sliders need ipywidgets: pip install 'kktlab[notebook]'.") from None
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
    controls = {}
    for name, parameter in parameters.items():
        low, high = chosen.get(parameter) or default_range(box.get(parameter, Interval()))
        step = float(f"{(high - low) / _STEPS:.1g}")
        controls[name] = ipywidgets.FloatSlider(
            value=low + step * round((high - low) / step / 2),
            min=low,
            max=high,
            step=step,
            description=plain(parameter),
            readout_format=".4~g",
            continuous_update=False,
        )
    image, message = ipywidgets.Image(format="png", width=640), ipywidgets.Label()

    def redraw(change: object = None) -> None:
        picture = BytesIO()
        try:
            with off_screen():
                ax = draw({name: f"{control.value:.10g}" for name, control in controls.items()})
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

"""The figure on a result's HTML page: a picture with alternative text, live in two variables."""

import json
from base64 import b64encode
from contextlib import suppress
from html import escape
from importlib.resources import files
from io import BytesIO

from matplotlib import rc_context
from matplotlib.axes import Axes

from kktlab.document import Explained, listing, say
from kktlab.errors import KKTLabError
from kktlab.plot.fields import quietly
from kktlab.plot.geometry import plot_scene, space_of
from kktlab.plot.live import can_be_live, live_data
from kktlab.plot.scene import Scene
from kktlab.plot.style import figure_of, off_screen, plain
from kktlab.solve.extrema import Extrema
from kktlab.solve.solution import Solution

_LARGEST_SVG = 350_000  # characters; a more intricate picture goes in as pixels
_MOST_DESCRIBED = 8
_SECONDS_FOR_A_DUAL = 4


@quietly
def figure_html(result: Explained) -> str:
    """Return the figure that belongs to a result, or nothing if it has no picture."""
    try:
        with off_screen():
            figures = _figures(result)
    except KKTLabError:
        return ""
    script = f"\n<script>\n{_asset('live.js')}</script>" if "data-problem" in figures else ""
    return figures and f"<style>\n{_asset('live.css')}</style>\n{figures}{script}"


def _figures(result: Explained) -> str:
    from kktlab.duality import Derivation
    from kktlab.verify.verdict import Verdict

    if isinstance(result, Extrema):
        return _figures(result.minimum) + _figures(result.maximum)
    if isinstance(result, Solution) and result.program.statement.parameters:
        from kktlab.plot.parameter import plot_parameter

        words = "The optimiser, the multipliers and the optimal value against the parameter."
        return figure(plot_parameter(result), f"{words} Dashed lines mark changes of regime.")
    if isinstance(result, Solution):
        scene = Scene(result, space_of(result))
        return figure(plot_scene(scene), described(scene), scene)
    if isinstance(result, Verdict):
        from kktlab.plot.answer import answer_scene, draw_answer

        scene, points = answer_scene(result)
        words = f"{described(scene)} {result.feedback}"
        # A live figure would give away what hints keep back.
        return figure(draw_answer(scene, points), words, scene if result.solution else None)
    if isinstance(result, Derivation):
        from kktlab.plot.dual import plot_dual

        ax = plot_dual(result, time_limit=min(result.time_limit, _SECONDS_FOR_A_DUAL))
        words = "The dual function against a multiplier, with the primal's optimal value."
        return figure(ax, f"{words} {result.strong_duality}")
    return ""


def described(scene: Scene) -> str:
    """Return what the picture shows, for a reader who cannot see it."""
    named = [limit.relation for limit in scene.limits if limit.name][:_MOST_DESCRIBED]
    shape = "graph" if len(scene.space.axes) == 1 else "level sets"
    sentences = [
        say("The {} of {} over {}", shape, scene.f_name, listing(scene.space.axes, last=" and ")),
        *([say("The feasible set is bounded by {}", listing(named))] if named else []),
        *scene.title,
        *(
            say("Marked at {}: {}", scene.position(mark.point), mark.meaning)
            for mark in scene.marks[:_MOST_DESCRIBED]
        ),
    ]
    return " ".join(f"{plain(sentence)}." for sentence in sentences)


def figure(ax: Axes, description: str, scene: Scene | None = None) -> str:
    width, height = figure_of(ax).get_size_inches() * 72
    picture = (
        f'<svg role="img" aria-label="{escape(description)}" viewBox="0 0 {width:g} {height:g}">'
        f"{_drawing(ax)}</svg>"
    )
    data = ""
    if scene and can_be_live(scene):
        (left, bottom), (right, top) = ax.get_position().get_points() * [width, height]
        box = [left, height - bottom, right, height - top]
        with suppress(ValueError):  # a number too large for a float leaves the figure still
            problem = json.dumps(live_data(scene, box), ensure_ascii=False, allow_nan=False)
            data = f' data-problem="{escape(problem)}"'
    return f'<figure class="picture"{data}><div class="stage">{picture}</div></figure>'


def _drawing(ax: Axes) -> str:
    """Return what goes inside the page's svg element."""
    svg, jpeg = BytesIO(), BytesIO()
    # With a fixed salt, the same problem gives the same file.
    with rc_context({"svg.hashsalt": "kktlab", "svg.fonttype": "path", "savefig.bbox": None}):
        figure_of(ax).savefig(svg, format="svg", dpi=110)
        if len(svg.getvalue()) <= _LARGEST_SVG:
            return svg.getvalue().decode().partition("</metadata>")[2].rpartition("</svg>")[0]
        figure_of(ax).savefig(jpeg, format="jpg", dpi=130)
    pixels = b64encode(jpeg.getvalue()).decode()
    return f'<image width="100%" height="100%" href="data:image/jpeg;base64,{pixels}"/>'


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")

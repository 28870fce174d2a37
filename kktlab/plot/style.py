"""The look that all pictures share. It is set artist by artist, never in Matplotlib's rcParams."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from kktlab.document import Inline, Math, say
from kktlab.document.tree import parts
from kktlab.errors import DataError, UnsupportedError
from kktlab.files import replacing

# Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
BLUE, GREEN, PURPLE, ORANGE, RED, SKY = (
    "#0072b2",
    "#008a65",
    "#b4558a",
    "#e69f00",
    "#d55e00",
    "#56b4e9",
)
INK, GREY, FAINT = "#1c1e21", "#666d75", "#b4bac1"
FEASIBLE = "#d3e8f6"
CONSTRAINT_COLOURS = (BLUE, GREEN, PURPLE, "#332288")  # RED is kept for the objective

FONT: dict[str, Any] = {"fontfamily": ["STIXGeneral", "DejaVu Sans"], "math_fontfamily": "stix"}
SIZE, WIDE = (6.4, 6.2), (6.4, 5.0)  # inches
SUFFIXES = (".png", ".svg", ".pdf")


Key = dict[Inline, Artist | None]  # a legend; an entry with no artist is a note

_off_screen = ContextVar("off_screen", default=False)


@contextmanager
def off_screen() -> Iterator[None]:
    """Make figures that are meant for a file: pyplot never hears of them, and no window opens."""
    token = _off_screen.set(True)
    try:
        yield
    finally:
        _off_screen.reset(token)


def new_figure(size: tuple[float, float] = SIZE) -> Figure:
    """Return a figure that `pyplot.show` and notebooks will show."""
    if _off_screen.get():
        return Figure(size, layout="compressed")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="compressed")


def new_axes(ax: Axes | None, size: tuple[float, float] = SIZE, *, solid: bool = False) -> Axes:
    """Return `ax` if there is one, or else the axes of a new figure."""
    if ax is None:
        return new_figure(size).add_subplot(projection="3d" if solid else None)
    if (ax.name == "3d") != solid:
        cure = 'with projection="3d"' if solid else "without a projection"
        raise DataError(f"This picture has {3 if solid else 2} dimensions. Make its axes {cure}.")
    return ax


def arrow_handle(colour: str) -> Artist:
    """Return an arrow for a legend."""
    return Line2D([], [], color=colour, marker=">", markersize=5, linewidth=1.2)


def typeset(inline: Inline) -> str:
    r"""Return words and formulas as Matplotlib's text.

    >>> print(typeset(say("{} costs $1", Math("x ≤ 1", r"x \le 1"))))
    $x \leq 1$ costs \$1
    """
    return "".join(
        part.replace("$", r"\$") if isinstance(part, str) else _formula(part)
        for part in parts(inline)
    )


def _formula(formula: Math) -> str:
    if re.fullmatch(r"[−\d.(), ]+", formula.text):
        return formula.text  # typesetting is the slowest part of a picture, and this needs none
    latex = re.sub(r"\\([lgn]e)\b", r"\\\1q", formula.latex)
    latex = re.sub(r"(,|\\approx|\\[lgn]eq|[=<>]) -", r"\1 {-}", latex)  # a sign, not a subtraction
    # Matplotlib sets these too tightly: an italic f, the index of a root, and a bar.
    latex = re.sub(r"^f|\\sqrt\[", r"\\,\g<0>", latex) + r"\," * latex.endswith("f")
    return "$" + re.sub(r"(?<!\\left)(?<!\\right)(?<!\\)\|", r"\\,|\\,", latex) + "$"


def plain(inline: Inline) -> str:
    return str(say("{}", inline))


def dress(ax: Axes, names: Sequence[Inline], *title: Inline) -> None:
    """Name the axes, and put the lines of a title above them."""
    for axis, name in zip("xyz", names, strict=False):
        getattr(ax, f"set_{axis}label")(typeset(name), fontsize=12, **FONT)
    ax.set_title("\n".join(map(typeset, title)), fontsize=12, linespacing=1.6, pad=9, **FONT)
    ax.tick_params(labelsize=10, labelfontfamily="STIXGeneral", color=GREY, labelcolor=GREY)
    for spine in ax.spines.values():
        spine.set_color(FAINT)


def key(ax: Axes, entries: Key) -> None:
    """Put a legend under the axes, where it hides nothing."""
    if not entries:
        return
    below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
    legend = ax.legend(
        [artist or Line2D([], [], linestyle="") for artist in entries.values()],
        list(map(typeset, entries)),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=1 if sum(sorted(len(plain(words)) for words in entries)[-2:]) > 84 else 2,
        frameon=False,
        columnspacing=1.2,
        handlelength=1.6,
        labelspacing=0.35,
    )
    for text in legend.get_texts():
        text.set(fontsize=10, **FONT)


def check_suffix(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UnsupportedError(
            f"Cannot tell the format of {path}. End its name with one of {', '.join(SUFFIXES)}."
        )


def save(ax: Axes, path: str | os.PathLike[str], dpi: int = 150) -> None:
    """Write the figure that holds `ax` to a .png, .svg or .pdf file, whole or not at all."""
    check_suffix(path)
    with replacing(path) as scratch:
        figure_of(ax).savefig(scratch, dpi=dpi)


def figure_of(ax: Axes) -> Figure:
    return ax.figure.figure

"""`kktlab plot`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kktlab.cli.output import (
    ConventionOption,
    ProblemArgument,
    SetOption,
    TimeLimitOption,
    check_output,
    read_problem,
    tell,
)
from kktlab.errors import DataError
from kktlab.plot import KINDS

PictureOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf file to write.")
]


def plot(
    problem: ProblemArgument,
    output: PictureOption,
    kind: Annotated[
        str | None,
        typer.Option("--kind", "-k", metavar="KIND", help=f"One of {', '.join(KINDS)}."),
    ] = None,
    answer: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A hand answer to check and draw.")
    ] = None,
    over: Annotated[
        str | None, typer.Option(metavar="NAMES", help="The variables on the axes, as in x1,x3.")
    ] = None,
    window: Annotated[
        str | None, typer.Option(metavar="LIMITS", help="Each axis's limits, as in 0,4,-1,3.")
    ] = None,
    constraint: Annotated[
        int | None,
        typer.Option(metavar="NUMBER", help="The constraint to follow or to price, from 1."),
    ] = None,
    settings: SetOption = None,
    convention: ConventionOption = "standard",
    time_limit: TimeLimitOption = 10,
) -> None:
    """Draw a problem: its region, level curves, candidates and gradients.

    \b
    Examples:
      kktlab plot "min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0" -o figure.png
      kktlab plot "max xy s.t. x^2 + 4y^2 = 8" --kind path -o why.pdf
      kktlab plot "max xy s.t. x + 2y <= 4, x, y >= 0" --answer "x = 1, y = 1" -o check.svg
    """
    from kktlab.plot.style import check_suffix, off_screen, save

    check_suffix(output)
    check_output("picture", output, problem)
    posed = read_problem(problem, settings)
    with off_screen():
        ax = posed.plot(
            kind and kind.lower(),
            answer=answer,
            over=over,
            window=None if window is None else _numbers(window),
            constraint=constraint,
            convention=convention,
            time_limit=time_limit,
        )
    save(ax, output)
    tell(f"Wrote {output}", sys.stderr)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.replace("−", "-").replace(",", " ").split()]
    except ValueError:
        raise DataError(f"Cannot read --window {text}. Write numbers, as in 0,4,-1,3.") from None

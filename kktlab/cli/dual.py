"""`kktlab dual`."""

from typing import Annotated

import typer

from kktlab.cli.output import (
    ConventionOption,
    FormatOption,
    OutputOption,
    ProblemArgument,
    SetOption,
    TimeLimitOption,
    check_output,
    read_problem,
    show,
)
from kktlab.errors import DataError


def dual(
    problem: ProblemArgument,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONSTRAINT",
            help="Give this constraint no multiplier: its text, its multiplier's name or its "
            "number. May be repeated.",
        ),
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print only the dual, as text for other commands.")
    ] = False,
    function: Annotated[
        bool,
        typer.Option(
            "--function",
            help="Give the dual function of a small problem, convex or not, piece by piece.",
        ),
    ] = False,
    settings: SetOption = None,
    convention: ConventionOption = "standard",
    time_limit: TimeLimitOption = 10,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Derive a problem's dual, step by step.

    \b
    Examples:
      kktlab dual "min x^2 + y^2 s.t. x + y >= 1"
      kktlab dual svm.kkt -o dual.tex
      kktlab dual "min 2x + 3y s.t. x + y >= 4, x >= 0, y >= 0" --plain | kktlab solve -
    """
    if plain and (format or output):
        raise DataError("--plain prints text. Drop --format and --output, or drop --plain.")
    if plain and function:
        raise DataError("--plain prints a problem, and --function a formula. Drop one of them.")
    check_output(format, output, problem)
    primal = read_problem(problem, settings)
    if function:
        pieces = primal.dual_function(convention, keep=keep or (), time_limit=time_limit)
        show(pieces, format, output)
        return
    found = primal.dual(convention, keep=keep or (), time_limit=time_limit)
    if plain:
        print(found.text, flush=True)
    else:
        show(found.derivation or found, format, output)

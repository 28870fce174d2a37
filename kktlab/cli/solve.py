"""`kktlab solve` and `kktlab derive`."""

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
    progress,
    read_problem,
    show,
)


def solve(
    problem: ProblemArgument,
    extrema: Annotated[
        bool, typer.Option("--extrema", help="Find both the minimum and the maximum.")
    ] = False,
    detail: Annotated[
        int,
        typer.Option(
            "--detail",
            "-d",
            min=0,
            max=3,
            metavar="LEVEL",
            help="0 the answer alone, 1 the working, 2 every case, 3 the algebra in each case.",
        ),
    ] = 1,
    settings: SetOption = None,
    convention: ConventionOption = "standard",
    time_limit: TimeLimitOption = 10,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Solve a problem exactly, with the working shown.

    \b
    Examples:
      kktlab solve "min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0"
      kktlab solve "max xy s.t. x^2 + y^2 = 1" --extrema -o solution.html
      kktlab solve "given a; min x^2 s.t. x >= a" --set a=2 --detail 3
    """
    check_output(format, output, problem)
    posed = read_problem(problem, settings, extrema)
    method = posed.extrema if extrema else posed.solve
    with progress() as report:
        result = method(time_limit, convention=convention, detail=detail, progress=report)
    show(result, format, output)


def derive(
    problem: ProblemArgument,
    fritz_john: Annotated[
        bool, typer.Option("--fritz-john", help="Give the objective a multiplier too.")
    ] = False,
    settings: SetOption = None,
    convention: ConventionOption = "standard",
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Write out a problem's Lagrangian and KKT conditions.

    \b
    Examples:
      kktlab derive "min x^2 + y^2 s.t. x + y >= 1"
      kktlab derive "max xy s.t. x + 2y <= 4" --convention economics -o kkt.tex
    """
    check_output(format, output, problem)
    show(read_problem(problem, settings).kkt(convention, fritz_john=fritz_john), format, output)

"""`kktlab verify` and `kktlab grade`."""

import sys
from pathlib import Path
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
    tell,
)

NOT_CORRECT = 1

HintsOption = Annotated[
    bool, typer.Option("--hints", help="Say what is wrong, but not what the answer is.")
]


def verify(
    problem: ProblemArgument,
    answer: Annotated[
        str,
        typer.Argument(
            metavar="ANSWER",
            help="Points, with or without multipliers and the value; or a word such as unbounded.",
        ),
    ],
    step: Annotated[
        str,
        typer.Option(
            "--step",
            metavar="STEP",
            help="What ANSWER is: answer, lagrangian, stationarity or dual.",
        ),
    ] = "answer",
    hints: HintsOption = False,
    settings: SetOption = None,
    convention: ConventionOption = "standard",
    time_limit: TimeLimitOption = 10,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Check a hand answer, and say where it goes wrong.

    The exit status is 0 if it is correct, and 1 if it is wrong or could not be decided.

    \b
    Examples:
      kktlab verify "max x + 2y s.t. x^2 + y^2 = 1" "x = 0.45, y = 0.89, lambda = 1.12"
      kktlab verify "min (x-1)^2 s.t. x <= 3" "x = 3" --hints
      kktlab verify "min x^2 s.t. x >= 1" "L = x^2 + a(1 - x)" --step lagrangian
    """
    check_output(format, output, problem)
    posed = read_problem(problem, settings)
    verdict = posed.verify(
        answer, time_limit, convention=convention, hints=hints, step=step.lower()
    )
    show(verdict, format, output)
    if not verdict.correct:
        raise typer.Exit(NOT_CORRECT)


def grade(
    problem: ProblemArgument,
    answers: Annotated[
        Path,
        typer.Argument(
            metavar="GRADEBOOK",
            help="A CSV or xlsx file with an answer column, or a column for each variable.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the marks to a .csv, .tsv or .xlsx file."
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The column that holds the answers.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None,
    hints: HintsOption = False,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", min=1, metavar="N", help="How many processes to use.")
    ] = 1,
    settings: SetOption = None,
    convention: ConventionOption = "standard",
    time_limit: TimeLimitOption = 10,
    format: FormatOption = None,
) -> None:
    """Mark a class's answers, and list the commonest mistakes.

    \b
    Examples:
      kktlab grade examples/fence.kkt examples/fence-answers.csv -o marks.csv
      kktlab grade examples/fence.kkt quiz.xlsx --column "Response 2" --hints -o marks.xlsx
    """
    from kktlab.tables import check_table_name

    if output is not None:
        check_table_name(output)
        check_output("text", output, problem, answers)
    posed = read_problem(problem, settings)
    marks = posed.grade(
        answers,
        time_limit,
        column=column,
        sheet=sheet,
        convention=convention,
        hints=hints,
        jobs=jobs,
    )
    if output is not None:
        marks.write(output)
    show(marks, format)
    tell(f"Wrote {output}" if output else "Add -o marks.csv to save each row's mark.", sys.stderr)

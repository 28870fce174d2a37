"""`kktlab svm derive`, `solve` and `plot`: the lecture course on maximum margins."""

import os
import re
import sys
from typing import Annotated, Any

import typer

from kktlab.cli.output import FormatOption, OutputOption, TimeLimitOption, check_output, show, tell
from kktlab.cli.plot import PictureOption
from kktlab.errors import DataError
from kktlab.svm.course.toy import example

_PENALTIES = "sum for CΣξ, squared-sum for C(Σξ)², or sum-of-squares for CΣξ²."
# Each kind of picture but the first, as the function of kktlab.svm that makes it.
_LESSONS = {
    "lift": "lift",
    "robustness": "robustness",
    "shattering": "shatter",
    "ball": "vc_bound",
    "risk": "structural_risk",
    "perceptron": "perceptrons",
    "regularisation": "regularisation",
}

Points = Annotated[
    str | None,
    typer.Argument(metavar="[POINTS]", help='Points in quotes, as in "(0,0) (2,2)", or a file.'),
]
Labels = Annotated[
    str | None,
    typer.Option(
        "--labels",
        "--label",
        "-y",
        metavar="LABELS",
        help="A label for each point, as in -1,-1,1. For a file, the column that holds them.",
    ),
]
Price = Annotated[
    str | None,
    typer.Option("-C", "--C", "-c", metavar="NUMBER", help="The price of slack. Without it, none."),
]
Penalty = Annotated[str | None, typer.Option(metavar="NAME", help=_PENALTIES)]
Kernel = Annotated[
    str,
    typer.Option(metavar="NAME", help="linear, poly, rbf, sigmoid, or a formula in x and z."),
]
Degree = Annotated[str | None, typer.Option(metavar="N", help="A polynomial's power p; else 2.")]
Gamma = Annotated[str | None, typer.Option(metavar="NUMBER", help="The kernel's γ.")]
Sigma = Annotated[str | None, typer.Option(metavar="NUMBER", help="A Gaussian's width σ.")]
Offset = Annotated[str | None, typer.Option(metavar="NUMBER", help="The r in (γxᵀz + r)ᵖ.")]


def register(app: typer.Typer) -> None:
    app.command()(derive)
    for command in (solve, plot):  # so that "-2 -1 1" is read as points, not as an option
        app.command(context_settings={"ignore_unknown_options": True})(command)


def derive(
    soft: Annotated[bool, typer.Option("--soft", help="Allow slack, at the price CΣξ.")] = False,
    penalty: Penalty = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Derive the SVM, from a distance to the kernel classifier.

    \b
    Examples:
      kktlab svm derive
      kktlab svm derive --soft -o notes.tex
    """
    from kktlab import svm

    check_output(format, output)
    show(svm.derive(penalty or ("sum" if soft else None)), format, output)


def solve(
    points: Points = None,
    labels: Labels = None,
    C: Price = None,
    penalty: Penalty = None,
    kernel: Kernel = "linear",
    degree: Degree = None,
    gamma: Gamma = None,
    sigma: Sigma = None,
    coef0: Offset = None,
    answer: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A hand answer to check: w, b or lambda.")
    ] = None,
    time_limit: TimeLimitOption = 10,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Solve a few points exactly, primal and dual.

    \b
    Examples:
      kktlab svm solve "(0,0) (2,2) (2,0) (3,0)" --labels -1,-1,1,1
      kktlab svm solve "0 1" -y -1,1 -C 1 --answer "w = 1, b = -1/2"
      kktlab svm solve "(1,1) (-1,-1) (1,-1) (-1,1)" -y -1,-1,1,1 --kernel poly
    """
    from kktlab import svm

    check_output(format, output, points or "")
    X, y = _data(points, labels) or example("margin")
    parameters = {"degree": degree, "gamma": gamma, "sigma": sigma, "coef0": coef0}
    result = svm.solve(X, y, C, penalty=penalty, kernel=kernel, time_limit=time_limit, **parameters)
    if answer is None:
        return show(result, format, output)
    show(verdict := result.verify(answer, time_limit), format, output)
    raise typer.Exit(int(not verdict.correct))


def plot(
    output: PictureOption,
    points: Points = None,
    labels: Labels = None,
    kind: Annotated[
        str, typer.Option("--kind", "-k", metavar="KIND", help=f"margin, {', '.join(_LESSONS)}.")
    ] = "margin",
    C: Price = None,
    penalty: Penalty = None,
    kernel: Kernel = "linear",
    degree: Degree = None,
    gamma: Gamma = None,
    sigma: Sigma = None,
    coef0: Offset = None,
) -> None:
    """Draw a margin, or a reason to want a fat one. With no points, an example.

    \b
    Examples:
      kktlab svm plot "(0,0) (2,2) (2,0) (3,0)" -y -1,-1,1,1 -o margin.png
      kktlab svm plot data.csv --label last --kernel rbf -C 10 -o boundary.pdf
      kktlab svm plot --kind perceptron -o orders.svg
    """
    from kktlab import svm
    from kktlab.plot.style import check_suffix, off_screen, save

    check_suffix(output)
    check_output("picture", output, points or "")
    kind = kind.lower().replace("regularization", "regularisation")
    if kind not in ("margin", *_LESSONS):
        raise DataError(f"There is no picture '{kind}'. Choose from margin, {', '.join(_LESSONS)}.")
    parameters = {"degree": degree, "gamma": gamma, "sigma": sigma, "coef0": coef0}
    if kind != "margin" and (C or penalty or kernel != "linear" or any(parameters.values())):
        raise DataError(f"The {kind} picture has no use for C or a kernel. Leave them out.")
    data = _data(points, labels, needs_labels=kind != "shattering") or example(kind)
    with off_screen():
        if kind == "margin":
            from kktlab.svm.course.pictures import plot_data

            save(plot_data(data[0], data[1], C, penalty, kernel, **parameters), output)
        else:
            test = {"test": data[2]} if len(data) > 2 else {}
            result = getattr(svm, _LESSONS[kind])(*data[: 1 if kind == "shattering" else 2], **test)
            drawn = result.plot()
            save(drawn[0] if isinstance(drawn, list) else drawn, output)
            show(result)
    tell(f"Wrote {output}", sys.stderr)


def _data(points: str | None, labels: str | None, needs_labels: bool = True) -> tuple[Any, ...]:
    """Return the points and their labels, from the arguments or a file, if any were given."""
    if points is None:
        if labels is not None:
            raise DataError('There are labels but no points. Add them, as in "(0,0) (2,2)".')
        return ()
    if re.match(r"--?[A-Za-z]", points):
        raise DataError(f"There is no option {points}. Try --help.")
    if os.path.exists(points):
        return _from_file(points, labels)
    if re.search(r"[A-Za-z]{2}", points) and not re.search(r"[\s(,]", points):
        raise DataError(
            f'There is no file {points}. Check the path, or type points: "(0,0) (2,2)".'
        )
    if labels is None and needs_labels:
        raise DataError("Give each point its label too, as in --labels -1,-1,1,1.")
    return points, labels


def _from_file(path: str, label: str | None) -> tuple[Any, ...]:
    import numpy as np

    from kktlab.svm.data.dataset import read_dataset

    data = read_dataset(path, label)
    X = data.numbers if isinstance(data.numbers, np.ndarray) else data.numbers.toarray()
    if data.categories.size or np.isnan(X).any():
        raise DataError(
            f"{path} has categories or missing values. Keep only full columns of numbers and the "
            "class, or use kktlab svm fit."
        )
    tell(" ".join(map(str, data.notes)), sys.stderr)
    return X, data.labels

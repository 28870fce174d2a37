"""`kktlab svm`: train, use and tune support vector machines on a file of data."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kktlab.cli import svm_course
from kktlab.cli.output import FormatOption, OutputOption, check_output, show, tell
from kktlab.errors import DataError

if TYPE_CHECKING:
    from kktlab.svm.data.dataset import Dataset

app = typer.Typer(
    help="Support vector machines.\n\n\b\nExample:\n  kktlab svm fit data.csv --label species",
    no_args_is_help=True,
)
svm_course.register(app)


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


_KERNEL_NAMES = {"gaussian": "rbf", "polynomial": "poly"}
_FILES = "A CSV, TSV, space-separated, xlsx or LIBSVM file, gzipped or not."
_PCA = "Keep this many principal components, or this share of the variance"

Data = Annotated[Path | None, typer.Argument(metavar="DATA", help=f"{_FILES} With none, Wine.")]
Label = Annotated[
    str | None, _option("COLUMN", "The class: a name, a number from 1, first or last.", "--label")
]
Drop = Annotated[list[str] | None, _option("COLUMNS", "Columns to leave out, as in id,date.")]
Group = Annotated[str | None, _option("COLUMN", "Rows that share this stay in one fold.")]
Category = Annotated[list[str] | None, _option("COLUMNS", "Columns whose numbers are only names.")]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Is the first row a header?")
]
Sheet = Annotated[str | None, _option("NAME", "A workbook's sheet. By default, the fullest.")]
Scale = Annotated[bool, typer.Option(help="Scale the features, by the training rows alone.")]
Balanced = Annotated[bool, typer.Option("--balanced", help="Give rare classes a larger C.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For the folds.")]
Save = Annotated[Path | None, _option("FILE", "Save the model, for kktlab svm predict.")]


@app.command()
def fit(
    data: Data = None,
    label: Label = None,
    kernel: Annotated[str, _option("NAME", "linear, poly, rbf or sigmoid.")] = "rbf",
    C: Annotated[float, _option("NUMBER", "The price of slack, or inf.", "-C", "--C", "-c")] = 1.0,
    gamma: Annotated[str, _option("NUMBER", "γ. By default, from the data's variance.")] = "scale",
    degree: Annotated[int, _option("N", "The power p of a polynomial kernel.")] = 3,
    coef0: Annotated[float, _option("NUMBER", "The r in (γxᵀz + r)ᵖ and tanh(γxᵀz + r).")] = 0.0,
    tol: Annotated[float, _option("NUMBER", "How far the KKT conditions may fail.")] = 1e-8,
    pca: Annotated[float | None, _option("NUMBER", f"{_PCA}.")] = None,
    folds: Annotated[int, _option("N", "Folds for cross-validation, or 0 for none.")] = 5,
    drop: Drop = None,
    group: Group = None,
    category: Category = None,
    header: Header = None,
    sheet: Sheet = None,
    scale: Scale = True,
    balanced: Balanced = False,
    seed: Seed = 0,
    save: Save = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Train an SVM, certify it and cross-validate it.

    \b
    Examples:
      kktlab svm fit
      kktlab svm fit data.csv --label species --drop id -C 10 --save model.json
    """
    _check_outputs(format, output, [save], data)
    dataset = _read(data, label, drop, group, category, header, sheet)

    from kktlab.svm.cross_validation import Protocol
    from kktlab.svm.estimator import SVC
    from kktlab.svm.fitting import fit_dataset

    width = gamma if gamma in ("scale", "auto") else _number(gamma, "--gamma")
    svc = SVC(kernel=_kernel(kernel), C=C, gamma=width, degree=degree, coef0=coef0, tol=tol)
    with _progress_bar("Fitting") as progress:
        result = fit_dataset(dataset, svc, Protocol(folds, scale, balanced, seed), pca, progress)
    if save:
        result.model.save(save)
        tell(f"Wrote {save}", sys.stderr)
    show(result, format, output)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model saved by fit or tune.")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help=_FILES)],
    header: Header = None,
    sheet: Sheet = None,
    format: FormatOption = None,
    output: Annotated[
        Path | None,
        _option(
            "FILE",
            "Write the rows and their classes to a .csv, .tsv or .xlsx file.",
            "--output",
            "-o",
        ),
    ] = None,
) -> None:
    """Classify the rows of a file, and score them if it has labels.

    With no --output or --format, print one class to a line.

    \b
    Example:
      kktlab svm predict model.json new.csv -o classified.csv
    """
    from kktlab.document import say
    from kktlab.svm.data.new_rows import read_new_rows
    from kktlab.svm.reports import Predictions
    from kktlab.svm.saved import Model
    from kktlab.tables import check_table_name, write_table

    _check_outputs(None, None, [output], model, data)
    if output:
        check_table_name(output)
    trained = Model.load(model)
    new = read_new_rows(data, trained.layout, trained.preprocessing.levels, header, sheet)
    with _progress_bar("Predicting"):
        predicted = trained.predict(new.data)
    doubts = () if trained.converged else (say("The model's training did not converge."),)
    result = Predictions(trained.classes, predicted, new.data.labels, new.data.notes + doubts)
    if output:
        classified = zip(new.text, ["predicted", *predicted], strict=True)
        write_table(output, ([*row, c] for row, c in classified), new.separator)
        tell(f"Wrote {output}", sys.stderr)
    if output or format:
        show(result, format)
    else:
        tell("\n".join(" ".join(name.split()) for name in predicted))
        tell(str(result), sys.stderr)


@app.command()
def tune(
    data: Data = None,
    label: Label = None,
    kernel: Annotated[
        str, _option("NAMES", "From linear, poly, rbf, sigmoid.")
    ] = "linear,poly,rbf",
    C: Annotated[str, _option("NUMBERS", "Prices of slack.", "-C", "--C", "-c")] = "0.1,1,10,100",
    gamma: Annotated[str | None, _option("NUMBERS", "By default, four that suit the data.")] = None,
    degree: Annotated[str, _option("NUMBERS", "Powers for a polynomial kernel.")] = "3",
    coef0: Annotated[float | None, _option("NUMBER", "By default 1 for poly, or else 0.")] = None,
    pca: Annotated[str, _option("NUMBERS", f"{_PCA}, as in none,5,0.95.")] = "none",
    folds: Annotated[int, _option("N", "Folds for cross-validation.")] = 5,
    drop: Drop = None,
    group: Group = None,
    category: Category = None,
    header: Header = None,
    sheet: Sheet = None,
    scale: Scale = True,
    balanced: Balanced = False,
    seed: Seed = 0,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use.")] = None,
    plot: Annotated[Path | None, _option("FILE", "Draw the grid in a .png, .svg or .pdf.")] = None,
    save: Save = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Search kernels, C and γ by cross-validation.

    \b
    Examples:
      kktlab svm tune --plot grid.png
      kktlab svm tune data.csv --label last --kernel rbf -C 1,10,100 --pca none,0.95
    """
    _check_outputs(format, output, [save, plot], data)
    if plot:
        from kktlab.plot import style

        style.check_suffix(plot)
    dataset = _read(data, label, drop, group, category, header, sheet)

    from kktlab.svm import tuning
    from kktlab.svm.cross_validation import Protocol
    from kktlab.svm.estimator import SVC
    from kktlab.svm.fitting import fit_dataset

    with _progress_bar("Searching") as progress:
        result = tuning.tune(
            dataset,
            kernel=[_kernel(name) for name in _items([kernel])],
            C=[_number(item, "-C") for item in _items([C])],
            gamma=[_number(item, "--gamma") for item in _items([gamma])] if gamma else None,
            degree=[int(p) if p.isdecimal() else p for p in _items([degree])],  # type: ignore[misc]
            coef0=coef0,
            pca=[None if p.lower() == "none" else _number(p, "--pca") for p in _items([pca])],
            folds=folds,
            scale=scale,
            balanced=balanced,
            seed=seed,
            n_jobs=jobs,
            progress=progress,
        )
    show(result, format, output)
    if plot:
        style.save(result.plot().axes[0], plot)
        tell(f"Wrote {plot}", sys.stderr)
    if save:
        best = SVC(**result.best_params)
        final = fit_dataset(dataset, best, Protocol(0, scale, balanced), result.best_pca)
        final.model.save(save)
        tell("\n".join([*map(str, final.warnings), f"Wrote {save}"]), sys.stderr)


def _read(
    data: Path | None,
    label: str | None,
    drop: list[str] | None,
    group: str | None,
    category: list[str] | None,
    header: bool | None,
    sheet: str | None,
) -> "Dataset":
    from kktlab.svm.data.dataset import read_dataset, wine

    if data is None:
        if label or drop or group or category or sheet:
            raise DataError(
                "Columns were named, but no file. Give one: kktlab svm fit data.csv ..."
            )
        return wine()
    return read_dataset(
        data,
        label,
        drop=_items(drop),
        group=group,
        category=_items(category),
        header=header,
        sheet=sheet,
    )


def _check_outputs(
    format: str | None, output: Path | None, others: list[Path | None], *inputs: Path | None
) -> None:
    """Refuse, before any work, to write over an input, to one file twice, or into no folder."""
    read = [path for path in inputs if path]
    check_output(format, output, *read)
    written = [path for path in (output, *others) if path]
    for path in written:
        check_output("text", path, *read)
        if not path.resolve().parent.is_dir():
            raise DataError(f"Cannot write {path}: there is no such folder. Choose another path.")
    if len({path.resolve() for path in written}) < len(written):
        raise DataError("Two outputs have the same name. Give each its own.")


def _items(options: list[str] | None) -> list[str]:
    return [item.strip() for option in options or () for item in option.split(",") if item.strip()]


def _kernel(name: str) -> str:
    from kktlab.svm.kernels import KERNELS

    known = _KERNEL_NAMES.get(name.lower(), name.lower())
    if known not in KERNELS:
        raise DataError(f"There is no kernel {name}. Choose from {', '.join(KERNELS)}.")
    return known


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise DataError(f"Cannot read {text!r} in {option}. Give a number, such as 0.5.") from None


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a function to tell how many tasks are done, of how many. Only a terminal shows it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

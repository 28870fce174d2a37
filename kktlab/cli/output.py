"""What the commands share: their options, reading the problem, and showing results and errors."""

import io
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from kktlab.derive.conventions import CONVENTIONS
from kktlab.document import Explained
from kktlab.document.characters import printable, to_ascii
from kktlab.document.explained import FORMATS, checked_format, format_of
from kktlab.document.text import takes_unicode
from kktlab.errors import DataError
from kktlab.files import decode

if TYPE_CHECKING:
    from kktlab.problem import Problem

_PATIENCE = 0.7  # seconds of work before progress is shown
_LONGEST_INPUT = 1 << 24  # bytes read from a pipe, far past the longest problem that parses
# One word with no mathematics in it, or anything that ends as a file's name does.
_FILE_NAME = re.compile(r"[\w./\\~:-]+|[^\n=<>^+*]*\.[A-Za-z]{2,4}")


def _seconds(seconds: float) -> float:
    if not 0 < seconds < math.inf:
        raise DataError(f"--time-limit is {seconds:g}. Give a positive number of seconds.")
    return seconds


ProblemArgument = Annotated[
    str,
    typer.Argument(
        metavar="PROBLEM", help="The problem in quotes, a file that holds it, or - to read a pipe."
    ),
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        "-f",
        metavar="FORMAT",
        help=f"One of {', '.join(FORMATS)}.",
        callback=lambda format: format if format is None else checked_format(format.lower()),
    ),
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write to a .txt, .md, .tex, .html or .json file."
    ),
]
ConventionOption = Annotated[
    str, typer.Option(metavar="NAME", help=f"Whose signs to use: {', '.join(CONVENTIONS)}.")
]
TimeLimitOption = Annotated[
    float,
    typer.Option(
        metavar="SECONDS", help="Stop after this long and say what is known.", callback=_seconds
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Give a parameter a number or a [list]. May be repeated.",
    ),
]


def read_problem(
    argument: str, settings: Sequence[str] | None = None, extrema: bool = False
) -> "Problem":
    """Return the problem that an argument holds, names or pipes in, with `--set` applied."""
    import kktlab

    if argument == "-":
        text = decode(sys.stdin.buffer.read(_LONGEST_INPUT), "The input")
        problem = kktlab.parse(text, extrema=extrema)
    elif os.path.exists(argument):
        problem = kktlab.load(argument, extrema=extrema)
    elif _FILE_NAME.fullmatch(argument):
        raise DataError(_no_such_file(Path(argument)))
    else:
        problem = kktlab.parse(argument, extrema=extrema)
    return problem.subs(_values(settings)) if settings else problem


def _no_such_file(path: Path) -> str:
    from difflib import get_close_matches
    from glob import glob

    for name in get_close_matches(path.name, glob("*", root_dir=path.parent), 1, cutoff=0.7):
        return f"There is no file {path}. Did you mean {path.parent / name}?"
    return f'There is no file {path}. Check the path, or give the problem in quotes: "min x^2".'


def _values(settings: Sequence[str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for setting in settings:
        name, _, text = map(str.strip, setting.partition("="))
        if not name or (value := _value(text)) is None:
            raise DataError(
                f"Cannot read --set {setting}. Write NAME=VALUE, as in --set a=1/2, "
                '--set "b=[1, 2]" or --set "A=[[1, 0], [0, 1]]".'
            )
        if values.setdefault(name, value) != value:
            raise DataError(f"--set gives {name} two values. Keep one.")
    return values


def _value(text: str) -> object:
    """Return a number's text, or nested lists of them, so that each is read exactly."""
    if not text.startswith(("[", "(")):
        return text or None
    quoted = re.sub(r"[^][(),\s][^][(),]*", lambda entry: json.dumps(entry[0].strip()), text)
    try:
        return json.loads(quoted.replace("(", "[").replace(")", "]"))
    except (ValueError, RecursionError):
        return None


def check_output(format: str | None, output: Path | None, *inputs: str | Path) -> None:
    """Refuse, before any work is done, an output that has no format or would replace an input."""
    if output is None:
        return
    if any(os.path.exists(path) and output.exists() and output.samefile(path) for path in inputs):
        raise DataError(f"Writing to {output} would replace the input. Choose another name.")
    if format is None:
        format_of(output)


def show(result: Explained, format: str | None = None, output: Path | None = None) -> None:
    """Print a result, or write it to `output` in the format that its suffix names."""
    if output is not None:
        result.save(output, format)
        tell(f"Wrote {output}", sys.stderr)
        return
    if format is None or format == "text":
        text = str(result)
    else:
        text = result.render(format)
        if isinstance(sys.stdout, io.TextIOWrapper):  # a file's format is UTF-8 on any console
            sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(text, flush=True)
    except BrokenPipeError:
        raise  # the reader has seen enough, which Typer takes quietly
    except OSError as error:
        raise DataError(f"Cannot write the output: {error.strerror}.") from None


def tell(message: str, stream: TextIO | None = None) -> None:
    """Print a message that may quote a user's text, in characters that the console can show."""
    stream = stream or sys.stdout
    print(_fitted(message, stream), file=stream, flush=True)


def complain(message: str) -> None:
    tell(f"Error: {message}", sys.stderr)


def _fitted(message: str, stream: TextIO) -> str:
    message = printable(message)
    if takes_unicode(stream):
        return message
    # Spelling a line out lengthens it, so a caret under it must move too.
    pointed = re.compile(r"^(.*)\n( *)(?=\^)", re.MULTILINE)
    return to_ascii(
        pointed.sub(lambda m: f"{m[1]}\n{' ' * len(to_ascii(m[1][: len(m[2])]))}", message)
    )


@contextmanager
def progress() -> Iterator[Callable[[str], None] | None]:
    """Yield a function to tell what is being tried. A terminal shows it once the work is long."""
    if not sys.stderr.isatty():
        yield None
        return
    from shutil import get_terminal_size
    from threading import Event, Thread

    start, done, activity = monotonic(), Event(), ["Working"]
    width = get_terminal_size().columns - 1

    def draw() -> None:
        if done.wait(_PATIENCE):
            return
        while not done.is_set():
            line = _fitted(f"{monotonic() - start:.0f} s  {activity[0]}", sys.stderr)
            print(f"\r{line:{width}.{width}}", end="", file=sys.stderr, flush=True)
            done.wait(0.2)
        print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)

    def report(text: str) -> None:
        activity[0] = text

    drawing = Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield report
    finally:
        done.set()
        drawing.join()

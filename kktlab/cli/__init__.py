"""The command line. Each command reads its arguments, calls the library and prints."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from kktlab.cli.output import complain, tell
from kktlab.errors import KKTLabError

# Each command's function, or its Typer if it has subcommands, as "module:name" in this package.
COMMANDS = {
    "solve": "solve:solve",
    "derive": "solve:derive",
    "dual": "dual:dual",
    "verify": "verify:verify",
    "grade": "verify:grade",
    "plot": "plot:plot",
    "svm": "svm:app",
}

BAD_INPUT = 2
CLOSED_PIPE = 141  # as shells report it; Typer's own 1 would say that an answer is wrong


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 done, 1 an answer is wrong, 2 bad input."""
    if arguments is None:
        arguments = sys.argv[1:]
        # A short run is mostly imports, whose objects it is a waste to search for garbage.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    arguments = list(arguments) or ["--help"]
    # Only the command that will run is imported.
    names = arguments[:1] if arguments[0] in COMMANDS else list(COMMANDS)
    try:
        _application(names)(arguments, prog_name="kktlab")
    except KKTLabError as error:
        complain(str(error))
        return BAD_INPUT
    except SystemExit as stop:  # Typer ends every run this way, with status 130 after Ctrl-C
        if isinstance(stop.__context__, BrokenPipeError):
            return CLOSED_PIPE
        if "extra argument" in str(stop.__context__):
            tell('Put text that has spaces in quotes, as in "min x^2 s.t. x >= 1".', sys.stderr)
        return int(stop.code or 0)
    return 0


def _application(names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_kktlab)
    for name in names:
        module, attribute = COMMANDS[name].split(":")
        command = getattr(import_module(f"{__name__}.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _kktlab(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Constrained optimisation with the working shown.

    \b
    Example:
      kktlab solve "min (x-3)^2 + (y-2)^2 s.t. x + y <= 3, y >= 0"
    """
    if version:
        from importlib import metadata

        print(f"kktlab {metadata.version('kktlab')}")
        raise typer.Exit

"""Pictures of problems and their solutions. Each function takes and returns a Matplotlib Axes."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any

from kktlab.errors import UnsupportedError
from kktlab.model.expr import Symbol
from kktlab.model.statement import Statement

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each kind of picture, as "module:function" in this package. Matplotlib loads when one is drawn.
KINDS = {
    "geometry": "geometry:plot_geometry",
    "path": "path:plot_path",
    "milkmaid": "milkmaid:plot_milkmaid",
    "saddle": "saddle:plot_saddle",
    "dual": "dual:plot_dual",
    "relaxation": "prices:plot_relaxation",
    "answer": "answer:plot_answer",
    "parameter": "parameter:plot_parameter",
}


def painter(
    kind: str, statement: Statement, answer: object, time_limit: float, **options: Any
) -> Callable[..., "Axes"]:
    """Return the function that draws a kind of picture, with those options that are not None.

    A request that cannot be met is refused here, before any time is spent on solving.
    """
    if kind not in KINDS:
        raise UnsupportedError(f"There is no picture '{kind}'. Choose from {', '.join(KINDS)}.")
    if (kind == "answer") != (answer is not None):
        raise UnsupportedError("Give an answer with the 'answer' picture, and with no other.")
    missing = statement.parameters[kind == "parameter" :]
    if missing:
        raise UnsupportedError(needs_values(missing))
    module, name = KINDS[kind].split(":")
    function = getattr(import_module(f"{__name__}.{module}"), name)
    accepted = signature(function).parameters
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - accepted.keys():
        raise UnsupportedError(f"The {kind} picture has no use for '{name}'. Leave it out.")
    if "time_limit" in accepted:
        given["time_limit"] = time_limit
    return partial(function, **given)


def needs_values(parameters: Sequence[Symbol]) -> str:
    example = f"{parameters[0]}={'[1, 2]' if parameters[0].shape else 1}"
    return (
        f"This picture needs a value for {', '.join(map(str, parameters))}. "
        f"Use --set '{example}' on the command line, or problem.subs({example}) in Python."
    )

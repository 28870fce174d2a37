"""Constrained optimisation with the working shown: KKT conditions, duals, solutions and SVMs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kktlab.errors import (
    DataError,
    KKTLabError,
    LimitError,
    ParseError,
    ShapeError,
    UnsupportedError,
)

if TYPE_CHECKING:
    from kktlab import svm
    from kktlab.problem import Problem, load, maximize, minimize, parse
    from kktlab.solve.solution import Solution, Status
    from kktlab.verify import Verdict

__all__ = [
    "DataError",
    "KKTLabError",
    "LimitError",
    "ParseError",
    "Problem",
    "ShapeError",
    "Solution",
    "Status",
    "UnsupportedError",
    "Verdict",
    "load",
    "maximize",
    "minimize",
    "parse",
    "svm",
]


def __getattr__(name: str) -> Any:
    """Load each part when it is first used, so that no program pays for the others."""
    if name not in __all__:
        raise AttributeError(f"module 'kktlab' has no attribute '{name}'")
    if name == "svm":
        return import_module("kktlab.svm")
    if name == "Verdict":
        return import_module("kktlab.verify").Verdict
    home = "solve.solution" if name in ("Solution", "Status") else "problem"
    return getattr(import_module(f"kktlab.{home}"), name)


def __dir__() -> list[str]:
    return __all__

"""How the inner loops are compiled. Importing this loads Numba, which small fits never do."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without Python's lock."""
    fastmath = {"contract", "arcp", "nsz", "nnan"}
    dispatcher = numba.njit(function, nogil=True, fastmath=fastmath, error_model="numpy")
    # Numba notices changes to a function's own file only: after editing rows.py, touch smo.py.
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles afresh
        dispatcher.enable_caching()
    return cast(Function, dispatcher)

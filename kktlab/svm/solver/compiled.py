"""How the two inner loops are compiled. Importing this loads Numba, which small fits never do."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without Python's lock."""
    fastmath = {"contract", "arcp", "nsz", "nnan"}
    jit = numba.njit(cache=True, nogil=True, fastmath=fastmath, error_model="numpy")
    return cast(Function, jit(function))

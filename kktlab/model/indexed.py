"""Arrays as SymPy objects."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kktlab.model.names import split

if TYPE_CHECKING:
    import sympy


def gathered(values: Mapping[str, Any], name: str) -> "sympy.Matrix | None":
    """Return the vector or matrix whose entries are among `values` as name_1, name_2, …

    >>> gathered({"w_1": 1, "w_2": -1, "b": 0}, "w").T
    Matrix([[1, -1]])
    """
    import sympy

    stem, prefix = split(name)
    found = {}
    for known in values:
        other, subscripts = split(known)
        place = subscripts[len(prefix) :]
        is_entry = (other, subscripts[: len(prefix)]) == (stem, prefix) and len(place) in (1, 2)
        if is_entry and all(map(str.isdecimal, place)):
            found[(*map(int, place), 1)[:2]] = values[known]
    rows, columns = max(found, default=(0, 0))
    if not found or len(found) != rows * columns or min(map(min, found)) < 1:
        return None
    return sympy.ImmutableMatrix(rows, columns, [found[place] for place in sorted(found)])

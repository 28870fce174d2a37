"""Names. x1, x_1 and x₁ are one name, and so are lambda and λ."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_SPELT = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = dict(zip(_SPELT.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", strict=True))

_PLAIN = str.maketrans(
    {letter: name for name, letter in GREEK.items()}
    | dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True))
    | {"µ": "mu", "ϵ": "epsilon", "ϕ": "phi", "ϑ": "theta", "{": "", "}": "", ",": "_"}
)


@lru_cache(maxsize=4096)
def split(name: str) -> tuple[str, tuple[str, ...]]:
    """Return a name's stem and its subscripts.

    >>> split("μ₁"), split("x_2_3"), split("price")
    (('mu', ('1',)), ('x', ('2', '3')), ('price', ()))
    """
    stem, *subscripts = name.translate(_PLAIN).split("_")
    if numbered := re.fullmatch(r"(\D+)(\d+)", stem):
        return numbered[1], (numbered[2], *subscripts)
    return stem, tuple(subscripts)


def canonical(name: str) -> str:
    """Return the one spelling that all spellings of a name share."""
    stem, subscripts = split(name)
    return "_".join((stem, *subscripts))


def entry_name(name: str, indices: Iterable[int]) -> str:
    """Return the name of an array's entry once the array is written out: w_1, x_2_3."""
    return "_".join((name, *map(str, indices)))


class ByName(Mapping[str, T]):
    """A mapping that finds a name under any of its spellings, or by its symbol."""

    def __init__(self, items: Iterable[tuple[str, T]]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: object) -> T:
        name = str(key)
        if name in self._items:
            return self._items[name]
        for known, value in self._items.items():
            if canonical(known) == canonical(name):
                return value
        raise KeyError(f"{name} is not one of {', '.join(self._items)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)

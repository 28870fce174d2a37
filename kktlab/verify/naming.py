"""What each name in an answer refers to. Books differ in what they call their multipliers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from kktlab.derive.conventions import CONVENTIONS
from kktlab.derive.lagrangian import Lagrangian
from kktlab.errors import ParseError
from kktlab.model.expr import Symbol
from kktlab.model.names import canonical, split
from kktlab.solve.program import Program
from kktlab.verify.notation import VALUE, excerpt

# A variable; a multiplier, by its place among the constraints; or None for the objective's value.
Target: TypeAlias = Symbol | int | None

USUAL_LETTERS = ("lambda", "mu", "nu", "alpha")  # for multipliers
_MULTIPLIER_LETTERS = (*USUAL_LETTERS, "beta", "gamma", "eta", "l", "u", "lam", "lamda")
_VALUE_NAME = re.compile(
    rf"{VALUE}|[fzvpuj](?:_?(?:min|max|opt))?|obj|val|cost|profit|utility|area|volume",
    re.IGNORECASE,
)


def key(name: str) -> str:
    """Return the spelling under which a name is looked up."""
    return canonical(name.replace("\\", "").replace(" ", "").replace("[", "_").replace("]", ""))


@dataclass(frozen=True)
class Names:
    """The names that an answer to one problem may use."""

    program: Program

    @cached_property
    def own(self) -> dict[str, Target]:
        """The problem's names, but for the multipliers that kktlab named."""
        program = self.program
        named = {key(program.statement.objective_name or VALUE): None}
        prices = {key(c.constraint.multiplier or ""): k for k, c in enumerate(program.constraints)}
        prices.pop("", None)
        return {**named, **prices, **{key(x.name): x for x in program.variables}}

    @cached_property
    def multipliers(self) -> dict[str, int]:
        """The place of each multiplier's constraint, by the name that kktlab prints."""
        return _places(self.program.lagrangian)

    @cached_property
    def parameters(self) -> set[str]:
        return {key(p.name) for p in self.program.statement.parameters}

    @cached_property
    def _by_convention(self) -> list[dict[str, int]]:
        statement = self.program.statement
        bare = replace(
            statement, constraints=tuple(replace(c, multiplier=None) for c in statement.constraints)
        )
        return [_places(Lagrangian(bare, convention)) for convention in CONVENTIONS.values()]

    def _schemes(self, names: Sequence[str]) -> Iterator[dict[str, int]]:
        """Yield ways to name the multipliers: the problem's own, other books', then by number."""
        yield self.multipliers
        stem = split(names[0])[0]
        if stem in _MULTIPLIER_LETTERS:
            yield from self._by_convention
            everything = range(len(self.program.constraints))
            without_bounds = self._by_convention[list(CONVENTIONS).index("kuhn-tucker")].values()
            for places in (everything, sorted(without_bounds)):
                yield {f"{stem}_{n}": k for n, k in enumerate(places, 1)}
                if len(places) == 1:
                    yield {stem: places[0]}

    def _known(self, name: str) -> str | None:
        """Return the name as the problem has it. An array with one entry needs no subscript."""
        alone = f"{name}_1" if f"{name}_2" not in self.own else name
        return next((n for n in (name, alone, name.lower(), name.upper()) if n in self.own), None)

    def is_array(self, name: str) -> bool:
        return f"{name}_2" in self.own or f"{name}_2" in self.multipliers

    def is_variable(self, name: str) -> bool:
        return isinstance(self.own.get(self._known(name) or ""), Symbol)

    def resolve(self, names: Sequence[str]) -> dict[str, Target]:
        """Return what each of an answer's names refers to."""
        found: dict[str, Target] = {}
        others = []
        for name in names:
            if known := self._known(name):
                found[name] = self.own[known]
            elif _VALUE_NAME.fullmatch(name) and name not in self.parameters:
                found[name] = None
            else:
                others.append(name)
        if found.get("u", 0) is None and "u" not in self.own and not others and self.multipliers:
            raise ParseError(
                "'u' has two readings: some books call a multiplier u, and some the utility. "
                f"Write {next(iter(self.multipliers))} or value."
            )
        if not others:
            return found
        spelt = [name if name in self.multipliers else name.lower() for name in others]
        for scheme in self._schemes(spelt):
            places = [scheme.get(name) for name in spelt]
            if None not in places and not set(places) & set(found.values()):
                return found | dict(zip(others, places, strict=True))
        raise self._unknown([name for name in others if name not in self.multipliers] or others)

    def _unknown(self, names: Sequence[str]) -> ParseError:
        variables = ", ".join(x.name for x in self.program.variables)
        prices = ", ".join(c.multiplier.name for c in self.program.constraints if not c.implicit)
        return ParseError(
            f"Cannot tell what '{excerpt(', '.join(names))}' refers to. "
            f"The variables are {excerpt(variables)}"
            + (f" and the multipliers are {excerpt(prices)}." if prices else ".")
        )


def _places(lagrangian: Lagrangian) -> dict[str, int]:
    return {key(p.multiplier.name): k for k, p in enumerate(lagrangian.priced) if not p.implicit}

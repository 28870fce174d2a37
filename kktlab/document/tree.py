"""What a result has to say, as data. Every output format is a renderer of this one tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeAlias


@dataclass(frozen=True)
class Math:
    """A formula, as Unicode text and as LaTeX."""

    text: str
    latex: str

    def math(self) -> "Math":
        return self


class Formula(Protocol):
    """Anything that can typeset itself, such as an expression or a relation."""

    def math(self) -> Math: ...


@dataclass(frozen=True)
class Sentence:
    """Words with formulas in their `{}` gaps. Nothing is typeset until someone reads it.

    The template is the program's own text; whatever came from a user goes in a gap.
    """

    template: str
    gaps: tuple["Inline", ...] = ()

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in parts(self))


Inline: TypeAlias = str | int | Formula | Sentence


def say(template: str, *gaps: Inline) -> Sentence:
    """Return a sentence.

    >>> str(say("{} has {} roots.", Math("x² = 1", "x^2 = 1"), 2))
    'x² = 1 has 2 roots.'
    """
    return Sentence(template, gaps)


def listing(items: Iterable[Inline], separator: str = ", ", last: str | None = None) -> Sentence:
    """Return the items in a row.

    >>> str(listing("abc", last=" and "))
    'a, b and c'
    """
    gaps = tuple(items)
    if last and len(gaps) > 1:
        return Sentence(separator.join(["{}"] * (len(gaps) - 1)) + last + "{}", gaps)
    return Sentence(separator.join(["{}"] * len(gaps)), gaps)


def parts(inline: Inline) -> Iterator[str | Math]:
    """Yield the plain words and the formulas of `inline`, in reading order."""
    if isinstance(inline, str | int):
        yield str(inline)
    elif isinstance(inline, Sentence):
        first, *others = inline.template.split("{}")
        yield first
        for gap, words in zip(inline.gaps, others, strict=True):
            yield from parts(gap)
            yield words
    else:
        yield inline.math()


@dataclass(frozen=True)
class Table:
    """Aligned columns. With no header it is a layout, such as labels beside formulas."""

    rows: tuple[tuple[Inline, ...], ...]
    header: tuple[Inline, ...] = ()


@dataclass(frozen=True)
class Matrix(Table):
    """Numbers in rows: a table in a terminal, and in brackets wherever formulas are typeset."""

    rows: tuple[tuple[Math, ...], ...]

    @property
    def is_narrow(self) -> bool:
        columns = zip(*self.rows, strict=True)
        return sum(2 + max(len(cell.text) for cell in column) for column in columns) <= 60

    def math(self) -> Math:
        text = ", ".join(f"({', '.join(cell.text for cell in row)})" for row in self.rows)
        body = r" \\ ".join(" & ".join(cell.latex for cell in row) for row in self.rows)
        array = rf"\begin{{array}}{{{'r' * len(self.rows[0])}}} {body} \end{{array}}"
        return Math(f"[{text}]", rf"\left[{array}\right]")


@dataclass(frozen=True)
class Display:
    """A formula on a line of its own."""

    formula: Formula


@dataclass(frozen=True)
class Step:
    """One step of an argument, with the steps or branches under it. A page may fold these away."""

    claim: Inline
    blocks: tuple["Block", ...] = ()


@dataclass(frozen=True)
class Section:
    """Blocks under a title of a word or two, which a terminal shows in the margin."""

    title: str
    blocks: tuple["Block", ...]


Block: TypeAlias = Sentence | Table | Display | Step | Section


@dataclass(frozen=True)
class Document:
    """The answer first, in sentences or tables; then the working, in sections."""

    blocks: tuple[Block, ...]

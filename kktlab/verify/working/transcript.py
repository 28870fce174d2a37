"""Reading working in which the multipliers have the student's names, and so unknown sizes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from kktlab.derive.lagrangian import Lagrangian
from kktlab.errors import KKTLabError, LimitError, ParseError
from kktlab.language import read_constraints, read_expression
from kktlab.model.arrays import Array
from kktlab.model.expr import ZERO, Expr, Symbol
from kktlab.model.names import GREEK, canonical
from kktlab.model.statement import Constraint

_LONGEST_WORKING = 10_000
_MOST_READINGS = 81
_SUBSCRIPT = r"_\{[^{}]*\}|_\w"
_INDEX = r"(?:_\{?|for (?:all )?)([a-z](?:, ?[a-z])*)\b"


@dataclass(frozen=True)
class Transcript:
    """A formula and some relations, in the problem's names and the student's `multipliers`."""

    formula: Expr
    relations: tuple[Constraint, ...]
    multipliers: tuple[Symbol, ...]

    def map(self, change: Callable[[Expr], Expr]) -> "Transcript":
        relations = tuple(c.map(change) for c in self.relations)
        return Transcript(change(self.formula), relations, self.multipliers)


def checked_text(text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ParseError("There is no working here. Give it as text.")
    if len(text) > _LONGEST_WORKING:
        raise LimitError(f"The working is over {_LONGEST_WORKING:,} characters long. Shorten it.")
    return text.replace("$", " ").strip()


def without_name(text: str) -> str:
    """Drop the "L(x, λ) =" from the front of a formula."""
    return re.sub(r"^\s*(?:\\math\w+ ?)?\{?\\?[^\W\d]\w*\}?\s*(?:\([^()]*\))?\s*:?=", "", text)


def transcripts(
    lagrangian: Lagrangian, formula: str, relations: str, multipliers: Sequence[Symbol] = ()
) -> list[Transcript]:
    """Return every reading of the texts: one for each workable choice of the new names' sizes."""
    statement = lagrangian.statement
    nodes = (node for expr in statement.expressions() for node in expr.walk())
    data = {Symbol(n.name, n.shape): n for n in nodes if isinstance(n, Array) and n.name}
    known = [*statement.variables, *statement.parameters, *data]
    ours = [*multipliers, *(p.multiplier for p in lagrangian.priced)]
    found, errors = [], []
    for arrays in islice(_array_choices(ours, f"{formula} {relations}", known), _MOST_READINGS):
        symbols = [*known, *arrays]
        try:
            expr = read_expression(formula, symbols, new_names=True) if formula else ZERO
            listed = read_constraints(relations, symbols, new_names=True) if relations else ()
            found.append(_transcript(expr, listed, known).map(lambda e: e.replace(data)))
        except KKTLabError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def _transcript(
    formula: Expr, relations: tuple[Constraint, ...], known: list[Symbol]
) -> Transcript:
    if formula.shape:
        raise ParseError(f"{formula} is not a single number. Check the sums and the transposes.")
    used = set(formula.symbols)
    for c in relations:
        used |= c.relation.symbols - {r.index for r in c.ranges}
    new = sorted(used - set(known), key=lambda s: (len(s.name), canonical(s.name)))
    return Transcript(formula, relations, tuple(new))


def _array_choices(
    ours: Iterable[Symbol], text: str, known: Iterable[Symbol]
) -> Iterator[list[Symbol]]:
    """Yield ways to give the new letters the sizes of the problem's multipliers."""
    own = {canonical(m.name): m.shape for m in ours}
    shapes = list(dict.fromkeys(own.values()))
    if not any(shapes):
        yield []
        return
    indices = {i.strip() for group in re.findall(_INDEX, text) for i in group.split(",")}
    taken = {canonical(s.name) for s in known} | indices | set("TR")
    words = re.findall(r"[A-Za-z]+|[Α-ωµ]", re.sub(_SUBSCRIPT, " ", text))
    names = [n for n in dict.fromkeys(map(canonical, words)) if n not in taken]
    names = [n for n in names if n in GREEK or n in own or len(n) == 1]
    options = [dict.fromkeys([own.get(name, shapes[0]), *shapes]) for name in names]
    for choice in product(*options):
        yield [Symbol(name, shape) for name, shape in zip(names, choice, strict=True)]

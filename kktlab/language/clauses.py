"""The flat list of clauses and marks, sorted under headings with their ranges and labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kktlab.errors import LimitError
from kktlab.language.idioms import SENSES
from kktlab.language.ranges import Typed, typed_range
from kktlab.language.scripts import parts_of
from kktlab.language.syntax import SEPARATORS, Fault, Node, at, joined, two_readings
from kktlab.language.words import DECLARING, HEADINGS
from kktlab.model.statement import Trait

_MOST_RANGES = 20


@dataclass
class Clause:
    node: Node
    heading: str
    ranges: list[Typed] = field(default_factory=list)  # those of its line
    label: Node | None = None
    traits: set[str] = field(default_factory=set)
    follows_comma: bool = False
    is_listed: bool = False  # it is the x of "x, y in R^n"

    @property
    def sides(self) -> Sequence[Node]:
        return self.node.parts[::2] if self.node.type == "clause" else [self.node]

    @property
    def signs(self) -> Sequence[Node]:
        return self.node.parts[1::2] if self.node.type == "clause" else []


def is_name(node: Node) -> bool:
    base, scripts = parts_of(node)
    return base.type == "NAME" and all(sign == "_" for sign, _ in scripts)


def sorted_clauses(parts: Sequence[Node], heading: str) -> list[Clause]:
    found: list[Clause] = []
    line: list[Clause] = []  # the clauses that a range would apply to
    ranges: list[Typed] = []
    after_for, parts = False, list(_unbracketed(parts))
    for i, part in enumerate(parts):
        if part.type == "MARK":
            heading = _after_mark(part, heading, found, at(parts, i + 1))
            after_for = part.value == "for" or (after_for and part.value in ("and", "label"))
            if part.value in ("line", ";", *HEADINGS) and not _is_range_next(parts, i):
                line, ranges = [], []
        elif part.type == "COMMA":
            continue
        elif span := typed_range(part, after_for or _bounds_an_index(part, line)):
            if len(ranges) > _MOST_RANGES:
                raise Fault(part, "This line has too many ranges. Split it.", LimitError)
            shared = [(index, span[1], span[2]) for index, _, stop in ranges if stop is None]
            ranges[:] = [r for r in ranges if r[2] is not None] + shared + [span]
        elif after_for and part.type == "NAME" and not _starts_list(parts, i):
            ranges.append((part, None, None))
        else:
            if line and ranges:
                line, ranges = [], []
            line.append(
                Clause(part, heading, ranges, follows_comma=at(parts, i - 1).type == "COMMA")
            )
            found.append(line[-1])
            after_for, heading = False, "subject to" if heading in SENSES else heading
    return _with_lists_shared(found)


def _unbracketed(parts: Sequence[Node]) -> Iterator[Node]:
    """Yield the parts, with the relations in {a ≤ b, c ≤ d} out of their brackets."""
    for part in parts:
        inner = list(_unbracketed(part.parts[1:-1])) if part.is_("group", *"([{", "\\{") else []
        yield from inner if any(node.type == "clause" for node in inner) else [part]


def _bounds_an_index(clause: Node, line: Sequence[Clause]) -> bool:
    """Say whether the i of 1 ≤ i ≤ n is a subscript in the constraint before it."""
    index = at(clause.parts, 2)
    if not (line and index.is_("NAME", *"ijkt")):
        return False
    scripts = (s for node in line[-1].node.walk() for sign, s in parts_of(node)[1] if sign == "_")
    return any(index.value in token.value for script in scripts for token in script.walk())


def _is_range_next(parts: Sequence[Node], i: int) -> bool:
    following = at(parts, i + 1)
    if following.is_("MARK", "for"):  # unless it leads its own constraint, as in "for all i: …"
        return all(
            p.type != "clause" or typed_range(p, True) for p in parts[i + 2 : i + 5 : 2]
        ) or at(parts, i + 3).value in ("line", "")
    return typed_range(following, is_expected=False) is not None


def _starts_list(parts: Sequence[Node], i: int) -> bool:
    """Say whether a name after "for" is the x of "…, x, y >= 0" rather than an index."""
    return at(parts, i - 1).type == "COMMA" and parts[i].value not in "ijklmnst"


def _after_mark(mark: Node, heading: str, found: list[Clause], following: Node) -> str:
    """Apply a mark to the clause before it, and return the heading that then holds."""
    if mark.value in SENSES and any(clause.heading in SENSES for clause in found):
        raise Fault(mark, "A problem has one objective. Remove this one, or solve it by itself.")
    if heading in SENSES and mark.value in HEADINGS:
        raise Fault(mark, "The objective is missing before this. Write it, as in 'min x^2 + y^2'.")
    if mark.value in HEADINGS:
        is_aside = mark.value == "where" and heading in DECLARING
        return heading if is_aside else mark.value
    if mark.value == "label":
        if not found or found[-1].label:
            raise Fault(mark, "A constraint takes one multiplier. Remove this one.")
        found[-1].label = mark.parts[0]
    elif mark.value in ("free", *Trait):
        if not found or following.type not in SEPARATORS:
            raise Fault(
                mark, f"'{mark.value}' comes after the name that it describes. Move it there."
            )
        found[-1].traits.add(mark.value)
    return heading


def _with_lists_shared(clauses: list[Clause]) -> list[Clause]:
    """Rewrite "x, y >= 0" and "0 <= x, y <= 1" as a clause for each name."""
    bounds = Counter(_bounded(clause) for clause in clauses)
    names: list[Clause] = []
    before = None  # the clause before the list
    for clause in clauses:
        if names and names[0].ranges is not clause.ranges:  # a list ends with its line
            names = []
        if clause.heading in SENSES or not is_name(clause.sides[0]):
            names, before = [], clause
        elif not (clause.signs or clause.traits):
            names.append(clause)
        else:
            _share(clause, names, before if _is_box(before, clause, bounds) else None)
            names, before = [], clause
    return clauses


def _share(last: Clause, names: list[Clause], first: Clause | None) -> None:
    if names and last.label:
        message = f"This label stands for {len(names) + 1} constraints. Write each with its own."
        raise Fault(last.label, message)
    lower, upper = first.node.parts[:2] if first else [], last.node.parts[1:] if last.signs else []
    for name in names:
        name.traits, name.is_listed = set(last.traits), True
        name.node = joined("clause", [*lower, name.node, *upper]) if upper else name.node
    if first:
        first.node = joined("clause", [*first.node.parts, *upper])
        last.node = joined("clause", [*lower, *last.node.parts])


def _bounded(clause: Clause) -> tuple[str, ...]:
    """Return the spelling of the name that a clause compares with a number, if that is all."""
    if len(clause.signs) != 1 or clause.signs[0].value not in ("<", "<=", ">", ">="):
        return ()
    for name, other in (clause.sides, clause.sides[::-1]):
        if is_name(name) and all(token.type != "NAME" for token in other.walk()):
            return tuple(token.value for token in name.walk() if not token.parts)
    return ()


def _is_box(first: Clause | None, last: Clause, bounds: Counter[tuple[str, ...]]) -> bool:
    """Say whether "0 ≤ x" and "y ≤ 1" are the ends of "0 ≤ x, y ≤ 1", which bounds both names."""
    if first is None or first.ranges is not last.ranges or first.label or last.label:
        return False
    signs = [sign.value for sign in (*first.signs, *last.signs)]
    x, y = _bounded(first), _bounded(last)
    if not (x and is_name(first.sides[1]) and last.follows_comma and x != y and len(signs) == 2):
        return False
    others = (bounds[x] > 1) + (bool(y) and bounds[y] > 1)
    if not set(signs) <= {"<", "<="} or others == 2 or (not y and (others or last.sides[1].parts)):
        return False
    if others:
        place = joined("clause", [first.node, last.node])
        raise two_readings(place, "a ≤ x, y ≤ b", "a ≤ x ≤ b, a ≤ y ≤ b", "x ≥ a, y ≤ b")
    return True

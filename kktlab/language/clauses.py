"""The flat list of clauses and marks, sorted under headings with their ranges and labels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

from kktlab.errors import LimitError
from kktlab.language import limits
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
    subscripts = cache(lambda: _subscripts(parts))
    for i, part in enumerate(parts):
        if part.type == "MARK":
            heading = _after_mark(part, heading, found, at(parts, i + 1))
            after_for = part.value == "for" or (after_for and part.value in ("and", "label"))
            if part.value in ("line", ";", *HEADINGS) and not _is_range_next(parts, i):
                line, ranges = [], []
        elif part.type == "COMMA":
            continue
        elif (span := typed_range(part)) and _is_index(span[0], part, after_for, subscripts):
            if len(ranges) > _MOST_RANGES:
                raise Fault(part, "This line has too many ranges. Split it.", LimitError)
            shared = [(index, span[1], span[2]) for index, _, stop in ranges if stop is None]
            ranges[:] = [r for r in ranges if r[2] is not None] + shared + [span]
        elif after_for and part.type == "NAME" and _is_index(part, part, True, subscripts):
            ranges.append((part, None, None))
        else:
            if line and ranges:
                line, ranges = [], []
            line.append(
                Clause(part, heading, ranges, follows_comma=at(parts, i - 1).type == "COMMA")
            )
            found.append(line[-1])
            after_for, heading = False, "subject to" if heading in SENSES else heading
    return _with_lists_shared(_with_domains_as_constraints(found))


def _with_domains_as_constraints(clauses: list[Clause]) -> list[Clause]:
    """Let min_{x + y = 1, x ≥ 0} declare nothing, since it does not list the variables."""
    domain = [clause for clause in clauses if clause.heading in ("over", "under")]
    if all(clause.signs and clause.signs[0].value != "in" for clause in domain) and any(
        not any(map(is_name, clause.sides)) for clause in domain
    ):
        for clause in domain:
            clause.heading = "subject to"
    return clauses


def _unbracketed(parts: Sequence[Node]) -> Iterator[Node]:
    """Yield the parts, with the relations in {a ≤ b, c ≤ d} out of their brackets."""
    for part in parts:
        inner = list(_unbracketed(part.parts[1:-1])) if part.is_("group", *"([{", "\\{") else []
        yield from inner if any(node.type == "clause" for node in inner) else [part]


def _subscripts(parts: Sequence[Node]) -> set[str]:
    """Return the letters that occur in subscripts."""
    nodes = (node for part in parts for node in part.walk())
    scripts = (script for node in nodes for sign, script in parts_of(node)[1] if sign == "_")
    words = {token.value for script in scripts for token in script.walk() if token.type == "NAME"}
    return words.union(*words)


def _is_index(name: Node, part: Node, after_for: bool, subscripts: Callable[[], set[str]]) -> bool:
    """Tell an index from a variable: "for 1 ≤ i ≤ n" is a range, but "for 1 ≤ x ≤ 2" is not."""
    if len(part.parts) == 3:  # i = 1..n
        return (after_for and name.value in tuple("ijk")) or name.value in subscripts()
    return name.value in tuple("ijklnst" if after_for else "ijk") and name.value in subscripts()


def _is_range_next(parts: Sequence[Node], i: int) -> bool:
    """Say whether the next line holds only a range, which is then that of the line before."""
    rest = list(takewhile(lambda part: part.value not in ("line", ";"), parts[i + 1 : i + 12]))
    clauses = [part for part in rest if part.type not in SEPARATORS]
    is_led = at(rest, 0).is_("MARK", "for")
    return bool(clauses) and all(
        (is_led and c.type == "NAME") or (typed_range(c) and (is_led or len(c.parts) == 3))
        for c in clauses
    )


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
            _refuse_list_in_a_side(before, clause)
            _share(clause, names, before if _is_box(before, clause, bounds) else None)
            names, before = [], clause
    return clauses


def _share(last: Clause, names: list[Clause], first: Clause | None) -> None:
    if names and last.label:
        message = f"This label stands for {len(names) + 1} constraints. Write each with its own."
        raise Fault(last.label, message)
    if len(names) * (last.node.end - last.node.start) > limits.LENGTH:
        raise Fault(last.node, "Too many names share this long bound. Split the list.", LimitError)
    lower, upper = first.node.parts[:2] if first else [], last.node.parts[1:] if last.signs else []
    for name in names:
        name.traits, name.is_listed = set(last.traits), True
        name.node = joined("clause", [*lower, name.node, *upper]) if upper else name.node
    if first:
        first.node = joined("clause", [*first.node.parts, *upper])
        last.node = joined("clause", [*lower, *last.node.parts])


def _refuse_list_in_a_side(first: Clause | None, last: Clause) -> None:
    """Refuse "x + y ≤ 4 x, y ≥ 0", where a comma seems to be missing after the 4."""
    if first is None or not first.signs or not last.follows_comma:
        return
    row = first.sides[-1].parts if first.sides[-1].type == "term" else ()
    if len(row) == 2 and row[0].type == "NUMBER" and row[1].spaced and is_name(row[1]):
        number, name = row[0].value, row[1].value
        if any(token.value == name for token in first.sides[0].walk()):
            raise two_readings(row[1], f"{number} {name}", f"{number}*{name}", f"{number}, {name}")


def _bounded(clause: Clause) -> tuple[str, ...]:
    """Return the spelling of the name that a clause compares with a number, if that is all."""
    if len(clause.signs) != 1 or clause.signs[0].value not in ("<", "<=", ">", ">="):
        return ()
    for name, other in (clause.sides, clause.sides[::-1]):
        if is_name(name) and all(token.type != "NAME" for token in other.walk()):
            return _spelling(name)
    return ()


def _spelling(node: Node) -> tuple[str, ...]:
    return tuple(token.value for token in node.walk() if not token.parts)


def _is_box(first: Clause | None, last: Clause, bounds: Counter[tuple[str, ...]]) -> bool:
    """Say whether "0 ≤ x" and "y ≤ 1" are the ends of "0 ≤ x, y ≤ 1", which bounds both names."""
    if first is None or first.ranges is not last.ranges or first.label or last.label:
        return False
    signs = [sign.value for sign in (*first.signs, *last.signs)]
    x, y = _bounded(first), _bounded(last)
    is_new = x not in (y, _spelling(last.sides[0]))
    if not (x and is_name(first.sides[1]) and last.follows_comma and is_new and len(signs) == 2):
        return False
    others = (bounds[x] > 1) + (bool(y) and bounds[y] > 1)
    if not set(signs) <= {"<", "<="} or others == 2 or (not y and (others or last.sides[1].parts)):
        return False
    if others:
        place = joined("clause", [first.node, last.node])
        raise two_readings(place, "a ≤ x, y ≤ b", "a ≤ x ≤ b, a ≤ y ≤ b", "x ≥ a, y ≤ b")
    return True

"""The flat list of clauses and marks, sorted under headings with their ranges and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kktlab.language.idioms import SENSES
from kktlab.language.ranges import Typed, typed_range
from kktlab.language.scripts import parts_of
from kktlab.language.syntax import NOTHING, SEPARATORS, Fault, Node, at, joined
from kktlab.language.words import DECLARING, HEADINGS
from kktlab.model.statement import Trait


@dataclass
class Clause:
    node: Node
    heading: str
    ranges: list[Typed] = field(default_factory=list)  # those of its line
    label: Node | None = None
    traits: set[str] = field(default_factory=set)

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
    after_for = False
    for i, part in enumerate(parts):
        if part.type == "MARK":
            heading = _after_mark(part, heading, found, at(parts, i + 1))
            after_for = part.value == "for" or (after_for and part.value in ("and", "label"))
            if part.value in ("line", ";", *HEADINGS) and not _is_range_next(parts, i):
                line, ranges = [], []
        elif part.type == "COMMA":
            continue
        elif span := typed_range(part, after_for):
            shared = [(index, span[1], span[2]) for index, _, stop in ranges if stop is None]
            ranges[:] = [r for r in ranges if r[2] is not None] + shared + [span]
        elif after_for and part.type == "NAME" and not _starts_list(parts, i):
            ranges.append((part, None, None))
        else:
            if line and ranges:
                line, ranges = [], []
            line.append(Clause(part, heading, ranges))
            found.append(line[-1])
            after_for, heading = False, "subject to" if heading in SENSES else heading
    return _with_lists_shared(found)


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
    found: list[Clause] = []
    names: list[Clause] = []
    for clause in [*clauses, Clause(NOTHING, "")]:
        if names and names[0].ranges is not clause.ranges:  # a list ends with its line
            found, names = found + names, []
        if is_name(clause.node) and clause.heading not in SENSES and not clause.traits:
            names.append(clause)
            continue
        if is_name(clause.sides[0]) and clause.heading not in SENSES:
            lower = _lower_bound(found, clause)
            for name in names:
                name.traits = clause.traits
                if clause.signs:
                    name.node = joined("clause", [*lower, name.node, *clause.node.parts[1:]])
            if lower:
                found[-1].node = joined("clause", [*found[-1].node.parts, *clause.node.parts[1:]])
                clause.node = joined("clause", [*lower, *clause.node.parts])
        found += [*names, clause]
        names = []
    return found[:-1]


def _lower_bound(found: list[Clause], last: Clause) -> Sequence[Node]:
    """Return the "0 <=" of "0 <= x, y <= 1"."""
    if not found or found[-1].ranges is not last.ranges or found[-1].label:
        return ()
    first = found[-1]
    signs = [sign.value for sign in (*first.signs, *last.signs)]
    if len(first.signs) != 1 or len(signs) != 2 or not set(signs) <= {"<", "<="}:
        return ()
    is_number = all(t.type != "NAME" for t in first.sides[0].walk())
    return first.node.parts[:2] if is_number and is_name(first.sides[1]) else ()

"""A term's factors, read from left to right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kktlab.language.syntax import Node, at

if TYPE_CHECKING:
    from kktlab.language.expressions import Reader


def base_of(node: Node) -> Node:
    """Return a factor without its scripts."""
    return node.parts[0] if node.type == "factor" else node


def is_operator(node: Node) -> bool:
    """Say whether a factor acts on those after it, as ln and Σ do."""
    return base_of(node).type in ("FUNCTION", "SUM")


@dataclass
class Row:
    reader: "Reader"
    nodes: Sequence[Node]
    place: int = 0

    @property
    def next(self) -> Node:
        return at(self.nodes, self.place)

    @property
    def last(self) -> Node:
        return self.nodes[self.place - 1]

    @property
    def has_neighbour(self) -> bool:
        """Whether a factor comes next, with no sign before it."""
        return self.next.type not in ("NOTHING", "TIMES")

    def take(self) -> Node:
        self.place += 1
        return self.last

    def typed_from(self, node: Node) -> str:
        return self.reader.typed(node, self.nodes[-1])

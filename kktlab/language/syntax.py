"""Tokens, the tree that the grammar makes of them, and errors that point into the text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from kktlab.errors import KKTLabError, LimitError, ParseError


class Node:
    """A token (its type in capitals) or a rule of the grammar, and where it stands in the text."""

    __slots__ = ("end", "parts", "spaced", "start", "type", "value")

    def __init__(
        self,
        type: str,
        value: str,
        start: int,
        end: int,
        spaced: int = 0,
        parts: Sequence["Node"] = (),
    ) -> None:
        self.type, self.value, self.start, self.end = type, value, start, end
        self.spaced, self.parts = spaced, parts  # what comes before it: 0, SPACE or GAP

    def retyped(self, type: str, value: str) -> "Node":
        return Node(type, value, self.start, self.end, self.spaced)

    def is_(self, type: str, *values: str) -> bool:
        return self.type == type and self.value in values

    @property
    def items(self) -> Sequence["Node"]:
        """What the commas of a group separate."""
        return self.parts[1:-1:2]

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting.extend(reversed(node.parts))


SPACE, GAP = 1, 2  # a gap is \quad, a line break or a run of spaces
NOTHING = Node("NOTHING", "", 0, 0)
STRAY_DOTS = "Dots stand in a range, i = 1..n, or a sum, x_1 + ... + x_n. Write the rest out."
STARTS_VALUE = frozenset({"NUMBER", "NAME", "OPEN", "FUNCTION", "CALL", "SUM", "PAIR"})
ENDS_VALUE = frozenset({"NUMBER", "NAME", "CLOSE", "PRIME"})
SEPARATORS = frozenset({"MARK", "COMMA", "NOTHING"})


def joined(type: str, parts: Sequence[Node]) -> Node:
    first = parts[0] if parts else NOTHING
    end = parts[-1].end if parts else 0
    return Node(type, first.value, first.start, end, first.spaced, parts)


def at(tokens: Sequence[Node], i: int) -> Node:
    return tokens[i] if 0 <= i < len(tokens) else NOTHING


class Fault(Exception):
    """An error at a node. `pointing_into` turns it into the KKTLabError that the user sees."""

    def __init__(self, node: Node, message: str, kind: type[KKTLabError] = ParseError) -> None:
        super().__init__(message)
        self.node, self.kind = node, kind


def two_readings(node: Node, typed: str, one: str, other: str) -> Fault:
    typed, one, other = (s if len(s) < 60 else f"{s[:28]}…{s[-28:]}" for s in (typed, one, other))
    return Fault(node, f"{typed} has two readings: {one} or {other}. Write the one that you mean.")


@contextmanager
def pointing_into(text: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        message = re.sub(r"(\w{40})\w+", r"\1…", str(fault))  # a name may be of any length
        if fault.node is not NOTHING:
            message += f"\n{_excerpt(text, fault.node)}"
        # Control characters in the text must not reach a terminal.
        safe = "".join(c if c.isprintable() or c == "\n" else " " for c in message)
        raise fault.kind(safe) from None
    except RecursionError:
        raise LimitError("This is nested too deeply. Write it with fewer levels.") from None


def _excerpt(text: str, node: Node) -> str:
    """Return the line that holds a node, cut to fit a terminal, with carets under the node."""
    first = text.rfind("\n", 0, node.start) + 1
    line, column = text[first:].partition("\n")[0], node.start - first
    if column > 50:
        line, column = "…" + line[column - 40 :], 41
    line = line if len(line) <= 70 else line[:69] + "…"
    number = text.count("\n", 0, first) + 1
    margin = f"  {number} | " if "\n" in text.strip() else "  "
    carets = "^" * max(1, min(node.end - node.start, len(line) - column))
    return f"{margin}{line}\n{' ' * (len(margin) + column)}{carets}"


@cache
def _parser() -> Any:
    from lark import Lark

    rules = ("start", "clause", "side", "sum", "term", "factor", "group", "applied")
    builder: Any = SimpleNamespace(**{rule: partial(joined, rule) for rule in rules})
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=builder, keep_all_tokens=True)


def parsed(tokens: Sequence[Node]) -> Sequence[Node]:
    """Return the clauses, with the marks and commas between them."""
    from lark import UnexpectedToken

    feed = _parser().parse_interactive("").feed_token
    before = token = NOTHING
    try:
        for token in tokens:
            feed(token)
            before = token
        token = Node("$END", "", before.end, before.end)
        tree: Node = feed(token)
    except UnexpectedToken:
        raise _unexpected(before, token) from None
    return tree.parts


def _unexpected(before: Node, token: Node) -> Fault:
    if "DOTS" in (before.type, token.type):
        return Fault(token if token.type == "DOTS" else before, STRAY_DOTS)
    if before.type in SEPARATORS or before.type == "OPEN":
        return Fault(token, "A number, a name or a bracket is missing before this. Add it.")
    if before.type not in ENDS_VALUE:
        return Fault(before, "A number, a name or a bracket is missing after this. Add it.")
    return Fault(token, "This cannot stand here. Check the brackets and operators before it.")

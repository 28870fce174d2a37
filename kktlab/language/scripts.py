"""Taking apart what is raised and lowered in a tree."""

from collections.abc import Sequence

from kktlab.errors import LimitError
from kktlab.language import limits
from kktlab.language.syntax import Fault, Node, joined
from kktlab.model.names import GREEK

Script = tuple[str, Node]  # "^", "_" or "'", and what is raised or lowered


def parts_of(node: Node) -> tuple[Node, list[Script]]:
    """Return a factor's base and its scripts."""
    if node.type != "factor":
        return node, []
    if len(node.parts) > 2 * limits.NESTING:
        raise Fault(node, "This has too many subscripts or exponents. Use fewer.", LimitError)
    scripts, rest = [], iter(node.parts[1:])
    for sign in rest:
        script = sign if sign.type == "PRIME" else next(rest)
        if script.type == "SIGN":
            script = joined("sum", [script, next(rest)])
        scripts.append(("'" if sign.type == "PRIME" else sign.value, script))
    return node.parts[0], scripts


def bare(node: Node) -> Node:
    """Return what is inside LaTeX's braces."""
    while node.type == "group" and node.value == "{" and len(node.parts) == 3:
        node = node.parts[1]
    return node


def listed(script: Node) -> Sequence[Node]:
    return script.items if script.type == "group" and script.value in "{([" else [script]


def index_nodes(script: Node) -> list[Node]:
    """Return the indices in a subscript: both {i,j} and {ij} hold two."""
    found: list[Node] = []
    for item in listed(script):
        if item.type == "NAME" and len(item.value) <= 3 and item.value not in GREEK:
            found += [
                item.retyped("NUMBER" if c.isdigit() else "NAME", c) for c in _letters(item.value)
            ]
        elif item.type == "term" and all(part.type == "NAME" for part in item.parts):
            found += item.parts
        else:
            found.append(item)
    return found


def _letters(word: str) -> list[str]:
    return list(word) if word.isalpha() else [word]

"""Reading an answer in cases: "if m ≥ 1: x = 1/p, y = m − 1; otherwise x = m/p, y = 0"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from kktlab.errors import KKTLabError, LimitError, ParseError
from kktlab.language import read_relations
from kktlab.model.statement import Relation
from kktlab.verify.answer import Answer
from kktlab.verify.naming import Names
from kktlab.verify.notation import excerpt, split
from kktlab.verify.reading import LONGEST_ANSWER, read_answer

_MOST_CASES = 16
_HAS_CASES = re.compile(r"\b(?:if|otherwise|else)\b|[<>≤≥≠]|\\[lg]eq?\b", re.IGNORECASE)
_JOINING_WORDS = re.compile(r"\b(?:if|when|for|then|and)\b|\.(?=\s|$)", re.IGNORECASE)
_OTHERWISE = re.compile(r"\b(?:otherwise|else)\b(?!\s+if\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Case:
    condition: tuple[Relation, ...] | None  # None for "otherwise"
    answer: Answer


def read_cases(given: Any, names: Names) -> list[Case]:
    """Return each case with its condition, which may stand before it or after it."""
    if not isinstance(given, str) or len(given) > LONGEST_ANSWER or not _HAS_CASES.search(given):
        return [Case(None, read_answer(given, names))]
    runs = [
        (kind, [item for _, item in run])
        for kind, run in groupby(_items(given, names), lambda pair: pair[0])
    ]
    if len(runs) > 2 * _MOST_CASES:
        raise LimitError(f"The answer has more than {_MOST_CASES} cases. Give fewer.")
    cases = []
    for k in range(0, len(runs), 2):
        pair = dict(runs[k : k + 2])
        if len(pair) < 2 or "answer" not in pair:
            raise ParseError(
                f"Cannot tell the cases in '{excerpt(given)}' apart. Write them as in "
                "'if m >= 1: x = 1; otherwise x = m'."
            )
        condition = tuple(r for item in pair["if"] for r in item) if "if" in pair else None
        cases.append(Case(condition, read_answer(", ".join(pair["answer"]), names)))
    return cases


def _items(text: str, names: Names) -> Iterator[tuple[str, Any]]:
    """Yield each part of the text: a condition, the word otherwise, or part of an answer."""
    text = re.sub(r"\belse\s+(?=if\b)|\$", " ", text)
    text = _JOINING_WORDS.sub(";", _OTHERWISE.sub(";otherwise;", text))
    for item in filter(None, split(text, ",;:\n")):
        relations: tuple[Relation, ...] = ()
        with suppress(KKTLabError):  # only a condition is about the parameters alone
            relations = read_relations(item, names.program.statement.parameters)
        yield (
            ("if", relations)
            if relations
            else ("otherwise" if item == "otherwise" else "answer", item)
        )

"""Marking a class: solve once, check each distinct answer once, and count the mistakes."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from typing import Any

from kktlab.document import Block, Document, Explained, Inline, Section, Table, listing, say
from kktlab.errors import KKTLabError
from kktlab.tables import read_table, write_table
from kktlab.verify.checker import Checker
from kktlab.verify.gradebook import Gradebook, gradebook
from kktlab.verify.notation import excerpt
from kktlab.verify.verdict import Code

_ANSWERS_PER_TASK = 50  # each task carries a copy of the solution
_LONGEST_FEEDBACK = 2000


class Outcome(StrEnum):
    CORRECT = "correct"
    INCORRECT = "incorrect"
    UNDECIDED = "undecided"
    UNREADABLE = "unreadable"
    BLANK = "blank"


@dataclass(frozen=True)
class Mark:
    """The verdict on one row, as plain text."""

    outcome: Outcome
    feedback: str = ""
    codes: tuple[Code, ...] = ()  # the first thing wrong comes first


@dataclass(frozen=True, repr=False)
class Marks(Explained):
    """A marked gradebook. It prints as a summary; `write` saves the table."""

    book: Gradebook
    answers: tuple[str, ...]
    marks: tuple[Mark, ...]

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(mark.outcome for mark in self.marks)

    @property
    def mistakes(self) -> Counter[Code]:
        """How many wrong answers lead with each finding."""
        return Counter(m.codes[0] for m in self.marks if m.outcome is Outcome.INCORRECT)

    @property
    def rows(self) -> list[list[str]]:
        """The table as it was read, header first, with three more columns."""
        book = self.book
        width = max(map(len, [book.header, *book.rows]))
        taken = {cell.strip().casefold() for cell in book.header}
        added = [_unused(name, taken) for name in ("verdict", "findings", "feedback")]
        more = [added, *([m.outcome.value, " ".join(m.codes), m.feedback] for m in self.marks)]
        return [
            [*row, *[""] * (width - len(row)), *extra]
            for row, extra in zip([book.header, *book.rows], more, strict=True)
        ]

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the table, with any title above it, to a .csv, .tsv or .xlsx file."""
        write_table(path, [*self.book.above, *self.rows], self.book.separator)

    def document(self) -> Document:
        counts = [f"{self.outcomes[o]} {o}" for o in Outcome if self.outcomes[o]]
        total = f"{len(self.marks)} row{'s' * (len(self.marks) != 1)}"
        headings = listing(excerpt(self.book.header[k]) for k in self.book.columns)
        blocks: list[Block] = [
            say("{}: {}.", total, listing(counts or ["nothing to mark"])),
            Section("Read from", (say("{}", headings),)),
        ]
        if mistakes := [self._commonest(code, n) for code, n in self.mistakes.most_common()]:
            table = Table(tuple(mistakes), ("rows", "first mistake", "most often"))
            blocks.append(Section("Mistakes", (table,)))
        return Document(tuple(blocks))

    def _commonest(self, code: Code, rows: int) -> tuple[Inline, ...]:
        pairs = zip(self.answers, self.marks, strict=True)
        answers = Counter(answer for answer, mark in pairs if mark.codes[:1] == (code,))
        return rows, code.value, excerpt(answers.most_common(1)[0][0])

    def as_data(self) -> dict[str, Any]:
        return {
            "rows": len(self.marks),
            "columns": [self.book.header[k] for k in self.book.columns],
            "outcomes": {outcome.value: self.outcomes[outcome] for outcome in Outcome},
            "mistakes": {code.value: n for code, n in self.mistakes.most_common()},
        }


def _unused(name: str, taken: set[str]) -> str:
    options = (name if n == 1 else f"{name} {n}" for n in count(1))
    return next(option for option in options if option not in taken)


def grade(
    checker: Checker,
    path: str | os.PathLike[str],
    column: str | None = None,
    sheet: str | None = None,
    jobs: int | None = None,
) -> Marks:
    """Mark every row of a gradebook. joblib spreads the work, on whichever backend is chosen."""
    from joblib import Parallel, delayed

    book = gradebook(read_table(path, sheet), checker.names, column)
    found = [_answer(book, row, checker) for row in book.rows]
    distinct = list(dict.fromkeys(answer for answer in found if isinstance(answer, str)))
    checker.prepare()
    tasks = [
        distinct[k : k + _ANSWERS_PER_TASK] for k in range(0, len(distinct), _ANSWERS_PER_TASK)
    ]
    done = Parallel(n_jobs=jobs)(delayed(_mark_all)(checker, task) for task in tasks)
    known = dict(zip(distinct, (mark for marks in done for mark in marks), strict=True))
    return Marks(
        book,
        tuple(answer if isinstance(answer, str) else "" for answer in found),
        tuple(known[answer] if isinstance(answer, str) else answer for answer in found),
    )


def _answer(book: Gradebook, row: Sequence[str], checker: Checker) -> str | Mark:
    """Return a row's answer, or its mark if there is none to check."""
    try:
        return book.answer_in(row, checker.names) or Mark(Outcome.BLANK)
    except KKTLabError as error:
        return _unreadable(error)


def _mark_all(checker: Checker, answers: Sequence[str]) -> list[Mark]:
    return [_mark(checker, answer) for answer in answers]


def _mark(checker: Checker, answer: str) -> Mark:
    try:
        verdict = checker.verify(answer)
        outcomes = {True: Outcome.CORRECT, False: Outcome.INCORRECT, None: Outcome.UNDECIDED}
        codes = tuple(dict.fromkeys(finding.code for finding in verdict.findings))
        return Mark(outcomes[verdict.correct], _shortened(verdict.feedback), codes)
    except KKTLabError as error:
        return _unreadable(error)
    except Exception as error:  # a fault of ours must not cost the rest of the class its marks
        words = f"kktlab failed on this answer ({type(error).__name__}). Mark it by hand."
        return Mark(Outcome.UNDECIDED, words, (Code.UNDECIDED,))


def _unreadable(error: KKTLabError) -> Mark:
    lines = (line.strip() for line in str(error).splitlines())
    return Mark(
        Outcome.UNREADABLE, _shortened(" ".join(line for line in lines if line.strip("^~")))
    )


def _shortened(feedback: str) -> str:
    return feedback if len(feedback) <= _LONGEST_FEEDBACK else feedback[:_LONGEST_FEEDBACK] + "…"

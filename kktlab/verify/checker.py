"""From an answer to its verdict. One Checker serves any number of answers, and solves once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from flint import fmpq

from kktlab.deadline import Deadline, OutOfTime
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, listing, say
from kktlab.errors import LimitError
from kktlab.model.expr import Symbol
from kktlab.model.values import Undecided
from kktlab.solve import solve
from kktlab.solve.phrases import bracketed, located
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status
from kktlab.verify.answer import Answer
from kktlab.verify.claims import check_claim
from kktlab.verify.naming import Names
from kktlab.verify.points import PointCheck, Reference
from kktlab.verify.reading import read_answer
from kktlab.verify.verdict import CheckedPoint, Code, Finding, Verdict, concluded

T = TypeVar("T")

_SOLVERS_SHARE = 0.7
# Seconds. The conditions can be checked however little time the solver had.
_LEAST_TIME_TO_CHECK = 0.3
_MOST_TIME_TO_CHECK = 30.0
_GRACE = 1.0  # after which arithmetic, which does not watch the clock, is cut short


@dataclass(frozen=True)
class Checker:
    """Checks answers to a problem in scalars. With `hints`, no verdict gives the answer away."""

    lagrangian: Lagrangian
    time_limit: float = 10
    hints: bool = False

    @cached_property
    def names(self) -> Names:
        return Names(Program(self.lagrangian))

    @cached_property
    def reference(self) -> Reference:
        return Reference(solve(self.lagrangian, Deadline.after(_SOLVERS_SHARE * self.time_limit)))

    def prepare(self) -> Solution:
        """Solve now, so that copies sent to other processes need not."""
        return self.reference.solution

    @property
    def _seconds(self) -> float:
        share = (1 - _SOLVERS_SHARE) * self.time_limit
        return min(max(share, _LEAST_TIME_TO_CHECK), _MOST_TIME_TO_CHECK)

    def verify(self, given: Any) -> Verdict:
        """Return the verdict on a text or a dict. One that cannot be read raises an error."""
        return self.judge(self._read(read_answer, given))

    def _read(self, reader: Callable[[Any, Names], T], given: Any) -> T:
        try:
            with Deadline.after(self._seconds + _GRACE).enforced():
                return reader(given, self.names)
        except OutOfTime:
            raise LimitError("The answer takes too long to work out. Simplify it.") from None

    def judge(self, answer: Answer) -> Verdict:
        solution = self.reference.solution
        if answer.claim:
            praise = say("The problem has no {}.", solution.program.goal)
            return self._verdict(check_claim(answer, solution), praise)
        points = self._checked(answer)
        findings = [
            *(_labelled(f, point, len(points)) for point in points for f in point.findings),
            *_missed(answer, points, solution),
            *renamed(answer),
        ]
        return self._verdict(findings, _praise(points, solution), points)

    def _checked(self, answer: Answer) -> tuple[CheckedPoint, ...]:
        deadline = Deadline.after(self._seconds)
        checks = [PointCheck(stated, self.reference, deadline) for stated in answer.points]
        numbers = (typed.value for stated in answer.points for typed in stated.numbers())
        is_cheap = all(isinstance(number, fmpq) for number in numbers)
        done: list[CheckedPoint] = []
        with (
            suppress(OutOfTime),
            nullcontext() if is_cheap else (Deadline(deadline.end + _GRACE).enforced()),
        ):
            while len(done) < len(checks) and (not done or deadline.remaining):
                done.append(checks[len(done)].result())
        return (*done, *(check.undecided() for check in checks[len(done) :]))

    def _verdict(
        self, findings: Iterable[Finding], praise: Inline, points: tuple[CheckedPoint, ...] = ()
    ) -> Verdict:
        solution = self.reference.solution
        points = tuple(replace(p, findings=concluded(p.findings, self.hints)) for p in points)
        findings = concluded(findings, self.hints)
        return Verdict(solution.program, findings, points, None if self.hints else solution, praise)


def _labelled(finding: Finding, point: CheckedPoint, count: int) -> Finding:
    """Say which of several points a finding is about."""
    if count == 1 or not point.coordinates:
        return finding
    place = bracketed([typed.math() for typed in point.stated.coordinates.values()])
    return replace(finding, diagnosis=say("At {}: {}", place, finding.diagnosis))


def _missed(
    answer: Answer, points: Iterable[CheckedPoint], solution: Solution
) -> Iterator[Finding]:
    if solution.status is not Status.OPTIMAL or not all(p.is_optimal for p in points):
        return
    stated = [*answer.points, *answer.implied]
    with suppress(Undecided):
        for other in solution.optimizers:
            if not any(s.fits(other) for s in stated):
                goal, variables = solution.program.goal, solution.program.variables
                words = say("The {} is attained elsewhere too.", goal)
                spoiler = say("One such point is {}.", located(variables, other.coordinates))
                yield Finding(Code.OTHER_OPTIMIZERS, words, spoiler)
                return


def renamed(answer: Answer) -> Iterator[Finding]:
    if answer.renamed:
        pairs = [say("{} as {}", Symbol(name), ours) for name, ours in answer.renamed.items()]
        more = ", and so on" if len(pairs) > 3 else ""
        yield Finding(Code.RENAMED, say("kktlab read your {}{}.", listing(pairs[:3]), more))


def _praise(points: tuple[CheckedPoint, ...], solution: Solution) -> Inline:
    goal = solution.program.goal
    if not points[0].coordinates:
        return say("These are the multipliers at the global {}.", goal)
    subject = "Your point gives" if len(points) == 1 else "Each of your points gives"
    return say("{} the global {}.", subject, goal)

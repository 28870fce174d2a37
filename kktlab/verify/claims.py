"""Checking the claim that a problem has no solution."""

from collections.abc import Iterator
from contextlib import suppress

from kktlab.document import say
from kktlab.model.values import Undecided
from kktlab.solve.solution import Solution, Status
from kktlab.verify.answer import Answer
from kktlab.verify.standing import rival, truth
from kktlab.verify.verdict import Code, Finding

_DENIALS = {
    Status.INFEASIBLE: "The problem is not infeasible: some point satisfies every constraint.",
    Status.UNBOUNDED: "The objective does not improve without limit on the feasible set.",
    Status.NOT_ATTAINED: "It is not the case that the best value is approached but never reached.",
}


def check_claim(answer: Answer, solution: Solution) -> Iterator[Finding]:
    if answer.is_reversed:
        words = f"That is the wrong direction: the problem asks for the {solution.program.goal}."
        yield Finding(Code.WRONG_SENSE, words, truth(solution))
    elif solution.status in answer.claim:
        yield from _on_bound(answer, solution)
    elif not answer.claim & _possible(solution):
        words = f"The problem does have a {solution.program.goal}."
        if len(answer.claim) == 1 and not (
            solution.status is Status.OPTIMAL and Status.NOT_ATTAINED in answer.claim
        ):
            words = _DENIALS[min(answer.claim)]
        yield Finding(Code.WRONG_CLAIM, words, truth(solution))
    else:
        yield Finding(Code.UNDECIDED, "kktlab could not prove or disprove that.", truth(solution))


def _possible(solution: Solution) -> set[Status]:
    """Return the statuses that what is proved so far leaves open."""
    if solution.status.is_proved:
        return {solution.status}
    ruled_out = {Status.INFEASIBLE: rival(solution), Status.UNBOUNDED: solution.bound}
    return {status for status in Status if ruled_out.get(status) is None}


def _on_bound(answer: Answer, solution: Solution) -> Iterator[Finding]:
    name = "infimum" if solution.program.direction > 0 else "supremum"
    with suppress(Undecided):
        if answer.bound and not answer.bound.fits(solution.optimum):
            words = say(
                "The {} is indeed not attained, but it is not {}.", name, answer.bound.math()
            )
            yield Finding(Code.WRONG_VALUE, words, truth(solution))
        return
    yield Finding(Code.UNDECIDED, say("kktlab could not check the value of the {}.", name))

"""Checking a step of the working: a Lagrangian, the stationarity equations or a dual.

Agreement is proved in index notation, so for every size at once. Disagreement is proved by a
counterexample at a small size. With neither, the verdict is undecided.
"""

from kktlab.deadline import Deadline, OutOfTime
from kktlab.derive.lagrangian import Lagrangian
from kktlab.errors import UnsupportedError
from kktlab.verify.verdict import Code, Finding, Verdict, concluded
from kktlab.verify.working.duals import check_dual
from kktlab.verify.working.lagrangians import check_lagrangian
from kktlab.verify.working.stationarity import check_stationarity

# For each step, its check and what to say if it is right.
STEPS = {
    "lagrangian": (check_lagrangian, "That is the Lagrangian."),
    "stationarity": (check_stationarity, "Those are the stationarity conditions."),
    "dual": (check_dual, "That is the dual."),
}


def check_working(
    lagrangian: Lagrangian, step: str, text: str, time_limit: float, hints: bool
) -> Verdict:
    if step not in STEPS:
        raise UnsupportedError(
            f"There is no step '{step}'. Choose from answer, {', '.join(STEPS)}."
        )
    check, praise = STEPS[step]
    try:
        with Deadline.after(time_limit + 1).enforced():
            findings = list(check(lagrangian, text, Deadline.after(time_limit)))
    except OutOfTime:
        findings = [Finding(Code.UNDECIDED, "Time ran out before kktlab could check this.")]
    return Verdict(None, concluded(findings, hints), praise=praise)

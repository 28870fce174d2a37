"""The general verdict on a hand answer, read as an SVM exercise means it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from flint import fmpq

from kktlab.algebra.matrices import dot
from kktlab.document import say
from kktlab.errors import ParseError
from kktlab.model.expr import Symbol
from kktlab.model.values import approximate
from kktlab.solve.phrases import equation
from kktlab.svm.course.optimum import Optimum, Task
from kktlab.verify.verdict import Code, Finding, Verdict, concluded

# An exercise asks for w, or b, or λ, and seldom for every variable.
_OMISSIONS = (Code.INCOMPLETE, Code.MULTIPLIERS_ONLY)
_WRONG_SIGN = Finding(Code.MULTIPLIER_SIGN, say("Your {} has the wrong sign.", Symbol("b")))
_TOO_CLOSE = Finding(
    Code.UNDECIDED,
    "The kernel's values are rounded, so an exact number that is this close to the solution can be "
    "neither confirmed nor refuted. Give it as a decimal.",
)
_INSEPARABLE = re.compile(r"infeasible|(?:in|non-?|not (?:linearly )?)separable", re.IGNORECASE)


def in_our_names(answer: str, task: Task) -> str:
    """Books write α for λ, and u for (b, w). With a kernel it is the dual that is checked."""
    answer = answer.replace("alpha", "lambda").replace("α", "λ")
    if not task.kernel.is_linear:
        return _INSEPARABLE.sub("unbounded", answer)
    if re.fullmatch(r"[^=:≈]*\d[^=:≈]*,[^=:≈]*", answer):
        raise ParseError("Books differ on whether b comes first. Name them: w = (1, -1), b = 0.")
    u = ["b", *(f"w_{k + 1}" for k in range(task.kernel.dimension))]
    answer = re.sub(r"\bu\*? ?(?=[=≈])|\(b, ?w\)", f"({', '.join(u)})", answer)
    return _INSEPARABLE.sub("infeasible", answer)


def marked(verdict: Verdict, optimum: Optimum | None) -> Verdict:
    if not verdict.correct and optimum and _is_too_close(verdict, optimum):
        return replace(verdict, findings=(_TOO_CLOSE,), points=())
    if any(finding.code is Code.OTHER_CONVENTION for finding in verdict.findings):
        # In the dual, b is an equation's multiplier. But it is the classifier's too, so its sign
        # is no matter of convention.
        return replace(verdict, findings=(_WRONG_SIGN,), points=())
    kept = tuple(finding for finding in verdict.findings if finding.code not in _OMISSIONS)
    if kept != verdict.findings and all(point.is_optimal for point in verdict.points):
        return replace(verdict, findings=kept, praise="An optimum has these values.")
    if verdict.correct is False and optimum and len(verdict.points) == 1:
        more = _on_cost(verdict, optimum)
        return replace(verdict, findings=concluded([*verdict.findings, *more], hints=False))
    return verdict


def _is_too_close(verdict: Verdict, optimum: Optimum) -> bool:
    """Say whether an exact number may differ from the solution's only by the kernel's rounding."""
    if not optimum.task.gram.error:
        return False
    true = [*optimum.prices, optimum.b, optimum.dual_value]
    given = [t.value for point in verdict.points for t in point.stated.numbers() if not t.slack]
    doubt = 1e-8 * float(max(map(abs, true)))
    return any(a != b and abs(approximate(a) - float(b)) < doubt for a in given for b in true)


def _on_cost(verdict: Verdict, optimum: Optimum) -> Iterator[Finding]:
    """For a soft margin's w and b with no ξ, say what they would cost."""
    task = optimum.task
    given = {x.name: typed.value for x, typed in verdict.points[0].stated.coordinates.items()}
    names = [*(f"w_{k + 1}" for k in range(task.kernel.dimension)), "b"]
    is_plain = set(given) == set(names) and all(isinstance(v, fmpq) for v in given.values())
    if task.C is None or not is_plain:
        return
    *w, b = (given[name] for name in names)
    pairs = zip(task.sample.x, task.sample.y, strict=True)
    cost = task.cost(dot(w, w), [max(fmpq(0), 1 - y * (dot(w, x) + b)) for x, y in pairs])
    if cost > optimum.primal_value:
        words = "With the least slack that they need, they give {}, which can be lowered."
        objective = task.margin.primal.statement.objective
        yield Finding(Code.NOT_OPTIMAL, say(words, equation(objective, cost)))

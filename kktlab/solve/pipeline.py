"""The order in which strategies are tried. To add one, add a row to PLAN."""

from contextlib import suppress
from dataclasses import replace

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.model.lifting import is_transcendental
from kktlab.model.values import UNSURE
from kktlab.solve.cases import by_cases, count_cases
from kktlab.solve.circle import on_the_circle
from kktlab.solve.escape import along_a_path, at_an_open_edge, by_decision
from kktlab.solve.estimates import best_by_search, one_kkt_point, without_kinks
from kktlab.solve.infeasibility import by_contradiction, by_least_violation
from kktlab.solve.monotone import inside_the_objective
from kktlab.solve.optimality import by_long_decision, conclude
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Strategy

_FEW_CASES = 150
_FIRST_ROUND_SECONDS = 10.0
_OUT_OF_TIME = "time ran out before a proof was found"
_NO_ARGUMENT = "none of kktlab's arguments applies"


def _few_cases(known: Solution, deadline: Deadline) -> Solution:
    return by_cases(known, deadline) if count_cases(known.program) <= _FEW_CASES else known


def _many_cases(known: Solution, deadline: Deadline) -> Solution:
    return by_cases(known, deadline) if count_cases(known.program) > _FEW_CASES else known


def _quick_paths(known: Solution, deadline: Deadline) -> Solution:
    # A convex problem in which no KKT point was found is likely to have no optimum.
    return along_a_path(known, deadline if known.program.is_convex else deadline.share(0.12))


def _isolating(known: Solution, deadline: Deadline) -> Solution:
    from kktlab.solve.numeric.proof import isolating

    return isolating(known, deadline)


def _branch_and_bound(known: Solution, deadline: Deadline) -> Solution:
    from kktlab.solve.numeric.proof import branch_and_bound

    return branch_and_bound(known, deadline)


def _with_constants(known: Solution, deadline: Deadline) -> Solution:
    program = known.program
    has_constants = any(is_transcendental(u) and not u.symbols for u in program.nodes)
    if not has_constants or program.has_angles or count_cases(program) > _FEW_CASES:
        return known
    from kktlab.solve.parametric import with_constants

    return with_constants(known, deadline)


def solve(lagrangian: Lagrangian, deadline: Deadline) -> Solution:
    """Solve a problem in scalar variables. With parameters, the answer is a formula in them."""
    if lagrangian.statement.parameters:
        from kktlab.solve.parametric import by_regimes

        return by_regimes(Program(lagrangian), deadline, _follow_plan)
    # A generous limit must not let an early strategy keep a later, quicker one waiting.
    known, seconds = Solution(Program(lagrangian)), _FIRST_ROUND_SECONDS
    while True:
        is_last = deadline.remaining < 1.5 * seconds
        known = _follow_plan(known, deadline if is_last else deadline.within(seconds))
        if is_last or known.status.is_proved or known.reason == _NO_ARGUMENT:
            return known
        known, seconds = replace(known, reason=""), 5 * seconds


def _follow_plan(known: Solution, deadline: Deadline) -> Solution:
    was_cut_short = False
    for activity, strategy, share in PLAN:
        deadline.report(activity)
        before = known
        with suppress(*UNSURE), deadline.share(share).in_force() as part:
            known = strategy(known, part)
        was_cut_short |= not part.remaining
        if not known.status.is_proved and _has_news(known, before):
            with suppress(*UNSURE), deadline.in_force():
                known = conclude(known, deadline)
        if known.status.is_proved:
            return known
    return replace(known, reason=known.reason or (_OUT_OF_TIME if was_cut_short else _NO_ARGUMENT))


def _has_news(known: Solution, before: Solution) -> bool:
    old = {id(point) for point in (*before.candidates, *before.optimizers)}
    new = any(id(point) not in old for point in (*known.candidates, *known.optimizers))
    return new or known.all_candidates != before.all_candidates


# What is being tried, how, and the share of the remaining time that it may take.
PLAN: list[tuple[str, Strategy, float]] = [
    ("solving the cases", _few_cases, 0.25),
    ("lifting angles to a circle", on_the_circle(_follow_plan), 0.25),
    ("treating constants as letters", _with_constants, 0.2),
    ("solving a convex problem", one_kkt_point, 0.4),
    ("smoothing the kinks", without_kinks, 0.6),
    ("testing feasibility", by_contradiction, 0.03),
    ("minimising the violation", by_least_violation, 0.3),
    ("undoing a monotone function", inside_the_objective(_follow_plan), 0.1),
    ("closing the strict inequalities", at_an_open_edge(_follow_plan), 0.4),
    ("following paths to infinity", _quick_paths, 0.6),
    ("searching numerically", best_by_search, 0.3),
    ("bracketing the infimum", by_decision, 0.08),
    ("bounding boxes", _isolating, 0.8),
    ("following paths to infinity", along_a_path, 0.5),
    ("solving the cases", _many_cases, 0.4),
    ("looking for a better point exactly", by_long_decision, 0.3),
    ("bracketing the infimum", by_decision, 0.3),
    ("bounding boxes", _branch_and_bound, 0.85),
    ("testing feasibility", by_contradiction, 1.0),
]

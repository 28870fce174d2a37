"""Where one feasible point stands: is it stationary, what kind is it, and is it the best?"""

from contextlib import suppress
from dataclasses import dataclass, replace

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import Inline, listing, say
from kktlab.model.statement import Sense
from kktlab.model.values import UNSURE, Undecided, Value, compare
from kktlab.solve.case_table import objective_symbol
from kktlab.solve.examine import examine, multipliers
from kktlab.solve.optimality import conclude
from kktlab.solve.phrases import located
from kktlab.solve.point import Irregularity, Kind, Point
from kktlab.solve.program import Program
from kktlab.solve.report import answer
from kktlab.solve.solution import Solution, Status
from kktlab.verify.answer import NO_SOLUTION
from kktlab.verify.conditions import comes_to, first_order_fault
from kktlab.verify.verdict import Code, Finding


@dataclass(frozen=True)
class Standing:
    is_optimal: bool | None
    kind: Kind
    findings: tuple[Finding, ...] = ()
    direction: tuple[Value, ...] | None = None


def standing(point: Point, solution: Solution, deadline: Deadline) -> Standing:
    """Return what is known of a feasible point. Only the last step needs the solution."""
    program = point.program
    best, worst = [Kind.MINIMUM, Kind.MAXIMUM][:: program.direction]
    if point.prices is None and not point.irregularity:
        fault, direction = first_order_fault(point)
        if fault.code is Code.MULTIPLIER_SIGN and _kind_if_reversed(point) is worst:
            return Standing(False, worst, (fault, _wrong_sense(program, worst)), direction)
        return Standing(False, Kind.UNDETERMINED, (fault,), direction)
    is_optimal = _is_optimal(point, solution, deadline)
    if is_optimal:
        return Standing(True, best)
    kind = point.kind
    if kind is worst:
        return Standing(False, kind, (_wrong_sense(program, worst),))
    if kind is Kind.SADDLE:
        return Standing(False, kind, (_saddle(point),))
    if is_optimal is None:
        return Standing(None, kind, (_unproved(point, solution),))
    return Standing(False, kind, (_beaten(point, solution),))


def rival(solution: Solution) -> Point | None:
    """Return the best point that is proved feasible."""
    return next((point for point in solution.optimizers if point.is_certain), None)


def _is_optimal(point: Point, solution: Solution, deadline: Deadline) -> bool | None:
    if solution.status in NO_SOLUTION:
        return False
    if solution.status is Status.OPTIMAL and solution.optimum is not None:
        if point.is_certain and any(point is p for p in solution.optimizers):
            return True
        with suppress(Undecided):
            if (
                point.is_certain
                and compare(point.height, point.program.direction * solution.optimum) > 0
            ):
                return False
    if (best := rival(solution)) is not None:
        with suppress(Undecided):
            order = compare(point.height, best.height)
            if order > 0 or (order == 0 and solution.status is Status.OPTIMAL):
                return order == 0
    # The solver's arguments may work for this point, though the solver did not find it.
    with suppress(*UNSURE):
        alone = Solution(point.program).with_points([point])
        return conclude(alone, deadline).status is Status.OPTIMAL or None
    return None


def _kind_if_reversed(point: Point) -> Kind:
    """Classify a point as a candidate for the opposite problem."""
    lagrangian = point.program.lagrangian
    sense: Sense = "max" if point.program.direction > 0 else "min"
    opposite = Program(
        Lagrangian(replace(lagrangian.statement, sense=sense), lagrangian.convention)
    )
    if multipliers(opposite, point.at, point.binding) is None:
        return Kind.UNDETERMINED
    return examine(opposite, point.at).kind


def _wrong_sense(program: Program, kind: Kind) -> Finding:
    words = say("Your point is a {}, but the problem asks for the {}.", kind.value, program.goal)
    return Finding(Code.WRONG_SENSE, words)


def why_not_kkt(point: Point) -> str:
    """Return a clause that says how an irregular point escapes the KKT conditions."""
    if point.irregularity is Irregularity.DEPENDENT:
        return "no multipliers exist there, because the constraints' gradients are dependent"
    place = "at a kink" if point.irregularity is Irregularity.KINK else "on the edge of the domain"
    return f"the KKT conditions do not apply there, {place}"


def _saddle(point: Point) -> Finding:
    f = objective_symbol(point.program)
    if point.prices is None:
        words = say(
            "There are better feasible points as near to yours as you like; and {}.",
            why_not_kkt(point),
        )
        return Finding(Code.NOT_STATIONARY, words)
    words = say(
        "Your point satisfies the KKT conditions, but it is a saddle: {} is higher at some "
        "feasible points nearby and lower at others. Check the second-order conditions.",
        f,
    )
    return Finding(Code.SADDLE, words)


def _unproved(point: Point, solution: Solution) -> Finding:
    known = "is feasible" if point.prices is None else "satisfies the KKT conditions"
    if point.kind is not Kind.UNDETERMINED:
        known = f"{known} and is a local {point.program.goal}"
    words = say("Your point {}, but kktlab could not prove or disprove that it is global.", known)
    return Finding(Code.UNDECIDED, words)


def _beaten(point: Point, solution: Solution) -> Finding:
    program = point.program
    here = say("{} {}", objective_symbol(program), comes_to(point.objective))
    is_local = point.kind is not Kind.UNDETERMINED
    what = f"is a local {program.goal}" if is_local else "is feasible"
    words = say("Your point {}, with {}, but other feasible points do better.", what, here)
    if solution.status in NO_SOLUTION:
        return Finding(Code.LOCAL_ONLY if is_local else Code.NO_OPTIMUM, words, truth(solution))
    better: Inline = ""
    if (best := rival(solution)) is not None:
        better = say(
            "At {}, {} {}.",
            located(program.variables, best.coordinates),
            objective_symbol(program),
            comes_to(best.objective),
        )
    return Finding(Code.LOCAL_ONLY if is_local else Code.NOT_OPTIMAL, words, better)


def truth(solution: Solution) -> Inline:
    """Return the solver's answer as a sentence or two."""
    return listing(answer(solution), " ")

"""Checking one point of an answer: find the true point that it stands for, and test that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from kktlab.deadline import Deadline
from kktlab.derive.lagrangian import Lagrangian
from kktlab.document import listing, say
from kktlab.model.statement import Constraint, Relation
from kktlab.model.values import UNSURE, At, Undecided, Undefined, Value, approximate
from kktlab.solve.cases import by_cases
from kktlab.solve.exactify import exact_point
from kktlab.solve.examine import examine, multipliers
from kktlab.solve.phrases import EQUALS, joined
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status
from kktlab.verify.answer import NO_SOLUTION, Stated
from kktlab.verify.conditions import comes_to, improving_direction, infeasibility, not_stationary
from kktlab.verify.judging import judged
from kktlab.verify.rounding import RoundingBox
from kktlab.verify.standing import rival, truth
from kktlab.verify.verdict import CheckedPoint, Code, Finding


@dataclass(frozen=True)
class Reference:
    """What is worked out once for all the answers to a problem."""

    solution: Solution
    _surfaces: dict[tuple[int, ...], tuple[Point, ...]] = field(default_factory=dict)

    def stationary_on(self, active: tuple[int, ...], deadline: Deadline) -> tuple[Point, ...]:
        """Return points where f is stationary with these constraints held as equalities."""
        if active not in self._surfaces:
            program = self.solution.program
            held = [Constraint(replace(program.constraints[k].relation, op="=")) for k in active]
            statement = replace(program.statement, constraints=tuple(held))
            surface = Solution(Program(Lagrangian(statement, program.lagrangian.convention)))
            self._surfaces[active] = ()
            with suppress(*UNSURE):
                self._surfaces[active] = by_cases(surface, deadline.within(0.5)).candidates
        return self._surfaces[active]


@dataclass(frozen=True)
class PointCheck:
    """The check of one stated point. Call `result`."""

    stated: Stated
    reference: Reference
    deadline: Deadline

    @property
    def solution(self) -> Solution:
        return self.reference.solution

    @property
    def program(self) -> Program:
        return self.solution.program

    @cached_property
    def face_value(self) -> tuple[Value, ...]:
        return self.stated.face_value(self.program.variables)

    @cached_property
    def at(self) -> At:
        return self.program.at(self.face_value)

    @cached_property
    def box(self) -> RoundingBox:
        return RoundingBox(self.program, self.stated, self.deadline)

    def result(self) -> CheckedPoint:
        with suppress(*UNSURE):
            return (
                self._exact() if self.face_value and not self.stated.is_rounded else self._rough()
            )
        return self.undecided()

    def _found(self, *findings: Finding, violated: Relation | None = None) -> CheckedPoint:
        is_optimal = False if findings[0].code.is_mistake else None
        return CheckedPoint(
            self.stated, self.face_value, findings, is_optimal=is_optimal, violated=violated
        )

    def undecided(self, suspicion: Finding | None = None) -> CheckedPoint:
        words = "kktlab could not decide whether your numbers are those of an optimiser."
        if suspicion:
            words += " They do fit a point that is not, of which this can be said: {}"
        elif self.stated.is_rounded:
            words += " Exact values may settle it."
        gaps = [suspicion.diagnosis] if suspicion else []
        return self._found(Finding(Code.UNDECIDED, say(words, *gaps)))

    def _exact(self) -> CheckedPoint:
        # To recognise a known point is much cheaper than to do arithmetic with its coordinates.
        for point in (*self.solution.optimizers, *self.solution.candidates):
            if point.is_exact and self._holds(point):
                return self._judged(point)
        if broken := self.program.violated(self.at):
            return self._found(infeasibility(self.program, broken, self.at, False), violated=broken)
        return self._judged(examine(self.program, self.at))

    def _holds(self, point: Point) -> bool:
        """Say whether a point is proved to round to the stated one."""
        with suppress(Undecided):
            return self.stated.fits(point)
        return False

    def _rough(self) -> CheckedPoint:
        """Check decimals, or an answer that leaves something out. The kindest reading counts."""
        tried: list[CheckedPoint] = []
        for point in self._points_meant():
            with suppress(*UNSURE):
                tried.append(self._judged(point))
                if not any(finding.code.is_mistake for finding in tried[-1].findings):
                    return tried[-1]
        if optimal := [checked for checked in tried if checked.is_optimal]:
            return self._with_other_prices(optimal[0])
        if not self._holds_no_optimizer():
            return self.undecided(*(tried[0].findings[:1] if tried else ()))
        return tried[0] if tried and self.face_value else self._near_miss()

    def _points_meant(self) -> Iterator[Point]:
        """Yield the notable points that round to the stated one, optimisers first."""
        solution, program = self.solution, self.program
        listed = [p for p in solution.optimizers if self._holds(p)]
        is_open = solution.status is Status.OPTIMAL and not solution.all_optimizers
        if not (listed and solution.all_optimizers):
            with suppress(*UNSURE):
                if self.face_value and not program.violated(self.at):
                    point = examine(program, self.at)
                    if point.prices is not None or point.irregularity:
                        yield point
        yield from listed
        if is_open and not self.box.broken:
            with suppress(*UNSURE):
                if found := self.box.point_as_good_as(solution.optimizers[0]):
                    yield found
        if self.face_value and not listed and not self.box.broken:
            yield from filter(self._holds, solution.candidates)
            yield from self._stationary_nearby()

    def _stationary_nearby(self) -> Iterator[Point]:
        """Yield points that the solver did not list: it ran out of time, or rejected their case."""
        program, active = self.program, self.box.may_be_active
        with suppress(*UNSURE):
            if not self.solution.all_candidates and not self.solution.all_optimizers:
                start = list(map(approximate, self.face_value))
                point = exact_point(program, start, active, self.deadline.share(0.3))
                if point and self._holds(point):
                    yield point
            if len(active) > len(program.equalities):
                for point in self.reference.stationary_on(active, self.deadline):
                    if self._holds(point) and not program.violated(point.at):
                        yield examine(program, point.at)

    def _holds_no_optimizer(self) -> bool:
        """Say whether it is proved that no optimiser rounds to the stated point."""
        solution, box = self.solution, self.box
        if solution.status in NO_SOLUTION or box.broken:
            return True
        with suppress(Undecided):
            if solution.status is Status.OPTIMAL and solution.all_optimizers:
                return not any(map(self.stated.fits, solution.optimizers))
        best = rival(solution)
        return bool(best and box.is_beaten_by(best)) or box.is_nowhere_stationary()

    def _with_other_prices(self, checked: CheckedPoint) -> CheckedPoint:
        """The point is right and the rest is not. Might another optimiser in the box fit it all?"""
        is_value = all(f.code is Code.WRONG_VALUE for f in checked.findings if f.code.is_mistake)
        # All the optimisers of a convex problem have the same multipliers.
        if is_value or self.program.is_convex or not checked.point:
            return checked
        if self.solution.all_optimizers:
            undecided = not all(p.is_certain for p in self.solution.optimizers)
            return self.undecided() if undecided else checked
        for signs in (1, -1):
            if point := self.box.point_as_good_as(checked.point, signs):
                return self._judged(point)
        return checked

    def _near_miss(self) -> CheckedPoint:
        """Say what is wrong with numbers to which, as is proved, no optimiser rounds."""
        program, box = self.program, self.box
        if not self.face_value:
            if self.solution.status in NO_SOLUTION:
                words = "No optimiser has these values."
                return self._found(Finding(Code.NO_OPTIMUM, words, truth(self.solution)))
            return self._found(Finding(Code.NOT_OPTIMAL, "No optimiser has these values."))
        slips = tuple(self._slips())
        if not (broken := program.violated(self.at)):
            # A constraint that rounding alone keeps from being active may have a multiplier.
            prices = {k: t for k, t in self.stated.prices.items() if k not in box.may_be_active}
            bare = replace(self.stated, prices=prices, value=None)
            checked = judged(examine(program, self.at), bare, self.solution, self.deadline)
            if not slips and checked.point and checked.point.binding != box.may_be_active:
                checked = self._along_boundary(checked)
            return replace(checked, stated=self.stated, findings=(*slips, *checked.findings))
        if box.broken or (not slips and box.is_infeasible()):
            with suppress(Undefined):
                broken = box.broken if box.broken and not self.at.holds(box.broken) else broken
            return self._found(
                infeasibility(program, broken, self.at, True), *slips, violated=broken
            )
        return self._found(*slips) if slips else self._off_target()

    def _along_boundary(self, checked: CheckedPoint) -> CheckedPoint:
        """Decimals that round a point of the boundary are shown a way along it, not across it."""
        first, *others = checked.findings
        if first.code is Code.NOT_STATIONARY:
            with suppress(*UNSURE):
                rough = Point(self.program, self.at, self.box.may_be_active)
                if multipliers(self.program, self.at, rough.binding, signed=False) is None:
                    way = improving_direction(rough)
                    findings = not_stationary(rough, way), *others
                    return replace(checked, findings=findings, direction=way)
        return checked

    def _slips(self) -> Iterator[Finding]:
        """Yield a finding if an optimiser is within one unit of the last place."""
        typed = self.stated.coordinates
        loose = Stated({x: t.widened(2) for x, t in typed.items()})
        with suppress(Undecided):
            for point in filter(loose.fits, self.solution.optimizers):
                wrong = [x for x in typed if not typed[x].fits(point.at(x))]
                said = listing(
                    (joined(x.math(), EQUALS, typed[x].math()) for x in wrong), last=" and "
                )
                true = listing(say("{} {}", x, comes_to(point.at(x), True)) for x in wrong)
                if wrong and self.solution.status is Status.OPTIMAL:
                    words = say(
                        "You are close, but no optimiser rounds to your point: check {}.", said
                    )
                    yield Finding(Code.MISROUNDED, words, say("The optimiser has {}.", true))
                    return

    def _off_target(self) -> CheckedPoint:
        """The decimals may stand for a feasible point, but not for an optimiser."""
        solution, program = self.solution, self.program
        if (solution.all_kkt_points and not any(map(self.stated.fits, solution.kkt_points))) or (
            self.box.is_nowhere_stationary()
        ):
            words = "No point that rounds to yours satisfies the KKT conditions."
            checked = self._found(Finding(Code.NOT_STATIONARY, words))
            with suppress(*UNSURE):
                rough = Point(program, self.at, self.box.may_be_active)
                return replace(checked, direction=improving_direction(rough))
            return checked
        return self._found(Finding(Code.NOT_OPTIMAL, "No optimiser rounds to your point."))

    def _judged(self, point: Point) -> CheckedPoint:
        return judged(point, self.stated, self.solution, self.deadline)

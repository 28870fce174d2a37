"""What a picture of a solution may say: the names in it, its marked points and its title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kktlab.deadline import Deadline
from kktlab.document import Inline, Math, listing, say
from kktlab.errors import DataError
from kktlab.model.expr import Expr, Symbol
from kktlab.model.statement import Relation
from kktlab.model.values import Value, approximate
from kktlab.plot.fields import Field, Floats, Space
from kktlab.plot.style import CONSTRAINT_COLOURS, GREY, plain
from kktlab.plot.window import Window, frame
from kktlab.solve.case_table import objective_symbol
from kktlab.solve.classify import classify
from kktlab.solve.phrases import ABOUT, EQUALS, bracketed, closed_form, joined, rounded
from kktlab.solve.point import Irregularity, Kind, Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status

_MOST_MARKS = 40
_MOST_SPELT_OUT = 8  # with more constraints than this, the slack ones go by number alone
_MOST_NUMBERED = 30  # and with more than this, by nothing
_LONGEST_LABEL = 48  # characters
_LONGEST_NUMBER = 10
_SECONDS_TO_CLASSIFY = 0.6
_KINDS = {
    Kind.SADDLE: "neither minimum nor maximum",
    Kind.UNDETERMINED: "candidate of unknown kind",
}
_IRREGULARITIES = {
    Irregularity.DEPENDENT: "not KKT",
    Irregularity.KINK: "kink",
    Irregularity.EDGE: "edge of domain",
}


@dataclass(frozen=True)
class Mark:
    place: Floats
    point: Point
    kind: Kind | None  # None for an optimiser, or the best point found
    meaning: str

    @property
    def is_best(self) -> bool:
        return self.kind is None


@dataclass(frozen=True)
class Limit:
    """A constraint as the user wrote it, or a condition of the domain, which has no name."""

    relation: Relation
    name: Symbol | None
    label: Inline
    colour: str


@dataclass(frozen=True)
class Scene:
    """A solution seen along some of its variables. `extra` points must be in view as well."""

    solution: Solution
    space: Space
    given_window: Sequence[float] | None = None
    extra: Sequence[Floats] = ()
    headline: Inline = ""  # in place of the outcome

    @property
    def program(self) -> Program:
        return self.solution.program

    @property
    def f(self) -> Field:
        return self.space(self.program.statement.objective)

    @cached_property
    def f_name(self) -> Expr:
        return objective_symbol(self.program)

    @cached_property
    def g_name(self) -> str:
        taken = {str(s)[0] for s in (*self.program.variables, self.f_name)}
        return next((letter for letter in "ghcq" if letter not in taken), "g")

    @cached_property
    def window(self) -> Window:
        size = len(self.space.axes)
        if self.given_window is not None:
            return Window.given(self.given_window, size)
        chief = [*self.extra, *(m.place for m in self.marks if m.is_best)]
        others = [m.place for m in self.marks if not m.is_best]
        return frame(
            self.program, self.space, *(np.reshape(p, (-1, size)) for p in (chief, others))
        )

    def place(self, point: Point) -> Floats:
        return np.array([approximate(point.at(x)) for x in self.space.axes])

    @cached_property
    def marks(self) -> list[Mark]:
        """The optimisers and then the other candidates, as far as they lie in the slice."""
        best = sorted(self.solution.optimizers, key=lambda p: -self.place(p).sum())
        others = [p for p in self.solution.candidates if not any(map(p.coincides_with, best))]
        held = self.space.held.items()
        points = [p for p in (*best, *others) if all(approximate(p.at(x)) == v for x, v in held)]
        # Samples of a continuum would look like separate points. The plane draws the whole of it.
        shown = len(self.program.variables) != 2
        samples = [p for continuum in self.solution.continua for p in continuum.samples[shown:]]
        points[1:] = [p for p in points[1:] if not any(map(p.coincides_with, samples))]
        deadline = Deadline.after(_SECONDS_TO_CLASSIFY)
        return [self._mark(p, any(p is b for b in best), deadline) for p in points[:_MOST_MARKS]]

    def _mark(self, point: Point, is_best: bool, deadline: Deadline) -> Mark:
        if is_best:
            kind = None
            meaning = f"global {self.program.goal}" if self.is_proved else "best point found"
        else:
            # If the working has classified the point already, the picture must agree with it.
            kind = (vars(point).get("classification") or classify(point, deadline.share(0.5))).kind
            meaning = _KINDS.get(kind, str(kind))
        if point.irregularity:
            meaning += f" ({_IRREGULARITIES[point.irregularity]})"
        return Mark(self.place(point), point, kind, meaning)

    @property
    def is_proved(self) -> bool:
        return self.solution.status is Status.OPTIMAL

    @property
    def best(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.is_best), None)

    @cached_property
    def level(self) -> float | None:
        """The value of f that is picked out: the optimum, the best found or the bound."""
        value = np.nan if self.solution.optimum is None else approximate(self.solution.optimum)
        return value if np.isfinite(value) else None

    @property
    def level_label(self) -> Inline:
        return stated(self.f_name, self.solution.optimum)

    @cached_property
    def limits(self) -> list[Limit]:
        typed = [c.relation for c in self.program.statement.constraints]
        active = self.best.point.active if self.best else ()
        in_view = [r for r in typed if self.space(r.gap).varies]
        limits = []
        for k, relation in enumerate(in_view):
            name = Symbol(f"{self.g_name}{typed.index(relation) + 1 if typed[1:] else ''}")
            is_spelt = len(in_view) <= _MOST_SPELT_OUT or relation in active
            label = short(say("{}:  {}", name, relation), name) if is_spelt else name
            label = label if is_spelt or len(in_view) <= _MOST_NUMBERED else ""
            colour = CONSTRAINT_COLOURS[k % len(CONSTRAINT_COLOURS)]
            limits.append(Limit(relation, name, label, colour))
        drawn = {r.gap for r in typed}
        for relation in self.program.domain:
            if relation.gap not in drawn and self.space(relation.gap).varies:
                drawn.add(relation.gap)
                label = short(say("domain: {}", relation), "edge of the domain")
                limits.append(Limit(relation, None, label, GREY))
        return limits

    @property
    def task(self) -> Inline:
        statement = self.program.statement
        verb = {"min": "minimize", "max": "maximize"}[statement.sense]
        if len(plain(statement.objective)) > 60:
            return say("{} {}", verb, self.f_name)
        return say("{} {}", verb, joined(self.f_name.math(), EQUALS, statement.objective.math()))

    @property
    def outcome(self) -> Inline:
        """What is known of the optimum, in a few words and no more strongly than it is proved."""
        goal, is_min = self.program.goal, self.program.direction > 0
        match self.solution.status:
            case Status.OPTIMAL:
                return say("{}:  {}", goal.capitalize(), self.level_label)
            case Status.BEST_FOUND:
                return say("Best found: {}, not proved to be the {}", self.level_label, goal)
            case Status.NOT_ATTAINED:
                bound = "infimum" if is_min else "supremum"
                return say("No {}: the {}, {}, is not attained", goal, bound, self.level_label)
            case Status.UNBOUNDED:
                side = "below" if is_min else "above"
                return say("No {}: {} is unbounded {}", goal, self.f_name, side)
            case Status.INFEASIBLE:
                return "Infeasible: no point satisfies every constraint"
        return "No feasible point was found, and none was ruled out"

    @property
    def title(self) -> list[Inline]:
        lines = [self.task, self.headline or self.outcome]
        if not self.space.held:
            return lines
        best = self.best
        held = [
            stated(x, best.point.at(x)) if best else say("{} = {}", x, f"{value:.4g}")
            for x, value in self.space.held.items()
        ]
        where: Inline = listing(held)
        if len(plain(where)) > 36:
            where = listing(self.space.held) if len(held) < 7 else f"{len(held)} variables"
            where = say("{} fixed", where)
        through = "" if not best else " through the " + best.meaning.split(" (")[0]
        return [*lines, say("Slice{}, with {}", through, where)]

    def position(self, point: Point) -> Math:
        x, *others = self.space.axes
        return brief([point.at(u) for u in (x, *others)]) if others else stated(x, point.at(x))


def short(words: Inline, otherwise: Inline) -> Inline:
    """Return the words if they fit in a label."""
    return words if len(plain(words)) <= _LONGEST_LABEL else otherwise


def brief(values: Sequence[Value]) -> Math:
    """Return "(2, 1/2)" or "≈ (1.081, 1.262)": exact only if that is short."""
    forms = [closed_form(value) for value in values]
    if all(form is not None and len(plain(form)) <= _LONGEST_NUMBER for form in forms):
        return bracketed([_on_one_level(form) for form in forms if form is not None])
    digits = [len(f"{abs(approximate(value)):.0f}") for value in values]  # none in front is lost
    near = [rounded(v, n if 4 < n < 13 else 4) for v, n in zip(values, digits, strict=True)]
    return joined(ABOUT, bracketed(near))


def _on_one_level(number: Expr) -> Math:
    """Write 5/16 with a stroke: at the size of a label, a stacked fraction is hard to read."""
    math = number.math()
    return Math(math.text, re.sub(r"^(-?)\\frac\{([^+-]+)\}\{(\d+)\}$", r"\1\2/\3", math.latex))


def stated(name: Expr | Math, value: Value) -> Math:
    """Return "f = 2" or "f ≈ 3.87"."""
    return equated(name, brief([value]))


def equated(name: Expr | Math, number: Math) -> Math:
    return joined(name.math(), *([] if number.text.startswith("≈") else [EQUALS]), number)


def chosen_constraint(program: Program, number: int) -> Relation:
    """Return the constraint that a user picks by its place in the problem, counting from 1."""
    constraints = program.statement.constraints
    if not 1 <= number <= len(constraints):
        raise DataError(f"There is no constraint {number}: the problem has {len(constraints)}.")
    return constraints[number - 1].relation

"""Candidates that fill a curve or a region: described as a set, and represented by samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from kktlab.deadline import Deadline
from kktlab.model.expr import as_expr
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE, At
from kktlab.solve.decide import Clause, impossible, witness
from kktlab.solve.examine import examine
from kktlab.solve.point import Point
from kktlab.solve.program import Program

_SAMPLES = 3
_MOST_LEVELS = 6


@dataclass(frozen=True)
class Continuum:
    """The feasible points that satisfy `relations`. The objective is the same at all of them."""

    relations: tuple[Relation, ...]
    samples: tuple[Point, ...]


def survey(
    program: Program, relations: Sequence[Relation], limits: Sequence[Relation], deadline: Deadline
) -> tuple[list[Point | Continuum], bool]:
    """Return the feasible points that satisfy the relations and limits, and whether that is all.

    The objective takes finitely many values on a set of stationary points, so go value by value.
    """
    relations = [r for r in relations if r.symbols or not At({}).holds(r)]
    described = [*program.conditions, *relations]
    clauses: list[Clause] = [*described, *limits]
    f = program.statement.objective
    deadline = deadline.share(0.5)
    found: list[Point | Continuum] = []
    seen: list[Clause] = []
    try:
        for _ in range(_MOST_LEVELS):
            if (at := witness([*clauses, *seen], program.variables, deadline)) is None:
                return found, True
            level = Relation(f, "=", as_expr(at(f)))
            seen.append(Relation(f, "!=", level.right))
            # The description leaves out the limits, so it must be true without them.
            is_only = len(seen) == 1 and impossible([*described, *seen], deadline)
            stated = [] if is_only else [level]
            points, more = distinct_points(program, [*clauses, *stated], [at], deadline)
            found += [Continuum((*relations, *stated), tuple(points))] if more else points
            if is_only:
                return found, True
    except UNSURE:
        pass
    return found, False


def distinct_points(
    program: Program, clauses: Sequence[Clause], start: Sequence[At], deadline: Deadline
) -> tuple[list[Point], bool]:
    """Return a few points that satisfy the clauses, and whether there are others."""
    found = list(start)
    while True:
        others = [
            tuple(Relation(x, "!=", as_expr(at(x))) for x in program.variables) for at in found
        ]
        another = witness([*clauses, *others], program.variables, deadline)
        if another is None or len(found) >= max(_SAMPLES, len(start) + 1):
            return [examine(program, at) for at in found], another is not None
        found.append(another)

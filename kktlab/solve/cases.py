"""Every candidate for an optimum, by cases: which inequalities are active, on which piece."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import comb

from kktlab.algebra.polynomials import Poly
from kktlab.algebra.systems import Branch, Component
from kktlab.deadline import Deadline
from kktlab.model.lifting import Lifting
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE, At
from kktlab.solve.continua import Continuum, survey
from kktlab.solve.equations import Equations, Liftings
from kktlab.solve.examine import examine
from kktlab.solve.pieces import Piece, edges, pieces
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution


@dataclass(frozen=True)
class Infeasible:
    """A solution of a case's equations that breaks another condition."""

    at: At
    broken: Relation


@dataclass(frozen=True)
class Case:
    """One row, or a few, of the case table."""

    active: tuple[int, ...]  # the inequalities taken as equations
    conditions: tuple[Relation, ...]  # which side of each kink or edge
    found: tuple[Point | Infeasible | Continuum, ...] = ()
    is_last: bool = False  # its equations leave no freedom, so making more active adds nothing
    is_whole: bool = True  # False if it may have candidates beyond those found
    has_sets: bool = False  # its equations leave some freedom, so rejected points are not listed
    working: tuple[Lifting, Sequence[Poly], Branch] | None = None

    def __getstate__(self) -> dict[str, object]:
        # FLINT's rings cannot be pickled, so a copy for another process lacks the algebra.
        return vars(self) | {"working": None}


def count_cases(program: Program) -> int:
    """Return roughly how many cases there would be without pruning."""
    freedom = max(0, len(program.variables) - len(program.equalities))
    sets = sum(comb(len(program.inequalities), k) for k in range(freedom + 1))
    return int(sets * 3 ** len(program.kinks))


def by_cases(known: Solution, deadline: Deadline) -> Solution:
    """List the candidates. Whatever was found when time runs out is kept."""
    if known.all_candidates:
        return known
    cases: list[Case] = []
    finished = False
    try:
        cases.extend(_all_cases(known.program, deadline))
        finished = all(case.is_whole for case in cases)
    except UNSURE:
        pass
    found = [item for case in cases for item in case.found]
    continua = tuple(item for item in found if isinstance(item, Continuum))
    points = [item for item in found if isinstance(item, Point)]
    known = known.with_points([*points, *(p for s in continua for p in s.samples)])
    is_finite = all(s.samples[0].prices is None for s in continua)
    return replace(
        known,
        cases=tuple(cases),
        continua=continua,
        all_candidates=finished,
        all_kkt_points=finished and is_finite,
    )


def _all_cases(program: Program, deadline: Deadline) -> Iterator[Case]:
    """Grow the active set one constraint at a time, but never past a case that is a dead end."""
    liftings: Liftings = {}
    level: list[tuple[int, ...]] = [()]
    count = 0
    while level:
        open_sets = set()
        for active in level:
            deadline.report(f"case {(count := count + 1)}")
            for case in cases_for(program, active, deadline, liftings):
                yield case
                if not case.is_last:
                    open_sets.add(active)
        level = [
            (*active, k)
            for active in sorted(open_sets)
            for k in program.inequalities
            if k > max(active, default=-1)
            and all((*active[:i], *active[i + 1 :], k) in open_sets for i in range(len(active)))
        ]


def cases_for(
    program: Program, active: tuple[int, ...], deadline: Deadline, liftings: Liftings
) -> Iterator[Case]:
    """Solve one active set, on each smooth piece."""
    binding = (*program.equalities, *active)
    # A root in an inactive constraint still limits the domain.
    roots = [node for node in program.nodes if edges(node)] if program.edges else []
    whole = Piece((program.objective, *(program.constraints[k].h for k in binding), *roots))
    for piece in pieces(whole) if program.kinks or roots else [whole]:
        deadline.check()
        yield _solve(Equations(program, active, piece, deadline, liftings), active)


def _solve(equations: Equations, active: tuple[int, ...]) -> Case:
    program, lifting = equations.program, equations.lifting
    case = Case(active, equations.piece.conditions)
    if equations.priced and (active or len(equations.priced) >= len(program.variables)):
        tree = equations.solve(equations.face)
        if all(map(equations.is_finite, tree.components())):
            points = [item for c in tree.components() for item in _judged(equations, c)]
            working = lifting, equations.face, tree
            return replace(case, found=tuple(points), is_last=True, working=working)
    tree = equations.solve(equations.lagrange)
    found: list[Point | Infeasible | Continuum] = []
    # A point at which another constraint is active belongs to another case.
    limits = [
        Relation(program.constraints[k].h, "<") for k in program.inequalities if k not in active
    ]
    for components, is_stationary in ((tree.components(), True), (equations.dependent(), False)):
        for component in components:
            if equations.is_finite(component):
                found += _judged(equations, component)
            else:
                relations = equations.relations(component, is_stationary)
                items, is_whole = survey(program, relations, limits, equations.deadline)
                found += items
                case = replace(case, is_whole=case.is_whole and is_whole, has_sets=True)
    return replace(case, found=tuple(found), working=(lifting, equations.lagrange, tree))


def _judged(equations: Equations, component: Component) -> Iterator[Point | Infeasible]:
    for at in equations.points(component):
        off_piece = (c for c in equations.piece.conditions if not at.holds(c))
        broken = equations.program.violated(at) or next(off_piece, None)
        yield Infeasible(at, broken) if broken else examine(equations.program, at)

"""Every candidate for an optimum, by cases: which inequalities are active, on which smooth piece.

At a local optimum the case's equations hold, and either ∇F is a combination of their gradients
(Lagrange's condition) or those gradients are dependent. Both are polynomial systems.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb

from kktlab.algebra.conditions import Condition
from kktlab.algebra.polynomials import Poly, largest_minors, variables
from kktlab.algebra.systems import Branch, Component, decompose
from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.calculus import tidy
from kktlab.model.expr import ZERO, Expr, Pow, Symbol, add, mul
from kktlab.model.functions import domain
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undecided
from kktlab.solve.continua import Continuum, survey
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
    working: tuple[Lifting, Sequence[Poly], Branch] | None = None


def count_cases(program: Program) -> int:
    """Return roughly how many cases there would be without pruning."""
    freedom = max(0, len(program.variables) - len(program.equalities))
    sets = sum(comb(len(program.inequalities), k) for k in range(freedom + 1))
    return int(sets * 3 ** len(program.kinks))


def by_cases(known: Solution, deadline: Deadline) -> Solution:
    """List the candidates. Whatever was found when time runs out is kept."""
    cases: list[Case] = []
    finished = False
    try:
        cases.extend(_all_cases(known.program, deadline))
        finished = all(case.is_whole for case in cases)
    except (OutOfTime, NotAlgebraic, Undecided):
        pass
    known = with_cases(known, cases)
    sets = [s for s in known.continua if s.samples[0].prices is not None]
    return replace(known, all_candidates=finished, all_kkt_points=finished and not sets)


def with_cases(known: Solution, cases: Sequence[Case]) -> Solution:
    """Add the cases' candidates to what is known."""
    found = [item for case in cases for item in case.found]
    continua = [item for item in found if isinstance(item, Continuum)]
    points = [item for item in found if isinstance(item, Point)]
    known = known.with_points([*points, *(p for s in continua for p in s.samples)])
    return replace(known, cases=(*known.cases, *cases), continua=(*known.continua, *continua))


def _all_cases(program: Program, deadline: Deadline) -> Iterator[Case]:
    """Grow the active set one constraint at a time, but never past a case that is a dead end."""
    liftings: dict[frozenset[Expr], Lifting] = {}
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
    program: Program,
    active: tuple[int, ...],
    deadline: Deadline,
    liftings: dict[frozenset[Expr], Lifting] | None = None,
) -> Iterator[Case]:
    """Solve one active set, on each smooth piece."""
    binding = (*program.equalities, *active)
    # A root in an inactive constraint still limits the domain.
    roots = (
        [n for e in program.statement.expressions() for n in e.walk() if edges(n)]
        if program.edges
        else []
    )
    whole = Piece((program.objective, *(program.constraints[k].h for k in binding), *roots))
    for piece in pieces(whole) if program.kinks or roots else [whole]:
        deadline.check()
        yield _Equations(
            program, active, piece, deadline, {} if liftings is None else liftings
        ).solve()


class _Equations:
    """The polynomial systems of one case."""

    def __init__(
        self,
        program: Program,
        active: tuple[int, ...],
        piece: Piece,
        deadline: Deadline,
        liftings: dict[frozenset[Expr], Lifting],
    ) -> None:
        self.program, self.active, self.piece, self.deadline = program, active, piece, deadline
        self.objective = piece.exprs[0]
        names = [program.constraints[k].multiplier for k in (*program.equalities, *active)]
        spare = [program.spare_name("kappa", k + 1) for k in range(len(piece.equations))]
        pairs = zip(
            [*names, *spare], [*piece.exprs[1 : len(names) + 1], *piece.equations], strict=True
        )
        self.priced = {name: h for name, h in pairs if h != ZERO}
        self.stationarity = self._stationarity()
        needed = [*self.priced.values(), *self.stationarity] if program.has_roots else []
        key = frozenset([*spare, *Lifting([], needed).helpers] if needed else spare)
        if key not in liftings:
            every = [c.multiplier for c in program.constraints]
            liftings[key] = Lifting([*every, *spare, *program.variables], needed)
        self.lifting = liftings[key]
        self.coordinates = [
            self.lifting.numerator(u) for u in (*program.variables, *self.lifting.helpers)
        ]
        definitions = [c.poly for c in self.lifting.definitions if c.signs == (0,)]
        self.face = [*map(self.lifting.numerator, self.priced.values()), *definitions]
        self.is_whole = True

    def _stationarity(self) -> list[Expr]:
        slopes = self.program.heading(self.objective)[1]
        normals = {name: self.program.heading(h)[1] for name, h in self.priced.items()}
        return [
            add(slope, *(mul(name, v[i]) for name, v in normals.items() if v[i] != ZERO))
            for i, slope in enumerate(slopes)
        ]

    @cached_property
    def nonzero(self) -> list[Poly]:
        """Polynomials that vanish at no feasible point of this piece."""
        conditions = [*self.program.conditions, *self.piece.conditions]
        if self.program.domain:
            conditions += [c for expr in self.piece.exprs for c in domain(expr)]
        roots = [u for u in self.lifting.helpers if isinstance(u, Pow)]
        found = []
        for expr in (*(c.gap for c in dict.fromkeys(conditions) if c.is_strict), *roots):
            with suppress(NotAlgebraic):
                found.append(self.lifting.numerator(expr))
        return found

    def solve(self) -> Case:
        case = Case(self.active, self.piece.conditions)
        if self.priced and (self.active or len(self.priced) >= len(self.program.variables)):
            tree = decompose(self.face, self.nonzero, self.deadline)
            if all(c.is_finite_in(self.coordinates) for c in tree.components()):
                found = [item for c in tree.components() for item in self._points(c)]
                working = self.lifting, self.face, tree
                return replace(case, found=tuple(found), is_last=True, working=working)
        system = [*map(self.lifting.numerator, self.stationarity), *self.face]
        tree = decompose(system, self.nonzero, self.deadline)
        found = [item for c in tree.components() for item in self._on(c, stationary=True)]
        found += [item for c in self._dependent() for item in self._on(c, stationary=False)]
        working = self.lifting, system, tree
        return replace(case, found=tuple(found), is_whole=self.is_whole, working=working)

    def _dependent(self) -> Iterator[Component]:
        """Yield where F can be least among the points at which the gradients are dependent."""
        if all(self.program.degree(h) <= 1 for h in self.priced.values()):
            return  # linear constraints need no qualification
        rows = [self._cleared(self.program.heading(h)[1]) for h in self.priced.values()]
        system = [*self.face, *largest_minors(rows, self.deadline)]
        for component in decompose(system, self.nonzero, self.deadline).components():
            yield from self._critical(component)

    def _critical(self, component: Component, depth: int = 2) -> Iterator[Component]:
        """Narrow a curve or surface to its own critical points, by Lagrange's condition again."""
        free = variables(*map(component.reduce, self.coordinates))
        if (
            component.is_finite_in(self.coordinates)
            or len(component.basis) >= len(free)
            or not depth
        ):
            yield component
            return
        # By the chain rule, F's slope in each free variable.
        slopes = [
            component.reduce(p) for p in self._cleared(self.program.heading(self.objective)[1])
        ]
        path = [component.reduce(x) for x in self.coordinates[: len(slopes)]]
        if self.lifting.helpers:
            yield component
            return
        zero = slopes[0] * 0
        row = [
            sum((s * x.derivative(i) for s, x in zip(slopes, path, strict=True)), zero)
            for i in free
        ]
        rows = [row, *([p.derivative(i) for i in free] for p in component.basis)]
        system = [*component.basis, *largest_minors(rows, self.deadline)]
        nonzero = [component.reduce(p) for p in self.nonzero]
        for part in decompose(system, nonzero, self.deadline, component).components():
            yield from self._critical(part, depth - 1)

    def _cleared(self, vector: Sequence[Expr]) -> list[Poly]:
        """Return a vector times the common denominator of its entries."""
        fractions = [self.lifting.fraction(entry) for entry in vector]
        common = self.lifting.ring.constant(1)
        for _, bottom in fractions:
            common *= bottom / common.gcd(bottom)
        return [top * (common / bottom) for top, bottom in fractions]

    def _on(self, component: Component, stationary: bool) -> list[Point | Infeasible | Continuum]:
        if component.is_finite_in(self.coordinates):
            return list(self._points(component))
        inactive = [
            self.program.constraints[k] for k in self.program.inequalities if k not in self.active
        ]
        signed = [self.program.constraints[k].multiplier for k in self.active] if stationary else []
        signs = [name for name in signed if name in self.priced and not self.piece.equations]
        found, whole = survey(
            self.program,
            [*self._described(component, signs), *self.piece.conditions],
            # A point at which another constraint is active belongs to another case.
            [Relation(c.h, "<") for c in inactive],
            self.deadline,
        )
        self.is_whole &= whole
        return list(found)

    def _described(self, component: Component, signed: Sequence[Symbol]) -> list[Relation]:
        """Return relations that say a point is on a component, with these multipliers ≥ 0."""
        expr, reduce = self.lifting.expr, component.reduce
        equations = [*(x - reduce(x) for x in self.coordinates), *component.basis]
        relations = [self.lifting.equation(p) for p in equations if tidy(expr(p)) != ZERO]
        return relations + [Relation(expr(reduce(self.lifting.numerator(m))), ">=") for m in signed]

    def _points(self, component: Component) -> Iterator[Point | Infeasible]:
        lifting = self.lifting
        for solution in component.points(lifting.ring.nvars(), self.deadline):
            self.deadline.check()
            if not all(c.holds(solution) for c in lifting.definitions if c.signs != (0,)):
                continue  # the other root of r² = u
            values = dict(zip(lifting.meanings, solution, strict=True))
            at = At({u: values[u] for u in (*self.program.variables, *lifting.helpers)})
            if any(Condition(p, (0,)).holds(solution) for p in self.nonzero if lifting.helpers):
                continue  # only clearing a denominator made this a solution
            broken = self.program.violated(at)
            broken = broken or next((c for c in self.piece.conditions if not at.holds(c)), None)
            yield Infeasible(at, broken) if broken else examine(self.program, at)

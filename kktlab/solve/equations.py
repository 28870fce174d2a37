"""The polynomial systems of one case.

At a local optimum the case's constraints hold with equality, and either ∇F is a combination of
their gradients (Lagrange's condition) or those gradients are dependent.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from kktlab.algebra.conditions import Condition
from kktlab.algebra.polynomials import Poly, largest_minors, variables
from kktlab.algebra.systems import Branch, Component, decompose
from kktlab.deadline import Deadline
from kktlab.model.calculus import tidy
from kktlab.model.expr import ZERO, Expr, Pow, Symbol, add, mul
from kktlab.model.functions import domain
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.statement import Relation
from kktlab.model.values import At
from kktlab.solve.pieces import Piece
from kktlab.solve.program import Program

# Cases that need the same helper variables share one ring, and what it has worked out.
Liftings = dict[frozenset[Expr], Lifting]


class Equations:
    """`piece` holds the objective, then the equalities' h, then the active inequalities' h."""

    def __init__(
        self,
        program: Program,
        active: tuple[int, ...],
        piece: Piece,
        deadline: Deadline,
        liftings: Liftings,
    ) -> None:
        self.program, self.piece, self.deadline = program, piece, deadline
        self.slopes = program.heading(piece.exprs[0])[1]
        names = [program.constraints[k].multiplier for k in (*program.equalities, *active)]
        spare = [program.spare_name("kappa", k + 1) for k in range(len(piece.equations))]
        constraints = [*piece.exprs[1 : len(names) + 1], *piece.equations]
        self.lifting = self._lifting(constraints, spare, liftings)
        # The multipliers that must not be negative. At a kink or an edge, signs say nothing.
        self.signed = [] if spare else names[len(program.equalities) :]
        self.priced = self._distinct(dict(zip([*names, *spare], constraints, strict=True)))
        unknowns = (*program.variables, *self.lifting.helpers)
        self.coordinates = [self.lifting.numerator(u) for u in unknowns]
        definitions = [c.poly for c in self.lifting.definitions if c.signs == (0,)]
        self.face = [*map(self.lifting.numerator, self.priced.values()), *definitions]

    def _lifting(self, constraints: list[Expr], spare: list[Symbol], known: Liftings) -> Lifting:
        program, needed = self.program, []
        if program.has_roots:
            normals = [slope for h in constraints for slope in program.heading(h)[1]]
            needed = [*constraints, *self.slopes, *normals]
        key = frozenset([*spare, *(Lifting([], needed).helpers if needed else ())])
        if key not in known:
            multipliers = [c.multiplier for c in program.constraints]
            known[key] = Lifting([*multipliers, *spare, *program.variables], needed)
        return known[key]

    def _distinct(self, priced: dict[Symbol, Expr]) -> dict[Symbol, Expr]:
        """Keep one of any constraints that are multiples of each other, and none that is 0 = 0."""
        kept: dict[Symbol, tuple[Poly, Poly]] = {}
        for name, h in priced.items():
            top, bottom = self.lifting.fraction(h)
            for twin, (p, q) in kept.items():
                ratio = top.leading_coefficient() / p.leading_coefficient()
                if top and q == bottom and top == ratio * p:
                    if ratio < 0 and twin in self.signed:  # h ≤ 0 and −h ≤ 0 make an equality
                        self.signed.remove(twin)
                    break
            else:
                kept |= {name: (top, bottom)} if top else {}
        return {name: priced[name] for name in kept}

    @cached_property
    def lagrange(self) -> list[Poly]:
        """Stationarity, and the constraints."""
        normals = {name: self.program.heading(h)[1] for name, h in self.priced.items()}
        stationarity = [
            add(slope, *(mul(name, v[i]) for name, v in normals.items() if v[i] != ZERO))
            for i, slope in enumerate(self.slopes)
        ]
        return [*map(self.lifting.numerator, stationarity), *self.face]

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

    def solve(self, system: Sequence[Poly]) -> Branch:
        return decompose(system, self.nonzero, self.deadline)

    def is_finite(self, component: Component) -> bool:
        return component.is_finite_in(self.coordinates)

    def dependent(self) -> Iterator[Component]:
        """Yield where F can be least, among the points at which the gradients are dependent."""
        if any(self.program.degree(h) > 1 for h in self.priced.values()):  # else none is needed
            rows = [self._cleared(self.program.heading(h)[1]) for h in self.priced.values()]
            system = [*self.face, *largest_minors(rows, self.deadline)]
            for component in self.solve(system).components():
                yield from self._critical(component)

    def _critical(self, component: Component, depth: int = 2) -> Iterator[Component]:
        """Narrow a curve or surface to its own critical points, by Lagrange's condition again."""
        path = [component.reduce(x) for x in self.coordinates]
        free = variables(*path)
        if (
            self.is_finite(component)
            or self.lifting.helpers
            or len(component.basis) >= len(free)
            or not depth
        ):
            yield component
            return
        # By the chain rule, F's slope in each variable that is still free.
        slopes = list(zip(map(component.reduce, self._cleared(self.slopes)), path, strict=True))
        row = [sum((s * x.derivative(i) for s, x in slopes), path[0] * 0) for i in free]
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

    def points(self, component: Component) -> Iterator[At]:
        """Yield the points of a finite component."""
        lifting = self.lifting
        # A solution may have the wrong root of r² = u, or come only from clearing a denominator.
        genuine = [c for c in lifting.definitions if c.signs != (0,)]
        genuine += [Condition(p, (-1, 1)) for p in self.nonzero if lifting.helpers]
        for solution in component.points(lifting.ring.nvars(), self.deadline):
            self.deadline.check()
            if all(condition.holds(solution) for condition in genuine):
                values = dict(zip(lifting.meanings, solution, strict=True))
                yield At({u: values[u] for u in (*self.program.variables, *lifting.helpers)})

    def relations(self, component: Component, is_stationary: bool) -> list[Relation]:
        """Return what says that a point is on a component, with admissible multipliers."""
        lifting, reduce = self.lifting, component.reduce
        equations = [*(x - reduce(x) for x in self.coordinates), *component.basis]
        signed = [m for m in self.signed if is_stationary and m in self.priced]
        return [
            *(lifting.equation(p) for p in equations if tidy(lifting.expr(p)) != ZERO),
            *(Relation(lifting.expr(reduce(lifting.numerator(m))), ">=") for m in signed),
            *self.piece.conditions,
        ]

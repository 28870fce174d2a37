"""Solving polynomial equations as a person would: substitute, factor and branch, then eliminate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from flint import fmpq

from kktlab.algebra.groebner import groebner
from kktlab.algebra.numbers import Real, real_solutions
from kktlab.algebra.polynomials import Poly, constant, evaluate, factors, substitute, variables
from kktlab.algebra.quotient import is_finite
from kktlab.deadline import Deadline


@dataclass(frozen=True)
class Component:
    """The solutions on one branch: some variables solved for in turn, and equations on the rest."""

    solved: tuple[tuple[int, Poly], ...] = ()
    basis: tuple[Poly, ...] = ()  # a Gröbner basis

    def reduce(self, p: Poly) -> Poly:
        """Return p without the variables that were solved for."""
        for variable, value in self.solved:
            p = substitute(p, variable, value)
        return p

    def is_finite_in(self, wanted: Sequence[Poly]) -> bool:
        """Say whether the wanted polynomials are seen to take finitely many values here."""
        bound = set(variables(*self.basis))
        return is_finite(self.basis) and bound.issuperset(variables(*map(self.reduce, wanted)))

    def points(self, size: int, deadline: Deadline) -> Iterator[list[Real]]:
        """Yield the real solutions of a finite basis, with any variable that is left free at 0."""
        for solution in real_solutions(self.basis, deadline) if self.basis else [{}]:
            point = [solution.get(i, fmpq(0)) for i in range(size)]
            for variable, value in reversed(self.solved):
                deadline.check()
                point[variable] = evaluate(value, point)
            yield point


EVERYWHERE = Component()


@dataclass(frozen=True)
class Move:
    """A line of working.

    solve: `equation` gives the variable results[0] the value results[1].
    factor: `equation` is zero where one of `results` is; with no results, nowhere that counts.
    combine: all the equations together come to `results`.
    """

    kind: Literal["solve", "factor", "combine"]
    equation: Poly | None
    results: tuple[Poly, ...]


@dataclass(frozen=True)
class Branch:
    """Moves that end in a component, in a branch for each factor, or in a contradiction."""

    moves: tuple[Move, ...]
    component: Component | None = None
    branches: tuple["Branch", ...] = ()

    def components(self) -> Iterator[Component]:
        if self.component:
            yield self.component
        for branch in self.branches:
            yield from branch.components()


def decompose(
    equations: Sequence[Poly],
    nonzero: Sequence[Poly],
    deadline: Deadline,
    component: Component = EVERYWHERE,
) -> Branch:
    """Split the real solutions at which no polynomial in `nonzero` vanishes into components.

    The components hold all those solutions, and may hold others too.

    >>> from kktlab.algebra.polynomials import ring
    >>> x, y = ring(2).gens()
    >>> tree = decompose([x * y, x + y - 1], [], Deadline.after(1))
    >>> sorted(p for c in tree.components() for p in c.points(2, Deadline.after(1)))
    [[0, 1], [1, 0]]
    """
    moves: list[Move] = []
    is_basis = False
    while all(nonzero):
        deadline.check()
        equations = sorted(filter(None, equations), key=lambda p: (p.total_degree(), len(p)))
        if equations and equations[0].is_constant():
            return Branch((*moves, Move("factor", equations[0], ())))
        step = _linear(equations, only_degree_one=True)
        if not step and (split := _factorised(equations, nonzero)):
            k, options = split
            moves.append(Move("factor", equations[k], tuple(options)))
            others = [*equations[:k], *equations[k + 1 :]]
            if len(options) == 1:
                equations, is_basis = [*others, *options], False
                continue
            # Each branch leaves out the solutions that earlier branches have.
            branches = (
                decompose([option, *others], [*nonzero, *options[:i]], deadline, component)
                for i, option in enumerate(options)
            )
            return Branch(tuple(moves), None, tuple(branches))
        if step := step or (None if is_basis else _linear(equations, only_degree_one=False)):
            equation, variable, value = step
            moves.append(Move("solve", equation, (value.context().gen(variable), value)))
            component = Component((*component.solved, (variable, value)))
            equations = [substitute(p, variable, value) for p in equations]
            nonzero, is_basis = [substitute(p, variable, value) for p in nonzero], False
        elif is_basis or len(equations) <= 1:
            return Branch(tuple(moves), Component(component.solved, tuple(equations)))
        else:
            equations, is_basis = groebner(equations, deadline), True
            moves.append(Move("combine", None, tuple(equations)))
    return Branch(tuple(moves))


def _linear(equations: Sequence[Poly], only_degree_one: bool) -> tuple[Poly, int, Poly] | None:
    """Find an equation that gives a variable without dividing by any other."""
    for p in equations:
        if only_degree_one and p.total_degree() > 1:
            break
        for i, degree in enumerate(p.degrees()):
            if degree == 1 and (slope := p.derivative(i)).is_constant():
                return p, i, p.context().gen(i) - p / constant(slope)
    return None


def _factorised(
    equations: Sequence[Poly], nonzero: Sequence[Poly]
) -> tuple[int, list[Poly]] | None:
    """Find the equation that splits into the fewest factors that can vanish, if any is simpler."""
    splits = []
    for k, p in enumerate(equations):
        options = [
            factor
            for factor in factors(p)
            if not _is_positive(factor) and all(q % factor for q in nonzero)
        ]
        if any(not factor % q for factor in options for q in equations if q is not p):
            continue  # it follows from another equation
        if len(options) != 1 or options[0].total_degree() < p.total_degree():
            splits.append((k, options))
    return min(splits, key=lambda split: len(split[1]), default=None)


def _is_positive(p: Poly) -> bool:
    """Say whether p is a positive constant plus squares, such as x² + 1."""
    return (
        all(c > 0 for c in p.coeffs())
        and not any(p.monomial(len(p) - 1))
        and all(k % 2 == 0 for monomial in p.monoms() for k in monomial)
    )

"""The stationary points of each case, as formulas, with what must hold for each to count."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations, product

from kktlab.model.expr import ONE, ZERO, Add, Expr, Pow, Symbol, add, split_coefficient
from kktlab.model.functions import own_domain
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import Relation
from kktlab.model.values import Undecided, Undefined
from kktlab.solve.parametric.equations import Solver, Values
from kktlab.solve.parametric.region import Region, defined, has_symbolic_exponent
from kktlab.solve.program import Program


@dataclass(frozen=True)
class Candidate:
    """A proposed solution of one case: values for the variables and the binding multipliers."""

    program: Program
    values: Values
    binding: tuple[int, ...]
    is_stationary: bool = True  # False for a corner, which was found without multipliers
    is_sample: bool = False  # the equations left a variable free, and a value was picked

    def __call__(self, expr: Expr) -> Expr:
        return expr.replace(self.values)

    @property
    def prices(self) -> tuple[Expr, ...]:
        return tuple(self.values.get(c.multiplier, ZERO) for c in self.program.constraints)

    @property
    def feasibility(self) -> list[Relation]:
        """That the point is defined, and satisfies every constraint."""
        exists = [defined(self(x)) for x in self.program.variables]
        typed = [c.map(self) for c in feasible_set(self.program)]
        return [*exists, *typed, defined(self(self.program.objective))]

    @property
    def optimality(self) -> list[Relation]:
        """The rest of the KKT conditions: signs, slackness and stationarity."""
        priced = [self.program.constraints[k] for k in self.binding]
        return [
            *(Relation(self(c.multiplier), ">=") for c in priced if not c.is_equality),
            *(Relation(self(c.h), "=") for c in priced),
            *(Relation(self(slope), "=") for slope in stationarity(self.program, self.binding)),
        ]


def feasible_set(program: Program) -> list[Relation]:
    """Return what a feasible point satisfies, with just u ≥ 0 for a symbolic power of u.

    That lets 0⁰ be 1, as it is once the exponent is a number. `guarded` rules out 0⁻¹.
    """
    powers = filter(has_symbolic_exponent, program.nodes)
    stricter = {c for u in powers for c in own_domain(u) if c.is_strict}
    return [c for c in program.conditions if c not in stricter]


def stationarity(program: Program, binding: Iterable[int]) -> list[Expr]:
    priced = [program.constraints[k] for k in binding]
    return [
        add(slope, *(c.multiplier * program.gradient(c.h)[i] for c in priced))
        for i, slope in enumerate(program.gradient(program.objective))
    ]


def active_sets(program: Program) -> Iterator[tuple[int, ...]]:
    """Yield the cases, fewest active first. No optimum needs more multipliers than variables."""
    for size in range(min(len(program.inequalities), len(program.variables)) + 1):
        for active in combinations(program.inequalities, size):
            yield tuple(sorted((*program.equalities, *active)))


class Cases:
    """Solves each case of a program once, for a region and all its parts."""

    def __init__(self, program: Program, region: Region) -> None:
        self.program = program
        self.multipliers = [c.multiplier for c in program.constraints]
        unknowns = [*program.variables, *self.multipliers]
        bounds = [c for c in program.conditions if c.op != "=" and -c.standard in program.variables]
        self.solver = Solver(region.given(bounds, unknowns), unknowns, self.multipliers)
        self.unsolved: list[tuple[int, ...]] = []  # the cases that defeated the solver
        self._solved: dict[tuple[tuple[int, ...], bool], list[Candidate]] = {}

    def stationary(self, binding: tuple[int, ...]) -> list[Candidate]:
        return self._candidates(binding, True)

    def corners(self, binding: tuple[int, ...]) -> list[Candidate]:
        """Return points that the constraints alone give. An optimum may have no multipliers."""
        return self._candidates(binding, False)

    def _candidates(self, binding: tuple[int, ...], stationary: bool) -> list[Candidate]:
        if (binding, stationary) not in self._solved:
            face = [self.program.constraints[k].h for k in binding]
            rests = [stationarity(self.program, binding)] if stationary else self._edges(binding)
            found: dict[frozenset[tuple[Symbol, Expr]], Candidate] = {}
            for rest in rests:
                solutions, is_solved = self._solutions([*face, *rest])
                self.unsolved += [binding] if stationary and not is_solved else []
                for solution in solutions:
                    idle = {m: ZERO for m in self.multipliers if m not in solution}
                    is_sample = not solution.keys() >= set(self.program.variables)
                    for values in self.filled(solution, (ZERO, ONE), idle):
                        candidate = Candidate(self.program, values, binding, stationary, is_sample)
                        found.setdefault(frozenset(values.items()), candidate)
            # Of x and −x, the first is the one that a reader expects.
            self._solved[binding, stationary] = sorted(found.values(), key=_minus_signs)
        return self._solved[binding, stationary]

    def _solutions(self, equations: list[Expr]) -> tuple[list[Values], bool]:
        """Return what the solver finds, and whether it got to the end of every branch.

        If not, give each bracket a name and try again: a/x³ = b/(d − x)³ is then a matter of roots.
        """
        solver = self.solver
        powers = (u for equation in equations for u in equation.walk() if isinstance(u, Pow))
        brackets = dict.fromkeys(u.base for u in powers if self.program.degree(u.base) == 1)
        names = {b: Symbol(f" u{k}") for k, b in enumerate(brackets) if isinstance(b, Add)}
        found: list[Values] = []
        for named in ({}, names) if names else ({},):
            fresh = [*named.values()]
            space = solver.region.given([], fresh) if named else solver.region
            attempt = Solver(space, [*solver.unknowns, *fresh], solver.first)
            system = [*(e.replace(named) for e in equations), *(u - b for b, u in named.items())]
            with suppress(NotAlgebraic, Undecided):
                for values in attempt.solutions(system):
                    if all(u in values for u in fresh):
                        found.append({x: v for x, v in values.items() if x not in fresh})
                if not attempt.failures:
                    return found, True
        return found, False

    def _edges(self, binding: tuple[int, ...]) -> Iterator[list[Expr]]:
        """Yield equations for the edges of the domain, such as u = 0 for √u."""
        program = self.program
        edges = [[c.gap] for c in program.edges if program.degree(c.gap)]
        # A distance is zero where the gradient of its square is.
        edges += [list(program.gradient(u)) for (u,) in edges if program.degree(u) == 2]
        for size in range(max(len(program.variables) - len(binding), 0) + 1):
            yield from (list(chain(*chosen)) for chosen in combinations(edges, size))

    def filled(
        self, values: Values, menu: Sequence[Expr], fixed: Mapping[Symbol, Expr]
    ) -> Iterator[Values]:
        """Yield a solution with values from the menu for the variables that it leaves free."""
        free = [x for x in self.program.variables if x not in values]
        uniform = ((u,) * len(free) for u in menu)
        mixed = product(menu, repeat=len(free)) if len(free) <= 2 else ()
        simplify = self.solver.region.simplify
        for choice in dict.fromkeys([*uniform, *mixed]):
            chosen = {**fixed, **dict(zip(free, choice, strict=True))}
            with suppress(Undefined, Undecided, NotAlgebraic):
                yield {x: simplify(u.replace(chosen)) for x, u in values.items()} | chosen


def _minus_signs(candidate: Candidate) -> int:
    return sum(split_coefficient(candidate(x))[0] < 0 for x in candidate.program.variables)

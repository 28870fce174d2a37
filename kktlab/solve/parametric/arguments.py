"""The arguments that settle a part of a region. The one that is easiest to read comes first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from kktlab.document import Inline, listing, say
from kktlab.model.calculus import tidy
from kktlab.model.expr import INFINITY, Expr, Number, Pow, is_integer
from kktlab.model.statement import SIGNS, Constraint, Relation
from kktlab.solve.estimates import epigraph
from kktlab.solve.parametric.candidates import (
    Candidate,
    Cases,
    active_sets,
    feasible_set,
    stationarity,
)
from kktlab.solve.parametric.equations import Values
from kktlab.solve.parametric.escape import escapes
from kktlab.solve.parametric.numbers import likely_active_sets, without_parameters
from kktlab.solve.parametric.pinning import pinned
from kktlab.solve.parametric.readable import Writer, balanced
from kktlab.solve.parametric.region import DECLINES, Region
from kktlab.solve.parametric.shape import is_convex_problem
from kktlab.solve.parametric.sufficiency import Sufficiency
from kktlab.solve.phrases import located
from kktlab.solve.program import Program
from kktlab.solve.solution import Status, Strategy

_BY_Z3 = "an exact decision procedure for real inequalities (Z3)"
_SECONDS_FOR_Z3 = 2.0


@dataclass(frozen=True)
class Claim:
    """What one argument proves throughout a region. `reason` is a clause."""

    region: Region
    status: Status
    reason: Inline
    optimum: Expr | None = None
    optimizers: tuple[Candidate, ...] = ()
    proof: Sufficiency | None = None  # if it was one of those for a KKT point


class Arguments:
    """For a region and its parts, in which `fixed` gives some of the parameters."""

    def __init__(
        self, program: Program, region: Region, solve: Strategy, fixed: Values | None = None
    ) -> None:
        self.original, self.home, self.solve, self.fixed = program, region, solve, fixed or {}
        self.program = _with_values(program, self.fixed) if self.fixed else program
        # With a variable in place of each kink the problem is smooth, and only ever relaxed.
        self.smooth = epigraph(self.program) if self.program.kinks else self.program
        self.cases = Cases(self.smooth, region)

    def within(self, region: Region) -> "Arguments":
        fixed = pinned(region)
        return self if fixed == self.fixed else Arguments(self.original, region, self.solve, fixed)

    def claims(self, region: Region) -> Iterator[Claim]:
        """Yield the claims of the first argument that has any."""
        for argument in (
            self._false_condition,
            self._infeasible,
            self._by_likely_case,
            self._by_kkt,
            self._escaping,
            self._by_decision,
            self._by_scaling,
        ):
            claim = None
            with suppress(*DECLINES):
                for claim in argument(region):
                    yield claim
            if claim:
                return

    def _false_condition(self, region: Region) -> Iterator[Claim]:
        """A condition such as a ≠ 0, for 1/a, can fail whatever the variables are."""
        for c in self.original.conditions:
            if c.symbols.isdisjoint(self.program.variables):
                gap = c.gap.replace(self.fixed)
                if not region.signs(gap) & set(SIGNS[c.op]):
                    yield self._nothing_feasible(region, say("the problem needs {}", c))
                    return
                if not region.implies(Relation(gap, c.op)):
                    region.doubt(gap)
                    return

    def _by_likely_case(self, region: Region) -> Iterator[Claim]:
        for binding in likely_active_sets(self.smooth, region, self.solve):
            for claim in self._kkt_points(self.cases.stationary(binding), self.home):
                if not region.excludes(claim.region.cell_within(self.home)):
                    yield claim
                    return

    def _by_kkt(self, region: Region) -> Iterator[Claim]:
        # An arbitrary point of a flat stretch would bring conditions that mean nothing.
        for samples in (False, True):
            for candidates in map(self.cases.stationary, active_sets(self.smooth)):
                yield from self._kkt_points(
                    [c for c in candidates if c.is_sample == samples], region
                )

    def _kkt_points(self, candidates: Sequence[Candidate], region: Region) -> Iterator[Claim]:
        for candidate in candidates:
            with suppress(*DECLINES):
                if part := self._where_valid(candidate, region):
                    proof = Sufficiency(candidate, part)
                    if reason := proof.reason():
                        yield replace(
                            self._optimal(part, candidate, candidates, reason), proof=proof
                        )

    def _conditions(self, candidate: Candidate) -> list[Relation]:
        """Return what makes a candidate feasible, and if it has multipliers, a KKT point."""
        wanted = candidate.feasibility
        if self.smooth is not self.program:
            heights = candidate(self.program.objective), candidate(self.smooth.objective)
            wanted += replace(candidate, program=self.program).feasibility
            wanted.append(Relation(heights[0], "=", heights[1]))
        return [*wanted, *(candidate.optimality if candidate.is_stationary else ())]

    def _where_valid(self, candidate: Candidate, region: Region) -> Region | None:
        """A part that takes a new equation is left until the parts around it are settled."""
        part = region.where(self._conditions(candidate))
        return None if part is None or any(r.op == "=" for r in part.cell_within(region)) else part

    def _optimal(
        self, region: Region, best: Candidate, others: Sequence[Candidate], reason: Inline
    ) -> Claim:
        """Claim a candidate, and with it any others that do as well throughout, such as −x."""
        f, found = self.program.statement.objective, [best]
        for other in others:
            with suppress(*DECLINES):
                if (
                    other is not best
                    and region.is_zero(other(f) - best(f))
                    and not any(self._coincide(other, known, region) for known in found)
                    and all(map(region.implies, self._conditions(other)))
                ):
                    found.append(other)
        return Claim(region, Status.OPTIMAL, reason, best(f), tuple(found))

    def _coincide(self, a: Candidate, b: Candidate, region: Region) -> bool:
        return all(region.is_zero(a(x) - b(x)) for x in self.program.variables)

    def _infeasible(self, region: Region) -> Iterator[Claim]:
        if region.excludes(feasible_set(self.program)):
            typed = [c.relation for c in self.original.statement.constraints]
            conflict = list(dict.fromkeys([*typed, *feasible_set(self.original)]))
            for relation in conflict[::-1]:
                fewer = [r for r in conflict if r is not relation]
                if region.excludes([r.map(lambda u: u.replace(self.fixed)) for r in fewer]):
                    conflict = fewer
            reason = say("no point satisfies {}", listing(conflict, last=" and "))
            yield self._nothing_feasible(region, reason)

    def _nothing_feasible(self, region: Region, reason: Inline) -> Claim:
        return Claim(region, Status.INFEASIBLE, reason, self.program.direction * INFINITY)

    def _by_scaling(self, region: Region) -> Iterator[Claim]:
        if found := without_parameters(self.program, region, self.solve):
            optimizers, reason = found
            value = optimizers[0](self.program.statement.objective)
            yield Claim(region, Status.OPTIMAL, reason, value, optimizers)

    def _escaping(self, region: Region) -> Iterator[Claim]:
        for escape in escapes(self.program, region):
            write = Writer(escape.region.given([Relation(escape.t, ">")], [escape.t]))
            value = self.program.direction * escape.limit
            is_unbounded = escape.limit == -INFINITY
            reason = say(
                "the path {} is feasible for all large {}, and along it the objective tends to {}",
                located(self.program.variables, list(map(write, escape.coordinates))),
                escape.t,
                value if is_unbounded else write(value),
            )
            if is_unbounded:
                yield Claim(escape.region, Status.UNBOUNDED, reason, value)
            else:
                reason = say("{}, while {} finds no point that reaches it", reason, _BY_Z3)
                yield Claim(escape.region, Status.NOT_ATTAINED, reason, value)

    def _by_decision(self, region: Region) -> Iterator[Claim]:
        """Take each candidate where it beats the others, and ask Z3 whether anything beats it."""
        f, parts = self.program.objective, list[tuple[Candidate, Region, Expr]]()
        for find in (self.cases.stationary, self.cases.corners):
            for candidate in (c for binding in active_sets(self.smooth) for c in find(binding)):
                with suppress(*DECLINES):
                    if part := self._where_valid(candidate, region):
                        parts.append((candidate, part, part.simplify(candidate(f))))
        distinct = {(part.relations, height): c for c, part, height in parts[::-1]}
        for candidate, part, height in parts:
            if distinct[part.relations, height] is candidate:
                rivals = [h for _, r, h in parts if all(map(part.implies, r.cell_within(region)))]
                with suppress(*DECLINES):
                    best = part.where(Relation(height, "<=", h) for h in rivals)
                    if best and (reason := self._is_unbeaten(candidate, height, best)):
                        yield self._optimal(best, candidate, [c for c, _, _ in parts], reason)
        for candidate, part, _ in parts:
            for relation in () if candidate.is_sample else part.cell_within(region):
                region.doubt(relation.gap)

    def _is_unbeaten(self, candidate: Candidate, height: Expr, region: Region) -> str | None:
        program = self.program
        elsewhere = tuple(Relation(x, "!=", candidate(x)) for x in program.variables)
        if region.excludes([*feasible_set(program), elsewhere]):
            return "no other point is feasible"
        better = Relation(program.objective, "<", height)
        if region.excludes([*feasible_set(program), better], _SECONDS_FOR_Z3):
            return f"{_BY_Z3} finds no better point"
        return None

    def obstacle(self) -> Inline:
        """Say why nothing was proved, and what is known all the same."""
        program = self.smooth
        if not self.cases.unsolved:
            return "no argument applies"
        with suppress(*DECLINES):
            slopes = stationarity(program, self.cases.unsolved[0])
            equations = [balanced(Relation(tidy(slope), "=")) for slope in slopes]
            stuck = say(
                "no formula was found for a solution of {}", listing(equations, last=" and ")
            )
            if is_convex_problem(program, self.home):
                return say("{}; but the problem is convex, so any KKT point is optimal", stuck)
            return stuck
        return "no formula was found for a solution of the KKT conditions"


def _with_values(program: Program, values: Values) -> Program:
    """Put in values for parameters. The base of xᵃ keeps its sign even where a is whole."""
    statement = program.statement.map(lambda expr: expr.replace(values))
    constraints = list(statement.constraints)
    for node in sorted(program.nodes, key=str):
        if isinstance(node, Pow) and node.exponent.symbols:
            base, n = (u.replace(values) for u in node.operands)
            if isinstance(n, Number) and is_integer(n):
                bound = Relation(base, ">=" if n.value >= 0 else ">")
                if all(c.relation != bound for c in constraints):
                    constraints.append(Constraint(bound))
    statement = replace(statement, constraints=tuple(constraints))
    return Program(replace(program.lagrangian, statement=statement))

"""Covering the declared range with regimes.

Each argument claims the part of a region in which it works. What is left is tried again, and where
nothing works it is split by the sign of a formula that stood in the way.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kktlab.deadline import OutOfTime
from kktlab.document import Inline, listing, say
from kktlab.errors import LimitError
from kktlab.model.expr import INFINITY, Expr, Symbol
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import SIGNS, Relation
from kktlab.model.values import Undecided, Undefined
from kktlab.solve.estimates import _epigraph as epigraph
from kktlab.solve.parametric.candidates import Candidate, Cases, active_sets
from kktlab.solve.parametric.equations import Solver, Values
from kktlab.solve.parametric.escape import escapes
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.region import OPERATORS, Region, defined, guarded
from kktlab.solve.parametric.sufficiency import Sufficiency
from kktlab.solve.phrases import located
from kktlab.solve.program import Program
from kktlab.solve.solution import Status

_DECLINED = (NotAlgebraic, Undecided, Undefined, LimitError)
_MOST_SPLITS = 6
_BY_Z3 = "an exact decision procedure for real inequalities (Z3)"


@dataclass(frozen=True)
class Claim:
    """What one argument proves throughout a region."""

    region: Region
    status: Status
    reason: Inline
    optimum: Expr | None = None
    candidate: Candidate | None = None
    proof: Sufficiency | None = None


def explore(program: Program, whole: Region) -> list[Claim]:
    """Return claims that cover the region. Those of status `unknown` are the undecided rest."""
    claims: list[Claim] = []
    waiting = deque([(whole, _Problem(program, whole), 0)])
    with suppress(OutOfTime):
        while waiting:
            region, problem, splits = waiting[0]
            whole.deadline.report(f"regime {len(claims) + 1}")
            del whole.doubts[:]
            problem, left = problem.within(region), [region]
            with suppress(*_DECLINED):
                for claim in problem.claims(region):
                    cell = claim.region.cell_within(region)
                    rest = [part for r in left for part in r.outside([cell])]
                    if [r.relations for r in rest] != [r.relations for r in left]:
                        claims.append(claim)
                        for _ in left:
                            waiting.popleft()
                        left = rest
                        waiting.extendleft((r, problem, splits) for r in left[::-1])
                    if not left:
                        break
            if left == [region]:
                parts = _split(region, program) if splits < _MOST_SPLITS else []
                if not parts:
                    claims.append(Claim(region, Status.UNKNOWN, problem.obstacle()))
                waiting.popleft()
                waiting.extend((part, problem, splits + 1) for part in parts)
    late = "time ran out before a proof was found"
    return [*claims, *(Claim(region, Status.UNKNOWN, late) for region, _, _ in waiting)]


def _split(region: Region, program: Program) -> list[Region]:
    """Divide a region by the sign of the first doubtful formula in the parameters."""
    doubts = list(region.doubts)
    for relation in region.relations:
        region.doubt(relation.gap)
    parameters = set(program.statement.parameters)
    for base in dict.fromkeys([*doubts, *region.doubts, *program.statement.parameters]):
        if base.symbols <= parameters and region.implies(defined(base)):
            signs = region.signs_of_base(base)
            if len(signs) > 1:
                ops = [OPERATORS[frozenset([s])] for s in sorted(signs, reverse=True)]
                return [region.given([Relation(base, op)]) for op in ops]
    return []


def pinned(region: Region) -> Values:
    """Return formulas for the parameters that the region's equations fix."""
    values: Values = {}
    equations = [r for r in region.relations if not r.is_strict and region.is_zero(r.gap)]
    equations += [r for r in region.relations if r.op == "="]
    if not equations:
        return values
    # In the region itself each equation would simplify to 0 = 0.
    around = Region([r for r in region.relations if r.is_strict], region.deadline)
    for relation in dict.fromkeys(equations):
        gap = relation.gap.replace(values)
        options = []
        for p in sorted(gap.symbols, key=str, reverse=True):
            with suppress(*_DECLINED):
                options += [(p, s[p]) for s in Solver(around, [p]).solutions([gap]) if p in s]
        options.sort(key=lambda option: len([*guarded([defined(option[1])])]))
        options += [(p, region.simplify(p)) for p in gap.symbols if region.is_zero(p)]
        for p, root in options:
            if region.implies(Relation(p, "=", root)):
                values = {s: u.replace({p: root}) for s, u in values.items()} | {p: root}
                break
    return values


class _Problem:
    """A program, with its parameters' fixed values put in, and the arguments that apply to it."""

    def __init__(self, program: Program, region: Region, fixed: Values | None = None) -> None:
        self.original, self.fixed = program, fixed or {}
        if self.fixed:
            statement = program.statement.map(lambda expr: expr.replace(self.fixed))
            program = Program(replace(program.lagrangian, statement=statement))
        self.program = program
        # With a variable in place of each kink the problem is smooth, and only ever relaxed.
        self.smooth = epigraph(program) if program.kinks else program
        self.cases = Cases(self.smooth, region)

    def within(self, region: Region) -> "_Problem":
        fixed = pinned(region)
        return self if fixed == self.fixed else _Problem(self.original, region, fixed)

    def claims(self, region: Region) -> Iterator[Claim]:
        """Yield the claims of the first argument that has any."""
        for argument in (self._undefined, self._by_kkt, self._infeasible, self._escaping, self._best):
            found = False
            for claim in argument(region):
                found = True
                yield claim
            if found:
                return

    def _undefined(self, region: Region) -> Iterator[Claim]:
        for c in self.program.conditions:
            if c.symbols.isdisjoint(self.program.variables):
                if not region.signs(c.gap) & set(SIGNS[c.op]):
                    reason = say("the problem needs {}", c) if c.symbols else "a formula is undefined"
                    if c not in self.program.domain:
                        reason = say("{} is false", c)
                    yield Claim(region, Status.INFEASIBLE, reason, self.program.direction * INFINITY)
                    return
                region.doubt(c.gap)

    def _by_kkt(self, region: Region) -> Iterator[Claim]:
        for binding in active_sets(self.smooth):
            for candidate in self.cases.stationary(binding):
                with suppress(*_DECLINED):
                    wanted = [*self._feasibility(candidate), *candidate.optimality]
                    if part := _open_part(region, wanted):
                        proof = Sufficiency(candidate, part)
                        if reason := proof.reason():
                            yield self._optimal(part, candidate, reason, proof)

    def _feasibility(self, candidate: Candidate) -> list[Relation]:
        if self.smooth is self.program:
            return candidate.feasibility
        heights = candidate(self.program.objective), candidate(self.smooth.objective)
        typed = replace(candidate, program=self.program).feasibility
        return [*candidate.feasibility, *typed, Relation(heights[0], "=", heights[1])]

    def _optimal(
        self, region: Region, candidate: Candidate, reason: Inline, proof: Sufficiency | None = None
    ) -> Claim:
        value = candidate(self.program.statement.objective)
        return Claim(region, Status.OPTIMAL, reason, value, candidate, proof)

    def _infeasible(self, region: Region) -> Iterator[Claim]:
        program = self.program
        if not region.excludes(program.conditions, 2):
            return
        conflict = list(program.conditions)
        for relation in conflict[::-1]:
            if region.excludes(fewer := [r for r in conflict if r is not relation]):
                conflict = fewer
        reason = say("no point satisfies {}", listing(conflict, last=" and "))
        yield Claim(region, Status.INFEASIBLE, reason, program.direction * INFINITY)

    def _escaping(self, region: Region) -> Iterator[Claim]:
        program = self.program
        for escape in escapes(program, region):
            write = Writer(escape.region.given([Relation(escape.t, ">")], [escape.t]))
            is_unbounded = escape.limit == -INFINITY
            value = program.direction * escape.limit
            reason = say(
                "the path {} is feasible for all large {}, and along it the objective tends to {}{}",
                located(program.variables, list(map(write, escape.coordinates))),
                escape.t,
                value if is_unbounded else write(value),
                "" if is_unbounded else f", which {_BY_Z3} shows that no feasible point reaches",
            )
            status = Status.UNBOUNDED if is_unbounded else Status.NOT_ATTAINED
            yield Claim(escape.region, status, reason, value)

    def _best(self, region: Region) -> Iterator[Claim]:
        """Take each candidate where it beats the others, and ask Z3 whether anything beats it."""
        program, feasible = self.program, []
        for find in (self.cases.stationary, self.cases.corners):
            for candidate in (c for binding in active_sets(self.smooth) for c in find(binding)):
                with suppress(*_DECLINED):
                    wanted = self._feasibility(candidate)
                    wanted += candidate.optimality if candidate.is_stationary else []
                    if part := _open_part(region, wanted):
                        feasible.append((candidate, part, part.simplify(candidate(program.objective))))
        tried = set()
        for candidate, part, height in feasible:
            if (key := (part.relations, height)) in tried:
                continue
            tried.add(key)
            rivals = [h for _, r, h in feasible if all(map(part.implies, r.cell_within(region)))]
            with suppress(*_DECLINED):
                if not (best := part.where(Relation(height, "<=", h) for h in rivals)):
                    continue
                if best.excludes([*program.conditions, Relation(program.objective, "<", height)], 1):
                    yield self._optimal(best, candidate, f"{_BY_Z3} finds no better point")
        for _, part, _ in feasible:
            for relation in part.cell_within(region):
                region.doubt(relation.gap)

    def obstacle(self) -> Inline:
        return "no argument applies"


def _open_part(region: Region, relations: list[Relation]) -> Region | None:
    """Return where the relations hold, unless that takes a new equation: it is dealt with later."""
    part = region.where(relations)
    return None if part is None or any(r.op == "=" for r in part.cell_within(region)) else part

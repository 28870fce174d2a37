"""Covering the declared range with claims.

Each argument claims the part of a region in which it works. What is left is tried again, and where
nothing works it is split by the sign of a formula that stood in the way.
"""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from kktlab.deadline import OutOfTime
from kktlab.model.statement import Relation
from kktlab.solve.parametric.arguments import Arguments, Claim
from kktlab.solve.parametric.region import DECLINES, OPERATORS, Region, defined
from kktlab.solve.program import Program
from kktlab.solve.solution import Status, Strategy

_MOST_SPLITS = 6


class _Task(NamedTuple):
    region: Region
    arguments: Arguments
    splits: int = 0


def explore(program: Program, whole: Region, solve: Strategy) -> list[Claim]:
    """Return claims that cover the region. Those of status `unknown` are the undecided rest."""
    claims: list[Claim] = []
    waiting = deque([_Task(whole, Arguments(program, whole, solve))])
    left: list[Region] = []  # what remains of the task in hand
    with suppress(OutOfTime), whole.deadline.in_force():
        while waiting:
            region, arguments, splits = waiting.popleft()
            left, count = [region], len(claims)
            whole.deadline.report(f"regime {count + 1}")
            whole.doubts.clear()
            with suppress(*DECLINES):
                arguments = arguments.within(region)
                for claim in arguments.claims(region):
                    cell = claim.region.cell_within(whole)
                    rest = [part for r in left for part in r.outside([cell])]
                    if [r.relations for r in rest] != [r.relations for r in left]:
                        claims.append(claim)
                        left = rest
                    if not left:
                        break
            if len(claims) == count:
                left = _split(region, program) if splits < _MOST_SPLITS else []
                if not left:
                    claims.append(Claim(region, Status.UNKNOWN, arguments.obstacle()))
            waiting += [_Task(part, arguments, splits + (len(claims) == count)) for part in left]
            left = []
    late = [*left, *(task.region for task in waiting)]
    return claims + [
        Claim(r, Status.UNKNOWN, "time ran out before a proof was found") for r in late
    ]


def _split(region: Region, program: Program) -> list[Region]:
    """Divide a region by the sign of the first doubtful formula in the parameters."""
    parameters = program.statement.parameters
    with suppress(*DECLINES):
        for relation in region.relations:
            region.doubt(relation.gap)
        for base in dict.fromkeys([*region.doubts, *parameters]):
            if base.symbols <= set(parameters) and region.implies(defined(base)):
                signs = sorted(region.signs_of_base(base), reverse=True)
                if len(signs) > 1:
                    ops = [OPERATORS[frozenset([side])] for side in signs]
                    return [region.given([Relation(base, op)]) for op in ops]
    return []

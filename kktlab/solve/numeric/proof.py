"""The strategy: set up a region that holds the optimum, search it, and say what that proves."""

from contextlib import suppress
from dataclasses import replace
from time import monotonic

import numpy as np

from kktlab.deadline import Deadline, OutOfTime
from kktlab.model.expr import Number, Pow
from kktlab.model.intervals import enclose
from kktlab.model.statement import Relation
from kktlab.solve.numeric import confinement, verdicts
from kktlab.solve.numeric.branching import Stuck, Tree
from kktlab.solve.numeric.incumbents import Incumbents
from kktlab.solve.numeric.region import Region, region_for
from kktlab.solve.numeric.search import search
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution

_TOLERANCE = 4e-10  # so that the enclosure about the best value is less than 1e-9 wide
_MOST_NODES = 800
_LATE = "time ran out before a proof was found"


def branch_and_bound(known: Solution, deadline: Deadline) -> Solution:
    """Prove the optimum, or that nothing is feasible; failing that, bound the optimum."""
    return _attempt(known, deadline, must_isolate=False)


def isolating(known: Solution, deadline: Deadline) -> Solution:
    """The same, but leave it to exact methods unless the optimisers can be singled out."""
    if not any(point.prices is not None for point in known.optimizers):
        return known
    return _attempt(known, deadline, must_isolate=True)


@np.errstate(all="ignore")
def _attempt(known: Solution, deadline: Deadline, must_isolate: bool) -> Solution:
    program = known.program
    if not program.variables or not _has_positive_bases(program):
        return known
    if (plain := Region(program)).tape.size > _MOST_NODES:
        return known
    if not known.optimizers and not known.candidates:
        known = search(known, deadline.share(0.1))
    points = [p for p in (*known.optimizers, *known.candidates) if p.is_certain]
    tree = None
    try:
        incumbents = Incumbents(region_for(plain, points), points, deadline)
        if must_isolate and not incumbents.are_strict:
            return known
        tree, started = _planted(incumbents, plain, deadline), monotonic()
        tree.grow(_TOLERANCE, deadline)
    except (OutOfTime, Stuck) as stop:
        known = known if tree is None else verdicts.progress(known, tree)
        return known if must_isolate else replace(known, reason=str(stop) or _LATE)
    # The value is settled. A little more work may show which points attain it.
    if incumbents.are_strict:
        with suppress(OutOfTime, Stuck):
            tree.grow(0, deadline.within(1 + 2 * (monotonic() - started)))
    if must_isolate and not tree.is_exhausted:
        return verdicts.progress(known, tree)
    return verdicts.conclusion(known, tree, deadline)


def _planted(incumbents: Incumbents, plain: Region, deadline: Deadline) -> Tree:
    """Return a tree whose root is as nearly bounded as can be proved."""
    region, z = incumbents.region, incumbents.hint
    box = region.whole(incumbents.ceiling)
    periodic = confinement.to_one_period(region, box, z)
    if incumbents.all and not periodic:
        if basin := incumbents.all[0].basin:
            confinement.to_the_centre(region, box, basin)
        confinement.to_a_polytope(region, box, z, deadline)
    with suppress(OutOfTime):
        if region is not plain and not region.is_bounded(box)[0]:
            # Powers of the variables are easier to compare than exponentials of their logarithms.
            outer = plain.whole(incumbents.ceiling)
            confinement.by_growth(plain, outer, region.original(z), deadline.share(0.15))
            region.keep_within(box, outer)
        confinement.by_growth(region, box, z, deadline.share(0.3))
    return Tree(box, incumbents, periodic)


def _has_positive_bases(program: Program) -> bool:
    """The tape writes uᵛ as exp(v log u), which would lose the points with u = 0."""
    powers = [n for n in program.nodes if isinstance(n, Pow) and not isinstance(n.exponent, Number)]
    return all(
        not node.symbols
        or Relation(node.base, ">") in program.conditions
        or enclose(node.base, program.box).low > 0
        for node in powers
    )

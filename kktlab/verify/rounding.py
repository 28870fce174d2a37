"""What can be proved of all the points that round to a student's decimals.

A residual cannot tell (0.45, 0.89) from (0.44, 0.90) on the unit circle. So look for a true point
in the box of numbers that round to those typed, or prove that the box holds none.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf, isfinite

from flint import arb

from kktlab.deadline import Deadline
from kktlab.model.expr import ONE, Approximate, Expr, Symbol, add, as_expr
from kktlab.model.intervals import Box, Interval, enclose
from kktlab.model.lifting import is_transcendental
from kktlab.model.statement import Relation
from kktlab.model.values import UNSURE, ball
from kktlab.solve.decide import Clause, impossible, rational, witness
from kktlab.solve.examine import examine
from kktlab.solve.point import Point
from kktlab.solve.program import Program
from kktlab.verify.answer import Stated


@dataclass(frozen=True)
class RoundingBox:
    """The points that round to a stated one. A coordinate that was left out can be anything."""

    program: Program
    stated: Stated
    deadline: Deadline

    @cached_property
    def box(self) -> Box:
        return {x: typed.interval for x, typed in self.stated.coordinates.items()}

    @cached_property
    def may_be_active(self) -> tuple[int, ...]:
        """The constraints that are not proved slack all over the box."""
        constraints = enumerate(self.program.constraints)
        return tuple(k for k, c in constraints if c.is_equality or enclose(c.h, self.box).high >= 0)

    @cached_property
    def broken(self) -> Relation | None:
        """The first condition that intervals show to fail all over the box."""
        for condition in self.program.conditions:
            low, high = enclose(condition.standard, self.box)
            if condition.op != "!=" and (low > 0 or (high < 0 and condition.op == "=")):
                return condition
        return None

    def is_infeasible(self) -> bool:
        """Say whether the box is proved to hold no feasible point."""
        return bool(self.broken) or self._excludes([])

    def is_beaten_by(self, rival: Point) -> bool:
        """Say whether every feasible point in the box is proved worse than a feasible rival."""
        objective, height = self.program.objective, as_expr(rival.height)
        ceiling = enclose(height, {}).high
        if self._range(objective).low > ceiling:
            return True
        if not rival.is_exact and ceiling < inf:
            height = rational(ceiling)
        return self._excludes([Relation(objective, "<=", height)])

    def is_nowhere_stationary(self) -> bool:
        """Say whether the box is proved to hold no Fritz John point, and so no local optimum."""
        program = self.program
        if program.kinks or any(enclose(e.standard, self.box).high >= 0 for e in program.edges):
            return False
        weight = Symbol(" weight")
        names = [weight, *(program.constraints[k].multiplier for k in self.may_be_active)]
        some = tuple(Relation(name**2, "=", ONE) for name in names)  # not all are zero
        return self._excludes([Relation(weight, ">="), some, *self._kkt(weight)])

    def point_as_good_as(self, optimizer: Point, signs: int = 0) -> Point | None:
        """Return an optimiser in the box, or None if it has none. This may fail to decide.

        With `signs` ±1 its multipliers must fit too, those of the equalities times that sign.
        """
        program = self.program
        clauses: list[Clause] = [Relation(program.objective, "<=", as_expr(optimizer.height))]
        if signs:
            clauses += self._kkt(ONE)
            for k, typed in self.stated.prices.items():
                factor = signs if k in program.equalities else int(k in self.may_be_active)
                clauses += typed.bounds(factor * program.constraints[k].multiplier)
        clauses += [*program.conditions, *self.stated.bounds]
        at = witness(clauses, program.variables, self.deadline.share(0.4))
        return None if at is None else examine(program, at)

    def _kkt(self, weight: Expr) -> Iterator[Clause]:
        program = self.program
        priced = [program.constraints[k] for k in self.may_be_active]
        for i, slope in enumerate(program.gradient(program.objective)):
            pulls = (c.multiplier * program.gradient(c.h)[i] for c in priced)
            yield Relation(add(weight * slope, *pulls), "=")
        for c in priced:
            if not c.is_equality:
                yield Relation(c.multiplier, ">=")
                yield Relation(c.multiplier, "="), Relation(c.h, "=")

    def _excludes(self, clauses: Sequence[Clause]) -> bool:
        everything = [*self.program.conditions, *self.stated.bounds, *clauses]
        with suppress(*UNSURE):
            return impossible([*everything, *self._ranges(everything)], self.deadline.share(0.4))
        return False

    def _range(self, expr: Expr) -> Interval:
        """Bound an expression over the box. Arb's balls know more than intervals do of sines."""
        rough = enclose(expr, self.box)
        if not expr.symbols <= self.box.keys():
            return rough
        typed = self.stated.coordinates.items()
        near = {x: ball(t.value) + arb(0, 1) * t.slack for x, t in typed}
        if not (fine := ball(expr, known=near)).is_finite():
            return rough
        return rough.meet(enclose(Approximate(fine.mid().fmpq(), fine.rad().fmpq()), {}))

    def _ranges(self, clauses: Sequence[Clause]) -> Iterator[Relation]:
        """Bound each log, exponential and the like, of which Z3 knows little, over the box."""
        relations = (r for c in clauses for r in (c if isinstance(c, tuple) else (c,)))
        nodes = (node for r in relations for side in (r.left, r.right) for node in side.walk())
        for node in dict.fromkeys(filter(is_transcendental, nodes)):
            for op, end in zip((">=", "<="), self._range(node), strict=True):
                if isfinite(end):
                    yield Relation(node, op, rational(end))  # type: ignore[arg-type]

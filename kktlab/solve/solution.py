"""What is known of a problem's optimum, and why."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from kktlab.deadline import Deadline
from kktlab.document import Block, Document, Explained, Inline
from kktlab.model.expr import Expr
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import reportable
from kktlab.solve.point import Point
from kktlab.solve.program import Program

if TYPE_CHECKING:
    import sympy

    from kktlab.solve.cases import Case
    from kktlab.solve.continua import Continuum


class Status(StrEnum):
    OPTIMAL = "optimal"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    NOT_ATTAINED = "not_attained"
    PARAMETRIC = "parametric"
    BEST_FOUND = "best_found"
    UNKNOWN = "unknown"

    @property
    def is_proved(self) -> bool:
        return self not in (Status.BEST_FOUND, Status.UNKNOWN)


@dataclass(frozen=True, repr=False)
class Solution(Explained):
    """The answer, the points that matter, and the argument. Values are in the user's own sense."""

    program: Program
    status: Status = Status.UNKNOWN
    optimum: Expr | None = None  # the optimal or best value, the bound not attained, or ±∞
    optimizers: tuple[Point, ...] = ()
    kkt_points: tuple[Point, ...] = ()
    other_candidates: tuple[Point, ...] = ()  # those that the KKT conditions miss
    continua: tuple[
        "Continuum", ...
    ] = ()  # infinite sets of points, of which the lists hold samples
    all_optimizers: bool = False  # proved: there is no optimiser beyond the list
    all_kkt_points: bool = False
    all_candidates: bool = False  # proved: every local optimiser is listed or lies in a continuum
    bound: Expr | None = None  # proved: no feasible point does better
    # A clause to follow "It is global: ", or to say why there is no optimum or no proof.
    reason: Inline = ""
    argument: tuple[Block, ...] = ()  # the proof at length, if the clause is not all of it
    cases: tuple["Case", ...] = ()
    detail: int = 1  # 0 the answer alone, 1 the working, 2 every case, 3 the algebra within each

    @cached_property
    def value(self) -> "sympy.Expr":
        import sympy

        return sympy.nan if self.optimum is None else to_sympy(self.optimum)

    @property
    def complete(self) -> bool:
        """True only if `optimizers` and `kkt_points` are both proved to be whole."""
        return self.all_optimizers and self.all_kkt_points

    @property
    def candidates(self) -> tuple[Point, ...]:
        return (*self.kkt_points, *self.other_candidates)

    def with_points(self, points: Iterable[Point]) -> "Solution":
        """Add those of the points that are new, and that are KKT points or escape that test."""
        kept = list(self.candidates)
        for point in points:
            if point.prices is not None or point.irregularity:
                twin = next((k for k, p in enumerate(kept) if p.coincides_with(point)), None)
                if twin is None:
                    kept.append(point)
                elif point.is_exact and not kept[twin].is_exact:
                    kept[twin] = point
        return replace(
            self,
            kkt_points=tuple(p for p in kept if p.prices is not None),
            other_candidates=tuple(p for p in kept if p.prices is None),
        )

    def proved_optimal(self, points: Sequence[Point], reason: Inline, are_all: bool) -> "Solution":
        """Claim the points, at which the objective is the same, to be global optimisers."""
        optimum = reportable(points[0].objective)
        return replace(
            self,
            status=Status.OPTIMAL,
            optimum=optimum,
            bound=optimum,
            optimizers=tuple(points),
            all_optimizers=are_all,
            reason=reason,
        )

    def document(self) -> Document:
        from kktlab.solve.report import report

        return report(self)

    def as_data(self) -> dict[str, Any]:
        from kktlab.solve.report import solution_data

        return solution_data(self)


# A strategy adds to what is known, by `dataclasses.replace`. It declines by returning its argument,
# or by running out of time, and it sets a proved status only with a proof.
Strategy: TypeAlias = Callable[[Solution, Deadline], Solution]

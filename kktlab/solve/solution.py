"""What is known of a problem's optimum, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from kktlab.deadline import Deadline
from kktlab.document import Block, Document, Explained, Inline
from kktlab.model.expr import Expr
from kktlab.model.symbolic import to_sympy
from kktlab.solve.point import Point
from kktlab.solve.program import Program

if TYPE_CHECKING:
    import sympy

    from kktlab.solve.cases import Case, Continuum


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

    def document(self) -> Document:
        from kktlab.solve.report import report

        return report(self)

    def as_data(self) -> dict[str, Any]:
        from kktlab.solve.report import solution_data

        return solution_data(self)


# A strategy adds to what is known, by `dataclasses.replace`. It declines by returning its argument,
# or by running out of time, and it sets a proved status only with a proof.
Strategy: TypeAlias = Callable[[Solution, Deadline], Solution]

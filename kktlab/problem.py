"""Problem: the public face. Each method hands its work to one layer below."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from kktlab.deadline import Deadline
from kktlab.derive.conventions import convention_named
from kktlab.derive.kkt import KKT
from kktlab.derive.lagrangian import Lagrangian
from kktlab.derive.posing import posed
from kktlab.document import Document, Explained
from kktlab.document.explained import ILLUSTRATORS
from kktlab.document.text import text_for
from kktlab.errors import DataError, ShapeError
from kktlab.language import from_objects, read, read_constraints, read_file, write
from kktlab.model.expansion import substitute
from kktlab.model.expr import Symbol
from kktlab.model.statement import Sense, Statement

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from kktlab.duality import Derivation
    from kktlab.duality.piecewise import DualFunction
    from kktlab.solve.extrema import Extrema
    from kktlab.solve.solution import Solution
    from kktlab.verify import Verdict
    from kktlab.verify.grading import Marks


@dataclass(frozen=True, repr=False)
class Problem(Explained):
    """An optimisation problem. Make one with `parse`, `load`, `minimize` or `maximize`."""

    statement: Statement
    derivation: "Derivation | None" = field(default=None, compare=False)  # if this is a dual

    @property
    def sense(self) -> Sense:
        return self.statement.sense

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return self.statement.variables

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return self.statement.parameters

    @property
    def text(self) -> str:
        """The problem as text that `parse` reads back, with every name declared."""
        return write(self.statement)

    def subs(self, data: Mapping[Any, Any] | None = None, /, **more: Any) -> "Problem":
        """Return the problem with numbers, lists or arrays for some of its names.

        Sizes follow from the data. A float stands for the decimal that it prints as.
        """
        values = {**(data or {}), **more}
        try:
            return Problem(substitute(self.statement, values))
        except (DataError, ShapeError):
            # A dual may assume more than its primal does, such as c ≠ 0.
            if not self.derivation or not self.derivation.assumes_more:
                raise
        from kktlab.duality import derived_again

        derivation = derived_again(self.derivation, values)
        return Problem(derivation.statement, derivation)

    def _written_out(self, convention: str = "standard") -> Lagrangian:
        """Return L in scalars, for the layers that know no arrays. So is its `statement`."""
        return self.lagrangian(convention).written_out()

    def lagrangian(self, convention: str = "standard") -> Lagrangian:
        return Lagrangian(self.statement, convention_named(convention))

    def kkt(self, convention: str = "standard", *, fritz_john: bool = False) -> KKT:
        return KKT(self.lagrangian(convention), fritz_john)

    def dual(
        self,
        convention: str = "standard",
        *,
        keep: str | int | Iterable[str | int] = (),
        time_limit: float = 10,
    ) -> "Problem":
        """Return the dual problem. Its `derivation` has the steps and says if there is a gap.

        `keep` lists constraints that get no multiplier: each as text, by its multiplier's name or
        by its number. `time_limit` is for any solving that finding the gap needs.
        """
        from kktlab.duality import dualise

        derivation = dualise(self.lagrangian(convention), self._kept(keep))
        return Problem(derivation.statement, replace(derivation, time_limit=time_limit))

    def dual_function(
        self,
        convention: str = "standard",
        *,
        keep: str | int | Iterable[str | int] = (),
        time_limit: float = 10,
    ) -> "DualFunction":
        """Return the dual function of a small problem, convex or not, piecewise if need be."""
        from kktlab.duality.piecewise import dual_function

        deadline = Deadline.after(time_limit)
        return dual_function(self._written_out(convention), self._kept(keep), deadline)

    def _kept(self, keep: str | int | Iterable[str | int]) -> list[Any]:
        kept: list[Any] = []
        for item in [keep] if isinstance(keep, str | int) else keep:
            is_text = isinstance(item, str) and not set(item).isdisjoint("=<>≤≥\\")
            symbols = (*self.variables, *self.parameters)
            kept += read_constraints(str(item), symbols) if is_text else [item]
        return kept

    def solve(
        self,
        time_limit: float = 10,
        *,
        convention: str = "standard",
        detail: int = 1,
        progress: Callable[[str], None] | None = None,
    ) -> "Solution":
        """Return the optimum with its proof, or what was found within `time_limit` seconds.

        `detail` is how much the result prints: 0 the answer, 1 the working, 2 every case,
        3 the algebra within each case. `progress` is told what is being tried.
        """
        from kktlab.solve import solve

        deadline = Deadline.after(time_limit, progress)
        return replace(solve(self._written_out(convention), deadline), detail=detail)

    def extrema(self, time_limit: float = 10, **options: Any) -> "Extrema":
        """Return both the minimum and the maximum of the objective. Options are as for `solve`."""
        from kktlab.solve.extrema import Extrema

        deadline = Deadline.after(time_limit)
        lowest = Problem(replace(self.statement, sense="min")).solve(time_limit / 2, **options)
        highest = Problem(replace(self.statement, sense="max")).solve(deadline.remaining, **options)
        return Extrema(lowest, highest)

    def verify(
        self,
        answer: Any,
        time_limit: float = 10,
        *,
        convention: str = "standard",
        hints: bool = False,
        step: str = "answer",
    ) -> "Verdict":
        """Check a hand answer, such as "x = 1/2, y = 0.5, mu = 1", "unbounded" or a dict.

        With `hints`, the verdict says what is wrong but not what the answer is.
        `step` may instead be "lagrangian", "stationarity" or "dual", to check that working.
        """
        from kktlab.verify import checker_for

        if step != "answer":
            from kktlab.verify.working import check_working

            return check_working(self.lagrangian(convention), step, answer, time_limit, hints)
        return checker_for(self._written_out(convention), time_limit, hints).verify(answer)

    def grade(
        self,
        gradebook: str | os.PathLike[str],
        time_limit: float = 10,
        *,
        column: str | None = None,
        sheet: str | None = None,
        convention: str = "standard",
        hints: bool = False,
        jobs: int | None = None,
    ) -> "Marks":
        """Check every answer in a CSV or xlsx file. `jobs` is joblib's `n_jobs`."""
        from kktlab.verify import checker_for
        from kktlab.verify.grading import grade

        checker = checker_for(self._written_out(convention), time_limit, hints)
        return grade(checker, gradebook, column, sheet, jobs)

    def plot(
        self,
        kind: str | None = None,
        *,
        answer: Any = None,
        convention: str = "standard",
        time_limit: float = 10,
        **options: Any,
    ) -> "Axes":
        """Draw the problem, and return the Matplotlib axes.

        `kind` is geometry, path, milkmaid, saddle, dual, relaxation, answer or parameter. It is
        geometry by default, unless there is an `answer` to check or a parameter to vary.
        Options are `ax`, the variables to draw `over`, the `window` and the `constraint`'s number.
        """
        from kktlab.plot import painter

        usual = "parameter" if self.parameters else "geometry"
        kind = kind or (usual if answer is None else "answer")
        paint = painter(kind, self.statement, answer, time_limit, **options)
        if kind == "answer":
            return paint(self.verify(answer, time_limit, convention=convention))
        if kind == "dual":
            return paint(self.dual(convention, time_limit=time_limit).derivation)
        return paint(self.solve(time_limit, convention=convention))

    def sliders(
        self, ranges: Mapping[str, tuple[float, float]] | None = None, **options: Any
    ) -> Any:
        """Return a notebook widget that redraws `plot(**options)` as the parameters are moved."""
        from kktlab.plot.sliders import sliders

        def draw(values: Mapping[str, str], **chosen: Any) -> "Axes":
            return self.subs(values).plot(**chosen)

        return sliders(self.statement, draw, ranges or {}, options)

    def document(self) -> Document:
        if self.derivation:
            return self.derivation.document()
        return Document(posed(self.statement).blocks)

    def __str__(self) -> str:
        """Return the problem alone, even if it is a dual."""
        return text_for(Document(posed(self.statement).blocks), sys.stdout)

    def as_data(self) -> dict[str, Any]:
        if self.derivation:
            return self.derivation.as_data()
        return {
            "sense": self.sense,
            "variables": list(map(str, self.variables)),
            "parameters": list(map(str, self.parameters)),
        }


def _figure(result: Explained) -> str:
    """Return the figure for a result's page. Matplotlib loads only when a page is made."""
    from kktlab.plot.page import figure_html

    return figure_html(result)


ILLUSTRATORS.append(_figure)


def parse(text: str, *, extrema: bool = False) -> Problem:
    """Return the problem that a text states, in plain, Unicode, Python or LaTeX spelling.

    Set `extrema` to accept "find the extrema of …" as well, and then call `Problem.extrema`.

    >>> parse("max xy s.t. 3x + 2y = 24").variables
    (x, y)
    """
    return Problem(read(text, extrema=extrema))


def load(path: str | os.PathLike[str], *, extrema: bool = False) -> Problem:
    """Return the problem in a file, which holds the text that `parse` reads."""
    return Problem(read_file(path, extrema=extrema))


def minimize(
    objective: Any, subject_to: Any = (), *, over: Any = None, given: Any = None
) -> Problem:
    """Return the problem of minimising `objective`, from SymPy objects, strings or both.

    `subject_to` is a list of constraints, or a dict from each multiplier's name to its constraint.
    `over` lists the variables and `given` the parameters, or what is known of them (`p > 0`).
    A symbol's assumption, such as `positive=True`, counts as a constraint or as a given.

    >>> minimize("x^2 + y^2", {"mu": "x + y >= b"}, given="b > 0").parameters
    (b,)
    """
    return Problem(from_objects("min", objective, subject_to, over, given))


def maximize(
    objective: Any, subject_to: Any = (), *, over: Any = None, given: Any = None
) -> Problem:
    """Return the problem of maximising `objective`. The arguments are those of `minimize`."""
    return Problem(from_objects("max", objective, subject_to, over, given))

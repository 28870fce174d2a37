"""The answer to a problem with parameters, regime by regime."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kktlab.deadline import Deadline
from kktlab.document import Document
from kktlab.model.expr import Symbol
from kktlab.model.indexed import gathered
from kktlab.model.names import ByName
from kktlab.model.values import Value
from kktlab.solve.parametric.regime import GeneralPoint, Regime, piecewise
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status

if TYPE_CHECKING:
    import sympy

    from kktlab.solve.parametric.sensitivity import Sensitivity


@dataclass(frozen=True, repr=False)
class ParametricSolution(Solution):
    """The regimes cover the declared range. Where two meet both are right, and the first counts."""

    regimes: tuple[Regime, ...] = ()

    @classmethod
    def of(cls, program: Program, regimes: Sequence[Regime]) -> "ParametricSolution":
        regimes = tuple(regimes)
        if len(regimes) == 1:
            (only,) = regimes
            return cls(
                program,
                only.status,
                only.optimum,
                only.points,
                tuple(p for p in only.points if p.prices is not None),
                all_optimizers=only.all_optimizers,
                reason=only.reason,
                regimes=regimes,
            )
        points = [regime.points[0] for regime in regimes if regime.points]
        return cls(
            program,
            Status.PARAMETRIC if any(r.status.is_proved for r in regimes) else Status.UNKNOWN,
            optimizers=tuple(
                PiecewisePoint(program, p.at, (), regimes=regimes) for p in points[:1]
            ),
            all_optimizers=all(r.all_optimizers and len(r.points) <= 1 for r in regimes),
            regimes=regimes,
        )

    @cached_property
    def value(self) -> "sympy.Expr":
        return piecewise(self.regimes, lambda regime: regime.value)

    def regime_at(self, values: Mapping[Symbol, Value]) -> Regime:
        """Return the regime for exact values of the parameters that satisfy the assumptions."""
        return next(regime for regime in self.regimes if regime.holds(values))

    def sensitivity(self, time_limit: float = 10) -> "Sensitivity":
        """Return the derivatives of the optimiser and the value in each parameter, with signs."""
        from kktlab.solve.parametric.sensitivity import Sensitivity

        return Sensitivity.of(self.program, self.regimes, Deadline.after(time_limit))

    def document(self) -> Document:
        from kktlab.solve.parametric.report import report

        return report(self)

    def as_data(self) -> dict[str, Any]:
        from kktlab.solve.parametric.report import solution_data

        return solution_data(self)


@dataclass(frozen=True, eq=False, repr=False)
class PiecewisePoint(GeneralPoint):
    """The first optimiser of each regime, joined into one. It is nan where there is none.

    Only its SymPy face joins the regimes: for formulas and active sets, go to each regime's points.
    """

    regimes: tuple[Regime, ...] = ()

    def _joined(self, part: Callable[[GeneralPoint], Any]) -> "sympy.Expr":
        return piecewise(self.regimes, lambda r: part(r.points[0]) if r.points else None)

    def __getitem__(self, name: Any) -> "sympy.Expr":
        if name not in self._variables and (array := gathered(self, str(name))) is not None:
            return array
        return self._joined(lambda point: point[name])

    @cached_property
    def value(self) -> "sympy.Expr":
        return self._joined(lambda point: point.value)

    @cached_property
    def multipliers(self) -> Mapping[str, "sympy.Expr"]:
        def joined(name: str) -> "sympy.Expr":
            return self._joined(lambda point: point.multipliers.get(name))

        names = [c.multiplier.name for c in self.program.constraints if not c.implicit]
        return ByName((name, joined(name)) for name in names)

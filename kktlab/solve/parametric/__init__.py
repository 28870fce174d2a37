"""Problems with symbolic parameters, solved regime by regime."""

from kktlab.deadline import Deadline
from kktlab.solve.parametric.exploration import explore
from kktlab.solve.parametric.merging import Merger
from kktlab.solve.parametric.regime import Cell, GeneralPoint, Regime
from kktlab.solve.parametric.region import Region
from kktlab.solve.parametric.solution import ParametricSolution
from kktlab.solve.program import Program

__all__ = ["Cell", "GeneralPoint", "ParametricSolution", "Regime", "by_regimes"]


def by_regimes(program: Program, deadline: Deadline) -> ParametricSolution:
    """Solve a problem in scalar variables for every value of its parameters."""
    assumptions = [c.relation for c in program.statement.assumptions]
    whole = Region(assumptions, deadline.share(0.8))
    claims = explore(program, whole)
    return ParametricSolution.of(program, Merger(program, whole).regimes(claims))

"""Problems with symbolic parameters, solved regime by regime."""

from kktlab.solve.parametric.regime import Cell, GeneralPoint, Regime
from kktlab.solve.parametric.solution import ParametricSolution
from kktlab.solve.parametric.strategies import by_regimes, with_constants

__all__ = ["Cell", "GeneralPoint", "ParametricSolution", "Regime", "by_regimes", "with_constants"]

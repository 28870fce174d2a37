"""Checking a hand answer: read it, find the true point that it stands for, and test that point.

`reading` makes an Answer of the text. `points` finds what its decimals stand for; `standing`,
`conditions` and `prices` test that. `parameters` does the same for formulas, `grading` for a class,
and `working` checks the steps on the way.
"""

from kktlab.derive.lagrangian import Lagrangian
from kktlab.verify.checker import Checker
from kktlab.verify.verdict import CheckedPoint, Code, Finding, Verdict

__all__ = ["CheckedPoint", "Checker", "Code", "Finding", "Verdict", "checker_for"]


def checker_for(lagrangian: Lagrangian, time_limit: float, hints: bool) -> Checker:
    """Return what checks answers to a problem in scalars."""
    if not lagrangian.statement.parameters:
        return Checker(lagrangian, time_limit, hints)
    from kktlab.verify.parameters import ParametricChecker

    return ParametricChecker(lagrangian, time_limit, hints)

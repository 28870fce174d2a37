"""Checking a hand answer: read it, find the point that it stands for, test that point, and say why."""

from kktlab.verify.checker import Checker
from kktlab.verify.verdict import CheckedPoint, Code, Finding, Verdict

__all__ = ["CheckedPoint", "Checker", "Code", "Finding", "Verdict"]

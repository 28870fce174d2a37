"""Strategies are tried in turn, cheapest and most readable first, until one has a proof."""

from kktlab.solve.pipeline import solve

__all__ = ["solve"]

"""A seeded multistart search. It finds good points, and proves nothing about the others."""

from collections.abc import Iterator

from kktlab.deadline import Deadline
from kktlab.solve.numeric.multistart import Estimate, Explorer
from kktlab.solve.program import Program

__all__ = ["Estimate", "local_optima"]


def local_optima(program: Program, deadline: Deadline) -> Iterator[Estimate]:
    """Yield each new stationary point that a descent reaches, until more starts find no better."""
    return (e for e in landings(Explorer(program), deadline) if e.is_stationary)


def landings(explorer: Explorer, deadline: Deadline) -> Iterator[Estimate]:
    """Yield the distinct ends of descents, stationary or not."""
    n = len(explorer.program.variables)
    seen: list[Estimate] = []
    patience = 12 + 2 * min(n, 10)
    last = patience
    for turn, start in enumerate(explorer.starts(deadline) if n else ()):
        found = explorer.descend(start, deadline)
        if found and not any(
            e.is_at(found) and e.is_stationary >= found.is_stationary for e in seen
        ):
            heights = [e.height for e in seen if e.is_stationary]
            if found.is_stationary and all(
                abs(found.height - h) > 1e-8 * abs(h) + 1e-14 for h in heights
            ):
                # Where there are many local optima, a better one is likelier to be left.
                last = max(
                    last + 2, turn + patience if found.height < min(heights, default=0) else 0
                )
                last = min(last, 10 * patience)
            seen.append(found)
            yield found
        if turn >= (last if seen else 2 * patience):
            return

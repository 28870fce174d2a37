"""Which multipliers to move next."""

import numpy as np

from kktlab.svm.arrays import Array
from kktlab.svm.solver.compiled import compiled

_SHRINK_BELOW = 0.7  # the share of points still in play at which setting the rest aside pays
_TOO_FEW_TO_SHRINK = 400


@compiled
def select(
    beta: Array, g: Array, low: Array, high: Array, newcomers: int, largest: int
) -> tuple[float, bool, Array, Array]:
    """Return the violation, whether the problem shrinks, the rows to work on, and the rest."""
    n = len(beta)
    at_least, at_most = np.where(beta < high, g, -np.inf), np.where(beta > low, g, np.inf)
    top, bottom = at_least.argmax(), at_most.argmin()
    least, greatest = at_least[top], at_most[bottom]
    chosen = (at_least >= greatest) | (at_most <= least)  # those in conflict with someone
    shrinks = n > _TOO_FEW_TO_SHRINK and chosen.sum() < _SHRINK_BELOW * n
    if not shrinks:
        chosen = at_least == at_most  # the free points
        free = chosen.sum()
        b = (g * chosen).sum() / free if free else (least + greatest) / 2
        half = min(newcomers + free // 4, largest - free - 2) // 2
        if n <= min(free + 4 * half, largest):
            chosen[:] = True
        else:
            if half < largest // 16 and half < newcomers // 2:  # even they are too many
                chosen[:], half = False, largest // 2 - 1
            chosen[top] = chosen[bottom] = True
            nearly = (least - greatest) / 10  # these will complain as soon as others move
            _sample(at_least - b + nearly, half, chosen)
            _sample(b - at_most + nearly, half, chosen)
    rows, rest = _split(chosen)
    return least - greatest, shrinks, rows, rest


@compiled
def _sample(complaint: Array, wanted: int, chosen: Array) -> None:
    """Choose more points, evenly through the data, with chances that grow with their complaints.

    The very worst points tend to be neighbours, and one step would content them all.
    """
    chance = (np.maximum(complaint, 0) * ~chosen) ** 2
    for _ in range(3):  # a point that is sure to be chosen leaves places over for the next pass
        stride = chance.sum() / max(wanted, 1)
        if not (wanted and stride):
            return
        run = stride / 2
        for i in range(len(chance)):
            run += min(chance[i], stride)
            if run >= stride:
                run -= stride
                chosen[i], chance[i] = True, 0
                wanted -= 1


@compiled
def _split(chosen: Array) -> tuple[Array, Array]:
    """Return the places of the true entries and of the false ones, in one pass with no branch."""
    yes, no, count = np.empty(len(chosen), np.intp), np.empty(len(chosen), np.intp), 0
    for i in range(len(chosen)):
        yes[count] = no[i - count] = i
        count += chosen[i]
    return yes[:count], no[: len(chosen) - count]

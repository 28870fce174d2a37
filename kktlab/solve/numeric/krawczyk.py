"""Krawczyk's interval Newton test: a proof that equations have a solution in a tiny box."""

from collections.abc import Callable

import numpy as np
from flint import arb, arb_mat, ctx

from kktlab.solve.numeric.descent import inverse
from kktlab.solve.numeric.tape import BITS, Array

_RADIUS = 2.0**-140  # relative to each unknown's size; about 42 digits


def enclosed_root(
    residual: Callable[[Array], Array], jacobian: Callable[[Array], Array], guess: Array
) -> list[arb] | None:
    """Return balls that hold exactly one root of a square system, which takes floats or balls.

    For any matrix C, the map y ↦ y − C·f(y) sends the box Y with centre c into
    K = c − C·f(c) + (I − C·J(Y))(Y − c). If K lies strictly inside Y, then f has one root there.

    >>> [root] = enclosed_root(lambda y: y * y - 2, lambda y: 2 * y[None], np.array([1.4142135]))
    >>> root.str(30, radius=False)
    '1.41421356237309504880168872421'
    """
    if not len(guess):
        return []
    sizes = np.maximum(np.abs(guess), 1e-9 * (np.abs(guess).max() or 1))
    centre = np.array([arb(value) for value in guess])
    with ctx.workprec(BITS):
        approximation = jacobian(guess)
        if not np.isfinite(approximation).all():
            return None
        c = arb_mat(np.nan_to_num(inverse(approximation)).tolist())
        for _ in range(20):
            step = (c * _column(residual(centre))).entries()
            if all(abs(s) < _RADIUS * 1e-9 * size for s, size in zip(step, sizes, strict=True)):
                break
            centre = np.array([(y - s).mid() for y, s in zip(centre, step, strict=True)])
        else:
            return None
        offsets = np.array([arb(0, _RADIUS * size) for size in sizes])
        box = centre + offsets
        contraction = arb_mat(np.eye(len(box)).tolist()) - c * arb_mat(jacobian(box).tolist())
        moved = (contraction * _column(offsets) - _column(step)).entries()
        inside = all(abs(m) < _RADIUS * size for m, size in zip(moved, sizes, strict=True))
    return list(box) if inside else None


def _column(entries: "Array | list[arb]") -> arb_mat:
    return arb_mat([[entry] for entry in entries])

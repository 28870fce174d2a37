"""Ties that no enclosure can prove but a symmetry can, as of x and −x for an even function."""

from kktlab.model.expr import Expr, Symbol
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import approximate
from kktlab.solve.point import Point


def are_mirror_images(p: Point, q: Point) -> bool:
    """Say whether swapping variables and flipping signs takes p to q and keeps the problem."""
    program = p.program
    places = dict(zip(program.variables, map(approximate, p.coordinates), strict=True))
    mirror: dict[Symbol, Expr] = {}
    for x, target in zip(program.variables, map(approximate, q.coordinates), strict=True):
        matches = [y for y, at in places.items() if abs(abs(at) - abs(target)) <= 1e-13 * abs(at)]
        if not matches:
            return False
        source = x if x in matches else matches[0]
        mirror[x] = source if places.pop(source) * target >= 0 else -source

    def forms(change: dict[Symbol, Expr]) -> tuple[object, set[object]]:
        # SymPy orders terms and knows which functions are odd or even.
        conditions = {
            (c.op == "=", c.is_strict, c.op == "!=", to_sympy(c.standard.replace(change)))
            for c in program.conditions
        }
        return to_sympy(program.objective.replace(change)), set(conditions)

    return forms(mirror) == forms({})

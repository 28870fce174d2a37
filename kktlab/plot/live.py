"""The data from which a page's script evaluates a two-variable problem. None of it is code."""

from typing import Any

from kktlab.model.expr import Add, Call, Expr, Mul, Pow
from kktlab.model.values import approximate
from kktlab.plot.scene import Scene
from kktlab.plot.style import GREY, RED, plain

_OPERATIONS: dict[type, str] = {Add: "add", Mul: "mul", Pow: "pow"}
_NOT_IN_JAVASCRIPT = ("erf", "LambertW")


class Tape:
    """Expressions as a list of steps: a number, or an operation on the results of earlier steps."""

    def __init__(self, scene: Scene) -> None:
        self.program = scene.program
        self.slots: dict[Expr, int] = {x: k for k, x in enumerate(scene.program.variables)}
        self.steps: list[Any] = []

    def slot(self, expr: Expr) -> int:
        if expr not in self.slots:
            step: Any = approximate(expr) if not expr.symbols else None
            if step is None:
                name = expr.name if isinstance(expr, Call) else _OPERATIONS[type(expr)]
                step = [name, *map(self.slot, expr.children)]
            self.slots[expr] = len(self.slots)
            self.steps.append(step)
        return self.slots[expr]

    def function(self, expr: Expr) -> list[int]:
        """Return the slots of a function's value and of its two partial derivatives."""
        return [self.slot(u) for u in (expr, *self.program.gradient(expr))]


def can_be_live(scene: Scene) -> bool:
    calls = {node.name for node in scene.program.nodes if isinstance(node, Call)}
    return len(scene.program.variables) == 2 and calls.isdisjoint(_NOT_IN_JAVASCRIPT)


def live_data(scene: Scene, box: list[float]) -> dict[str, Any]:
    """`box` is where the window lies in the figure: left, bottom, right and top."""
    program, window, tape = scene.program, scene.window, Tape(scene)
    limits = {limit.relation: limit for limit in scene.limits}
    priced = {c.relation: c for c in program.constraints}
    conditions = []
    for relation in program.conditions:
        limit, price = limits.get(relation), priced.get(relation)
        conditions.append(
            {
                "text": plain(relation),
                "op": relation.op.replace(">", "<"),
                "g": tape.function(relation.standard),
                "name": plain(limit.name) if limit and limit.name else None,
                "colour": limit.colour if limit else GREY,
                "multiplier": price and plain(price.multiplier),
                # The Lagrangian is direction · f + Σ multiplier · sign · g.
                "sign": price.orientation if price and price.is_equality else 1,
            }
        )
    marks = [mark for mark in scene.marks if window.holds(mark.place)]
    starts = [*scene.extra, *(mark.place for mark in marks), window.middle]
    return {
        "variables": list(map(plain, program.variables)),
        "objective": {"name": plain(scene.f_name), "g": tape.function(scene.f.expr), "colour": RED},
        "direction": program.direction,
        "conditions": conditions,
        "steps": tape.steps,
        "marks": [{"place": mark.place.tolist(), "meaning": mark.meaning} for mark in marks],
        "start": starts[0].tolist(),
        "window": [window.low.tolist(), window.high.tolist()],
        "box": box,
    }

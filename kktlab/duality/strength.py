"""Whether the dual's optimal value is the primal's, and by which theorem."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from kktlab.deadline import Deadline
from kktlab.document import Block, Document, Inline, listing, say
from kktlab.document.text import to_text
from kktlab.duality.preparation import defines_convex_set
from kktlab.duality.slater import Slater, solved
from kktlab.model.expr import INFINITY, Expr, as_expr
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Undecided, approximate, compare

if TYPE_CHECKING:
    import sympy

    from kktlab.duality.derivation import Derivation


@dataclass(frozen=True)
class Strength:
    """`holds` is True or False only with a proof. Otherwise the text gives a condition."""

    holds: bool | None
    blocks: tuple[Block, ...]
    difference: Expr | None = None  # between the optimal values, if it is known

    @property
    def gap(self) -> "sympy.Expr | None":
        """The duality gap, if it is known."""
        return None if self.difference is None else to_sympy(self.difference)

    def __str__(self) -> str:
        return to_text(Document(self.blocks))

    def as_data(self) -> dict[str, Any]:
        gap = self.difference
        number = None if gap is None else {"exact": str(gap), "approx": approximate(gap)}
        return {"holds": self.holds, "gap": number, "reason": " ".join(map(str, self.blocks))}


def strength(derivation: "Derivation") -> Strength:
    deadline = Deadline.after(derivation.time_limit)
    setting, is_minimum = derivation.setting, derivation.primal.sense == "min"
    bound = "a lower bound on the minimum" if is_minimum else "an upper bound on the maximum"
    is_convex = setting.is_convex and all(
        defines_convex_set(c.relation, setting.convexity) for c in setting.kept
    )
    if derivation.kind == "Wolfe":
        return _wolfe(derivation, bound)
    weak = say("Every feasible point of the dual gives {}.", bound)
    found = _by_slater(derivation, deadline) if is_convex else None
    if (found is None or found.holds is None) and not derivation.statement.parameters:
        found = _by_solving(derivation, deadline) or found
    if found is None:
        doubt = "The rules do not show {} to be convex, so there may be a gap."
        obstacle = setting.obstacle or listing(setting.kept)
        if obstacle is setting.statement.objective and not is_minimum:
            doubt = doubt.replace("convex", "concave")
        found = Strength(None, (say(doubt, obstacle),))
    return replace(found, blocks=(weak, *found.blocks))


def _wolfe(derivation: "Derivation", bound: str) -> Strength:
    shape = "convex" if derivation.lagrangian.direction > 0 else "concave"
    if derivation.setting.is_convex:
        sentences = (
            say(
                "The problem is convex, so L is {} in the primal variables, and every feasible point of the Wolfe dual gives {}.",
                shape,
                bound,
            ),
            say(
                "The bound is tight if the primal has a solution that satisfies the KKT conditions."
            ),
        )
    else:
        sentences = (
            say(
                "A feasible point of the Wolfe dual gives {} if L is {} in the primal variables at its multipliers.",
                bound,
                shape,
            ),
            say(
                "That has not been shown here, because of {}. Without it, this need not be a bound at all.",
                derivation.setting.obstacle or "",
            ),
        )
    return Strength(None, sentences)


def _by_slater(derivation: "Derivation", deadline: Deadline) -> Strength:
    slater = Slater(derivation.setting, derivation.primal)
    kind = "convex" if slater.strict else "convex with linear constraints"
    edge: list[Block] = []
    if derivation.has_open_edge:
        edge.append(
            say(
                "The dual as written may only approach its optimum, at the edge that it leaves out; it must also have a feasible point."
            )
        )
    if (reason := slater.witness(deadline.share(0.3))) is not None:
        theorem = "Slater's condition holds" if slater.strict else "it is feasible"
        claim = say("Strong duality holds: the problem is {}, and {}, {}.", kind, theorem, reason)
        return (
            Strength(None, (say("Slater's condition holds, {}.", reason), *edge))
            if edge
            else Strength(True, (claim,), as_expr(0))
        )
    condition: Inline = "the primal is feasible"
    if slater.strict:
        condition = say(
            "some feasible point has {} (Slater's condition)", listing(slater.strict, last=" and ")
        )
    return Strength(
        None, (say("The problem is {}, so strong duality holds if {}.", kind, condition), *edge)
    )


def _by_solving(derivation: "Derivation", deadline: Deadline) -> Strength | None:
    primal = solved(derivation.primal, deadline.share(0.5))
    is_minimum = derivation.primal.sense == "min"
    if not primal.status.is_proved or primal.optimum is None:
        return None
    if derivation.function is None:
        best: Expr | None = -INFINITY if is_minimum else INFINITY
    else:
        dual = solved(derivation.statement, deadline)
        best = dual.optimum if dual.status.is_proved else None
    if best is None:
        return None
    values = say("The primal's optimal value is {} and the dual's is {}", primal.optimum, best)
    high, low = (primal.optimum, best) if is_minimum else (best, primal.optimum)
    if any(INFINITY in value.walk() for value in (high, low)):
        gap = as_expr(0) if high == low else INFINITY
    else:
        try:
            at = At({})
            gap = as_expr(at(high) - at(low) if compare(at(high), at(low)) else 0)
        except Undecided:
            return Strength(None, (say("{}.", values),))
    if gap == as_expr(0):
        return Strength(True, (say("{}, so strong duality holds.", values),), gap)
    return Strength(False, (say("{}, so the duality gap is {}.", values, gap),), gap)

"""Whether the dual's optimal value is the primal's, and by which theorem."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from kktlab.deadline import Deadline
from kktlab.document import Block, Document, Inline, listing, say
from kktlab.document.text import to_text
from kktlab.duality.preparation import Setting, defines_convex_set
from kktlab.duality.slater import Slater, solved
from kktlab.duality.working import brief
from kktlab.model.arrays import Dot, MatMul
from kktlab.model.expr import INFINITY, ZERO, Expr, Symbol, as_expr
from kktlab.model.statement import Statement, Trait
from kktlab.model.symbolic import to_sympy
from kktlab.model.values import At, Undecided, approximate, compare

if TYPE_CHECKING:
    import sympy

    from kktlab.duality.derivation import Derivation

_DEFINITE = frozenset({Trait.SYMMETRIC, Trait.SEMIDEFINITE, Trait.DEFINITE})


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
    return found if derivation.function is None else replace(found, blocks=(weak, *found.blocks))


def _wolfe(derivation: "Derivation", bound: str) -> Strength:
    shape = "convex" if derivation.lagrangian.direction > 0 else "concave"
    if (obstacle := derivation.setting.obstacle) is None:
        weak = (
            "The problem is convex, so L is {} in the primal variables, and every feasible point "
            "of the Wolfe dual gives {}."
        )
        strong = "The bound is tight if the primal has a solution that meets the KKT conditions."
        return Strength(None, (say(weak, shape, bound), say(strong)))
    weak = (
        "A feasible point of the Wolfe dual gives {} if, at its multipliers, L is {} in the primal "
        "variables. The rules do not show that here, because of {}. Without it, this need not be "
        "a bound at all."
    )
    blocks = [say(weak, bound, shape, obstacle)]
    if matrices := _undeclared_matrices(derivation.primal):
        hint = "If {} is positive definite or semidefinite, declare that to get the Lagrange dual."
        blocks.append(say(hint, listing(matrices, last=" or ")))
    return Strength(None, tuple(blocks))


def _undeclared_matrices(statement: Statement) -> list[Expr]:
    """Return each Q of a quadratic form uᵀQu that would make the problem convex if definite."""
    found = []
    for node in (node for expr in statement.expressions() for node in expr.walk()):
        match node:
            case Dot(u, MatMul(Symbol() as q, v)) if u == v and Trait.SEMIDEFINITE not in q.traits:
                found.append(q)
    declared = {q: replace(q, traits=_DEFINITE) for q in found}
    is_enough = Setting(statement.map(lambda expr: expr.replace(declared))).is_convex
    return list(declared) if is_enough else []


def _by_slater(derivation: "Derivation", deadline: Deadline) -> Strength:
    slater = Slater(derivation.setting)
    kind = "convex" if slater.strict else "convex with linear constraints"
    if not slater.conditions and not derivation.has_open_edge:
        free = "Strong duality holds: the problem is convex, and nothing limits its variables."
        return Strength(True, (say(free),), ZERO)
    reason = slater.witness(deadline.share(0.3))
    if reason is not None and not derivation.has_open_edge:
        hypothesis = "Slater's condition holds" if slater.strict else "it is feasible"
        claim = say("Strong duality holds: the problem is {}, and {} {}.", kind, hypothesis, reason)
        return Strength(True, (claim,), ZERO)
    conditions: list[Inline] = []
    if reason is None and slater.strict:
        strict = listing(map(brief, slater.strict), last=" and ")
        conditions.append(say("some feasible point has {} (Slater's condition)", strict))
    elif reason is None:
        conditions.append("the primal is feasible")
    blocks = []
    if derivation.has_open_edge:
        kind += "" if reason is None else " and meets Slater's condition"
        conditions.append("this dual is feasible")
        blocks.append(say("Its optimum may lie on the edge that it leaves out."))
    claim = say(
        "The problem is {}, so strong duality holds if {}.", kind, listing(conditions, last=" and ")
    )
    return Strength(None, (claim, *blocks))


def _by_solving(derivation: "Derivation", deadline: Deadline) -> Strength | None:
    primal = solved(derivation.primal, deadline.share(0.5))
    is_minimum = derivation.primal.sense == "min"
    if not primal.status.is_proved or primal.optimum is None:
        return None
    if derivation.function is None:
        best: Expr | None = -INFINITY if is_minimum else INFINITY
    else:
        dual = solved(derivation.statement, deadline)
        is_all_left_out = derivation.has_open_edge and dual.status == "infeasible"
        best = dual.optimum if dual.status.is_proved and not is_all_left_out else None
    if best is None:
        return None
    values = say("The primal's optimal value is {} and the dual's is {}", primal.optimum, best)
    high, low = (primal.optimum, best) if is_minimum else (best, primal.optimum)
    if any(INFINITY in value.walk() for value in (high, low)):
        gap: Expr = ZERO if high == low else INFINITY
    else:
        try:
            at = At({})
            gap = as_expr(at(high) - at(low) if compare(at(high), at(low)) else 0)
        except Undecided:
            return Strength(None, (say("{}.", values),))
    if gap == ZERO:
        return Strength(True, (say("{}, so strong duality holds.", values),), gap)
    return Strength(False, (say("{}, so the duality gap is {}.", values, gap),), gap)

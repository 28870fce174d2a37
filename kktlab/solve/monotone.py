"""An increasing function of u, such as exp(u), is least exactly where u is."""

from kktlab.deadline import Deadline
from kktlab.document import say
from kktlab.model.expr import Call, Expr, as_expr, factors, mul, terms
from kktlab.model.functions import FUNCTIONS, own_domain
from kktlab.model.statement import Sense
from kktlab.model.values import At, sign
from kktlab.solve.escape import without_optimum
from kktlab.solve.examine import examine
from kktlab.solve.paths import limit_of
from kktlab.solve.solution import Solution, Status, Strategy


def inside_the_objective(solve: Strategy) -> Strategy:
    def strategy(known: Solution, deadline: Deadline) -> Solution:
        program = known.program
        if (found := _inner(program.objective)) is None:
            return known
        outer, side = found
        u, sense = outer.operands[0], _SENSES[side]
        inner = solve(
            Solution(program.restated(objective=u, sense=sense, objective_name=None)), deadline
        )
        trend = "increases" if side * program.direction > 0 else "decreases"
        link = say("the objective {} with {}", trend, u)
        if inner.status is Status.OPTIMAL and all(p.is_exact for p in inner.optimizers):
            points = [examine(program, p.at) for p in inner.optimizers]
            reason = say("{}, and for that {}", link, inner.reason)
            return known.with_points(points).proved_optimal(points, reason, inner.all_optimizers)
        if inner.status not in (Status.UNBOUNDED, Status.NOT_ATTAINED) or inner.optimum is None:
            return known
        t = program.spare_name("t")
        if inner.status is Status.UNBOUNDED:
            bound = limit_of(
                program.objective.replace({outer: outer.rebuilt((-side * t,))}), t, deadline
            )
        else:
            bound = as_expr(
                At({})(program.objective.replace({outer: outer.rebuilt((inner.optimum,))}))
            )
        if bound is None:
            return known
        reason = say("Here {}, so from now on let the objective be {}. {}", link, u, inner.reason)
        return without_optimum(known, bound, reason)

    return strategy


_SENSES: dict[int, Sense] = {1: "min", -1: "max"}


def _inner(objective: Expr) -> tuple[Call, int] | None:
    """Return φ(u), if F = a·φ(u) + b with φ monotone on all of ℝ, and which way F goes with u."""
    varying = [term for term in terms(objective) if term.symbols]
    parts = [u for term in varying for u in factors(term) if u.symbols]
    if len(parts) != 1 or not isinstance(outer := parts[0], Call) or own_domain(outer):
        return None
    function = FUNCTIONS[outer.name]
    if not function.monotone or function.kink:
        return None
    scale = sign(At({})(mul(*(u for u in factors(varying[0]) if not u.symbols))))
    return (outer, scale if function.monotone == "increasing" else -scale) if scale else None

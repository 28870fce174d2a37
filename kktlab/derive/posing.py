"""A statement set out as a textbook poses it."""

from collections.abc import Sequence

from kktlab.document import Inline, Section, Table, listing, say
from kktlab.model.expr import Expr, Symbol
from kktlab.model.statement import Statement


def posed(
    statement: Statement, multipliers: Sequence[Expr | None] = (), title: str = "Problem"
) -> Section:
    """Return the problem, saying which names are variables and which are given."""
    rows: list[tuple[Inline, ...]] = []
    if statement.parameters:
        constrained = {s for c in statement.assumptions for s in c.relation.symbols}
        free = [s for s in statement.parameters if s not in constrained]
        rows.append(("given", listing([*free, *statement.assumptions])))
    objective: Inline = statement.objective
    if statement.objective_name:
        objective = say("{} = {}", Symbol(statement.objective_name), objective)
    rows.append(({"min": "minimize", "max": "maximize"}[statement.sense], objective))
    rows.append(("over", listing(statement.variables)))
    for k, constraint in enumerate(statement.constraints):
        label = multipliers[k] if multipliers else None
        line = constraint if label is None else say("{}   [{}]", constraint, label)
        rows.append(("" if k else "subject to", line))
    return Section(title, (Table(tuple(rows)),))

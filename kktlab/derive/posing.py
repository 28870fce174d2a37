"""A statement set out as a textbook poses it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kktlab.document import Inline, Math, Section, Table, listing, say
from kktlab.model.arrays import Array, Range, entry, fresh_index
from kktlab.model.expr import ONE, Expr, Symbol
from kktlab.model.printing import chained, member_of
from kktlab.model.statement import Constraint, Relation, Statement, Trait

_LONGEST_DATA = 60  # entries; more than this would bury the problem


def posed(
    statement: Statement, multipliers: Sequence[Expr | None] = (), title: str = "Problem"
) -> Section:
    """Return the problem, saying which names are variables and which are given."""
    rows: list[tuple[Inline, ...]] = [("given", line) for line in _given(statement)]
    objective: Inline = statement.objective
    if statement.objective_name:
        objective = say("{} = {}", Symbol(statement.objective_name), objective)
    rows.append(({"min": "minimize", "max": "maximize"}[statement.sense], objective))
    typed = any(x.shape for x in statement.variables)
    rows.append(
        ("over", listing(_declared(x, statement) if typed else x for x in statement.variables))
    )
    lines: Sequence[Inline] = joined(statement.constraints)
    if multipliers:
        pairs = zip(statement.constraints, multipliers, strict=True)
        lines = [c if label is None else say("{}   [{}]", c, label) for c, label in pairs]
    rows += [("" if k else "subject to", line) for k, line in enumerate(lines)]
    return Section(title, (Table(tuple(rows)),))


def joined(constraints: Sequence[Constraint]) -> list[Constraint | Math]:
    """Return the constraints, with 0 ≤ λ and λ ≤ C written as one."""
    lines: list[Constraint | Math] = []
    for c in constraints:
        last = lines[-1] if lines else None
        if isinstance(last, Constraint) and _continues(last, c):
            lines[-1] = chained(last.relation, c)
        else:
            lines.append(c)
    return lines


def _continues(first: Constraint, second: Constraint) -> bool:
    a, b = first.relation, second.relation
    in_line = a.right == b.left and {a.op, b.op} <= {"<", "<="} and bool(b.left.symbols)
    return in_line and first.ranges == second.ranges and not (first.multiplier or second.multiplier)


def _given(statement: Statement) -> Iterator[Inline]:
    declared = (*statement.variables, *statement.parameters)
    sizes = {n for s in declared for size in s.shape for n in size.symbols}
    constrained = {s for c in statement.assumptions for s in c.relation.symbols}
    # aᵢ > 0 for i = 1..n says all that there is to say of a.
    entrywise = {s for c in statement.assumptions if c.ranges for s in c.relation.left.symbols}
    implied = {s for s in entrywise if len(s.shape) == 1 and s.traits == {Trait.FAMILY}}
    implied |= sizes | {s for s in constrained if not s.shape and not s.traits}
    shown = [s for s in statement.parameters if s not in implied]
    families: dict[Range, list[Inline]] = {}
    others: list[Inline] = []
    for s in shown:
        if over := _family(s, statement):
            families.setdefault(over, []).append(_kind(entry(s, over.index), s))
        else:
            others.append(_kind(s, s) if s.shape or s.traits else s)
    for over, members in families.items():
        yield say("{} for {}", listing(members), over)
    # A range at the end of a line would seem to cover the whole of it.
    others += joined([c for c in statement.assumptions if not c.ranges])
    if others:
        yield listing(others)
    yield from joined([c for c in statement.assumptions if c.ranges])
    for array in _data(statement):
        name = Symbol(array.name)
        if sum(1 for _ in array.walk()) > _LONGEST_DATA:
            yield member_of(name, array.shape)
        else:
            yield Relation(name, "=", replace(array, name=""))


def _data(statement: Statement) -> list[Array]:
    """Return the arrays of numbers that the formulas show by name."""
    nodes = (node for expr in statement.expressions() for node in expr.walk())
    return list(dict.fromkeys(node for node in nodes if isinstance(node, Array) and node.name))


def _family(symbol: Symbol, statement: Statement) -> Range | None:
    if Trait.FAMILY not in symbol.traits or not symbol.shape:
        return None
    return Range(fresh_index({*statement.variables, *statement.parameters}), ONE, symbol.shape[0])


def _declared(x: Symbol, statement: Statement) -> Inline:
    over = _family(x, statement) if len(x.shape) > 2 else None
    return say("{} for {}", _kind(entry(x, over.index), x), over) if over else _kind(x, x)


def _kind(member: Expr, symbol: Symbol) -> Inline:
    """Return xᵢ ∈ ℝᵈ, yᵢ ∈ {−1, 1} or Q ∈ ℝⁿˣⁿ positive definite."""
    membership = member_of(member, member.shape, signs=Trait.SIGN in symbol.traits)
    traits = [
        t for t in (Trait.DEFINITE, Trait.SEMIDEFINITE, Trait.SYMMETRIC) if t in symbol.traits
    ]
    return say("{} {}", membership, str(traits[0])) if traits else membership

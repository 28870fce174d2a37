"""A hint for a problem whose constants were left undeclared, and so were taken for variables."""

from collections import Counter
from collections.abc import Iterator

from kktlab.document import Sentence, listing, say
from kktlab.model.expr import ZERO, Mul, Pow, Symbol, terms
from kktlab.model.names import split
from kktlab.model.statement import Relation, Statement
from kktlab.solve.solution import Solution, Status

_USUAL_VARIABLES = ("x", "y", "z", "u", "v", "w", "s", "t")


def undeclared_parameters(solution: Solution) -> Iterator[Sentence]:
    """Yield the hint, unless the answer looks like one that was wanted."""
    is_plain = solution.status is Status.OPTIMAL and solution.all_optimizers
    if not is_plain and (names := likely_parameters(solution.program.statement)):
        are, them = ("are constants", "them") if names[1:] else ("is a constant", "it")
        yield say(
            "Every name was taken as a variable. If {} {}, declare {} first, as in: given {}",
            listing(names, last=" and "),
            are,
            them,
            listing(Relation(name, ">", ZERO) for name in names),
        )


def likely_parameters(statement: Statement) -> list[Symbol]:
    """Return the variables that are used as a budget, a price or an exponent would be."""
    nodes = [node for expr in statement.expressions() for node in expr.walk()]
    uses = Counter(node for node in nodes if isinstance(node, Symbol))
    once = {x for x in statement.variables if uses[x] == 1}
    budgets = once & {c.relation.right for c in statement.constraints}
    found = set(budgets)
    if budgets:
        products = (u.operands for u in nodes if isinstance(u, Mul))
        repeated = uses.keys() - once
        found |= {
            x for p in products if any(u.symbols & repeated for u in p) for x in once & set(p)
        }
        found |= {x for u in nodes if isinstance(u, Pow) for x in u.exponent.symbols}
    stems = {x: split(x.name)[0] for x in statement.variables}
    if "x" in stems.values():
        limited = {
            x
            for c in statement.constraints
            if len(terms(c.relation.gap)) == 1
            for x in c.relation.symbols
        }
        found |= {x for x, stem in stems.items() if stem not in _USUAL_VARIABLES} - limited
    names = [x for x in statement.variables if x in found]
    return names if len(names) < len(statement.variables) else []

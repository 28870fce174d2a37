"""Hints for a problem that may have been read otherwise than its author meant."""

from collections import Counter
from collections.abc import Iterator
from math import inf

from kktlab.document import Sentence, listing, say
from kktlab.model.expr import ZERO, Mul, Number, Pow, Symbol, terms
from kktlab.model.intervals import enclose, implied_box
from kktlab.model.names import split
from kktlab.model.statement import Relation, Statement
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution, Status

_USUAL_VARIABLES = ("x", "y", "z", "u", "v", "w", "s", "t")


def odd_roots(program: Program) -> Iterator[Sentence]:
    """Calculus books let ∛x take a negative x, so say where leaving that out may matter."""
    powers = (u.operands for u in program.nodes if isinstance(u, Pow))
    bases = [u for u, n in powers if isinstance(n, Number) and n.value.q > 1 and n.value.q % 2]
    if bases:
        typed = (c.relation for c in program.statement.constraints)
        box = implied_box(
            r for r in typed if all(program.degree(u) < inf for u in (r.left, r.right))
        )
        if signed := [u for u in dict.fromkeys(bases) if enclose(u, box).low < 0]:
            yield say(
                "A fractional power needs a base of at least 0, so points with {} were left out.",
                listing((Relation(u, "<") for u in signed), last=" or "),
            )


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

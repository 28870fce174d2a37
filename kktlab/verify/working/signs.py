"""What to make of the signs with which a student's multipliers enter."""

from collections.abc import Iterator, Mapping, Sequence

from kktlab.derive.lagrangian import Lagrangian, Priced
from kktlab.document import listing, say
from kktlab.model.arrays import Entry
from kktlab.model.expr import Symbol
from kktlab.model.statement import Constraint
from kktlab.verify.prices import opposite_conventions
from kktlab.verify.verdict import Code, Finding
from kktlab.verify.working.forms import is_same


def declared_negative(relations: Sequence[Constraint]) -> set[Symbol]:
    """Return the names of which the student says that they are ≤ 0."""
    sides = (c.relation.standard for c in relations if c.relation.op in ("<=", ">="))
    bases = (side.base if isinstance(side, Entry) else side for side in sides)
    return {base for base in bases if isinstance(base, Symbol)}


def on_signs(
    lagrangian: Lagrangian, roles: Mapping[Symbol, tuple[Priced, int]], negative: set[Symbol]
) -> Iterator[Finding]:
    """`roles` gives each name's constraint, and −1 if the name stands for minus its multiplier."""
    for name, (priced, sign) in roles.items():
        if not priced.is_equality and (sign < 0) != (name in negative):
            words = say(
                "{} enters with the wrong sign: with {} {} 0, breaking {} would be rewarded, not "
                "penalised.",
                Symbol(name.name),
                Symbol(name.name),
                "≤" if name in negative else "≥",
                priced.constraint,
            )
            if name not in negative:
                words = say("{} If your book makes it ≤ 0, say so.", words)
            yield Finding(Code.MULTIPLIER_SIGN, words)
    flipped = [(name, p) for name, (p, sign) in roles.items() if sign < 0 and p.is_equality]
    if flipped:
        k = lagrangian.priced.index(flipped[0][1])
        words = say(
            "Your {} the opposite sign to the {} convention's, as in {}. For an equality either "
            "will do.",
            say(
                "{} {}",
                listing(Symbol(n.name) for n, _ in flipped),
                "have" if flipped[1:] else "has",
            ),
            lagrangian.convention.name,
            listing(opposite_conventions(lagrangian, k), last=" or "),
        )
        yield Finding(Code.OTHER_CONVENTION, words)
    if renamed := [(n, p) for n, (p, _) in roles.items() if not is_same(n, p.multiplier)]:
        pairs = (say("{} as the multiplier of {}", Symbol(n.name), p.relation) for n, p in renamed)
        yield Finding(Code.RENAMED, say("kktlab read your {}.", listing(pairs)))

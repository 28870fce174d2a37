"""The algebra within a case, told as a person would do it."""

from collections.abc import Iterator, Sequence

from kktlab.algebra.polynomials import Poly, factors
from kktlab.algebra.systems import Branch, Move
from kktlab.document import Block, Inline, Sentence, Step, listing, say
from kktlab.model.calculus import tidy
from kktlab.model.expr import ONE, ZERO
from kktlab.model.lifting import Lifting
from kktlab.model.statement import Relation
from kktlab.solve.cases import Case
from kktlab.solve.program import Program

_LONGEST_EQUATION = 24  # terms; longer ones teach nothing


def algebra(program: Program, case: Case, label: Inline) -> Step:
    assert case.working
    lifting, system, tree = case.working
    title = (
        "The constraints alone give" if case.is_last else "The equations, cleared of fractions, are"
    )
    start = say("{} {}.", title, _equations(lifting, system))
    notes: list[Block] = []
    if not case.is_last and any(
        program.heading(e)[0] != ONE
        for e in (program.objective, *(c.h for c in program.constraints))
    ):
        notes.append(
            say(
                "Each gradient is divided by a positive factor, so the multipliers here are "
                "positive multiples of the true ones in the table."
            )
        )
    heading = say("Active: {}", label) if program.inequalities or case.conditions else "The algebra"
    return Step(heading, (start, *notes, *_working(lifting, tree)))


def _working(lifting: Lifting, branch: Branch) -> Iterator[Block]:
    for move in branch.moves:
        if sentence := _move(lifting, move):
            yield sentence
    if (
        branch.branches
        and all(p.total_degree() == 1 for p in branch.moves[-1].results)
        and all(
            len(b.moves) == 1 and b.component and not b.component.basis for b in branch.branches
        )
    ):
        yield say("Substitute each back.")
    elif branch.branches:
        for option, part in zip(branch.moves[-1].results, branch.branches, strict=True):
            yield Step(say("If {}:", _equations(lifting, [option])), tuple(_working(lifting, part)))
    elif not branch.component:
        if not branch.moves or branch.moves[-1].results:
            yield say("That is ruled out here, or belongs to an earlier branch.")
    elif branch.component.basis:
        remaining = _equations(lifting, branch.component.basis)
        yield say("Find the real solutions of {}, and substitute back.", remaining)
    elif len(branch.component.solved) > 1:
        yield say("Substitute back.")


def _move(lifting: Lifting, move: Move) -> Sentence | None:
    if move.equation is None:
        if move.results[0].is_constant():
            return None
        return say(
            "Combine the equations to eliminate terms: {}.", _equations(lifting, move.results)
        )
    if tidy(lifting.expr(move.equation)) == ZERO:
        return None  # it only says that a root's square is its base
    given = _equations(lifting, [move.equation])
    if move.kind == "solve":
        unknown, value = map(lifting.expr, move.results)
        found = Relation(unknown, "=", value)
        if value.symbols:
            return say("From {}, {}. Put that into the other equations.", given, found)
        return say("Now {}. Put that into the other equations.", found)
    if move.equation.is_constant():
        return say("The equations contradict each other.")
    if not move.results:
        return say("{} has no admissible real solution.", given)
    dropped = len(factors(move.equation)) > len(move.results)
    return say(
        "{} gives {}{}.",
        given,
        listing((_equations(lifting, [p]) for p in move.results), " or "),
        " (any other factor is nonzero here, or belongs to an earlier branch)" * dropped,
    )


def _equations(lifting: Lifting, polys: Sequence[Poly]) -> Inline:
    if len(polys) > 12 or any(
        len(p) > _LONGEST_EQUATION or any(c.height_bits() > 64 for c in p.coeffs()) for p in polys
    ):
        return "equations too long to show" if len(polys) > 1 else "an equation too long to show"
    equations = [
        Relation(lifting.expr(p), "=") if p.is_constant() else lifting.equation(p)
        for p in polys
        if tidy(lifting.expr(p)) != ZERO
    ]
    return listing(equations or [Relation(ZERO, "=")])

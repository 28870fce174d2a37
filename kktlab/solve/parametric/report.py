"""A solution with parameters as a document, answer first, and as plain data."""

from collections.abc import Iterator
from typing import Any

from kktlab.derive.kkt import KKT
from kktlab.document import Block, Document, Inline, Section, Sentence, Step, Table, listing, say
from kktlab.model.statement import Relation
from kktlab.solve.parametric.merging import in_words
from kktlab.solve.parametric.regime import GeneralPoint, Regime
from kktlab.solve.parametric.solution import ParametricSolution
from kktlab.solve.solution import Status


def report(solution: ParametricSolution) -> Document:
    return Document(tuple(answer(solution)))


def answer(solution: ParametricSolution) -> Iterator[Sentence]:
    for r in solution.regimes:
        places = [listing(Relation(x, "=", u) for x, u in zip(p.program.variables, p.coordinates)) for p in r.points]
        prices = [Relation(m, "=", u) for p in r.points[:1] for m, u in p.named_prices() if str(u) != "0"]
        yield say("If {}: {} {} at {} [{}]{} ({})", in_words(r.cells), str(r.status), r.optimum or "", listing(places, " or "), listing(prices), " unique" * r.all_optimizers, r.reason)


def solution_data(solution: ParametricSolution) -> dict[str, Any]:
    return {}

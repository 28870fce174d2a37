"""Text to a Statement: each stage of reading, in turn."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from kktlab import files
from kktlab.errors import KKTLabError, ParseError
from kktlab.language import brackets, declarations, definitions, idioms, inference, limits, roles
from kktlab.language.clauses import Clause, sorted_clauses
from kktlab.language.constraints import constraints
from kktlab.language.expressions import Reader
from kktlab.language.idioms import SENSES
from kktlab.language.scanner import scan
from kktlab.language.scope import Scope
from kktlab.language.shorthand import tidied
from kktlab.language.spellings import INFINITIES
from kktlab.language.syntax import Fault, Node, at, parsed, pointing_into
from kktlab.language.words import DECLARING, separated, standing_alone
from kktlab.model.expr import Symbol
from kktlab.model.names import canonical
from kktlab.model.statement import Constraint, Relation, Statement

_EXAMPLE = "min x^2 + y^2 subject to x + y >= 1"


def read(text: str, *, extrema: bool = False, known: Collection[str] = ()) -> Statement:
    """Return the problem that a text states.

    Text that asks for both extrema is refused, unless `extrema` is set; then it is a minimum.
    The words in `known` are names, whatever else they might spell.

    >>> statement = read("max xy s.t. 3x + 2y = 24")
    >>> statement.objective, statement.variables
    (x*y, (x, y))
    """
    if not isinstance(text, str) or not text.strip():
        raise ParseError(f"There is no problem here. Write one as text, such as: {_EXAMPLE}")
    with pointing_into(text):
        tokens = idioms.with_heading(brackets.paired(scan(text)))
        _check_heading(tokens, extrema)
        tokens = separated(tidied(tokens), known)
        scope = Scope.of(map(Symbol, known))
        scope.standing_alone |= standing_alone(tokens)
        scope.has_sums = any(token.type == "SUM" for token in tokens)
        reader = Reader(text, scope)
        clauses = definitions.without_constants(
            reader, sorted_clauses(parsed(tokens), "subject to")
        )
        has_indices = inference.may_have_indices(tokens)
        if has_indices:
            inference.note_ranges(reader, clauses)
        declared = declarations.declare_all(reader, clauses)
        if has_indices:
            inference.infer(reader, clauses, declared)
        statement = roles.with_roles(_stated(reader, clauses, tokens[-1]), scope, declared)
        roles.check(statement, tokens)
        if scope.has_numbered_vector:
            statement = inference.written_out(statement)
        if any(token.is_("MARK", "end") for token in tokens[-2:]):
            statement = _with_default_bounds(statement, clauses)
        return statement


def read_file(path: str | os.PathLike[str], *, extrema: bool = False) -> Statement:
    """Return the problem in a file. An error names the file."""
    text = files.decode(files.read_bytes(path, 4 * (limits.LENGTH + 2)), str(path))
    try:
        return read(text, extrema=extrema)
    except KKTLabError as error:
        raise type(error)(f"{path}: {error}") from None


def _check_heading(tokens: Sequence[Node], extrema: bool) -> None:
    heading = next((token for token in tokens if token.is_("MARK", *SENSES)), None)
    if heading is None:
        raise Fault(at(tokens, 0), f"Start the objective with min or max, as in: {_EXAMPLE}")
    last = next(token for token in reversed(tokens) if not token.is_("MARK", "line", ";", ":"))
    if last.is_("MARK", "subject to"):
        raise Fault(last, "No constraint follows this. Add one, or remove it.")
    if heading.value == "extrema" and not extrema:
        raise Fault(
            heading,
            "This asks for a minimum and a maximum. Get both with 'kktlab solve --extrema' "
            "or kl.parse(text, extrema=True).extrema(), or write 'min' or 'max' for one.",
        )


def _stated(reader: Reader, clauses: Sequence[Clause], end: Node) -> Statement:
    """Return the objective, the constraints and the givens, with the names still to be sorted."""
    goal = next((clause for clause in clauses if clause.heading in SENSES), None)
    if goal is None:
        raise Fault(end, f"The objective is missing. Write it, as in: {_EXAMPLE}")
    others = [definitions.without_definition(reader, c) for c in clauses if c is not goal]
    name, objective = definitions.objective(reader, goal)
    stated: list[Constraint] = []
    assumed: list[Constraint] = []
    for clause in filter(None, others):
        if clause.signs or not (clause.heading in DECLARING or clause.traits):
            (assumed if clause.heading in ("given", "where") else stated).extend(
                constraints(reader, clause)
            )
    return Statement(
        "max" if goal.heading == "max" else "min",
        objective,
        tuple(stated),
        variables=(),
        assumptions=tuple(assumed),
        objective_name=name,
    )


def _with_default_bounds(statement: Statement, clauses: Sequence[Clause]) -> Statement:
    """In an LP file, which closes with "End", a variable with no lower bound is non-negative."""
    bounded = {canonical(clause.node.value) for clause in clauses if "free" in clause.traits}
    for clause in clauses:
        for pair, sign in zip(pairwise(clause.sides), clause.signs, strict=True):
            low, high = pair if sign.value[0] == "<" else pair[::-1]
            if high.type == "NAME" and all(
                t.type != "NAME" or t.value in INFINITIES for t in low.walk()
            ):
                bounded.add(canonical(high.value))
    rest = [v for v in statement.variables if canonical(v.name) not in bounded]
    added = [Constraint(Relation(variable, ">=")) for variable in rest]
    return replace(statement, constraints=(*statement.constraints, *added))

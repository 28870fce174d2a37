"""From a Lagrangian to its dual: the ways of finding one, best first."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kktlab.derive.kkt import KKT
from kktlab.derive.lagrangian import Lagrangian
from kktlab.derive.posing import joined
from kktlab.document import Block, Inline, listing, say
from kktlab.duality.derivation import Derivation, Kind
from kktlab.duality.infimum import infimum
from kktlab.duality.preparation import (
    Setting,
    chosen,
    closed,
    made_convex,
    without_squares,
    without_strict_bounds,
)
from kktlab.duality.reformulation import reformulated
from kktlab.duality.tidying import arranged, tidy_dual
from kktlab.duality.working import NoClosedForm, brief
from kktlab.errors import LimitError, UnsupportedError
from kktlab.model.expansion import has_arrays, scalar, substitute
from kktlab.model.expr import ONE, ZERO
from kktlab.model.statement import Constraint, Relation, Statement, difference


def dualise(lagrangian: Lagrangian, keep: Iterable[str | int | Constraint] = ()) -> Derivation:
    """Return the dual with its derivation. The constraints in `keep` get no multipliers."""
    statement = lagrangian.named
    implicit = {p.multiplier.name for p in lagrangian.priced if p.implicit}
    kept = chosen(statement, [*keep, *implicit])
    # From here on, every constraint that is still in the statement is priced.
    start = Lagrangian(statement, replace(lagrangian.convention, implicit_bounds=False))
    positions = tuple(k for k, c in enumerate(statement.constraints, 1) if c in kept)
    stuck: Inline = ""
    for candidate, notes in _settings(statement, kept):
        for method in METHODS:
            try:
                return replace(method(start, candidate, notes), asked_to_keep=positions)
            except NoClosedForm as error:
                stuck = stuck or error.variable
    return wolfe_dual(
        start, stuck if stuck in statement.variables else listing(statement.variables)
    )


def derived_again(derivation: Derivation, data: Mapping[Any, Any]) -> Derivation:
    """Return the dual of the primal with data put in, for data that breaks a proviso."""
    start = derivation.start
    primal = Lagrangian(substitute(start.statement, data), start.convention)
    return dualise(primal, derivation.asked_to_keep)


def _settings(
    whole: Statement, kept: list[Constraint]
) -> Iterator[tuple[Setting, tuple[Block, ...]]]:
    """Yield the problem as the user wants it dualised, and then the nearest things to that."""
    yield (setting := Setting(whole).keeping(kept)), ()
    if has_arrays(whole):
        written = None
        with suppress(UnsupportedError, LimitError):  # a size has no value, or is too large
            rows = scalar(replace(whole, constraints=setting.kept)).constraints
            written = Setting(scalar(setting.statement), rows)
        if written:
            yield written, ()
    note = "No rule gives the optimum of L over the kept constraints, so they get multipliers too."
    notes = (say(note),) if setting.kept else ()
    if setting.kept:
        yield Setting(whole), notes
    if any(c.relation.is_strict for c in whole.constraints):
        yield Setting(whole, prices_strict_bounds=True), notes


def by_rules(start: Lagrangian, setting: Setting, notes: tuple[Block, ...]) -> Derivation:
    """Minimise L in closed form."""
    primal, more = prepared(setting)
    setting, definitions = reformulated(primal) if primal.is_convex else (primal, ())
    lagrangian = Lagrangian(closed(setting.statement), start.convention)
    try:
        working = infimum(setting, lagrangian)
    except UnsupportedError:  # indices that cannot be handled at any size
        raise NoClosedForm(setting.statement.variables[0]) from None
    if not working.unknowns:
        raise UnsupportedError(
            "No constraint has a multiplier, so the dual has no variables: it is just the optimal "
            "value. Use solve(), or add a constraint, or keep fewer out of the Lagrangian."
        )
    is_minimum = setting.statement.sense == "min"
    dual = Statement(
        "max" if is_minimum else "min",
        ZERO,
        (Constraint(Relation(ZERO, ">=", ONE)),),
        tuple(working.unknowns),
        setting.statement.parameters,
        setting.statement.assumptions,
    )
    found = Derivation(
        start,
        Kind.LAGRANGE,
        dual,
        lagrangian,
        primal,
        setting.kept,
        definitions,
        notes + more,
        tuple(working.steps),
    )
    if any(map(working.fails, working.conditions)):
        return found
    function, domain = working.shown(working.remainder), arranged(working)
    tidying = tuple(tidy_dual(working))
    provisos = tuple(dict.fromkeys(working.provisos))
    dual = replace(
        dual,
        objective=working.shown(
            working.remainder * (working.direction * (1 if is_minimum else -1))
        ),
        constraints=arranged(working),
        variables=tuple(working.unknowns),
        assumptions=dual.assumptions + provisos,
    )
    return replace(
        found,
        statement=dual,
        function=function,
        domain=domain,
        tidying=tidying,
        recovery={x: tuple(formulas) for x, formulas in working.recovery.items()},
        provisos=provisos,
        has_open_edge=working.has_open_edge,
    )


def prepared(setting: Setting) -> tuple[Setting, tuple[Block, ...]]:
    """Return the problem in a convex form if there is one at hand, and say what that took."""
    setting, squares = without_squares(without_strict_bounds(setting))
    setting, bounds, assumed = made_convex(setting)
    notes = [
        say(
            "The problem is convex in {}, and {} appears in no other way.",
            square,
            *square.right.symbols,
        )
        for square in squares
    ]
    if bounds:
        kept = listing(joined(list(map(brief, bounds))), last=" and ")
        notes.append(say("Keeping {} is what makes the problem convex.", kept))
    if assumed:
        positive = listing((Relation(p, ">") for p in assumed), last=" and ")
        notes.append(say("Assume {}, which makes the problem convex.", positive))
    return setting, tuple(notes)


def wolfe_dual(start: Lagrangian, stuck: Inline) -> Derivation:
    """Optimise L over the variables and the multipliers together, subject to ∇ₓL = 0."""
    primal = closed(start.statement)
    lagrangian = Lagrangian(primal, replace(start.convention, balances_gradients=False))
    conditions = KKT(lagrangian).conditions
    is_negated = primal.sense == "max" and lagrangian.direction > 0
    statement = replace(
        primal,
        sense="max" if primal.sense == "min" else "min",
        objective=difference(ZERO, lagrangian.formula) if is_negated else lagrangian.formula,
        constraints=conditions["stationarity"] + conditions["dual feasibility"],
        variables=(*primal.variables, *(p.multiplier for p in lagrangian.priced)),
        objective_name=None,
    )
    bound = "infimum" if lagrangian.direction > 0 else "supremum"
    note = say("No rule here gives a closed form for the {} of L over {}.", bound, stuck)
    sizes = {size for x in primal.variables for n in x.shape for size in n.symbols}
    if sizes and sizes.issuperset(primal.parameters) and primal.variables[1:]:
        note = say(
            "{} All of {} were taken as variables: if some are data, declare them with given.",
            note,
            listing(primal.variables),
        )
    return Derivation(start, Kind.WOLFE, statement, lagrangian, Setting(primal), steps=(note,))


# Each way of finding the Lagrange dual raises NoClosedForm if it does not apply.
METHODS: tuple[Callable[[Lagrangian, Setting, tuple[Block, ...]], Derivation], ...] = (by_rules,)

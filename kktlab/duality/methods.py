"""From a Lagrangian to its dual: the ways of finding one, best first."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from kktlab.derive.kkt import KKT
from kktlab.derive.lagrangian import Lagrangian
from kktlab.derive.posing import joined
from kktlab.document import Block, Inline, listing, say
from kktlab.duality.derivation import Derivation, Kind
from kktlab.duality.infimum import infimum
from kktlab.duality.preparation import Setting, chosen, closed, made_convex, weakened
from kktlab.duality.reformulation import reformulated
from kktlab.duality.tidying import tidy_dual
from kktlab.duality.working import NoClosedForm, Working
from kktlab.errors import UnsupportedError
from kktlab.model.arrays import Entry
from kktlab.model.expansion import has_arrays, scalar
from kktlab.model.expr import ONE, ZERO, Symbol
from kktlab.model.normal import Form
from kktlab.model.statement import Constraint, Relation, Statement, difference


def dualise(lagrangian: Lagrangian, keep: Iterable[str | int | Constraint] = ()) -> Derivation:
    """Return the dual with its derivation. The constraints in `keep` get no multipliers."""
    statement = lagrangian.named
    implicit = {p.multiplier.name for p in lagrangian.priced if p.implicit}
    kept = chosen(statement, [*keep, *implicit])
    # From here on, every constraint that is still in the statement is priced.
    start = Lagrangian(statement, replace(lagrangian.convention, implicit_bounds=False))
    setting = Setting(statement).keeping(kept)
    stuck: Inline = ""
    for candidate, notes in _settings(setting):
        for method in METHODS:
            try:
                return method(start, candidate, notes)
            except NoClosedForm as error:
                stuck = stuck or error.variable
    return wolfe_dual(start, stuck)


def _settings(setting: Setting) -> Iterator[tuple[Setting, tuple[Block, ...]]]:
    """Yield the problem as the user wants it dualised, and then the nearest things to that."""
    yield setting, ()
    whole = replace(setting.statement, constraints=setting.statement.constraints + setting.kept)
    if has_arrays(whole):
        with suppress(UnsupportedError):  # some size has no value
            kept = scalar(replace(whole, constraints=setting.kept)).constraints
            yield Setting(scalar(setting.statement), kept), ()
    if setting.kept:
        note = (
            "No rule gives the optimum of L over the kept constraints, so they get multipliers too."
        )
        yield Setting(whole), (say(note),)


def by_rules(start: Lagrangian, setting: Setting, notes: tuple[Block, ...]) -> Derivation:
    """Minimise L in closed form."""
    setting, bounds, assumed = made_convex(closed(setting))
    original, definitions = setting, ()
    if setting.is_convex:
        setting, definitions = reformulated(setting)
    lagrangian = Lagrangian(setting.statement, start.convention)
    if not lagrangian.priced:
        raise UnsupportedError(
            "There is no constraint to give a multiplier, so the dual is just the optimal value. "
            "Use solve(), or add a constraint or keep fewer."
        )
    try:
        working = infimum(setting, lagrangian)
    except UnsupportedError:  # indices that cannot be handled at any size
        raise NoClosedForm(setting.statement.variables[0]) from None
    is_void = any(map(working.fails, working.conditions))
    function = None if is_void else working.shown(_in_order(working))
    domain = _constraints(working)
    tidying = [] if is_void else tidy_dual(working)
    sense = setting.statement.sense
    objective = working.notation.scalar(
        working.notation.factored(
            _in_order(working, 1 if sense == "min" else -1) * (1 if sense == "min" else -1)
        )
    )
    statement = Statement(
        "max" if sense == "min" else "min",
        ZERO if is_void else objective,
        (Constraint(Relation(ZERO, ">=", ONE)),) if is_void else _constraints(working),
        tuple(working.unknowns),
        setting.statement.parameters,
        setting.statement.assumptions,
    )
    if bounds:
        kept = listing(joined([replace(c, multiplier=None) for c in bounds]), last=" and ")
        notes += (say("The problem is convex only where {}, so that is kept out of L.", kept),)
    if assumed:
        positive = listing((Relation(p, ">") for p in assumed), last=" and ")
        notes += (say("Assume {}, which makes the problem convex.", positive),)
    return Derivation(
        primal=start.statement,
        kind=Kind.LAGRANGE,
        statement=statement,
        lagrangian=lagrangian,
        setting=original,
        kept=setting.kept,
        definitions=definitions,
        notes=notes,
        steps=tuple(working.steps),
        function=function,
        domain=domain,
        tidying=tuple(tidying),
        recovery={x: tuple(formulas) for x, formulas in working.recovery.items()},
        provisos=tuple(dict.fromkeys(working.provisos)),
        has_open_edge=working.has_open_edge,
    )


def _in_order(working: Working, sign: int = 0) -> Form:
    """Return what is left of L, starting with a term that will have no minus before it."""
    terms = working.remainder.terms
    first = next((t for t in terms if t.coefficient * (sign or working.direction) > 0), None)
    return Form(tuple(sorted(terms, key=lambda term: term is not first)))


def _constraints(working: Working) -> tuple[Constraint, ...]:
    """Return the conditions with the plain bounds last, and with 0 ≤ λ next to λ ≤ C."""
    written = list(map(working.written, working.conditions))
    found: list[Constraint] = []
    bounds: dict[Symbol, list[Constraint]] = {}
    for c in written:
        left = c.relation.left
        x = left.base if isinstance(left, Entry) else left
        is_bound = x in working.unknowns and c.relation.op != "="
        (bounds.setdefault(x, []) if is_bound else found).append(c)  # type: ignore[arg-type]
    for x in filter(bounds.__contains__, working.unknowns):
        group = sorted(bounds[x], key=lambda c: c.relation.op[0] == "<")
        low, *others = group
        if others and low.relation.op[0] == ">" and others[0].relation.op[0] == "<":
            high = others[0]
            if low.relation.left == high.relation.left or low.relation.right == ZERO:
                op = "<=" if low.relation.op == ">=" else "<"
                group[0] = Constraint(
                    Relation(low.relation.right, op, high.relation.left), None, high.ranges
                )  # type: ignore[arg-type]
        found += group
    return tuple(found)


def wolfe_dual(start: Lagrangian, stuck: Inline) -> Derivation:
    """Optimise L over the variables and the multipliers together, subject to ∇ₓL = 0."""
    constraints = [replace(c, relation=weakened(c.relation)) for c in start.statement.constraints]
    primal = replace(start.statement, constraints=tuple(constraints))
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
    return Derivation(
        start.statement, Kind.WOLFE, statement, lagrangian, Setting(primal), steps=(note,)
    )


# Each way of finding the Lagrange dual raises NoClosedForm if it does not apply.
METHODS: tuple[Callable[[Lagrangian, Setting, tuple[Block, ...]], Derivation], ...] = (by_rules,)

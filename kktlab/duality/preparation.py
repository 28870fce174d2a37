"""Before the dual is derived: which constraints get multipliers, and what must be assumed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from operator import methodcaller
from typing import TypeVar

from kktlab.derive.convexity import AFFINE, Convexity
from kktlab.errors import DataError
from kktlab.model.arrays import Entry
from kktlab.model.calculus import tidy
from kktlab.model.expr import ONE, Expr, Symbol
from kktlab.model.lifting import degree
from kktlab.model.names import canonical, split
from kktlab.model.normal import normal
from kktlab.model.signs import ANY, Facts, of_every_entry
from kktlab.model.statement import Constraint, Relation, Statement

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """A problem whose constraints are in two groups: those in `statement` get multipliers."""

    statement: Statement
    kept: tuple[Constraint, ...] = ()  # these bound the set over which L is minimised
    prices_strict_bounds: bool = False  # x > 0 gets a multiplier, as if it were x ≥ 0

    @cached_property
    def variables(self) -> frozenset[Symbol]:
        return frozenset(self.statement.variables)

    @cached_property
    def facts(self) -> Facts:
        statement = self.statement
        return Facts.of(
            (*statement.assumptions, *self.kept), (*self.variables, *statement.parameters)
        )

    @cached_property
    def convexity(self) -> Convexity:
        return Convexity(self.variables, self.facts.box, facts=self.facts)

    @cached_property
    def is_convex(self) -> bool:
        """True if proved: L is convex, on the kept set, for all multipliers of the right sign."""
        return self.obstacle is None

    @cached_property
    def obstacle(self) -> Expr | Relation | None:
        """The objective, or the first constraint, that the rules do not show to be convex."""
        f = self.statement.objective
        if not self.convexity.is_convex(f if self.statement.sense == "min" else -f):
            return f
        relations = [c.relation for c in self.statement.constraints]
        return next((r for r in relations if not defines_convex_set(r, self.convexity)), None)

    def keeping(self, constraints: Iterable[Constraint]) -> "Setting":
        chosen = [c for c in self.statement.constraints if c in list(constraints)]
        others = tuple(c for c in self.statement.constraints if c not in chosen)
        statement = replace(self.statement, constraints=others)
        return replace(self, statement=statement, kept=(*self.kept, *chosen))

    def assuming(self, positive: Iterable[Symbol]) -> "Setting":
        added = tuple(Constraint(Relation(p, ">")) for p in positive)
        statement = replace(self.statement, assumptions=self.statement.assumptions + added)
        return replace(self, statement=statement)


def unused_name(letters: Sequence[str], statement: Statement, others: Iterable[Symbol] = ()) -> str:
    """Return a name that is neither a symbol's, nor a multiplier's, nor an index's."""
    symbols = {s for e in statement.expressions() for node in e.walk() for s in node.symbols}
    symbols |= {*statement.variables, *statement.parameters, *others}
    names = {s.name for s in symbols} | {c.multiplier or "" for c in statement.constraints}
    stems = {split(name)[0] for name in names}
    longer = (letter * n for n in count(2) for letter in letters)
    return next(name for group in (letters, longer) for name in group if name not in stems)


def defines_convex_set(relation: Relation, convexity: Convexity) -> bool:
    if relation.op == "=":
        return convexity.of(relation.gap) == AFFINE
    return convexity.is_convex(relation.standard)


def chosen(statement: Statement, wanted: Iterable[str | int | Constraint]) -> list[Constraint]:
    """Return the constraints that are meant: by multiplier, by position from 1, or as written."""
    found = []
    for item in wanted:
        matches = [c for k, c in enumerate(statement.constraints, 1) if _is_meant(c, k, item)]
        if not matches:
            options = [
                f"{k}: {c.math().text}" + (f" [{c.multiplier}]" if c.multiplier else "")
                for k, c in enumerate(statement.constraints, 1)
            ]
            shown = item.math().text if isinstance(item, Constraint) else item
            raise DataError(
                f"There is no constraint '{shown}' to keep. Give its number, its multiplier or "
                f"the constraint itself: {'; '.join(options[:20]) or 'this problem has none'}."
            )
        found += matches
    return found


def _is_meant(constraint: Constraint, position: int, item: str | int | Constraint) -> bool:
    if not isinstance(item, Constraint):
        return canonical(str(item).strip()) in (
            str(position),
            canonical(constraint.multiplier or "?"),
        )
    a, b = (of_every_entry(c) or c.relation for c in (constraint, item))
    if (a.op == "=") != (b.op == "=") or a.gap.shape or b.gap.shape:
        return a == b
    ratio = normal(a.standard).expanded().ratio(normal(b.standard).expanded())
    return ratio is not None and (ratio > 0 or a.op == "=")


def bounded_variable(constraint: Constraint, variables: frozenset[Symbol]) -> Symbol | None:
    """Return x, if the constraint is a plain bound on x or on each of its entries."""
    relation = of_every_entry(constraint)
    if relation is None or relation.op == "=" or len(held := relation.symbols & variables) != 1:
        return None
    (x,) = (x for x in variables if x in held)
    sides = (constraint.relation.left, constraint.relation.right)
    is_bare = any((s.base if isinstance(s, Entry) else s) == x for s in sides)
    return (
        x
        if is_bare
        and degree(relation.gap, variables) == 1
        and not all(x in s.symbols for s in sides)
        else None
    )


def weakened(relation: Relation) -> Relation:
    """Return the relation with ≤ for <, and ≥ for >."""
    return (
        replace(relation, op="<=" if relation.op == "<" else ">=")
        if relation.is_strict
        else relation
    )


def without_strict_bounds(setting: Setting) -> Setting:
    """Keep the bounds like x > 0, which are never active, out of L."""
    if setting.prices_strict_bounds:
        return setting
    strict = [c for c in setting.statement.constraints if c.relation.is_strict]
    return setting.keeping([c for c in strict if bounded_variable(c, setting.variables)])


def closed(statement: Statement) -> Statement:
    """Return the statement with ≤ for <, so that every constraint can have a multiplier."""
    constraints = [replace(c, relation=weakened(c.relation)) for c in statement.constraints]
    return replace(statement, constraints=tuple(constraints))


def without_squares(setting: Setting) -> tuple[Setting, list[Relation]]:
    """Return a convex problem in t = R², if some variable R occurs only as its square."""
    statement = setting.statement
    for x in () if setting.is_convex or setting.kept else statement.variables:
        t = Symbol(unused_name("tsz", statement))
        changed = statement.map(methodcaller("replace", {x**2: t}))
        if x.shape or any(x in expr.symbols for expr in changed.expressions()):
            continue
        # t ≥ 0 need not be said if t is already above something that is ≥ 0.
        rests = [
            tidy(c.relation.standard + t)
            for c in changed.constraints
            if all(r.start == ONE for r in c.ranges)
        ]
        is_implied = any(
            t not in rest.symbols and setting.facts.is_non_negative(rest) for rest in rests
        )
        sign = () if is_implied else (Constraint(Relation(t, ">=")),)
        variables = tuple(t if y == x else y for y in statement.variables)
        found = Setting(
            replace(changed, variables=variables, constraints=changed.constraints + sign)
        )
        if found.is_convex:
            return found, [Relation(t, "=", x**2)]
    return setting, []


def made_convex(setting: Setting) -> tuple[Setting, list[Constraint], list[Symbol]]:
    """Return a convex setting if one is at hand, with the bounds kept and parameters assumed > 0.

    1/x is convex only for x > 0, and t‖x‖ only for t ≥ 0. As little as possible is changed.
    """
    if setting.is_convex:
        return setting, [], []
    bounds = [c for c in setting.statement.constraints if bounded_variable(c, setting.variables)]
    # x ≥ 1 may have its multiplier after all, if keeping x ≥ 0 is enough.
    within = Facts.of([*bounds, *setting.statement.assumptions])
    signs = [
        Constraint(Relation(x, ">=")) for x in setting.statement.variables if within.is_positive(x)
    ]
    if signs and not setting.kept and replace(setting, kept=tuple(signs)).is_convex:
        for others in _with_one_less(signs):
            if replace(setting, kept=tuple(others)).is_convex:
                signs[:] = others
        return replace(setting, kept=tuple(signs)), signs, []
    unsigned = [p for p in setting.statement.parameters if setting.facts.signs(p) == ANY]
    if not (bounds or unsigned) or not setting.keeping(bounds).assuming(unsigned).is_convex:
        return setting, [], []
    for fewer in _with_one_less(unsigned):
        if setting.keeping(bounds).assuming(fewer).is_convex:
            unsigned[:] = fewer
    for others in _with_one_less(bounds):
        if setting.keeping(others).assuming(unsigned).is_convex:
            bounds[:] = others
    return setting.keeping(bounds).assuming(unsigned), bounds, unsigned


def _with_one_less(items: list[T]) -> Iterator[list[T]]:
    """Yield the list, as it then stands, without each of its items in turn."""
    for item in list(items)[::-1]:
        yield [other for other in items if other is not item]

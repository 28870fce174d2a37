"""The state of a derivation while the variables are taken out of L one by one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf

from kktlab.document import Block, Inline, Step, listing, say
from kktlab.duality.preparation import Setting, unused_name
from kktlab.model.arrays import Entry, Range, Sum, entry
from kktlab.model.expr import ONE, Expr, Shape, Symbol
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.notation import Notation
from kktlab.model.signs import Facts
from kktlab.model.statement import SIGNS, Constraint, Operator

_LONGEST_MULTIPLIED_OUT = 4  # multipliers in one bracket


class NoClosedForm(Exception):
    """No rule gives the infimum of L over a variable."""

    def __init__(self, variable: Symbol) -> None:
        self.variable = variable


@dataclass(frozen=True)
class Condition:
    """form = 0, form ≥ 0 or form > 0, for every value of the indices in `at`."""

    form: Form
    op: Operator
    at: tuple[Range, ...] = ()

    def narrowed(self) -> "Condition":
        """Return the condition without the indices that it does not use."""
        return replace(self, at=tuple(r for r in self.at if r.index in self.form.symbols))

    def follows(self, other: "Condition", facts: Facts) -> bool:
        """Say whether this is a multiple of the other, plus something that is ≥ 0 by the facts."""
        if [(r.start, r.stop) for r in self.at] != [(r.start, r.stop) for r in other.at]:
            return False
        if not self.form.symbols - {r.index for r in self.at} <= other.form.symbols:
            return False
        form = self.form.replace({a.index: b.index for a, b in zip(self.at, other.at, strict=True)})
        theirs = {term.key: term.coefficient for term in other.form.terms}
        for ratio in {t.coefficient / theirs[t.key] for t in form.terms if t.key in theirs}:
            signs = {s if ratio > 0 else -s for s in SIGNS[other.op]}
            rest = facts.signs(form - other.form * ratio)
            if not {-1, 1} <= signs | rest and {a or b for a in signs for b in rest} <= set(
                SIGNS[self.op]
            ):
                return True
        return False


@dataclass
class Working:
    """L is always minimised here: for a maximum, `remainder` starts as −L."""

    setting: Setting
    notation: Notation
    direction: int  # 1 if the L that the user sees is minimised, −1 if it is maximised
    facts: Facts
    remainder: Form
    unknowns: list[Symbol]  # the multipliers, and any variables that the dual needs besides
    conditions: list[Condition] = field(default_factory=list)
    recovery: dict[Symbol, list[Constraint]] = field(default_factory=dict)
    provisos: list[Constraint] = field(default_factory=list)  # on the data
    steps: list[Block] = field(default_factory=list)
    has_open_edge: bool = False  # g is finite at some multipliers that the conditions leave out

    def take(self, variables: Iterable[Symbol]) -> Form:
        """Remove and return the terms that hold any of the variables."""
        taken, self.remainder = self.remainder.split(variables)
        return taken

    def require(self, conditions: Iterable[Condition]) -> list[Condition]:
        """Add the conditions that do not hold anyway, and return them."""
        needed = [self._lowest_terms(c).narrowed() for c in conditions if not self.holds(c)]
        given = self.setting.facts
        for new in needed:
            if not any(new.follows(old, given) for old in self.conditions):
                self.conditions = [old for old in self.conditions if not old.follows(new, given)]
                self.conditions.append(new)
        return [c for k, c in enumerate(needed) if not any(c.follows(d, given) for d in needed[:k])]

    def _lowest_terms(self, condition: Condition) -> Condition:
        """Cancel what is common to the terms that hold unknowns: 2λ > 0 and pλ > 0 are λ > 0."""
        form = condition.form
        held = form.split(self.unknowns)[0].terms
        summed = {r.index for term in form.terms for r in term.over}
        common = [
            pair
            for pair in (held[0].factors if held else ())
            if all(pair in term.factors for term in form.terms)
            and not pair[0].symbols & summed
            and self.setting.facts.is_positive(pair[0])
        ]
        form = Form.of(
            replace(t, factors=tuple(p for p in t.factors if p not in common)) for t in form.terms
        )
        sizes = {abs(term.coefficient) for term in form.split(self.unknowns)[0].terms}
        is_plain = len(held) == len(form.terms) or (len(held) == 1 and held[0].factors[0][1] == 1)
        return replace(
            condition, form=form * (1 / sizes.pop()) if len(sizes) == 1 and is_plain else form
        )

    def holds(self, condition: Condition) -> bool:
        return self.facts.signs(condition.form) <= set(SIGNS[condition.op])

    def fails(self, condition: Condition) -> bool:
        return self.facts.signs(condition.form).isdisjoint(SIGNS[condition.op])

    def reduced(self, form: Form) -> Form:
        """Simplify by the equations found so far: 2Σλᵢ is 2 once Σλᵢ = 1."""
        for c in self.conditions:
            held = c.form.split(self.unknowns)[0]
            if c.op == "=" and not c.at and (ratio := form.split(self.unknowns)[0].ratio(held)):
                return form - c.form * ratio
        return form

    def new_unknown(self, letters: str, shape: Shape = ()) -> Symbol:
        name = unused_name(letters, self.setting.statement, self.unknowns)
        self.unknowns.append(symbol := Symbol(name, shape))
        known = self.notation
        self.notation = replace(
            known, taken=known.taken | {symbol}, unknowns=known.unknowns | {symbol}
        )
        return symbol

    def recover(self, x: Symbol, point: Expr, at: Sequence[Range]) -> Constraint:
        """Record and return the formula for the entry of x at which L is least."""
        member = normal(entry(x, *(r.index for r in at)))
        formula = self.notation.constraint(
            member, "=", self.in_order(self.simplified(normal(point))), at
        )
        self.recovery.setdefault(x, []).append(formula)
        return brief(formula)

    def simplified(self, form: Form) -> Form:
        """Multiply out a scalar polynomial, unless it has products of long sums."""
        factors = [(f, n) for term in form.terms for f, n in term.factors]
        unknowns = frozenset(self.unknowns)
        is_polynomial = all(
            n > 0 and degree(f, unknowns) <= 1 for f, n in factors if f.symbols & unknowns
        )
        is_scalar = not any(s.shape for s in form.symbols) and not any(t.over for t in form.terms)
        is_long = degree(form.expr, unknowns) > 1 and any(
            len(f.symbols & unknowns) > _LONGEST_MULTIPLIED_OUT for f, _ in factors
        )
        is_opened = is_polynomial and is_scalar and not is_long
        return form.expanded(unknowns, highest=2) if is_opened else form

    def in_order(self, form: Form) -> Form:
        """Arrange a sum for reading: a polynomial by degree, and never with a minus first."""
        unknowns = frozenset(self.unknowns)
        terms = list(form.terms)
        if not any(m.shape for m in unknowns):

            def place(factor: tuple[Expr, int]) -> int:
                return next((k for k, m in enumerate(self.unknowns) if m == factor[0]), -1)

            def rank(term: Term) -> tuple[float, list[int]]:
                return degree(term.expr, unknowns) or inf, list(map(place, term.factors))

            plain = [all(f in unknowns for f, _ in term.factors) for term in terms]
            terms = [
                replace(t, factors=tuple(sorted(t.factors, key=place))) if is_plain else t
                for t, is_plain in zip(terms, plain, strict=True)
            ]
            terms = sorted(terms, key=rank) if all(plain) else terms
        first = next((t for t in terms if t.coefficient > 0), None)
        return Form(tuple(sorted(terms, key=lambda term: term is not first)))

    def shown(self, form: Form) -> Expr:
        """Return terms of the function that is minimised here as terms of the user's L."""
        return self.notation.scalar(self.in_order(self.notation.factored(form * self.direction)))

    def written(self, condition: Condition) -> Constraint:
        """Return a condition arranged as a person would: Aᵀλ ≥ c, λᵢ ≤ C, ‖ν‖ ≤ 1."""
        form, op = self.notation.factored(condition.form), condition.op
        held, fixed = form.split(self.unknowns)
        up = Form(tuple(t for t in held.terms if t.coefficient > 0))
        down = up - held
        flipped: Operator = {"=": "=", ">=": "<=", ">": "<"}[op]  # type: ignore[assignment]
        if not held:
            left, right = fixed, Form()
        elif not up or (
            down and op != "=" and (not fixed or any(map(self._is_curved, down.terms)))
        ):
            left, op, right = down, flipped, fixed + up
        else:
            left, right = up - down, -fixed
        if (
            right
            and all(t.coefficient < 0 for t in right.terms)
            and (left.terms[1:] or left.terms[0].over)
        ):
            left, right = -right + left, Form()
        return self.notation.constraint(left.gains_first(), op, right.gains_first(), condition.at)

    def _is_curved(self, term: Term) -> bool:
        return degree(term.expr, frozenset(self.unknowns)) > 1

    def word(self, for_minimum: str, for_maximum: str) -> str:
        return for_minimum if self.direction > 0 else for_maximum

    def unless(self, conditions: Sequence[Condition]) -> Inline:
        """Return the sentence that gives the reason for some conditions."""
        bound = self.word("infimum is −∞", "supremum is +∞")
        if any(map(self.fails, conditions)):
            return say("Its {}, whatever the multipliers.", bound)
        return say("Its {} unless {}.", bound, self.said(*conditions)) if conditions else ""

    def said(self, *conditions: Condition) -> Inline:
        """Return conditions as a sentence gives them."""
        return listing((brief(self.written(c.narrowed())) for c in conditions), last=" and ")

    def explain(self, variables: Sequence[Symbol], terms: Form, *sentences: Inline) -> None:
        names, shown = listing(variables, last=" and "), self.shown(terms)
        claim = say("The part of L in {} is {}.", names, shown)
        self.steps.append(Step(claim, tuple(say("{}", s) for s in sentences if s)))


def brief(constraint: Constraint) -> Constraint:
    """Return a constraint without its ranges, which go without saying if they are whole."""
    sizes = {
        n for e in constraint.relation.gap.walk() if isinstance(e, Entry) for n in e.base.shape
    }
    is_whole = all(r.start == ONE and r.stop in sizes for r in constraint.ranges)
    return Constraint(constraint.relation, None, () if is_whole else constraint.ranges)


def members(term: Term, x: Symbol) -> set[Expr]:
    """Return the entries of x that a term holds, or x itself where it is used whole."""

    def within(expr: Expr) -> Iterable[Expr]:
        if expr == x or (isinstance(expr, Entry) and expr.base == x):
            return [expr]
        if isinstance(expr, Sum) and any(expr.over.index in m.symbols for m in within(expr.body)):
            return [x]
        return [m for child in expr.children if x in child.symbols for m in within(child)]

    return {m for factor, _ in term.factors for m in within(factor)}

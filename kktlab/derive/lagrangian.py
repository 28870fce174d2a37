"""The Lagrangian: the objective plus each constraint at its price. Signs are settled here alone."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import count
from typing import TYPE_CHECKING, Any

from kktlab.derive.conventions import Convention
from kktlab.derive.posing import posed
from kktlab.document import Document, Explained, Section, say
from kktlab.model.arrays import Entry, Range, Sum, as_column, component, dot, entry
from kktlab.model.calculus import tidy
from kktlab.model.expansion import has_arrays, scalar
from kktlab.model.expr import ONE, ZERO, Expr, Symbol, add, mul, split_coefficient
from kktlab.model.gradients import axes
from kktlab.model.names import canonical, split
from kktlab.model.notation import Notation
from kktlab.model.statement import Constraint, Relation, Statement, difference
from kktlab.model.symbolic import to_sympy

if TYPE_CHECKING:
    import sympy

_SPARE_LETTERS = ("nu", "eta", "kappa", "rho", "omega", "zeta", "tau", "theta", "phi", "psi")


@dataclass(frozen=True)
class Priced:
    """A constraint as it enters the Lagrangian: as the term sign · multiplier · body.

    `h` is the same constraint for the problem written as a minimum, whose Lagrangian is
    F + Σ multiplier · h, with h = 0 or h ≤ 0, whatever the convention.
    """

    constraint: Constraint
    multiplier: Symbol  # an array, if the constraint is a family or relates arrays
    sign: int
    body: Expr
    h: Expr
    orientation: int  # h = orientation · (left − right)
    implicit: bool = False  # a bound x ≥ 0 that this convention leaves out of L
    axes: tuple[Range, ...] = ()  # indices for the entries of a relation between arrays

    @property
    def relation(self) -> Relation:
        return self.constraint.relation

    @property
    def is_equality(self) -> bool:
        return self.relation.op == "="

    @property
    def price(self) -> Expr:
        """The multiplier of one member of the family: λᵢ, or just λ."""
        ranges = self.constraint.ranges
        return entry(self.multiplier, *(r.index - r.start + 1 for r in ranges))

    @property
    def term(self) -> Expr:
        if not self.multiplier.shape:
            return mul(self.sign, self.multiplier, self.body)
        is_vector = len(self.body.shape) == 1
        price, body, ranges = (
            (self.price, self.body, self.constraint.ranges) if is_vector else self.entrywise
        )
        number, body = split_coefficient(body)
        term = dot(price, body) if is_vector else mul(price, body)
        return mul(self.sign * number, reduce(Sum, ranges[::-1], term))

    @property
    def entrywise(self) -> tuple[Expr, Expr, tuple[Range, ...]]:
        """One entry of the multiplier, the same entry of the body, and the indices' ranges."""
        at = tuple(r.index for r in self.axes)
        ranges = (*self.constraint.ranges, *self.axes)
        return entry(self.price, *at), component(self.body, at), ranges


@dataclass(frozen=True)
class Lagrangian(Explained):
    """L for a statement, in one convention. `sympy.sympify` of it gives `expr`."""

    statement: Statement
    convention: Convention

    @property
    def objective(self) -> Expr:
        """The objective as it stands in L."""
        f = self.statement.objective
        return -f if self.statement.sense == "max" and self.convention.negates_maximum else f

    @property
    def direction(self) -> int:
        """1 if L is to be minimised over the variables, −1 if it is to be maximised."""
        return -1 if self.statement.sense == "max" and not self.convention.negates_maximum else 1

    @cached_property
    def priced(self) -> tuple[Priced, ...]:
        """Every constraint but the strict inequalities, which can never be active."""
        constraints = [c for c in self.statement.constraints if not c.relation.is_strict]
        return tuple(map(self._price, constraints, self._multiplier_names(constraints)))

    @cached_property
    def formula(self) -> Expr:
        return add(self.objective, *(p.term for p in self.priced if not p.implicit))

    @cached_property
    def symbol(self) -> Symbol:
        """L, unless the problem uses that name."""
        names = ("L", "Lambda", *(f"L{k}" for k in range(len(self._taken) + 1)))
        return Symbol(next(name for name in names if canonical(name) not in self._taken))

    @cached_property
    def notation(self) -> Notation:
        """How the problem is written, for what is derived from it to follow."""
        indexed = [(p.multiplier, len(p.constraint.ranges)) for p in self.priced]
        return Notation.of(self.statement, indexed)

    @cached_property
    def _plain_notation(self) -> Notation:
        return Notation.of(self.statement)

    @property
    def expr(self) -> "sympy.Expr":
        return to_sympy(self.formula)

    @property
    def multipliers(self) -> tuple["sympy.Symbol", ...]:
        return tuple(to_sympy(p.multiplier) for p in self.priced if not p.implicit)

    def _sympy_(self) -> "sympy.Expr":
        return self.expr

    def written_out(self) -> "Lagrangian":
        """Return this for the problem in scalars, where the multiplier λ has become λ₁, λ₂, …"""
        if not has_arrays(self.statement):
            return self
        return Lagrangian(scalar(self.named), self.convention)

    @property
    def named(self) -> Statement:
        """The statement with each multiplier's name written in, so that nothing can change it."""
        names = {id(p.constraint): p.multiplier.name for p in self.priced}
        named = [replace(c, multiplier=names.get(id(c))) for c in self.statement.constraints]
        return replace(self.statement, constraints=tuple(named))

    def _price(self, constraint: Constraint, name: str) -> Priced:
        relation = constraint.relation
        sign = self.convention.signs[self.statement.sense == "max"]
        sides = relation.left, relation.right
        if relation.op == "=":
            flipped = self.convention.right_minus_left
        else:
            flipped = (relation.op == ">=") == (sign * self.direction > 0)
        body = difference(*sides[:: -1 if flipped else 1])
        if body.shape:
            body = as_column(body)
        h = body if sign * self.direction > 0 else difference(ZERO, body)
        sizes = tuple(tidy(r.stop - r.start + 1) for r in constraint.ranges)
        multiplier = Symbol(name, (*sizes, *body.shape))
        orientation = sign * self.direction * (-1 if flipped else 1)
        implicit = self._is_implicit(constraint)
        over: tuple[Range, ...] = ()
        if body.shape:
            over = self._plain_notation.named(axes(body), [r.index for r in constraint.ranges])
        return Priced(constraint, multiplier, sign, body, h, orientation, implicit, over)

    def _is_implicit(self, constraint: Constraint) -> bool:
        if not self.convention.implicit_bounds or constraint.relation.op == "=":
            return False
        bounded = -constraint.relation.standard
        if isinstance(bounded, Entry) and bounded.indices == tuple(
            r.index for r in constraint.ranges
        ):
            whole = [(r.start, r.stop) for r in constraint.ranges]
            if whole == [(ONE, size) for size in bounded.base.shape[: len(whole)]]:
                bounded = bounded.base
        return bounded in self.statement.variables

    @cached_property
    def _taken(self) -> set[str]:
        statement = self.statement
        names = [s.name for s in (*statement.variables, *statement.parameters)]
        names += [c.multiplier for c in statement.constraints if c.multiplier]
        return {canonical(name) for name in (*names, statement.objective_name or "")}

    def _multiplier_names(self, constraints: list[Constraint]) -> list[str]:
        """Name each unnamed multiplier with a letter that the problem does not use."""
        stems = {split(s.name)[0] for s in (*self.statement.variables, *self.statement.parameters)}
        names = self._array_letters(constraints, stems)
        stems |= {split(name)[0] for name in names.values()}
        scalars = [k for k in range(len(constraints)) if k not in names]
        letters: dict[str, str] = {}
        for wanted in self.convention.letters:
            spare = [
                s for s in _SPARE_LETTERS if s not in (*self.convention.letters, *letters.values())
            ]
            letters.setdefault(
                wanted, next((s for s in (wanted, *spare) if s not in stems), wanted)
            )
        chosen = {k: letters[self._letter(constraints[k])] for k in scalars}
        shown = {k: not self._is_implicit(constraints[k]) for k in scalars}
        uses = Counter(chosen[k] for k in scalars if shown[k])
        taken = set(self._taken)
        for k in sorted(scalars, key=lambda k: not shown[k]):
            options = [chosen[k]] if uses[chosen[k]] == 1 else []
            numbered = (f"{chosen[k]}{n}" for n in count(1))
            free = (n for group in (options, numbered) for n in group if canonical(n) not in taken)
            names[k] = constraints[k].multiplier or next(free)
            taken.add(canonical(names[k]))
        return [names[k] for k in range(len(constraints))]

    def _letter(self, constraint: Constraint) -> str:
        return self.convention.letters[constraint.relation.op != "="]

    def _array_letters(self, constraints: list[Constraint], stems: set[str]) -> dict[int, str]:
        """Give each array of multipliers a letter to itself: a number would look like an index."""
        arrays = {
            k: c
            for k, c in enumerate(constraints)
            if c.ranges or c.relation.left.shape or c.relation.right.shape
        }
        used = stems | {split(c.multiplier)[0] for c in constraints if c.multiplier}
        spare = [s for s in ("mu", *_SPARE_LETTERS) if s not in self.convention.letters]
        names = {}
        for k, c in sorted(arrays.items(), key=lambda item: self._is_implicit(item[1])):
            numbered = (f"{self._letter(c)}{n}" for n in count(1))
            options = (s for group in ([self._letter(c), *spare], numbered) for s in group)
            names[k] = c.multiplier or next(s for s in options if s not in used)
            used.add(names[k])
        return names

    def sections(self, weight: Expr = ONE) -> tuple[Section, ...]:
        """Return the problem, with each constraint's multiplier, and L with f at this weight."""
        labels = {id(p.constraint): p.price for p in self.priced if not p.implicit}
        formula = add(weight * self.objective, *(p.term for p in self.priced if not p.implicit))
        blocks = [say("{} = {}", self.symbol, formula)]
        if self.statement.sense == "max" and self.convention.negates_maximum:
            blocks.append(say("This convention minimises the negative of the objective."))
        problem = posed(self.statement, [labels.get(id(c)) for c in self.statement.constraints])
        return problem, Section("Lagrangian", tuple(blocks))

    def document(self) -> Document:
        return Document(self.sections())

    def as_data(self) -> dict[str, Any]:
        return {
            "convention": self.convention.name,
            "lagrangian": str(self.formula),
            "multipliers": {
                p.multiplier.name: str(p.relation) for p in self.priced if not p.implicit
            },
        }

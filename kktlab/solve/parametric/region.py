"""A set of values of the parameters, and what can be proved throughout it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeGuard

from flint import fmpq

from kktlab.deadline import Deadline, OutOfTime
from kktlab.errors import LimitError
from kktlab.model.expr import (
    ONE,
    Add,
    Call,
    Expr,
    Mul,
    Number,
    Pow,
    Symbol,
    is_integer,
    terms,
)
from kktlab.model.functions import own_domain
from kktlab.model.lifting import NotAlgebraic, degree
from kktlab.model.statement import SIGNS, Operator, Relation
from kktlab.model.values import Undecided, Undefined, sign
from kktlab.solve.decide import Clause
from kktlab.solve.parametric.normal_form import ANY, POSITIVE, Product, Signs, negated
from kktlab.solve.parametric.regime import Cell
from kktlab.solve.parametric.relaxation import contradictory, linked
from kktlab.solve.parametric.same_sign import with_same_sign
from kktlab.solve.parametric.samples import Samples
from kktlab.solve.parametric.sums import Algebra
from kktlab.solve.program import Program

# As UNSURE, but running out of time ends the whole exploration, not just one step.
DECLINES = (NotAlgebraic, Undecided, Undefined, LimitError)
_SECONDS_FOR_A_SIGN = 0.5
OPERATORS: dict[Signs, Operator] = {frozenset(signs): op for op, signs in SIGNS.items()}


def opposite(relation: Relation) -> Relation:
    return Relation(relation.left, OPERATORS[ANY - set(SIGNS[relation.op])], relation.right)


def strictly(relation: Relation) -> Relation:
    """Return the relation with < for ≤ and > for ≥."""
    signs = frozenset(SIGNS[relation.op])
    return Relation(relation.left, OPERATORS[signs - {0} or signs], relation.right)


def flipped(signs: Iterable[int]) -> Signs:
    return frozenset(-s for s in signs)


def defined(expr: Expr) -> Relation:
    """Return a relation that holds wherever the formula is a real number."""
    return Relation(expr, "=", expr)


def has_symbolic_exponent(node: Expr) -> TypeGuard[Pow]:
    return isinstance(node, Pow) and not isinstance(node.exponent, Number)


def guarded(relations: Iterable[Relation], region: "Region | None" = None) -> Iterator[Relation]:
    """Yield the relations, each after conditions under which it is defined.

    A symbolic power needs a positive base, unless the region shows that base to be zero.
    """
    seen: set[Expr] = set()

    def guards(node: Expr) -> Iterator[Relation]:
        if node not in seen:
            seen.add(node)
            for child in node.children:
                yield from guards(child)
            if has_symbolic_exponent(node):
                is_zero = region is not None and region.is_zero(node.base)
                yield Relation(node.exponent if is_zero else node.base, ">")
            else:
                yield from own_domain(node)

    for relation in relations:
        yield from guards(relation.left)
        yield from guards(relation.right)
        if relation.op != "=" or relation.left != relation.right:
            yield relation


class Region(Algebra):
    """Where `relations` all hold. Signs come from the factors where they can, and else from Z3.

    Z3 is not asked about a base with one of the `unknowns` in it.

    >>> a, p = Symbol("a"), Symbol("p")
    >>> region = Region([Relation(p, ">")], Deadline.after(5))
    >>> region.simplify((p**a + p ** (a + 1)) / p**a), set(region.signs(p**2 - p + 1))
    (p + 1, {1})
    """

    def __init__(
        self,
        relations: Sequence[Relation],
        deadline: Deadline,
        unknowns: frozenset[Symbol] = frozenset(),
        parent: "Region | None" = None,
    ) -> None:
        super().__init__(deadline)
        self.relations, self.unknowns = tuple(dict.fromkeys(relations)), unknowns
        # Bases whose signs would have settled a question, shared with every part of the region.
        self.doubts: list[Expr] = parent.doubts if parent else []
        self._bounds: dict[Expr, Signs] = parent._bounds | parent._signs if parent else {}
        self._signs: dict[Expr, Signs] = {}
        self._samples: Samples = parent._samples if parent else Samples(self.relations)
        self._answers: dict[frozenset[Clause], bool] = parent._answers if parent else {}
        for relation in self.relations[len(parent.relations) if parent else 0 :]:
            self._note(relation.gap, frozenset(SIGNS[relation.op]))

    def given(self, relations: Iterable[Relation], unknowns: Iterable[Symbol] = ()) -> "Region":
        """Return the part of this region in which more relations hold."""
        more = [*self.relations, *relations]
        return Region(more, self.deadline, self.unknowns | frozenset(unknowns), self)

    def until(self, deadline: Deadline) -> "Region":
        """Return the same region, with another deadline for the work done in it."""
        return Region(self.relations, deadline, self.unknowns, self)

    def is_empty(self) -> bool:
        with suppress(OutOfTime):
            return bool(self.relations) and self.excludes(self.relations)
        return False

    def _note(self, expr: Expr, signs: Signs) -> None:
        for base, possible in ((expr, signs), (negated(expr), flipped(signs))):
            self._bounds[base] = self._bounds.get(base, ANY) & possible

    def signs_of_base(self, base: Expr) -> Signs:
        if base not in self._signs:
            signs = self._bounds.get(base, ANY)
            if len(signs) > 1:
                signs &= self._evident_signs(base)
            if len(signs) > 1 and self.unknowns.isdisjoint(base.symbols):
                self._signs[base] = signs
                signs &= self._decided_signs(base, signs)
            self._signs[base] = signs
            self._signs[negated(base)] = flipped(signs)
        return self._signs[base]

    def _cheap_signs(self, base: Expr) -> Signs:
        if base in self._signs or _is_small(base):
            return self.signs_of_base(base)
        signs = self._bounds.get(base, ANY)
        return signs & self._evident_signs(base) if isinstance(base, Add) else signs

    def _decided_signs(self, base: Expr, signs: Signs) -> Signs:
        below, above = Relation(base, "<"), Relation(base, ">")
        if self._is_seen([below]) and self._is_seen([above]):
            return signs
        if (plainer := with_same_sign(base, self)) is not None:
            return self.signs(plainer)
        tests = {-1: below, 0: Relation(base, "="), 1: above}
        return frozenset(side for side in signs if not self.excludes([tests[side]]))

    def _evident_signs(self, base: Expr) -> Signs:
        if not base.symbols:
            with suppress(Undecided):
                return frozenset([sign(base)])
        match base:
            case Add():
                each = list(map(self.signs_of_product, self.monomials(base)))
                for side in (1, -1):
                    if all(-side not in signs for signs in each):
                        return frozenset([side, 0] if all(0 in s for s in each) else [side])
            case Mul() | Pow():
                return self.signs(base)
            case Call((u,), "log"):
                return self.signs(u - 1)
        return ANY

    def sign(self, expr: Expr) -> int:
        """Return 1 if a formula is never negative, −1 if never positive, and else 0."""
        signs = self.signs(expr)
        if signs >= {-1, 1}:
            self.doubt(expr)
            return 0
        return -1 if -1 in signs else 1

    def doubt(self, expr: Expr) -> None:
        """Note that more might be proved if the signs of this formula's factors were known."""
        for base in self.factored(expr).powers:
            if len(self.signs_of_base(base)) > 1:
                self.doubts.append(base)

    def excludes(self, clauses: Sequence[Clause], seconds: float = _SECONDS_FOR_A_SIGN) -> bool:
        """Say whether it is proved that the clauses are nowhere all defined and true."""
        if self._is_seen(clauses):
            return False
        key = frozenset(clauses := [*linked(self.relations, clauses), *clauses])
        if key not in self._answers:
            try:
                answer = contradictory(clauses, self.deadline.within(seconds))
            except (OutOfTime, NotAlgebraic):
                self.deadline.check()
                answer = False
            self._answers[key] = answer
        return self._answers[key]

    def _is_seen(self, clauses: Sequence[Clause]) -> bool:
        return bool(self._samples.satisfying([*linked(self.relations, clauses), *clauses]).any())

    def implies(self, relation: Relation) -> bool:
        """Say whether the relation is proved to be defined and true throughout."""
        with suppress(*DECLINES):
            return all(
                self.signs(r.gap) <= set(SIGNS[r.op]) or self.excludes([opposite(r)])
                for r in guarded([relation], self)
            )
        return False

    def where(self, relations: Iterable[Relation]) -> "Region | None":
        """Return a part in which the relations are all defined and true; None if none is found.

        It may leave out points that qualify only because a factor such as m ≥ 0 is zero.
        """
        region = self
        with suppress(*DECLINES):
            for relation in guarded(relations, self):
                atoms = region._atoms(relation)
                if atoms is None or (len(atoms) > 1 and region.excludes(atoms)):
                    return None
                region = region.given(atoms) if atoms else region
            return region
        return None

    def _atoms(self, relation: Relation) -> list[Relation] | None:
        """Return relations on the factors of unknown sign that imply this one."""
        form, wanted = self.factored(relation.gap), frozenset(SIGNS[relation.op])
        possible = self.signs_of_product(form)
        if not possible & wanted:
            return None
        if possible <= wanted:
            return []
        signs = {b: self.signs_of_power(b, n) for b, n in form.powers.items()}
        for b in signs:
            if len(signs[b]) > 1 and (plainer := with_same_sign(b, self)) is not None:
                n = form.powers[b] if is_integer(form.powers[b]) else ONE
                rest = Product(form.coefficient, {u: k for u, k in form.powers.items() if u != b})
                return self._atoms(Relation(rest.expr * plainer**n, relation.op))
        vanishing = [b for b in signs if 0 in signs[b]]
        if possible & wanted == {0}:
            return [Relation(Product(fmpq(1), dict.fromkeys(vanishing, ONE)).expr, "=")]
        unsure = [b for b in signs if signs[b] >= {-1, 1}] if wanted != {-1, 1} else []
        negatives = (form.coefficient < 0) + sum(1 not in signs[b] for b in signs)
        nonzero = [b for b in vanishing if b not in unsure] if 0 not in wanted else []
        atoms = [Relation(b, OPERATORS[self.signs_of_base(b) - {0}]) for b in nonzero]
        if unsure:
            op = OPERATORS[flipped(wanted) if negatives % 2 else wanted]
            atom = Relation(Product(fmpq(1), dict.fromkeys(unsure, ONE)).expr, op)
            if len(unsure) > 1 and self.excludes([atom]):
                return None
            if len(unsure) == 1 or not self.excludes([opposite(atom)]):
                atoms.append(atom)
        return atoms

    def cell_within(self, whole: "Region") -> Cell:
        """Return the relations that were added to a larger region to make this one."""
        return self.relations[len(whole.relations) :]

    def outside(self, cells: Sequence[Cell]) -> Iterator["Region"]:
        """Yield disjoint parts that hold every point that is in none of the cells."""
        if not cells:
            yield self
            return
        first, *others = cells
        relations = list(guarded(first))
        if relations and self.excludes(relations):
            yield from self.outside(others)
            return
        inside = self
        for relation in relations:
            if not inside.implies(relation):
                signs = inside.signs(relation.gap) - set(SIGNS[relation.op])
                broken = Relation(relation.left, OPERATORS[signs], relation.right)
                yield from inside.given([broken]).outside(others)
                inside = inside.given([relation])

    def is_covered_by(self, cells: Sequence[Cell]) -> bool:
        return next(self.outside(cells), None) is None

    def is_positive(self, expr: Expr) -> bool:
        return self.signs(expr) == POSITIVE


def _is_small(base: Expr) -> bool:
    if any(isinstance(u, Call) or has_symbolic_exponent(u) for u in base.walk()):
        return False
    return len(terms(base)) <= (4 if degree(base, base.symbols) <= 4 else 2)


def declared_range(program: Program, deadline: Deadline) -> Region:
    return Region([c.relation for c in program.statement.assumptions], deadline)

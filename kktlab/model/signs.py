"""The sign of an expression at any size, from what is given. Unlike a box, this tells > from ≥."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

from kktlab.model.arrays import Array, Dot, Entry, Norm, Sum
from kktlab.model.entries import Entries
from kktlab.model.expr import ONE, Add, Call, Expr, Mul, Number, Pow, Symbol, is_integer
from kktlab.model.intervals import Box, enclose, implied_box
from kktlab.model.normal import Form, normal
from kktlab.model.statement import SIGNS, Constraint, Relation, Trait
from kktlab.model.traits import has_trait
from kktlab.model.values import At, Undecided, Undefined, sign

Signs = frozenset[int]  # those of −1, 0 and 1 that have not been ruled out
ANY, POSITIVE, NON_NEGATIVE = Signs({-1, 0, 1}), Signs({1}), Signs({0, 1})


@dataclass(frozen=True)
class Facts:
    """What is given, with each array standing for every one of its entries.

    >>> a = Symbol("a")
    >>> facts = Facts.of([Constraint(Relation(a, ">")), Constraint(Relation(a, "<", ONE))])
    >>> facts.is_positive(a**2 / (1 - a)), facts.is_non_negative(a - 1)
    (True, False)
    """

    relations: tuple[Relation, ...] = ()

    @staticmethod
    def of(constraints: Iterable[Constraint], arrays: Iterable[Symbol] = ()) -> "Facts":
        """Return the facts among the constraints. The sizes of `arrays` are at least 1."""
        sizes = {size for array in arrays for size in array.shape if size.symbols}
        found = [r for c in constraints if (r := of_every_entry(c)) is not None]
        return Facts((*found, *(Relation(size, ">=", ONE) for size in sizes)))

    def also(self, constraints: Iterable[Constraint]) -> "Facts":
        return Facts((*self.relations, *Facts.of(constraints).relations))

    @cached_property
    def box(self) -> Box:
        return implied_box(self.relations)

    def is_positive(self, item: Expr | Form) -> bool:
        return self.signs(item) == POSITIVE

    def is_non_negative(self, item: Expr | Form) -> bool:
        return self.signs(item) <= NON_NEGATIVE

    def signs(self, item: Expr | Form) -> Signs:
        """Return the signs that any entry may have, wherever it is defined."""
        expr = item.expr if isinstance(item, Form) else item
        found = self._composed(expr)
        if len(found) > 1 and not expr.symbols and not expr.shape:
            with suppress(Undecided, Undefined):
                return Signs({sign(At({})(Entries().entry(expr)))})
        if len(found) > 1 and isinstance(expr, Symbol | Add | Call):
            low, high = enclose(expr, self.box)
            found &= {
                s for s, fits in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if fits
            }
            found &= self._given(expr)
        return found

    def _composed(self, expr: Expr) -> Signs:
        match expr:
            case Number(value):
                return Signs({(value > 0) - (value < 0)})
            case Symbol() if has_trait(expr, Trait.SIGN):
                return Signs({-1, 1})
            case Array(entries):
                return Signs().union(*map(self.signs, entries))
            case Entry(base):
                return self.signs(base)
            case Add(operands):
                return reduce(_plus, map(self.signs, operands))
            case Mul(operands):
                return reduce(_times, map(self.signs, operands))
            case Sum(body, over):
                one = self.signs(body)
                is_full = over.start == ONE and self.is_positive(over.stop)
                return _plus(one, one) | (Signs() if is_full else {0})
            case Dot(left, right):
                one = _times(self.signs(left), self.signs(right))
                return NON_NEGATIVE if left == right else _plus(one, one)
            case Pow((base, Number(n) as exponent)):
                odd = is_integer(exponent) and n.p % 2
                found = Signs(s if odd else abs(s) for s in self.signs(base))
                return found - {0} if n < 0 else found if n else POSITIVE
            case Pow((u, _)) | Norm(u) | Call((u,), "abs"):
                return NON_NEGATIVE if 0 in self.signs(u) else POSITIVE
            case Call(_, "exp"):
                return POSITIVE
        return ANY

    def _given(self, expr: Expr) -> Signs:
        """Look for a fact about a multiple of this very expression."""
        found, whole = ANY, _without_indices(expr)
        for relation in self.relations:
            is_alike = whole is not None and relation.symbols == whole.symbols
            if whole and is_alike and (ratio := normal(whole).ratio(normal(relation.gap))):
                found &= {s if ratio > 0 else -s for s in SIGNS[relation.op]}
        return found


def _plus(a: Signs, b: Signs) -> Signs:
    return ANY if {-1, 1} <= a | b else Signs(x or y for x in a for y in b)


def _times(a: Signs, b: Signs) -> Signs:
    return Signs(x * y for x in a for y in b)


def of_every_entry(constraint: Constraint) -> Relation | None:
    """Return a constraint that holds entry by entry, with each array's bare name for its entry."""
    indices = tuple(r.index for r in constraint.ranges)
    limits = [(r.start, r.stop) for r in constraint.ranges]
    relation = constraint.relation
    for node in relation.gap.walk():
        if isinstance(node, Entry):
            sizes = node.base.shape[: len(node.indices)]
            if node.indices != indices or limits != [(ONE, size) for size in sizes]:
                return None
    left, right = map(_without_indices, (relation.left, relation.right))
    if left is None or right is None or (left.symbols | right.symbols) & set(indices):
        return None
    return Relation(left, relation.op, right)


def _without_indices(expr: Expr) -> Expr | None:
    """Return an expression in like entries of arrays as one in scalars of the same names."""
    places: set[tuple[Expr, ...] | None] = set()

    def plain(node: Expr) -> Expr:
        if isinstance(node, Symbol):
            places.add(() if node.shape else None)
            return Symbol(node.name)
        if isinstance(node, Entry) and isinstance(node.base, Symbol):
            places.add(node.indices)
            return Symbol(node.base.name)
        if node.children and not isinstance(node, Add | Mul | Pow | Call):
            raise LookupError
        return node.map(plain)

    try:
        found = plain(expr)
    except LookupError:
        return None
    return found if len(places - {None}) <= 1 else None

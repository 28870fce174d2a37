"""From index notation back to the user's own: vectors where they wrote vectors, Σ where Σ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, count

from kktlab.errors import UnsupportedError
from kktlab.model.arrays import (
    Array,
    Dot,
    Entry,
    MatMul,
    Norm,
    Range,
    Sum,
    dot,
    entry,
    times,
    transpose,
)
from kktlab.model.expr import ONE, Add, Expr, Symbol, add, as_expr, mul, power, split_coefficient
from kktlab.model.normal import Form, Term
from kktlab.model.statement import Constraint, Operator, Relation, Statement, Trait
from kktlab.model.traits import has_trait


@dataclass(frozen=True)
class _Node:
    """An array, with the indices that are still to be put on it."""

    array: Expr
    legs: tuple[Expr, ...] = ()

    @property
    def expr(self) -> Expr:
        return entry(self.array, *self.legs)

    def facing(self, index: Expr, end: int) -> "_Node":
        """Return the same numbers, turned so that `index` is at the given end."""
        return self if self.legs[end] == index else _Node(_turned(self.array), self.legs[::-1])


def _turned(matrix: Expr) -> Expr:
    return matrix if has_trait(matrix, Trait.SYMMETRIC) else transpose(matrix)


@dataclass(frozen=True)
class Notation:
    """How one problem is written."""

    subscripts: dict[Expr, int]  # how many leading indices each array is written with
    letters: dict[Expr, Symbol]  # the index that goes with each size
    taken: frozenset[Symbol]
    unknowns: frozenset[Symbol]
    uses_norms: bool  # ‖x‖² rather than xᵀx

    @staticmethod
    def of(statement: Statement, multipliers: Iterable[tuple[Symbol, int]] = ()) -> "Notation":
        """Read the notation off a statement. Each multiplier comes with its number of indices."""
        nodes = [node for expr in statement.expressions() for node in expr.walk()]
        subscripts: dict[Expr, int] = dict(multipliers)
        unknowns = frozenset(
            [*statement.variables, *(m for m in subscripts if isinstance(m, Symbol))]
        )
        for node in nodes:
            if isinstance(node, Entry) and isinstance(node.base, Symbol | Array):
                subscripts[node.base] = max(subscripts.get(node.base, 0), len(node.indices))
        ranges = [r for c in statement.constraints for r in c.ranges]
        ranges += [node.over for node in nodes if isinstance(node, Sum)]
        return Notation(
            subscripts,
            {r.stop: r.index for r in ranges[::-1]},
            unknowns | set(statement.parameters),
            unknowns,
            any(isinstance(node, Norm) for node in nodes),
        )

    def letter(self, size: Expr, taken: Iterable[Symbol]) -> Symbol:
        used = {*taken, *self.taken}
        names = (name for group in ("ijklpqrs", (f"i{k}" for k in count(1))) for name in group)
        if (own := self.letters.get(size)) and own not in used:
            return own
        if own == Symbol("n") and Symbol("m") not in used:
            return Symbol("m")
        if size not in self.letters:
            used |= set(self.letters.values())
        return next(Symbol(name) for name in names if Symbol(name) not in used)

    def named(self, over: Sequence[Range], taken: Iterable[Symbol] = ()) -> tuple[Range, ...]:
        """Return the ranges with letters for their indices."""
        letters: dict[Symbol, Symbol] = {}
        for r in over:
            letters[r.index] = self.letter(r.stop, [*taken, *letters.values()])
        return tuple(
            Range(letters[r.index], r.start.replace(letters), r.stop.replace(letters)) for r in over
        )

    def scalar(self, form: Form) -> Expr:
        """Return the expression for a form. Indices that are free in it stay as they are."""
        return add(*(self._term(term, (), False, form.symbols) for term in form.terms))  # type: ignore[arg-type]

    def array(self, form: Form, at: Sequence[Range]) -> Expr:
        """Return the vector or matrix whose entries the form gives, however it must be written."""
        found = self._array(form, at, forced=True)
        if found is None or (form and len(found.shape) != len(at)):
            raise UnsupportedError(
                "A step here cannot be written with vectors and matrices. "
                "Give the sizes with subs() first."
            )
        return found

    def sides(
        self, forms: Sequence[Form], at: Sequence[Range]
    ) -> tuple[list[Expr], tuple[Range, ...]]:
        """Write forms that share their indices as arrays, as far as the user would have.

        Return them with the ranges of the indices that remain.
        """
        forms = [
            form.replace({r.index: r.start for r in at if r.start == r.stop}) for form in forms
        ]
        at = [r for r in at if r.start != r.stop]
        for k in range(len(at) + 1):
            letters = self.named(at[:k], {s for form in forms for s in _binders(form.expr)})
            named = {old.index: new.index for old, new in zip(at, letters, strict=False)}
            written = [self._array(form.replace(named), at[k:], forced=False) for form in forms]
            found = [expr for expr in written if expr is not None]
            shapes = {expr.shape for expr in found} | {()}
            whole = all(r.start == ONE for r in at[k:])
            if len(found) == len(forms) and whole and shapes == {(), tuple(r.stop for r in at[k:])}:
                break
        return found, letters

    def constraint(self, left: Form, op: Operator, right: Form, at: Sequence[Range]) -> Constraint:
        (a, b), ranges = self.sides([left, right], at)
        return Constraint(Relation(a, op, b), None, ranges)

    def bracket(self, form: Form, at: Sequence[Range]) -> Expr:
        """Return the form as one expression, still in the indices `at`, such as (c + Aᵀλ)ₖ."""
        form = self.factored(form).gains_first()
        vector = self._array(form, at[-1:], forced=False) if at and form.terms[1:] else None
        return entry(vector, at[-1].index) if vector and vector.shape else self.scalar(form)

    def factored(self, form: Form) -> Form:
        """Gather the terms that differ only in one unknown: Σλᵢxᵢ − Σμᵢxᵢ = Σ(λᵢ − μᵢ)xᵢ."""
        groups: dict[object, list[tuple[Term, Symbol]]] = {}
        for term in form.terms:
            found = [(f, n) for f, n in term.factors if f.symbols & self.unknowns]
            match found:
                case [(Entry(Symbol() as unknown), 1)] if term.over:
                    blank = term.replace({unknown: Symbol("?", unknown.shape)}).key
                    groups.setdefault((blank, unknown.shape), []).append((term, unknown))
                case _:
                    groups[term.key] = [(term, Symbol("?"))]
        return Form(tuple(map(self._gathered, groups.values())))

    def _gathered(self, group: list[tuple[Term, Symbol]]) -> Term:
        first, unknown = max(group, key=lambda pair: pair[0].coefficient > 0)
        if len(group) == 1:
            return first
        group = sorted(group, key=lambda pair: pair[0].coefficient / first.coefficient < 0)
        k = next(k for k, (f, _) in enumerate(first.factors) if unknown in f.symbols)
        place = first.factors[k][0].children[1:]
        weighted = [(t.coefficient / first.coefficient, u) for t, u in group]
        if any(self.subscripts.get(u) for _, u in group):
            bracket = add(*(mul(c, entry(u, *place)) for c, u in weighted))
        else:
            bracket = entry(add(*(mul(c, u) for c, u in weighted)), *place)
        return replace(first, factors=(*first.factors[:k], (bracket, 1), *first.factors[k + 1 :]))

    def _array(self, form: Form, at: Sequence[Range], forced: bool) -> Expr | None:
        indices = tuple(r.index for r in at)
        terms = [self._term(term, indices, forced, form.symbols) for term in form.terms]
        return None if None in terms else add(*terms)  # type: ignore[arg-type]

    def _term(
        self, term: Term, free: tuple[Symbol, ...], forced: bool, outside: frozenset[Symbol]
    ) -> Expr | None:
        """Write a term as an array in the indices `free`, or return None if it is not one."""
        nodes = [
            node for f, n in term.factors for node in self._nodes(f, n, free if forced else ())
        ]
        over = list(term.over)
        while step := next(self._contractions(nodes, over), None):
            i, j, r = step
            nodes[i] = self._contracted(nodes[i], nodes[j], r.index)
            del nodes[j]
            over.remove(r)
        arrays = [node for node in nodes if node.expr.symbols & set(free)]
        if free and (len(arrays) == 1 or forced):
            turned = [_as_array(node, free) for node in arrays]
            if None in turned or (not forced and len(arrays[0].legs) > len(free)):
                return None
        elif free:
            return None
        scalars = [node.expr for node in nodes if node not in arrays]
        factors = [*self._in_order(scalars), *(turned if free else [])]
        return mul(term.coefficient, *self._with_sums(factors, over, outside))  # type: ignore[arg-type]

    def _nodes(self, factor: Expr, n: int, forced: tuple[Symbol, ...]) -> list[_Node]:
        if isinstance(factor, Add) and n in (1, 2):  # xᵢⱼ − cⱼ is an entry of xᵢ − c
            pairs = map(split_coefficient, factor.operands)
            parts = [(c, self._nodes(u, 1, forced)[0]) for c, u in pairs]
            kinds = {(node.legs, node.array.shape) for _, node in parts}
            if len(kinds) == 1 and len(legs := parts[0][1].legs) == 1:
                return [_Node(add(*(mul(c, node.array) for c, node in parts)), legs)] * n
        if not isinstance(factor, Entry) or n not in (1, 2):
            return [_Node(power(factor, n))]
        base, indices = factor.base, factor.indices
        written = self.subscripts.get(base, 0)
        # Where there must be an array, only a family of vectors keeps its index.
        if forced and (written == len(indices) or any(i in forced for i in indices[:written])):
            written = 0
        written = max(written, len(indices) - 2)
        return [_Node(entry(base, *indices[:written]), indices[written:])] * n

    def _contractions(
        self, nodes: list[_Node], over: list[Range]
    ) -> Iterator[tuple[int, int, Range]]:
        """Yield two arrays and the sum that is their product, a matrix times a vector first."""
        pairs = list(combinations(range(len(nodes)), 2))
        legs = {(i, j): len(nodes[i].legs + nodes[j].legs) for i, j in pairs}
        others = [p for p in pairs if legs[p] != 3]
        others.sort(key=lambda p: any(isinstance(nodes[k].array, MatMul) for k in p))
        for i, j in [p for p in pairs[::-1] if legs[p] == 3] + others:
            a, b = nodes[i], nodes[j]
            if legs[i, j] == 4 and set(a.legs) == set(b.legs):
                continue  # ΣΣ AᵢⱼBᵢⱼ reads better than Σ (AᵀB)ᵢᵢ
            for r in over:
                uses = sum(node.legs.count(r.index) for node in nodes)
                inside = [n.array for n in nodes] + [
                    k for n in nodes for k in n.legs if k != r.index
                ]
                inside += [limit for other in over for limit in (other.start, other.stop)]
                if r.index in a.legs and r.index in b.legs and uses == 2 and r.start == ONE:
                    sizes = {node.array.shape[node.legs.index(r.index)] for node in (a, b)}
                    if sizes == {r.stop} and not any(r.index in e.symbols for e in inside):
                        yield i, j, r

    def _contracted(self, a: _Node, b: _Node, index: Symbol) -> _Node:
        if len(a.legs) == len(b.legs) == 1:
            if a.array == b.array and (self.uses_norms or not isinstance(a.array, Symbol | Entry)):
                return _Node(Norm(a.array, as_expr(2)) ** 2)
            is_data = isinstance(b.array, Symbol | Array) and not b.array.symbols & self.unknowns
            if is_data or (isinstance(a.array, MatMul) and not isinstance(b.array, MatMul)):
                a, b = b, a  # as in bᵀλ and λᵀQλ
            return _Node(dot(a.array, b.array))
        if len(a.legs) == 1:
            a, b = b, a
        a, b = a.facing(index, -1), b.facing(index, 0)
        return _Node(times(a.array, b.array), (a.legs[0], *b.legs[1:]))

    def _in_order(self, scalars: list[Expr]) -> list[Expr]:
        """Put the entries of one array side by side and inner products last: λᵢλⱼyᵢyⱼ xᵢᵀxⱼ."""
        stems = [(f.symbols & self.taken, isinstance(f, Entry | Add)) for f in scalars]
        ranks = {
            f: (any(isinstance(n, Dot | Norm) for n in (f, *f.children[:1])), stems.index(stem))
            for f, stem in zip(scalars, stems, strict=True)
        }
        return [power(f, n) for f, n in sorted(Counter(scalars).items(), key=lambda p: ranks[p[0]])]

    def _with_sums(
        self, factors: list[Expr], over: list[Range], taken: frozenset[Symbol]
    ) -> list[Expr]:
        """Put each Σ round just the factors that it links."""
        sums: list[Expr] = []
        while over:
            linked, size = {over[0].index}, 0
            ties = [f.symbols for f in factors] + [
                r.start.symbols | r.stop.symbols | {r.index} for r in over
            ]
            while size < (size := len(linked)):
                linked |= {r.index for r in over for t in ties if r.index in t and t & linked}
            ranges, over = (
                [r for r in over if r.index in linked],
                [r for r in over if r.index not in linked],
            )
            body = mul(*(f for f in factors if f.symbols & linked))
            factors = [f for f in factors if not f.symbols & linked]
            named = self.named(ranges, taken | _binders(body))
            body = body.replace(
                {old.index: new.index for old, new in zip(ranges, named, strict=True)}
            )
            sums.append(reduce(Sum, named[::-1], _alphabetical(body)))
        found = [*factors, *(power(s, n) for s, n in Counter(sums).items())]
        return sorted(found, key=lambda f: bool(f.shape))


def _as_array(node: _Node, free: tuple[Symbol, ...]) -> Expr | None:
    if node.array.symbols & set(free) or any(node.legs.count(i) != 1 for i in free):
        return None
    node = node.facing(free[-1], -1)
    leading = node.legs[: -len(free)]
    return None if any(i.symbols & set(free) for i in leading) else entry(node.array, *leading)


def _alphabetical(expr: Expr) -> Expr:
    """Write Kⱼᵢ as Kᵢⱼ, if K is symmetric."""
    if isinstance(expr, Entry) and len(expr.indices) == 2 and has_trait(expr, Trait.SYMMETRIC):
        return Entry(expr.base, tuple(sorted(expr.indices, key=str))) if not expr.shape else expr
    return expr.map(_alphabetical)


def _binders(expr: Expr) -> frozenset[Symbol]:
    return frozenset(node.over.index for node in expr.walk() if isinstance(node, Sum))

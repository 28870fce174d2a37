"""Expressions broken into single operations, so that NumPy can do many of them at once.

Every node is a variable, the number 1, a weighted sum of nodes that are not sums, a product of two
nodes, or a function of one. Equal parts share a node. The values are those of the expressions
wherever these are defined.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from math import inf, nextafter
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from kktlab.model.calculus import derivative
from kktlab.model.expr import ONE, ZERO, Add, Call, Expr, Mul, Number, Pow, Symbol, as_expr, call
from kktlab.model.floats import numeric
from kktlab.model.intervals import enclose
from kktlab.model.values import Value, ball

Array: TypeAlias = NDArray[Any]
Form: TypeAlias = dict[int, Value]  # a weighted sum: the exact weight of each node

U = Symbol("u")
BITS = 256  # the precision of Arb's balls, which NumPy holds as objects


@dataclass(frozen=True)
class Sums:
    nodes: Array
    operands: Array  # a row for each node, padded with terms of weight 0
    exact: list[list[Expr]]  # the weights

    @cached_property
    def ends(self) -> Array:
        """The floats below the weights, and those above."""
        table = np.array([[floats_around(weight) for weight in row] for row in self.exact])
        return np.ascontiguousarray(table.transpose(2, 0, 1))

    @cached_property
    def floats(self) -> Array:
        return np.asarray(self.ends.mean(axis=0))

    @cached_property
    def balls(self) -> Array:
        return np.array([[ball(weight, BITS) for weight in row] for row in self.exact])

    def weights(self, like: Array) -> Array:
        return self.balls if like.dtype == object else self.floats


@dataclass(frozen=True)
class Products:
    nodes: Array
    left: Array
    right: Array

    @property
    def operands(self) -> Array:
        return np.column_stack([self.left, self.right])


@dataclass(frozen=True)
class Curves:
    nodes: Array
    operands: Array
    formula: Expr  # a power or a function of U


Layer: TypeAlias = Sums | Products | Curves


@cache
def derivatives(formula: Expr) -> tuple[Expr, Expr, Expr]:
    """Return a function of U with its first two derivatives."""
    slope = derivative(formula, U)
    return formula, slope, derivative(slope, U)


def evaluated(formula: Expr, u: Array) -> Array:
    """Apply a function of U to floats or to balls."""
    if u.dtype == object:
        return np.array([ball(formula, BITS, {U: arb(entry)}) for entry in u])
    return _on_floats(formula)([u])[0]  # type: ignore[no-any-return]


@cache
def _on_floats(formula: Expr) -> Callable[[Any], list[Any]]:
    return numeric([formula], [U])


class Tape:
    """`layers` are in order of evaluation, and `outputs` has the node of each expression.

    >>> x, y = Symbol("x"), Symbol("y")
    >>> tape = Tape([x, y], [x * y + 1, 3 * y * x])
    >>> tape.values(np.array([2.0, 5.0]))[tape.outputs]
    array([11., 30.])
    """

    def __init__(self, variables: Sequence[Symbol], exprs: Sequence[Expr]) -> None:
        self.n = self.one = len(variables)  # the variables come first, then the number 1
        self._forms: dict[Expr, Form] = {x: {i: fmpq(1)} for i, x in enumerate(variables)}
        self._nodes: dict[tuple[Any, ...], int] = {}
        self._depths = [0] * (self.n + 1)
        self._groups: dict[tuple[int, Any], list[tuple[int, Any]]] = defaultdict(list)
        self.outputs = np.array([self._node(self._form(e)) for e in exprs], dtype=int)
        self.size = len(self._depths)
        ordered = sorted(self._groups.items(), key=lambda group: group[0][0])
        self.layers = [self._layer(kind, members) for (_, kind), members in ordered]

    @cached_property
    def is_linear(self) -> Array:
        """Say of each node whether it is linear in the variables."""
        linear = np.arange(self.size) <= self.one
        for layer in self.layers:
            if isinstance(layer, Sums):
                linear[layer.nodes] = linear[layer.operands].all(axis=1)
        return linear

    @cached_property
    def is_sum(self) -> Array:
        sums = [node for layer in self.layers if isinstance(layer, Sums) for node in layer.nodes]
        return np.isin(np.arange(self.size), sums)

    def variables_in(self, nodes: Array) -> Array:
        """Return the variables on which any of these nodes depend."""
        is_used = np.isin(np.arange(self.size), nodes)
        for layer in reversed(self.layers):
            is_used[layer.operands[is_used[layer.nodes]]] = True
        return np.flatnonzero(is_used[: self.n])

    def values(self, x: Array) -> Array:
        """Return every node's value at a point of floats or balls, or at each column of floats."""
        z = np.ones((self.size, *x.shape[1:]), x.dtype)
        z[: self.n] = x
        for layer in self.layers:
            match layer:
                case Sums(nodes, operands):
                    z[nodes] = np.einsum("ij,ij...->i...", layer.weights(z), z[operands])
                case Products(nodes, left, right):
                    z[nodes] = z[left] * z[right]
                case Curves(nodes, operands, formula):
                    z[nodes] = evaluated(formula, z[operands])
        return z

    def _form(self, expr: Expr) -> Form:
        if isinstance(expr, Number):
            return {self.one: expr.value}
        if expr not in self._forms:
            self._forms[expr] = self._convert(expr) if expr.symbols else {self.one: expr}
        return self._forms[expr]

    def _convert(self, expr: Expr) -> Form:
        match expr:
            case Add(operands):
                total: Form = {}
                for operand in operands:
                    for node, weight in self._form(operand).items():
                        total[node] = total[node] + weight if node in total else weight
                return total
            case Mul(operands):
                return self._product(operands)
            case Pow((_, Number())):
                return self._product([expr])
            case Pow((base, exponent)):
                return self._form(call("exp", exponent * call("log", base)))
            case Call((a, b), "max" | "min" as name):
                return self._form((a + b + (1 if name == "max" else -1) * call("abs", a - b)) / 2)
            case Call((u,), name):
                return {self._curve(call(name, U), self._node(self._form(u))): fmpq(1)}
        raise TypeError(f"{expr} must be expanded to scalars first")

    def _product(self, factors: Sequence[Expr]) -> Form:
        scale: Value = fmpq(1)
        powers: dict[Expr, fmpq] = defaultdict(fmpq)
        for factor in factors:
            match factor:
                case _ if not factor.symbols:
                    scale = scale * self._form(factor)[self.one]
                case Pow((base, Number(n))):
                    powers[base] += n
                case _:
                    powers[factor] += 1
        forms = [
            self._form(base)
            if n == 1
            else {self._curve(U**n, self._node(self._form(base))): fmpq(1)}
            for base, n in powers.items()
            if n
        ]
        if len(forms) > 1:
            nodes = sorted(map(self._node, forms))
            return {reduce(lambda a, b: self._add("product", (a, b), (a, b)), nodes): scale}
        return {k: scale * w for k, w in forms[0].items()} if forms else {self.one: scale}

    def _curve(self, formula: Expr, operand: int) -> int:
        return self._add(formula, operand, [operand])

    def _node(self, form: Form) -> int:
        terms = tuple((k, as_expr(form[k])) for k in sorted(form) if form[k] != 0)
        terms = terms or ((self.one, ZERO),)
        if len(terms) == 1 and terms[0][1] == ONE:
            return terms[0][0]
        # Sums of like length go together, so that there is little padding.
        return self._add(len(terms).bit_length() // 3, terms, [k for k, _ in terms])

    def _add(self, kind: Any, arguments: Any, operands: Sequence[int]) -> int:
        key = (kind, arguments)
        if key not in self._nodes:
            self._nodes[key] = len(self._depths)
            self._depths.append(1 + max(self._depths[k] for k in operands))
            self._groups[self._depths[-1], kind].append((self._nodes[key], arguments))
        return self._nodes[key]

    def _layer(self, kind: Any, members: list[tuple[int, Any]]) -> Layer:
        nodes, arguments = np.array([k for k, _ in members]), [a for _, a in members]
        if isinstance(kind, Expr):
            return Curves(nodes, np.array(arguments), kind)
        if kind == "product":
            return Products(nodes, *np.array(arguments).T)
        width = max(map(len, arguments))
        rows = [[*terms, *[(self.one, ZERO)] * (width - len(terms))] for terms in arguments]
        operands = np.array([[k for k, _ in row] for row in rows])
        return Sums(nodes, operands, [[weight for _, weight in row] for row in rows])


def floats_around(number: Expr) -> tuple[float, float]:
    """Return floats on either side of a number; they are equal if it is a short binary fraction."""
    if isinstance(number, Number) and number.value.height_bits() <= 53:
        p, q = int(number.value.p), int(number.value.q)
        if q & (q - 1) == 0:
            return p / q, p / q
        return nextafter(p / q, -inf), nextafter(p / q, inf)
    return enclose(number, {})

"""The exact value of an expression at a point, and its sign.

A value is rational or algebraic where it can be. Otherwise, like log 2 + 1, it stays an expression,
whose sign comes from Arb's rigorous balls. A sign that cannot be proved raises `Undecided`.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from math import prod
from operator import add as plus
from operator import mul as times
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from kktlab.algebra import numbers
from kktlab.algebra.matrices import Exact
from kktlab.algebra.numbers import Algebraic
from kktlab.deadline import Deadline, OutOfTime
from kktlab.errors import LimitError
from kktlab.model.calculus import tidy
from kktlab.model.expr import (
    Add,
    Approximate,
    Call,
    Constant,
    E,
    Expr,
    Irrational,
    Mul,
    Number,
    Pow,
    as_expr,
    call,
    power,
)
from kktlab.model.functions import FUNCTIONS, own_domain
from kktlab.model.identities import cancels, cosine_and_sine, logarithm_of
from kktlab.model.lifting import NotAlgebraic
from kktlab.model.statement import SIGNS, Relation

Value: TypeAlias = Any  # fmpq | Algebraic | Expr, which all mix under + − × ÷

_LARGEST_ROOT_FIELD = 32  # a root that needs a field of higher degree stays an expression
_HIGHEST_EXACT_ROOT = 6
_LARGEST_JOINT_FIELD = 150
_LARGEST_EXACT_POWER = 2000
_SECONDS_TO_PROVE_ZERO = 1.0
_RATIONAL_VALUES = {
    **{(name, 0): 0 for name in ("sin", "tan", "asin", "atan", "sinh", "tanh", "erf", "LambertW")},
    **{(name, 0): 1 for name in ("exp", "cos", "cosh")},
    **{(name, 1): 0 for name in ("log", "xlogx", "acos")},
    ("xlogx", 0): 0,
}


class Undecided(Exception):
    """A number is too close to zero for its sign to be proved."""


class Undefined(Exception):
    """An expression is not a real number, because `condition` fails."""

    def __init__(self, condition: Relation) -> None:
        super().__init__(str(condition))
        self.condition = condition


# The ways in which a step can fail to reach a proof. Whoever catches them claims nothing.
UNSURE = (OutOfTime, NotAlgebraic, Undecided, Undefined, LimitError)


class At:
    """A point: call it on an expression for the exact value there. It remembers what it works out.

    >>> from kktlab.model.expr import HALF, Symbol
    >>> x = Symbol("x")
    >>> At({x: as_expr(2) ** HALF})(x**2 + 1 / x**4)
    9/4
    """

    def __init__(self, values: Mapping[Any, Value]) -> None:
        self.known: dict[Expr, Value] = {}
        self.known |= {key: self(v) if isinstance(v, Expr) else v for key, v in values.items()}

    def __call__(self, expr: Expr) -> Value:
        if isinstance(expr, Number | Irrational):
            return expr.value
        if expr not in self.known:
            self.known[expr] = self._work_out(expr)
        return self.known[expr]

    def holds(self, relation: Relation) -> bool:
        return self.side(relation) in SIGNS[relation.op]

    def side(self, relation: Relation) -> int:
        """Return the sign of left − right."""
        return compare(self(relation.left), self(relation.right))

    def _work_out(self, expr: Expr) -> Value:
        values = [self(child) for child in expr.children]
        if isinstance(expr, Add):
            return _combined(plus, values)
        if isinstance(expr, Mul):
            return fmpq(0) if fmpq(0) in values else _combined(times, values)
        for condition in own_domain(expr):
            if not self.holds(condition):
                raise Undefined(condition)
        if isinstance(expr, Pow):
            return self._power(expr, *values)
        if isinstance(expr, Call):
            return self._call(expr, *values)
        return call("exp", 1) if expr == E else expr

    def _power(self, expr: Pow, base: Value, exponent: Value) -> Value:
        if isinstance(base, fmpq) and base in (0, 1) and exponent != 0:
            return base
        if isinstance(base, Call) and base.name == "exp":
            return self(call("exp", base.operands[0] * exponent))
        modest = isinstance(exponent, fmpq) and abs(exponent.p) <= _LARGEST_EXACT_POWER
        if modest and not isinstance(base, Expr):
            if exponent.q == 1:
                return base ** int(exponent.p)
            root = Pow((expr.base, as_expr(fmpq(1, exponent.q))))
            degree = base.theta.degree if isinstance(base, Algebraic) else 1
            small = exponent.q <= _HIGHEST_EXACT_ROOT and degree * exponent.q <= _LARGEST_ROOT_FIELD
            if small and root not in self.known:
                self.known[root] = numbers.nth_root(base, int(exponent.q))
            if not isinstance(self.known.get(root, root), Expr):
                return self.known[root] ** int(exponent.p)
        return _settled(power(base, exponent))

    def _call(self, expr: Call, *values: Value) -> Value:
        u = values[0]
        if kink := FUNCTIONS[expr.name].kink:
            switch, above, below = kink(*expr.operands)
            try:
                return self(above if sign(self(switch)) >= 0 else below)
            except Undecided:
                pass
        elif expr.name in ("sign", "step"):
            return fmpq(sign(u)) if expr.name == "sign" else fmpq(sign(u) + 1, 2)
        elif isinstance(u, fmpq) and u in (0, 1) and (expr.name, int(u)) in _RATIONAL_VALUES:
            return fmpq(_RATIONAL_VALUES[expr.name, int(u)])
        elif expr.name in ("log", "xlogx") and isinstance(u, fmpq):
            return logarithm_of(u) * (u if expr.name == "xlogx" else 1)
        elif expr.name in ("sin", "cos", "tan") and (point := cosine_and_sine(as_expr(u))):
            return (
                point[0]
                if expr.name == "cos"
                else point[1] / (point[0] if expr.name == "tan" else 1)
            )
        elif isinstance(u, Call) and {expr.name, u.name} == {"exp", "log"}:
            return _settled(u.operands[0])
        elif isinstance(u, Call) and (expr.name, u.name) == ("xlogx", "exp"):
            return u.operands[0] * u
        return expr.rebuilt(tuple(map(as_expr, values)))


def _combined(operation: Callable[[Value, Value], Value], values: list[Value]) -> Value:
    """Add or multiply: the algebraic values first, unless the field for them all is too large."""
    fields = {value.theta for value in values if isinstance(value, Algebraic)}
    if len(fields) > 1 and prod(theta.degree for theta in fields) > _LARGEST_JOINT_FIELD:
        values = list(map(as_expr, values))
    result = reduce(operation, sorted(values, key=lambda value: isinstance(value, Expr)))
    if isinstance(result, Expr) and not result.symbols and _is_exact(result):
        result = tidy(result)
    return _settled(result)


def _is_exact(expr: Expr) -> bool:
    return not any(isinstance(node, Approximate) for node in expr.walk())


def _settled(value: Value) -> Value:
    return value.value if isinstance(value, Number | Irrational) else value


def ball(value: Value, bits: int = 64, known: Mapping[Any, arb] | None = None) -> arb:
    """Return a ball that holds the value, given balls for its symbols; nan if undefined."""
    cache: dict[Expr, arb] = dict(known or {})

    def enclose(expr: Expr) -> arb:
        if expr not in cache:
            cache[expr] = _ball(expr, [enclose(child) for child in expr.children], bits)
        return cache[expr]

    with ctx.workprec(bits):
        return enclose(as_expr(value))


def _ball(expr: Expr, operands: list[arb], bits: int) -> arb:
    match expr:
        case Number(value) | Irrational(value):
            return numbers.ball(value, bits)
        case Approximate(middle, radius):
            return arb(middle) + arb(0, 1) * (radius or 0)
        case Constant(name):
            return {"pi": arb.pi, "e": arb.const_e, "oo": arb.pos_inf}[name]()
        case Add():
            return reduce(plus, operands)
        case Mul():
            return reduce(times, operands)
        case Pow((_, Number(n))) if n.q == 1 and n > 0 and operands[0].contains(0):
            return arb(0, 1) * operands[0].abs_upper() ** n  # Arb's own power gives nan here
        case Pow():
            return operands[0] ** operands[1]
        case Call(_, name):
            return FUNCTIONS[name].ball(*operands)
    return arb.nan()


def approximate(value: Value) -> float:
    """Return the nearest float; nan if the value has symbols in it."""
    for bits in (64, 256, 2048):
        enclosure = ball(value, bits)
        if enclosure.rel_accuracy_bits() >= 53:
            break
    return 0.0 if enclosure.is_finite() and enclosure.contains(0) else float(enclosure)


def reportable(value: Value) -> Expr:
    """Return a value as an answer: a formula in approximate numbers becomes a single number."""
    expr = as_expr(value)
    radii = [node.radius for node in expr.walk() if isinstance(node, Approximate)]
    if not radii or not (enclosure := ball(expr, 256)).is_finite():
        return expr
    return Approximate(enclosure.mid().fmpq(), None if None in radii else enclosure.rad().fmpq())


def sign(value: Value) -> int:
    """Return −1, 0 or 1, with proof."""
    value = _settled(value)
    if not isinstance(value, Expr):
        return numbers.sign(value)
    for bits in (64, 512):
        enclosure = ball(value, bits)
        if enclosure > 0 or enclosure < 0:
            return 1 if enclosure > 0 else -1
    # Identities hold only where everything is defined, which a finite ball shows.
    if not enclosure.is_finite() or not _is_exact(value):
        raise Undecided
    if cancels(value):
        return 0
    from kktlab.model.symbolic import is_zero

    try:
        with Deadline.current().within(_SECONDS_TO_PROVE_ZERO).enforced():
            if is_zero(value):
                return 0
    except OutOfTime:
        pass
    raise Undecided


def compare(a: Value, b: Value) -> int:
    """Return the sign of a − b, with proof."""
    a, b = _settled(a), _settled(b)
    if not isinstance(a, Expr) and not isinstance(b, Expr):
        try:
            return numbers.compare(a, b)
        except OutOfTime:
            raise Undecided from None
    if a == b and _is_exact(a):
        return 0
    return sign(as_expr(a) - as_expr(b))


exact = Exact(sign)  # linear algebra on values

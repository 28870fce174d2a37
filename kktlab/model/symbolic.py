"""The bridge to SymPy, which is kktlab's public face but does none of its heavy work."""

from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpq_poly

from kktlab.algebra.numbers import Algebraic, real_roots
from kktlab.errors import UnsupportedError
from kktlab.model.expr import (
    INFINITY,
    PI,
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
    Symbol,
    add,
    as_expr,
    call,
    mul,
    power,
)
from kktlab.model.functions import FUNCTIONS
from kktlab.model.printing import decimal
from kktlab.model.radicals import radical_form
from kktlab.model.statement import Relation

if TYPE_CHECKING:
    import sympy

_SYMPY_NAMES = {"Abs": "abs", "Max": "max", "Min": "min", "Heaviside": "step"}


def to_sympy(item: Expr | Relation) -> "sympy.Basic":
    """Return the SymPy form. Symbols carry no assumptions, so they equal the user's own."""
    import sympy as sp

    match item:
        case Relation(left, op, right):
            return sp.Rel(
                to_sympy(left), to_sympy(right), "==" if op == "=" else op, evaluate=False
            )
        case Number(value):
            return sp.Rational(int(value.p), int(value.q))
        case Irrational(value):
            return _algebraic(value)
        case Approximate(middle, radius):
            digits = 15 if radius is None or radius * 10**30 > abs(middle) else 30
            return sp.Float(str(decimal(middle, digits)), digits)
        case Constant(name):
            return {"pi": sp.pi, "e": sp.E, "oo": sp.oo}[name]
        case Symbol(name, ()):
            return sp.Symbol(name)
        case Add(operands) if not item.shape:
            return sp.Add(*map(to_sympy, operands))
        case Mul(operands) if not item.shape:
            return sp.Mul(*map(to_sympy, operands))
        case Pow(operands) if not item.shape:
            return sp.Pow(*map(to_sympy, operands))
        case Call(operands, name) if not item.shape:
            return FUNCTIONS[name].sympy(sp, *map(to_sympy, operands))
    from kktlab.model.indexed import indexed

    return indexed(item, to_sympy)


def _algebraic(x: Algebraic) -> "sympy.Expr":
    import sympy as sp

    if (form := radical_form(x)) is not None:
        return to_sympy(form)
    if not x.is_small:
        return to_sympy(Approximate(x.ball(120).mid().fmpq(), fmpq(0)))
    return sp.CRootOf(sp.PurePoly(x.root.coefficients[::-1], sp.Symbol("t")), x.root.index)


def from_sympy(item: Any) -> Expr:
    """Return the expression for a scalar SymPy object. A Float is the number that was typed."""
    import sympy as sp

    if item.is_Symbol:
        return Symbol(item.name)
    if item.is_Rational:
        return Number(fmpq(int(item.p), int(item.q)))
    if item.is_Float and item.is_finite:
        exact = sp.Rational(str(item))
        simple = exact.limit_denominator(1000)
        if float(simple) == float(item) and simple != exact:  # Python had already divided 1/3
            return from_sympy(simple)
        return Number(fmpq(int(exact.p), int(exact.q)), decimal=True)
    if item in (constants := {sp.pi: PI, sp.E: E, sp.oo: INFINITY, -sp.oo: -INFINITY}):
        return constants[item]
    if isinstance(item, sp.CRootOf) and item.is_real:
        coefficients = [int(c) for c in reversed(item.poly.all_coeffs())]
        return as_expr(real_roots(fmpq_poly(coefficients))[item.index])
    if item.is_Add:
        return add(*map(from_sympy, item.as_ordered_terms()))
    if item.is_Mul:
        return mul(*map(from_sympy, item.as_ordered_factors()))
    if item.is_Pow:
        return power(*map(from_sympy, item.args))
    name = _SYMPY_NAMES.get(type(item).__name__, type(item).__name__)
    if name in FUNCTIONS and not isinstance(item, sp.core.function.AppliedUndef):
        arguments = item.args[:1] if name == "step" else item.args
        if len(arguments) == 1 or FUNCTIONS[name].arity == 2:
            return call(name, *map(from_sympy, arguments))
    raise UnsupportedError(
        f"kktlab cannot work with {item}. Use real numbers, powers and the functions "
        f"{', '.join(name for name, function in FUNCTIONS.items() if function.typed)}."
    )


def is_zero(constant: Expr) -> bool:
    """Say whether identities show a constant to be zero. False only means that they did not."""
    import sympy as sp

    value = to_sympy(constant)
    if value.has(sp.Float):
        return False
    # Splitting log 12 into 2 log 2 + log 3 gives sums of logarithms a normal form.
    value = sp.expand(sp.expand_log(value, factor=True))
    return bool(value == 0 or sp.simplify(value) == 0)

"""Expressions as NumPy functions, for searching and drawing. Nothing here proves anything."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from kktlab.model.expr import Add, Call, Expr, Mul, Pow, Symbol
from kktlab.model.functions import FUNCTIONS
from kktlab.model.values import approximate


def numeric(exprs: Sequence[Expr], variables: Sequence[Symbol]) -> Callable[[Any], list[Any]]:
    """Return a function from the variables' values, floats or arrays, to those of the expressions.

    A value is nan or infinite where it is undefined. Shared parts are worked out once.

    >>> x = Symbol("x")
    >>> numeric([x**2 + 1], [x])([np.arange(3.0)])
    [array([1., 2., 5.])]
    """
    slots: dict[Expr, int] = {x: i for i, x in enumerate(variables)}
    start: list[Any] = [None] * len(variables)
    steps: list[tuple[int, Callable[..., Any], list[int]]] = []

    def slot(expr: Expr) -> int:
        if expr not in slots:
            operands = [slot(child) for child in expr.children] if expr.symbols else []
            slots[expr] = len(start)
            start.append(None if expr.symbols else np.float64(approximate(expr)))
            if expr.symbols:
                steps.append((slots[expr], _operation(expr), operands))
        return slots[expr]

    outputs = [slot(expr) for expr in exprs]

    def function(values: Any) -> list[Any]:
        registers = start.copy()
        registers[: len(variables)] = [np.float64(value) for value in values]
        with np.errstate(all="ignore"):
            for target, operation, operands in steps:
                registers[target] = operation(*[registers[i] for i in operands])
        return [registers[i] for i in outputs]

    return function


def _operation(expr: Expr) -> Callable[..., Any]:
    match expr:
        case Add():
            return lambda first, *others: sum(others, first)
        case Mul():
            return lambda *operands: reduce(lambda a, b: a * b, operands)
        case Pow():
            return pow
        case Call(_, name):
            return partial(FUNCTIONS[name].array, np)
    raise TypeError(f"{expr} needs a value before it can be evaluated")

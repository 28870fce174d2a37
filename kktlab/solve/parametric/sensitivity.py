"""Comparative statics: how the optimiser and the value respond to each parameter.

The envelope theorem says that the value's derivative is ∂L/∂θ at the optimum, as if the optimiser
stood still. Both sides are worked out here, and the theorem is quoted only where they agree.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kktlab.deadline import Deadline, OutOfTime
from kktlab.document import Block, Document, Explained, Inline, Math, Section, Step, Table, say
from kktlab.errors import DataError
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import Expr, Symbol
from kktlab.model.names import ByName
from kktlab.model.statement import Relation
from kktlab.model.symbolic import to_sympy
from kktlab.solve.case_table import objective_symbol
from kktlab.solve.parametric.normal_form import Signs
from kktlab.solve.parametric.readable import Writer
from kktlab.solve.parametric.regime import Regime, in_words, piecewise
from kktlab.solve.parametric.region import DECLINES, OPERATORS, Region, declared_range
from kktlab.solve.program import Program

if TYPE_CHECKING:
    import sympy

_SHORT_FORMULA = 22  # characters; a table of longer ones shows their signs alone
_MARKS = {"=": "0", ">": "+", "<": "−", ">=": "≥ 0", "<=": "≤ 0"}


@dataclass(frozen=True)
class Effect:
    """A derivative inside one regime, with the signs that it may have there."""

    regime: Regime
    quantity: Symbol  # a variable, or the objective's name for the optimal value
    parameter: Symbol
    derivative: Expr
    signs: Signs
    envelope: Expr | None = None  # for the value: ∂L/∂θ before the optimum is put in

    @property
    def name(self) -> Math:
        return _partial(self.quantity.math(), self.parameter, starred=True)

    @property
    def sign(self) -> str | None:
        """One of =, <, >, <= and >=, to compare with 0; None if none is proved throughout."""
        op = OPERATORS.get(self.signs)
        return op if op in _MARKS else None

    def with_sign(self) -> Inline:
        if self.sign in (None, "=") or not self.derivative.symbols:
            return self.derivative
        return Relation(self.derivative, OPERATORS[self.signs])


@dataclass(frozen=True, repr=False)
class Sensitivity(Explained):
    """The derivatives in each regime that has an optimiser and room for a parameter to move."""

    program: Program
    regimes: tuple[Regime, ...]
    effects: tuple[Effect, ...]
    is_whole: bool = True  # False if time ran out

    @classmethod
    def of(cls, program: Program, regimes: Sequence[Regime], deadline: Deadline) -> "Sensitivity":
        whole = declared_range(program, deadline)
        effects: list[Effect] = []
        try:
            for regime in regimes:
                effects += _effects(program, regime, whole) if regime.points else ()
        except OutOfTime:
            return cls(program, tuple(regimes), tuple(effects), is_whole=False)
        return cls(program, tuple(regimes), tuple(effects))

    def derivative(self, quantity: Any, parameter: Any) -> "sympy.Expr":
        """Return the derivative of a variable, or of "value"; nan in a regime with none."""
        value = objective_symbol(self.program)
        quantities = ByName([("value", value), *((x.name, x) for x in self.program.variables)])
        parameters = ByName((p.name, p) for p in self.program.statement.parameters)
        for name, known in ((quantity, quantities), (parameter, parameters)):
            if name not in known:
                raise DataError(f"There is no '{name}' here. Choose from {', '.join(known)}.")
        wanted = quantities[quantity], parameters[parameter]
        found = {id(e.regime): e for e in self.effects if (e.quantity, e.parameter) == wanted}
        return piecewise(
            self.regimes, lambda r: to_sympy(found[id(r)].derivative) if id(r) in found else None
        )

    def blocks(self, in_full: bool) -> Iterator[Block]:
        for regime in self.regimes:
            if effects := [e for e in self.effects if e.regime is regime]:
                blocks = (*_table(effects, in_full), *self._envelope(effects, in_full))
                if len(self.regimes) == 1:
                    yield from blocks
                else:
                    yield Step(say("Inside {}:", in_words(regime.cells)), blocks)
        if not self.is_whole:
            yield say("Time ran out before the other derivatives were worked out.")

    def _envelope(self, effects: Sequence[Effect], in_full: bool) -> Iterator[Block]:
        lagrangian = self.program.lagrangian
        minus = "−" if lagrangian.direction != self.program.direction else ""
        rows = []
        for effect in effects:
            if effect.envelope is None or not (in_full or len(str(effect.envelope)) < 40):
                continue
            sides: list[Inline] = [
                effect.name,
                say("{}{}", minus, _partial(lagrangian.symbol.math(), effect.parameter)),
                effect.envelope,
            ]
            sides += [effect.derivative] if effect.derivative != effect.envelope else []
            rows.append((say(" = ".join(["{}"] * len(sides)), *sides),))
        if rows:
            yield say(
                "By the envelope theorem, only a parameter's direct effect on {} counts:",
                lagrangian.symbol,
            )
            yield Table(tuple(rows))

    def document(self) -> Document:
        blocks = tuple(self.blocks(in_full=True))
        none = say("No regime has an optimiser whose derivatives could be worked out.")
        return Document((Section("Sensitivity", blocks or (none,)),))

    def as_data(self) -> dict[str, Any]:
        return {
            "complete": self.is_whole,
            "effects": [
                {
                    "condition": str(effect.regime.condition),
                    "quantity": effect.quantity.name,
                    "parameter": effect.parameter.name,
                    "derivative": str(to_sympy(effect.derivative)),
                    "sign": effect.sign,
                }
                for effect in self.effects
            ],
        }


def _effects(program: Program, regime: Regime, whole: Region) -> Iterator[Effect]:
    point, parts = regime.points[0], [whole.given(cell) for cell in regime.cells]
    tied = {s for part in parts for r in part.relations if r.op == "=" for s in r.symbols}
    # A formula that holds in one cell is rewritten with only what all the cells share.
    common = parts[0] if len(parts) == 1 else whole
    write, value = Writer(common), objective_symbol(program)
    formulas = [*zip(program.variables, point.coordinates, strict=True), (value, point.objective)]
    for p in (p for p in program.statement.parameters if p not in tied):
        for quantity, formula in formulas:
            with suppress(*DECLINES):
                slope = write(common.simplify(derivative(formula, p)))
                signs = frozenset().union(*(part.signs(slope) for part in parts))
                envelope = _direct_effect(regime, p, slope, common) if quantity is value else None
                yield Effect(regime, quantity, p, slope, signs, envelope)


def _direct_effect(regime: Regime, p: Symbol, slope: Expr, region: Region) -> Expr | None:
    point = regime.points[0]
    lagrangian = point.program.lagrangian
    if point.prices is not None:
        direct = tidy(
            lagrangian.direction * point.program.direction * derivative(lagrangian.formula, p)
        )
        at_optimum = direct.replace(dict(point.named_prices())).replace(point.at.known)
        with suppress(*DECLINES):
            return direct if region.is_zero(at_optimum - slope) else None
    return None


def _table(effects: Sequence[Effect], in_full: bool) -> Iterator[Block]:
    is_short = all(len(e.derivative.math().text) <= _SHORT_FORMULA for e in effects)
    if in_full and not is_short:
        yield Table(tuple((say("{} = {}", e.name, e.with_sign()),) for e in effects))
        return
    quantities = list(dict.fromkeys(e.quantity for e in effects))
    cells: dict[Symbol, dict[Symbol, Inline]] = {}
    for e in effects:
        mark = e.with_sign() if is_short else _MARKS.get(e.sign or "", "?")
        cells.setdefault(e.parameter, {})[e.quantity] = mark
    rows = tuple((p, *(row.get(x, "") for x in quantities)) for p, row in cells.items())
    header = (
        "derivative in" if is_short else "a rise in",
        *(say("{} {}", "of" if is_short else "moves", _starred(x.math())) for x in quantities),
    )
    yield Table(rows, header)
    if not is_short and any(e.sign is None for e in effects):
        yield say("A ? marks a sign that changes, or that was not decided.")


def _starred(name: Math) -> Math:
    return Math(f"{name.text}*", f"{{{name.latex}}}^*")


def _partial(name: Math, parameter: Symbol, starred: bool = False) -> Math:
    top, bottom = _starred(name) if starred else name, parameter.math()
    return Math(
        f"∂{top.text}/∂{bottom.text}", rf"\frac{{\partial {top.latex}}}{{\partial {bottom.latex}}}"
    )

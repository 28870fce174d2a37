"""Solving equations with parameters as a person would: factor, isolate an unknown, substitute.

The solutions are only proposals: the caller checks them, and no proof relies on having them all.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq

from kktlab.algebra.polynomials import Poly
from kktlab.model.expr import (
    HALF,
    ONE,
    ZERO,
    Add,
    Call,
    E,
    Expr,
    Number,
    Symbol,
    add,
    call,
    is_integer,
    power,
)
from kktlab.model.lifting import Lifting, NotAlgebraic
from kktlab.model.values import Undecided, Undefined
from kktlab.solve.parametric.normal_form import Product
from kktlab.solve.parametric.region import Region

Values = dict[Symbol, Expr]

_MOST_REWRITES = 6
_MOST_TERMS_TO_ELIMINATE = 30


@dataclass(frozen=True)
class _View:
    """An equation as Σ coefficients[k] · (kernel^step)ᵏ = 0."""

    equation: Expr
    kernel: Expr
    step: Expr
    coefficients: dict[int, Expr]


@dataclass
class Solver:
    """`first` are the unknowns to eliminate before the others, such as multipliers."""

    region: Region
    unknowns: Sequence[Symbol]
    first: Sequence[Symbol] = ()
    failures: int = 0  # how many systems have defeated it

    def solutions(self, equations: Sequence[Expr], rewrites: int = 0) -> Iterator[Values]:
        """Yield formulas for the unknowns. One that the equations leave free is left out.

        >>> from kktlab.deadline import Deadline
        >>> x, y, a = Symbol("x"), Symbol("y"), Symbol("a")
        >>> region = Region([], Deadline.after(5), frozenset([x, y]))
        >>> [s[x] for s in Solver(region, [x, y]).solutions([x * y - a**2, x - y])]
        [a, -a]
        """
        try:
            forms = [form for form in map(self.region.factored, equations) if form.coefficient]
        except (Undefined, Undecided):
            return
        choices = sorted(map(self._factors, forms), key=lambda c: (len(c) == 1, len(c)))
        if not choices:
            yield {}
        elif len(choices[0]) != 1:
            rest = [Product(fmpq(1), dict.fromkeys(c, ONE)).expr for c in choices[1:]]
            for factor in choices[0]:
                yield from self.solutions([factor, *rest], rewrites)
        else:
            yield from self._step(list(dict.fromkeys(c[0] for c in choices)), rewrites)

    def _varies(self, expr: Expr) -> bool:
        return not expr.symbols.isdisjoint(self.unknowns)

    def _factors(self, form: Product) -> list[Expr]:
        """Return the factors that an unknown could make zero."""
        vanishing = [b for b, n in form.powers.items() if 0 in self.region.signs_of_power(b, n)]
        self.region.doubts += [b for b in vanishing if not self._varies(b)]
        return [b for b in vanishing if self._varies(b)]

    def _step(self, equations: list[Expr], rewrites: int) -> Iterator[Values]:
        views = [view for equation in equations for view in self._views(equation)]
        ranked = [(rank, k) for k, view in enumerate(views) if (rank := self._rank(view))]
        view = views[min(ranked)[1]] if ranked else None
        if view and isinstance(view.kernel, Symbol) and not self._varies(view.step):
            yield from self._substituting(view, view.kernel, equations, rewrites)
        elif view and rewrites < _MOST_REWRITES:
            others = [e for e in equations if e is not view.equation]
            for equation in self._inverted(view):
                yield from self.solutions([equation, *others], rewrites + 1)
            yield from self._without_leading_term(view, others, rewrites)
        elif rewrites < _MOST_REWRITES and (fewer := self._lowered(equations)):
            yield from self.solutions(fewer, rewrites + 1)
        else:
            self.failures += 1

    def _views(self, equation: Expr) -> Iterator[_View]:
        if not isinstance(equation, Add):
            yield _View(equation, equation, ONE, {0: ZERO, 1: ONE})
            return
        monomials = self.region.monomials(equation)
        powers = [pair for m in monomials for pair in m.powers.items()]
        kernels = dict.fromkeys(b for b, n in powers if self._varies(b) or self._varies(n))
        for kernel in kernels:
            elsewhere = (
                kernel in n.symbols or (b != kernel and kernel in b.symbols) for b, n in powers
            )
            if any(elsewhere):
                continue
            _, steps = self.region.lattice([m.powers.get(kernel, ZERO) for m in monomials])
            if len(steps) != 1:
                continue
            step, counts = steps[0]
            stride = int(fmpq.gcd(*map(fmpq, (min(filter(None, counts)), max(counts)))))
            stride = stride if all(k % stride == 0 for k in counts) else 1
            coefficients: dict[int, Expr] = {}
            for m, k in zip(monomials, counts, strict=True):
                rest = Product(m.coefficient, {b: n for b, n in m.powers.items() if b != kernel})
                coefficients[k // stride] = coefficients.get(k // stride, ZERO) + rest.expr
            yield _View(equation, kernel, self.region.simplify(stride * step), coefficients)

    def _rank(self, view: _View) -> tuple[int, ...] | None:
        """Prefer the moves that keep the formulas short."""
        degree, count = max(view.coefficients), len(view.equation.symbols & set(self.unknowns))
        divides = self._varies(view.coefficients[degree])
        size = len(view.equation.children)
        if degree > 2 or (degree == 2 and count > 1):
            return None
        if not isinstance(view.kernel, Symbol) or self._varies(view.step):
            is_root = isinstance(view.step, Number) and view.step != ONE
            return 6, degree, is_root and size > 2, divides, size
        if degree == 1 and view.step == ONE:
            if count == 1:
                return 1, size
            if view.kernel in self.first:
                return 2, divides, bool(view.coefficients[1].symbols), count, size
            if size == 2 or self._is_linear(view.equation):
                return 3 if size == 2 else 4, divides, count, size
            return 5, 0, divides, count, size
        if count == 1 or size == 2:
            return 3, 2, degree, count, size
        return (7, count, size) if is_integer(view.step) else (5, 1, divides, count, size)

    def _is_linear(self, equation: Expr) -> bool:
        varying = [
            [(b, n) for b, n in m.powers.items() if self._varies(b) or self._varies(n)]
            for m in self.region.monomials(equation)
        ]
        return all(
            len(v) <= 1 and all(b in self.unknowns and n == ONE for b, n in v) for v in varying
        )

    def _substituting(
        self, view: _View, x: Symbol, equations: list[Expr], rewrites: int
    ) -> Iterator[Values]:
        others = [e for e in equations if e is not view.equation]
        for root in (r for target in self._targets(view) for r in self._roots(view, target)):
            for values in self.solutions([e.replace({x: root}) for e in others], rewrites):
                with suppress(Undefined, Undecided):
                    yield values | {x: self.region.simplify(root.replace(values))}
        yield from self._without_leading_term(view, others, rewrites)

    def _without_leading_term(
        self, view: _View, others: list[Expr], rewrites: int
    ) -> Iterator[Values]:
        """Yield the solutions that were lost by dividing by the leading coefficient."""
        degree = max(view.coefficients)
        factors = self._factors(self.region.factored(view.coefficients[degree]))
        rest = add(
            *(
                c * power(view.kernel, view.step * k) if k else c
                for k, c in view.coefficients.items()
                if k < degree
            )
        )
        for factor in factors:
            yield from self.solutions([factor, rest, *others], rewrites + 1)

    def _targets(self, view: _View) -> list[Expr]:
        """Return the values that kernel^step may take."""
        c, b, a = (view.coefficients.get(k, ZERO) for k in range(3))
        if a == ZERO:
            return [-c / b]
        return [(root - b) / (2 * a) for root in self._even_roots(b**2 - 4 * a * c, 2)]

    def _even_roots(self, u: Expr, n: int) -> list[Expr]:
        """Return ± ⁿ√u. With both signs, a whole power can come outside whatever its own sign."""
        with suppress(Undefined, Undecided):
            form = self.region.factored(u)
            outside = {b: k / n for b, k in form.powers.items() if is_integer(k / n)}
            inside = {b: k for b, k in form.powers.items() if b not in outside}
            radical = Product(form.coefficient, inside).expr ** fmpq(1, n)
            root = self.region.simplify(Product(fmpq(1), outside).expr * radical)
            return [root] if root == ZERO else [root, -root]
        return []

    def _roots(self, view: _View, target: Expr) -> Iterator[Expr]:
        step = view.step
        if step == ONE:
            options = [target]
        elif isinstance(step, Number) and is_integer(step / 2):
            options = self._even_roots(target, int(step.value))
        else:
            options = [target ** (1 / step)]
            options += [-((-target) ** (1 / step))] if is_integer(step) else []
        for option in options:
            with suppress(Undefined, Undecided):
                if self.region.signs(option) & self.region.signs(view.kernel):
                    yield self.region.simplify(option)

    def _inverted(self, view: _View) -> Iterator[Expr]:
        """Yield equations with the kernel's outermost operation undone."""
        kernel = view.kernel
        for target in self._targets(view):
            if self._varies(view.step):
                yield view.step * (ONE if kernel == E else call("log", kernel)) - call(
                    "log", target
                )
            elif view.step == HALF:
                yield kernel - target**2
            elif not isinstance(kernel, Call):
                yield from (kernel - root for root in self._roots(view, target))
            elif kernel.name == "log":
                yield from (kernel.operands[0] - call("exp", r) for r in self._roots(view, target))
            else:
                self.failures += 1

    def _lowered(self, equations: list[Expr]) -> list[Expr] | None:
        """Take one step of Euclid's algorithm: cancel one polynomial's leading term by another."""
        symbols = sorted({s for equation in equations for s in equation.symbols}, key=str)
        lifting = Lifting(symbols)
        with suppress(NotAlgebraic):
            polys = sorted(map(lifting.numerator, equations), key=len)
            for i in (i for i, x in enumerate(symbols) if x in self.unknowns):
                degrees = sorted((int(p.degrees()[i]), k) for k, p in enumerate(polys))
                holding = [(n, polys[k]) for n, k in degrees if n > 0]
                if len(holding) > 1 and len(holding[1][1]) <= _MOST_TERMS_TO_ELIMINATE:
                    (m, low), (n, high) = holding[:2]
                    shift = lifting.ring.gen(i) ** (n - m)
                    lower = high * _leading(low, i) - low * _leading(high, i) * shift
                    return [lifting.expr(p) for p in (lower, *(p for p in polys if p is not high))]
        return None


def _leading(p: Poly, variable: int) -> Poly:
    """Return the coefficient of the highest power of a variable."""
    for k in range(int(p.degrees()[variable]), 0, -1):
        p = p.derivative(variable) / k
    return p

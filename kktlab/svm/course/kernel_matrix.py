"""A kernel as a formula, and its Gram matrix in rationals, with a bound on any rounding."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import ceil, frexp
from typing import TYPE_CHECKING, Any

from flint import ctx, fmpq

from kktlab.document import Inline, say
from kktlab.errors import DataError, ParseError, ShapeError
from kktlab.language import read_expression
from kktlab.model.arrays import Dot
from kktlab.model.entries import Entries
from kktlab.model.expr import Expr, Symbol, add, as_expr, terms
from kktlab.model.printing import decimal
from kktlab.model.statement import Relation
from kktlab.model.values import At, Undecided, Undefined, ball
from kktlab.solve.phrases import coordinates
from kktlab.svm.course.kernel_step import kernel_of
from kktlab.svm.course.rationals import Matrix, positive, rationals, square_root
from kktlab.svm.course.sample import Sample, squared_distance

if TYPE_CHECKING:
    from kktlab.svm.kernels import Kernel

HIGHEST_DEGREE = 20
_OTHER_NAMES = {"gaussian": "rbf", "polynomial": "poly"}
_BITS = 100  # to which an irrational kernel value is rounded


@dataclass(frozen=True)
class Gram:
    """K(xᵢ, xⱼ) for every pair. No true value is further than `error` from the one here."""

    entries: Matrix
    error: fmpq


@dataclass(frozen=True)
class ExactKernel:
    """A formula in x and z, a user's function of two matrices, or (with neither) given values."""

    formula: Expr | None = None
    function: Callable[[Any, Any], Any] | None = None
    dimension: int = 1
    in_table: "Kernel | None" = None  # the same kernel for the estimator, if it has a name
    note: Inline = ""

    @property
    def is_known_mercer(self) -> bool:
        return self.in_table.is_mercer if self.in_table else self.is_linear

    @property
    def is_linear(self) -> bool:
        return self.formula == Dot(*arguments(self.dimension))

    @property
    def is_precomputed(self) -> bool:
        return self.formula is None and self.function is None

    @property
    def definition(self) -> Inline:
        if self.formula is None:
            return "the given kernel"
        return Relation(kernel_of(*arguments(self.dimension)), "=", self.formula)

    @cached_property
    def in_coordinates(self) -> tuple[Expr, list[Symbol], list[Symbol]]:
        """The formula written out, with the coordinates of x and of z."""
        assert self.formula is not None
        writer = Entries()
        x, z = map(writer.members, arguments(self.dimension))
        return writer.entry(self.formula), x, z

    def gram(self, points: Matrix) -> Gram:
        if self.formula is not None:
            found = _rounded([[self._value(u, v) for v in points] for u in points])
        elif self.function is not None:
            found = self._in_fractions(points) or _as_given(self.floats(points, points))
        else:
            found = _as_given(points)
        K, n = found.entries, len(points)
        if (len(K), len(K[0])) != (n, n):
            raise ShapeError(
                f"The kernel's matrix is {len(K)} × {len(K[0])}, for {n} points. It needs a row "
                "and a column for each point."
            )
        for j, i in combinations(range(n), 2):
            if abs(K[i][j] - K[j][i]) > 2 * found.error:
                raise DataError(
                    f"A kernel must be symmetric, but at points {j + 1} and {i + 1} it is "
                    f"{float(K[j][i]):g} one way round and {float(K[i][j]):g} the other. Check it."
                )
        return Gram([[K[min(i, j)][max(i, j)] for j in range(n)] for i in range(n)], found.error)

    def floats(self, X: Any, Z: Any) -> Any:
        """Return the matrix of K(x, z) in floats, for the rows of X and Z."""
        import numpy as np

        from kktlab.model.floats import numeric

        X, Z = np.array(X, float), np.array(Z, float)
        if self.function is not None:
            return np.asarray(self.function(X, Z))
        formula, x, z = self.in_coordinates
        (K,) = numeric([formula], [*x, *z])([*X.T[:, :, None], *Z.T[:, None, :]])
        return np.broadcast_to(K, (len(X), len(Z)))

    def _in_fractions(self, points: Matrix) -> Gram | None:
        """A function that only adds and multiplies works on fractions too, and is then exact."""
        import numpy as np

        assert self.function is not None
        X = np.array([[Fraction(int(c.p), int(c.q)) for c in x] for x in points])
        with suppress(TypeError, ValueError, AttributeError):
            K = np.asarray(self.function(X, X))
            if K.ndim == 2 and all(isinstance(k, Fraction) for k in K.flat):
                return Gram(rationals(K, "The kernel's matrix", 2), fmpq(0))
        return None

    def _value(self, u: list[fmpq], v: list[fmpq]) -> Any:
        formula, x, z = self.in_coordinates
        try:
            return At(dict(zip((*x, *z), (*u, *v), strict=True)))(formula)
        except (Undefined, Undecided):
            where = say("x = {} and z = {}", coordinates(u), coordinates(v))
            raise DataError(f"The kernel has no value at {where}. Check its formula.") from None


def arguments(dimension: int) -> tuple[Symbol, Symbol]:
    return Symbol("x", (as_expr(dimension),)), Symbol("z", (as_expr(dimension),))


def _rounded(values: list[list[Any]]) -> Gram:
    if all(isinstance(v, fmpq) for row in values for v in row):
        return Gram(values, fmpq(0))
    balls = [[ball(v, 4 * _BITS) for v in row] for row in values]
    largest = max(float(b.abs_upper()) for row in balls for b in row)
    if not 1e-300 < largest < 1e300:
        raise DataError("The kernel's values are too large or too small. Rescale the points.")
    unit = fmpq(2) ** (frexp(largest)[1] - _BITS)
    with ctx.workprec(4 * _BITS):
        units = [[b / unit for b in row] for row in balls]
        entries = [[(b + 0.5).mid().floor().fmpq() * unit for b in row] for row in units]
    radius = max(float(b.rad()) for row in units for b in row)
    return Gram(entries, unit * ceil(0.75 + radius))


def _as_given(values: Any) -> Gram:
    """Take fractions and short decimals at their word. Long decimals are what rounding leaves."""
    entries: Matrix = rationals(values, "The kernel's matrix", 2)
    numbers = [k for row in entries for k in row]
    is_single = str(getattr(values, "dtype", "")) == "float32"
    digits, error = (5, fmpq(1, 10**5)) if is_single else (12, fmpq(1, 10**12))
    decimals = (k for k in numbers if 10**400 % k.q == 0)
    if all(fmpq(*decimal(k, digits).as_integer_ratio()) == k for k in decimals):
        return Gram(entries, fmpq(0))
    return Gram(entries, error * max(map(abs, numbers)))


def closest_opposites(sample: Sample) -> fmpq:
    """Return the squared distance between the closest points of opposite classes."""
    one, other = ([x for x, y in zip(sample.x, sample.y, strict=True) if y == s] for s in (1, -1))
    gaps = [gap for u in one for v in other if (gap := squared_distance(u, v))]
    if not gaps:
        raise DataError("Every point is in the same place, so the data suggests no σ. Give one.")
    return min(gaps)


def exact_kernel(
    kernel: Any, dimension: int, spread: Callable[[], fmpq] | None = None, **parameters: Any
) -> ExactKernel:
    """Return a kernel given by its name, as a formula in x and z, or as a function.

    `spread` gives σ² for a Gaussian that has neither σ nor γ.

    >>> exact_kernel("poly", 2).formula.math().text
    '(1 + xᵀz)²'
    """
    given = {name: value for name, value in parameters.items() if value is not None}
    if isinstance(kernel, str) and kernel == "linear" and not given:
        return ExactKernel(Dot(*arguments(dimension)), None, dimension)  # spares loading SciPy

    from kktlab.svm.kernels import KERNELS

    name = kernel.strip().lower() if isinstance(kernel, str) else ""
    name = _OTHER_NAMES.get(name, name)
    family = KERNELS.get(name)
    wanted = {*family.parameters, *["sigma"] * family.radial} if family else set()
    for unused in given.keys() - wanted:
        raise DataError(f"{unused} is not a parameter of this kernel. Leave it out.")
    if family:
        return _from_table(name, dimension, spread, given)
    if callable(kernel) or name == "precomputed":
        return ExactKernel(None, None if name else _on_rows(kernel, dimension), dimension)
    if not name or name.isalpha():
        raise DataError(
            f"There is no kernel {kernel!s:.40}. Choose from {', '.join(KERNELS)} and precomputed, "
            'or give a formula in x and z, such as "(1 + x^T z)^3".'
        )
    formula = read_expression(kernel, arguments(dimension))
    if formula.shape and dimension == 1:  # on a line, x and z are plain numbers
        formula = Entries().entry(formula, (1,) * len(formula.shape))
    if formula.shape:
        raise ParseError(f"A kernel is a number, but {formula} is a vector. Use x^T z or x_1.")
    return ExactKernel(formula, dimension=dimension)


def _on_rows(function: Callable[[Any, Any], Any], dimension: int) -> Callable[[Any, Any], Any]:
    """Return a function of two matrices, given that or a function of two points."""
    import numpy as np

    def pair_by_pair(X: Any, Z: Any) -> Any:
        return np.array([[function(x, z) for z in Z] for x in X])

    # With three different sizes, neither kind can pass for the other.
    X, Z = np.ones((dimension + 1, dimension)), np.ones((dimension + 2, dimension))
    for candidate in (function, pair_by_pair):
        with suppress(TypeError, ValueError, IndexError), np.errstate(all="ignore"):
            if np.shape(candidate(X, Z)) == (len(X), len(Z)):
                return candidate
    raise ShapeError(
        "A kernel function takes two points and returns a number, as in lambda x, z: (1 + x @ z) "
        "** 2. Or it takes two matrices of points, and returns a number for every pair of rows."
    )


def _from_table(
    name: str, dimension: int, spread: Callable[[], fmpq] | None, given: dict[str, Any]
) -> ExactKernel:
    """Read the table's own formula. With no parameters, a polynomial is (1 + xᵀz)²."""
    from kktlab.svm.kernels import KERNELS, Kernel

    note: Inline = ""
    if "sigma" in given and "gamma" in given:
        raise DataError("Give σ or γ, not both: γ = 1/(2σ²).")
    if "sigma" in given:
        gamma = 1 / (2 * positive(given["sigma"], "sigma") ** 2)
    elif "gamma" in given or not KERNELS[name].radial or spread is None:
        gamma = positive(given.get("gamma", 1), "gamma")
    else:
        gamma = 1 / (2 * (square := spread()))
        words = "It has γ = 1/(2σ²), where σ = {} is the least distance between the classes."
        note = say(words, as_expr(square_root(square)))
    offset = rationals(given.get("coef0", int(name == "poly")), "coef0", 0)
    degree = rationals(given.get("degree", 2), "degree", 0)
    if degree.q != 1 or not 1 <= degree <= HIGHEST_DEGREE:
        raise DataError(f"The degree is {degree}. Give a whole number from 1 to {HIGHEST_DEGREE}.")
    values = {Symbol("gamma"): gamma, Symbol("r"): offset, Symbol("p"): degree}
    general = read_expression(KERNELS[name].formula, [*arguments(dimension), *values])
    formula = _constant_first(general.replace({s: as_expr(v) for s, v in values.items()}))
    if any(v and not fmpq(1, 10**100) < abs(v) < 10**100 for v in (gamma, offset)):
        raise DataError("A parameter of the kernel is too large or too small. Rescale the points.")
    in_table = Kernel(name, float(gamma), float(offset), int(degree.p))
    return ExactKernel(formula, None, dimension, in_table, note)


def _constant_first(expr: Expr) -> Expr:
    """Return xᵀz + 1 as 1 + xᵀz."""
    parts = terms(expr.map(_constant_first))
    return add(*sorted(parts, key=lambda term: bool(term.symbols) or str(term)[0] == "-"))

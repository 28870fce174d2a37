"""Real algebraic numbers, with exact arithmetic and exact signs.

A number is a rational, or a polynomial in one real root θ of an irreducible polynomial. So a zero
test is a remainder, and any other sign is read from a small enough ball around θ.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_poly

from kktlab.algebra.groebner import groebner
from kktlab.algebra.polynomials import Poly, polynomial_in, ring
from kktlab.algebra.quotient import in_one_unknown
from kktlab.deadline import Deadline, OutOfTime

Real: TypeAlias = "fmpq | Algebraic"

_SECONDS_TO_JOIN_FIELDS = 1.0


def precisions() -> Iterator[int]:
    """Yield ever more bits, for loops that end once their balls are small enough."""
    yield from (64 * 4**k for k in range(8))
    raise OutOfTime


@lru_cache(maxsize=4096)
def _real_roots(coefficients: tuple[int, ...], bits: int) -> list[arb]:
    # Arb lists the real roots first, in ascending order, with imaginary parts of exactly zero.
    with ctx.workprec(bits):
        roots = fmpz_poly(list(coefficients)).complex_roots()
    return [root.real for root, _ in roots if root.imag.is_zero()]


@dataclass(frozen=True)
class Root:
    """The index-th smallest real root of an irreducible polynomial of degree two or more."""

    coefficients: tuple[int, ...]  # coprime, from the constant term up to a positive leading one
    index: int

    @property
    def polynomial(self) -> fmpq_poly:
        return fmpq_poly(list(self.coefficients))

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    def ball(self, bits: int) -> arb:
        return _real_roots(self.coefficients, bits)[self.index]


def real_roots(irreducible: fmpq_poly) -> list[Real]:
    """Return the real roots in ascending order."""
    if irreducible.degree() == 1:
        return [-irreducible[0] / irreducible[1]]
    coefficients = _coprime(irreducible)
    count = len(_real_roots(coefficients, 64))
    return [Algebraic(Root(coefficients, i), fmpq_poly([0, 1])) for i in range(count)]


def _coprime(p: fmpq_poly) -> tuple[int, ...]:
    return tuple(map(int, (p / p.leading_coefficient()).numer().coeffs()))


def at(p: fmpq_poly, x: Real) -> Real:
    """Return p(x)."""
    if isinstance(x, Algebraic):
        return _reduced(x.theta, p if x.poly.is_gen() else p(x.poly))
    return p(x)


def _reduced(theta: Root, poly: fmpq_poly) -> Real:
    if poly.degree() >= theta.degree:
        poly = poly % theta.polynomial
    return Algebraic(theta, poly) if poly.degree() > 0 else poly[0]


@dataclass(frozen=True, eq=False)
class Algebraic:
    """The irrational number poly(θ)."""

    theta: Root
    poly: fmpq_poly

    def ball(self, bits: int) -> arb:
        """Return a ball around the number, accurate to `bits` relative to its size."""
        for working in precisions():
            if working > bits:
                with ctx.workprec(working):
                    value = self.poly.numer()(self.theta.ball(working)) / self.poly.denom()
                if value.rel_accuracy_bits() >= bits:
                    break
        return value

    @cached_property
    def root(self) -> Root:
        """The number as a root of its own minimal polynomial, which identifies it."""
        if self.poly.is_gen():
            return self.theta
        size, modulus = self.theta.degree, self.theta.polynomial
        rows = [self.poly.left_shift(k) % modulus for k in range(size)]
        power = fmpq_mat([[row[j] for j in range(size)] for row in rows]).charpoly()
        coefficients = _coprime(power // power.gcd(power.derivative()))
        roots = [Root(coefficients, i) for i in range(len(_real_roots(coefficients, 64)))]
        return _only(roots, lambda root, bits: root.ball(bits).overlaps(self.ball(bits // 2)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Algebraic):
            return False
        if self.theta == other.theta:
            return self.poly == other.poly
        return self.ball(32).overlaps(other.ball(32)) and self.root == other.root

    def __hash__(self) -> int:
        # Equal numbers must hash alike whatever their θ, and the minimal polynomial is dear.
        return hash(float(self.ball(100)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.theta, self.poly.coeffs())

    def __float__(self) -> float:
        return float(self.ball(53))

    def _combine(self, other: object, operation: Callable[[Any, Any], fmpq_poly]) -> Any:
        if isinstance(other, int | fmpz | fmpq):
            return _reduced(self.theta, operation(self.poly, other))
        if not isinstance(other, Algebraic):
            return NotImplemented
        if self.theta == other.theta:
            return _reduced(self.theta, operation(self.poly, other.poly))
        a, b = _joined(self.theta, other.theta)
        return _reduced(a.theta, operation(self.poly(a.poly), other.poly(b.poly)))

    def __add__(self, other: "Real | int") -> Real:
        return self._combine(other, lambda a, b: a + b)  # type: ignore[no-any-return]

    def __mul__(self, other: "Real | int") -> Real:
        return self._combine(other, lambda a, b: a * b)  # type: ignore[no-any-return]

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Algebraic":
        return Algebraic(self.theta, -self.poly)

    def __sub__(self, other: "Real | int") -> Real:
        return self + -other

    def __rsub__(self, other: "Real | int") -> Real:
        return -self + other

    def __truediv__(self, other: "Real | int") -> Real:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: "Real | int") -> Real:
        _, inverse, _ = self.poly.xgcd(self.theta.polynomial)
        return _reduced(self.theta, inverse) * other

    def __pow__(self, n: int) -> Real:
        if n < 0:
            return (1 / self) ** -n
        if n <= 1:
            return self if n else fmpq(1)
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half


def _rebuilt(theta: Root, coefficients: list[fmpq]) -> Algebraic:
    return Algebraic(theta, fmpq_poly(coefficients))


def ball(x: Real, bits: int) -> arb:
    if isinstance(x, Algebraic):
        return x.ball(bits)
    with ctx.workprec(bits):
        return arb(x)


def sign(x: Real) -> int:
    if isinstance(x, Algebraic):
        return 1 if x.ball(8) > 0 else -1
    return (x > 0) - (x < 0)


def compare(a: Real, b: Real) -> int:
    """Return the sign of a − b, without building a field that holds both."""
    if not (isinstance(a, Algebraic) and isinstance(b, Algebraic)) or a.theta == b.theta:
        return sign(a - b)
    if a == b:
        return 0
    bits = next(bits for bits in precisions() if not a.ball(bits).overlaps(b.ball(bits)))
    return 1 if a.ball(bits) > b.ball(bits) else -1


def nth_root(x: Real, n: int) -> Real:
    """Return the non-negative n-th root of x ≥ 0.

    >>> nth_root(fmpq(2), 2) * nth_root(fmpq(8), 2)
    4
    """
    if isinstance(x, Algebraic):
        return _adjoin_root(x.theta, tuple(x.poly.coeffs()), n)
    roots = fmpq_poly([-x, *[0] * (n - 1), 1]).factor()[1]
    return next(r for factor, _ in roots for r in real_roots(factor) if sign(r) >= 0)


@lru_cache(maxsize=1024)
def _adjoin_root(theta: Root, radicand: tuple[fmpq, ...], n: int) -> Real:
    t, r = ring(2).gens()
    equations = [polynomial_in(theta.coefficients, t), r**n - polynomial_in(radicand, t)]
    pairs = [pair for pair in _pairs(equations) if sign(pair[1]) >= 0]
    image, root = _only(pairs, lambda pair, bits: ball(pair[0], bits).overlaps(theta.ball(bits)))
    if isinstance(root, Algebraic) and root.theta.degree == theta.degree:
        return _in_terms_of(image, root, theta)
    return root


def _in_terms_of(image: Algebraic, x: Algebraic, theta: Root) -> Real:
    """Rewrite x as a polynomial in θ, given θ's `image` in x's field, which is no larger."""
    size = theta.degree
    powers = [image.poly**0]
    for _ in range(size - 1):
        powers.append(powers[-1] * image.poly % x.theta.polynomial)
    matrix = fmpq_mat([[p[i] for p in powers] for i in range(size)])
    solution = matrix.solve(fmpq_mat([[x.poly[i]] for i in range(size)]))
    return _reduced(theta, fmpq_poly(solution.entries()))


@lru_cache(maxsize=1024)
def _joined(a: Root, b: Root) -> tuple[Algebraic, Algebraic]:
    """Return a and b as polynomials in one root: a or b itself, if it will serve."""
    s, t = ring(2).gens()
    x, y = _only(
        _pairs([polynomial_in(a.coefficients, s), polynomial_in(b.coefficients, t)]),
        lambda p, bits: (
            p[0].ball(bits).overlaps(a.ball(bits)) and p[1].ball(bits).overlaps(b.ball(bits))
        ),
    )
    # Staying in a known field keeps long calculations from joining again at every step.
    for image, theta in ((x, a), (y, b)):
        if x.theta.degree == theta.degree:
            return _in_terms_of(image, x, theta), _in_terms_of(image, y, theta)  # type: ignore[return-value]
    return x, y


def _pairs(equations: list[Poly]) -> list[Any]:
    deadline = Deadline.after(_SECONDS_TO_JOIN_FIELDS)
    return [(p[0], p[1]) for p in real_solutions(groebner(equations, deadline), deadline)]


def _only(choices: list[Any], fits: Callable[[Any, int], bool]) -> Any:
    """Return the one choice that still fits as the balls shrink."""
    for bits in precisions():
        choices = [choice for choice in choices if fits(choice, bits)]
        if len(choices) == 1:
            break
    return choices[0]


def real_solutions(basis: Sequence[Poly], deadline: Deadline) -> Iterator[dict[int, Real]]:
    """Yield each real solution of a finite Gröbner basis, with all coordinates in one field."""
    for minimal, coordinates in in_one_unknown(basis, deadline):
        for theta in real_roots(minimal):
            yield {i: at(poly, theta) for i, poly in coordinates.items()}

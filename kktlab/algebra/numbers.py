"""Real algebraic numbers, with exact arithmetic and exact signs.

A number is a rational, or a polynomial in one real root θ of an irreducible polynomial. So a zero
test is a remainder, and any other sign is read from a small enough ball around θ.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeAlias, TypeVar

from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_poly

from kktlab.algebra.groebner import groebner
from kktlab.algebra.polynomials import Poly, polynomial_in, ring
from kktlab.algebra.quotient import in_one_unknown
from kktlab.deadline import Deadline, OutOfTime

T = TypeVar("T")
Real: TypeAlias = "fmpq | Algebraic"

_SECONDS_TO_JOIN_FIELDS = 1.0
_SMALL_DEGREE = 8
_ONE = fmpq_poly([1])


def precisions() -> Iterator[int]:
    """Yield ever more bits, for loops that end once their balls are small enough."""
    yield from (64 * 4**k for k in range(8))
    raise OutOfTime


@lru_cache(maxsize=4096)
def _real_roots(coefficients: tuple[int, ...], bits: int) -> list[arb]:
    # Arb lists the real roots first, in ascending order, with imaginary parts of exactly zero.
    with ctx.workprec(bits):
        roots: Any = fmpz_poly(list(coefficients)).complex_roots()
    return [root.real for root, _ in roots if root.imag.is_zero()]


@dataclass(frozen=True)
class Root:
    """The index-th smallest real root of an irreducible polynomial of degree two or more."""

    coefficients: tuple[int, ...]  # coprime, from the constant term up to a positive leading one
    index: int

    @cached_property
    def polynomial(self) -> fmpq_poly:
        return fmpq_poly(list(self.coefficients))

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Root, (self.coefficients, self.index)

    def ball(self, bits: int) -> arb:
        return _refined(self, bits)


@lru_cache(maxsize=4096)
def _refined(root: Root, bits: int) -> arb:
    """Narrow one root by interval Newton steps, far cheaper than finding them all again."""
    if bits > 64:
        x, p = _refined(root, max(64, bits // 4)), fmpz_poly(list(root.coefficients))
        slope = p.derivative()
        with ctx.workprec(2 * bits + p.height_bits()):
            for _ in range(8):
                x = x.mid() - p(x.mid()) / slope(x)
                if x.rel_accuracy_bits() >= bits:
                    return x
    return _real_roots(root.coefficients, bits)[root.index]


def real_roots(irreducible: fmpq_poly) -> list[Real]:
    """Return the real roots in ascending order."""
    if irreducible.degree() == 1:
        return [-irreducible[0] / irreducible[1]]
    coefficients = _coprime(irreducible)
    count = len(_real_roots(coefficients, 64))
    return [Algebraic(Root(coefficients, i), fmpq_poly([0, 1])) for i in range(count)]


def _coprime(p: fmpq_poly) -> tuple[int, ...]:
    return tuple(map(int, (p / p.leading_coefficient()).numer().coeffs()))


def at(p: fmpq_poly, root: Real) -> Real:
    """Return p at one of `real_roots`."""
    return _reduced(root.theta, p) if isinstance(root, Algebraic) else p(root)


def _reduced(theta: Root, top: fmpq_poly, bottom: fmpq_poly = _ONE) -> Real:
    if top.degree() >= theta.degree:
        if theta.degree > _SMALL_DEGREE:
            Deadline.current().check()
        top = top % theta.polynomial
    if bottom.degree() <= 0 or not top:
        top = top if bottom is _ONE else top / bottom.leading_coefficient()
        return Algebraic(theta, top) if top.degree() > 0 else top[0]
    bottom = bottom % theta.polynomial
    ratio = top.leading_coefficient() / bottom.leading_coefficient()
    if top == ratio * bottom:
        return ratio
    quotient = Algebraic(theta, top, bottom)
    return _reduced(theta, quotient.poly) if theta.degree <= _SMALL_DEGREE else quotient


@dataclass(frozen=True, eq=False)
class Algebraic:
    """The irrational number top(θ)/bottom(θ). Only in a large field is a bottom kept."""

    theta: Root
    top: fmpq_poly
    bottom: fmpq_poly = field(default_factory=lambda: _ONE)

    @cached_property
    def poly(self) -> fmpq_poly:
        """The number as a polynomial in θ."""
        if self.bottom.is_one():
            return self.top
        if self.theta.degree > _SMALL_DEGREE and not self.is_small:
            raise OutOfTime
        _, inverse, _ = self.bottom.xgcd(self.theta.polynomial)
        return self.top * inverse % self.theta.polynomial

    @property
    def work(self) -> float:
        """Roughly the seconds that its minimal polynomial takes, which nothing can interrupt."""
        if self.top.is_gen() and self.bottom.is_one():
            return 0.0
        bits = self.top.numer().height_bits() + 2 * self.bottom.numer().height_bits()
        return self.theta.degree**3 * bits / 2e8

    @property
    def is_small(self) -> bool:
        return self.work < 0.5

    def ball(self, bits: int) -> arb:
        """Return a ball around the number, accurate to `bits` relative to its size."""
        for working in precisions():
            if working > bits:
                with ctx.workprec(working):
                    theta = self.theta.ball(working)
                    top, bottom = (p.numer()(theta) / p.denom() for p in (self.top, self.bottom))
                    value: arb = top / bottom
                if value.rel_accuracy_bits() >= bits:
                    break
        return value

    @cached_property
    def root(self) -> Root:
        """The number as a root of its own minimal polynomial, which identifies it."""
        if self.poly.is_gen():
            return self.theta
        if not self.is_small:
            raise OutOfTime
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
            return self - other == 0
        # Numbers too large to identify count as unequal here; `compare` says that it cannot tell.
        near = self.ball(32).overlaps(other.ball(32))
        return near and self.is_small and other.is_small and self.root == other.root

    def __hash__(self) -> int:
        # Equal numbers must hash alike whatever their θ, and the minimal polynomial is dear.
        return hash(float(self.ball(100)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.theta, self.top.coeffs(), self.bottom.coeffs())

    def __float__(self) -> float:
        return float(self.ball(53))

    def __add__(self, other: "Real | int") -> Real:
        if isinstance(other, int | fmpz | fmpq):
            return Algebraic(self.theta, self.top + other * self.bottom, self.bottom)
        if not isinstance(other, Algebraic):
            return NotImplemented
        a, b = _in_one_field(self, other)
        if a.bottom == b.bottom:
            return _reduced(a.theta, a.top + b.top, a.bottom)
        return _reduced(a.theta, a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom)

    def __mul__(self, other: "Real | int") -> Real:
        if isinstance(other, int | fmpz | fmpq):
            return Algebraic(self.theta, self.top * other, self.bottom) if other else fmpq(0)
        if not isinstance(other, Algebraic):
            return NotImplemented
        a, b = _in_one_field(self, other)
        return _reduced(a.theta, a.top * b.top, a.bottom * b.bottom)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Algebraic":
        return Algebraic(self.theta, -self.top, self.bottom)

    def __sub__(self, other: "Real | int") -> Real:
        return self + -other

    def __rsub__(self, other: "Real | int") -> Real:
        return -self + other

    def __truediv__(self, other: "Real | int") -> Real:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: "Real | int") -> Real:
        return _reduced(self.theta, self.bottom, self.top) * other

    def __pow__(self, n: int) -> Real:
        if n < 0:
            return (1 / self) ** -n
        if n <= 1:
            return self if n else fmpq(1)
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half


def _rebuilt(theta: Root, top: list[fmpq], bottom: list[fmpq]) -> Algebraic:
    return Algebraic(theta, fmpq_poly(top), fmpq_poly(bottom))


def _in_one_field(a: Algebraic, b: Algebraic) -> tuple[Algebraic, Algebraic]:
    if a.theta == b.theta:
        return a, b
    s, t = _joined(a.theta, b.theta)
    modulus = s.theta.polynomial
    return Algebraic(s.theta, a.poly(s.poly) % modulus), Algebraic(
        s.theta, b.poly(t.poly) % modulus
    )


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
    for bits in (32, 256, 2048):
        if not (x := a.ball(bits)).overlaps(y := b.ball(bits)):
            return 1 if x > y else -1
    raise OutOfTime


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
    pairs: list[tuple[Algebraic, Real]] = [pair for pair in _pairs(equations) if sign(pair[1]) >= 0]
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
    deadline = Deadline.current().within(_SECONDS_TO_JOIN_FIELDS)
    return [(p[0], p[1]) for p in real_solutions(groebner(equations, deadline), deadline)]


def _only(choices: list[T], fits: Callable[[T, int], bool]) -> T:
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

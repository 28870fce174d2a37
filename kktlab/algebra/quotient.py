"""A system with finitely many complex solutions, rewritten in one unknown.

Modulo such a system, multiplying by a polynomial ℓ is a linear map whose eigenvalues are the
values of ℓ at the solutions. If those are distinct, every variable is a polynomial in ℓ.
"""

from collections.abc import Iterator, Sequence
from itertools import count

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from kktlab.algebra.groebner import Monomial, divides, groebner, integral, leading
from kktlab.algebra.polynomials import Poly, variables
from kktlab.deadline import Deadline, OutOfTime

# Past these sizes FLINT's linear algebra, which cannot be interrupted, takes over a second.
_MOST_SOLUTIONS = 300
_LARGEST_MATRIX_BITS = 15_000_000


def is_finite(basis: Sequence[Poly]) -> bool:
    """Say whether a Gröbner basis leaves finitely many values to the variables that occur in it."""
    leads = [leading(p) for p in basis]
    return all(any(0 < m[i] == sum(m) for m in leads) for i in variables(*basis))


def in_one_unknown(
    basis: Sequence[Poly], deadline: Deadline
) -> Iterator[tuple[fmpq_poly, dict[int, fmpq_poly]]]:
    """Yield irreducible polynomials m, with each variable as a polynomial in a root of m.

    The roots of all the m give each solution of the finite Gröbner basis once.
    """
    unknowns = variables(*basis)
    gens = basis[0].context().gens()
    quotient = _Quotient(basis, deadline)
    for attempt in count():
        form = sum(attempt**k * gens[i] for k, i in enumerate(reversed(unknowns))) + gens[0] * 0
        matrix = quotient.multiplication(form)
        eigenvalues = matrix.charpoly()
        if _distinct(eigenvalues).degree() == eigenvalues.degree():
            break
        if attempt == 1:
            # Repeated solutions never separate: remove them, by Seidenberg's lemma.
            vanishing = [quotient.vanishing(gens[i]) for i in unknowns]
            if any(vanishing):
                quotient = _Quotient(
                    groebner([*basis, *filter(None, vanishing)], deadline), deadline
                )
    deadline.check()
    size = matrix.nrows()
    powers, bits = [quotient.vectors([gens[0] ** 0])], 0
    for _ in range(size - 1):
        deadline.check()
        powers.append(powers[-1] * matrix)
        _check_size(bits := bits + _bits(powers[-1]))
    krylov = fmpq_mat(size, size, [entry for row in powers for entry in row.entries()])
    targets = quotient.vectors([gens[i] for i in unknowns])
    rows = krylov.transpose().solve(targets.transpose()).transpose().tolist()
    for minimal, _ in eigenvalues.factor()[1]:
        deadline.check()
        yield minimal, {i: fmpq_poly(row) % minimal for i, row in zip(unknowns, rows, strict=True)}


def _distinct(p: fmpq_poly) -> fmpq_poly:
    return p // p.gcd(p.derivative())


class _Quotient:
    """Polynomials modulo a finite system, as vectors over the monomials it cannot reduce."""

    def __init__(self, basis: Sequence[Poly], deadline: Deadline) -> None:
        self.ring, self.deadline = basis[0].context(), deadline
        # FLINT returns a remainder up to a factor. One more variable, carried along, reveals it.
        self.marked = self.ring.append_gens("marker")
        self.integers = fmpz_mpoly_ctx.get(self.marked.names(), "degrevlex")
        self.reducers = fmpz_mpoly_vec(
            [integral(p.project_to_context(self.marked), self.integers) for p in basis],
            self.integers,
        )
        leads, unknowns = [leading(p) for p in basis], variables(*basis)
        self.monomials: list[Monomial] = [(0,) * self.ring.nvars()]
        for m in self.monomials:
            for i in unknowns:
                larger = (*m[:i], m[i] + 1, *m[i + 1 :])
                if larger not in self.monomials and not any(divides(a, larger) for a in leads):
                    self.monomials.append(larger)
            if len(self.monomials) > _MOST_SOLUTIONS:
                raise OutOfTime

    def vectors(self, polys: Sequence[Poly]) -> fmpq_mat:
        marker = self.marked.gens()[-1]
        entries = []
        for p in polys:
            self.deadline.check()
            marked = integral(p.project_to_context(self.marked) + marker, self.integers)
            remainder = marked.reduction_primitive_part(self.reducers).to_dict()
            scale = remainder[leading(marker)]
            entries += [fmpq(remainder.get((*m, 0), 0), scale) for m in self.monomials]
        return fmpq_mat(len(polys), len(self.monomials), entries)

    def multiplication(self, p: Poly) -> fmpq_mat:
        matrix = self.vectors([p * self.ring.from_dict({m: 1}) for m in self.monomials])
        _check_size(_bits(matrix) * matrix.nrows() // 10)  # its characteristic polynomial is next
        return matrix

    def vanishing(self, x: Poly) -> Poly:
        """Return the remainder of the polynomial that has each value of x as a simple root.

        Horner's rule on vectors can stop at a deadline, which one long division could not.
        """
        matrix, one = self.multiplication(x), self.vectors([x**0])
        total = one * 0
        for coefficient in reversed(_distinct(matrix.charpoly()).coeffs()):
            self.deadline.check()
            total = total * matrix + one * coefficient
        _check_size(50 * _bits(total))  # it is to be divided by, many times over
        return self.ring.from_dict(dict(zip(self.monomials, total.entries(), strict=True)))


def _bits(matrix: fmpq_mat) -> int:
    return sum(entry.height_bits() for entry in matrix.entries())


def _check_size(bits: int) -> None:
    if bits > _LARGEST_MATRIX_BITS:
        raise OutOfTime

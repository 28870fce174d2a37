"""Gröbner bases: Gaussian elimination for polynomial equations."""

from collections.abc import Iterable, Sequence
from math import lcm
from operator import le
from typing import Any, TypeAlias

from flint import fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from kktlab.algebra.polynomials import Poly, variables
from kktlab.deadline import Deadline, OutOfTime

Monomial: TypeAlias = tuple[int, ...]

# One FLINT call cannot be interrupted, so give up before a single reduction can take seconds.
_LARGEST_POLYNOMIAL_BITS = 3_000_000


def leading(p: Poly | fmpz_mpoly) -> Monomial:
    return tuple(map(int, p.monomial(0)))


def divides(a: Monomial, b: Monomial) -> bool:
    return all(map(le, a, b))


def integral(p: Poly, target: fmpz_mpoly_ctx) -> Any:  # FLINT's stubs lack its reductions
    """Return a multiple of p with integer coefficients, on which FLINT reduces quickly."""
    terms = p.to_dict()
    scale = lcm(*(int(c.q) for c in terms.values()))
    return target.from_dict({monomial: (c * scale).p for monomial, c in terms.items()})


def groebner(equations: Sequence[Poly], deadline: Deadline) -> list[Poly]:
    """Return the reduced basis in degree-reverse-lexicographic order, by Buchberger's method."""
    ring = equations[0].context()
    used = ring.drop_gens(sorted(set(range(ring.nvars())) - set(variables(*equations))))
    integers = fmpz_mpoly_ctx.get(used.names(), "degrevlex")
    polys: list[Any] = []
    leads: list[Monomial] = []
    basis: list[int] = []
    pairs: dict[tuple[int, int], Monomial] = {}
    waiting = [integral(p.project_to_context(used), integers) for p in equations]
    waiting.sort(key=lambda p: -p.total_degree())

    def vector(members: Iterable[int]) -> fmpz_mpoly_vec:
        return fmpz_mpoly_vec([polys[i] for i in members], integers)

    reducers = vector(basis)
    while waiting or pairs:
        deadline.check()
        if waiting:
            candidate = waiting.pop()
        else:
            i, j = min(pairs, key=lambda pair: _order(pairs[pair]))
            del pairs[i, j]
            candidate = polys[i].spoly(polys[j])
        remainder = candidate.reduction_primitive_part(reducers)
        if not remainder:
            continue
        if remainder.is_constant():
            return [ring.constant(1)]
        if len(remainder) * remainder.leading_coefficient().bit_length() > _LARGEST_POLYNOMIAL_BITS:
            raise OutOfTime
        polys.append(remainder)
        leads.append(leading(remainder))
        pairs = _useful_pairs(pairs, basis, leads)
        basis = [i for i in basis if not divides(leads[-1], leads[i])] + [len(polys) - 1]
        newest = vector(basis[-1:])
        # Keeping the basis reduced is what keeps its coefficients small.
        for i in basis[:-1]:
            if polys[i].reduction_primitive_part(newest) != polys[i]:
                deadline.check()
                polys[i] = polys[i].reduction_primitive_part(vector(j for j in basis if j != i))
        reducers = vector(basis)
    return [used.from_dict(dict(polys[i].terms())).project_to_context(ring) for i in basis]


def _order(monomial: Monomial) -> tuple[int, list[int]]:
    return sum(monomial), [-e for e in reversed(monomial)]


def _useful_pairs(
    pairs: dict[tuple[int, int], Monomial], basis: list[int], leads: list[Monomial]
) -> dict[tuple[int, int], Monomial]:
    """Add the newest polynomial's pairs, less those that Gebauer and Möller show to be idle."""
    new, lead = len(leads) - 1, leads[-1]
    joint = [tuple(map(max, other, lead)) for other in leads]
    kept = {
        (i, j): multiple
        for (i, j), multiple in pairs.items()
        if not divides(lead, multiple) or multiple in (joint[i], joint[j])
    }
    coprime = {i for i in basis if sum(joint[i]) == sum(leads[i]) + sum(lead)}
    minimal: list[int] = []
    for i in sorted(basis, key=lambda i: (sum(joint[i]), i not in coprime)):
        if not any(divides(joint[j], joint[i]) for j in minimal):
            minimal.append(i)
    return kept | {(i, new): joint[i] for i in minimal if i not in coprime}

"""How L depends on one entry of a variable, whatever the size of the problem."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from kktlab.duality.conjugates import simplest
from kktlab.duality.working import NoClosedForm, Working, members
from kktlab.model.arrays import Range, entry
from kktlab.model.expr import Expr, Symbol, mul, power
from kktlab.model.gradients import axes, gradient_by_parts
from kktlab.model.keys import key
from kktlab.model.normal import Form, Term, normal

U = Symbol("#entry")


@dataclass(frozen=True)
class Profile:
    """How L depends on one entry u of a variable: slope · u + Σ weight · function(u)."""

    at: tuple[Range, ...]
    slope: Form
    curved: dict[Expr, Form]


def gathered(working: Working, x: Symbol, profiles: list[Profile]) -> Form:
    """Return the terms with each function of x written once, as in Σ(C − λᵢ − μᵢ)ξᵢ."""
    found = Form()
    for profile in profiles:
        member = entry(x, *(r.index for r in profile.at))
        for function, weight in [*profile.curved.items(), (U, profile.slope)]:
            weight = working.notation.factored(weight)
            if weight.terms[1:]:
                sign = 1 if any(term.coefficient > 0 for term in weight.terms) else -1
                bracket = working.notation.bracket(weight * sign, profile.at)
                weight = Form((Term(fmpq(sign), ((bracket, 1),)),))
            found += (weight * normal(function.replace({U: member}))).summed(profile.at)
    return found


def profiles_of(terms: Form, x: Symbol) -> list[Profile]:
    # With f(xᵢ) written f(u)·xᵢ, the derivative in xₖ gathers all that L does with xₖ.
    marked = []
    for term in terms.terms:
        (member,) = members(term, x)
        factors = [(f.replace({member: U}), n) for f, n in term.factors]
        marked.append(Term(term.coefficient, (*factors, (member, 1)), term.over))
    profiles = []
    for at, form in gradient_by_parts(Form(tuple(marked)), x, axes(x)):
        parts: dict[str, tuple[Expr, list[Term]]] = {}
        for term in form.terms:
            function = mul(*(power(f, n) for f, n in term.factors if U in f.symbols))
            if function.symbols & {r.index for r in term.over}:
                raise NoClosedForm(x)
            weight = tuple((f, n) for f, n in term.factors if U not in f.symbols)
            parts.setdefault(key(function), (function, []))[1].append(
                Term(term.coefficient, weight, term.over)
            )
        curved = {function: Form.of(weights) for function, weights in parts.values()}
        profiles.append(Profile(at, curved.pop(U, Form()), curved))
    return profiles


def add_value(working: Working, value: Expr, at: Sequence[Range]) -> Expr:
    total = working.simplified(normal(simplest(value, working.facts))).summed(at)
    working.remainder += total
    return working.shown(total)

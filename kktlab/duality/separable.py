"""Minimising L over a variable whose entries do not meet: one entry at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from kktlab.document import Inline, listing, say
from kktlab.duality.conjugates import Convex, recognised, simplest
from kktlab.duality.domains import Domain, domain_of
from kktlab.duality.edges import Quotient, can_hold
from kktlab.duality.working import Condition, NoClosedForm, Working, members
from kktlab.model.arrays import Range, entry
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import ONE, ZERO, Expr, Symbol, call, mul, power
from kktlab.model.gradients import axes, gradient_by_parts, least_sizes
from kktlab.model.keys import key
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, Term, normal
from kktlab.model.statement import Constraint

_U = Symbol("#entry")


@dataclass(frozen=True)
class _Profile:
    """How L depends on one entry u of a variable: slope · u + Σ weight · function(u)."""

    at: tuple[Range, ...]
    slope: Form
    curved: dict[Expr, Form]


def is_separable(terms: Form, x: Symbol, others: frozenset[Symbol]) -> bool:
    """Say whether each term holds just one entry of x, and no other variable."""
    found = [members(term, x) for term in terms.terms]
    return not terms.symbols & others and all(
        len(m) == 1 and not min(m, key=str).shape for m in found
    )


def minimise_separably(working: Working, x: Symbol) -> list[Quotient]:
    """Take x out of L. Return the squares that must wait, because their weight may be 0."""
    terms = working.take([x])
    profiles = _profiles(terms, x)
    working.provisos += map(Constraint, least_sizes(r for profile in profiles for r in profile.at))
    sentences: list[Inline] = []
    waiting = []
    for profile in profiles:
        domain = domain_of(working.setting, x, profile.at)
        if domain.low is not None and domain.high is not None:
            room = Condition(normal(domain.high - domain.low), ">=", profile.at).narrowed()
            working.provisos += [] if working.holds(room) else [working.written(room)]
        weights = list(profile.curved.values())
        if domain.points:
            sentences += _at_points(working, x, profile, domain)
        elif not weights:
            sentences += _linear(working, x, profile, domain)
        elif list(profile.curved) == [_U**2]:
            a, s = working.reduced(weights[0]), profile.slope
            if working.facts.is_positive(a):
                sentences += _quadratic(working, x, a, s, profile.at, domain)
            elif domain.is_everything:
                waiting.append(
                    Quotient.entrywise(
                        working, x, _gathered(working, x, [profile]), a, s, profile.at
                    )
                )
            else:
                raise NoClosedForm(x)
        elif (leading := _runs_away(working, profile, domain)) is not None:
            working.require([Condition(normal(-ONE), ">=")])
            sentences += [
                say("This is a polynomial of degree {}.", leading),
                working.unless(working.conditions[-1:]),
            ]
        else:
            sentences += _conjugate(working, x, profile, domain)
    if not terms:
        working.steps.append(say("L does not depend on {}.", x))
    elif sentences:
        working.explain([x], _gathered(working, x, profiles), *sentences)
    return waiting


def _gathered(working: Working, x: Symbol, profiles: list[_Profile]) -> Form:
    """Return the terms with each function of x written once, as in Σ(C − λᵢ − μᵢ)ξᵢ."""
    found = Form()
    for profile in profiles:
        member = entry(x, *(r.index for r in profile.at))
        for function, weight in [*profile.curved.items(), (_U, profile.slope)]:
            weight = working.notation.factored(weight)
            if weight.terms[1:]:
                sign = weight.upright().ratio(weight) or 1
                bracket = working.notation.bracket(weight * sign, profile.at)
                weight = Form((Term(fmpq(sign), ((bracket, 1),)),))
            found += (weight * normal(function.replace({_U: member}))).summed(profile.at)
    return found


def _profiles(terms: Form, x: Symbol) -> list[_Profile]:
    # With f(xᵢ) written f(u)·xᵢ, the derivative in xₖ gathers all that L does with xₖ.
    marked = []
    for term in terms.terms:
        (member,) = members(term, x)
        factors = [(f.replace({member: _U}), n) for f, n in term.factors]
        marked.append(Term(term.coefficient, (*factors, (member, 1)), term.over))
    profiles = []
    for at, form in gradient_by_parts(Form(tuple(marked)), x, axes(x)):
        parts: dict[str, tuple[Expr, list[Term]]] = {}
        for term in form.terms:
            function = mul(*(power(f, n) for f, n in term.factors if _U in f.symbols))
            if function.symbols & {r.index for r in term.over}:
                raise NoClosedForm(x)
            weight = tuple((f, n) for f, n in term.factors if _U not in f.symbols)
            parts.setdefault(key(function), (function, []))[1].append(
                Term(term.coefficient, weight, term.over)
            )
        curved = {function: Form.of(weights) for function, weights in parts.values()}
        profiles.append(_Profile(at, curved.pop(_U, Form()), curved))
    return profiles


def _add_value(working: Working, value: Expr, at: Sequence[Range]) -> Expr:
    total = working.simplified(normal(simplest(value, working.facts))).summed(at)
    working.remainder += total
    return working.shown(total)


def _linear(working: Working, x: Symbol, profile: _Profile, domain: Domain) -> list[Inline]:
    s, at = profile.slope, profile.at
    if domain.is_everything:
        needed = working.require([Condition(s, "=", at)])
        return [say("This is linear. {}", working.unless(needed))]
    slope = working.notation.bracket(s, at)
    if domain.low is not None and domain.high is not None:
        width = tidy(domain.high - domain.low)
        needed, value = [], domain.low * slope + width * _at_most_zero(working, s, slope)
    else:
        needed = working.require([Condition(s if domain.high is None else -s, ">=", at)])
        value = slope * (domain.low or domain.high or ZERO)
    total = _add_value(working, value, at)
    return [
        say(
            "This is linear, and is {} over {}. {}",
            working.word("minimised", "maximised"),
            domain.shown,
            working.unless(needed),
        ),
        say("{} at an end, where it is {}.", working.word("It is least", "It is greatest"), total),
    ]


def _at_most_zero(working: Working, s: Form, slope: Expr) -> Expr:
    signs = working.facts.signs(s)
    return ZERO if -1 not in signs else slope if 1 not in signs else call("min", ZERO, slope)


def _at_points(working: Working, x: Symbol, profile: _Profile, domain: Domain) -> list[Inline]:
    height = profile.slope * normal(_U)
    for function, weight in profile.curved.items():
        height += weight * normal(function)
    heights = [normal(height.expr.replace({_U: point})).expanded() for point in domain.points]
    options = [working.notation.bracket(h, profile.at) for h in heights]
    total = _add_value(working, call("min", *options) if options[1:] else options[0], profile.at)
    values = listing(domain.points, last=" or ")
    return [say("The kept constraints leave only {}. The best of these gives {}.", values, total)]


def _quadratic(
    working: Working, x: Symbol, a: Form, s: Form, at: tuple[Range, ...], domain: Domain
) -> list[Inline]:
    notation = working.notation
    weight, pull = notation.bracket(a, at), notation.bracket(-s, at)
    point = pull / (2 * weight)
    if domain.is_everything:
        value = -Quotient.square(working, s, at) / (4 * weight)
    elif (domain.low, domain.high) == (ZERO, None):
        pull = call("max", ZERO, pull)
        point, value = pull / (2 * weight), -(pull**2) / (4 * weight)
    else:
        point = point if domain.low is None else call("max", domain.low, point)
        point = point if domain.high is None else call("min", domain.high, point)
        value = weight * point**2 - pull * point
    over = "" if domain.is_everything else say(" over {}", domain.shown)
    return [
        say(
            "This is a {} quadratic. It is {}{} at {}, where it is {}.",
            *(working.word("convex", "concave"), working.word("least", "greatest"), over),
            *(working.recover(x, point, at), _add_value(working, value, at)),
        )
    ]


def _runs_away(working: Working, profile: _Profile, domain: Domain) -> int | None:
    """Return the degree, if this is a polynomial whose leading term surely takes it to −∞."""
    whole = Form.of(t for f, w in profile.curved.items() for t in (w * normal(f)).terms)
    order = degree(whole.expr, frozenset([_U]))
    if not 2 < order <= 12:
        return None
    leading = Form(tuple(t for t in whole.expanded([_U]).terms if (_U, order) in t.factors))
    signs = working.facts.signs(leading.expr.replace({_U: ONE}))
    falls_right = signs == {-1} and domain.high is None
    falls_left = signs == {1 if order % 2 else -1} and domain.low is None
    return int(order) if falls_right or falls_left else None


def _conjugate(working: Working, x: Symbol, profile: _Profile, domain: Domain) -> list[Inline]:
    (function, weight), *others = profile.curved.items()
    at, notation = profile.at, working.notation
    rule = recognised(function, lambda u: domain.starts(u, _U))
    if others or rule is None or degree(rule.argument, frozenset([_U])) != 1:
        raise NoClosedForm(x)
    # With u = αx + β the slope is s/α, and −sβ/α is left over.
    alpha, beta = tidy(derivative(rule.argument, _U)), tidy(rule.argument.replace({_U: ZERO}))
    a, s = working.reduced(weight * rule.sign), profile.slope * normal(1 / alpha)
    if 0 in working.facts.signs(alpha) or not working.facts.is_non_negative(a):
        raise NoClosedForm(x)
    height, slope, pull = (notation.bracket(form, at) for form in (a, s, -s))
    least = rule.least(height, slope, pull)
    value = least.value - slope * beta
    point = None if least.point is None else (least.point - beta) / alpha
    if not _is_natural(rule, domain):
        # A convex function is least at its own lowest point, or else at the bound.
        can_clip = domain.high is None and working.facts.is_positive(alpha) and not rule.needs_bound
        if point is None or domain.low is None or least.at_least_zero or not can_clip:
            raise NoClosedForm(x)
        point = call("max", domain.low, point)
        value = rule.sign * height * function.replace({_U: point}) + slope * alpha * point
    needed = working.require(
        [Condition(normal(u).expanded(), ">=", at) for u in least.at_least_zero]
        + [Condition(normal(u).expanded(), ">", at) for u in least.positive]
    )
    sentences: list[Inline] = [
        say("This is {}. {}", working.word("convex", "concave"), working.unless(needed))
    ]
    if not rule.allows_zero_weight and not working.facts.is_positive(a):
        is_line = domain.is_everything and not rule.domain_starts_at_zero
        edge = [Condition(a, "=", at), Condition(s, "=" if is_line else ">=", at)]
        sentences.append(_open_edge(working, edge))
    total = _add_value(working, value, at)
    if point is None or any(working.holds(Condition(normal(u), "=")) for u in least.at_least_zero):
        return [*sentences, say("Then its {} is {}.", working.word("infimum", "supremum"), total)]
    formula = working.recover(x, simplest(point, working.facts), at)
    best = working.word("least", "greatest")
    if least.at_least_zero:  # where one of these is 0, the point has gone to infinity
        bound = working.word("infimum", "supremum")
        return [
            *sentences,
            say("Its {} is {}, reached at {} if that is finite.", bound, total, formula),
        ]
    return [*sentences, say("It is {} at {}, where it is {}.", best, formula, total)]


def _is_natural(rule: Convex, domain: Domain) -> bool:
    """Say whether the kept constraints leave just the domain that the rule is for."""
    if domain.is_everything:
        return not rule.needs_bound
    return rule.domain_starts_at_zero and domain.starts(rule.argument, _U)


def _open_edge(working: Working, edge: list[Condition]) -> Inline:
    """Require a weight to be positive, and say what that leaves out."""
    is_reached = can_hold(working, edge)
    working.require([Condition(edge[0].form, ">", edge[0].at)])
    if not is_reached:
        return say("If {} it is linear, and has no bound.", working.said(edge[0]))
    working.has_open_edge = True
    return say(
        "The formula below leaves out {}, where the dual function is its limit.",
        working.said(edge[0]),
    )

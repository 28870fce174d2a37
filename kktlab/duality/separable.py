"""Minimising L over a variable whose entries do not meet: one entry at a time."""

from kktlab.document import Inline, listing, say
from kktlab.duality.conjugates import simplest
from kktlab.duality.curves import minimise_by_conjugate
from kktlab.duality.domains import Domain, domain_of
from kktlab.duality.edges import Quotient
from kktlab.duality.profiles import Profile, U, add_value, gathered, profiles_of
from kktlab.duality.working import Condition, NoClosedForm, Working, members
from kktlab.model.arrays import Range
from kktlab.model.calculus import tidy
from kktlab.model.expr import ONE, ZERO, Symbol, call
from kktlab.model.gradients import least_sizes
from kktlab.model.lifting import degree
from kktlab.model.normal import Form, normal
from kktlab.model.statement import Constraint


def is_separable(terms: Form, x: Symbol, others: frozenset[Symbol]) -> bool:
    """Say whether each term holds just one entry of x, and no other variable."""
    found = [members(term, x) for term in terms.terms]
    return not terms.symbols & others and all(
        len(m) == 1 and not min(m, key=str).shape for m in found
    )


def minimise_separably(working: Working, x: Symbol) -> list[Quotient]:
    """Take x out of L. Return the squares that must wait, because their weight may be 0."""
    terms = working.take([x])
    profiles = profiles_of(terms, x)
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
        elif list(profile.curved) == [U**2]:
            a, s = working.reduced(weights[0]), profile.slope
            if working.facts.is_positive(a):
                sentences += _quadratic(working, x, a, s, profile.at, domain)
            elif domain.is_everything:
                waiting.append(
                    Quotient.entrywise(
                        working, x, gathered(working, x, [profile]), a, s, profile.at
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
            sentences += minimise_by_conjugate(working, x, profile, domain)
    if not terms:
        working.steps.append(say("L does not depend on {}.", x))
    elif sentences:
        working.explain([x], gathered(working, x, profiles), *sentences)
    return waiting


def _linear(working: Working, x: Symbol, profile: Profile, domain: Domain) -> list[Inline]:
    s, at = profile.slope, profile.at
    if domain.is_everything:
        needed = working.require([Condition(s, "=", at)])
        return [say("This is linear. {}", working.unless(needed))]
    slope = working.notation.bracket(s, at)
    if domain.low is not None and domain.high is not None:
        width = tidy(domain.high - domain.low)
        needed, value = [], domain.low * slope + width * call("min", ZERO, slope)
    else:
        needed = working.require([Condition(s if domain.high is None else -s, ">=", at)])
        value = slope * (domain.low or domain.high or ZERO)
    total = add_value(working, value, at)
    return [
        say(
            "This is linear, and is {} over {}. {}",
            working.word("minimised", "maximised"),
            domain.shown,
            working.unless(needed),
        ),
        say("{} at an end, where it is {}.", working.word("It is least", "It is greatest"), total),
    ]


def _at_points(working: Working, x: Symbol, profile: Profile, domain: Domain) -> list[Inline]:
    height = profile.slope * normal(U)
    for function, weight in profile.curved.items():
        height += weight * normal(function)
    heights = [normal(height.expr.replace({U: point})).expanded() for point in domain.points]
    options = [working.notation.bracket(h, profile.at) for h in heights]
    total = add_value(working, call("min", *options) if options[1:] else options[0], profile.at)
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
            *(
                working.recover(x, simplest(point, working.facts), at),
                add_value(working, value, at),
            ),
        )
    ]


def _runs_away(working: Working, profile: Profile, domain: Domain) -> int | None:
    """Return the degree, if this is a polynomial whose leading term surely takes it to −∞."""
    whole = Form.of(t for f, w in profile.curved.items() for t in (w * normal(f)).terms)
    order = degree(whole.expr, frozenset([U]))
    if not 2 < order <= 12:
        return None
    leading = Form(tuple(t for t in whole.expanded([U]).terms if (U, order) in t.factors))
    signs = working.facts.signs(leading.expr.replace({U: ONE}))
    falls_right = signs == {-1} and domain.high is None
    falls_left = signs == {1 if order % 2 else -1} and domain.low is None
    return int(order) if falls_right or falls_left else None

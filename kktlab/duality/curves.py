"""Minimising L over an entry that it holds in one convex function, by that function's conjugate."""

from kktlab.document import Inline, say
from kktlab.duality.conjugates import Convex, Least, recognised, simplest
from kktlab.duality.domains import Domain
from kktlab.duality.edges import can_hold
from kktlab.duality.profiles import Profile, U, add_value
from kktlab.duality.working import Condition, NoClosedForm, Working
from kktlab.model.calculus import derivative, tidy
from kktlab.model.expr import ZERO, Expr, Symbol, call
from kktlab.model.lifting import degree
from kktlab.model.normal import normal


def minimise_by_conjugate(
    working: Working, x: Symbol, profile: Profile, domain: Domain
) -> list[Inline]:
    """Minimise a·f(αx + β) + slope·x, and return the sentences that say how."""
    (function, weight), *others = profile.curved.items()
    rule = recognised(function, lambda u: domain.starts(u, U))
    if others or rule is None or degree(rule.argument, frozenset([U])) != 1:
        raise NoClosedForm(x)
    # In terms of u = αx + β the slope is s = slope/α, and −sβ is left over.
    alpha, beta = tidy(derivative(rule.argument, U)), tidy(rule.argument.replace({U: ZERO}))
    at, a = profile.at, working.reduced(weight * rule.sign)
    if 0 in working.facts.signs(alpha) or not working.facts.is_non_negative(a):
        raise NoClosedForm(x)
    s = profile.slope * normal(1 / alpha)
    if alpha.symbols:  # the slope stays in one piece
        s = normal(working.notation.bracket(profile.slope, at) / alpha)
    height, slope, pull = (working.notation.bracket(form, at) for form in (a, s, -s))
    least = rule.least(height, slope, pull)
    value, point = least.value - slope * beta, least.point and (least.point - beta) / alpha
    limits = [Condition(normal(u).expanded(), ">=", at) for u in least.at_least_zero]
    limits += [Condition(normal(u).expanded(), ">", at) for u in least.positive]
    may_vanish = not rule.allows_zero_weight and not working.facts.is_positive(a)
    if not _is_natural(rule, domain):
        if may_vanish or not working.facts.is_positive(alpha):
            raise NoClosedForm(x)
        point = _clipped(x, rule, least, point and simplest(point, working.facts), domain)
        value = rule.sign * height * function.replace({U: point}) + slope * alpha * point
    # With no weight, what is left is linear over the function's domain.
    edge = [Condition(a, "=", at), Condition(s, ">=" if rule.domain_starts_at_zero else "=", at)]
    if may_vanish and (not a or any(map(working.fails, limits))):
        reason = working.unless(working.require(edge))
        return [reason, _then(working, add_value(working, -slope * beta, at))]
    shape = working.word("convex", "concave")
    sentences: list[Inline] = [
        say("This is {}. {}", shape, working.unless(working.require(limits)))
    ]
    if may_vanish:
        sentences.append(_without_edge(working, edge))
    total = add_value(working, value, at)
    if point is None or not all(c.form for c in limits):
        return [*sentences, _then(working, total)]
    formula = working.recover(x, simplest(point, working.facts), at)
    if least.at_least_zero:  # where one of these is 0, the point has gone to infinity
        reached = say("It is reached at {}, where that is finite.", formula)
        return [*sentences, _then(working, total), reached]
    best = working.word("least", "greatest")
    return [*sentences, say("It is {} at {}, where it is {}.", best, formula, total)]


def _then(working: Working, value: Expr) -> Inline:
    return say("Then its {} is {}.", working.word("infimum", "supremum"), value)


def _is_natural(rule: Convex, domain: Domain) -> bool:
    """Say whether the kept constraints leave just the domain that the rule is for."""
    if domain.is_everything:
        return not rule.needs_bound
    return rule.domain_starts_at_zero and domain.starts(rule.argument, U)


def _clipped(x: Symbol, rule: Convex, least: Least, point: Expr | None, domain: Domain) -> Expr:
    """A convex function is least at its own lowest point, or else at the bound below."""
    is_plain = rule.domain_starts_at_zero and not rule.needs_bound and not least.at_least_zero
    if point is None or domain.low is None or domain.high is not None or not is_plain:
        raise NoClosedForm(x)
    return call("max", domain.low, point)


def _without_edge(working: Working, edge: list[Condition]) -> Inline:
    """Require a weight to be positive, and say what that leaves out."""
    is_reached = can_hold(working, edge)
    flat = working.said(edge[0])
    working.require([Condition(edge[0].form, ">", edge[0].at)])
    if not is_reached:
        return say("If {} it is linear, and has no bound.", flat)
    working.has_open_edge = True
    return say("What follows leaves out {}, where the dual function is the formula's limit.", flat)

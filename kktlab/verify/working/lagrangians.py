"""A hand-written Lagrangian: the objective, and one term for each constraint."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from flint import fmpq

from kktlab.deadline import Deadline
from kktlab.derive.conventions import CONVENTIONS
from kktlab.derive.lagrangian import Lagrangian, Priced
from kktlab.document import Inline, say
from kktlab.model.expr import Expr, Symbol, as_expr
from kktlab.model.normal import Form
from kktlab.model.statement import Relation
from kktlab.solve.phrases import shown
from kktlab.verify.notation import split
from kktlab.verify.verdict import Code, Finding
from kktlab.verify.working.examples import differing, instances
from kktlab.verify.working.forms import contrast, expanded, follows, is_same, written
from kktlab.verify.working.signs import declared_negative, on_signs
from kktlab.verify.working.transcript import Transcript, checked_text, transcripts, without_name


@dataclass(frozen=True)
class _Part:
    """A part of the student's L, and the multiple of the problem's own part that is nearest it."""

    theirs: Form
    ours: Expr
    factor: fmpq

    @staticmethod
    def of(theirs: Form, ours: Expr, may_scale: bool) -> "_Part":
        form = expanded(ours)
        factors = [fmpq(1), fmpq(-1)]
        if may_scale and (ratio := theirs.ratio(form)):
            factors.append(ratio)
        return _Part(theirs, ours, min(factors, key=lambda c: len((theirs - form * c).terms)))

    @property
    def wanted(self) -> Expr:
        return as_expr(self.factor) * self.ours

    @property
    def distance(self) -> int:
        return len((self.theirs - expanded(self.wanted)).terms)


@dataclass(frozen=True)
class _Dissection:
    transcript: Transcript
    objective: _Part
    terms: dict[Symbol, tuple[Priced, _Part]]
    spare: list[Symbol]  # names for which no constraint is left

    @property
    def distance(self) -> int:
        parts = [self.objective, *(part for _, part in self.terms.values())]
        return sum(part.distance for part in parts) + 3 * len(self.spare)


def check_lagrangian(lagrangian: Lagrangian, text: str, deadline: Deadline) -> Iterator[Finding]:
    text = re.sub(r"\b(?:with|where)\b", ";", without_name(checked_text(text)))
    formula, *signs = split(text, ",;")
    readings = transcripts(lagrangian, formula, ", ".join(filter(None, signs)))
    found = min((_dissected(lagrangian, t) for t in readings), key=lambda d: d.distance)
    names = found.transcript.multipliers
    for name in names:
        if name.name[0] in "st" and not name.shape and name**2 in found.transcript.formula.walk():
            words = say("kktlab does not check a Lagrangian with slack. Leave out {}.", name)
            yield Finding(Code.UNDECIDED, words)
            return
    yield from _on_part(
        lagrangian, "The part without multipliers", found.objective, names, deadline
    )
    for name, (priced, part) in found.terms.items():
        subject = say("The term in {}, for {},", Symbol(name.name), priced.constraint)
        yield from _on_part(lagrangian, subject, part, names, deadline)
    for name in found.spare:
        words = say("No constraint is left for {} to be the multiplier of.", Symbol(name.name))
        yield Finding(Code.WRONG_TERM, words)
    yield from _on_missing(lagrangian, [priced for priced, _ in found.terms.values()])
    # L may be written for −f, which turns every sign round.
    roles = {
        name: (priced, 1 if part.factor * found.objective.factor > 0 else -1)
        for name, (priced, part) in found.terms.items()
        if not part.distance or not found.distance
    }
    yield from on_signs(lagrangian, roles, declared_negative(found.transcript.relations))


def _dissected(lagrangian: Lagrangian, transcript: Transcript) -> _Dissection:
    """Give each of the student's multipliers the constraint that its term is most like."""
    rest, parts = expanded(transcript.formula), {}
    for name in transcript.multipliers:
        parts[name], rest = rest.split([name])
    pairs = [
        (name, p, _Part.of(part, replace(p, multiplier=name).term, may_scale=True))
        for name, part in parts.items()
        for p in lagrangian.priced
        if part and p.multiplier.shape == name.shape
    ]
    pairs.sort(key=lambda t: (t[2].distance, not is_same(t[0], t[1].multiplier), t[2].factor < 0))
    terms: dict[Symbol, tuple[Priced, _Part]] = {}
    for name, priced, part in pairs:
        if name not in terms and not any(priced is p for p, _ in terms.values()):
            terms[name] = priced, part
    spare = [name for name, part in parts.items() if part and name not in terms]
    return _Dissection(transcript, _Part.of(rest, lagrangian.objective, False), terms, spare)


def _on_part(
    lagrangian: Lagrangian,
    subject: Inline,
    part: _Part,
    names: tuple[Symbol, ...],
    deadline: Deadline,
) -> Iterator[Finding]:
    if not part.distance:
        return
    theirs = written(lagrangian, part.theirs)
    words, cure = contrast(lagrangian, part.theirs, expanded(part.wanted))
    for instance in instances(lagrangian.statement, names):
        if found := differing(instance, theirs, part.wanted):
            where, a, b = found
            example = say("At {} yours comes to {}, not {}.", where, shown(a), shown(b))
            yield Finding(
                Code.WRONG_TERM,
                say("{} is not right. {}", subject, words),
                say("{} {}", cure, example),
            )
            return
    if not follows(lagrangian, [], Relation(theirs, "=", part.wanted), deadline):
        words = say("{} agrees at every point tried, but kktlab could not prove it right.", subject)
        yield Finding(Code.UNDECIDED, words)


def _on_missing(lagrangian: Lagrangian, present: list[Priced]) -> Iterator[Finding]:
    bounds = Lagrangian(lagrangian.statement, CONVENTIONS["kuhn-tucker"]).priced
    missing = [k for k, p in enumerate(lagrangian.priced) if not any(p is q for q in present)]
    for k in missing:
        if not bounds[k].implicit:
            priced = lagrangian.priced[k]
            words = say("There is no term for the constraint {}.", priced.constraint)
            yield Finding(Code.WRONG_CONSTRAINT, words, say("It is {}.", priced.term))
    if any(bounds[k].implicit for k in missing) and not lagrangian.convention.implicit_bounds:
        words = say(
            "You leave the signs of the variables out of it, as the kuhn-tucker convention does. "
            "Stationarity in those variables then becomes an inequality."
        )
        yield Finding(Code.OTHER_CONVENTION, words)

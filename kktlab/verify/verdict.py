"""What checking an answer found, and the evidence for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from kktlab.document import Document, Explained, Inline, say
from kktlab.model.statement import Relation
from kktlab.model.values import Value
from kktlab.solve.point import Kind, Point
from kktlab.solve.program import Program
from kktlab.solve.solution import Solution
from kktlab.verify.answer import Stated


class Code(StrEnum):
    """The kinds of finding, in the order in which a tutor would raise them."""

    # Mistakes.
    SOME_PARAMETERS = "some_parameters"
    OUTSIDE_DOMAIN = "outside_domain"
    INFEASIBLE = "infeasible"
    MISROUNDED = "misrounded"
    NOT_STATIONARY = "not_stationary"
    MULTIPLIER_SIGN = "multiplier_sign"
    SLACKNESS = "slackness"
    WRONG_SENSE = "wrong_sense"
    SADDLE = "saddle"
    LOCAL_ONLY = "local_only"
    NO_OPTIMUM = "no_optimum"
    NOT_OPTIMAL = "not_optimal"
    WRONG_MULTIPLIER = "wrong_multiplier"
    WRONG_VALUE = "wrong_value"
    WRONG_CLAIM = "wrong_claim"
    WRONG_TERM = "wrong_term"
    WRONG_CONSTRAINT = "wrong_constraint"
    # Reasons to give no verdict.
    INCOMPLETE = "incomplete"
    UNDECIDED = "undecided"
    # Remarks, which a right answer may earn.
    OTHER_CONVENTION = "other_convention"
    ROUNDED = "rounded"
    OTHER_OPTIMIZERS = "other_optimizers"
    NO_MULTIPLIERS = "no_multipliers"
    MULTIPLIERS_ONLY = "multipliers_only"
    RENAMED = "renamed"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def is_mistake(self) -> bool:
        return self.rank < Code.INCOMPLETE.rank

    @property
    def is_remark(self) -> bool:
        return self.rank > Code.UNDECIDED.rank


_RANKS = {code: rank for rank, code in enumerate(Code)}


@dataclass(frozen=True, repr=False)
class Finding:
    """A diagnosis, and apart from it whatever would give the answer away."""

    code: Code
    diagnosis: Inline
    spoiler: Inline = ""

    @property
    def words(self) -> Inline:
        return say("{} {}", self.diagnosis, self.spoiler) if self.spoiler else self.diagnosis

    @property
    def sentence(self) -> str:
        return str(self.words)

    def __str__(self) -> str:
        return self.sentence

    def __repr__(self) -> str:
        return f"Finding({self.code.value!r}, {self.sentence!r})"


def concluded(findings: Iterable[Finding], hints: bool) -> tuple[Finding, ...]:
    """Return the findings that are worth telling, the first thing wrong first."""
    kept = sorted(findings, key=lambda finding: finding.code.rank)
    if kept and not kept[0].code.is_remark:
        beside_the_point = (Code.ROUNDED, Code.UNDECIDED, Code.MULTIPLIERS_ONLY)
        kept[1:] = [finding for finding in kept[1:] if finding.code not in beside_the_point]
    return tuple(replace(finding, spoiler="") if hints else finding for finding in kept)


@dataclass(frozen=True, repr=False)
class CheckedPoint:
    """One point of an answer. Numbers are kktlab's own values: see `model.values`."""

    stated: Stated
    coordinates: tuple[Value, ...]  # at face value; empty if the student gave only some
    findings: tuple[Finding, ...] = ()
    point: Point | None = None  # the feasible point that the numbers stand for, if one was found
    prices: tuple[Value, ...] | None = None  # true multipliers that fit those given
    kind: Kind = Kind.UNDETERMINED
    is_optimal: bool | None = None
    violated: Relation | None = None  # a constraint, or a condition of the domain
    direction: tuple[Value, ...] | None = None  # feasible to first order, and improving


@dataclass(frozen=True, repr=False)
class Verdict(Explained):
    """Whether an answer is right. The findings are sorted, the first thing wrong first."""

    program: Program | None  # in scalars; None for working checked at a symbolic size
    findings: tuple[Finding, ...]
    points: tuple[CheckedPoint, ...] = ()
    solution: Solution | None = None  # None when only hints are wanted
    praise: Inline = ""  # what the answer is, if it is right

    @property
    def correct(self) -> bool | None:
        """True, False, or None if that could not be decided."""
        if any(finding.code.is_mistake for finding in self.findings):
            return False
        return all(finding.code.is_remark for finding in self.findings) or None

    @property
    def violated(self) -> Relation | None:
        """The first condition that one of the points breaks."""
        return next((p.violated for p in self.points if p.violated), None)

    @property
    def direction(self) -> tuple[Value, ...] | None:
        """The first feasible direction in which one of the points can be improved."""
        return next((p.direction for p in self.points if p.direction), None)

    @property
    def feedback(self) -> str:
        """The findings as one paragraph."""
        praise = [str(self.praise)] if self.correct else []
        return " ".join([*praise, *(finding.sentence for finding in self.findings)])

    def __bool__(self) -> bool:
        return self.correct is True

    def document(self) -> Document:
        from kktlab.verify.report import report

        return report(self)

    def as_data(self) -> dict[str, Any]:
        from kktlab.verify.report import verdict_data

        return verdict_data(self)

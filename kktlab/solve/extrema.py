"""The minimum and the maximum of one problem, told together."""

from dataclasses import dataclass
from typing import Any

from kktlab.document import Document, Explained, Section
from kktlab.solve.solution import Solution


@dataclass(frozen=True, repr=False)
class Extrema(Explained):
    minimum: Solution
    maximum: Solution

    def document(self) -> Document:
        both = self.minimum.document(), self.maximum.document()
        # Only an answer that is the same throughout, as when nothing is feasible, is told once.
        answers = dict.fromkeys(
            tuple(b for b in part.blocks if not isinstance(b, Section)) for part in both
        )
        working = (b for part in both for b in part.blocks if isinstance(b, Section))
        return Document((*(b for answer in answers for b in answer), *working))

    def as_data(self) -> dict[str, Any]:
        return {"minimum": self.minimum.as_data(), "maximum": self.maximum.as_data()}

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
        answers = [b for part in both for b in part.blocks if not isinstance(b, Section)]
        working = [b for part in both for b in part.blocks if isinstance(b, Section)]
        return Document((*dict.fromkeys(answers), *working))

    def as_data(self) -> dict[str, Any]:
        return {"minimum": self.minimum.as_data(), "maximum": self.maximum.as_data()}

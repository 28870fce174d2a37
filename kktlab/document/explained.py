"""What every result can do: describe itself in any format."""

import json
from abc import ABC, abstractmethod
from typing import Any

from kktlab.document.tree import Document


class Explained(ABC):
    """A result that gives its document and its data, and gets every format in return."""

    @abstractmethod
    def document(self) -> Document:
        """Return the answer and the working."""

    @abstractmethod
    def as_data(self) -> dict[str, Any]:
        """Return the attributes as plain data, for JSON."""

    def render(self, format: str = "text") -> str:
        """Return the result as text, markdown, latex, html or json."""
        if format == "json":
            return json.dumps(self.as_data(), indent=2)
        return repr(self.document())

    def __str__(self) -> str:
        return self.render()

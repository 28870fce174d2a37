"""What every result can do: describe itself in any format."""

import json
import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kktlab.document.text import text_for, to_text
from kktlab.document.tree import Document
from kktlab.errors import UnsupportedError
from kktlab.files import replacing

FORMATS = {
    "text": (".txt",),
    "markdown": (".md", ".markdown"),
    "latex": (".tex",),
    "html": (".html", ".htm"),
    "json": (".json",),
}

# Results lie below the layer that draws them, so the public face hands that layer in here.
ILLUSTRATORS: list[Callable[["Explained"], str]] = []


class Explained(ABC):
    """A result that gives its document and its data, and gets every format in return."""

    def __init_subclass__(cls) -> None:
        # A dataclass writes a __repr__ of its fields unless the class itself already has one.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def document(self) -> Document:
        """Return the answer and the working."""

    @abstractmethod
    def as_data(self) -> dict[str, Any]:
        """Return the attributes as plain data, for JSON."""

    def html_figure(self) -> str:
        """Return HTML for the page to show after the answer. It is trusted, so not escaped."""
        return "".join(illustrate(self) for illustrate in ILLUSTRATORS)

    def render(self, format: str = "text", *, figure: str | None = None) -> str:
        """Return the result as text, markdown, latex, html or json.

        `figure` is trusted HTML that takes the place of `html_figure()` on the page.
        """
        match checked_format(format):
            case "json":
                return json.dumps(_finite(self.as_data()), indent=2, allow_nan=False)
            case "markdown":
                from kktlab.document.markdown import to_markdown

                return to_markdown(self.document())
            case "latex":
                from kktlab.document.latex import to_latex

                return to_latex(self.document())
            case "html":
                from kktlab.document.html import to_html

                return to_html(self.document(), self.html_figure() if figure is None else figure)
        return to_text(self.document())

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, figure: str | None = None
    ) -> None:
        """Write the result to a .txt, .md, .tex, .html or .json file, whole or not at all."""
        rendered = self.render(format or format_of(path), figure=figure)
        with replacing(path) as scratch:
            scratch.write_text(rendered + "\n", encoding="utf-8")

    def __str__(self) -> str:
        return text_for(self.document(), sys.stdout)

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        """Jupyter typesets the mathematics in Markdown."""
        return self.render("markdown")


def checked_format(format: str) -> str:
    if format not in FORMATS:
        raise UnsupportedError(f"There is no format '{format}'. Choose from {', '.join(FORMATS)}.")
    return format


def format_of(path: str | os.PathLike[str]) -> str:
    """Return the format that a file's suffix names."""
    for format, suffixes in FORMATS.items():
        if Path(path).suffix.lower() in suffixes:
            return format
    known = ", ".join(suffixes[0] for suffixes in FORMATS.values())
    raise UnsupportedError(f"Cannot tell the format of {path}. End its name with one of {known}.")


def _finite(data: object) -> object:
    """JSON has no infinity and no NaN, so they become null."""
    if isinstance(data, dict):
        return {key: _finite(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_finite(value) for value in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data

"""Steps as data, and their renderers."""

from kktlab.document.explained import Explained
from kktlab.document.tree import (
    Block,
    Display,
    Document,
    Formula,
    Inline,
    Math,
    Matrix,
    Section,
    Sentence,
    Step,
    Table,
    listing,
    say,
)

__all__ = [
    "Block",
    "Display",
    "Document",
    "Explained",
    "Formula",
    "Inline",
    "Math",
    "Matrix",
    "Section",
    "Sentence",
    "Step",
    "Table",
    "listing",
    "say",
]

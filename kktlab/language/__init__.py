"""The problem language: text, in the spellings that people use, to the model and back.

Text passes through scanner, brackets, idioms and words (tokens), grammar.lark (a tree), and then
clauses, declarations and expressions (the model). `reading` runs them in turn.
"""

from kktlab.language.fragments import read_constraints, read_expression, read_relations
from kktlab.language.objects import from_objects
from kktlab.language.reading import read, read_file
from kktlab.language.writing import write

__all__ = [
    "from_objects",
    "read",
    "read_constraints",
    "read_expression",
    "read_file",
    "read_relations",
    "write",
]

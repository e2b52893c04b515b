"""From LaTeX to terms, in two passes: `parse` makes a syntax tree, and a `Scope` gives it meaning."""

from symrisk.reading.parser import is_clause, parse
from symrisk.reading.readings import Readings
from symrisk.reading.scope import Scope, read_problem
from symrisk.reading.syntax import Name, Node, Tag, indexed, mentions, name_of, walk

__all__ = [
    "Tag",
    "Name",
    "Node",
    "Readings",
    "Scope",
    "indexed",
    "is_clause",
    "mentions",
    "name_of",
    "parse",
    "read_problem",
    "walk",
]

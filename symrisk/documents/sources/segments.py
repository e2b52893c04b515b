"""What a document is cut into, whatever its format."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from symrisk.documents.sources.text import Excerpt


class Part(Enum):
    PROSE = auto()
    INLINE = auto()
    DISPLAY = auto()
    COMMENT = auto()  # what follows "symrisk:"
    HEADING = auto()
    OPEN = auto()  # of a block; every block is closed, the innermost first
    CLOSE = auto()


class Block(Enum):
    THEOREM = auto()
    PROOF = auto()
    DEFINITION = auto()
    ASSUMPTION = auto()
    EXAMPLE = auto()
    EXERCISE = auto()
    SOLUTION = auto()
    REMARK = auto()  # also a note, a callout or a footnote
    ITEM = auto()  # of a list, or a row of a table
    SLIDE = auto()


class Segment(NamedTuple):
    part: Part
    excerpt: Excerpt
    trouble: str = ""  # why this formula cannot be checked
    block: Block | None = None  # that opens or closes
    level: int = 0  # of a heading, from 1

"""When a printed piece needs brackets."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple


class Level(IntEnum):
    """How tightly a piece holds together."""

    LOOSE = 0  # statements, and operators that reach to the relation sign
    SUM = 1
    QUOTIENT = 2  # a/b
    OPEN = 3  # ends in an operator such as Σ, which would take in a factor after it
    PRODUCT = 4
    POWER = 5  # has a superscript, or is a built-up fraction
    CALL = 6  # tr(A), whose square could be misread
    ATOM = 7


class Printed(NamedTuple):
    written: str
    level: Level = Level.ATOM

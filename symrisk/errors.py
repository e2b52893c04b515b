"""The ways a call can fail. False, undecided and unreadable never share a type."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from symrisk.console import printable


@dataclass(frozen=True)
class Place:
    """The characters `start:end` of a formula."""

    text: str
    start: int
    end: int

    def marked(self, width: int = 100) -> str:
        """The formula on one line, cut to `width` around the place, with carets below."""
        line = "".join(" " if character.isspace() else character for character in self.text)
        first = max(0, min(self.start - width // 4, len(line) - width))
        carets = max(1, min(self.end, first + width) - self.start)
        return f"{line[first : first + width]}\n{' ' * (self.start - first)}{'^' * carets}"


class SymriskError(Exception):
    """A cause, and the place in the input if there is one."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        marked = self.place.marked().split("\n") if self.place else []
        return printable("\n    ".join([self.cause, *marked]))

    def __reduce__(self) -> tuple[Any, ...]:
        """Python would call the constructor again with the cause alone, and a subclass may need more."""
        return _unbuilt, (type(self), self.args), self.__dict__


def _unbuilt(kind: type[SymriskError], arguments: tuple[Any, ...]) -> SymriskError:
    return kind.__new__(kind, *arguments)


class InputError(SymriskError, ValueError):
    """The input cannot be used as it stands."""


class ReadError(InputError):
    """A formula does not parse, or uses notation outside the language."""


class IllFormed(InputError):
    """A formula was read, and has no meaning."""


class ShapeError(IllFormed):
    """Shapes do not fit."""


class LimitError(InputError):
    """The input is past a stated limit of size or nesting."""


class Undecided(SymriskError):
    """A method does not apply. This says nothing about whether the claim is true."""


class BudgetSpent(SymriskError):
    """The work allowed for a call, or for one part of it, is used up."""

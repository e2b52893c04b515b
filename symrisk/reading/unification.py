"""Making sizes equal, by union-find."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Size = TypeVar("Size", bound=Hashable)


class Unifier(Generic[Size]):
    """Classes of equal sizes. The firmest member of a class stands for it."""

    def __init__(self, firmness: Callable[[Size], int]) -> None:
        self.firmness = firmness
        self.parents: dict[Size, Size] = {}

    def root(self, size: Size) -> Size:
        path = []
        while size in self.parents:
            path.append(size)
            size = self.parents[size]
        self.parents.update(dict.fromkeys(path, size))
        return size

    def roots(self, first: Size, second: Size) -> tuple[Size, Size]:
        """The root that would give way, and then the other."""
        first, second = self.root(first), self.root(second)
        return (second, first) if self.firmness(second) < self.firmness(first) else (first, second)

    def join(self, low: Size, high: Size) -> None:
        """Of two different roots."""
        self.parents[low] = high

"""The rank and the pseudoinverse of a matrix with symbols. For numbers, see `kernel.rational_matrices`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

M = TypeVar("M")


class Decell(NamedTuple, Generic[M]):
    """Wherever `minors` is not 0, S has this rank and S⁺ = Sᵀ·`core`/`minors`. Elsewhere its rank is less."""

    rank: int
    core: M
    minors: M


def decell(pairs: Iterable[tuple[M, M]], is_zero: Callable[[M], bool]) -> Decell[M] | None:
    """From the pairs that `leverrier` gives for SSᵀ. None if S is 0."""
    found = None
    for order, (core, minors) in enumerate(pairs, 1):
        if is_zero(minors):
            break
        found = Decell(order, core, minors)
    return found

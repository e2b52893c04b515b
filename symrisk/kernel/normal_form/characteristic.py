"""The characteristic polynomial of a matrix over any commutative ring that contains the rationals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Protocol, Self, TypeVar


class Algebra(Protocol):
    """Matrices and their scalars, in one type."""

    def __add__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...
    def __neg__(self) -> Self: ...


M = TypeVar("M", bound=Algebra)


def leverrier(
    square: M, identity: M, size: int, trace_over: Callable[[M, int], M], tidy: Callable[[M], M] = lambda m: m
) -> Iterator[tuple[M, M]]:
    """Faddeev and LeVerrier's pairs (Bₖ, cₖ), from k = 1. `trace_over(A, k)` is tr(A)/k.

    cₖ is the sum of the principal minors of order k. The last pair is the adjugate and the determinant.
    For the matrix SSᵀ, the last k with cₖ ≠ 0 is the rank of S, and S⁺ = SᵀBₖ/cₖ (Decell's formula).
    """
    step = identity
    for order in range(1, size + 1):
        product = square * step
        minors = trace_over(product, order)
        yield step, minors
        step = tidy(minors * identity + -product)

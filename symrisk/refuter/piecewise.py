"""Piecewise rational functions of one variable, and the points that cut the line into their pieces."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cmp_to_key
from typing import Generic, TypeVar

from flint import fmpq, fmpq_poly

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import scalars
from symrisk.refuter.failures import Unsure
from symrisk.refuter.scalars import NIL, Extension, Scalar

_MOST_DEGREE = 40
_MOST_ROUNDS = 8
Result = TypeVar("Result")


@dataclass
class CutLine:
    """Signs are read at `probe`. Each polynomial whose roots could change the formula goes into `cuts`."""

    probe: fmpq = NIL
    cuts: list[fmpq_poly] = field(default_factory=list)
    level: int = field(default_factory=scalars.next_level)

    def variable(self) -> RationalCurve:
        return RationalCurve(self, fmpq_poly([0, 1]), fmpq_poly([1]))

    def cut(self, polynomial: fmpq_poly) -> None:
        spend(10 + 5 * polynomial.length())
        for factor, _ in polynomial.factor()[1] if polynomial.degree() > 0 else ():
            monic = factor / factor.leading_coefficient()
            if monic not in self.cuts:
                self.cuts.append(monic)

    def cut_at_zeros(self, number: Scalar) -> None:
        if isinstance(number, RationalCurve):
            self.cut(number.top)

    def points(self) -> list[Scalar]:
        roots = [point for cut in self.cuts for point in _real_roots(cut)]
        return sorted(roots, key=cmp_to_key(_order))


def _order(first: Scalar, second: Scalar) -> int:
    return scalars.sign(first - second)


class RationalCurve(Extension):
    """A rational function that is not constant, in lowest terms."""

    __slots__ = ("bottom", "level", "line", "top")

    def __init__(self, line: CutLine, top: fmpq_poly, bottom: fmpq_poly) -> None:
        self.line, self.top, self.bottom, self.level = line, top, bottom, line.level

    def _pair(self, other: Scalar) -> tuple[Scalar, Scalar]:
        if self.is_peer(other):
            return other.top, other.bottom
        if isinstance(other, fmpq | int):
            return other, 1
        raise Undecided("a function of one variable has irrational coefficients")

    def _reduced(self, top: fmpq_poly, bottom: fmpq_poly) -> Scalar:
        degree = max(top.degree(), bottom.degree())
        spend(6 + degree * degree)
        if degree > _MOST_DEGREE:
            raise Undecided("a rational function has too high a degree")
        shared = top.gcd(bottom) * bottom.leading_coefficient()
        top, bottom = top // shared, bottom // shared
        return top[0] if top.degree() < 1 and bottom.degree() < 1 else RationalCurve(self.line, top, bottom)

    def plus(self, other: Scalar) -> Scalar:
        top, bottom = self._pair(other)
        return self._reduced(self.top * bottom + self.bottom * top, self.bottom * bottom)

    def times(self, other: Scalar) -> Scalar:
        top, bottom = self._pair(other)
        return self._reduced(self.top * top, self.bottom * bottom)

    def inverse(self) -> Scalar:
        self.line.cut(self.top)
        return self._reduced(self.bottom, self.top)

    def sign(self) -> int:
        self.line.cut(self.top)
        # If the probe is itself a root, the new cut has the piece examined again.
        return scalars.sign((self.top * self.bottom)(self.line.probe)) or 1

    def slope(self) -> fmpq_poly:
        """A polynomial with the sign of the derivative."""
        return self.top.derivative() * self.bottom - self.top * self.bottom.derivative()

    def limit(self, point: Scalar | None) -> Scalar | None:
        """None stands for infinity, both as the point and as the result."""
        if point is None:
            degree = self.bottom.degree()
            return None if self.top.degree() > degree else self.top[degree] / self.bottom[degree]
        bottom = _at(self.bottom, point)
        return None if scalars.is_zero(bottom) else _at(self.top, point) * scalars.inverse(bottom)


def _at(polynomial: fmpq_poly, point: Scalar) -> Scalar:
    result = NIL
    for coefficient in reversed(polynomial.coeffs()):
        result = result * point + coefficient
    return result


def _real_roots(monic: fmpq_poly) -> list[Scalar]:
    """Of an irreducible polynomial."""
    if monic.degree() == 1:
        return [-monic[0]]
    if monic.degree() == 2:
        middle = -monic[1] / 2
        square = middle * middle - monic[0]
        return [middle + scalars.root(square) * side for side in (-1, 1)] if square > 0 else []
    spend(100 * monic.degree() ** 2)
    return [point.real for point, _ in monic.complex_roots() if point.imag.is_zero()]


def between(left: Scalar | None, right: Scalar | None) -> fmpq:
    """A simple rational in an open interval, whose missing ends are infinite."""
    if left is None:
        return NIL if right is None else fmpq(scalars.approximate(right).ceil() - 2)
    if right is None:
        return fmpq(scalars.approximate(left).floor() + 2)
    middle = (scalars.approximate(left) + scalars.approximate(right)) / 2
    for bits in range(scalars.PRECISION):
        spend(4)
        guess = fmpq((middle * 2**bits + scalars.HALF).floor(), 2**bits)
        if scalars.sign(guess - left) > 0 and scalars.sign(right - guess) > 0:
            return guess
    raise Unsure("two roots are too close to separate")


@dataclass(frozen=True)
class LinePiece(Generic[Result]):
    left: Scalar | None
    right: Scalar | None
    probe: fmpq
    result: Result


def pieces(examine: Callable[[CutLine], Result]) -> list[LinePiece[Result]]:
    """Split the line into open intervals, until `examine` asks for no further cut in any of them."""
    line = CutLine()
    for _ in range(_MOST_ROUNDS):
        known, ends = len(line.cuts), [None, *line.points(), None]
        found = []
        for left, right in zip(ends, ends[1:], strict=False):
            line.probe = between(left, right)
            found.append(LinePiece(left, right, line.probe, examine(line)))
        if len(line.cuts) == known:
            return found
    raise Undecided("a function has too many pieces")

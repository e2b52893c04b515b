"""Truncated Laurent series in a small positive ε, which give derivatives and limits exactly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import factorial
from typing import Any

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import scalars
from symrisk.refuter.failures import Unsure
from symrisk.refuter.scalars import NIL, UNIT, Extension, Scalar, is_zero


@dataclass
class Approach:
    """How a variable nears a point. If `smooth`, each step has to be analytic at the point itself."""

    order: int
    smooth: bool
    parity: int = 0  # of an integer on its way to infinity
    parity_matters: bool = False
    level: int = field(default_factory=scalars.next_level)

    def small(self) -> Series:
        return Series(self, 1, [UNIT] + [NIL] * (self.order - 1))

    def negligible(self) -> Series:
        """Something that vanishes faster than every power of ε."""
        return Series(self, self.order, [])


class Series(Extension):
    """ε^low·(c₀ + c₁ε + …), with an error of the order of the first power that is not listed."""

    __slots__ = ("approach", "coefficients", "level", "low")

    def __init__(self, approach: Approach, low: int, coefficients: list[Scalar]) -> None:
        spend(3 + len(coefficients))
        zeros = next((k for k, c in enumerate(coefficients) if not is_zero(c)), len(coefficients))
        self.approach, self.level = approach, approach.level
        self.low, self.coefficients = low + zeros, coefficients[zeros:]

    @property
    def high(self) -> int:
        return self.low + len(self.coefficients)

    def coefficient(self, exponent: int) -> Scalar:
        if exponent >= self.high:
            raise Unsure("a series is not known to enough terms")
        return self.coefficients[exponent - self.low] if exponent >= self.low else NIL

    def plus(self, other: Scalar) -> Scalar:
        if not self.is_peer(other):
            other = Series(self.approach, 0, [other] + [NIL] * (self.high - 1))
        high = min(self.high, other.high)
        low = min(self.low, other.low, high)
        return Series(
            self.approach, low, [self.coefficient(k) + other.coefficient(k) for k in range(low, high)]
        )

    def times(self, other: Scalar) -> Scalar:
        if not self.is_peer(other):
            return Series(self.approach, self.low, [c * other for c in self.coefficients])
        mine, theirs = self.coefficients, other.coefficients
        length = min(len(mine), len(theirs))
        spend(length * length // 2)
        terms = [sum((mine[j] * theirs[k - j] for j in range(k + 1)), NIL) for k in range(length)]
        return Series(self.approach, self.low + other.low, terms)

    def _leading(self) -> Scalar:
        if not self.coefficients or (self.approach.smooth and self.low):
            raise Unsure("a function may not be smooth at this point")
        return self.coefficients[0]

    def sign(self) -> int:
        return scalars.sign(self._leading())

    def inverse(self) -> Scalar:
        first = scalars.inverse(self._leading())
        terms = [first]
        for k in range(1, len(self.coefficients)):
            spend(k)
            terms.append(-first * sum((self.coefficients[j] * terms[k - j] for j in range(1, k + 1)), NIL))
        return Series(self.approach, -self.low, terms)

    def apply(self, function: Any, *constants: fmpq) -> Scalar:
        if isinstance(function, scalars.Analytic):
            return self._analytic(function)
        rules: dict[Any, Any] = {
            scalars.exp: self._exp,
            scalars.log: self._log,
            scalars.root: self._root,
        }
        return rules[function](*constants) if function in rules else super().apply(function)

    def _composed(self, taylor: Sequence[Scalar], tail: list[Scalar]) -> Scalar:
        """Σ taylor[k]·hᵏ for h = ε·(tail[0] + tail[1]·ε + …)."""
        step = Series(self.approach, 1, tail)
        result = Series(self.approach, 0, [])
        for weight in reversed(taylor):
            result = result * step + weight
        return result

    def _relative_tail(self) -> list[Scalar]:
        scale = scalars.inverse(self._leading())
        return [c * scale for c in self.coefficients[1:]]

    def _analytic(self, function: scalars.Analytic) -> Scalar:
        if self.low < 0:
            raise Undecided("the argument of a function grows without bound")
        point = self.coefficient(0)
        higher = (function.derivative(point, k) * fmpq(1, factorial(k)) for k in range(1, self.high))
        return self._composed([function(point), *higher], [self.coefficient(k) for k in range(1, self.high)])

    def _exp(self) -> Scalar:
        if self.low < 0:
            if self.sign() > 0:
                raise Undecided("an exponential grows without bound")
            return self.approach.negligible()
        taylor = [fmpq(1, factorial(k)) for k in range(self.high)]
        tail = [self.coefficient(k) for k in range(1, self.high)]
        return self._composed(taylor, tail) * scalars.exp(self.coefficient(0))

    def _log(self) -> Scalar:
        constant = scalars.log(self._leading())
        if self.low:
            raise Undecided("a logarithm grows without bound")
        taylor = [constant, *(fmpq((-1) ** (k + 1), k) for k in range(1, self.high))]
        return self._composed(taylor, self._relative_tail())

    def _root(self, exponent: fmpq) -> Scalar:
        if not self.coefficients and not self.approach.smooth:
            raise Undecided("a root is taken of a quantity that vanishes to high order")
        factor, low = scalars.root(self._leading(), exponent), self.low * exponent
        if low.q != 1:
            raise Undecided("a series has fractional powers")
        taylor = [UNIT]
        for k in range(1, len(self.coefficients)):
            taylor.append(taylor[-1] * (exponent - k + 1) / k)
        unit = self._composed(taylor, self._relative_tail())
        return Series(self.approach, unit.low + int(low.p), unit.coefficients) * factor

    def is_unbounded(self) -> bool:
        return self.low < 0 and self.sign() != 0

    def step_parity(self) -> int:
        """The parity of a·t + b, where t is the integer 1/ε."""
        slope, offset = self.coefficient(-1), self.coefficient(0)
        whole = scalars.is_integer(slope) and scalars.is_integer(offset)
        if self.low != -1 or not whole or not all(map(is_zero, self.coefficients[2:])):
            raise Undecided("a count of steps is not a whole multiple of the limit's variable")
        if slope < 0:
            raise Undecided("a count of steps is negative")
        return int(slope.p * self.approach.parity + offset.p) % 2

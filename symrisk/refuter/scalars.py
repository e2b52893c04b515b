"""Scalars: rationals, sums of square roots, balls, and the extensions built over them.

Results fall back to `fmpq` whenever they are rational. A ball is used only where no exact form is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from math import gcd
from typing import Any

from flint import arb, fmpq, fmpz

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.precision import precision
from symrisk.refuter.failures import Undefined, Unsure

Scalar = Any  # fmpq, arb or Extension
NIL, UNIT, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
PRECISION = 160
MOST_BITS = 400_000
_MOST_FACTORED_BITS = 64
_MOST_ROOTS = 16

# An extension made later takes the earlier ones as coefficients. Only the order of levels matters.
next_level = count(1).__next__


class Extension:
    """A scalar whose coefficients are scalars of lower level."""

    __slots__ = ()
    level: float

    def plus(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def times(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def inverse(self) -> Scalar:
        raise NotImplementedError

    def sign(self) -> int:
        raise Undecided("the sign of an unknown is needed")

    def apply(self, function: Any, *constants: fmpq) -> Scalar:
        """The value of `absolute`, `exp`, `log`, `root` or an `Analytic` function here."""
        if function is absolute:
            return self * self.sign()
        raise Undecided("a function of an unknown is needed")

    def is_peer(self, other: Scalar) -> bool:
        return isinstance(other, Extension) and other.level == self.level

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Extension):
            return other.plus(self) if other.level > self.level else self.plus(other)
        return self if is_zero(other) else self.plus(other)

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Extension):
            return other.times(self) if other.level > self.level else self.times(other)
        return NIL if is_zero(other) else self.times(other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Scalar:
        return self.times(-UNIT)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


class Surd(Extension):
    """An irrational Σ c·√k over squarefree k. Such roots are linearly independent, so it is never 0."""

    __slots__ = ("parts",)
    level = 0

    def __init__(self, parts: dict[int, fmpq]) -> None:
        self.parts = parts

    def ball(self) -> arb:
        return sum(arb(radicand).sqrt() * weight for radicand, weight in self.parts.items())

    def plus(self, other: Scalar) -> Scalar:
        if isinstance(other, arb):
            return self.ball() + other
        parts = dict(self.parts)
        for radicand, weight in _parts(other).items():
            parts[radicand] = parts.get(radicand, NIL) + weight
        return _surd(parts)

    def times(self, other: Scalar) -> Scalar:
        if isinstance(other, arb):
            return self.ball() * other
        parts: dict[int, fmpq] = {}
        for first, weight in self.parts.items():
            for second, factor in _parts(other).items():
                shared = gcd(first, second)
                radicand = first * second // shared**2
                parts[radicand] = parts.get(radicand, NIL) + weight * factor * shared
        return _surd(parts)

    def inverse(self) -> Scalar:
        prime = int(fmpz(max(self.parts)).factor()[0][0])
        conjugate = Surd({k: -weight if k % prime == 0 else weight for k, weight in self.parts.items()})
        return conjugate * inverse(self * conjugate)

    def sign(self) -> int:
        return sign(self.ball())

    def apply(self, function: Any, *constants: fmpq) -> Scalar:
        return self * self.sign() if function is absolute else function(self.ball(), *constants)


def _parts(number: Scalar) -> dict[int, fmpq]:
    return number.parts if isinstance(number, Surd) else {1: fmpq(number)}


def _surd(parts: dict[int, fmpq]) -> Scalar:
    spend(2 + 2 * len(parts))
    kept = {radicand: weight for radicand, weight in parts.items() if weight}
    if kept.keys() <= {1}:
        return kept.get(1, NIL)
    return Surd(kept) if len(kept) <= _MOST_ROOTS else Surd(kept).ball()


def precise() -> Any:
    """A context in which balls are computed to `PRECISION` bits."""
    return precision(PRECISION)


def is_zero(number: Scalar) -> bool:
    """Whether it is known to be exactly 0."""
    if isinstance(number, Extension):
        return False
    return number.is_zero() if isinstance(number, arb) else not number


def is_exact(number: Scalar) -> bool:
    return isinstance(number, fmpq | Surd)


def is_integer(number: Scalar) -> bool:
    return isinstance(number, fmpq) and number.q == 1


def integer(number: Scalar, role: str) -> int:
    if is_integer(number):
        return int(number.p)
    raise (Undefined if is_exact(number) else Undecided)(f"{role} is not a definite integer")


def ball(number: Scalar) -> arb:
    if isinstance(number, Surd):
        return number.ball()
    if isinstance(number, Extension):
        raise Undecided("a definite number is needed")
    return arb(number)


def approximate(number: Scalar) -> fmpq:
    """The number if it is rational, and otherwise the middle of its ball."""
    if isinstance(number, fmpq):
        return number
    middle = ball(number).mid()
    if not middle.is_finite() or abs(middle.man_exp()[1]) > MOST_BITS:
        raise Unsure("a number is too large or too small to write out")
    mantissa, exponent = middle.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def sign(number: Scalar) -> int:
    if isinstance(number, Extension):
        return number.sign()
    if number > 0:
        return 1
    if number < 0:
        return -1
    if is_zero(number):
        return 0
    raise Unsure("two numbers agree to many digits, and cannot be compared exactly")


def inverse(number: Scalar) -> Scalar:
    if isinstance(number, Extension):
        return number.inverse()
    if sign(number) == 0:
        raise Undefined("a denominator is 0")
    return UNIT / number


def absolute(number: Scalar) -> Scalar:
    return number.apply(absolute) if isinstance(number, Extension) else abs(number)


def exp(number: Scalar) -> Scalar:
    if isinstance(number, Extension):
        return number.apply(exp)
    spend(5)
    return UNIT if is_zero(number) else arb(number).exp()


def log(number: Scalar) -> Scalar:
    if isinstance(number, Extension):
        return number.apply(log)
    if sign(number) <= 0:
        raise Undefined("a logarithm is taken of a number that is not positive")
    spend(5)
    return NIL if number == 1 else arb(number).log()


@dataclass(frozen=True)
class Analytic:
    """A function that has a Taylor series at each point where it is defined."""

    enclose: Callable[[arb], arb]  # raises Undefined outside the domain
    derivative: Callable[[Scalar, int], Scalar]  # of an order of 1 or more, at a point
    exact: Mapping[fmpq, fmpq]  # its rational values at rational points

    def __call__(self, number: Scalar) -> Scalar:
        if isinstance(number, Extension):
            return number.apply(self)
        spend(5)
        point = NIL if is_zero(number) else number
        return (
            self.exact[point] if isinstance(point, fmpq) and point in self.exact else self.enclose(arb(point))
        )


def root(number: Scalar, exponent: fmpq = HALF) -> Scalar:
    """A power whose exponent is a proper fraction or any other rational that is not an integer."""
    if isinstance(number, Extension):
        return number.apply(root, exponent)
    side = sign(number)
    if side < 0:
        raise (Unsure if exponent.q % 2 else Undefined)("a root is taken of a negative number")
    if side == 0:
        return NIL if exponent > 0 else inverse(NIL)
    exact = _rational_root(number, int(exponent.q)) if isinstance(number, fmpq) else None
    return exp(log(number) * exponent) if exact is None else whole_power(exact, int(exponent.p))


def _rational_root(number: fmpq, degree: int) -> Scalar | None:
    if degree > PRECISION:
        return None
    spend(10)
    guess = fmpq(number.p.root(degree), number.q.root(degree))
    if guess**degree == number:
        return guess
    product = number.p * number.q
    if degree != 2 or product.bit_length() > _MOST_FACTORED_BITS:
        return None
    spend(product.bit_length())
    radicand = fmpz(1)
    for prime, times in product.factor():
        radicand *= prime ** (times % 2)
    return Surd({int(radicand): fmpq((product // radicand).isqrt(), number.q)})


def check_size(number: Scalar, growth: int = 1) -> None:
    """Charge for a number that is about to become `growth` times as long."""
    for weight in _parts(number).values() if is_exact(number) else ():
        bits = (weight.height_bits() - 1) * growth
        if bits > MOST_BITS:
            raise Undecided("a number has too many digits")
        spend(bits // 200)


def whole_power(base: Scalar, exponent: int) -> Scalar:
    if exponent < 0:
        return whole_power(inverse(base), -exponent)
    check_size(base, exponent)
    if exponent < 2:
        return base if exponent else UNIT
    if exponent.bit_length() > _MOST_FACTORED_BITS:
        raise Undecided("an exponent is too large")
    half = whole_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if isinstance(exponent, fmpq):
        return whole_power(base, int(exponent.p)) if exponent.q == 1 else root(base, exponent)
    try:
        return exp(log(base) * exponent)
    except Undefined:
        raise Unsure("a power has a base that is not positive and an inexact exponent") from None

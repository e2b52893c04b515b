"""Rigorous bounds on a function for all t ≥ T, which enclose the tail of an integral or a series."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from flint import arb, fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import curves, scalars, special_functions
from symrisk.refuter.curves import Composite, PolynomialCurve
from symrisk.refuter.functions import EXACT_FUNCTIONS
from symrisk.refuter.scalars import HALF, NIL, UNIT, Scalar

_NO_BOUND = "the tail of an integral or a series could not be bounded"
_ZERO, _ONE = arb(0), arb(1)


@dataclass(frozen=True)
class Tail:
    """For each t ≥ `start`, the value is c·t^power·exp(r·t^degree + growth·t·log t).

    Here c is some number in the ball `scale`, and r some number in the ball `rate`. Both may vary with t.
    """

    start: arb
    scale: arb
    power: fmpq = NIL
    rate: arb = _ZERO
    degree: fmpq = NIL
    growth: fmpq = NIL

    @property
    def is_power(self) -> bool:
        return self.rate.is_zero() and not self.growth

    def constant(self, value: arb) -> Tail:
        return Tail(self.start, value)

    def decay(self, power: fmpq) -> arb:
        """The values of a power of t that is not positive."""
        return _ZERO.union(self.start ** arb(power)) if power else _ONE

    def _rate_at(self, degree: fmpq) -> arb:
        return self.rate * self.decay(self.degree - degree)

    def __mul__(self, other: Tail) -> Tail:
        degree = max(self.degree, other.degree)
        rate = self._rate_at(degree) + other._rate_at(degree)
        degree = NIL if rate.is_zero() else degree
        scale, power = self.scale * other.scale, self.power + other.power
        return Tail(self.start, scale, power, rate, degree, self.growth + other.growth)

    def __add__(self, other: Tail) -> Tail:
        for main, small in ((self, other), (other, self)):
            unit = replace(main, scale=_ONE)
            share = (small * unit.raised(-UNIT)).values()
            if share.is_finite():
                return replace(main, scale=main.scale + share)
        degree, growth = max(self.degree, other.degree), max(self.growth, other.growth)
        rate = self._rate_at(degree).union(other._rate_at(degree))
        scale = arb(0, (abs(self.scale) + abs(other.scale)).upper())
        return Tail(self.start, scale, max(self.power, other.power), rate, degree, growth)

    def raised(self, exponent: fmpq) -> Tail:
        if not (self.scale > 0 or (exponent == -1 and self.scale < 0)):
            raise Undecided(_NO_BOUND)
        scale = 1 / self.scale if exponent == -1 else self.scale ** arb(exponent)
        power, rate, growth = (part * exponent for part in (self.power, self.rate, self.growth))
        return Tail(self.start, scale, power, rate, self.degree, growth)

    def values(self) -> arb:
        """A ball that holds every value. It is not finite if they are not known to be bounded."""
        unbounded = arb(0, "inf")
        if self.is_power:
            return self.scale * self.decay(self.power) if self.power <= 0 else unbounded
        if self.growth > 0:
            return unbounded
        above = replace(self, growth=NIL)
        if self.growth:
            above *= Tail(self.start, _ONE, rate=self.start.log() * self.growth, degree=UNIT)
        exponent = above.rate.upper() * self.start ** arb(above.degree)
        if not (exponent < 0 and exponent * above.degree + self.power < 0):  # or else it may still rise
            return unbounded
        return self.scale * _ZERO.union(self.start ** arb(self.power) * exponent.exp())

    def area(self, beyond: arb) -> arb:
        """The integral from a point at or after the start."""
        if self.is_power and self.power < -1:
            return self.scale * beyond ** arb(self.power + 1) / arb(-self.power - 1)
        return replace(self, power=self.power + 2).values() / beyond

    def total(self) -> arb:
        """The sum over the integers after the start, which is one. Each bound used here decreases."""
        return self.area(self.start).union(self.area(self.start + 1))

    def exp(self) -> Tail:
        if self.is_power and self.power > 0:
            return Tail(self.start, _ONE, rate=self.scale, degree=self.power)
        if self.scale < 0 and self.rate > 0:  # as in exp(-eᵗ): the exponent is below a multiple of -t²
            slowness = (Tail(self.start, _ONE, fmpq(2)) * self.raised(-UNIT)).values()
            if slowness.is_finite():
                return Tail(self.start, _ZERO.union(_ONE), rate=-1 / abs(slowness).upper(), degree=fmpq(2))
        return self.constant(self.values().exp())

    def log(self) -> Tail:
        if not self.scale > 0 or self.growth:
            raise Undecided(_NO_BOUND)
        result = self.constant(self.scale.log())
        if self.power:  # log(t)/t^small decreases from exp(1/small) on
            small = fmpq(1, self.start.log().lower().floor().unique_fmpz())
            result += Tail(self.start, self.start.log() * self.decay(-small) * self.power, small)
        return result if self.rate.is_zero() else result + Tail(self.start, self.rate, self.degree)


def _gamma(start: arb, offset: Scalar, slope: Scalar) -> Tail:
    """Γ(slope·t + offset), by Stirling's series. Its first terms fall short of log Γ(u) by under 1/12u."""
    if not (isinstance(offset, fmpq) and isinstance(slope, fmpq) and slope * start > 2 * abs(offset)):
        raise Undecided(_NO_BOUND)
    ratio = _ZERO.union(arb(offset / slope) / start)
    rest = (offset + (offset - HALF) * ratio) / (1 + ratio) - offset
    rest += (offset - HALF) * arb(slope).log() + _ZERO.union(1 / (12 * (slope * start + offset)))
    rate = slope * (arb(slope).log() - 1)
    return Tail(start, rest.exp() * (2 * arb.pi()).sqrt(), offset - HALF, rate, UNIT, slope)


def _wave(enclose: Callable[[arb], arb]) -> Callable[[Tail], Tail]:
    return lambda u: u.constant(enclose(u.values()) if u.values().is_finite() else arb(0, 1))


def _indicator(of_number: Callable[[Scalar], Scalar]) -> Callable[[Tail], Tail]:
    return lambda u: u.constant(_ZERO.union(_ONE) if u.scale.contains(0) else arb(of_number(u.scale)))


_RULES: dict[object, Callable[..., Tail]] = {
    curves.plus: Tail.__add__,
    curves.times: Tail.__mul__,
    scalars.inverse: lambda u: u.raised(-UNIT),
    scalars.root: Tail.raised,
    scalars.exp: Tail.exp,
    scalars.log: Tail.log,
    scalars.absolute: lambda u: replace(u, scale=abs(u.scale)),
}
_BOUNDED = [
    *((EXACT_FUNCTIONS[name], _indicator(EXACT_FUNCTIONS[name])) for name in ("step", "iszero")),
    (EXACT_FUNCTIONS["sin"], _wave(arb.sin)),
    (EXACT_FUNCTIONS["cos"], _wave(arb.cos)),
    (special_functions.NORMAL_CDF, lambda u: u.constant(_ZERO.union(_ONE))),
]


@dataclass(frozen=True)
class Path:
    """The variable as origin + step·t^direction, where the direction is 1 or -1."""

    origin: Scalar
    step: Scalar
    direction: int

    def coefficients(self, polynomial: PolynomialCurve) -> list[Scalar]:
        """In powers of t^direction."""
        moved = curves.horner(
            polynomial.coefficients, PolynomialCurve(polynomial.level, [self.origin, self.step])
        )
        return list(moved.coefficients)


def tail_of(curve: Scalar, level: float, path: Path, start: int) -> Tail:
    """It is also defined for all those t. Raises Undecided where either is not evident."""
    base = Tail(arb(start), _ONE)
    found: dict[int, Tail] = {}
    for part in curves.in_order(curve, level):
        spend(20)
        if isinstance(part, PolynomialCurve) and part.level == level:
            terms = {
                k * path.direction: c for k, c in enumerate(path.coefficients(part)) if not scalars.is_zero(c)
            }
            top = max(terms)
            scale = sum(scalars.ball(c) * base.decay(fmpq(k - top)) for k, c in terms.items())
            tail = Tail(base.start, scale, fmpq(top))
        elif isinstance(part, Composite) and part.level == level:
            tail = _applied(part, path, [found[id(operand)] for operand in part.operands])
        else:
            tail = base.constant(scalars.ball(part))
        if not (tail.scale.is_finite() and tail.rate.is_finite()):
            raise Undecided(_NO_BOUND)
        found[id(part)] = tail
    return found[id(curve)]


def _applied(part: Composite, path: Path, operands: list[Tail]) -> Tail:
    operation, (inner, *_) = part.operation, part.operands
    if operation is special_functions.GAMMA or operation is special_functions.factorial:
        line = path.coefficients(inner) if isinstance(inner, PolynomialCurve) and path.direction > 0 else []
        is_factorial = operation is special_functions.factorial
        if len(line) != 2 or (is_factorial and not all(map(scalars.is_integer, line))):
            raise Undecided(_NO_BOUND)
        return _gamma(operands[0].start, line[0] + int(is_factorial), line[1])
    for known, rule in (*_RULES.items(), *_BOUNDED):
        if operation is known:
            return rule(*operands, *part.constants)
    raise Undecided(_NO_BOUND)

"""Functions of one real variable, recorded while a term is evaluated with the variable left open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import scalars
from symrisk.refuter.scalars import NIL, UNIT, Extension, Scalar

_MOST_DEGREE = 200
Operation = Callable[..., Scalar]


def plus(one: Scalar, other: Scalar) -> Scalar:
    return one + other


def times(one: Scalar, other: Scalar) -> Scalar:
    return one * other


class Curve(Extension):
    """A function that is not constant."""

    __slots__ = ("level",)

    def plus(self, other: Scalar) -> Scalar:
        return Composite(self.level, plus, (self, other))

    def times(self, other: Scalar) -> Scalar:
        return Composite(self.level, times, (self, other))

    def inverse(self) -> Scalar:
        return Composite(self.level, scalars.inverse, (self,))

    def apply(self, function: Operation, *constants: fmpq) -> Scalar:
        return Composite(self.level, function, (self,), constants)


class Composite(Curve):
    """`operation` is one of the refuter's own functions. An operand that is no curve is a constant."""

    __slots__ = ("constants", "operands", "operation")

    def __init__(
        self,
        level: float,
        operation: Operation,
        operands: tuple[Scalar, ...],
        constants: tuple[fmpq, ...] = (),
    ) -> None:
        spend(2)
        self.level, self.operation, self.operands, self.constants = level, operation, operands, constants


class PolynomialCurve(Curve):
    """Kept exact, with its coefficients from the constant up, so that 1 - x is known to vanish at 1."""

    __slots__ = ("coefficients",)

    def __init__(self, level: float, coefficients: Sequence[Scalar]) -> None:
        self.level, self.coefficients = level, coefficients

    def _alike(self, other: Scalar) -> Sequence[Scalar] | None:
        if not self.is_peer(other):
            return [other]
        return other.coefficients if isinstance(other, PolynomialCurve) else None

    def _made(self, coefficients: list[Scalar]) -> Scalar:
        while coefficients and scalars.is_zero(coefficients[-1]):
            coefficients.pop()
        if len(coefficients) > _MOST_DEGREE:
            raise Undecided("a polynomial has too high a degree")
        return PolynomialCurve(self.level, coefficients) if coefficients[1:] else sum(coefficients, NIL)

    def plus(self, other: Scalar) -> Scalar:
        theirs = self._alike(other)
        if theirs is None:
            return super().plus(other)
        spend(len(theirs))
        return self._made([a + b for a, b in zip_longest(self.coefficients, theirs, fillvalue=NIL)])

    def times(self, other: Scalar) -> Scalar:
        theirs = self._alike(other)
        if theirs is None:
            return super().times(other)
        spend(len(theirs) * len(self.coefficients))
        product = [NIL] * (len(theirs) + len(self.coefficients) - 1)
        for i, mine in enumerate(self.coefficients):
            for j, coefficient in enumerate(theirs):
                product[i + j] = product[i + j] + mine * coefficient
        return self._made(product)


def new_variable() -> PolynomialCurve:
    return PolynomialCurve(scalars.next_level(), [NIL, UNIT])


def horner(coefficients: Sequence[Scalar], point: Scalar) -> Scalar:
    value = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = value * point + coefficient
    return value


def in_order(curve: Scalar, level: float) -> list[Scalar]:
    """The distinct parts of a curve, operands first. Constants are among them."""
    done: dict[int, Scalar] = {}
    pending = [curve]
    while pending:
        part = pending[-1]
        is_own = isinstance(part, Composite) and part.level == level
        waiting = [operand for operand in part.operands if id(operand) not in done] if is_own else []
        if waiting:
            pending += waiting
        else:
            done.setdefault(id(part), pending.pop())
    return list(done.values())

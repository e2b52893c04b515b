"""Optima of concrete rational functions that lie at a root with no simple formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from symrisk.kernel.isolation import hull, rational_function
from symrisk.kernel.optima import is_least
from symrisk.kernel.univariate import fraction, isolated_roots, narrowed, slope_of
from symrisk.language import ZERO, Term, build

_BITS = 24  # of the isolating interval. The point inside it has twice as many.


def polynomial(coefficients: Sequence[int], variable: Term) -> Term:
    """From the coefficients, with the constant first, as a person writes it."""
    parts = []
    for degree, number in reversed(list(enumerate(coefficients))):
        if number == 0:
            continue
        factors = [] if abs(number) == 1 and degree > 0 else [build.number(abs(number))]
        if degree > 0:
            factors.append(variable if degree == 1 else build.power(variable, degree))
        size = build.multiply(*factors)
        parts.append(build.negate(size) if number < 0 else size)
    return build.add(*parts or [build.number(0)])


@dataclass(frozen=True)
class Root:
    """`symbol` stands for the one root in (low, high) of an irreducible polynomial."""

    symbol: Term
    coefficients: tuple[int, ...]  # from the constant term up
    low: Fraction
    near: Fraction
    high: Fraction

    def polynomial(self, variable: Term) -> Term:
        return polynomial(self.coefficients, variable)

    @property
    def statements(self) -> tuple[Term, ...]:
        low, high = build.number(self.low), build.number(self.high)
        is_root = build.equation(self.polynomial(self.symbol), ZERO)
        return is_root, build.relation(self.symbol, ">", low), build.relation(self.symbol, "<", high)


def best_root(optimum: Term, symbol: Term) -> Root | None:
    """The best stationary point, if it is a root of degree 3 or more. Raises Rejected on a parameter."""
    variable, objective, *_ = optimum.args
    top, bottom = rational_function(objective, variable)
    slope, direction = slope_of(top, bottom), 1 if is_least(optimum) else -1
    found = []
    for factor, _ in slope.factor()[1]:
        for low, high in isolated_roots(factor, *hull(optimum)):
            if factor.degree() == 1:
                low = high = -factor[0] / factor[1]
            near = narrowed(factor, low, high, 2 * _BITS)[0]
            if bottom(near) != 0:
                found.append((top(near) / bottom(near) * direction, near, factor))
    if not found:
        return None
    _, near, factor = min(found, key=lambda entry: entry[:2])
    if factor.degree() < 3:
        return None
    middle = fraction(near)
    step = Fraction(2) ** (middle.numerator.bit_length() - middle.denominator.bit_length() - _BITS)
    rounded = round(middle / step) * step
    return Root(symbol, tuple(map(int, factor.numer().coeffs())), rounded - step, middle, rounded + step)

"""The refuter's own Γ, ψ, Φ and Φ⁻¹, factorials and binomial coefficients."""

from __future__ import annotations

from functools import cache
from math import comb

from flint import arb, fmpq, fmpq_poly, fmpz

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import scalars
from symrisk.refuter.curves import Curve, horner
from symrisk.refuter.failures import Undefined
from symrisk.refuter.scalars import HALF, NIL, UNIT, Analytic, Scalar
from symrisk.refuter.sparse_polynomials import pointwise

_MOST_FACTORIAL, _MOST_TABULATED = 20_000, 60
_X = fmpq_poly([0, 1])


def _positive(number: arb) -> arb:
    if scalars.sign(number) <= 0:
        raise Undefined("Γ or ψ is taken of a number that is not positive")
    return number


@cache
def polygamma(order: int) -> Analytic:
    """The derivative of ψ of that order."""

    def enclose(number: arb) -> arb:
        if order == 0:
            return _positive(number).digamma()
        return arb(order + 1).zeta(_positive(number)) * fmpz.fac_ui(order) * (-1) ** (order + 1)

    return Analytic(enclose, lambda point, more: polygamma(order + more)(point), exact={})


def _derivative_of_gamma(point: Scalar, order: int) -> Scalar:
    """By Leibniz's rule, from Γ' = Γψ."""
    known = [GAMMA(point)]
    for last in range(order):
        known.append(sum(known[k] * polygamma(last - k)(point) * comb(last, k) for k in range(last + 1)))
    return known[-1]


GAMMA = Analytic(
    lambda number: _positive(number).gamma(),
    _derivative_of_gamma,
    exact={fmpq(k + 1): fmpq(fmpz.fac_ui(k)) for k in range(_MOST_TABULATED)},
)


def _natural(number: Scalar) -> int:
    whole = scalars.integer(number, "the argument of a factorial")
    if whole < 0:
        raise Undefined("a factorial is taken of a negative number")
    if whole > _MOST_FACTORIAL:
        raise Undecided("a factorial has too many digits")
    spend(2 + whole // 20)
    return whole


def factorial(number: Scalar) -> Scalar:
    if isinstance(number, Curve):
        return number.apply(factorial)
    return pointwise(lambda n: fmpq(fmpz.fac_ui(_natural(n))), number)


def binomial(top: Scalar, bottom: Scalar) -> Scalar:
    if isinstance(top, Curve):  # a factorial is bounded far out only where it is defined
        return factorial(top) * scalars.inverse(factorial(bottom) * factorial(top - bottom))
    return pointwise(lambda n, k: fmpq(fmpz.bin_uiui(_natural(n), _natural(k))), top, bottom)


def _normal_density(point: Scalar) -> Scalar:
    return scalars.exp(-point * point * HALF) * (2 * arb.pi()).rsqrt()


def _derivative_of_cdf(point: Scalar, order: int) -> Scalar:
    """It is a polynomial p times φ, and the next one has p' - xp."""
    factor = fmpq_poly([1])
    for _ in range(1, order):
        factor = factor.derivative() - _X * factor
    return horner(factor.coeffs(), point) * _normal_density(point)


def _quantile(number: arb) -> arb:
    if scalars.sign(number) <= 0 or scalars.sign(UNIT - number) <= 0:
        raise Undefined("a normal quantile is taken of a number outside (0, 1)")
    return -(2 * number).erfcinv() * arb(2).sqrt()


def _derivative_of_quantile(point: Scalar, order: int) -> Scalar:
    """At the quantile x, the k-th is a polynomial p over φᵏ, and the next one has p' + kxp."""
    factor, quantile = fmpq_poly([1]), NORMAL_QUANTILE(point)
    for k in range(1, order):
        factor = factor.derivative() + k * _X * factor
    return horner(factor.coeffs(), quantile) * scalars.whole_power(_normal_density(quantile), -order)


NORMAL_CDF = Analytic(lambda number: (-number / arb(2).sqrt()).erfc() / 2, _derivative_of_cdf, {NIL: HALF})
NORMAL_QUANTILE = Analytic(_quantile, _derivative_of_quantile, {HALF: NIL})

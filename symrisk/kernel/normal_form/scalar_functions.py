"""Absolute values, roots, logarithms and powers of scalars. Callers know that each is defined."""

from __future__ import annotations

from fractions import Fraction

import flint

from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Number,
    Poly,
    constant,
    evident_sign,
    make_atom,
    of,
    of_scalars,
    product,
    total,
)
from symrisk.kernel.normal_form.rational_functions import (
    DivisionByZero,
    Factors,
    factorise,
    proper_fractions,
    reciprocal,
)
from symrisk.language import Domain, build

PI = make_atom(Kind.APPLY, data=build.PI, label="pi", sign=Sign.POSITIVE)
_TRIAL_PRIMES = 2000


def _all_factors(scalar: Poly) -> tuple[int, Factors]:
    """The sign of a scalar's number, and its factors with that number's primes among them."""
    number, factors = factorise(scalar)
    for whole, side in ((abs(number.numerator), 1), (number.denominator, -1)):
        if whole > 1:
            primes = flint.fmpz(whole).factor(trial_limit=_TRIAL_PRIMES)
            factors += [(constant(int(prime)), side * int(count)) for prime, count in primes]
    return (number > 0) - (number < 0), factors


def _is_magnitude(base: Poly) -> Atom | None:
    atom = base.atom
    return atom if atom is not None and atom.kind in (Kind.ABS, Kind.EXP) else None


def abs_power(scalar: Poly, exponent: Number = 1) -> Poly:
    """|scalar| to a rational power."""
    sign, factors = _all_factors(scalar)
    if not sign:
        if exponent <= 0:
            raise DivisionByZero("a denominator is always 0")
        return constant(0)
    parts = []
    for base, power in factors:
        atom = _is_magnitude(base) or make_atom(
            Kind.ABS, (base,), sign=max(Sign.NONNEGATIVE, evident_sign(base))
        )
        parts.append(of_scalars([(atom, power * Fraction(exponent))]))
    return product(parts)


def rational_power(scalar: Poly, exponent: Number) -> Poly:
    """A fractional power is that of the absolute value, since it is defined for no negative base."""
    if exponent.denominator != 1:
        return abs_power(scalar, exponent)
    return scalar ** int(exponent) if exponent >= 0 else reciprocal(scalar) ** int(-exponent)


def log_abs(scalar: Poly) -> Poly:
    sign, factors = _all_factors(scalar)
    if not sign:
        raise DivisionByZero("the argument of a logarithm is always 0")
    return total(_log_of_factor(base) * power for base, power in factors)


def _log_of_factor(base: Poly) -> Poly:
    atom = _is_magnitude(base)
    if atom is not None:
        return atom.args[0] if atom.kind is Kind.EXP else log_abs(atom.args[0])
    return of(make_atom(Kind.LOG, (base,), sign=Sign.UNKNOWN if base.number is None else Sign.POSITIVE))


def exp(scalar: Poly) -> Poly:
    parts = []
    for monomial, number in proper_fractions(scalar, lambda _: True).terms.items():
        argument = Poly({monomial: 1})
        atom = argument.atom
        if atom is not None and atom.kind is Kind.LOG:
            parts.append(abs_power(atom.args[0], number))
        else:
            parts.append(of_scalars([(make_atom(Kind.EXP, (argument,), sign=Sign.POSITIVE), number)]))
    return product(parts)


def least_value(atom: Atom) -> int | None:
    """The least value of an atom that is a counting number."""
    if atom.kind is Kind.VARIABLE:
        return {Domain.NATURAL: 0, Domain.SIZE: 1}.get(atom.data.domain)
    return {Kind.INDEX: 1, Kind.RANK: 0}.get(atom.kind)


def is_integer_atom(atom: Atom) -> bool:
    return least_value(atom) is not None or (
        atom.kind is Kind.VARIABLE and atom.data.domain is Domain.INTEGER
    )


def is_integer(scalar: Poly) -> bool:
    return all(
        number.denominator == 1 and all(is_integer_atom(atom) and power > 0 for atom, power in scalars)
        for (scalars, _), number in scalar.terms.items()
    )


def counting_parts(exponent: Poly) -> list[tuple[Poly, int]] | None:
    """An integer as a sum of multiples of 1 and of terms that are 0 or more: 2n is 2(n - 1) + 2."""
    if not is_integer(exponent):
        return None
    parts, rest = [], 0
    for (scalars, word), number in exponent.terms.items():
        lows = [least_value(atom) for atom, _ in scalars]
        if None in lows:
            return None
        least = int(all(lows))
        rest += least * int(number)
        if scalars:
            parts.append((Poly({(scalars, word): 1}) - least, int(number)))
    return [*parts, (constant(1), rest)]


def is_counting(scalar: Poly) -> bool:
    """Whether this is evidently one of 0, 1, 2, ..."""
    parts = counting_parts(scalar)
    return parts is not None and all(multiple >= 0 for _, multiple in parts)


def integer_power(base: Poly, exponent: Poly) -> Poly:
    """A power whose exponent is an integer at every value."""
    if exponent.number is not None:
        return rational_power(base, exponent.number)
    sign, factors = _all_factors(base)
    if sign <= 0:
        factors.append((constant(sign), 1))
    return product(_power_of_factor(factor, power, exponent) for factor, power in factors)


def _power_of_factor(base: Poly, power: Number, exponent: Poly) -> Poly:
    if evident_sign(base) is Sign.POSITIVE:
        return exp(exponent * log_abs(base) * power)
    parts = counting_parts(exponent)
    if parts is None or not (base.number or is_counting(exponent)):
        parts = [(exponent, 1)]
    return product(rational_power(power_atom(base, part), power * multiple) for part, multiple in parts)


def power_atom(base: Poly, exponent: Poly) -> Poly:
    if exponent.number == 1:
        return base
    return of(make_atom(Kind.POWER, (base, exponent), sign=evident_sign(base)))

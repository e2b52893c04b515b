"""Scalar terms in a form that floating point evaluates accurately."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from symrisk.evaluation.evaluator import Arithmetic, Evaluator, NotInvertible
from symrisk.language import ONE, ZERO, Op, Term, build

_MOST_DENOMINATORS, _MOST_ATOMS, _HIGHEST_POWER = 2, 8, 2
_RATIONAL = (Op.NUMBER, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE)


def product_of(*factors: Term) -> Term:
    """With the numbers among the factors multiplied out."""
    number = prod((factor.data for factor in factors if factor.op is Op.NUMBER), start=Fraction(1))
    rest = [factor for factor in factors if factor.op is not Op.NUMBER]
    if number == 0 or not rest:
        return build.number(number)
    return build.multiply(*rest) if number == 1 else build.multiply(build.number(number), *rest)


def sum_of(summands: Sequence[Term]) -> Term:
    """Over one denominator, so that s²/(s² + λ) − 1 is −λ/(s² + λ), which keeps its digits at a small λ."""
    total = build.add(*summands)
    if len(summands) == 1:
        return total
    parts = list(dict.fromkeys(_rational_parts(total)))
    atoms = [part for part in parts if not _is_rational(part)]
    denominators = [part for part in parts if _is_rational(part) and _divides_by_a_sum(part)]
    if len(denominators) > _MOST_DENOMINATORS or len(atoms) > _MOST_ATOMS:
        return total  # the common denominator would be of high degree, and overflow
    ring = fmpq_mpoly_ctx.get(("a", max(1, len(atoms))), "lex")
    values = {atom: _Quotient(own, own**0) for atom, own in zip(atoms, ring.gens(), strict=False)}
    top, bottom = Evaluator(_Quotients(ring), values)(total)
    if top.is_zero():
        return ZERO
    common = top.gcd(bottom)
    (above, upper), (below, lower) = (_factored(poly / common, atoms) for poly in (top, bottom))
    return product_of(build.number(above / below), *upper, *map(build.inverse, lower))


def _is_rational(term: Term) -> bool:
    if term.op is Op.POWER and term.args[0].is_scalar:
        exponent = term.args[1]
        return exponent.op is Op.NUMBER and exponent.data in range(-_HIGHEST_POWER, _HIGHEST_POWER + 1)
    return term.op in _RATIONAL and all(argument.is_scalar for argument in term.args)


def _rational_parts(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.args if _is_rational(term) else ():
        yield from _rational_parts(argument)


def _divides_by_a_sum(term: Term) -> bool:
    if term.op is Op.POWER:
        return term.args[1].data < 0 and term.args[0].op is not Op.SYMBOL
    return term.op is Op.DIVIDE and term.args[1].op is not Op.NUMBER


def _factored(poly: Any, atoms: Sequence[Term]) -> tuple[Fraction, list[Term]]:
    """Each factor is scaled so that its largest coefficient is 1."""
    content, factors = poly.factor()
    found = []
    for factor, power in factors:
        largest = max(factor.coeffs(), key=abs)
        content *= largest ** int(power)
        monomials = (
            product_of(
                build.number(_fraction(coefficient / largest)),
                *(atom for atom, degree in zip(atoms, degrees, strict=True) for _ in range(degree)),
            )
            for degrees, coefficient in factor.terms()
        )
        found += [build.add(*monomials)] * int(power)
    return _fraction(content), found


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


class _Quotient(NamedTuple):
    top: Any  # flint polynomials
    bottom: Any


class _Quotients(Arithmetic[_Quotient]):
    def __init__(self, ring: Any) -> None:
        self._ring = ring

    def number(self, number: Fraction) -> _Quotient:
        return _Quotient(self._ring.constant(fmpq(*number.as_integer_ratio())), self._ring.constant(1))

    def add(self, summands: Sequence[_Quotient]) -> _Quotient:
        top, bottom = summands[0]
        for part in summands[1:]:
            top, bottom = top * part.bottom + part.top * bottom, bottom * part.bottom
        return _Quotient(top, bottom)

    def product(self, scalars: Sequence[_Quotient], matrices: Sequence[_Quotient]) -> _Quotient:
        return _Quotient(prod(part.top for part in scalars), prod(part.bottom for part in scalars))

    def inverse(self, square: _Quotient) -> _Quotient:
        if square.top.is_zero():
            raise NotInvertible
        return _Quotient(square.bottom, square.top)

    def special(self, term: Term, evaluate: Evaluator[_Quotient]) -> _Quotient | None:
        if term.op is not Op.POWER:
            return None
        base, count = evaluate(term.args[0]), evaluate.whole(term.args[1])
        return self.product([evaluate(ONE), *[self.inverse(base) if count < 0 else base] * abs(count)], [])

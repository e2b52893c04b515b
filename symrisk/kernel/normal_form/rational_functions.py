"""Scalars as rational functions of their atoms: denominators, factors and cancelling."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd, lcm
from typing import Any

import flint

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Monomial,
    Number,
    Poly,
    Scalars,
    constant,
    evident_sign,
    factor_atom,
    of,
    of_scalars,
    of_word,
    product,
    total,
)

MOST_DEGREE_TO_FACTOR = 200
_MOST_SPLIT = 4
Factors = list[tuple[Poly, Any]]


class DivisionByZero(Undecided):
    """A denominator is zero, or a matrix singular, at every value."""


def together(poly: Poly) -> tuple[Poly, Scalars]:
    """A numerator with no negative powers, and the negative powers that it is multiplied by."""
    lowest: dict[Atom, Number] = {}
    for scalars, _ in poly.terms:
        for atom, power in scalars:
            if power < lowest.get(atom, 0):
                lowest[atom] = power
    if not lowest:
        return poly, ()
    parts = []
    for (scalars, word), number in poly.terms.items():
        powers = dict(scalars)
        for atom, power in lowest.items():
            powers[atom] = powers.get(atom, 0) - power
        parts.append(of_scalars(powers.items()) * Poly({((), word): number}, poly.shape))
    return total(parts, poly.shape), tuple(sorted(lowest.items()))


def has_fractions(poly: Poly) -> bool:
    return any(atom.kind is Kind.FACTOR for scalars, _ in poly.terms for atom, _ in scalars)


def is_zero(poly: Poly) -> bool:
    return not poly or (has_fractions(poly) and not together(poly)[0])


class _Ring:
    """Some scalar polynomials, as flint sees them. A generator may be a root of an atom."""

    def __init__(self, polys: Sequence[Poly]) -> None:
        powers: dict[Atom, list[Number]] = {}
        for poly in polys:
            spend(20 + 10 * len(poly.terms))
            for scalars, _ in poly.terms:
                for atom, power in scalars:
                    powers.setdefault(atom, []).append(power)
        self.roots = {atom: _root(atom, own) for atom, own in sorted(powers.items())}
        self.context = flint.fmpq_mpoly_ctx.get(("x", max(1, len(powers))))

    def into(self, poly: Poly) -> flint.fmpq_mpoly:
        terms = {}
        for (scalars, _), number in poly.terms.items():
            powers = dict(scalars)
            exponents = tuple(int(powers.get(atom, 0) * root) for atom, root in self.roots.items())
            if sum(exponents) > MOST_DEGREE_TO_FACTOR:
                raise Undecided(f"a polynomial to factor has degree above {MOST_DEGREE_TO_FACTOR}")
            terms[exponents or (0,)] = flint.fmpq(number.numerator, number.denominator)
        return self.context.from_dict(terms)

    def out(self, element: flint.fmpq_mpoly) -> Poly:
        return total(
            of_scalars(
                (atom, int(power) / root)
                for (atom, root), power in zip(self.roots.items(), exponents, strict=False)
            )
            * _number(number)
            for exponents, number in element.terms()
        )


def _root(atom: Atom, powers: list[Number]) -> Fraction:
    """Which root of an atom is the generator. 1 + exp(100x) is better left whole than split as 1 + y¹⁰⁰."""
    common = gcd(*(power.numerator for power in powers)) if atom.kind is Kind.EXP else 1
    return Fraction(lcm(*(power.denominator for power in powers)), common if common > _MOST_SPLIT else 1)


def _number(value: flint.fmpq) -> Number:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def cancel(poly: Poly) -> Poly:
    """Each word's coefficient over one denominator, in lowest terms."""
    if not has_fractions(poly):
        return poly
    parts = [
        _lowest_terms(factor) * Poly({((), word): 1}, poly.shape) for word, factor in poly.by_word().items()
    ]
    return total(parts, poly.shape)


def _lowest_terms(scalar: Poly) -> Poly:
    numerator, denominator = together(scalar)
    sums = [atom for atom, _ in denominator if atom.kind is Kind.FACTOR]
    if len(numerator.terms) < 2 or not sums:
        return numerator * of_scalars(denominator)
    ring = _Ring([numerator, *(atom.args[0] for atom in sums)])
    top, powers = ring.into(numerator), dict(denominator)
    for atom in sums:
        divisor = ring.into(atom.args[0])
        while powers[atom]:
            quotient, remainder = divmod(top, divisor)
            if remainder:
                break
            top, powers[atom] = quotient, powers[atom] + 1
    return ring.out(top) * of_scalars(powers.items())


def factorise(scalar: Poly) -> tuple[Number, Factors]:
    """A number, and powers of atoms and of irreducible sums, whose product is the scalar."""
    if len(scalar.terms) == 1:
        (((scalars, _), number),) = scalar.terms.items()
        return number, [(of(atom), power) for atom, power in scalars]
    numerator, denominator = together(scalar)
    if not numerator:
        return 0, []
    ring = _Ring([numerator])
    content, pairs = ring.into(numerator).factor()
    number, powers = _number(content), {of(atom): power for atom, power in denominator}
    for element, multiplicity in pairs:
        factor, count = ring.out(element), int(multiplicity)
        if factor.terms[max(factor.terms)] < 0:
            factor, number = -factor, number * (-1) ** count
        found = [(factor, 1)] if len(factor.terms) > 1 else factorise(factor)[1]
        for base, power in found:
            powers[base] = powers.get(base, 0) + power * count
    return number, [(base, power) for base, power in powers.items() if power]


def power_of_factor(base: Poly, power: Number) -> Poly:
    """One pair of `factorise`, multiplied out."""
    return of_scalars([(factor_atom(base), power)])


def reciprocal(scalar: Poly) -> Poly:
    """1/scalar. The caller knows that the scalar is not zero."""
    number, factors = factorise(scalar)
    if not number:
        raise DivisionByZero("a denominator is always 0")
    return product(
        [constant(1 / Fraction(number)), *(power_of_factor(base, -power) for base, power in factors)]
    )


def split_content(poly: Poly) -> tuple[Poly, Poly]:
    """A scalar, and a matrix whose coefficients have no denominator and no common factor."""
    numerator, denominator = together(poly)
    groups = numerator.by_word()
    if len(groups) == 1:
        ((word, factor),) = groups.items()
        return factor * of_scalars(denominator), of_word(word, poly.shape.rows)
    common = constant(1)
    if groups and all(factor.number is None for factor in groups.values()):
        ring = _Ring(list(groups.values()))
        elements = {word: ring.into(factor) for word, factor in groups.items()}
        divisor = reduce(lambda left, right: left.gcd(right), elements.values())
        common = ring.out(divisor)
        parts = (
            ring.out(element / divisor) * of_word(word, poly.shape.rows) for word, element in elements.items()
        )
        numerator = total(parts, poly.shape)
    scale = max((abs(Fraction(number)) for number in numerator.terms.values()), default=Fraction(1))
    return common * of_scalars(denominator) * constant(scale), numerator * constant(1 / scale)


def proper_fractions(poly: Poly, matters: Callable[[Atom], bool]) -> Poly:
    """Divide out, in the atoms that matter: d/(d + λ) becomes 1 - λ/(d + λ)."""
    done, pending = [], list(poly.summands()) if has_fractions(poly) else []
    if not pending:
        return poly
    while pending:
        term = pending.pop()
        spend(10)
        divided = _divide_once(term, matters)
        if divided is None:
            done.append(term)
        else:
            pending.extend(divided.summands())
    return total(done, poly.shape)


def _divide_once(term: Poly, matters: Callable[[Atom], bool]) -> Poly | None:
    def order(monomial: Monomial) -> tuple[Number, list[tuple[Atom, Number]]]:
        powers = [(atom, power) for atom, power in monomial[0] if matters(atom)]
        return sum(power for _, power in powers), powers[::-1]

    (((scalars, word), number),) = term.terms.items()
    powers = dict(scalars)
    for atom, power in scalars:
        if atom.kind is not Kind.FACTOR or not matters(atom):
            continue
        *_, second, lead = sorted(atom.args[0].terms, key=order)
        divides = all(powers.get(a, 0) >= k if matters(a) else a.sign is Sign.POSITIVE for a, k in lead[0])
        if divides and order(second) != order(lead) and all(a.kind is not Kind.ABS for a, _ in lead[0]):
            quotient = {**powers, **{a: powers.get(a, 0) - k for a, k in lead[0]}}
            rest = Poly({m: n for m, n in atom.args[0].terms.items() if m != lead})
            whole = of_scalars({**quotient, atom: power + 1}.items()) - rest * of_scalars(quotient.items())
            return whole * Poly({((), word): Fraction(number) / atom.args[0].terms[lead]}, term.shape)
    return None


def is_evidently_nonzero(scalar: Poly) -> bool:
    return Sign.POSITIVE in (evident_sign(scalar), evident_sign(-scalar))

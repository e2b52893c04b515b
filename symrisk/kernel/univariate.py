"""Rational functions of one unknown, with rational coefficients: their real roots and their signs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from flint import fmpq, fmpq_poly

from symrisk.budget import spend
from symrisk.kernel.context import Fact, Is, require
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import Atom, Poly, of
from symrisk.kernel.normal_form.rational_functions import together
from symrisk.kernel.normal_form.substitution import nested_atoms

End: TypeAlias = fmpq | None  # None is no end
_X = fmpq_poly([0, 1])


def exact(number: int | Fraction) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def slope_of(top: fmpq_poly, bottom: fmpq_poly) -> fmpq_poly:
    """The numerator of the derivative of top / bottom."""
    return top.derivative() * bottom - top * bottom.derivative()


def _dense(poly: Poly, unknown: Atom) -> fmpq_poly:
    result = fmpq_poly()
    for (scalars, _), number in poly.terms.items():
        require(all(atom == unknown for atom, _ in scalars), "a coefficient is not a number")
        degree = sum(power for _, power in scalars)
        spend(5 + degree)
        result += fmpq_poly([exact(number)]).left_shift(degree)
    return result


def quotient(poly: Poly, unknown: Atom) -> tuple[fmpq_poly, fmpq_poly]:
    """A numerator and a denominator with no common factor."""
    numerator, denominator = together(poly)
    top, bottom = _dense(numerator, unknown), fmpq_poly([1])
    for atom, power in denominator:
        bottom *= _dense(atom.args[0] if atom.kind is Kind.FACTOR else of(atom), unknown) ** -power
    common = top.gcd(bottom)
    return top // common, bottom // common


def _variations(poly: fmpq_poly, low: End, high: End) -> int:
    """Descartes' bound on the roots strictly between two ends. It is exact when it is 0 or 1."""
    spend(50 + poly.degree() ** 2 // 4)
    if low is None:
        return 2 if high is None else _variations(poly(-_X), -high, None)
    moved = poly(_X + low)
    if high is not None:
        moved = fmpq_poly(moved(_X * (high - low)).coeffs()[::-1])(_X + 1)
    signs = [number > 0 for number in moved.numer().coeffs() if number]
    return sum(one != other for one, other in pairwise(signs))


def isolated_roots(poly: fmpq_poly, low: End, high: End) -> Iterator[tuple[fmpq, fmpq]]:
    """An open interval or a point for each distinct root strictly between two ends. The poly is not 0."""
    simple, pending = poly // poly.gcd(poly.derivative()), [(low, high)]
    while pending:
        low, high = pending.pop()
        count = _variations(simple, low, high)
        if count == 1 and low is not None and high is not None:
            yield low, high
        elif count:
            middle = _middle(low, high)
            if simple(middle) == 0:
                yield middle, middle
            pending += [(low, middle), (middle, high)]


def narrowed(poly: fmpq_poly, low: fmpq, high: fmpq, bits: int) -> tuple[fmpq, fmpq]:
    """Halve an interval with one simple root inside, which is not 0, until its ends agree to `bits` bits."""
    falls = (poly(low) or poly.derivative()(low)) > 0
    while (high - low) * 2**bits > min(abs(low), abs(high)):
        spend(20 + 2 * poly.degree())
        middle = (low + high) / 2
        low, high = (middle, high) if (poly(middle) > 0) == falls else (low, middle)
    return low, high


def _middle(low: End, high: End) -> fmpq:
    if low is None:
        return fmpq(0) if high is None else high - 1 - abs(high)
    return low + 1 + abs(low) if high is None else (low + high) / 2


def holds_on_interval(goal: Fact, facts: Sequence[Fact]) -> bool:
    """Whether a goal in one unknown has its sign on all of the interval that the linear facts leave."""
    unknowns = [atom for atom in nested_atoms(goal.poly) if atom.kind is not Kind.FACTOR]
    if len(unknowns) != 1 or unknowns[0].kind is not Kind.VARIABLE or goal.kind is Is.ZERO:
        return False
    (unknown,) = unknowns
    if unknown.sign:
        facts = [Fact(Is.POSITIVE if unknown.sign is Sign.POSITIVE else Is.NONNEGATIVE, of(unknown)), *facts]
    lows: list[fmpq] = []
    highs: list[fmpq] = []
    holes: list[fmpq] = []
    for fact in facts:
        if set(fact.poly.terms) - {((), ())} == set(of(unknown).terms):
            line = _dense(fact.poly, unknown)
            end = -line[0] / line[1]
            if fact.says(Is.NONZERO):
                holes.append(end)
            if fact.says(Is.NONNEGATIVE):
                (lows if line[1] > 0 else highs).append(end)
    low, high = max(lows, default=None), min(highs, default=None)
    top, bottom = quotient(goal.poly, unknown)
    if top.is_zero() or (lows and highs and max(lows) >= min(highs)):
        return False
    if any(isolated_roots(top, low, high)) or any(isolated_roots(bottom, low, high)):
        return False
    middle = _middle(low, high)
    if goal.kind is not Is.NONZERO and top(middle) * bottom(middle) <= 0:
        return False
    ends = [end for end in (low, high) if end is not None and end not in holes]
    return goal.kind is Is.NONNEGATIVE or all(top(end) != 0 for end in ends)

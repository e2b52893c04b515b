"""Guessing the zeros and kinks of a scalar function of one variable."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from symrisk.budget import spend
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Number, Poly, constant, evident_sign, of_scalars, total
from symrisk.kernel.normal_form.rational_functions import cancel, factorise, reciprocal, together
from symrisk.kernel.normal_form.scalar_functions import abs_power, exp, log_abs
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.prover.closed_forms.support import FAILURES
from symrisk.prover.nested_atoms import with_atom


def coefficients(poly: Poly, atom: Atom) -> dict[Number, Poly]:
    """A scalar by the powers of one atom."""
    groups: dict[Number, list[Poly]] = {}
    for (scalars, _), number in poly.terms.items():
        rest = of_scalars(item for item in scalars if item[0] != atom) * number
        groups.setdefault(dict(scalars).get(atom, 0), []).append(rest)
    return {power: total(parts) for power, parts in groups.items()}


def moving_factors(poly: Poly, unknown: Atom) -> list[Poly]:
    return [base for base, _ in factorise(together(poly)[0])[1] if unknown in base.symbols]


def zeros_of(poly: Poly, unknown: Atom) -> list[Poly]:
    """Points where a scalar may be 0. Some may be wrong, and some missing."""
    found: list[Poly] = []
    for factor in moving_factors(poly, unknown):
        spend(20)
        with suppress(*FAILURES):
            found.extend(_of_irreducible(factor, unknown))
    return list(dict.fromkeys(map(cancel, found)))


def _of_irreducible(factor: Poly, unknown: Atom) -> Iterator[Poly]:
    carriers = sorted({atom for atom in factor.atoms() if unknown in atom.symbols})
    if len(carriers) == 1:
        for value in _solutions(coefficients(factor, carriers[0]), bool(carriers[0].sign)):
            yield from _where(carriers[0], value, unknown)
        return
    for atom in carriers:
        parts = coefficients(factor, atom)
        if atom.kind is Kind.ABS and sorted(parts) == [0, Fraction(1, 2)]:
            for sign in (1, -1):
                yield from zeros_of(parts[0] ** 2 - parts[Fraction(1, 2)] ** 2 * atom.args[0] * sign, unknown)
            return
    terms = list(factor.summands())
    if len(terms) == 2 and all(atom.kind in (Kind.EXP, Kind.ABS) or atom == unknown for atom in carriers):
        balance = log_abs(terms[0]) - log_abs(terms[1])
        if len({atom for atom in balance.atoms() if unknown in atom.symbols}) == 1:
            yield from zeros_of(balance, unknown)


def _solutions(parts: dict[Number, Poly], is_positive: bool) -> Iterator[Poly]:
    """The roots of a polynomial that is linear or quadratic in some power of its unknown."""
    if len(parts) == 1:
        yield constant(0)
        return
    scale = lcm(*(power.denominator for power in parts))
    step = Fraction(gcd(*(int(power * scale) for power in parts)), scale)
    c, b, a = (parts.get(step * at, constant(0)) for at in range(3))
    if max(parts) > 2 * step:
        return
    if a:
        root = abs_power(b * b - a * c * 4, Fraction(1, 2))
        values = [(root * sign - b) * reciprocal(a * 2) for sign in (1, -1)]
    else:
        values = [-c * reciprocal(b)]
    for value in values:
        size = value if step == 1 else abs_power(value, 1 / step)
        yield from [size] if step == 1 or is_positive else [size, -size]


def _where(carrier: Atom, value: Poly, unknown: Atom) -> Iterator[Poly]:
    """The points where an atom takes a value."""
    if carrier == unknown:
        yield value
    elif carrier.kind is Kind.EXP and value and not evident_sign(-value):
        yield from zeros_of(carrier.args[0] - log_abs(value), unknown)
    elif carrier.kind in (Kind.LOG, Kind.ABS):
        size = exp(value) if carrier.kind is Kind.LOG else value
        for sign in (1, -1):
            yield from zeros_of(carrier.args[0] - size * sign, unknown)


def _kink(poly: Poly, unknown: Atom) -> Atom | None:
    """An innermost absolute value that is not under a root."""
    powers = [
        item
        for part in (poly, *(arg for atom in nested_atoms(poly) for arg in atom.args))
        for scalars, _ in part.terms
        for item in scalars
    ]
    kinks = [a for a, power in powers if a.kind is Kind.ABS and unknown in a.symbols and power == 1]
    return min(kinks, key=lambda atom: (atom.weight, atom), default=None)


def pieces(poly: Poly, unknown: Atom) -> tuple[list[Poly], list[Poly]]:
    """The smooth functions that a poly is made of, and the points where it may pass from one to another."""
    smooth, joints, pending = [], [], [poly]
    for piece in pending:
        spend(200)
        kink = _kink(piece, unknown)
        if kink is None:
            smooth.append(piece)
            continue
        joints += zeros_of(kink.args[0], unknown)
        for sign in (1, -1):
            with suppress(*FAILURES):
                opened = with_atom(piece, kink, kink.args[0] * sign)
                pending += [opened] if opened not in pending else []
    return smooth, list(dict.fromkeys(joints))

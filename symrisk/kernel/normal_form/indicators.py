"""Indicators: step(u) is 1 where u > 0, and iszero(u) is 1 where u = 0. Elsewhere each is 0."""

from __future__ import annotations

from fractions import Fraction

from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    constant,
    evident_sign,
    make_atom,
    of,
    of_scalars,
    total,
)
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import exp, is_integer_atom, log_abs

STEP, ISZERO = "step", "iszero"
_MOST_CASES = 4  # atoms to split on; each doubles the work


def step(argument: Poly) -> Poly:
    return _indicator(STEP, cancel(argument))


def iszero(argument: Poly) -> Poly:
    return _indicator(ISZERO, cancel(argument))


def is_indicator(atom: Atom) -> bool:
    return atom.kind is Kind.CALL and atom.data in (STEP, ISZERO)


def _indicator(name: str, argument: Poly) -> Poly:
    if not argument or evident_sign(-argument) >= (Sign.NONNEGATIVE if name == STEP else Sign.POSITIVE):
        return constant(int(name == ISZERO and not argument))
    if evident_sign(argument) is Sign.POSITIVE:
        return constant(int(name == STEP))
    binary = sorted({atom for atom in argument.atoms() if atom.is_binary})
    if 0 < len(binary) <= _MOST_CASES:
        at_zero, at_one = (_indicator(name, _at(argument, binary[0], value)) for value in (0, 1))
        return at_zero + of(binary[0]) * (at_one - at_zero)
    if name == STEP and (inner := _inverted(argument)) is not None:
        return step(inner)
    scaled = _scaled(argument, keep_sign=name == STEP)
    return of(make_atom(Kind.CALL, (scaled,), name, label=f"{name}:", sign=Sign.NONNEGATIVE, is_binary=True))


def _at(poly: Poly, atom: Atom, value: int) -> Poly:
    """With 0 or 1 for an atom, outside any other. Where the poly divides by it, it is 1."""
    return total(
        of_scalars(item for item in scalars if item[0] != atom) * number
        for (scalars, _), number in poly.terms.items()
        if value or dict(scalars).get(atom, 0) <= 0
    )


def _inverted(argument: Poly) -> Poly | None:
    """What has the sign of a f(u) + b, where f is exp or log and only u is random."""
    varying = [term for term in argument.summands() if term.randoms]
    if len(varying) != 1:
        return None
    (((scalars, _), number),) = varying[0].terms.items()
    (atom, power), *others = (item for item in scalars if item[0].randoms)
    weight = of_scalars(item for item in scalars if not item[0].randoms) * number
    side = next((side for side in (1, -1) if evident_sign(weight * side) is Sign.POSITIVE), None)
    if others or side is None or atom.kind not in (Kind.EXP, Kind.LOG):
        return None
    level = (varying[0] - argument) * reciprocal(weight)
    if atom.kind is Kind.EXP:
        return (
            (atom.args[0] * power - log_abs(level)) * side if evident_sign(level) is Sign.POSITIVE else None
        )
    return (atom.args[0] - exp(level)) * side if power == 1 and evident_sign(atom.args[0]) else None


def _scaled(argument: Poly, keep_sign: bool) -> Poly:
    """One spelling for multiples of an argument: its leading term has no positive factor."""

    def rank(item: tuple[Atom, int]) -> tuple[bool, Atom]:
        return bool(item[0].randoms), item[0]

    def core(monomial: tuple[tuple[tuple[Atom, int], ...], object]) -> list[tuple[bool, Atom]]:
        return sorted(
            (rank(item) for item in monomial[0] if item not in _positive(monomial[0])), reverse=True
        )

    leading = max(argument.terms, key=lambda monomial: (core(monomial), monomial))
    number = Fraction(argument.terms[leading])
    scale = of_scalars((atom, -power) for atom, power in _positive(leading[0]))
    return argument * scale * (1 / (abs(number) if keep_sign else number))


def _positive(scalars: tuple[tuple[Atom, int], ...]) -> list[tuple[Atom, int]]:
    """The fixed letters that are known to be positive."""
    return [
        (atom, power)
        for atom, power in scalars
        if atom.kind is Kind.VARIABLE and atom.sign is Sign.POSITIVE and not atom.randoms
    ]


def is_whole(scalar: Poly) -> bool:
    """Whether it is evidently an integer, such as a count of events."""
    return all(
        number.denominator == 1 and all(power > 0 and is_whole_atom(atom) for atom, power in scalars)
        for (scalars, _), number in scalar.terms.items()
    )


def is_whole_atom(atom: Atom) -> bool:
    if atom.kind is Kind.SUM:
        return of(atom).is_scalar and is_whole(atom.args[0])
    if atom.kind is Kind.TRACE:
        return all(letter.is_binary or letter.kind in (Kind.ONES, Kind.UNIT) for letter in atom.data)
    return atom.is_binary or is_integer_atom(atom)

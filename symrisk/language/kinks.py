"""The points at which the rules of differentiation do not apply: kinks such as that of |u|, and edges."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from symrisk.language import build
from symrisk.language.functions import FUNCTIONS
from symrisk.language.term import BINDERS, ZERO, Op, Term
from symrisk.language.traverse import literal, unfold


class Kink(NamedTuple):
    condition: Term  # keeps away from it
    binders: tuple[Term, ...]  # those around it, from the inside out
    is_certain: bool  # where the condition fails there is no derivative. That of |x| - |x| exists even so.


class _Place(NamedTuple):
    """Where a subterm stands in the body of a derivative."""

    moving: frozenset[Term]
    order: int  # of all the derivatives around it together
    binders: tuple[Term, ...]
    is_summand: bool  # the body is a nonzero multiple of it, plus other terms


class _Found(NamedTuple):
    gap: Term  # is 0 at the kink
    is_edge: bool  # nothing is defined where the gap is negative
    place: _Place


def kinks(derivative: Term) -> list[Kink]:
    variable, body, _ = derivative.args
    start = _Place(frozenset([variable]), derivative.data, (derivative,), is_summand=True)
    found = list(dict.fromkeys(_search(unfold(body), start, set())))
    return [
        Kink(
            build.relation(gap, ">" if is_edge else "!=", ZERO),
            place.binders,
            _is_crossed(gap, place) and (is_edge or (place.is_summand and len(found) == 1)),
        )
        for gap, is_edge, place in found
    ]


def _search(term: Term, place: _Place, seen: set[tuple[Term, _Place]]) -> Iterator[_Found]:
    if term.free.isdisjoint(place.moving):
        return
    if (term, place) in seen:
        if place.is_summand:  # a summand that comes twice may cancel
            yield from _search(term, place._replace(is_summand=False), seen)
        return
    seen.add((term, place))
    if term.op in BINDERS:
        yield from _search_binder(term, place, seen)
    elif term.op in (Op.ADD, Op.NEGATE):
        for summand in term.args:
            yield from _search(summand, place, seen)
    else:
        yield from _search_product(term, place, seen)


def _search_binder(term: Term, place: _Place, seen: set[tuple[Term, _Place]]) -> Iterator[_Found]:
    count, outside = BINDERS[term.op]
    inside = _Place(place.moving.difference(term.args[:count]), place.order, (term, *place.binders), False)
    if term.op is Op.DERIVATIVE:
        variable, _, point = term.args
        inside = inside._replace(
            moving=inside.moving if point.free.isdisjoint(place.moving) else inside.moving | {variable},
            order=place.order + term.data,
            is_summand=place.is_summand,
        )
    if term.op is Op.ITERATE:
        inside = inside._replace(moving=inside.moving | {term.args[0]})
    for position, arg in enumerate(term.args):
        yield from _search(arg, place._replace(is_summand=False) if position in outside else inside, seen)


def _search_product(term: Term, place: _Place, seen: set[tuple[Term, _Place]]) -> Iterator[_Found]:
    """The other factors may smooth a kink: u|u| has one derivative everywhere, and |u|³ has two."""
    powers = {base: power for base, power in _powers(term).items() if not _is_nonzero_number(base)}
    nested = place._replace(is_summand=False)
    for base, power in powers.items():
        if base.free.isdisjoint(place.moving):
            continue
        gap = _gap(base)
        if gap is None and power.denominator != 1:
            if power < place.order or _is_crossed(base, place):
                yield _Found(base, True, place)
        elif gap is not None and not _is_smoothed(base, gap, powers, place.order):
            is_edge = base.op is Op.FUNCTION and bool(FUNCTIONS[base.data].conditions(*base.args))
            yield _Found(gap, is_edge, place if powers.keys() <= {base, gap} else nested)
        if base.op in (Op.ADD, *BINDERS):
            yield from _search(base, place if powers == {base: 1} else nested, seen)
        else:
            for arg in base.args:
                yield from _search(arg, nested, seen)


def _powers(term: Term) -> dict[Term, Fraction]:
    """The factors of a product, each with its exponent. A matrix counts only as a whole."""
    if term.op is Op.MULTIPLY:
        powers: dict[Term, Fraction] = {}
        for base, power in (pair for factor in term.args for pair in _powers(factor).items()):
            powers[base] = powers.get(base, Fraction(0)) + power
        return powers
    if term.op is Op.DIVIDE and _is_nonzero_number(term.args[1]):
        return _powers(term.args[0])
    if term.op is Op.POWER and term.is_scalar and (exponent := literal(term.args[1])).op is Op.NUMBER:
        return {term.args[0]: exponent.data}
    return {term: Fraction(1)}


def _gap(term: Term) -> Term | None:
    """What is 0 where the node itself has no derivative."""
    if term.op is Op.NORM:
        return term
    gap = FUNCTIONS[term.data].kink_at(*term.args) if term.op is Op.FUNCTION else None
    if gap is not None and len(term.args) == 2 and ZERO in term.args:
        return term.args[0] if term.args[1] is ZERO else term.args[1]
    return gap


def _is_smoothed(base: Term, gap: Term, powers: dict[Term, Fraction], order: int) -> bool:
    is_magnitude = base.op is Op.NORM or base.data == "abs"
    if is_magnitude and powers[base] % 2 == 0:
        return True
    is_positive_part = base.data in ("max", "min") and ZERO in base.args
    degree = sum(powers.get(factor, 0) for factor in {base, gap})
    return (is_magnitude or is_positive_part) and degree > order


def _is_nonzero_number(term: Term) -> bool:
    return literal(term).op is Op.NUMBER and literal(term) is not ZERO


def _is_derivative_at(binder: Term, variable: Term) -> bool:
    """Whether it is a derivative by the variable, and no point has been put in."""
    if binder.op is not Op.DERIVATIVE:
        return False
    by, _, point = binder.args
    return by is variable and point is variable


def _is_crossed(gap: Term, place: _Place) -> bool:
    """Whether the gap passes through 0 at a steady rate as the variable moves, as 2x - a does."""
    *inner, outermost = place.binders
    variable = outermost.args[0]
    if not all(_is_derivative_at(binder, variable) for binder in inner):
        return False
    term = gap.args[0] if gap.op is Op.NORM else gap
    while term is not variable:
        moving = [arg for arg in term.args if variable in arg.free]
        others = [arg for arg in term.args if variable not in arg.free]
        is_scaled = term.op in (Op.MULTIPLY, Op.DIVIDE) and all(map(_is_nonzero_number, others))
        is_affine = is_scaled or term.op in (Op.ADD, Op.NEGATE, Op.TRANSPOSE, Op.ENTRY)
        if len(moving) != 1 or not is_affine or (term.op is Op.DIVIDE and moving[0] is term.args[1]):
            return False
        term = moving[0]
    return True

"""Sums and products over a range, restated over an index that runs from 1."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from symrisk.errors import Undecided
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.inverses import power
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    constant,
    of,
    of_size,
    product,
    total,
    zeros,
)
from symrisk.kernel.normal_form.scalar_functions import exp, log_abs
from symrisk.kernel.normal_form.substitution import needs, nested_atoms, substitute
from symrisk.kernel.normal_form.sums import fresh_index, is_after, sum_over
from symrisk.language import ONE, ZERO, Op, Term, build, rebuild, subterms
from symrisk.language.conditions import conditions, picks

_MOST_WRITTEN_OUT, _MOST_NUMBERS_WRITTEN_OUT = 200, 20_000


class Reader(Protocol):
    """What these rules need of the translator, which calls them."""

    entrywise: bool

    def __call__(self, term: Term) -> Poly: ...
    def binding(self, symbol: Term, value: Poly) -> Reader: ...
    def is_stated_positive(self, term: Term) -> bool: ...
    def sign_of(self, scalar: Poly) -> Sign: ...
    def entails(self, integer: Poly) -> bool: ...
    def opaque(self, term: Term, *leading: Poly) -> Poly: ...


def _axis(variable: Term, body: Term) -> Term | None:
    """The one size that the variable picks entries from, if it only ever does so unshifted."""
    used = {pick for term in subterms(body) for pick in picks(term) if variable in pick[0].free}
    return next(iter(used))[1] if [position for position, _ in used] == [variable] else None


def _offsets(read: Reader, term: Term, count: Poly) -> range | None:
    """None if the range is too long to write out. Numbers collect into few terms, so theirs may be longer."""
    most = _MOST_NUMBERS_WRITTEN_OUT if read.entrywise and not term.free else _MOST_WRITTEN_OUT
    return range(int(count.number)) if count.number is not None and count.number <= most else None


def summed(read: Reader, term: Term, summand: Callable[[Reader], Poly]) -> Poly:
    variable, body, start, end = term.args
    first, last = read(start), read(end)
    count, axis = last - first + 1, _axis(variable, body)
    is_whole = axis is not None and first.number == 1 and last == of_size(axis)
    if (offsets := _offsets(read, term, count)) is not None and (read.entrywise or not is_whole):
        return total((summand(read.binding(variable, first + at)) for at in offsets), body.shape)
    if axis is not None and axis is not ONE and not is_whole:
        position = fresh_index(of_size(axis))
        value = summand(read.binding(variable, of(position)))
        if not any(position in atom.symbols for atom in needs(value)):
            trimmed = _part_of_axis(read, value, of(position), first, last, axis)
            if trimmed is not None:
                return trimmed
    if not count.indices and read.entails(-count):
        return zeros(body.shape)
    if count.indices or not read.entails(count):
        raise Undecided("the number of terms in a sum is not known to be 0 or more")
    extra = count.terms.get(((), ()), 0)
    extra = (
        int(extra) if 0 < extra <= _MOST_WRITTEN_OUT and not is_whole and read.entails(count - extra) else 0
    )
    position = fresh_index(count - extra)
    value = summand(read.binding(variable, first + of(position) - 1))
    main = total((_shifted_sum(read, part, position) for part in value.summands()), body.shape)
    return total([main, *(summand(read.binding(variable, last - at)) for at in range(extra))], body.shape)


def _shifted_sum(read: Reader, term: Poly, position: Atom) -> Poly:
    """If a monomial only picks the entry i + c, sum over the entries themselves, so that sums telescope."""
    units = [a for a in nested_atoms(term) if a.kind is Kind.UNIT and position in a.symbols]
    shift = (units[0].args[0] - of(position)).number if len(units) == 1 else None
    if shift is not None and not any(position in atom.symbols for atom in needs(term)):
        axis = units[0].shape.rows
        entry = of(fresh_index(of_size(axis)))
        moved = substitute(term, {position: entry - shift})
        trimmed = _part_of_axis(read, moved, entry, constant(shift + 1), position.args[0] + shift, axis)
        if trimmed is not None:
            return trimmed
    return sum_over(term, [position])


def _part_of_axis(
    read: Reader, value: Poly, position: Poly, first: Poly, last: Poly, axis: Term
) -> Poly | None:
    """A sum over part of 1, ..., n, as the sum over all of it less what is left out."""
    size, (index,) = of_size(axis), position.indices
    low, high = (first - 1).number, (size - last).number
    if low is not None and high is not None and min(low, high) >= 0 and read.entails(size - low - high):
        if max(low, high) > _MOST_WRITTEN_OUT:
            return None
        ends = [*(constant(at + 1) for at in range(int(low))), *(size - at for at in range(int(high)))]
        return sum_over(value, [index]) - total(
            (substitute(value, {index: end}) for end in ends), value.shape
        )
    for other in (last - first).indices:
        if other.kind is Kind.INDEX and other.args[0] == size:
            before, after = is_after(of(other), position, axis), is_after(position, of(other), axis)
            weights = {
                (of(other) + 1, size): after,
                (of(other), size): -before + 1,
                (constant(1), of(other) - 1): before,
                (constant(1), of(other)): -after + 1,
            }
            if (first, last) in weights:
                return sum_over(weights[first, last] * value, [index])
    return None


def _is_positive(read: Reader, factor: Term) -> bool:
    """Wherever it is defined. A power with a real exponent is defined for a positive base only."""
    if factor.op is Op.NAMED:
        return _is_positive(read, factor.args[0])
    if factor.op is Op.POWER and build.relation(factor.args[0], ">", ZERO) in conditions(factor):
        return True
    if factor.op is Op.DIVIDE and factor.args[1].op is Op.FUNCTION and factor.args[1].data == "sqrt":
        return _is_positive(read, factor.args[0])
    is_product = factor.op in (Op.MULTIPLY, Op.DIVIDE) and all(part.is_scalar for part in factor.args)
    if is_product and all(_is_positive(read, part) for part in factor.args):
        return True
    return read.sign_of(read(factor)) is Sign.POSITIVE


def multiplied(read: Reader, term: Term) -> Poly:
    variable, body, start, end = term.args
    first, last = read(start), read(end)
    count = last - first + 1
    if (offsets := _offsets(read, term, count)) is not None:
        return product(read.binding(variable, first + at)(body) for at in offsets)
    if not count.indices and read.entails(-count):
        return constant(1)
    if not count.indices and read.entails(count):
        if variable not in body.free:
            return power(read(body), count)
        if _is_positive(read.binding(variable, first + of(fresh_index(count)) - 1), body):
            return exp(summed(read, term, lambda inside: log_abs(inside(body))))
        if count.terms.get(((), ()), 0) > 0 and read.entails(count - 1):
            shorter = read.opaque(rebuild(term, (variable, body, start, ONE)), last - 1)
            return shorter * read.binding(variable, last)(body)
    return read.opaque(rebuild(term, (variable, body, start, ONE)), last)

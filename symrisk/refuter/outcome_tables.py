"""What givens ask of the probabilities of finitely many outcomes, as polynomials that have to be 0."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from symrisk.errors import Undecided
from symrisk.language import Op, Term, build
from symrisk.language.conditions import is_integer
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import Undefined
from symrisk.refuter.plan import has_moments
from symrisk.refuter.probability_space import outcome_key
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.truth import links, members
from symrisk.refuter.valuation import Valuation, bare


class Outcome(NamedTuple):
    scope: Valuation  # in which every variable has a definite value
    mass: Scalar


class _Quotient(NamedTuple):
    """The masses are unknowns, which cannot be divided by."""

    top: Scalar
    bottom: Scalar = UNIT

    def plus(self, other: _Quotient) -> _Quotient:
        return _Quotient(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def times(self, other: _Quotient) -> _Quotient:
        return _Quotient(self.top * other.top, self.bottom * other.bottom)


def equations(outcomes: Sequence[Outcome], statements: Sequence[Term]) -> list[Scalar]:
    """A statement that cannot be put this way is left out."""
    found: list[Scalar] = []
    for statement in statements:
        for parts in zip(*(links(outcome.scope, statement) for outcome in outcomes), strict=True):
            indexed = [
                Outcome(scope, outcome.mass) for (scope, _), outcome in zip(parts, outcomes, strict=True)
            ]
            with suppress(Undefined, Undecided):
                found += list(_of_link(indexed, parts[0][1]))
    return found


def _of_link(outcomes: Sequence[Outcome], link: Term) -> Iterator[Scalar]:
    inner, *given = link.args if link.op is Op.CONDITIONAL else (link,)
    if inner.op is Op.INDEPENDENT:
        for alike in _grouped(outcomes, given).values():
            for count in range(1, len(inner.args)):
                yield from _independent(alike, inner.args[:count], inner.args[count : count + 1])
    elif link.op is Op.RELATION and link.data == "=" and link.args[0].is_scalar:
        gap = build.subtract(*link.args)
        for outcome in outcomes if _is_conditioned(gap) else outcomes[:1]:
            yield _value(outcomes, outcome.scope, gap).top


def _is_conditioned(term: Term) -> bool:
    term = bare(term)
    return len(term.args) > 1 if term.op is Op.EXPECTATION else any(map(_is_conditioned, term.args))


def _key(scope: Valuation, terms: Sequence[Term]) -> object:
    return outcome_key([value for term in terms for value in members(scope, term)])


def _grouped(outcomes: Sequence[Outcome], terms: Sequence[Term]) -> dict[object, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[_key(outcome.scope, terms)].append(outcome)
    return groups


def _mass(outcomes: Sequence[Outcome]) -> Scalar:
    return matrices.total([NIL, *(outcome.mass for outcome in outcomes)])


def _independent(outcomes: Sequence[Outcome], one: Sequence[Term], other: Sequence[Term]) -> Iterator[Scalar]:
    whole, columns = _mass(outcomes), _grouped(outcomes, other)
    for row in _grouped(outcomes, one).values():
        cells = _grouped(row, other)
        for key, column in columns.items():
            yield _mass(cells.get(key, ())) * whole - _mass(row) * _mass(column)


def _value(outcomes: Sequence[Outcome], scope: Valuation, term: Term) -> _Quotient:
    term = bare(term)
    if not term.is_scalar:
        raise Undecided("a mean of an array is not solved for")
    if not has_moments(term):
        return _Quotient(scope(term))
    if term.op is Op.EXPECTATION:
        body, *given = term.args
        if has_moments(body):
            raise Undecided("a mean inside a mean is not solved for")
        alike = _grouped(outcomes, given)[_key(scope, given)]
        return _Quotient(
            matrices.total([o.mass * o.scope(body) for o in alike]), _mass(alike) if given else UNIT
        )
    if term.op is Op.POWER and is_integer(term.args[1]):
        base, exponent = _value(outcomes, scope, term.args[0]), scope.integer(term.args[1], "an exponent")
        return _Quotient(*(scalars.whole_power(part, exponent) for part in base))
    if term.op not in (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE):
        raise Undecided(f"a {term.op} of a mean is not solved for")
    first, *rest = parts = [_value(outcomes, scope, part) for part in term.args]
    if term.op is Op.NEGATE:
        return _Quotient(-first.top, first.bottom)
    if term.op is Op.DIVIDE:
        return first.times(_Quotient(rest[0].bottom, rest[0].top))
    return reduce(_Quotient.plus if term.op is Op.ADD else _Quotient.times, parts)

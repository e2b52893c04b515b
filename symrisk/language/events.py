"""Events, indicators and probabilities, all by definition.

An event is a NAMED term whose value is 1 where it occurs and 0 elsewhere, and P(A) is the mean of that value.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from functools import reduce
from itertools import combinations

from symrisk.errors import ShapeError
from symrisk.language import build
from symrisk.language.shapes import describe
from symrisk.language.term import ONE, ZERO, Op, Term


class Form(StrEnum):
    """How a term in the style "probability" is written. Each comment gives the args after its value."""

    COMPARISON = "comparison"  # relation
    COMPLEMENT = "complement"  # event
    INTERSECTION = "intersection"  # *events
    UNION = "union"  # *events
    EVERY = "every"  # the sum of the events of a family
    SOME = "some"  # likewise
    INDICATOR = "indicator"  # event, or a relation between arrays
    PROBABILITY = "probability"  # event, *conditioned on
    MEAN = "mean"  # body, *conditioned on
    VARIANCE = "variance"  # body, *conditioned on
    COVARIANCE = "covariance"  # left, right, *conditioned on
    ENTROPY = "entropy"  # GROUP, *conditioned on
    INFORMATION = "information"  # GROUP, GROUP, *conditioned on


_EVENTS = (Form.COMPARISON, Form.COMPLEMENT, Form.INTERSECTION, Form.UNION, Form.EVERY, Form.SOME)


def written(form: Form, value: Term, *parts: Term) -> Term:
    return build.named(form, value, parts, "probability")


def form_of(term: Term) -> Form | None:
    return Form(term.name) if term.op is Op.NAMED and term.data[1] == "probability" else None


def is_event(term: Term) -> bool:
    """Whether it is an event, or a name that is defined as one."""
    if term.op is not Op.NAMED:
        return False
    if form := form_of(term):
        return form in _EVENTS
    return term.data[1] == "event" or is_event(term.args[0])


def declared(name: str, variable: Term) -> Term:
    """The event whose indicator is a variable, or a member of a family."""
    return build.named(name, variable, variable.args[1:], "event")


def is_zero_or_one(term: Term) -> Term:
    """The statement that a scalar is in {0, 1}."""
    return build.equation(build.multiply(build.subtract(term, ZERO), build.subtract(term, ONE)), ZERO)


def truth_value(left: Term, sign: str, right: Term) -> Term:
    """1 where the relation between two scalars holds, and else 0."""
    if sign in ("<", ">="):
        left, right = right, left
    gap = left if right is ZERO else build.subtract(left, right)
    value = build.function("iszero" if sign in ("=", "!=") else "step", gap)
    return value if sign in ("=", "<", ">") else build.subtract(ONE, value)


def holds(relation: Term) -> Term:
    """The event that a relation holds. Two arrays are equal if all their entries are."""
    (left, right), sign = relation.args, relation.data
    if sign not in ("=", "!=", "<", "<=", ">", ">=") or not (left.is_scalar or sign in ("=", "!=")):
        raise ShapeError(f"an event orders scalars, not {describe(left.shape)} arrays")
    if not left.is_scalar:
        left, right = build.power(build.norm(build.subtract(left, right)), 2), ZERO
    return written(Form.COMPARISON, truth_value(left, sign, right), relation)


def indicator(event: Term) -> Term:
    value = event.args[0]
    if event.data[1] == "event" and value.op is Op.SYMBOL:
        return value
    return written(Form.INDICATOR, indicator(value) if is_event(value) else value, event)


def complement(event: Term) -> Term:
    return written(Form.COMPLEMENT, build.subtract(ONE, indicator(event)), event)


def intersection(*events: Term) -> Term:
    if len(events) == 1:
        return events[0]
    return written(Form.INTERSECTION, build.multiply(*map(indicator, events)), *events)


def union(*events: Term) -> Term:
    def either(one: Term, other: Term) -> Term:
        return build.add(one, other, build.negate(build.multiply(one, other)))

    if len(events) == 1:
        return events[0]
    return written(Form.UNION, reduce(either, map(indicator, events)), *events)


def some(index: Term, event: Term, first: Term, last: Term) -> Term:
    """The union of a family occurs if the number of its events that occur is positive."""
    count = build.summation(index, indicator(event), first, last)
    return written(Form.SOME, build.function("step", count), build.summation(index, event, first, last))


def every(index: Term, event: Term, first: Term, last: Term) -> Term:
    failure = some(index, complement(event), first, last)
    value = build.subtract(ONE, indicator(failure))
    return written(Form.EVERY, value, build.summation(index, event, first, last))


def _conditional_mean(body: Term, given: Sequence[Term]) -> Term:
    """Given an event B and a variable X it is E[body 1_B | X] / P(B | X)."""
    events, variables = [g for g in given if is_event(g)], [g for g in given if not is_event(g)]
    if not events:
        return build.expectation(body, variables)
    known = intersection(*events)
    restricted = build.expectation(build.multiply(body, indicator(known)), variables)
    return build.divide(restricted, probability(known, variables))


def probability(event: Term, given: Sequence[Term] = ()) -> Term:
    """It may be conditioned on events and on variables."""
    events, variables = [g for g in given if is_event(g)], [g for g in given if not is_event(g)]
    if events:
        both = probability(intersection(event, *events), variables)
        value = build.divide(both, probability(intersection(*events), variables))
    else:
        value = build.expectation(indicator(event), variables)
    return written(Form.PROBABILITY, value, event, *given)


def mean(body: Term, given: Sequence[Term]) -> Term:
    return written(Form.MEAN, _conditional_mean(body, given), body, *given)


def covariance(left: Term, right: Term, given: Sequence[Term]) -> Term:
    def times(one: Term, other: Term) -> Term:
        if one is other and one.is_scalar:
            return build.power(one, 2)
        return build.multiply(one, other if other.is_scalar else build.transpose(other))

    build.covariance(left, right)  # checks the shapes
    value = build.subtract(mean(times(left, right), given), times(mean(left, given), mean(right, given)))
    if left is right:
        return written(Form.VARIANCE, value, left, *given)
    return written(Form.COVARIANCE, value, left, right, *given)


def product_rules(events: Sequence[Term], given: Sequence[Term] = ()) -> list[Term]:
    """The equations that define mutual independence."""
    return [
        build.equation(
            probability(intersection(*chosen), given),
            build.multiply(*(probability(event, given) for event in chosen)),
        )
        for count in range(2, len(events) + 1)
        for chosen in combinations(events, count)
    ]


def by_cases(cases: Sequence[tuple[Term, Term]], otherwise: Term) -> Term:
    """The value beside the first event that occurs."""
    parts: list[Term] = []
    earlier: list[Term] = []
    for value, event in [*cases, (otherwise, None)]:
        reached = [*map(complement, earlier), *([event] if event else [])]
        factors = [*([] if value is ONE and reached else [value]), *map(indicator, reached)]
        parts += [] if value is ZERO else [build.multiply(*factors)]
        earlier += [event] if event else []
    return build.add(*parts) if parts else ZERO

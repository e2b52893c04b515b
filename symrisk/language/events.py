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
from symrisk.language.functions import FUNCTIONS
from symrisk.language.shapes import describe
from symrisk.language.term import ONE, VARIABLES, ZERO, Domain, Op, Term
from symrisk.language.traverse import subterms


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
_INDICATOR_OF = r"\mathbf{1}_{"
_MOST_KINKS = 3  # each doubles the number of indicators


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
    value = build.function("iszero", _gap(left, right)) if sign in ("=", "!=") else _exceeds(left, right)
    return value if sign in ("=", "<", ">") else build.subtract(ONE, value)


def _gap(left: Term, right: Term) -> Term:
    return left if right is ZERO else build.subtract(left, right)


def _exceeds(left: Term, right: Term) -> Term:
    """A maximum exceeds t if either part does, and a minimum if both do. |u| is the maximum of u and -u."""
    for side, is_left in ((left, True), (right, False)):
        while side.op is Op.NAMED:
            side = side.args[0]
        if (
            side.op is Op.FUNCTION
            and side.data in ("max", "min", "abs")
            and _count_of_kinks(left, right) <= _MOST_KINKS
        ):
            parts = (*side.args, build.negate(*side.args)) if side.data == "abs" else side.args
            one, other = (_exceeds(part, right) if is_left else _exceeds(left, part) for part in parts)
            return _either(one, other) if is_left != (side.data == "min") else build.multiply(one, other)
        if (members := _members_of_optimum(side)) and members[0] not in (right if is_left else left).free:
            index, member, last = members
            each = _exceeds(member, right) if is_left else _exceeds(left, member)
            if is_left == (side.data == "max"):
                return build.function("step", build.summation(index, each, ONE, last))
            failures = build.summation(index, build.subtract(ONE, each), ONE, last)
            return build.subtract(ONE, build.function("step", failures))
    return build.function("step", _gap(left, right))


def _members_of_optimum(term: Term) -> tuple[Term, Term, Term] | None:
    """The i, xᵢ and n of the largest or the least of x₁, …, xₙ."""
    if term.op is not Op.OPTIMUM or term.data not in ("max", "min") or len(term.args) != 4:
        return None
    index, member, lower, upper = term.args
    last = upper.args[-1]
    is_range = (lower, upper) == (build.relation(ONE, "<=", index), build.relation(index, "<=", last))
    is_count = last.op is Op.SYMBOL and last.domain is Domain.SIZE
    is_whole = index.op is Op.SYMBOL and index.domain is Domain.INTEGER
    return (index, member, last) if is_range and is_count and is_whole else None


def _count_of_kinks(*terms: Term) -> int:
    return sum(part.op is Op.FUNCTION and part.data in ("max", "min", "abs") for part in subterms(*terms))


def _either(one: Term, other: Term) -> Term:
    return build.add(one, other, build.negate(build.multiply(one, other)))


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
    if len(events) == 1:
        return events[0]
    return written(Form.UNION, reduce(_either, map(indicator, events)), *events)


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


def indicator_name(event: str) -> str:
    """The name of the variable that indicates a declared event."""
    return f"{_INDICATOR_OF}{event}}}"


def of_indicator(term: Term) -> Term | None:
    """The event, if the term is its indicator as the normal form writes it."""
    variable = term.args[0] if term.op is Op.MEMBER else term
    if variable.op in VARIABLES and variable.name.startswith(_INDICATOR_OF) and term.op is not Op.FAMILY:
        return declared(variable.name.removeprefix(_INDICATOR_OF).removesuffix("}"), term)
    if term.op is Op.FUNCTION and (sign := FUNCTIONS[term.data].indicates):
        return holds(against_zero(term.args[0], sign))
    return None


def against_zero(argument: Term, sign: str) -> Term:
    """The relation of an argument to 0, with what is subtracted moved to the other side."""
    parts = argument.args if argument.op is Op.ADD else (argument,)
    left = [part for part in parts if part.op is not Op.NEGATE]
    right = [part.args[0] for part in parts if part.op is Op.NEGATE]
    one, other = (build.add(*side) if side else ZERO for side in (left, right))
    if _weight(other) > _weight(one):
        return build.relation(other, "<" if sign == ">" else sign, one)
    return build.relation(one, sign, other)


def _weight(side: Term) -> tuple[bool, bool]:
    """What is random goes on the left, and a number on the right."""
    return any(variable.domain is Domain.RANDOM for variable in side.free), bool(side.free)


def folded(mean: Term) -> Term:
    """The mean of a product of indicators as a probability."""
    body, *given = mean.args
    if body.op is Op.SURPRISAL and not given:
        return written(Form.ENTROPY, mean, build.node(Op.GROUP, *body.args))
    found = [of_indicator(factor) for factor in (body.args if body.op is Op.MULTIPLY else (body,))]
    return probability(intersection(*filter(None, found)), given) if all(found) else mean

"""Rules about independent events, and about sums of independent bounded variables."""

from __future__ import annotations

from fractions import Fraction

from symrisk.kernel.context import Context, Fact, Facts, Is, finite, premise, require
from symrisk.kernel.normal_form.poly import Atom, Poly, of, of_size, unit
from symrisk.kernel.normal_form.scalar_functions import exp
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.kernel.normal_form.sums import settle, sum_over
from symrisk.kernel.sequent import Goal
from symrisk.language import ONE, Op, Term, build, events
from symrisk.language.law_statements import is_function_of


def independent_events(goal: Goal) -> list[Goal]:
    """Variables in {0, 1} are independent if the events that they are 1 multiply."""
    parts = goal.claim.args
    require(goal.claim.op is Op.INDEPENDENT and len(parts) > 1, "the claim is not an independence")
    require(all(p.is_scalar and p.op not in (Op.GROUP, Op.FAMILY) for p in parts), "these are not scalars")
    ones = [events.holds(build.equation(part, ONE)) for part in parts]
    return goal.showing(*map(events.is_zero_or_one, parts), *events.product_rules(ones))


def given_values(
    goal: Goal, hypothesis: Term, one: tuple[Term, ...], other: tuple[Term, ...], values: tuple[Term, ...]
) -> list[Goal]:
    """What is independent given Y is so given that Y = y. `one` and `other` are relations about each side."""
    require(hypothesis in goal.hypotheses and hypothesis.op is Op.CONDITIONAL, "this is no conditional given")
    statement, *given = hypothesis.args
    require(statement.op is Op.INDEPENDENT, "this is no independence")
    require(len(values) == len(given) and all(is_function_of(v, ()) for v in values), "a value is not fixed")
    groups = [group.args if group.op is Op.GROUP else (group,) for group in statement.args]
    is_apart = any(
        all(is_function_of(relation, sum(groups[:at], ())) for relation in one)
        and all(is_function_of(relation, groups[at]) for relation in other)
        for at in range(1, len(groups))
    )
    require(one and other and is_apart, "the events are not about separate sides")
    known = tuple(map(build.equation, given, values))

    def chance(*relations: Term) -> Term:
        return events.probability(events.intersection(*map(events.holds, (*relations, *known))))

    rule = build.equation(
        build.multiply(chance(*one, *other), chance()), build.multiply(chance(*one), chance(*other))
    )
    goals, defined = goal.obligations(rule)
    return [*goals, defined.assuming(rule)]


def any_member(goal: Goal, count: Term, chance: Term) -> list[Goal]:
    """P(Σ bᵢ > 0) = 1 - Π (1 - E bᵢ), where bᵢ is 0 or 1 and depends on member i of an independent family."""
    require(count.op is Op.SUM and count.is_scalar and chance.is_scalar, "this is no count of events")
    index, each, first, last = count.args
    families = [
        v for v in each.free if v.op is Op.FAMILY and any(_is_of_members(h, v) for h in goal.hypotheses)
    ]
    is_apart = any(is_function_of(each, [build.member(family, index)]) for family in families)
    require(is_apart and is_function_of(chance, ()), "the events are not known to be independent")
    needed = build.all_of(events.is_zero_or_one(each), build.equation(build.expectation(each), chance))
    none = build.node(Op.PRODUCT, index, build.subtract(ONE, chance), first, last)
    rule = build.equation(build.expectation(build.function("step", count)), build.subtract(ONE, none))
    goals, defined = goal.obligations(rule)
    return [*goal.showing(build.for_all(index, needed, first, last)), *goals, defined.assuming(rule)]


def hoeffding(context: Context, premises: Facts, value: Poly, weight: Poly, low: Poly, high: Poly) -> Fact:
    """For independent zᵢ in [aᵢ, bᵢ], E exp(Σ wᵢ(zᵢ - E zᵢ)) ≤ exp(Σ wᵢ²(bᵢ - aᵢ)²/8).

    The sum is over the index in the value. Without one it has a single term.
    """
    require(all(poly.is_scalar for poly in (value, weight, low, high)), "these are not scalars")
    require(not (weight.randoms or low.randoms or high.randoms), "a weight or a bound is random")
    premise(premises, 0, Is.NONNEGATIVE, value - low)
    premise(premises, 1, Is.NONNEGATIVE, high - value)
    indices, mean = value.indices, context.read.randomness.expect
    is_apart = not indices or (len(indices) == 1 and _are_independent(context, value, indices[0]))
    require(is_apart, "the terms are not known to be independent")
    deviation = settle(sum_over(weight * (value - finite(mean(value))), indices))
    spread = settle(sum_over((weight * (high - low)) ** 2, indices))
    return Fact(Is.NONNEGATIVE, exp(spread * Fraction(1, 8)) - finite(mean(exp(deviation))))


def _are_independent(context: Context, value: Poly, index: Atom) -> bool:
    """Whether the value depends on one member alone, of a family whose members are independent."""
    if len(value.randoms) != 1:
        return False
    (whole,) = value.randoms
    stated = whole.data
    is_stated = any(_is_of_members(h, stated) for h in context.hypotheses)
    if not is_stated or not stated.is_column:
        return False
    is_stacked = stated.op is Op.SYMBOL or stated.is_scalar
    count = whole.shape.rows if is_stacked else whole.shape.columns
    member = unit(of(index), count) * unit(of(index), count).T
    alone = member * of(whole) if is_stacked else of(whole) * member
    return index.args[0] == of_size(count) and settle(substitute(value, {whole: alone})) == value


def _is_of_members(hypothesis: Term, subject: Term) -> bool:
    if hypothesis.op is Op.IID:
        return hypothesis.args[0] is subject and all(is_function_of(part, ()) for part in hypothesis.args[1:])
    return hypothesis.op is Op.INDEPENDENT and hypothesis.args == (subject,) and subject.op is Op.FAMILY

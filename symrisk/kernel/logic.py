"""Rules that split a goal by its form: chains, indices, lemmas, cases, induction and replacement."""

from __future__ import annotations

from fractions import Fraction

from symrisk.kernel.context import require
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.sequent import FALSE, Goal, bounds, negation, replaced, sizes_of
from symrisk.language import (
    ONE,
    ZERO,
    Domain,
    Op,
    Term,
    build,
    rebuild,
    substitute,
    subterms,
)
from symrisk.language.conditions import conditions
from symrisk.language.problem import conjuncts
from symrisk.language.term import STATEMENTS
from symrisk.language.traverse import fresh

_HALVES = (build.divide(ONE, build.TWO), build.number(Fraction(1, 2)))


def assumption(goal: Goal) -> list[Goal]:
    require(goal.claim in goal.hypotheses, "the claim is not a hypothesis")
    return []


def absurd(goal: Goal) -> list[Goal]:
    return [goal.asking(FALSE)]


def each(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.ALL, "the claim is not a chain")
    return [goal.asking(part) for part in conjuncts(goal.claim)]


def arbitrary(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.FOR_ALL, "the claim is not about every index")
    variable, body, first, last, *guards = goal.claim.args
    chosen = fresh(variable, goal.free)
    body, *guards = (substitute(part, {variable: chosen}) for part in (body, *guards))
    return [goal.asking(body).assuming(*bounds(chosen, first, last), *guards, *conditions(body))]


def lemma(goal: Goal, statement: Term) -> list[Goal]:
    require(statement.op in STATEMENTS, "a lemma is a statement")
    goals, known = goal.obligations(statement)
    return [*goals, known.asking(statement), known.assuming(statement)]


def cases(goal: Goal, relation: Term) -> list[Goal]:
    goals, known = goal.obligations(relation)
    return [*goals, known.assuming(relation), known.assuming(negation(relation))]


def induction(goal: Goal, counter: Term, start: int) -> list[Goal]:
    """The base case and the step may use only the hypotheses that do not mention the counter."""
    claim, first = goal.claim, build.number(start)
    require(
        counter.op is Op.SYMBOL and counter.domain in (Domain.NATURAL, Domain.SIZE), "this does not count"
    )
    least = 1 if counter.domain is Domain.SIZE else 0
    require(start >= least, "the counter never has that value")
    require(
        not any(counter in size.free for term in subterms(claim) for size in sizes_of(term)), "it is a size"
    )
    require(
        not any(counter in h.free and is_random(h) for h in goal.hypotheses), "a law mentions the counter"
    )
    fixed = Goal(tuple(h for h in goal.hypotheses if counter not in h.free), FALSE)
    onward = build.relation(counter, ">=", first)
    goals, known = fixed.assuming(onward).obligations(claim)
    base, following = (substitute(claim, {counter: value}) for value in (first, build.add(counter, ONE)))
    return [
        goal.asking(onward),
        *goals,
        fixed.asking(base).assuming(*conditions(base)),
        known.asking(following).assuming(*conditions(following), claim),
    ]


def replace(goal: Goal, old: Term, new: Term) -> list[Goal]:
    """`old` is in the claim, so it is defined; outside any binder of its variables, or nothing changes."""
    require(old.op not in (*STATEMENTS, Op.SYMBOL, Op.FAMILY, Op.GROUP, Op.NUMBER), "this cannot be replaced")
    claim = replaced(goal.claim, old, new)
    require(claim is not goal.claim, "the term is not in the claim")
    goals, known = goal.obligations(old, new)
    return [*goals, known.asking(build.equation(old, new)), known.asking(claim).assuming(*conditions(claim))]


def logarithms(goal: Goal) -> list[Goal]:
    """Positive scalars compare as their logarithms do."""
    is_scalar = goal.claim.op is Op.RELATION and goal.claim.args[0].is_scalar
    require(is_scalar, "the claim does not compare scalars")
    logs = [build.function("log", side) for side in goal.claim.args]
    return goal.showing(rebuild(goal.claim, logs))


def positive_factors(goal: Goal) -> list[Goal]:
    """A finite product, a quotient or a power of positive scalars is positive."""
    claim = goal.claim
    require(claim.op is Op.RELATION and claim.data == ">" and claim.args[1] is ZERO, "the claim is not x > 0")
    term, _ = claim.args
    if term.op is Op.PRODUCT and build.INFINITY not in subterms(term):
        index, factor, first, last = term.args
        return [goal.asking(build.for_all(index, build.relation(factor, ">", ZERO), first, last))]
    factors = term.args[:1] if term.op in (Op.NAMED, Op.POWER) else term.args
    is_product = term.op in (Op.NAMED, Op.POWER, Op.MULTIPLY, Op.DIVIDE)
    require(is_product and all(factor.is_scalar for factor in factors), "this is no product of scalars")
    return [goal.asking(build.relation(factor, ">", ZERO)) for factor in factors]


def square_root(goal: Goal) -> list[Goal]:
    require(goal.claim.op is Op.RELATION and goal.claim.data == "=", "the claim is not an equation")
    root, value = goal.claim.args
    require(root.op is Op.POWER and not root.is_scalar, "the left side is not a power of a matrix")
    base, exponent = root.args
    require(exponent in _HALVES, "the left side is not the square root of a matrix")
    sign = build.relation(value, "succeq", build.zeros(value.shape))
    return [goal.asking(sign), goal.asking(build.equation(build.power(value, 2), base))]

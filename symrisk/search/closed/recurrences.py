"""Sequences and series: guess a closed form, and prove it by induction."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symrisk.algebra.fractions import cancel
from symrisk.algebra.matrices import is_explicit
from symrisk.algebra.poly import Poly, identity, of_word, total
from symrisk.budget import spend
from symrisk.kernel import Goal, Proof, Split, subgoals
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms, transform
from symrisk.search.closed import linear
from symrisk.search.closed.resolving import guesses, stated_value
from symrisk.search.closed.support import (
    FAILURES,
    context_for,
    holds,
    is_open,
    plainly,
    replacing,
    split,
    tidied,
    written,
)
from symrisk.search.express import express
from symrisk.search.prover import Prover

_COUNTING = (Domain.NATURAL, Domain.SIZE)
_PLAIN = (Op.NUMBER, Op.SYMBOL, Op.NAMED, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER)
_WORK_IN_SYMPY = 100_000


def _count_of(term: Term) -> Term | None:
    """The part of a node that says how many steps it takes."""
    if term.op is Op.POWER:
        return term.args[1]
    return term.args[-1] if term.op in (Op.ITERATE, Op.SUM, Op.PRODUCT) and is_open(term) else None


def _counters(claim: Term) -> list[Term]:
    counts = [count for term in subterms(claim) if (count := _count_of(term))]
    symbols = (s for s in subterms(*counts) if s.op is Op.SYMBOL and s.domain in _COUNTING)
    return [symbol for symbol in symbols if symbol in claim.free]


def _starts(goal: Goal, counter: Term) -> list[int]:
    """The least value of the counter that the hypotheses allow, and then its least value of all."""
    read, least = goal.context().read, int(counter.domain is Domain.SIZE)
    numbers = [
        int(t.data) for t in subterms(*goal.hypotheses) if t.op is Op.NUMBER and t.data.denominator == 1
    ]
    bounds = [n + up for n in numbers for up in (0, 1) if read.entails(read(counter) - (n + up))]
    return list(dict.fromkeys([max([least, *bounds]), least]))


def by_first_look(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """Many claims about a sequence need only one step of it, and no closed form."""
    is_plain = goal.claim.op is Op.RELATION and not stated_value(goal, Op.OPTIMUM, Op.LIMIT)
    if is_plain and (_counters(goal.claim) or any(map(is_open, subterms(goal.claim)))):
        yield prover.directly(goal, is_thorough=False)


def by_induction(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    for counter in _counters(goal.claim) if goal.claim.op is Op.RELATION else ():
        for start in _starts(goal, counter):
            with suppress(*FAILURES):
                yield _induct(prover, goal, counter, start)


def _induct(prover: Prover, goal: Goal, counter: Term, start: int) -> Proof | None:
    """The step is proved outright, since another induction in it would never end."""
    *others, step = subgoals(goal, "induction", counter, start)
    parts = []
    for other in others:
        part = prover.directly(other) if counter in other.claim.free else plainly(prover, other)
        if part is None:
            return None
        parts.append(part)
    last = _unrolled(prover, step) or _by_geometric_law(prover, step, counter) or prover.directly(step)
    return last and Split("induction", (counter, start), (*parts, last))


def _by_geometric_law(prover: Prover, step: Goal, counter: Term) -> Proof | None:
    assumed, rest = step.hypotheses[-1], prover.directly
    for lemma in _geometric_laws(assumed):
        if lemma is not assumed:
            first = partial(_induct, prover, counter=counter, start=_starts(step, counter)[0])
            return split(prover, step, "lemma", (lemma,), first, rest)
    return None


def _geometric_laws(claim: Term) -> Iterator[Term]:
    """A Σ Aᵏ is the same sum, moved on by one."""
    for total_term in (term for term in subterms(claim) if term.op is Op.SUM):
        index, body, first, last = total_term.args
        for power in (part for part in subterms(body) if part.op is Op.POWER and part.args[1] is index):
            base, plain = power.args[0], build.summation(index, power, first, last)
            ends = build.subtract(build.power(base, build.add(last, ONE)), build.power(base, first))
            yield build.equation(build.multiply(base, plain), build.add(plain, ends))


def _unrolled(prover: Prover, step: Goal) -> Proof | None:
    """Write the next value as one step from the last, and put in what the induction hypothesis says."""
    assumed = step.hypotheses[-1]
    last = assumed.args[0]
    if assumed.data != "=" or last.op not in (Op.ITERATE, Op.SUM):
        return None
    if last.op is Op.ITERATE:
        following = substitute(last.args[2], {last.args[0]: last, last.args[1]: last.args[5]})
    else:
        following = build.add(last, substitute(last.args[1], {last.args[0]: build.add(last.args[3], ONE)}))
    pairs = [(step.claim.args[0], following), (last, assumed.args[1])]
    return replacing(prover, pairs, prover.directly, partial(prover.directly, is_thorough=False))(step)


def fixed_points(pull: Poly, push: Poly) -> Iterator[Poly]:
    """Guesses at an x with `pull` x = `push`. Letters that both start with are cancelled first."""
    if not push:
        yield push
        return
    words = [*pull.by_word(), *push.by_word()]
    first = words[0][:1]
    if (
        first
        and first[0].shape == pull.shape
        and all(word[:1] == first for word in words)
        and min(map(len, words)) > 1
    ):
        shorter = (
            total((c * of_word(word[1:]) for word, c in side.by_word().items()), side.shape)
            for side in (pull, push)
        )
        yield from fixed_points(*shorter)
    yield from (cancel(inverse * push) for inverse in linear.inverses(pull))


def _plus(left: Term, right: Term) -> Term:
    parts = [part for part in (left, right) if part is not build.zeros(part.shape)]
    return build.add(*parts or [left])


def _times(matrix: Term, other: Term) -> Term:
    is_zero = other is build.zeros(other.shape)
    return other if is_zero else matrix if other is ONE else build.multiply(matrix, other)


@guesses(Op.ITERATE)
def _affine(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    """x ↦ Ax + c, with A and c constant, is (I - Aᵗ)x* + Aᵗx₀ for a fixed point x*."""
    state, counter, step, start, first, wanted = term.args
    start = start.args[0] if start.op is Op.NAMED else start
    if counter in step.free:
        return
    context = context_for(goal, term)
    with suppress(*FAILURES):
        unknown, moved = context.read.setting.atom(state), context.read(step)
        left, right = linear.sandwich(moved, unknown)
        if list(right.by_word()) != [()]:
            return
        ratio, push = left * Poly(right.terms), linear.at_zero(moved, unknown)
        if unknown in ratio.symbols:
            return
        steps = wanted if first is ZERO else written(context.read(wanted) - context.read(first))
        pull = context.read.written_out(identity(ratio.shape.rows)) - ratio
        if not pull:
            yield _plus(start, _times(steps, written(push)))
            return
        decay = build.power(written(ratio) if is_explicit(ratio) else express(ratio), steps)
        grown = build.subtract(build.identity(ratio.shape.rows), decay)
        for point in fixed_points(pull, push):
            if holds(prover, goal, build.equation(substitute(step, {state: written(point)}), written(point))):
                yield _plus(_times(grown, tidied(prover, goal, written(point))), _times(decay, start))


@guesses(Op.SUM)
def _matrix_geometric(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    """In a sum whose index occurs in one power Aᵏ only, that power sums to (I - A)⁻¹(Aᵃ - Aᵇ⁺¹)."""
    index, body, first, last = term.args
    powers = [part for part in subterms(body) if part.op is Op.POWER and part.args[1] is index]
    if len(powers) == 1 and last is not build.INFINITY:
        base = powers[0].args[0]
        one = build.identity(base.shape.rows)
        after = written(goal.context().read(last) + 1)
        ends = build.subtract(one if first is ZERO else build.power(base, first), build.power(base, after))
        gap = build.subtract(one, base)
        summed = build.divide(ends, gap) if base.is_scalar else build.multiply(ends, build.inverse(gap))
        guess = transform(body, lambda part: summed if part is powers[0] else part)
        if index not in guess.free:
            yield guess


@guesses(Op.ITERATE, Op.SUM, Op.PRODUCT)
def _by_sympy(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    inside = list(subterms(*term.args))
    is_plain = all(part.is_scalar and part.op in _PLAIN for part in inside)
    if is_plain and term.args[-1] is not build.INFINITY and term.args[-1].free:
        from symrisk.search.closed.summing import solved

        spend(_WORK_IN_SYMPY)
        yield from solved(term)

"""Guessing the closed form of a sequence or a series."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.budget import spend
from symrisk.express import express
from symrisk.kernel import Goal, replaced
from symrisk.kernel.limits import mentions, unused
from symrisk.kernel.normal_form.inverses import is_explicit
from symrisk.kernel.normal_form.poly import Poly, identity, of_word, total
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms
from symrisk.language.conditions import conditions
from symrisk.prover.closed_forms import stationary_points
from symrisk.prover.closed_forms.replacement import closed_form, resolved
from symrisk.prover.closed_forms.support import FAILURES, context_for, holds, last_index, tidied, written
from symrisk.prover.goal_search import Prover

_PLAIN = (Op.NUMBER, Op.SYMBOL, Op.NAMED, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER)
_WORK_IN_SYMPY = 100_000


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
    yield from (cancel(inverse * push) for inverse in stationary_points.inverses(pull))


def _plus(left: Term, right: Term) -> Term:
    parts = [part for part in (left, right) if part is not build.zeros(part.shape)]
    return build.add(*parts or [left])


def _times(matrix: Term, other: Term) -> Term:
    is_zero = other is build.zeros(other.shape)
    return other if is_zero else matrix if other is ONE else build.multiply(matrix, other)


def guess_affine(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    """x ↦ Ax + c, with A and c constant, is (I - Aᵗ)x* + Aᵗx₀ for a fixed point x*."""
    state, counter, step, start, first, wanted = term.args
    start = start.args[0] if start.op is Op.NAMED else start
    if counter in step.free:
        return
    context = context_for(goal, term)
    with suppress(*FAILURES):
        unknown, moved = context.read.setting.atom(state), context.read(step)
        left, right = stationary_points.sandwich(moved, unknown)
        if list(right.by_word()) != [()]:
            return
        ratio, push = left * Poly(right.terms), stationary_points.at_zero(moved, unknown)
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


def guess_geometric(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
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
        guess = replaced(body, powers[0], summed)
        if index not in guess.free and _is_linear_in(goal, body, powers[0]):
            yield guess


def _is_linear_in(goal: Goal, body: Term, part: Term) -> bool:
    symbol, read = unused(build.symbol("z", *part.shape), goal, body), goal.context().read
    once, twice = (read(replaced(body, part, new)) for new in (symbol, build.add(symbol, symbol)))
    return once * 2 == twice


def guess_sum_of_sequence(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    """Sum the closed form of a sequence in its place."""
    index, body, first, last = term.args
    if mentions(body, Op.ITERATE) and last is not build.INFINITY:
        step = unused(build.symbol(index.name, domain=Domain.NATURAL), goal, term)
        general = substitute(body, {index: step})
        explicit = substitute(resolved(prover, goal.assuming(*conditions(general)), general), {step: index})
        if not mentions(explicit, Op.ITERATE):
            yield from filter(
                None, [closed_form(prover, goal, build.summation(index, explicit, first, last))]
            )


def guess_by_sympy(prover: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    inside = list(subterms(*term.args))
    is_plain = all(part.is_scalar and part.op in _PLAIN for part in inside)
    if is_plain and last_index(term) is not build.INFINITY and last_index(term).free:
        from symrisk.prover.closed_forms.sympy_guesses import solved

        spend(_WORK_IN_SYMPY)
        yield from solved(term)

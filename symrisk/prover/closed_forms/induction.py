"""Proving a claim about every step of a sequence, sum or power."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symrisk.kernel import Goal, Leaf, Proof, infer, replaced, subgoals
from symrisk.kernel.limits import mentions
from symrisk.language import ONE, Domain, Op, Term, build, substitute, subterms
from symrisk.prover.closed_forms.replacement import by_closed_forms, resolve, stated_value
from symrisk.prover.closed_forms.support import (
    FAILURES,
    Method,
    context_for,
    is_open,
    last_index,
    remembered,
    replacing,
    split,
)
from symrisk.prover.goal_search import Prover

_COUNTING = (Domain.NATURAL, Domain.SIZE)


def _count_of(term: Term) -> Term | None:
    """The part of a node that says how many steps it takes."""
    if term.op is Op.POWER:
        return term.args[1]
    return last_index(term) if term.op in (Op.ITERATE, Op.SUM, Op.PRODUCT) and is_open(term) else None


def _counters(claim: Term) -> list[Term]:
    counts = [count for term in subterms(claim) if (count := _count_of(term))]
    symbols = (s for s in subterms(*counts) if s.op is Op.SYMBOL and s.domain in _COUNTING)
    return [symbol for symbol in symbols if symbol in claim.free]


def _starts(goal: Goal, counter: Term) -> list[int]:
    """The least value of the counter that the hypotheses allow, and then its least value of all."""
    read, least = goal.context().read, 1 if counter.domain is Domain.SIZE else 0
    numbers = [
        int(t.data) for t in subterms(*goal.hypotheses) if t.op is Op.NUMBER and t.data.denominator == 1
    ]
    bounds = [n + up for n in numbers for up in (0, 1) if read.entails(read(counter) - (n + up))]
    return list(dict.fromkeys([max([least, *bounds]), least]))


def by_first_look(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """Many claims need no induction and no closed form, such as those about one step of a sequence."""
    claim = goal.claim
    if claim.op is not Op.RELATION or stated_value(goal, Op.OPTIMUM, Op.LIMIT):
        return
    opened = [term for term in subterms(claim, *goal.hypotheses) if is_open(term)]
    steps = [term for term in opened if term.op is Op.ITERATE]
    is_alone = len(opened) == 1 and _counters(claim) and (steps or opened[0] is claim.args[0])
    if not is_alone and (_counters(claim) or any(map(is_open, subterms(claim)))):
        sequences = {tuple(recurrence) for *recurrence, _wanted in (term.args for term in steps)}
        yield prover.directly(goal, is_thorough=len(sequences) < len(steps))


def by_induction(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    for counter in _counters(goal.claim) if goal.claim.op is Op.RELATION else ():
        # Induction forgets what is assumed of the counter, as in t ≥ log(1/ε).
        if any(counter in h.free and len(h.free) > 1 for h in goal.hypotheses):
            yield from by_closed_forms(prover, goal)
        for start in _starts(goal, counter):
            yield _induct(prover, goal, counter, start)


def _induct(prover: Prover, goal: Goal, counter: Term, start: int, is_lemma: bool = False) -> Proof | None:
    """Each goal about the counter is proved outright, since another induction in it would never end."""

    def side(part: Goal) -> Proof | None:
        return prover.directly(part) if counter in part.claim.free else prover.prove(part)

    def step(part: Goal) -> Proof | None:
        return _step(prover, part, part.claim, counter, is_lemma)

    with suppress(*FAILURES):
        sides = [side] * (len(subgoals(goal, "induction", counter, start)) - 1)
        return split(prover, goal, "induction", (counter, start), *sides, step)
    return None


@remembered
def _step(prover: Prover, goal: Goal, _: Term, counter: Term, is_lemma: bool) -> Proof | None:
    """The last hypothesis is the claim at the step before."""
    assumed, quickly = goal.hypotheses[-1], partial(prover.directly, is_thorough=False)
    methods: list[Method] = [prover.directly]
    finish = _with_powers_turned(prover, assumed, counter, quickly)
    if pairs := _unrolled(assumed, goal.claim):
        methods[:0] = [replacing(prover, pairs, last, quickly) for last in (finish, prover.directly)]
        if assumed.args[0].op is Op.SUM and mentions(assumed.args[0], Op.ITERATE):
            methods.insert(0, replacing(prover, pairs, partial(_in_closed_form, prover), quickly))
    else:
        methods.insert(0, finish)
    for lemma in () if is_lemma else _geometric_laws(assumed):
        first = partial(_induct, prover, counter=counter, start=_starts(goal, counter)[0], is_lemma=True)
        methods.insert(
            len(methods) - 1 if assumed.args[0].op is Op.SUM else 0,
            partial(_with_lemma, prover, lemma, first),
        )
    return next(filter(None, (method(goal) for method in methods)), None)


def _in_closed_form(prover: Prover, goal: Goal) -> Proof | None:
    return replacing(prover, resolve(prover, goal), prover.directly)(goal)


def _with_lemma(prover: Prover, lemma: Term, first: Method, goal: Goal) -> Proof | None:
    return split(prover, goal, "lemma", (lemma,), first, prover.directly)


def _geometric_laws(claim: Term) -> Iterator[Term]:
    """A Σ Aᵏ is the same sum, moved on by one."""
    for series in (term for term in subterms(claim) if term.op is Op.SUM):
        index, body, first, last = series.args
        for power in (part for part in subterms(body) if part.op is Op.POWER and part.args[1] is index):
            base, plain = power.args[0], build.summation(index, power, first, last)
            ends = build.subtract(build.power(base, build.add(last, ONE)), build.power(base, first))
            yield build.equation(build.multiply(base, plain), build.add(plain, ends))


def _unrolled(assumed: Term, claim: Term) -> list[tuple[Term, Term]]:
    """Write the next value as one step from the last, and put in what the induction hypothesis says."""
    last = assumed.args[0]
    if last.op is Op.ITERATE:
        state, counter, step, _, _, wanted = last.args
        following = substitute(step, {state: last, counter: wanted})
    elif last.op is Op.SUM:
        index, body, _, end = last.args
        following = build.add(last, replaced(body, index, build.add(end, ONE)))
    elif last.op is Op.POWER:
        following = build.multiply(last, last.args[0])
    else:
        return []
    return [(claim.args[0], following), (last, assumed.args[1])] if assumed.data == "=" else []


def _with_powers_turned(prover: Prover, assumed: Term, counter: Term, then: Method) -> Method:
    """The normal form reads Aᵗ⁺¹ as AᵗA, and a step of a recurrence gives AAᵗ."""
    powers = [
        t for t in subterms(assumed.args[1]) if t.op is Op.POWER and t.args[1] is counter and not t.is_scalar
    ]
    pairs = [
        (substitute(t, {counter: build.add(counter, ONE)}), build.multiply(t.args[0], t)) for t in powers
    ]
    return replacing(prover, pairs, then, _commuted)


def _commuted(goal: Goal) -> Proof | None:
    """That Aᵗ⁺¹ = AAᵗ, with no search."""
    context = context_for(goal, goal.claim)
    base, exponent = map(context.read, goal.claim.args[1].args[1].args)
    nothing = infer(context, "difference", (), base - base, 0)
    step = infer(context, "intertwine", [nothing], base, base, base, exponent)
    return Leaf(step, context.read.entrywise) if step.fact.shows(context.fact(goal.claim)) else None

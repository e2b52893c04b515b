"""Bounds on the probability of a tail: a function that is at least the indicator, and then its mean.

The choice of function gives the bounds of Markov, Chebyshev, Cantelli, Chernoff and Hoeffding.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.assumptions import is_random, upward
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import directional
from symrisk.kernel.normal_form.expectation import is_affine
from symrisk.kernel.normal_form.indicators import STEP, is_indicator
from symrisk.kernel.normal_form.poly import Poly, constant, of, of_scalars, of_size, total, unit
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import exp
from symrisk.kernel.normal_form.substitution import map_atoms
from symrisk.kernel.normal_form.sums import index, settle, sum_over
from symrisk.language import Op, Term, events, subterms
from symrisk.prover.completion import FAILURES, UNIT
from symrisk.prover.outcomes import Outcomes


def _comparisons(setting: Outcomes) -> list[Term]:
    parts = subterms(setting.claim)
    return [t for t in parts if events.form_of(t) is events.Form.COMPARISON and t.free <= setting.claim.free]


def _mean_of_bound(setting: Outcomes, bound: Poly) -> Iterator[Step]:
    if setting.has_stated_mean(bound):
        yield from setting.means(setting.shown(Is.NONNEGATIVE, bound))


def by_powers(setting: Outcomes) -> Iterator[Step]:
    """Where Z ≥ t ≥ 0, a power of Z is at least that of t."""
    for event in _comparisons(setting):
        with suppress(*FAILURES):
            left, _, right = upward(event.args[1])
            larger, smaller, occurs = map(setting.read, (left, right, event))
            if not larger.randoms:  # Z ≤ t is bounded from below, by way of its complement
                larger, smaller, occurs = smaller, larger, UNIT - occurs
            for order in (1, 2, 4) if smaller and not smaller.randoms and larger.is_scalar else ():
                yield from _mean_of_bound(setting, larger**order - smaller**order * occurs)


def _sides(setting: Outcomes) -> Iterator[tuple[Poly, Poly]]:
    """Each u that the claim compares with 0, with an indicator that is 0 where u < 0."""
    for atom in dict.fromkeys(
        atom for event in _comparisons(setting) for atom in setting.read(event).atoms()
    ):
        if is_indicator(atom) and atom.data == STEP and atom.randoms:
            yield from ((atom.args[0], of(atom)), (-atom.args[0], UNIT - of(atom)))


def _half_lines(setting: Outcomes) -> Iterator[tuple[Poly, Poly, Poly]]:
    """The sides whose u has a mean that is not positive, with minus that mean."""
    for argument, occurs in _sides(setting):
        with suppress(*FAILURES):
            gap = cancel(setting.known.normal(-setting.mean(argument)))
            if gap and setting.shown(Is.NONNEGATIVE, gap):
                yield argument, occurs, gap


def by_variance(setting: Outcomes) -> Iterator[Step]:
    """The best square and the best exponential for a given variance."""
    for argument, occurs, gap in _half_lines(setting):
        with suppress(*FAILURES):
            centred = argument + gap
            variance = cancel(setting.known.normal(setting.mean(centred**2)))
            yield from _mean_of_bound(
                setting, (centred * gap + variance) ** 2 - (gap**2 + variance) ** 2 * occurs
            )
            if setting.read.randomness.are_normal(argument.randoms) and setting.known.is_nonzero(variance):
                yield from _mean_of_bound(
                    setting, exp(cancel(argument * gap * reciprocal(variance))) - occurs
                )


def by_stated_rates(setting: Outcomes) -> Iterator[Step]:
    """exp(su) for each s that the problem has in an exponent, by itself or before what is random in u."""
    parts = subterms(setting.claim, *setting.context.hypotheses)
    exponents = [
        t.args[0] for t in parts if t.op is Op.FUNCTION and t.data == "exp" and t.free <= setting.free
    ]
    for argument, occurs in _sides(setting):
        for exponent in exponents:
            with suppress(*FAILURES):
                rate = setting.read(exponent)
                rate = (
                    cancel(_random_part(rate) * reciprocal(_random_part(argument))) if rate.randoms else rate
                )
                if (
                    len(rate.terms) == 1
                    and not rate.randoms
                    and setting.has_stated_mean(exp(argument * rate))
                ):
                    yield from setting.means(_below_exponential(setting, occurs, argument, rate))


def _random_part(poly: Poly) -> Poly:
    return total(term for term in poly.summands() if term.randoms)


def by_ranges(setting: Outcomes) -> Iterator[Step]:
    """The best exponential for a sum of independent terms with given ranges."""
    known = setting.known
    for argument, occurs, gap in _half_lines(setting):
        with suppress(*FAILURES):
            for value, weight in _summands(setting, argument):
                for low, high, premises in _ranges(setting, value):
                    spread = settle(sum_over((weight * (high - low)) ** 2, value.indices))
                    if known.is_nonzero(spread):
                        rate = cancel(gap * reciprocal(spread)) * 4
                        lemma = known.infer("hoeffding", premises, value, cancel(weight * rate), low, high)
                        shift = known.infer("arithmetic", (), Is.POSITIVE, exp(-gap * rate))
                        shifted = known.infer("scale", [shift, lemma])
                        for bound in setting.means(_below_exponential(setting, occurs, argument, rate)):
                            yield known.infer("add", [shifted, bound])
                        break


def _below_exponential(setting: Outcomes, occurs: Poly, argument: Poly, rate: Poly) -> Step | None:
    """exp(su) ≥ 1 where u ≥ 0. The solver is far quicker when it is told the sign of s and nothing else."""
    exponent = cancel(argument * rate)
    sign = setting.shown(Is.NONNEGATIVE, rate)
    return sign and setting.known.infer(
        "arithmetic", [sign], Is.NONNEGATIVE, exp(exponent) - occurs, exponent
    )


def of_exponentials(setting: Outcomes) -> Iterator[Step]:
    """Bounds on the generating functions in the claim, from the ranges of their terms."""
    for exponent in exponents_under_means(setting.claim):
        with suppress(*FAILURES):
            for value, weight in _summands(setting, setting.read(exponent)):
                for low, high, premises in islice(_ranges(setting, value), 1):
                    yield setting.known.infer("hoeffding", premises, value, weight, low, high)


def exponents_under_means(claim: Term) -> list[Term]:
    bodies = (
        term.args[0] for term in subterms(claim) if term.op is Op.EXPECTATION and term.free <= claim.free
    )
    return [
        body.args[0] for body in bodies if body.data == "exp" and body.op is Op.FUNCTION and is_random(body)
    ]


def _summands(setting: Outcomes, argument: Poly) -> Iterator[tuple[Poly, Poly]]:
    """The zᵢ and wᵢ for which the random part of the argument is Σ wᵢzᵢ."""
    varying = _random_part(argument)
    sums = {atom for atom in varying.atoms() if atom.randoms}
    if not varying:
        return
    whole, *others = argument.randoms
    if is_affine(varying) and whole.is_column and not others and not any(a.kind is Kind.SUM for a in sums):
        size = whole.shape.rows
        basis = unit(of(index("@member", of_size(size))), size)
        yield basis.T * of(whole), settle(directional(varying, whole, basis))
    elif len(sums) == 1 and (atom := sums.pop()).kind is Kind.SUM and len(varying.terms) == 1:
        body, _ = setting.known.opened(atom)
        (((scalars, _), number),) = body.terms.items() if len(body.terms) == 1 else ((((), ()), 0),)
        value = of_scalars(item for item in scalars if item[0].randoms)
        weight = of_scalars(item for item in scalars if not item[0].randoms) * number
        yield value, weight * map_atoms(varying, {atom: UNIT}.get)


def _ranges(setting: Outcomes, value: Poly) -> Iterator[tuple[Poly, Poly, list[Step]]]:
    """The ends that the givens state of the value, and then the usual ones."""
    stated = [step for fact in setting.known.signs for step in _at_index_of(setting, fact, value)]
    lows = [value - step.poly for step in stated if not (value - step.poly).randoms]
    highs = [value + step.poly for step in stated if not (value + step.poly).randoms]
    equations = [step for e in setting.known.equations for step in _at_index_of(setting, e.step, value)]
    for low in dict.fromkeys((*lows, constant(0), -UNIT)):
        for high in dict.fromkeys((*highs, UNIT)):
            with suppress(*FAILURES):
                facts, gaps = [*stated, *equations], (value - low, high - value)
                yield (
                    low,
                    high,
                    [setting.known.infer("arithmetic", facts, Is.NONNEGATIVE, gap) for gap in gaps],
                )


def _at_index_of(setting: Outcomes, step: Step, value: Poly) -> Iterator[Step]:
    if (
        step.poly.is_scalar
        and step.poly.randoms == value.randoms
        and len(step.poly.indices) == len(value.indices)
    ):
        with suppress(*FAILURES):
            for own, other in zip(step.poly.indices, value.indices, strict=True):
                step = setting.known.infer("instantiate", [step], own, of(other))
            yield step

"""The best whole number of steps, for a sum of exponentials. Ball arithmetic rules out every other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import arb

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel.limits import MINUS_INFINITY
from symrisk.kernel.univariate import fraction
from symrisk.language import Term, build
from symrisk.optima.exponentials import ExponentialSum
from symrisk.precision import precision
from symrisk.prover.closed_forms import Case

Terms = Sequence[tuple[arb, arb]]  # coefficients and rates
_LATEST = 2**40
_BITS, _BITS_PER_EIGENVALUE = 128, 48
_MOST_TIES = 20


def as_number(value: Any) -> Term:
    return build.number(fraction(value))


def best_step(objective: Term, variable: Term, first: int, last: int | None) -> Case:
    """The least value over the whole numbers from `first` ≥ 0 to `last`, or without end."""
    exact = ExponentialSum(objective, variable)
    with precision(_BITS + _BITS_PER_EIGENVALUE * exact.degree):
        terms = exact.terms()
    if all(rate.is_zero() for _, rate in terms):
        return _settled_at_once(exact, first, last)
    with precision(_BITS):
        terms = [(+c, +rate) for c, rate in terms]
        converges = last is None and all(abs(rate) < 1 for _, rate in terms)
        runs = [_Run(terms, start, last) for start in (max(first, 1), max(first, 1) + 1)]
        if last is None and any(run.falls_without_end() for run in runs):
            return Case((), MINUS_INFINITY, (), True)
        steps = _survivors(runs, arb(exact.at(first) - exact.constant).upper(), converges)
    values = {step: exact.at(step) for step in sorted({first, *steps})}
    least = min(*values.values(), exact.constant if converges else values[first])
    points = tuple((build.number(step),) for step, value in values.items() if value == least)
    return Case((), as_number(least), points, True)


def _settled_at_once(exact: ExponentialSum, first: int, last: int | None) -> Case:
    """With no rate but 0, every step after step 0 gives the constant."""
    best = 1 if first == 0 and last != 0 and exact.at(0) > exact.constant else first
    value = exact.at(best)
    return Case((), as_number(value), ((build.number(best),),), best == last or value < exact.constant)


class _Run:
    """Every second step from `start` ≥ 1. Along it no term changes sign, so each is c·|ρ|ᵗ."""

    def __init__(self, terms: Terms, start: int, last: int | None) -> None:
        self.start, self.last = start, None if last is None else last - (last - start) % 2
        moving = [(c, rate) for c, rate in terms if not rate.is_zero()]
        if not all(rate > 0 or rate < 0 for _, rate in moving):
            raise Undecided("an eigenvalue could not be told from 0")
        self.terms = [(-c if rate < 0 and start % 2 else c, abs(rate).log()) for c, rate in moving]
        self._parts: dict[int, list[arb]] = {}

    def parts(self, step: int) -> list[arb]:
        if step not in self._parts:
            spend(1 + len(self.terms))
            self._parts[step] = [c * (growth * step).exp() for c, growth in self.terms]
        return self._parts[step]

    def value(self, step: int) -> arb:
        return sum(self.parts(step), arb(0))

    def stays_above(self, level: arb, low: int, high: int) -> bool:
        """A function lies below its chord by at most (high − low)²/8 times its greatest curvature."""
        pairs = zip(self.parts(low), self.parts(high), self.terms, strict=True)
        curvature = sum((a.max(b) * growth * growth for a, b, (_, growth) in pairs), arb(0))
        sag = curvature.max(0) * (high - low) ** 2 / 8
        return bool(self.value(low).min(self.value(high)) - sag > level)

    def ends_above(self, level: arb, low: int) -> bool:
        return _outweighs([*self.terms, *([] if level.is_zero() else [(-level, arb(0))])], low)

    def falls_without_end(self) -> bool:
        grows = any(growth > 0 for _, growth in self.terms)
        return grows and _outweighs([(-c, growth) for c, growth in self.terms], _LATEST)


def _outweighs(terms: Terms, low: int) -> bool:
    """Whether the sum is positive from `low` on, because the term that grows fastest is."""
    if not terms:
        return False
    top = max(range(len(terms)), key=lambda at: terms[at][1].mid())
    against = [(c, growth - terms[top][1]) for at, (c, growth) in enumerate(terms) if at != top and not c > 0]
    if not all(gap <= 0 for _, gap in against):
        return False
    return bool(terms[top][0] - sum((abs(c) * (gap * low).exp() for c, gap in against), arb(0)) > 0)


def _survivors(runs: Sequence[_Run], level: arb, converges: bool) -> list[int]:
    """The steps that cannot be shown to do worse than another step, or than the limit."""
    level = min(level, arb(0)) if converges else level
    pending: list[tuple[_Run, int, int]] = []
    for run in runs:
        low = run.start
        while low <= run.last if run.last is not None else not run.ends_above(level, low):
            if low > _LATEST:
                raise Undecided("the objective could not be bounded for all later steps")
            high = min(3 * low, run.last or 3 * low)
            level = min(level, run.value(low).upper())
            pending.append((run, low, high))
            low = high + 2
    found = []
    while pending:
        run, low, high = pending.pop()
        level = min(level, run.value(low).upper(), run.value(high).upper())
        if low == high:
            found.append((run, low))
        elif not run.stays_above(level, low, high):
            middle = low + (high - low) // 4 * 2
            halves = [(run, low, middle), (run, middle + 2, high)]
            pending += halves if run.value(high).mid() < run.value(low).mid() else halves[::-1]
    steps = [step for run, step in found if not run.value(step) > level]
    if len(steps) > _MOST_TIES:
        raise Undecided("too many steps are nearly tied for the best")
    return steps

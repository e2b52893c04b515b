"""Risks estimated by drawing data, as a check on the formulas that is independent of their derivation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from symrisk.errors import InputError, LimitError
from symrisk.language import Op, Term, build, substitute, unfold
from symrisk.models import Risk
from symrisk.optima.floats import Numerics, compiled
from symrisk.optima.study import free_symbols

Trial = Callable[[Any, np.random.Generator], float]  # one loss, at a value of the variable
MOST_TRIALS = 1_000_000
STANDARD_ERRORS = 2


class SimulatedRisk(NamedTuple):
    at: float
    mean: float
    margin: float


def simulated(trial: Trial, places: Sequence[Any], trials: int, seed: int) -> list[SimulatedRisk]:
    if isinstance(trials, bool) or not isinstance(trials, int) or trials < 2:
        raise InputError(f"trials must be a whole number from 2 up, not {trials!r}")
    if trials > MOST_TRIALS:
        raise LimitError(f"a simulation may have {MOST_TRIALS} trials at each point")
    generator, found = np.random.default_rng(seed), []
    for place in places:
        losses = np.array([_loss(trial(place, generator)) for _ in range(trials)])
        found.append(SimulatedRisk(place, losses.mean(), STANDARD_ERRORS * losses.std(ddof=1) / trials**0.5))
    return found


def _loss(returned: Any) -> float:
    with suppress(TypeError, ValueError):
        if not isinstance(returned, str | bytes) and not np.iscomplexobj(returned):
            return float(np.asarray(returned).item())
    raise InputError(f"simulate must return one real number, the loss, and it returned {returned!r}")


class ModelTrial:
    """Draws each random variable of a model from a normal law with its moments, and squares the error."""

    def __init__(self, risk: Risk, variable: Term, values: Mapping[Term, Term]) -> None:
        self._setting, self._variable, self._values = risk.setting, variable, values
        self._numerics = Numerics()
        self._place: Any = None
        self._point: dict[Term, Any] = {}
        self._laws: list[tuple[Term, Any, Any]] = []
        sizes = {size: self._bound(size) for size in risk.setting.design.shape}
        self._error = compiled(substitute(unfold(risk.setting.general.error), sizes))
        self._letters = {
            substitute(s, sizes): s for s in free_symbols(risk.setting.general.error) if s not in sizes
        }

    def _bound(self, term: Term) -> Term:
        bound = self._setting.letters.bound(self._setting.specialised(term))
        named = {symbol.name: value for symbol, value in self._values.items()}
        named[self._variable.name] = self._variable
        return substitute(bound, {s: named[s.name] for s in bound.free if s.name in named})

    def _move_to(self, place: Any) -> None:
        def value(term: Term) -> Any:
            return self._numerics.value(self._bound(term), {self._variable: place})

        moments = dict(filter(None, map(_moments, self._setting.general.hypotheses)))
        self._place, self._laws = place, []
        for symbol, letter in self._letters.items():
            if letter in moments:
                mean, covariance = map(value, moments[letter])
                spread, directions = np.linalg.eigh(np.atleast_2d(covariance))
                self._laws.append((symbol, mean, directions * np.sqrt(spread.clip(0))))
            else:
                self._point[symbol] = value(letter)

    def __call__(self, place: Any, generator: np.random.Generator) -> float:
        if place != self._place:
            self._move_to(place)
        for symbol, mean, root in self._laws:
            drawn = mean + root @ generator.standard_normal(len(root))
            self._point[symbol] = drawn.item() if symbol.is_scalar else drawn
        return self._error(self._point) ** 2


def _moments(hypothesis: Term) -> tuple[Term, tuple[Term, Term]] | None:
    """From a law, or from E[xxᵀ] = M, for which the mean 0 serves."""
    if hypothesis.op is Op.LAW:
        subject, mean, covariance = hypothesis.args
        return subject, (mean, covariance)
    if hypothesis.op is Op.RELATION and hypothesis.args[0].op is Op.EXPECTATION:
        subject = hypothesis.args[0].args[0].args[0]
        return subject, (build.zeros(subject.shape), hypothesis.args[1])
    return None

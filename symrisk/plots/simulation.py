"""Risks estimated by drawing data, as a check on the formulas that is independent of their derivation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from symrisk.errors import InputError, LimitError
from symrisk.evaluation.arrays import float_term
from symrisk.evaluation.floats import in_floats
from symrisk.evaluation.spectral import reduced
from symrisk.language import Op, Term, build, law_statements, substitute, unfold
from symrisk.models import Risk
from symrisk.optima.study import free_symbols

Trial = Callable[[Any, np.random.Generator], float]  # one loss, at a value of the variable
MOST_TRIALS = 1_000_000
STANDARD_ERRORS = 2
_TRIALS_AT_ONCE = 1000


class SimulatedRisk(NamedTuple):
    at: float
    mean: float
    margin: float


def simulated(
    trial: Trial | ModelTrials, places: Sequence[Any], trials: int, seed: int
) -> list[SimulatedRisk]:
    if isinstance(trials, bool) or not isinstance(trials, int) or trials < 2:
        raise InputError(f"trials must be a whole number from 2 up, not {trials!r}")
    if trials > MOST_TRIALS:
        raise LimitError(f"a simulation may have {MOST_TRIALS} trials at each point")
    generator, found = np.random.default_rng(seed), []
    for place in places:
        if isinstance(trial, ModelTrials):
            losses = trial.losses(place, generator, trials)
        else:
            losses = np.array([_loss(trial(place, generator)) for _ in range(trials)])
        found.append(SimulatedRisk(place, losses.mean(), STANDARD_ERRORS * losses.std(ddof=1) / trials**0.5))
    return found


def _loss(returned: Any) -> float:
    with suppress(TypeError, ValueError):
        if not isinstance(returned, str | bytes) and not np.iscomplexobj(returned):
            return float(np.asarray(returned).item())
    raise InputError(f"simulate must return one real number, the loss, and it returned {returned!r}")


class ModelTrials:
    """Draws each random variable of a model from a normal law with its moments, and squares the error."""

    def __init__(self, risk: Risk, variable: Term, values: Mapping[Term, Term]) -> None:
        self._setting, self._variable, self._values = risk.setting, variable, values
        self._error = unfold(risk.setting.general.error)
        self._moments = dict(filter(None, map(_moments, risk.setting.general.hypotheses)))
        self._root = cache(_root)

    def _value(self, term: Term, place: Any) -> Term:
        bound = self._setting.letters.bound(self._setting.specialised(term))
        named = {symbol.name: value for symbol, value in self._values.items()}
        named[self._variable.name] = float_term(place)
        return reduced(substitute(bound, {s: named[s.name] for s in bound.free if s.name in named}))

    def losses(self, place: Any, generator: np.random.Generator, count: int) -> np.ndarray:
        letters = free_symbols(self._error)
        point = {s: in_floats(self._value(s, place)) for s in letters if s not in self._moments}
        laws = {
            s: [self._value(moment, place) for moment in self._moments[s]]
            for s in letters
            if s in self._moments
        }
        found = []
        for start in range(0, count, _TRIALS_AT_ONCE):
            for letter, (mean, covariance) in laws.items():
                root = self._root(covariance)
                draws = generator.standard_normal((min(_TRIALS_AT_ONCE, count - start), len(root)))
                point[letter] = (
                    in_floats(mean) + (draws * root if root.ndim == 1 else draws @ root.T)[..., None]
                )
            found.append(in_floats(self._error, point).ravel() ** 2)
        return np.concatenate(found)


def _root(covariance: Term) -> np.ndarray:
    """R with RRᵀ = the covariance, or only its diagonal if that is all there is."""
    entries = in_floats(covariance)
    if np.count_nonzero(entries) == np.count_nonzero(entries.diagonal()):
        return np.sqrt(entries.diagonal())
    spread, directions = np.linalg.eigh(entries)
    return directions * np.sqrt(spread.clip(0))


def _moments(hypothesis: Term) -> tuple[Term, tuple[Term, Term]] | None:
    """From a law, or from E[xxᵀ] = M, for which the mean 0 serves."""
    if hypothesis.op is Op.LAW:
        return hypothesis.args[0], law_statements.moments(hypothesis)
    if hypothesis.op is Op.RELATION and hypothesis.args[0].op is Op.EXPECTATION:
        subject = hypothesis.args[0].args[0].args[0]
        return subject, (build.zeros(subject.shape), hypothesis.args[1])
    return None

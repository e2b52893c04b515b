"""Noise, bias and variance of any predictor under squared loss."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp

from symrisk.bridge import Relation
from symrisk.bridge.mixed_problems import listed
from symrisk.code import problem_from
from symrisk.deriving import shortest
from symrisk.errors import InputError, ShapeError, Undecided
from symrisk.kernel import root_goal
from symrisk.language import Domain, Op, Term, build
from symrisk.printing import text
from symrisk.topics.topic_setting import Summary, Theory, column
from symrisk.verdicts import decide


@dataclass(frozen=True, repr=False)
class BiasVariance(Summary):
    """The first three add up to `total`, the mean squared error."""

    squared_bias: Any
    variance: Any
    noise: Any
    total: Any


def bias_variance(prediction: Any, response: Any, given: Any = (), *, at: Any = None) -> BiasVariance:
    """Split the mean of (prediction − response)², with the random test input `at` held fixed.

    Each argument is LaTeX or SymPy, as for `prove`. A moment that the givens leave open stays in the result.
    """
    posed = problem_from(Relation(prediction, "=", response), given)
    problem = posed.problem
    if problem.goal.op is not Op.RELATION or not problem.goal.args[0].is_column:
        raise ShapeError("the prediction and the response must be two scalars, or two columns")
    held = [_random_variable(name, given) for name in listed(at)]
    *parts, total = _defined(problem.goal.args[0], problem.goal.args[1], held)
    verdict = decide(problem.asking(build.equation(total, build.add(*parts))))
    if verdict.theorem is None or not verdict:
        raise _no_split(verdict.status, verdict.reason)
    values = [posed.to_sympy(shortest(root_goal(problem.asking(part)), part)) for part in parts]
    values.append(sp.Add(*values))
    return BiasVariance(*values, theorems=(verdict.theorem,))


def _random_variable(name: Any, given: Any) -> Term:
    term = problem_from(name, given).problem.goal
    if term.op is not Op.SYMBOL or term.domain is not Domain.RANDOM:
        raise InputError(f"at= names a random variable to hold fixed, and {text(term)} is not one")
    return term


def _defined(prediction: Term, response: Term, held: list[Term]) -> list[Term]:
    """The squared bias, the variance, the noise and the total, as they are defined."""

    def loss(one: Term, other: Term) -> Term:
        gap = build.subtract(one, other)
        return build.power(gap if gap.is_scalar else build.norm(gap), 2)

    mean, signal = (build.expectation(term, held) for term in (prediction, response))
    pairs = ((prediction, mean), (response, signal), (prediction, response))
    return [loss(mean, signal), *(build.expectation(loss(*pair), held) for pair in pairs)]


def _no_split(status: str, reason: str) -> Exception:
    if status == "refuted":
        return InputError(
            "the three terms do not add up, since the prediction and the response may be correlated; "
            "state what is independent, and hold any input that they share fixed with at="
        )
    if status == "ill-formed":
        return InputError(f"the squared error has no meaning: {reason}")
    return Undecided(f"whether the three terms add up was not decided: {reason}")


_SAMPLES = Theory(
    (
        r"f \in \mathbb{R}^k",
        r"y \in \mathbb{R}^l",
        r"\bar f := \frac1k \sum_{i=1}^k f_i",
        r"\bar y := \frac1l \sum_{j=1}^l y_j",
        r"B := (\bar f - \bar y)^2",
        r"V := \frac1k \sum_{i=1}^k (f_i - \bar f)^2",
        r"S := \frac1l \sum_{j=1}^l (y_j - \bar y)^2",
        r"T := \frac{1}{kl} \sum_{i=1}^k \sum_{j=1}^l (f_i - y_j)^2",
    )
)


def sampled_bias_variance(predictions: Any, responses: Any) -> BiasVariance:
    """At one test input: a prediction from each of some training sets, against each of some responses."""
    value = _SAMPLES.at({"f": column(predictions, "predictions"), "y": column(responses, "responses")})
    parts = (value.closed_form(name) for name in "BVST")
    return BiasVariance(*parts, theorems=(_SAMPLES.proved("T = B + V + S"),), note=value.note)

"""Weighted averages of m predictors. The identities need weights that sum to 1, of any sign."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symrisk.errors import InputError
from symrisk.language import build
from symrisk.linear_algebra.quantities import Quantity, is_semidefinite, nonnegative, semidefinite
from symrisk.models.estimators import with_unit_sum
from symrisk.printing import text
from symrisk.topics.open_conditions import Condition, at_least, conditions_from, counting, only_where
from symrisk.topics.topic_setting import Summary, Theory, Values, column, count, derived, is_seen, scalar


@dataclass(frozen=True, repr=False)
class Ambiguity(Summary):
    """`loss` = `average_loss` − `ambiguity`. With no negative weight, the ambiguity is not negative."""

    prediction: Any
    average_loss: Any
    ambiguity: Any
    loss: Any


@dataclass(frozen=True, repr=False)
class EnsembleRisk(Summary):
    """The total, two ways: `squared_bias` + `variance` + `covariance` + `noise`, and
    `average_bias` + `average_variance` − `diversity` + `noise`.
    """

    squared_bias: Any
    variance: Any
    covariance: Any
    average_bias: Any
    average_variance: Any
    diversity: Any
    noise: Any
    total: Any


@dataclass(frozen=True)
class _Weights:
    """Equal weights are stated as such, so that m may be a symbol."""

    givens: tuple[str, ...]
    values: dict[str, Quantity]

    @classmethod
    def read(cls, weights: Any, members: Any) -> _Weights:
        if weights is None:
            return cls((r"w_i := \frac1m",), {})
        quantity = Quantity.read(weights, "weights").expect(members, 1, f"there are {members} members")
        if quantity.entries is not None:
            entries = with_unit_sum(quantity)
            quantity = Quantity("weights", quantity.shape, entries, quantity.expression).labelled(
                quantity.labels
            )
        return cls((r"w \in \mathbb{R}^m", r"\sum_{i=1}^m w_i = 1"), {"w": quantity})

    def assumed(self, value: Values) -> tuple[Condition, ...]:
        weights = self.values.get("w")
        if weights is None or weights.entries is not None:
            return ()
        statement = value.letters.bound(Theory(self.givens[:1]).term(r"\mathbf{1}_m^T w = 1"))
        return (Condition(f"the entries of {weights.value} sum to 1", statement),)


_MEMBERS = Theory((r"f \in \mathbb{R}^m", r"\bar f := \sum_{i=1}^m w_i f_i"))
_SPREAD = r"\sum_{i=1}^m w_i (f_i - \bar f)^2"


def ambiguity(predictions: Any, target: Any, weights: Any = None) -> Ambiguity:
    """The squared loss of the weighted average of some predictions, against that of its members."""
    members = column(predictions, "predictions")
    weighting = _Weights.read(weights, members.shape[0])
    stated = _MEMBERS.also(*weighting.givens)
    value = stated.at({"f": members, "y": scalar(target, "target"), **weighting.values})
    average, loss = r"\sum_{i=1}^m w_i (f_i - y)^2", r"(\bar f - y)^2"
    return Ambiguity(
        *map(value.closed_form, (r"\bar f", average, _SPREAD, loss)),
        theorems=(stated.proved(f"{loss} = {average} - {_SPREAD}"),),
        assumed=weighting.assumed(value),
        note=value.note,
    )


_RANDOM_MEMBERS = _MEMBERS.also(
    r"\mu \in \mathbb{R}^m",
    r"\Sigma \in \mathbb{R}^{m \times m}",
    r"f \sim (\mu, \Sigma)",
    r"y \sim (a, s)",
    r"f \perp y",
)
_PARTS = (
    r"(E[\bar f] - E[y])^2",
    r"\sum_{i=1}^m w_i^2 \operatorname{Var}(f_i)",
    r"\sum_{i=1}^m \sum_{j \neq i} w_i w_j \operatorname{Cov}(f_i, f_j)",
    r"\sum_{i=1}^m w_i (E[f_i] - E[y])^2",
    r"\sum_{i=1}^m w_i \operatorname{Var}(f_i)",
    f"E[{_SPREAD}]",
    r"\operatorname{Var}(y)",
    r"E[(\bar f - y)^2]",
)
_SPLITS = ("{7} = {0} + {1} + {2} + {6}", "{7} = {3} + {4} - {5} + {6}")


def ensemble_risk(
    means: Any, covariance: Any, target: Any, weights: Any = None, *, noise_variance: Any = 0
) -> EnsembleRisk:
    """For members with these means and this covariance matrix, and a response with mean `target`."""
    centre = column(means, "means")
    members = centre.shape[0]
    spread = Quantity.read(covariance, "covariance").expect(members, members, f"there are {members} means")
    weighting = _Weights.read(weights, members)
    stated = _RANDOM_MEMBERS.also(*weighting.givens)
    moments = {r"\mu": centre, r"\Sigma": semidefinite(spread, "covariance")}
    response = {"a": scalar(target, "target"), "s": nonnegative(noise_variance, "noise_variance")}
    value = stated.at({**moments, **response, **weighting.values})
    assumed = (*weighting.assumed(value), *conditions_from(at_least(response["s"].value, 0)))
    if not is_semidefinite(spread):
        sign = value.letters.bound(stated.term(r"\Sigma \succeq 0"))
        assumed += (Condition(text(sign), sign),)
    return EnsembleRisk(
        *map(value.closed_form, _PARTS),
        theorems=tuple(stated.proved(split.format(*_PARTS)) for split in _SPLITS),
        assumed=assumed,
        note=value.note,
    )


_EQUALLY_CORRELATED = _MEMBERS.also(
    r"f \text{ is random}",
    r"\operatorname{Var}(f_i) = v",
    r"\operatorname{Cov}(f_i, f_j) = \rho v \text{ for } i \neq j",
)


def ensemble_variance(m: Any, variance: Any, correlation: Any = 0, weights: Any = None) -> Any:
    """The variance of an average of m members, each pair with one correlation. `m` may be `sympy.oo`.

    It is a Piecewise of one piece while the symbols leave open whether such members can exist.
    """
    rho = scalar(correlation, "correlation")
    values = {"v": nonnegative(variance, "variance"), r"\rho": rho}
    size = None if m is sp.oo or (isinstance(m, float) and m == math.inf) else count(m, "m")
    needed = _possible_correlation(rho.value, sp.oo if size is None else size.value)
    needed += [at_least(values["v"].value, 0), *(counting(size.value) if size else ())]
    if size is None and weights is not None:
        raise InputError("infinitely many members cannot have weights=")
    weighting = _Weights.read(weights, size and size.value)
    stated = _EQUALLY_CORRELATED.also(*weighting.givens)
    formula = r"\operatorname{Var}(\bar f)"
    if size is None:
        limit = build.limit(stated.term("m"), stated.derived(formula), build.INFINITY)
        return only_where(stated.at(values)(derived(Theory(()).premises, limit)), *needed)
    return only_where(stated.at({**values, "m": size, **weighting.values}).closed_form(formula), *needed)


def _possible_correlation(rho: Any, m: Any) -> list[Any]:
    """Below the least value, the variance of the plain average would be negative."""
    least = -1 / (m - 1) if m.is_number and m > 1 else -1
    if is_seen(sp.Lt, rho, least) or is_seen(sp.Gt, rho, 1):
        raise InputError(f"the correlation of {m} members lies between {least} and 1, and cannot be {rho}")
    return [at_least(rho, least), at_least(1, rho), sp.true if m.is_number else at_least((m - 1) * rho, -1)]

"""Empirical risk minimisation: where the excess risk comes from, and which of its terms have a sign."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symrisk.api import prove
from symrisk.caches import across_calls
from symrisk.errors import IllFormed, InputError
from symrisk.linear_algebra.numerical_note import numerical_note
from symrisk.linear_algebra.quantities import Quantity, nonnegative
from symrisk.models import LeastSquares, LinearModel, OnFeatures
from symrisk.models.estimators import as_estimator
from symrisk.printing import Prose
from symrisk.topics.open_conditions import Condition, at_least, conditions_from, conditions_on
from symrisk.topics.topic_setting import Summary, Theory, is_seen, scalar
from symrisk.verdicts import Verdict


@dataclass(frozen=True, repr=False)
class ExcessRisk(Summary):
    """`over_best` = `optimisation` + `estimation`, and `over_bayes` has the `approximation` too."""

    optimisation: Any
    estimation: Any
    approximation: Any
    over_best: Any
    over_bayes: Any


_TIE = 1e-13
_MODELS = {"fitted": "f", "minimiser": "f_{erm}", "best": "f^*", "bayes": "y^*"}
_UNKNOWN_RISK = Theory(
    (
        r"R : \mathbb{R}^p \to \mathbb{R}",
        r"\hat R : \mathbb{R}^p \to \mathbb{R}",
        r"f, f_{erm}, f^*, y^* \in \mathbb{R}^p",
    )
)
_TERMS = {
    "optimisation": ("fitted", "minimiser"),
    "estimation": ("minimiser", "best"),
    "approximation": ("best", "bayes"),
    "over_best": ("fitted", "best"),
    "over_bayes": ("fitted", "bayes"),
}
# What it means to be the best in the family and the best of all: each pair has the lower risk first.
_ORDER = (("best", "fitted"), ("best", "minimiser"), ("bayes", "best"))
_MINIMISES_THE_SAMPLE = (r"\hat R(f_{erm}) \le \hat R(f)", r"\hat R(f_{erm}) \le \hat R(f^*)")


def _between(sign: str, pair: tuple[str, str]) -> str:
    return f" {sign} ".join(f"R({_MODELS[model]})" for model in pair)


@across_calls
def _sign(term: str) -> Verdict:
    order = [_between(r"\le", pair) for pair in _ORDER]
    return prove(
        _between("-", _TERMS[term]) + r" \ge 0", [*_UNKNOWN_RISK.givens, *order, *_MINIMISES_THE_SAMPLE]
    )


def excess_risk_signs() -> dict[str, Verdict]:
    """For each term, the verdict on "it is never negative", for any risk function and any family."""
    return {term: _sign(term) for term in _TERMS}


def excess_risk(*, fitted: Any, minimiser: Any, best: Any, bayes: Any) -> ExcessRisk:
    """From the risks of the fitted model, the empirical minimiser, the family's best and the Bayes model."""
    given = {"fitted": fitted, "minimiser": minimiser, "best": best, "bayes": bayes}
    read = {model: scalar(risk, model).value for model, risk in given.items()}
    # An unknown function keeps the assumptions that the user gave it.
    risks = read | {model: risk for model, risk in given.items() if isinstance(risk, AppliedUndef)}
    for low, high in _ORDER:
        if is_seen(sp.Gt, risks[low], risks[high]):
            raise InputError(f"{low}= cannot exceed {high}=, and they are {risks[low]} and {risks[high]}")
    return _split(risks, conditions_from(*(at_least(risks[high], risks[low]) for low, high in _ORDER)))


def _split(risks: dict[str, Any], assumed: tuple[Condition, ...], note: Prose = ()) -> ExcessRisk:
    gap = {term: f"({_between('-', pair)})" for term, pair in _TERMS.items()}
    claims = ("{over_best} = {optimisation} + {estimation}", "{over_bayes} = {over_best} + {approximation}")
    return ExcessRisk(
        *(_difference(risks[high], risks[low]) for high, low in _TERMS.values()),
        theorems=tuple(_UNKNOWN_RISK.proved(claim.format(**gap)) for claim in claims),
        assumed=assumed,
        note=note,
    )


def _difference(high: Any, low: Any) -> Any:
    """Two risks in floating point that differ by rounding error alone are equal."""
    gap = high - low
    return sp.S.Zero if gap.is_Float and high.is_number and abs(gap) < _TIE * abs(high) else gap


_LINEAR = Theory(
    (
        r"\beta, b, x \in \mathbb{R}^p",
        r"S \in \mathbb{R}^{p \times k}",
        r"M \in \mathbb{R}^{p \times p}",
        r"a \in \mathbb{R}^k",
        r"x \text{ is random}",
        r"E[xx^T] = M",
        r"M \succeq 0",
        r"S^T M S \succ 0",
        r"\varepsilon_* \sim (0, v)",
        r"x \perp \varepsilon_*",
        r"R(b) := E[(x^T b - x^T\beta - \varepsilon_*)^2]",
    )
)


def subset_excess_risk(
    X: Any, beta: Any, noise_variance: Any, features: Any, *, second_moment: Any, fitted: Any = None
) -> ExcessRisk:
    """For linear models on some `features`: column numbers, or a p×k matrix symbol S for the design XS.

    Least squares is the empirical minimiser, and `fitted` is the estimator that is used in its place.
    Each risk is averaged over the training noise.
    """
    design = Quantity.design(X)
    model = LinearModel(design, beta, noise_variance)
    exact = OnFeatures(LeastSquares(), features)
    used = exact if fitted is None else OnFeatures(as_estimator(fitted, "fitted"), features)
    basis = exact.selection(design.shape[1])
    estimators = {"minimiser": exact, "fitted": used}
    risks = {name: model.risk(rule, second_moment=second_moment) for name, rule in estimators.items()}
    moments = {"M": Quantity.read(second_moment, "second_moment"), "v": nonnegative(noise_variance, "noise")}
    value = _LINEAR.at({r"\beta": Quantity.read(beta, "beta"), "S": basis, **moments})
    gram = _LINEAR.term("S^T M S")
    if not value.letters.may_have_rank(gram, gram.shape.rows):
        raise IllFormed("the chosen features are dependent under second_moment, so no one model is the best")
    optima = {
        "best": value(_LINEAR.derived(r"\min_a R(Sa)")),
        "bayes": value(_LINEAR.derived(r"\min_b R(b)")),
    }
    alphabets = [*(risk.setting.letters for risk in risks.values()), value.letters]
    assumed = tuple(condition for letters in alphabets for condition in conditions_on(letters))
    setting = risks["minimiser"].setting
    is_numerical = design.is_numeric and any(risk.is_numerical for risk in risks.values())
    note = numerical_note(setting.letters.ranks_used(setting.design)) if is_numerical else ()
    return _split({**{name: risk.total for name, risk in risks.items()}, **optima}, assumed, note)

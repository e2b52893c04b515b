"""Topics of a first course in statistical learning. Each states its setting, and the engine does the rest."""

from symrisk.topics.decomposition import bias_variance, sampled_bias_variance
from symrisk.topics.descent import Overparameterised, gradient_descent
from symrisk.topics.ensembles import ambiguity, ensemble_risk, ensemble_variance
from symrisk.topics.erm import excess_risk, excess_risk_signs, subset_excess_risk
from symrisk.topics.random_design import GaussianDesign

__all__ = [
    "GaussianDesign",
    "Overparameterised",
    "ambiguity",
    "bias_variance",
    "ensemble_risk",
    "ensemble_variance",
    "excess_risk",
    "excess_risk_signs",
    "gradient_descent",
    "sampled_bias_variance",
    "subset_excess_risk",
]

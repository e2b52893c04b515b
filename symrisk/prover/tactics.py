"""The tactics, in the order in which they are tried."""

from __future__ import annotations

from symrisk.language import Op
from symrisk.prover import closed_forms
from symrisk.prover.entropies import by_given_values, by_shannon
from symrisk.prover.explicit_numbers import by_computation
from symrisk.prover.goal_search import Prover, by_form, by_monotone_mean, by_normal_form
from symrisk.prover.infinite_means import by_divergence, by_longer_side
from symrisk.prover.integration.derivatives import by_derivatives_of_values
from symrisk.prover.integration.tactics import (
    by_binomial_cases,
    by_densities,
    by_integration,
    by_no_atoms,
    guess_by_integration,
)
from symrisk.prover.likelihoods import by_log_determinants, by_logarithms, by_positive_factors
from symrisk.prover.named_laws import by_law_rules, by_laws_in_means, by_named_laws_in_means
from symrisk.prover.probabilities import by_independent_members, by_numbers, by_outcomes
from symrisk.prover.scalar_tactics import by_contradiction, by_growth, by_kinks
from symrisk.prover.weighted_logs import by_vanishing_divergence, by_weighted_logs

_TACTICS = (
    by_form,
    by_positive_factors,
    by_law_rules,
    by_named_laws_in_means,
    by_divergence,
    by_longer_side,
    by_computation,
    by_integration,
    by_derivatives_of_values,
    *closed_forms.TACTICS,
    by_monotone_mean,
    by_weighted_logs,
    by_shannon,
    by_given_values,
    by_numbers,
    by_outcomes,
    by_independent_members,
    by_log_determinants,
    by_logarithms,
    by_normal_form,
    by_vanishing_divergence,
    by_laws_in_means,
    by_kinks,
    by_densities,
    by_binomial_cases,
    by_no_atoms,
    by_contradiction,
    by_growth,
)
_GUESSERS = {
    **closed_forms.GUESSERS,
    **dict.fromkeys((Op.INTEGRAL, Op.EXPECTATION, Op.COVARIANCE), (guess_by_integration,)),
    Op.SUM: (guess_by_integration, *closed_forms.GUESSERS[Op.SUM]),
}


def new_prover() -> Prover:
    return Prover(_TACTICS, _GUESSERS)

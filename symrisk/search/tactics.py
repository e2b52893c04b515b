"""The tactics, in the order in which they are tried."""

from __future__ import annotations

from symrisk.search import closed
from symrisk.search.computing import by_computation
from symrisk.search.infinite import by_divergence, by_longer_side
from symrisk.search.prover import Prover, by_form, by_monotone_mean, by_normal_form
from symrisk.search.scalar_tactics import by_contradiction, by_growth, by_kinks


def new_prover() -> Prover:
    return Prover(
        (
            by_form,
            by_divergence,
            by_longer_side,
            by_computation,
            *closed.TACTICS,
            by_monotone_mean,
            by_normal_form,
            by_kinks,
            by_contradiction,
            by_growth,
        )
    )

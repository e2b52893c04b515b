"""Closed forms of optima, limits, sequences and series. Each is guessed, then proved through the kernel."""

from symrisk.prover.closed_forms import recurrences  # noqa: F401 (it registers its guesses)
from symrisk.prover.closed_forms.algebraic_optima import Root
from symrisk.prover.closed_forms.induction import by_first_look, by_induction
from symrisk.prover.closed_forms.limit_search import by_limit
from symrisk.prover.closed_forms.optimum_cases import Case, OptimumCases, optimise
from symrisk.prover.closed_forms.optimum_search import by_optimum
from symrisk.prover.closed_forms.replacement import (
    by_closed_forms,
    by_fixed_values,
    by_other_side,
    closed_form,
    resolve,
    resolved,
)

TACTICS = (by_first_look, by_fixed_values, by_optimum, by_limit, by_other_side, by_induction, by_closed_forms)

__all__ = ["TACTICS", "Case", "OptimumCases", "Root", "closed_form", "optimise", "resolve", "resolved"]

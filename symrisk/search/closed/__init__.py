"""Closed forms of optima, limits, sequences and series. Each is guessed, then proved through the kernel."""

from symrisk.search.closed import recurrences  # noqa: F401 (it registers its guesses)
from symrisk.search.closed.algebraic import Root
from symrisk.search.closed.cases import Case, Optimum, optimise
from symrisk.search.closed.induction import by_first_look, by_induction
from symrisk.search.closed.limits import by_limit
from symrisk.search.closed.optima import by_optimum
from symrisk.search.closed.resolving import (
    by_closed_forms,
    by_fixed_values,
    by_other_side,
    closed_form,
    resolve,
    resolved,
)

TACTICS = (by_first_look, by_fixed_values, by_optimum, by_limit, by_other_side, by_induction, by_closed_forms)

__all__ = ["TACTICS", "Case", "Optimum", "Root", "closed_form", "optimise", "resolve", "resolved"]

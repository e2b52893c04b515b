"""Closed forms of optima, limits, sequences and series. Each is guessed, then proved through the kernel."""

from symrisk.language import Op
from symrisk.prover.closed_forms import recurrences
from symrisk.prover.closed_forms.algebraic_optima import Root
from symrisk.prover.closed_forms.induction import by_first_look, by_induction
from symrisk.prover.closed_forms.limit_search import by_limit, guess_limit
from symrisk.prover.closed_forms.matrix_powers import guess_power
from symrisk.prover.closed_forms.optimum_cases import Case, OptimumCases, optimise
from symrisk.prover.closed_forms.optimum_search import by_optimum, guess_optimum
from symrisk.prover.closed_forms.replacement import (
    by_closed_forms,
    by_fixed_values,
    by_other_side,
    closed_form,
    resolve,
    resolved,
)
from symrisk.prover.goal_search import Guesser

TACTICS = (by_first_look, by_fixed_values, by_optimum, by_limit, by_other_side, by_induction, by_closed_forms)
GUESSERS: dict[Op, tuple[Guesser, ...]] = {
    Op.ITERATE: (recurrences.guess_affine, recurrences.guess_by_sympy),
    Op.SUM: (
        recurrences.guess_geometric,
        recurrences.guess_sum_of_sequence,
        recurrences.guess_by_sympy,
        guess_limit,
    ),
    Op.PRODUCT: (recurrences.guess_by_sympy,),
    Op.POWER: (guess_power,),
    Op.LIMIT: (guess_limit,),
    Op.OPTIMUM: (guess_optimum,),
}

__all__ = [
    "GUESSERS",
    "TACTICS",
    "Case",
    "OptimumCases",
    "Root",
    "closed_form",
    "optimise",
    "resolve",
    "resolved",
]

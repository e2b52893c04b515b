"""What a derivation takes for granted about the derivatives and densities in its first line."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.kernel import Goal
from symrisk.language import Problem, Term, subterms
from symrisk.language.conditions import conditions, off_kinks, overstated
from symrisk.language.guards import Elsewhere, elsewhere
from symrisk.prover.theorems import theorem

_WORK_PER_CONDITION = 50_000


def open_kinks(problem: Problem, defined: Sequence[Term] = ()) -> list[Term]:
    """The conditions, such as x ≠ 0 for the derivative of |x|, that the givens are not shown to imply."""
    is_guarded = any(
        elsewhere(part) in (Elsewhere.ZERO, Elsewhere.UNKNOWN) for part in subterms(problem.goal)
    )
    wanted = overstated(problem.goal) if is_guarded else []
    wanted += [condition for condition in off_kinks(problem.goal) if condition not in wanted]
    if not wanted:
        return []
    others = [condition for condition in conditions(problem.goal) if condition not in wanted]
    known = Goal((), problem.goal).assuming(*problem.hypotheses, *defined, *others)
    return [each for each in wanted if not theorem(known.asking(each), work=_WORK_PER_CONDITION)]

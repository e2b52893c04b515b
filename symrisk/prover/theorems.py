"""From a goal to a checked theorem."""

from __future__ import annotations

from contextlib import suppress

from symrisk.budget import DEFAULT_WORK, budget
from symrisk.caches import one_call
from symrisk.errors import BudgetSpent, LimitError, Undecided
from symrisk.express import express
from symrisk.kernel import Goal, Rejected, Theorem, check, replaced
from symrisk.language import Op, Term, build, subterms
from symrisk.prover.closed_forms import resolve
from symrisk.prover.goal_search import Prover
from symrisk.prover.infinite_means import infinite_weight
from symrisk.prover.integration.derivatives import derivatives_of_values
from symrisk.prover.integration.means import mean_values
from symrisk.prover.named_laws import value_of_mean
from symrisk.prover.tactics import new_prover


@one_call()
def theorem(goal: Goal, prover: Prover | None = None, work: int = DEFAULT_WORK // 2) -> Theorem | None:
    """None if no proof is found within the work allowed; the prover's `obstacles` then say why."""
    prover = prover or new_prover()
    try:
        with budget(work):
            proof = prover.prove(goal)
        return check(goal, proof) if proof else None
    except (BudgetSpent, LimitError, Rejected) as error:
        prover.obstacles.insert(0, error.cause)
        prover.was_cut_short |= isinstance(error, BudgetSpent)
        return None


def evaluated(goal: Goal) -> Term:
    """The claim with its means, optima and limits replaced by closed forms, each one proved."""
    prover, claim = new_prover(), goal.claim
    replacements = list(resolve(prover, goal))
    replacements += [*mean_values(prover, goal), *derivatives_of_values(prover, goal)]
    for term in subterms(claim):
        if term.op in (Op.EXPECTATION, Op.COVARIANCE) and term.free <= goal.claim.free:
            if found := value_of_mean(prover, goal, term):
                replacements.append((term, found.value))
            with suppress(Undecided):
                value = goal.context().read(term)
                replacements.append((term, build.INFINITY if infinite_weight(value) else express(value)))
    for old, new in replacements:
        following = replaced(claim, old, new)
        if following is not claim and theorem(goal.asking(build.equation(old, new)), prover):
            claim = following
    return claim

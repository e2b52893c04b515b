"""Claims about explicit numbers: work out the means over letters, and put the numbers in last."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.express import express
from symrisk.kernel import FALSE, Goal, Proof
from symrisk.kernel.computation import is_closed
from symrisk.language import Op, subterms
from symrisk.prover.goal_search import Prover
from symrisk.prover.relation_search import has_large_matrix


def by_computation(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op is not Op.RELATION or goal.claim is FALSE:
        return
    if is_closed(goal):
        yield prover.by(goal, "computation")
    elif has_large_matrix(goal.claim) and not _is_step(goal):
        for term in subterms(goal.claim):
            if term.op in (Op.EXPECTATION, Op.COVARIANCE):
                value = express(goal.context().read(term))
                if not value.free:
                    yield prover.by(goal, "replace", term, value)
                return


def _is_step(goal: Goal) -> bool:
    """Whether the claim is itself a mean beside its value over letters."""
    left, right = goal.claim.args
    return goal.claim.data == "=" and goal.context().read(left) == goal.context().read(right)

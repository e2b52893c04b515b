"""Having the kernel check each line, and saying what it takes for a new term to be defined."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent, Undecided
from symrisk.kernel import FALSE, Goal, Proof, Rejected, Theorem, check
from symrisk.language import Op, Term, build
from symrisk.search.prover import Prover
from symrisk.search.relations import prove_relation

_WORK_PER_CONDITION, _WORK_ON_LETTERS = 200_000, 200_000


class Certified(NamedTuple):
    """`goal` has the new term's conditions among its hypotheses; `conditions` are those left unproved."""

    theorem: Theorem
    goal: Goal
    conditions: tuple[Term, ...]


def certify(prover: Prover, goal: Goal, old: Term, new: Term, may_assume: bool = False) -> Certified | None:
    """A theorem that says `old = new`, if one is found. The goal's hypotheses make `old` defined."""
    obligations, known = goal.obligations(new)
    unproved = tuple(wanted.claim for wanted in obligations if not _holds(prover, wanted))
    if unproved and (not may_assume or _holds(prover, known.asking(FALSE))):
        return None
    claim = known.asking(build.equation(old, new))
    proof = _on_letters(claim) or prover.prove(claim)
    if proof is None:
        return None
    return Certified(check(claim, proof), known, unproved)


def _on_letters(goal: Goal) -> Proof | None:
    """A step that holds for any matrices is proved so, even where they are written out."""
    with suppress(Undecided, Rejected, BudgetSpent), budget(_WORK_ON_LETTERS):
        if not any(side.op in (Op.OPTIMUM, Op.LIMIT) for side in goal.claim.args):
            return prove_relation(goal, entrywise=False, is_thorough=False)
    spend()
    return None


def _holds(prover: Prover, goal: Goal) -> bool:
    with suppress(BudgetSpent), budget(_WORK_PER_CONDITION):
        proof = prover.prove(goal)
        return proof is not None and bool(check(goal, proof))
    spend()
    return False

"""Having the kernel check each line, and saying what it takes for a new term to be defined."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from symrisk.budget import budget, spend
from symrisk.deriving.shortest_form import MOMENTS, contains
from symrisk.errors import BudgetSpent, Undecided
from symrisk.kernel import FALSE, Goal, Proof, Rejected, Theorem, check
from symrisk.language import ONE, Given, Op, Problem, Term, build
from symrisk.prover.goal_search import Prover
from symrisk.prover.relation_search import prove_relation
from symrisk.refuter import examine

_WORK_PER_CONDITION, _WORK_ON_LETTERS = 200_000, 200_000


class Certified(NamedTuple):
    """`goal` has the new term's conditions among its hypotheses; `conditions` are those left unproved."""

    theorem: Theorem
    goal: Goal
    conditions: tuple[Term, ...]


def certify(
    prover: Prover, goal: Goal, old: Term, new: Term, may_assume: bool = False, through: Term | None = None
) -> Certified | None:
    """A theorem that says `old = new`, if one is found. The goal's hypotheses make `old` defined.

    `through` is a form that the prover has already found `old` equal to.
    """
    obligations, known = goal.obligations(new)
    unproved = tuple(wanted.claim for wanted in obligations if not _holds(prover, wanted))
    if unproved and (not may_assume or not can_hold(prover, goal, known)):
        return None
    claim = known.asking(build.equation(old, new))
    proof = prover.by(claim, "replace", old, through) if through else _on_letters(claim)
    proof = proof or prover.prove(claim)
    if proof is None:
        return None
    return Certified(check(claim, proof), known, unproved)


def without_idle_moments(theorem: Theorem) -> Theorem:
    """The normal form applies a given moment to both sides, even of a step that holds without it."""
    goal = theorem.goal
    without_moments = Goal(
        tuple(h for h in goal.hypotheses if h.op is not Op.RELATION or not contains(h, *MOMENTS)), goal.claim
    )
    proof = _on_letters(without_moments) if without_moments.hypotheses != goal.hypotheses else None
    return theorem if proof is None else check(without_moments, proof)


def can_hold(prover: Prover, goal: Goal, narrower: Goal) -> bool:
    """False if the further hypotheses are proved impossible, or leave none of the instances to be found."""

    def has_witness(where: Goal) -> bool:
        return examine(Problem((Given("", where.hypotheses),), build.equation(ONE, ONE))).witness is not None

    return has_witness(narrower) or not (has_witness(goal) or _holds(prover, narrower.asking(FALSE)))


def _on_letters(goal: Goal) -> Proof | None:
    """A step that holds for any matrices is proved so, even where they are written out."""
    left, right = (side.op in (Op.OPTIMUM, Op.LIMIT) for side in goal.claim.args)
    if left == right:  # or else the step evaluates an optimum or a limit, which takes a search
        with suppress(Undecided, Rejected, BudgetSpent), budget(_WORK_ON_LETTERS):
            return prove_relation(goal, entrywise=False, is_thorough=False)
    spend()
    return None


def _holds(prover: Prover, goal: Goal) -> bool:
    with suppress(BudgetSpent), budget(_WORK_PER_CONDITION):
        return _is_proved(prover, goal)
    spend()
    return False


def _is_proved(prover: Prover, goal: Goal) -> bool:
    proof = prover.prove(goal)
    return proof is not None and bool(check(goal, proof))

"""Proving a goal: tactics split it by the kernel's rules until only relations are left."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent, ShapeError, Undecided
from symrisk.kernel import Goal, Proof, Rejected, Split, subgoals
from symrisk.language import Op, Term
from symrisk.prover.relation_search import modes, prove_relation

Tactic = Callable[["Prover", Goal], Iterator[Proof | None]]
Guesser = Callable[["Prover", Goal, Term], Iterator[Term]]  # yields likely closed forms of a term
_WORK_PER_RELATION = 1_000_000
_MOST_DEPTH = 20
_RULES_BY_FORM = {
    Op.ALL: ("each",),
    Op.FOR_ALL: ("arbitrary",),
    Op.LAW: ("law", "finite_law"),
    Op.INDEPENDENT: (
        "uncorrelated",
        "independent_events",
    ),
}


class Prover:
    """Tries each tactic in turn. A tactic yields attempts, and an attempt that failed is None."""

    def __init__(self, tactics: tuple[Tactic, ...], guessers: Mapping[Op, tuple[Guesser, ...]]) -> None:
        self.tactics = tactics
        self.guessers = guessers
        self.obstacles: list[str] = []  # why methods did not apply, for the verdict
        self.was_cut_short = False  # whether more work might have found a proof
        self._results: dict[Goal, Proof | None] = {}
        self._depth = 0

    def prove(self, goal: Goal) -> Proof | None:
        if goal not in self._results and self._depth < _MOST_DEPTH:
            self._results[goal] = None  # so a goal never rests on itself
            self._depth += 1
            try:
                self._results[goal] = next(filter(None, self._attempts(goal)), None)
            finally:
                self._depth -= 1
        return self._results.get(goal)

    def _attempts(self, goal: Goal) -> Iterator[Proof | None]:
        for tactic in self.tactics:
            try:
                yield from tactic(self, goal)
            except (Undecided, ShapeError, Rejected) as error:
                if isinstance(error, Undecided):
                    self.obstacles.append(error.cause)

    def by(self, goal: Goal, rule: str, *parameters: object) -> Split | None:
        """Split the goal by a kernel rule, and prove each part."""
        with suppress(Rejected):
            parts = []
            for subgoal in subgoals(goal, rule, *parameters):
                part = self.prove(subgoal)
                if part is None:
                    return None
                parts.append(part)
            return Split(rule, parameters, tuple(parts))
        return None

    def directly(self, goal: Goal, is_thorough: bool = True) -> Proof | None:
        """Prove a relation without splitting it, within a share of the budget."""
        for entrywise in modes(goal.claim, *goal.hypotheses):
            try:
                with budget(_WORK_PER_RELATION if is_thorough else _WORK_PER_RELATION // 5):
                    if leaf := prove_relation(goal, entrywise, is_thorough):
                        return leaf
            except (Undecided, BudgetSpent) as error:
                self.obstacles.append(error.cause)
                self.was_cut_short |= isinstance(error, BudgetSpent)
                spend()
        return None


def by_form(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """Take a statement apart."""
    if goal.claim in goal.hypotheses:
        yield prover.by(goal, "assumption")
    if goal.claim.op in _RULES_BY_FORM:
        yield from (prover.by(goal, rule) for rule in _RULES_BY_FORM[goal.claim.op])
    elif goal.claim.op is Op.RELATION and goal.claim.args[0].op is Op.POWER:
        yield prover.by(goal, "square_root")


def by_monotone_mean(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """A mean of a sum is compared inside first, since multiplied out it is no longer a sum of squares."""
    sides = goal.claim.args if goal.claim.op is Op.RELATION else ()
    if any(side.op is Op.EXPECTATION and side.args[0].op is Op.SUM for side in sides):
        yield prover.by(goal, "under_the_mean")


def by_normal_form(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op is Op.RELATION:
        yield prover.directly(goal)

"""Replaying a certificate. No search happens here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symrisk.caches import one_call
from symrisk.errors import BudgetSpent, SymriskError
from symrisk.kernel.context import Context, Fact, Rejected, require
from symrisk.kernel.facts import Step, conclude, inference
from symrisk.kernel.goals import splitting
from symrisk.kernel.normal_form.record import classical
from symrisk.kernel.parameters import check_parameters
from symrisk.kernel.sequent import Goal
from symrisk.language import Term


@dataclass(frozen=True)
class Leaf:
    """A relation, shown by inference on normal forms."""

    last: Step
    entrywise: bool = False


@dataclass(frozen=True)
class Split:
    """A goal split by a rule, with a proof of each part."""

    rule: str
    parameters: tuple[Any, ...]
    parts: tuple[Proof, ...]


Proof = Leaf | Split


@dataclass(frozen=True, init=False)
class Theorem:
    goal: Goal
    proof: Proof
    classical: tuple[str, ...]  # the known theorems that the proof rests on

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only symrisk.kernel.check makes a Theorem")

    def __reduce__(self) -> tuple[Callable[[Goal, Proof], Theorem], tuple[Goal, Proof]]:
        """A copy is checked again."""
        return check, (self.goal, self.proof)


@one_call()
def check(goal: Goal, proof: Proof) -> Theorem:
    """Raises Rejected unless the proof shows the goal."""
    replay = _Replay()
    try:
        replay.proof(goal, proof)
    except (Rejected, BudgetSpent):
        raise
    except SymriskError as error:
        raise Rejected(f"a step cannot be carried out: {error.cause}") from error
    except Exception as error:
        raise Rejected(f"the certificate is malformed: {type(error).__name__}: {error}") from error
    theorem = object.__new__(Theorem)
    used = tuple(name for name in dict.fromkeys(replay.used) if name)
    vars(theorem).update(goal=goal, proof=proof, classical=used)
    return theorem


class _Replay:
    """One run of `check`. It shares no context with search, and works out each fact itself."""

    def __init__(self) -> None:
        self.used: list[str | None] = []
        self._contexts: dict[tuple[tuple[Term, ...], bool], Context] = {}

    def proof(self, goal: Goal, proof: Proof) -> None:
        require(isinstance(proof, Leaf | Split), "this is not a proof")
        if isinstance(proof, Split):
            self._split(goal, proof)
        else:
            self._leaf(goal, proof)

    def _split(self, goal: Goal, split: Split) -> None:
        rule = splitting(split.rule)
        check_parameters(goal, rule.subgoals, split.parameters)
        goals = rule.subgoals(goal, *split.parameters)
        require(
            len(goals) == len(split.parts), f"{split.rule} leaves {len(goals)} goals, not {len(split.parts)}"
        )
        self.used.append(rule.theorem)
        for subgoal, part in zip(goals, split.parts, strict=True):
            self.proof(subgoal, part)

    def _leaf(self, goal: Goal, leaf: Leaf) -> None:
        key = (goal.hypotheses, leaf.entrywise)
        if key not in self._contexts:
            self._contexts[key] = goal.fresh_context(leaf.entrywise)
        context = self._contexts[key]
        with context.read.record.collecting() as uses:
            facts = self._facts(goal, context, leaf.last)
            claim = context.fact(goal.claim)
        self.used += classical(uses)
        require(facts[leaf.last].shows(claim), "the last step is not the claim")
        require(not context.missing(claim.poly, facts.values()), "an inverse is not known to exist")

    def _facts(self, goal: Goal, context: Context, last: Step) -> dict[Step, Fact]:
        facts: dict[Step, Fact] = {}
        for step in in_order(last):
            rule = inference(step.rule)
            check_parameters(goal, rule.conclude, step.parameters)
            premises = [facts[earlier] for earlier in step.premises]
            facts[step] = conclude(context, step.rule, premises, step.parameters)
            require(facts[step] == step.fact, f"{step.rule} does not give what the step says")
            self.used.append(rule.theorem)
        return facts


def in_order(last: Step) -> list[Step]:
    """The steps that one rests on, premises first."""
    done: dict[Step, None] = {}
    pending = [last]
    while pending:
        step = pending[-1]
        # Through a list, a step could be among its own premises.
        require(isinstance(step, Step) and isinstance(step.premises, tuple), "this is not a step")
        waiting = [premise for premise in step.premises if premise not in done]
        if waiting:
            pending.extend(waiting)
        else:
            done[pending.pop()] = None
    return list(done)

"""Replaying a certificate. No search happens here."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from symrisk.errors import ShapeError, Undecided
from symrisk.kernel import computation, equations, isolation, limits, optima, order, real_arithmetic, spectra  # noqa: F401 (they register their rules)
from symrisk.kernel.facts import RULES, Context, Fact, Rejected, Step, require
from symrisk.kernel.goals import SPLITTINGS, Goal, subgoals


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


@dataclass(frozen=True)
class Theorem:
    goal: Goal
    proof: Proof
    classical: tuple[str, ...]  # the known theorems that the proof rests on


def check(goal: Goal, proof: Proof) -> Theorem:
    """Raises Rejected unless the proof shows the goal."""
    used: list[str | None] = []
    try:
        _check(goal, proof, used)
    except (Undecided, ShapeError) as error:
        raise Rejected(f"a step cannot be carried out: {error.cause}") from error
    return Theorem(goal, proof, tuple(name for name in dict.fromkeys(used) if name))


def _check(goal: Goal, proof: Proof, used: list[str | None]) -> None:
    if isinstance(proof, Split):
        goals = subgoals(goal, proof.rule, *proof.parameters)
        require(
            len(goals) == len(proof.parts), f"{proof.rule} leaves {len(goals)} goals, not {len(proof.parts)}"
        )
        used.append(SPLITTINGS[proof.rule].theorem)
        for subgoal, part in zip(goals, proof.parts, strict=True):
            _check(subgoal, part, used)
        return
    context = goal.context(proof.entrywise)
    steps = in_order(proof.last)
    for step in steps:
        _check_step(context, step)
        used.append(RULES[step.rule].theorem)
    claim = context.fact(goal.claim)
    require(proof.last.fact.shows(claim), "the last step is not the claim")
    require(
        not context.missing(claim.poly, [step.fact for step in steps]), "an inverse is not known to exist"
    )


def _check_step(context: Context, step: Step) -> None:
    fact: Fact = context.conclude(step.rule, [premise.fact for premise in step.premises], step.parameters)
    require(fact == step.fact, f"{step.rule} does not give what the step says")


def in_order(last: Step) -> list[Step]:
    """The steps that one rests on, premises first."""
    done: dict[Step, None] = {}
    pending = [last]
    while pending:
        waiting = [premise for premise in pending[-1].premises if premise not in done]
        if waiting:
            pending.extend(waiting)
        else:
            done[pending.pop()] = None
    return list(done)

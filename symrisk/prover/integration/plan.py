"""A guessed value of an integral or a sum, with the way to prove it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symrisk.kernel import Goal, Proof, Split, subgoals
from symrisk.kernel.integrals import Range
from symrisk.kernel.limits import MEANS, mentions
from symrisk.kernel.normal_form.poly import Atom, Poly
from symrisk.kernel.normal_form.translate import Translator
from symrisk.language import ONE, ZERO, Term, build
from symrisk.language.conditions import conditions
from symrisk.prover.closed_forms.support import FAILURES, holds, plainly
from symrisk.prover.goal_search import Prover


@dataclass(frozen=True)
class Plan:
    """A kernel rule, and a plan for each of its last goals. It proves any value that equals `value`."""

    value: Term
    rule: str | None = None  # none is needed for an integral that is its own value
    parameters: tuple[object, ...] = ()
    parts: tuple[Plan, ...] = ()
    conditions: tuple[Term, ...] = ()  # for a standard integral or series to converge

    def proof(self, prover: Prover, goal: Goal) -> Proof | None:
        if self.rule is None:
            return prover.directly(goal)
        try:
            goals = subgoals(goal, self.rule, *self.parameters)
        except FAILURES:
            return None
        plans = [*[None] * (len(goals) - len(self.parts)), *self.parts]
        proofs = []
        for part, plan in zip(goals, plans, strict=True):
            proof = plan.proof(prover, part) if plan else _side_proof(prover, part)
            if proof is None:
                return None
            proofs.append(proof)
        return Split(self.rule, self.parameters, tuple(proofs))


def _side_proof(prover: Prover, goal: Goal) -> Proof | None:
    return prover.prove(goal) if mentions(goal.claim, *MEANS) else plainly(prover, goal)


class Multiple(NamedTuple):
    """One summand of a body: a constant times a function whose integral has a plan."""

    coefficient: Term
    function: Term
    plan: Plan


@dataclass(frozen=True)
class Setting:
    """An integral or a sum whose variable is free nowhere in the goal."""

    prover: Prover
    goal: Goal
    whole: Range
    is_global: bool = False  # nothing about the range is to be used

    @property
    def variable(self) -> Term:
        return self.whole.variable

    @cached_property
    def is_forward(self) -> bool:
        return not self.is_global and self.holds(*self.whole.order())

    @cached_property
    def inside(self) -> Goal:
        """What is known of the variable. Nothing is, if the integral may run backwards."""
        known = self.goal.assuming(*self.whole.interior()) if self.is_forward else self.goal
        return known.assuming(*conditions(self.whole.body))

    @property
    def read(self) -> Translator:
        return self.inside.context().read

    @property
    def atom(self) -> Atom:
        return self.read.setting.atom(self.variable)

    @cached_property
    def poly(self) -> Poly:
        return self.read(self.whole.body)

    def holds(self, *relations: Term) -> bool:
        return holds(self.prover, self.goal, *relations)

    def over(self, whole: Range) -> Setting:
        return Setting(self.prover, self.goal, whole)

    def combined(self, multiples: Sequence[Multiple]) -> Plan:
        """The plan by linearity."""
        parts = [(each.coefficient, each.function, each.plan.value) for each in multiples]
        total = build.add(*(v if c is ONE else build.multiply(c, v) for c, _, v in parts)) if parts else ZERO
        plans = tuple(each.plan for each in multiples)
        return Plan(total, "linearity", (self.variable, self.is_forward, *parts), plans)

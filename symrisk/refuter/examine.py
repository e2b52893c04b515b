"""The search for a witness and a counterexample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from random import Random
from typing import NamedTuple

from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent
from symrisk.language import Domain, Op, Problem
from symrisk.language.term import STATEMENTS
from symrisk.refuter import matrices, scalars
from symrisk.refuter.constraints import Block, cells_of, in_domain, satisfied
from symrisk.refuter.construction import Recipe, build_instance
from symrisk.refuter.failures import MAY_DIVERGE
from symrisk.refuter.instance import Instance
from symrisk.refuter.joint_law import DEPENDENCES, MARGINALS, Manner
from symrisk.refuter.neighbours import Draft, critical_neighbours, descend, slack
from symrisk.refuter.outcome import Counterexample, Status, judge
from symrisk.refuter.plan import Plan
from symrisk.refuter.sampling import STYLES
from symrisk.refuter.shrinker import Shrinker

_WORK_PER_INSTANCE = 150_000
_DESCENTS, _DESCENT_STEPS = 6, 120


class _Limits(NamedTuple):
    attempts: int
    work: int


class Effort(Enum):
    QUICK = _Limits(attempts=80, work=400_000)  # stops at the second witness
    THOROUGH = _Limits(attempts=400, work=600_000)


QUICK, THOROUGH = Effort.QUICK, Effort.THOROUGH
_QUICK_WITNESSES, _QUICK_WORK_AFTER_WITNESS = 2, 4_000


class Held(NamedTuple):
    """On how many instances a claim held exactly, and at how many distinct sizes."""

    instances: int = 0
    sizes: int = 0


@dataclass(frozen=True)
class Findings:
    """`reason` says why there is no witness, or why the claim was not decided on some instance."""

    problem: Problem
    witness: Instance | None
    held: Held
    reason: str
    _failure: tuple[Draft, Counterexample] | None = field(default=None, repr=False)

    @property
    def refuted(self) -> bool:
        """Whether there is a counterexample. Unlike `counterexample`, this costs nothing."""
        return self._failure is not None

    @cached_property
    def counterexample(self) -> Counterexample | None:
        """Shrunk when it is first read."""
        return Shrinker(Plan(self.problem), *self._failure).run() if self._failure else None


def _recipe(attempt: int) -> Recipe:
    """Generic instances with unequal sizes come first, and then ever odder ones."""
    if attempt < 4:
        sizes = (2, 3) if attempt == 0 else (2, 3, 4)
        return Recipe(attempt, sizes=sizes, manner=Manner(DEPENDENCES[attempt % 2]), shuffled=attempt > 1)
    if attempt < 4 + len(STYLES):
        manner = Manner(DEPENDENCES[attempt % len(DEPENDENCES)], MARGINALS[attempt % 2])
        sizes = (2, 3) if attempt % 2 else (1, 2, 5)
        return Recipe(attempt, (STYLES[attempt - 4],), sizes, manner, shuffled=attempt % 3 == 0)
    random = Random(attempt)
    palette = tuple(random.sample(STYLES, random.choice((1, 1, 2, 3))))
    small = random.choice(((1, 2), (1, 2, 3), (2, 3), (2, 3), (2, 3, 4), (1, 3, 4, 5)))
    return Recipe(
        attempt,
        palette + ("generic",) * (random.random() < 0.5),
        small,
        Manner(random.choice(DEPENDENCES), random.choice(MARGINALS[:2] * 2 + MARGINALS)),
        shuffled=random.random() < 0.7,
        boundary=random.random() < 0.3,
        unequal=random.random() < 0.6,
    )


class _InstanceSearch:
    def __init__(self, problem: Problem, effort: Effort) -> None:
        self.plan, self.effort = Plan(problem), effort
        self.finished = 0  # attempts that ended within their work
        self.witnesses: list[Draft] = []
        self.failure: tuple[Draft, Counterexample] | None = None
        self.held: dict[object, tuple[int, ...]] = {}
        self.reasons: dict[Status, Counter[str]] = {Status.OPEN: Counter(), Status.UNDEFINED: Counter()}

    def consider(self, draft: Draft) -> None:
        status, reason, counterexample = judge(self.plan, draft.instance, self.effort is THOROUGH)
        if status is Status.HOLDS and self.plan.misses_dependence:
            status, reason = Status.OPEN, "the givens allow a dependence that no instance has"
        if status in self.reasons:
            self.reasons[status][reason] += 1
        if status is not Status.UNDEFINED:
            self.witnesses.append(draft)
        if status is Status.HOLDS:
            sizes = tuple(int(draft.instance.values[size]) for size in self.plan.sizes)
            self.held[_fingerprint(draft.instance)] = sizes
        if counterexample and not self.failure:
            self.failure = draft, counterexample

    def attempt(self, recipe: Recipe, work: int = _WORK_PER_INSTANCE) -> None:
        with suppress(BudgetSpent), budget(work if self.witnesses else work * self.plan.bulk):
            if instance := build_instance(self.plan, recipe):
                self.consider(Draft(recipe, instance))
            self.finished += 1
        spend()

    def follow(self, drafts: Iterator[Draft]) -> None:
        with suppress(BudgetSpent), budget(_WORK_PER_INSTANCE // 4):
            for draft in drafts:
                self.consider(draft)
                if self.failure:
                    break
        spend()

    def quick(self) -> None:
        wanted = _QUICK_WITNESSES if self.plan.problem.goal.op in STATEMENTS and self.plan.variables else 1
        spare = _QUICK_WITNESSES
        for attempt in range(self.effort.value.attempts):
            spare -= bool(self.witnesses)
            if self.failure or len(self.witnesses) >= wanted or spare < 0:
                return
            self.attempt(
                _recipe(attempt), _QUICK_WORK_AFTER_WITNESS if self.witnesses else _WORK_PER_INSTANCE
            )

    def thorough(self) -> None:
        """Most of the work goes on fresh instances, and the rest on moving the tightest ones."""
        with suppress(BudgetSpent), budget(self.effort.value.work * self.plan.bulk * 2 // 3):
            for attempt in range(self.effort.value.attempts if self.plan.variables or self.plan.sizes else 1):
                self._round(attempt)
                if self.failure or (self.witnesses and self.plan.problem.goal.op not in STATEMENTS):
                    return
        tightest = sorted(self.witnesses[:100], key=lambda draft: slack(self.plan, draft.instance))
        starts = [*self.witnesses[: _DESCENTS // 2], *tightest[: _DESCENTS // 2]]
        for seed, draft in enumerate(starts):
            if not self.failure:
                self.follow(descend(self.plan, draft, Random(seed), _DESCENT_STEPS))

    def _round(self, attempt: int) -> None:
        known, work = len(self.witnesses), _WORK_PER_INSTANCE // (5 if self.witnesses else 1)
        self.attempt(
            self._enlarged(attempt) if attempt % 6 == 2 and attempt > len(STYLES) else _recipe(attempt), work
        )
        if attempt % 8 == 0 and len(self.witnesses) > known and not self.failure:
            self.follow(critical_neighbours(self.plan, self.witnesses[-1], Random(attempt)))

    def _enlarged(self, attempt: int) -> Recipe:
        """Far larger sizes, if no matrix grows with them."""
        recipe = _recipe(attempt)
        if any(not v.is_column and v.shape.columns.free for v in self.plan.variables):
            return recipe
        sizes = ((6, 7, 2), (12, 2), (25, 2), (60, 2))[attempt // 6 % (4 if attempt % 5 else 2)]
        palette = (("spike",), recipe.palette, ("spike", "equal"))[attempt // 6 % 3]
        return Recipe(attempt, palette, sizes[: max(1, len(self.plan.sizes))], shuffled=recipe.shuffled)

    def reason(self) -> str:
        if self.failure:
            return ""
        if self.witnesses:
            reasons = self.reasons[Status.OPEN]
            return MAY_DIVERGE if MAY_DIVERGE in reasons else next(iter(reasons), "")
        if undefined := self.reasons[Status.UNDEFINED].most_common(1):
            return f"it was not defined at any values tried that satisfy the givens: {undefined[0][0]}"
        if not self.finished:
            return "an instance of the givens takes more work than is allowed"
        return "no values were found that satisfy the givens"


def examine(problem: Problem, effort: Effort = QUICK) -> Findings:
    """Try the goal on exact instances of the givens. The findings are the same on every run."""
    search = _InstanceSearch(problem, effort)
    with suppress(BudgetSpent), budget(effort.value.work * search.plan.bulk), scalars.precise():
        search.quick() if effort is QUICK else search.thorough()
    witness = search.witnesses[0].instance if search.witnesses else None
    held = Held(len(search.held), len(set(search.held.values())))
    return Findings(problem, witness, held, search.reason(), search.failure)


def recheck(problem: Problem, counterexample: Counterexample) -> bool:
    """Whether, evaluated afresh, the instance satisfies every given and makes the claim false."""
    plan = Plan(problem)
    instance = replace(counterexample.instance, law_parameters=plan.law_parameters)
    with scalars.precise():
        if not _fits(plan, instance) or not satisfied(instance.scope(), plan.hypotheses):
            return False
        return judge(plan, instance).status is Status.FAILS


def is_defined_in(problem: Problem, instance: Instance) -> bool:
    with scalars.precise():
        return judge(Plan(problem), instance, contest=False).status is not Status.UNDEFINED


def _fits(plan: Plan, instance: Instance) -> bool:
    """Whether each variable has a value of its shape and domain."""
    scope = instance.scope()
    for variable in (*plan.sizes, *plan.variables):
        value = instance.values.get(variable)
        if value is None or not in_domain(variable, value):
            return False
        arrays = value if variable.op is Op.FAMILY else (value,)
        block = Block(scope, [variable])
        if [matrices.dimensions(array) for array in arrays] != block.shapes * block.counts[0]:
            return False
        if variable.domain is not Domain.RANDOM and instance.space.used(*arrays):
            return False
    return True


def _fingerprint(instance: Instance) -> object:
    """So that an instance drawn twice is counted once."""
    cells = [cell for value in instance.values.values() for cell in cells_of(value)]
    numbers = [weight for cell in cells for weight in instance.space.terms(cell).values() or (cell,)]
    numbers += [source.parameter for source in instance.space.sources]
    numbers += [
        cell
        for v in instance.space.variates.all
        for cell in matrices.flatten(v.parameters)
        if scalars.is_exact(cell)
    ]
    formulas = [function.formula for function in instance.functions.values()]
    return *(str(scalars.ball(number).mid().man_exp()) for number in numbers), *formulas

"""A few exact instances of the givens, on which candidates are sifted before any proof is tried."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent, SymriskError
from symrisk.language import Problem, Term, transform
from symrisk.refuter import Instance, matrices, scalars
from symrisk.refuter.construction import Recipe, build_instance
from symrisk.refuter.joint_law import DEPENDENCES, Manner
from symrisk.refuter.matrices import Array
from symrisk.refuter.plan import Plan
from symrisk.refuter.truth import holds
from symrisk.refuter.valuation import Valuation

_SIZES = ((2, 3), (3, 4, 2), (4, 2, 3), (5, 3, 2))
_WORK_PER_INSTANCE, _WORK_PER_VALUE = 15_000, 5_000


def instances(problem: Problem) -> list[Instance]:
    """Generic ones, at unequal sizes."""
    plan = Plan(problem)
    found: list[Instance] = []
    for seed in range(2 * len(_SIZES)):
        recipe = Recipe(
            seed, sizes=_SIZES[seed % len(_SIZES)], manner=Manner(DEPENDENCES[seed % 2]), shuffled=seed > 1
        )
        with suppress(BudgetSpent), budget(_WORK_PER_INSTANCE), scalars.precise():
            found += filter(None, [build_instance(plan, recipe)])
        spend()
        if len(found) == len(_SIZES):
            break
    return found


def value(scope: Valuation, term: Term) -> Array | None:
    """None if the term has no value here that is cheap to find."""
    if term.free <= scope.values.keys():
        with suppress(SymriskError), budget(_WORK_PER_VALUE), scalars.precise():
            return scope(term)
    return None


def truth(scope: Valuation, statement: Term) -> bool | None:
    if statement.free <= scope.values.keys():
        with suppress(SymriskError), budget(_WORK_PER_VALUE), scalars.precise():
            return holds(scope, statement)
    return None


def vanishes(array: Array | None) -> bool:
    return array is not None and all(map(scalars.is_zero, matrices.entries(array)))


class Samples:
    """`closed` holds proved values of sides that an instance cannot evaluate, such as a limit."""

    def __init__(self, problem: Problem, closed: Mapping[Term, Term]) -> None:
        self.hypotheses, self._closed = problem.hypotheses, closed
        self.scopes = [instance.scope() for instance in instances(problem)]

    def evaluable(self, term: Term) -> Term:
        return transform(term, lambda part: self._closed.get(part, part)) if self._closed else term

    def refute(self, problem: Problem) -> bool:
        goal = self.evaluable(problem.goal)
        return problem.hypotheses == self.hypotheses and any(truth(s, goal) is False for s in self.scopes)

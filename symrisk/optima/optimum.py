"""An optimum as its reader gets it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq_poly

from symrisk.budget import budget
from symrisk.deriving import Explanation, shortest
from symrisk.deriving.derivation import Typeset
from symrisk.errors import BudgetSpent, IllFormed, Undecided
from symrisk.kernel import Theorem, root_goal
from symrisk.kernel.limits import INFINITIES
from symrisk.kernel.univariate import exact, isolated_roots
from symrisk.language import Op, Term
from symrisk.optima import description
from symrisk.optima.study import Study
from symrisk.printing import prose
from symrisk.prover.closed_forms import Case, Root


@dataclass(frozen=True, repr=False)
class Outcome(Typeset):
    """What is proved in one case. Each part is converted to SymPy when it is first read."""

    study: Study
    kind: str
    case: Case

    @cached_property
    def conditions(self) -> list[Any]:
        return list(map(self._converted, self.case.conditions))

    @property
    def is_decided(self) -> bool:
        return self.case.value is not None

    @cached_property
    def value(self) -> Any:
        return self._converted(self.value_term)

    @cached_property
    def points(self) -> list[Any]:
        """The best points that were found. With several variables, each is a tuple."""
        points = [tuple(map(self._converted, point)) for point in self.point_terms]
        return [point if point[1:] else point[0] for point in points]

    @property
    def point(self) -> Any:
        """A best point, or None if it is proved that there is none."""
        if not self.case.points and not self.case.is_complete:
            raise Undecided("whether the optimum is attained was not decided")
        return self.points[0] if self.points else None

    @property
    def is_unique(self) -> bool | None:
        """Whether there is exactly one best point; None if that is not known."""
        count = len(self.case.points)
        return count == 1 if self.case.is_complete or count > 1 else None

    @cached_property
    def value_term(self) -> Term:
        if self.case.is_empty:
            raise IllFormed("the domain is empty in this case")
        if self.case.value is None:
            raise Undecided("the optimum was not decided in this case")
        return self._short(self.case.value)

    @cached_property
    def point_terms(self) -> list[tuple[Term, ...]]:
        return [tuple(map(self._short, point)) for point in self.case.points]

    def _short(self, term: Term) -> Term:
        if self.case.root or not term.free or term in INFINITIES:
            return term
        problem = self.study.problem(term).assuming(*self.case.conditions)
        try:
            with budget():
                return shortest(root_goal(problem), term, problem.definitions)
        except BudgetSpent:
            return term

    def _converted(self, term: Term) -> Any:
        convert, root = self.study.posed.to_sympy, self.case.root
        if root is None or root.symbol not in term.free:
            return convert(term)
        return convert(term).xreplace({convert(root.symbol): self._algebraic(root)})

    def _algebraic(self, root: Root) -> Any:
        earlier = list(isolated_roots(fmpq_poly(list(root.coefficients)), None, exact(root.low)))
        return sp.CRootOf(sp.Poly(root.coefficients[::-1], sp.Symbol("x")), len(earlier))

    def paragraphs(self, form: str) -> list[str]:
        return [prose(description.summary(self), form)]


class Optimum(Typeset):
    """A global optimum. `cases` exclude each other, and cover all values of the parameters.

    `argmin` and `value` hold under `conditions`. They leave out the cases that need an equation between the
    parameters, and are Piecewise if several others remain.
    """

    def __init__(self, study: Study, kind: str, cases: tuple[Case, ...], method: str) -> None:
        self.study, self.kind, self.method = study, kind, method
        self.cases = [Outcome(study, kind, case) for case in cases]
        decided = [outcome for outcome in self.cases if outcome.is_decided]
        self._main = [outcome for outcome in decided if not _is_degenerate(outcome.case)] or decided

    @property
    def argmin(self) -> Any:
        """A minimiser, or None if there is none. With several variables it is a tuple."""
        return self._point("min")

    @property
    def argmax(self) -> Any:
        return self._point("max")

    def _point(self, kind: str) -> Any:
        if kind != self.kind:
            raise AttributeError(f"this is a {self.kind}imum, so it has arg{self.kind} and no arg{kind}")
        attained = [outcome for outcome in self._shown if outcome.point is not None]
        if len(self._shown) == 1 or not attained:
            return self._shown[0].point
        if len(self.study.variables) == 1:
            return _piecewise(attained, [outcome.point for outcome in attained])
        return tuple(_piecewise(attained, each) for each in zip(*(o.point for o in attained), strict=True))

    @cached_property
    def _shown(self) -> list[Outcome]:
        return (
            self._main if len(self._main) == 1 else [outcome for outcome in self.cases if outcome.is_decided]
        )

    @cached_property
    def value(self) -> Any:
        """The least value, or the infimum if no point attains it. It may be infinite."""
        values = [outcome.value for outcome in self._shown]
        return _piecewise(self._shown, values) if values[1:] else values[0]

    @property
    def conditions(self) -> list[Any]:
        """What `argmin` and `value` need beyond the givens. Those of the objective itself come first."""
        return [*map(self.study.posed.to_sympy, self.study.conditions), *self._on_cases]

    @property
    def _on_cases(self) -> list[Any]:
        if len(self._shown) == len(self.cases):
            return []
        if len(self._shown) == 1:
            return self._shown[0].conditions
        return [sp.Or(*(sp.And(*outcome.conditions) for outcome in self._shown))]

    @property
    def points(self) -> list[Any]:
        """All the best points that were found: more than one is a tie."""
        if len(self._shown) > 1:
            raise Undecided("the best points depend on the parameters: read them from each of `cases`")
        return self._shown[0].points

    @property
    def is_unique(self) -> bool | None:
        """Whether there is always exactly one best point under the conditions; None if that is not known."""
        answers = {outcome.is_unique for outcome in self._shown}
        return False if False in answers else None if None in answers else True

    @property
    def theorems(self) -> tuple[Theorem, ...]:
        return tuple(theorem for outcome in self.cases for theorem in outcome.case.theorems)

    @cached_property
    def derivation(self) -> Explanation:
        return Explanation(tuple(self._parts()))

    def _parts(self) -> Iterator[Any]:
        yield from description.opening(self.study)
        for outcome in self.cases:
            yield from description.reasons(outcome, self.method) if outcome in self._main else ()
            yield description.summary(outcome)
        yield from self.study.caveats

    def paragraphs(self, form: str) -> list[str]:
        return [prose(words, form) for words in (*map(description.summary, self.cases), *self.study.caveats)]


def _is_degenerate(case: Case) -> bool:
    return any(condition.op is Op.RELATION and condition.data == "=" for condition in case.conditions)


def _piecewise(outcomes: list[Outcome], values: Any) -> Any:
    return sp.Piecewise(*zip(values, (sp.And(*outcome.conditions) for outcome in outcomes), strict=True))

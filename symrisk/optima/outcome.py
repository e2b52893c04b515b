"""What is known of an optimum in one case."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq_poly

from symrisk.budget import budget
from symrisk.deriving import shortest
from symrisk.errors import BudgetSpent, IllFormed, Undecided
from symrisk.kernel import root_goal
from symrisk.kernel.limits import INFINITIES
from symrisk.kernel.univariate import exact, isolated_roots
from symrisk.language import Term
from symrisk.optima.study import Study
from symrisk.prover.closed_forms import Case, Root


@dataclass(frozen=True, repr=False)
class CaseResult:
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
        convert, root = self.study.to_sympy, self.case.root
        if root is None or root.symbol not in term.free:
            return convert(term)
        return convert(term).xreplace({convert(root.symbol): self._algebraic(root)})

    def _algebraic(self, root: Root) -> Any:
        earlier = list(isolated_roots(fmpq_poly(list(root.coefficients)), None, exact(root.low)))
        return sp.CRootOf(sp.Poly(root.coefficients[::-1], sp.Symbol("x")), len(earlier))

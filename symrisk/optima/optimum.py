"""An optimum as its reader gets it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import sympy as sp

from symrisk.deriving import Explanation
from symrisk.deriving.derivation import Typeset
from symrisk.errors import Undecided
from symrisk.kernel import Theorem
from symrisk.language import Op
from symrisk.optima import description
from symrisk.optima.outcome import CaseResult
from symrisk.optima.study import Study
from symrisk.printing import prose
from symrisk.prover.closed_forms import Case


class Outcome(Typeset, CaseResult):
    """One case, with the words for it."""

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
    def is_numerical(self) -> bool:
        """Whether it rests on measured data, and so on floating point."""
        return self.study.is_numerical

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

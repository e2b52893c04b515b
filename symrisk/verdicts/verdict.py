"""The answer to a claim as users get it: a decision, with its repair and its report."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

from symrisk import printing
from symrisk.budget import DEFAULT_WORK
from symrisk.console import printable
from symrisk.language import Problem
from symrisk.verdicts.decision import Decision
from symrisk.verdicts.judgement import judge
from symrisk.verdicts.report import report

if TYPE_CHECKING:
    from symrisk.verdicts.repairs import Repair


def decide(problem: Problem, work: int = DEFAULT_WORK) -> Verdict:
    return Verdict.of(judge(problem, work))


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Decision):
    @classmethod
    def of(cls, decision: Decision) -> Verdict:
        return cls(**{field.name: getattr(decision, field.name) for field in fields(decision)})

    @cached_property
    def repair(self) -> Repair | None:
        """The smallest proved repair of a refuted or ill-formed claim, if one is found."""
        if self.status not in ("refuted", "ill-formed"):
            return None
        from symrisk.verdicts.repairs import best_repair  # start-up does not wait for the search

        found = best_repair(self)
        return found and replace(found, verdict=Verdict.of(found.verdict))

    def _written(self, form: str) -> str:
        return report(self, self.repair.words if self.repair else (), form)

    def latex(self, standalone: bool = False) -> str:
        return printing.standalone(self._written("latex")) if standalone else self._written("latex")

    def markdown(self) -> str:
        return self._written("markdown")

    def __str__(self) -> str:
        return printable(self._written("text"))

    __repr__ = __str__
    _repr_markdown_ = markdown

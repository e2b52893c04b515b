"""Trying a link under each reading and each selection of context, until one proves it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symrisk.budget import budget
from symrisk.documents.context import trees
from symrisk.documents.context.problem import LinkProblem
from symrisk.documents.context.resolver import ROW_GRADIENT, Reading
from symrisk.documents.context.selection import Selection, Selector
from symrisk.documents.context.setting import Setting
from symrisk.documents.judging.links import Link, sides_of
from symrisk.errors import InputError, SymriskError
from symrisk.language import Problem
from symrisk.reading import Node
from symrisk.verdicts import Verdict, decide

WORK_PER_TRIAL = 200_000
_MOST_OPEN = 3  # trials that neither prove nor refute, and so use up their work


class Trial(NamedTuple):
    reading: Reading
    selection: Selection
    by_custom: bool
    posed: LinkProblem
    verdict: Verdict


@dataclass
class Trials:
    made: list[Trial] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)

    def add(self, trial: Trial) -> None:
        """A counterexample in which more names are fixed also settles the case in which they are random."""
        is_special_case = trial.by_custom and self.made and self.made[-1].selection is trial.selection
        if is_special_case and trial.verdict.status == "refuted":
            self.made.pop()
        self.made.append(trial)

    @property
    def proof(self) -> Trial | None:
        return self.made[-1] if self.made and self.made[-1].verdict else None

    @property
    def refuted(self) -> list[Trial]:
        return [trial for trial in self.made if trial.verdict.status == "refuted"]

    @property
    def always_fails(self) -> bool:
        return bool(self.made) and len(self.refuted) == len(self.made)


def decided(problem: Problem, work: int = WORK_PER_TRIAL) -> Verdict:
    try:
        with budget(work):
            return decide(problem, work)
    except SymriskError as error:
        return Verdict("unknown", problem, error.cause)


def tried(link: Link, setting: Setting, premises: Sequence[Node] = ()) -> Trials:
    """`premises` are earlier rows, which the link may follow from."""
    trials, seen = Trials(), set()
    poser = setting.poser(link.statement.speaks_of_matrices)
    for reading, goal in _readings(link, setting, trials):
        customs = [False, True] if trees.has_moment(goal) else [False]
        for selection in Selector(
            setting.notes, setting.habits, sides_of(goal), premises, link.is_goal
        ).selections():
            for by_custom in customs:
                try:
                    posed = poser.posed(goal, selection, by_custom)
                except InputError as error:
                    trials.errors.append(error)
                    break
                if (key := (posed.problem.goal, posed.problem.hypotheses)) not in seen:
                    seen.add(key)
                    trials.add(Trial(reading, selection, by_custom, posed, decided(posed.problem)))
                    if trials.proof or len(trials.made) - len(trials.refuted) >= _MOST_OPEN:
                        return trials
    return trials


def _readings(link: Link, setting: Setting, trials: Trials) -> Iterator[tuple[Reading, Node]]:
    settler = setting.settler()
    yield settler.reading, link.goal(settler)
    for choice in sorted(settler.choices):
        if choice != ROW_GRADIENT or trials.errors:
            yield frozenset([choice]), link.goal(setting.settler(frozenset([choice])))

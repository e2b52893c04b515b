"""What a proved claim needs: conditions beyond its givens, and fewer givens than it has."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from symrisk.budget import DEFAULT_WORK
from symrisk.kernel import Goal, root_goal
from symrisk.language import ONE, Given, Op, Problem, Term, build, events, law_statements, subterms
from symrisk.language.conditions import conditions
from symrisk.prover.theorems import theorem

_WORK_PER_TRIAL = DEFAULT_WORK // 30


class Unneeded(NamedTuple):
    """A given that the claim does without: all of it, or only that its law is normal."""

    given: Given
    only_normality: bool


def open_conditions(problem: Problem) -> list[Term]:
    """What it takes for the goal to be defined, less what the givens are shown to imply."""
    known, found = Goal((), problem.goal).assuming(*problem.hypotheses), []
    for condition in conditions(problem.goal):
        if not theorem(known.asking(condition), work=_WORK_PER_TRIAL):
            found.append(condition)
        known = known.assuming(condition)
    return found


def _without_normality(given: Given) -> Given:
    laws = (Op.LAW, Op.IID)
    return replace(
        given,
        statements=tuple(
            law_statements.only_moments(s) if s.op in laws and s.data == "normal" else s
            for s in given.statements
        ),
    )


def _declared_parts(given: Given) -> list[Term]:
    return [build.member(v, ONE) if v.op is Op.FAMILY else v for v in given.declares]


def unneeded(problem: Problem, allowed: list[Term]) -> list[Unneeded]:
    """Drop or weaken each given in turn, and keep the change if the claim is proved with no new condition."""
    found, givens = [], list(problem.givens)
    if any(not default.given for default in problem.defaults):
        return []  # the claim was rewritten with the help of the givens
    ranged = {part.args[0] for part in subterms(problem.goal) if part.op in (Op.OPTIMUM, Op.LIMIT)}
    for at, given in enumerate(problem.givens):
        if any(statement.free & ranged for statement in given.statements):
            continue  # it is the domain of an optimum, or the side of a limit
        if any(map(events.of_indicator, _declared_parts(given))):
            continue  # it declares events
        for weaker in dict.fromkeys((replace(given, statements=()), _without_normality(given))):
            trial = replace(problem, givens=(*givens[:at], weaker, *givens[at + 1 :]))
            is_proved = weaker != given and theorem(root_goal(trial), work=_WORK_PER_TRIAL)
            if is_proved and set(open_conditions(trial)) <= set(allowed):
                givens[at] = weaker
                found.append(Unneeded(given, bool(weaker.statements)))
                break
    return found

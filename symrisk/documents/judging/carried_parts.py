"""A large part of the left side that returns on the right with one telling change.

This needs no understanding of what else the step does, so it is looked for only where nothing else is found.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from symrisk.documents.context import trees
from symrisk.documents.judging.differences import narrowings, terms
from symrisk.documents.judging.edits import Edit, Kind, Weight, edits
from symrisk.documents.judging.evidence import Evidence
from symrisk.documents.judging.trials import Trial
from symrisk.documents.reasons import Code
from symrisk.reading.resolver.tree import (
    Add,
    Derivative,
    Expr,
    Integral,
    Limit,
    Operation,
    Optimum,
    Power,
    walk,
)

_LARGE = 5  # nodes
_MOST_EDITS = 300


def carried_over(trial: Trial) -> Iterator[Evidence]:
    statement = trial.statement
    if trial.rules or not trees.is_equation(statement):
        return
    left, right = (set(walk(side)) for side in statement.args)
    lost: set[Expr] = {
        part
        for part in left - right
        if isinstance(part, Add | Power | Operation) and trees.size(part) >= _LARGE
    }
    if any(isinstance(part, Optimum | Limit) for part in left - right):
        return  # working these out may change anything inside them
    # Calculus, logarithms and roots change powers and numbers in the ordinary course of a step.
    keeps_powers = not any(isinstance(part, Derivative | Integral | Operation) for part in left ^ right)
    kinds = (Kind.SIGN, Kind.POWER, Kind.INVERSE, Kind.NUMBER) if keeps_powers else (Kind.SIGN,)
    for edit in islice(edits(statement, [1], Weight.TELLING), _MOST_EDITS):
        if edit.change.kind in kinds and (
            _restores(edit, lost, left, right) or _restores_a_term(edit, statement)
        ):
            yield Evidence(Code.CARRIED_OVER, trial, edit)


def _restores(edit: Edit, lost: set[Expr], left: set[Expr], right: set[Expr]) -> bool:
    """Whether it brings back a lost part, in place of one that is new. A power must come back only once."""
    edited = set(walk(edit.goal.args[1]))
    restored = edited & lost
    if not restored or edit.goal.args[1] in left:
        return False
    change = edit.change
    if change.new in restored:
        return (
            isinstance(change.new, Power)
            and change.kind is not Kind.SIGN
            and _is_only_use(change.old, edit.goal)
        )
    return not any(isinstance(part, Add) and part in left for part in right - edited)


def _is_only_use(part: Expr, goal: Expr) -> bool:
    """(a + b)² may rightly become (a + b)(a + b)."""
    return list(walk(goal.args[1])).count(part) <= 1


def _restores_a_term(edit: Edit, statement: Expr) -> bool:
    """Whether a large term has changed only its sign, while other terms changed too."""
    change = edit.change
    if change.kind is not Kind.SIGN or trees.size(trees.unsigned(change.old)) < _LARGE:
        return False
    *_, pairs = narrowings(*statement.args)
    for before, after in (map(terms, pair) for pair in pairs):
        is_moved = change.old in after and change.new in before and change.old not in before
        if is_moved and len(before) > 1 and len(after) > 1:
            return True
    return False

"""Letters that must be vectors or matrices, because a transpose or a trace would do nothing otherwise."""

from __future__ import annotations

from symrisk.errors import ShapeError
from symrisk.language import Problem
from symrisk.reading.intent.idle_letters import Read, Sources, idle_letters
from symrisk.reading.syntax import Node


def with_general_shapes(read: Read, givens: Sources, goal: Node) -> Problem:
    """`read(givens, goal)` takes every undeclared letter as a scalar."""
    try:
        plain: Problem | ShapeError = read(givens, goal)
    except ShapeError as error:
        plain = error
    if isinstance(plain, Problem) and not idle_letters(plain):
        return plain
    from symrisk.reading.intent import general_shapes  # slow to load, and most claims do without

    problem = general_shapes.generalised(read, givens, goal) or plain
    if isinstance(problem, ShapeError):
        raise problem
    general_shapes.require_no_shrunk_letters(problem, read, givens, goal)
    return problem

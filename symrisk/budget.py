"""Budgets counted in work, so that a call ends, and ends the same way on every machine.

One unit is about a microsecond or two of Python. Any loop whose length the input controls calls `spend`.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symrisk.errors import BudgetSpent

DEFAULT_WORK = 3_000_000
_BACKSTOP_SECONDS_PER_UNIT = 1e-5
_LEAST_BACKSTOP_SECONDS = 15.0


@dataclass
class _Account:
    left: float
    deadline: float


_current: ContextVar[_Account | None] = ContextVar("budget", default=None)


def spend(work: int = 1) -> None:
    account = _current.get()
    if account is None:
        return
    account.left -= work
    if account.left < 0:
        raise BudgetSpent("the work budget is spent")
    if time.monotonic() > account.deadline:
        raise BudgetSpent("the time limit behind the work budget has passed")


@contextmanager
def budget(work: int = DEFAULT_WORK) -> Iterator[None]:
    """Allow at most `work` units inside the block. They also count against an enclosing budget."""
    outer = _current.get()
    allowed = min(work, outer.left) if outer else work
    seconds = max(_LEAST_BACKSTOP_SECONDS, work * _BACKSTOP_SECONDS_PER_UNIT)
    account = _Account(allowed, outer.deadline if outer else time.monotonic() + seconds)
    token = _current.set(account)
    try:
        yield
    finally:
        _current.reset(token)
        if outer:
            outer.left -= allowed - max(account.left, 0)

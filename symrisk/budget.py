"""Budgets counted in work, so that a call ends, and ends the same way on every machine.

One unit is about a microsecond or two of Python. Any loop whose length the input controls calls `spend`.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from symrisk.caches import one_call
from symrisk.errors import BudgetSpent

DEFAULT_WORK = 3_000_000
_BACKSTOP_SECONDS_PER_UNIT = 1e-5
_LEAST_BACKSTOP_SECONDS = 15.0


class _Backstop:
    """A limit on this thread's CPU time, so that a busy machine or another thread changes no result."""

    def __init__(self, seconds: float) -> None:
        self._limit = time.thread_time() + seconds
        self.earliest = time.monotonic() + seconds  # on the wall clock, which is much cheaper to read

    def check(self) -> None:
        left = self._limit - time.thread_time()
        if left <= 0:
            raise BudgetSpent("the time limit behind the work budget has passed")
        self.earliest = time.monotonic() + left


@dataclass
class _Account:
    left: float
    backstop: _Backstop


_current: ContextVar[_Account | None] = ContextVar("budget", default=None)


def spend(work: int = 1) -> None:
    account = _current.get()
    if account is None:
        return
    account.left -= work
    if account.left < 0:
        raise BudgetSpent("the work budget is spent")
    if time.monotonic() > account.backstop.earliest:
        account.backstop.check()


@contextmanager
def budget(work: int = DEFAULT_WORK) -> Iterator[None]:
    """Allow at most `work` units inside the block. They also count against an enclosing budget."""
    outer = _current.get()
    allowed = min(work, outer.left) if outer else work
    seconds = max(_LEAST_BACKSTOP_SECONDS, work * _BACKSTOP_SECONDS_PER_UNIT)
    account = _Account(allowed, outer.backstop if outer else _Backstop(seconds))
    token = _current.set(account)
    try:
        with one_call():
            yield
    finally:
        _current.reset(token)
        if outer:
            outer.left -= allowed - max(account.left, 0)

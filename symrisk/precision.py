"""The precision of flint's balls, which is one setting for the whole process."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_lock = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Compute balls to this many bits. Threads take turns, or each would restore the other's setting."""
    with _lock, ctx.workprec(bits):
        yield


def _forget_other_threads() -> None:
    """A forked process has none of them, so a lock that one held would never be released."""
    global _lock
    _lock = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)

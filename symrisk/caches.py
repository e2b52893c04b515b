"""Caches that cannot make a result depend on what the process computed before, or on another thread.

A plain `lru_cache` can, in two ways. A hit spends none of the work budget, so a claim may be proved the
second time that was not the first. And it answers for an equal argument, such as the same sum written in
another order, which then shows in the result. Use one only for a function that is free of both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar
from functools import cache, lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_MOST_KEPT = 256


class _Caches(dict[Callable[..., Any], Callable[..., Any]]):
    """The cached version of each function, made when it is first needed."""

    def __missing__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self[function] = cache(function)
        return self[function]


_current: ContextVar[_Caches | None] = ContextVar("caches", default=None)


@contextmanager
def one_call() -> Iterator[None]:
    """Share the `per_call` caches inside this block or decorated function. A nested one joins the outer."""
    outer = _current.get()
    token = _current.set(_Caches() if outer is None else outer)
    try:
        yield
    finally:
        _current.reset(token)


def per_call(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keep results until the outermost `one_call` or `budget` ends. Outside of one, nothing is kept."""

    @wraps(function)
    def cached(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        caches = _current.get()
        return (function if caches is None else caches[function])(*arguments, **options)

    return cached


def across_calls(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keep immutable results for later calls. Each is computed apart from its caller's caches and budget."""

    @wraps(function)
    def apart(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        return Context().run(one_call()(function), *arguments, **options)

    return cast(Callable[_Parameters, _Result], lru_cache(_MOST_KEPT)(apart))

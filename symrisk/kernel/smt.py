"""The only module that calls z3.

Each question gets a z3 context of its own, so threads share nothing and no answer depends on an earlier one.
It also gets a thread of its own. Python raises KeyboardInterrupt in the main thread only, and inside z3's
bindings it would be lost in a destructor or turned into another error.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import Any

from symrisk.budget import spend

MOST_STEPS = 1_200_000
BACKSTOP_MILLISECONDS = 3_000  # z3 does not count all that it does
_STEPS_PER_UNIT = 4
_UNITS_TO_START = 2_000
_NONLINEAR_TACTICS = ("simplify", "propagate-values", "solve-eqs", "qfnra-nlsat")


@dataclass(frozen=True)
class _Answer:
    is_unsatisfiable: bool
    solution: dict[str, Fraction] | None  # of a linear problem only
    steps: int


class _Unfinished(Exception):
    """z3 was stopped by the clock. Being an exception, this outcome is never cached."""


def numeral(number: int | Fraction) -> str:
    text = f"(/ {abs(number.numerator)}.0 {number.denominator}.0)"
    return f"(- {text})" if number < 0 else text


def is_unsatisfiable(script: str) -> bool:
    """Whether z3 shows, within its limit, that polynomial constraints in SMT-LIB have no real solution."""
    return _charged(script, is_linear=False).is_unsatisfiable


def linear_solution(script: str) -> dict[str, Fraction] | None:
    """A solution of linear constraints in SMT-LIB, if z3 finds one within its limit."""
    return _charged(script, is_linear=True).solution


def _charged(script: str, is_linear: bool) -> _Answer:
    try:
        answer = _answer(script, is_linear)
    except _Unfinished:
        answer = _Answer(False, None, MOST_STEPS)
    spend(_UNITS_TO_START + answer.steps // _STEPS_PER_UNIT)
    return answer


@lru_cache(maxsize=256)
def _answer(script: str, is_linear: bool) -> _Answer:
    outcomes: SimpleQueue[_Answer | Exception] = SimpleQueue()
    stops: list[Callable[[], None]] = []

    def work() -> None:
        try:
            outcome: _Answer | Exception = _solve(script, is_linear, stops)
        except Exception as error:
            outcome = error
        stops.clear()
        outcomes.put(outcome)

    try:
        Thread(target=work, name="z3").start()
        outcome = outcomes.get()
    except BaseException:
        for stop in stops:
            stop()
        raise
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _solve(script: str, is_linear: bool, stops: list[Callable[[], None]]) -> _Answer:
    """Adds to `stops` a function with which another thread can end the search."""
    import z3  # it takes 60 ms, and many proofs do without it

    context = z3.Context()
    stops.append(context.interrupt)
    solver = z3.SimpleSolver(context) if is_linear else z3.Then(*_NONLINEAR_TACTICS, ctx=context).solver()
    solver.set(rlimit=MOST_STEPS, timeout=BACKSTOP_MILLISECONDS, ctrl_c=False)
    solver.from_string(script)
    before = _steps_taken(solver)
    outcome = solver.check()
    steps = _steps_taken(solver) - before
    if outcome == z3.unknown:
        if steps < MOST_STEPS:
            raise _Unfinished
        return _Answer(False, None, MOST_STEPS)
    if outcome == z3.unsat or not is_linear:
        return _Answer(outcome == z3.unsat, None, steps)
    model = solver.model()
    return _Answer(False, {name.name(): Fraction(model[name].as_fraction()) for name in model.decls()}, steps)


def _steps_taken(solver: Any) -> int:
    return dict(iter(solver.statistics())).get("rlimit count", 0)

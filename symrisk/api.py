"""The functions that users call with LaTeX or SymPy."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symrisk.bridge.problems import listed
from symrisk.budget import DEFAULT_WORK
from symrisk.code import problem_from
from symrisk.errors import IllFormed, LimitError, ReadError
from symrisk.verifying import Verdict, decide


def prove(claim: Any, given: Any = (), *, work: int = DEFAULT_WORK) -> Verdict:
    """Decide a claim: a proof at every size, a counterexample, or the reason why there is neither.

    The claim and each given are LaTeX or SymPy. `work` is the budget, in units of about a microsecond.
    """
    source = (claim, tuple(listed(given)))
    try:
        return replace(decide(problem_from(*source).problem, work), source=source)
    except IllFormed as error:
        return Verdict("ill-formed", None, error.cause, error.place, source=source)
    except (ReadError, LimitError) as error:
        return Verdict("unknown", None, error.cause, error.place, source=source)

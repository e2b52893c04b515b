"""SymPy's `Piecewise` and `Heaviside`, as sums of indicators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from symrisk.errors import InputError
from symrisk.language import ONE, ZERO, Term, build, events
from symrisk.language.conditions import conditions

Convert = Callable[[Any], Term]


def event(convert: Convert, condition: Any) -> Term:
    """A SymPy condition as an event."""
    if isinstance(condition, Relational):
        return events.holds(convert(condition))
    if isinstance(condition, sp.ITE):
        return event(convert, condition.to_nnf())
    if not isinstance(condition, sp.And | sp.Or | sp.Not):
        raise InputError(f"{condition} is no comparison, nor made of comparisons by &, | and ~")
    parts = [event(convert, part) for part in condition.args]
    if isinstance(condition, sp.Not):
        return events.complement(*parts)
    return events.intersection(*parts) if isinstance(condition, sp.And) else events.union(*parts)


def piecewise(convert: Convert, cases: Any) -> Term:
    """Each piece counts where its condition is the first to hold."""
    if cases.args[-1].cond is not sp.true:
        raise InputError("a Piecewise needs a last piece for all other values, as in (0, True)")
    return events.by_cases(
        [(_everywhere(convert(piece.expr)), event(convert, piece.cond)) for piece in cases.args[:-1]],
        _everywhere(convert(cases.args[-1].expr)),
    )


def _everywhere(piece: Term) -> Term:
    """A piece is multiplied by an indicator, so a claim would hold only where every piece is defined."""
    if any(condition.free for condition in conditions(piece)):
        raise InputError("a piece of a Piecewise is not defined at every value: state each case on its own")
    return piece


def heaviside(convert: Convert, call: Any) -> Term:
    argument, at_zero = map(convert, call.args)
    return events.by_cases([(ONE, _compared(argument, ">")), (at_zero, _compared(argument, "="))], ZERO)


def _compared(term: Term, sign: str) -> Term:
    return events.holds(build.relation(term, sign, ZERO))


def as_piecewise(argument: Any, sign: str) -> Any:
    """The indicator of `argument sign 0`."""
    return sp.Piecewise((1, sp.Rel(argument, 0, "==" if sign == "=" else sign)), (0, True))

"""Links between numbers. A decimal is right if it is the other side, correctly rounded."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from symrisk.documents.context import trees
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.proofs import proof
from symrisk.documents.judging.trials import Trial
from symrisk.documents.reasons import Code
from symrisk.documents.statements.chains import ROUNDED
from symrisk.reading.resolver.tree import Add, Divide, Expr, Negate, Number, Operation, Relation, number, walk

_CARRIED_ERROR = 0.02  # of the value, when rounded numbers are worked with


def is_arithmetic(trial: Trial) -> bool:
    return trees.is_equation(trial.goal) and trees.is_number(trial.goal)


def _places(expr: Expr) -> int | None:
    bare = trees.unsigned(expr)
    return len(bare.at.text.partition(".")[2]) if isinstance(bare, Number) else None


def rounded(link: Link, trial: Trial) -> Ruling | None:
    """The ruling on an equation of numbers that is not exact, if rounding or a unit may explain it."""
    values = [trial.sample.value(side) if trial.sample else None for side in trial.goal.args]
    has_decimals = any(_places(part) for part in walk(trial.goal))
    if values[0] is None or values[1] is None or values[0].size * values[1].size > 1:
        return Ruling("unknown", Code.ROUNDING()) if has_decimals else None
    left, right = float(values[0].item()), float(values[1].item())
    gap, is_rounded = abs(left - right), link.sign.meaning == ROUNDED
    digits = min(filter(None, map(_places, trial.statement.args)), default=0 if is_rounded else None)
    if digits is not None and gap <= 0.5000001 / 10**digits and (found := _within(trial, digits)):
        return found
    if is_rounded:
        return Ruling("unknown", Code.INEXACT())
    is_cut = digits is not None and gap < 0.99 / 10**digits
    has_rounded_inputs = any(
        (_places(part) or 0) > 1 for side in trial.goal.args if side.args for part in walk(side)
    )
    is_carried = has_rounded_inputs and gap <= _CARRIED_ERROR * abs(left)
    is_whole = _places(trial.goal.args[1]) == 0 and gap <= 0.5 and _is_fractional(trial.goal.args[0])
    is_round = _is_round_figure(trial.statement.args[1], gap)
    if is_cut or is_carried or is_whole or is_round or gap < 1e-9 * abs(left):
        return Ruling("unknown", Code.ROUNDING())
    is_percentage = abs(100 * left - right) <= 0.5 or abs(left - 100 * right) <= 0.5
    return Ruling("unknown", Code.OTHER_ARITHMETIC()) if is_percentage and left and right else None


def _is_round_figure(side: Expr, gap: float) -> bool:
    """Whether it is a whole number in thousands or more, and right up to its last zeros."""
    text = trees.unsigned(side).at.text if _places(side) == 0 else ""
    zeros = len(text) - len(text.rstrip("0"))
    return zeros >= 3 and gap <= min(10**zeros / 2, _CARRIED_ERROR * int(text))


def _is_fractional(side: Expr) -> bool:
    return any(isinstance(part, Divide | Operation) or _places(part) for part in walk(side))


def _within(trial: Trial, digits: int) -> Ruling | None:
    left, right = trial.statement.args
    gap, tolerance = Add((left, Negate((right,)))), number(Fraction(1, 2 * 10**digits))
    bounds = (Relation((side, tolerance), "<=") for side in (gap, Negate((gap,))))
    if not all(proof(replace(trial, statement=bound)) for bound in bounds):
        return None
    reason = Code.ROUNDED(places="1 decimal place" if digits == 1 else f"{digits} decimal places")
    return Ruling("conditional" if trial.conditions else "proved", reason, trial.conditions)

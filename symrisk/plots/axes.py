"""How much of an axis to show, when the user does not say."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from symrisk.bridge import exact
from symrisk.errors import InputError
from symrisk.language import Term, build
from symrisk.optima.floats import Bounds, Numerics, is_whole
from symrisk.optima.study import Study
from symrisk.printing import text

SAMPLES = 241
_DECADES = 2  # on each side of the optimum


class Axis(NamedTuple):
    low: float
    high: float
    is_log: bool
    is_whole: bool

    def samples(self, count: int = SAMPLES) -> list[Any]:
        spaced = (np.geomspace if self.is_log else np.linspace)(self.low, self.high, count)
        return sorted({round(x) for x in spaced}) if self.is_whole else [float(x) for x in spaced]


def interval(ends: Any, symbol: Term, counts: Sequence[int] = (2,)) -> list[float]:
    """The numbers that a user gave for the range of a symbol."""
    name = f"the range of {text(symbol)}"
    numbers = rising(ends, name, counts)
    if is_whole(symbol) and any(number.denominator != 1 for number in numbers):
        raise InputError(f"{name} must be in whole numbers, and it is {_shown(ends)}")
    return [int(number) if is_whole(symbol) else float(number) for number in numbers]


def _shown(ends: Any) -> str:
    if not isinstance(ends, tuple | list):
        return repr(ends)
    return f"({', '.join(f'{float(end):g}' if isinstance(end, Fraction) else repr(end) for end in ends)})"


def rising(ends: Any, name: str, counts: Sequence[int] = (2,)) -> list[Any]:
    if not isinstance(ends, tuple | list) or len(ends) not in counts:
        raise InputError(
            f"{name} must be (low, high){' or (low, high, start)' * (3 in counts)}, not {_shown(ends)}"
        )
    numbers = [exact(end, f"each number in {name}") for end in ends]
    if numbers[0] >= numbers[1] or not all(numbers[0] <= start <= numbers[1] for start in numbers[2:]):
        raise InputError(
            f"{name} must rise from low to high, with any start between, and it is {_shown(ends)}"
        )
    return numbers


def axis_of(symbol: Term, over: Any, log: bool | None, limits: Bounds, marks: Sequence[float]) -> Axis:
    """Without `over`, a stretch of the domain around the `marks`."""
    low, high = _around(symbol, limits, marks, log) if over is None else interval(over, symbol)
    if log and low <= 0:
        raise InputError(f"a logarithmic axis needs a positive range, and this one starts at {low:g}")
    is_wide = low > 0 and high / low >= 100 and not is_whole(symbol)
    return Axis(low, high, is_wide if log is None else log, is_whole(symbol))


def _around(symbol: Term, limits: Bounds, marks: Sequence[float], log: bool | None) -> tuple[float, float]:
    first, last = min(marks, default=0), max(marks, default=0)
    if math.isfinite(limits.high - limits.low) and limits.low < limits.high and not log:
        return limits.low, limits.high
    if not is_whole(symbol) and (log or (limits.is_positive and log is None)):
        return (first if first > 0 else 1) / 10**_DECADES, (last if last > 0 else 1) * 10**_DECADES
    first, last = (min(max(end, limits.low), limits.high) for end in (first, last))
    reach = max(abs(first), abs(last)) * (3 if is_whole(symbol) else 2) or 2
    reach = max(math.ceil(reach), 20) if is_whole(symbol) else reach
    return max(first - reach, limits.low, 1 if log else -math.inf), min(last + reach, limits.high)


def heights_shown(heights: Sequence[Sequence[float]]) -> tuple[float, float]:
    """All of the curves, but for the far reaches of a pole."""
    table = np.asarray(heights, float)
    finite = table[np.isfinite(table)]
    if not finite.size:
        raise InputError("no curve has a value anywhere in this range")
    rows = [row[np.isfinite(row)] for row in table if np.isfinite(row).any()]
    low = min(0, *(np.quantile(row, 0.15) for row in rows))
    high = max(0, *(np.quantile(row, 0.85) for row in rows))
    span = high - low or np.ptp(finite) or 1
    bottom, top = max(min(finite.min(), 0), low - span), min(max(finite.max(), 0), high + span)
    return bottom - 0.05 * span * (bottom < 0), top + 0.08 * span


def thresholds(study: Study, point: dict[Term, Any]) -> list[float]:
    """Where the objective passes from one piece to another, as far as its conditions are linear."""
    (variable,), numerics, found = study.variables, Numerics(), []
    for relation in (c for piece in study.curves[-1].pieces for c in piece.where if variable in c.free):
        gap = build.subtract(*relation.args)
        start, middle, end = (numerics.value(gap, {**point, variable: place}) for place in (0, 1, 2))
        found += [float(start / (start - middle))] if start != middle and start + end == 2 * middle else []
    return found

"""A slider for each free parameter, starting where the assumptions hold."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import islice, product
from typing import Any, NamedTuple

from symrisk.errors import InputError, LimitError
from symrisk.language import Term
from symrisk.optima.floats import Bounds, Numerics, bounds, is_whole
from symrisk.optima.named_symbols import lookup
from symrisk.optima.study import Study
from symrisk.plots.axes import interval
from symrisk.printing import text

MOST_SLIDERS = 12
_MOST_STARTS_TRIED = 5000
_NOTCHES = 200


class Slider(NamedTuple):
    low: float
    high: float
    start: float
    step: float


def sliders_for(study: Study, wanted: Mapping[Any, Any]) -> dict[Term, Slider]:
    parameters = sorted(study.parameters, key=lambda symbol: symbol.name.lstrip("\\").lower())
    if len(parameters) > MOST_SLIDERS:
        raise LimitError(
            f"a page may have {MOST_SLIDERS} sliders, not {len(parameters)}; fix some symbols in values="
        )
    known = {symbol.name: symbol for symbol in (*parameters, *study.variables, *study.values)}
    stated = {
        (symbol := lookup(name, known)): interval(ends, symbol, (2, 3)) for name, ends in wanted.items()
    }
    for symbol in (symbol for symbol in stated if symbol not in parameters):
        role = "is fixed at a value" if symbol in study.values else "is the variable, whose range is `over`"
        raise InputError(f"{text(symbol)} {role}, so it cannot have a slider")
    ranges = {p: stated.get(p) or _usual(p, bounds(p, study.hypotheses)) for p in parameters}
    starts = [_starts(symbol, ends) for symbol, ends in ranges.items()]
    numerics = Numerics()
    for start in islice(product(*starts), _MOST_STARTS_TRIED):
        if numerics.holds(study.hypotheses, dict(zip(parameters, start, strict=True))):
            return {p: _slider(p, ranges[p], at) for p, at in zip(parameters, start, strict=True)}
    raise InputError(
        "no start was found for the sliders at which the assumptions hold; give (low, high, start)"
    )


def _usual(symbol: Term, limits: Bounds) -> list[float]:
    reach = 50 if is_whole(symbol) else 4
    low = limits.low if math.isfinite(limits.low) else min(0, limits.high) - reach
    high = limits.high if math.isfinite(limits.high) else max(0, math.floor(low / reach) * reach) + reach
    return [low + (high - low) / _NOTCHES * limits.is_positive, high]


def _starts(symbol: Term, ends: list[float]) -> list[Any]:
    low, high, *given = ends
    spread = [low + (high - low) * share for share in (0.5, 0.25, 0.75, 0, 1)]
    usual = [start for start in [10 if is_whole(symbol) else 1] if low < start < high]
    return list(dict.fromkeys(map(round if is_whole(symbol) else float, given or [*usual, *spread])))


def _slider(symbol: Term, ends: list[float], start: float) -> Slider:
    low, high = ends[:2]
    return Slider(
        low, high, start, 1 if is_whole(symbol) else 10 ** math.floor(math.log10((high - low) / _NOTCHES))
    )

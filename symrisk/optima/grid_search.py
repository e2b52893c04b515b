"""The lowest point and the zeros of a function of one number, in floating point.

The scale of the data is not known, so the grid has every power of 10 that a float can hold, and is made
finer wherever the function changes. A dip that is narrower than the grid is missed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symrisk.errors import Undecided
from symrisk.optima.floats import Bounds

Function = Callable[[np.ndarray], np.ndarray]  # NaN outside its domain
TIE = 1e-12  # values that are relatively closer than this may differ by rounding alone
_DECADES, _PER_DECADE, _EVENLY_SPACED = 300, 12, 257
_PER_ZOOM, _MOST_ZOOMS, _DIPS_TRIED = 33, 14, 4
_LARGEST_WHOLE = 2.0**52
_HUGE = 1e100


class Lowest(NamedTuple):
    """`place` is None if the value is only approached, at an end of the domain."""

    value: float
    place: float | None


class Grid(NamedTuple):
    places: np.ndarray
    values: np.ndarray


def sampled(function: Function, bounds: Bounds, is_whole: bool) -> Grid:
    """The function at rising places, wherever it has a value."""
    anchors = np.array([0.0, *(end for end in (bounds.low, bounds.high) if math.isfinite(end))])
    offsets = 10.0 ** np.arange(-_DECADES, _DECADES + 1)
    places = np.add.outer(anchors, [0, *offsets, *-offsets]).ravel()
    if is_whole:
        places = np.append(places, np.add.outer(anchors, np.arange(-_EVENLY_SPACED, _EVENLY_SPACED)))
    if math.isfinite(bounds.high - bounds.low):
        places = np.append(places, np.linspace(bounds.low, bounds.high, _EVENLY_SPACED))
    coarse = _allowed(places, bounds, is_whole)
    values = function(coarse)
    is_flat = _are_tied(values[:-1], values[1:]) | (np.isnan(values[:-1]) & np.isnan(values[1:]))
    stretches = (_between(*ends) for ends, flat in zip(pairwise(coarse), is_flat, strict=True) if not flat)
    fine = np.setdiff1d(_allowed(np.concatenate([coarse, *stretches]), bounds, is_whole), coarse)
    places, values = np.append(coarse, fine), np.append(values, function(fine))
    order = np.argsort(places)
    return Grid(places[order], values[order])


def _allowed(places: np.ndarray, bounds: Bounds, is_whole: bool) -> np.ndarray:
    if is_whole:  # a negative rate makes even and odd steps differ
        places = np.rint(places[np.abs(places) < _LARGEST_WHOLE])
        places = np.append(places, places + 1)
    return np.unique(places[(bounds.low <= places) & (places <= bounds.high)])


def _between(low: float, high: float) -> np.ndarray:
    has_one_sign = low > 0 or high < 0
    return (np.geomspace if has_one_sign else np.linspace)(low, high, _PER_DECADE + 1)[1:-1]


def _are_tied(one: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
    return np.abs(one / 2 - other / 2) <= TIE * np.maximum(np.abs(one), np.abs(other))


def lowest(function: Function, bounds: Bounds, is_whole: bool) -> Lowest:
    grid = sampled(function, bounds, is_whole)
    defined = np.flatnonzero(~np.isnan(grid.values))
    if not len(defined):
        raise Undecided("no point was found at which the objective has a value")
    heights = np.nan_to_num(grid.values, nan=np.inf, posinf=np.inf)
    best = min(_zoomed(function, grid, at, is_whole) for at in _dips(heights))
    if _are_tied(grid.values[defined], best.value).all():
        return Lowest(best.value, float(min(grid.places[defined], key=lambda place: abs(place - 1))))
    for inwards, bound in ((defined, bounds.low), (defined[::-1], bounds.high)):
        end = inwards[0]
        if _are_tied(heights[end], best.value) or heights[end] < best.value:
            if grid.places[end] == bound:
                return Lowest(float(heights[end]), bound)
            if _is_far_out(grid, end, bound, is_whole):
                return Lowest(_limit(grid.values[inwards[: 2 * _PER_DECADE]]), None)
    if not is_whole and _is_beside_a_pole(function, best):
        raise Undecided(f"the objective falls steeply near {best.place:g}, where it may have a pole")
    return best


def _dips(heights: np.ndarray) -> Iterator[int]:
    """The lowest of the places that are no higher than their neighbours, with one for each height."""
    padded = np.pad(heights, 1, constant_values=np.inf)
    dips = np.flatnonzero((heights <= padded[:-2]) & (heights <= padded[2:]) & (heights < np.inf))
    last, count = math.nan, 0
    for at in dips[np.argsort(heights[dips], kind="stable")]:
        if count < _DIPS_TRIED and not _are_tied(heights[at], last):
            last, count = heights[at], count + 1
            yield at
    if not count:
        raise Undecided("the objective is infinite wherever it was evaluated")


def _zoomed(function: Function, grid: Grid, at: int, is_whole: bool) -> Lowest:
    reach, places = 2 if is_whole else 1, grid.places
    best = Lowest(float(grid.values[at]), float(places[at]))
    for _ in range(_MOST_ZOOMS):
        low, high = places[max(at - reach, 0)], places[min(at + reach, len(places) - 1)]
        places = np.append(np.linspace(low, high, _PER_ZOOM), places[at])
        places = _allowed(places, Bounds(low, high, False), is_whole)
        values = function(places)
        at = int(np.nanargmin(values))
        best = Lowest(float(values[at]), float(places[at]))
        if is_whole and high - low < _PER_ZOOM:
            break
        if not is_whole and _are_tied(values, best.value).all():
            return _polished(function, best)
    return best


def _polished(function: Function, best: Lowest) -> Lowest:
    """Values alone place a smooth minimum to 8 digits at best. A Newton step, by differences, does better."""
    assert best.place is not None
    step = 1e-3 * abs(best.place)
    far_left, left, middle, right, far_right = function(best.place + step * np.arange(-2.0, 3))
    slope, curvature = (8 * (right - left) - (far_right - far_left)) / 12, left - 2 * middle + right
    if not curvature > abs(slope):
        return best
    place = float(best.place - step * slope / curvature)
    (value,) = function(np.array([place]))
    return Lowest(float(value), place) if value <= best.value + 1e-14 * abs(best.value) else best


def _is_far_out(grid: Grid, end: int, bound: float, is_whole: bool) -> bool:
    """Whether the last value is near the bound or the end of the floats. If not, a constraint ends it."""
    place, value = grid.places[end], grid.values[end]
    if math.isfinite(bound):
        return bool(abs(place - bound) <= 1 / _HUGE or _are_tied(place, bound))
    return bool(abs(place) > (_LARGEST_WHOLE / 10 if is_whole else _HUGE) or abs(value) > _HUGE)


def _limit(values: np.ndarray) -> float:
    """The first value is the farthest out."""
    if abs(values[0]) < 1 / _HUGE:
        return 0.0
    if _are_tied(values[0], values[-1]):
        return float(values[0])
    if values[0] < -_HUGE:
        return -math.inf
    raise Undecided("the objective keeps falling towards an end of its domain, and its limit was not found")


def _is_beside_a_pole(function: Function, best: Lowest) -> bool:
    assert best.place is not None
    nearby = function(best.place * (1 + np.array([-1e-9, 1e-9])))
    return bool(best.value < 0 and (np.abs(nearby) < abs(best.value) / 2).any() and (nearby < 0).any())


def sign_change(function: Function, low: float, high: float, is_whole: bool) -> tuple[float, float]:
    """Two neighbouring numbers, with the function positive at just one, as it is at `low` and `high`."""
    for _ in range(_MOST_ZOOMS):
        places = _allowed(np.linspace(low, high, _PER_ZOOM), Bounds(low, high, False), is_whole)
        is_positive = function(places) > 0
        at = int(np.argmax(is_positive != is_positive[0]))
        low, high = float(places[max(at - 1, 0)]), float(places[at])
    return low, high

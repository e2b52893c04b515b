"""The functions of the table that NumPy lacks, in floating point. Each is NaN outside its domain."""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from flint import arb


def _on_positive_numbers(function: Callable[[arb], arb]) -> Callable[[float], float]:
    return lambda x: float(function(arb(x))) if 0 < x < math.inf else math.nan


def _are_counts(*numbers: float) -> bool:
    return all(number >= 0 and number % 1 == 0 for number in numbers)


_ON_FLOATS: dict[str, Callable[..., float]] = {
    "gamma": _on_positive_numbers(arb.gamma),
    "digamma": _on_positive_numbers(arb.digamma),
    "trigamma": _on_positive_numbers(arb(2).zeta),
    "factorial": lambda n: float(arb(n + 1).gamma()) if _are_counts(n) else math.nan,
    "binomial": lambda n, k: float(arb(n).bin(int(k))) if _are_counts(n, k) else math.nan,
    "Phi": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "probit": lambda p: NormalDist().inv_cdf(p) if 0 < p < 1 else math.nan,
}
SPECIAL_FLOATS = {name: np.vectorize(function, otypes=[float]) for name, function in _ON_FLOATS.items()}

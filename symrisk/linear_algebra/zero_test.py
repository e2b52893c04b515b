"""Whether a scalar is 0 at every real value, when its parts may be related as |a|² is to a²."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

import sympy as sp
from sympy.core.assumptions import check_assumptions
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef

from symrisk.errors import Undecided

_POINTS = 40
_SIZES = [sp.Rational(size) for size in ("7/5", "3/11", "13/17", "23/7", 0, 1, 2, 3, 5, 41)]
_VALUES = [sign * size for size in _SIZES for sign in (1, -1)]


def as_real(value: Any) -> Any:
    """With each symbol known to be real, as it is here whatever SymPy was told."""
    unknown = (s for s in value.atoms(sp.Symbol) if s.is_real is None)
    return value.xreplace({s: sp.Dummy(s.name, real=True) for s in unknown})


def vanishes(scalar: Any, parts: Sequence[Any]) -> bool:
    """False needs a point at which the scalar is not 0 and all the parts are real. True needs an identity."""
    if scalar != 0 and _is_seen_nonzero(sp.Tuple(scalar, *parts)):
        return False
    if sp.simplify(as_real(scalar)) == 0:
        return True
    raise Undecided(f"whether {scalar} is always 0 was not decided; write related entries in one way")


def _is_seen_nonzero(values: Any) -> bool:
    draw = Random(0)
    symbols = sorted(values.atoms(sp.Symbol) & values.free_symbols, key=sp.default_sort_key)
    allowed = {s: [v for v in _VALUES if check_assumptions(v, s)] for s in symbols}
    for _ in range(_POINTS):
        point = {symbol: draw.choice(choices) for symbol, choices in allowed.items()}
        scalar, *parts = _with_functions_drawn(values.xreplace(point), draw)
        if scalar.is_number and all(part.is_real for part in parts if part.is_number):
            with suppress(PrecisionExhausted):
                if scalar.evalf(strict=True).is_nonzero:
                    return True
    return False


def _with_functions_drawn(values: Any, draw: Random) -> Any:
    """An unknown function takes any one value at each argument."""
    drawn: dict[Any, Any] = {}

    def value(call: Any) -> Any:
        key = (call.func, *(argument.evalf() for argument in call.args))
        return drawn.setdefault(key, draw.choice(_VALUES))

    return values.replace(lambda part: isinstance(part, AppliedUndef), value)

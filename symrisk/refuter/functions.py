"""The refuter's column of the function table. It takes no formula from the table, so that it can guard it."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb

from symrisk.refuter import scalars
from symrisk.refuter.scalars import HALF, NIL, UNIT, Analytic, Scalar


def _derivative_of_sin(point: Scalar, order: int) -> Scalar:
    value = _COS(point) if order % 2 else _SIN(point)
    return -value if order % 4 > 1 else value


_SIN = Analytic(arb.sin, _derivative_of_sin, exact={NIL: NIL})
_COS = Analytic(arb.cos, lambda point, order: _derivative_of_sin(point, order + 1), exact={NIL: UNIT})

EXACT_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "exp": scalars.exp,
    "log": scalars.log,
    "sqrt": scalars.root,
    "abs": scalars.absolute,
    "max": lambda a, b: (a + b + scalars.absolute(a - b)) * HALF,
    "min": lambda a, b: (a + b - scalars.absolute(a - b)) * HALF,
    "sin": _SIN,
    "cos": _COS,
}

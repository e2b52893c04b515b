"""The refuter's column of the function table. It takes no formula from the table, so that it can guard it."""

from __future__ import annotations

from collections.abc import Callable

from symrisk.refuter import scalars
from symrisk.refuter.scalars import HALF, Scalar

EXACT_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "exp": scalars.exp,
    "log": scalars.log,
    "sqrt": scalars.root,
    "abs": scalars.absolute,
    "max": lambda a, b: (a + b + scalars.absolute(a - b)) * HALF,
    "min": lambda a, b: (a + b - scalars.absolute(a - b)) * HALF,
}

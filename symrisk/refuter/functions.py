"""The refuter's column of the function table. It takes no formula from the table, so that it can guard it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb

from symrisk.errors import Undecided
from symrisk.refuter import scalars, special_functions
from symrisk.refuter.curves import Curve
from symrisk.refuter.scalars import HALF, NIL, UNIT, Analytic, Scalar
from symrisk.refuter.series import Series
from symrisk.refuter.sparse_polynomials import Polynomial


def _derivative_of_sin(point: Scalar, order: int) -> Scalar:
    value = _COS(point) if order % 2 else _SIN(point)
    return -value if order % 4 > 1 else value


_SIN = Analytic(arb.sin, _derivative_of_sin, exact={NIL: NIL})
_COS = Analytic(arb.cos, lambda point, order: _derivative_of_sin(point, order + 1), exact={NIL: UNIT})


@dataclass(frozen=True)
class Indicator:
    """1 where a number has this sign, and else 0."""

    sign: int

    def __call__(self, number: Scalar) -> Scalar:
        if isinstance(number, Polynomial | Curve):
            return number.apply(self)
        if isinstance(number, Series) and number.low <= 0 and number.coefficients:
            return self(number.coefficients[0])
        if isinstance(number, scalars.Extension) and not scalars.is_exact(number):
            raise Undecided("an indicator may jump here")
        return UNIT if scalars.sign(number) == self.sign else NIL


EXACT_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "step": Indicator(1),
    "iszero": Indicator(0),
    "exp": scalars.exp,
    "log": scalars.log,
    "sqrt": scalars.root,
    "abs": scalars.absolute,
    "max": lambda a, b: (a + b + scalars.absolute(a - b)) * HALF,
    "min": lambda a, b: (a + b - scalars.absolute(a - b)) * HALF,
    "sin": _SIN,
    "cos": _COS,
    "gamma": special_functions.GAMMA,
    "digamma": special_functions.polygamma(0),
    "trigamma": special_functions.polygamma(1),
    "factorial": special_functions.factorial,
    "binomial": special_functions.binomial,
    "Phi": special_functions.NORMAL_CDF,
    "probit": special_functions.NORMAL_QUANTILE,
}

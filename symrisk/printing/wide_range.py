"""How generated code evaluates a quotient of polynomials. An exported function carries a copy."""

import numpy as np


def wide_range(quotient, *values):  # type: ignore[no-untyped-def]
    """In floats, or else in decimals where the numerator or the denominator is past their range."""
    import decimal

    arrays = [np.asarray(value, dtype=float) for value in values]
    try:
        with np.errstate(over="raise", under="raise"):
            return np.asarray(quotient(*arrays), dtype=float)[()]
    except (FloatingPointError, OverflowError):
        with decimal.localcontext(decimal.Context(prec=50, Emin=-(10**8), Emax=10**8, traps=[])):
            return np.vectorize(lambda *point: float(quotient(*map(decimal.Decimal, point))))(*arrays)[()]

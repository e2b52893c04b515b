"""The functions of the table that SymPy writes in another way: it has erf for Φ, and polygamma for ψ."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp

from symrisk.errors import InputError
from symrisk.language import ONE, ZERO, Term, build

SYMPY_FORMS: dict[str, Callable[..., sp.Expr]] = {
    "digamma": lambda u: sp.polygamma(0, u),
    "trigamma": lambda u: sp.polygamma(1, u),
    "Phi": lambda u: (1 + sp.erf(u / sp.sqrt(2))) / 2,
    "probit": lambda u: sp.sqrt(2) * sp.erfinv(2 * u - 1),
}


def _polygamma(order: Term, argument: Term) -> Term:
    if order not in (ZERO, ONE):
        raise InputError("of SymPy's polygamma, the orders 0 and 1 are in the language")
    return build.function("digamma" if order is ZERO else "trigamma", argument)


def _erfinv(argument: Term) -> Term:
    quantile = build.function("probit", build.divide(build.add(argument, ONE), build.TWO))
    return build.divide(quantile, build.function("sqrt", build.TWO))


# Each takes the terms of the arguments.
TERMS_OF_CALLS: dict[type, Callable[..., Term]] = {
    sp.polygamma: _polygamma,
    sp.erfinv: _erfinv,
    sp.erfc: lambda u: build.subtract(ONE, build.function("erf", u)),
    sp.loggamma: lambda u: build.function("log", build.function("gamma", u)),
}

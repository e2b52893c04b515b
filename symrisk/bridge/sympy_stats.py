"""Variables of `sympy.stats`, as plain symbols with their laws as givens."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy as sp

from symrisk.bridge.operators import Cov, E, Independent, Statement, Var
from symrisk.errors import InputError


def _bernoulli(p: Any, success: Any, failure: Any) -> tuple[Any, ...] | None:
    return ("Bernoulli", p) if (success, failure) == (1, 0) else None


def _binomial(n: Any, p: Any, success: Any, failure: Any) -> tuple[Any, ...] | None:
    return ("binomial", n, p) if (success, failure) == (1, 0) else None


# From the parameters of each class to a law of the table. SymPy takes a standard deviation, and a scale.
_LAWS: dict[str, Callable[..., tuple[Any, ...] | None]] = {
    "NormalDistribution": lambda mean, deviation: ("normal", mean, deviation**2),
    "BernoulliDistribution": _bernoulli,
    "BinomialDistribution": _binomial,
    "PoissonDistribution": lambda rate: ("Poisson", rate),
    "GeometricDistribution": lambda p: ("geometric", p),
    "UniformDistribution": lambda low, high: ("uniform", low, high),
    "ExponentialDistribution": lambda rate: ("exponential", rate),
    "GammaDistribution": lambda shape, scale: ("gamma", shape, 1 / scale),
    "BetaDistribution": lambda a, b: ("beta", a, b),
    "ChiSquaredDistribution": lambda freedom: ("chi-squared", freedom),
    "StudentTDistribution": lambda freedom: ("t", freedom),
    "LaplaceDistribution": lambda location, scale: ("Laplace", location, scale),
}


def _formulas(value: Any) -> Iterator[Any]:
    if isinstance(value, sp.Basic):
        yield value
    elif isinstance(value, tuple | list):
        yield from (formula for part in value for formula in _formulas(part))


def _law_of(variable: Any) -> tuple[Any, ...]:
    distribution = getattr(variable.pspace, "distribution", None)
    convert = _LAWS.get(type(distribution).__name__)
    law = convert(*distribution.args) if convert and distribution else None
    if law is None:
        raise InputError(f"the law of {variable} is outside the language; docs/laws.md lists the laws")
    return law


def without_stats(claim: Any, givens: Sequence[Any]) -> tuple[Any, list[Any]]:
    """As in SymPy, distinct variables are independent."""
    stats = sys.modules.get(
        "sympy.stats"
    )  # it is slow to load, and whoever has such a variable has loaded it
    formulas = list(_formulas([claim, *givens])) if stats else []
    variables = (
        sorted({v for f in formulas for v in f.atoms(stats.rv.RandomSymbol)}, key=str) if stats else []
    )
    if not stats or not variables:
        return claim, list(givens)
    symbols = {variable: sp.Symbol(variable.symbol.name) for variable in variables}
    laws = [Statement(name, (symbols[v], *rest)) for v in variables for name, *rest in [_law_of(v)]]
    if any(part.has(stats.rv.RandomSymbol) for part in _formulas(laws)):
        raise InputError(r"a parameter of a law is random: state it in LaTeX, as in y \mid x \sim N(x, 1)")
    names = [symbol.name for symbol in symbols.values()]
    if len(set(names)) < len(names):
        raise InputError("two random variables have one name")
    moments: dict[type, Callable[..., Any]] = {
        stats.Expectation: E,
        stats.Variance: Var,
        stats.Covariance: Cov,
    }

    def plain(value: Any) -> Any:
        if isinstance(value, Statement):
            return Statement(value.kind, plain(value.parts))
        if type(value) in (tuple, list):
            return type(value)(map(plain, value))
        if not isinstance(value, sp.Basic) or not value.has(stats.rv.RandomSymbol):
            return value
        if value in symbols:
            return symbols[value]
        if type(value) in moments and len(value.args) > (2 if type(value) is stats.Covariance else 1):
            raise InputError(f"write the condition of {value} in LaTeX")
        return moments.get(type(value), value.func)(*map(plain, value.args))

    apart = [Independent(*symbols.values())] if variables[1:] else []
    return plain(claim), [*laws, *apart, *map(plain, givens)]

"""The integrals and series that the kernel takes as known: the normalising constants of the classical laws.

Each integrand is a density without its constant. As in any exponential family, multiplying it by a statistic
differentiates the value by the matching parameter. Each series comes with its factorial moments.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from symrisk.language import ONE, ZERO, Term, build, substitute
from symrisk.language.functions import call
from symrisk.language.table_formulas import PI, Expr, Operand, term_of


@dataclass(frozen=True)
class Standard:
    """Where the conditions hold, the body is defined in the range, and converges absolutely to the value."""

    body: Term
    ends: tuple[Term, Term]
    conditions: tuple[Term, ...]
    value: Term


@dataclass(frozen=True)
class _Family:
    body: Expr
    conditions: Sequence[Expr]
    value: Expr
    statistics: Sequence[Expr]  # the derivatives of the body's logarithm by the first parameters
    ends: tuple[Term, Term] = (ZERO, build.INFINITY)


def _over(top: Expr, bottom: Expr) -> Expr:
    """A needless denominator would have to be shown not to be 0."""
    return top if bottom.term is ONE else top / bottom


def _gamma(u: Expr, a: Expr, b: Expr, c: Expr) -> _Family:
    body, shape = u ** (a - 1) * call("exp", -b * u**c), _over(a, c)
    value = call("gamma", shape) * b**-shape
    value = value if c.term is ONE else value / call("abs", c)
    return _Family(body, [b > 0, shape > 0], value, [call("log", u)])


def _beta(u: Expr, a: Expr, p: Expr, b: Expr, c: Expr) -> _Family:
    """With b = c = 1, and x = u/(1 + u), this is Euler's Beta integral."""
    base, shape = 1 + b * u**c, _over(a, c)
    value = _over(call("gamma", shape) * call("gamma", p - shape) / call("gamma", p) * b**-shape, c)
    statistics = [call("log", u), -call("log", base)]
    return _Family(u ** (a - 1) * base**-p, [b > 0, c > 0, shape > 0, p - shape > 0], value, statistics)


def _normal(x: Expr, b: Expr, a: Expr, first: Expr, last: Expr) -> _Family:
    def up_to(end: Expr) -> Operand:
        if end.term in (build.INFINITY, build.MINUS_INFINITY):
            return int(end.term is build.INFINITY)
        return call("Phi", call("sqrt", a) * (end - b / a))

    whole = call("sqrt", 2 * PI / a) * call("exp", b**2 / (2 * a))
    value = whole * up_to(last) - whole * up_to(first)
    return _Family(call("exp", b * x - a * x**2 / 2), [a > 0], value, [x], (first.term, last.term))


def _probit(x: Expr, b: Expr, a: Expr, c: Expr, d: Expr) -> _Family:
    """The mean of Φ(c + dX) is the chance that an independent standard normal variable is below c + dX."""
    normal = _normal(x, b, a, Expr(build.MINUS_INFINITY), Expr(build.INFINITY))
    chance = call("Phi", (c + d * b / a) / call("sqrt", 1 + d**2 / a))
    return replace(normal, body=normal.body * call("Phi", c + d * x), value=normal.value * chance)


INTEGRALS: dict[str, Callable[..., _Family]] = {
    "gamma": _gamma,
    "beta": _beta,
    "normal": _normal,
    "probit": _probit,
}


def standard_integral(
    name: str, variable: Term, orders: Sequence[int], parameters: Sequence[Term]
) -> Standard:
    """`orders` are the powers of the statistics. No parameter mentions the variable."""
    family = INTEGRALS[name](*map(Expr, (variable, *parameters)))
    body, value = family.body, family.value.term
    for statistic, order in zip(family.statistics, orders, strict=True):
        body = body * statistic**order if order else body
    moving = {
        position: build.symbol(f"parameter {position}") for position, order in enumerate(orders) if order
    }
    if moving:
        general = (moving.get(position, parameter) for position, parameter in enumerate(parameters))
        value = INTEGRALS[name](*map(Expr, (variable, *general))).value.term
        for position, symbol in moving.items():
            for _ in range(orders[position]):
                value = build.derivative(symbol, value)
        value = substitute(value, {symbol: parameters[position] for position, symbol in moving.items()})
    return Standard(body.term, family.ends, tuple(map(term_of, family.conditions)), value)


def _falling(top: Expr, count: int) -> Expr:
    """top(top - 1)…(top - count + 1)."""
    return Expr(build.multiply(*((top - step).term for step in range(count))) if count else ONE)


def _series(body: Expr, value: Expr, *conditions: Expr, last: Term = build.INFINITY) -> Standard:
    return Standard(body.term, (ZERO, last), tuple(map(term_of, conditions)), value.term)


def _exponential(k: Expr, m: int, x: Expr) -> Standard:
    return _series(_falling(k, m) * x**k / call("factorial", k), x**m * call("exp", x))


def _negative_binomial(k: Expr, m: int, x: Expr, r: Expr) -> Standard:
    """With r = 1 it is the geometric series."""
    body = _falling(k, m) * call("gamma", k + r) * x**k / call("factorial", k)
    return _series(body, call("gamma", r + m) * x**m / (1 - x) ** (r + m), r > 0, x > -1, x < 1)


def _binomial(k: Expr, m: int, x: Expr, y: Expr, n: Expr) -> Standard:
    body = _falling(k, m) * call("binomial", n, k) * x**k * y ** (n - k)
    return _series(body, _falling(n, m) * x**m * (x + y) ** (n - m), n >= 0, last=n.term)


def _hypergeometric(k: Expr, m: int, a: Expr, b: Expr, n: Expr) -> Standard:
    """With m = 0 it is Vandermonde's identity. It is stated for whole numbers only."""
    body = _falling(k, m) * call("binomial", a, k) * call("binomial", b, n - k)
    value = _falling(a, m) * call("binomial", a + b - m, n - m)
    return _series(body, value, a >= m, b >= 0, n >= m, last=n.term)


def _logarithmic(k: Expr, m: int, x: Expr) -> Standard:
    return _series(x ** (k + 1) / (k + 1), -call("log", 1 - x), x > -1, x < 1)


def _integrated_exponential(k: Expr, m: int, x: Expr) -> Standard:
    return _series(x ** (k + 1) / call("factorial", k + 1), call("exp", x) - 1)


def _integrated_binomial(k: Expr, m: int, x: Expr, y: Expr, n: Expr) -> Standard:
    body = call("binomial", n, k) * x ** (k + 1) * y ** (n - k) / (k + 1)
    return _series(body, ((x + y) ** (n + 1) - y ** (n + 1)) / (n + 1), n >= 0, last=n.term)


def _inverse_squares(k: Expr, m: int, a: Expr) -> Standard:
    return _series(1 / (k + a) ** 2, call("trigamma", a), a > 0)


# Each takes the index, which runs from 0; the order of the factorial moment, if any; and its parameters.
SERIES: dict[str, Callable[..., Standard]] = {
    "exponential": _exponential,
    "negative binomial": _negative_binomial,
    "binomial": _binomial,
    "hypergeometric": _hypergeometric,
    "logarithmic": _logarithmic,
    "integrated exponential": _integrated_exponential,
    "integrated binomial": _integrated_binomial,
    "inverse squares": _inverse_squares,
}


def standard_series(name: str, index: Term, order: int, parameters: Sequence[Term]) -> Standard:
    return SERIES[name](Expr(index), order, *map(Expr, parameters))

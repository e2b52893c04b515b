"""The formulas of the laws that have a column or a matrix as their subject or as a parameter."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from symrisk.language import build
from symrisk.language.functions import call
from symrisk.language.table_formulas import PI, Expr
from symrisk.language.term import ONE, ZERO, Domain, Op, Term
from symrisk.language.traverse import fresh


@dataclass(frozen=True)
class ArrayLaw:
    """As in `laws.LawRow`, but the formulas take and give terms."""

    mean: Callable[..., Term]
    ranges: Callable[..., list[Term]]
    support: Callable[..., list[Term]]
    covariance: Callable[..., Term] | None = None  # a random matrix has none
    density: Callable[..., Term] | None = None
    moment: Callable[..., Term] | None = None  # of a scalar subject
    marginal: Callable[..., Term] | None = None  # the LAW of the entry that is passed first


def _index(*columns: Term) -> Term:
    return fresh(build.symbol("k", domain=Domain.INTEGER), frozenset().union(*(c.free for c in columns)))


def _over_entries(op: Op, body: Callable[..., Expr], *columns: Term) -> Expr:
    """The sum, product or "for all" of a formula in the k-th entries."""
    k = _index(*columns)
    inside = body(*(Expr(build.entry(column, k)) for column in columns))
    return Expr(build.node(op, k, inside.term, ONE, columns[0].shape.rows))


def _total(column: Term) -> Expr:
    return _over_entries(Op.SUM, lambda entry: entry, column)


def _adding_up_to(total: Term, column: Term) -> list[Term]:
    """No entry is negative, and their sum is the total."""
    signs = _over_entries(Op.FOR_ALL, lambda entry: entry >= 0, column)
    return [signs.term, build.equation(_total(column).term, total)]


def _like(entry: Term, column: Term) -> Term:
    """The entry of the column at the same place."""
    _, *place = entry.args
    return build.entry(column, *place)


def _positive(column: Term) -> Term:
    return _over_entries(Op.FOR_ALL, lambda entry: entry > 0, column).term


def _definite(matrix: Term) -> Term:
    return build.relation(matrix, ">" if matrix.is_scalar else "succ", build.zeros(matrix.shape))


def _spread_of_weights(weights: Term) -> Term:
    """diag(p) - ppᵀ"""
    outer = build.multiply(weights, build.transpose(weights))
    return build.subtract(build.node(Op.DIAGONAL_MATRIX, weights), outer)


def _moment_of_index(order: int, weights: Term) -> Term:
    k = _index(weights)
    power = k if order == 1 else build.power(k, order)
    return build.summation(k, build.multiply(power, build.entry(weights, k)), ONE, weights.shape.rows)


def _mass_of_counts(counts: Term, count: Term, weights: Term) -> Term:
    each = _over_entries(Op.PRODUCT, lambda c, p: p**c / call("factorial", c), counts, weights)
    return (call("factorial", Expr(count)) * each).term


def _mean_of_weights(shapes: Term) -> Term:
    return build.divide(shapes, _total(shapes).term)


def _density_of_weights(weights: Term, shapes: Term) -> Term:
    each = _over_entries(Op.PRODUCT, lambda w, a: w ** (a - 1) / call("gamma", a), weights, shapes)
    return (call("gamma", _total(shapes)) * each).term


def _squared_distance(point: Term, centre: Term, scale: Term) -> Expr:
    gap = build.subtract(point, centre)
    return Expr(build.multiply(build.transpose(gap), build.inverse(scale), gap))


def normal_density(point: Term, mean: Term, covariance: Term) -> Term:
    volume = (2 * PI) ** Expr(point.shape.rows) * Expr(build.determinant(covariance))
    return (call("exp", -_squared_distance(point, mean, covariance) / 2) / call("sqrt", volume)).term


def _density_of_t(point: Term, freedom: Term, centre: Term, scale: Term) -> Term:
    nu, size = Expr(freedom), Expr(point.shape.rows)
    volume = call("sqrt", (nu * PI) ** size * Expr(build.determinant(scale)))
    height = call("gamma", (nu + size) / 2) / (call("gamma", nu / 2) * volume)
    return (height * (1 + _squared_distance(point, centre, scale) / nu) ** (-(nu + size) / 2)).term


def _ranges_of_wishart(scale: Term, freedom: Term) -> list[Term]:
    return [_definite(scale), (Expr(freedom) > Expr(scale.shape.rows) - 1).term]


ARRAY_LAWS = {
    "categorical": ArrayLaw(
        mean=lambda p: _moment_of_index(1, p),
        covariance=lambda p: build.subtract(_moment_of_index(2, p), build.power(_moment_of_index(1, p), 2)),
        ranges=lambda p: _adding_up_to(ONE, p),
        support=lambda x, p: [build.relation(x, ">=", ONE), build.relation(x, "<=", p.shape.rows)],
        density=lambda x, p: build.entry(p, x),
        moment=_moment_of_index,
    ),
    "multinomial": ArrayLaw(
        mean=build.multiply,
        covariance=lambda n, p: build.multiply(n, _spread_of_weights(p)),
        ranges=lambda n, p: [build.relation(n, ">=", ZERO), *_adding_up_to(ONE, p)],
        support=lambda x, n, _: _adding_up_to(n, x),
        density=_mass_of_counts,
        marginal=lambda x, n, p: build.node(Op.LAW, x, n, _like(x, p), data="binomial"),
    ),
    "Dirichlet": ArrayLaw(
        mean=_mean_of_weights,
        covariance=lambda a: build.divide(_spread_of_weights(_mean_of_weights(a)), (_total(a) + 1).term),
        ranges=lambda a: [_positive(a)],
        support=lambda x, _: [_positive(x), build.equation(_total(x).term, ONE)],
        density=_density_of_weights,
        marginal=lambda x, a: build.node(
            Op.LAW, x, _like(x, a), build.subtract(_total(a).term, _like(x, a)), data="beta"
        ),
    ),
    "multivariate t": ArrayLaw(
        mean=lambda _, centre, __: centre,
        covariance=lambda nu, _, scale: build.multiply((Expr(nu) / (Expr(nu) - 2)).term, scale),
        ranges=lambda nu, _, scale: [build.relation(nu, ">", ZERO), _definite(scale)],
        support=lambda *_: [],
        density=_density_of_t,
    ),
    "Wishart": ArrayLaw(
        mean=lambda scale, m: build.multiply(m, scale),
        ranges=_ranges_of_wishart,
        support=lambda x, *_: [_definite(x)],
    ),
    "inverse Wishart": ArrayLaw(
        mean=lambda scale, m: build.divide(scale, (Expr(m) - Expr(scale.shape.rows) - 1).term),
        ranges=_ranges_of_wishart,
        support=lambda x, *_: [_definite(x)],
    ),
}

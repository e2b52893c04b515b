"""Entropy, cross-entropy and divergence of named laws and of columns of weights, in nats.

All three come from one mean: that of -log q(X) for X with the law p. Where log q is linear in a few
statistics of X, such as X and log X, this takes only their means.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symrisk.errors import ReadError, ShapeError
from symrisk.language import build, law_statements, simplex
from symrisk.language.densities import Law, Measure, positive_definite, written
from symrisk.language.functions import call
from symrisk.language.guards import Elsewhere, guarded
from symrisk.language.laws import LAWS
from symrisk.language.shapes import describe
from symrisk.language.simplex import sum_over_entries, weighted_log
from symrisk.language.table_formulas import PI, Expr, term_of
from symrisk.language.term import ONE, Op, Term

Distribution = Law | Term  # a term is a column of weights
_ONE, _HALF = Expr(ONE), Expr(build.divide(ONE, build.TWO))
# A factor of their mass is free of the parameters. It cancels in a divergence, and its mean has no formula.
_WITH_BASE_MEASURE = ("binomial", "Poisson", "multinomial")


class _NoFormula(Exception):
    """None is known for this pair of laws."""


def _log(u: Expr) -> Expr:
    return call("log", u)


def _parameters(law: Law, *names: str) -> list[Expr]:
    if law.name not in names:
        raise _NoFormula
    return [Expr(parameter) for parameter in law.parameters]


def _mean(law: Law) -> Expr:
    return Expr(law_statements.moments(law.statement)[0])


def _shape_and_rate(law: Law) -> Sequence[Expr]:
    first, *rest = _parameters(law, "exponential", "gamma", "chi-squared")
    return {"exponential": (_ONE, first), "chi-squared": (first / 2, _HALF)}.get(law.name, (first, *rest))


def _under_gamma(p: Law, q: Law) -> Expr:
    (own_shape, own_rate), (shape, rate) = _shape_and_rate(p), _shape_and_rate(q)
    if q.name == "exponential":
        return (rate / own_rate if p.name == "exponential" else rate * _mean(p)) - _log(rate)
    mean_of_log = call("digamma", own_shape) - _log(own_rate)
    return _log(call("gamma", shape)) - shape * _log(rate) - (shape - 1) * mean_of_log + rate * _mean(p)


def _under_beta(p: Law, q: Law) -> Expr:
    (a, b), (c, d) = _parameters(p, "beta"), _parameters(q, "beta")
    of_log, of_log_of_rest = (call("digamma", shape) - call("digamma", a + b) for shape in (a, b))
    return _log(call("beta", c, d)) - (c - 1) * of_log - (d - 1) * of_log_of_rest


def _under_dirichlet(p: Law, q: Law) -> Expr:
    _parameters(p, "Dirichlet")
    (own,), (shapes,) = p.parameters, q.parameters
    own_total, total = (sum_over_entries(lambda entry: entry, column) for column in (own, shapes))
    logs = sum_over_entries(lambda a, c: _log(call("gamma", c)) - (c - 1) * call("digamma", a), own, shapes)
    return logs - _log(call("gamma", total)) + (total - Expr(own.shape.rows)) * call("digamma", own_total)


def _under_normal(p: Law, q: Law) -> Expr:
    if LAWS[p.name].is_discrete or p.name == "Dirichlet" or not law_statements.has_two_moments(p.statement):
        raise _NoFormula
    (own_mean, own_covariance), (mean, covariance) = law_statements.moments(p.statement), q.parameters
    gap = build.subtract(own_mean, mean)
    if gap.is_scalar:
        spread = _ONE if p == q else (Expr(own_covariance) + Expr(gap) ** 2) / Expr(covariance)
        return (_log(2 * PI * Expr(covariance)) + spread) / 2
    size, precision = Expr(gap.shape.rows), build.inverse(covariance)
    distance = Expr(build.multiply(build.transpose(gap), precision, gap))
    spread = size if p == q else Expr(build.trace(build.multiply(precision, own_covariance))) + distance
    return (size * _log(2 * PI) + _log(Expr(build.determinant(covariance))) + spread) / 2


def _under_laplace(p: Law, q: Law) -> Expr:
    (own_centre, own_scale), (centre, scale) = _parameters(p, "Laplace"), _parameters(q, "Laplace")
    if p == q:
        return _log(2 * scale) + 1
    gap = call("abs", own_centre - centre)
    return _log(2 * scale) + (gap + own_scale * call("exp", -gap / own_scale)) / scale


def _under_uniform(p: Law, q: Law) -> Expr:
    _parameters(p, "uniform", "beta")
    (low, high), (own_low, own_high) = _parameters(q, "uniform"), law_statements.ends(p.statement)
    within = [] if p == q or not (own_low and own_high) else [low <= Expr(own_low), Expr(own_high) <= high]
    return Expr(guarded(_log(high - low).term, map(term_of, within), Elsewhere.UNKNOWN))


def _of_coins(own: Expr, other: Expr) -> Expr:
    return -(weighted_log(own, other) + weighted_log(1 - own, 1 - other))


def _of_weights(own: Term, other: Term) -> Expr:
    if own.shape != other.shape:
        raise ShapeError(f"cannot compare weights that are {describe(own.shape)} and {describe(other.shape)}")
    return -sum_over_entries(weighted_log, own, other)


def _under_trials(p: Law, q: Law) -> Expr:
    """The last parameter is about one trial. The counts must agree, or the base measures would not cancel."""
    *count, own = _parameters(p, q.name)
    if p.parameters[:-1] != q.parameters[:-1]:
        raise _NoFormula
    other = q.parameters[-1]
    is_coin = q.name in ("Bernoulli", "binomial")
    one = _of_coins(own, Expr(other)) if is_coin else _of_weights(own.term, other)
    return count[0] * one if count else one


def _under_poisson(p: Law, q: Law) -> Expr:
    (own,), (rate,) = _parameters(p, "Poisson"), _parameters(q, "Poisson")
    return rate - own * _log(rate)


def _under_geometric(p: Law, q: Law) -> Expr:
    (own,), (other,) = _parameters(p, "geometric"), _parameters(q, "geometric")
    return _of_coins(own, other) / own


# By the name of q: the mean under p of -log q, without a base measure.
_SURPRISE: dict[str, Callable[[Law, Law], Expr]] = {
    "normal": _under_normal,
    "Laplace": _under_laplace,
    "uniform": _under_uniform,
    "beta": _under_beta,
    "Dirichlet": _under_dirichlet,
    "Poisson": _under_poisson,
    "geometric": _under_geometric,
    **dict.fromkeys(("exponential", "gamma", "chi-squared"), _under_gamma),
    **dict.fromkeys(("Bernoulli", "binomial", "categorical", "multinomial"), _under_trials),
}


def _as_law(distribution: Distribution) -> Law:
    if isinstance(distribution, Law):
        return distribution
    if not distribution.is_column:
        raise ShapeError(f"weights are a column, not {describe(distribution.shape)}")
    return Law("categorical", (distribution,))


def _surprise(p: Law, q: Law) -> Expr:
    try:
        if q.name not in _SURPRISE:
            raise _NoFormula
        return _SURPRISE[q.name](p, q)
    except _NoFormula:
        what = f"the {p.name} law" if p == q else f"this {p.name} law against this {q.name} law"
        raise ReadError(f"no formula is known for the entropy of {what}") from None


def _written(measure: Measure, value: Expr, *distributions: Distribution) -> Term:
    ranges = [
        statement
        for each in distributions
        for statement in (each.ranges if isinstance(each, Law) else simplex.membership(each))
    ]
    parts = [each.term if isinstance(each, Law) else each for each in distributions]
    return written(measure, guarded(value.term, ranges, Elsewhere.UNDEFINED), parts)


def entropy(*distributions: Distribution, measure: Measure = Measure.ENTROPY) -> Term:
    """Of one distribution, or the cross-entropy of two. Where there is a density, it is differential."""
    p, q = _as_law(distributions[0]), _as_law(distributions[-1])
    if q.name in _WITH_BASE_MEASURE:
        raise ReadError(f"the entropy of the {q.name} law has no closed form")
    return _written(measure, _surprise(p, q), *distributions)


def divergence(first: Distribution, second: Distribution) -> Term:
    p, q = _as_law(first), _as_law(second)
    return _written(Measure.DIVERGENCE, _surprise(p, q) - _surprise(p, p), first, second)


def _stacked(parts: Sequence[Term]) -> Term:
    return build.matrix([[part] for part in parts])


def _covariance_given(target: Term, given: Sequence[Term]) -> Term:
    """Of jointly normal vectors, by the Schur complement."""
    if not given:
        return build.variance(target)
    known = _stacked(given)
    across = build.covariance(target, known)
    explained = (across, build.inverse(build.variance(known)), build.transpose(across))
    return build.subtract(build.variance(target), build.multiply(*explained))


def _log_volume(covariance: Term) -> Expr:
    return _log(Expr(covariance if covariance.is_scalar else build.determinant(covariance)))


def _if_normal(value: Expr, parts: Sequence[Term], covariances: Sequence[Term]) -> Term:
    """Nothing is said unless they are jointly normal, and with a singular law it may be infinite."""
    whole = _stacked(parts)
    normal = build.law(whole, build.expectation(whole), build.variance(whole), "normal")
    return guarded(value.term, [normal, *map(positive_definite, covariances)], Elsewhere.UNKNOWN)


def _group(parts: Sequence[Term]) -> Term:
    return build.node(Op.GROUP, *parts)


def normal_entropy(targets: Sequence[Term], given: Sequence[Term] = ()) -> Term:
    """The differential entropy h(X | Z)."""
    covariance = _covariance_given(_stacked(targets), given)
    value = (Expr(covariance.shape.rows) * (_log(2 * PI) + 1) + _log_volume(covariance)) / 2
    inside = _if_normal(value, [*targets, *given], [covariance])
    return written(Measure.DIFFERENTIAL_ENTROPY, inside, [_group(targets), *given])


def entropy_of_variable(variable: Term, law: Law) -> Term:
    """h(X), for a variable whose law is stated."""
    return written(Measure.DIFFERENTIAL_ENTROPY, entropy(law), [_group([variable])])


def normal_information(first: Sequence[Term], second: Sequence[Term], given: Sequence[Term] = ()) -> Term:
    """I(X; Y | Z) is h(Y | Z) - h(Y | X, Z)."""
    before, after = (_covariance_given(_stacked(second), known) for known in (given, [*first, *given]))
    value = (_log_volume(before) - _log_volume(after)) / 2
    inside = _if_normal(value, [*first, *second, *given], [before, after])
    return written(Measure.INFORMATION, inside, [_group(first), _group(second), *given])

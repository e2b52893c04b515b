"""The mean of any function of one continuous scalar source, by quadrature."""

from __future__ import annotations

from collections.abc import Callable

from symrisk.errors import Undecided
from symrisk.language import Domain, Term, build
from symrisk.refuter import curves, matrices, scalars
from symrisk.refuter.matrices import Array
from symrisk.refuter.probability_space import ProbabilitySpace, is_random
from symrisk.refuter.quadrature import integrate
from symrisk.refuter.scalars import HALF, UNIT, Scalar, exp, inverse, power
from symrisk.refuter.sparse_polynomials import Polynomial
from symrisk.refuter.valuation import Valuation

# Each density up to a constant, which quadrature then finds. So no normalising constant is taken on trust.
KERNELS: dict[str, Callable[..., Scalar]] = {
    "normal": lambda x, mean, variance: exp(-(x - mean) * (x - mean) * inverse(2 * variance)),
    "uniform": lambda x, low, high: UNIT,
    "exponential": lambda x, rate: exp(-rate * x),
    "gamma": lambda x, shape, rate: power(x, shape - 1) * exp(-rate * x),
    "chi-squared": lambda x, freedom: power(x, freedom * HALF - 1) * exp(-HALF * x),
    "beta": lambda x, a, b: power(x, a - 1) * power(1 - x, b - 1),
    "t": lambda x, freedom: power(freedom + x * x, -(freedom + 1) * HALF),
    "Laplace": lambda x, centre, scale: exp(-scalars.absolute(x - centre) * inverse(scale)),
}
Ends = tuple[Scalar | None, Scalar | None]


def expectation(scope: Valuation, term: Term) -> Array:
    """The body may also depend on coins, which are independent of the source."""
    body, *conditions = term.args
    if conditions:
        raise Undecided("a conditional mean is not enclosed")
    space, x = scope.world.space, curves.new_variable()
    values = [scope(variable) for variable in body.free if variable.domain is Domain.RANDOM]
    point, kernel, ends = _source(space, [k for k in space.used(*values) if not space.sources[k].is_coin], x)
    scale = inverse(integrate(kernel, x, *ends))

    def of_entry(entry: Scalar) -> Scalar:
        if isinstance(entry, Polynomial) and entry.level > x.level:
            return space.mean(entry.mapped(of_entry))
        return integrate(entry * kernel, x, *ends) * scale

    return matrices.each(of_entry, scope.at(point)(body))


def covariance(scope: Valuation, term: Term) -> Array:
    left, right, *conditions = term.args
    if conditions or not term.is_scalar:
        raise Undecided("only the plain covariance of two scalars is enclosed")
    of_left, of_right, of_product = (
        scope(build.expectation(b)) for b in (left, right, build.multiply(left, right))
    )
    return of_product - of_left * of_right


def _source(space: ProbabilitySpace, used: list[int], x: Scalar) -> tuple[dict[int, Scalar], Scalar, Ends]:
    """The one source at the value x, with its kernel there and the ends of its support."""
    variate = space.variates.of_source.get(used[0]) if used else None
    if variate is None and len(used) == 1 and scalars.sign(variance := space.sources[used[0]].parameter):
        return {used[0]: x}, KERNELS["normal"](x, scalars.NIL, variance), (None, None)
    if variate is not None and set(used) <= set(variate.sources) and variate.is_continuous:
        law, *others = variate.components
        if not others and law.name in KERNELS and not any(map(is_random, law.parameters)):
            point = dict(zip(variate.sources, (x, inverse(x)), strict=False))
            return point, KERNELS[law.name](x, *law.parameters), law.law.ends(*law.parameters)
    raise Undecided("a mean is not over one continuous variable")

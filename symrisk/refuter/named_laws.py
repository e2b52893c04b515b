"""The refuter's own account of the named laws. It takes no formula from the table, so that it can guard it.

A parameter may be a polynomial in random sources, and then so is a moment. Densities and points take numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, factorial, prod
from random import Random

from flint import arb, fmpq, fmpz

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import NoMoment
from symrisk.refuter.matrices import Array, entries, total
from symrisk.refuter.scalars import HALF, NIL, UNIT, Scalar, ball, inverse, whole_power

Cells = Sequence[Scalar]
Orders = Sequence[int]


@dataclass(frozen=True)
class Needs:
    """What the parameters of a law must meet."""

    positive: Cells = ()
    nonnegative: Cells = ()
    zero: Cells = ()
    counts: Cells = ()
    semidefinite: Sequence[Array] = ()


@dataclass(frozen=True)
class NamedLaw:
    """Each function takes the parameters last. A value is the list of its entries."""

    needs: Callable[..., Needs]
    moment: Callable[..., Scalar]  # the mean of a monomial in the entries, given by its exponents
    log_density: Callable[..., arb] | None  # at a value in the support
    point: Callable[..., list[Scalar]]  # some value in the support, inside it unless the law is discrete
    ends: Callable[..., tuple[Scalar | None, Scalar | None]] = lambda *_: (None, None)  # of each entry
    shape: Callable[..., tuple[int, int]] = lambda *_: (1, 1)
    is_discrete: bool = False
    has_negative_moments: bool = False


def _rising(base: Scalar, steps: int) -> Scalar:
    """Γ(base + steps) / Γ(base), if both arguments are positive."""
    if steps >= 0:
        return prod((base + j for j in range(steps)), start=UNIT)
    if scalars.sign(base + steps) <= 0:
        raise NoMoment("a moment is infinite")
    return inverse(_rising(base + steps, -steps))


def _falling(base: Scalar, steps: int) -> Scalar:
    return prod((base - j for j in range(steps)), start=UNIT)


def _from_factorial_moments(orders: Orders, falling: Callable[[Orders], Scalar]) -> Scalar:
    """A power is a sum of falling factorials, with Stirling numbers as weights."""
    parts = []
    for lower in product(*(range(min(order, 1), order + 1) for order in orders)):
        spend(10)
        weight = prod(fmpz.stirling_s2(order, j) for order, j in zip(orders, lower, strict=True))
        parts.append(falling(lower) * fmpq(weight))
    return total(parts)


def _monomial(cells: Cells, orders: Orders) -> Scalar:
    return prod((whole_power(cell, order) for cell, order in zip(cells, orders, strict=True)), start=UNIT)


def _of_counts(orders: Orders, count: Scalar, weights: Array) -> Scalar:
    return _from_factorial_moments(orders, lambda j: _falling(count, sum(j)) * _monomial(entries(weights), j))


def _of_trials(order: int, chance: Scalar) -> Scalar:
    """The j-th factorial moment is j! (1 - p)ʲ⁻¹ / pʲ."""

    def falling(lower: Orders) -> Scalar:
        (j,) = lower
        return whole_power(1 - chance, j - 1) * whole_power(chance, -j) * factorial(j) if j else UNIT

    return _from_factorial_moments([order], falling)


def _shifted(orders: Orders, centre: Array, central: Callable[[Orders], Scalar]) -> Scalar:
    """A moment, from the moments about a centre."""
    parts = []
    for lower in product(*(range(order + 1) for order in orders)):
        spend(5)
        if sum(lower) % 2 == 0:  # each law that uses this is symmetric
            rest = [order - j for order, j in zip(orders, lower, strict=True)]
            parts.append(central(lower) * _monomial(entries(centre), rest) * prod(map(comb, orders, lower)))
    return total(parts)


def _pairings(orders: Orders, covariance: Array) -> Scalar:
    """A moment of a centred normal vector."""
    if not any(orders):
        return UNIT
    spend(len(orders))
    first = next(at for at, order in enumerate(orders) if order)
    rest = [order - (at == first) for at, order in enumerate(orders)]
    return total(
        [
            matrices.entry(covariance, first, other)
            * _pairings([order - (at == other) for at, order in enumerate(rest)], covariance)
            * times
            for other, times in enumerate(rest)
            if times
        ]
    )


def _of_t(orders: Orders, freedom: Scalar, centre: Array, scale: Array) -> Scalar:
    if scalars.sign(freedom - sum(orders)) <= 0:
        raise NoMoment("a moment of a t law does not exist")

    def central(lower: Orders) -> Scalar:
        half = sum(lower) // 2
        return _pairings(lower, scale) * whole_power(freedom * HALF, half) * _rising(freedom * HALF, -half)

    return _shifted(orders, centre, central)


def _of_weights(orders: Orders, shapes: Cells) -> Scalar:
    top = prod((_rising(shape, order) for shape, order in zip(shapes, orders, strict=True)), start=UNIT)
    return top * inverse(_rising(total(shapes), sum(orders)))


def _of_random_matrix(orders: Orders, scale: Array, factor: Scalar) -> Scalar:
    if sum(orders) != 1:
        raise Undecided("only the mean of a random matrix is known")
    return entries(scale)[orders.index(1)] * factor


def _of_inverse_wishart(orders: Orders, scale: Array, freedom: Scalar) -> Scalar:
    excess = freedom - matrices.dimensions(scale)[0] - 1
    if scalars.sign(excess) <= 0:
        raise NoMoment("a moment is infinite")
    return _of_random_matrix(orders, scale, inverse(excess))


def _log(number: Scalar, times: Scalar = UNIT) -> arb:
    """times · log(number), with 0 log 0 = 0."""
    return arb(0) if scalars.is_zero(times) else ball(scalars.log(number)) * ball(times)


def _log_gamma(number: Scalar) -> arb:
    return ball(number).lgamma()


def _log_mass_of_counts(counts: Cells, weights: Cells) -> arb:
    each = (
        _log(weight, count) - _log_gamma(count + 1) for count, weight in zip(counts, weights, strict=True)
    )
    return sum(each, _log_gamma(total(counts) + 1))


def _log_density_of_weights(weights: Cells, shapes: Cells) -> arb:
    each = (
        _log(weight, shape - 1) - _log_gamma(shape) for weight, shape in zip(weights, shapes, strict=True)
    )
    return sum(each, _log_gamma(total(shapes)))


def _distance_and_volume(value: Cells, centre: Array, scale: Array) -> tuple[arb, arb]:
    """The squared distance in the scale's metric, and half the logarithm of its determinant."""
    gap = matrices.subtract(matrices.column(list(value)), centre)
    distance = matrices.inner(gap, matrices.multiply(matrices.inverse(scale), gap))
    return ball(distance), _log(matrices.determinant(scale), HALF)


def _log_density_of_normal(value: Cells, mean: Array, covariance: Array) -> arb:
    distance, volume = _distance_and_volume(value, mean, covariance)
    return -distance / 2 - volume - (2 * arb.pi()).log() * len(value) / 2


def _log_density_of_t(value: Cells, freedom: Scalar, centre: Array, scale: Array) -> arb:
    distance, volume = _distance_and_volume(value, centre, scale)
    nu, size = ball(freedom), len(value)
    height = ((nu + size) / 2).lgamma() - (nu / 2).lgamma() - (nu * arb.pi()).log() * size / 2 - volume
    return height - (1 + distance / nu).log() * (nu + size) / 2


def _fraction(random: Random) -> fmpq:
    return fmpq(random.randrange(1, 11), 11)


def _positive(random: Random) -> fmpq:
    return fmpq(random.randrange(1, 30), random.choice((1, 7, 7, 31)))


def _near(random: Random, centre: Array, scale: Array) -> list[Scalar]:
    """In the column space of the scale, as a degenerate law needs."""
    step = matrices.column([_positive(random) * random.choice((1, -1)) for _ in entries(centre)])
    return entries(matrices.add(centre, matrices.multiply(scale, step)))


def _some_counts(random: Random, count: Scalar, weights: Cells) -> list[Scalar]:
    possible = [at for at, weight in enumerate(weights) if scalars.sign(weight)]
    trials = scalars.integer(count, "a count")
    spend(trials // 8)
    picks = random.choices(possible, k=trials)
    return [fmpq(picks.count(at)) for at in range(len(weights))]


def _some_weights(random: Random, shapes: Array) -> list[Scalar]:
    parts = [_fraction(random) for _ in entries(shapes)]
    return [part / total(parts) for part in parts]


def _some_definite(random: Random, scale: Array, _: Scalar) -> list[Scalar]:
    size = matrices.dimensions(scale)[0]
    root = matrices.make(size, size, [fmpq(random.randrange(-2, 3)) for _ in range(size * size)])
    return entries(matrices.add(matrices.multiply(root, matrices.transpose(root)), matrices.identity(size)))


def _needs_of_weights(weights: Array, *counts: Scalar) -> Needs:
    return Needs(nonnegative=entries(weights), zero=[total(entries(weights)) - 1], counts=counts)


def _needs_of_scale(scale: Array, positive: Scalar) -> Needs:
    return Needs(positive=[positive, matrices.determinant(scale)], semidefinite=[scale])


def _needs_of_wishart(scale: Array, freedom: Scalar) -> Needs:
    return _needs_of_scale(scale, freedom - matrices.dimensions(scale)[0] + 1)


def _special_case(general: NamedLaw, parameters: Callable[..., Sequence[Array]]) -> NamedLaw:
    density = general.log_density
    return NamedLaw(
        lambda *own: general.needs(*parameters(*own)),
        lambda orders, *own: general.moment(orders, *parameters(*own)),
        density and (lambda value, *own: density(value, *parameters(*own))),
        lambda random, *own: general.point(random, *parameters(*own)),
        lambda *own: general.ends(*parameters(*own)),
        is_discrete=general.is_discrete,
        has_negative_moments=general.has_negative_moments,
    )


_BINOMIAL = NamedLaw(
    lambda n, p: Needs(nonnegative=[p, 1 - p], counts=[n]),
    _of_counts,
    lambda x, n, p: _log_mass_of_counts([x[0], n - x[0]], [p, 1 - p]),
    lambda random, n, p: _some_counts(random, n, [p, 1 - p])[:1],
    ends=lambda n, _: (NIL, n),
    is_discrete=True,
)
_GAMMA = NamedLaw(
    lambda a, rate: Needs(positive=[a, rate]),
    lambda k, a, rate: _rising(a, k[0]) * whole_power(rate, -k[0]),
    lambda x, a, rate: _log(rate * x[0], a) - _log(x[0]) - ball(rate * x[0]) - _log_gamma(a),
    lambda random, *_: [_positive(random)],
    ends=lambda *_: (NIL, None),
    has_negative_moments=True,
)
_T = NamedLaw(
    lambda nu, _, scale: _needs_of_scale(scale, nu),
    _of_t,
    _log_density_of_t,
    lambda random, _, centre, scale: _near(random, centre, scale),
    shape=lambda _, centre, __: matrices.dimensions(centre),
)
NAMED_LAWS = {
    "normal": NamedLaw(
        lambda _, covariance: Needs(semidefinite=[covariance]),
        lambda k, mean, covariance: _shifted(k, mean, lambda lower: _pairings(lower, covariance)),
        _log_density_of_normal,
        _near,
        shape=lambda mean, _: matrices.dimensions(mean),
    ),
    "Bernoulli": _special_case(_BINOMIAL, lambda p: (UNIT, p)),
    "binomial": _BINOMIAL,
    "Poisson": NamedLaw(
        lambda rate: Needs(positive=[rate]),
        lambda k, rate: _from_factorial_moments(k, lambda j: whole_power(rate, j[0])),
        lambda x, rate: _log(rate, x[0]) - ball(rate) - _log_gamma(x[0] + 1),
        lambda random, _: [fmpq(random.choice((0, 0, 1, 2, 3, 7)))],
        ends=lambda _: (NIL, None),
        is_discrete=True,
    ),
    "geometric": NamedLaw(
        lambda p: Needs(positive=[p], nonnegative=[1 - p]),
        lambda k, p: _of_trials(k[0], p),
        lambda x, p: _log(p) + _log(1 - p, x[0] - 1),
        lambda random, p: [fmpq(random.choice((1, 1, 2, 3, 7))) if scalars.sign(1 - p) else UNIT],
        ends=lambda _: (UNIT, None),
        is_discrete=True,
    ),
    "uniform": NamedLaw(
        lambda a, b: Needs(positive=[b - a]),
        lambda k, a, b: _shifted(
            k, (a + b) * HALF, lambda j: whole_power((b - a) * HALF, j[0]) * fmpq(1, j[0] + 1)
        ),
        lambda _, a, b: -_log(b - a),
        lambda random, a, b: [a + (b - a) * _fraction(random)],
        ends=lambda a, b: (a, b),
    ),
    "exponential": _special_case(_GAMMA, lambda rate: (UNIT, rate)),
    "gamma": _GAMMA,
    "beta": NamedLaw(
        lambda a, b: Needs(positive=[a, b]),
        lambda k, a, b: _of_weights([k[0], 0], [a, b]),
        lambda x, a, b: _log_density_of_weights([x[0], 1 - x[0]], [a, b]),
        lambda random, *_: [_fraction(random)],
        ends=lambda *_: (NIL, UNIT),
        has_negative_moments=True,
    ),
    "chi-squared": _special_case(_GAMMA, lambda nu: (nu * HALF, HALF)),
    "t": _special_case(_T, lambda nu: (nu, NIL, UNIT)),
    "Laplace": NamedLaw(
        lambda _, b: Needs(positive=[b]),
        lambda k, m, b: _shifted(k, m, lambda j: whole_power(b, j[0]) * factorial(j[0])),
        lambda x, m, b: -ball(scalars.absolute(x[0] - m) * inverse(b)) - _log(b * 2),
        _near,
    ),
    "categorical": NamedLaw(
        _needs_of_weights,
        lambda k, p: total([weight * value ** k[0] for value, weight in enumerate(entries(p), 1)]),
        lambda x, p: _log(entries(p)[scalars.integer(x[0], "an index") - 1]),
        lambda random, p: [fmpq(_some_counts(random, UNIT, entries(p)).index(UNIT) + 1)],
        ends=lambda p: (UNIT, fmpq(len(entries(p)))),
        is_discrete=True,
    ),
    "multinomial": NamedLaw(
        lambda n, p: _needs_of_weights(p, n),
        _of_counts,
        lambda x, _, p: _log_mass_of_counts(x, entries(p)),
        lambda random, n, p: _some_counts(random, n, entries(p)),
        ends=lambda n, _: (NIL, n),
        shape=lambda _, p: matrices.dimensions(p),
        is_discrete=True,
    ),
    "Dirichlet": NamedLaw(
        lambda a: Needs(positive=entries(a)),
        lambda k, a: _of_weights(k, entries(a)),
        lambda x, a: _log_density_of_weights(x, entries(a)),
        _some_weights,
        ends=lambda _: (NIL, UNIT),
        shape=matrices.dimensions,
    ),
    "multivariate t": _T,
    "Wishart": NamedLaw(
        _needs_of_wishart,
        _of_random_matrix,
        None,
        _some_definite,
        shape=lambda scale, _: matrices.dimensions(scale),
    ),
    "inverse Wishart": NamedLaw(
        _needs_of_wishart,
        _of_inverse_wishart,
        None,
        _some_definite,
        shape=lambda scale, _: matrices.dimensions(scale),
    ),
}

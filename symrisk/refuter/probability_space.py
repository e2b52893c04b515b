"""Probability. A random quantity is a polynomial in independent sources: coins and centred normals.

A coin is 0 or 1, each with positive probability, and a normal has positive variance. So a polynomial is 0
almost surely only if it is the zero polynomial, and every function of coins is a polynomial.

A source may also be an entry of a variate, which has a named law and may depend on earlier sources. None of
the above holds of those, so what takes a source to be a coin or a normal refuses them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from random import Random
from typing import NamedTuple

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import NotPolynomial
from symrisk.refuter.matrices import Array
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import WIDTH, Polynomial, Ring, affine_parts, powers, substitute
from symrisk.refuter.variates import Component, Variate, Variates

SAMPLES = 6
LEVEL = 2**62  # above series and unknowns, so that an expectation treats those as constants
_MOST_COINS, _MOST_COINS_IN_ALL = 10, 32  # that one outcome depends on, and that any does
Point = dict[int, Scalar]


class RandomSource(NamedTuple):
    is_coin: bool
    parameter: Scalar  # the probability of 1, or the variance


class ProbabilitySpace(Ring):
    def __init__(self, sources: Sequence[RandomSource] = ()) -> None:
        super().__init__(LEVEL)
        self.sources: list[RandomSource] = []
        self.variates = Variates()
        self._moments: dict[int, Scalar] = {}
        for source in sources:
            self.add(source)

    def add(self, source: RandomSource) -> Polynomial:
        index = len(self.sources)
        self.sources.append(source)
        self.coins |= source.is_coin << WIDTH * index
        return self.unknown(index)

    def add_variate(self, law: tuple[Component, ...]) -> Array:
        first = law[0]
        rows, columns = first.law.shape(*first.parameters)
        places = range(len(self.sources), len(self.sources) + rows * columns)
        has_reciprocal = all(part.law.has_negative_moments for part in law)
        cells = [self.add(RandomSource(False, UNIT)) for _ in range(len(places) + has_reciprocal)]
        parents = self.used(*(value for part in law for value in part.parameters))
        has_heavy_parent = any(map(self.variates.is_heavy, parents))
        self.variates.add(Variate(law, places, places.stop if has_reciprocal else None, has_heavy_parent))
        return matrices.make(rows, columns, cells[: len(places)])

    def uses_variates(self, *values: Array) -> bool:
        return bool(self.variates.all) and any(k in self.variates.of_source for k in self.used(*values))

    def is_discrete(self, index: int) -> bool:
        """Whether a source takes only whole values."""
        variate = self.variates.of_source.get(index)
        return all(p.law.is_discrete for p in variate.components) if variate else self.sources[index].is_coin

    def _refuse_variates(self, values: Sequence[Array]) -> None:
        if self.uses_variates(*values):
            raise NotPolynomial("a function of a variable with a named law is not a polynomial")

    def ancestry(self, *values: Array) -> set[int]:
        """The sources that the values depend on, and those that their laws depend on."""
        return self.variates.ancestry(self.used(*values), self.used)

    def observed(self, values: Sequence[Array]) -> set[int] | None:
        """The sources in the values, if the values are affine in them and tell what each one is."""
        used, parts = self.used(*values), [affine_parts(self, cell) for cell in matrices.flatten(values)]
        design = [[part[1].get(index, NIL) for index in used] for part in parts if part]
        if None in parts or (used and matrices.rank(matrices.from_table(design)) < len(used)):
            return None
        variates = [self.variates.of_source[index] for index in used if index in self.variates.of_source]
        if not all(set(variate.places) <= set(used) for variate in variates):
            return None
        return set(used).union(*(variate.sources for variate in variates))

    def used(self, *values: Array) -> list[int]:
        """The sources that the values depend on."""
        union = 0
        for cell in matrices.flatten(values):
            for monomial in self.terms(cell):
                union |= monomial
        return sorted(index for index, _ in powers(union))

    def used_normals(self, *values: Array) -> list[int]:
        self._refuse_variates(values)
        return [index for index in self.used(*values) if not self.sources[index].is_coin]

    def vanishes_surely(self, value: Array) -> bool:
        if self.uses_variates(value):
            value = matrices.each(lambda cell: self.variates.cancelled(self, cell), value)
        if self.uses_variates(value):
            points = map(self.sample, range(SAMPLES))
            is_ever_other = not all(matrices.vanishes(substitute(self, value, point)) for point in points)
            return not is_ever_other and matrices.vanishes(self.mean(matrices.inner(value, value)))
        weights = [weight for cell in matrices.entries(value) for weight in self.terms(cell).values()]
        return not weights or matrices.vanishes(matrices.column(weights))

    def moment(self, monomial: int) -> Scalar:
        if monomial not in self._moments:
            spend(4)
            self._moments[monomial] = prod((self._power_mean(*pair) for pair in powers(monomial)), start=UNIT)
        return self._moments[monomial]

    def _power_mean(self, index: int, exponent: int) -> Scalar:
        is_coin, parameter = self.sources[index]
        if is_coin:
            return parameter
        if exponent % 2:
            return NIL
        return scalars.whole_power(parameter, exponent // 2) * prod(range(1, exponent, 2))

    def mean(self, number: Scalar) -> Scalar:
        terms = self.terms(self.variates.averaged(self, number))
        spend(len(terms))
        return matrices.total([weight * self.moment(monomial) for monomial, weight in terms.items()])

    def covariance(self, left: Scalar, right: Scalar) -> Scalar:
        first, second = affine_parts(self, left), affine_parts(self, right)
        if first is None or second is None or self.uses_variates(left, right):
            return self.mean(left * right) - self.mean(left) * self.mean(right)
        spend(4 + len(first[1]))
        shared = [index for index in first[1] if index in second[1]]
        return matrices.total([first[1][k] * second[1][k] * self._variance(k) for k in shared])

    def _variance(self, index: int) -> Scalar:
        is_coin, parameter = self.sources[index]
        return parameter * (1 - parameter) if is_coin else parameter

    def covariances(self, left: Array, right: Array) -> Array:
        columns = matrices.entries(right)
        return matrices.from_table([[self.covariance(a, b) for b in columns] for a in matrices.entries(left)])

    def outcomes(self, *values: Array) -> Iterator[tuple[Scalar, list[Array]]]:
        """For each fall of the coins that matter to the values, its probability and what they come to."""
        return self._falls(values, _MOST_COINS)

    def _falls(self, values: Sequence[Array], tosses: int) -> Iterator[tuple[Scalar, list[Array]]]:
        coin, sides = self._tossed(values, tosses)
        if coin is None:
            yield UNIT, list(values)
            return
        chance = self.sources[coin].parameter
        for share, side in zip((1 - chance, chance), sides, strict=True):
            yield from ((share * rest, at) for rest, at in self._falls(side, tosses - 1))

    def _tossed(self, values: Sequence[Array], tosses: int) -> tuple[int | None, list[list[Array]]]:
        """The first coin, and the values for each way that it falls. That may leave other coins idle."""
        coins = self._used_coins(values)
        if coins and (not tosses or len(coins) > _MOST_COINS_IN_ALL):
            raise NotPolynomial("a finite law has too many outcomes to list")
        sides = [
            [substitute(self, v, {coin: bit}) for v in values] for coin in coins[:1] for bit in (NIL, UNIT)
        ]
        return (coins[0] if coins else None), sides

    def _used_coins(self, values: Sequence[Array]) -> list[int]:
        self._refuse_variates(values)
        return [index for index in self.used(*values) if self.sources[index].is_coin]

    def lift(self, function: Callable[..., Array], values: Sequence[Array]) -> Array:
        if function is scalars.inverse and self.uses_variates(*values):
            return self.variates.reciprocal(self, *values)
        if self.used_normals(*values):
            raise NotPolynomial("a function of normal variables is not a polynomial")
        return self._interpolated(function, values, _MOST_COINS)

    def _interpolated(self, function: Callable[..., Array], values: Sequence[Array], tosses: int) -> Array:
        coin, sides = self._tossed(values, tosses)
        if coin is None:
            return function(*values)
        tails, heads = (self._interpolated(function, side, tosses - 1) for side in sides)
        return matrices.add(tails, matrices.scale(self.unknown(coin), matrices.subtract(heads, tails)))

    def sample(self, seed: int) -> Point:
        """A value for every source: generic for the normals, and larger for later seeds."""
        random = Random(seed // 2)
        scale = fmpq((-1) ** seed * 30 ** (seed // 2), 101)
        point = {
            index: fmpq(random.randrange(2)) if source.is_coin else scale * random.randrange(1, 300)
            for index, source in enumerate(self.sources)
        }
        self.variates.complete(self, point, Random(seed))
        return point

    def conditional_mean(self, value: Array, conditions: Sequence[Array]) -> Array:
        known = [cell for cell in matrices.flatten(conditions) if self.used(cell)]
        if not known:
            return matrices.each(self.mean, value)
        if self.uses_variates(value, *known):
            return self._given_earlier(value, known)
        linear = [cell for cell in known if self.used_normals(cell)]
        finite = [cell for cell in known if not self.used_normals(cell)]
        determined = self._determined_coins(finite)
        value = self._given_normals(value, linear, determined)
        seen = self.used(*finite)
        value = self._integrated(value, [index for index in self._used_coins([value]) if index not in seen])
        return value if determined == seen else self._averaged_over_ties(value, finite)

    def _given_earlier(self, value: Array, known: Sequence[Scalar]) -> Array:
        """Average over the sources that are not known, if none that is known was made from them."""
        observed, behind = self.observed(known), self.ancestry(*known)
        value = matrices.each(lambda cell: self.variates.averaged(self, cell, behind), value)
        if not self.uses_variates(value, *known):
            return self.conditional_mean(value, known)
        left = set(self.used(value))
        if not left & behind <= (observed or set()):
            raise Undecided("a posterior mean is not a polynomial")
        return self._integrated(value, sorted(left - behind))

    def _determined_coins(self, finite: Sequence[Scalar]) -> list[int]:
        """All the coins in these quantities, if the quantities tell how each fell; else none."""
        keys = [outcome_key(at) for _, at in self.outcomes(*finite)]
        return self.used(*finite) if len(set(keys)) == 2 ** len(self.used(*finite)) else []

    def _averaged_over_ties(self, value: Array, finite: Sequence[Scalar]) -> Array:
        masses: dict[object, Scalar] = {}
        sums: dict[object, Array] = {}
        for probability, (at, *seen) in self.outcomes(value, *finite):
            key, weighted = outcome_key(seen), matrices.scale(probability, at)
            sums[key] = matrices.add(sums[key], weighted) if key in sums else weighted
            masses[key] = masses.get(key, NIL) + probability
        means = {key: matrices.scale(scalars.inverse(masses[key]), sums[key]) for key in sums}
        return self._interpolated(lambda *seen: means[outcome_key(seen)], finite, _MOST_COINS)

    def _given_normals(self, value: Array, linear: Sequence[Scalar], known_coins: Sequence[int]) -> Array:
        """Regress the normals on the conditions, and integrate what is left of them."""
        seen = self.used_normals(*linear)
        value = self._integrated(value, [index for index in self.used_normals(value) if index not in seen])
        if not seen:
            return value
        parts = [affine_parts(self, cell) for cell in linear]
        if None in parts or not set(self._used_coins(linear)) <= set(known_coins):
            raise Undecided("a condition is not linear in normal variables")
        design = matrices.from_table([[part[1].get(index, NIL) for index in seen] for part in parts if part])
        if matrices.rank(design) == len(seen):
            return value
        variances = matrices.diagonal_matrix([self._variance(index) for index in seen])
        gain = matrices.multiply(variances, matrices.transpose(design))
        fit = matrices.product(gain, matrices.pseudoinverse(matrices.multiply(design, gain)), design)
        wider = ProbabilitySpace(self.sources)
        copies = matrices.column([wider.add(self.sources[index]) for index in seen])
        gap = matrices.subtract(matrices.column([wider.unknown(index) for index in seen]), copies)
        redrawn = matrices.entries(matrices.add(copies, matrices.multiply(fit, gap)))
        moved = substitute(wider, value, dict(zip(seen, redrawn, strict=True)))
        return wider._integrated(moved, wider.used(copies), into=self)

    def _integrated(self, value: Array, sources: Sequence[int], into: Ring | None = None) -> Array:
        mask = sum((2**WIDTH - 1) << WIDTH * index for index in sources)

        def integrate(number: Scalar) -> Scalar:
            if not isinstance(number, Polynomial) or number.level != self.level:
                return number
            spend(len(number.terms))
            terms: dict[int, Scalar] = {}
            for monomial, weight in number.terms.items():
                rest = monomial & ~mask
                terms[rest] = terms.get(rest, NIL) + weight * self.moment(monomial & mask)
            return (into or self).polynomial(terms, number.degree)

        return matrices.each(integrate, value)


def exact_key(number: Scalar) -> object:
    """Equal for equal numbers, and different for different ones."""
    if not scalars.is_exact(number):
        raise Undecided("inexact numbers cannot be told apart")
    return number if isinstance(number, fmpq) else tuple(sorted(number.parts.items()))


def outcome_key(values: Sequence[Array]) -> object:
    return tuple(map(exact_key, matrices.flatten(values)))


def is_random(value: Array) -> bool:
    cells = value.cells if type(value) is matrices.Grid else [value]
    return any(type(cell) is Polynomial and cell.level == LEVEL for cell in cells)

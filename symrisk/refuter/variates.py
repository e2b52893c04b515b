"""Sources with a named law, whose parameters may be polynomials in earlier sources."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from random import Random
from typing import NamedTuple

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import matrices, scalars
from symrisk.refuter.failures import NotPolynomial
from symrisk.refuter.matrices import Array
from symrisk.refuter.named_laws import NAMED_LAWS, NamedLaw
from symrisk.refuter.scalars import NIL, UNIT, Scalar
from symrisk.refuter.sparse_polynomials import WIDTH, Polynomial, Ring, powers, substitute


class Component(NamedTuple):
    """A law is a mixture of one or more of these."""

    name: str
    parameters: tuple[Array, ...]
    weight: Scalar = UNIT

    @property
    def law(self) -> NamedLaw:
        return NAMED_LAWS[self.name]

    def at(self, ring: Ring, point: dict[int, Scalar]) -> Component:
        return self._replace(parameters=tuple(substitute(ring, value, point) for value in self.parameters))


def moment(components: Sequence[Component], orders: Sequence[int]) -> Scalar:
    if not any(orders):
        return UNIT
    return matrices.total([part.law.moment(orders, *part.parameters) * part.weight for part in components])


class Variate(NamedTuple):
    """Its entries are the sources `places`. A positive scalar has one more, which is its reciprocal."""

    components: tuple[Component, ...]
    places: range
    reciprocal: int | None
    has_heavy_parent: bool = False  # a parameter may lack moments

    @property
    def sources(self) -> list[int]:
        return [*self.places, *([] if self.reciprocal is None else [self.reciprocal])]

    @property
    def parameters(self) -> list[Array]:
        return [value for component in self.components for value in component.parameters]

    @property
    def is_continuous(self) -> bool:
        """Whether it is a scalar that takes no value with positive probability."""
        is_regular = all(not part.law.is_discrete and part.name != "normal" for part in self.components)
        return is_regular and len(self.places) == 1

    def orders(self, monomial: int) -> tuple[tuple[int, ...], int]:
        """The exponent of each entry in a monomial, and the rest of the monomial."""
        exponents = {index: exponent for index, exponent in powers(monomial) if index in self.sources}
        rest = monomial - sum(exponent << WIDTH * index for index, exponent in exponents.items())
        below = 0 if self.reciprocal is None else exponents.get(self.reciprocal, 0)
        return tuple(exponents.get(index, 0) - below for index in self.places), rest

    def averaged(self, ring: Ring, number: Scalar) -> Scalar:
        """The mean over this variate, given all that does not depend on it."""
        if not isinstance(number, Polynomial) or number.level != ring.level:
            return number
        spend(3 * len(number.terms))
        groups: dict[tuple[int, ...], dict[int, Scalar]] = {}
        for monomial, weight in number.terms.items():
            orders, rest = self.orders(monomial)
            group = groups.setdefault(orders, {})
            group[rest] = group.get(rest, NIL) + weight
        is_signed = self.has_heavy_parent and self.reciprocal is None
        if is_signed and any(order % 2 for orders in groups for order in orders):
            raise Undecided("an odd moment may not exist, though it does given the parameters")
        factors = {orders: ring.polynomial(terms, _degree(terms)) for orders, terms in groups.items()}
        return matrices.total(
            [rest * moment(self.components, k) for k, rest in factors.items() if not scalars.is_zero(rest)]
        )

    def place(self, point: dict[int, Scalar], cells: Sequence[Scalar]) -> None:
        point.update(zip(self.places, cells, strict=True))
        if self.reciprocal is not None:
            point[self.reciprocal] = scalars.inverse(cells[0])

    def some_value(self, ring: Ring, point: dict[int, Scalar], random: Random) -> list[Scalar]:
        """One in the support, given the values of the earlier sources."""
        chosen = random.choice(self.components).at(ring, point)
        return chosen.law.point(random, *chosen.parameters)


def _degree(terms: Collection[int]) -> int:
    return max((exponent for monomial in terms for _, exponent in powers(monomial)), default=0)


class Variates:
    """Those of one probability space, in the order in which they were made."""

    def __init__(self) -> None:
        self.all: list[Variate] = []
        self.of_source: dict[int, Variate] = {}

    def add(self, variate: Variate) -> None:
        self.all.append(variate)
        self.of_source.update(dict.fromkeys(variate.sources, variate))

    def is_heavy(self, source: int) -> bool:
        """Whether some of its moments may be infinite."""
        variate = self.of_source.get(source)
        if variate is None:
            return False
        is_t = any(part.name in ("t", "multivariate t") for part in variate.components)
        return is_t or source == variate.reciprocal or variate.has_heavy_parent

    def ancestry(
        self, sources: Collection[int], used: Callable[..., list[int]], ends: Collection[int] = ()
    ) -> set[int]:
        """The sources, with all that their laws depend on. It does not look behind the ends."""
        found = set(sources)
        for variate in reversed(self.all):
            if not found.isdisjoint(variate.sources) and variate.places[0] not in ends:
                found.update(variate.sources, used(*variate.parameters))
        return found

    def averaged(self, ring: Ring, number: Scalar, kept: Collection[int] = ()) -> Scalar:
        for variate in reversed(self.all):
            if variate.places[0] not in kept:
                number = variate.averaged(ring, number)
        return number

    def reciprocal(self, ring: Ring, number: Scalar) -> Scalar:
        """Of a monomial in positive variates."""
        (monomial, weight), *more = ring.terms(number).items()
        result = scalars.inverse(weight)
        for index, exponent in powers(monomial):
            variate = self.of_source.get(index)
            if more or variate is None or variate.reciprocal is None:
                raise NotPolynomial("a quotient of random variables is not a polynomial")
            (other,) = (source for source in variate.sources if source != index)
            result = result * scalars.whole_power(ring.unknown(other), exponent)
        return result

    def cancelled(self, ring: Ring, number: Scalar) -> Scalar:
        """With each variate cancelled against its reciprocal."""
        terms: dict[int, Scalar] = {}
        for monomial, weight in ring.terms(number).items():
            for variate in (variate for variate in self.all if variate.reciprocal is not None):
                (order,), rest = variate.orders(monomial)
                monomial = rest + (abs(order) << WIDTH * variate.sources[order < 0])
            terms[monomial] = terms.get(monomial, NIL) + weight
        return ring.polynomial(terms, _degree(terms))

    def complete(self, ring: Ring, point: dict[int, Scalar], random: Random) -> None:
        """Give each variate a value in its support."""
        for variate in self.all:
            variate.place(point, variate.some_value(ring, point, random))

    def whole(self, ring: Ring, value: Array) -> Variate | None:
        """The variate that the value is, if it is one."""
        cells = [ring.terms(cell) for cell in matrices.entries(value)]
        first = next((index for monomial in cells[0] for index, _ in powers(monomial)), None)
        variate = None if first is None else self.of_source.get(first)
        is_it = variate is not None and cells == [{1 << WIDTH * index: UNIT} for index in variate.places]
        return variate if is_it else None


def require_single(components: Sequence[Component]) -> Component:
    if len(components) > 1:
        raise Undecided("the density of a mixture is not worked out")
    return components[0]

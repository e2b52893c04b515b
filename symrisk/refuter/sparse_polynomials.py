"""Sparse polynomials, in unknowns to solve for or in independent random sources.

A monomial is one integer with a byte for each exponent, so multiplying monomials adds integers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from flint import fmpq

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.refuter import matrices, scalars
from symrisk.refuter.matrices import Array
from symrisk.refuter.scalars import NIL, UNIT, Extension, Scalar, is_zero

WIDTH = 8
_BITS_PER_UNIT = 150
_MOST_DEGREE = 2**WIDTH - 1


class Ring:
    """Indeterminates, numbered from 0. Those whose bit is set in `coins` satisfy b² = b."""

    def __init__(self, level: float | None = None) -> None:
        self.level = scalars.next_level() if level is None else level
        self.coins = 0

    def unknown(self, index: int) -> Polynomial:
        spend(index // 256)
        return Polynomial(self, {1 << WIDTH * index: UNIT}, 1)

    def array(self, rows: int, columns: int) -> Array:
        return matrices.make(rows, columns, [self.unknown(index) for index in range(rows * columns)])

    def terms(self, number: Scalar) -> dict[int, Scalar]:
        """The coefficients of any scalar in this ring, by monomial."""
        if isinstance(number, Extension) and number.level >= self.level:
            if isinstance(number, Polynomial) and number.level == self.level:
                return number.terms
            raise Undecided("a quantity is random where a fixed one is needed")
        return {} if is_zero(number) else {0: number}

    def polynomial(self, terms: dict[int, Scalar], degree: int) -> Scalar:
        kept = {monomial: weight for monomial, weight in terms.items() if not is_zero(weight)}
        return Polynomial(self, kept, degree) if any(kept) else kept.get(0, NIL)

    def lift(self, function: Callable[..., Array], values: Sequence[Array]) -> Array:
        """Apply a function that is not a polynomial."""
        raise Undecided("the formula is not a polynomial in its variable")


class Polynomial(Extension):
    """Never constant. `degree` is an upper bound, kept so that exponents cannot overflow their bytes."""

    __slots__ = ("degree", "level", "ring", "terms")

    def __init__(self, ring: Ring, terms: dict[int, Scalar], degree: int) -> None:
        self.ring, self.terms, self.degree, self.level = ring, terms, degree, ring.level

    def plus(self, other: Scalar) -> Scalar:
        peer = self.is_peer(other)
        terms = dict(self.terms)
        added = other.terms if peer else {0: other}
        spend(2 + len(added) // 2 + len(terms) // 32)
        for monomial, weight in added.items():
            if monomial not in terms:
                terms[monomial] = weight
            elif is_zero(combined := terms[monomial] + weight):
                del terms[monomial]
            else:
                terms[monomial] = combined
        degree = max(self.degree, other.degree) if peer else self.degree
        return Polynomial(self.ring, terms, degree) if any(terms) else terms.get(0, NIL)

    def times(self, other: Scalar) -> Scalar:
        if not self.is_peer(other):
            spend(2 + len(self.terms) // 2)
            return Polynomial(self.ring, {key: w * other for key, w in self.terms.items()}, self.degree)
        degree = self.degree + other.degree
        if degree > _MOST_DEGREE:
            raise Undecided("a polynomial has too high a degree")
        spend(2 + len(self.terms) * len(other.terms) * (1 + (self._bits + other._bits) // _BITS_PER_UNIT))
        terms: dict[int, Scalar] = {}
        for first, weight in self.terms.items():
            coins = first & self.ring.coins
            for second, factor in other.terms.items():
                key = first + second - (second & coins)
                terms[key] = terms[key] + weight * factor if key in terms else weight * factor
        return self.ring.polynomial(terms, degree)

    @property
    def _bits(self) -> int:
        """Of a typical coefficient."""
        weight = next(reversed(self.terms.values()))
        return weight.height_bits() if isinstance(weight, fmpq) else 0

    def inverse(self) -> Scalar:
        return self.ring.lift(scalars.inverse, [self])

    def apply(self, function: Any, *constants: Scalar) -> Scalar:
        return self.ring.lift(lambda number: function(number, *constants), [self])

    def mapped(self, change: Callable[[Scalar], Scalar]) -> Scalar:
        return self.ring.polynomial({key: change(weight) for key, weight in self.terms.items()}, self.degree)


def powers(monomial: int) -> Iterator[tuple[int, int]]:
    """Each indeterminate of a monomial, with its exponent."""
    while monomial:
        index = (monomial.bit_length() - 1) // WIDTH
        exponent = monomial >> WIDTH * index
        monomial -= exponent << WIDTH * index
        yield index, exponent


def degree_of(monomial: int) -> int:
    return sum(exponent for _, exponent in powers(monomial))


def affine_parts(ring: Ring, number: Scalar) -> tuple[Scalar, dict[int, Scalar]] | None:
    """The constant and the slope in each indeterminate, if there is nothing else."""
    terms = ring.terms(number)
    if any(key and (key & (key - 1) or key.bit_length() % WIDTH != 1) for key in terms):
        return None
    return terms.get(0, NIL), {key.bit_length() // WIDTH: weight for key, weight in terms.items() if key}


def substitute(ring: Ring, value: Array, point: Mapping[int, Scalar]) -> Array:
    """Replace some of the indeterminates."""

    def replaced(number: Scalar) -> Scalar:
        if not isinstance(number, Polynomial):
            return number
        spend(3 * len(number.terms))
        result = NIL
        for monomial, weight in ring.terms(number).items():
            for index, exponent in powers(monomial):
                base = point[index] if index in point else ring.unknown(index)
                weight = weight * (base if exponent == 1 else scalars.whole_power(base, exponent))
            result = result + weight
        return result

    return matrices.each(replaced, value)


def pointwise(function: Callable[..., Array], *values: Array) -> Array:
    """Apply any function of arrays, outcome by outcome if they are random."""
    rings = [cell.ring for value in values for cell in polynomial_entries(value)]
    return max(rings, key=lambda ring: ring.level).lift(function, values) if rings else function(*values)


def polynomial_entries(value: Array) -> list[Polynomial]:
    cells = value.cells if type(value) is matrices.Grid else [value]
    return [cell for cell in cells if type(cell) is Polynomial]


class LinearSystem:
    """Affine equations in a ring's unknowns, kept solved for one unknown each."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.solved: dict[int, Scalar] = {}
        self.consistent = True

    def require(self, difference: Scalar) -> bool:
        """Add the equation `difference = 0` if it is affine, and say whether it is."""
        if affine_parts(self.ring, difference) is None:
            return False
        reduced = substitute(self.ring, difference, self.solved) if self.solved else difference
        constant, slopes = affine_parts(self.ring, reduced) or (NIL, {})
        if not slopes:
            self.consistent = self.consistent and is_zero(constant)
            return True
        pivot = max(slopes)
        value = self.ring.unknown(pivot) - reduced * scalars.inverse(slopes[pivot])
        spend(len(self.solved))
        for index, known in self.solved.items():
            if 1 << WIDTH * pivot in self.ring.terms(known):
                self.solved[index] = substitute(self.ring, known, {pivot: value})
        self.solved[pivot] = value
        return True

    def complete(self, guess: Sequence[Scalar]) -> list[Scalar]:
        """The solution that agrees with `guess` in every free unknown."""
        point = dict(enumerate(guess))
        return [substitute(self.ring, self.solved[k], point) if k in self.solved else point[k] for k in point]

"""SymPy scalars as quotients of flint polynomials, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import lcm, prod
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq_mpoly_ctx, fmpz_mat, fmpz_mpoly_ctx

from symrisk.linear_algebra.polynomial_matrices import Matrix, Poly
from symrisk.linear_algebra.zero_test import vanishes

MOST_DEGREE = 1000
_MOST_TERMS_TO_FACTOR = 12
_LARGE = 2**20  # with such a coefficient, a polynomial soon overflows a machine integer
_WIDE_BITS = 64


class Field:
    """The rational functions of some generators: symbols, and whatever else is no polynomial, such as √2."""

    def __init__(self, scalars: Iterable[Any]) -> None:
        found = {generator for scalar in scalars for generator in _generators(scalar)}
        self.generators = sorted(found, key=sp.default_sort_key)
        self.ring = fmpz_mpoly_ctx.get(("g", max(1, len(found))), "lex")
        self._variables = dict(zip(self.generators, self.ring.gens(), strict=False))

    def matrix(self, rows: int, columns: int, entries: Sequence[Any]) -> Matrix:
        kinds = set(map(type, entries))
        if kinds == {int}:
            return Matrix.constant(fmpz_mat(rows, columns, entries), self.ring.constant(1))
        if kinds <= {int, Fraction}:
            common = lcm(*{entry.denominator for entry in entries})
            scaled = [entry.numerator * (common // entry.denominator) for entry in entries]
            return Matrix.constant(fmpz_mat(rows, columns, scaled), self.ring.constant(common))
        return Matrix.of_scalars(rows, columns, list(map(self.scalar, entries)))

    def scalar(self, value: Any) -> Matrix:
        if isinstance(value, int | Fraction | sp.Rational):
            return Matrix.scalar(*map(self.ring.constant, (value.numerator, value.denominator)))
        if value.is_Add or value.is_Mul:
            return reduce(add if value.is_Add else mul, map(self.scalar, value.args))
        if not _is_whole_power(value):
            return Matrix.scalar(self._variables[value])
        base = self.scalar(value.base)
        return (base if value.exp > 0 else Matrix.scalar(base.denominator, base.cells[0])) ** abs(
            int(value.exp)
        )

    def is_zero(self, poly: Poly) -> bool:
        """Generators that are not symbols may be related, as √2·√2 is to 2."""
        if poly.is_zero() or not self._has_relations(poly):
            return poly.is_zero()
        return vanishes(self._expanded(poly), self.generators)

    def to_sympy(self, value: Matrix) -> Any:
        entries = [self._quotient(entry.cells[0], entry.denominator) for entry in value.entries()]
        return entries[0] if value.is_scalar else sp.ImmutableMatrix(value.rows, value.columns, entries)

    def factors(self, poly: Poly) -> list[Any]:
        """The irreducible factors, each once."""
        return [self._expanded(factor) for factor, _ in _factor(poly, is_complete=True)[1]]

    def _quotient(self, numerator: Poly, denominator: Poly) -> Any:
        is_large = any(abs(c) >= _LARGE for poly in (numerator, denominator) for c in poly.coeffs())
        (above, upper), (below, lower) = (self._factored(poly, is_large) for poly in (numerator, denominator))
        return sp.Mul(sp.Rational(above, below), *upper, *(1 / factor for factor in lower))

    def _factored(self, poly: Poly, is_large: bool) -> tuple[int, list[Any]]:
        if self._has_relations(poly) and any(generator.is_number for generator in self.generators):
            return 1, [self._expanded(poly)]  # so that √2·√2 is 2 before anything is factored
        content, factors = _factor(poly, len(poly) <= _MOST_TERMS_TO_FACTOR)
        if not is_large:
            return content, [self._expanded(factor) ** power for factor, power in factors]
        scaled = [(factor, _scale(factor), power) for factor, power in factors]
        content *= prod(scale**power for _, scale, power in scaled)
        return content, [self._halved(factor, scale) ** power for factor, scale, power in scaled]

    def _halved(self, poly: Poly, scale: int) -> Any:
        """poly/scale as A + gᵏB, which halves the highest power. SymPy's diff stalls on deeper nesting."""
        degrees = list(map(int, poly.degrees()))
        main = degrees.index(max(degrees))
        stride = max(3, degrees[main] // 2 + 1)
        halves: tuple[list[Any], list[Any]] = [], []
        for monomial, number in poly.terms():
            powers = list(map(int, monomial))
            half, powers[main] = divmod(powers[main], stride)
            halves[half].append(sp.Mul(sp.Rational(int(number), scale), *self._powers(powers)))
        return sp.Add(*halves[0], self.generators[main] ** stride * sp.Add(*halves[1]))

    def _expanded(self, poly: Poly) -> Any:
        return sp.Add(*(sp.Mul(int(number), *self._powers(monomial)) for monomial, number in poly.terms()))

    def _powers(self, monomial: Sequence[int]) -> list[Any]:
        return [g ** int(power) for g, power in zip(self.generators, monomial, strict=False) if power]

    def _has_relations(self, poly: Poly) -> bool:
        return any(
            degree > 0 and not g.is_Symbol for g, degree in zip(self.generators, poly.degrees(), strict=False)
        )


def _factor(poly: Poly, is_complete: bool) -> tuple[int, list[tuple[Poly, int]]]:
    """Over the rationals, since python-flint 0.9 overflows in sorting factors over the integers."""
    ring = poly.context()
    rational = fmpq_mpoly_ctx.get(ring.names(), "lex").from_dict(poly.to_dict())
    content, factors = rational.factor() if is_complete else rational.factor_squarefree()
    return int(content), [(ring.from_dict({m: c.p for m, c in f.terms()}), int(k)) for f, k in factors]


def _scale(poly: Poly) -> int:
    """A divisor that leaves fractions, so that code for the polynomial runs in floats of moderate size."""
    sizes = [abs(int(coefficient)) for coefficient in poly.coeffs()]
    longest, shortest = max(sizes).bit_length(), min(sizes).bit_length()
    if longest - shortest > _WIDE_BITS:
        return 2 ** ((longest + shortest) // 2)
    return sizes[0] if sizes[0] > 1 else max(sizes)


def _is_whole_power(value: Any) -> bool:
    return bool(value.is_Pow and value.exp.is_Integer and abs(value.exp) <= MOST_DEGREE)


def _generators(value: Any) -> Iterator[Any]:
    if value.is_Add or value.is_Mul or _is_whole_power(value):
        for part in value.args:
            yield from _generators(part)
    elif not value.is_Rational:
        yield value

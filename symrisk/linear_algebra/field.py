"""SymPy scalars as quotients of flint polynomials, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import lcm
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq_mpoly_ctx, fmpz_mat, fmpz_mpoly_ctx

from symrisk.bridge.rational_functions import without_overflow
from symrisk.linear_algebra.polynomial_matrices import Matrix, Poly
from symrisk.linear_algebra.zero_test import vanishes

MOST_DEGREE = 1000
_MOST_TERMS_TO_FACTOR = 12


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
        (above, upper), (below, lower) = map(self._factored, (numerator, denominator))
        return without_overflow(sp.Mul(sp.Rational(above, below), *upper, *(1 / factor for factor in lower)))

    def _factored(self, poly: Poly) -> tuple[int, list[Any]]:
        if self._has_relations(poly) and any(generator.is_number for generator in self.generators):
            return 1, [self._expanded(poly)]  # so that √2·√2 is 2 before anything is factored
        content, factors = _factor(poly, len(poly) <= _MOST_TERMS_TO_FACTOR)
        return content, [self._expanded(factor) ** power for factor, power in factors]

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


def _is_whole_power(value: Any) -> bool:
    return bool(value.is_Pow and value.exp.is_Integer and abs(value.exp) <= MOST_DEGREE)


def _generators(value: Any) -> Iterator[Any]:
    if value.is_Add or value.is_Mul or _is_whole_power(value):
        for part in value.args:
            yield from _generators(part)
    elif not value.is_Rational:
        yield value

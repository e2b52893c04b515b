"""Exact matrices of rational functions, as integer polynomials over one denominator."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from operator import add
from typing import Any

from flint import fmpz_mat

from symrisk.errors import LimitError
from symrisk.kernel.normal_form.characteristic import leverrier

Poly = Any  # flint's fmpz_mpoly
Monomial = tuple[int, ...]
MOST_TERMS = 20_000
_PAIRS_PER_TERM = 1000  # a product of more pairs than this for each term allowed is not tried
_LAYER_COST = 4  # one product of integer matrices costs about as much as this many products of entries


class Matrix:
    """A scalar is 1×1. The numerator is held as `layers`, as `cells`, or as both.

    Layers suit large matrices in few symbols, since flint multiplies them; cells suit small ones in many.
    """

    def __init__(
        self, rows: int, columns: int, numerator: dict[Monomial, fmpz_mat] | list[Poly], denominator: Poly
    ) -> None:
        self.rows, self.columns, self.denominator = rows, columns, denominator
        self.ring = denominator.context()
        self._numerator = numerator
        self.__dict__["layers" if isinstance(numerator, dict) else "cells"] = numerator

    @classmethod
    def constant(cls, integers: fmpz_mat, denominator: Poly) -> Matrix:
        layers = {(0,) * denominator.context().nvars(): integers}
        return cls(integers.nrows(), integers.ncols(), layers, denominator)

    @classmethod
    def scalar(cls, numerator: Poly, denominator: Poly | None = None) -> Matrix:
        """In lowest terms."""
        denominator = numerator.context().constant(1) if denominator is None else denominator
        common = numerator.gcd(denominator) * (1 if denominator.leading_coefficient() > 0 else -1)
        return cls(1, 1, [numerator / common], denominator / common)

    @classmethod
    def of_scalars(cls, rows: int, columns: int, entries: Sequence[Matrix]) -> Matrix:
        common = reduce(_lcm, (entry.denominator for entry in entries))
        return cls(rows, columns, [e.cells[0] * (common / e.denominator) for e in entries], common)

    @classmethod
    def identity(cls, size: int, ring: Any) -> Matrix:
        return cls.constant(_unit(size), ring.constant(1))

    @cached_property
    def layers(self) -> dict[Monomial, fmpz_mat]:
        """For each monomial, the matrix of its coefficients."""
        layers: dict[Monomial, fmpz_mat] = defaultdict(lambda: fmpz_mat(self.rows, self.columns))
        for at, cell in enumerate(self.cells):
            for monomial, coefficient in cell.terms():
                layers[monomial][divmod(at, self.columns)] = coefficient
        return dict(layers)

    @cached_property
    def cells(self) -> list[Poly]:
        """The entries of the numerator, row by row."""
        if not self.layers:
            return [self.ring.constant(0)] * (self.rows * self.columns)
        stacked = zip(*(layer.entries() for layer in self.layers.values()), strict=True)
        return [self.ring.from_dict(dict(zip(self.layers, cell, strict=True))) for cell in stacked]

    @cached_property
    def count(self) -> int:
        """The number of monomials."""
        if isinstance(self._numerator, dict):
            return len(self.layers)
        return len({monomial for cell in self.cells for monomial in cell.monoms()})

    @cached_property
    def weight(self) -> int:
        """About how many machine words an entry takes."""
        if isinstance(self._numerator, dict):
            return sum(1 + layer[0, 0].bit_length() // 64 for layer in self.layers.values())
        return max(map(len, self.cells))

    @property
    def is_scalar(self) -> bool:
        return self.rows == self.columns == 1

    @property
    def integers(self) -> fmpz_mat | None:
        """The numerator, if it has no symbol."""
        if self.count > 1 or any(map(any, self.layers)):
            return None
        return next(iter(self.layers.values()), fmpz_mat(self.rows, self.columns))

    @cached_property
    def T(self) -> Matrix:
        if isinstance(self._numerator, dict):
            layers = {monomial: layer.transpose() for monomial, layer in self.layers.items()}
            return Matrix(self.columns, self.rows, layers, self.denominator)
        cells = [cell for at in range(self.columns) for cell in self.cells[at :: self.columns]]
        return Matrix(self.columns, self.rows, cells, self.denominator)

    def entries(self) -> list[Matrix]:
        return [Matrix.scalar(cell, self.denominator) for cell in self.cells]

    def over(self, denominator: Poly) -> Matrix:
        """The same numerator over another denominator."""
        return Matrix(self.rows, self.columns, self._numerator, denominator)

    def scaled(self, factor: Poly) -> Matrix:
        if factor.is_one():
            return self
        if self._suits_layers(len(factor), self.rows * self.columns):
            pairs = ((m, other, layer * c) for m, layer in self.layers.items() for other, c in factor.terms())
            return Matrix(self.rows, self.columns, _collected(pairs), self.denominator)
        return Matrix(
            self.rows, self.columns, [_times(cell, factor) for cell in self.cells], self.denominator
        )

    def __neg__(self) -> Matrix:
        return self.scaled(self.ring.constant(-1))

    def __add__(self, other: Matrix) -> Matrix:
        common = _lcm(self.denominator, other.denominator)
        left, right = (part.scaled(common / part.denominator) for part in (self, other))
        if self.is_scalar:
            return Matrix.scalar(left.cells[0] + right.cells[0], common)
        if isinstance(left._numerator, list) or isinstance(right._numerator, list):
            return Matrix(self.rows, self.columns, list(map(add, left.cells, right.cells)), common)
        shared = {m: layer + right.layers[m] for m, layer in left.layers.items() if m in right.layers}
        return Matrix(self.rows, self.columns, left.layers | right.layers | shared, common)

    def __mul__(self, other: Matrix) -> Matrix:
        """The matrix product, in which a scalar scales."""
        denominator = _times(self.denominator, other.denominator)
        if self.is_scalar and other.is_scalar:
            return Matrix.scalar(_times(self.cells[0], other.cells[0]), denominator)
        if self.is_scalar or other.is_scalar:
            scale, scaled = (self, other) if self.is_scalar else (other, self)
            return scaled.scaled(scale.cells[0]).over(denominator)
        if self.rows == other.columns == 1:
            return self.inner(other.T)
        if self._suits_layers(other.count, self.rows * self.columns * other.columns):
            pairs = ((m, n, a * b) for m, a in self.layers.items() for n, b in other.layers.items())
            return Matrix(self.rows, other.columns, _collected(pairs), denominator)
        cells = [_dot(row, column) for row in self._rows() for column in other.T._rows()]
        return Matrix(self.rows, other.columns, cells, denominator)

    def inner(self, other: Matrix) -> Matrix:
        """The sum of the products of corresponding entries."""
        denominator = _times(self.denominator, other.denominator)
        if not (self.count and other.count and self._suits_layers(other.count, 8 * self.rows * self.columns)):
            return Matrix.scalar(_dot(self.cells, other.cells), denominator)
        left, right = (
            fmpz_mat([layer.entries() for layer in part.layers.values()]) for part in (self, other)
        )
        products = iter((left * right.transpose()).entries())
        pairs = ((m, n, next(products)) for m in self.layers for n in other.layers)
        return Matrix.scalar(self.ring.from_dict(_collected(pairs)), denominator)

    def trace(self) -> Matrix:
        if isinstance(self._numerator, list):
            return Matrix.scalar(reduce(add, self.cells[:: self.rows + 1]), self.denominator)
        sums = {m: sum(layer[at, at] for at in range(self.rows)) for m, layer in self.layers.items()}
        return Matrix.scalar(self.ring.from_dict(sums), self.denominator)

    def __pow__(self, exponent: int) -> Matrix:
        """For an exponent that is not negative."""
        if exponent < 2:
            return self if exponent else Matrix.identity(self.rows, self.ring)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def _rows(self) -> list[list[Poly]]:
        return [self.cells[at : at + self.columns] for at in range(0, len(self.cells), self.columns)]

    def _suits_layers(self, other_count: int, entry_products: int) -> bool:
        return _LAYER_COST * self.count * other_count <= entry_products * max(1, self.weight // 8)


class Scaled(Matrix):
    """`matrix` times `scale`. Products take the two apart, so that an inverse need not be written out."""

    def __init__(self, matrix: Matrix, scale: Poly) -> None:
        self.matrix, self.scale = matrix, scale
        self.rows, self.columns, self.ring = matrix.rows, matrix.columns, matrix.ring
        self.denominator = matrix.denominator

    @cached_property
    def _written(self) -> Matrix:
        return self.matrix.scaled(self.scale)

    @cached_property
    def _numerator(self) -> Any:  # type: ignore[override]
        return self._written._numerator

    @cached_property
    def layers(self) -> dict[Monomial, fmpz_mat]:
        return self._written.layers

    @cached_property
    def cells(self) -> list[Poly]:
        return self._written.cells

    @cached_property
    def T(self) -> Matrix:
        return Scaled(self.matrix.T, self.scale)


def _unit(size: int) -> fmpz_mat:
    return fmpz_mat(size, size) ** 0


def _lcm(one: Poly, other: Poly) -> Poly:
    return one if one == other else one * (other / one.gcd(other))


def _times(one: Poly, other: Poly) -> Poly:
    _check_terms(len(one) * len(other) // _PAIRS_PER_TERM)
    product = one * other
    _check_terms(len(product))
    return product


def _check_terms(count: int) -> None:
    if count > MOST_TERMS:
        raise LimitError(
            f"the exact result needs a polynomial of more than {MOST_TERMS} terms; "
            "use fewer symbolic entries, or a MatrixSymbol"
        )


def _dot(left: Sequence[Poly], right: Sequence[Poly]) -> Poly:
    return reduce(add, map(_times, left, right))


def _collected(products: Iterable[tuple[Monomial, Monomial, Any]]) -> dict[Monomial, Any]:
    found: dict[Monomial, Any] = {}
    for one, other, value in products:
        monomial = tuple(map(add, one, other))
        found[monomial] = found[monomial] + value if monomial in found else value
    return found


def principal_minors(square: Matrix) -> Iterator[tuple[Matrix, Matrix]]:
    """The pairs of `leverrier`, for the numerator."""
    numerator, unit = square.over(square.ring.constant(1)), Matrix.identity(square.rows, square.ring)
    return leverrier(numerator, unit, square.rows, lambda m, order: Matrix.scalar(m.trace().cells[0] / order))


def adjugate(square: Matrix) -> tuple[Matrix, Poly]:
    """The adjugate and the determinant of the numerator."""
    ring = square.ring
    moving = {monomial: layer for monomial, layer in square.layers.items() if any(monomial)}
    unit = _unit(square.rows)
    if any(layer != unit * layer[0, 0] for layer in moving.values()):
        last, determinant = list(principal_minors(square))[-1]
        return last, determinant.cells[0]
    shift = ring.from_dict({monomial: layer[0, 0] for monomial, layer in moving.items()})
    return _resolvent(square.layers.get((0,) * ring.nvars(), unit * 0), shift)


def _resolvent(fixed: fmpz_mat, shift: Poly) -> tuple[Matrix, Poly]:
    """For C + sI: the characteristic polynomial χ of -C gives (χ(s) - χ(-C)) / (s + C), by Horner's rule."""
    size, ring = fixed.nrows(), shift.context()
    coefficients, unit = (-fixed).charpoly().coeffs(), _unit(size)
    steps = [unit]
    for coefficient in coefficients[-2:0:-1]:
        steps.append(unit * coefficient - fixed * steps[-1])
    powers = [shift**order for order in range(size + 1)]
    nothing = (0,) * ring.nvars()
    terms = zip(powers, reversed(steps), strict=False)
    layers = _collected((m, nothing, step * c) for power, step in terms for m, c in power.terms())
    return Matrix(size, size, layers, ring.constant(1)), _dot(powers, list(map(ring.constant, coefficients)))

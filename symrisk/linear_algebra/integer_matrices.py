"""Integer matrices. Writing out an inverse is the dearest step, so products and traces do without it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from math import prod
from operator import mul
from typing import Any

from flint import fmpz, fmpz_mat, nmod_mat

from symrisk.linear_algebra.polynomial_matrices import Matrix, Monomial


def _primes() -> Iterator[int]:
    return (odd for odd in range(2**61 - 1, 2, -2) if fmpz(odd).is_prime())


def rank(matrix: fmpz_mat) -> int:
    """A rank can only fall modulo a prime, so a full one is settled there."""
    found = nmod_mat(matrix, next(_primes())).rank()
    return found if found == min(matrix.nrows(), matrix.ncols()) else matrix.rank()


class Inverse(Matrix):
    """The inverse of an integer matrix, as its adjugate over its determinant, which must not be 0."""

    def __init__(self, of: fmpz_mat, determinant: fmpz, ring: Any) -> None:
        self.of, self.determinant, self.ring = of, determinant, ring
        self.rows = self.columns = of.nrows()
        self.denominator = ring.constant(determinant)
        self.count, self.weight = 1, 1 + determinant.bit_length() // 64

    @cached_property
    def layers(self) -> dict[Monomial, fmpz_mat]:
        return {(0,) * self.ring.nvars(): (self.of.inv() * self.determinant).numer_denom()[0]}

    @cached_property
    def _numerator(self) -> Any:  # type: ignore[override]
        return self.layers

    @cached_property
    def T(self) -> Matrix:
        flipped = self.of.transpose()
        return self if flipped == self.of else Inverse(flipped, self.determinant, self.ring)

    def __mul__(self, other: Matrix) -> Matrix:
        if other.is_scalar or not self._is_thin(other.count * other.columns):
            return super().__mul__(other)
        solved = {m: self.of.solve(layer) * self.determinant for m, layer in other.layers.items()}
        layers = {monomial: layer.numer_denom()[0] for monomial, layer in solved.items()}
        return Matrix(self.rows, other.columns, layers, self.denominator * other.denominator)

    def __rmul__(self, other: Matrix) -> Matrix:
        if other.is_scalar or not self._is_thin(other.count * other.rows):
            return other.__mul__(self)
        return (self.T * other.T).T

    def _is_thin(self, vectors: int) -> bool:
        return 4 * vectors <= self.rows


def trace_by_remainders(word: Sequence[Matrix]) -> Matrix:
    """The trace of a product of integer matrices and inverses, from its values modulo enough primes."""
    bound = prod(map(_norm_bound, word))  # |tr(AB…)| ≤ ‖A‖‖B‖… in the Frobenius norm
    scale = prod(int(factor.determinant) for factor in word if isinstance(factor, Inverse))
    value, modulus, primes = 0, 1, (prime for prime in _primes() if scale % prime)
    while modulus <= 2 * bound:
        prime = next(primes)
        reduced = {factor: _modulo(factor, prime) for factor in dict.fromkeys(word)}
        product = reduce(mul, map(reduced.__getitem__, word))
        remainder = scale * sum(int(product[at, at]) for at in range(product.nrows()))
        value += modulus * ((remainder - value) * pow(modulus, -1, prime) % prime)
        modulus *= prime
    numerator = word[0].ring.constant(value if 2 * value < modulus else value - modulus)
    return Matrix.scalar(numerator, reduce(mul, (factor.denominator for factor in word)))


def _modulo(factor: Matrix, prime: int) -> nmod_mat:
    return (
        nmod_mat(factor.of, prime).inv() if isinstance(factor, Inverse) else nmod_mat(factor.integers, prime)
    )


def _norm_bound(factor: Matrix) -> int:
    """For the numerator. By Hadamard's inequality, no cofactor exceeds the product of the rows' lengths."""
    matrix: Any = factor.of if isinstance(factor, Inverse) else factor.integers
    gram = matrix * matrix.transpose()
    squares = [gram[at, at] for at in range(factor.rows)]
    square = factor.rows**2 * prod(squares) if isinstance(factor, Inverse) else sum(squares)
    return int(fmpz(square).isqrt()) + 1

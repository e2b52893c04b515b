"""Matrices of numbers: rational where that is possible, and otherwise balls that enclose the entries.

A scalar is 1×1. Each operation charges for its work, and raises Undecided where it may be undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from symrisk.budget import spend
from symrisk.errors import Undecided

Number: TypeAlias = fmpq | arb
Matrix: TypeAlias = fmpq_mat | arb_mat
PRECISION = 160
_MOST_BITS, _BITS_PER_UNIT = 400_000, 200
_MOST_FACTORIAL = 20_000
_ZERO = fmpq(0)
# The functions of the table for which flint has no method of their own.
ENCLOSURES: dict[str, Callable[[arb], arb]] = {
    "Phi": lambda u: (1 + (u / arb(2).sqrt()).erf()) / 2,
    "probit": lambda u: arb(2).sqrt() * (2 * u - 1).erfinv(),
    "trigamma": lambda u: arb(2).zeta(u),
}


def is_integer(number: Number) -> bool:
    return isinstance(number, fmpq) and number.q == 1


def natural(number: fmpq) -> int:
    if not is_integer(number) or not 0 <= number <= _MOST_FACTORIAL:
        raise Undecided(f"a factorial is computed only for 0, 1, …, {_MOST_FACTORIAL}")
    spend(int(number.p) // 20)
    return int(number.p)


def _tidy(number: Number) -> Number:
    """A ball that is exactly an integer, as exp(0) is, becomes rational."""
    if not isinstance(number, arb):
        return fmpq(number)
    if not number.is_finite():
        raise Undecided("a value is undefined, or too close to where it is")
    return fmpq(number.unique_fmpz()) if number.is_integer() and abs(number) < 2**PRECISION else number


def matrix_of(rows: Sequence[Sequence[Number]]) -> Matrix:
    rows = [list(map(_tidy, row)) for row in rows]
    is_rational = all(isinstance(entry, fmpq) for row in rows for entry in row)
    return fmpq_mat(rows) if is_rational else arb_mat(rows)


def scalar(number: Number) -> Matrix:
    return matrix_of([[number]])


def _alike(one: Matrix, other: Matrix) -> tuple[Matrix, Matrix]:
    return (one, other) if type(one) is type(other) else (arb_mat(one), arb_mat(other))


def charged(value: Matrix) -> Matrix:
    if isinstance(value, arb_mat):
        return matrix_of(value.tolist())
    bits = [entry.height_bits() for entry in value.entries()]
    if max(bits) > _MOST_BITS:
        raise Undecided("a number has too many digits")
    spend(len(bits) + sum(bits) // _BITS_PER_UNIT)
    return value


def plus(one: Matrix, other: Matrix) -> Matrix:
    one, other = _alike(one, other)
    return charged(one + other)


def times(one: Matrix, other: Matrix) -> Matrix:
    one, other = _alike(one, other)
    if one.nrows() == one.ncols() == 1:
        return charged(other * one[0, 0])
    if other.nrows() == other.ncols() == 1:
        return charged(one * other[0, 0])
    return charged(one * other)


def inverse(square: Matrix) -> Matrix:
    try:
        return charged(square.inv())
    except ZeroDivisionError:
        raise Undecided("what is inverted may be singular") from None


def whole_power(square: Matrix, exponent: int) -> Matrix:
    if exponent < 0:
        return whole_power(inverse(square), -exponent)
    result = fmpq_mat(square.nrows(), square.nrows()) ** 0
    for digit in f"{exponent:b}":
        result = times(result, result)
        if digit == "1":
            result = times(result, square)
    return result


def real_power(base: Number, exponent: Number) -> Number:
    if base == 0 and exponent > 0:
        return _ZERO
    if not base > 0:
        raise Undecided("a power has a base that is not positive, and an exponent that is not whole")
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= PRECISION:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return whole_power(scalar(root), int(exponent.p))[0, 0]
    return arb(base) ** arb(exponent)


def row_of(matrix: Matrix, position: int) -> Matrix:
    if not 1 <= position <= matrix.nrows():
        raise Undecided("an index is out of range")
    return matrix_of([matrix.tolist()[position - 1]])


def column_of(matrix: Matrix, position: int) -> Matrix:
    return row_of(matrix.transpose(), position).transpose()


def diagonal_matrix(column: Matrix) -> Matrix:
    size = range(column.nrows())
    return matrix_of([[column[i, 0] if i == j else _ZERO for j in size] for i in size])


def diagonal(square: Matrix) -> Matrix:
    return matrix_of([[square[i, i]] for i in range(square.nrows())])


def inner(one: Matrix, other: Matrix) -> Matrix:
    return scalar(sum(x * y for x, y in zip(one.entries(), other.entries(), strict=True)))

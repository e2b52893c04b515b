"""Linear algebra. A value is a bare scalar if 1×1, an `fmpq_mat` if rational, and otherwise a `Grid`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat

from symrisk.budget import spend
from symrisk.refuter import scalars
from symrisk.refuter.failures import Undefined, Unsure
from symrisk.refuter.scalars import NIL, UNIT, Scalar, is_zero

Array = Any  # Scalar, fmpq_mat or Grid


@dataclass(frozen=True, slots=True)
class Grid:
    rows: int
    columns: int
    cells: list[Scalar]


def dimensions(value: Array) -> tuple[int, int]:
    if type(value) is fmpq_mat:
        return value.nrows(), value.ncols()
    return (value.rows, value.columns) if type(value) is Grid else (1, 1)


def is_scalar(value: Array) -> bool:
    return type(value) is not fmpq_mat and type(value) is not Grid


def entries(value: Array) -> list[Scalar]:
    """Row by row."""
    if type(value) is fmpq_mat:
        return value.entries()
    return value.cells if type(value) is Grid else [value]


def flatten(values: Sequence[Array]) -> list[Scalar]:
    return [cell for value in values for cell in entries(value)]


def table(value: Array) -> list[list[Scalar]]:
    cells, width = entries(value), dimensions(value)[1]
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def entry(value: Array, row: int, column: int) -> Scalar:
    if type(value) is fmpq_mat:
        return value[row, column]
    return entries(value)[row * dimensions(value)[1] + column]


def make(rows: int, columns: int, cells: list[Scalar]) -> Array:
    if len(cells) == 1:
        return cells[0]
    spend(2 + len(cells) // 4)
    rational = all(type(cell) is fmpq for cell in cells)
    return fmpq_mat(rows, columns, cells) if rational else Grid(rows, columns, cells)


def from_table(rows: Sequence[Sequence[Scalar]]) -> Array:
    return make(len(rows), len(rows[0]), [cell for row in rows for cell in row])


def column(cells: list[Scalar]) -> Array:
    return make(len(cells), 1, cells)


def filled(rows: int, columns: int, cell: Scalar) -> Array:
    spend(rows * columns // 8)
    return make(rows, columns, [cell] * (rows * columns))


def diagonal_matrix(cells: Sequence[Scalar]) -> Array:
    size = len(cells)
    spend(size * size // 8)
    flat = [NIL] * (size * size)
    flat[:: size + 1] = cells
    return make(size, size, flat)


def identity(size: int) -> Array:
    spend(size)
    return diagonal_matrix([UNIT] * size)


def diagonal(value: Array) -> list[Scalar]:
    return [entry(value, place, place) for place in range(dimensions(value)[0])]


def each(change: Callable[[Scalar], Scalar], value: Array) -> Array:
    return make(*dimensions(value), [change(cell) for cell in entries(value)])


def _settled(matrix: fmpq_mat) -> Array:
    return matrix[0, 0] if matrix.nrows() == matrix.ncols() == 1 else matrix


def _charge(value: fmpq_mat, operations: int) -> None:
    spend(2 + operations * (1 + value[0, 0].height_bits() // 256) // 50)


def add(left: Array, right: Array) -> Array:
    if type(left) is Grid or type(right) is Grid:
        return make(*dimensions(left), [a + b for a, b in zip(entries(left), entries(right), strict=True)])
    return left + right


def negate(value: Array) -> Array:
    return each(lambda cell: -cell, value) if type(value) is Grid else -value


def subtract(left: Array, right: Array) -> Array:
    return add(left, negate(right))


def scale(factor: Scalar, value: Array) -> Array:
    if is_scalar(value) or (type(value) is fmpq_mat and type(factor) is fmpq):
        return value * factor
    return each(lambda cell: cell * factor, value)


def transpose(value: Array) -> Array:
    if type(value) is Grid:
        return from_table(list(zip(*table(value), strict=True)))
    return value.transpose() if type(value) is fmpq_mat else value


def total(cells: Sequence[Scalar]) -> Scalar:
    return sum(cells, NIL)


def dot(left: Sequence[Scalar], right: Sequence[Scalar]) -> Scalar:
    spend(len(left))
    return total([a * b for a, b in zip(left, right, strict=True)])


def multiply(left: Array, right: Array) -> Array:
    """The matrix product, in which a scalar scales."""
    if is_scalar(left):
        return scale(left, right)
    if is_scalar(right):
        return scale(right, left)
    if type(left) is fmpq_mat and type(right) is fmpq_mat:
        _charge(left, left.nrows() * left.ncols() * right.ncols())
        return _settled(left * right)
    columns = table(transpose(right))
    return from_table([[dot(row, other) for other in columns] for row in table(left)])


def product(*factors: Array) -> Array:
    result = factors[0]
    for factor in factors[1:]:
        result = multiply(result, factor)
    return result


def trace(value: Array) -> Scalar:
    return total(diagonal(value))


def inner(left: Array, right: Array) -> Scalar:
    return dot(entries(left), entries(right))


def _pivot_cost(cell: Scalar) -> tuple[int, bool]:
    """Large series first, then exact numbers: these lose the least precision."""
    return getattr(cell, "low", 0), not scalars.is_exact(cell)


def echelon(value: Array) -> tuple[list[list[Scalar]], list[int]]:
    """The nonzero rows of the reduced echelon form, and their pivot columns."""
    if type(value) is fmpq_mat:
        _charge(value, value.nrows() ** 2 * value.ncols())
        reduced, count = value.rref()
        rows = table(reduced)[:count]
        return rows, [next(place for place, cell in enumerate(row) if cell) for row in rows]
    waiting, width = table(value), dimensions(value)[1]
    rows, pivots = [], []
    for place in range(width):
        usable = [index for index, row in enumerate(waiting) if not is_zero(row[place])]
        if usable:
            chosen = waiting.pop(min(usable, key=lambda index: _pivot_cost(waiting[index][place])))
            factor = scalars.inverse(chosen[place])
            chosen = [NIL] * place + [UNIT] + [cell * factor for cell in chosen[place + 1 :]]
            waiting = [_cleared(row, chosen, place) for row in waiting]
            rows = [*(_cleared(row, chosen, place) for row in rows), chosen]
            pivots.append(place)
    return rows, pivots


def _cleared(row: list[Scalar], pivot_row: list[Scalar], place: int) -> list[Scalar]:
    if is_zero(row[place]):
        return row
    spend(len(row))
    factor = -row[place]
    rest = [a + factor * b for a, b in zip(row[place + 1 :], pivot_row[place + 1 :], strict=True)]
    return [*row[:place], NIL, *rest]


def rank(value: Array) -> int:
    return len(echelon(value)[1])


def solve(square: Array, right: Array) -> Array:
    """square⁻¹·right."""
    size = dimensions(square)[0]
    if size == 1:
        return scale(scalars.inverse(square), right)
    if type(square) is fmpq_mat and type(right) is fmpq_mat:
        _charge(square, 4 * size * size * (size + right.ncols()))
        try:
            return square.solve(right)
        except ZeroDivisionError:
            raise Undefined("a matrix has no inverse") from None
    rows, pivots = echelon(from_table([a + b for a, b in zip(table(square), table(right), strict=True)]))
    if pivots != list(range(size)):
        raise Undefined("a matrix has no inverse")
    return from_table([row[size:] for row in rows])


def inverse(square: Array) -> Array:
    return solve(square, identity(dimensions(square)[0]))


def pseudoinverse(value: Array) -> Array:
    height, width = dimensions(value)
    rows, pivots = echelon(value)
    flipped = transpose(value)
    if not pivots:
        return flipped
    if len(pivots) == width:
        return solve(multiply(flipped, value), flipped)
    if len(pivots) == height:
        return transpose(solve(multiply(value, flipped), value))
    columns = table(flipped)
    left, right = from_table([columns[place] for place in pivots]), transpose(from_table(rows))
    return multiply(right, solve(product(left, value, right), left))


def determinant(square: Array) -> Scalar:
    """Faddeev and LeVerrier's recurrence divides only by integers, so entries may be polynomials."""
    size = dimensions(square)[0]
    if type(square) is fmpq_mat:
        _charge(square, size**3)
        return square.det()
    step, coefficient = square, -trace(square)
    for order in range(2, size + 1):
        step = multiply(square, add(step, diagonal_matrix([coefficient] * size)))
        coefficient = trace(step) * fmpq(-1, order)
    return -coefficient if size % 2 else coefficient


def whole_power(square: Array, exponent: int) -> Array:
    """For an exponent that is not negative."""
    if is_scalar(square):
        return scalars.whole_power(square, exponent)
    if exponent < 2:
        return square if exponent else identity(dimensions(square)[0])
    for cell in diagonal(square):
        scalars.check_size(cell, exponent)
    if exponent > scalars.MOST_BITS:
        raise Unsure("an exponent is too large")
    half = whole_power(square, exponent // 2)
    return product(half, half, square) if exponent % 2 else multiply(half, half)


def vanishes(value: Array) -> bool:
    """Whether every entry is 0. One entry that surely is not settles it, however unsure the others are."""
    doubt = None
    for cell in entries(value):
        try:
            if not is_zero(cell) and scalars.sign(cell):
                return False
        except Unsure as error:
            doubt = error
    if doubt:
        raise doubt
    return True


def is_symmetric(square: Array) -> bool:
    return is_scalar(square) or vanishes(subtract(square, transpose(square)))


def semidefinite_factors(symmetric: Array) -> list[tuple[int, Scalar, list[Scalar]]] | None:
    """Triples (k, d, l) with Σ d·l·lᵀ the matrix, d > 0, and l led by a 1 at k; None if it is indefinite."""
    rows = table(symmetric)
    factors = []
    for place in range(len(rows)):
        row = rows[place]
        spend(len(row))
        side = scalars.sign(row[place])
        if side < 0 or (side == 0 and not vanishes(column(row))):
            return None
        if side:
            factor = scalars.inverse(row[place])
            loading = [NIL] * place + [UNIT] + [cell * factor for cell in row[place + 1 :]]
            rows[place + 1 :] = [_cleared(other, loading, place) for other in rows[place + 1 :]]
            factors.append((place, row[place], loading))
    return factors


def is_positive(square: Array, strictly: bool) -> bool:
    """Whether it is symmetric and positive semidefinite, or definite."""
    factors = semidefinite_factors(square) if is_symmetric(square) else None
    return factors is not None and (not strictly or len(factors) == dimensions(square)[0])

"""Floating point. A value is an array whose last two axes are its rows and columns.

Any axes before those run over many points at once. A value is NaN where it is not defined.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from symrisk.errors import LimitError
from symrisk.evaluation.array_names import array_of, is_array
from symrisk.evaluation.arrays import EPSILON, without_noise
from symrisk.evaluation.evaluator import Arithmetic, Evaluator, NotExplicit
from symrisk.evaluation.special_floats import SPECIAL_FLOATS
from symrisk.language import Op, Term
from symrisk.language.functions import FUNCTIONS, called

_CONSTANTS = {"e": math.e, "pi": math.pi, "infinity": math.inf}
_MOST_CHECKED = 10**7  # multiplications in a product whose rounding error is estimated


def in_floats(term: Term, values: Mapping[Term, np.ndarray] | None = None) -> np.ndarray:
    with np.errstate(all="ignore"):
        return Evaluator(Floats(), values or {})(term)


def scalars(numbers: ArrayLike) -> np.ndarray:
    """A number, or an array of them for many points, as a value."""
    return np.asarray(numbers, float)[..., None, None]


class Floats(Arithmetic[np.ndarray]):
    def special(self, term: Term, evaluate: Evaluator[np.ndarray]) -> np.ndarray | None:
        if is_array(term):
            return array_of(term).entries
        if term.op is Op.CONSTANT:
            return scalars(_CONSTANTS[term.data])
        if term.op is Op.ENTRYWISE:
            return _all_entries_at_once(term, evaluate)
        if term.op is Op.ENTRY:
            return _entries(*map(evaluate, term.args))
        if term.op is Op.NAMED and (call := called(term)) and call[0].numpy:
            return self.function(call[0].name, list(map(evaluate, call[1])))
        return None

    def number(self, number: Fraction) -> np.ndarray:
        try:
            return scalars(float(number))
        except OverflowError:
            raise LimitError("a number is too large for floating point, which ends at 1.8e308") from None

    def whole(self, scalar: np.ndarray) -> int:
        if scalar.size != 1 or not float(scalar.item()).is_integer():
            raise NotExplicit
        return int(scalar.item())

    def identity(self, size: int) -> np.ndarray:
        return np.eye(size)

    def filled(self, rows: int, columns: int, entry: int) -> np.ndarray:
        return np.full((rows, columns), float(entry))

    def blocks(self, rows: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        points = np.broadcast_shapes(*{block.shape[:-2] for row in rows for block in row})
        return np.block(
            [[np.broadcast_to(block, points + block.shape[-2:]) for block in row] for row in rows]
        )

    def picked(self, matrix: np.ndarray, rows: range, columns: range) -> np.ndarray:
        return matrix[..., rows.start : rows.stop, columns.start : columns.stop]

    def diagonal_matrix(self, column: np.ndarray) -> np.ndarray:
        return column * np.eye(column.shape[-2])

    def diagonal(self, square: np.ndarray) -> np.ndarray:
        return np.diagonal(square, axis1=-2, axis2=-1)[..., None]

    def add(self, summands: Sequence[np.ndarray]) -> np.ndarray:
        return without_noise(reduce(np.add, summands), reduce(np.add, map(np.abs, summands)))

    def product(self, scalars: Sequence[np.ndarray], matrices: Sequence[np.ndarray]) -> np.ndarray:
        return reduce(np.multiply, [*scalars, chained(matrices)] if matrices else scalars)

    def trace(self, matrices: Sequence[np.ndarray]) -> np.ndarray:
        """The product is turned so that it is smallest, and its last multiplication is only summed."""
        turn = min(range(len(matrices)), key=lambda at: matrices[at].shape[-2])
        *rest, last = [*matrices[turn:], *matrices[:turn]]
        parts = chained(rest) * self.transpose(last) if rest else self.diagonal(last)
        return scalars(without_noise(parts.sum((-2, -1)), np.abs(parts).sum((-2, -1))))

    def transpose(self, matrix: np.ndarray) -> np.ndarray:
        return matrix.swapaxes(-2, -1)

    def inverse(self, square: np.ndarray) -> np.ndarray:
        size = square.shape[-1]
        if size == 1:
            return np.where(square == 0, np.nan, 1 / square)
        is_regular = self.rank(square) == size
        return np.where(is_regular, np.linalg.inv(np.where(is_regular, square, np.eye(size))), np.nan)

    def power(self, base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
        if base.shape[-1] == 1:
            return np.where(
                ((base == 0) & (exponent < 0)) | np.isnan(base + exponent), np.nan, base**exponent
            )
        count = self.whole(exponent)
        return np.linalg.matrix_power(self.inverse(base) if count < 0 else base, abs(count))

    def pseudoinverse(self, matrix: np.ndarray) -> np.ndarray:
        is_finite, safe = _where_finite(matrix)
        return np.where(is_finite, np.linalg.pinv(safe, max(matrix.shape[-2:]) * EPSILON), np.nan)

    def determinant(self, square: np.ndarray) -> np.ndarray:
        return scalars(np.linalg.det(square))

    def rank(self, matrix: np.ndarray) -> np.ndarray:
        is_finite, safe = _where_finite(matrix)
        return np.where(is_finite, scalars(np.linalg.matrix_rank(safe)), np.nan)

    def function(self, name: str, arguments: Sequence[np.ndarray]) -> np.ndarray:
        if sign := FUNCTIONS[name].indicates:
            return np.where(
                np.isnan(arguments[0]), np.nan, arguments[0] > 0 if sign == ">" else arguments[0] == 0
            )
        if name in SPECIAL_FLOATS:
            return SPECIAL_FLOATS[name](*arguments)
        if (numpy_name := FUNCTIONS[name].numpy) is None:
            raise NotExplicit
        return getattr(np, numpy_name)(*arguments)


def chained(matrices: Sequence[np.ndarray]) -> np.ndarray:
    """The product, with the cheapest neighbours multiplied first."""
    left = list(matrices)
    while len(left) > 1:
        at = min(range(1, len(left)), key=lambda k: _work(left[k - 1], left[k]))
        left[at - 1 : at + 1] = [times(left[at - 1], left[at])]
    return left[0]


def times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    if _work(left, right) > _MOST_CHECKED:
        return _matmul(left, right)
    return without_noise(_matmul(left, right), _matmul(np.abs(left), np.abs(right)))


def _work(left: np.ndarray, right: np.ndarray) -> int:
    return left.shape[-2] * left.shape[-1] * right.shape[-1]


def _matmul(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """One matrix times a vector for each point is a single product of matrices, which is much quicker."""
    if left.ndim == 2 and right.shape[-1] == 1:
        return (right[..., 0] @ left.T)[..., None]
    if right.ndim == 2 and left.shape[-2] == 1:
        return (left[..., 0, :] @ right)[..., None, :]
    return left @ right


def _where_finite(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """LAPACK refuses all the points if one has a NaN."""
    is_finite = np.isfinite(matrix).all((-2, -1), keepdims=True)
    return is_finite, np.where(is_finite, matrix, 0.0)


def _entries(matrix: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray | None:
    """The entries of one matrix at many indices, if those are all in range."""
    indices = zip((row, column), matrix.shape[-2:], strict=True)
    if matrix.ndim > 2 or not all((np.rint(index.clip(1, size)) == index).all() for index, size in indices):
        return None
    return matrix[row.astype(int) - 1, column.astype(int) - 1]


def _all_entries_at_once(term: Term, evaluate: Evaluator[np.ndarray]) -> np.ndarray | None:
    """The two indices get axes of their own, in front of the axes for the points."""
    row, column, body, *sizes = term.args
    rows, columns = map(evaluate.whole, sizes)
    ones = (1,) * max([2, *(value.ndim for value in evaluate.values.values())])
    indices = {
        row: np.arange(1.0, rows + 1).reshape(rows, 1, *ones),
        column: np.arange(1.0, columns + 1).reshape(1, columns, *ones),
    }
    try:
        entries = evaluate.at(indices)(body)
    except NotExplicit:
        return None
    entries = np.broadcast_arrays(entries, *indices.values())[0]
    return np.moveaxis(entries[..., 0, 0], (0, 1), (-2, -1))

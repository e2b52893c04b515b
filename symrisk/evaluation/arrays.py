"""Arrays of floats as leaves of a term, and which arrays count as measured."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from symrisk.errors import LimitError
from symrisk.evaluation.array_names import ArrayName
from symrisk.language import Shape, Term, build
from symrisk.printing.inverse import significant

EPSILON = float(np.finfo(float).eps)
_NOISE = 16 * EPSILON  # of the size of what was added up


def array_term(entries: np.ndarray, epsilon: float = EPSILON) -> Term:
    """The term for a finite matrix with two axes. The matrix must not be changed afterwards."""
    rows, columns = map(build.number, entries.shape)
    if entries.size == 1:
        return float_term(entries.item())
    count = np.count_nonzero(entries)
    if count == 0:
        return build.zeros(Shape(rows, columns))
    if (
        rows is columns
        and count == len(entries)
        and (entries.diagonal() == entries[0, 0]).all()
        and entries[0, 0]
    ):
        scales = [] if entries[0, 0] == 1 else [float_term(entries[0, 0])]
        return build.multiply(*scales, build.identity(rows))
    entries = np.ascontiguousarray(entries, float)
    digest = sha256(repr((entries.shape, epsilon)).encode())
    digest.update(entries.data)
    name = ArrayName(f"C_{{{digest.hexdigest()[:32]}}}")
    name.entries, name.epsilon = entries, epsilon
    return build.symbol(name, rows, columns)


def float_term(number: float) -> Term:
    """The shortest decimal that rounds to the float."""
    return build.number(Fraction(repr(float(finite(np.asarray(number))))))


def finite(entries: np.ndarray) -> np.ndarray:
    if not np.isfinite(entries).all():
        raise LimitError("the result has no finite value in floating point, which ends at 1.8e308")
    return entries


def without_noise(total: np.ndarray, size: np.ndarray) -> np.ndarray:
    """0 in place of each entry that is only rounding error, beside the `size` of what was added up."""
    return np.where(np.abs(total) < _NOISE * size, 0.0, total)


def is_measured(floats: np.ndarray) -> bool:
    """Whether some float is neither a whole number nor a short decimal, such as a person would type.

    A short decimal uses at most two thirds of the digits of its type: 10 for float64, and 4 for float32.
    """
    kind = np.finfo(floats.dtype)
    digits = 2 * min(kind.precision, 15) // 3
    for part in _in_growing_parts(floats):
        is_whole = (part == np.rint(part)) & (np.abs(part) <= 2.0 ** min(kind.nmant + 1, 53))
        for number in set(part[~is_whole & np.isfinite(part)].tolist()):
            if floats.dtype.type(f"{float(number):.{digits}g}") != number:
                return True
    return False


def _in_growing_parts(floats: np.ndarray) -> Iterator[np.ndarray]:
    """Measured data nearly always shows itself in its first few entries."""
    flat = floats.ravel("K")
    yield flat[:100]
    yield flat[flat != 0]


class SingularValues(NamedTuple):
    """left·diag(values)·rightᵀ. The first `rank` values are above the tolerance of NumPy's `matrix_rank`.

    Any after those are small only because some columns or rows are, and still count in a ridge.
    """

    left: np.ndarray
    values: np.ndarray
    right: np.ndarray
    rank: int


def singular_values(matrix: np.ndarray, epsilon: float = EPSILON) -> SingularValues:
    if matrix.shape[0] < matrix.shape[1]:  # LAPACK is quicker on a tall matrix
        right, values, left, rank = singular_values(matrix.T, epsilon)
        return SingularValues(left, values, right, rank)
    # With the large rows and columns first, the small singular values of badly scaled data stay accurate.
    sizes = np.abs(matrix)
    rows, columns = (np.argsort(-sizes.max(axis), kind="stable") for axis in (1, 0))
    ordered = matrix[rows][:, columns]
    left, values, right = np.linalg.svd(ordered, full_matrices=False)
    rank, kept = significant(ordered, left, values, right.T, epsilon)
    return SingularValues(
        left[np.argsort(rows), :kept], values[:kept], right.T[np.argsort(columns), :kept], rank
    )

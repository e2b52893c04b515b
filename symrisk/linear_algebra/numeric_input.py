"""Arrays, data frames and lists of numbers, read whole."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Context, Decimal, Inexact, getcontext, localcontext
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import fmpq, fmpq_mat

from symrisk.errors import InputError
from symrisk.evaluation.arrays import EPSILON, is_measured, singular_values
from symrisk.kernel.univariate import fraction

_FLOATS = float | np.floating | sp.Float
_NUMBERS = Real | np.bool_ | sp.Rational | sp.Float
_ROUNDING = 1e-8  # what `numpy.random.Generator.multivariate_normal` allows a covariance matrix
MOST_EXACT_FLOATS = 10_000


class Table(NamedTuple):
    """A matrix of finite numbers. `epsilon` is the precision of its floats, and None if it has none."""

    numbers: np.ndarray
    epsilon: float | None
    is_measured: bool


def read_table(value: Any, name: str) -> Table | None:
    """An array of numbers, or a list or SymPy matrix with measured floats. Anything else is left alone."""
    is_listed = isinstance(value, list | tuple | sp.MatrixBase)
    if not (is_listed or hasattr(value, "__array__")) or (hasattr(value, "recordmask") and value.mask.any()):
        return None
    if isinstance(value, sp.Basic) and not is_listed and value.free_symbols:
        return None
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):  # it is ragged, and the reader of lists says where
        return None
    if array.ndim not in (1, 2) or array.size < 2 or array.dtype.kind not in "biufO":
        return None
    if array.dtype.kind in "biu":
        is_large_indicator = array.dtype == bool and array.size > MOST_EXACT_FLOATS
        whole = array.astype(int if array.dtype == bool else array.dtype)  # a copy, as the user's may change
        return (
            None
            if is_listed
            else Table(whole.reshape(len(whole), -1), EPSILON if is_large_indicator else None, False)
        )
    floats = array if array.dtype.kind == "f" else _floats_among(array)
    if floats is None:
        return None
    is_rounded = is_measured(floats)
    if not is_rounded and (is_listed or array.dtype.kind == "O") and array.size <= MOST_EXACT_FLOATS:
        return None
    numbers = np.array(array, float if is_rounded or array.dtype.kind == "O" else None)  # a copy
    if not np.isfinite(numbers).all():
        place = tuple(np.argwhere(~np.isfinite(numbers))[0])
        shown = "NaN" if np.isnan(numbers[place]) else f"{'-' * int(numbers[place] < 0)}Infinity"
        raise InputError(f"{name}{''.join(f'[{at}]' for at in place)} must be a finite number, not {shown}")
    return Table(numbers.reshape(len(numbers), -1), _precision(value, floats), is_rounded)


def _floats_among(objects: np.ndarray) -> np.ndarray | None:
    """None unless all are numbers, and some are floats."""
    if not all(issubclass(kind, _NUMBERS) for kind in set(map(type, objects.flat))):
        return None
    floats = [entry for entry in objects.flat if isinstance(entry, _FLOATS)]
    return np.array(floats, float) if floats else None


def _precision(value: Any, floats: np.ndarray) -> float:
    """The coarsest among the columns of a data frame."""
    kinds = [floats.dtype, *(value.dtypes if hasattr(value, "columns") else ())]
    return max(EPSILON, *(float(np.finfo(f"f{kind.itemsize}").eps) for kind in kinds if kind.kind == "f"))


def are_rounded_floats(numbers: Iterable[Fraction]) -> bool:
    """Whether exact numbers look like measured floats: long decimals of up to 17 digits."""
    with localcontext(Context(prec=17)):
        decimals = [
            Decimal(number.numerator) / number.denominator for number in numbers if number.denominator > 1
        ]
        if getcontext().flags[Inexact]:
            return False
    return is_measured(np.array(decimals, float))


def tolerance(epsilon: float) -> float:
    """For symmetry, definiteness and a sum of weights, relative to the size of the entries."""
    return max(_ROUNDING, min(100 * epsilon, epsilon**0.5))


def asymmetry(square: np.ndarray, epsilon: float) -> tuple[int, int] | None:
    """The first place below the diagonal that differs from its mirror image by more than rounding error."""
    if np.array_equal(square, square.T):
        return None
    slack = np.sqrt(_slack(square, epsilon))
    rows, columns = np.nonzero(np.tril(np.abs(square - square.T) > np.outer(slack, slack)))
    return (int(rows[0]), int(columns[0])) if len(rows) else None


def is_nearly_semidefinite(square: np.ndarray, epsilon: float) -> bool:
    if not square.any():
        return True
    try:
        np.linalg.cholesky(square / 2 + square.T / 2 + np.diag(_slack(square, epsilon)))
    except np.linalg.LinAlgError:
        return False
    return True


def _slack(square: np.ndarray, epsilon: float) -> np.ndarray:
    """What rounding may have done in each row. A row of small entries is not judged by the large ones."""
    sizes = np.abs(square.diagonal())
    return tolerance(epsilon) * sizes + 4 * len(square) * epsilon * sizes.max()


def nearby_fractions(matrix: np.ndarray, epsilon: float) -> list[Fraction]:
    """Exact entries within rounding error of measured ones, and with their numerical rank and symmetry."""
    is_symmetric = matrix.shape[0] == matrix.shape[1] and asymmetry(matrix, epsilon) is None
    matrix = matrix / 2 + matrix.T / 2 if is_symmetric else matrix
    left, values, right, _ = singular_values(matrix, epsilon)
    if len(values) == min(matrix.shape):
        return [Fraction(repr(entry)) for entry in matrix.ravel().tolist()]
    if is_symmetric:
        values, right = values * np.sign((left * right).sum(0)), left
    product = _in_fractions(left) * _in_fractions(np.diag(values)) * _in_fractions(right.T)
    return list(map(fraction, product.entries()))


def _in_fractions(matrix: np.ndarray) -> fmpq_mat:
    return fmpq_mat(*matrix.shape, [fmpq(*entry.as_integer_ratio()) for entry in matrix.ravel().tolist()])

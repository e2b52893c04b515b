"""Values. Each has five axes: the trial, two of outcomes, and the rows and columns of a matrix.

What is conditioned on varies only along the first axis of outcomes. A scalar added to a square matrix stands
for that multiple of the identity, which is how I gets by without a size.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Value = NDArray[Any]  # of floats, or of truths


class NoValue(Exception):
    """A formula cannot be evaluated at this point."""


def constant(number: float) -> Value:
    return np.array(number, dtype=float, ndmin=5)


def finite(value: Value) -> Value:
    """LAPACK writes to the standard output if it is handed anything else."""
    if not np.isfinite(value).all():
        raise NoValue
    return value


def is_scalar(value: Value) -> bool:
    return value.shape[3:] == (1, 1)


def is_square(value: Value) -> bool:
    return value.shape[3] == value.shape[4]


def transposed(value: Value) -> Value:
    return value.swapaxes(3, 4)


def summed(value: Value) -> Value:
    return value.sum(axis=(3, 4), keepdims=True)


def identity(size: int) -> Value:
    return np.eye(size)[None, None, None]


def aligned(first: Value, second: Value) -> tuple[Value, Value]:
    if first.shape[3:] == second.shape[3:]:
        return first, second
    if is_scalar(first):
        return first * identity(second.shape[3]) if is_square(second) else first, second
    if is_scalar(second):
        return first, second * identity(first.shape[3]) if is_square(first) else second
    raise NoValue


def added(first: Value, second: Value) -> Value:
    return np.add(*aligned(first, second))


def multiplied(first: Value, second: Value) -> Value:
    return first * second if is_scalar(first) or is_scalar(second) else first @ second


def raised(base: Value, exponent: Value) -> Value:
    if is_scalar(base) or not is_square(base):
        return base**exponent
    power = float(exponent.flat[0])
    if power.is_integer() and abs(power) < 50:
        if power < 0 and not np.all(np.linalg.cond(finite(base)) < 1e7):
            raise NoValue
        return np.linalg.matrix_power(base, int(power))
    roots, vectors = np.linalg.eig(base)
    return ((vectors * roots[..., None, :] ** exponent) @ np.linalg.inv(vectors)).real


def blocks(rows: Sequence[Sequence[Value]]) -> Value:
    """A scalar among larger blocks is a zero or an identity."""
    leading = np.broadcast_shapes(*(cell.shape[:3] for row in rows for cell in row))
    heights = [max(cell.shape[3] for cell in row) for row in rows]
    widths = [max(cell.shape[4] for cell in column) for column in zip(*rows, strict=True)]

    def filled(cell: Value, height: int, width: int) -> Value:
        return np.broadcast_to(
            aligned(cell, np.zeros((1, 1, 1, height, width)))[0], (*leading, height, width)
        )

    return np.block(
        [
            [filled(cell, height, width) for cell, width in zip(row, widths, strict=True)]
            for row, height in zip(rows, heights, strict=True)
        ]
    )


def norm(value: Value, order: str) -> Value:
    if order == "1":
        return summed(np.abs(value))
    if order == "infinity":
        return np.abs(value).max(axis=(3, 4), keepdims=True)
    if order == "2" and min(value.shape[3:]) > 1:
        return np.linalg.norm(finite(value), 2, axis=(3, 4), keepdims=True)
    return np.sqrt(summed(value**2))


def _determinant(value: Value) -> Value:
    return np.linalg.det(value)[..., None, None]


def _diagonal(*values: Value) -> Value:
    value = blocks([values])
    if is_square(value):
        return value.diagonal(axis1=3, axis2=4)[..., None]
    return value * identity(max(value.shape[3:]))


def _kronecker(first: Value, second: Value) -> Value:
    product = first[..., :, None, :, None] * second[..., None, :, None, :]
    return product.reshape(*product.shape[:3], first.shape[3] * second.shape[3], -1)


def _gamma_of(number: float) -> float:
    is_pole = number <= 0 and float(number).is_integer()
    return math.gamma(number) if abs(number) < 170 and not is_pole else math.inf


_gamma = np.vectorize(_gamma_of, otypes=[float])
_erf = np.vectorize(math.erf, otypes=[float])

OPERATIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(np, name) for name in ("exp", "sin", "cos", "sinh", "cosh", "tanh")},
    "log": lambda value, *base: np.log(value) / (np.log(*base) if base else 1),
    "sqrt": lambda value: raised(value, constant(0.5)),
    "abs": np.abs,
    "root": lambda value, degree: value ** (1 / degree),
    "bars": lambda value: np.abs(value) if is_scalar(value) or not is_square(value) else _determinant(value),
    "det": _determinant,
    "logdet": lambda value: np.log(_determinant(value)),
    "tr": lambda value: value.trace(axis1=3, axis2=4)[..., None, None],
    "rank": lambda value: np.linalg.matrix_rank(finite(value))[..., None, None].astype(float),
    "diag": _diagonal,
    "pseudoinverse": lambda value: np.linalg.pinv(finite(value), 1e-9),
    "inner": lambda first, second: summed(np.multiply(*aligned(first, second))),
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
    "sigmoid": lambda value: 1 / (1 + np.exp(-value)),
    "factorial": lambda value: _gamma(value + 1),
    "gamma": _gamma,
    "beta": lambda first, second: _gamma(first) * _gamma(second) / _gamma(first + second),
    "phi": lambda value: np.exp(-(value**2) / 2) / math.sqrt(2 * math.pi),
    "Phi": lambda value: (1 + _erf(value / math.sqrt(2))) / 2,
    "erf": _erf,
    "binomial": lambda top, bottom: _gamma(top + 1) / _gamma(bottom + 1) / _gamma(top - bottom + 1),
    "kron": lambda *values: reduce(_kronecker, values),
    "hadamard": lambda *values: reduce(np.multiply, values),
}

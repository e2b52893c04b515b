"""What a user hands to a model: numbers, lists, arrays and SymPy objects, read exactly and checked."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import sympy as sp

from symrisk.bridge.inward import from_sympy, variables
from symrisk.bridge.numbers import MOST_ENTRIES
from symrisk.bridge.outward import to_sympy
from symrisk.bridge.symbols import Symbols
from symrisk.errors import InputError, ShapeError
from symrisk.language import Op, build, subterms
from symrisk.language.term import STATEMENTS
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.zero_test import as_real

_MARGIN = 1e-9  # of the largest eigenvalue: far above the error of LAPACK's eigenvalues


@dataclass(frozen=True, eq=False)
class Quantity:
    """A scalar, a column or a matrix. Errors call it `name`."""

    name: str
    shape: tuple[Any, Any]
    entries: (
        list[Any] | None
    )  # row by row: int, Fraction or SymPy. None for a matrix expression or a symbolic size.
    expression: Any = None  # None if every entry is rational

    @classmethod
    def read(cls, value: Any, name: str) -> Quantity:
        if isinstance(value, Quantity):
            return value
        if found := _integers(value):
            return cls(name, *found)
        symbols = Symbols(value)
        try:
            term = from_sympy(value, symbols, name)
        except InputError as error:
            raise (error if error.cause.startswith(name) else type(error)(f"{name}: {error.cause}")) from None
        if term.op in STATEMENTS or build.INFINITY in subterms(term):
            raise InputError(f"{name} must be a finite number or a matrix, not {value}")
        cells = term.args if term.op is Op.MATRIX else (term,)
        if all(cell.op is Op.NUMBER for cell in cells):
            rows, columns = (int(size.data) for size in term.shape)
            return cls(name, (rows, columns), [cell.data for cell in cells])
        is_kept = isinstance(value, sp.MatrixExpr) and (
            value.has(sp.MatrixSymbol) or not all(map(_is_number, value.shape))
        )
        return cls._symbolic(value if is_kept else to_sympy(term, symbols), name)

    @classmethod
    def _symbolic(cls, value: Any, name: str) -> Quantity:
        if value.is_Matrix and not isinstance(value, sp.MatrixBase):
            return cls(name, value.shape, None, value)
        entries = list(value) if value.is_Matrix else [value]
        if bad := [entry for entry in entries if entry.is_extended_real is False or entry.has(sp.nan)]:
            raise InputError(f"{name} must be real, but it has {bad[0]}")
        return cls(name, value.shape if value.is_Matrix else (1, 1), entries, value)

    @cached_property
    def value(self) -> Any:
        """As a SymPy object. One that is 1×1 is a scalar."""
        if self.expression is not None or self.entries is None:
            return self.expression
        entries = [sp.Rational(entry.numerator, entry.denominator) for entry in self.entries]
        return entries[0] if len(entries) == 1 else sp.ImmutableMatrix(*self.shape, entries)

    @property
    def symbols(self) -> list[Any]:
        return [] if self.expression is None else variables(self.expression)

    @property
    def symbolic_entries(self) -> list[Any]:
        return [] if self.expression is None else self.entries or []

    def expect(self, rows: Any, columns: Any, because: str = "") -> Quantity:
        if tuple(self.shape) != (rows, columns):
            found, needed = _described(*self.shape), _described(rows, columns)
            raise ShapeError(
                f"{self.name} is {found}, but it must be {needed}{because and f', since {because}'}"
            )
        return self


def _is_number(size: Any) -> bool:
    return isinstance(size, int | sp.Integer)


def _described(rows: Any, columns: Any) -> str:
    if columns == 1:
        return "a scalar" if rows == 1 else f"a vector of length {rows}"
    return f"{rows}×{columns}"


def _integers(value: Any) -> tuple[tuple[int, int], list[int]] | None:
    """A table of plain integers needs no reading, entry by entry."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.size <= MOST_ENTRIES:
        value = value.tolist()
    if not isinstance(value, list) or set(map(type, value)) != {list} or len(set(map(len, value))) != 1:
        return None
    if len(value) * len(value[0]) > MOST_ENTRIES:
        return None
    entries = list(chain.from_iterable(value))
    return ((len(value), len(value[0])), entries) if set(map(type, entries)) == {int} else None


def nonnegative(value: Any, name: str) -> Quantity:
    quantity = Quantity.read(value, name).expect(1, 1)
    if quantity.entries is None:
        raise InputError(f"{name} must be a scalar, not the matrix expression {value}")
    if _is_negative(quantity.value):
        raise InputError(f"{name} cannot be negative, and it is {quantity.value}")
    return quantity


def _is_negative(value: Any) -> bool:
    return bool(as_real(value).is_negative)


def semidefinite(value: Any, name: str) -> Quantity:
    """Refuses a matrix that is seen not to be symmetric positive semidefinite."""
    quantity = Quantity.read(value, name)
    size, entries = quantity.shape[0], quantity.entries or []
    if size != quantity.shape[1]:
        raise ShapeError(f"{name} is {_described(*quantity.shape)}, but it must be a square matrix")
    for i in range(size) if entries else ():
        row, column = entries[i * size : (i + 1) * size], entries[i::size]
        for j in range(i) if row != column else ():
            if sp.simplify(sp.sympify(row[j] - column[j], strict=True)) != 0:
                places = f"{name}[{i}][{j}] is {row[j]} and {name}[{j}][{i}] is {column[j]}"
                raise InputError(f"{name} must be symmetric, but {places}")
        if row[i] < 0 if isinstance(row[i], int | Fraction) else _is_negative(row[i]):
            raise InputError(f"{name} must be positive semidefinite, but {name}[{i}][{i}] is {row[i]}")
    if is_semidefinite(quantity) is False:
        raise InputError(f"{name} must be positive semidefinite, but it has a negative eigenvalue")
    return quantity


def is_semidefinite(symmetric: Quantity) -> bool | None:
    """None if that depends on the symbols, or is not seen."""
    if symmetric.entries is None:
        scale, rest = symmetric.value.as_coeff_mmul()
        return as_real(scale).is_nonnegative if isinstance(rest.doit(), sp.Identity) else None
    if symmetric.expression is None:
        return _has_no_negative_eigenvalue(symmetric.shape[0], symmetric.entries)
    if symmetric.shape[0] > 4 and not symmetric.value.is_diagonal():
        return None
    return as_real(sp.ImmutableMatrix(*symmetric.shape, symmetric.entries)).is_positive_semidefinite


def _has_no_negative_eigenvalue(size: int, entries: list[Any]) -> bool:
    """Floating point settles a clear case. Otherwise: det(M + zI) has no negative coefficient."""
    largest = max(max(entries), -min(entries)) or 1
    values = np.linalg.eigvalsh(
        np.array([entry / largest for entry in entries], dtype=float).reshape(size, size)
    )
    if abs(values[0]) > _MARGIN * max(abs(values)):
        return bool(values[0] > 0)
    integers: Any = Field(()).matrix(size, size, entries).integers
    return all(coefficient >= 0 for coefficient in (-integers).charpoly().coeffs())

"""What a user hands to a model: numbers, lists, arrays and SymPy objects, read and checked."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq_mat

from symrisk.bridge.inward import variables
from symrisk.bridge.numbers import MOST_ENTRIES, exact
from symrisk.bridge.numerical import Numerical, numerical_from_sympy
from symrisk.bridge.outward import to_sympy
from symrisk.bridge.symbols import Symbols
from symrisk.errors import InputError, LimitError, ShapeError
from symrisk.evaluation.arrays import EPSILON, array_term
from symrisk.kernel import rational_matrices
from symrisk.language import Op, Term, build, subterms
from symrisk.language.term import STATEMENTS
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.labels import Labels, labels_of
from symrisk.linear_algebra.numeric_input import (
    MOST_EXACT_FLOATS,
    Table,
    are_rounded_floats,
    asymmetry,
    is_nearly_semidefinite,
    nearby_fractions,
    read_table,
)
from symrisk.linear_algebra.zero_test import as_real

_MARGIN = 1e-9  # of the largest eigenvalue: far above the error of LAPACK's eigenvalues
_MOST_CHECKED_EXACTLY = 250 * 250


class Quantity:
    """A scalar, a column or a matrix. Errors call it `name`."""

    is_measured = False  # whether it is an array of floats that have rounding error
    labels: Labels = ()
    epsilon: float | None = None  # the precision of its floats, if it came as an array of them

    def __init__(
        self, name: str, shape: tuple[Any, Any], entries: list[Any] | None, expression: Any = None
    ) -> None:
        self.name, self.shape, self._entries = name, shape, entries
        self.expression = expression  # None if every entry is rational

    @property
    def entries(self) -> list[Any] | None:
        """Row by row: int, Fraction or SymPy. None for a matrix expression or a symbolic size."""
        return self._entries

    @staticmethod
    def read(value: Any, name: str) -> Quantity:
        if isinstance(value, Quantity):
            return value
        return Quantity._unlabelled(value, name).labelled(labels_of(value))

    def labelled(self, labels: Labels) -> Quantity:
        self.labels = labels
        return self

    @staticmethod
    def _unlabelled(value: Any, name: str) -> Quantity:
        if found := _integers(value):
            return Quantity(name, *found)
        if table := read_table(value, name):
            return ArrayQuantity(name, table)
        if isinstance(value, sp.Basic) and value.has(Numerical):
            return _symbolic(value, name)
        value = np.asarray(value) if hasattr(value, "to_numpy") else value
        symbols = Symbols(value)
        try:
            term = numerical_from_sympy(value, symbols, name)
        except InputError as error:
            raise (error if error.cause.startswith(name) else type(error)(f"{name}: {error.cause}")) from None
        if term.op in STATEMENTS or build.INFINITY in subterms(term):
            raise InputError(f"{name} must be a finite number or a matrix, not {value}")
        cells = term.args if term.op is Op.MATRIX else (term,)
        if all(cell.op is Op.NUMBER for cell in cells):
            rows, columns = (int(size.data) for size in term.shape)
            return Quantity(name, (rows, columns), [cell.data for cell in cells])
        is_kept = isinstance(value, sp.MatrixExpr) and (
            value.has(sp.MatrixSymbol) or not all(map(_is_number, value.shape))
        )
        return _symbolic(value if is_kept else to_sympy(term, symbols), name)

    @staticmethod
    def design(value: Any) -> Quantity:
        """X. A large array of floats or booleans counts as measured, as exact arithmetic is too slow."""
        quantity = Quantity.read(value, "X")
        if isinstance(quantity, ArrayQuantity) and quantity.epsilon and quantity.count > MOST_EXACT_FLOATS:
            return ArrayQuantity("X", quantity.table._replace(is_measured=True)).labelled(quantity.labels)
        return quantity

    @cached_property
    def value(self) -> Any:
        """As a SymPy object. One that is 1×1 is a scalar."""
        if self.expression is not None or self.entries is None:
            return self.expression
        entries = [sp.Rational(entry.numerator, entry.denominator) for entry in self.entries]
        return entries[0] if len(entries) == 1 else sp.ImmutableMatrix(*self.shape, entries)

    @property
    def is_numeric(self) -> bool:
        """Whether every entry is a number, such as 1/2 or √2."""
        return self.expression is None or (self.entries is not None and not self.expression.free_symbols)

    @property
    def is_rounded(self) -> bool:
        """Whether it is measured, or is one number with the digits of a rounded float."""
        if self.shape != (1, 1) or self.expression is not None:
            return self.is_measured
        return are_rounded_floats(self.entries or ())

    @property
    def has_decimals(self) -> bool:
        return bool(self.epsilon) or any(
            isinstance(e, Fraction) and e.denominator > 1 for e in self.entries or ()
        )

    @property
    def count(self) -> int:
        """How many entries it was given by."""
        return len(self.entries or ())

    @cached_property
    def floats(self) -> np.ndarray:
        """With two axes, if it `is_numeric`."""
        try:
            return np.array(self.entries, float).reshape(tuple(map(int, self.shape)))
        except OverflowError:
            raise LimitError(f"{self.name} has a number that is too large for floating point") from None

    @cached_property
    def array_term(self) -> Term:
        return array_term(self.floats, self.epsilon if self.is_measured and self.epsilon else EPSILON)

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

    def __str__(self) -> str:
        return str(self.value)


class ArrayQuantity(Quantity):
    """An array of numbers. Its exact entries are made only if they are needed."""

    def __init__(self, name: str, table: Table) -> None:
        rows, columns = table.numbers.shape
        super().__init__(name, (rows, columns), None)
        self.table, self.epsilon, self.is_measured = table, table.epsilon, table.is_measured

    @cached_property
    def entries(self) -> list[Any]:
        numbers, epsilon, is_measured = self.table
        _require_few_entries(self)
        if epsilon is None:
            return numbers.ravel().tolist()
        return nearby_fractions(self.floats, epsilon) if is_measured else list(map(exact, numbers.flat))

    @property
    def count(self) -> int:
        return self.table.numbers.size

    @cached_property
    def floats(self) -> np.ndarray:
        """A short decimal in float32 means that decimal."""
        numbers = self.table.numbers
        is_narrow = numbers.dtype.kind == "f" and numbers.dtype.itemsize < 8 and (numbers % 1).any()
        return np.asarray(numbers.astype(str) if is_narrow else numbers, float)

    def __str__(self) -> str:
        return str(self.floats.squeeze()) if self.is_measured else super().__str__()


class DiagonalQuantity(Quantity):
    """The diagonal matrix of an array that has no negative entry."""

    def __init__(self, column: ArrayQuantity) -> None:
        super().__init__(column.name, (column.count, column.count), None)
        self._column, self.labels = column, column.labels
        self.epsilon, self.is_measured = column.epsilon, column.is_measured

    @cached_property
    def entries(self) -> list[Any]:
        _require_few_entries(self)
        entries: list[Any] = [0] * self.count
        entries[:: self._column.count + 1] = self._column.entries
        return entries

    @property
    def count(self) -> int:
        return self._column.count**2

    @cached_property
    def array_term(self) -> Term:
        return build.node(Op.DIAGONAL_MATRIX, self._column.array_term)

    def __str__(self) -> str:
        return str(self._column)


def _require_few_entries(quantity: Quantity) -> None:
    if quantity.count > MOST_ENTRIES:
        raise LimitError(
            f"{quantity.name} has more than {MOST_ENTRIES} entries, which is too many for exact arithmetic; "
            "for a numerical result, pass X as an array of floats"
        )


def _symbolic(value: Any, name: str) -> Quantity:
    if value.is_Matrix and not isinstance(value, sp.MatrixBase):
        return Quantity(name, value.shape, None, value)
    entries = list(value) if value.is_Matrix else [value]
    if bad := [entry for entry in entries if entry.is_extended_real is False or entry.has(sp.nan)]:
        raise InputError(f"{name} must be real, but it has {bad[0]}")
    return Quantity(name, value.shape if value.is_Matrix else (1, 1), entries, value)


def _is_number(size: Any) -> bool:
    return isinstance(size, int | sp.Integer)


def _described(rows: Any, columns: Any) -> str:
    if columns == 1:
        return "a scalar" if rows == 1 else f"a vector of length {rows}"
    return f"{rows}×{columns}"


def _integers(value: Any) -> tuple[tuple[int, int], list[int]] | None:
    """A table of plain integers needs no reading, entry by entry."""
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
    size = quantity.shape[0]
    if size != quantity.shape[1]:
        raise ShapeError(f"{name} is {_described(*quantity.shape)}, but it must be a square matrix")
    if isinstance(quantity, DiagonalQuantity):
        return quantity
    if _is_judged_in_floats(quantity):
        _require_nearly_semidefinite(quantity, name)
        return quantity
    entries = quantity.entries or []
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


def _is_judged_in_floats(square: Quantity) -> bool:
    return isinstance(square, ArrayQuantity) and (square.is_measured or square.count > _MOST_CHECKED_EXACTLY)


def _require_nearly_semidefinite(square: Quantity, name: str) -> None:
    floats, epsilon = square.floats, square.epsilon or EPSILON
    if np.count_nonzero(floats) == np.count_nonzero(floats.diagonal() > 0):
        return
    if place := asymmetry(floats, epsilon):
        i, j = place
        places = f"{name}[{i}][{j}] is {floats[i, j]} and {name}[{j}][{i}] is {floats[j, i]}"
        raise InputError(f"{name} must be symmetric, but {places}")
    if not is_nearly_semidefinite(floats, epsilon):
        least = np.linalg.eigvalsh(floats)[0]
        raise InputError(
            f"{name} must be positive semidefinite, but it has a negative eigenvalue, {least:.3g}"
        )


def is_semidefinite(symmetric: Quantity) -> bool | None:
    """None if that depends on the symbols, or is not seen."""
    if _is_judged_in_floats(symmetric):
        return is_nearly_semidefinite(symmetric.floats, symmetric.epsilon or EPSILON)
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
    return rational_matrices.is_semidefinite(fmpq_mat(Field(()).matrix(size, size, entries).integers))

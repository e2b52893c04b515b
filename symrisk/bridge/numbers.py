"""Python numbers, nested lists and NumPy arrays as exact terms. This imports neither SymPy nor NumPy."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from symrisk.errors import InputError, LimitError, ShapeError
from symrisk.language import Term, build, subterms
from symrisk.language.term import STATEMENTS

MOST_ENTRIES = 1_000_000
MOST_EXPONENT = 5000


def is_sympy(value: object) -> bool:
    return any(str(kind.__module__).startswith("sympy.") for kind in type(value).__mro__)


def exact(value: Any, place: str = "the value") -> Fraction:
    """A real number as a fraction. A float is the decimal that it prints as."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputError(
            f"{place} must be a real number, not the {type(value).__name__} {reprlib.repr(value)}"
        )
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    decimal = Decimal(str(value))
    if not decimal.is_finite():
        raise InputError(f"{place} must be a finite number, not {decimal}")
    if abs(decimal.adjusted()) > MOST_EXPONENT:
        raise LimitError(f"{place} has an exponent past ±{MOST_EXPONENT}")
    return Fraction(*decimal.as_integer_ratio())


def from_numbers(value: Any, name: str = "the value", symbolic: Callable[[Any], Term] | None = None) -> Term:
    """A number as a scalar, a flat list as a column, and a list of rows as a matrix.

    Errors call the value `name`. `symbolic` converts SymPy entries, if those are allowed.
    """

    def scalar(entry: Any, place: str) -> Term:
        if symbolic is None or isinstance(entry, int | float) or not is_sympy(entry):
            return build.number(exact(entry, place))
        try:
            term = symbolic(entry)
        except InputError as error:
            raise type(error)(f"{place}: {error.cause}") from None
        if build.INFINITY in subterms(term):
            raise InputError(f"{place} must be a finite number, not {entry}")
        if not term.is_scalar or term.op in STATEMENTS:
            raise ShapeError(f"{place} must be a scalar, not {entry}")
        return term

    items = _items(value, name)
    if items is None:
        return scalar(value[()] if getattr(value, "ndim", None) == 0 else value, name)
    width = len(_items(items[0], f"{name}[0]") or ())
    if len(items) * max(width, 1) > MOST_ENTRIES:
        raise LimitError(f"{name} has more than {MOST_ENTRIES} entries")
    rows = []
    for i, item in enumerate(items):
        row = _items(item, f"{name}[{i}]")
        if len(row or ()) != width:
            lengths = [
                f"a row of length {length}" if length else "a number" for length in (len(row or ()), width)
            ]
            raise ShapeError(f"{name}[{i}] is {lengths[0]}, but {name}[0] is {lengths[1]}")
        entries = [scalar(entry, f"{name}[{i}][{j}]") for j, entry in enumerate(row or ())]
        rows.append(entries or [scalar(item, f"{name}[{i}]")])
    return build.matrix(rows)


def _items(value: Any, place: str) -> list[Any] | None:
    """The items of a list or an array, or None for anything else."""
    if hasattr(value, "recordmask") and value.mask.any():
        raise InputError(f"{place} has masked entries; fill them in or leave them out")
    if hasattr(value, "__array__") and getattr(value, "ndim", 0) > 0:
        # Not tolist(), which widens a float32 and changes how it prints.
        value = list(map(_indicator, value.__array__()))
    if not isinstance(value, list | tuple):
        return None
    if not value:
        raise ShapeError(f"{place} is empty")
    return list(value)


def _indicator(item: Any) -> Any:
    """In an array, True and False are 1 and 0."""
    is_boolean = isinstance(item, bool) or (getattr(item, "ndim", None) == 0 and item.dtype == bool)
    return int(item) if is_boolean else item
